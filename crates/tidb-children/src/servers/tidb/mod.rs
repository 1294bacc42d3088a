//! TiDB: the SQL servers.

mod pod;
mod service;

use serde::Serialize;
use windlass_api::tidb::TidbSpec;

use self::pod::TidbPod;
pub(crate) use self::service::is_exposed;
use super::{Description, Start, hashed};
use crate::component::Declared;
use crate::config::{Config, File};
use crate::invalid::require;
use crate::pod::Inputs;
use crate::script::{PdAddress, PdForm, Script};
use crate::storage::{Claim, Classes};
use crate::{Component, Invalid, Names, given, is_on};

const ENV: &[&str] = &[
    "CLUSTER_NAME",
    "TZ",
    "BINLOG_ENABLED",
    "SLOW_LOG_FILE",
    "POD_NAME",
    "NAMESPACE",
    "HEADLESS_SERVICE_NAME",
];
const TLS: &str = "/var/lib/tidb-tls";
const SERVER_TLS: &str = "/var/lib/tidb-server-tls";
const AUTH_TOKEN: &str = "/var/lib/tidb-auth-token";
const BOOTSTRAP: &str = "/etc/tidb-bootstrap";
const PORT: i32 = 4000;
const STATUS_PORT: i32 = 10080;

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a TidbSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    let layout = TidbPod::of(names, declared, spec)?;
    let has_binlog = spec.binlog_enabled.unwrap_or(names.spec().pump.is_some());
    let binlog = has_binlog.to_string();
    let settings =
        [("TZ", names.time_zone()), ("BINLOG_ENABLED", &binlog), ("SLOW_LOG_FILE", layout.slow_log_file())];
    pod.set_env(ENV, settings);
    pod.allow_sysctl_init(names);

    for (field, words) in [("plugins", &spec.plugins), ("arguments", &spec.arguments)] {
        require(words.iter().all(|word| !word.contains('\0')), field, "cannot hold a NUL character")?;
    }
    let start = TidbStart {
        domain: names.pod_domain(Component::TiDb),
        pd: PdAddress::preferring_listed(names, PdForm::HostAndPort, names.has_v2_scripts()),
        binlog: match (names.has_v2_scripts(), has_binlog) {
            (false, _) => Binlog::ByVariable,
            (true, true) => Binlog::On,
            (true, false) => Binlog::Off,
        },
        plugins: &spec.plugins,
        arguments: &spec.arguments,
    };
    let (config, start) = match &spec.config {
        None => (Config::unmanaged(names, Component::TiDb), None),
        Some(source) => (Config::Managed(vec![config(names, spec, source)?]), Some(hashed(start) as _)),
    };

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    let claims = Claim::of_storage_volumes(declared, classes)?;
    let services = service::services(names, spec.service.as_deref());
    Ok(Description { pod, layout: hashed(layout), start, config, claims, services })
}

fn config<'a>(names: Names, spec: &TidbSpec, source: &'a serde_json::Value) -> Result<File<'a>, Invalid> {
    let mut file = File::only(Some(source))?;
    file.accept_in_map("performance.agg-push-down-join", "performance.distinct-agg-push-down")?;
    file.set_default("log.file.max-backups", 3)?;
    if is_on(spec.token_based_auth_enabled) {
        file.set("security.auth-token-jwks", format!("{AUTH_TOKEN}/tidb_auth_token_jwks.json"))?;
    }
    if names.has_tls() {
        file.set_tls(
            TLS,
            Some("security.cluster-ssl-ca"),
            "security.cluster-ssl-cert",
            "security.cluster-ssl-key",
        )?;
        // TiProxy moves a session to another server with a token that both must trust.
        if names.spec().tiproxy.as_ref().is_some_and(|tiproxy| tiproxy.replicas != 0) {
            file.set_tls(
                TLS,
                None,
                "security.session-token-signing-cert",
                "security.session-token-signing-key",
            )?;
        }
    }
    if let Some(tls) = names.sql_tls() {
        let ca = (!is_on(tls.disable_client_authn)).then_some("security.ssl-ca");
        file.set_tls(SERVER_TLS, ca, "security.ssl-cert", "security.ssl-key")?;
    }
    if given(&spec.bootstrap_sql_config_map_name).is_some() {
        file.set("initialize-sql-file", format!("{BOOTSTRAP}/bootstrap.sql"))?;
    }
    Ok(file)
}

#[derive(Serialize)]
struct TidbStart<'a> {
    domain: String,
    pd: PdAddress,
    binlog: Binlog,
    plugins: &'a [String],
    arguments: &'a [String],
}

#[derive(Serialize)]
enum Binlog {
    ByVariable,
    On,
    Off,
}

impl Start for TidbStart<'_> {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        self.pd.write(&mut script, TLS);
        script
            .word("/tidb-server")
            .word("--store=tikv")
            .expand("--advertise-address=$host")
            .word("--host=0.0.0.0")
            .expand("--path=$pd")
            .word("--config=/etc/tidb/tidb.toml");
        match self.binlog {
            Binlog::ByVariable => {
                script.line(r#"[ "${BINLOG_ENABLED:-}" != true ] || set -- "$@" --enable-binlog=true"#)
            }
            Binlog::On => script.word("--enable-binlog=true"),
            Binlog::Off => &mut script,
        }
        .line(r#"[ -z "${SLOW_LOG_FILE:-}" ] || set -- "$@" "--log-slow-query=$SLOW_LOG_FILE""#);
        if !self.plugins.is_empty() {
            script.word("--plugin-dir=/plugins").flag("--plugin-load", self.plugins.join(","));
        }
        for argument in self.arguments {
            // No flag's name has a space in it, so `-L warn` can only mean a flag and its value.
            match argument.split_once(' ').filter(|(flag, _)| flag.starts_with('-') && !flag.contains('=')) {
                Some((flag, value)) => script.word(format!("{flag}={}", value.trim_start())),
                None => script.word(argument),
            };
        }
        script.exec()
    }
}

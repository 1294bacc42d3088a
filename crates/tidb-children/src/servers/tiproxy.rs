//! TiProxy: keeps SQL sessions alive while TiDB servers come and go.

use serde::Serialize;
use windlass_api::tidb::{TidbTlsClient, TiproxySpec};

use super::{Description, Start, hashed, sql_server_secret};
use crate::component::Declared;
use crate::config::{CONFIG_FILE, Config, File};
use crate::pod::{CLIENT_TLS, Inputs, Layout, Pod, STARTUP_SCRIPT, config_map_volume, secret_volume};
use crate::script::{PdAddress, PdForm, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes};
use crate::{Component, Invalid, Names, is_on};

const OWN_TLS: &str = "/var/lib/tiproxy-tls";
const HTTP_TLS: &str = "/var/lib/tiproxy-http-server-tls";
const SERVER_TLS: &str = "/var/lib/tiproxy-server-tls";
const SQL_TLS: &str = "/var/lib/tiproxy-sql-tls";
const API: (&str, i32) = ("tiproxy-api", 3080);
const PEER: (&str, i32) = ("tiproxy-peer", 3081);

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a TiproxySpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    pod.set_env(&["POD_NAME", "NAMESPACE", "HEADLESS_SERVICE_NAME"], []);

    let is_v1 = spec.cert_layout.as_deref() == Some("v1");
    let sql_tls = names.sql_tls();
    let backend_tls = sql_tls.filter(|_| is_on(spec.ssl_enable_tidb) || !names.skips_tls_to_tidb());
    let layout = TiproxyPod {
        own_certificate: pod.tls && is_v1,
        http_certificate: pod.tls && !is_v1 && sql_tls.is_none(),
        sql_server_certificate: sql_tls.is_some(),
        sql_client_secret: backend_tls
            .filter(|_| !is_v1)
            .map(|_| names.sql_client_secret(&spec.tls_client_secret_name)),
    };

    let mut file = File::only(spec.config.as_ref())?;
    file.set("workdir", "/var/lib/tiproxy/work")?;
    file.set("proxy.pd-addrs", PdAddress::of(names, PdForm::HostAndPort).as_str())?;
    file.set_default("proxy.require-backend-tls", false)?;
    secure_cluster_side(&mut file, is_v1, pod.tls, sql_tls.is_some())?;
    if sql_tls.is_some() {
        secure_sql_side(&mut file, is_v1, backend_tls)?;
    }

    let mut client =
        WantedService::for_clients(names, Component::TiProxy, &[API, ("tiproxy-sql", 6000)], None);
    client.spec.type_ = Some("NodePort".into());
    client.spec.publish_not_ready_addresses = Some(true);
    let mut peer = WantedService::headless(names, Component::TiProxy, &[API, PEER]).used_by("peer");
    peer.spec.type_ = Some("ClusterIP".into());

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    Ok(Description {
        pod,
        layout: hashed(layout),
        start: Some(hashed(TiproxyStart { domain: names.pod_domain(Component::TiProxy) })),
        config: Config::Managed(vec![file]),
        claims: Claim::of_storage_volumes(declared, classes)?,
        services: vec![client, peer],
    })
}

fn set_identity(file: &mut File, section: &str, folder: &str, with_ca: bool) -> Result<(), Invalid> {
    let [ca, cert, key] = ["ca", "cert", "key"].map(|key| format!("security.{section}.{key}"));
    file.set_tls(folder, with_ca.then_some(&ca), &cert, &key)
}

/// Towards PD, and for TiProxy's own HTTP server.
fn secure_cluster_side(file: &mut File, is_v1: bool, tls: bool, sql_tls: bool) -> Result<(), Invalid> {
    if tls {
        set_identity(file, "cluster-tls", if is_v1 { OWN_TLS } else { CLIENT_TLS }, true)?;
    }
    let http = match (is_v1, tls, sql_tls) {
        (true, true, _) => OWN_TLS,
        (false, _, true) => SERVER_TLS,
        (false, true, false) => HTTP_TLS,
        _ => return Ok(()),
    };
    set_identity(file, "server-http-tls", http, true)?;
    file.set("security.server-http-tls.skip-ca", true)
}

/// For SQL clients, and towards TiDB.
fn secure_sql_side(file: &mut File, is_v1: bool, backend: Option<&TidbTlsClient>) -> Result<(), Invalid> {
    set_identity(file, "server-tls", SERVER_TLS, !is_v1)?;
    file.set_default("security.server-tls.skip-ca", true)?;
    let Some(backend) = backend else { return Ok(()) };
    if is_on(backend.skip_internal_client_ca) && file.get("security.sql-tls.skip-ca").is_none() {
        file.set("security.sql-tls.skip-ca", true)?;
    } else {
        file.set("security.sql-tls.ca", format!("{}/ca.crt", if is_v1 { SERVER_TLS } else { SQL_TLS }))?;
    }
    if !is_v1 && !is_on(backend.disable_client_authn) {
        set_identity(file, "sql-tls", SQL_TLS, false)?;
    }
    Ok(())
}

#[derive(Serialize)]
struct TiproxyPod {
    own_certificate: bool,
    http_certificate: bool,
    sql_server_certificate: bool,
    sql_client_secret: Option<String>,
}

impl Layout for TiproxyPod {
    fn lay_out(&self, pod: &mut Pod) {
        let cluster = pod.inputs.cluster;
        pod.main.command = Some(vec!["/bin/sh".into(), "/etc/proxy/start.sh".into()]);
        pod.ports(&[("tiproxy", 6000), API, PEER]);
        pod.scrape(API.1, "/api/metrics");
        let files = [(CONFIG_FILE, "proxy.toml"), (STARTUP_SCRIPT, "start.sh")];
        pod.attach(config_map_volume("config", pod.config_map, &files), "/etc/proxy");
        pod.attach_annotations();
        if pod.inputs.tls {
            pod.attach_client_certificate();
        }
        if self.own_certificate {
            pod.attach_certificate("tiproxy");
        }
        if self.sql_server_certificate {
            pod.attach(secret_volume("tidb-server-tls", &sql_server_secret(cluster)), SERVER_TLS);
        }
        if let Some(secret) = &self.sql_client_secret {
            pod.attach(secret_volume("tidb-client-tls", secret), SQL_TLS);
        }
        if self.http_certificate {
            pod.attach(secret_volume("tiproxy-tls", &format!("{cluster}-tiproxy-cluster-secret")), HTTP_TLS);
        }
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
    }
}

#[derive(Serialize)]
struct TiproxyStart {
    domain: String,
}

impl Start for TiproxyStart {
    fn script(&self) -> String {
        Script::for_pod_in(&self.domain)
            .word("/bin/tiproxy")
            .word("--config=/etc/proxy/proxy.toml")
            .include("# Early releases lack the flag.\n")
            .line(
                r#"case $("$1" --help) in *--advertise-addr*) set -- "$@" "--advertise-addr=$host" ;; esac"#,
            )
            .exec()
    }
}

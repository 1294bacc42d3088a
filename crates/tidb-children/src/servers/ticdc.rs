//! TiCDC: the captures that stream changes out of the cluster.

use serde::Serialize;
use windlass_api::tidb::TicdcSpec;

use super::{Description, Start, hashed};
use crate::component::Declared;
use crate::config::{CONFIG_FILE, Config, File};
use crate::pod::{Inputs, Layout, Pod, config_map_volume, read_only, secret_volume, shell};
use crate::script::{PdAddress, PdForm, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes};
use crate::validate::dns_label;
use crate::{Component, Invalid, Names};

const TLS: &str = "/var/lib/ticdc-tls";
const PORT: i32 = 8301;

/// The settings that are passed as flags or variables, each with its older name in a map. Old releases take no
/// config file, so a config of only these makes none.
const PASSED_DIRECTLY: [(&str, &str); 4] =
    [("tz", "timezone"), ("gc-ttl", "gcTTL"), ("log-level", "logLevel"), ("log-file", "logFile")];

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a TicdcSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    let file = config(spec)?;
    let has_file = file.table.keys().any(|key| PASSED_DIRECTLY.iter().all(|(direct, _)| key != direct));
    let time_zone = file.text("tz")?.unwrap_or(names.time_zone_or_utc());
    pod.set_env(&["POD_NAME", "NAMESPACE", "HEADLESS_SERVICE_NAME", "TZ"], [("TZ", time_zone)]);

    for (index, secret) in spec.tls_client_secret_names.iter().enumerate() {
        // It names a volume too.
        dns_label(format_args!("tlsClientSecretNames[{index}]"), secret)?;
    }
    let gc_ttl = file.get("gc-ttl").map_or(Some(86400), toml::Value::as_integer);
    let pd = match names.has_v2_scripts() && PdAddress::are_listed_preferred(names.spec()) {
        true => PdAddress::fixed(names.spec().pd_addresses.join(",")),
        false => PdAddress::of(names, PdForm::Url),
    };
    let layout = TicdcPod {
        sees_annotations: names.has_v2_scripts(),
        sink_secrets: &spec.tls_client_secret_names,
        has_file,
        tls: pod.tls,
        domain: names.pod_domain(Component::TiCdc),
        gc_ttl: gc_ttl.ok_or_else(|| file.refuse("gc-ttl", "must be a whole number of seconds"))?,
        log_file: file.text("log-file")?.unwrap_or_default().into(),
        log_level: file.text("log-level")?.unwrap_or("info").into(),
        pd,
    };

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    Ok(Description {
        pod,
        layout: hashed(layout),
        start: None,
        config: if has_file { Config::Managed(vec![file]) } else { Config::Absent },
        claims: Claim::of_storage_volumes(declared, classes)?,
        services: vec![WantedService::headless(names, Component::TiCdc, &[("ticdc", PORT)])],
    })
}

fn config(spec: &TicdcSpec) -> Result<File<'_>, Invalid> {
    let mut file = File::only(spec.config.as_ref())?;
    for (key, older) in PASSED_DIRECTLY {
        file.accept_in_map(older, key)?;
    }
    Ok(file)
}

#[derive(Serialize)]
struct TicdcPod<'a> {
    sees_annotations: bool,
    sink_secrets: &'a [String],
    has_file: bool,
    tls: bool,
    domain: String,
    gc_ttl: i64,
    log_file: String,
    log_level: String,
    pd: PdAddress,
}

impl Layout for TicdcPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        pod.main.command = shell("/bin/sh", &self.script());
        pod.ports(&[("ticdc", PORT)]);
        pod.scrape(PORT, "/metrics");
        if self.sees_annotations {
            pod.attach_annotations();
        }
        if self.tls {
            pod.attach_certificate("ticdc");
            pod.attach_client_certificate();
        }
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
        if self.has_file {
            pod.mounts.push(read_only("config", "/etc/ticdc"));
        }
        for secret in self.sink_secrets {
            pod.attach(secret_volume(secret, secret), &format!("/var/lib/sink-tls/{secret}"));
        }
        if self.has_file {
            pod.volumes.push(config_map_volume("config", pod.config_map, &[(CONFIG_FILE, "ticdc.toml")]));
        }
    }
}

impl Start for TicdcPod<'_> {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        self.pd.write(&mut script, TLS);
        script
            .word("/cdc")
            .word("server")
            .word("--addr=0.0.0.0:8301")
            .expand("--advertise-addr=$host:8301")
            .flag("--gc-ttl", self.gc_ttl)
            .flag("--log-file", &self.log_file)
            .flag("--log-level", &self.log_level)
            .expand("--pd=$pd");
        if self.tls {
            for (flag, file) in [("--ca", "ca.crt"), ("--cert", "tls.crt"), ("--key", "tls.key")] {
                script.flag(flag, format_args!("{TLS}/{file}"));
            }
        }
        if self.has_file {
            script.word("--config=/etc/ticdc/ticdc.toml");
        }
        script.exec()
    }
}

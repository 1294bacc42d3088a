//! Pump: collects TiDB's binlog.

use serde::Serialize;
use windlass_api::tidb::PumpSpec;

use super::{Description, Start, hashed};
use crate::component::Declared;
use crate::config::{Config, File};
use crate::pod::{Inputs, Layout, Pod, ProbeTiming, config_map_volume, mount, shell};
use crate::script::{PdAddress, PdForm, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes};
use crate::{Component, Invalid, Names, is_on};

const KEY: &str = "pump-config";
const TLS: &str = "/var/lib/pump-tls";
const PORT: i32 = 8250;

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a PumpSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    match is_on(spec.set_time_zone) {
        true => pod.set_env(&["TZ"], [("TZ", names.time_zone())]),
        false => pod.set_env(&[], []),
    }
    // Upstream gives Pump neither, and adding them would restart adopted pods.
    (pod.additional_volumes, pod.additional_mounts) = (&[], &[]);

    let mut file = File::read(KEY, "config", spec.config.as_ref())?;
    if pod.tls {
        file.set_tls(TLS, Some("security.ssl-ca"), "security.ssl-cert", "security.ssl-key")?;
    }
    let is_qualified = names.domain().is_some() || names.is_across_k8s();
    let layout = PumpPod {
        sees_annotations: names.has_v2_scripts(),
        domain: if is_qualified {
            names.pod_domain(Component::Pump)
        } else {
            names.peer_service(Component::Pump)
        },
        log_level: file.text("log-level")?.unwrap_or("info").into(),
        pd: PdAddress::of(names, PdForm::Url),
    };

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    Ok(Description {
        pod,
        layout: hashed(layout),
        start: None,
        config: Config::Managed(vec![file]),
        claims: vec![Claim::data("data", declared, classes)?],
        services: vec![WantedService::headless(names, Component::Pump, &[("pump", PORT)])],
    })
}

#[derive(Serialize)]
struct PumpPod {
    sees_annotations: bool,
    domain: String,
    log_level: String,
    pd: PdAddress,
}

impl Layout for PumpPod {
    fn lay_out(&self, pod: &mut Pod) {
        pod.main.command = shell("/bin/sh", &self.script());
        pod.ports(&[("pump", PORT)]);
        pod.scrape(PORT, "/metrics");
        pod.main.readiness_probe = Some(ProbeTiming::default().tcp(PORT));
        pod.mounts.extend([mount("data", "/data"), mount("config", "/etc/pump")]);
        pod.volumes.push(config_map_volume("config", pod.config_map, &[(KEY, "pump.toml")]));
        if pod.inputs.tls {
            pod.attach_certificate("pump");
        }
        if self.sees_annotations {
            pod.attach_annotations();
        }
    }
}

impl Start for PumpPod {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        self.pd.write(&mut script, TLS);
        script
            .word("/pump")
            .expand("-pd-urls=$pd")
            .flag("-L", &self.log_level)
            .expand("-advertise-addr=$host:8250")
            .word("-config=/etc/pump/pump.toml")
            .word("-data-dir=/data")
            .word("-log-file=")
            .run_once()
    }
}

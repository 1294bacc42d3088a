//! TiFlash: the columnar stores.
//!
//! Its addresses are settings of the config, yet differ from pod to pod. Either an init container fills the
//! ordinal into a copy of the config, or, with an annotation, the script passes them as flags.

mod config;

use k8s_openapi::api::core::v1::Container;
use serde::Serialize;
use windlass_api::tidb::TiflashSpec;

use super::{Description, Start, hashed, tikv};
use crate::component::Declared;
use crate::config::{Config, File};
use crate::invalid::require;
use crate::pod::{
    Helper, Inputs, Layout, Pod, Tailer, config_map_volume, env_from_field, mount, read_only, shell,
};
use crate::script::{self, PdAddress, PdForm, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes, capacity};
use crate::{Component, Invalid, Names, is_on};

const READS_TEMPLATES: &str = "tiflash.tidb.pingcap.com/mount-cm-in-tiflash-container";
const TLS: &str = "/var/lib/tiflash-tls";
const TEMPLATES: &str = "/etc/tiflash";

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a TiflashSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    pod.set_env(tikv::ENV, [("CAPACITY", capacity(declared).as_str()), ("TZ", names.time_zone_or_utc())]);
    pod.allow_sysctl_init(names);
    pod.allow_privileged(spec.privileged);

    let claims = claims(spec)?;
    let reads_templates = spec.common.annotations.get(READS_TEMPLATES).is_some_and(|value| value == "true");
    let [server, proxy] = config::files(names, spec, &pod.image, reads_templates)?;
    let is_v2 = names.has_v2_scripts();
    let addressing = if reads_templates {
        Addressing::Flags {
            domain: names.pod_domain(Component::TiFlash),
            advertise_status: is_on(names.spec().enable_dynamic_configuration),
            pd: PdAddress::preferring_listed(
                names,
                if is_v2 { PdForm::HostAndPort } else { PdForm::Url },
                is_v2,
            ),
        }
    } else {
        let mut init = Helper::new(names.spec(), spec.initializer.as_deref());
        init.image_pull_policy = None;
        Addressing::Copies {
            init,
            pd: names.is_across_k8s().then(|| PdAddress::of(names, PdForm::HostAndPort)),
        }
    };
    let layout = TiflashPod { disks: claims.len(), tailers: tailers(names, spec, &server)?, addressing };

    let ports = [("tiflash", 3930), ("proxy", 20170), ("metrics", 8234), ("proxy-metrics", 20292)];
    let services = vec![WantedService::headless(names, Component::TiFlash, &ports)];
    let config = Config::Managed(vec![server, proxy]);
    Ok(Description { pod, layout: hashed(layout), start: None, config, claims, services })
}

fn claims(spec: &TiflashSpec) -> Result<Vec<Claim<'_>>, Invalid> {
    require(!spec.storage_claims.is_empty(), "storageClaims", "needs at least one entry")?;
    let claims = spec.storage_claims.iter().enumerate().map(|(index, claim)| {
        let size = claim.resources.as_ref().and_then(|resources| resources.requests.get("storage"));
        let classes = Classes::new(&claim.storage_class_name, &claim.volume_attributes_class_name);
        Claim::new(format!("data{index}"), size, "resources.requests.storage", classes)
            .map_err(|invalid| invalid.under(|field| format!("storageClaims[{index}].{field}")))
    });
    claims.collect()
}

/// Each mounts the volume that has the name of the first folder in its file's path.
fn tailers<'a>(names: Names<'a>, spec: &'a TiflashSpec, server: &File) -> Result<Vec<Tailer<'a>>, Invalid> {
    let logs = [
        ("serverlog", "logger.log"),
        ("errorlog", "logger.errorlog"),
        ("clusterlog", "flash.flash_cluster.log"),
    ];
    let tailers = logs.into_iter().map(|(name, setting)| {
        let file = server.text(setting)?.unwrap_or_default();
        let volume = file.strip_prefix('/').and_then(|path| path.split_once('/')).map(|(volume, _)| volume);
        let volume = volume.filter(|volume| !volume.is_empty());
        let volume = volume
            .ok_or_else(|| server.refuse(setting, "must be a path on a volume, such as /data0/logs/x.log"))?;
        let helper = Helper::new(names.spec(), spec.log_tailer.as_deref());
        Ok(Tailer { name, file: file.into(), mount: mount(volume, &format!("/{volume}")), helper })
    });
    tailers.collect()
}

#[derive(Serialize)]
struct TiflashPod<'a> {
    disks: usize,
    tailers: Vec<Tailer<'a>>,
    addressing: Addressing<'a>,
}

#[derive(Serialize)]
enum Addressing<'a> {
    /// `pd` is set if only discovery knows it.
    Copies {
        init: Helper<'a>,
        pd: Option<PdAddress>,
    },
    Flags {
        domain: String,
        advertise_status: bool,
        pd: PdAddress,
    },
}

impl Layout for TiflashPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        pod.main.command = shell("/bin/sh", &self.addressing.script());
        pod.ports(&[
            ("tiflash", 3930),
            ("proxy", 20170),
            ("tcp", 9000),
            ("http", 8123),
            ("internal", 9009),
            ("metrics", 8234),
        ]);
        pod.scrape(8234, "/metrics");
        pod.annotations.insert("tiflash.proxy.prometheus.io/port".into(), "20292".into());
        pod.after_main.extend(self.tailers.iter().map(Tailer::container));
        pod.attach_annotations();
        pod.volumes.push(config_map_volume("config", pod.config_map, &[]));
        pod.mounts.extend((0..self.disks).map(|disk| mount(&format!("data{disk}"), &format!("/data{disk}"))));
        pod.mount_additional_volumes();
        if pod.inputs.tls {
            pod.attach_certificate("tiflash");
        }
        match &self.addressing {
            Addressing::Flags { .. } => pod.mounts.push(read_only("config", TEMPLATES)),
            Addressing::Copies { init, .. } => {
                let mounts = vec![mount("data0", "/data0"), read_only("config", TEMPLATES)];
                let env = Some(vec![env_from_field("POD_NAME", "metadata.name")]);
                pod.init_containers
                    .push(Container { env, ..init.container("init", script::FILL_TEMPLATES, mounts) });
            }
        }
        pod.add_additional_volumes();
    }
}

impl Start for Addressing<'_> {
    fn script(&self) -> String {
        match self {
            Self::Copies { pd, .. } => {
                let mut script = Script::new();
                // Not in the init container, which has neither curl nor a certificate to show to discovery.
                if let Some(pd) = pd {
                    pd.write(&mut script, TLS);
                    script.line(r#"sed -i "s|\"PD_ADDR\"|\"$pd\"|g" /data0/config.toml /data0/proxy.toml"#);
                }
                script
                    .word("/tiflash/tiflash")
                    .word("server")
                    .word("--config-file")
                    .word("/data0/config.toml")
                    .exec()
            }
            Self::Flags { domain, advertise_status, pd } => {
                let mut script = Script::for_pod_in(domain);
                pd.write(&mut script, TLS);
                script.word("/tiflash/tiflash").word("server").word("--config-file");
                script
                    .word("/etc/tiflash/config_templ.toml")
                    .word("--")
                    .expand("--flash.proxy.advertise-addr=$host:20170");
                if *advertise_status {
                    script.expand("--flash.proxy.advertise-status-addr=$host:20292");
                }
                script.expand("--flash.service_addr=$host:3930").expand("--raft.pd_addr=$pd");
                script.include(script::STORE_LABELS).exec()
            }
        }
    }
}

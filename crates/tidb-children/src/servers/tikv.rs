//! TiKV: the stores that hold the rows.

use serde::Serialize;
use windlass_api::tidb::TikvSpec;

use super::{Description, Start, any_address, hashed};
use crate::component::Declared;
use crate::config::{Config, File};
use crate::pod::{Helper, Inputs, Layout, Pod, ProbeTiming, Tailer, mount};
use crate::script::{self, DnsWait, Flag, PdAddress, PdForm, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes, capacity, data_folder, log_mount, path_in};
use crate::{Component, Invalid, Names, given, image, is_on};

pub(super) const ENV: &[&str] = &["NAMESPACE", "CLUSTER_NAME", "HEADLESS_SERVICE_NAME", "CAPACITY", "TZ"];
const DATA: &str = "/var/lib/tikv";
const TLS: &str = "/var/lib/tikv-tls";
const PORT: i32 = 20160;
const STATUS_PORT: i32 = 20180;

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a TikvSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    pod.set_env(ENV, [("CAPACITY", capacity(declared).as_str()), ("TZ", names.time_zone())]);
    pod.allow_sysctl_init(names);
    pod.allow_privileged(spec.privileged);
    let layout = TikvPod {
        client_certificate: pod.tls && is_on(spec.mount_cluster_client_secret),
        readiness: ProbeTiming::if_set(&spec.common.readiness_probe, 10),
        named_status_port: is_on(spec.enable_named_status_port),
        tailers: tailers(names, declared, spec, &pod.image)?,
    };

    let is_v2 = names.has_v2_scripts();
    let start = TikvStart {
        domain: names.pod_domain(Component::TiKv),
        data: data_folder(DATA, &spec.data_sub_dir)?,
        ipv6: is_on(names.spec().prefer_ipv6),
        advertise_status: is_on(names.spec().enable_dynamic_configuration),
        dns_wait: (is_v2 && Flag::WaitForOwnIp.is_in(names.spec())).then(|| DnsWait::new(names.spec(), true)),
        pd: PdAddress::preferring_listed(names, if is_v2 { PdForm::HostAndPort } else { PdForm::Url }, is_v2),
    };
    let (config, start) = match &spec.config {
        None => (Config::unmanaged(names, Component::TiKv), None),
        Some(source) => (Config::Managed(vec![config(names, source)?]), Some(hashed(start) as _)),
    };

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    let mut claims = vec![Claim::data("tikv", declared, classes)?];
    claims.extend(Claim::of_storage_volumes(declared, classes)?);
    let services = vec![WantedService::headless(names, Component::TiKv, &[("peer", PORT)]).used_by("peer")];
    Ok(Description { pod, layout: hashed(layout), start, config, claims, services })
}

fn config<'a>(names: Names, source: &'a serde_json::Value) -> Result<File<'a>, Invalid> {
    let mut file = File::only(Some(source))?;
    if names.has_tls() {
        file.set_tls(TLS, Some("security.ca-path"), "security.cert-path", "security.key-path")?;
    }
    // These take a duration such as "1s" or an integer, but no digits in a string.
    for path in ["pessimistic-txn.wait-for-lock-timeout", "pessimistic-txn.wake-up-delay-duration"] {
        if let Some(millis) = file.get(path).and_then(|value| value.as_str()?.parse::<i64>().ok()) {
            file.set(path, millis)?;
        }
    }
    Ok(file)
}

fn tailers<'a>(
    names: Names<'a>,
    declared: &Declared,
    spec: &'a TikvSpec,
    image: &str,
) -> Result<Vec<Tailer<'a>>, Invalid> {
    let tailer = |name, field, volume, file| {
        let mount =
            given(volume).map_or(Ok(mount("tikv", DATA)), |volume| log_mount(declared, field, volume))?;
        let helper = Helper::new(names.spec(), spec.log_tailer.as_deref());
        Ok(Tailer { name, file: path_in(&mount.mount_path, file), mount, helper })
    };
    let [rocksdb, raft] = match image::is_at_least(image, 5, 0) {
        Some(false) => ["db/LOG", "raft/LOG"],
        _ => ["rocksdb.info", "raftdb.info"],
    };
    let tailers = [
        is_on(spec.separate_rocksdb_log)
            .then(|| tailer("rocksdblog", "rocksDBLogVolumeName", &spec.rocks_db_log_volume_name, rocksdb)),
        is_on(spec.separate_raft_log)
            .then(|| tailer("raftlog", "raftLogVolumeName", &spec.raft_log_volume_name, raft)),
    ];
    tailers.into_iter().flatten().collect()
}

#[derive(Serialize)]
struct TikvPod<'a> {
    client_certificate: bool,
    readiness: Option<ProbeTiming>,
    named_status_port: bool,
    tailers: Vec<Tailer<'a>>,
}

impl Layout for TikvPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        pod.ports(&[("server", PORT)]);
        if self.named_status_port {
            pod.ports(&[("status", STATUS_PORT)]);
        }
        pod.scrape(STATUS_PORT, "/metrics");
        pod.main.readiness_probe = self.readiness.map(|timing| timing.tcp(PORT));
        pod.before_main.extend(self.tailers.iter().map(Tailer::container));
        pod.attach_annotations();
        pod.mounts.push(mount("tikv", DATA));
        pod.attach_config_and_script("tikv", "tikv");
        pod.mount_additional_volumes();
        if pod.inputs.tls {
            pod.attach_certificate("tikv");
        }
        if self.client_certificate {
            pod.attach_client_certificate();
        }
        pod.mount_storage_volumes();
        pod.add_additional_volumes();
    }
}

#[derive(Serialize)]
struct TikvStart {
    domain: String,
    data: String,
    ipv6: bool,
    advertise_status: bool,
    dns_wait: Option<DnsWait>,
    pd: PdAddress,
}

impl Start for TikvStart {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        self.pd.write(&mut script, TLS);
        if let Some(wait) = &self.dns_wait {
            wait.write(&mut script);
        }
        let any = any_address(self.ipv6);
        script
            .word("/tikv-server")
            .expand("--pd=$pd")
            .expand("--advertise-addr=$host:20160")
            .flag("--addr", format_args!("{any}:{PORT}"))
            .flag("--status-addr", format_args!("{any}:{STATUS_PORT}"));
        if self.advertise_status {
            script.expand("--advertise-status-addr=$host:20180");
        }
        script
            .flag("--data-dir", &self.data)
            .expand("--capacity=$CAPACITY")
            .word("--config=/etc/tikv/tikv.toml")
            .include(script::STORE_LABELS)
            .exec()
    }
}

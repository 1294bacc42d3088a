//! DM: the masters that hand out sources, and the workers that replicate them.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Serialize;
use windlass_api::tidb::{DmClusterSpec, DmMasterService, DmMasterSpec, DmWorkerSpec};

use super::{Description, Start, hashed, is_exposed};
use crate::config::{Config, File};
use crate::names::{DM_MASTER_PORT, DM_WORKER_PORT, scheme};
use crate::pod::{Inputs, Layout, Pod, mount, secret_volume};
use crate::script::{self, Discovery, DnsWait, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes, data_folder};
use crate::{Component, Invalid, Names, given, validate};

const PEER_PORT: i32 = 8291;

pub(super) fn master<'a>(
    names: Names<'a>,
    cluster: &'a DmClusterSpec,
    spec: &'a DmMasterSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    const MASTER: Component = Component::DmMaster;
    validate::service(spec.service.as_ref().map(|service| &service.common))?;
    pod.set_env(
        &["NAMESPACE", "PEER_SERVICE_NAME", "SERVICE_NAME", "SET_NAME", "TZ"],
        [("TZ", names.time_zone_or_utc())],
    );
    let lookup = if spec.start_up_script_version.as_deref() == Some("v1") { "dig" } else { "nslookup" };
    let start = MasterStart {
        domain: names.peer_service(MASTER),
        tls: names.has_tls(),
        data: data_folder("/var/lib/dm-master", &spec.data_sub_dir)?,
        dns_wait: DnsWait { lookup, ..DnsWait::new(names.spec(), false) },
        discovery: Discovery::of(names),
    };
    let peers = WantedService::headless(names, MASTER, &[("dm-master-peer", PEER_PORT)]).used_by("peer");
    Ok(Description {
        pod,
        layout: hashed(DmPod { source_secrets: &cluster.tls_client_secret_names }),
        start: Some(hashed(start)),
        config: config(names, MASTER, &spec.config)?,
        claims: claim(
            MASTER,
            &spec.storage_size,
            Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name),
        )?,
        services: vec![client_service(names, spec.service.as_deref()), peers],
    })
}

pub(super) fn worker<'a>(
    names: Names<'a>,
    cluster: &'a DmClusterSpec,
    spec: &'a DmWorkerSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    const WORKER: Component = Component::DmWorker;
    pod.set_env(
        &["NAMESPACE", "CLUSTER_NAME", "HEADLESS_SERVICE_NAME", "SET_NAME", "TZ"],
        [("TZ", names.time_zone_or_utc())],
    );
    let start = WorkerStart { domain: names.peer_service(WORKER), masters: names.set(Component::DmMaster) };
    Ok(Description {
        pod,
        layout: hashed(DmPod { source_secrets: &cluster.tls_client_secret_names }),
        start: Some(hashed(start)),
        config: config(names, WORKER, &spec.config)?,
        claims: claim(
            WORKER,
            &spec.storage_size,
            Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name),
        )?,
        services: vec![WantedService::headless(names, WORKER, &[("dm-worker", DM_WORKER_PORT)])],
    })
}

fn config<'a>(
    names: Names,
    component: Component,
    source: &'a Option<serde_json::Value>,
) -> Result<Config<'a>, Invalid> {
    let mut file = File::only(source.as_ref())?;
    if names.has_tls() {
        file.set_tls(&format!("/var/lib/{}-tls", component.name()), Some("ssl-ca"), "ssl-cert", "ssl-key")?;
    }
    Ok(Config::Managed(vec![file]))
}

fn claim<'a>(
    component: Component,
    size: &Option<String>,
    classes: Classes<'a>,
) -> Result<Vec<Claim<'a>>, Invalid> {
    let size = Quantity(given(size).unwrap_or("10Gi").into());
    Ok(vec![Claim::new(component.name().into(), Some(&size), "storageSize", classes)?])
}

fn client_service(names: Names, own: Option<&DmMasterService>) -> WantedService {
    let mut service =
        WantedService::for_clients(names, Component::DmMaster, &[("dm-master", DM_MASTER_PORT)], None);
    if let Some(own) = own {
        service = service.styled(&own.common);
        if given(&own.common.type_).is_some_and(is_exposed) {
            service.spec.external_traffic_policy = given(&own.external_traffic_policy).map(Into::into);
            for port in service.spec.ports.iter_mut().flatten() {
                port.node_port = own.master_node_port.filter(|number| *number != 0);
            }
        }
    }
    service.spec.type_.get_or_insert_with(|| "ClusterIP".into());
    service
}

#[derive(Serialize)]
struct DmPod<'a> {
    source_secrets: &'a [String],
}

impl Layout for DmPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        let name = pod.inputs.component;
        let is_master = pod.inputs.is(Component::DmMaster);
        let port = if is_master { DM_MASTER_PORT } else { DM_WORKER_PORT };
        if is_master {
            pod.ports(&[("peer", PEER_PORT)]);
        }
        pod.ports(&[("client", port)]);
        pod.scrape(port, "/metrics");
        pod.attach_annotations();
        pod.attach_config_and_script(name, &name.replace('-', "_"));
        pod.mounts.push(mount(name, &format!("/var/lib/{name}")));
        pod.mount_additional_volumes();
        if pod.inputs.tls {
            pod.attach_certificate(name);
        }
        for secret in self.source_secrets {
            pod.attach(secret_volume(secret, secret), &format!("/var/lib/source-tls/{secret}"));
        }
        pod.add_additional_volumes();
    }
}

#[derive(Serialize)]
struct MasterStart {
    domain: String,
    tls: bool,
    data: String,
    dns_wait: DnsWait,
    discovery: Discovery,
}

impl Start for MasterStart {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        script.assign("scheme", scheme(self.tls)).assign("data", &self.data);
        self.dns_wait.write(&mut script);
        script
            .word("/dm-master")
            .expand("--data-dir=$data")
            .expand("--name=$pod")
            .expand("--peer-urls=$scheme://0.0.0.0:8291")
            .expand("--advertise-peer-urls=$scheme://$host:8291")
            .word("--master-addr=:8261")
            .expand("--advertise-addr=$host:8261")
            .word("--config=/etc/dm-master/dm-master.toml");
        self.discovery.write(&mut script, "/var/lib/dm-master-tls");
        script.include(script::JOIN_DM).exec()
    }
}

#[derive(Serialize)]
struct WorkerStart {
    domain: String,
    masters: String,
}

impl Start for WorkerStart {
    fn script(&self) -> String {
        Script::for_pod_in(&self.domain)
            .word("/dm-worker")
            .expand("--name=$pod")
            .flag("--join", format_args!("{}:{DM_MASTER_PORT}", self.masters))
            .expand("--advertise-addr=$host:8262")
            .word("--worker-addr=0.0.0.0:8262")
            .word("--config=/etc/dm-worker/dm-worker.toml")
            .exec()
    }
}

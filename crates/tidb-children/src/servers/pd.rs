//! PD: the members that place data and hand out timestamps.

use serde::Serialize;
use windlass_api::tidb::{PdSpec, ServiceSpec};

use super::{Description, Start, hashed};
use crate::component::{Declared, has_microservices};
use crate::config::{Config, File};
use crate::names::{PD_CLIENT_PORT, PD_PEER_PORT, scheme};
use crate::pod::{Inputs, Layout, Pod, ProbeTiming, mount, secret_volume};
use crate::script::{self, Discovery, DnsWait, Flag, PdAddress, PdForm, Script};
use crate::service::WantedService;
use crate::storage::{Claim, Classes, data_folder};
use crate::{Component, Invalid, Names, given, image, is_on};

pub(super) const TLS: &str = "/var/lib/pd-tls";
const DATA: &str = "/var/lib/pd";
const SQL_CLIENT_TLS: &str = "/var/lib/tidb-client-tls";

pub(super) fn describe<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a PdSpec,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    pod.set_env(
        &["NAMESPACE", "PEER_SERVICE_NAME", "SERVICE_NAME", "SET_NAME", "TZ"],
        [("TZ", names.time_zone())],
    );
    pod.allow_sysctl_init(names);

    let has_dashboard = image::is_at_least(&pod.image, 4, 0) != Some(false);
    let dashboard_tls = names.sql_tls().filter(|_| has_dashboard && !names.skips_tls_to_tidb());
    let layout = PdPod {
        client_certificate: pod.tls && is_on(spec.mount_cluster_client_secret),
        sql_client_secret: dashboard_tls.map(|_| names.sql_client_secret(&spec.tls_client_secret_name)),
        readiness: ProbeTiming::if_set(&spec.common.readiness_probe, 10),
    };

    let start = PdStart::of(names, spec)?;
    let (config, start) = match &spec.config {
        None => (Config::unmanaged(names, Component::Pd), None),
        Some(source) => {
            let mut file = config(names, Some(source))?;
            if let Some(tls) = dashboard_tls {
                let ca = (!is_on(tls.skip_internal_client_ca)).then_some("dashboard.tidb-cacert-path");
                file.set_tls(SQL_CLIENT_TLS, ca, "dashboard.tidb-cert-path", "dashboard.tidb-key-path")?;
            }
            if let Some(proxy) = spec.enable_dashboard_internal_proxy {
                file.set("dashboard.internal-proxy", proxy)?;
            }
            (Config::Managed(vec![file]), Some(hashed(start) as _))
        }
    };

    let classes = Classes::new(&spec.storage_class_name, &spec.volume_attributes_class_name);
    let mut claims = vec![Claim::data("pd", declared, classes)?];
    claims.extend(Claim::of_storage_volumes(declared, classes)?);
    let services = services(names, Component::Pd, spec.service.as_deref());
    Ok(Description { pod, layout: hashed(layout), start, config, claims, services })
}

/// The config that PD and its microservices have in common.
pub(super) fn config<'a>(names: Names, source: Option<&'a serde_json::Value>) -> Result<File<'a>, Invalid> {
    let mut file = File::only(source)?;
    file.accept_in_map("auto-compaction-retention-v2", "auto-compaction-retention")?;
    file.accept_in_map("tikv-interval", "tick-interval")?;
    file.accept_in_map("schedule.schedulers-v2", "schedule.schedulers")?;
    if names.has_tls() {
        file.set_tls(TLS, Some("security.cacert-path"), "security.cert-path", "security.key-path")?;
    }
    Ok(file)
}

pub(super) fn services(names: Names, component: Component, own: Option<&ServiceSpec>) -> Vec<WantedService> {
    let port_name = own.and_then(|own| own.port_name.as_deref()).unwrap_or("client");
    let mut client = WantedService::for_clients(names, component, &[(port_name, PD_CLIENT_PORT)], own);
    let listed =
        names.spec().services.iter().find(|service| service.name.as_deref() == Some(component.name()));
    let listed = listed.and_then(|service| given(&service.type_)).filter(|kind| super::is_exposed(kind));
    client.spec.type_ = Some(own.and_then(|own| given(&own.type_)).or(listed).unwrap_or("ClusterIP").into());
    client.spec.load_balancer_ip = own.and_then(|own| given(&own.load_balancer_ip)).map(Into::into);
    let ports = [("tcp-peer-2380", PD_PEER_PORT), ("tcp-peer-2379", PD_CLIENT_PORT)];
    vec![client, WantedService::headless(names, component, &ports).used_by("peer")]
}

pub(super) fn dns_wait(names: Names, to_own_ip: bool) -> DnsWait {
    let delay = names.spec().pd.as_ref().and_then(|pd| pd.init_wait_time).filter(|seconds| *seconds > 0);
    DnsWait { delay, ..DnsWait::new(names.spec(), to_own_ip) }
}

#[derive(Serialize)]
struct PdPod {
    client_certificate: bool,
    sql_client_secret: Option<String>,
    readiness: Option<ProbeTiming>,
}

impl Layout for PdPod {
    fn lay_out(&self, pod: &mut Pod) {
        pod.ports(&[("server", PD_PEER_PORT), ("client", PD_CLIENT_PORT)]);
        pod.scrape(PD_CLIENT_PORT, "/metrics");
        pod.main.readiness_probe = self.readiness.map(|timing| timing.tcp(PD_CLIENT_PORT));
        pod.attach_annotations();
        pod.attach_config_and_script("pd", "pd");
        pod.mounts.push(mount("pd", DATA));
        if pod.inputs.tls {
            pod.attach_certificate("pd");
        }
        if self.client_certificate {
            pod.attach_client_certificate();
        }
        if let Some(secret) = &self.sql_client_secret {
            pod.attach(secret_volume("tidb-client-tls", secret), SQL_CLIENT_TLS);
        }
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
    }
}

#[derive(Serialize)]
struct PdStart {
    domain: String,
    tls: bool,
    data: String,
    /// Pod names can repeat between Kubernetes clusters.
    named_by_host: bool,
    api_only: bool,
    dns_wait: Option<DnsWait>,
    membership: Membership,
}

#[derive(Serialize)]
enum Membership {
    Join(String),
    Ask(Discovery),
}

impl PdStart {
    fn of(names: Names, spec: &PdSpec) -> Result<Self, Invalid> {
        let api_only = has_microservices(names.spec());
        let has_flags = api_only || names.has_v2_scripts();
        let has = |flag: Flag| has_flags && flag.is_in(names.spec());
        let listed = PdAddress::listed(names, PdForm::Url, PD_PEER_PORT).filter(|_| has_flags);
        let mut wait = dns_wait(names, api_only || has(Flag::WaitForOwnIp));
        if !has_flags && spec.start_up_script_version.as_deref() != Some("v1") {
            wait.lookup = "nslookup";
        }
        Ok(Self {
            domain: names.pod_domain(Component::Pd),
            tls: names.has_tls(),
            data: data_folder(DATA, &spec.data_sub_dir)?,
            named_by_host: names.is_across_k8s() || names.domain().is_some(),
            api_only,
            dns_wait: (!has(Flag::NoWaitDns)).then_some(wait),
            membership: listed.map_or_else(|| Membership::Ask(Discovery::of(names)), Membership::Join),
        })
    }
}

impl Start for PdStart {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        script.assign("scheme", scheme(self.tls)).assign("data", &self.data);
        if let Some(wait) = &self.dns_wait {
            wait.write(&mut script);
        }
        script.word("/pd-server");
        if self.api_only {
            script.word("services").word("api");
        }
        script
            .expand("--data-dir=$data")
            .expand(if self.named_by_host { "--name=$host" } else { "--name=$pod" })
            .expand("--peer-urls=$scheme://0.0.0.0:2380")
            .expand("--advertise-peer-urls=$scheme://$host:2380")
            .expand("--client-urls=$scheme://0.0.0.0:2379")
            .expand("--advertise-client-urls=$scheme://$host:2379")
            .word("--config=/etc/pd/pd.toml");
        match &self.membership {
            Membership::Join(members) => script.flag("--join", members),
            Membership::Ask(discovery) => {
                discovery.write(&mut script, TLS);
                script.include(script::JOIN)
            }
        }
        .exec()
    }
}

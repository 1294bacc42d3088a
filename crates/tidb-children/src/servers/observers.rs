//! NG Monitoring and Dashboard: one server each, which looks into a TidbCluster with copies of its client certificates.

use serde::Serialize;
use windlass_api::tidb::{NgMonitoringServer, TidbDashboardSpec};

use super::{Description, Start, hashed};
use crate::component::Declared;
use crate::config::{CONFIG_FILE, Config, File};
use crate::names::{DASHBOARD_PORT, NG_MONITORING_PORT, PD_CLIENT_PORT, qualified, scheme};
use crate::pod::{CLIENT_TLS, Inputs, Layout, Pod, config_map_volume, mount, secret_volume, shell};
use crate::script::{Script, verbatim};
use crate::service::WantedService;
use crate::storage::{Claim, Classes};
use crate::{Component, Invalid, Names, Served, given, is_on, validate};

const NG_TLS: &str = "/var/lib/tc-client-tls";
const DASHBOARD_DATA: &str = "/var/lib/tidb-dashboard-data";
const SQL_TLS: &str = "/var/lib/mysql-client-tls";

pub(super) fn ng_monitoring<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a NgMonitoringServer,
    served: &Served,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    pull_as_kubernetes_would(names, declared, &mut pod);
    pod.set_env(&["HEADLESS_SERVICE_NAME", "POD_NAME"], []);
    let mut file = File::only(spec.config.as_ref())?;
    for (setting, key) in
        [("ca", "ca.crt"), ("cert", "tls.crt"), ("key", "tls.key")].into_iter().filter(|_| served.tls)
    {
        file.set(&format!("security.{setting}-path"), format!("{NG_TLS}/{}{key}", served.key_prefix()))?;
    }
    let service = names.peer_service(Component::NgMonitoring);
    let layout = NgMonitoringPod {
        domain: match names.domain() {
            Some(_) => qualified(&service, names.namespace(), names.domain()),
            None => format!("{service}.{}", names.namespace()),
        },
        pd: served.pd(),
        retention: given(&spec.retention_period),
        tls: served.tls,
    };
    Ok(Description {
        pod,
        layout: hashed(layout),
        start: None,
        config: Config::Managed(vec![file]),
        claims: claims("ng-monitoring", declared, &spec.storage_class_name)?,
        services: vec![WantedService::headless(
            names,
            Component::NgMonitoring,
            &[("ng-monitoring", NG_MONITORING_PORT)],
        )],
    })
}

pub(super) fn dashboard<'a>(
    names: Names<'a>,
    declared: &Declared<'a>,
    spec: &'a TidbDashboardSpec,
    served: &Served,
    mut pod: Inputs<'a>,
) -> Result<Description<'a>, Invalid> {
    const DASHBOARD: Component = Component::Dashboard;
    validate::service(Some(&spec.service))?;
    pull_as_kubernetes_would(names, declared, &mut pod);
    let mut arguments = vec![
        format!("-h={}", if is_on(spec.listen_on_localhost_only) { "127.0.0.1" } else { "0.0.0.0" }),
        format!("-p={DASHBOARD_PORT}"),
        format!("--data-dir={DASHBOARD_DATA}"),
        format!("--temp-dir={DASHBOARD_DATA}"),
        format!("--path-prefix={}", verbatim(spec.path_prefix.as_deref().unwrap_or_default())),
        format!("--feature-version={}", verbatim(&served.version)),
        format!("--experimental={}", is_on(spec.experimental)),
        format!("--telemetry={}", spec.telemetry.unwrap_or(true)),
    ];
    arguments.extend(is_on(spec.disable_key_visualizer).then(|| "--keyviz=false".into()));
    arguments.push(format!("--pd={}://{}", scheme(served.tls), served.pd()));
    for (_, peer, folder) in
        [(served.tls, "cluster", CLIENT_TLS), (served.sql_tls, "tidb", SQL_TLS)].iter().filter(|it| it.0)
    {
        let files = [("ca", "ca.crt"), ("cert", "tls.crt"), ("key", "tls.key")];
        arguments.extend(files.map(|(flag, file)| format!("--{peer}-{flag}={folder}/{file}")));
    }
    let ports = [("tidb-dashboard", DASHBOARD_PORT)];
    let mut service =
        WantedService::new(names, names.peer_service(DASHBOARD), names.selector(DASHBOARD), &ports)
            .styled(&spec.service);
    service.spec.publish_not_ready_addresses = Some(true);
    Ok(Description {
        pod,
        layout: hashed(DashboardPod { arguments, tls: served.tls, sql_tls: served.sql_tls }),
        start: None,
        config: Config::Absent,
        claims: claims("tidb-dashboard-data", declared, &spec.storage_class_name)?,
        services: vec![service],
    })
}

impl Served {
    /// What the keys of NG Monitoring's copy of the client Secret begin with.
    pub fn key_prefix(&self) -> String {
        format!("{}_{}_", self.name, self.namespace)
    }

    fn pd(&self) -> String {
        format!("{}-pd.{}:{PD_CLIENT_PORT}", self.name, self.namespace)
    }
}

/// These two kinds have no default policy of their own.
fn pull_as_kubernetes_would(names: Names, declared: &Declared, pod: &mut Inputs) {
    let is_chosen =
        given(&declared.common.image_pull_policy).or(given(&names.spec().image_pull_policy)).is_some();
    let name = pod.image.rsplit('/').next().unwrap_or_default();
    if !is_chosen && name.split_once(':').is_none_or(|(_, tag)| tag == "latest") {
        pod.image_pull_policy = "Always";
    }
}

fn claims<'a>(
    data: &str,
    declared: &Declared<'a>,
    class: &'a Option<String>,
) -> Result<Vec<Claim<'a>>, Invalid> {
    let classes = Classes::new(class, &None);
    let mut claims = vec![Claim::data(data, declared, classes)?];
    claims.extend(Claim::of_storage_volumes(declared, classes)?);
    Ok(claims)
}

#[derive(Serialize)]
struct NgMonitoringPod<'a> {
    domain: String,
    pd: String,
    retention: Option<&'a str>,
    tls: bool,
}

impl Layout for NgMonitoringPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        pod.main.command = shell("/bin/sh", &self.script());
        pod.ports(&[("ng-monitoring", NG_MONITORING_PORT)]);
        let config = config_map_volume("config", pod.config_map, &[(CONFIG_FILE, "ng-monitoring.toml")]);
        pod.attach(config, "/etc/ng-monitoring");
        pod.mounts.push(mount("ng-monitoring", "/var/lib/ng-monitoring"));
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
        if self.tls {
            pod.attach(
                secret_volume("tc-client-tls", &format!("{}-tc-client-tls", pod.inputs.cluster)),
                NG_TLS,
            );
        }
    }
}

impl Start for NgMonitoringPod<'_> {
    fn script(&self) -> String {
        let mut script = Script::for_pod_in(&self.domain);
        script
            .word("/ng-monitoring-server")
            .flag("--pd.endpoints", &self.pd)
            .expand("--advertise-address=$host:12020")
            .word("--config=/etc/ng-monitoring/ng-monitoring.toml")
            .word("--storage.path=/var/lib/ng-monitoring");
        if let Some(period) = self.retention {
            script.flag("--retention-period", period);
        }
        script.exec()
    }
}

#[derive(Serialize)]
struct DashboardPod {
    arguments: Vec<String>,
    tls: bool,
    sql_tls: bool,
}

impl Layout for DashboardPod {
    fn lay_out(&self, pod: &mut Pod) {
        pod.main.args = Some(self.arguments.clone());
        pod.ports(&[("tidb-dashboard", DASHBOARD_PORT)]);
        pod.mounts.push(mount("tidb-dashboard-data", DASHBOARD_DATA));
        for (_, volume, folder) in
            [(self.tls, "cluster-client-tls", CLIENT_TLS), (self.sql_tls, "mysql-client-tls", SQL_TLS)]
                .iter()
                .filter(|it| it.0)
        {
            pod.attach(secret_volume(volume, &format!("{}-tc-{volume}", pod.inputs.cluster)), folder);
        }
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
    }
}

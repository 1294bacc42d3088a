//! The fields that are accepted and have no effect. Upstream ignores nearly all of them too, and to honour them
//! would restart the pods of a cluster that is taken over.

use serde_json::Value;
use windlass_api::tidb::{
    ComponentSpec, HelperContainer, Probe, ServiceSpec, TidbClusterSpec, TopologySpreadConstraint,
};

use crate::component::{self, Declared, has_microservices};
use crate::config::idle_keys;
use crate::names::{DASHBOARD_PORT, DM_MASTER_PORT};
use crate::pod::SYSCTL_INIT;
use crate::script::Flag;
use crate::servers::is_exposed;
use crate::{Component, Family, Names, given, image, is_on, label};

/// Enough to show the mistake, and few enough for a message.
const MAX_KEYS_NAMED: usize = 10;

/// Paths below one parent.
#[derive(Default)]
struct Found(Vec<&'static str>);

impl Found {
    fn note(&mut self, field: &'static str, is_idle: bool) -> &mut Self {
        self.0.extend(is_idle.then_some(field));
        self
    }
}

/// For where the fields stand under no heading. One that has its own cause keeps it.
pub fn as_warnings(fields: Vec<String>) -> Vec<String> {
    fields
        .into_iter()
        .map(|field| if field.contains(": ") { field } else { field + ": has no effect" })
        .collect()
}

pub(crate) fn fields(names: Names) -> Vec<String> {
    let spec = names.spec();
    let mut fields: Vec<_> = of_cluster(names).0.iter().map(|field| format!("spec.{field}")).collect();
    for declared in Declared::all(names) {
        let mut found = of_component(spec, &declared);
        note_particulars(spec, declared.component, &mut found);
        note_companions(names, declared.component, &mut found);
        fields.extend(found.0.iter().map(|field| declared.component.field(field)));
        for (field, config) in configs(spec, declared.component).into_iter().flatten() {
            let keys = config.iter().flat_map(idle_keys).take(MAX_KEYS_NAMED);
            fields.extend(keys.map(|key| declared.component.field(format!("{field}[{key}]"))));
        }
    }
    fields.extend(of_discovery(spec).0.iter().map(|field| format!("spec.discovery.{field}")));
    if let Family::Dm(dm) = names.family()
        && dm.discovery.as_ref().is_some_and(|it| given(&it.address).is_some())
    {
        fields.push("spec.discovery.address".into());
    }
    fields
}

fn configs(spec: &TidbClusterSpec, component: Component) -> Option<Vec<(&'static str, &Option<Value>)>> {
    let only = match component {
        Component::Tso | Component::Scheduling => &component::microservice(spec, component)?.config,
        Component::Pd => &spec.pd.as_ref()?.config,
        Component::TiProxy => &spec.tiproxy.as_ref()?.config,
        Component::TiKv => &spec.tikv.as_ref()?.config,
        Component::Pump => &spec.pump.as_ref()?.config,
        Component::TiDb => &spec.tidb.as_ref()?.config,
        Component::TiCdc => &spec.ticdc.as_ref()?.config,
        Component::TiFlash => {
            let both = spec.tiflash.as_ref()?.config.as_ref()?;
            return Some(vec![("config.config", &both.config), ("config.proxy", &both.proxy)]);
        }
        _ => return None,
    };
    Some(vec![("config", only)])
}

fn of_cluster(names: Names) -> Found {
    let spec = names.spec();
    let has_flags = names.has_v2_scripts() || has_microservices(spec);
    let is_typed_here = |name: &Option<String>| matches!(name.as_deref(), Some("pd" | "tso" | "scheduling"));
    let mut found = Found::default();
    note_strategies(&spec.stateful_set_update_strategy, &spec.pod_management_policy, &mut found);
    found
        .note("pdms", !spec.pdms.is_empty() && !has_microservices(spec))
        .note("services", spec.services.iter().any(|service| !is_typed_here(&service.name)))
        .note("startScriptV2FeatureFlags", !has_flags && !spec.start_script_v2_feature_flags.is_empty())
        .note("startScriptV2FeatureFlags[BashShebang]", has_flags && Flag::BashShebang.is_in(spec))
        .note("topologySpreadConstraints.matchLabels", has_other_labels(&spec.topology_spread_constraints))
        .note(
            "tlsCluster.enableDiscoveryMTLS",
            names.is_dm() && spec.tls_cluster.as_ref().is_some_and(|tls| is_on(tls.enable_discovery_mtls)),
        );
    found
}

fn of_pod(own: &ComponentSpec) -> Found {
    let mut found = Found::default();
    found
        .note("claims", !own.claims.is_empty())
        .note("topologySpreadConstraints.matchLabels", has_other_labels(&own.topology_spread_constraints));
    found
}

fn of_component(spec: &TidbClusterSpec, declared: &Declared) -> Found {
    use Component::{Pd, Pump, TiDb, TiKv, TiProxy};
    let Declared { component, common: own, .. } = *declared;
    let mut found = of_pod(own);
    note_strategies(&own.stateful_set_update_strategy, &own.pod_management_policy, &mut found);
    let lacks_mounts =
        component == Pump || (component.is_microservice() && declared.storage_volumes.is_empty());
    let is_rolling = own.config_update_strategy.as_deref() == Some("RollingUpdate");
    found
        .note("image", given(&own.image).is_some_and(|chosen| chosen != image::image(spec, declared)))
        .note("readinessProbe", own.readiness_probe.is_some() && !matches!(component, Pd | TiKv | TiDb))
        .note("readinessProbe.type", is_command(&own.readiness_probe) && matches!(component, Pd | TiKv))
        .note("additionalVolumes", component == Pump && !own.additional_volumes.is_empty())
        .note("additionalVolumeMounts", lacks_mounts && !own.additional_volume_mounts.is_empty())
        .note("configUpdateStrategy", component == TiProxy && is_rolling)
        .note(
            "annotations[tidb.pingcap.com/sysctl-init]",
            !matches!(component, Pd | TiKv | TiDb | Component::TiFlash)
                && !component.is_microservice()
                && own.annotations.contains_key(SYSCTL_INIT),
        );
    found
}

fn note_particulars(spec: &TidbClusterSpec, component: Component, found: &mut Found) -> Option<()> {
    let has_claims =
        |helper: Option<&HelperContainer>| helper.is_some_and(|helper| !helper.claims.is_empty());
    match component {
        Component::Pd => note_pd_service(spec.pd.as_ref()?.service.as_deref()?, found),
        Component::Tso | Component::Scheduling => {
            let own = component::microservice(spec, component)?;
            found
                .note("maxFailoverCount", own.max_failover_count.is_some())
                .note("startUpScriptVersion", given(&own.start_up_script_version).is_some())
                .note("tlsClientSecretName", own.tls_client_secret_name.is_some());
            note_pd_service(own.service.as_deref()?, found);
        }
        Component::TiKv => {
            found.note("logTailer.claims", has_claims(spec.tikv.as_ref()?.log_tailer.as_deref()));
        }
        Component::TiFlash => {
            let own = spec.tiflash.as_ref()?;
            let resources = || own.storage_claims.iter().filter_map(|claim| claim.resources.as_ref());
            found
                .note("logTailer.claims", has_claims(own.log_tailer.as_deref()))
                .note("initializer.claims", has_claims(own.initializer.as_deref()))
                .note(
                    "storageClaims.resources.limits",
                    resources().any(|resources| !resources.limits.is_empty()),
                )
                .note(
                    "storageClaims.resources.claims",
                    resources().any(|resources| !resources.claims.is_empty()),
                );
        }
        Component::TiProxy => {
            let own = spec.tiproxy.as_ref()?;
            let layout = given(&own.cert_layout);
            found
                .note("certLayout", layout.is_some_and(|layout| !matches!(layout, "v1" | "legacy")))
                .note("tlsClientSecretName", layout == Some("v1") && own.tls_client_secret_name.is_some());
        }
        Component::TiDb => {
            let own = spec.tidb.as_ref()?;
            let probe = own.customized_startup_probe.as_deref();
            let exceeds = |setting: Option<i32>, default| setting.is_some_and(|value| value > default);
            found
                .note(
                    "slowLogTailer.claims",
                    has_claims(own.slow_log_tailer.as_ref().map(|tailer| &tailer.common)),
                )
                .note(
                    "customizedStartupProbe.initialDelaySeconds",
                    exceeds(probe.and_then(|it| it.initial_delay_seconds), 0),
                )
                .note(
                    "customizedStartupProbe.successThreshold",
                    exceeds(probe.and_then(|it| it.success_threshold), 1),
                );
            let service = own.service.as_deref()?;
            let kind = given(&service.common.type_).unwrap_or_default();
            if kind != "LoadBalancer" {
                note_load_balancer(&service.common, found);
                found.note("service.loadBalancerIP", given(&service.common.load_balancer_ip).is_some());
            }
            if !is_exposed(kind) {
                found
                    .note("service.externalTrafficPolicy", given(&service.external_traffic_policy).is_some())
                    .note("service.mysqlNodePort", exceeds(service.mysql_node_port, 0))
                    .note("service.statusNodePort", exceeds(service.status_node_port, 0));
            }
        }
        _ => {}
    }
    Some(())
}

fn note_companions(names: Names, component: Component, found: &mut Found) {
    let moves_port = |service: &ServiceSpec, fixed| service.port.is_some_and(|port| port != fixed);
    match (names.family(), component) {
        (Family::Dm(dm), Component::DmMaster) => {
            let service = dm.master.as_ref().and_then(|master| master.service.as_ref());
            found.note(
                "service.port",
                service.is_some_and(|service| moves_port(&service.common, DM_MASTER_PORT)),
            )
        }
        (Family::Dm(dm), _) => found.note(
            "dataSubDir",
            dm.worker.as_ref().is_some_and(|worker| given(&worker.data_sub_dir).is_some()),
        ),
        (Family::NgMonitoring(own, _), _) => found.note("suspendAction", own.common.suspend_action.is_some()),
        (Family::Dashboard(own, _), _) => found
            .note("suspendAction", own.common.suspend_action.is_some())
            .note("configUpdateStrategy", given(&own.common.config_update_strategy).is_some())
            .note("service.port", moves_port(&own.service, DASHBOARD_PORT)),
        (Family::Tidb | Family::Monitor, _) => found,
    };
}

fn of_discovery(spec: &TidbClusterSpec) -> Found {
    let Some(discovery) = &spec.discovery else { return Found::default() };
    let own = &discovery.common;
    let mut found = of_pod(own);
    found
        .note("image", given(&own.image).is_some())
        .note("version", given(&own.version).is_some())
        .note("configUpdateStrategy", given(&own.config_update_strategy).is_some())
        .note("statefulSetUpdateStrategy", given(&own.stateful_set_update_strategy).is_some())
        .note("podManagementPolicy", given(&own.pod_management_policy).is_some())
        .note("suspendAction", own.suspend_action.is_some())
        .note("readinessProbe.type", is_command(&own.readiness_probe))
        .note("livenessProbe.type", is_command(&discovery.liveness_probe));
    found
}

/// A value that Kubernetes does not know counts as `RollingUpdate` and as `Parallel`.
fn note_strategies(update: &Option<String>, management: &Option<String>, found: &mut Found) {
    found
        .note(
            "statefulSetUpdateStrategy",
            given(update).is_some_and(|name| !matches!(name, "RollingUpdate" | "OnDelete")),
        )
        .note(
            "podManagementPolicy",
            given(management).is_some_and(|name| !matches!(name, "Parallel" | "OrderedReady")),
        );
}

fn note_pd_service(service: &ServiceSpec, found: &mut Found) {
    found.note("service.port", service.port.is_some_and(|port| port != crate::names::PD_CLIENT_PORT));
    note_load_balancer(service, found);
}

fn note_load_balancer(service: &ServiceSpec, found: &mut Found) {
    found
        .note("service.loadBalancerClass", given(&service.load_balancer_class).is_some())
        .note("service.loadBalancerSourceRanges", !service.load_balancer_source_ranges.is_empty());
}

fn is_command(probe: &Option<Probe>) -> bool {
    probe.as_ref().is_some_and(|probe| probe.type_.as_deref() == Some("command"))
}

fn has_other_labels(spread: &[TopologySpreadConstraint]) -> bool {
    spread
        .iter()
        .flat_map(|spread| spread.match_labels.keys())
        .any(|key| key != label::INSTANCE && key != label::COMPONENT)
}

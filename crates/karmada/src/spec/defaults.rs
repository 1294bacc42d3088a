//! The defaults, which are stored so that a newer controller changes no image.

use windlass_api::karmada::{CommonSettings, KarmadaSpec};

use super::DEFAULT_DOMAIN;
use crate::component::Component;

pub fn with_defaults(spec: &KarmadaSpec) -> KarmadaSpec {
    let mut spec = spec.clone();
    let networking = spec.host_cluster.get_or_insert_default().networking.get_or_insert_default();
    networking.dns_domain.get_or_insert_with(|| DEFAULT_DOMAIN.into());

    let all = spec.components.get_or_insert_default();
    let etcd = all.etcd.get_or_insert_default();
    if etcd.external.is_none() {
        let local = etcd.local.get_or_insert_default();
        complete(&mut local.common, Component::Etcd);
        let volume = local.volume_data.get_or_insert_default();
        if volume.host_path.is_none() && volume.volume_claim.is_none() {
            volume.empty_dir.get_or_insert_default();
        }
    }
    let api = all.karmada_api_server.get_or_insert_default();
    api.service_subnet.get_or_insert_with(|| "10.96.0.0/12".into());
    fill(&mut api.service_type, "ClusterIP");

    let always = [
        (&mut api.common, Component::ApiServer),
        (
            &mut all.karmada_aggregated_api_server.get_or_insert_default().common,
            Component::AggregatedApiServer,
        ),
        (&mut all.kube_controller_manager.get_or_insert_default().common, Component::KubeControllerManager),
        (&mut all.karmada_controller_manager.get_or_insert_default().common, Component::ControllerManager),
        (&mut all.karmada_scheduler.get_or_insert_default().common, Component::Scheduler),
        (&mut all.karmada_webhook.get_or_insert_default().common, Component::Webhook),
        (&mut all.karmada_metrics_adapter.get_or_insert_default().common, Component::MetricsAdapter),
    ];
    let descheduler = all.karmada_descheduler.as_mut().map(|it| (&mut it.common, Component::Descheduler));
    let search = all.karmada_search.as_mut().map(|it| (&mut it.common, Component::Search));
    for (common, component) in always.into_iter().chain(descheduler).chain(search) {
        complete(common, component);
    }
    spec
}

fn complete(common: &mut CommonSettings, component: Component) {
    fill(&mut common.image_repository, &component.default_repository());
    fill(&mut common.image_tag, component.default_tag());
    fill(&mut common.image_pull_policy, "IfNotPresent");
    common.replicas.get_or_insert(if component == Component::MetricsAdapter { 2 } else { 1 });
}

fn fill(field: &mut String, default: &str) {
    if field.is_empty() {
        field.push_str(default);
    }
}

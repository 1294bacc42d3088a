//! The Services of each shard, and the Ingresses of the first.

use k8s_openapi::api::networking::v1::{
    HTTPIngressPath, HTTPIngressRuleValue, Ingress, IngressBackend, IngressRule, IngressServiceBackend,
    IngressSpec, IngressTLS, ServiceBackendPort,
};
use windlass_api::tidb::{MonitorIngress, ServiceSpec};
use windlass_runtime::Write;
use windlass_tidb_children::{WantedService, label, unless_empty};

use super::{
    Blueprint,
    containers::{GRAFANA_PORT, PROMETHEUS_PORT, RULES_PORT, THANOS_GRPC_PORT, THANOS_HTTP_PORT},
    observe::Scene,
};
use crate::child::{self, keep};

pub fn writes(scene: &Scene) -> Vec<Write> {
    let (blueprint, mut writes) = (&scene.blueprint, Vec::new());
    for service in (0..blueprint.shards()).flat_map(|shard| services(blueprint, shard)) {
        let live = scene.services.iter().find(|live| live.name() == service.name);
        writes.extend(service.write(blueprint.owner.names(), live.map(|live| &**live)));
    }
    let spec = blueprint.spec();
    let grafana = spec.grafana.as_ref().and_then(|grafana| grafana.ingress.as_ref());
    let wanted = [
        ("prometheus", PROMETHEUS_PORT, spec.prometheus.ingress.as_ref()),
        ("grafana", GRAFANA_PORT, grafana),
    ];
    for ((part, port, own), live) in wanted.into_iter().zip(&scene.ingresses) {
        writes.extend(match own {
            Some(own) => keep(&ingress(blueprint, part, port, own), live.as_deref()),
            None => live.as_deref().map(Write::delete),
        });
    }
    writes
}

fn services(blueprint: &Blueprint, shard: u32) -> Vec<WantedService> {
    let spec = blueprint.spec();
    let service = |part, ports: &[(&str, i32)], own: &ServiceSpec| {
        let mut service = WantedService::new(
            blueprint.owner.names(),
            blueprint.name(part, shard),
            blueprint.labels(0),
            ports,
        )
        .styled(own);
        let mut selector = blueprint.labels(shard);
        selector.remove(label::MANAGED_BY);
        service.spec.selector = Some(selector);
        // An address is one Service's alone.
        service.spec.cluster_ip.take_if(|address| shard > 0 && address != "None");
        service.labels = spec.labels.clone().into_iter().chain(service.labels).collect();
        service.annotations = spec.annotations.clone().into_iter().chain(service.annotations).collect();
        service
    };
    let mut ports = vec![("http-prometheus", PROMETHEUS_PORT)];
    if spec.thanos.is_some() {
        ports.extend([("thanos-grpc", THANOS_GRPC_PORT), ("thanos-http", THANOS_HTTP_PORT)]);
    }
    let mut all = vec![
        service("prometheus", &ports, &spec.prometheus.service).used_by("prometheus"),
        service("monitor-reloader", &[("tcp-reloader", RULES_PORT)], &spec.reloader.service),
    ];
    all.extend(
        spec.grafana
            .iter()
            .map(|it| service("grafana", &[("http-grafana", GRAFANA_PORT)], &it.service).used_by("grafana")),
    );
    all
}

fn ingress(blueprint: &Blueprint, part: &str, port: i32, own: &MonitorIngress) -> Ingress {
    let name = blueprint.name(part, 0);
    let service = IngressServiceBackend {
        name: name.clone(),
        port: Some(ServiceBackendPort { number: Some(port), name: None }),
    };
    let path = HTTPIngressPath {
        backend: IngressBackend { service: Some(service), resource: None },
        path: Some("/".into()),
        path_type: "ImplementationSpecific".into(),
    };
    let rules = own.hosts.iter().map(|host| IngressRule {
        host: Some(host.clone()),
        http: Some(HTTPIngressRuleValue { paths: vec![path.clone()] }),
    });
    let tls = own
        .tls
        .iter()
        .map(|it| IngressTLS { hosts: unless_empty(it.hosts.clone()), secret_name: it.secret_name.clone() });
    let mut metadata = blueprint.child(name);
    metadata.annotations = child::listed(own.annotations.clone());
    let spec = IngressSpec {
        rules: Some(rules.collect()),
        tls: unless_empty(Vec::from_iter(tls)),
        ..Default::default()
    };
    Ingress { metadata, spec: Some(spec), status: None }
}

//! Each component's pod.

use k8s_openapi::{
    api::core::v1::{
        Affinity, Container, ContainerPort, EnvVar, EnvVarSource, HTTPGetAction, ObjectFieldSelector,
        PodAffinityTerm, PodAntiAffinity, PodSpec, Probe, ResourceRequirements, SecretVolumeSource,
        TCPSocketAction, Toleration, Volume, VolumeMount, WeightedPodAffinityTerm,
    },
    apimachinery::pkg::{
        api::resource::Quantity,
        apis::meta::v1::{LabelSelector, LabelSelectorRequirement},
        util::intstr::IntOrString,
    },
};

use super::{
    command::{self, command, health_port},
    etcd::{self, Founding},
    strings,
};
use crate::{
    component::Component::{self, *},
    names::{API_PORT, label},
    spec::{Instance, Origin, Part},
};

pub fn pod(instance: &Instance, component: Component, part: Part, founding: Founding) -> PodSpec {
    let common = part.common;
    let (mut volumes, mut mounts): (Vec<_>, Vec<_>) = secrets(instance, component).into_iter().unzip();
    let mut sidecars = Vec::new();
    if component == Etcd {
        volumes.extend(etcd::volume(instance));
        mounts.push(mount(etcd::DATA_VOLUME, command::ETCD_DATA, false));
    } else if component == ApiServer {
        let api = instance.api_server();
        volumes.extend(api.extra_volumes.clone());
        mounts.extend(api.extra_volume_mounts.clone());
        sidecars.clone_from(&api.sidecar_containers);
    }
    let resources = common.resources.clone().filter(|given| {
        [&given.requests, &given.limits].iter().any(|side| side.as_ref().is_some_and(|side| !side.is_empty()))
    });
    let main = Container {
        name: component.program().into(),
        image: Some(image(instance, component, part)),
        image_pull_policy: Some(common.image_pull_policy.clone()),
        command: Some(command(instance, component, part, founding)),
        env: variable(component).map(|variable| vec![variable]),
        ports: Some(ports(component)),
        resources: resources.or_else(|| requests(component)),
        volume_mounts: Some(mounts),
        ..probes(component, instance.origin)
    };
    PodSpec {
        containers: [main].into_iter().chain(sidecars).collect(),
        volumes: Some(volumes),
        affinity: common.affinity.clone().or_else(|| spread(instance, component)),
        tolerations: Some(common.tolerations.clone())
            .filter(|given| !given.is_empty())
            .or_else(|| tolerations(component)),
        priority_class_name: Some(common.priority_class_name.clone()),
        automount_service_account_token: Some(false),
        ..PodSpec::default()
    }
}

fn image(instance: &Instance, component: Component, part: Part) -> String {
    let (repository, tag) = (&part.common.image_repository, &part.common.image_tag);
    let registry =
        instance.spec.private_registry.as_ref().map(|private| private.registry.trim_end_matches('/'));
    match registry.filter(|registry| !registry.is_empty() && *repository == component.default_repository()) {
        Some(registry) => format!("{registry}/{}:{tag}", component.program()),
        None => format!("{repository}:{tag}"),
    }
}

fn secrets(instance: &Instance, component: Component) -> Vec<(Volume, VolumeMount)> {
    let names = &instance.names;
    let pki = |volume| Some((volume, names.pki(), command::PKI, true));
    let own = match component {
        Etcd => Some(("etcd-cert", names.etcd_cert(), command::ETCD_SERVER_PKI, false)),
        ApiServer | AggregatedApiServer => pki("apiserver-cert"),
        KubeControllerManager | Scheduler | Descheduler => pki("karmada-certs"),
        MetricsAdapter => pki("karmada-cert"),
        Search => pki("k8s-certs"),
        Webhook => Some(("cert", names.webhook_cert(), command::WEBHOOK_PKI, true)),
        ControllerManager => None,
    };
    let config = component
        .has_kubeconfig()
        .then(|| ("karmada-config", names.kubeconfig(component), command::CONFIG, false));
    let etcd = component
        .uses_etcd()
        .then(|| ("etcd-client-cert", names.etcd_cert(), command::ETCD_CLIENT_PKI, true));
    let attach = |(name, secret, path, is_read_only): (&str, _, _, _)| {
        let secret = Some(SecretVolumeSource { secret_name: Some(secret), ..Default::default() });
        (Volume { name: name.into(), secret, ..Volume::default() }, mount(name, path, is_read_only))
    };
    [config, own, etcd].into_iter().flatten().map(attach).collect()
}

fn mount(volume: &str, path: &str, is_read_only: bool) -> VolumeMount {
    let read_only = is_read_only.then_some(true);
    VolumeMount { name: volume.into(), mount_path: path.into(), read_only, ..VolumeMount::default() }
}

fn variable(component: Component) -> Option<EnvVar> {
    let (name, field) = match component {
        Etcd => (command::MEMBER_VARIABLE, "metadata.name"),
        ApiServer | KubeControllerManager => return None,
        _ => ("POD_IP", "status.podIP"),
    };
    let field_ref = Some(ObjectFieldSelector { field_path: field.into(), api_version: None });
    Some(EnvVar {
        name: name.into(),
        value: None,
        value_from: Some(EnvVarSource { field_ref, ..Default::default() }),
    })
}

fn ports(component: Component) -> Vec<ContainerPort> {
    let ports: &[_] = match component {
        Etcd => &[(Some("client"), 2379), (Some("server"), 2380), (Some("metrics"), 2381)],
        ApiServer => &[(Some("http"), API_PORT)],
        Webhook => &[(None, 8443), (Some("metrics"), 8080)],
        ControllerManager | Scheduler | Descheduler => &[(Some("metrics"), 8080)],
        AggregatedApiServer | KubeControllerManager | MetricsAdapter | Search => &[],
    };
    let port = |&(name, container_port): &(Option<&str>, _)| ContainerPort {
        name: name.map(Into::into),
        container_port,
        ..ContainerPort::default()
    };
    ports.iter().map(port).collect()
}

fn requests(component: Component) -> Option<ResourceRequirements> {
    let requests = Some([("cpu".into(), Quantity("100m".into()))].into());
    matches!(component, MetricsAdapter | Search)
        .then(|| ResourceRequirements { requests, ..Default::default() })
}

/// A container with nothing but its probes.
fn probes(component: Component, origin: Origin) -> Container {
    let (scheme, port) = match component {
        Etcd => ("HTTP", 2381),
        ApiServer => ("HTTPS", API_PORT),
        KubeControllerManager => ("HTTPS", 10257),
        Webhook => ("HTTPS", 8443),
        AggregatedApiServer | MetricsAdapter | Search => ("HTTPS", 443),
        ControllerManager | Scheduler | Descheduler => ("HTTP", health_port(component).unwrap_or_default()),
    };
    let probe = |path: &str, [delay, period, timeout, failures]: [i32; 4]| {
        let (path, scheme) = (Some(path.into()), Some(scheme.into()));
        Some(Probe {
            http_get: Some(HTTPGetAction {
                path,
                scheme,
                port: IntOrString::Int(port),
                ..Default::default()
            }),
            initial_delay_seconds: Some(delay),
            period_seconds: Some(period),
            timeout_seconds: Some(timeout),
            failure_threshold: Some(failures),
            ..Probe::default()
        })
    };
    let (liveness_probe, mut readiness_probe) = match component {
        Etcd => (probe("/livez", [60, 10, 5, 3]), probe("/readyz", [10, 5, 5, 30])),
        ApiServer => (probe("/livez", [10, 10, 15, 8]), probe("/readyz", [10, 10, 15, 3])),
        AggregatedApiServer => (None, None),
        KubeControllerManager => (probe("/healthz", [10, 10, 15, 8]), None),
        Webhook => (None, probe("/readyz", [0, 10, 1, 3])),
        ControllerManager | Scheduler | Descheduler => (probe("/healthz", [15, 15, 5, 3]), None),
        MetricsAdapter => (probe("/healthz", [10, 10, 15, 3]), probe("/readyz", [1, 3, 15, 3])),
        Search => (probe("/livez", [15, 15, 5, 3]), None),
    };
    let mut startup_probe = None;
    if origin == Origin::Windlass && component.has_service() {
        // The kubelet asks for readiness as soon as this succeeds, and not only at the next period.
        startup_probe = probe("/readyz", [0, 1, 5, 600]);
        readiness_probe = readiness_probe.or_else(|| probe("/readyz", [0, 10, 15, 3]));
        readiness_probe.iter_mut().for_each(|probe| probe.initial_delay_seconds = Some(0));
    }
    if component == Search {
        // Its `/readyz` fails until it has read its own API through its Service, which leads only to ready pods.
        for probe in startup_probe.iter_mut().chain(&mut readiness_probe) {
            probe.tcp_socket =
                probe.http_get.take().map(|get| TCPSocketAction { port: get.port, host: None });
        }
    }
    Container { liveness_probe, readiness_probe, startup_probe, ..Container::default() }
}

fn tolerations(component: Component) -> Option<Vec<Toleration>> {
    let (key, operator) = (Some("node-role.kubernetes.io/master".into()), Some("Exists".into()));
    let tolerates =
        matches!(component, Webhook | ControllerManager | Scheduler | Descheduler | MetricsAdapter);
    tolerates.then(|| vec![Toleration { key, operator, ..Toleration::default() }])
}

fn spread(instance: &Instance, component: Component) -> Option<Affinity> {
    let is = |key: &str, value| LabelSelectorRequirement {
        key: key.into(),
        operator: "In".into(),
        values: Some(strings([value])),
    };
    let match_expressions =
        Some(vec![is(label::NAME, component.app()), is(label::INSTANCE, &instance.names.instance)]);
    let term = PodAffinityTerm {
        label_selector: Some(LabelSelector { match_expressions, match_labels: None }),
        topology_key: "kubernetes.io/hostname".into(),
        ..PodAffinityTerm::default()
    };
    let mut apart = PodAntiAffinity::default();
    match (component, instance.origin) {
        (KubeControllerManager, _) => {
            apart.required_during_scheduling_ignored_during_execution = Some(vec![term])
        }
        // Only preferred, since a new pod must find room before the old one goes.
        (ApiServer | Etcd, Origin::Windlass) => {
            let preference = WeightedPodAffinityTerm { weight: 100, pod_affinity_term: term };
            apart.preferred_during_scheduling_ignored_during_execution = Some(vec![preference]);
        }
        _ => return None,
    }
    Some(Affinity { pod_anti_affinity: Some(apart), ..Affinity::default() })
}

//! The discovery service, which tells a new PD or DM-master whether to found its cluster or to join it.

use std::sync::{Arc, LazyLock};

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy};
use k8s_openapi::api::core::v1::{PodTemplateSpec, ServiceAccount};
use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::Serialize;
use serde_json::{Value, json};
use windlass_api::tidb::DiscoverySpec;
use windlass_runtime::Digest;
use windlass_runtime::{Labels, Object, Patch, Write};

use crate::pod::{Inputs, Layout, Pod, ProbeTiming, TOKEN_FOLDER, env, token_volume};
use crate::service::WantedService;
use crate::view::{self, LAST_APPLIED_POD};
use crate::{FINGERPRINT, Names};

const COMPONENT: &str = "discovery";
const PORTS: [(&str, i32); 2] = [("discovery", 10261), ("proxy", 10262)];

/// The objects named `<cluster>-discovery`.
#[derive(Clone, Debug, Default)]
pub struct DiscoveryObjects {
    pub deployment: Option<Arc<Object<view::Deployment>>>,
    pub service: Option<Arc<Object<view::Service>>>,
    pub service_account: Option<Arc<Object<view::ServiceAccount>>>,
    pub role: Option<Arc<Object<view::Role>>>,
    pub role_binding: Option<Arc<Object<view::RoleBinding>>>,
}

pub(crate) fn writes(names: Names, live: &DiscoveryObjects, image: &str) -> Vec<Write> {
    if names.replicas(names.coordinator()).is_none() && !names.is_across_k8s() {
        return Vec::new();
    }
    let pod = DiscoveryPod::of(names, image);
    let mut service = WantedService::new(names, names.discovery(), selector(names), &PORTS);
    service.spec.type_ = Some("ClusterIP".into());
    service.spec.selector = Some(pod.inputs.labels.clone());
    let binding = role_binding(names, live.role_binding.as_deref());
    let writes = [
        role(names, live.role.as_deref(), binding.is_some()),
        service_account(names, live.service_account.as_deref()),
        binding,
        deployment(names, &pod, live.deployment.as_deref()),
        service.write(names, live.service.as_deref()),
    ];
    writes.into_iter().flatten().collect()
}

fn selector(names: Names) -> Labels {
    names.labels(&names.discovery_instance(), COMPONENT)
}

fn metadata(names: Names) -> ObjectMeta {
    names.child(names.discovery(), selector(names))
}

fn unless_empty(patch: Patch) -> Option<Write> {
    (!patch.is_empty()).then(|| patch.into())
}

fn rule(group: &str, resource: &str, name: Option<&str>, verbs: &[&str]) -> PolicyRule {
    PolicyRule {
        api_groups: Some(vec![group.into()]),
        resources: Some(vec![resource.into()]),
        resource_names: name.map(|name| vec![name.into()]),
        verbs: verbs.iter().map(|verb| (*verb).into()).collect(),
        ..Default::default()
    }
}

fn role(names: Names, live: Option<&Object<view::Role>>, is_being_bound: bool) -> Option<Write> {
    let resource = if names.is_dm() { "dmclusters" } else { "tidbclusters" };
    let own_cluster = rule("pingcap.com", resource, Some(names.cluster()), &["get"]);
    let rules = [&own_cluster, &rule("", "secrets", Some(&names.client_secret()), &["get"])];
    let Some(live) = live else {
        return Some(Write::create(&Role {
            metadata: metadata(names),
            rules: Some(rules.map(Clone::clone).into()),
        }));
    };
    // Upstream's Role grants more, which its discovery needs for as long as it runs. But the API server lets
    // us bind only to a Role that grants nothing that we lack.
    let upstreams = || Digest::of(&[&own_cluster, &rule("", "secrets", None, &["get", "list", "watch"])]);
    let can_stay = live.rules == Digest::of(&rules) || (!is_being_bound && live.rules == upstreams());
    let patch = live.identity.adopt(Patch::new(live), names);
    unless_empty(if can_stay { patch } else { patch.set(&["rules"], rules) })
}

fn service_account(names: Names, live: Option<&Object<view::ServiceAccount>>) -> Option<Write> {
    match live {
        Some(live) => unless_empty(live.identity.adopt(Patch::new(live), names)),
        None => Some(Write::create(&ServiceAccount { metadata: metadata(names), ..Default::default() })),
    }
}

fn role_binding(names: Names, live: Option<&Object<view::RoleBinding>>) -> Option<Write> {
    let subjects =
        vec![Subject { kind: "ServiceAccount".into(), name: names.discovery(), ..Default::default() }];
    let Some(live) = live else {
        let role_ref = RoleRef {
            api_group: "rbac.authorization.k8s.io".into(),
            kind: "Role".into(),
            name: names.discovery(),
        };
        return Some(Write::create(&RoleBinding {
            metadata: metadata(names),
            role_ref,
            subjects: Some(subjects),
        }));
    };
    let patch = live.identity.adopt(Patch::new(live), names);
    unless_empty(if live.subjects == Digest::of(&subjects) {
        patch
    } else {
        patch.set(&["subjects"], subjects)
    })
}

fn deployment(names: Names, pod: &DiscoveryPod, live: Option<&Object<view::Deployment>>) -> Option<Write> {
    // The fingerprint covers upstream's annotation, and so lapses if upstream has been back in between.
    let inputs = Digest::of(pod);
    let render = || {
        let template = pod.template();
        let last_applied = json!(template.spec).to_string();
        let fingerprint = inputs.and(Digest::of_bytes(&last_applied)).to_string();
        (template, Labels::from([(FINGERPRINT.into(), fingerprint), (LAST_APPLIED_POD.into(), last_applied)]))
    };
    let Some(live) = live else {
        let (template, annotations) = render();
        let spec = DeploymentSpec {
            replicas: Some(1),
            selector: LabelSelector { match_labels: Some(selector(names)), ..Default::default() },
            // Two at once would each count only some of the PDs that ask.
            strategy: Some(DeploymentStrategy { type_: Some("Recreate".into()), rolling_update: None }),
            template,
            ..Default::default()
        };
        let metadata = ObjectMeta { annotations: Some(annotations), ..metadata(names) };
        return Some(Write::create(&Deployment { metadata, spec: Some(spec), status: None }));
    };
    let mut patch = live.identity.adopt(Patch::new(live), names);
    if live.fingerprint != Some(inputs.and(live.last_applied)) {
        let (template, annotations) = render();
        let outline: Value = serde_json::from_str(&live.outline).unwrap_or_default();
        patch = patch.set(&["metadata", "annotations"], annotations).change(
            &["spec", "template"],
            &outline,
            &template,
        );
    }
    unless_empty(if live.replicas == Some(1) { patch } else { patch.set(&["spec", "replicas"], 1) })
}

#[derive(Serialize)]
struct DiscoveryPod<'a> {
    inputs: Inputs<'a>,
    pd_certificate: bool,
    own_certificate: bool,
    readiness: Option<ProbeTiming>,
    liveness: Option<ProbeTiming>,
}

impl<'a> DiscoveryPod<'a> {
    fn of(names: Names<'a>, image: &str) -> Self {
        static UNSET: LazyLock<DiscoverySpec> = LazyLock::new(Default::default);
        let spec = names.spec().discovery.as_deref().unwrap_or(&UNSET);
        let mut inputs = Inputs::resolve(names, COMPONENT, &spec.common, image.into());
        inputs.set_env(&["MY_POD_NAMESPACE", "TZ", "TC_NAME"], [("TZ", names.time_zone_or_utc())]);
        inputs.labels.extend(selector(names));
        inputs.service_account = Some(names.discovery().into());
        Self {
            inputs,
            pd_certificate: names.has_tls() && names.spec().pd.is_some(),
            own_certificate: names.has_discovery_tls(),
            readiness: ProbeTiming::if_set(&spec.common.readiness_probe, 0),
            liveness: ProbeTiming::if_set(&spec.liveness_probe, 0),
        }
    }

    fn template(&self) -> PodTemplateSpec {
        let mut pod = Pod::new(&self.inputs, "");
        self.lay_out(&mut pod);
        pod.finish()
    }
}

impl Layout for DiscoveryPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        pod.main.command = Some(vec!["/usr/local/bin/tidb-discovery".into()]);
        pod.ports(&PORTS);
        pod.main.readiness_probe = self.readiness.map(|timing| timing.tcp(PORTS[0].1));
        pod.main.liveness_probe = self.liveness.map(|timing| timing.tcp(PORTS[0].1));
        pod.mount_additional_volumes();
        pod.add_additional_volumes();
        let certificates = [
            (self.pd_certificate, "pd", "TC_TLS_ENABLED"),
            (self.own_certificate, COMPONENT, "DISCOVERY_MTLS_ENABLED"),
        ];
        for (_, owner, switch) in certificates.into_iter().filter(|(is_wanted, ..)| *is_wanted) {
            pod.attach_certificate(owner);
            pod.main.env.get_or_insert_default().push(env(switch, "true"));
        }
        if pod.inputs.automount_service_account_token == Some(false) {
            pod.attach(token_volume(), TOKEN_FOLDER);
        }
    }
}

//! The small objects that make Karmada known to its API. Each spells out what the server would otherwise default.

use k8s_openapi::{
    ByteString,
    api::{
        core::v1::{Namespace, Service, ServiceSpec},
        rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, RoleRef, Subject},
    },
    kube_aggregator::pkg::apis::apiregistration::v1::{APIService, APIServiceSpec, ServiceReference},
};
use serde::Serialize;
use serde_json::{Value, json};
use windlass_runtime::{Key, Labels, ObjectRef};

pub use super::webhooks::{MUTATING, VALIDATING};
use super::{metadata, strings, webhooks};
use crate::{
    component::Component::{self, AggregatedApiServer, MetricsAdapter, Search},
    names::{Names, SYSTEM_NAMESPACE, label, labels},
    version::Minor,
};

pub const PROXY_ADMIN: &str = "cluster-proxy-admin";
const RBAC: &str = "rbac.authorization.k8s.io";

/// What tenants may use, by group, and whether that includes the status.
const TENANTS_KINDS: [(&str, [&str; 2], bool); 5] = [
    ("autoscaling.karmada.io", ["cronfederatedhpas", "federatedhpas"], true),
    ("multicluster.x-k8s.io", ["serviceexports", "serviceimports"], true),
    ("networking.karmada.io", ["multiclusteringresses", "multiclusterservices"], true),
    ("policy.karmada.io", ["overridepolicies", "propagationpolicies"], false),
    ("work.karmada.io", ["resourcebindings", "works"], true),
];

pub struct Manifest {
    pub target: ObjectRef,
    pub object: Value,
}

impl Manifest {
    fn of<K: kube::Resource<DynamicType = (), Scope: 'static> + Serialize>(object: &K) -> Self {
        let (namespace, name) = (object.meta().namespace.as_deref(), object.meta().name.as_deref());
        let key = Key { namespace: namespace.map(Into::into), name: name.unwrap_or_default().into() };
        Self { target: ObjectRef::named::<K>(key), object: json!(object) }
    }
}

pub fn namespace(name: &str) -> Manifest {
    Manifest::of(&Namespace { metadata: metadata(None, name, Labels::new()), ..Namespace::default() })
}

pub fn admission(names: &Names, authority: &[u8], webhook: Option<Minor>) -> [Manifest; 2] {
    [
        Manifest::of(&webhooks::mutating(names, authority)),
        Manifest::of(&webhooks::validating(names, authority, webhook)),
    ]
}

/// The APIs that a component serves.
pub fn api_services(names: &Names, component: Component, authority: &[u8]) -> Vec<Manifest> {
    let apis: &[_] = match component {
        AggregatedApiServer => &[("v1alpha1", "cluster.karmada.io")],
        Search => &[("v1alpha1", "search.karmada.io")],
        MetricsAdapter => &[
            ("v1beta1", "metrics.k8s.io"),
            ("v1beta1", "custom.metrics.k8s.io"),
            ("v1beta2", "custom.metrics.k8s.io"),
        ],
        _ => &[],
    };
    let (labels, group_priority_minimum, version_priority) = match component {
        MetricsAdapter => (Labels::new(), 100, 200),
        _ => (labels([("app", component.app()), ("apiserver", "true")]), 2000, 10),
    };
    let (name, namespace) = (Some(names.workload(component)), Some(SYSTEM_NAMESPACE.into()));
    let service = ServiceReference { name, namespace, port: Some(443) };
    let register = |&(version, group): &(&str, &str)| {
        let spec = APIServiceSpec {
            group: Some(group.into()),
            version: Some(version.into()),
            service: Some(service.clone()),
            ca_bundle: Some(ByteString(authority.into())),
            group_priority_minimum,
            version_priority,
            insecure_skip_tls_verify: None,
        };
        let metadata = metadata(None, &format!("{version}.{group}"), labels.clone());
        Manifest::of(&APIService { metadata, spec: Some(spec), status: None })
    };
    apis.iter().map(register).collect()
}

/// Leads from inside the new API to a component's Service on the host.
pub fn alias(names: &Names, component: Component) -> Manifest {
    let name = names.workload(component);
    let spec = ServiceSpec {
        type_: Some("ExternalName".into()),
        external_name: Some(format!("{name}.{}.svc", names.namespace)),
        session_affinity: Some("None".into()),
        ..ServiceSpec::default()
    };
    Manifest::of(&Service {
        metadata: metadata(Some(SYSTEM_NAMESPACE), &name, Labels::new()),
        spec: Some(spec),
        status: None,
    })
}

pub fn roles() -> [Manifest; 4] {
    let proxy = ClusterRole {
        metadata: metadata(None, PROXY_ADMIN, labels([(label::SYSTEM, "true")])),
        rules: Some(vec![rule("cluster.karmada.io", strings(["clusters/proxy"]), strings(["*"]))]),
        aggregation_rule: None,
    };
    let admin = Subject {
        api_group: Some(RBAC.into()),
        kind: "User".into(),
        name: "system:admin".into(),
        namespace: None,
    };
    let binding = ClusterRoleBinding {
        metadata: metadata(None, PROXY_ADMIN, Labels::new()),
        role_ref: RoleRef { api_group: RBAC.into(), kind: "ClusterRole".into(), name: PROXY_ADMIN.into() },
        subjects: Some(vec![admin]),
    };
    [
        Manifest::of(&proxy),
        Manifest::of(&binding),
        tenants_role("view", strings(["get", "list", "watch"])),
        tenants_role("edit", strings(["create", "delete", "deletecollection", "patch", "update"])),
    ]
}

fn tenants_role(level: &str, verbs: Vec<String>) -> Manifest {
    let aggregate = format!("{RBAC}/aggregate-to-{level}");
    let all = labels([
        (label::SYSTEM, "true"),
        ("kubernetes.io/bootstrapping", "rbac-defaults"),
        (&aggregate, "true"),
    ]);
    let mut metadata = metadata(None, &format!("karmada-{level}"), all);
    metadata.annotations = Some(labels([("rbac.authorization.kubernetes.io/autoupdate", "true")]));
    let rules = TENANTS_KINDS.map(|(group, plurals, has_status)| {
        let with_status =
            |plural: &str| [Some(plural.into()), has_status.then(|| format!("{plural}/status"))];
        rule(group, plurals.into_iter().flat_map(with_status).flatten().collect(), verbs.clone())
    });
    Manifest::of(&ClusterRole { metadata, rules: Some(rules.into()), aggregation_rule: None })
}

fn rule(group: &str, resources: Vec<String>, verbs: Vec<String>) -> PolicyRule {
    PolicyRule {
        api_groups: Some(strings([group])),
        resources: Some(resources),
        verbs,
        ..PolicyRule::default()
    }
}

//! Prometheus's account, which may list pods and nothing else.

use k8s_openapi::{
    api::{
        core::v1::ServiceAccount,
        rbac::v1::{ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use windlass_runtime::Object;

use super::{Blueprint, Monitor};

pub fn cluster_wide_name(monitor: &Object<Monitor>) -> String {
    format!("{}-{}-monitor", monitor.namespace().unwrap_or_default(), monitor.name())
}

pub fn account(blueprint: &Blueprint) -> ServiceAccount {
    ServiceAccount {
        metadata: blueprint.child(blueprint.name("monitor", 0)),
        automount_service_account_token: blueprint.spec().automount_service_account_token,
        ..Default::default()
    }
}

pub fn in_namespace(blueprint: &Blueprint) -> (Role, RoleBinding) {
    let metadata = blueprint.child(blueprint.name("monitor", 0));
    let binding = RoleBinding {
        role_ref: role_ref("Role", &metadata),
        subjects: subjects(blueprint),
        metadata: metadata.clone(),
    };
    (Role { metadata, rules: rules() }, binding)
}

pub fn cluster_wide(blueprint: &Blueprint) -> (ClusterRole, ClusterRoleBinding) {
    let metadata = ObjectMeta {
        name: Some(cluster_wide_name(&blueprint.monitor)),
        labels: Some(blueprint.labels(0)),
        ..Default::default()
    };
    let binding = ClusterRoleBinding {
        role_ref: role_ref("ClusterRole", &metadata),
        subjects: subjects(blueprint),
        metadata: metadata.clone(),
    };
    (ClusterRole { metadata, rules: rules(), aggregation_rule: None }, binding)
}

fn rules() -> Option<Vec<PolicyRule>> {
    Some(vec![PolicyRule {
        api_groups: Some(vec![String::new()]),
        resources: Some(vec!["pods".into()]),
        verbs: ["get", "list", "watch"].map(Into::into).into(),
        ..Default::default()
    }])
}

fn role_ref(kind: &str, role: &ObjectMeta) -> RoleRef {
    RoleRef {
        api_group: "rbac.authorization.k8s.io".into(),
        kind: kind.into(),
        name: role.name.clone().unwrap_or_default(),
    }
}

fn subjects(blueprint: &Blueprint) -> Option<Vec<Subject>> {
    let namespace = blueprint.monitor.namespace().map(Into::into);
    Some(vec![Subject {
        kind: "ServiceAccount".into(),
        name: blueprint.name("monitor", 0),
        namespace,
        api_group: None,
    }])
}

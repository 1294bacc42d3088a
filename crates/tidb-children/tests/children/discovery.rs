//! Discovery's five objects.

use serde_json::json;
use windlass_tidb_children::FINGERPRINT;

use crate::support::{Pass, elaborate, plain, remote, yaml};

const DEPLOYMENT: &str = "Deployment/orders-discovery";
const ROLE: &str = "Role/orders-discovery";

#[test]
fn only_a_cluster_with_pd_or_across_kubernetes_clusters_has_it() {
    let joining = plain().with("{pd: null, cluster: {name: other}}");

    assert!(!joining.created().0.keys().any(|key| key.contains("discovery")));
    assert!(remote().created().0.contains_key("Deployment/west-discovery"));
}

#[test]
fn an_edit_replaces_the_whole_template() {
    let edit =
        "discovery: {labels: {a: b}, nodeSelector: {a: b}, dnsConfig: {searches: [a]}, hostNetwork: true}";
    let mut children = plain().with(edit).created();

    assert_eq!(
        children.reconcile(&plain()).writes,
        [format!("patch {DEPLOYMENT}"), "patch Service/orders-discovery".into()]
    );

    assert_eq!(children.0, plain().created().0);
}

#[test]
fn a_takeover_swaps_the_image_and_leaves_upstreams_wider_role() {
    let mut children = plain().created();
    let mut rules = children.0[ROLE]["rules"].clone();
    rules[1] = yaml("{apiGroups: [''], resources: [secrets], verbs: [get, list, watch]}");
    children.edit(ROLE, json!({"rules": rules}));
    let template = yaml("spec: {containers: [{name: discovery, image: pingcap/tidb-operator}]}");
    children.edit(
        DEPLOYMENT,
        json!({"metadata": {"annotations": {FINGERPRINT: null}}, "spec": {"template": template}}),
    );

    assert_eq!(
        children.reconcile(&plain()),
        Pass { restarted: vec![], writes: vec![format!("patch {DEPLOYMENT}")] }
    );
    assert_eq!(children.0[DEPLOYMENT], plain().created().0[DEPLOYMENT]);

    // The controller may not bind anyone to rights that it lacks itself.
    children.0.remove("RoleBinding/orders-discovery");
    assert_eq!(
        children.reconcile(&plain()).writes,
        [format!("patch {ROLE}"), "create RoleBinding/orders-discovery".into()]
    );
}

#[test]
fn damage_and_a_spell_under_upstream_are_undone() {
    let whole = plain().created();
    let damages = [
        (DEPLOYMENT, "metadata: {annotations: {pingcap.com/last-applied-podtemplate: '{}'}}"),
        (DEPLOYMENT, "spec: {replicas: 2}"),
        (ROLE, "rules: []"),
        ("RoleBinding/orders-discovery", "subjects: null"),
        ("ServiceAccount/orders-discovery", "metadata: {ownerReferences: null}"),
    ];

    for (key, damage) in damages {
        let mut children = whole.clone();
        children.edit(key, yaml(damage));

        assert_eq!(children.reconcile(&plain()).writes, [format!("patch {key}")]);
        assert_eq!(children.0, whole.0);
    }
}

#[test]
fn what_the_api_server_or_a_webhook_adds_causes_no_write() {
    let mut children = elaborate().created();
    let template = yaml(
        "spec: {schedulerName: default-scheduler, containers: [{name: discovery, image: mirror/windlass}]}",
    );
    children.edit("Deployment/ledger-discovery", json!({"spec": {"template": template}}));

    assert_eq!(children.reconcile(&elaborate()), Pass::default());
}

use windlass_workloads::budget::{disruption_by_update, overlaps};

use super::*;

#[test]
fn a_budget_for_the_pods_of_another_is_refused() {
    let target = |api_version, name| json!({"targetRef": {"apiVersion": api_version, "kind": "StatefulSet", "name": name}});
    let mut world = guarded(json!({"maxUnavailable": 1}));
    world.put(
        json!({"kind": KIND, "metadata": {"name": "db"}, "spec": target("apps.kruise.io/v1beta1", "db")}),
    );
    let faults = |spec| overlaps("new", &serde_json::from_value(spec).unwrap(), &world.views()).concat();

    assert_eq!(
        faults(json!({"selector": {"matchExpressions": [{"key": "app", "operator": "Exists"}]}})),
        "spec.selector: PodUnavailableBudget web covers the same pods"
    );
    assert_eq!(
        faults(target("apps.kruise.io/v1alpha1", "db")),
        "spec.targetRef: PodUnavailableBudget db covers the same pods"
    );
    assert_eq!(faults(json!({"selector": {"matchLabels": {"app": "api"}}})), "");
    assert_eq!(faults(target("apps/v1", "db")), "");
}

#[test]
fn an_edit_disrupts_if_it_changes_the_spec_or_takes_the_pod_out_of_service() {
    let mut old = template("v1");
    old["spec"]["containers"][0]["resizePolicy"] =
        json!([{"resourceName": "memory", "restartPolicy": "RestartContainer"}]);
    let edit = |pointer, change: Value| {
        let mut new = old.clone();
        json_patch::merge(new.pointer_mut(pointer).unwrap(), &change);
        disruption_by_update(&old, &new)
    };
    let (labels, container) = ("/metadata/labels", "/spec/containers/0");

    assert_eq!(edit(labels, json!({"tier": "front"})), None);
    assert_eq!(edit(labels, json!({"unavailable-pod.kruise.io/drill": ""})), Some(Operation::Update));
    assert_eq!(edit(container, json!({"image": "v2"})), Some(Operation::Update));
    assert_eq!(edit(container, json!({"resources": {"limits": {"cpu": "1"}}})), Some(Operation::Resize));
    assert_eq!(edit(container, json!({"resources": {"limits": {"memory": "1Gi"}}})), Some(Operation::Update));
}

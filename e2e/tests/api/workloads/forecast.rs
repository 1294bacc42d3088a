//! What `windlass` says of a workload, against what then happens.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind::{AdvancedDaemonSet, AdvancedStatefulSet, Claim, CloneSet, Pod},
    eventually,
    workloads::{WorkloadsSandbox, objects::*},
};

use super::NONE;

fn new_image() -> Value {
    json!({"template": {"spec": {"containers": [{"name": "main", "image": NEXT_IMAGE}]}}})
}

fn new_variable() -> Value {
    json!({"template": {"spec": {"containers": [{"name": "main", "image": IMAGE, "env": [{"name": "A", "value": "b"}]}]}}})
}

fn gone(before: &[Value], after: &[Value]) -> Vec<String> {
    let left = uids(after);
    names(&Vec::from_iter(before.iter().filter(|it| !left.contains(&uids(&[(*it).clone()])[0])).cloned()))
}

#[tokio::test]
async fn a_clonesets_pods_update_in_place_go_and_are_replaced_as_planned() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=cloneset").await;
    let more = json!({
        "updateStrategy": {"type": "InPlaceIfPossible", "inPlaceUpdateStrategy": {"gracePeriodSeconds": 1}},
        "volumeClaimTemplates": [claim_template("data")],
    });
    sandbox.create(CloneSet, cloneset("web", 5, more)).await;
    let (first, claims) = (sandbox.rolled_out(CloneSet, "web").await, sandbox.list(Claim, "").await);

    let edit = merged(new_image(), json!({"replicas": 4, "updateStrategy": {"partition": 2}}));
    let planned = sandbox.plan_and_edit(CloneSet, "web", edit, "").await;
    sandbox.until(CloneSet, "web", |set| is_current(set) && set["status"]["updatedReadyReplicas"] == 2).await;
    let second = sandbox.serving("web", 4).await;

    let restarted = Vec::from_iter(second.iter().filter(|pod| restarts(pod, "main") == 1).cloned());
    assert_eq!(
        (names(&restarted), gone(&first, &second)),
        (planned.sorted("update-in-place"), planned.sorted("remove"))
    );
    let left =
        eventually("a claim to go", async || Some(sandbox.list(Claim, "").await).filter(|it| it.len() == 4))
            .await;
    assert_eq!((gone(&claims, &left), planned.names("restart").len()), (planned.sorted("delete-volume"), 0));

    let edit = merged(new_variable(), json!({"updateStrategy": {"partition": 0, "maxSurge": 1}}));
    let planned = sandbox.plan_and_edit(CloneSet, "web", edit, "").await;
    let third = sandbox.rolled_out(CloneSet, "web").await;

    assert_eq!((gone(&second, &third), planned.names("remove").len()), (planned.sorted("restart"), 0));
    assert_eq!(planned.sorted("delete-volume"), names(&left));
}

#[tokio::test]
async fn a_statefulsets_pods_restart_in_the_planned_order_and_lose_the_planned_claims() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=statefulset").await;
    let spec = json!({
        "replicas": 4,
        "volumeClaimTemplates": [claim_template("data")],
        "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"},
    });
    sandbox.create(AdvancedStatefulSet, workload("db", spec)).await;
    sandbox.rolled_out(AdvancedStatefulSet, "db").await;
    let history = sandbox.history("db").await;

    let edit =
        merged(new_image(), json!({"replicas": 3, "updateStrategy": {"rollingUpdate": {"partition": 1}}}));
    let planned = sandbox.plan_and_edit(AdvancedStatefulSet, "db", edit, "").await;
    let is_done = |set: &Value| is_current(set) && set["status"]["updatedReadyReplicas"] == 2;
    sandbox.until(AdvancedStatefulSet, "db", is_done).await;
    sandbox.until(Claim, "data-db-3", Value::is_null).await;

    assert_eq!(
        planned.disruption(),
        ["remove db-3", "delete-volume data-db-3", "restart db-2", "restart db-1"]
    );
    assert_eq!(history.record().await.deleted, ["db-3", "db-2", "db-1"]);
}

#[tokio::test]
async fn a_rollout_that_waits_for_its_claims_to_grow_is_planned_to_its_end() {
    const GATE: &str = "--feature-gates=StatefulSetAutoResizePVCGate=true";
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start(&format!("--controllers=statefulset {GATE}")).await;
    let (mut claim, grows) = (claim_template("data"), json!({"type": "OnPodRollingUpdate"}));
    let spec = json!({"replicas": 2, "volumeClaimTemplates": [claim], "volumeClaimUpdateStrategy": grows});
    sandbox.create(AdvancedStatefulSet, workload("db", spec)).await;
    sandbox.rolled_out(AdvancedStatefulSet, "db").await;
    for name in ["data-db-0", "data-db-1"] {
        sandbox.patch_status(Claim, name, json!({"phase": "Bound", "capacity": {"storage": "1Gi"}})).await;
    }
    claim["spec"]["resources"]["requests"]["storage"] = json!("2Gi");
    let edit = json!({"spec": merged(new_image(), json!({"volumeClaimTemplates": [claim]}))});

    let manifest = sandbox.edited(AdvancedStatefulSet, "db", &edit).await;
    let planned =
        sandbox.windlass(&format!("plan -f - -o json --controller-arg workloads={GATE}"), &manifest).await;

    assert_eq!(planned.disruption(), ["restart db-1", "restart db-0"]);
    assert!(planned.names("update").contains(&"data-db-0".into()), "{planned:#?}");
}

#[tokio::test]
async fn a_resize_is_planned_to_restart_only_where_the_containers_policy_says_so() {
    const GATE: &str = "--feature-gates=InPlaceWorkloadVerticalScaling=true";
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start(&format!("--controllers=cloneset {GATE}")).await;
    let sized = |cpu: &str, memory: &str| {
        let main = json!({
            "name": "main", "image": IMAGE, "resources": {"requests": {"cpu": cpu, "memory": memory}},
            "resizePolicy": [{"resourceName": "memory", "restartPolicy": "RestartContainer"}],
        });
        json!({"updateStrategy": {"type": "InPlaceIfPossible"}, "template": {"spec": {"containers": [main]}}})
    };
    sandbox.create(CloneSet, cloneset("web", 2, sized("1m", "1Mi"))).await;
    let pods = names(&sandbox.rolled_out(CloneSet, "web").await);
    let plan = async |spec: Value| {
        let manifest = sandbox.edited(CloneSet, "web", &json!({"spec": spec})).await;
        sandbox.windlass(&format!("plan -f - -o json --controller-arg workloads={GATE}"), &manifest).await
    };

    let (cpu, memory) = (plan(sized("2m", "1Mi")).await, plan(sized("1m", "2Mi")).await);

    assert_eq!(cpu.disruption(), NONE);
    assert!(pods.iter().all(|pod| cpu.names("update").contains(pod)), "{cpu:#?}");
    assert_eq!((memory.sorted("update-in-place"), memory.disruption().len()), (pods, 2));
}

#[tokio::test]
async fn a_label_on_a_pod_is_planned_to_replace_it() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=cloneset").await;
    sandbox.create(CloneSet, cloneset("web", 2, json!({}))).await;
    let before = sandbox.rolled_out(CloneSet, "web").await;
    let (doomed, label) = (name(&before[0]), json!({"apps.kruise.io/specified-delete": "true"}));
    let patch = json!({"metadata": {"labels": label}});
    let manifest = sandbox.edited(Pod, doomed, &patch).await;

    let blind = sandbox.windlass_reading("pods", "plan -f - --fail-on restart", &manifest).await;
    let planned = sandbox.plan_and_patch(Pod, doomed, patch, "").await;
    sandbox.until(Pod, doomed, Value::is_null).await;

    assert_eq!(planned.disruption(), [format!("restart {doomed}")]);
    assert_eq!(gone(&before, &sandbox.serving("web", 2).await), [doomed]);
    assert!(blind.code == 3 && blind.out.contains("cannot be foreseen"), "{blind:#?}");
}

#[tokio::test]
async fn a_plan_sees_past_each_unready_pod_that_holds_back_a_scale_out() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=statefulset").await;
    let spec =
        json!({"replicas": 2, "podManagementPolicy": "Parallel", "scaleStrategy": {"maxUnavailable": 1}});
    sandbox.create(AdvancedStatefulSet, workload("db", spec)).await;
    sandbox.rolled_out(AdvancedStatefulSet, "db").await;
    sandbox.site.make_unready(IMAGE);
    sandbox.until(AdvancedStatefulSet, "db", |set| set["status"]["readyReplicas"].as_u64() < Some(1)).await;

    let planned = sandbox.plan_and_edit(AdvancedStatefulSet, "db", json!({"replicas": 3}), "").await;

    assert!(planned.names("create").contains(&"db-2".into()), "{planned:#?}");
}

#[tokio::test]
async fn a_daemonsets_pods_are_replaced_as_planned() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=daemonset").await;
    let own_nodes =
        json!({"template": {"spec": {"nodeSelector": {windlass_e2e::objects::SANDBOX_LABEL: sandbox.name}}}});
    sandbox.create(AdvancedDaemonSet, workload("agent", own_nodes)).await;
    let before = sandbox.serving("agent", 3).await;

    let planned = sandbox.plan_and_edit(AdvancedDaemonSet, "agent", new_variable(), "").await;
    let is_done = |set: &Value| is_current(set) && set["status"]["updatedNumberScheduled"] == 3;
    sandbox.until(AdvancedDaemonSet, "agent", is_done).await;

    assert_eq!(gone(&before, &sandbox.serving("agent", 3).await), planned.sorted("restart"));
    assert_eq!((planned.names("restart").len(), planned.names("remove").len()), (3, 0));
}

#[tokio::test]
async fn why_finds_the_image_that_stops_a_rollout_and_a_plan_sees_past_that_wait() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=statefulset").await;
    sandbox.create(AdvancedStatefulSet, workload("db", json!({"replicas": 3}))).await;
    sandbox.rolled_out(AdvancedStatefulSet, "db").await;
    assert_eq!(sandbox.windlass("why asts/db -o json", "").await.chain(), NONE);
    sandbox.site.make_unpullable(NEXT_IMAGE);

    sandbox.set_image(AdvancedStatefulSet, "db", NEXT_IMAGE).await;

    let found =
        sandbox.why("statefulset/db", &["StatefulSet db: OrderedReady", "Pod db-2: ImagePullBackOff"]).await;
    assert!(found["advice"].as_str().unwrap().contains(NEXT_IMAGE));
    let planned = sandbox.plan_and_edit(AdvancedStatefulSet, "db", json!({"replicas": 4}), "").await;
    assert_eq!(planned.names("restart"), ["db-1", "db-0"]);
    assert!(planned.json()["forecasts"][0]["caveats"].to_string().contains("after a wait"));
}

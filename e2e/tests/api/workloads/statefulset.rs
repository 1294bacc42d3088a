//! Advanced StatefulSets, with the real garbage collector deciding the fate of their claims.

use kube::api::DeleteParams;
use serde_json::{Value, json};
use windlass_e2e::{
    Kind::{AdvancedStatefulSet, Claim},
    eventually,
    workloads::{WorkloadsSandbox, objects::*},
};

use super::NONE;

/// Its claims go at scale-in, and with the set.
fn manifest(replicas: usize, more: Value) -> Value {
    let spec = json!({
        "replicas": replicas,
        "volumeClaimTemplates": [claim_template("data")],
        "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete", "whenDeleted": "Delete"},
    });
    workload("db", merged(spec, more))
}

/// Creates the StatefulSet `db`, and returns its pods once they serve.
async fn db(sandbox: &WorkloadsSandbox, replicas: usize, more: Value) -> Vec<Value> {
    sandbox.create(AdvancedStatefulSet, manifest(replicas, more)).await;
    sandbox.rolled_out(AdvancedStatefulSet, "db").await
}

async fn claims_become(sandbox: &WorkloadsSandbox, wanted: &[&str]) -> Vec<Value> {
    let what = format!("the claims to be {wanted:?}");
    eventually(&what, async || Some(sandbox.list(Claim, "").await).filter(|claims| names(claims) == wanted))
        .await
}

#[tokio::test]
async fn a_new_image_rolls_out_in_place_and_a_new_controller_then_writes_nothing() {
    let sandbox = WorkloadsSandbox::new().await;
    let mut first = sandbox.start("--controllers=statefulset").await;
    let in_place = json!({
        "updateStrategy": {"rollingUpdate": {"podUpdatePolicy": "InPlaceOnly"}},
        "template": {"spec": {"readinessGates": [{"conditionType": "InPlaceUpdateReady"}]}},
    });
    let (history, before) = (sandbox.history("db").await, db(&sandbox, 3, in_place).await);
    assert_eq!(history.record().await.created, ["db-0", "db-1", "db-2"]);
    let rollout = sandbox.history("db").await;

    sandbox.set_image(AdvancedStatefulSet, "db", NEXT_IMAGE).await;
    let after = sandbox.rolled_out(AdvancedStatefulSet, "db").await;

    assert_eq!((uids(&after), rollout.record().await.fewest_serving), (uids(&before), 2));
    assert!(after.iter().all(|pod| (image(pod, "main"), restarts(pod, "main")) == (NEXT_IMAGE, 1)));

    first.idle().await;
    first.stop().await;
    let second = sandbox.start("--controllers=statefulset --resync-period=200ms").await;
    second.idle().await;
    second.idle_after(second.passes().await).await;
    assert_eq!(second.proxy.writes_and_events(), NONE);
}

/// <https://github.com/openkruise/kruise/issues/1530>
#[tokio::test]
async fn failure_09_scaling_in_deletes_just_the_unwanted_claims_under_a_kill_after_every_write() {
    let sandbox = WorkloadsSandbox::new().await;
    let mut first = sandbox.start("").await;
    db(&sandbox, 4, json!({"reserveOrdinals": [0], "podManagementPolicy": "Parallel"})).await;
    first.stop().await;
    let (before, history) = (sandbox.list(Claim, "").await, sandbox.history("db").await);

    sandbox.scale(AdvancedStatefulSet, "db", 2).await;
    let last_writes =
        sandbox.under_kills("", async { _ = sandbox.rolled_out(AdvancedStatefulSet, "db").await }).await;

    assert_eq!(uids(&claims_become(&sandbox, &["data-db-1", "data-db-2"]).await), uids(&before[..2]));
    let record = history.record().await;
    assert_eq!((record.created.len(), record.deleted.len()), (0, 2), "{record:?}");
    for (method, path) in [("PATCH", "/persistentvolumeclaims/"), ("DELETE", "/pods/")] {
        let came_last = |write: &String| write.starts_with(method) && write.contains(path);
        assert!(last_writes.iter().any(came_last), "no kill came after {method} {path}: {last_writes:#?}");
    }
}

#[tokio::test]
async fn what_a_deletion_orphans_stays_orphaned_until_the_next_set_adopts_it() {
    let sandbox = WorkloadsSandbox::new().await;
    let controller = sandbox.start("").await;
    let pods = db(&sandbox, 2, json!({})).await;
    let claims = sandbox.list(Claim, "").await;
    controller.idle().await;

    // The controller sees its pods and claims lose their owner, and does not see why.
    controller.proxy.freeze_watches("statefulsets");
    sandbox.api(AdvancedStatefulSet).delete("db", &DeleteParams::orphan()).await.expect("it can be deleted");
    sandbox.until(AdvancedStatefulSet, "db", Value::is_null).await;
    controller.idle().await;
    for object in [sandbox.pods("db").await, sandbox.list(Claim, "").await].concat() {
        assert!(items(&object["metadata"]["ownerReferences"]).is_empty(), "{object}");
    }

    controller.proxy.expire_watches();
    assert_eq!(uids(&db(&sandbox, 2, json!({})).await), uids(&pods));
    assert_eq!(uids(&sandbox.list(Claim, "").await), uids(&claims));

    sandbox.delete(AdvancedStatefulSet, "db").await;
    claims_become(&sandbox, &[]).await;
}

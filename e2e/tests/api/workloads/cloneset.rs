//! CloneSets: scaling, rollouts, and what lost events, lost replies and kills must not do to them.

use serde_json::{Value, json};
use windlass_e2e::{
    Fault,
    Kind::{Claim, CloneSet, Revision},
    eventually,
    workloads::{WorkloadsSandbox, objects::*},
};

use super::NONE;

fn strategy(kind: &str, max_unavailable: u32, max_surge: u32) -> Value {
    json!({"updateStrategy": {"type": kind, "maxUnavailable": max_unavailable, "maxSurge": max_surge}})
}

fn with_claims() -> Value {
    json!({"volumeClaimTemplates": [claim_template("data")]})
}

/// Creates the CloneSet `web`, and returns its pods once they serve.
async fn web(sandbox: &WorkloadsSandbox, replicas: usize, more: Value) -> Vec<Value> {
    sandbox.create(CloneSet, cloneset("web", replicas, more)).await;
    sandbox.rolled_out(CloneSet, "web").await
}

async fn each_pod_has_its_claim_and_no_other_is_left(sandbox: &WorkloadsSandbox, pods: &[Value]) {
    let wanted: Vec<_> = names(pods).iter().map(|pod| format!("data-{pod}")).collect();
    eventually(&format!("the claims to be {wanted:?}"), async || {
        (names(&sandbox.list(Claim, "").await) == wanted).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_autoscaler_can_scale_it_and_find_its_pods() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("").await;
    web(&sandbox, 1, json!({})).await;

    sandbox.scale(CloneSet, "web", 4).await;
    assert_eq!(sandbox.rolled_out(CloneSet, "web").await.len(), 4);

    let scale = sandbox.scale(CloneSet, "web", 2).await;
    assert_eq!(scale["status"], json!({"replicas": 4, "selector": "app=web"}));
    assert_eq!(sandbox.rolled_out(CloneSet, "web").await.len(), 2);
}

#[tokio::test]
async fn a_new_image_restarts_containers_in_their_pods_within_the_budget() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("").await;
    let before = web(&sandbox, 5, strategy("InPlaceIfPossible", 2, 0)).await;
    let history = sandbox.history("web").await;

    sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;
    let after = sandbox.rolled_out(CloneSet, "web").await;

    assert_eq!(uids(&after), uids(&before));
    for pod in &after {
        assert_eq!((image(pod, "main"), restarts(pod, "main")), (NEXT_IMAGE, 1));
    }
    let record = history.record().await;
    assert!(record.fewest_serving >= 3, "{record:?}");
}

#[tokio::test]
async fn failure_01_a_new_name_for_the_same_image_rolls_out() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("").await;
    sandbox.site.share_digest(NEXT_IMAGE, IMAGE);
    web(&sandbox, 2, strategy("InPlaceOnly", 1, 0)).await;

    sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;

    for pod in sandbox.rolled_out(CloneSet, "web").await {
        assert_eq!((image(&pod, "main"), restarts(&pod, "main")), (NEXT_IMAGE, 1));
    }
}

#[tokio::test]
async fn recreation_replaces_each_pod_once_within_the_budget_and_the_surge() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("").await;
    web(&sandbox, 4, strategy("ReCreate", 1, 1)).await;
    let history = sandbox.history("web").await;

    sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;
    let after = sandbox.rolled_out(CloneSet, "web").await;

    assert!(after.iter().all(|pod| image(pod, "main") == NEXT_IMAGE));
    let record = history.record().await;
    assert_eq!((record.created.len(), record.deleted.len()), (4, 4));
    assert!(record.fewest_serving >= 3 && record.most_active <= 5, "{record:?}");
}

#[tokio::test]
async fn a_broken_image_halts_the_rollout_and_a_rollback_mends_it() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("").await;
    sandbox.site.make_unpullable(NEXT_IMAGE);
    let before = web(&sandbox, 3, strategy("InPlaceIfPossible", 1, 0)).await;
    let history = sandbox.history("web").await;

    sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;
    let is_stuck = |pod: &Value| pod["status"]["containerStatuses"][0]["state"]["waiting"].is_object();
    sandbox.pods_until("web", "a pod to fail its pull", |pods| pods.iter().any(is_stuck)).await;
    sandbox.set_image(CloneSet, "web", IMAGE).await;
    let after = sandbox.rolled_out(CloneSet, "web").await;

    assert_eq!(uids(&after), uids(&before));
    assert_eq!(after.iter().map(|pod| restarts(pod, "main")).sum::<u64>(), 1);
    assert_eq!(history.record().await.fewest_serving, 2);
}

#[tokio::test]
async fn a_settled_cloneset_is_silent_under_a_new_controller() {
    let sandbox = WorkloadsSandbox::new().await;
    let mut first = sandbox.start("").await;
    web(&sandbox, 2, merged(with_claims(), strategy("InPlaceIfPossible", 1, 0))).await;
    sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;
    sandbox.rolled_out(CloneSet, "web").await;
    first.idle().await;
    first.stop().await;

    let second = sandbox.start("--resync-period=200ms").await;
    second.idle().await;
    second.idle_after(second.passes().await).await;

    assert_eq!(second.proxy.writes_and_events(), NONE);
}

/// <https://github.com/openkruise/kruise/issues/1765>
#[tokio::test]
async fn failure_03_a_deletion_that_is_never_reported_stops_nothing() {
    let sandbox = WorkloadsSandbox::new().await;
    let controller = sandbox.start("").await;
    web(&sandbox, 3, json!({})).await;
    let history = sandbox.history("web").await;

    controller.proxy.freeze_watches("pods");
    sandbox.scale(CloneSet, "web", 2).await;
    sandbox.serving("web", 2).await;
    sandbox.scale(CloneSet, "web", 4).await;
    sandbox.pods_until("web", "scaling to go on without the event", |pods| pods.len() == 4).await;
    controller.proxy.expire_watches();
    sandbox.rolled_out(CloneSet, "web").await;

    let record = history.record().await;
    assert_eq!((record.deleted.len(), record.created.len()), (1, 2), "{record:?}");
}

#[tokio::test]
async fn a_creation_whose_reply_is_lost_is_not_made_twice() {
    let sandbox = WorkloadsSandbox::new().await;
    let (proxy, history) = (sandbox.proxy().await, sandbox.history("web").await);
    proxy.inject(|seen| {
        let creates = seen.method == "POST" && seen.write.is_some();
        if creates { Fault::LoseReply } else { Fault::None }
    });
    let _controller = sandbox.start_behind(proxy, "");

    let pods = web(&sandbox, 2, with_claims()).await;

    assert_eq!(history.record().await.created.len(), 2);
    assert_eq!(sandbox.list(Revision, "").await.len(), 1);
    each_pod_has_its_claim_and_no_other_is_left(&sandbox, &pods).await;
}

#[tokio::test]
async fn a_kill_after_every_write_leaves_no_duplicate_or_leaked_pod_or_claim() {
    let sandbox = WorkloadsSandbox::new().await;
    let history = sandbox.history("web").await;
    let life = async {
        let pods = web(&sandbox, 2, merged(with_claims(), strategy("ReCreate", 1, 0))).await;
        each_pod_has_its_claim_and_no_other_is_left(&sandbox, &pods).await;
        let (first_claims, rollout) = (uids(&sandbox.list(Claim, "").await), sandbox.history("web").await);

        sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;
        let pods = sandbox.rolled_out(CloneSet, "web").await;
        each_pod_has_its_claim_and_no_other_is_left(&sandbox, &pods).await;
        assert!(uids(&sandbox.list(Claim, "").await).iter().all(|claim| !first_claims.contains(claim)));

        sandbox.scale(CloneSet, "web", 1).await;
        let pods = sandbox.rolled_out(CloneSet, "web").await;
        each_pod_has_its_claim_and_no_other_is_left(&sandbox, &pods).await;
        assert_eq!(rollout.record().await.fewest_serving, 1);
    };

    let last_writes = sandbox.under_kills("", life).await;

    let record = history.record().await;
    assert_eq!((record.created.len(), record.deleted.len(), record.most_active), (4, 3, 2), "{record:?}");
    for (method, path) in [("POST", "/pods"), ("POST", "/persistentvolumeclaims"), ("DELETE", "/pods/")] {
        let came_last = |write: &String| write.starts_with(method) && write.contains(path);
        assert!(last_writes.iter().any(came_last), "no kill came after {method} {path}: {last_writes:#?}");
    }
}

#[tokio::test]
async fn an_update_in_place_survives_a_kill_after_every_write() {
    let sandbox = WorkloadsSandbox::new().await;
    let mut first = sandbox.start("").await;
    let before = web(&sandbox, 2, strategy("InPlaceOnly", 1, 0)).await;
    first.stop().await;
    let history = sandbox.history("web").await;

    sandbox.set_image(CloneSet, "web", NEXT_IMAGE).await;
    sandbox.under_kills("", async { _ = sandbox.rolled_out(CloneSet, "web").await }).await;

    let after = sandbox.pods("web").await;
    assert_eq!(uids(&after), uids(&before));
    assert!(after.iter().all(|pod| (image(pod, "main"), restarts(pod, "main")) == (NEXT_IMAGE, 1)));
    assert_eq!(history.record().await.fewest_serving, 1);
}

//! BroadcastJobs and AdvancedCronJobs.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind::{AdvancedCronJob, BroadcastJob, Job},
    eventually,
    workloads::{WorkloadsSandbox, objects::*},
};

/// Other tests have nodes too.
fn sweep(sandbox: &WorkloadsSandbox) -> Value {
    let selector = sandbox.selector();
    let (key, value) = selector.split_once('=').unwrap();
    json!({"template": merged(template("sweep", IMAGE), json!({"spec": {"restartPolicy": "Never", "nodeSelector": {key: value}}}))})
}

#[tokio::test]
async fn a_broadcast_job_runs_once_on_each_node_under_a_kill_after_every_write() {
    let sandbox = WorkloadsSandbox::new().await;
    let history = sandbox.history("sweep").await;
    sandbox.create(BroadcastJob, json!({"metadata": {"name": "sweep"}, "spec": sweep(&sandbox)})).await;

    let life = async {
        for pod in sandbox.serving("sweep", 3).await {
            sandbox.site.finish(name(&pod), 0).await;
        }
        sandbox.until(BroadcastJob, "sweep", |job| job["status"]["phase"] == "completed").await;
    };
    sandbox.under_kills("--controllers=broadcastjob", life).await;

    let pods = sandbox.pods("sweep").await;
    let mut nodes = Vec::from_iter(pods.iter().filter_map(|pod| pod["spec"]["nodeName"].as_str()));
    nodes.sort();
    assert_eq!(nodes, ["a", "b", "c"].map(|zone| sandbox.named(zone)));
    assert_eq!(history.record().await.created.len(), 3);
}

#[tokio::test]
async fn a_new_node_is_served_and_a_failure_there_stops_the_other_pods() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=broadcastjob").await;
    sandbox.create(BroadcastJob, json!({"metadata": {"name": "sweep"}, "spec": sweep(&sandbox)})).await;
    sandbox.serving("sweep", 3).await;

    let node = sandbox.add_node("d").await;
    let pods = sandbox.serving("sweep", 4).await;
    let newest = name(pods.iter().find(|pod| pod["spec"]["nodeName"] == node).unwrap());
    sandbox.site.finish(newest, 1).await;

    sandbox.pods_until("sweep", "only the failed pod to be left", |pods| names(pods) == [newest]).await;
    assert_eq!(sandbox.get(BroadcastJob, "sweep").await["status"]["conditions"][0]["type"], "Failed");
}

#[tokio::test]
async fn failure_10_a_tick_whose_child_is_gone_does_not_run_again_after_a_restart() {
    let sandbox = WorkloadsSandbox::new().await;
    let spec = json!({"schedule": "@every 1h", "successfulJobsHistoryLimit": 0, "template": {"jobTemplate": {"spec": sweep(&sandbox)}}});
    sandbox.create(AdvancedCronJob, json!({"metadata": {"name": "hourly"}, "spec": spec})).await;
    let earlier = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(90);
    sandbox
        .patch_status(AdvancedCronJob, "hourly", json!({"lastScheduleTime": format!("{earlier:.0}")}))
        .await;
    let history = sandbox.history("sweep").await;

    let life = async {
        let pods = sandbox.pods_until("sweep", "the Job's pod", |pods| pods.len() == 1).await;
        sandbox.site.finish(name(&pods[0]), 0).await;
        eventually("the Job to be trimmed", async || sandbox.list(Job, "").await.is_empty().then_some(()))
            .await;
    };
    sandbox.under_kills("--controllers=advancedcronjob", life).await;
    sandbox.patch_status(AdvancedCronJob, "hourly", json!({"type": null})).await;
    let _controller = sandbox.start("--controllers=advancedcronjob").await;
    let after = sandbox.until(AdvancedCronJob, "hourly", |it| it["status"]["type"] == "Job").await;

    let due = earlier + jiff::SignedDuration::from_hours(1);
    assert_eq!(after["status"], json!({"type": "Job", "lastScheduleTime": format!("{due:.0}")}));
    assert_eq!((sandbox.list(Job, "").await.len(), history.record().await.created.len()), (0, 1));
}

#[tokio::test]
async fn a_cron_job_replaces_its_broadcast_job_at_each_tick() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=advancedcronjob").await;
    let template = json!({"broadcastJobTemplate": {"spec": sweep(&sandbox)}});
    let spec = json!({"schedule": "@every 1s", "concurrencyPolicy": "Replace", "template": template});

    sandbox.create(AdvancedCronJob, json!({"metadata": {"name": "often"}, "spec": spec})).await;

    let only_child =
        async || Some(names(&sandbox.list(BroadcastJob, "").await)).filter(|names| names.len() == 1);
    let first = eventually("a first child", only_child).await;
    eventually("another in its place", async || only_child().await.filter(|child| *child != first)).await;
}

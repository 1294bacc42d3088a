//! A backup whose pod is ended from outside while br is at work.

use anyhow::{Context, ensure};
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube::{Api, ResourceExt};
use serde_json::json;
use windlass_api::tidb::Backup;
use windlass_backup_stand_in::Halfway;
use windlass_cluster::process::Run;

use super::schedule;
use super::site::{Site, example, resource};
use crate::harness::TIDB_NAMESPACE;
use crate::tidb::database::node_of;

const NAME: &str = "unlucky";

/// The first try gets SIGTERM, as in a drain. The second gets SIGKILL, as when memory runs out. Returns the Backup.
pub async fn evict_and_then_kill_a_job(site: &Site<'_>) -> Backup {
    let pods = Api::<Pod>::namespaced(site.db.turn.client.clone(), TIDB_NAMESPACE);
    let mut spec = example(schedule::EXAMPLE)["spec"]["backupTemplate"].take();
    site.adapt(&mut spec);
    spec["s3"]["prefix"] = json!(NAME);
    spec["br"]["rateLimit"] = json!(1);
    spec["backoffRetryPolicy"] = json!({"minRetryDuration": "1s"});
    let earlier_hangs = site.data.hangs();
    site.data.halfway(Halfway::Hang);
    site.apply(resource("Backup", NAME, spec));

    let first = halfway(site, &pods, 1, earlier_hangs).await;
    pods.evict(&first.name_any(), &Default::default()).await.unwrap();
    let second = halfway(site, &pods, 2, earlier_hangs).await;
    kill(site, &second);
    site.data.halfway(Halfway::GoOn);

    site.reaches(&format!("backup/{NAME}"), "Complete").await;
    let backup = site.backups.get(NAME).await.unwrap();
    let deaths = &backup.status.as_ref().unwrap().backoff_retry_status;
    assert_eq!(deaths.len(), 2, "{deaths:#?}");
    assert!(deaths[1].original_reason.contains("137"), "the exit code is told: {deaths:#?}");
    backup
}

/// Waits until that try is under way with its data not yet whole, and returns its pod.
async fn halfway(site: &Site<'_>, pods: &Api<Pod>, number: usize, earlier_hangs: Option<usize>) -> Pod {
    let is_halfway = async || {
        let status = site.backups.get(NAME).await?.status.unwrap_or_default();
        let is_running =
            status.job.phase == "Running" && site.data.hangs() == earlier_hangs.map(|it| it + number);
        let retries = status.backoff_retry_status.iter().filter(|it| it.real_retry_at.is_some()).count();
        ensure!(is_running && retries + 1 == number, "{status:#?}");
        let written = site.bucket.names_in(NAME).await;
        ensure!(!written.is_empty(), "nothing is written yet");
        assert!(!written.contains(&"backupmeta".into()), "it is too late to end it halfway");
        let its = ListParams::default().labels(&format!("tidb.pingcap.com/backup={NAME}"));
        let [pod] = <[Pod; 1]>::try_from(pods.list(&its).await?.items).expect("one try runs at a time");
        container_of(&pod).context("the kubelet has not told of its container")?;
        Ok(pod)
    };
    site.db.until(&format!("try {number} to be halfway"), is_halfway).await
}

fn kill(site: &Site, pod: &Pod) {
    let mut ctr = site.db.turn.cluster.node(node_of(pod)).unwrap().command("ctr").unwrap();
    ctr.args(["--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL", container_of(pod).unwrap()])
        .read()
        .unwrap();
}

fn container_of(pod: &Pod) -> Option<&str> {
    let container = pod.status.as_ref()?.container_statuses.as_ref()?.first()?;
    container.container_id.as_ref()?.strip_prefix("containerd://")
}

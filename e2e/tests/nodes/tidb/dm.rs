//! What happens to a DM cluster of three masters and two workers. Each step leaves it settled at that size.

use anyhow::ensure;
use serde_json::json;

use super::database::{Database, count};

pub const VALUES: &str = "tidb-cluster.enabled=false,backup.enabled=false,dm-cluster.pollPeriod=2s,\
    dm-cluster.failover.periods.dm-master=10s,dm-cluster.failover.periods.dm-worker=10s";

pub async fn scale_out_and_in(db: &Database<'_>) {
    db.edit(json!({"master": {"replicas": 4}, "worker": {"replicas": 4}})).await;
    db.settled("the scale-out").await;
    db.edit(json!({"master": {"replicas": 3}, "worker": {"replicas": 2}})).await;
    db.settled("the scale-in").await;

    db.until("the spare claims to go", async || {
        let claims = db.claims().await;
        ensure!(claims.len() == 5, "{claims:?}");
        Ok(())
    })
    .await;
}

pub async fn lose_a_master_and_a_worker(db: &Database<'_>) {
    let (master, worker) = ("db-dm-master-1", "db-dm-worker-1");
    db.edit(json!({"master": {"maxFailoverCount": 1}, "worker": {"maxFailoverCount": 1}})).await;
    let old_id = db.status().await["master"]["members"][master]["id"].take();

    for (pod, container) in [(master, "dm-master"), (worker, "dm-worker")] {
        db.report_crash(pod);
        db.kubectl(&format!("set image pod/{pod} {container}=localhost/nowhere:1"));
    }
    db.until("the master to be replaced, and a spare to stand in for the worker", async || {
        let status = db.status().await;
        let (new, workers) = (&status["master"]["members"][master], &status["worker"]);
        ensure!(new["health"] == true && new["id"] != old_id, "{}", status["master"]);
        ensure!(count(&workers["failureMembers"]) == 1 && count(&workers["members"]) == 3, "{workers}");
        ensure!(db.truth().is_none_or(|truth| truth.replicated_sources == 2));
        Ok(())
    })
    .await;

    db.kubectl(&format!("delete pod {worker}"));
    db.edit(json!({"worker": {"recoverFailover": true}})).await;
    db.settled("the recovery").await;
}

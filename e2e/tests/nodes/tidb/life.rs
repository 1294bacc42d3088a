//! What happens to a cluster of three PDs and three stores. Each step leaves it settled at that size.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use k8s_openapi::api::core::v1::Node;
use kube::{Api, ResourceExt};
use serde_json::json;
use windlass_cluster::process::Run;

use super::database::{Database, count, node_of, version_of};
use super::servers::VERSIONS;
use crate::harness::{cordoned, eventually};

const GREETING: &str = include_str!("../../../../examples/greeting.yaml");
const CLAIMS: [&str; 6] =
    ["pd-db-pd-0", "pd-db-pd-1", "pd-db-pd-2", "tikv-db-tikv-0", "tikv-db-tikv-1", "tikv-db-tikv-2"];

pub async fn scale_out_and_in(db: &Database<'_>) {
    let before = uids(db).await;

    db.edit(json!({"pd": {"replicas": 5}, "tikv": {"replicas": 4}, "tidb": {"replicas": 3}})).await;
    db.settled("the scale-out").await;
    db.edit(json!({"pd": {"replicas": 3}, "tikv": {"replicas": 3}, "tidb": {"replicas": 2}})).await;
    db.settled("the scale-in").await;

    assert_eq!(count(&db.status().await["tikv"]["tombstoneStores"]), 1);
    assert_eq!(uids(db).await, before, "the pods that stay are left alone");
    spare_claims_go(db).await;
}

pub async fn upgrade(db: &Database<'_>) {
    db.edit(json!({"version": VERSIONS[1]})).await;
    db.settled("the upgrade").await;
}

pub async fn roll_back_halfway(db: &Database<'_>) {
    let mut before = uids(db).await;

    db.edit(json!({"tikv": {"config": {"log": {"level": "deafening"}}}})).await;
    db.until("the first store to crash on its new config", async || {
        let pod = db.pods().await.remove("db-tikv-2").unwrap_or_default();
        let mut containers = pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten());
        ensure!(
            pod.uid().as_ref() != Some(&before["db-tikv-2"]) && containers.any(|it| it.restart_count > 0)
        );
        Ok(())
    })
    .await;
    db.edit(json!({"tikv": {"config": {"log": null}}})).await;
    db.settled("the rollback").await;

    let mut after = uids(db).await;
    assert_ne!(after.remove("db-tikv-2"), before.remove("db-tikv-2"));
    assert_eq!(after, before, "no other pod was given the bad config");
}

/// The two pools roll at once, so two nodes want to drain at the same time.
pub async fn reboot_every_node(db: &Database<'_>) {
    let pods = db.pods().await;
    for set in ["db-pd", "db-tikv"] {
        let nodes: BTreeSet<_> = (0..3).map(|ordinal| node_of(&pods[&format!("{set}-{ordinal}")])).collect();
        assert_eq!(nodes.len(), 3, "{set} is not on every node");
    }
    let before = (db.turn.boots(), uids(db).await);

    db.turn.retarget("worker", || db.turn.apply(GREETING)).await;

    every_node_reboots(db, before).await;
}

pub async fn reboot_every_node_during_an_upgrade(db: &Database<'_>) {
    let before = (db.turn.boots(), uids(db).await);

    db.edit(json!({"version": VERSIONS[2]})).await;
    let remove_greeting =
        || drop(db.turn.cluster.kubectl().args(["delete", "--filename=-"]).feed(GREETING).unwrap());
    db.turn.retarget("worker", remove_greeting).await;
    db.until("a drain in the middle of the upgrade", async || {
        let nodes = Api::<Node>::all(db.turn.client.clone()).list(&Default::default()).await?;
        let pods = db.pods().await;
        let versions: BTreeSet<_> = pods.values().map(version_of).collect();
        ensure!(nodes.iter().any(cordoned) && versions.len() == 2, "the pods run {versions:?}");
        Ok(())
    })
    .await;

    every_node_reboots(db, before).await;
}

async fn every_node_reboots(db: &Database<'_>, (boots, pods): ([String; 3], BTreeMap<String, String>)) {
    for rebooted in 1..=3 {
        db.until(&format!("reboot {rebooted} of 3"), async || {
            let nodes = db.turn.cluster.nodes();
            ensure!(
                nodes
                    .iter()
                    .zip(&boots)
                    .filter(|(node, old)| node.boot().is_ok_and(|new| new != **old))
                    .count()
                    >= rebooted
            );
            Ok(())
        })
        .await;
    }
    db.turn.settled().await;
    db.settled("the cluster to settle after the reboots").await;
    for (pod, uid) in uids(db).await {
        assert_ne!(uid, pods[&pod], "{pod} was not evicted");
    }
}

pub async fn lose_a_node_and_get_it_back(db: &Database<'_>) {
    db.edit(json!({"pd": {"maxFailoverCount": 1}, "tikv": {"maxFailoverCount": 1}})).await;
    // Kubernetes would take five minutes to move the one discovery pod, without which no PD can join.
    let discovery = db
        .kubectl("get pods --selector=app.kubernetes.io/component=discovery --output=jsonpath={..nodeName}");
    let node = db.turn.workers().into_iter().find(|node| node.name != discovery).unwrap();
    let mut lost = db.pods().await;
    lost.retain(|_, pod| node_of(pod) == node.name);
    let lost_of = |set: &str| lost.keys().find(|pod| pod.starts_with(set)).unwrap().as_str();
    let (pd, tikv) = (lost_of("db-pd-"), lost_of("db-tikv-"));
    let old_id = db.status().await["pd"]["members"][pd]["id"].take();

    lost.keys().for_each(|pod| db.report_crash(pod));
    node.cut_power().unwrap();
    // The failover periods are so short that a spare might be scheduled there before Kubernetes misses the node.
    db.turn.kubectl(&format!("taint node {} lost:NoSchedule", node.name));
    db.until("spares to stand in for the PD and the store", async || {
        let status = db.status().await;
        let (pds, stores) = (&status["pd"], &status["tikv"]);
        ensure!(
            pds["failureMembers"][pd]["memberDeleted"] == true && pds["members"]["db-pd-3"]["health"] == true,
            "{pds}"
        );
        let all = |field: &str| stores[field].as_object().into_iter().flat_map(|map| map.values());
        ensure!(all("failureStores").any(|store| store["podName"] == tikv), "{stores}");
        ensure!(
            all("stores").any(|store| store["podName"] == "db-tikv-3" && store["state"] == "Up"),
            "{stores}"
        );
        Ok(())
    })
    .await;

    node.power_on().unwrap();
    db.turn.kubectl(&format!("taint node {} lost-", node.name));
    db.edit(json!({"tikv": {"recoverFailover": true}})).await;
    db.settled("the recovery").await;

    assert_ne!(db.status().await["pd"]["members"][pd]["id"], old_id, "the PD joined afresh");
    spare_claims_go(db).await;
}

/// From here on the stand-in's record is not looked at: deleting a cluster stops all of it at once.
pub async fn delete(db: &Database<'_>) {
    db.kubectl("delete tidbcluster db");

    eventually("the children to go", async || {
        let kinds = "pods,statefulsets,deployments,services,configmaps,poddisruptionbudgets,roles,rolebindings,serviceaccounts";
        let left = db.kubectl(&format!("get {kinds} --selector=app.kubernetes.io/instance=db --output=name"));
        ensure!(left.is_empty(), "{left}");
        Ok(())
    })
    .await;
    assert_eq!(db.claims().await, CLAIMS, "the data outlives the cluster");
}

async fn spare_claims_go(db: &Database<'_>) {
    db.until("the spare claims to go", async || {
        let claims = db.claims().await;
        ensure!(claims == CLAIMS, "{claims:?}");
        Ok(())
    })
    .await;
}

/// By the pods' names.
async fn uids(db: &Database<'_>) -> BTreeMap<String, String> {
    db.pods().await.into_iter().map(|(name, pod)| (name, pod.uid().unwrap())).collect()
}

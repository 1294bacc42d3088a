//! TiDB clusters, from `helm install`. Every wait here also checks that the stand-in has recorded no unsafe act.
//!
//! The tests need a second thread, on which the volumes are provided while `kubectl` and `helm` block the first.

mod backup;
mod database;
mod life;
mod servers;
mod volumes;

use self::database::Database;
use crate::harness::Turn;

/// One test, since the steps share a cluster that takes a while to make.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_cluster_is_kept_safe_from_its_creation_to_its_deletion() {
    let turn = Turn::take().await;
    let db = Database::create(&turn, include_str!("three-of-each.yaml"));
    db.settled("the cluster to be created").await;
    let cluster_id = db.status().await["clusterID"].take();
    assert!(cluster_id.is_string());

    life::scale_out_and_in(&db).await;
    life::upgrade(&db).await;
    life::roll_back_halfway(&db).await;
    life::reboot_every_node(&db).await;
    life::reboot_every_node_during_an_upgrade(&db).await;
    life::lose_a_node_and_get_it_back(&db).await;

    assert_eq!(db.status().await["clusterID"], cluster_id);
    life::delete(&db).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_component_starts_through_its_script() {
    let turn = Turn::take().await;
    let db = Database::create(&turn, include_str!("everything.yaml"));

    db.settled("every component to be ready").await;

    let components = ["pd", "pump", "scheduling", "ticdc", "tidb", "tiflash", "tikv", "tiproxy", "tso"];
    let pods: Vec<_> = db.pods().await.into_keys().collect();
    assert_eq!(pods, components.map(|component| format!("db-{component}-0")));
}

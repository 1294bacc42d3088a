//! TiDB and DM clusters, from `helm install`. Every wait here also checks that the stand-in has recorded no unsafe act.
//!
//! The tests need a second thread, on which the volumes are provided while `kubectl` and `helm` block the first.

mod backup;
mod database;
mod dm;
mod extras;
mod life;
mod servers;
mod volumes;

use serde_json::json;
use windlass_cluster::SqlServer;

use self::{database::Database, servers::open_to_pods};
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
async fn every_component_starts_through_its_script_is_scraped_and_is_initialized() {
    let turn = Turn::take().await;
    let sql = SqlServer::start(&[]).unwrap();
    let manifest = include_str!("everything.yaml")
        .replace("SQL_ADDRESS", &open_to_pods(turn.cluster, sql.address()).to_string());
    turn.install_all_of_tidb("tidb-cluster.pollPeriod=2s,backup.replicas=1,dm-cluster.enabled=false");
    let db = Database::apply(&turn, "TidbCluster", &manifest);
    extras::add_monitor(&db, json!({"clusters": [{"name": "db"}], "shards": 2}));

    db.settled("every component to be ready").await;

    let components = ["pd", "pump", "scheduling", "ticdc", "tidb", "tiflash", "tikv", "tiproxy", "tso"];
    let pods: Vec<_> = db.pods().await.into_keys().collect();
    assert_eq!(pods, components.map(|component| format!("db-{component}-0")));
    // A real TiDB answers on its SQL port itself.
    extras::initialize(&db, db.truth().map(|_| &sql)).await;
    let mut targets = Vec::from(components.map(|component| format!("tidb-db-{component} db-{component}-0")));
    targets.push("tidb-db-tiflash-proxy db-tiflash-0".into());
    extras::are_scraped(&db, &["watch-monitor-0", "watch-monitor-shard-1-0"], targets).await;
    db.assert_no_right_was_missed();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_dm_cluster_is_created_scaled_upgraded_and_failed_over() {
    let turn = Turn::take().await;
    turn.install_all_of_tidb(dm::VALUES);
    let db = Database::apply(&turn, "DMCluster", include_str!("dm.yaml"));
    let initializer = json!({"baseImage": "localhost/monitor-sidecar", "version": "test"});
    extras::add_monitor(
        &db,
        json!({"clusters": [], "dm": {"clusters": [{"name": "db"}], "initializer": initializer}}),
    );
    db.settled("the cluster to be created").await;
    let targets = db.pods().await.into_keys().map(|pod| format!("tidb-{} {pod}", &pod[..pod.len() - 2]));
    extras::are_scraped(&db, &["watch-monitor-0"], targets.collect()).await;

    dm::scale_out_and_in(&db).await;
    life::upgrade(&db).await;
    dm::lose_a_master_and_a_worker(&db).await;

    db.assert_no_right_was_missed();
}

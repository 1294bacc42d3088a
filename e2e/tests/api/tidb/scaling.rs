//! Scaling PD and TiKV, and changes of mind on the way.

use rustix::process::Signal;
use serde_json::json;
use windlass_e2e::{Controller, Fault, Kind, tidb::objects::spec};

use super::db::{Db, NONE, on, several_passes};

/// Scales TiKV from four to three, and kills the controller as PD takes the removal of the last store.
async fn retire_the_fourth_store_and_die(db: &Db, mut controller: Controller) {
    controller.proxy.inject(on("DELETE", "/store/", Fault::HoldReply));
    db.edit(json!({"tikv": {"replicas": 3}})).await;
    controller.proxy.held(1).await;
    controller.signal(Signal::KILL);
    controller.exited().await;
    db.until_store("db-tikv-3", "is a tombstone", |store| store.state == "Tombstone").await;
}

#[tokio::test]
async fn an_ordinal_that_comes_back_starts_on_an_empty_volume() {
    let (db, _controller) = Db::running(spec(2, 4, 0), "").await;
    let claims =
        async || [db.uid(Kind::Claim, "pd-db-pd-1").await, db.uid(Kind::Claim, "tikv-db-tikv-3").await];
    let before = claims().await;

    db.edit(json!({"pd": {"replicas": 1}, "tikv": {"replicas": 3}})).await;
    db.settled().await;
    assert_eq!((db.members(), db.store("db-tikv-3").state), (vec!["db-pd-0".into()], "Tombstone"));
    assert_eq!(claims().await, before);

    db.edit(json!({"pd": {"replicas": 2}, "tikv": {"replicas": 4}})).await;
    db.settled().await;
    assert_eq!((db.members().len(), db.store("db-tikv-3").state), (2, "Up"));
    assert!(claims().await.iter().all(|uid| !before.contains(uid)));
}

#[tokio::test]
async fn a_cluster_keeps_a_store_for_each_copy_and_its_last_pd() {
    let (db, controller) = Db::running(spec(1, 3, 0), "").await;

    for (edit, cause) in [
        (json!({"tikv": {"replicas": 2}}), "3 copies"),
        (json!({"tikv": {"replicas": 3}, "pd": {"replicas": 0}}), "PD"),
    ] {
        db.edit(edit).await;
        db.waits_for(cause).await;
        several_passes(&controller).await;
    }

    assert_eq!(controller.proxy.changes_where(|seen| seen.path.contains("/pd/api/")), NONE);
    assert_eq!(db.site.stopped(), NONE);
}

/// <https://github.com/pingcap/tidb-operator/issues/720>
#[tokio::test]
async fn raising_replicas_again_brings_back_a_store_that_is_offline() {
    let (db, controller) = Db::running(spec(1, 4, 0), "").await;
    let id = db.store("db-tikv-3").id;
    controller.proxy.inject(on("DELETE", "/store/", Fault::Hold));
    db.edit(json!({"tikv": {"replicas": 3}})).await;
    controller.proxy.held(1).await;
    // With only two other stores, its regions have nowhere to go.
    db.site.crash("db-tikv-0");
    db.until_servers("a store has crashed", |view| view.servers.iter().any(|server| !server.running)).await;
    controller.proxy.heal().await;
    db.until_store("db-tikv-3", "is Offline", |store| store.state == "Offline").await;

    db.edit(json!({"tikv": {"replicas": 4}})).await;

    db.until_store("db-tikv-3", "is Up again", |store| store.state == "Up" && store.id == id).await;
    db.site.mend("db-tikv-0");
    db.settled().await;
    db.no_evictions().await;
    assert_eq!(db.site.stopped(), NONE);
}

/// <https://github.com/pingcap/tidb-operator/issues/720>
#[tokio::test]
async fn raising_replicas_too_late_replaces_the_tombstone_with_a_new_store() {
    let (db, controller) = Db::running(spec(1, 4, 0), "--leader-elect=false").await;
    let id = db.store("db-tikv-3").id;
    retire_the_fourth_store_and_die(&db, controller).await;

    db.edit(json!({"tikv": {"replicas": 4}})).await;
    let _controller = db.start("").await;

    db.until_store("db-tikv-3", "has a new store", |store| store.state == "Up" && store.id != id).await;
    db.settled().await;
    db.no_evictions().await;
}

/// <https://github.com/pingcap/tidb-operator/issues/4886>
#[tokio::test]
async fn a_scale_in_finishes_though_the_pod_of_the_tombstone_was_recreated() {
    let (db, controller) = Db::running(spec(1, 4, 0), "--leader-elect=false").await;
    retire_the_fourth_store_and_die(&db, controller).await;
    db.delete(Kind::Pod, "db-tikv-3").await;
    let pod = db.until(Kind::Pod, "db-tikv-3", |pod| pod.to_string().contains("CrashLoopBackOff")).await;
    assert!(pod["metadata"]["labels"]["tidb.pingcap.com/store-id"].is_null());

    let _controller = db.start("").await;

    db.gone(Kind::Pod, "db-tikv-3").await;
    db.settled().await;
    db.no_evictions().await;
}

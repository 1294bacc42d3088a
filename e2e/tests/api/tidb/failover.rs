//! Members that fail, the extra ones that stand in for them, and recovery.

use serde_json::json;
use windlass_e2e::{
    Kind,
    tidb::objects::{entries, merged, spec},
};

use super::db::{Db, NONE, several_passes, tiflash};

pub const HASTY: &str = "--pd-failover-period=1s --tikv-failover-period=1s --tidb-failover-period=1s --tiflash-failover-period=1s";

/// Until the failover period has passed more than once.
async fn a_long_while(controller: &windlass_e2e::Controller) {
    several_passes(controller).await;
    several_passes(controller).await;
}

/// A busy machine can take longer than [`HASTY`] allows to start a member, so the cluster comes up without it.
async fn hasty(spec: serde_json::Value) -> (Db, windlass_e2e::Controller) {
    let (db, mut patient) = Db::running(spec, "").await;
    patient.stop().await;
    let controller = db.start(HASTY).await;
    (db, controller)
}

/// <https://github.com/pingcap/tidb-operator/issues/2161>
#[tokio::test]
async fn an_extra_pd_that_cannot_be_scheduled_causes_no_more_and_goes_when_the_member_is_back() {
    let (db, controller) = hasty(spec(3, 0, 0)).await;
    db.site.leave_pending("db-pd-1");
    db.site.leave_pending("db-pd-3");

    db.site.crash("db-pd-1");
    db.pending("db-pd-3").await;
    a_long_while(&controller).await;
    assert_eq!(db.names(Kind::Pod).await, ["db-pd-0", "db-pd-1", "db-pd-2", "db-pd-3"]);
    assert_eq!(entries(&db.cluster().await["status"]["pd"]["failureMembers"]).len(), 1);

    db.site.mend("db-pd-1");
    db.gone(Kind::Pod, "db-pd-3").await;
    assert_eq!(entries(&db.settled().await["status"]["pd"]["failureMembers"]).len(), 0);
    assert_eq!(db.members(), ["db-pd-0", "db-pd-1", "db-pd-2"]);
}

#[tokio::test]
async fn without_a_quorum_no_pd_is_replaced() {
    let (db, controller) = hasty(spec(3, 0, 0)).await;

    db.site.crash("db-pd-1");
    db.site.crash("db-pd-2");
    db.until_status(|status| status["pd"]["synced"] != true).await;
    a_long_while(&controller).await;

    assert_eq!(controller.proxy.changes_where(|seen| seen.method == "DELETE"), NONE);
    assert_eq!(db.names(Kind::Pod).await.len(), 3);
}

/// <https://github.com/pingcap/tidb-operator/issues/1582>
#[tokio::test]
async fn a_tiflash_store_that_is_down_adds_a_tiflash_and_no_tikv() {
    let (db, controller) = hasty(merged(spec(1, 1, 0), tiflash(1))).await;

    db.site.crash("db-tiflash-0");
    db.until_store("db-tiflash-1", "is Up", |store| store.state == "Up").await;
    a_long_while(&controller).await;

    assert_eq!(db.names(Kind::Pod).await, ["db-pd-0", "db-tiflash-0", "db-tiflash-1", "db-tikv-0"]);
    assert_eq!(entries(&db.cluster().await["status"]["tikv"]["failureStores"]).len(), 0);
}

/// <https://github.com/pingcap/tidb-operator/issues/865>
#[tokio::test]
async fn fixing_a_config_that_crashed_a_store_heals_the_cluster_past_a_pending_extra() {
    let (db, _controller) =
        hasty(merged(spec(1, 3, 0), json!({"configUpdateStrategy": "RollingUpdate"}))).await;
    db.site.crash_on("no-such-level");
    db.site.leave_pending("db-tikv-3");
    db.edit(json!({"tikv": {"config": {"log": {"level": "no-such-level"}}}})).await;
    db.pending("db-tikv-3").await;

    db.edit(json!({"tikv": {"config": {"log": {"level": "warn"}}}})).await;

    db.until_servers("each store has restarted", |view| {
        view.servers
            .iter()
            .filter(|server| server.host.contains("tikv"))
            .all(|server| server.running && server.starts == 2)
    })
    .await;
    db.settled().await;
    db.no_evictions().await;
}

#[tokio::test]
async fn a_lost_node_is_made_up_for_and_the_extra_store_stays_until_recovery_is_asked_for() {
    let (db, controller) = hasty(spec(1, 3, 2)).await;
    let node = db.node_of("db-tidb-1").await;
    assert_ne!(node, db.node_of("db-pd-0").await);

    db.site.kill_node(&node).await;
    db.until_store("db-tikv-3", "holds regions", |store| store.regions > 0).await;
    db.until(Kind::Pod, "db-tidb-2", |pod| pod.is_object()).await;
    db.site.revive_node(&node).await;
    db.gone(Kind::Pod, "db-tidb-2").await;
    several_passes(&controller).await;
    assert_eq!(db.store("db-tikv-3").state, "Up");

    let failover = db.cluster().await["status"]["tikv"]["failoverUID"].take();
    db.edit(json!({"tikv": {"failover": {"recoverByUID": failover}}})).await;
    db.settled().await;
    assert_eq!(db.store("db-tikv-3").state, "Tombstone");
}

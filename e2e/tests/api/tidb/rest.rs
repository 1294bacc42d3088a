//! When the controller must do nothing: at rest, paused, in a dry run. And what must not hold it up.

use serde_json::json;
use windlass_e2e::{
    Fault, Kind, eventually,
    tidb::objects::{NEXT_VERSION, entries, merged, spec},
};

use super::db::{Db, NONE, pump, several_passes, silence, ticdc, tiflash};

/// <https://github.com/pingcap/tidb-operator/issues/1932>
#[tokio::test]
async fn a_settled_cluster_is_silent_also_under_a_new_controller() {
    let tiproxy = json!({"tiproxy": {"baseImage": "pingcap/tiproxy", "version": "v1.3.0", "replicas": 1}});
    let everything = [tiflash(1), ticdc(1), pump(1), tiproxy].into_iter().fold(spec(3, 3, 2), merged);
    let (db, mut first) = Db::running(everything, "").await;
    silence(&first).await;
    first.stop().await;

    let mut second = db.start("").await;
    several_passes(&second).await;
    assert_eq!(second.proxy.writes_and_events(), NONE);
    second.stop().await;

    let next_release = db.start("--tidb-discovery-image=windlass/tidb-cluster:next").await;
    several_passes(&next_release).await;
    assert_eq!(
        next_release.proxy.writes(),
        [format!("PATCH /apis/apps/v1/namespaces/{}/deployments/db-discovery", db.name)]
    );
    assert_eq!(db.site.stopped(), NONE);
}

#[tokio::test]
async fn hanging_pds_hold_up_no_other_cluster_though_they_outnumber_the_workers() {
    const HANGING: [&str; 3] = ["stuck-a", "stuck-b", "stuck-c"];
    let (db, controller) = Db::running(spec(1, 0, 0), "--workers=1").await;
    controller.proxy.inject(|seen| if seen.path.starts_with("stuck-") { Fault::Hold } else { Fault::None });
    for name in HANGING {
        db.add_cluster(name, spec(1, 0, 0)).await;
    }
    controller.proxy.held(HANGING.len()).await;

    // If a call kept its worker, each pass over our cluster would have to wait until the calls ahead of it had timed
    // out and been made anew. So there could never be many of those passes between two calls.
    eventually("several edits to be carried out between two hanging calls", async || {
        let calls = controller.proxy.times_held();
        for _ in 0..3 {
            let value = fastrand::u32(..).to_string();
            db.edit(json!({"pd": {"service": {"annotations": {"edit": value}}}})).await;
            db.until(Kind::Service, "db-pd", |service| service["metadata"]["annotations"]["edit"] == value)
                .await;
        }
        (controller.proxy.times_held() == calls).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_paused_cluster_is_reported_on_and_not_changed() {
    let (db, controller) = Db::running(spec(1, 1, 1), "").await;
    let set = async || db.get(Kind::StatefulSet, "db-tidb").await["spec"].take();
    let before = set().await;

    db.edit(json!({"paused": true, "tidb": {"version": NEXT_VERSION, "replicas": 2, "service": {"type": "ClusterIP"}}})).await;
    db.site.crash("db-tikv-0");
    db.until_status(|status| entries(&status["tikv"]["stores"])[0]["state"] != "Up").await;
    db.site.mend("db-tikv-0");
    db.until_status(|status| entries(&status["tikv"]["stores"])[0]["state"] == "Up").await;
    several_passes(&controller).await;
    assert_eq!((set().await, db.get(Kind::Service, "db-tidb").await), (before, json!(null)));

    db.edit(json!({"paused": false})).await;
    db.rolled_to("db-tidb", NEXT_VERSION).await;
    assert!(db.get(Kind::Service, "db-tidb").await.is_object());
}

#[tokio::test]
async fn a_dry_run_logs_what_it_would_do_and_changes_neither_the_api_nor_pd() {
    let (db, mut real) = Db::running(spec(1, 4, 0), "").await;
    real.stop().await;
    db.edit(json!({"tikv": {"replicas": 3}})).await;

    let dry = db.start("--dry-run").await;
    dry.logged("would patch PersistentVolumeClaim").await;
    dry.logged("would ask http://db-pd").await;
    dry.idle().await;

    assert_eq!(dry.proxy.changes_where(|_| true), NONE);
}

#[tokio::test]
async fn a_name_that_a_stranger_holds_is_reported_and_holds_up_no_other_child() {
    let db = Db::new(merged(spec(1, 1, 1), json!({"tidb": {"service": {"type": "ClusterIP"}}}))).await;
    db.create(Kind::Service, json!({"metadata": {"name": "db-tidb"}, "spec": {"ports": [{"port": 80}]}}))
        .await;

    let controller = db.start("").await;

    db.until_status(|status| status["conditions"][0]["status"] == "True").await;
    assert!(controller.logged("ReconcileFailed").await.contains("db-tidb"));
    assert!(controller.metric("tidb_operator_cluster_update_errors{").await > 0.0);
    assert_eq!(controller.metric("tidb_operator_cluster_spec_replicas{").await, 3.0);
    assert_eq!(db.get(Kind::Service, "db-tidb").await["spec"]["ports"][0]["port"], 80);
}

#[tokio::test]
async fn upstreams_command_line_is_accepted() {
    let flags = "-tidb-backup-manager-image=x -cluster-scoped=false -cluster-permission-node=true -auto-failover=true \
                 -pd-failover-period=5m -dm-master-failover-period=5m -detect-node-failure=false -v=4 -workers=5 \
                 -features=StableScheduling=true,VolumeReplacing=false -kube-client-qps=500 -kube-client-burst=1000 \
                 -leader-retry-period=2s -leader-resource-lock=leases -pod-hard-recovery-period=24h";

    let (_db, controller) = Db::running(spec(1, 1, 0), flags).await;

    controller.logged("--tidb-backup-manager-image has no meaning here").await;
}

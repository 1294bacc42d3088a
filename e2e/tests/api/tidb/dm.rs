//! DMClusters. What they share with TidbClusters, such as volumes and suspension, is tested there.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind,
    tidb::objects::{NEXT_VERSION, dm_spec, entries, merged},
};
use windlass_tidb_stand_in::Request;

use super::{
    db::{DB, Db, NONE, several_passes, silence},
    kills::{is_set_aside, killed_after_every_write},
};

const HASTY: &str = "--dm-master-failover-period=1s --dm-worker-failover-period=1s";

/// As an administrator would, and so that all stand for election afterwards.
async fn hand_leadership_to(db: &Db, heir: &str) {
    let tell_others = |operation: u8| {
        let request =
            Request { method: "PUT", target: &format!("/apis/v1alpha1/leader/{operation}"), body: &[] };
        for master in db.members().iter().filter(|master| *master != heir) {
            db.model(|model, now| model.serve(master, &request, now)).unwrap();
        }
    };
    tell_others(1);
    db.until_servers("the heir leads", |view| view.leader.as_deref() == Some(heir)).await;
    tell_others(2);
}

async fn workers_are(db: &Db, count: usize) {
    db.until_servers(&format!("{count} workers are listed, and replicate both sources"), |view| {
        view.workers.len() == count && view.replicated_sources == 2
    })
    .await;
}

#[tokio::test]
async fn a_cluster_with_tls_starts_reports_its_members_and_then_rests() {
    let db = Db::new(merged(dm_spec(3, 3), json!({"tlsCluster": {"enabled": true}}))).await;
    db.demand_tls(DB).await;
    let mut first = db.bring_up("").await;

    let status = db.until_status(|status| entries(&status["worker"]["members"]).len() == 3).await;
    assert_eq!(status["master"]["leader"]["name"], json!(db.view().leader));
    assert!(entries(&status["master"]["members"]).iter().all(|master| master["health"] == true));
    let services = ["db-dm-discovery", "db-dm-master", "db-dm-master-peer", "db-dm-worker-peer"];
    assert_eq!(db.names(Kind::Service).await, services);
    let config = db.list(Kind::ConfigMap, "app.kubernetes.io/component=dm-worker").await.remove(0);
    assert!(config["data"]["config-file"].as_str().unwrap().contains("/var/lib/dm-worker-tls/tls.key"));

    silence(&first).await;
    first.stop().await;
    let second = db.start("").await;
    several_passes(&second).await;
    assert_eq!(second.proxy.writes_and_events(), NONE);
}

#[tokio::test]
async fn an_upgrade_goes_as_planned_masters_first_and_stops_no_leader() {
    let (db, _controller) = Db::running(dm_spec(3, 2), "").await;
    hand_leadership_to(&db, "db-dm-master-2").await;
    let image = "--controller-arg dm-cluster=--tidb-discovery-image=windlass/tidb-cluster:test";

    let planned = db.plan_and_edit(Kind::DmCluster, DB, json!({"version": NEXT_VERSION}), image).await;
    db.rolled_to("db", NEXT_VERSION).await;

    let order = ["master-2", "master-1", "master-0", "worker-1", "worker-0"].map(|it| format!("db-dm-{it}"));
    assert_eq!(db.site.stopped(), order);
    assert_eq!(planned.names("restart"), order);
}

#[tokio::test]
async fn a_worker_stays_while_no_other_could_take_its_source() {
    let (db, controller) = Db::running(dm_spec(1, 1), "").await;
    for count in [2, 3] {
        db.edit(json!({"worker": {"replicas": count}})).await;
        workers_are(&db, count).await;
    }

    db.edit(json!({"worker": {"replicas": 1}})).await;

    let why = db.why(&format!("dmcluster/db -n {}", db.name), &["DMCluster db: ScaleInRefused"]).await;
    assert!(why["advice"].as_str().unwrap().contains("dmctl"), "{why}");
    several_passes(&controller).await;
    assert_eq!(db.site.stopped(), ["db-dm-worker-2"], "only the free one goes");
}

#[tokio::test]
async fn a_failed_master_is_replaced_on_a_new_disk() {
    let (db, _controller) =
        Db::running(merged(dm_spec(3, 1), json!({"master": {"maxFailoverCount": 1}})), HASTY).await;
    let claim = db.uid(Kind::Claim, "dm-master-db-dm-master-1").await;

    db.site.leave_pending("db-dm-master-1");
    db.site.crash("db-dm-master-1");
    db.until_servers("a spare has joined", |view| view.members.iter().any(|it| it.name == "db-dm-master-3"))
        .await;
    db.site.mend("db-dm-master-1");
    db.gone(Kind::Pod, "db-dm-master-3").await;

    assert_eq!(entries(&db.settled().await["status"]["master"]["failureMembers"]).len(), 0);
    assert_eq!(db.members(), ["db-dm-master-0", "db-dm-master-1", "db-dm-master-2"]);
    assert_ne!(db.uid(Kind::Claim, "dm-master-db-dm-master-1").await, claim);
}

#[tokio::test]
async fn a_failed_worker_gets_a_spare_which_stays_until_the_user_lets_it_go() {
    let (db, controller) =
        Db::running(merged(dm_spec(1, 2), json!({"worker": {"maxFailoverCount": 1}})), HASTY).await;
    workers_are(&db, 2).await;

    db.site.crash("db-dm-worker-0");
    workers_are(&db, 3).await;
    db.site.mend("db-dm-worker-0");
    db.until_servers("it is back", |view| view.workers["db-dm-worker-0"] == "free").await;
    several_passes(&controller).await;
    assert_eq!(db.site.stopped(), NONE);

    let uid: Value = db.cluster().await["status"]["worker"]["failoverUID"].take();
    db.edit(json!({"worker": {"failover": {"recoverByUID": uid}}})).await;
    workers_are(&db, 2).await;
    assert_eq!(db.site.stopped(), ["db-dm-worker-2"]);
}

#[tokio::test]
async fn a_scale_in_survives_a_kill_after_every_write() {
    let story = async |db: &Db| {
        hand_leadership_to(db, "db-dm-master-3").await;
        db.edit(json!({"master": {"replicas": 3}, "worker": {"replicas": 2}})).await;
        db.settled().await;
        workers_are(db, 2).await;
        assert_eq!(db.members(), ["db-dm-master-0", "db-dm-master-1", "db-dm-master-2"]);
        let mut stopped = db.site.stopped();
        stopped.sort();
        assert_eq!(stopped, ["db-dm-master-3", "db-dm-worker-2", "db-dm-worker-3"]);
        assert!(
            is_set_aside(db, "dm-master-db-dm-master-3").await
                && is_set_aside(db, "dm-worker-db-dm-worker-2").await
        );
        assert!(!is_set_aside(db, "dm-worker-db-dm-worker-1").await);
    };
    let writes = [
        ("PUT", "/leader/1"),
        ("DELETE", "/members/master/"),
        ("PATCH", "/persistentvolumeclaims/"),
        ("PATCH", "/statefulsets/"),
        ("DELETE", "/members/worker/"),
    ];
    killed_after_every_write(dm_spec(4, 4), "", story, &writes).await;
}

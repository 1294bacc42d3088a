//! Any write may be the last, be it to the API server or to one of a cluster's servers.
//!
//! Each story is played in three sandboxes side by side. In the first, the controller is killed after every write of
//! the story, and another takes its place. In the others it is killed after every second and every third, which
//! reaches the points in a plan that a controller that has just started never gets to.

use futures::future::join_all;
use serde_json::{Value, json};
use windlass_e2e::{
    Fault, Kind,
    objects::annotation,
    tidb::objects::{NEXT_VERSION, entries, spec},
};

use super::{db::Db, failover::HASTY};

/// `writes` are some that the story cannot do without: a controller must have been killed after each.
pub async fn killed_after_every_write(
    spec: Value,
    flags: &str,
    story: impl AsyncFn(&Db),
    writes: &[(&str, &str)],
) {
    let play = async |stride| {
        let db = Db::new(spec.clone()).await;
        db.bring_up("").await.stop().await;
        db.under_kills(flags, stride, story(&db)).await
    };
    let last_writes = join_all([1, 2, 3].map(play)).await.concat();
    for (method, path) in writes {
        let is_it = |write: &String| write.starts_with(method) && write.contains(path);
        assert!(last_writes.iter().any(is_it), "no kill came after {method} {path}: {last_writes:#?}");
    }
}

pub async fn is_set_aside(db: &Db, claim: &str) -> bool {
    !annotation(&db.get(Kind::Claim, claim).await, "tidb.pingcap.com/pvc-defer-deleting").is_empty()
}

async fn scale_in_tikv(db: &Db) {
    db.edit(json!({"tikv": {"replicas": 3}})).await;
    db.settled().await;
    db.no_evictions().await;
    let states = ["db-tikv-0", "db-tikv-1", "db-tikv-2", "db-tikv-3"].map(|pod| db.store(pod).state);
    assert_eq!(states, ["Up", "Up", "Up", "Tombstone"]);
    assert!(is_set_aside(db, "tikv-db-tikv-3").await && !is_set_aside(db, "tikv-db-tikv-2").await);
    assert_eq!(db.site.stopped(), ["db-tikv-3"]);
}

async fn scale_in_pd(db: &Db) {
    db.hand_pd_to("db-pd-3").await;
    db.edit(json!({"pd": {"replicas": 3}})).await;
    db.settled().await;
    assert_eq!(db.members(), ["db-pd-0", "db-pd-1", "db-pd-2"]);
    assert!(is_set_aside(db, "pd-db-pd-3").await && !is_set_aside(db, "pd-db-pd-2").await);
    assert_eq!(db.site.stopped(), ["db-pd-3"]);
}

async fn upgrade(db: &Db) {
    db.edit(json!({"version": NEXT_VERSION})).await;
    db.rolled_to("db", NEXT_VERSION).await;
    db.ddl_resumed().await;
    let order = ["pd-2", "pd-1", "pd-0", "tikv-2", "tikv-1", "tikv-0", "tidb-0"];
    assert_eq!(db.site.stopped(), order.map(|member| format!("db-{member}")));
}

async fn fail_over_pd(db: &Db) {
    let claim = db.uid(Kind::Claim, "pd-db-pd-1").await;
    db.site.leave_pending("db-pd-1");
    db.site.crash("db-pd-1");
    db.until_servers("an extra PD has joined", |view| {
        view.members.iter().any(|member| member.name == "db-pd-3")
    })
    .await;
    db.site.mend("db-pd-1");
    db.gone(Kind::Pod, "db-pd-3").await;
    assert_eq!(entries(&db.settled().await["status"]["pd"]["failureMembers"]).len(), 0);
    assert_eq!(db.members(), ["db-pd-0", "db-pd-1", "db-pd-2"]);
    assert_ne!(db.uid(Kind::Claim, "pd-db-pd-1").await, claim);
}

async fn fail_over_tikv(db: &Db) {
    let claim = db.uid(Kind::Claim, "tikv-db-tikv-1").await;
    db.site.crash("db-tikv-1");
    db.until_store("db-tikv-3", "holds regions", |store| store.regions > 0).await;
    db.site.mend("db-tikv-1");
    db.edit(json!({"tikv": {"recoverFailover": true}})).await;
    db.gone(Kind::Pod, "db-tikv-3").await;
    assert_eq!(entries(&db.settled().await["status"]["tikv"]["failureStores"]).len(), 0);
    db.no_evictions().await;
    assert_eq!((db.view().stores.len(), db.store("db-tikv-3").state), (4, "Tombstone"));
    assert_eq!(db.uid(Kind::Claim, "tikv-db-tikv-1").await, claim);
}

#[tokio::test]
async fn a_tikv_scale_in_survives_a_kill_after_every_write() {
    let writes = [
        ("POST", "/schedulers"),
        ("DELETE", "/store/"),
        ("PATCH", "/persistentvolumeclaims/"),
        ("PATCH", "/statefulsets/"),
    ];
    killed_after_every_write(spec(1, 4, 0), "", scale_in_tikv, &writes).await;
}

#[tokio::test]
async fn a_pd_scale_in_survives_a_kill_after_every_write() {
    let writes = [("POST", "/leader/transfer/"), ("DELETE", "/members/"), ("PATCH", "/statefulsets/")];
    killed_after_every_write(spec(4, 0, 0), "", scale_in_pd, &writes).await;
}

#[tokio::test]
async fn an_upgrade_survives_a_kill_after_every_write() {
    let writes = [
        ("POST", "/leader/transfer/"),
        ("POST", "/schedulers"),
        ("DELETE", "/schedulers/"),
        ("POST", "/upgrade/start"),
        ("POST", "/upgrade/finish"),
    ];
    killed_after_every_write(spec(3, 3, 1), "", upgrade, &writes).await;
}

#[tokio::test]
async fn a_pd_failover_survives_a_kill_after_every_write() {
    let writes = [("DELETE", "/members/"), ("DELETE", "/persistentvolumeclaims/"), ("DELETE", "/pods/")];
    killed_after_every_write(spec(3, 0, 0), HASTY, fail_over_pd, &writes).await;
}

#[tokio::test]
async fn a_tikv_failover_survives_a_kill_after_every_write() {
    let writes = [("PATCH", "/tidbclusters/"), ("PATCH", "/statefulsets/"), ("DELETE", "/store/")];
    killed_after_every_write(spec(1, 3, 0), HASTY, fail_over_tikv, &writes).await;
}

#[tokio::test]
async fn a_scale_in_survives_the_loss_of_replies() {
    let (db, controller) = Db::running(spec(1, 4, 0), "").await;
    controller
        .proxy
        .inject(|seen| if seen.write.is_some_and(|n| n % 2 == 0) { Fault::LoseReply } else { Fault::None });

    scale_in_tikv(&db).await;
}

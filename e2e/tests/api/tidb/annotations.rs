//! What users ask for by annotating a pod.

use serde_json::json;
use windlass_e2e::{Kind, tidb::objects::spec};

use super::db::{Db, NONE};

async fn ask(db: &Db, pod: &str, request: &str, value: Option<&str>) {
    db.annotate(Kind::Pod, pod, json!({format!("tidb.pingcap.com/{request}"): value})).await;
}

async fn restarted(db: &Db, pod: &str) {
    db.until_servers(&format!("{pod} has restarted"), |view| {
        view.servers.iter().any(|server| server.host.starts_with(pod) && server.starts == 2)
    })
    .await;
    db.settled().await;
}

#[tokio::test]
async fn leaders_are_moved_off_a_pod_on_request_and_it_is_deleted_if_asked() {
    let (db, _controller) = Db::running(spec(3, 3, 1), "").await;

    ask(&db, "db-tikv-1", "evict-leader", Some("none")).await;
    db.until_store("db-tikv-1", "leads nothing", |store| store.leaders == 0).await;
    db.until_status(|status| status["tikv"]["evictLeader"]["db-tikv-1"]["value"] == "none").await;
    ask(&db, "db-tikv-1", "evict-leader", None).await;
    db.no_evictions().await;
    db.hand_pd_to("db-pd-1").await;
    ask(&db, "db-pd-1", "pd-transfer-leader", Some("none")).await;
    db.until_servers("another PD leads", |view| {
        view.leader.as_ref().is_some_and(|leader| leader != "db-pd-1")
    })
    .await;
    assert_eq!(db.site.stopped(), NONE);

    let leader = db.view().leader.unwrap();
    let requests = [
        ("db-tikv-0", "evict-leader"),
        (&leader, "pd-transfer-leader"),
        ("db-tidb-0", "tidb-graceful-shutdown"),
    ];
    ask(&db, "db-pd-1", "pd-transfer-leader", None).await;
    for (pod, request) in requests {
        ask(&db, pod, request, Some("delete-pod")).await;
        restarted(&db, pod).await;
    }
    db.no_evictions().await;
    assert_eq!(db.site.stopped(), requests.map(|(pod, _)| pod));
}

#[tokio::test]
async fn a_volume_is_replaced_on_request_once_its_member_has_been_retired() {
    let (db, _controller) = Db::running(spec(3, 4, 0), "").await;
    db.hand_pd_to("db-pd-1").await;

    for (pod, claim) in [("db-tikv-1", "tikv-db-tikv-1"), ("db-pd-1", "pd-db-pd-1")] {
        let old = db.uid(Kind::Claim, claim).await;
        ask(&db, pod, "replace-volume", Some("true")).await;
        restarted(&db, pod).await;
        assert_ne!(db.uid(Kind::Claim, claim).await, old);
    }

    assert_eq!((db.members().len(), db.view().stores.len()), (3, 5));
    db.no_evictions().await;
}

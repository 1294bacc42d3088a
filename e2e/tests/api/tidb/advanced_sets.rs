//! The gate AdvancedStatefulSet, with a stand-in for that kind's controller.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind,
    objects::annotation,
    tidb::{
        AdvancedSets, TidbSandbox,
        objects::{NEXT_VERSION, name, spec},
    },
};

use super::{
    db::{DB, Db, NONE, several_passes, silence},
    kills::{is_set_aside, killed_after_every_write},
};

const GATE: &str = "--features=AdvancedStatefulSet=true";
const SLOTS: &str = "tikv.tidb.pingcap.com/delete-slots";

async fn converted(db: &Db, sets: &[&str]) {
    let is_done =
        |set: &Value| set["status"].is_object() && annotation(set, "windlass.dev/former-revision").is_empty();
    for set in sets {
        db.until(Kind::TidbStatefulSet, set, is_done).await;
    }
    let is_tidy = |cluster: &Value| !cluster["metadata"]["annotations"].to_string().contains("windlass.dev/");
    db.until(Kind::TidbCluster, DB, is_tidy).await;
    db.settled().await;
}

#[tokio::test]
async fn the_conversion_survives_a_kill_after_every_write_and_restarts_no_pod() {
    let anywhere = TidbSandbox::new().await;
    AdvancedSets::install(&anywhere).await;
    let story = async |db: &Db| {
        let _controller = AdvancedSets::start(db);
        converted(db, &["db-pd", "db-tikv", "db-tidb"]).await;
        assert_eq!((db.site.stopped(), db.names(Kind::StatefulSet).await), (vec![], vec![]));
        for pod in db.list(Kind::Pod, "").await {
            assert_eq!(
                pod["metadata"]["ownerReferences"][0]["apiVersion"],
                "apps.pingcap.com/v1",
                "{}",
                name(&pod)
            );
        }
    };
    let writes = [
        ("PATCH", "/tidbclusters/"),
        ("DELETE", "/apis/apps/v1/"),
        ("POST", "/apis/apps.pingcap.com/"),
        ("PATCH", "/pods/"),
        ("PATCH", "/apis/apps.pingcap.com/"),
    ];
    killed_after_every_write(spec(1, 3, 1), GATE, story, &writes).await;
}

#[tokio::test]
async fn a_chosen_store_leaves_by_the_safe_path_and_an_upgrade_passes_over_its_slot() {
    let (db, mut native) = Db::running(spec(1, 4, 0), "").await;
    db.annotate(Kind::TidbCluster, DB, json!({SLOTS: "[1]"})).await;
    db.waits_for("needs the feature gate").await;
    db.annotate(Kind::TidbCluster, DB, json!({SLOTS: null})).await;
    native.stop().await;
    AdvancedSets::install(&db).await;
    let (_sets, mut controller) = (AdvancedSets::start(&db), db.start(GATE).await);
    converted(&db, &["db-pd", "db-tikv"]).await;
    silence(&controller).await;
    assert_eq!(db.site.stopped(), NONE);

    let edit = json!({"metadata": {"annotations": {SLOTS: "[1]"}}, "spec": {"tikv": {"replicas": 3}}});
    let flags = format!(
        "--controller-arg tidb-cluster={GATE} --controller-arg tidb-cluster=--tidb-discovery-image=windlass/tidb-cluster:test"
    );
    let planned = db.plan_and_patch(Kind::TidbCluster, DB, edit, &flags).await;
    db.gone(Kind::Pod, "db-tikv-1").await;
    db.settled().await;

    assert_eq!(planned.disruption(), ["remove db-tikv-1"]);
    assert_eq!(db.store("db-tikv-1").state, "Tombstone");
    assert!(is_set_aside(&db, "tikv-db-tikv-1").await);

    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    db.rolled_to("db-tikv-0", NEXT_VERSION).await;
    assert_eq!(db.site.stopped(), ["db-tikv-1", "db-tikv-3", "db-tikv-2", "db-tikv-0"]);

    controller.stop().await;
    let _without_the_gate = db.start("").await;
    db.waits_for("belongs to an Advanced StatefulSet").await;
    assert_eq!(db.names(Kind::StatefulSet).await, NONE);
}

#[tokio::test]
async fn a_lone_member_in_a_delete_slot_stays_until_its_successor_serves() {
    let db = Db::new(spec(1, 1, 1)).await;
    AdvancedSets::install(&db).await;
    let (_sets, controller) = (AdvancedSets::start(&db), db.bring_up(GATE).await);
    let successors = ["db-pd-1", "db-tidb-1"];
    successors.iter().for_each(|pod| db.site.leave_pending(pod));

    let slots =
        json!({"pd.tidb.pingcap.com/delete-slots": "[0]", "tidb.tidb.pingcap.com/delete-slots": "[0]"});
    db.annotate(Kind::TidbCluster, DB, slots).await;
    for pod in successors {
        db.pending(pod).await;
    }
    several_passes(&controller).await;
    assert_eq!(db.site.stopped(), NONE);

    successors.iter().for_each(|pod| db.site.mend(pod));
    for pod in ["db-pd-0", "db-tidb-0"] {
        db.gone(Kind::Pod, pod).await;
    }
    assert_eq!(db.members(), ["db-pd-1"]);
}

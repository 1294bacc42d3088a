//! Volumes: growing them, reclaiming them and replacing them.

use serde_json::json;
use windlass_e2e::{
    Kind,
    tidb::objects::{is_settled, merged, spec},
};

use super::db::{Db, NONE, silence};

async fn volume_of(db: &Db, claim: &str) -> String {
    db.get(Kind::Claim, claim).await["spec"]["volumeName"].as_str().unwrap().into()
}

#[tokio::test]
async fn volumes_grow_in_place_where_their_class_allows_and_never_shrink() {
    let (db, controller) =
        Db::running(merged(spec(1, 2, 0), json!({"pd": {"storageClassName": "fixed"}})), "").await;
    let size =
        async |claim| db.get(Kind::Claim, claim).await["spec"]["resources"]["requests"]["storage"].take();

    db.edit(json!({"pd": {"requests": {"storage": "2Gi"}}, "tikv": {"requests": {"storage": "2Gi"}}})).await;
    for claim in ["tikv-db-tikv-0", "tikv-db-tikv-1"] {
        db.until(Kind::Claim, claim, |claim| claim["status"]["capacity"]["storage"] == "2Gi").await;
    }
    db.until_status(|status| status["tikv"]["volumes"]["tikv"]["currentCapacity"] == "2Gi").await;
    db.edit(json!({"tikv": {"requests": {"storage": "1Gi"}}})).await;
    silence(&controller).await;

    assert_eq!([size("pd-db-pd-0").await, size("tikv-db-tikv-0").await], ["1Gi", "2Gi"]);
    assert!(is_settled(&db.cluster().await));
    assert_eq!(db.site.stopped(), NONE);
}

#[tokio::test]
async fn volumes_are_retained_but_for_those_of_removed_members_once_reclaiming_is_on() {
    let (db, controller) = Db::running(spec(1, 4, 0), "").await;
    let (kept, freed) = (volume_of(&db, "tikv-db-tikv-2").await, volume_of(&db, "tikv-db-tikv-3").await);
    db.edit(json!({"tikv": {"replicas": 3}})).await;
    db.settled().await;
    silence(&controller).await;
    assert_eq!(db.get(Kind::Volume, &freed).await["spec"]["persistentVolumeReclaimPolicy"], "Retain");

    db.edit(json!({"enablePVReclaim": true})).await;

    db.gone(Kind::Volume, &freed).await;
    assert_eq!(
        db.names(Kind::Claim).await,
        ["pd-db-pd-0", "tikv-db-tikv-0", "tikv-db-tikv-1", "tikv-db-tikv-2"]
    );
    assert_eq!(db.get(Kind::Volume, &kept).await["spec"]["persistentVolumeReclaimPolicy"], "Retain");
}

#[tokio::test]
async fn a_change_of_class_replaces_each_store_in_turn_beside_a_spare() {
    let (db, _controller) = Db::running(merged(spec(1, 3, 0), json!({"enablePVCReplace": true})), "").await;
    let old = db.view().stores;

    db.edit(json!({"tikv": {"storageClassName": "fixed"}})).await;

    for ordinal in (0..3).rev() {
        let claim = format!("tikv-db-tikv-{ordinal}");
        db.until(Kind::Claim, &claim, |claim| claim["spec"]["storageClassName"] == "fixed").await;
    }
    db.until_status(|status| status["tikv"]["volReplaceInProgress"] != true).await;
    db.settled().await;
    db.no_evictions().await;
    let up: Vec<_> = db.view().stores.into_iter().filter(|store| store.state != "Tombstone").collect();
    assert!(up.len() == 3 && up.iter().all(|store| old.iter().all(|old| old.id != store.id)), "{up:?}");
}

//! The stamp that upstream's pod webhook relies on.

use serde_json::Value;
use windlass_e2e::{Kind, objects::annotation, tidb::objects::spec};

use super::db::{Db, NONE, several_passes};

#[tokio::test]
async fn sets_are_stamped_only_when_the_flag_asks_and_no_pod_restarts() {
    let is_stamped = |set: &Value| !annotation(set, "tidb.pingcap.com/sync-timestamp").is_empty();
    let (db, mut by_default) = Db::running(spec(1, 1, 0), "").await;
    several_passes(&by_default).await;
    assert!(!db.list(Kind::StatefulSet, "").await.iter().any(is_stamped));
    by_default.stop().await;

    let controller = db.start("--pod-webhook-enabled").await;
    db.until(Kind::StatefulSet, "db-pd", is_stamped).await;
    db.until(Kind::StatefulSet, "db-tikv", is_stamped).await;
    several_passes(&controller).await;

    assert!(db.list(Kind::StatefulSet, "").await.iter().all(is_stamped));
    assert_eq!(db.site.stopped(), NONE);
}

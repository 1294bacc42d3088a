//! The cluster's half of a point-in-time restore. The tests write the Restores' status themselves.

use serde_json::{Value, json};
use windlass_e2e::{
    Fault, Kind, install_crds,
    tidb::objects::{merged, spec},
};

use super::db::{DB, Db, NONE, on, several_passes, silence};

const OFF: &str = "ratio-threshold = -1.0";
const OWN: &str = "ratio-threshold = 1.5";

async fn cluster(strategy: &str) -> Db {
    let own = json!({"configUpdateStrategy": strategy, "tikv": {"config": format!("[gc]\n{OWN}")}});
    let db = Db::new(merged(spec(1, 1, 0), own)).await;
    install_crds("backup", &db.kubeconfig).unwrap();
    db
}

async fn begin_restore(db: &Db) {
    let spec = json!({"restoreMode": "pitr", "br": {"cluster": DB}});
    db.create(Kind::Restore, json!({"metadata": {"name": "back"}, "spec": spec})).await;
}

async fn mounted(db: &Db) -> String {
    let pod = db.get(Kind::Pod, "db-tikv-0").await;
    let mut volumes = pod["spec"]["volumes"].as_array().unwrap().iter();
    volumes.find_map(|volume| volume["configMap"]["name"].as_str()).unwrap().into()
}

fn has(setting: &str) -> impl Fn(&Value) -> bool {
    move |config_map| config_map["data"]["config-file"].as_str().is_some_and(|file| file.contains(setting))
}

/// <https://github.com/pingcap/tidb-operator/pull/6267>
#[tokio::test]
async fn a_tikv_that_restarts_during_a_point_in_time_restore_keeps_gc_off() {
    let db = cluster("RollingUpdate").await;
    let controller = db.bring_up("").await;
    let (name, pod) = (mounted(&db).await, db.uid(Kind::Pod, "db-tikv-0").await);
    let template = async || db.get(Kind::StatefulSet, "db-tikv").await["spec"]["template"].take();
    let before = template().await;
    silence(&controller).await;

    begin_restore(&db).await;
    db.until(Kind::ConfigMap, &name, has(OFF)).await;
    silence(&controller).await;
    assert_eq!(db.site.stopped(), NONE);

    db.excuse(&["db-tikv-0"]);
    db.delete(Kind::Pod, "db-tikv-0").await;
    db.until(Kind::Pod, "db-tikv-0", |new| new.is_object() && new["metadata"]["uid"] != pod).await;
    db.until_servers("TiKV has restarted", |view| view.servers.iter().any(|server| server.starts == 2)).await;
    db.settled().await;
    assert!(has(OFF)(&db.get(Kind::ConfigMap, &mounted(&db).await).await));

    let complete = json!({"status": {"conditions": [{"type": "Complete", "status": "True"}]}});
    db.patch(Kind::Restore, "back", complete).await;
    let after = db.until(Kind::ConfigMap, &name, has(OWN)).await;
    silence(&controller).await;
    assert_eq!((&after["data"]["config-file-overlay"], template().await), (&Value::Null, before));
}

/// Tests share an API server and its CRDs, so the proxy gives the answers of one that has none, or refuses.
#[tokio::test]
async fn restores_that_are_served_late_or_forbidden_hold_nothing_up() {
    let db = cluster("InPlace").await;
    let start_with = async |refusal| {
        let proxy = db.proxy().await;
        proxy.inject(on("GET", "/restores", Fault::Refuse(refusal)));
        db.start_behind(proxy, "").await
    };

    let mut without_crd = start_with(404).await;
    db.settled().await;
    without_crd.proxy.heal().await;
    begin_restore(&db).await;
    db.until(Kind::ConfigMap, "db-tikv", has(OFF)).await;
    without_crd.stop().await;

    db.delete(Kind::Restore, "back").await;
    let forbidden = start_with(403).await;
    forbidden.logged("cannot list this kind").await;
    several_passes(&forbidden).await;
    assert!(has(OFF)(&db.get(Kind::ConfigMap, "db-tikv").await));

    forbidden.proxy.heal().await;
    db.until(Kind::ConfigMap, "db-tikv", has(OWN)).await;
    assert_eq!(db.site.stopped(), NONE);
}

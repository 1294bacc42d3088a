//! Configs, the ConfigMaps that carry them, TLS, and specs that are wrong.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind, eventually,
    objects::condition,
    tidb::objects::{NEXT_VERSION, is_settled, merged, spec},
};

use super::db::{DB, Db, NONE, several_passes, silence};

fn log_level(level: &str) -> Value {
    json!({"tikv": {"config": {"log": {"level": level}}}})
}

fn mounted_config(set_or_pod_spec: &Value) -> String {
    let volumes = set_or_pod_spec["volumes"].as_array().into_iter().flatten();
    volumes.filter_map(|volume| volume["configMap"]["name"].as_str()).next().unwrap_or_default().into()
}

async fn tikv_config(db: &Db) -> String {
    mounted_config(&db.get(Kind::StatefulSet, "db-tikv").await["spec"]["template"]["spec"])
}

async fn refused(db: &Db, name: &str) -> String {
    let cluster = db
        .until(Kind::TidbCluster, name, |cluster| condition(cluster, "Ready")["reason"] == "FailedValidation")
        .await;
    assert_eq!(condition(&cluster, "Ready")["status"], "False");
    condition(&cluster, "Ready")["message"].as_str().unwrap().into()
}

/// <https://github.com/pingcap/tidb-operator/issues/5741>
#[tokio::test]
async fn each_change_of_config_rolls_and_leaves_no_config_map_behind() {
    let (db, _controller) =
        Db::running(merged(spec(1, 1, 0), json!({"configUpdateStrategy": "RollingUpdate"})), "").await;

    for (level, starts) in [("warn", 2), ("error", 3)] {
        db.edit(log_level(level)).await;
        db.until_servers("TiKV has restarted", |view| {
            view.servers.iter().any(|server| server.starts == starts)
        })
        .await;
        db.settled().await;
    }

    let in_use = tikv_config(&db).await;
    assert!(
        db.get(Kind::ConfigMap, &in_use).await["data"]["config-file"].as_str().unwrap().contains("error")
    );
    eventually("the other ConfigMaps to go", async || {
        let names = db.names(Kind::ConfigMap).await;
        names.iter().filter(|name| name.starts_with("db-tikv")).eq([&in_use]).then_some(())
    })
    .await;
    assert_eq!(db.site.stopped(), ["db-tikv-0", "db-tikv-0"]);
}

/// <https://github.com/pingcap/tidb-operator/issues/5601>
#[tokio::test]
async fn a_hashed_config_map_keeps_its_name_through_an_edit_in_place_and_a_resize() {
    let (db, controller) =
        Db::running(merged(spec(1, 1, 0), json!({"configUpdateStrategy": "RollingUpdate"})), "").await;
    let (hashed, set) = (tikv_config(&db).await, db.uid(Kind::StatefulSet, "db-tikv").await);
    assert!(hashed.starts_with("db-tikv-"));

    db.edit(merged(log_level("warn"), json!({"configUpdateStrategy": "InPlace"}))).await;
    db.until(Kind::ConfigMap, &hashed, |map| map["data"]["config-file"].to_string().contains("warn")).await;
    db.edit(json!({"tikv": {"requests": {"storage": "2Gi"}}})).await;
    db.until(Kind::StatefulSet, "db-tikv", |new| new.is_object() && new["metadata"]["uid"] != set).await;
    db.until(Kind::Claim, "tikv-db-tikv-0", |claim| claim["status"]["capacity"]["storage"] == "2Gi").await;
    silence(&controller).await;

    assert!(is_settled(&db.cluster().await));
    assert_eq!(tikv_config(&db).await, hashed);
    assert_eq!(db.site.stopped(), NONE);
}

/// <https://github.com/pingcap/tidb-operator/issues/3882>
#[tokio::test]
async fn a_cluster_with_unparsable_toml_harms_only_itself() {
    let db = Db::new(spec(1, 1, 0)).await;
    db.add_cluster("broken", merged(spec(1, 1, 0), json!({"tikv": {"config": "[log\nlevel = "}}))).await;

    let controller = db.bring_up("").await;

    assert!(refused(&db, "broken").await.contains("spec.tikv.config"));
    assert!(db.event("broken", "FailedValidation").await.contains("spec.tikv.config"));
    assert_eq!(db.list(Kind::Service, "app.kubernetes.io/instance=broken").await, [Value::Null; 0]);
    silence(&controller).await;
}

#[tokio::test]
async fn an_invalid_spec_shows_in_ready_and_touches_nothing() {
    let (db, controller) = Db::running(spec(1, 1, 0), "").await;
    silence(&controller).await;
    let others = || {
        controller.proxy.changes_where(|seen| seen.write.is_some() && !seen.path.contains("/tidbclusters/"))
    };
    let before = others();

    db.edit(json!({"version": NEXT_VERSION, "pd": {"replicas": 3}, "tikv": {"requests": {"storage": null}}}))
        .await;
    assert!(refused(&db, DB).await.contains("spec.tikv.requests"));
    several_passes(&controller).await;
    assert_eq!(others(), before);

    db.edit(spec(1, 1, 0)).await;
    db.settled().await;
    assert_eq!(db.site.stopped(), NONE);
}

/// <https://github.com/pingcap/tidb-operator/issues/4298>
#[tokio::test]
async fn with_tls_the_servers_see_the_client_certificate_and_the_spec_stays_as_written() {
    let db = Db::new(merged(spec(1, 2, 1), json!({"tlsCluster": {"enabled": true}}))).await;
    db.demand_tls(DB).await;
    let written = db.cluster().await["spec"].take();

    let _controller = db.bring_up("").await;

    let config = db.get(Kind::ConfigMap, &tikv_config(&db).await).await["data"]["config-file"].to_string();
    assert!(config.contains("/var/lib/tikv-tls/tls.crt"), "{config}");
    assert_eq!(db.cluster().await["spec"], written);
    // This needs each store's own metrics.
    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    db.rolled_to("db-tikv", NEXT_VERSION).await;
}

//! TidbClusterAutoScalers, beside the cluster controller that runs their groups.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind, eventually,
    objects::wait,
    tidb::objects::{is_settled, name, spec},
};

use super::db::{DB, Db};

const GATE: &str = "--features=AutoScaling=true";

fn advise(db: &Db, count: u32) {
    let plan =
        json!({"component": "tikv", "count": count, "resource_type": "small", "labels": {"group": "hot"}});
    db.model(|model, _| model.autoscaling_plans = vec![plan]);
}

async fn is_held_by(db: &Db, reason: &str) {
    db.until(Kind::TidbAutoScaler, "load", |scaler| wait(scaler, "tidb-autoscaler")["reason"] == reason)
        .await;
}

#[tokio::test]
async fn a_group_that_pd_advises_joins_cools_down_and_is_emptied_before_it_goes() {
    let (db, _controller) = Db::running(spec(1, 3, 0), GATE).await;
    let tikv = json!({
        "resources": {"small": {"cpu": "500m", "memory": "1Gi", "storage": "2Gi", "count": 2}},
        "rules": {"cpu": {"max_threshold": 0.8}},
    });
    advise(&db, 5);

    let scaler = json!({"metadata": {"name": "load"}, "spec": {"cluster": {"name": DB}, "tikv": tikv}});
    db.create(Kind::TidbAutoScaler, scaler).await;

    let groups = async || db.list(Kind::TidbCluster, "tidb.pingcap.com/auto-instance=load").await.pop();
    let group = eventually("a group", groups).await;
    let (group, spec) = (name(&group), &group["spec"]);
    assert_eq!(
        (&spec["tikv"]["replicas"], &spec["cluster"]["name"], &spec["pd"]),
        (&json!(2), &json!(DB), &Value::Null)
    );
    db.until(Kind::TidbCluster, group, is_settled).await;
    let stores = [0, 1].map(|ordinal| format!("{group}-tikv-{ordinal}"));
    db.until_store(&stores[1], "holds regions", |store| store.regions > 0).await;

    db.model(|model, _| model.autoscaling_plans.clear());
    is_held_by(&db, "NoAdvice").await;
    advise(&db, 1);
    is_held_by(&db, "CoolingDown").await;
    assert_eq!(db.get(Kind::TidbCluster, group).await["spec"]["tikv"]["replicas"], 2);
    db.patch(Kind::TidbAutoScaler, "load", json!({"spec": {"tikv": {"scaleInIntervalSeconds": 1}}})).await;
    db.gone(Kind::Pod, &stores[1]).await;

    db.delete(Kind::TidbAutoScaler, "load").await;
    db.gone(Kind::TidbAutoScaler, "load").await;

    assert_eq!(db.names(Kind::TidbCluster).await, [DB]);
    assert_eq!(stores.map(|pod| db.store(&pod).state), ["Tombstone"; 2]);
}

#[tokio::test]
async fn an_outside_service_sizes_a_group_of_sql_servers_and_its_silence_changes_nothing() {
    let (db, _controller) = Db::running(spec(1, 3, 1), GATE).await;
    let advice =
        |count: u32| json!({"name": DB, "namespace": db.name, "type": "tidb", "recommendedReplicas": count});
    db.servers.play("advisor.test", Some(advice(9)));
    let external =
        json!({"endpoint": {"host": "advisor.test", "port": 8080, "path": "/size"}, "maxReplicas": 2});
    let spec = json!({"cluster": {"name": DB}, "tidb": {"external": external, "scaleInIntervalSeconds": 0}});

    db.create(Kind::TidbAutoScaler, json!({"metadata": {"name": "load"}, "spec": spec})).await;

    let group = db.until(Kind::TidbCluster, "db-tidb-external", is_settled).await;
    assert_eq!(group["spec"]["tidb"]["replicas"], 2);

    db.servers.play("advisor.test", None);
    is_held_by(&db, "NoAdvice").await;
    assert_eq!(db.get(Kind::TidbCluster, "db-tidb-external").await["spec"], group["spec"]);

    db.servers.play("advisor.test", Some(advice(0)));
    db.gone(Kind::TidbCluster, "db-tidb-external").await;
}

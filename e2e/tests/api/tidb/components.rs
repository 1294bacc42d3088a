//! The other components, clusters that join another, suspension, and topology labels.

use serde_json::{Value, json};
use windlass_e2e::{
    Kind,
    tidb::objects::{NEXT_VERSION, entries, is_settled, merged, spec},
};

use super::db::{DB, Db, NONE, pump, silence, ticdc, tiflash};

#[tokio::test]
async fn ticdc_hands_over_its_tables_before_a_restart_or_a_removal() {
    let (db, controller) = Db::running(merged(spec(1, 1, 0), ticdc(2)), "").await;

    db.edit(json!({"ticdc": {"version": NEXT_VERSION}})).await;
    db.rolled_to("db-ticdc", NEXT_VERSION).await;
    db.edit(ticdc(1)).await;
    db.settled().await;

    assert_eq!(db.site.stopped(), ["db-ticdc-1", "db-ticdc-0", "db-ticdc-1"]);
    assert!(controller.proxy.writes().iter().any(|write| write.ends_with("/captures/drain")));
}

#[tokio::test]
async fn pump_and_tiflash_go_offline_before_their_pods_are_removed() {
    let (db, controller) =
        Db::running([pump(2), tiflash(2)].into_iter().fold(spec(1, 3, 0), merged), "").await;

    db.edit(merged(pump(1), tiflash(1))).await;

    db.until(Kind::StatefulSet, "db-pump", |set| set["spec"]["replicas"] == 1).await;
    assert!(
        controller
            .proxy
            .writes()
            .iter()
            .any(|write| write.starts_with("PUT db-pump-1") && write.ends_with("/close"))
    );
    db.until(Kind::StatefulSet, "db-tiflash", |set| set["spec"]["replicas"] == 1).await;
    assert_eq!(db.store("db-tiflash-1").state, "Tombstone");
    let status = db.settled().await["status"].take();
    let states: Vec<_> =
        status["pump"]["members"].as_array().unwrap().iter().map(|member| &member["state"]).collect();
    assert_eq!(states, ["online", "offline"]);
}

#[tokio::test]
async fn a_microservice_hands_over_its_primary_in_an_upgrade() {
    let service =
        |name, replicas| json!({"name": name, "baseImage": "pingcap/pd", "replicas": replicas, "config": {}});
    let services = [service("tso", 2), service("scheduling", 1)];
    let (db, controller) =
        Db::running(merged(spec(1, 1, 0), json!({"pd": {"mode": "ms"}, "pdms": services})), "").await;
    db.until_status(|status| {
        status["pdms"]["tso"]["members"].as_array().is_some_and(|members| members.len() == 2)
    })
    .await;

    db.edit(json!({"version": NEXT_VERSION})).await;

    db.rolled_to("db", NEXT_VERSION).await;
    assert_eq!(db.site.stopped().len(), 5);
    assert!(controller.proxy.writes().iter().any(|write| write.ends_with("/tso/api/v1/primary/transfer")));
}

#[tokio::test]
async fn a_cluster_that_joins_another_looks_after_its_own_stores_alone() {
    let (db, _controller) = Db::running(spec(1, 3, 0), "").await;
    let count = |cluster: &Value, stores: &str| entries(&cluster["status"]["tikv"][stores]).len();

    db.add_cluster("guest", merged(spec(0, 1, 1), json!({"cluster": {"name": DB}}))).await;

    let guest = db.until(Kind::TidbCluster, "guest", is_settled).await;
    let host = db.until(Kind::TidbCluster, DB, |host| count(host, "peerStores") == 1).await;
    assert_eq!([count(&guest, "stores"), count(&guest, "peerStores"), count(&host, "stores")], [1, 3, 3]);

    db.patch(Kind::TidbCluster, "guest", json!({"spec": {"tidb": {"replicas": 0}, "tikv": {"replicas": 0}}}))
        .await;
    db.gone(Kind::Pod, "guest-tikv-0").await;
    assert_eq!(db.store("guest-tikv-0").state, "Tombstone");
    assert!(db.site.stopped().iter().all(|pod| pod.starts_with("guest")));
}

#[tokio::test]
async fn a_suspended_cluster_stops_from_the_top_down_and_resumes_on_its_data() {
    let (db, controller) = Db::running(spec(1, 1, 1), "").await;
    let (id, services) = (db.cluster().await["status"]["clusterID"].take(), db.names(Kind::Service).await);

    db.edit(json!({"suspendAction": {"suspendStatefulSet": true}})).await;
    db.gone(Kind::StatefulSet, "db-pd").await;
    silence(&controller).await;
    assert_eq!(db.site.stopped(), ["db-tidb-0", "db-tikv-0", "db-pd-0"]);
    assert_eq!(db.cluster().await["status"]["pd"]["phase"], "Suspend");
    assert_eq!(db.names(Kind::Service).await, services);

    db.edit(json!({"suspendAction": null})).await;
    assert_eq!(db.settled().await["status"]["clusterID"], id);
    assert_eq!(db.view().stores.len(), 1);
}

#[tokio::test]
async fn stores_and_tidb_get_the_location_of_their_node_once() {
    let topology = json!({"pd": {"config": {"replication": {"location-labels": ["zone", "host"]}}}});
    let (db, controller) = Db::running(merged(spec(1, 2, 1), topology), "").await;
    silence(&controller).await;

    for pod in ["db-tikv-0", "db-tikv-1"] {
        let node = db.node_of(pod).await;
        assert_eq!(json!(db.store(pod).labels), json!({"host": node, "zone": node[node.len() - 1..]}));
    }
    let tidb = db.view().servers.into_iter().find(|server| server.host.starts_with("db-tidb-0")).unwrap();
    assert_eq!(tidb.labels["host"], db.node_of("db-tidb-0").await);
}

#[tokio::test]
async fn a_microservice_stays_until_pd_has_restarted_in_its_new_mode() {
    let tso = json!({"name": "tso", "baseImage": "pingcap/pd", "replicas": 1, "config": {}});
    let (db, _controller) =
        Db::running(merged(spec(1, 0, 0), json!({"pd": {"mode": "ms"}, "pdms": [tso]})), "").await;
    db.until_status(|status| status["pdms"]["tso"]["synced"] == true).await;

    db.edit(json!({"pd": {"mode": ""}})).await;
    db.waits_for("stays until PD has restarted").await;
    assert_eq!(db.site.stopped(), NONE);

    db.edit(json!({"version": NEXT_VERSION})).await;
    db.gone(Kind::Pod, "db-tso-0").await;
    assert_eq!(db.site.stopped()[0], "db-pd-0");
}

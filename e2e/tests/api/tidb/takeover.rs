//! Taking over a cluster that upstream's manager made, and staying out of that manager's way.

use kube::api::PostParams;
use serde_json::{Map, Value, json};
use windlass_e2e::{
    Kind,
    tidb::objects::{NEXT_VERSION, is_ready, is_settled, merged, name, spec},
};

use super::db::{DB, Db, NONE, pump, silence, ticdc, tiflash};

const LAST_APPLIED: &str = "pingcap.com/last-applied-configuration";

/// A running cluster with the children in `takeover.yaml`, which no controller of ours has seen.
async fn made_by_upstream() -> Db {
    let more = json!({
        "configUpdateStrategy": "RollingUpdate",
        "tikv": {"config": "[log]\n  level = \"warn\"\n"},
        "tidb": {"service": {"type": "ClusterIP"}},
    });
    let db = Db::new([tiflash(1), ticdc(1), pump(1), more].into_iter().fold(spec(1, 3, 1), merged)).await;
    let cluster = db.cluster().await;
    let children: Map<_, _> =
        serde_saphyr::from_str(&include_str!("takeover.yaml").replace("$NS", &db.name)).unwrap();
    for (component, children) in &children {
        create_children(&db, &cluster, component, children).await;
    }
    db.until_servers("all run, with their copies", |view| {
        view.servers.len() == 8 && view.stores.iter().all(|store| store.state == "Up" && store.regions == 60)
    })
    .await;
    db
}

/// Under upstream's name, by which the fields that it set are told from those of others.
async fn create(db: &Db, kind: Kind, mut object: Value) {
    object["kind"] = json!(format!("{kind:?}"));
    object["apiVersion"] = json!(if kind == Kind::StatefulSet { "apps/v1" } else { "v1" });
    let params = PostParams { field_manager: Some("tidb-controller-manager".into()), dry_run: false };
    db.api(kind).create(&params, &serde_json::from_value(object).unwrap()).await.unwrap();
}

async fn create_children(db: &Db, cluster: &Value, component: &str, children: &Value) {
    let labels = [
        ("name", "tidb-cluster"),
        ("managed-by", "tidb-operator"),
        ("instance", DB),
        ("component", component),
    ];
    let labels: Map<_, _> =
        labels.into_iter().map(|(key, value)| (format!("app.kubernetes.io/{key}"), json!(value))).collect();
    let owner = json!({
        "apiVersion": "pingcap.com/v1alpha1", "kind": "TidbCluster", "name": DB, "uid": cluster["metadata"]["uid"],
        "controller": true, "blockOwnerDeletion": true,
    });
    let child =
        |name: &str| json!({"metadata": {"name": name, "labels": labels, "ownerReferences": [owner]}});
    let applied =
        |spec: Value| json!({"metadata": {"annotations": {LAST_APPLIED: spec.to_string()}}, "spec": spec});

    let mut headless = "";
    for (name, spec) in children["services"].as_object().unwrap() {
        let (mut service, mut spec) = (child(name), merged(json!({"selector": labels}), spec.clone()));
        for port in spec["ports"].as_array_mut().unwrap() {
            (port["protocol"], port["targetPort"]) = (json!("TCP"), port["port"].clone());
        }
        let is_headless = spec["clusterIP"] == "None";
        if is_headless {
            (headless, spec["publishNotReadyAddresses"]) = (name, json!(true));
        }
        if ["pd", "tikv", "tidb"].contains(&component) {
            service["metadata"]["labels"]["app.kubernetes.io/used-by"] =
                json!(if is_headless { "peer" } else { "end-user" });
        }
        create(db, Kind::Service, merged(service, applied(spec))).await;
    }
    if let Some(name) = children["configMap"]["name"].as_str() {
        create(db, Kind::ConfigMap, merged(child(name), json!({"data": children["configMap"]["data"]})))
            .await;
    }

    let replicas = &cluster["spec"][component]["replicas"];
    let mut annotations = json!({"prometheus.io/scrape": "true", "prometheus.io/path": "/metrics"});
    annotations["prometheus.io/port"] = children["scrapePort"].clone();
    annotations
        .as_object_mut()
        .unwrap()
        .extend(children["annotations"].as_object().cloned().unwrap_or_default());
    let storage = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = |name| json!({"metadata": {"name": name}, "spec": storage});
    let mut set = json!({
        "replicas": replicas,
        "serviceName": headless,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels, "annotations": annotations}, "spec": children["pod"]},
        "volumeClaimTemplates": Vec::from_iter(children["claim"].as_str().map(claim)),
    });
    if component != "pump" {
        set["podManagementPolicy"] = json!("Parallel");
        set["updateStrategy"] = json!({"type": "RollingUpdate", "rollingUpdate": {"partition": replicas}});
    }
    create(db, Kind::StatefulSet, merged(child(&format!("db-{component}")), applied(set))).await;
}

/// All that would restart a pod or disturb a client if it changed, by name.
async fn what_runs(db: &Db) -> Map<String, Value> {
    let mut parts = Map::new();
    for (kind, part) in
        [(Kind::StatefulSet, "/spec/template"), (Kind::ConfigMap, "/data"), (Kind::Service, "/spec")]
    {
        for object in db.list(kind, "app.kubernetes.io/component!=discovery").await {
            parts.insert(format!("{kind:?} {}", name(&object)), object.pointer(part).unwrap().clone());
        }
    }
    parts
}

async fn assert_unchanged(db: &Db, before: &Map<String, Value>) {
    let after = what_runs(db).await;
    assert_eq!(Vec::from_iter(after.keys()), Vec::from_iter(before.keys()));
    before.iter().for_each(|(name, part)| assert_eq!(&after[name], part, "{name}"));
}

/// Changes TiKV's StatefulSet as upstream does, with its record of what it applied.
async fn apply_to_tikv(db: &Db, change: impl Fn(&mut Value)) {
    let set = db.get(Kind::StatefulSet, "db-tikv").await;
    let mut spec =
        serde_json::from_str(set["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap()).unwrap();
    change(&mut spec);
    let mutable = json!({"template": spec["template"], "updateStrategy": spec["updateStrategy"]});
    let patch = json!({"metadata": {"annotations": {LAST_APPLIED: spec.to_string()}}, "spec": mutable});
    db.patch(Kind::StatefulSet, "db-tikv", patch).await;
}

async fn evict_leaders(db: &Db, pod: &str) {
    db.ask_pd(
        "POST",
        "/pd/api/v1/schedulers",
        json!({"name": "evict-leader-scheduler", "store_id": db.store(pod).id}),
    );
    db.annotate(Kind::Pod, pod, json!({"evictLeaderBeginTime": jiff::Timestamp::now()})).await;
    db.until_store(pod, "leads nothing", |store| store.leaders == 0).await;
}

#[tokio::test]
async fn a_takeover_changes_no_pod_template_config_or_service() {
    let db = made_by_upstream().await;
    let before = what_runs(&db).await;
    let check = db.windlass(&format!("takeover check -o json -n {}", db.name), "").await;
    assert_eq!(check.disruption(), NONE);
    assert!(check.names("update").contains(&"db-tikv".into()), "{check:#?}");

    let mut first = db.start("").await;
    silence(&first).await;
    first.stop().await;
    let second = db.start("").await;
    silence(&second).await;

    assert!(is_settled(&db.cluster().await));
    assert_unchanged(&db, &before).await;
    assert_eq!(db.site.stopped(), NONE);
    assert_eq!(second.proxy.writes_and_events(), NONE);
}

#[tokio::test]
async fn an_edit_that_upstream_had_not_yet_applied_restarts_that_component_alone() {
    let db = made_by_upstream().await;
    db.edit(json!({"tidb": {"version": NEXT_VERSION}})).await;
    let check = db.windlass(&format!("takeover check -o json -n {}", db.name), "").await;
    assert_eq!((check.code, check.disruption()), (1, vec!["restart db-tidb-0".into()]));

    let controller = db.start("").await;

    db.rolled_to("db-tidb", NEXT_VERSION).await;
    silence(&controller).await;
    assert_eq!(db.site.stopped(), ["db-tidb-0"]);
}

#[tokio::test]
async fn an_upgrade_that_upstream_left_halfway_is_finished_on_its_template() {
    let db = made_by_upstream().await;
    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    apply_to_tikv(&db, |spec| {
        spec["template"]["spec"]["containers"][0]["image"] = json!(format!("pingcap/tikv:{NEXT_VERSION}"))
    })
    .await;
    evict_leaders(&db, "db-tikv-2").await;
    apply_to_tikv(&db, |spec| spec["updateStrategy"]["rollingUpdate"]["partition"] = json!(2)).await;
    db.until(Kind::Pod, "db-tikv-2", |pod| is_ready(pod) && pod["spec"].to_string().contains(NEXT_VERSION))
        .await;
    // Upstream stopped before it could lift this store's eviction.
    let store = db.store("db-tikv-2");
    let record = json!({
        "id": store.id.to_string(), "podName": "db-tikv-2", "ip": store.host, "state": "Up",
        "leaderCount": 0, "leaderCountBeforeUpgrade": 20,
    });
    let status = json!({"tikv": {"phase": "Upgrade", "stores": {store.id.to_string(): record}}});
    db.patch(Kind::TidbCluster, DB, json!({"status": status})).await;
    let before = what_runs(&db).await;

    let _controller = db.start("").await;

    db.rolled_to("db-tikv", NEXT_VERSION).await;
    assert_unchanged(&db, &before).await;
    assert_eq!(db.site.stopped(), ["db-tikv-2", "db-tikv-1", "db-tikv-0"]);
}

#[tokio::test]
async fn nothing_is_written_while_upstream_holds_its_lock_in_either_form() {
    const LOCK: &str = "tidb-controller-manager-prod";
    for kind in [Kind::Lease, Kind::Endpoints] {
        let db = Db::new(spec(1, 0, 0)).await;
        db.create(
            kind,
            merged(crate::election::held_by(kind, "upstream-1"), json!({"metadata": {"name": LOCK}})),
        )
        .await;

        let controller = db.start("--helm-release=prod").await;
        controller.logged("upstream-1").await;
        controller.ready().await;
        assert_eq!((controller.passes().await, controller.proxy.writes_and_events()), (0.0, vec![]));

        db.patch(kind, LOCK, crate::election::held_by(kind, "")).await;
        db.settled().await;
        assert!(db.get(kind, LOCK).await.to_string().contains("windlass"));
    }
}

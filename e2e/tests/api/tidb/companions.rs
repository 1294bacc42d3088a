//! Taking over the DM clusters, monitors and dashboards that upstream's manager made.

use serde_json::{Map, Value, json};
use windlass_e2e::{
    Admin, Kind,
    cli::windlass,
    objects::annotation,
    tidb::objects::{VERSION, dm_spec, merged, monitor_spec, spec},
};

use super::{
    db::{DB, NONE},
    monitors::{PROGRAM, add, server},
};

/// Returns the templates, by their sets' names.
async fn made_by_upstream(admin: &Admin) -> Map<String, Value> {
    let (clusters, storage) = (json!([{"name": DB}]), json!({"storage": "1Gi"}));
    let profiler = json!({"clusters": clusters, "ngMonitoring": {"version": VERSION, "requests": storage}});
    add(admin, Kind::TidbCluster, DB, spec(1, 1, 1)).await;
    let owners = [
        add(admin, Kind::DmCluster, DB, dm_spec(1, 1)).await,
        add(admin, Kind::TidbMonitor, "watch", monitor_spec()).await,
        add(admin, Kind::TidbNgMonitoring, "watch", profiler).await,
        add(admin, Kind::TidbDashboard, "watch", json!({"clusters": clusters, "requests": storage})).await,
    ];
    let mut sets: Map<_, _> =
        serde_saphyr::from_str(&include_str!("companions.yaml").replace("$NS", &admin.namespace)).unwrap();
    for (name, shape) in &mut sets {
        let owner = owners.iter().find(|owner| owner["kind"] == shape["owner"]).unwrap();
        let owner = json!({
            "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"],
            "controller": true,
        });
        shape["labels"]["managed-by"] = json!("tidb-operator");
        let labels = shape["labels"].as_object().unwrap().iter();
        let labels =
            Map::from_iter(labels.map(|(key, value)| (format!("app.kubernetes.io/{key}"), value.clone())));
        let child =
            |name: &Value| json!({"metadata": {"name": name, "labels": labels, "ownerReferences": [owner]}});
        if let Some(map) = shape.get("configMap") {
            admin.create(Kind::ConfigMap, merged(child(&map["name"]), json!({"data": map["data"]}))).await;
        }
        let volume = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": storage}});
        let claim = |name| json!({"metadata": {"name": name}, "spec": volume});
        let spec = json!({
            "serviceName": shape["service"],
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels, "annotations": shape["annotations"]}, "spec": shape["pod"]},
            "volumeClaimTemplates": Vec::from_iter(shape.get("claim").map(claim)),
        });
        let applied = json!({"metadata": {"annotations": {"pingcap.com/last-applied-configuration": spec.to_string()}}, "spec": spec});
        *shape =
            admin.create(Kind::StatefulSet, merged(child(&json!(name)), applied)).await["spec"]["template"]
                .take();
    }
    sets
}

/// The sets whose template a takeover changes.
async fn changed_by_takeover(admin: &Admin, before: Map<String, Value>) -> Vec<String> {
    let mut changed = Vec::new();
    for (name, template) in before {
        let set = admin
            .until(Kind::StatefulSet, &name, |set| !annotation(set, "windlass.dev/fingerprint").is_empty())
            .await;
        changed.extend((set["spec"]["template"] != template).then_some(name));
    }
    changed.sort();
    changed
}

#[tokio::test]
async fn a_takeover_changes_no_pod_template_but_for_an_edit_that_upstream_had_not_applied() {
    let server = server().await;
    server.create(Kind::Namespace, json!({"metadata": {"name": "edited"}})).await;
    let edited = server.in_namespace("edited");
    let (settled, pending) = (made_by_upstream(&server).await, made_by_upstream(&edited).await);
    edited.patch(Kind::TidbMonitor, "watch", json!({"spec": {"prometheus": {"retentionTime": "30d"}}})).await;
    edited.patch(Kind::TidbDashboard, "watch", json!({"spec": {"telemetry": false}})).await;

    let check = async |namespace: &str| {
        windlass(&server.kubeconfig, &format!("takeover check -o json -n {namespace}"), "").await
    };
    let said = check(&server.name).await;
    assert_eq!((said.disruption(), &said.json()["unservedKinds"]), (vec![], &json!([])));
    assert_eq!(check("edited").await.sorted("restart"), ["watch-monitor-0", "watch-tidb-dashboard-0"]);

    let _controllers =
        [server.deploy("dm-cluster", "replicas=1").await, server.deploy(PROGRAM, "replicas=1").await];

    assert_eq!(changed_by_takeover(&server, settled).await, NONE);
    assert_eq!(changed_by_takeover(&edited, pending).await, ["watch-monitor", "watch-tidb-dashboard"]);
}

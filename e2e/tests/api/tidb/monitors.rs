//! The tidb-monitoring controller, with its chart's flags and rights. No pod runs here.

use std::{fs, process::Command};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use windlass_cluster::{fetch_prometheus, process::Run};
use windlass_e2e::{
    Admin, Kind,
    cli::windlass,
    objects::wait,
    tidb::{
        objects::{NEXT_VERSION, dm_spec, merged, monitor_spec, spec},
        write_certificates,
    },
};

use super::db::{DB, NONE};
use crate::own_server::OwnServer;

pub const PROGRAM: &str = "tidb-monitoring";

pub async fn server() -> OwnServer {
    OwnServer::with_crds_of(&["tidb-cluster", "dm-cluster", PROGRAM]).await
}

pub async fn add(admin: &Admin, kind: Kind, name: &str, spec: Value) -> Value {
    admin.create(kind, json!({"metadata": {"name": name}, "spec": spec})).await
}

fn with_tls(spec: Value) -> Value {
    merged(spec, json!({"tlsCluster": {"enabled": true}}))
}

async fn add_certificate(admin: &Admin, secret: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    write_certificates(folder.path(), "DNS:db").unwrap();
    let read = |file| fs::read_to_string(folder.path().join(file)).unwrap();
    let data =
        json!({"ca.crt": read("ca.crt"), "tls.crt": read("client.crt"), "tls.key": read("client.key")});
    admin.create(Kind::Secret, json!({"metadata": {"name": secret}, "stringData": data})).await
}

/// Has promtool check a monitor's config as a pod would find it, beside the files of its Secret. Returns it.
async fn checked_config(admin: &Admin, monitor: &str) -> String {
    admin.until(Kind::StatefulSet, &format!("{monitor}-monitor"), Value::is_object).await;
    let folder = tempfile::tempdir().unwrap();
    let assets = admin.get(Kind::Secret, &format!("tidbmonitor-{monitor}-tls-assets")).await;
    for (file, data) in assets["data"].as_object().into_iter().flatten() {
        fs::write(folder.path().join(file), BASE64_STANDARD.decode(data.as_str().unwrap()).unwrap()).unwrap();
    }
    let config = admin.get(Kind::ConfigMap, &format!("{monitor}-monitor")).await;
    let config = config["data"]["prometheus.yml"].as_str().unwrap();
    let local = config.replace("/var/lib/cluster-assets-tls", folder.path().to_str().unwrap());
    fs::write(folder.path().join("prometheus.yml"), local.replace("$(SHARD)", "0")).unwrap();
    let mut promtool = Command::new(fetch_prometheus().unwrap().join("promtool"));
    promtool
        .args(["check", "config", "--lint-fatal", "prometheus.yml"])
        .current_dir(&folder)
        .read()
        .expect(monitor);
    config.into()
}

#[tokio::test]
async fn promtool_accepts_every_variant_of_the_config_and_no_password_is_in_one() {
    let server = server().await;
    let far = server.in_namespace("far");
    server.create(Kind::Namespace, json!({"metadata": {"name": "far"}})).await;
    add(&server, Kind::TidbCluster, DB, spec(1, 1, 1)).await;
    for admin in [&server, &far] as [&Admin; 2] {
        add(admin, Kind::TidbCluster, "safe", with_tls(spec(1, 1, 1))).await;
        add_certificate(admin, "safe-cluster-client-secret").await;
    }
    add(&server, Kind::DmCluster, "sync", with_tls(dm_spec(1, 1))).await;
    add_certificate(&server, "sync-dm-client-secret").await;
    let login = json!({"user": "o'hara", "password": "hunter2"});
    server.create(Kind::Secret, json!({"metadata": {"name": "login"}, "stringData": login})).await;
    let (controller, _kubeconfig) = server.deploy(PROGRAM, "replicas=1").await;

    let variants: Map<_, _> = serde_saphyr::from_str(include_str!("monitors.yaml")).unwrap();
    let mut configs = Map::new();
    for (name, more) in variants {
        let mut spec = monitor_spec();
        json_patch::merge(&mut spec, &more);
        add(&server, Kind::TidbMonitor, &name, spec).await;
        let config = checked_config(&server, &name).await;
        assert!(!config.contains("hunter2"), "{config}");
        configs.insert(name, serde_saphyr::from_str(&config).unwrap());
    }

    let jobs = ["plain", "tls", "dm"].map(|name| configs[name]["scrape_configs"].as_array().unwrap().len());
    assert_eq!(jobs, [12, 24, 2]);
    assert_eq!(configs["shards"]["global"]["external_labels"]["region"], "north: 'east'\n# up");
    assert_eq!(configs["remote"]["remote_write"][0]["basic_auth"]["username"], "o'hara");
    server.until(Kind::StatefulSet, "shards-monitor-shard-2", |set| set["spec"]["replicas"] == 2).await;

    let owner = json!({"apiVersion": "apps.pingcap.com/v1", "kind": "StatefulSet", "name": "odd-monitor", "uid": "1", "controller": true});
    let metadata = json!({"name": "odd-monitor-0", "ownerReferences": [owner]});
    server
        .create(
            Kind::Pod,
            json!({"metadata": metadata, "spec": {"containers": [{"name": "prometheus", "image": "p"}]}}),
        )
        .await;
    add(&server, Kind::TidbMonitor, "odd", monitor_spec()).await;
    server.until(Kind::TidbMonitor, "odd", |it| wait(it, "tidb-monitor")["reason"] == "SetNotOurs").await;
    assert!(server.get(Kind::StatefulSet, "odd-monitor").await.is_null());

    let role = format!("{}-far-monitor", server.name);
    assert!(server.get(Kind::ClusterRoleBinding, &role).await.is_object());
    server.delete(Kind::TidbMonitor, "far").await;
    server.until(Kind::TidbMonitor, "far", Value::is_null).await;
    assert!(server.get(Kind::ClusterRole, &role).await.is_null());
    assert!(!controller.log().contains("forbidden"), "{}", controller.log());
}

#[tokio::test]
async fn the_three_kinds_wait_for_what_they_name_follow_their_specs_and_restart_only_as_planned() {
    let server = server().await;
    let (controller, _kubeconfig) = server.deploy(PROGRAM, "clusterScoped=false,pollPeriod=1s").await;
    let grafana =
        json!({"baseImage": "grafana/grafana", "version": "11.6.0", "ingress": {"hosts": ["charts.test"]}});
    add(&server, Kind::TidbMonitor, "watch", merged(monitor_spec(), json!({"grafana": grafana}))).await;
    let (clusters, storage) = (json!([{"name": DB}]), json!({"storage": "1Gi"}));
    add(
        &server,
        Kind::TidbNgMonitoring,
        "watch",
        json!({"clusters": clusters, "ngMonitoring": {"requests": storage}}),
    )
    .await;
    add(&server, Kind::TidbDashboard, "watch", json!({"clusters": clusters, "requests": storage})).await;
    let all_wait_for = async |reason: &str| {
        let controllers = ["tidb-monitor", "tidb-ng-monitoring", "tidb-dashboard"];
        for (kind, name) in
            [Kind::TidbMonitor, Kind::TidbNgMonitoring, Kind::TidbDashboard].into_iter().zip(controllers)
        {
            server.until(kind, "watch", |it| wait(it, name)["reason"] == reason).await;
        }
    };

    all_wait_for("ClusterMissing").await;
    server
        .why(
            &format!("tidbdashboard/watch -n {}", server.name),
            &["TidbDashboard watch: ClusterMissing", "TidbCluster db: NotFound"],
        )
        .await;
    add(&server, Kind::TidbCluster, DB, with_tls(spec(1, 1, 1))).await;
    all_wait_for("SecretMissing").await;
    add_certificate(&server, "db-cluster-client-secret").await;
    all_wait_for("NotReady").await;

    server.until(Kind::TidbDashboard, "watch", |it| it["status"]["synced"] == true).await;
    server.until(Kind::TidbNgMonitoring, "watch", |it| it["status"]["ngMonitoring"]["synced"] == true).await;
    let ingress = server.get(Kind::Ingress, "watch-grafana").await;
    assert_eq!(ingress["spec"]["rules"][0]["host"], "charts.test");

    server.delete(Kind::Secret, "db-cluster-client-secret").await;
    let renewed = add_certificate(&server, "db-cluster-client-secret").await;
    server.until(Kind::Secret, "watch-tc-cluster-client-tls", |copy| copy["data"] == renewed["data"]).await;

    let plan = async |kind, name, spec: &Value| {
        let manifest = server.edited(kind, name, &json!({"spec": spec})).await;
        let said =
            windlass(&server.kubeconfig, &format!("plan -f - -o json -n {}", server.name), &manifest).await;
        Vec::from_iter(said.disruption().into_iter().filter(|effect| effect.contains("watch")))
    };
    let quiet = json!({"grafana": {"ingress": null}, "externalLabels": {"region": "north"}});
    assert_eq!(plan(Kind::TidbMonitor, "watch", &quiet).await, NONE);
    server.patch(Kind::TidbMonitor, "watch", json!({"spec": quiet})).await;
    server.until(Kind::Ingress, "watch-grafana", Value::is_null).await;
    assert_eq!(server.get(Kind::StatefulSet, "watch-monitor").await["metadata"]["generation"], 1);

    let loud = json!({"prometheus": {"retentionTime": "30d"}});
    assert_eq!(
        plan(Kind::TidbMonitor, "watch", &loud).await,
        ["restart watch-monitor-0", "delete-volume watch-monitor-0"]
    );
    server.patch(Kind::TidbMonitor, "watch", json!({"spec": loud})).await;
    server
        .until(Kind::StatefulSet, "watch-monitor", |set| set.to_string().contains("retention.time=30d"))
        .await;

    let upgrade = json!({"version": NEXT_VERSION});
    let planned = plan(Kind::TidbCluster, DB, &upgrade).await;
    assert_eq!(planned, ["restart watch-tidb-dashboard-0"], "it alone is told the version");
    server.patch(Kind::TidbCluster, DB, json!({"spec": upgrade})).await;
    server
        .until(Kind::StatefulSet, "watch-tidb-dashboard", |set| set.to_string().contains(NEXT_VERSION))
        .await;
    assert!(!controller.log().contains("forbidden"), "{}", controller.log());
}

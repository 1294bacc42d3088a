//! What `windlass` says of a TiDB cluster, against what then happens.

use serde_json::json;
use windlass_e2e::{
    Kind, Running,
    tidb::objects::{NEXT_VERSION, spec},
    workloads::objects::workload,
};

use super::db::{DB, Db};

#[tokio::test]
async fn the_members_that_were_planned_to_restart_and_go_do_so_and_only_the_planned_volume_is_deleted() {
    let (db, _controller) = Db::running(spec(1, 4, 2), "").await;
    // As the chart installs it. Without the image, the plan would have discovery restart too.
    let args =
        ["--tidb-discovery-image", "windlass/tidb-cluster:test", "--cluster-proxy=not taken from here"];
    let mut installed = workload("installed", json!({"replicas": 0}));
    installed["metadata"]["labels"] = json!({"app.kubernetes.io/part-of": "windlass"});
    installed["spec"]["template"]["spec"]["containers"] =
        json!([{"name": "tidb-cluster", "image": "i", "args": args}]);
    db.create(Kind::Deployment, installed).await;
    let claims = db.names(Kind::Claim).await;
    let edit = json!({"enablePVReclaim": true, "tikv": {"replicas": 3}, "tidb": {"version": NEXT_VERSION}});

    let planned = db.plan_and_edit(Kind::TidbCluster, DB, edit, "").await;
    db.rolled_to("db-tidb", NEXT_VERSION).await;
    db.gone(Kind::Claim, "tikv-db-tikv-3").await;

    assert_eq!(db.site.stopped(), [planned.names("remove"), planned.names("restart")].concat());
    let left = db.names(Kind::Claim).await;
    assert_eq!(
        Vec::from_iter(claims.into_iter().filter(|it| !left.contains(it))),
        planned.names("delete-volume")
    );
    assert!(planned.json()["forecasts"][0]["caveats"].to_string().contains("PD was not asked"));
}

#[tokio::test]
async fn a_request_on_a_pod_is_planned_to_restart_that_pod() {
    let (db, _controller) = Db::running(spec(1, 3, 0), "").await;
    let request = json!({"metadata": {"annotations": {"tidb.pingcap.com/evict-leader": "delete-pod"}}});
    let before = db.uid(Kind::Pod, "db-tikv-1").await;
    let image = "--controller-arg tidb-cluster=--tidb-discovery-image=windlass/tidb-cluster:test";

    let planned = db.plan_and_patch(Kind::Pod, "db-tikv-1", request, image).await;
    db.until(Kind::Pod, "db-tikv-1", |pod| pod.is_object() && pod["metadata"]["uid"] != before).await;
    db.settled().await;

    assert_eq!(planned.disruption(), ["restart db-tikv-1"]);
    assert_eq!(db.site.stopped(), ["db-tikv-1"]);
}

#[tokio::test]
async fn why_follows_a_drain_through_its_budget_to_the_store_that_is_down() {
    let (db, _controller) = Db::running(spec(1, 3, 0), "").await;
    db.site.crash("db-tikv-1");
    db.until(Kind::Budget, "db-tikv", |budget| budget["status"]["currentHealthy"] == 2).await;
    let mut drain = std::process::Command::new(windlass_e2e::binary("machine-config-drain"));
    drain.args(["--metrics-addr=127.0.0.1:0", "--leader-elect=false", "--resourcelock-namespace", &db.name]);
    // Not behind a proxy, which would show it only the pods that have the sandbox's label.
    let _drain =
        Running::start(drain.args(["--selector", &db.selector(), "--kubeconfig"]).arg(&db.kubeconfig));
    let node = db.node_of("db-tikv-2").await;

    db.annotate(Kind::Node, &node, json!({"machineconfiguration.openshift.io/desiredDrain": "drain-next"}))
        .await;

    let chain = [
        &format!("Node {node}: DisruptionBudget"),
        "PodDisruptionBudget db-tikv: Closed",
        "TidbCluster db: MemberUnavailable",
        "Pod db-tikv-1: CrashLoopBackOff",
    ];
    let found = db.why(&format!("node/{node}"), &chain).await;
    assert!(found["chain"][2]["message"].as_str().unwrap().contains("db-tikv-2 stays, as db-tikv-1"));
}

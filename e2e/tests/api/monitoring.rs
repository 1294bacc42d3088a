//! The monitoring chart's queries, against what the binaries export. `.ci/lint-monitoring` checks their logic.
//!
//! A family with no series prints nothing, so each program is first given a reason to report.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Command,
    time::{Duration, Instant},
};

use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;
use windlass_e2e::{
    Controller, Kind, Running, Sandbox,
    backup::BackupSandbox,
    binary,
    karmada::KarmadaSandbox,
    objects,
    workloads::{WorkloadsSandbox, objects::cloneset},
};
use windlass_machine_config_protocol::annotation::{DESIRED_DRAIN, DRAIN_STARTED};

const ALERTS: &str = include_str!("../../../charts/monitoring/alerts.yaml");
const DASHBOARD: &str = include_str!("../../../charts/monitoring/dashboard.json");

/// Prometheus makes these itself.
const BUILT_IN: &str = "up 1\nALERTS{alertname=\"\",alertstate=\"\"} 1\n";
/// The PodMonitor puts these on every series.
const TARGET_LABELS: [&str; 3] = ["job", "namespace", "node"];
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug)]
struct Query {
    metrics: Vec<String>,
    labels: Vec<String>,
}

/// The first group of each match.
fn captures(pattern: &Regex, text: &str) -> Vec<String> {
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

impl Query {
    /// Any word that is not known to be something else counts as a metric, so that none goes unchecked.
    fn parse(expression: &str) -> Self {
        let regex = |pattern| Regex::new(pattern).unwrap();
        let word = regex("(?:^|[^a-zA-Z0-9_:])([a-zA-Z_:][a-zA-Z0-9_:]*)");
        let lists = regex(r"(?:[ )](?:by|on|without|ignoring) \(|\{)([^)}]*)[)}]");
        let code = regex(r#""[^"]*"|\[[^\]]*\]"#).replace_all(expression, " ").into_owned();
        let labels = captures(&word, &captures(&lists, &code).join(" "));
        let without_calls = regex(r"[a-z_]+\(").replace_all(&code, " ").into_owned();
        let mut metrics = captures(&word, &lists.replace_all(&without_calls, " "));
        metrics
            .retain(|word| !["and", "or", "unless", "count", "max", "min", "sum"].contains(&word.as_str()));
        Self { metrics, labels }
    }

    /// Every `expr` in a rule file or a dashboard.
    fn all_in(value: &Value) -> Vec<Self> {
        match value {
            Value::Object(fields) => match fields.get("expr") {
                Some(expression) => vec![Self::parse(expression.as_str().unwrap())],
                None => fields.values().flat_map(Self::all_in).collect(),
            },
            Value::Array(items) => items.iter().flat_map(Self::all_in).collect(),
            _ => Vec::new(),
        }
    }
}

/// The metrics and labels that `queries` use and `scraped` lacks.
fn missing(queries: &[Query], scraped: &str) -> BTreeSet<String> {
    let label = Regex::new(r#"[{,]([a-zA-Z0-9_]+)=""#).unwrap();
    let mut exported = BTreeMap::<&str, BTreeSet<String>>::new();
    for line in BUILT_IN.lines().chain(scraped.lines()).filter(|line| !line.starts_with('#')) {
        exported.entry(line.split(['{', ' ']).next().unwrap()).or_default().extend(captures(&label, line));
    }
    let lacks = |Query { metrics, labels }: &Query| {
        let absent =
            Vec::from_iter(metrics.iter().filter(|name| !exported.contains_key(name.as_str())).cloned());
        if !absent.is_empty() {
            return absent;
        }
        let is_there = |label: &String| {
            TARGET_LABELS.contains(&label.as_str())
                || metrics.iter().any(|name| exported[name.as_str()].contains(label))
        };
        labels
            .iter()
            .filter(|label| !is_there(label))
            .map(|label| format!("{}{{{label}}}", metrics[0]))
            .collect()
    };
    queries.iter().flat_map(lacks).collect()
}

#[test]
fn a_metric_or_label_that_is_not_exported_is_found_wherever_a_query_has_it() {
    let queries = [
        r#"sum by (job, gone) (rate(passes_total{result!~"a|b)", lost="c"}[5m])) > 1e3"#,
        r#"time() - bare unless on (result) label_replace(empty{job="d"}, "e", "$1", "f", "(.+)")"#,
    ];
    let scraped = "passes_total{result=\"error\"} 0\n# TYPE empty gauge\n";

    let found = Vec::from_iter(missing(&queries.map(Query::parse), scraped));

    assert_eq!(found, ["bare", "empty", "passes_total{gone}", "passes_total{lost}"]);
}

/// A drain that began long ago, and waits for a pod that no kubelet will stop.
async fn overdue_drain() -> (Controller, Sandbox) {
    let sandbox = Sandbox::new().await;
    let spec = json!({"containers": [{"name": "app", "image": "app"}]});
    let mut node = objects::node(&sandbox.name, &sandbox.name, "a");
    node["metadata"]["annotations"][DESIRED_DRAIN] = json!("drain-b");
    sandbox.create(Kind::Pod, json!({"metadata": {"name": "app"}, "spec": spec})).await;
    // A pod created with its node's name since the drain began would be left alone.
    let binding = json!({"metadata": {"name": "app"}, "target": {"name": sandbox.name}});
    let pods = sandbox.api(Kind::Pod);
    pods.create_subresource::<_, Value>("binding", "app", &Default::default(), &binding).await.unwrap();
    sandbox.patch_status(Kind::Pod, "app", json!({"phase": "Running"})).await;
    sandbox.create(Kind::Node, node).await;
    let controller = sandbox.start("machine-config-drain", "").await;
    sandbox
        .until(Kind::Node, &sandbox.name, |node| !objects::annotation(node, DRAIN_STARTED).is_empty())
        .await;
    sandbox.annotate(Kind::Node, &sandbox.name, json!({DRAIN_STARTED: "2020-01-01T00:00:00Z"})).await;
    (controller, sandbox)
}

/// The agent in a dry run, with an empty folder for its host.
fn agent(sandbox: &Sandbox) -> (Running, TempDir) {
    let host = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(host.path().join("run/systemd/system")).unwrap();
    let mut command = Command::new(binary("machine-config-agent"));
    command.args(["--metrics-addr=127.0.0.1:0", "--dry-run", "--kubelet-healthz-enabled=false"]);
    command.args(["--node-name", &sandbox.name, "--root-mount"]).arg(host.path());
    (Running::start(command.arg("--kubeconfig").arg(&sandbox.kubeconfig)), host)
}

/// Paused, so that no Job runs.
async fn backup_schedule() -> (Controller, BackupSandbox) {
    let sandbox = BackupSandbox::new().await;
    let template = |mode| json!({"backupMode": mode, "br": {"cluster": "db"}, "s3": sandbox.s3(mode)});
    let spec = json!({
        "pause": true,
        "schedule": "@daily",
        "backupTemplate": template("snapshot"),
        "logBackupTemplate": template("log"),
    });
    sandbox.create(Kind::BackupSchedule, json!({"metadata": {"name": "nightly"}, "spec": spec})).await;
    (sandbox.start().await, sandbox)
}

/// It has its certificates, and goes no further than etcd.
async fn karmada() -> (Controller, KarmadaSandbox) {
    let sandbox = KarmadaSandbox::new().await;
    sandbox.host.hold("fleet-karmada-etcd");
    sandbox.create(Kind::Karmada, json!({"metadata": {"name": "fleet"}, "spec": {}})).await;
    (sandbox.start("").await, sandbox)
}

async fn answered_webhook() -> (Controller, WorkloadsSandbox) {
    let sandbox = WorkloadsSandbox::private().await;
    let controller = sandbox.start_with_webhooks("").await;
    sandbox.create(Kind::CloneSet, cloneset("web", 1, json!({}))).await;
    (controller, sandbox)
}

#[tokio::test]
async fn the_alerts_and_the_dashboard_use_only_metrics_and_labels_that_the_binaries_export() {
    let mut queries = Vec::new();
    for file in [serde_saphyr::from_str(ALERTS).unwrap(), serde_json::from_str(DASHBOARD).unwrap()] {
        let found = Query::all_in(&file);
        assert!(!found.is_empty() && found.iter().all(|query| !query.metrics.is_empty()), "{found:?}");
        queries.extend(found);
    }
    let (drain, backup, karmada, workloads) =
        tokio::join!(overdue_drain(), backup_schedule(), karmada(), answered_webhook());
    let agent = agent(&drain.1);
    let programs: [&Running; 5] = [&drain.0, &agent.0, &backup.0, &karmada.0, &workloads.0];

    let deadline = Instant::now() + PATIENCE;
    loop {
        let scraped = futures::future::join_all(programs.map(Running::metrics)).await.concat();
        let missing = missing(&queries, &scraped);
        if missing.is_empty() {
            break;
        }
        assert!(Instant::now() < deadline, "no program exports {missing:?}");
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}

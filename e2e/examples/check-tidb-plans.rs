//! Has `windlass plan` foresee upstream's examples of the kinds that stand beside a TidbCluster, on a real API server.
//! Each must make its StatefulSet or Job, or else be held for the reason listed here. The examples are not part of this repository.

#[path = "../../crates/tidb-cluster/examples/manifests/mod.rs"]
mod manifests;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use windlass_cluster::ControlPlane;
use windlass_e2e::{
    cli::windlass,
    install_crds,
    tidb::objects::{dm_spec, spec},
    workloads::objects::items,
};

const KINDS: [&str; 6] = [
    "DMCluster",
    "TidbInitializer",
    "TidbClusterAutoScaler",
    "TidbMonitor",
    "TidbNGMonitoring",
    "TidbDashboard",
];
const EXAMPLES: usize = 44;

/// Two have a field that upstream's CRD lacks too, and the third names an object that another file holds.
const HELD: [&str; 3] = [
    "manifests-monitor/tidb-monitor.yaml: spec.prometheusReloader.ImagePullPolicy: unknown field",
    "monitor-grafana-secret/tidb-monitor.yaml: spec.grafana.PasswordSecret: unknown field",
    "monitor-with-externalConfigMap/prometheus/tidb-monitor.yaml: ConfigMap default/external-config does not exist",
];

fn main() -> Result<()> {
    let examples: PathBuf =
        std::env::args_os().nth(1).context("pass the folder of upstream's examples")?.into();
    let (server, runtime) = (ControlPlane::start()?, tokio::runtime::Runtime::new()?);
    for program in ["tidb-cluster", "dm-cluster", "tidb-monitoring"] {
        install_crds(program, server.kubeconfig())?;
    }
    let mut held = Vec::new();
    let count = manifests::check_each(&examples, &KINDS, |file, manifest| {
        let said =
            runtime.block_on(windlass(server.kubeconfig(), "plan -f - -o json", &with_clusters(&manifest)));
        let obstacle = obstacle(&said.json(), &manifest["kind"])?;
        held.extend(obstacle.clone().map(|why| format!("{file}: {why}")));
        Ok(obstacle.unwrap_or_else(|| format!("{} plans", manifest["kind"])))
    })?;
    ensure!(count == EXAMPLES, "found {count} examples and not {EXAMPLES}");
    let is_expected =
        held.len() == HELD.len() && held.iter().zip(HELD).all(|(it, start)| it.starts_with(start));
    ensure!(is_expected, "these are held: {held:#?}");
    Ok(())
}

/// The manifest, after a plain cluster for each that it names.
fn with_clusters(manifest: &Value) -> String {
    let own = &manifest["spec"];
    let tidb =
        items(&own["clusters"]).iter().chain(own.get("cluster")).map(|it| ("TidbCluster", it, spec(1, 1, 1)));
    let dm = items(&own["dm"]["clusters"]).iter().map(|it| ("DMCluster", it, dm_spec(1, 1)));
    let clusters = tidb.chain(dm).map(|(kind, named, spec)| {
        let namespace = named.get("namespace").unwrap_or(&manifest["metadata"]["namespace"]);
        let metadata = json!({"name": named["name"], "namespace": namespace});
        json!({"apiVersion": manifest["apiVersion"], "kind": kind, "metadata": metadata, "spec": spec})
    });
    let all = Vec::from_iter(clusters.chain([manifest.clone()]));
    let namespaces =
        all.iter().filter_map(|it| it["metadata"]["namespace"].as_str()).filter(|name| *name != "default");
    let namespaces = std::collections::BTreeSet::from_iter(namespaces).into_iter();
    let namespaces =
        namespaces.map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    namespaces.chain(all.clone()).map(|object| format!("---\n{object}\n")).collect()
}

fn obstacle(report: &Value, kind: &Value) -> Result<Option<String>> {
    let own = |list: &str| items(&report[list]).iter().find(|it| it["kind"] == *kind).unwrap_or(&Value::Null);
    let (change, forecast) = (own("changes"), own("forecasts"));
    let causes = [&change["refusal"], &forecast["refusal"], &forecast["waiting"]["message"]];
    let cause = causes.into_iter().find_map(Value::as_str).map(Into::into);
    let starts =
        |it: &Value| it["action"] == "create" && (it["kind"] == "StatefulSet" || it["kind"] == "Job");
    ensure!(
        cause.is_some() != items(&forecast["effects"]).iter().any(starts),
        "it must either start or be held: {forecast:#}"
    );
    Ok(cause)
}

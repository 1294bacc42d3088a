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

/// They name an object that another file holds.
const HELD: [(&str, &str); 0] = [];

fn main() -> Result<()> {
    let examples: PathBuf =
        std::env::args_os().nth(1).context("pass the folder of upstream's examples")?.into();
    let (server, runtime) = (ControlPlane::start()?, tokio::runtime::Runtime::new()?);
    for program in ["tidb-cluster", "dm-cluster", "tidb-monitoring"] {
        install_crds(program, server.kubeconfig())?;
    }
    let count = manifests::check_each(&examples, &KINDS, |file, manifest| {
        let said =
            runtime.block_on(windlass(server.kubeconfig(), "plan -f - -o json", &with_clusters(&manifest)));
        ensure!(said.code == 1, "{}{}", said.out, said.err);
        let report = said.json();
        let own = items(&report["forecasts"]).iter().find(|forecast| forecast["kind"] == manifest["kind"]);
        judge(file, own.context("nothing is foreseen")?)
    })?;
    ensure!(count == EXAMPLES, "found {count} examples and not {EXAMPLES}");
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
        json!({"apiVersion": manifest["apiVersion"], "kind": kind, "metadata": {"name": named["name"], "namespace": namespace}, "spec": spec})
    });
    let all = Vec::from_iter(clusters.chain([manifest.clone()]));
    let namespaces =
        all.iter().filter_map(|it| it["metadata"]["namespace"].as_str()).filter(|name| *name != "default");
    let namespaces = std::collections::BTreeSet::from_iter(namespaces).into_iter();
    let namespaces =
        namespaces.map(|name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    namespaces.chain(all.clone()).map(|object| format!("---\n{object}\n")).collect()
}

fn judge(file: &str, forecast: &Value) -> Result<String> {
    let (kind, reason) = (&forecast["kind"], &forecast["waiting"]["reason"]);
    if let Some((_, expected)) = HELD.iter().find(|(held, _)| *held == file) {
        ensure!(reason == expected, "should be held for {expected}: {forecast:#}");
        return Ok(format!("{kind} waits: {}", forecast["waiting"]["message"]));
    }
    let starts = |effect: &Value| {
        effect["action"] == "create" && (effect["kind"] == "StatefulSet" || effect["kind"] == "Job")
    };
    ensure!(
        forecast["refusal"].is_null() && items(&forecast["effects"]).iter().any(starts),
        "starts nothing: {forecast:#}"
    );
    Ok(format!("{kind} plans; without effect: {}", forecast["warnings"]))
}

//! Checks Windlass against a folder of upstream's example manifests, which are not part of this repository.
//! Each TidbCluster must plan and render, or be refused for the field listed here.

mod manifests;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use serde_json::Value;
use windlass_runtime::{Object, Timestamp, Write};
use windlass_tidb_children::{Component, Live, Names, Wanted, replicas};
use windlass_tidb_members::observe::Observed;
use windlass_tidb_members::{Settings, plan::plan};

const CLUSTERS: usize = 43;

/// It needs a feature gate.
const REFUSED: [(&str, &str); 1] = [(
    "advanced-statefulset/tidb-cluster-scaled.yaml",
    "metadata.annotations[tikv.tidb.pingcap.com/delete-slots]",
)];

#[derive(Parser)]
struct Args {
    /// Searched for YAML files, at any depth.
    examples: PathBuf,
}

fn main() -> Result<()> {
    let Args { examples } = Args::parse();
    let clusters = manifests::check_each(&examples, &["TidbCluster"], check)?;
    ensure!(clusters == CLUSTERS, "found {clusters} TidbClusters and not {CLUSTERS}");
    Ok(())
}

fn check(file: &str, mut manifest: Value) -> Result<String> {
    manifest["metadata"]["namespace"] = "examples".into();
    let observed = without_children(&manifest)?;
    let plan = plan(&observed, &Settings::default(), Timestamp::UNIX_EPOCH);
    let refusal = plan.waiting.as_ref().filter(|_| plan.rejected).map(|wait| &wait.message);
    let mut created = plan.writes().filter(|write| matches!(write, Write::Create { .. })).map(Write::target);
    match (refusal, REFUSED.iter().find(|(refused, _)| *refused == file)) {
        (Some(cause), Some((_, field))) if cause.starts_with(field) => {
            ensure!(created.next().is_none(), "is refused, and yet makes children");
            return Ok(format!("refused: {cause}"));
        }
        (Some(cause), _) => bail!("is refused: {cause}"),
        (None, Some((_, field))) => bail!("plans, but should be refused for {field}"),
        (None, None) => {}
    }

    // The first pass starts PD. The others wait for it, or for the PD of another cluster.
    let pd = Names::of(&observed.cluster).set(Component::Pd);
    let starts_pd = created.any(|target| target.kind.name() == "StatefulSet" && *target.key.name == pd);
    ensure!(starts_pd == observed.cluster.spec.pd.is_some(), "its first pass does not start with PD");

    let wanted = Wanted::new(&observed.cluster)?;
    for member in wanted.members() {
        let config = member.template(&Live::default());
        let pod = member.stateful_set(config.config_map.as_deref()).spec.and_then(|set| set.template.spec);
        let containers = pod.map(|pod| pod.containers).unwrap_or_default();
        let runs_image =
            containers.iter().any(|container| container.image.as_deref() == Some(member.image()));
        ensure!(runs_image, "{} does not run {}", member.component(), member.image());
    }
    Ok(format!("plans; components: {}; without effect: {:?}", wanted.members().len(), wanted.unsupported()))
}

fn without_children(manifest: &Value) -> Result<Observed> {
    let cluster: Object<windlass_tidb_members::view::Cluster> = Object::from_json(manifest)?;
    let components =
        Component::ALL.into_iter().filter(|component| replicas(&cluster.spec, *component).is_some());
    Ok(Observed {
        components: components.map(|component| (component, Default::default())).collect(),
        cluster: cluster.into(),
        discovery: Default::default(),
        other_budgets: Default::default(),
        nodes: Default::default(),
        volumes: Default::default(),
        rigid_classes: Default::default(),
        restoring: None,
        secrets: Default::default(),
        servers: Default::default(),
        random: "0".repeat(64),
    })
}

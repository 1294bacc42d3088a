//! Checks Windlass against a folder of upstream's example manifests, which are not part of this repository.
//! Each TidbCluster must plan and render, or be refused for the field listed here.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use serde_json::Value;
use windlass_runtime::{Object, Timestamp, Write};
use windlass_tidb_children::{Component, Live, Names, Wanted, replicas};
use windlass_tidb_cluster::observe::Observed;
use windlass_tidb_cluster::{Settings, plan::plan};

const CLUSTERS: usize = 43;

/// It needs PingCAP's Advanced StatefulSets.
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
    let mut clusters = 0;
    for path in yaml_files(&examples)? {
        let name = path.strip_prefix(&examples)?.display().to_string();
        for manifest in clusters_in(&path).with_context(|| name.clone())? {
            println!("{name}: {}", check(&name, manifest).with_context(|| name.clone())?);
            clusters += 1;
        }
    }
    ensure!(clusters == CLUSTERS, "found {clusters} TidbClusters and not {CLUSTERS}");
    Ok(())
}

fn yaml_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(yaml_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// As kubectl does, which takes the last of two equal keys.
fn clusters_in(path: &Path) -> Result<Vec<Value>> {
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
    let documents: Vec<Value> =
        serde_saphyr::from_multiple_with_options(&fs::read_to_string(path)?, options)?;
    Ok(documents.into_iter().filter(|document| document["kind"] == "TidbCluster").collect())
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
    let cluster: Object<windlass_tidb_cluster::view::Cluster> = Object::from_json(manifest)?;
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
        secrets: Default::default(),
        servers: Default::default(),
        random: "0".repeat(64),
    })
}

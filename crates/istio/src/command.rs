//! `windlass-istio render`: what the controller would apply to an empty cluster.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use semver::Version;
use serde_json::Value;
use windlass_runtime::{Key, yaml};

use crate::{
    RenderSettings,
    charts::parse_version,
    keys,
    render::{Order, Renderer},
    tree,
};

const MAX_FILE_MIB: u64 = 8;

/// Print the objects that a file's IstioOperators stand for, with no cluster
#[derive(clap::Parser)]
#[command(name = "render")]
pub struct Render {
    /// A YAML or JSON file, or - for standard input
    #[arg(short, long, value_name = "FILE")]
    filename: PathBuf,
    /// The charts' version, in place of the annotation's and the default
    #[arg(long, value_parser = parse_version, value_name = "VERSION")]
    istio_version: Option<Version>,
    /// The version of Kubernetes that the charts are told of
    #[arg(long, default_value = "v1.34.0", value_name = "VERSION")]
    kube_version: String,
    #[command(flatten)]
    settings: RenderSettings,
}

impl Render {
    /// Prints nothing unless all of it renders.
    pub async fn run(self) -> anyhow::Result<()> {
        let file = self.filename.display();
        let resources = read(&self.filename).with_context(|| format!("cannot read {file}"))?;
        let (renderer, mut output, mut seen) =
            (Renderer::new(&self.settings), String::new(), BTreeSet::new());
        let mut is_tagged = false;
        for resource in resources {
            let order = self.order(&renderer, resource).with_context(|| file.to_string())?;
            let owner = &order.owner;
            ensure!(seen.insert(owner.clone()), "{file} has the IstioOperator {owner} twice");
            let rendering = renderer.render(&order).await.with_context(|| format!("{file}: {owner}"))?;
            rendering.warnings.iter().for_each(|warning| tracing::warn!("{owner}: {warning}"));
            // The first control plane gets the default tag.
            let keeps_tag = rendering.default_tag.is_some() && !is_tagged;
            is_tagged |= keeps_tag;
            for manifest in
                rendering.units.iter().flat_map(|unit| rendering.manifests_of(unit, keeps_tag, is_tagged))
            {
                output += &format!("---\n{}", serde_saphyr::to_string(&manifest.object())?);
            }
        }
        match io::stdout().write_all(output.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }

    fn order(&self, renderer: &Renderer, resource: Value) -> anyhow::Result<Order> {
        let (metadata, spec) = (&resource["metadata"], &resource["spec"]);
        let version = match (&self.istio_version, metadata["annotations"].get(keys::VERSION)) {
            (Some(version), _) => version.clone(),
            (None, Some(asked)) => {
                parse_version(&tree::printed(asked)).map_err(anyhow::Error::msg).context(keys::VERSION)?
            }
            (None, None) => renderer.library.default_version(tree::text(&spec["installPackagePath"]))?,
        };
        let namespace = metadata["namespace"].as_str().unwrap_or("istio-system");
        let owner = Key::namespaced(namespace, metadata["name"].as_str().unwrap_or("unnamed"));
        Ok(Order { owner, spec: spec.clone(), version, kubernetes: self.kube_version.clone() })
    }
}

/// Objects of other kinds, such as the namespace, are passed over.
fn read(path: &Path) -> anyhow::Result<Vec<Value>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut source = source.take(MAX_FILE_MIB << 20);
    let text = io::read_to_string(&mut source)?;
    ensure!(source.limit() > 0, "it is over the limit of {MAX_FILE_MIB} MiB");
    let objects = yaml::documents(&text)?.into_iter().flat_map(|document| match document.get("items") {
        Some(Value::Array(items)) => items.clone(),
        _ => vec![document],
    });
    let (resources, others): (Vec<_>, Vec<_>) = objects.partition(|object| object["kind"] == "IstioOperator");
    let kinds = BTreeSet::from_iter(others.iter().filter_map(|object| object["kind"].as_str()));
    ensure!(!resources.is_empty(), "it has no object of the kind IstioOperator, among the kinds {kinds:?}");
    for key in resources.iter().filter_map(Value::as_object).flat_map(|resource| resource.keys()) {
        ensure!(["apiVersion", "kind", "metadata", "spec", "status"].contains(&&**key), "{key}: unknown key");
    }
    Ok(resources)
}

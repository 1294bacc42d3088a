//! Checks the planner against upstream's files: its examples, its CRD bundle, and what it really installed.
//!
//! It takes the folder that holds `examples`, `crd-bundle` and `recorded`, and needs `openssl`.

mod openssl;
mod takeover;
#[allow(dead_code, unused_imports, clippy::unwrap_used, reason = "it is the planner tests' own")]
#[path = "../../tests/planner/world/mod.rs"]
mod world;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use windlass_karmada::tarball::{Bundle, Tarball};

use crate::world::{World, archive::gzip};

const CONVERTED: [&str; 2] = ["clusterresourcebindings.work.karmada.io", "resourcebindings.work.karmada.io"];

fn main() -> Result<()> {
    let upstream: PathBuf = std::env::args_os().nth(1).context("pass the folder of upstream's files")?.into();
    let crds = upstream.join("crd-bundle/crds");
    let (bundle, bases) = (pack(&crds)?, bases(&crds)?);
    let examples = entries(&upstream.join("examples"))?;
    for path in &examples {
        for resource in documents(path)? {
            let mut world = World::with(resource);
            world.tarball = Tarball::Ready(bundle.clone());
            check_example(&mut world, &bases).with_context(|| path.display().to_string())?;
        }
    }
    println!("Karmada: installed {} examples, each with {} CRDs", examples.len(), bases.len());
    takeover::check(&upstream.join("recorded"), bundle).context("taking over the recorded objects")
}

fn check_example(world: &mut World, bases: &[Value]) -> Result<()> {
    ensure_at_rest(world.settle())?;
    ensure!(world.api.all("CustomResourceDefinition").count() == bases.len(), "a CRD is missing");
    let service = &world.child("Service/webhook")["metadata"]["name"];
    let url = format!("https://{}.{}.svc:443/convert", service.as_str().unwrap_or_default(), world.namespace);
    let client = json!({"url": url, "caBundle": world.child("Secret/cert")["data"]["ca.crt"]});
    for base in bases {
        let (name, mut wanted) =
            (base["metadata"]["name"].as_str().unwrap_or_default(), base["spec"].clone());
        if CONVERTED.contains(&name) {
            let webhook = json!({"clientConfig": client, "conversionReviewVersions": ["v1"]});
            wanted["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
        }
        let applied = &world.api.get(&format!("CustomResourceDefinition/{name}"))["spec"];
        ensure!(*applied == wanted, "the CRD {name} differs: {}", json_patch::diff(&wanted, applied));
    }
    Ok(())
}

fn ensure_at_rest(world: &World) -> Result<()> {
    for condition in ["Ready", "SpecApplied", "CertificatesValid", "CRDsCurrent"] {
        ensure!(
            world.condition(condition).starts_with("True"),
            "not {condition}: {}",
            world.message(condition)
        );
    }
    ensure!(world.last_plan.to_string().is_empty(), "it still plans {}", world.last_plan);
    Ok(())
}

/// As upstream's release does.
fn pack(crds: &Path) -> Result<Arc<Bundle>> {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("crds", crds).with_context(|| format!("cannot pack {}", crds.display()))?;
    Ok(Arc::new(Bundle::unpack(&gzip(&archive.into_inner()?))?))
}

fn bases(crds: &Path) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for group in entries(&crds.join("bases"))? {
        for file in entries(&group)? {
            all.extend(documents(&file)?);
        }
    }
    Ok(all)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    ensure!(!paths.is_empty(), "{} is empty", folder.display());
    Ok(paths)
}

fn documents(path: &Path) -> Result<Vec<Value>> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let all =
        serde_saphyr::from_multiple(&text).with_context(|| format!("cannot parse {}", path.display()))?;
    ensure!(!all.is_empty(), "{} is empty", path.display());
    Ok(all)
}

//! A stand-in for Istio's releases: small charts of our own, with Istio's layout, object names and values.
//!
//! One set of templates serves every version. From 1.24 on they render as Istio's later charts do: a second CRD and
//! NetworkPolicies, and no PodDisruptionBudget.

use std::{fs, path::Path};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};

pub const OLD: &str = "1.23.0";
pub const NEW: &str = "1.30.0";
/// Of the images `pilot`, `proxyv2`, `install-cni` and `ztunnel`, which are tagged with the version.
pub const HUB: &str = "localhost/istio-stand-in";

/// Each chart's folder, and the one whose files it has.
const CHARTS: [(&str, &str); 7] = [
    ("base", "base"),
    ("default", "default"),
    ("istio-control/istio-discovery", "istio-control/istio-discovery"),
    ("gateways/istio-ingress", "gateways/istio-ingress"),
    ("gateways/istio-egress", "gateways/istio-ingress"),
    ("istio-cni", "istio-cni"),
    ("ztunnel", "ztunnel"),
];

/// Makes `folder/<version>/manifests`, so that `folder` can be a `--charts-dir`.
pub fn write_release(folder: &Path, version: &str) -> Result<()> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("manifests");
    let target = folder.join(version).join("manifests");
    let stamp = |text: String| text.replace("$HUB", HUB).replace("$VERSION", version);
    copy(&source.join("profiles"), &target.join("profiles"), &stamp)?;
    for (chart, files) in CHARTS {
        let (to, name) = (target.join("charts").join(chart), chart.rsplit('/').next().unwrap_or(chart));
        let adapt = |text: String| {
            if chart == files { text } else { text.replace("ingressgateway", "egressgateway") }
        };
        copy(&source.join("charts").join(files), &to, &adapt)?;
        fs::write(to.join("Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: {version}\n"))?;
    }
    Ok(())
}

/// A release archive made of [`write_release`]'s output in `folder`, and the text of its `.sha256` file.
pub fn archive(folder: &Path, version: &str) -> Result<(Vec<u8>, String)> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    archive.append_dir_all(format!("istio-{version}"), folder.join(version))?;
    let packed = archive.into_inner()?.finish()?;
    let checksum = format!("{}  istio-{version}-linux-amd64.tar.gz\n", hex::encode(Sha256::digest(&packed)));
    Ok((packed, checksum))
}

fn copy(from: &Path, to: &Path, adapt: &dyn Fn(String) -> String) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let target = to.join(entry.file_name());
        match entry.file_type()?.is_dir() {
            true => copy(&entry.path(), &target, adapt)?,
            false => fs::write(target, adapt(fs::read_to_string(entry.path())?))?,
        }
    }
    Ok(())
}

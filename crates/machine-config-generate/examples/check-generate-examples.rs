//! Checks the generators against manifests collected from upstream and its users, which are not part of this
//! repository. Under each runtime, each must give the setting listed here, or say why it does not.

use std::{fs, path::PathBuf};

use anyhow::{Context, Error, Result, ensure};
use clap::Parser;
use serde_json::Value;
use windlass_api::machine_config::PinnedImageSet;
use windlass_ignition::Resolved;
use windlass_machine_config_generate::{ContainerRuntime, files_of};

/// A file, and words that its output has under containerd and under CRI-O.
const EXPECTED: [(&str, &str, &str); 11] = [
    same("kubeletconfigs/managed-auto-sizing", "70-windlass-reserved.conf is a link"),
    same("kubeletconfigs/managed-disable-debugging-handlers", r#""enableDebuggingHandlers": false"#),
    same("kubeletconfigs/mco-change-maxpods-kubelet-config", r#""maxPods": 500"#),
    same("kubeletconfigs/mco-custom-tls-profile-kubelet-config", r#""tlsMinVersion": "VersionTLS11""#),
    same("kubeletconfigs/mco-max-pods", r#""maxPods": 100"#),
    same("kubeletconfigs/telco-control-plane-system-reserved", r#""memory": "30Gi""#),
    ("containerruntimeconfigs/managed-crio", r#""podPidsLimit": 4096"#, "pids_limit = 4096"),
    (
        "containerruntimeconfigs/mco-change-ctr-cr-config",
        "overlaySize: containerd has no",
        r#"size = "8000000000""#,
    ),
    ("containerruntimeconfigs/mco-log-and-pids", r#"level = "debug""#, r#"log_level = "debug""#),
    ("registries/mco-icsp", "only for a whole registry", r#"location = "registry.mirror.example.com/ocp""#),
    ("registries/telco-idms-release", "only for a whole registry", r#"pull-from-mirror = "digest-only""#),
];

const fn same(file: &'static str, words: &'static str) -> (&'static str, &'static str, &'static str) {
    (file, words, words)
}

#[derive(Parser)]
struct Args {
    /// Holds the folders kubeletconfigs, containerruntimeconfigs, registries and pinnedimagesets.
    examples: PathBuf,
}

fn main() -> Result<()> {
    let Args { examples } = Args::parse();
    let read = |file: &str| -> Result<Value> {
        let text = fs::read_to_string(examples.join(format!("{file}.yaml"))).context(file.to_owned())?;
        windlass_runtime::yaml::documents(&text)?.pop().context("it is empty")
    };
    let mut count = 0;
    for folder in ["kubeletconfigs", "containerruntimeconfigs", "registries"] {
        count += fs::read_dir(examples.join(folder))?.count();
    }
    ensure!(count == EXPECTED.len(), "found {count} examples and not {}", EXPECTED.len());

    for (file, containerd, crio) in EXPECTED {
        for (runtime, words) in [(ContainerRuntime::Containerd, containerd), (ContainerRuntime::Crio, crio)] {
            let output = output(&read(file)?, runtime).context(file)?;
            ensure!(output.contains(words), "{file} for {runtime:?} lacks {words}:\n{output}");
            println!("{file} for {runtime:?}: {words}");
        }
    }
    let set: PinnedImageSet = serde_json::from_value(read("pinnedimagesets/worker-pinned")?)?;
    ensure!(set.spec.pinned_images.len() == 2, "a pinned image was lost");
    Ok(())
}

fn output(manifest: &Value, runtime: ContainerRuntime) -> Result<String> {
    let files = files_of(manifest, runtime).map_err(Error::msg)?;
    let resolved = Resolved::from_spec(&files.spec())?;
    let texts = resolved.files.values().map(|file| String::from_utf8_lossy(&file.contents).into_owned());
    let links = resolved.links.keys().map(|path| format!("{path} is a link"));
    Ok(Vec::from_iter(texts.chain(links).chain(files.warnings)).join("\n"))
}

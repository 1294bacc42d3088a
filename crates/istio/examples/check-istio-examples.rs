//! Reads each of upstream's examples over upstream's profiles of both versions, and fails unless exactly those that
//! are wrong on purpose are refused. Takes the folder that has `examples/` and `profiles/`.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use anyhow::{Context, ensure};
use clap::Parser;
use windlass_istio::{
    RenderSettings,
    charts::{Library, Release},
    spec::{self, Setting},
};
use windlass_runtime::yaml;

const VERSIONS: [&str; 2] = ["1.23.6", "1.30.3"];
/// With the key that the refusal must name.
const WRONG: [(&str, &str); 3] = [
    ("flag_force.yaml", "spec.values.global.badKey"),
    ("invalid-k8s.yaml", "spec.components.ztunnel.k8s.tolerations[0].thats"),
    ("invalid-k8s-values.yaml", "spec.values.global.defaultTolerations[0].thats"),
];

#[derive(Parser)]
struct Args {
    upstream: PathBuf,
    #[command(flatten)]
    settings: RenderSettings,
}

fn main() -> anyhow::Result<()> {
    let Args { upstream, settings } = Args::parse();
    let folders = VERSIONS.map(|version| {
        ["manifest-generate", "samples"].map(|it| upstream.join("examples").join(version).join(it))
    });
    let mut files = Vec::new();
    for folder in folders.as_flattened() {
        files.extend(
            fs::read_dir(folder).with_context(|| folder.display().to_string())?.flatten().map(|it| it.path()),
        );
    }
    ensure!(!files.is_empty(), "there are no examples");
    let library = Library::new(settings);
    for version in VERSIONS {
        let manifests = tempfile::tempdir()?;
        symlink(upstream.join("profiles").join(version).canonicalize()?, manifests.path().join("profiles"))?;
        let release = Release { manifests: manifests.path().into(), version: version.parse()? };
        for file in &files {
            let spec = &yaml::documents(&fs::read_to_string(file)?)?[0]["spec"];
            let profile = library.profile(&release, &spec::read(spec)?.profile)?;
            let (version, chart_defaults) = (&release.version, Default::default());
            let refusal = spec::resolve(
                spec,
                Setting { version, kubernetes: "v1.34.0", profile, chart_defaults, force: false },
            )
            .err();
            let expected = WRONG
                .iter()
                .find(|(name, _)| file.ends_with(name))
                .map(|(_, key)| format!("{key}: unknown key"));
            ensure!(
                refusal.clone().map(|it| it.message) == expected,
                "{} under {version}: {refusal:?}",
                file.display()
            );
        }
    }
    println!("{} examples are read as expected under each of {VERSIONS:?}", files.len());
    Ok(())
}

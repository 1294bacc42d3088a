//! Checks Windlass against a folder of manifests collected from upstream and its users, which are not part of
//! this repository. Each MachineConfig must render, or be refused for the field listed here.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_api::machine_config::{MachineConfig, MachineConfigPool};
use windlass_api::openshift_operator::MachineConfiguration;
use windlass_ignition::Resolved;
use windlass_machine_config_render::{Input, RenderError, render};

const MACHINE_CONFIGS: usize = 34;

/// Ignition's own kernel arguments apply only at first boot. Upstream refuses this one too.
const REFUSED: [(&str, &str); 1] =
    [("mco-add-ignition-kernel-arguments.yaml", "spec.config.kernelArguments")];

#[derive(Parser)]
struct Args {
    /// Holds the folders machineconfigs, pools and disruption-policy.
    examples: PathBuf,
}

fn main() -> Result<()> {
    let Args { examples } = Args::parse();
    let configs = check_each(&examples.join("machineconfigs"), check_config)?;
    ensure!(configs == MACHINE_CONFIGS, "found {configs} MachineConfigs and not {MACHINE_CONFIGS}");
    check_each(&examples.join("pools"), check_round_trip::<MachineConfigPool>)?;
    check_each(&examples.join("disruption-policy"), check_round_trip::<MachineConfiguration>)?;
    Ok(())
}

fn check_each(folder: &Path, check: fn(&str, Value) -> Result<String>) -> Result<usize> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    ensure!(!paths.is_empty(), "{} is empty", folder.display());
    paths.sort();
    for path in &paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let outcome = read(path).and_then(|manifest| check(&name, manifest));
        println!("{name}: {}", outcome.with_context(|| path.display().to_string())?);
    }
    Ok(paths.len())
}

/// As kubectl does, which takes `0644` as octal.
fn read(path: &Path) -> Result<Value> {
    let options = serde_saphyr::options! { legacy_octal_numbers: true };
    Ok(serde_saphyr::from_str_with_options(&fs::read_to_string(path)?, options)?)
}

fn check_config(file: &str, manifest: Value) -> Result<String> {
    let spec = manifest["spec"].to_string();
    let MachineConfig { metadata, .. } = serde_json::from_value(manifest.clone())?;
    let input = Input {
        name: &metadata.name.unwrap_or_default(),
        labels: &metadata.labels.unwrap_or_default(),
        spec: &spec,
    };
    let expected = REFUSED.iter().find(|(refused, _)| *refused == file).map(|(_, field)| *field);
    match (render(vec![input]), expected) {
        (Ok(rendered), None) => {
            let Resolved { files, units, kernel_arguments, .. } = Resolved::from_spec(&rendered.spec)?;
            let declared = |list: &str| manifest.pointer(list).and_then(Value::as_array).map_or(0, Vec::len);
            ensure!(files.len() == declared("/spec/config/storage/files"), "a file was lost");
            ensure!(units.len() == declared("/spec/config/systemd/units"), "a unit was lost");
            ensure!(
                kernel_arguments.len() >= declared("/spec/kernelArguments"),
                "a kernel argument was lost"
            );
            Ok(format!("renders; warnings: {}", rendered.warnings.len()))
        }
        (Ok(_), Some(field)) => bail!("renders, but should be refused for {field}"),
        (Err(RenderError::Refused { error, .. }), Some(field)) if error.field() == field => {
            Ok(format!("refused: {error}"))
        }
        (Err(error), _) => Err(error.into()),
    }
}

fn check_round_trip<K: DeserializeOwned + Serialize>(_: &str, manifest: Value) -> Result<String> {
    let object: K = serde_json::from_value(manifest.clone())?;
    let mut expected = manifest["spec"].clone();
    // Our types leave out a false, which means the same.
    expected.as_object_mut().context("it has no spec")?.retain(|_, value| *value != false);
    let kept = &json!(object)["spec"];
    ensure!(*kept == expected, "its spec reads back as {kept}");
    Ok("decodes".into())
}

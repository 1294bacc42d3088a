//! Puts upstream's examples of the kinds that we serve through conversion, defaults and rules.
//!
//! It takes the folder of the examples. Each must be admitted.

use std::{fs, path::PathBuf};

use anyhow::{Context, Error, Result, ensure};
use serde_json::Value;
use windlass_workloads::admission::convert::{BETA, convert};
use windlass_workloads::admission::{defaults, rules};
use windlass_workloads::{Settings, sidecarset};

const STORED_AS_GIVEN: [&str; 2] = ["CloneSet", "PodUnavailableBudget"];
const STORED_AS_BETA: [&str; 5] =
    ["StatefulSet", "DaemonSet", "SidecarSet", "BroadcastJob", "AdvancedCronJob"];

fn main() -> Result<()> {
    let folder: PathBuf =
        std::env::args_os().nth(1).context("pass the folder of upstream's examples")?.into();
    let mut admitted = 0;
    for entry in fs::read_dir(&folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let example =
            serde_saphyr::from_str(&fs::read_to_string(&path)?).with_context(|| name.to_string())?;
        let Some(faults) = judge(&example).with_context(|| name.to_string())? else { continue };
        ensure!(faults.is_empty(), "{name} is refused: {faults:?}");
        admitted += 1;
    }
    ensure!(admitted > 0, "there is no example in {}", folder.display());
    println!("Workloads: admitted all {admitted} examples");
    Ok(())
}

/// The example's faults, if its kind is served.
fn judge(example: &Value) -> Result<Option<Vec<String>>> {
    let text = |key: &str| example[key].as_str().unwrap_or_default();
    let (kind, version) = (text("kind"), text("apiVersion"));
    if !STORED_AS_GIVEN.contains(&kind) && !STORED_AS_BETA.contains(&kind) {
        return Ok(None);
    }
    let stored_version = if STORED_AS_BETA.contains(&kind) { BETA } else { version };
    let given = convert(example.clone(), stored_version).map_err(Error::msg)?;
    ensure!(convert(given.clone(), version).as_ref() == Ok(example), "conversion loses something");

    let (stored, faults) = admit(kind, given.clone(), None);
    if faults.is_empty() {
        let (again, faults) = admit(kind, given, Some(&stored));
        ensure!(faults.is_empty(), "applying it again is refused: {faults:?}");
        ensure!(again == stored, "applying it again changes it: {}", json_patch::diff(&stored, &again));
    }
    Ok(Some(faults))
}

fn admit(kind: &str, mut object: Value, old: Option<&Value>) -> (Value, Vec<String>) {
    let settings = Settings::default();
    let findings = if kind == "SidecarSet" {
        sidecarset::default(&mut object, old);
        sidecarset::check(&object, old, &settings)
    } else {
        defaults::apply(kind, &mut object, old, &settings);
        rules::check(kind, &object, old, &settings)
    };
    (object, findings.faults)
}

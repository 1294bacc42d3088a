//! The Ignition stub in a MachineSet's user-data. A current image reads only version 3.

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use windlass_runtime::{Object, Patch, Secret, Timestamp};

const VERSION: &str = "3.5.0";

/// The write that lifts a stub of version 2, if it is one. An error quotes nothing of it.
pub fn upgrade(secret: &Object<Secret>, now: Timestamp) -> Result<Option<Patch>, String> {
    let stub = secret
        .get("userData")
        .and_then(|text| serde_json::from_slice::<Value>(text).ok())
        .unwrap_or_default();
    match stub["ignition"]["version"].as_str().and_then(|version| version.split('.').next()) {
        Some("3") => return Ok(None),
        Some("2") => {}
        _ => return Err(format!("{} holds no Ignition config", secret.id)),
    }
    // The `ignition` section is all that has the same meaning in both versions.
    let is_empty = |section: &Value| section.as_object().is_some_and(|fields| fields.is_empty());
    if let Some((name, _)) =
        stub.as_object().into_iter().flatten().find(|(name, it)| *name != "ignition" && !is_empty(it))
    {
        return Err(format!(
            "{} is of Ignition 2 and has a {name:?} section; convert it to version 3",
            secret.id
        ));
    }
    let mut ignition = stub["ignition"].clone();
    ignition["version"] = VERSION.into();
    if let Some(config) = ignition.get_mut("config").and_then(Value::as_object_mut)
        && let Some(sources) = config.remove("append")
    {
        config.insert("merge".into(), sources);
    }
    let patch = (Patch::new(secret).if_unchanged())
        .set(&["data", "userData"], ByteString(json!({"ignition": ignition}).to_string().into()))
        .annotate("machineconfiguration.openshift.io/stub-ignition-upgraded-to", VERSION)
        .annotate("machineconfiguration.openshift.io/stub-ignition-upgraded-at", format!("{now:.0}"));
    Ok(Some(patch))
}

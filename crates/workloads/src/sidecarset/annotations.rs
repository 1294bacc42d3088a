//! `patchPodMetadata`: the annotations that a SidecarSet puts on its pods.

use serde_json::Value;
use windlass_api::kruise_apps::v1beta1::SidecarSetPatchPodMetadata;
use windlass_runtime::Labels;

use crate::encoding::go_json;

pub const RETAIN: &str = "Retain";
pub const OVERWRITE: &str = "Overwrite";
pub const MERGE: &str = "MergePatchJson";

/// The annotations to write to a pod that has `present`.
pub fn changes(patches: &[SidecarSetPatchPodMetadata], present: &Labels) -> Result<Labels, String> {
    let mut changes = Labels::new();
    for patch in patches {
        for (key, wanted) in &patch.annotations {
            let value = match (patch.patch_policy.as_str(), present.get(key)) {
                (MERGE, Some(old)) if !old.is_empty() => merge(old, wanted)
                    .map_err(|cause| format!("cannot merge JSON into the annotation {key}: {cause}"))?,
                (MERGE | OVERWRITE, _) | (_, None) => wanted.clone(),
                (_, Some(_)) => continue,
            };
            changes.insert(key.clone(), value);
        }
    }
    Ok(changes)
}

fn merge(old: &str, patch: &str) -> serde_json::Result<String> {
    let mut document: Value = serde_json::from_str(old)?;
    json_patch::merge(&mut document, &serde_json::from_str(patch)?);
    Ok(go_json(&document))
}

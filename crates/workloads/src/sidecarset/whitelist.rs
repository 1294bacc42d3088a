//! Which annotations a SidecarSet may put on pods. The cluster's administrator says so in a ConfigMap.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;
use windlass_runtime::{Labels, Selector};

use super::{SidecarSet, resources::Pattern};
use crate::Gates;

pub const CONFIG_MAP: &str = "kruise-configuration";
pub const KEY: &str = "SidecarSet_PatchPodMetadata_WhiteList";

#[derive(Deserialize)]
struct Whitelist {
    rules: Option<Vec<Rule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    /// On the labels of SidecarSets.
    selector: Option<LabelSelector>,
    allowed_annotation_key_exprs: Option<Vec<String>>,
}

/// `whitelist` is the ConfigMap's entry, if it has one.
pub fn check_whitelist(set: &SidecarSet, whitelist: Option<&str>, gates: Gates) -> Vec<String> {
    let place = format!("{KEY} in the ConfigMap {CONFIG_MAP}");
    let allowed = match whitelist.map_or(Ok(Vec::new()), |whitelist| patterns_for(&set.labels, whitelist)) {
        Err(cause) => return vec![format!("spec.patchPodMetadata: {place} cannot be read: {cause}")],
        Ok(allowed) if allowed.is_empty() && gates.any_sidecar_annotation => return Vec::new(),
        Ok(allowed) => allowed,
    };
    let patches = set.payload.annotations.iter().enumerate();
    let keys = patches.flat_map(|(at, patch)| patch.annotations.keys().map(move |key| (at, key)));
    keys.filter(|(_, key)| !allowed.iter().any(|pattern| pattern.matches(key)))
        .map(|(at, key)| format!("spec.patchPodMetadata[{at}].annotations: {key} is not allowed by {place}"))
        .collect()
}

fn patterns_for(labels: &Labels, whitelist: &str) -> Result<Vec<Pattern>, String> {
    let whitelist: Whitelist = serde_json::from_str(whitelist).map_err(|error| error.to_string())?;
    let mut patterns = Vec::new();
    for (at, rule) in whitelist.rules.into_iter().flatten().enumerate() {
        let selector = Selector::try_from(&rule.selector.unwrap_or_default());
        if selector.map_err(|fault| format!("rules[{at}].selector.{fault}"))?.matches(labels) {
            for source in rule.allowed_annotation_key_exprs.into_iter().flatten() {
                patterns.push(
                    Pattern::compile(&source).map_err(|cause| format!("rules[{at}]: {source:?} {cause}"))?,
                );
            }
        }
    }
    Ok(patterns)
}

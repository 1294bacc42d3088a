//! Keeps a field that upstream dropped from recreating pods.
//!
//! Its webhook removes from a template whatever Kubernetes 1.32 does not know, a misspelt key or a newer field. The
//! manifest still has it, so after a takeover the next apply would bring it back as a change.

use serde_json::Value;

use super::{defaults, rules::pod_without_images};
use crate::{Settings, encoding::unknown_fields};

/// Takes such fields out of an edit that would otherwise keep the pods, and returns a warning for each.
pub fn hold_back(kind: &str, object: &mut Value, old: &Value, settings: &Settings) -> Vec<String> {
    let mut added = match kind {
        "CloneSet" | "StatefulSet" | "DaemonSet" => unknown_fields(&object["spec"]["template"]),
        _ => Vec::new(),
    };
    added.retain(|field| field.resolve(&old["spec"]["template"]).is_err());
    if added.is_empty() {
        return Vec::new();
    }
    let mut without = object.clone();
    added.iter().for_each(|field| _ = field.delete(&mut without["spec"]["template"]));
    defaults::apply(kind, &mut without, Some(old), settings);
    if pod_without_images(&without["spec"]) != pod_without_images(&old["spec"]) {
        return Vec::new();
    }
    *object = without;
    let cause = "is unknown to Kubernetes 1.32, and is left out until an edit recreates the pods anyway";
    added.iter().map(|field| format!("spec.template{}: {cause}", field.as_str().replace('/', "."))).collect()
}

//! Ways to read a Karmada resource and its children.

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use crate::objects::{condition, wait};

/// Selects what the controller makes on a host.
pub const MANAGED: &str = "app.kubernetes.io/managed-by=karmada-operator";

/// The contents of a Secret, which must be text. Empty if there is no Secret.
pub fn files(secret: &Value) -> BTreeMap<String, String> {
    let decode = |value: &Value| String::from_utf8(STANDARD.decode(value.as_str()?).ok()?).ok();
    let data = secret["data"].as_object().into_iter().flatten();
    data.map(|(name, value)| (name.clone(), decode(value).expect("a Secret holds text"))).collect()
}

/// Whether its present spec is rolled out, and the controller waits for nothing.
pub fn is_settled(resource: &Value) -> bool {
    let ready = condition(resource, "Ready");
    ready["status"] == "True"
        && ready["observedGeneration"] == resource["metadata"]["generation"]
        && wait(resource, super::PROGRAM).is_null()
}

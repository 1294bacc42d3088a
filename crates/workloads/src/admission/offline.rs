//! What the webhooks make of a new object, as far as that needs no cluster.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_json::Value;
use windlass_runtime::{Verdict, field_path};

use super::{convert::convert, defaults, kinds::KINDS, rules};
use crate::{Settings, sidecarset};

/// The object in the version in which it is stored and read.
pub fn as_stored(object: Value) -> Result<Value, String> {
    match KINDS.iter().find(|kind| object["kind"] == kind.kind) {
        Some(kind) => convert(object, kind.stored().api_version()),
        None => Ok(object),
    }
}

/// What the mutating webhook makes of an object of any version. A SidecarSet's pods follow the hashes that this sets.
pub fn with_defaults(object: Value, old: Option<&Value>) -> Result<Value, String> {
    let version = object["apiVersion"].as_str().unwrap_or_default().to_owned();
    let (mut object, old) = (as_stored(object)?, old.cloned().map(as_stored).transpose()?);
    default(&mut object, old.as_ref());
    convert(object, &version)
}

fn default(stored: &mut Value, old: Option<&Value>) {
    match stored["kind"].as_str().unwrap_or_default().to_owned().as_str() {
        "SidecarSet" => sidecarset::default(stored, old),
        kind => defaults::apply(kind, stored, old, &Settings::default()),
    }
}

pub fn check(manifest: &Value) -> Verdict {
    let (kind, settings) = (manifest["kind"].as_str().unwrap_or_default(), &Settings::default());
    let mut object = match as_stored(manifest.clone()) {
        Ok(object) => object,
        Err(fault) => return Verdict::fault(fault),
    };
    default(&mut object, None);
    let rules::Findings { faults, mut warnings } = if kind == "SidecarSet" {
        sidecarset::check(&object, None, settings)
    } else {
        rules::check(kind, &object, None, settings)
    };
    warnings.extend(unknown_in_template(&manifest["spec"]["template"]).filter(|_| kind != "AdvancedCronJob"));
    Verdict { faults, warnings }
}

/// The CRDs let any template in, and the API server drops from each pod what it does not know.
fn unknown_in_template(template: &Value) -> impl Iterator<Item = String> {
    let mut unknown = Vec::new();
    // A template that does not decode is a fault already.
    _ = serde_ignored::deserialize::<_, _, PodTemplateSpec>(template, |path| unknown.push(field_path(&path)));
    unknown
        .into_iter()
        .map(|field| format!("spec.template{field}: is no field of a pod that Windlass knows of"))
}

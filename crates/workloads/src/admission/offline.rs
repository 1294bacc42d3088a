//! What the webhooks make of a new object, as far as that needs no cluster.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_ignored::Path;
use serde_json::Value;
use windlass_runtime::Verdict;

use super::{convert::convert, defaults, kinds::KINDS, rules};
use crate::{Settings, sidecarset};

/// The object in the version in which it is stored and read.
pub fn as_stored(object: Value) -> Result<Value, String> {
    match KINDS.iter().find(|kind| object["kind"] == kind.kind) {
        Some(kind) => convert(object, kind.stored().api_version()),
        None => Ok(object),
    }
}

pub fn check(manifest: &Value) -> Verdict {
    let (kind, settings) = (manifest["kind"].as_str().unwrap_or_default(), &Settings::default());
    let mut object = match as_stored(manifest.clone()) {
        Ok(object) => object,
        Err(fault) => return Verdict::fault(fault),
    };
    let rules::Findings { faults, mut warnings } = if kind == "SidecarSet" {
        sidecarset::default(&mut object, None);
        sidecarset::check(&object, None, settings)
    } else {
        defaults::apply(kind, &mut object, None, settings);
        rules::check(kind, &object, None, settings)
    };
    warnings.extend(unknown_in_template(&manifest["spec"]["template"]).filter(|_| kind != "AdvancedCronJob"));
    Verdict { faults, warnings }
}

/// The CRDs let any template in, and the API server drops from each pod what it does not know.
fn unknown_in_template(template: &Value) -> impl Iterator<Item = String> {
    fn spelled(path: &Path) -> String {
        match path {
            Path::Root => "spec.template".into(),
            Path::Seq { parent, index } => format!("{}[{index}]", spelled(parent)),
            Path::Map { parent, key } => format!("{}.{key}", spelled(parent)),
            Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => {
                spelled(parent)
            }
        }
    }
    let mut unknown = Vec::new();
    // A template that does not decode is a fault already.
    _ = serde_ignored::deserialize::<_, _, PodTemplateSpec>(template, |path| unknown.push(spelled(&path)));
    unknown.into_iter().map(|field| format!("{field}: is no field of a pod that Windlass knows of"))
}

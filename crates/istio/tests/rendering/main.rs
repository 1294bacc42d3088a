//! What happens before helm runs, and after.

#![allow(clippy::unwrap_used, reason = "all of this is test code")]

mod merging;
mod overlays;
mod paths;
mod settings;
mod validation;
mod values;

use semver::Version;
use serde_json::Value;
use windlass_istio::{
    Problem,
    component::Component,
    spec::{self, Mesh, Part, Setting},
};

const OLD: &str = "1.23.6";
const NEW: &str = "1.30.3";
const PROFILE: &str = "
    hub: registry.example/istio
    tag: released
    components:
      base: {enabled: true}
      pilot: {enabled: true}
      ingressGateways: [{name: istio-ingressgateway, enabled: true}]
      egressGateways: [{name: istio-egressgateway, enabled: false}]
    values:
      global: {istioNamespace: istio-system}";

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

fn resolve_with(version: &str, spec: &str, adjust: impl FnOnce(&mut Setting)) -> Result<Mesh, Problem> {
    let version = Version::parse(version).unwrap();
    let mut setting = Setting {
        version: &version,
        kubernetes: "v1.34.0",
        profile: yaml(PROFILE),
        chart_defaults: Value::Null,
        force: false,
    };
    adjust(&mut setting);
    spec::resolve(&yaml(spec), setting)
}

fn resolve(version: &str, spec: &str) -> Mesh {
    resolve_with(version, spec, |_| {}).unwrap()
}

fn part(mesh: &Mesh, component: Component) -> &Part {
    mesh.parts.iter().find(|part| part.component == component).unwrap()
}

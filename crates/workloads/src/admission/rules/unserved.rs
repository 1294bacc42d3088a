//! Warnings for marks that ask for one of upstream's features that we do not serve.

use k8s_openapi::api::core::v1::PodTemplateSpec;
use serde_json::Value;

/// The start of an annotation's key or of a variable's name, and what it asks for.
const MARKS: [(&str, &str); 7] = [
    ("apps.kruise.io/image-predownload-", "pulling images ahead of an update"),
    ("kruise.io/auto-generate-persistent-pod-state", "PersistentPodState"),
    ("apps.kruise.io/container-launch-priority", "starting containers in order"),
    ("KRUISE_CONTAINER_PRIORITY", "starting containers in order"),
    ("KRUISE_TERMINATE_SIDECAR_", "the sidecar terminator"),
    ("apps.kruise.io/using-enhanced-liveness", "the enhanced liveness probe"),
    ("policy.kruise.io/delete-protection", "deletion protection"),
];

pub(super) fn of_workload(object: &Value) -> Vec<String> {
    let keys = |map: &'static str| {
        object["metadata"][map].as_object().into_iter().flatten().map(move |(key, _)| (map, key))
    };
    keys("annotations")
        .chain(keys("labels"))
        .filter_map(|(map, key)| warning(&format!("metadata.{map}"), key))
        .collect()
}

pub(super) fn of_template(path: &str, template: &PodTemplateSpec) -> Vec<String> {
    let annotations = template.metadata.iter().flat_map(|metadata| metadata.annotations.iter().flatten());
    let mut warnings: Vec<_> =
        annotations.filter_map(|(key, _)| warning(&format!("{path}.metadata.annotations"), key)).collect();
    for (at, container) in template.spec.iter().flat_map(|pod| pod.containers.iter().enumerate()) {
        let path = format!("{path}.spec.containers[{at}].env");
        warnings.extend(container.env.iter().flatten().filter_map(|variable| warning(&path, &variable.name)));
    }
    warnings
}

fn warning(path: &str, key: &str) -> Option<String> {
    let (_, feature) = MARKS.iter().find(|(start, _)| key.starts_with(start))?;
    Some(format!("{path}[{key}]: {feature} is not yet served"))
}

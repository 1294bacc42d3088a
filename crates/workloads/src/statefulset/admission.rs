//! Refuses to grow claims whose storage class cannot: the rollout would stop at its first pod.

use k8s_openapi::api::storage::v1::StorageClass;
use kube::core::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;
use windlass_runtime::View;

use super::growth::{bytes, storage};
use crate::{
    Cluster,
    pods::draft::{claim_template_name, items},
    view::Held,
};

const IS_DEFAULT: &str = "storageclass.kubernetes.io/is-default-class";

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Class {
    metadata: ObjectMeta,
    allow_volume_expansion: Option<bool>,
}

impl View for Class {
    type Of = StorageClass;
}

/// The classes are read live, as few edits need them.
pub async fn check_growth(cluster: &Cluster, set: &Value, old: &Value) -> Vec<String> {
    let [templates, before] = [set, old].map(|set| items(&set["spec"]["volumeClaimTemplates"]));
    let has_grown = |new: &Value| {
        let namesake = before.iter().find(|old| claim_template_name(old) == claim_template_name(new));
        namesake.is_some_and(|old| bytes(storage(new)) > bytes(storage(old)))
    };
    let grown = Vec::from_iter(templates.iter().enumerate().filter(|(_, template)| has_grown(template)));
    let grows_claims = cluster.settings.gates.resize_claims
        && set["spec"]["volumeClaimUpdateStrategy"]["type"] == "OnPodRollingUpdate";
    if !grows_claims || grown.is_empty() {
        return Vec::new();
    }
    let classes = match cluster.reader.watch::<Class>().list().await {
        Ok(classes) => classes,
        Err(error) => {
            return vec![format!("spec.volumeClaimTemplates: cannot list storage classes: {error}")];
        }
    };
    let fault = |(at, template): (usize, &Value)| {
        let class =
            class_of(template, &classes).filter(|class| class.allow_volume_expansion == Some(false))?;
        Some(format!(
            "spec.volumeClaimTemplates[{at}]: storage class {} does not allow expansion",
            class.name()
        ))
    };
    grown.into_iter().filter_map(fault).collect()
}

/// Of several defaults, Kubernetes takes the newest.
fn class_of<'a>(template: &Value, classes: &'a [Held<Class>]) -> Option<&'a Held<Class>> {
    let is_meant = |class: &&Held<Class>| match template["spec"]["storageClassName"].as_str() {
        Some(name) => class.name() == name,
        None => class
            .metadata
            .annotations
            .iter()
            .flatten()
            .any(|(key, value)| key == IS_DEFAULT && value == "true"),
    };
    classes.iter().filter(is_meant).max_by_key(|class| &class.metadata.creation_timestamp)
}

//! A Deployment or a StatefulSet, seen alike.

use k8s_openapi::api::apps::v1 as apps;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use windlass_runtime::{Labels, Timestamp, View, canonical};

use super::{Condition, Metadata};
use crate::{names::record, version::tag_of};

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Workload {
    pub metadata: Metadata,
    pub spec: Spec,
    status: Status,
}

impl View for Workload {
    type Of = apps::Deployment;
}

#[derive(PartialEq, Deserialize)]
pub struct StatefulSet(pub Workload);

impl View for StatefulSet {
    type Of = apps::StatefulSet;
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub replicas: i32,
    pub paused: bool,
    pub strategy: Value,
    pub selector: Selector,
    pub template: Template,
    pub volume_claim_templates: Value,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    pub match_labels: Labels,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Template {
    pub metadata: Metadata,
    /// Its [meaning](pod_meaning).
    #[serde(deserialize_with = "as_meaning")]
    pub spec: Value,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    observed_generation: i64,
    replicas: i32,
    updated_replicas: i32,
    ready_replicas: i32,
    conditions: Vec<Condition>,
}

impl Workload {
    pub fn ready(&self) -> i32 {
        self.status.ready_replicas
    }

    /// All its pods exist, and are of the present template.
    pub fn is_updated(&self) -> bool {
        let Status { observed_generation, replicas, updated_replicas, .. } = self.status;
        observed_generation >= self.metadata.generation
            && updated_replicas >= replicas.max(self.spec.replicas)
    }

    pub fn is_rolled_out(&self) -> bool {
        self.is_updated() && (self.ready() > 0 || self.spec.replicas == 0)
    }

    /// Kubernetes is replacing its pods, and has not given up.
    pub fn is_rolling(&self) -> bool {
        let is_under_way =
            |it: &Condition| it.r#type == "Progressing" && it.reason != "NewReplicaSetAvailable";
        self.trouble().is_none() && (!self.is_updated() || self.status.conditions.iter().any(is_under_way))
    }

    /// Why Kubernetes cannot go on with it, if that says.
    pub fn trouble(&self) -> Option<&str> {
        let is_trouble =
            |it: &&Condition| it.r#type == "ReplicaFailure" || it.reason == "ProgressDeadlineExceeded";
        self.status.conditions.iter().find(is_trouble).map(|condition| &*condition.message)
    }

    pub fn image(&self) -> &str {
        self.spec.template.spec["containers"][0]["image"].as_str().unwrap_or_default()
    }

    pub fn tag(&self) -> &str {
        tag_of(self.image())
    }

    pub fn flag(&self, name: &str) -> Option<&str> {
        let words = self.spec.template.spec["containers"][0]["command"].as_array()?.iter();
        words
            .filter_map(Value::as_str)
            .find_map(|word| word.strip_prefix("--")?.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn restarted_for(&self) -> Option<Timestamp> {
        self.spec.template.metadata.annotation(record::RENEWED_AT)?.parse().ok()
    }
}

fn as_meaning<'de, D: Deserializer<'de>>(pod: D) -> Result<Value, D::Error> {
    Value::deserialize(pod).map(pod_meaning)
}

/// A pod's spec without what the API server fills in, and with a fixed order wherever order means nothing.
pub fn pod_meaning(pod: Value) -> Value {
    let mut pod = canonical(pod);
    let sort = |list: Option<&mut Value>, by: &str| {
        let items = list.and_then(Value::as_array_mut);
        items.into_iter().for_each(|items| items.sort_by(|a, b| a[by].as_str().cmp(&b[by].as_str())));
    };
    sort(pod.get_mut("volumes"), "name");
    sort(pod.pointer_mut("/containers/0/volumeMounts"), "mountPath");
    if let Some([_, flags @ ..]) =
        pod.pointer_mut("/containers/0/command").and_then(Value::as_array_mut).map(Vec::as_mut_slice)
    {
        flags.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    }
    let Some(fields) = pod.as_object_mut() else { return pod };
    fields.remove("restartPolicy");
    let containers = fields.get_mut("containers").and_then(Value::as_array_mut).into_iter().flatten();
    for container in containers.filter_map(Value::as_object_mut) {
        let image = container.get("image").and_then(Value::as_str).unwrap_or_default();
        let is_floating = tag_of(image) == "latest" || (tag_of(image).is_empty() && !image.contains('@'));
        let default = if is_floating { "Always" } else { "IfNotPresent" };
        container.retain(|key, value| key != "imagePullPolicy" || value != default);
    }
    pod
}

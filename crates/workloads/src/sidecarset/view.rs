//! A SidecarSet, with its selectors and expressions compiled, as every new pod is held against it.

use std::mem::take;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value, json};
use windlass_api::kruise_apps::v1beta1::{
    self, SidecarContainer, SidecarSetPatchPodMetadata, SidecarSetSpec, SidecarSetStatus,
};
use windlass_runtime::{Labels, Selector, View};

use super::{defaults, hot, json::text, resources::Policy, stamps::Hashes};
use crate::{encoding::go_form, view::Snapshot};

/// The fields of the spec that a revision holds.
const VERSIONED: [&str; 5] =
    ["containers", "initContainers", "volumes", "imagePullSecrets", "patchPodMetadata"];

#[derive(Debug, PartialEq)]
pub struct SidecarSet {
    pub generation: i64,
    pub terminating: bool,
    pub labels: Labels,
    /// Without what is in `payload`.
    pub spec: SidecarSetSpec,
    pub status: SidecarSetStatus,
    pub(super) payload: Payload,
    pub(super) snapshot: Snapshot,
    pub(super) hashes: Hashes,
    pods: Selector,
    pub(super) namespaces: Selector,
    /// `spec.updateStrategy.selector`.
    pub(super) canaries: Selector,
}

impl View for SidecarSet {
    type Of = v1beta1::SidecarSet;
}

impl SidecarSet {
    /// An empty selector selects nothing here, so that a slip cannot reach every pod of the cluster.
    pub(super) fn has_selector(&self) -> bool {
        !self.pods.selects_all()
    }

    pub fn selects<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.has_selector() && self.pods.matches_with(label)
    }

    /// Whether its status describes its spec as it is now.
    pub(super) fn is_observed(&self) -> bool {
        self.status.observed_generation == self.generation && !self.status.latest_revision.is_empty()
    }
}

/// What one version of a SidecarSet gives to a pod.
#[derive(Clone, Debug, PartialEq)]
pub struct Payload {
    pub containers: Vec<Sidecar>,
    pub init_containers: Vec<Sidecar>,
    pub volumes: Vec<Value>,
    pub pull_secrets: Vec<Value>,
    pub annotations: Vec<SidecarSetPatchPodMetadata>,
}

impl Payload {
    pub fn of_snapshot(snapshot: &Snapshot) -> Result<Self, String> {
        Ok(Self::take_from(&mut read_spec(snapshot.content())?))
    }

    fn take_from(spec: &mut SidecarSetSpec) -> Self {
        Self {
            containers: take(&mut spec.containers).into_iter().map(Sidecar::new).collect(),
            init_containers: take(&mut spec.init_containers).into_iter().map(Sidecar::init).collect(),
            volumes: take(&mut spec.volumes),
            pull_secrets: take(&mut spec.image_pull_secrets).iter().map(|secret| json!(secret)).collect(),
            annotations: take(&mut spec.patch_pod_metadata),
        }
    }

    /// By the names of their fields.
    pub fn lists(&self) -> [(&'static str, &[Sidecar]); 2] {
        [("initContainers", &self.init_containers), ("containers", &self.containers)]
    }

    pub fn sidecars(&self) -> impl Iterator<Item = &Sidecar> {
        self.init_containers.iter().chain(&self.containers)
    }

    /// The names of those that run for as long as the pod does, sorted.
    pub fn lasting_names(&self) -> Vec<String> {
        let lasting =
            self.init_containers.iter().filter(|init| init.restarts_always()).chain(&self.containers);
        let mut names: Vec<_> = lasting.map(|sidecar| sidecar.name().to_owned()).collect();
        names.sort();
        names
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sidecar {
    /// A Kubernetes container, as written.
    pub container: Value,
    /// The fields that say how it joins a pod.
    pub manner: SidecarContainer,
    /// A fault is kept, so that the pods which need this sidecar are refused rather than started without it.
    pub resources: Option<Result<Policy, String>>,
}

impl Sidecar {
    fn new(mut manner: SidecarContainer) -> Self {
        let resources = manner.resources_policy.as_ref().map(Policy::compile);
        Self { container: take(&mut manner.container).into(), manner, resources }
    }

    /// One that runs to its end has nothing to hand over.
    fn init(manner: SidecarContainer) -> Self {
        let mut init = Self::new(manner);
        if !init.restarts_always() {
            init.manner.upgrade_strategy = Default::default();
        }
        init
    }

    pub fn name(&self) -> &str {
        text(&self.container, "name")
    }

    pub fn image(&self) -> &str {
        text(&self.container, "image")
    }

    pub fn restarts_always(&self) -> bool {
        self.container["restartPolicy"] == "Always"
    }

    pub fn is_hot(&self) -> bool {
        self.manner.upgrade_strategy.upgrade_type == "HotUpgrade"
    }

    pub fn empty_image(&self) -> &str {
        &self.manner.upgrade_strategy.hot_upgrade_empty_image
    }

    pub fn names_in_pod(&self) -> Vec<String> {
        if self.is_hot() { hot::names(self.name()).into() } else { vec![self.name().into()] }
    }
}

#[derive(Deserialize)]
struct Wire {
    #[serde(default)]
    metadata: Metadata,
    #[serde(default)]
    spec: Map<String, Value>,
    status: Option<SidecarSetStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    generation: i64,
    deletion_timestamp: Option<String>,
    labels: Labels,
    annotations: Labels,
}

impl<'de> Deserialize<'de> for SidecarSet {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Wire { metadata, spec, status } = Wire::deserialize(from)?;
        let mut spec = Value::Object(spec);
        // One that was stored while no webhook ran has neither defaults nor hashes.
        let hashes =
            Hashes::stored(|key| metadata.annotations.get(key).map(String::as_str)).unwrap_or_else(|| {
                defaults::fill_spec(&mut spec);
                Hashes::of(&spec)
            });
        let snapshot = snapshot(&spec);
        let mut spec = read_spec(spec).map_err(D::Error::custom)?;
        let compile = |field: &str, selector: &Option<LabelSelector>| {
            let compiled = selector.as_ref().map(Selector::try_from).transpose();
            compiled
                .map(Option::unwrap_or_default)
                .map_err(|fault| D::Error::custom(format!("spec.{field}.{fault}")))
        };
        Ok(Self {
            generation: metadata.generation,
            terminating: metadata.deletion_timestamp.is_some(),
            labels: metadata.labels,
            status: status.unwrap_or_default(),
            pods: compile("selector", &spec.selector)?,
            namespaces: compile("namespaceSelector", &spec.namespace_selector)?,
            canaries: match compile("updateStrategy.selector", &spec.update_strategy.selector) {
                // Nothing validates it then, and the sidecars must still be injected.
                Err(_) if spec.update_strategy.type_ == "NotUpdate" => Selector::default(),
                compiled => compiled?,
            },
            payload: Payload::take_from(&mut spec),
            spec,
            snapshot,
            hashes,
        })
    }
}

fn read_spec(mut spec: Value) -> Result<SidecarSetSpec, String> {
    if let Some(fields) = spec.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    serde_path_to_error::deserialize(spec).map_err(|error| format!("spec.{error}"))
}

fn snapshot(spec: &Value) -> Snapshot {
    let mut content = go_form(VERSIONED.iter().map(|field| (*field, spec[field].clone())).collect());
    for field in VERSIONED {
        if content[field].as_array().is_none_or(Vec::is_empty) {
            content[field] = Value::Null;
        }
    }
    content["$patch"] = "replace".into();
    Snapshot::of_data(json!({"spec": content}))
}

//! All that is kept in memory of pools, configs and nodes.

use k8s_openapi::api::core::v1;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference};
use serde::Deserialize;
use serde_json::value::RawValue;
use windlass_api::machine_config::{
    MachineConfig, MachineConfigPool, MachineConfigSpec, PoolCondition, PoolConfiguration,
};
use windlass_ignition::Resolved;
use windlass_machine_config_protocol::condition::{self, RENDER_DEGRADED};
use windlass_runtime::{Labels, Object, Selector, Timestamp, View};

use crate::Input;

/// On a pool: `<name>=<digest>`, the target as we last set it and what it must contain.
pub const TARGET_RECORD: &str = "windlass.dev/rendered";
/// On a rendered config: when it was first seen that nothing names it.
pub const UNUSED_SINCE: &str = "windlass.dev/unused-since";

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Pool {
    metadata: PoolMetadata,
    pub spec: PoolSpec,
    pub status: PoolStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PoolMetadata {
    annotations: PoolAnnotations,
    deletion_timestamp: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
struct PoolAnnotations {
    #[serde(rename = "windlass.dev/rendered")]
    target_record: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolSpec {
    pub machine_config_selector: Option<LabelSelector>,
    pub configuration: Option<PoolConfiguration>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct PoolStatus {
    configuration: Option<Named>,
    pub conditions: Vec<PoolCondition>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

impl View for Pool {
    type Of = MachineConfigPool;
}

impl Pool {
    pub fn target(&self) -> Option<&str> {
        self.spec.configuration.as_ref().map(|target| target.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The name and digest in [`TARGET_RECORD`].
    pub fn record(&self) -> Option<(&str, &str)> {
        self.metadata.annotations.target_record.as_ref()?.split_once('=')
    }

    /// The rendered configs that the pool is moving from and to.
    pub fn named_configs(&self) -> Vec<&str> {
        self.target()
            .into_iter()
            .chain(self.status.configuration.as_ref().map(|reached| &*reached.name))
            .collect()
    }

    pub fn is_being_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// `None` if the selector is absent, empty or invalid, all of which select nothing.
    pub fn selector(&self) -> Option<Selector> {
        let selector = Selector::try_from(self.spec.machine_config_selector.as_ref()?).ok()?;
        (!selector.selects_all()).then_some(selector)
    }

    fn render_condition(&self) -> Option<&PoolCondition> {
        self.status.conditions.iter().find(|condition| condition.type_ == RENDER_DEGRADED)
    }

    pub fn is_render_degraded(&self) -> bool {
        condition::find_true(&self.status.conditions, RENDER_DEGRADED).is_some()
    }

    /// Whether a pass could decide differently. Other controllers' conditions are only carried along.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.metadata != other.metadata
            || self.spec != other.spec
            || self.status.configuration != other.status.configuration
            || self.render_condition() != other.render_condition()
    }
}

#[derive(Deserialize)]
pub struct Config {
    metadata: ConfigMetadata,
    spec: Option<Box<RawValue>>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConfigMetadata {
    name: String,
    generation: i64,
    labels: Labels,
    annotations: ConfigAnnotations,
    owner_references: Vec<OwnerReference>,
}

#[derive(Default, PartialEq, Deserialize)]
struct ConfigAnnotations {
    #[serde(rename = "windlass.dev/unused-since")]
    unused_since: Option<String>,
    #[serde(rename = "machineconfiguration.openshift.io/os-image-url-overridden")]
    os_image_overridden: Option<String>,
}

impl PartialEq for Config {
    fn eq(&self, other: &Self) -> bool {
        self.metadata == other.metadata && self.spec_json() == other.spec_json()
    }
}

impl View for Config {
    type Of = MachineConfig;
}

impl Config {
    pub fn labels(&self) -> &Labels {
        &self.metadata.labels
    }

    pub fn spec_json(&self) -> &str {
        self.spec.as_deref().map_or("{}", RawValue::get)
    }

    pub fn as_input(&self) -> Input<'_> {
        Input { name: &self.metadata.name, labels: self.labels(), spec: self.spec_json() }
    }

    pub fn decode(&self) -> Option<MachineConfigSpec> {
        self.as_input().decode().ok()
    }

    /// `None` if no node could apply it.
    pub fn digest(&self) -> Option<String> {
        Some(Resolved::from_spec(&self.decode()?).ok()?.digest())
    }

    /// Whether `spec` is as it was created.
    pub fn is_unedited(&self) -> bool {
        self.metadata.generation == 1
    }

    /// The pool that this was rendered for.
    pub fn owner(&self) -> Option<&OwnerReference> {
        let mut owners = self.metadata.owner_references.iter();
        owners.find(|owner| {
            owner.kind == "MachineConfigPool" && is_rendered_name(&self.metadata.name, &owner.name)
        })
    }

    /// Outputs are never inputs, even for a selector such as `NotIn` that matches their lack of labels.
    pub fn is_rendered(&self) -> bool {
        self.owner().is_some() || (self.labels().is_empty() && self.metadata.name.starts_with("rendered-"))
    }

    pub fn is_marked_unused(&self) -> bool {
        self.metadata.annotations.unused_since.is_some()
    }

    pub fn unused_since(&self) -> Option<Timestamp> {
        self.metadata.annotations.unused_since.as_ref()?.parse().ok()
    }

    pub fn overrides_os_image(&self) -> bool {
        self.metadata.annotations.os_image_overridden.as_deref() == Some("true")
    }
}

pub fn rendered_name(pool: &str, digest: &str) -> String {
    format!("rendered-{pool}-{digest}")
}

/// Whether `name` has the form of a config rendered for `pool`, by us or by upstream.
pub fn is_rendered_name(name: &str, pool: &str) -> bool {
    let digest = name.strip_prefix(&rendered_name(pool, ""));
    digest.is_some_and(|digest| digest.len() == 32 && digest.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

#[derive(PartialEq, Deserialize)]
pub struct Node {
    metadata: NodeMetadata,
}

#[derive(PartialEq, Deserialize)]
struct NodeMetadata {
    #[serde(default)]
    annotations: NodeAnnotations,
}

#[derive(Default, PartialEq, Deserialize)]
struct NodeAnnotations {
    #[serde(rename = "machineconfiguration.openshift.io/currentConfig")]
    current: Option<Box<str>>,
    #[serde(rename = "machineconfiguration.openshift.io/desiredConfig")]
    desired: Option<Box<str>>,
}

impl View for Node {
    type Of = v1::Node;

    const METADATA_ONLY: bool = true;
}

impl Node {
    /// The rendered configs that the node is moving from and to.
    pub fn named_configs(&self) -> impl Iterator<Item = &str> {
        let NodeAnnotations { current, desired } = &self.metadata.annotations;
        [current, desired].into_iter().filter_map(Option::as_deref)
    }
}

pub type Shared<V> = std::sync::Arc<Object<V>>;

//! The annotation that says how far an in-place update has come.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    names,
    pods::lifecycle::State,
    view::{Gate, Pod},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub revision: String,
    pub update_timestamp: Option<Time>,
    /// For each container whose image changed, what it ran before.
    pub last_container_statuses: Option<BTreeMap<String, ImageId>>,
    #[serde(skip_serializing_if = "is_false")]
    pub update_env_from_metadata: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub update_resources: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub update_images: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub next_container_images: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub next_container_ref_metadata: BTreeMap<String, ObjectMeta>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub next_container_resources: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pre_check_before_next: Option<PreCheck>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub container_batches_record: Vec<Batch>,
    /// Upstream has updated the pod since we last noted its containers.
    #[serde(skip)]
    pub outdates_notes: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImageId {
    #[serde(default, rename = "imageID", skip_serializing_if = "String::is_empty")]
    pub image_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PreCheck {
    pub containers_required_ready: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub timestamp: Time,
    #[serde(default)]
    pub containers: Option<Vec<String>>,
}

pub(super) fn is_false(value: &bool) -> bool {
    !value
}

impl Record {
    /// One that cannot be read counts as none, so that it cannot keep the pod unready for ever.
    pub fn of(pod: &Pod) -> Option<Self> {
        read(pod, names::IN_PLACE_STATE)
    }

    /// Whether someone has found it complete, perhaps by means that we lack. It stays on the pod all the same.
    pub fn was_closed(&self, pod: &Pod) -> bool {
        // A resize may leave the gate open, and a DaemonSet's pods have no state.
        pod.in_place_gate == Gate::Open
            && pod.state().map_or(!self.update_resources, |state| state != State::Updating)
    }

    pub fn has_more(&self) -> bool {
        !(self.next_container_images.is_empty()
            && self.next_container_ref_metadata.is_empty()
            && self.next_container_resources.is_empty())
    }
}

/// Early releases of upstream wrote these annotations without a prefix.
pub(super) fn legacy(key: &str) -> &str {
    key.trim_start_matches("apps.kruise.io/")
}

pub(super) fn read<T: DeserializeOwned>(pod: &Pod, key: &str) -> Option<T> {
    serde_json::from_str(pod.annotations.get(key).or_else(|| pod.annotations.get(legacy(key)))?).ok()
}

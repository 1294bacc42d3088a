//! The annotations by which a pod says which version of each SidecarSet it has.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use windlass_runtime::Timestamp;

use crate::{
    encoding::sidecar_hashes,
    in_place::{self, Record},
    names,
    pods::conditions::rfc3339,
    view::Pod,
};

pub const HASH: &str = "kruise.io/sidecarset-hash";
pub const HASH_WITHOUT_IMAGES: &str = "kruise.io/sidecarset-hash-without-image";

#[derive(Clone, Debug, PartialEq)]
pub struct Hashes {
    pub whole: String,
    /// Pods that have this one can be updated in place.
    pub without_images: String,
}

impl Hashes {
    pub fn of(spec: &Value) -> Self {
        let (whole, without_images) = sidecar_hashes(spec);
        Self { whole, without_images }
    }

    /// From the annotations of a SidecarSet or a revision.
    pub fn stored<'a>(annotation: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        let read = |key| annotation(key).filter(|hash| !hash.is_empty()).map(str::to_owned);
        Some(Self { whole: read(HASH)?, without_images: read(HASH_WITHOUT_IMAGES)? })
    }

    pub fn annotations(&self) -> [(&'static str, &str); 2] {
        [(HASH, &self.whole), (HASH_WITHOUT_IMAGES, &self.without_images)]
    }
}

/// A pod's entry for one SidecarSet, in either hash annotation.
#[derive(Default, Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Stamp {
    update_timestamp: Option<String>,
    pub hash: String,
    sidecar_set_name: String,
    sidecar_list: Option<Vec<String>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub controller_revision: String,
}

impl Stamp {
    pub fn new(set: &str, hash: &str, sidecars: Vec<String>, now: Timestamp) -> Self {
        Self {
            update_timestamp: Some(rfc3339(now)),
            hash: hash.into(),
            sidecar_set_name: set.into(),
            sidecar_list: Some(sidecars),
            controller_revision: String::new(),
        }
    }

    pub fn at_revision(self, name: &str) -> Self {
        Self { controller_revision: name.into(), ..self }
    }

    /// An empty one, if the annotation has none for `set`.
    pub fn find(annotation: Option<&str>, set: &str) -> Self {
        read_stamps(annotation).remove(set).unwrap_or_default()
    }

    /// The annotation with this entry in it.
    pub fn added_to(self, annotation: Option<&str>) -> String {
        let mut stamps = read_stamps(annotation);
        stamps.insert(self.sidecar_set_name.clone(), self);
        serde_json::to_string(&stamps).unwrap_or_default()
    }
}

/// The last update of each SidecarSet. Upstream dates only a pod's first, so a later time comes from the stamp.
pub fn records(pod: &Pod) -> BTreeMap<String, Record> {
    let mut records = read_map::<Record>(pod.annotations.get(names::SIDECAR_STATE));
    let stamps = read_stamps(pod.annotations.get(HASH).filter(|_| !records.is_empty()));
    for (set, record) in &mut records {
        let stamped =
            stamps.get(set).and_then(|stamp| stamp.update_timestamp.as_ref()?.parse().ok()).map(Time);
        if stamped > record.update_timestamp {
            (record.update_timestamp, record.outdates_notes) = (stamped, true);
        }
    }
    records
}

/// Whether the kubelet has carried out every SidecarSet's last update.
pub fn are_replaced(pod: &Pod) -> bool {
    records(pod).values().all(|record| in_place::unreplaced(pod, record).is_empty())
}

fn read_stamps(annotation: Option<&str>) -> BTreeMap<String, Stamp> {
    let stamps = read_map(annotation);
    if !stamps.is_empty() {
        return stamps;
    }
    // Early releases of upstream wrote only the hashes.
    let stamp = |(set, hash): (String, String)| {
        (set.clone(), Stamp { hash, sidecar_set_name: set, ..Stamp::default() })
    };
    read_map(annotation).into_iter().map(stamp).collect()
}

/// A JSON map that several SidecarSets share. One that cannot be read counts as empty, and is written anew.
pub fn read_map<T: DeserializeOwned>(text: Option<&str>) -> BTreeMap<String, T> {
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// The same map, with one entry set.
pub fn with_entry(text: Option<&str>, key: &str, value: impl Serialize) -> String {
    let mut map = read_map(text);
    map.insert(key.into(), json!(value));
    json!(map).to_string()
}

/// The SidecarSets in a pod's injected list.
pub fn listed(annotation: Option<&str>) -> impl Iterator<Item = &str> {
    annotation.unwrap_or_default().split(',').filter(|name| !name.is_empty())
}

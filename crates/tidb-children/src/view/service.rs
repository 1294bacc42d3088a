//! A Service as what was last applied to it, its node ports, and who set each of its labels and annotations.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ServicePort;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use windlass_runtime::Digest;
use windlass_runtime::Labels;

use super::{Identity, Metadata};
use crate::{LAST_APPLIED, names};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Service {
    pub(crate) identity: Identity,
    pub(crate) labels: Entries,
    pub(crate) annotations: Entries,
    pub(crate) applied: Option<Applied>,
    /// Beyond the four that every selector has.
    pub(crate) other_selector_keys: Box<[Box<str>]>,
    node_ports: Box<[NodePort]>,
}

#[derive(Debug, PartialEq)]
struct NodePort {
    name: Option<String>,
    port: i32,
    protocol: Option<String>,
    number: i32,
}

impl Service {
    /// The node port of the same port, even if that has been given another name or another number.
    pub(crate) fn node_port_for(&self, wanted: &ServicePort) -> Option<i32> {
        let protocol = wanted.protocol.as_deref().unwrap_or("TCP");
        let mut ports =
            self.node_ports.iter().filter(|live| live.protocol.as_deref().unwrap_or("TCP") == protocol);
        let by_name = ports.clone().find(|live| live.name == wanted.name);
        by_name.or_else(|| ports.find(|live| live.port == wanted.port)).map(|live| live.number)
    }
}

/// The spec in the last-applied annotation.
#[derive(Debug, PartialEq)]
pub(crate) struct Applied {
    pub digest: Digest,
    /// The fields that it sets, of those that a spec may stop setting.
    pub options: Box<[&'static str]>,
}

impl Applied {
    const OPTIONS: [&str; 5] = [
        "externalTrafficPolicy",
        "ipFamilyPolicy",
        "loadBalancerClass",
        "loadBalancerIP",
        "loadBalancerSourceRanges",
    ];

    /// Leaves out the allocated ports, which upstream copies into the annotation at some of its updates.
    pub fn digest_of(mut spec: Value) -> Digest {
        let ports = spec.get_mut("ports").and_then(Value::as_array_mut);
        for port in ports.into_iter().flatten().filter_map(Value::as_object_mut) {
            port.remove("nodePort");
        }
        if let Some(spec) = spec.as_object_mut() {
            spec.remove("healthCheckNodePort");
        }
        Digest::of(&spec)
    }

    fn parse(text: &str) -> Option<Self> {
        let spec: Value = serde_json::from_str(text).ok()?;
        let options = Self::OPTIONS.into_iter().filter(|field| spec.get(field).is_some()).collect();
        Some(Self { options, digest: Self::digest_of(spec) })
    }
}

/// Labels or annotations.
#[derive(Debug, PartialEq)]
pub(crate) struct Entries {
    /// Digests of each key with its value.
    present: Box<[Digest]>,
    /// The keys that this controller or upstream's set from a spec, by the API server's record. The record
    /// saves writing one of our own to every adopted Service.
    ours: Box<[Box<str>]>,
}

impl Entries {
    fn new<'k>(entries: &Labels, ours: impl Iterator<Item = &'k String>) -> Self {
        let is_fixed = |key: &str| key == LAST_APPLIED || FIXED_LABELS.contains(&key);
        let ours = ours
            .filter_map(|key| key.strip_prefix("f:"))
            .filter(|key| entries.contains_key(*key) && !is_fixed(key));
        let present =
            entries.iter().filter(|(key, _)| *key != LAST_APPLIED).map(|(key, value)| entry(key, value));
        Self { present: present.collect(), ours: ours.map(Into::into).collect() }
    }

    /// The keys to set, and with `None` those to remove.
    pub fn changes_to<'e>(&'e self, wanted: &'e Labels) -> impl Iterator<Item = (&'e str, Option<&'e str>)> {
        let missing = wanted.iter().filter(|(key, value)| !self.present.contains(&entry(key, value)));
        let dropped = self.ours.iter().filter(|key| !wanted.contains_key(&***key));
        missing
            .map(|(key, value)| (key.as_str(), Some(value.as_str())))
            .chain(dropped.map(|key| (&**key, None)))
    }
}

const MANAGERS: [&str; 4] =
    ["windlass-tidb-cluster", "windlass-dm-cluster", "windlass-tidb-monitoring", "tidb-controller-manager"];

const FIXED_LABELS: [&str; 5] = [
    names::label::NAME,
    names::label::MANAGED_BY,
    names::label::INSTANCE,
    names::label::COMPONENT,
    names::label::USED_BY,
];

fn entry(key: &str, value: &str) -> Digest {
    Digest::of_bytes([key, value].join("="))
}

#[derive(Deserialize)]
struct Wire {
    metadata: WireMetadata,
    #[serde(default)]
    spec: WireSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireMetadata {
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<OwnerReference>,
    managed_fields: Vec<Manager>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manager {
    manager: String,
    fields_v1: Fields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    #[serde(rename = "f:metadata")]
    metadata: MetadataFields,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MetadataFields {
    #[serde(rename = "f:labels")]
    labels: BTreeMap<String, IgnoredAny>,
    #[serde(rename = "f:annotations")]
    annotations: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireSpec {
    ports: Vec<ServicePort>,
    selector: Labels,
}

impl From<Wire> for Service {
    fn from(Wire { metadata, spec }: Wire) -> Self {
        let WireMetadata { labels, annotations, owner_references, managed_fields } = metadata;
        let metadata = Metadata { labels, annotations, owner_references };
        let is_ours = |entry: &&Manager| MANAGERS.contains(&&*entry.manager);
        let ours = || managed_fields.iter().filter(is_ours).map(|entry| &entry.fields_v1.metadata);
        let node_ports = spec.ports.into_iter().filter_map(|port| {
            Some(NodePort {
                number: port.node_port?,
                name: port.name,
                port: port.port,
                protocol: port.protocol,
            })
        });
        let other_selector_keys =
            spec.selector.into_keys().filter(|key| !FIXED_LABELS[..4].contains(&key.as_str()));
        Self {
            identity: (&metadata).into(),
            labels: Entries::new(&metadata.labels, ours().flat_map(|fields| fields.labels.keys())),
            annotations: Entries::new(
                &metadata.annotations,
                ours().flat_map(|fields| fields.annotations.keys()),
            ),
            applied: metadata.annotations.get(LAST_APPLIED).and_then(|text| Applied::parse(text)),
            other_selector_keys: other_selector_keys.map(Into::into).collect(),
            node_ports: node_ports.collect(),
        }
    }
}

//! What a rotation needs of the Infrastructure and the user-data.

use std::collections::BTreeSet;

use k8s_openapi::{ByteString, api::core::v1 as core};
use serde::Deserialize;
use serde_json::Value;
use windlass_machine_config_protocol::openshift::{Infrastructure, MachineSet};
use windlass_runtime::{Labels, View, certificates::Name};

/// On user-data that another controller keeps current.
const DERIVED: &str = "machineconfiguration.openshift.io/managed-ca-bundle-derived-from-configmap";

#[derive(PartialEq, Deserialize)]
pub struct Platform {
    #[serde(default)]
    status: Value,
}

impl View for Platform {
    type Of = Infrastructure;
}

impl Platform {
    /// The API's internal name and virtual addresses, which the config server shares.
    pub fn names(&self) -> BTreeSet<Name> {
        let url = self.status["apiServerInternalURI"].as_str().and_then(|url| url.parse::<url::Url>().ok());
        let Some(host) = url.as_ref().and_then(url::Url::host_str) else { return BTreeSet::new() };
        let platforms = self.status["platformStatus"].as_object().into_iter().flatten();
        let addresses = platforms
            .filter_map(|(_, own)| own["apiServerInternalIPs"].as_array())
            .flatten()
            .filter_map(Value::as_str);
        addresses.chain([host.trim_matches(['[', ']'])]).filter_map(Name::parse).collect()
    }
}

#[derive(PartialEq, Deserialize)]
pub struct AnyMachineSet {}

impl View for AnyMachineSet {
    type Of = MachineSet;

    const METADATA_ONLY: bool = true;
}

/// Keeps no other key, as the namespace also holds a cloud's credentials.
#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct UserData {
    metadata: Labelled,
    data: Data,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Labelled {
    labels: Labels,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    user_data: Option<ByteString>,
}

impl View for UserData {
    type Of = core::Secret;
}

impl UserData {
    /// `None` unless it is ours to keep current.
    pub fn ignition(&self) -> Option<&[u8]> {
        self.data
            .user_data
            .as_ref()
            .filter(|_| !self.metadata.labels.contains_key(DERIVED))
            .map(|it| &it.0[..])
    }
}

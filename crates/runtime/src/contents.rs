//! A Secret or a ConfigMap, to be read when it is needed or followed by its name, and never cached in bulk.

use std::collections::BTreeMap;

use k8s_openapi::{ByteString, api::core::v1 as core};

use crate::View;

#[derive(PartialEq, serde::Deserialize)]
pub struct Secret {
    #[serde(default)]
    data: BTreeMap<String, ByteString>,
}

impl View for Secret {
    type Of = core::Secret;
}

impl Secret {
    pub fn get(&self, key: &str) -> Option<&[u8]> {
        self.data.get(key).map(|value| &value.0[..])
    }
}

#[derive(PartialEq, serde::Deserialize)]
pub struct ConfigData {
    #[serde(default)]
    data: BTreeMap<String, String>,
}

impl View for ConfigData {
    type Of = core::ConfigMap;
}

impl ConfigData {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.data.get(key).map(String::as_str)
    }
}

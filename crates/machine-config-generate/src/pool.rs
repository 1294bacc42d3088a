//! What the generators need to know of a pool.

use clap::ValueEnum;
use serde::Deserialize;
use windlass_api::machine_config::{CertExpiry, MachineConfigPool};
use windlass_runtime::{Labels, Object, View};

const RUNTIME: &str = "windlass.dev/container-runtime";

/// It is declared and not detected, so that no output depends on which nodes happen to exist.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ContainerRuntime {
    Containerd,
    #[value(name = "cri-o", alias = "crio")]
    Crio,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub metadata: Metadata,
    pub status: Status,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub labels: Labels,
    annotations: Annotations,
}

#[derive(Default, PartialEq, Deserialize)]
struct Annotations {
    #[serde(rename = "windlass.dev/container-runtime")]
    runtime: Option<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub cert_expirys: Vec<CertExpiry>,
}

impl View for Pool {
    type Of = MachineConfigPool;
}

impl Pool {
    /// Other pools build on one of these.
    pub fn is_built_in(&self) -> bool {
        self.metadata.labels.contains_key("machineconfiguration.openshift.io/mco-built-in")
    }
}

impl ContainerRuntime {
    /// That of `pool`, with this one as the default.
    pub fn or_that_of(self, pool: &Object<Pool>) -> Result<Self, String> {
        let Some(name) = &pool.metadata.annotations.runtime else { return Ok(self) };
        Self::from_str(name.trim(), true).map_err(|_| {
            format!("pool {}: {RUNTIME} is {name:?}, and must be containerd or cri-o", pool.name())
        })
    }
}

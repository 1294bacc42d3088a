//! The OS image of a pool that has a MachineOSConfig. Another program builds it.

use std::sync::Arc;

use serde::Deserialize;
use windlass_machine_config_protocol::openshift::{MachineOSBuild, MachineOSConfig};
use windlass_runtime::{Object, View, Wait};

use crate::view::Pool;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum OsImage {
    /// The gate is off or the kind absent, so the nodes' image annotations are left as they are.
    #[default]
    Unmanaged,
    /// What the nodes should boot. Empty if the pool has no MachineOSConfig.
    Known(String),
    /// No node starts until there is one for the pool's target.
    Awaited(Wait),
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct OsConfig {
    spec: ConfigSpec,
    status: ConfigStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct OsBuild {
    spec: BuildSpec,
    status: BuildStatus,
}

impl View for OsConfig {
    type Of = MachineOSConfig;
}

impl View for OsBuild {
    type Of = MachineOSBuild;
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConfigSpec {
    machine_config_pool: Named,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BuildSpec {
    machine_config: Named,
    #[serde(rename = "machineOSConfig")]
    machine_os_config: Named,
}

#[derive(Default, PartialEq, Deserialize)]
struct Named {
    name: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConfigStatus {
    current_image_pull_spec: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BuildStatus {
    digested_image_push_spec: String,
    conditions: Vec<Condition>,
}

#[derive(PartialEq, Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

impl OsBuild {
    fn has(&self, outcome: &str) -> bool {
        self.status.conditions.iter().any(|it| it.r#type == outcome && it.status == "True")
    }
}

impl OsImage {
    /// An image counts once it was built from the target, and the MachineOSConfig has taken it up.
    pub fn of(
        pool: &Object<Pool>,
        configs: &[Arc<Object<OsConfig>>],
        builds: &[Arc<Object<OsBuild>>],
    ) -> Self {
        let Some(config) = configs.iter().find(|it| it.spec.machine_config_pool.name == pool.name()) else {
            return Self::Known(String::new());
        };
        let (image, target) = (&config.status.current_image_pull_spec, pool.target());
        let is_for_target = |spec: &BuildSpec| {
            spec.machine_os_config.name == config.name() && spec.machine_config.name == target
        };
        let builds = Vec::from_iter(builds.iter().filter(|build| is_for_target(&build.spec)));
        let is_built =
            |build: &OsBuild| build.has("Succeeded") && build.status.digested_image_push_spec == *image;
        let has_failed = |build: &OsBuild| build.has("Failed") || build.has("Interrupted");
        match builds.last() {
            _ if !image.is_empty() && builds.iter().any(|build| is_built(build)) => {
                Self::Known(image.clone())
            }
            Some(build) if builds.iter().all(|build| has_failed(build)) => {
                let message = format!("The OS image for {target} could not be built");
                Self::Awaited(Wait::new("ImageBuildFailed", message).on(&build.id))
            }
            _ => {
                let message = format!("The OS image for {target} has not been built");
                Self::Awaited(Wait::new("ImageBuilding", message).on(&config.id))
            }
        }
    }
}

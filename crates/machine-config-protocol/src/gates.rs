//! Feature gates: `--feature-gates` first, then the cluster's FeatureGate, then the default.

use std::collections::BTreeMap;

use serde::Deserialize;
use windlass_runtime::{ApiError, Cache, Queue, Runtime, View};

use crate::openshift::{CLUSTER, FeatureGate};

pub mod gate {
    pub const MACHINE_CONFIG_NODES: &str = "MachineConfigNodes";
    pub const MANAGED_BOOT_IMAGES: &str = "ManagedBootImages";
    pub const MANAGED_BOOT_IMAGES_AWS: &str = "ManagedBootImagesAWS";
    pub const ON_CLUSTER_BUILD: &str = "OnClusterBuild";
    pub const PINNED_IMAGES: &str = "PinnedImages";

    /// Every program knows them all, so that one list of gates suits each.
    pub const DEFAULTS: &[(&str, bool)] = &[
        (MACHINE_CONFIG_NODES, true),
        (MANAGED_BOOT_IMAGES, true),
        (MANAGED_BOOT_IMAGES_AWS, true),
        (ON_CLUSTER_BUILD, true),
        (PINNED_IMAGES, true),
    ];
}

#[derive(Clone, Debug, clap::Args)]
pub struct GateFlags {
    /// OpenShift's release, which chooses among the FeatureGate's entries [default: its first]
    #[arg(long, env = "RELEASE_VERSION", value_name = "VERSION")]
    pub payload_version: Option<String>,
}

/// They follow the FeatureGate while the program runs.
#[derive(Clone)]
pub struct Gates {
    /// Each gate's value by the flag or by default, and whether it is by the flag.
    own: BTreeMap<&'static str, (bool, bool)>,
    version: Option<String>,
    cluster: Cache<Decisions>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Decisions {
    status: Status,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    feature_gates: Vec<Release>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Release {
    version: String,
    enabled: Vec<Named>,
    disabled: Vec<Named>,
}

#[derive(PartialEq, Deserialize)]
struct Named {
    name: String,
}

impl View for Decisions {
    type Of = FeatureGate;
}

impl Gates {
    pub fn start(runtime: &Runtime, flags: &GateFlags) -> Self {
        let own = |gate| (gate, (runtime.feature_enabled(gate), runtime.feature_is_given(gate)));
        Self {
            own: gate::DEFAULTS.iter().map(|(gate, _)| own(*gate)).collect(),
            version: flags.payload_version.clone(),
            cluster: runtime.watch().named(CLUSTER).optional().start(),
        }
    }

    /// It fails while the FeatureGate would decide, and cannot be read.
    pub fn enabled(&self, gate: &str) -> Result<bool, ApiError> {
        let (own, is_given) = self.own[gate];
        let Some(decisions) = (if is_given { None } else { self.cluster.whole()?.pop() }) else {
            return Ok(own);
        };
        let mut releases = decisions.status.feature_gates.iter();
        let release = releases.find(|it| self.version.as_ref().is_none_or(|version| *version == it.version));
        let names = |list: &[Named]| list.iter().any(|it| it.name == gate);
        Ok(release.map_or(own, |it| names(&it.enabled) || (own && !names(&it.disabled))))
    }

    /// When the FeatureGate changes, gives every one of `subjects` a pass.
    pub fn wake_all<S: View>(&self, subjects: &Cache<S>, queue: &Queue) {
        self.cluster.wake_all(subjects, queue);
    }
}

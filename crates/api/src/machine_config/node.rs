//! MachineConfigNode.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use crate::records::records;

/// Which node it reports on, and where that is going.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "machineconfiguration.openshift.io",
    version = "v1",
    kind = "MachineConfigNode",
    status = "MachineConfigNodeStatus",
    doc = "A report on one node's update and its pinned images. Editing it changes nothing.",
    derive = "Default",
    derive = "PartialEq",
    printcolumn(name = "PoolName", type_ = "string", json_path = ".spec.pool.name"),
    printcolumn(name = "DesiredConfig", type_ = "string", json_path = ".spec.configVersion.desired"),
    printcolumn(name = "CurrentConfig", type_ = "string", json_path = ".status.configVersion.current"),
    printcolumn(
        name = "Updated",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Updated\")].status"
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct MachineConfigNodeSpec {
    /// The node, which has the same name.
    pub node: NodeObjectName,
    /// The node's pool.
    pub pool: NodeObjectName,
    /// The rendered config that the node should have.
    pub config_version: DesiredConfig,
}

records! {
    /// Names a Node or a pool.
    NodeObjectName {
        /// Its name.
        name: String,
    }

    /// Where a node is going.
    DesiredConfig {
        /// A rendered config.
        desired: String,
    }

    /// How far a node has come.
    MachineConfigNodeStatus {
        /// The generation that this status describes.
        observed_generation: Option<i64>,
        /// The configs that the node is moving between.
        config_version: Option<ConfigVersions>,
        /// Updated, NodeDegraded, one for each step of an update, and two for pinned images.
        #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::Condition>"))]
        #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"])))]
        conditions: Vec<Condition>,
        /// Each set that the node is to have.
        pinned_image_sets: Vec<PinnedImageSetProgress>,
    }

    /// The rendered configs that a node is moving between.
    ConfigVersions {
        /// The one in effect.
        current: String,
        /// The one to reach.
        desired: String,
    }

    /// How far a node is with one PinnedImageSet.
    PinnedImageSetProgress {
        /// The set.
        name: String,
        /// The generation to have.
        desired_generation: Option<i32>,
        /// The last generation whose images were all pinned.
        current_generation: Option<i32>,
        /// The generation that is failing.
        last_failed_generation: Option<i32>,
        /// Why it is.
        last_failed_generation_error: String,
    }
}

//! KubeletConfig and ContainerRuntimeConfig.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use serde::{Deserialize, Serialize};

use super::PoolCondition;
use crate::openshift_config::TlsSecurityProfile;
use crate::records::records;

/// What to change in the kubelets of some pools.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "machineconfiguration.openshift.io",
    version = "v1",
    kind = "KubeletConfig",
    status = "TuningStatus",
    doc = "Settings for the kubelets of some pools.",
    derive = "Default",
    derive = "PartialEq",
    printcolumn(name = "Status", type_ = "string", json_path = ".status.conditions[-1:].type"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct KubeletConfigSpec {
    /// The pools to change, by their labels. An absent or empty selector is an error.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::LabelSelector>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_config_pool_selector: Option<LabelSelector>,
    /// Fields of a KubeletConfiguration, which are laid over the node's own.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubelet_config: Option<serde_json::Value>,
    /// How much the kubelet logs, from 1 to 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log_level: Option<i32>,
    /// Has each node work out `systemReserved` from its memory and CPUs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto_sizing_reserved: Option<bool>,
    /// The TLS versions and ciphers of the kubelet's server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_security_profile: Option<TlsSecurityProfile>,
}

/// What to change in the container runtime of some pools.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "machineconfiguration.openshift.io",
    version = "v1",
    kind = "ContainerRuntimeConfig",
    shortname = "ctrcfg",
    status = "TuningStatus",
    doc = "Settings for the container runtime of some pools.",
    derive = "Default",
    derive = "PartialEq",
    printcolumn(name = "Status", type_ = "string", json_path = ".status.conditions[-1:].type"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct ContainerRuntimeConfigSpec {
    /// The pools to change, by their labels. An absent or empty selector is an error.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::LabelSelector>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_config_pool_selector: Option<LabelSelector>,
    /// The settings. Those of several objects combine.
    pub container_runtime_config: ContainerRuntimeSettings,
}

records! {
    /// What is absent stays as the node has it.
    ContainerRuntimeSettings {
        /// One of fatal, panic, error, warn, info, debug and trace.
        log_level: String,
        /// The most processes in a container: 20 or more, or 0 for no limit.
        pids_limit: Option<i64>,
        /// The largest that a container's log may grow: over 8192 bytes, or negative for no limit.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
        log_size_max: Option<Quantity>,
        /// The most that a container may write to its own file system.
        #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Quantity>"))]
        overlay_size: Option<Quantity>,
        /// The OCI runtime: runc or crun.
        default_runtime: String,
    }

    /// Whether the settings have become MachineConfigs.
    TuningStatus {
        /// The generation that was last judged.
        observed_generation: Option<i64>,
        /// The last three outcomes, Success or Failure, with the newest last.
        conditions: Vec<PoolCondition>,
    }
}

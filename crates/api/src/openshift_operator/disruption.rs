//! Node disruption policies: which changes need less than a reboot.

use serde::{Deserialize, Serialize};

/// Actions by what changed. A change that no entry covers reboots the node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct NodeDisruptionPolicy {
    /// Actions for files. The longest path that is the file, or a directory above it, applies.
    #[cfg_attr(feature = "schema", schemars(length(max = 50)))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["path"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FilePolicy>,
    /// Actions for systemd units, by exact name.
    #[cfg_attr(feature = "schema", schemars(length(max = 50)))]
    #[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"])))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<UnitPolicy>,
    /// Actions for SSH keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sshkey: Option<SshKeyPolicy>,
}

/// What to do when a file is added, changed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct FilePolicy {
    /// The file, or a directory above it.
    pub path: String,
    /// What to do, in order.
    #[cfg_attr(feature = "schema", schemars(length(max = 10), extend("x-kubernetes-validations" = super::rules::action_list())))]
    pub actions: Vec<DisruptionAction>,
}

/// What to do when a unit or one of its drop-ins is added, changed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UnitPolicy {
    /// The unit's full name, such as `chronyd.service`.
    #[cfg_attr(feature = "schema", schemars(length(max = 255), extend("x-kubernetes-validations" = super::rules::unit_name())))]
    pub name: String,
    /// What to do, in order.
    #[cfg_attr(feature = "schema", schemars(length(max = 10), extend("x-kubernetes-validations" = super::rules::action_list())))]
    pub actions: Vec<DisruptionAction>,
}

/// What to do when SSH keys change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SshKeyPolicy {
    /// What to do, in order.
    #[cfg_attr(feature = "schema", schemars(length(max = 10), extend("x-kubernetes-validations" = super::rules::action_list())))]
    pub actions: Vec<DisruptionAction>,
}

/// One step that puts a change into effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(extend("x-kubernetes-validations" = super::rules::action())))]
pub struct DisruptionAction {
    /// The step to take. Reboot and None cannot be combined with others.
    #[serde(rename = "type")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    #[cfg_attr(feature = "schema", schemars(extend("enum" = ["Reboot", "Drain", "Reload", "Restart", "DaemonReload", "None"])))]
    pub type_: ActionType,
    /// The unit to reload, for type Reload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reload: Option<ServiceRef>,
    /// The unit to restart, for type Restart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restart: Option<ServiceRef>,
}

/// The kinds of [`DisruptionAction`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActionType {
    /// Drain, then reboot.
    #[default]
    Reboot,
    /// Drain before anything is written.
    Drain,
    /// Reload a unit.
    Reload,
    /// Restart a unit.
    Restart,
    /// Have systemd read its unit files again.
    DaemonReload,
    /// Do nothing.
    None,
    /// Built-in handling of the registry configuration. Appears only in status.
    Special,
    /// A type that this version does not know.
    #[serde(untagged)]
    Other(String),
}

/// Names a systemd unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ServiceRef {
    /// The unit's full name, such as `chronyd.service`.
    #[cfg_attr(feature = "schema", schemars(length(max = 255), extend("x-kubernetes-validations" = super::rules::unit_name())))]
    pub service_name: String,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_unknown_action_type_survives_a_round_trip() {
        let wire = json!([{"type": "DaemonReload"}, {"type": "Kexec"}]);

        let actions: Vec<DisruptionAction> = serde_json::from_value(wire.clone()).unwrap();

        assert_eq!(actions[0].type_, ActionType::DaemonReload);
        assert_eq!(actions[1].type_, ActionType::Other("Kexec".into()));
        assert_eq!(serde_json::to_value(actions).unwrap(), wire);
    }
}

//! MachineConfig.

use kube::CustomResource;
use serde::{Deserialize, Deserializer, Serialize};

/// What a config asks of a node. An empty or absent field asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "machineconfiguration.openshift.io",
    version = "v1",
    kind = "MachineConfig",
    shortname = "mc",
    doc = "Part of the configuration of a pool's nodes, or the rendered merge of all such parts.",
    derive = "Default",
    derive = "PartialEq",
    // `spec` is optional on the wire. kube passes on a serde attribute only inside `cfg_attr`.
    attr = r#"cfg_attr(feature = "machine-config", serde(default))"#,
    printcolumn(
        name = "GeneratedByController",
        type_ = "string",
        json_path = r".metadata.annotations.machineconfiguration\.openshift\.io/generated-by-controller-version"
    ),
    printcolumn(name = "IgnitionVersion", type_ = "string", json_path = ".spec.config.ignition.version"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct MachineConfigSpec {
    /// An Ignition document (version 2.1, 2.2 or 3.0 to 3.5) with files, directories, links, units and users.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config: Option<serde_json::Value>,
    /// Words to add to the kernel command line. Order and repeats are kept.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<String>>"))]
    #[serde(deserialize_with = "null_as_default", default, skip_serializing_if = "Vec::is_empty")]
    pub kernel_arguments: Vec<String>,
    /// The kernel to boot: `default`, `realtime` or `64k-pages`.
    #[serde(deserialize_with = "null_as_default", default, skip_serializing_if = "String::is_empty")]
    pub kernel_type: String,
    /// Optional OS components to install, such as `usbguard`.
    #[serde(deserialize_with = "null_as_default", default, skip_serializing_if = "Vec::is_empty")]
    pub extensions: Vec<String>,
    /// Whether the node runs in FIPS mode. This cannot change once a pool has been rendered.
    #[serde(deserialize_with = "null_as_default", default, skip_serializing_if = "std::ops::Not::not")]
    pub fips: bool,
    /// The container image that holds the node's OS.
    #[serde(
        rename = "osImageURL",
        deserialize_with = "null_as_default",
        default,
        skip_serializing_if = "String::is_empty"
    )]
    pub os_image_url: String,
    /// The container image from which `extensions` are installed.
    #[serde(
        rename = "baseOSExtensionsContainerImage",
        deserialize_with = "null_as_default",
        default,
        skip_serializing_if = "String::is_empty"
    )]
    pub base_os_extensions_container_image: String,
}

/// Go writes an empty list as `null`, and so does YAML a key with nothing after it.
fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_absent_spec_and_null_fields_read_as_empty() {
        let bare = json!({"metadata": {"name": "a"}});
        let nulls = json!({"metadata": {"name": "a"}, "spec": {"config": null, "kernelArguments": null, "fips": null}});

        for object in [bare, nulls] {
            let config: MachineConfig = serde_json::from_value(object).unwrap();
            assert_eq!(config.spec, MachineConfigSpec::default());
        }
    }
}

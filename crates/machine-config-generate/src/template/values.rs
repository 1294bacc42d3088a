//! What a template sees: a ControllerConfig's spec under the names that its fields have in Go.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::kubelet::tls::Tls;

/// Go writes these in capitals, also at the start of a name.
const INITIALISMS: [&str; 14] =
    ["api", "arm", "aws", "cis", "cpu", "dns", "gcp", "http", "https", "id", "ip", "mtu", "os", "url"];
const RENAMED: [(&str, &str); 6] = [
    ("apiServerInternalURI", "APIServerInternalURL"),
    ("baremetal", "BareMetal"),
    ("ibmcloud", "IBMCloud"),
    ("openstack", "OpenStack"),
    ("powervs", "PowerVS"),
    ("vsphere", "VSphere"),
];
const BYTES: [&str; 5] = [
    "AdditionalTrustBundle",
    "CloudProviderCAData",
    "InternalRegistryPullSecret",
    "KubeAPIServerServingCAData",
    "RootCAData",
];
/// In Go an absent one is empty, and templates compare it.
const TEXTS: [&str; 6] = [
    "BaseOSContainerImage",
    "CloudProviderConfig",
    "ClusterDNSIP",
    "IPFamilies",
    "NetworkType",
    "ReleaseImage",
];

/// A field that JSON holds as base64. The API server has checked it.
pub fn bytes(value: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(value.as_str().unwrap_or_default()).unwrap_or_default()
}

pub fn of(spec: &Value, pull_secret: &str, tls: &Tls) -> Value {
    let mut values = in_go(spec);
    values["Images"] = json!(spec["images"].as_object().cloned().unwrap_or_default());
    for field in BYTES {
        values[field] = String::from_utf8_lossy(&bytes(&values[field])).into();
    }
    for field in TEXTS {
        values[field] = values[field].as_str().unwrap_or_default().into();
    }
    let status = &mut values["Infra"]["Status"];
    status["PlatformStatus"]["Type"] = status["PlatformStatus"]["Type"].as_str().unwrap_or("None").into();
    status["ControlPlaneTopology"] =
        status["ControlPlaneTopology"].as_str().unwrap_or("HighlyAvailable").into();
    values["PullSecret"] = pull_secret.into();
    values["TLSMinVersion"] = json!(tls.min_version);
    values["TLSCipherSuites"] = json!(tls.suites);
    values["Constants"] = json!({"APIServerURLFile": "/etc/kubernetes/apiserver-url.env"});
    values
}

fn in_go(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (go_name(key), in_go(child))).collect(),
        Value::Array(items) => items.iter().map(in_go).collect(),
        _ => value.clone(),
    }
}

fn go_name(key: &str) -> String {
    if let Some((_, name)) = RENAMED.iter().find(|(wire, _)| *wire == key) {
        return (*name).into();
    }
    let word = key.split(char::is_uppercase).next().unwrap_or_default();
    let capitals = if INITIALISMS.contains(&word) { word.len() } else { key.ceil_char_boundary(1) };
    key[..capitals].to_uppercase() + &key[capitals..]
}

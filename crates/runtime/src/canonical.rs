//! One spelling for each meaning of a Kubernetes value.
//!
//! The same pod reads differently as a user typed it, as upstream's Go types stored it again, and as the API
//! server completed it. Fingerprints are hashes of this form, so these rules are part of a stored format.

use std::{fmt, num::ParseIntError, str::FromStr};

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use crate::quantity;

/// The first 64 bits of a SHA-256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Digest(u64);

impl Digest {
    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes)[..8].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte)))
    }

    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(canonical(json!(value)).to_string())
    }

    pub fn and(self, other: Self) -> Self {
        Self::of_bytes([self.0.to_be_bytes(), other.0.to_be_bytes()].as_flattened())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for Digest {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// Leaves out every field that says no more than its absence would, and spells quantities as numbers.
pub fn canonical(mut value: Value) -> Value {
    reduce("", &mut value);
    value.sort_all_objects();
    value
}

fn reduce(key: &str, value: &mut Value) {
    match (key, value) {
        // The keys of these maps are the user's, and an empty value counts.
        ("labels" | "annotations" | "nodeSelector" | "matchLabels" | "volumeAttributes" | "options", _) => {}
        ("requests" | "limits", Value::Object(resources)) => resources.values_mut().for_each(respell),
        ("sizeLimit" | "divisor", quantity) => respell(quantity),
        ("httpGet", Value::Object(fields)) => {
            fields.retain(|key, field| !is_default(key, field) && (key != "path" || field != "/"));
        }
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| reduce("", item)),
        (_, Value::Object(fields)) => fields.retain(|key, field| {
            reduce(key, field);
            !is_default(key, field)
        }),
        _ => {}
    }
}

fn respell(quantity: &mut Value) {
    if let Some(millis) = quantity.as_str().and_then(quantity::millis) {
        *quantity = format!("{millis}m").into();
    }
}

fn is_default(key: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        // An empty selector selects everything, and a missing one nothing.
        Value::Object(fields) => fields.is_empty() && !matches!(key, "labelSelector" | "namespaceSelector"),
        Value::Bool(is_true) => {
            !is_true
                && !matches!(
                    key,
                    "allowPrivilegeEscalation" | "automountServiceAccountToken" | "runAsNonRoot"
                )
        }
        Value::Number(number) => matches!(
            (key, number.as_i64()),
            ("hostPort" | "nodePort" | "targetPort" | "initialDelaySeconds", Some(0))
                | ("timeoutSeconds" | "successThreshold", Some(0 | 1))
                | ("periodSeconds", Some(0 | 10))
                | ("failureThreshold", Some(0 | 3))
                | ("terminationGracePeriodSeconds", Some(30))
                | ("defaultMode", Some(0o644))
                | ("expirationSeconds", Some(3600))
        ),
        Value::String(text) if text.is_empty() => key != "storageClassName",
        Value::String(text) => matches!(
            (key, text.as_str()),
            ("apiVersion", "v1")
                | ("divisor", "0m")
                | ("dnsPolicy", "ClusterFirst")
                | ("protocol", "TCP")
                | ("schedulerName", "default-scheduler")
                | ("scheme", "HTTP")
                | ("terminationMessagePath", "/dev/termination-log")
                | ("terminationMessagePolicy", "File")
                | ("volumeMode", "Filesystem")
        ),
    }
}

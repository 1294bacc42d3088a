//! The custom resource types that Windlass serves, for use with [`kube`]. Nothing here does I/O.
//!
//! | Feature | Module | API group |
//! |---|---|---|
//! | `istio` | `istio` | `install.istio.io` |
//! | `karmada` | `karmada` | `operator.karmada.io` |
//! | `kruise-apps` | `kruise_apps` | `apps.kruise.io` |
//! | `kruise-policy` | `kruise_policy` | `policy.kruise.io` |
//! | `machine-config` | `machine_config` | `machineconfiguration.openshift.io` |
//! | `openshift-config` | `openshift_config` | `config.openshift.io` |
//! | `openshift-operator` | `openshift_operator` | `operator.openshift.io` |
//! | `tidb` | `tidb` | `pingcap.com` |
//! | `schema` | | Makes `CustomResourceExt::crd` include each kind's OpenAPI schema. |
//!
//! No feature is on by default. As with any library built on [`k8s_openapi`], your program chooses the
//! Kubernetes version by enabling one of that crate's version features.
//!
//! # Compatibility
//!
//! The types follow the wire format, which grows by optional fields and new values.
//!
//! - Any release may add a field. Build values with `..Default::default()` and match them with `..`.
//! - A value from a newer server never fails to decode: enumerations are strings, or have an `Other` variant.
//! - Unknown fields are dropped when decoding, so change objects with patches and do not replace them.

#![warn(missing_docs)]
#![allow(clippy::duplicated_attributes, reason = "printer columns repeat their types")]

#[cfg(feature = "istio")]
pub mod istio;
#[cfg(feature = "karmada")]
pub mod karmada;
#[cfg(feature = "kruise-apps")]
pub mod kruise_apps;
#[cfg(feature = "kruise-policy")]
pub mod kruise_policy;
#[cfg(feature = "machine-config")]
pub mod machine_config;
#[cfg(feature = "openshift-config")]
pub mod openshift_config;
#[cfg(feature = "openshift-operator")]
pub mod openshift_operator;
#[cfg(feature = "tidb")]
pub mod tidb;

#[cfg(all(
    feature = "schema",
    any(
        feature = "karmada",
        feature = "kruise-apps",
        feature = "kruise-policy",
        feature = "openshift-config",
        feature = "openshift-operator",
        feature = "tidb"
    )
))]
mod schema;

#[cfg(any(feature = "openshift-config", feature = "tidb"))]
mod records;

#[cfg(any(
    feature = "kruise-apps",
    feature = "kruise-policy",
    feature = "openshift-config",
    feature = "tidb"
))]
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

//! TidbCluster's CustomResourceDefinition.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
    JSONSchemaPropsOrBool,
};
use kube::core::ApiResource;
use kube::{CustomResource, CustomResourceExt};
use serde::{Deserialize, Serialize};

use super::{TidbCluster, TidbClusterSpec, TidbClusterStatus};

/// The components of a cluster and the settings they share. A component that is left out is not looked after.
#[derive(Clone, Debug, Serialize, Deserialize, CustomResource)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
#[kube(
    group = "pingcap.com",
    version = "v1alpha1",
    kind = "TidbCluster",
    root = "Derived",
    namespaced,
    shortname = "tc",
    status = "TidbClusterStatus",
    doc = "A TiDB database: its servers, their volumes and their configuration."
)]
struct DerivedSpec(TidbClusterSpec);

/// Name, type, path and priority. Scripts read these by position, so the order and the repeated names stay.
const COLUMNS: [(&str, &str, &str, Option<i32>); 14] = [
    ("Ready", "string", ".status.conditions[?(@.type==\"Ready\")].status", None),
    ("PD", "string", ".status.pd.image", None),
    ("Storage", "string", ".spec.pd.requests.storage", None),
    ("Ready", "integer", ".status.pd.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.pd.replicas", None),
    ("TiKV", "string", ".status.tikv.image", None),
    ("Storage", "string", ".spec.tikv.requests.storage", None),
    ("Ready", "integer", ".status.tikv.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.tikv.replicas", None),
    ("TiDB", "string", ".status.tidb.image", None),
    ("Ready", "integer", ".status.tidb.statefulSet.readyReplicas", None),
    ("Desire", "integer", ".spec.tidb.replicas", None),
    ("Status", "string", ".status.conditions[?(@.type==\"Ready\")].message", Some(1)),
    ("Age", "date", ".metadata.creationTimestamp", None),
];

impl CustomResourceExt for TidbCluster {
    fn crd() -> CustomResourceDefinition {
        let columns = COLUMNS.map(|(name, type_, path, priority)| CustomResourceColumnDefinition {
            name: name.into(),
            type_: type_.into(),
            json_path: path.into(),
            priority,
            ..Default::default()
        });
        let mut crd = Derived::crd();
        for version in &mut crd.spec.versions {
            version.subresources = None;
            version.additional_printer_columns = Some(columns.to_vec());
            if let Some(schema) =
                version.schema.as_mut().and_then(|schema| schema.open_api_v3_schema.as_mut())
            {
                treat_null_as_absent(schema);
            }
        }
        crd
    }

    fn crd_name() -> &'static str {
        Derived::crd_name()
    }

    fn api_resource() -> ApiResource {
        Derived::api_resource()
    }

    fn shortnames() -> &'static [&'static str] {
        Derived::shortnames()
    }
}

/// The API server drops a null from a field that is not nullable and then applies the default, which is what `baseImage:` with
/// nothing after it should mean.
fn treat_null_as_absent(schema: &mut JSONSchemaProps) {
    schema.nullable = None;
    schema.properties.iter_mut().flat_map(|fields| fields.values_mut()).for_each(treat_null_as_absent);
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        treat_null_as_absent(item);
    }
    if let Some(JSONSchemaPropsOrBool::Schema(value)) = &mut schema.additional_properties {
        treat_null_as_absent(value);
    }
}

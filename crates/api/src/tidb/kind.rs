//! This group's kinds have a status but no status subresource, which kube's derive cannot express.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
    JSONSchemaPropsOrBool,
};

/// Declares a kind and its printer columns. A private twin with the derive supplies its CRD.
macro_rules! kind {
    (
        $name:ident: $kind:tt, $plural:tt, $short:tt,
        $about:tt,
        spec: $spec:ty, status: $status:ty,
        $($column:expr,)*
    ) => {
        #[doc = $about]
        ///
        /// Status is written through the object itself, so `metadata.generation` rises with every change of status too.
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
        pub struct $name {
            /// The standard metadata.
            #[serde(default)]
            pub metadata: kube::core::ObjectMeta,
            /// What is asked for.
            pub spec: $spec,
            /// What is known.
            pub status: Option<$status>,
        }

        impl $name {
            /// An object with this name, no namespace and no status.
            pub fn new(name: &str, spec: $spec) -> Self {
                let metadata = kube::core::ObjectMeta { name: Some(name.to_owned()), ..Default::default() };
                Self { metadata, spec, status: None }
            }
        }

        impl k8s_openapi::Resource for $name {
            const API_VERSION: &'static str = "pingcap.com/v1alpha1";
            const GROUP: &'static str = "pingcap.com";
            const KIND: &'static str = $kind;
            const VERSION: &'static str = "v1alpha1";
            const URL_PATH_SEGMENT: &'static str = $plural;
            type Scope = k8s_openapi::NamespaceResourceScope;
        }

        impl k8s_openapi::Metadata for $name {
            type Ty = kube::core::ObjectMeta;

            fn metadata(&self) -> &Self::Ty {
                &self.metadata
            }

            fn metadata_mut(&mut self) -> &mut Self::Ty {
                &mut self.metadata
            }
        }

        impl kube::core::object::HasSpec for $name {
            type Spec = $spec;

            fn spec(&self) -> &$spec {
                &self.spec
            }

            fn spec_mut(&mut self) -> &mut $spec {
                &mut self.spec
            }
        }

        impl kube::core::object::HasStatus for $name {
            type Status = $status;

            fn status(&self) -> Option<&$status> {
                self.status.as_ref()
            }

            fn status_mut(&mut self) -> &mut Option<$status> {
                &mut self.status
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;

                let mut object = serializer.serialize_map(None)?;
                object.serialize_entry("apiVersion", <Self as k8s_openapi::Resource>::API_VERSION)?;
                object.serialize_entry("kind", $kind)?;
                object.serialize_entry("metadata", &self.metadata)?;
                object.serialize_entry("spec", &self.spec)?;
                if let Some(status) = &self.status {
                    object.serialize_entry("status", status)?;
                }
                object.end()
            }
        }

        const _: () = {
            use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

            type Status = $status;

            #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, kube::CustomResource)]
            #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
            #[cfg_attr(not(feature = "schema"), kube(schema = "disabled"))]
            #[kube(group = "pingcap.com", version = "v1alpha1", namespaced, root = "Derived", status = "Status")]
            #[kube(kind = $kind, plural = $plural, shortname = $short, doc = $about)]
            struct DerivedSpec($spec);

            impl kube::CustomResourceExt for $name {
                fn crd() -> CustomResourceDefinition {
                    $crate::tidb::kind::adapt(Derived::crd(), &[$($column),*])
                }

                fn crd_name() -> &'static str {
                    Derived::crd_name()
                }

                fn api_resource() -> kube::core::ApiResource {
                    Derived::api_resource()
                }

                fn shortnames() -> &'static [&'static str] {
                    Derived::shortnames()
                }
            }
        };
    };
}
pub(super) use kind;

/// Name, type, path and priority. Scripts read columns by position, so their order and repeated names stay.
type Column = (&'static str, &'static str, &'static str, Option<i32>);

pub(super) fn adapt(mut crd: CustomResourceDefinition, columns: &[Column]) -> CustomResourceDefinition {
    let columns = columns.iter().map(|&(name, type_, path, priority)| CustomResourceColumnDefinition {
        name: name.into(),
        type_: type_.into(),
        json_path: path.into(),
        priority,
        ..Default::default()
    });
    for version in &mut crd.spec.versions {
        version.subresources = None;
        version.additional_printer_columns = Some(columns.clone().collect());
        if let Some(schema) = version.schema.as_mut().and_then(|schema| schema.open_api_v3_schema.as_mut()) {
            treat_null_as_absent(schema);
        }
    }
    crd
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

//! Schemas for the Kubernetes types that our kinds embed.
//!
//! k8s-openapi has its own, but only behind a feature that compiles one for every type in Kubernetes.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

/// For a struct whose fields may be missing when we decode it, but which the API server must not fill in.
#[cfg(any(feature = "kruise-apps", feature = "kruise-policy"))]
pub fn without_defaults(schema: &mut Schema) {
    let fields = schema.get_mut("properties").and_then(serde_json::Value::as_object_mut);
    for field in
        fields.into_iter().flat_map(|fields| fields.values_mut()).filter_map(serde_json::Value::as_object_mut)
    {
        field.remove("default");
    }
}

macro_rules! fixed_schema {
    ($name:ident, $schema:tt) => {
        #[allow(dead_code, reason = "each API group uses only some")]
        pub struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

fixed_schema!(AnyObject, { "type": "object", "x-kubernetes-preserve-unknown-fields": true });

fixed_schema!(AnyValue, { "x-kubernetes-preserve-unknown-fields": true });

fixed_schema!(EmptyObject, { "type": "object" });

fixed_schema!(Quantity, {
    "x-kubernetes-int-or-string": true,
    "pattern": r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$",
});

fixed_schema!(LocalObjectReference, {
    "type": "object",
    "properties": { "name": { "description": "The name of an object in the same namespace.", "type": "string" } },
});

fixed_schema!(ObjectReference, {
    "type": "object",
    "x-kubernetes-map-type": "atomic",
    "properties": {
        "apiVersion": { "description": "The object's group and version.", "type": "string" },
        "kind": { "description": "Its kind.", "type": "string" },
        "namespace": { "description": "Its namespace.", "type": "string" },
        "name": { "description": "Its name.", "type": "string" },
        "uid": { "description": "Its UID.", "type": "string" },
        "resourceVersion": { "description": "The version that was seen.", "type": "string" },
        "fieldPath": { "description": "A part of it.", "type": "string" },
    },
});

fixed_schema!(ResourceClaim, {
    "type": "object",
    "required": ["name"],
    "properties": { "name": { "description": "The claim's name in the pod.", "type": "string" } },
});

fixed_schema!(IntOrString, { "x-kubernetes-int-or-string": true });

fixed_schema!(Time, { "type": "string", "format": "date-time" });

fixed_schema!(LabelSelector, {
    "type": "object",
    "x-kubernetes-map-type": "atomic",
    "properties": {
        "matchLabels": {
            "description": "Labels that must be present with these values.",
            "type": "object",
            "additionalProperties": { "type": "string" },
        },
        "matchExpressions": {
            "description": "Further requirements, all of which must hold.",
            "type": "array",
            "items": {
                "type": "object",
                "required": ["key", "operator"],
                "properties": {
                    "key": { "description": "The label to test.", "type": "string" },
                    "operator": { "description": "In, NotIn, Exists or DoesNotExist.", "type": "string" },
                    "values": {
                        "description": "The values for In and NotIn.",
                        "type": "array",
                        "items": { "type": "string" },
                    },
                },
            },
        },
    },
});

fixed_schema!(Condition, {
    "type": "object",
    "required": ["lastTransitionTime", "message", "reason", "status", "type"],
    "properties": {
        "type": { "description": "What the condition is about.", "type": "string", "maxLength": 316 },
        "status": { "description": "Whether it holds.", "type": "string", "enum": ["True", "False", "Unknown"] },
        "reason": { "description": "The cause, as one word.", "type": "string", "minLength": 1, "maxLength": 1024 },
        "message": { "description": "The cause, for people.", "type": "string", "maxLength": 32768 },
        "lastTransitionTime": { "description": "When the status last flipped.", "type": "string", "format": "date-time" },
        "observedGeneration": { "description": "The generation that was judged.", "type": "integer", "format": "int64", "minimum": 0 },
    },
});

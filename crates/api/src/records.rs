//! Structs in which every field may be absent, and is left out when it is empty.

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "camelCase")]
        $(#[$meta])*
        pub struct $name {$(
            $(#[$field_meta])*
            #[serde(default, skip_serializing_if = "crate::is_default")]
            pub $field: $type,
        )*}
    )*};
}

pub(crate) use records;

//! Kinds that are another project's, of which a controller needs only the names.

/// Declares a type that a [`View`](crate::View) can be `Of`. Watch it as [optional](crate::Watch::optional).
#[macro_export]
macro_rules! discovered {
    ($kind:ident, $group:literal, $version:literal, $plural:literal, $scope:ident) => {
        pub struct $kind($crate::kube::api::ObjectMeta);

        impl $crate::kube::Resource for $kind {
            type DynamicType = ();
            type Scope = $crate::kube::core::$scope;

            fn kind(_: &()) -> std::borrow::Cow<'_, str> {
                stringify!($kind).into()
            }

            fn group(_: &()) -> std::borrow::Cow<'_, str> {
                $group.into()
            }

            fn version(_: &()) -> std::borrow::Cow<'_, str> {
                $version.into()
            }

            fn plural(_: &()) -> std::borrow::Cow<'_, str> {
                $plural.into()
            }

            fn meta(&self) -> &$crate::kube::api::ObjectMeta {
                &self.0
            }

            fn meta_mut(&mut self) -> &mut $crate::kube::api::ObjectMeta {
                &mut self.0
            }
        }
    };
}

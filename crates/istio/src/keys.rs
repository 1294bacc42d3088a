//! The labels, annotations and other names that are stored in the cluster.

/// Upstream's, so that what it set and we no longer render is dropped.
pub const MANAGER: &str = "istio-operator";
pub const FINALIZER: &str = "istio-finalizer.install.istio.io";

pub const OWNER: &str = "install.operator.istio.io/owning-resource";
pub const OWNER_NAMESPACE: &str = "install.operator.istio.io/owning-resource-namespace";
pub const NOT_PRUNED: &str = "install.operator.istio.io/owning-resource-not-pruned";
pub const COMPONENT: &str = "operator.istio.io/component";
pub const MANAGED: &str = "operator.istio.io/managed";
pub const INSTALLED_VERSION: &str = "operator.istio.io/version";
pub const REVISION: &str = "istio.io/rev";
pub const TAG: &str = "istio.io/tag";
/// The value of [`MANAGED`].
pub const RECONCILE: &str = "Reconcile";
/// The revision of a control plane that has none, and the tag that `istio-injection=enabled` selects.
pub const DEFAULT: &str = "default";

/// On an object: the digest of what was last applied.
pub const RENDERED: &str = "windlass.dev/rendered";

// On a resource.
pub const IGNORE: &str = "install.istio.io/ignoreReconcile";
pub const VERSION: &str = "windlass.dev/istio-version";
pub const ALLOW_RESTART: &str = "windlass.dev/allow-restart";
pub const DELETION: &str = "windlass.dev/deletion";

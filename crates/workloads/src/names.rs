//! The controllers' names, and the labels, annotations and conditions that several of them use.

pub const GROUP: &str = "apps.kruise.io";

pub const CLONE_SET: &str = "cloneset";
pub const STATEFUL_SET: &str = "statefulset";
pub const DAEMON_SET: &str = "daemonset";
pub const SIDECAR_SET: &str = "sidecarset";
pub const BUDGET: &str = "podunavailablebudget";
pub const BROADCAST_JOB: &str = "broadcastjob";
pub const CRON_JOB: &str = "advancedcronjob";
pub const POD_READINESS: &str = "pod-readiness";

pub const IN_PLACE_GATE: &str = "InPlaceUpdateReady";
pub const KRUISE_GATE: &str = "KruisePodReady";
pub const SIDECARS_UPGRADABLE: &str = "SidecarSetUpgradable";

pub const REVISION: &str = "controller-revision-hash";
pub const TEMPLATE_HASH: &str = "pod-template-hash";
pub const INSTANCE_ID: &str = "apps.kruise.io/cloneset-instance-id";
pub const SPECIFIED_DELETE: &str = "apps.kruise.io/specified-delete";
pub const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
pub const LIFECYCLE_STATE: &str = "lifecycle.apps.kruise.io/state";
pub const LIFECYCLE_TIME: &str = "lifecycle.apps.kruise.io/timestamp";

pub const IN_PLACE_STATE: &str = "apps.kruise.io/inplace-update-state";
pub const IN_PLACE_GRACE: &str = "apps.kruise.io/inplace-update-grace";
/// Written by upstream's node daemon.
pub const RUNTIME_META: &str = "apps.kruise.io/runtime-containers-meta";
/// The containers that in-place updates have asked the kubelet to replace, by name.
pub const REPLACED: &str = "windlass.dev/replaced-containers";

pub const INJECTED_LIST: &str = "kruise.io/sidecarset-injected-list";
pub const SIDECAR_STATE: &str = "kruise.io/sidecarset-inplace-update-state";

pub const RELATED_BUDGET: &str = "kruise.io/related-pub";
pub const UNAVAILABLE_PREFIX: &str = "unavailable-pod.kruise.io/";

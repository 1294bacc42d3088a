//! The annotations on a Node that drive its update, and those of a generated config.

/// The rendered config that the node should have. Written by the node controller.
pub const DESIRED_CONFIG: &str = "machineconfiguration.openshift.io/desiredConfig";
/// The rendered config that is fully in effect. Written by the agent.
pub const CURRENT_CONFIG: &str = "machineconfiguration.openshift.io/currentConfig";
/// A [`State`](crate::State). Written by the agent.
pub const STATE: &str = "machineconfiguration.openshift.io/state";
/// Why the agent is failing, in at most [`MAX_REASON_LENGTH`] characters.
pub const REASON: &str = "machineconfiguration.openshift.io/reason";
pub const MAX_REASON_LENGTH: usize = 2000;
/// A [`DrainRequest`](crate::DrainRequest). Written by the agent.
pub const DESIRED_DRAIN: &str = "machineconfiguration.openshift.io/desiredDrain";
/// A copy of the request, once it is carried out. Written by the drain controller.
pub const LAST_APPLIED_DRAIN: &str = "machineconfiguration.openshift.io/lastAppliedDrain";
/// `Rebooting` from just before a reboot until after it. Written by the agent.
pub const POST_CONFIG_ACTION: &str = "machineconfiguration.openshift.io/post-config-action";
/// `SingleReplica` makes the agent skip drains.
pub const CONTROL_PLANE_TOPOLOGY: &str = "machineconfiguration.openshift.io/controlPlaneTopology";

/// When the drain under way began. Written by the drain controller.
pub const DRAIN_STARTED: &str = "windlass.dev/drain-started";
/// Present if someone else had cordoned the node before the drain, so it stays cordoned afterwards.
pub const KEEP_CORDON: &str = "windlass.dev/keep-cordon";

/// The OS image that the node should boot, in a pool with a MachineOSConfig. Written by the node controller.
pub const DESIRED_IMAGE: &str = "machineconfiguration.openshift.io/desiredImage";
/// When the node was last given its turn to reboot on request. Written by the node controller.
pub const DESIRED_REBOOT: &str = "windlass.dev/desired-reboot";
/// A copy of that, once the host is back. Written by the agent.
pub const CURRENT_REBOOT: &str = "windlass.dev/current-reboot";
/// A [`HostReboot`](crate::HostReboot). Written by the agent.
pub const HOST_REBOOT: &str = "windlass.dev/host-reboot";
/// The [sets](crate::pins::SetVersion) that the node should have pinned, as JSON. Written by the images controller.
pub const DESIRED_PINS: &str = "windlass.dev/desired-pins";
/// The [progress](crate::pins::SetProgress) with each, as JSON. Written by the agent.
pub const CURRENT_PINS: &str = "windlass.dev/current-pins";

/// On a MachineConfig: the build of the controller that made it.
pub const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";
pub const OWN_BUILD: &str = concat!("windlass-", env!("CARGO_PKG_VERSION"));

//! The annotations on a Node that drive its update.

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

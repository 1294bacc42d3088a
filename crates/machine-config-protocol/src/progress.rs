//! Where a node stands in the protocol.

use std::fmt;

use serde::Deserialize;

/// A Node's `metadata.annotations`, as a view. An absent annotation is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Progress {
    #[serde(rename = "machineconfiguration.openshift.io/currentConfig")]
    pub current_config: String,
    #[serde(rename = "machineconfiguration.openshift.io/desiredConfig")]
    pub desired_config: String,
    #[serde(rename = "machineconfiguration.openshift.io/currentImage")]
    pub current_image: String,
    #[serde(rename = "machineconfiguration.openshift.io/desiredImage")]
    pub desired_image: String,
    #[serde(rename = "machineconfiguration.openshift.io/state")]
    pub state: State,
    #[serde(rename = "machineconfiguration.openshift.io/reason")]
    pub reason: String,
    #[serde(rename = "machineconfiguration.openshift.io/desiredDrain")]
    pub desired_drain: String,
    #[serde(rename = "machineconfiguration.openshift.io/lastAppliedDrain")]
    pub last_applied_drain: String,
    #[serde(rename = "machineconfiguration.openshift.io/post-config-action")]
    pub post_config_action: String,
    #[serde(rename = "machineconfiguration.openshift.io/controlPlaneTopology")]
    pub control_plane_topology: String,
    #[serde(rename = "windlass.dev/drain-started")]
    pub drain_started: String,
    #[serde(rename = "windlass.dev/keep-cordon")]
    pub keep_cordon: String,
    #[serde(rename = "windlass.dev/desired-reboot")]
    pub desired_reboot: String,
    #[serde(rename = "windlass.dev/current-reboot")]
    pub current_reboot: String,
    #[serde(rename = "windlass.dev/host-reboot")]
    pub host_reboot: HostReboot,
}

/// Whether the host has `/run/reboot-required`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub enum HostReboot {
    Required,
    NotRequired,
    /// Its agent does not say, and so cannot reboot on request either.
    #[default]
    #[serde(other)]
    Unknown,
}

impl HostReboot {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Required => "Required",
            Self::NotRequired => "NotRequired",
            Self::Unknown => "",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub enum State {
    Done,
    Working,
    Degraded,
    /// The change is of a kind that cannot be made on this node.
    Unreconcilable,
    /// Absent, or a value from some newer agent.
    #[default]
    #[serde(other)]
    Unknown,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "Done",
            Self::Working => "Working",
            Self::Degraded => "Degraded",
            Self::Unreconcilable => "Unreconcilable",
            Self::Unknown => "",
        }
    }

    pub fn is_error(self) -> bool {
        matches!(self, Self::Degraded | Self::Unreconcilable)
    }
}

impl Progress {
    /// Whether an agent has ever reported for the node.
    pub fn is_enrolled(&self) -> bool {
        !self.current_config.is_empty()
    }

    pub fn is_done(&self) -> bool {
        self.is_enrolled() && !self.is_behind() && self.state == State::Done
    }

    /// An update has gone wrong. Drift on a node at rest is an error state, but not this.
    pub fn is_failing(&self) -> bool {
        self.is_behind() && self.state.is_error()
    }

    fn is_behind(&self) -> bool {
        self.current_config != self.desired_config
            || self.current_image != self.desired_image
            || self.pending_reboot().is_some()
    }

    /// The turn to reboot that the agent has yet to answer.
    pub fn pending_reboot(&self) -> Option<&str> {
        (!self.desired_reboot.is_empty() && self.desired_reboot != self.current_reboot)
            .then_some(&self.desired_reboot)
    }

    /// The request that the drain controller has not yet acknowledged.
    pub fn pending_drain(&self) -> Option<&str> {
        (!self.desired_drain.is_empty() && self.desired_drain != self.last_applied_drain)
            .then_some(&self.desired_drain)
    }

    /// Whether a drain has begun or finished, and no uncordon has followed.
    pub fn is_taken_out(&self) -> bool {
        let drained = matches!(DrainRequest::parse(&self.last_applied_drain), Some(DrainRequest::Drain(_)));
        drained || !self.drain_started.is_empty()
    }

    /// Whether the node's cordon, if it has one, is the drain controller's and not an administrator's.
    pub fn owns_cordon(&self) -> bool {
        self.is_taken_out() && self.keep_cordon.is_empty()
    }
}

/// What an agent asks of the drain controller, for a rendered config.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrainRequest<'a> {
    Drain(&'a str),
    Uncordon(&'a str),
}

impl<'a> DrainRequest<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.split_once('-').unwrap_or((text, "")) {
            ("drain", config) => Some(Self::Drain(config)),
            ("uncordon", config) => Some(Self::Uncordon(config)),
            _ => None,
        }
    }
}

impl fmt::Display for DrainRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Drain(config) => write!(f, "drain-{config}"),
            Self::Uncordon(config) => write!(f, "uncordon-{config}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::annotation::*;

    #[test]
    fn what_is_written_under_the_constants_is_what_the_view_reads() {
        let annotations = json!({
            CURRENT_CONFIG: "a", DESIRED_CONFIG: "b", STATE: State::Unreconcilable.as_str(), REASON: "why",
            DESIRED_DRAIN: "uncordon-b", LAST_APPLIED_DRAIN: "drain-b", POST_CONFIG_ACTION: "Rebooting",
            CONTROL_PLANE_TOPOLOGY: "SingleReplica", DRAIN_STARTED: "noon", KEEP_CORDON: "true",
            DESIRED_IMAGE: "os", DESIRED_REBOOT: "2", CURRENT_REBOOT: "1", HOST_REBOOT: HostReboot::Required.as_str(),
        });
        let expected = Progress {
            current_config: "a".into(),
            desired_config: "b".into(),
            state: State::Unreconcilable,
            reason: "why".into(),
            desired_drain: "uncordon-b".into(),
            last_applied_drain: "drain-b".into(),
            post_config_action: "Rebooting".into(),
            control_plane_topology: "SingleReplica".into(),
            drain_started: "noon".into(),
            keep_cordon: "true".into(),
            desired_image: "os".into(),
            desired_reboot: "2".into(),
            current_reboot: "1".into(),
            host_reboot: HostReboot::Required,
            ..Progress::default()
        };

        assert_eq!(Progress::deserialize(annotations).unwrap(), expected);
    }

    #[test]
    fn a_state_from_a_newer_agent_is_neither_done_nor_failing() {
        let progress =
            Progress::deserialize(json!({CURRENT_CONFIG: "a", DESIRED_CONFIG: "a", STATE: "Pondering"}))
                .unwrap();

        assert!(!progress.is_done() && !progress.is_failing());
    }

    #[test]
    fn the_verb_ends_at_the_first_dash() {
        assert_eq!(DrainRequest::parse("drain-rendered-a-1"), Some(DrainRequest::Drain("rendered-a-1")));
        assert_eq!(DrainRequest::Uncordon("rendered-a-1").to_string(), "uncordon-rendered-a-1");
        assert_eq!(DrainRequest::parse("drains-a"), None);
    }
}

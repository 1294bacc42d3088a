//! The annotations that the agent wants on its Node, and the rules for asking the drain controller.

use windlass_machine_config_protocol::annotation::{self, MAX_REASON_LENGTH};
use windlass_machine_config_protocol::{DrainRequest, HostReboot, Progress, State};
use windlass_runtime::{Object, Patch};

use super::Node;

/// Starts as what the Node says, and becomes one write of whatever then differs.
pub struct Report<'a> {
    node: &'a Object<Node>,
    wanted: Progress,
}

impl<'a> Report<'a> {
    pub fn new(node: &'a Object<Node>) -> Self {
        Self { node, wanted: Progress { post_config_action: String::new(), ..node.progress().clone() } }
    }

    pub fn state(&mut self, state: State, reason: &str) -> &mut Self {
        (self.wanted.state, self.wanted.reason) = (state, reason.chars().take(MAX_REASON_LENGTH).collect());
        self
    }

    pub fn current(&mut self, config: &str) -> &mut Self {
        config.clone_into(&mut self.wanted.current_config);
        self
    }

    pub fn enrol(&mut self, config: &str) -> &mut Self {
        config.clone_into(&mut self.wanted.desired_config);
        self.current(config)
    }

    pub fn rebooting(&mut self) {
        self.wanted.post_config_action = "Rebooting".into();
    }

    pub fn rebooted(&mut self, turn: &str) {
        turn.clone_into(&mut self.wanted.current_reboot);
    }

    pub fn requires_reboot(&mut self, is_required: bool) {
        self.wanted.host_reboot = if is_required { HostReboot::Required } else { HostReboot::NotRequired };
    }

    /// Asks for a drain, and says whether the node is drained for `config` now.
    pub fn drain(&mut self, config: &str) -> bool {
        let (seen, request) = (self.node.progress(), DrainRequest::Drain(config).to_string());
        if seen.last_applied_drain != request {
            self.wanted.desired_drain = request;
            return false;
        }
        // That answer may be to an earlier attempt, with an uncordon since. Then only a full cycle gets a new one.
        if seen.desired_drain == request && self.node.is_cordoned() {
            return true;
        }
        self.release();
        false
    }

    /// Gives the node back if we asked for it, and says whether that is done. Any other cordon is not ours to lift.
    pub fn release(&mut self) -> bool {
        let seen = self.node.progress();
        let Some(DrainRequest::Drain(config)) = DrainRequest::parse(&seen.desired_drain) else {
            return seen.pending_drain().is_none();
        };
        // A request that equals the last answer would look as if it had been carried out.
        let names = [config, &seen.current_config, "again"];
        let mut requests = names.into_iter().map(|name| DrainRequest::Uncordon(name).to_string());
        self.wanted.desired_drain =
            requests.find(|request| *request != seen.last_applied_drain).unwrap_or_default();
        false
    }

    /// Calls off a drain that is still evicting. A node that is already empty stays so until it is in order.
    pub fn withdraw_drain(&mut self) {
        if self.node.progress().pending_drain().is_some() {
            self.release();
        }
    }

    pub fn patch(&self) -> Option<Patch> {
        let fields = |progress: &Progress| {
            [
                (annotation::CURRENT_CONFIG, progress.current_config.clone()),
                (annotation::DESIRED_CONFIG, progress.desired_config.clone()),
                (annotation::STATE, progress.state.as_str().to_owned()),
                (annotation::REASON, progress.reason.clone()),
                (annotation::DESIRED_DRAIN, progress.desired_drain.clone()),
                (annotation::POST_CONFIG_ACTION, progress.post_config_action.clone()),
                (annotation::CURRENT_REBOOT, progress.current_reboot.clone()),
                (annotation::HOST_REBOOT, progress.host_reboot.as_str().to_owned()),
            ]
        };
        let pairs = fields(&self.wanted).into_iter().zip(fields(self.node.progress()));
        let changed = pairs.filter(|(wanted, seen)| wanted != seen).map(|(wanted, _)| wanted);
        let patch = changed.fold(Patch::new(self.node), |patch, (key, value)| patch.annotate(key, value));
        // The report answers a target, which must not have moved.
        (!patch.is_empty()).then(|| patch.if_unchanged())
    }
}

//! What a pool's nodes are to reach, and which of them may set out now.

use std::sync::Arc;

use windlass_machine_config_protocol::HostReboot;
use windlass_runtime::{Object, SignedDuration, Timestamp, Wait};

use crate::{
    os_image::OsImage,
    rollout::Member,
    view::{Cordon, Node, Pool, Stage},
    wishes::{Place, ROLLOUT, Reboot},
};

/// A host that wants a reboot again after each one gets no more than this.
const REQUIRED_REBOOT_PAUSE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone)]
pub struct Goal {
    pub pool: Arc<Object<Pool>>,
    pub image: OsImage,
    pub now: Timestamp,
    /// Worked out once for all nodes.
    pool_closed_until: Option<Timestamp>,
    keeps_time: bool,
}

/// Why a node that is behind does not start, whatever the budget. What ends by itself comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deferral {
    OutsideWindow { until: Timestamp },
    Unreadable,
    RebootUnsupported,
    Held,
}

impl Goal {
    pub fn new(pool: Arc<Object<Pool>>, image: OsImage, now: Timestamp) -> Self {
        let pool_closed_until = pool.wishes().windows.as_ref().and_then(|windows| windows.closed_until(now));
        Self { pool, image, now, pool_closed_until, keeps_time: true }
    }

    /// As it will be once the pool's window, and the time of every request, has come.
    pub fn in_due_course(self) -> Self {
        Self { pool_closed_until: None, keeps_time: false, ..self }
    }

    pub fn config(&self) -> &str {
        self.pool.target()
    }

    /// The image that the node has yet to be pointed at.
    pub fn new_image(&self, node: &Node) -> Option<&str> {
        match &self.image {
            OsImage::Known(image) if *image != node.desired_image => Some(image),
            _ => None,
        }
    }

    pub fn has_new_target(&self, node: &Node) -> bool {
        node.desired_config != self.config() || self.new_image(node).is_some()
    }

    /// The times of the requests that a reboot at `last` has not served.
    fn requests(&self, node: &Node, last: Option<Timestamp>) -> impl Iterator<Item = Timestamp> {
        let time = |request| if let Reboot::After(time) = request { time } else { self.now };
        let since = last.max(node.created.as_ref().map(|time| time.0));
        let requests = [node.wishes.reboot, self.pool.wishes().reboot].into_iter().flatten().map(time);
        requests.filter(move |time| Some(*time) > since)
    }

    fn host_asks(&self, node: &Node) -> bool {
        let has_opted_in = node.wishes.reboots_when_required.or(self.pool.wishes().reboots_when_required);
        has_opted_in == Some(true) && node.host_reboot == HostReboot::Required
    }

    /// The earliest time at which it is owed a reboot.
    fn reboot_time(&self, node: &Node) -> Option<Timestamp> {
        let rested = node.reboot_granted.and_then(|time| time.checked_add(REQUIRED_REBOOT_PAUSE).ok());
        let required =
            (self.host_asks(node) && node.stage == Stage::Done).then(|| rested.unwrap_or(self.now));
        self.requests(node, node.reboot_granted).chain(required).min()
    }

    fn is_owed_reboot(&self, node: &Node) -> bool {
        self.reboot_time(node).is_some_and(|time| time <= self.now || !self.keeps_time)
    }

    /// Whether it has a turn to reboot that nothing asks for any more.
    pub fn has_needless_turn(&self, node: &Node) -> bool {
        node.reboot_granted > node.reboot_answered
            && !self.host_asks(node)
            && self.requests(node, node.reboot_answered).all(|time| time > self.now)
    }

    /// Whether its next turn includes a reboot on request.
    pub fn reboots(&self, node: &Node) -> bool {
        self.is_owed_reboot(node) && node.host_reboot != HostReboot::Unknown
    }

    /// Whether it has an agent, and has yet to be pointed at something.
    pub fn awaits(&self, node: &Node) -> bool {
        node.stage != Stage::NoAgent && (self.has_new_target(node) || self.is_owed_reboot(node))
    }

    pub fn is_reached_by(&self, node: &Node) -> bool {
        node.stage == Stage::Done && !self.awaits(node)
    }

    /// Whether it waits only for room in the budget.
    pub fn admits(&self, node: &Node) -> bool {
        self.awaits(node) && self.deferral(node).is_none()
    }

    pub fn deferral(&self, node: &Node) -> Option<Deferral> {
        let closed_until = match &node.wishes.windows {
            // One that we have taken out, and that has failed, is better mended than left.
            _ if node.cordon == Cordon::Ours && node.error.is_some() => None,
            Some(own) => own.closed_until(self.now),
            None => self.pool_closed_until,
        };
        match () {
            () if !self.awaits(node) => None,
            () if node.wishes.place == Place::Held => Some(Deferral::Held),
            () if node.wishes.fault.is_some() => Some(Deferral::Unreadable),
            () if !self.has_new_target(node) && !self.reboots(node) => Some(Deferral::RebootUnsupported),
            () => closed_until.map(|until| Deferral::OutsideWindow { until }),
        }
    }

    /// When the clock alone next changes what becomes of it.
    pub fn next_time(&self, node: &Node) -> Option<Timestamp> {
        match self.deferral(node) {
            Some(Deferral::OutsideWindow { until }) => Some(until),
            _ => self.reboot_time(node).filter(|time| *time > self.now),
        }
    }
}

impl Deferral {
    /// As its pool says it.
    pub fn wait(self, node: &Member) -> Wait {
        let name = node.name();
        let (reason, message) = match self {
            Self::OutsideWindow { until } => {
                return Wait::new("OutsideWindow", format!("The next maintenance window opens at {until}"));
            }
            Self::Held => ("NodeHeld", format!("Node {name} has the annotation {ROLLOUT}=hold")),
            Self::Unreadable => {
                let fault = node.wishes.fault.as_deref().unwrap_or_default();
                ("InvalidNodeAnnotation", format!("Node {name} is held back: {fault}"))
            }
            Self::RebootUnsupported => {
                ("RebootUnsupported", format!("The agent of {name} does not reboot on request"))
            }
        };
        Wait::new(reason, message).on(&node.id)
    }
}

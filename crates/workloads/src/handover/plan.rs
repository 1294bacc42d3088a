//! How far the hand-over has come, and what this install does there. Pure.

use std::time::Duration;

use windlass_runtime::webhook::{Claim, Custody};

use super::upstream::Request;

/// How long both sides stay registered. Each API server learns of a change through a watch, and nothing tells when.
pub const OVERLAP: Duration = Duration::from_secs(2);

pub const DONE: &str = "done";
pub const REFUSED: &str = "refused: ";

/// Objects that would have no controller of ours.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// Names the kind and some of them.
    pub what: String,
    /// The controller that could serve them, if there is one.
    pub controller: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// Upstream has a webhook configuration.
    pub upstream_exists: bool,
    /// Its entries are saved, in part at least.
    pub is_taken: bool,
    pub holds_conversions: bool,
    pub request: Option<Request>,
    pub always_force: bool,
    /// We hold upstream's Lease.
    pub leads: bool,
    pub claims: Vec<Claim>,
    /// Only if it [needs a survey](Self::needs_survey).
    pub obstacles: Vec<Obstacle>,
    /// Why the side that is [to receive](Self::receiver) the requests accepts no connection.
    pub unreachable: Option<String>,
    /// The last stage that was carried out in full, and for how long it has been.
    pub last: Option<(Stage, Duration)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Ours,
    Upstream,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    /// There is no upstream.
    Alone,
    /// Upstream is at work, and nobody has asked.
    Beside,
    Refusing(Vec<Obstacle>),
    /// We would take over, but our own endpoint does not answer.
    Unreachable(String),
    /// Both sides are registered. Other installs have yet to register these controllers.
    Overlapping(Vec<String>),
    Taken,
    /// We would give back, but upstream's endpoint does not answer.
    AwaitingUpstream(String),
    /// Both sides are registered again.
    Returning,
    GivenBack,
}

/// What is done with our own configurations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ours {
    Register,
    /// Keep them empty, to tell other installs which controllers we run.
    Announce,
    Withdraw,
}

/// What is done with upstream's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theirs {
    Leave,
    Empty,
    Restore,
}

/// Carried out in this order.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub conversion: Custody,
    pub ours: Ours,
    pub theirs: Theirs,
    pub wants_lease: bool,
}

impl Observed {
    fn is_forced(&self) -> bool {
        self.always_force || self.request == Some(Request::Force)
    }

    fn may_take(&self) -> bool {
        self.upstream_exists && !self.is_taken && self.request != Some(Request::GiveBack)
    }

    pub fn needs_survey(&self) -> bool {
        self.may_take() && !self.is_forced()
    }

    /// The side that is about to get the requests, and so must be tried first.
    pub fn receiver(&self) -> Option<Side> {
        match self.request {
            Some(Request::GiveBack) => (self.is_taken || self.holds_conversions).then_some(Side::Upstream),
            request => (self.may_take() && (request.is_some() || self.leads)).then_some(Side::Ours),
        }
    }

    /// Whether a replica that has a certificate can do all that is expected of it.
    pub fn is_ready(&self) -> bool {
        (self.upstream_exists && !self.is_taken) || self.claims.iter().any(|claim| claim.is_ours)
    }

    fn has_overlapped(&self, stage: &Stage) -> bool {
        self.last.as_ref().is_some_and(|(last, age)| last == stage && *age >= OVERLAP)
    }

    pub fn stage(&self) -> Stage {
        match self.request {
            _ if !self.upstream_exists => Stage::Alone,
            Some(Request::GiveBack) => self.giving_back(),
            _ if self.is_taken => Stage::Taken,
            _ => self.taking(),
        }
    }

    fn taking(&self) -> Stage {
        let is_claimed = |name| self.claims.iter().any(|claim| claim.controller == name);
        let mut obstacles = self.obstacles.clone();
        obstacles.retain(|obstacle| !self.is_forced() && !obstacle.controller.is_some_and(is_claimed));
        if !obstacles.is_empty() {
            return Stage::Refusing(obstacles);
        }
        if self.receiver().is_none() {
            return Stage::Beside;
        }
        if let Some(cause) = &self.unreachable {
            return Stage::Unreachable(cause.clone());
        }
        let pending =
            self.claims.iter().filter(|claim| claim.is_pending && !claim.is_ours && !self.is_forced());
        let pending = std::collections::BTreeSet::from_iter(pending.map(|claim| claim.controller.clone()));
        match pending.is_empty() && self.has_overlapped(&Stage::Overlapping(Vec::new())) {
            true => Stage::Taken,
            false => Stage::Overlapping(pending.into_iter().collect()),
        }
    }

    fn giving_back(&self) -> Stage {
        let is_registered = self.claims.iter().any(|claim| claim.is_ours && !claim.is_pending);
        match (self.receiver(), &self.unreachable) {
            (Some(_), Some(cause)) => Stage::AwaitingUpstream(cause.clone()),
            (Some(_), None) => Stage::Returning,
            (None, _) if is_registered && !self.has_overlapped(&Stage::Returning) => Stage::Returning,
            (None, _) => Stage::GivenBack,
        }
    }

    pub fn plan(&self, stage: &Stage) -> Plan {
        // Where installs share the kinds, each would otherwise wait for the other to register first.
        let is_shared = self.obstacles.iter().any(|obstacle| obstacle.controller.is_some());
        let idle = if is_shared { Ours::Announce } else { Ours::Withdraw };
        let (conversion, ours, theirs, wants_lease) = match stage {
            Stage::Alone => (Custody::Ours, Ours::Register, Theirs::Leave, true),
            Stage::Beside => (Custody::Returned, idle, Theirs::Leave, true),
            Stage::Refusing(_) => (Custody::Returned, idle, Theirs::Leave, false),
            Stage::Unreachable(_) => (Custody::Returned, Ours::Announce, Theirs::Leave, true),
            Stage::Overlapping(_) | Stage::AwaitingUpstream(_) => {
                (Custody::Taken, Ours::Register, Theirs::Leave, true)
            }
            Stage::Taken => (Custody::Taken, Ours::Register, Theirs::Empty, true),
            Stage::Returning => (Custody::Returned, Ours::Register, Theirs::Restore, true),
            Stage::GivenBack => (Custody::Returned, Ours::Withdraw, Theirs::Leave, false),
        };
        Plan { conversion, ours, theirs, wants_lease }
    }
}

impl Stage {
    /// For whoever asked.
    pub fn outcome(&self) -> String {
        match self {
            Self::Alone | Self::Taken | Self::GivenBack => DONE.into(),
            Self::Beside => "standing beside kruise-manager, with no webhook registered".into(),
            Self::Refusing(obstacles) => {
                let named = Vec::from_iter(obstacles.iter().map(|obstacle| &*obstacle.what));
                format!("{REFUSED}no Windlass install serves {}", named.join("; "))
            }
            Self::Unreachable(cause) => format!("waiting for our own webhooks: {cause}"),
            Self::Overlapping(pending) if pending.is_empty() => {
                "registered ours beside kruise-manager's".into()
            }
            Self::Overlapping(pending) => {
                format!("waiting for another install to register {}", pending.join(", "))
            }
            Self::AwaitingUpstream(cause) => format!("waiting for kruise-manager's webhooks: {cause}"),
            Self::Returning => "restored kruise-manager's beside ours".into(),
        }
    }

    /// Whether only time, or a connection that no watch announces, ends it.
    pub fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_) | Self::Overlapping(_) | Self::AwaitingUpstream(_) | Self::Returning
        )
    }
}

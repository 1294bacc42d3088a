//! A pod, as every controller here sees it. There is one cache of them for all.

use windlass_runtime::{Digest, SignedDuration, Symbol, Timestamp, View};

use super::{Owner, Pairs};
use crate::{names, pods::lifecycle::State};

#[derive(Clone, Debug, PartialEq)]
pub struct Pod {
    pub labels: Pairs,
    /// Only those of `kruise.io` and `windlass.dev`, and the deletion cost.
    pub annotations: Pairs,
    pub finalizers: Box<[Symbol]>,
    /// Its controller.
    pub owner: Option<Owner>,
    pub created: Timestamp,
    pub terminating: bool,
    pub phase: Phase,
    pub node: Option<Symbol>,
    /// The one node that its affinity allows, until it is scheduled.
    pub pinned_to: Option<Symbol>,
    /// The claims that it mounts, until it is scheduled.
    pub claims: Box<[Symbol]>,
    /// When the condition `Ready` became true, if it is.
    pub ready_since: Option<Timestamp>,
    pub in_place_gate: Gate,
    pub kruise_gate: Gate,
    /// The message of `KruisePodReady`.
    pub holds: Option<Symbol>,
    /// The message of `SidecarSetUpgradable`.
    pub upgradable: Option<Symbol>,
    /// Empty for a pod that no Kruise kind has touched.
    pub containers: Box<[Container]>,
    pub init_restarts: u32,
    /// Upstream's node daemon has reported on it.
    pub has_daemon: bool,
    /// Its containers do not have the resources of its spec yet. Known only during an in-place resize.
    pub is_resizing: bool,
    /// An in-place update has begun and is not complete.
    pub is_updating: bool,
}

impl View for Pod {
    type Of = k8s_openapi::api::core::v1::Pod;
}

/// In the order in which Kubernetes would rather lose them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub enum Phase {
    #[default]
    Pending,
    Unknown,
    Running,
    Succeeded,
    Failed,
}

/// A readiness gate, and its condition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    Absent,
    Unset,
    Open,
    Shut,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Container {
    pub name: Symbol,
    pub image: Symbol,
    /// Its launch priority. Higher ones are updated first.
    pub priority: Option<i32>,
    /// `None` until the kubelet reports on it.
    pub instance: Option<Box<Instance>>,
}

/// What the kubelet last reported of a container.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Of its container ID.
    pub id: Option<Digest>,
    pub image: Symbol,
    pub image_id: Symbol,
    pub restarts: u32,
    pub ready: bool,
    pub running_since: Option<Timestamp>,
}

impl Container {
    pub fn is_ready(&self) -> bool {
        self.instance.as_ref().is_some_and(|instance| instance.ready)
    }

    pub fn restarts(&self) -> u32 {
        self.instance.as_ref().map_or(0, |instance| instance.restarts)
    }
}

impl Pod {
    pub fn is_finished(&self) -> bool {
        self.phase > Phase::Running
    }

    pub fn is_active(&self) -> bool {
        !self.terminating && !self.is_finished()
    }

    /// Active, and not handed to its hook for deletion.
    pub fn is_staying(&self) -> bool {
        self.is_active() && self.state() != Some(State::PreparingDelete)
    }

    /// The kubelet takes a moment to notice a gate that has shut, so the gates are looked at too.
    pub fn is_ready(&self) -> bool {
        self.phase == Phase::Running
            && self.ready_since.is_some()
            && [self.in_place_gate, self.kruise_gate].iter().all(|gate| *gate != Gate::Shut)
    }

    /// Ready, and with nothing under way that will stop it.
    pub fn is_serving(&self) -> bool {
        self.is_ready()
            && !self.terminating
            && !self.is_updating
            && self.state().is_none_or(|state| state == State::Normal)
    }

    /// When it has served for long enough to count as available.
    pub fn available_at(&self, min_ready_seconds: i32) -> Option<Timestamp> {
        let since = self.ready_since.filter(|_| self.is_serving())?;
        match min_ready_seconds {
            // A node's clock may be ahead of ours.
            ..=0 => Some(Timestamp::MIN),
            seconds => since.checked_add(SignedDuration::from_secs(seconds.into())).ok(),
        }
    }

    pub fn is_available(&self, min_ready_seconds: i32, now: Timestamp) -> bool {
        self.available_at(min_ready_seconds).is_some_and(|time| time <= now)
    }

    pub fn state(&self) -> Option<State> {
        State::parse(self.labels.get(names::LIFECYCLE_STATE)?)
    }

    /// The hash of its revision. Some kinds put the owner's name in front of it.
    pub fn revision(&self) -> &str {
        crate::revisions::hash_in(self.labels.get(names::REVISION).unwrap_or_default())
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.containers.iter().find(|container| container.name == name)
    }

    /// Where it runs, or has to.
    pub fn home(&self) -> Option<&str> {
        self.node.as_deref().or(self.pinned_to.as_deref())
    }
}

//! Lifecycle hooks: the states of a pod, and the moves that need no budget.

use windlass_api::kruise_apps::{Lifecycle, LifecycleHook};
use windlass_runtime::{Object, Patch, Timestamp};

use super::conditions::{self, rfc3339};
use crate::{names, view::Pod};

const UPDATE_HOLD: &str = "preUpdateHook";
const DELETE_HOLD: &str = "preDeleteHook";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    PreparingNormal,
    Normal,
    PreparingUpdate,
    Updating,
    Updated,
    PreparingDelete,
}

impl State {
    pub fn parse(label: &str) -> Option<Self> {
        use State::*;
        [Normal, PreparingNormal, PreparingUpdate, Updating, Updated, PreparingDelete]
            .into_iter()
            .find(|state| state.name() == label)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PreparingNormal => "PreparingNormal",
            Self::Normal => "Normal",
            Self::PreparingUpdate => "PreparingUpdate",
            Self::Updating => "Updating",
            Self::Updated => "Updated",
            Self::PreparingDelete => "PreparingDelete",
        }
    }

    pub fn enter(self, patch: Patch, now: Timestamp) -> Patch {
        patch.label(names::LIFECYCLE_STATE, Some(self.name())).annotate(names::LIFECYCLE_TIME, rfc3339(now))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Hooks<'a> {
    pub pre_normal: Option<&'a LifecycleHook>,
    pub update: Option<&'a LifecycleHook>,
    pub pre_delete: Option<&'a LifecycleHook>,
}

impl<'a> Hooks<'a> {
    pub fn of(lifecycle: Option<&'a Lifecycle>) -> Self {
        lifecycle.map_or_else(Self::default, |lifecycle| Self {
            pre_normal: lifecycle.pre_normal.as_ref(),
            update: lifecycle.in_place_update.as_ref(),
            pre_delete: lifecycle.pre_delete.as_ref(),
        })
    }

    pub fn stop_traffic(&self) -> bool {
        marks(self.update) || marks(self.pre_delete)
    }

    /// The state that a pod moves on to by itself. `is_called_off` says that it is not to be updated after all.
    pub fn next_state(&self, pod: &Pod, is_called_off: bool) -> Option<State> {
        let after_update = if has_all(self.update, pod) { State::Normal } else { State::Updated };
        match pod.state()? {
            State::PreparingNormal if self.pre_normal.is_none() => pod.node.as_ref().map(|_| State::Normal),
            State::PreparingNormal => has_all(self.pre_normal, pod).then_some(State::Normal),
            State::PreparingUpdate => is_called_off.then_some(after_update),
            State::Updating => (!pod.is_updating).then_some(after_update),
            State::Updated => has_all(self.update, pod).then_some(State::Normal),
            State::Normal | State::PreparingDelete => None,
        }
    }

    /// The key under which a hook keeps the pod unready.
    pub fn hold(&self, pod: &Pod) -> Option<&'static str> {
        match pod.state()? {
            State::Updating if conditions::is_held_by(pod, UPDATE_HOLD) => Some(UPDATE_HOLD),
            state => self.hold_in(state),
        }
    }

    /// The same, for a pod that enters `state`.
    pub fn hold_in(&self, state: State) -> Option<&'static str> {
        match state {
            State::PreparingDelete if marks(self.pre_delete) => Some(DELETE_HOLD),
            State::PreparingUpdate if marks(self.update) => Some(UPDATE_HOLD),
            _ => None,
        }
    }

    /// A pod that has ended has nothing to drain, but nobody would lift its finalizer unless asked.
    pub fn delay_deletion(&self, pod: &Pod) -> bool {
        let mut finalizers = self.pre_delete.iter().flat_map(|hook| &hook.finalizers_handler);
        is_held(self.pre_delete, pod)
            && (!pod.is_finished() || finalizers.any(|name| has_finalizer(pod, name)))
    }
}

fn marks(hook: Option<&LifecycleHook>) -> bool {
    hook.is_some_and(|hook| hook.mark_pod_not_ready)
}

/// Whether the pod has each of the hook's labels and finalizers.
fn presence<'a>(hook: Option<&'a LifecycleHook>, pod: &'a Pod) -> impl Iterator<Item = bool> {
    hook.into_iter().flat_map(|hook| {
        let labels = hook.labels_handler.iter().map(|(key, value)| pod.labels.get(key) == Some(value));
        labels.chain(hook.finalizers_handler.iter().map(|name| has_finalizer(pod, name)))
    })
}

fn has_finalizer(pod: &Pod, name: &str) -> bool {
    pod.finalizers.iter().any(|held| **held == *name)
}

pub fn is_held(hook: Option<&LifecycleHook>, pod: &Pod) -> bool {
    presence(hook, pod).any(|is_present| is_present)
}

fn has_all(hook: Option<&LifecycleHook>, pod: &Pod) -> bool {
    presence(hook, pod).all(|is_present| is_present)
}

/// Puts a hook's labels and finalizers back, for a pod whose next update comes before its owner has.
pub fn rehook(pod: &Object<Pod>, hook: &LifecycleHook) -> Patch {
    let patch = Patch::new(pod).strategic();
    let patch = hook.labels_handler.iter().fold(patch, |patch, (key, value)| patch.label(key, Some(value)));
    match &hook.finalizers_handler[..] {
        [] => patch,
        finalizers => patch.set(&["metadata", "finalizers"], finalizers),
    }
}

//! How many pods to create, remove and update.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::Pass;
use crate::{
    amount::{self, Round, UNLIMITED},
    pods::{allowance::Allowance, lifecycle::State},
    view::{CloneSet, Held, Pod},
};

const EXCLUDE_PREPARING_DELETE: &str = "apps.kruise.io/cloneset-scaling-exclude-preparing-delete";

/// The spec's amounts, as numbers of pods.
#[derive(Clone, Copy)]
pub struct Limits {
    pub replicas: i32,
    /// How many stay on old revisions.
    pub partition: i32,
    pub surge: i32,
    pub unavailable: i32,
    pub unavailable_while_scaling: i32,
}

impl Limits {
    pub fn of(set: &CloneSet) -> Result<Self, String> {
        let (strategy, replicas) = (&set.spec.update_strategy, set.spec.replicas.unwrap_or(1));
        if !(0..UNLIMITED).contains(&replicas) {
            return Err(format!("spec.replicas: must be from 0 to {UNLIMITED}"));
        }
        if !["", "ReCreate", "InPlaceIfPossible", "InPlaceOnly", "OnDelete"].contains(&&*strategy.type_) {
            return Err(
                "spec.updateStrategy.type: must be ReCreate, InPlaceIfPossible, InPlaceOnly or OnDelete"
                    .into(),
            );
        }
        let read =
            |field: &str, amount, round| amount::read(&format!("spec.{field}"), amount, replicas, round);
        let surge = read("updateStrategy.maxSurge", strategy.max_surge.as_ref(), Round::Up)?;
        let surge = surge.filter(|_| !strategy.paused).unwrap_or(0);
        let fifth = IntOrString::String("20%".into());
        let unavailable = strategy.max_unavailable.as_ref().or(Some(&fifth));
        let round = if surge == 0 { Round::Up } else { Round::Down };
        let while_scaling = set.spec.scale_strategy.max_unavailable.as_ref();
        Ok(Self {
            replicas,
            partition: amount::partition(
                "spec.updateStrategy.partition",
                strategy.partition.as_ref(),
                replicas,
            )?,
            surge,
            unavailable: read("updateStrategy.maxUnavailable", unavailable, round)?.unwrap_or(0),
            unavailable_while_scaling: read("scaleStrategy.maxUnavailable", while_scaling, Round::Up)?
                .unwrap_or(UNLIMITED),
        })
    }
}

/// A number of pods, and how many of them are of old revisions.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: i32,
    pub old: i32,
}

impl Count {
    fn add(&mut self, is_old: bool) {
        self.all += 1;
        self.old += i32::from(is_old);
    }

    fn new_ones(self) -> i32 {
        self.all - self.old
    }

    fn minus(self, other: Self) -> Self {
        Self { all: self.all - other.all, old: self.old - other.old }
    }
}

pub struct Census {
    pub limits: Limits,
    pub missing: Count,
    /// Beyond those that are marked.
    pub surplus: Count,
    /// Pods that are marked, or with their `preDelete` hook.
    pub leaving: i32,
    /// Pods that are with that hook, or unavailable and not marked.
    pub unavailable: i32,
    /// Negative for pods that go back to the current revision.
    pub updates: i32,
}

impl Census {
    pub fn take(pass: &Pass, limits: Limits) -> Self {
        let [mut present, mut preparing, mut marked, mut by_label] = [Count::default(); 4];
        let mut unavailable = 0;
        for pod in &pass.pods {
            let is_old = is_old(pass, pod);
            present.add(is_old);
            if pod.state() == Some(State::PreparingDelete) {
                preparing.add(is_old);
            } else {
                by_label.add(!pass.is_updated(pod));
                if pass.is_marked(pod) {
                    marked.add(is_old);
                    continue;
                }
            }
            unavailable += i32::from(!pass.is_available(pod));
        }
        // A pod with its hook may count as new for scaling, but has yet to be updated.
        let ((updates, _), (_, swaps)) =
            (shifts(pass, limits, by_label), shifts(pass, limits, present.minus(preparing)));
        // A pod is surged to stand in for a marked one that the budget could not spare, or for one to be updated.
        let stand_ins = (unavailable + marked.all - limits.unavailable).clamp(0, marked.all);
        let stand_ins = Count { all: stand_ins, old: (stand_ins - marked.new_ones()).max(0) };
        let surge = if stand_ins.all >= swaps.all { stand_ins } else { swaps };
        let wanted = Count {
            all: limits.replicas + surge.all.min(limits.surge),
            old: limits.partition + surge.old.min(limits.surge),
        };
        let replaces_early = pass.settings.cloneset_scaling_exclude_preparing_delete
            || pass.set.labels.get(EXCLUDE_PREPARING_DELETE).is_some_and(|value| value == "true");
        let counted = if replaces_early { present.minus(preparing) } else { present };
        Self {
            limits,
            missing: wanted.minus(counted),
            surplus: counted.minus(marked).minus(wanted),
            leaving: marked.all + preparing.all,
            unavailable,
            updates,
        }
    }

    pub fn allowance<'a>(&self, pass: &Pass, pods: impl IntoIterator<Item = &'a Held<Pod>>) -> Allowance {
        let (floor, pods) =
            (self.limits.replicas - self.limits.unavailable, pods.into_iter().map(|pod| &pod.view));
        Allowance::above(floor, pods, pass.set.spec.min_ready_seconds, pass.now)
    }
}

/// As scaling sees it.
pub fn is_old(pass: &Pass, pod: &Pod) -> bool {
    let is_on_its_way =
        pass.settings.gates.preparing_counts_as_updated && pod.state() == Some(State::PreparingUpdate);
    !pass.is_updated(pod) && !is_on_its_way
}

/// How many pods should change their revision, and how many of those a surge could stand in for.
fn shifts(pass: &Pass, limits: Limits, staying: Count) -> (i32, Count) {
    if pass.set.spec.update_strategy.type_ == "OnDelete" {
        return (0, Count::default());
    }
    let mut spare_old = staying.old - limits.partition;
    let mut lacking_new = limits.replicas - limits.partition - staying.new_ones();
    if !pass.settings.gates.partition_rollback || pass.history.current.name == pass.history.update.name {
        (spare_old, lacking_new) = (spare_old.max(0), lacking_new.max(0));
    }
    let updates = if spare_old.abs() <= lacking_new.abs() { spare_old } else { lacking_new };
    let swaps = if spare_old.signum() == lacking_new.signum() { updates } else { 0 };
    (updates, Count { all: swaps.abs(), old: (-swaps).max(0) })
}

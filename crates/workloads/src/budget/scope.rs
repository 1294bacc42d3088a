//! Which pods a budget covers, and how many there should be.

use std::collections::{BTreeMap, HashSet};

use windlass_api::kruise_policy::{PodUnavailableBudgetSpec as Spec, TargetReference};
use windlass_runtime::{Selector, Symbol};

use super::finder::{Finder, Reference};
use crate::view::{Held, Owner, Pairs, Pod};

#[derive(Clone, Debug)]
pub struct Scope {
    pub members: Members,
    /// The sum over the workloads, or why it cannot be found.
    pub replicas: Result<i32, String>,
    /// It rests on something that no watch reports.
    pub needs_polling: bool,
}

#[derive(Clone, Debug)]
pub enum Members {
    Labelled(Selector),
    /// Those whose controller has one of these UIDs.
    Owned(HashSet<Symbol>),
    /// Those whose controller has this name. The target cannot be read, so there may be more.
    AtLeast(TargetReference),
}

impl Members {
    pub fn include(&self, pod: &Pod) -> bool {
        match self {
            Self::Labelled(selector) => pod.labels.satisfy(selector),
            Self::Owned(owners) => pod.owner.as_ref().is_some_and(|owner| owners.contains(&owner.uid)),
            Self::AtLeast(target) => {
                pod.owner.as_ref().is_some_and(|owner| Reference::from(target).is(owner))
            }
        }
    }
}

/// The way in which a spec chooses its pods.
pub enum Choice<'a> {
    Selector(Selector),
    Target(&'a TargetReference),
}

impl<'a> Choice<'a> {
    pub fn of(spec: &'a Spec) -> Result<Self, String> {
        match (&spec.selector, &spec.target_ref) {
            (Some(selector), None) => match Selector::try_from(selector) {
                Ok(selector) if selector.selects_all() => Err("spec.selector: must not be empty".into()),
                Ok(selector) => Ok(Self::Selector(selector)),
                Err(fault) => Err(format!("spec.selector.{fault}")),
            },
            (None, Some(target)) => Ok(Self::Target(target)),
            _ => Err("spec: needs exactly one of selector and targetRef".into()),
        }
    }

    /// A quick answer for one pod, from its labels and the owners above it.
    pub fn takes(&self, labels: &Pairs, ancestry: &[Owner]) -> bool {
        match self {
            Self::Selector(selector) => labels.satisfy(selector),
            Self::Target(target) => ancestry.iter().any(|owner| Reference::from(*target).is(owner)),
        }
    }

    /// `pods` are all those of the namespace.
    pub async fn resolve(self, finder: &Finder, namespace: &str, pods: &[Held<Pod>]) -> Scope {
        match self {
            Self::Selector(selector) => by_selector(selector, finder, namespace, pods).await,
            Self::Target(target) => by_target(target, finder, namespace, pods).await,
        }
    }
}

async fn by_selector(selector: Selector, finder: &Finder, namespace: &str, pods: &[Held<Pod>]) -> Scope {
    let selected = pods.iter().filter(|pod| pod.is_active() && pod.labels.satisfy(&selector));
    let owners =
        BTreeMap::from_iter(selected.filter_map(|pod| pod.owner.as_ref()).map(|owner| (&*owner.uid, owner)));
    let owners = Vec::from_iter(owners.into_values());
    let replicas = sum_of_replicas(&owners, finder, namespace).await;
    let needs_polling = replicas.is_err() || owners.iter().any(|owner| !finder.watches((*owner).into()));
    Scope { members: Members::Labelled(selector), replicas, needs_polling }
}

/// The ReplicaSets of one Deployment count once.
async fn sum_of_replicas(owners: &[&Owner], finder: &Finder, namespace: &str) -> Result<i32, String> {
    let (mut counted, mut sum) = (HashSet::new(), 0_i32);
    for owner in owners {
        if let Some(workload) = finder.find_for_pod(namespace, owner).await?
            && counted.insert(workload.uid)
        {
            sum = sum.saturating_add(workload.replicas);
        }
    }
    Ok(sum)
}

async fn by_target(target: &TargetReference, finder: &Finder, namespace: &str, pods: &[Held<Pod>]) -> Scope {
    let found = finder.find(namespace, target.into(), None).await;
    let needs_polling = found.is_err() || !finder.watches(target.into());
    let members = match &found {
        Ok(Some(workload)) => match (Members::Owned(finder.family(&workload.uid)), &workload.selector) {
            // A custom kind may keep its pods through another that we do not know.
            (owned, Some(selector)) if !pods.iter().any(|pod| owned.include(pod)) => {
                Members::Labelled(selector.clone())
            }
            (owned, _) => owned,
        },
        Ok(None) => Members::Owned(HashSet::new()),
        Err(_) => Members::AtLeast(target.clone()),
    };
    Scope {
        members,
        replicas: found.map(|found| found.map_or(0, |workload| workload.replicas)),
        needs_polling,
    }
}

//! When a reservation has done its job.
//!
//! It keeps a pod out of the count from the moment that a disruption is allowed until the cache shows the effect.
//! If it went sooner, the pod would be counted again, and its place in the budget spent twice.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::kruise_policy::PodUnavailableBudgetStatus as Status;
use windlass_runtime::{Event, Object, Plan, SignedDuration, Timestamp};

use crate::view::{Held, Pod};

const FOR_DELETION: SignedDuration = SignedDuration::from_secs(20);
const FOR_UPDATE: SignedDuration = SignedDuration::from_secs(10);
const CATCH_UP: SignedDuration = SignedDuration::from_secs(1);

/// Pods as the API server has just shown them, by name.
pub type Fresh = HashMap<String, Object<Pod>>;

/// The end of the pod's reservation in `list`, if it is still in need of one.
fn expiry(list: &BTreeMap<String, Time>, lifetime: SignedDuration, pod: &Object<Pod>) -> Option<Timestamp> {
    let made = list.get(pod.name()).filter(|made| made.0 >= pod.created && pod.is_active())?;
    Some(made.0.checked_add(lifetime).unwrap_or(Timestamp::MAX))
}

/// Whether [`keep`] needs a fresh read of the pod.
pub fn is_overdue(status: &Status, pod: &Object<Pod>, now: Timestamp) -> bool {
    let ends = [
        expiry(&status.disrupted_pods, FOR_DELETION, pod),
        expiry(&status.unavailable_pods, FOR_UPDATE, pod),
    ];
    ends.into_iter().flatten().any(|end| end <= now)
}

/// A status with nothing but the reservations of `old` that still stand.
pub fn keep(old: &Status, pods: &[Held<Pod>], fresh: &Fresh, now: Timestamp, plan: &mut Plan) -> Status {
    let mut kept = Status::default();
    let lists = [
        (&old.disrupted_pods, &mut kept.disrupted_pods, FOR_DELETION),
        (&old.unavailable_pods, &mut kept.unavailable_pods, FOR_UPDATE),
    ];
    for (old, kept, lifetime) in lists {
        for (pod, end) in pods.iter().filter_map(|pod| Some((pod, expiry(old, lifetime, pod)?))) {
            let is_current =
                fresh.get(pod.name()).is_some_and(|fresh| fresh.id == pod.id && fresh.view == pod.view);
            if end > now || !is_current {
                kept.insert(pod.name().into(), old[pod.name()].clone());
                plan.recheck_at(if end > now { end } else { now + CATCH_UP });
            } else if lifetime == FOR_DELETION {
                let message =
                    "its PodUnavailableBudget allowed a disruption that has not come, and counts it again";
                plan.event(Event::warning("NotDeleted", message).about(&pod.id));
            }
        }
    }
    kept
}

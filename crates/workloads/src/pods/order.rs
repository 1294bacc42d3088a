//! The order in which pods are updated.

use std::cmp::Reverse;

use windlass_api::kruise_apps::{PriorityStrategy, ScatterTerm};
use windlass_runtime::{Selector, Timestamp};

use crate::view::{Container, Held, Phase, Pod};

/// Kubernetes' order: the pods that would be missed least come first.
pub fn expendability(pod: &Pod) -> (bool, Phase, bool, Seniority) {
    (pod.node.is_some(), pod.phase, pod.is_ready(), seniority(pod))
}

pub type Seniority = (Reverse<Option<Timestamp>>, Reverse<Option<u32>>, Reverse<Timestamp>);

/// Ready more recently, then restarted more often, then newer.
pub fn seniority(pod: &Pod) -> Seniority {
    (
        Reverse(pod.ready_since),
        Reverse(pod.containers.iter().map(Container::restarts).max()),
        Reverse(pod.created),
    )
}

/// Kubernetes' order, then priority, then scatter. `all` are the workload's pods, updated or not.
pub fn for_update<'a>(
    mut waiting: Vec<&'a Held<Pod>>,
    all: &[&Held<Pod>],
    priority: Option<&PriorityStrategy>,
    scatter: &[ScatterTerm],
) -> Vec<&'a Held<Pod>> {
    waiting.sort_by_cached_key(|pod| expendability(pod));
    by_priority(&mut waiting, priority);
    let mut terms = Vec::from_iter(scatter);
    terms.sort_by_cached_key(|term| Reverse(waiting.iter().filter(|pod| has(pod, term)).count()));
    terms.into_iter().fold(waiting, |waiting, term| spread(waiting, all, term))
}

/// Ties keep their order.
pub fn by_priority(pods: &mut [&Held<Pod>], strategy: Option<&PriorityStrategy>) {
    let Some(strategy) = strategy else { return };
    if strategy.weight_priority.is_empty() {
        return pods.sort_by_cached_key(|pod| {
            let mut keys = strategy.order_priority.iter().enumerate();
            keys.find_map(|(place, term)| {
                Some((place, Reverse(final_number(pod.labels.get(&term.ordered_key)?))))
            })
        });
    }
    let terms = strategy.weight_priority.iter();
    let weights: Vec<_> = terms
        .filter_map(|term| Some((Selector::try_from(&term.match_selector).ok()?, term.weight)))
        .collect();
    pods.sort_by_cached_key(|pod| {
        let matching = weights.iter().filter(|(selector, _)| pod.labels.satisfy(selector));
        Reverse(matching.map(|(_, weight)| i64::from(*weight)).sum::<i64>())
    });
}

fn final_number(value: &str) -> i64 {
    value[value.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse().unwrap_or(0)
}

fn has(pod: &Pod, term: &ScatterTerm) -> bool {
    pod.labels.get(&term.key) == Some(&term.value)
}

/// Deals the pods that match out among the others, in rounds, and keeps one for the end.
fn spread<'a>(waiting: Vec<&'a Held<Pod>>, all: &[&Held<Pod>], term: &ScatterTerm) -> Vec<&'a Held<Pod>> {
    let (mut matching, others): (Vec<_>, Vec<_>) = waiting.iter().copied().partition(|pod| has(pod, term));
    if matching.len() < 2 || others.len() < 2 {
        return waiting;
    }
    let last = matching.pop();
    let all_matching = all.iter().filter(|pod| has(pod, term)).count();
    let (whole, rest) = ((all_matching - 1, all.len() - all_matching), (matching.len(), others.len()));
    // Halfway through a rollout, keeping the whole set's rhythm continues the order that it began with.
    let resumes = whole.1 * rest.0 < rest.1 * whole.0;
    let (ours, theirs) = round_sizes(if resumes { whole } else { rest });
    let rounds = if resumes { (rest.0 / ours).min(rest.1 / theirs) } else { rest.0.min(rest.1) };
    let head_start = if resumes { rest.1 - rounds * theirs } else { 0 };
    let (mut matching, mut others) = (matching.into_iter(), others.into_iter());
    let mut order: Vec<_> = others.by_ref().take(head_start).collect();
    for _ in 0..rounds {
        order.extend(matching.by_ref().take(ours).chain(others.by_ref().take(theirs)));
    }
    order.into_iter().chain(matching).chain(others).chain(last).collect()
}

/// The ratio of two counts, rounded, with the smaller as 1.
fn round_sizes((first, second): (usize, usize)) -> (usize, usize) {
    let smaller = first.min(second);
    ((first + smaller / 2) / smaller, (second + smaller / 2) / smaller)
}

//! Which pods go when there are too many.

use std::{cmp::Reverse, collections::HashMap};

use super::{
    Pass,
    census::{Count, is_old},
};
use crate::{
    names,
    pods::{draft::items, order},
    view::{Held, Pod},
};

/// Old pods beyond the partition go first.
pub fn choose<'a>(pass: &Pass<'a>, surplus: Count) -> Vec<&'a Held<Pod>> {
    if surplus.all <= 0 {
        return Vec::new();
    }
    let (old, new): (Vec<_>, Vec<_>) = pass.pods.iter().copied().partition(|pod| is_old(pass, pod));
    let of_old = surplus.old.clamp(0, surplus.all) as usize;
    let old = least_missed_first(pass, old).take(of_old);
    old.chain(least_missed_first(pass, new).take(surplus.all as usize - of_old)).collect()
}

fn least_missed_first<'a>(pass: &Pass, mut pods: Vec<&'a Held<Pod>>) -> std::vec::IntoIter<&'a Held<Pod>> {
    let standing = |pod: &Pod| {
        let cost = pod.annotations.get(names::DELETION_COST).and_then(|cost| cost.parse::<i32>().ok());
        (pod.node.is_some(), pod.phase, pass.is_available(pod), pod.is_ready(), cost.unwrap_or(0))
    };
    pods.sort_by_cached_key(|pod| (standing(pod), order::seniority(pod)));
    let mut ranked = Vec::from_iter(crowding(pass, &pods).into_iter().zip(pods));
    // Stable, so seniority still settles ties.
    ranked.sort_by_cached_key(|(crowding, pod)| (standing(pod), Reverse(*crowding)));
    Vec::from_iter(ranked.into_iter().map(|(_, pod)| pod)).into_iter()
}

/// For each pod, how much its going would even out the rest: over nodes, or else as the template spreads them.
fn crowding(pass: &Pass, pods: &[&Held<Pod>]) -> Vec<u64> {
    let template = pass.set.template.content();
    let constraints = items(&template["spec"]["topologySpreadConstraints"]);
    if constraints.is_empty() {
        return places(pods.iter().map(|pod| pod.node.as_deref())).0;
    }
    let nodes: HashMap<_, _> = pass.observed.nodes.iter().map(|node| (node.name(), node)).collect();
    let mut scores = vec![0; pods.len()];
    for key in constraints.iter().filter_map(|constraint| constraint["topologyKey"].as_str()) {
        let (places, domains) =
            places(pods.iter().map(|pod| nodes.get(pod.node.as_deref()?)?.labels.get(key)));
        let weight = (1e6 * (domains as f64 + 2.0).ln()) as u64;
        scores.iter_mut().zip(places).for_each(|(score, place)| *score += place * weight);
    }
    scores
}

/// Each one's place in its domain, counted from the last, and how many domains there are.
fn places<'a>(domains: impl DoubleEndedIterator<Item = Option<&'a str>>) -> (Vec<u64>, usize) {
    let mut counts = HashMap::<_, u64>::new();
    let place = |domain: Option<&'a str>| {
        domain.map_or(0, |name| *counts.entry(name).and_modify(|count| *count += 1).or_insert(1))
    };
    let mut places = Vec::from_iter(domains.rev().map(place));
    places.reverse();
    (places, counts.len())
}

//! Finds injectors that would both take the same pod, once this resource's are as it wants them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;
use windlass_runtime::{Labels, Selector};

use super::claim::Claims;
use crate::{
    class::{Class, Id},
    keys,
    observe::Observed,
    view::{Child, Hook},
};

pub struct Overlap {
    injectors: [Id; 2],
    namespace: Labels,
    pod: Labels,
}

impl Overlap {
    pub fn involves(&self, id: &Id) -> bool {
        self.injectors.contains(id)
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { injectors: [ours, other], namespace, pod } = self;
        write!(f, "IST0139: the webhooks {} and {} would both inject a pod ", ours.key, other.key)?;
        write!(f, "labelled {pod:?} in a namespace labelled {namespace:?}")
    }
}

pub fn find(observed: &Observed, claims: &Claims) -> Option<Overlap> {
    let ours =
        claims.each().filter(|claim| claim.manifest.id.class == Class::Injector && claim.holder.is_none());
    let hooks = |object: serde_json::Value| Vec::<Hook>::deserialize(&object["webhooks"]).unwrap_or_default();
    let ours: BTreeMap<_, _> =
        ours.map(|claim| (&claim.manifest.id, hooks(claim.manifest.object()))).collect();
    // What this resource no longer renders is about to be pruned.
    let stays = |child: &Child| !observed.is_own(child) || child.label(keys::NOT_PRUNED) == "true";
    let others = observed.injectors().filter(|(id, child)| !ours.contains_key(id) && stays(child));
    let all: Vec<_> =
        ours.iter().map(|(id, hooks)| (*id, hooks)).chain(others.map(|(id, it)| (id, &it.hooks))).collect();

    let selectors =
        all.iter().flat_map(|(_, hooks)| *hooks).flat_map(|it| [&it.namespace_selector, &it.object_selector]);
    let revisions: BTreeSet<_> = selectors.flat_map(revisions_in).collect();
    let namespaces = samples("istio-injection", ["enabled", "disabled"], &revisions);
    let pods = samples("sidecar.istio.io/inject", ["true", "false"], &revisions);
    let reach: Vec<_> = all.iter().map(|(_, hooks)| taken(hooks, &namespaces, &pods)).collect();
    let mut pairs =
        (0..ours.len()).flat_map(|first| (first + 1..all.len()).map(move |second| (first, second)));
    pairs.find_map(|(first, second)| {
        let (namespace, pod) = reach[first].intersection(&reach[second]).next()?;
        let injectors = [all[first].0.clone(), all[second].0.clone()];
        Some(Overlap { injectors, namespace: (*namespace).clone(), pod: (*pod).clone() })
    })
}

fn revisions_in(selector: &LabelSelector) -> impl Iterator<Item = &String> {
    let expressions = selector.match_expressions.iter().flatten().filter(|it| it.key == keys::REVISION);
    let exact = selector.match_labels.as_ref().and_then(|labels| labels.get(keys::REVISION));
    expressions.flat_map(|it| it.values.iter().flatten()).chain(exact)
}

/// Every mix of the labels that decide injection.
fn samples(switch: &str, positions: [&str; 2], revisions: &BTreeSet<&String>) -> Vec<Labels> {
    let label = |key: &str, value: &str| Some((key.to_owned(), value.to_owned()));
    let switches = [None, label(switch, positions[0]), label(switch, positions[1])];
    let revisions = [None].into_iter().chain(revisions.iter().map(|it| label(keys::REVISION, it)));
    revisions
        .flat_map(|revision| switches.clone().map(|it| it.into_iter().chain(revision.clone()).collect()))
        .collect()
}

fn taken<'a>(
    hooks: &[Hook],
    namespaces: &'a [Labels],
    pods: &'a [Labels],
) -> BTreeSet<(&'a Labels, &'a Labels)> {
    let matching = |selector: &LabelSelector, samples: &'a [Labels]| -> Vec<_> {
        let selector = Selector::try_from(selector);
        samples.iter().filter(|labels| selector.as_ref().is_ok_and(|it| it.matches(labels))).collect()
    };
    let mut taken = BTreeSet::new();
    for hook in hooks {
        let pods = matching(&hook.object_selector, pods);
        for namespace in matching(&hook.namespace_selector, namespaces) {
            taken.extend(pods.iter().map(|pod| (namespace, *pod)));
        }
    }
    taken
}

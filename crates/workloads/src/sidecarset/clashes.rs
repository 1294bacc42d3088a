//! What a SidecarSet must satisfy beside the others: two that can meet in a pod must not both claim a part of it.

use serde_json::json;

use super::{
    SidecarSet,
    annotations::{MERGE, OVERWRITE},
    json::text,
    view::{Payload, Sidecar},
};
use crate::{admission::rules::selectors_overlap, encoding::meaning, view::Held};

/// `all` may include the stored version of `set`.
pub fn check_among(name: &str, set: &SidecarSet, all: &[Held<SidecarSet>]) -> Vec<String> {
    let rivals = all.iter().filter(|other| other.name() != name && can_meet(set, other));
    let faults = rivals.flat_map(|other| {
        let blame = |clash| {
            format!("{clash} clashes with SidecarSet {}, which can select the same pods", other.name())
        };
        clashes(&set.payload, &other.payload).into_iter().map(blame)
    });
    faults.collect()
}

fn can_meet(one: &SidecarSet, other: &SidecarSet) -> bool {
    let pods = one.spec.selector.as_ref().zip(other.spec.selector.as_ref());
    let namespaces = one.spec.namespace_selector.as_ref().zip(other.spec.namespace_selector.as_ref());
    pods.is_some_and(|(one, other)| selectors_overlap(one, other))
        && namespaces.is_none_or(|(one, other)| selectors_overlap(one, other))
}

fn clashes(own: &Payload, other: &Payload) -> Vec<String> {
    let mut found = Vec::new();
    let taken: Vec<_> = other.sidecars().flat_map(Sidecar::names_in_pod).collect();
    for (list, sidecars) in own.lists() {
        let namesakes = sidecars.iter().flat_map(Sidecar::names_in_pod).filter(|name| taken.contains(name));
        found.extend(namesakes.map(|name| format!("spec.{list}: the container {name}")));
    }
    let sense = |volume| meaning(&json!({"volumes": [volume]}));
    for volume in &own.volumes {
        if other
            .volumes
            .iter()
            .any(|theirs| theirs["name"] == volume["name"] && sense(theirs) != sense(volume))
        {
            found.push(format!("spec.volumes: the volume {}", text(volume, "name")));
        }
    }
    for (ours, theirs) in
        own.annotations.iter().flat_map(|ours| other.annotations.iter().map(move |it| (ours, it)))
    {
        if matches!(
            (&*ours.patch_policy, &*theirs.patch_policy),
            (OVERWRITE, OVERWRITE | MERGE) | (MERGE, OVERWRITE)
        ) {
            let shared = ours.annotations.keys().filter(|key| theirs.annotations.contains_key(*key));
            found.extend(shared.map(|key| format!("spec.patchPodMetadata: the annotation {key}")));
        }
    }
    found
}

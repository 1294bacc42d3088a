//! Adds sidecars to a new pod. The pod stays JSON throughout, so fields that we do not know survive.
//!
//! A pod may pass the webhook more than once, or upstream's first. A SidecarSet that it already has is left alone.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashSet},
};

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;
use serde_json::{Value, json};
use windlass_runtime::{Labels, Timestamp};

use super::{
    annotations, history,
    joiners::Joiners,
    json::{items, named, text},
    stamps::{self, HASH, HASH_WITHOUT_IMAGES, Hashes, Stamp},
    view::{Payload, Sidecar, SidecarSet},
};
use crate::{
    Gates, amount, names,
    view::{Held, Revision},
};

/// A SidecarSet that selects the pod.
pub struct Source {
    pub set: Held<SidecarSet>,
    pub revisions: Vec<Held<Revision>>,
    /// A random number below 100. Under the policy `Partial`, one below the partition gets the pinned version.
    pub lot: u32,
}

/// The version of a SidecarSet that the pod gets.
struct Choice<'a> {
    set: &'a str,
    payload: Cow<'a, Payload>,
    hashes: Hashes,
    revision: String,
}

/// `sources` are in name order. An error is the reason to refuse the pod.
pub fn inject(pod: &mut Value, sources: &[Source], gates: Gates, now: Timestamp) -> Result<(), String> {
    if !pod["metadata"].is_object() || !pod["spec"].is_object() {
        return Err("a pod must have metadata and a spec".into());
    }
    let blame = |set: &str, cause| format!("cannot inject SidecarSet {set}: {cause}");
    let (mut fresh, mut sidecar_names) = (Vec::new(), HashSet::new());
    for source in sources {
        let mut choices = source.choices(pod).map_err(|cause| blame(source.set.name(), cause))?;
        sidecar_names
            .extend(choices.iter().flat_map(|it| it.payload.sidecars()).flat_map(Sidecar::names_in_pod));
        if !choices.iter().any(|choice| choice.is_in(pod)) {
            fresh.push(choices.swap_remove(0));
        }
    }
    if fresh.is_empty() {
        return Ok(());
    }
    let mut annotations = Labels::deserialize(&pod["metadata"]["annotations"]).unwrap_or_default();
    for choice in &fresh {
        let changes = annotations::changes(&choice.payload.annotations, &annotations);
        annotations.extend(changes.map_err(|cause| blame(choice.set, cause))?);
        choice.stamp(&mut annotations, now);
    }
    // `transferEnv` may find its source through an annotation that was just set.
    pod["metadata"]["annotations"] = json!(annotations);

    let mut joiners = Joiners::new(annotations);
    let apps = app_containers(pod, &sidecar_names);
    for choice in &fresh {
        joiners.add(&choice.payload, pod, &apps).map_err(|cause| blame(choice.set, cause))?;
    }
    joiners.join(pod, gates);
    Ok(())
}

impl Source {
    /// The versions that this pod may have. One that has none of them gets the first.
    fn choices(&self, pod: &Value) -> Result<Vec<Choice<'_>>, String> {
        let set = &self.set;
        let latest = || Choice {
            set: set.name(),
            payload: Cow::Borrowed(&set.payload),
            hashes: set.hashes.clone(),
            revision: history::latest_name(set, &self.revisions),
        };
        let Some(revision) = history::pinned(set.name(), &set.spec, &self.revisions)? else {
            return Ok(vec![latest()]);
        };
        let (payload, hashes) = history::read(revision)?;
        let pinned = Choice {
            set: set.name(),
            payload: Cow::Owned(payload),
            hashes,
            revision: revision.name().into(),
        };
        Ok(match self.pinned_share(pod) {
            0 => vec![latest()],
            100.. => vec![pinned],
            share if self.lot < share => vec![pinned, latest()],
            _ => vec![latest(), pinned],
        })
    }

    /// The percentage of such pods that get the pinned version.
    fn pinned_share(&self, pod: &Value) -> u32 {
        let (updates, pin) = (&self.set.spec.update_strategy, &self.set.spec.injection_strategy.revision);
        let follows_updates = pin.as_ref().is_some_and(|pin| pin.policy == "Partial")
            && !updates.paused
            && self.set.canaries.matches_with(|key| pod["metadata"]["labels"][key].as_str());
        match &updates.partition {
            _ if !follows_updates => 100,
            Some(IntOrString::String(partition)) => {
                amount::percent(partition).map_or(100, |share| share.ceil() as u32)
            }
            _ => 0,
        }
    }
}

impl Choice<'_> {
    fn is_in(&self, pod: &Value) -> bool {
        let annotation = |key| pod["metadata"]["annotations"][key].as_str();
        let has_all = |(list, sidecars): (&str, &[Sidecar])| {
            sidecars
                .iter()
                .flat_map(Sidecar::names_in_pod)
                .all(|name| named(&pod["spec"][list], &name).is_some())
        };
        stamps::listed(annotation(names::INJECTED_LIST)).any(|set| set == self.set)
            && Stamp::find(annotation(HASH), self.set).hash == self.hashes.whole
            && self.payload.lists().into_iter().all(has_all)
    }

    fn stamp(&self, annotations: &mut Labels, now: Timestamp) {
        let old = |key| annotations.get(key).map(String::as_str);
        let stamp = |hash| Stamp::new(self.set, hash, self.payload.lasting_names(), now);
        let sets: BTreeSet<_> = stamps::listed(old(names::INJECTED_LIST)).chain([self.set]).collect();
        let new = [
            (HASH, stamp(&self.hashes.whole).at_revision(&self.revision).added_to(old(HASH))),
            (HASH_WITHOUT_IMAGES, stamp(&self.hashes.without_images).added_to(old(HASH_WITHOUT_IMAGES))),
            (names::INJECTED_LIST, Vec::from_iter(sets).join(",")),
        ];
        annotations.extend(new.map(|(key, value)| (key.into(), value)));
    }
}

/// The pod's own containers that run for as long as it does.
fn app_containers<'a>(pod: &'a Value, sidecars: &HashSet<String>) -> Vec<&'a Value> {
    let lasting =
        items(&pod["spec"]["initContainers"]).iter().filter(|init| init["restartPolicy"] == "Always");
    lasting
        .chain(items(&pod["spec"]["containers"]))
        .filter(|it| !sidecars.contains(text(it, "name")))
        .collect()
}

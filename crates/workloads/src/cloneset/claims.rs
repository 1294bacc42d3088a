//! The claims of a CloneSet's instances. They go with a pod that we delete, and outlive one that others do.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};
use windlass_runtime::{Key, Patch, Write};

use super::{Observed, Pass};
use crate::{
    names,
    pods::{
        actions::Actions,
        draft::{self, claim_template_name},
    },
    revisions::{CLAIM_TEMPLATES, Version, controller_reference},
    view::{Claim, CloneSet, Held, Pod},
};

/// Put on a claim just before its pod is deleted, with that pod's UID. After a crash it tells our deletion from an eviction.
const GOES_WITH: &str = "windlass.dev/goes-with";

pub fn pod_name(set: &Held<CloneSet>, id: &str) -> String {
    format!("{}-{id}", set.name())
}

pub fn claim_name(set: &Held<CloneSet>, template: &Value, id: &str) -> String {
    format!("{}-{}", claim_template_name(template), pod_name(set, id))
}

pub fn create(set: &Held<CloneSet>, template: &Value, id: &str) -> Write {
    let mut labels = set.spec.selector.match_labels.clone().unwrap_or_default();
    labels.insert(names::INSTANCE_ID.into(), id.into());
    let key = Key::namespaced(set.namespace().unwrap_or_default(), &claim_name(set, template, id));
    draft::claim(template, key, &labels, json!({"ownerReferences": [controller_reference(&set.id)]}))
}

/// The spec's claim templates, and those that an old revision still mounts though the spec has dropped them.
pub fn templates(pass: &Pass, version: &Version, pod: &Value) -> Vec<Value> {
    let now = &pass.set.claim_templates;
    let is_needed = |template: &Value| {
        let name = claim_template_name(template);
        draft::needs_claim(pod, name) && now.iter().all(|other| claim_template_name(other) != name)
    };
    let then =
        version.annotation(CLAIM_TEMPLATES).and_then(|json| serde_json::from_str::<Vec<Value>>(json).ok());
    now.iter().cloned().chain(then.into_iter().flatten().filter(is_needed)).collect()
}

/// The claims that share an ID, and the pod that has the name that goes with it.
pub struct Instance<'a> {
    pub id: &'a str,
    pub pod: Option<&'a Held<Pod>>,
    claims: Vec<&'a Held<Claim>>,
}

impl Instance<'_> {
    /// Its data is being deleted, or is about to be.
    pub fn is_spent(&self) -> bool {
        self.claims.iter().any(|claim| claim.terminating || claim.annotations.has(GOES_WITH))
    }
}

pub fn instances(observed: &Observed) -> Vec<Instance<'_>> {
    let mut by_id = BTreeMap::<&str, Vec<_>>::new();
    for claim in &observed.claims {
        claim.instance_id.iter().for_each(|id| by_id.entry(id).or_default().push(claim));
    }
    if by_id.is_empty() {
        return Vec::new();
    }
    let pods: HashMap<_, _> =
        observed.pods.iter().chain(&observed.strangers).map(|pod| (pod.name(), pod)).collect();
    let instance =
        |(id, claims)| Instance { id, pod: pods.get(&*pod_name(&observed.set, id)).copied(), claims };
    by_id.into_iter().map(instance).collect()
}

/// `deleted` are the pods that this pass deletes.
pub fn upkeep(pass: &Pass, deleted: &[&Held<Pod>], actions: &mut Actions) {
    let deleted: HashSet<_> = deleted.iter().map(|pod| pod.name()).collect();
    let discards = pass.set.spec.scale_strategy.disable_pvc_reuse;
    for Instance { pod, claims, .. } in instances(pass.observed) {
        for claim in claims.into_iter().filter(|claim| !claim.terminating) {
            let doomed_with = claim.annotations.get(GOES_WITH);
            match pod {
                Some(pod) if deleted.contains(pod.name()) => {
                    if doomed_with != Some(&pod.id.uid) {
                        actions.before.push(Patch::new(claim).annotate(GOES_WITH, &pod.id.uid).into());
                    }
                    actions.after.push(Write::delete(claim));
                }
                Some(pod) if doomed_with == Some(&pod.id.uid) && pod.terminating => {
                    actions.also(Write::delete(claim))
                }
                // The deletion was cut short or refused, and is no longer planned.
                Some(_) if doomed_with.is_some() => {
                    actions.also(Patch::new(claim).remove_annotation(GOES_WITH))
                }
                Some(pod) if discards && !pod.is_active() => {
                    actions.also(
                        Patch::new(claim)
                            .set(&["metadata", "ownerReferences"], [controller_reference(&pod.id)]),
                    );
                }
                None if discards || doomed_with.is_some() => actions.also(Write::delete(claim)),
                _ => {}
            }
        }
    }
    supply_waiting_pods(pass, actions);
}

/// A pod whose claim is missing is never scheduled.
fn supply_waiting_pods(pass: &Pass, actions: &mut Actions) {
    let existing: HashSet<_> = pass.observed.claims.iter().map(|claim| claim.name()).collect();
    let lacks =
        |pod: &Pod, name: &str| !existing.contains(name) && pod.claims.iter().any(|claim| claim == name);
    for pod in pass
        .pods
        .iter()
        .filter(|pod| pod.claims.iter().any(|claim| claim.ends_with(pod.name()) && lacks(pod, claim)))
    {
        let (Some(id), false) = (pod.labels.get(names::INSTANCE_ID), actions.stops(pod)) else { continue };
        let version = pass.history.find(pod.revision()).unwrap_or_else(|| pass.history.update.clone());
        for template in templates(pass, &version, &version.snapshot.content()) {
            if lacks(pod, &claim_name(pass.set, &template, id)) {
                actions.also(create(pass.set, &template, id));
            }
        }
    }
}

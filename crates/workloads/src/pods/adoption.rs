//! Taking in pods that have no controller, as the workloads do whose pods can outlive them.

use windlass_runtime::{ObjectRef, Patch, Plan, Selector};

use crate::{
    revisions::{History, controller_reference},
    view::{Held, Pod, Revision},
};

pub fn is_adoptable(pod: &Pod, selector: &Selector) -> bool {
    pod.owner.is_none() && !pod.terminating && pod.labels.satisfy(selector)
}

/// Whether [`History`] would adopt any of them.
pub fn has_orphans(revisions: &[Held<Revision>], selector: &Selector) -> bool {
    revisions.iter().any(|revision| revision.owner.is_none() && revision.labels.satisfy(selector))
}

/// The whole plan of a pass that finds orphans: until they are counted, nothing else can be decided.
pub fn plan<'a>(
    owner: &ObjectRef,
    history: &History,
    orphans: impl Iterator<Item = &'a Held<Pod>>,
) -> Option<Plan> {
    let owners = [controller_reference(owner)];
    let adopt = |pod: &Held<Pod>| {
        Patch::new(pod).strategic().set(&["metadata", "ownerReferences"], &owners).if_unchanged()
    };
    let adoptions = Vec::from_iter(orphans.map(adopt));
    (!adoptions.is_empty()).then(|| {
        let mut plan = history.upkeep();
        plan.write_together(adoptions);
        plan
    })
}

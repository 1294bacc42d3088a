//! Labels pods with the IDs of their servers, and carries those on to claims and volumes, so that people
//! and tools can tell whose data a disk holds.

use windlass_runtime::{Object, Patch, Write};
use windlass_tidb_children::Component;

use super::{
    pass::Pass,
    roster::{Group, Member},
    volumes::volume_of,
};
use crate::{
    keys::label::{CLUSTER_ID, MEMBER_ID, NAMESPACE, POD_NAME, STORE_ID},
    view::{Identity, Pod},
};

pub(super) fn label(pass: &Pass, group: &Group, cluster_id: &str) -> Vec<Write> {
    let mut patches = Vec::new();
    for (member, pod) in group.members.iter().filter_map(|member| Some((member, member.live_pod()?))) {
        // All labels go on at once, which saves a write for each object.
        let has_id = member.server.id.is_some() || !(group.has_stores() || group.component == Component::Pd);
        if !has_id || cluster_id.is_empty() {
            continue;
        }
        let identity = identity(group, member, pod, cluster_id);
        patches.push(with_ids(Patch::new(pod), &pod.identity, &identity));
        for claim in member.claims.iter().filter(|claim| !claim.terminating) {
            let mut patch = with_ids(Patch::new(claim), &claim.identity, &identity);
            if *claim.pod_name != member.name || claim.marks.get(POD_NAME) != Some(&member.name) {
                patch = patch.label(POD_NAME, Some(&member.name)).annotate(POD_NAME, &member.name);
            }
            patches.push(patch);
            let Some(volume) = volume_of(pass, claim) else { continue };
            let stored = &volume.metadata;
            if stored.labels != identity || stored.annotations.get(POD_NAME) != Some(&member.name) {
                let selector = pass.names.selector(group.component);
                let patch = selector
                    .iter()
                    .fold(Patch::new(volume), |patch, (key, value)| patch.label(key, Some(value)));
                let patch = patch.label(NAMESPACE, pass.cluster.namespace());
                patches.push(with_ids(patch, &stored.labels, &identity).annotate(POD_NAME, &member.name));
            }
        }
    }
    patches.into_iter().filter(|patch| !patch.is_empty()).map(Into::into).collect()
}

/// A pod's label is never overwritten: it tells which server the pod ran, even after that is gone.
fn identity(group: &Group, member: &Member, pod: &Object<Pod>, cluster_id: &str) -> Identity {
    let mut identity = pod.identity.clone();
    let fill = |label: &mut Box<str>, value: &str| {
        if label.is_empty() {
            *label = value.into();
        }
    };
    fill(&mut identity.cluster_id, cluster_id);
    if let Some(id) = member.server.id {
        fill(
            if group.has_stores() { &mut identity.store_id } else { &mut identity.member_id },
            &id.to_string(),
        );
    }
    identity
}

fn with_ids(patch: Patch, has: &Identity, wants: &Identity) -> Patch {
    let ids = [
        (CLUSTER_ID, &has.cluster_id, &wants.cluster_id),
        (MEMBER_ID, &has.member_id, &wants.member_id),
        (STORE_ID, &has.store_id, &wants.store_id),
    ];
    let changed = ids.into_iter().filter(|(_, has, wants)| has != wants);
    changed.fold(patch, |patch, (key, _, wants)| patch.label(key, Some(&**wants).filter(|id| !id.is_empty())))
}

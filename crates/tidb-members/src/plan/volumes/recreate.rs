//! Claim templates cannot be changed, so the StatefulSet is deleted without its pods and made again.
//! It is saved on the cluster meanwhile, and comes back with the very same pod template.

use k8s_openapi::{
    api::apps::v1::{StatefulSet, StatefulSetStatus},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use windlass_runtime::{Deletion, Event, Patch, Write};
use windlass_tidb_children::{Component, Member as Blueprint, config_map_in_use};

use super::ClaimChange;
use crate::{
    keys::cluster::{SAVED_CONFIG_MAP, SAVED_SET},
    plan::{Plan, convert, course::Course, pass::Pass, roster::Group},
};

fn annotations(component: Component) -> [String; 2] {
    [SAVED_SET, SAVED_CONFIG_MAP].map(|prefix| format!("{prefix}{}", component.name()))
}

fn is_due(pass: &Pass, group: &Group, course: &Course) -> bool {
    let has_all_pods =
        course.is_reached_by(group) && group.members.iter().all(|member| member.live_pod().is_some());
    match course.claims {
        ClaimChange::None => has_all_pods && convert::is_due(pass, group, course),
        _ if group.members.is_empty() => true,
        // The spares must exist first: Kubernetes creates no pod above one whose volumes do not match.
        _ if course.replacing => has_all_pods,
        ClaimChange::Shapes => has_all_pods && !course.rolling && !course.has_new_template(),
        ClaimChange::Volumes => false,
    }
}

pub fn recreate(pass: &Pass, group: &Group, course: &Course) -> Option<Plan> {
    let (set, whole) = (group.set.filter(|set| set.observed)?, group.objects.whole_set.as_deref()?);
    if !is_due(pass, group, course) {
        return None;
    }
    let ObjectMeta { name, namespace, labels, annotations: notes, .. } = whole.metadata.clone();
    let metadata = ObjectMeta { name, namespace, labels, annotations: notes, ..ObjectMeta::default() };
    let status =
        StatefulSetStatus { update_revision: set.status.update_revision.clone(), ..Default::default() };
    let saved = StatefulSet { metadata, spec: whole.spec.clone(), status: Some(status) };
    let [saved_set, saved_config_map] = annotations(group.component);
    let config_map = config_map_in_use(set.name(), set.config_maps.iter().map(|name| &**name));
    let patch = Patch::new(pass.cluster).annotate(&saved_set, serde_json::json!(saved).to_string());
    let why = if course.claims == ClaimChange::None {
        "as an Advanced StatefulSet"
    } else {
        "for its changed volumes"
    };
    let mut plan = Plan::new();
    plan.write(patch.set(&["metadata", "annotations", &saved_config_map], config_map))
        .write(Write::delete_as(set, Deletion::Orphan))
        .event(Event::normal(
            "RecreatingSet",
            format!("StatefulSet {} is made anew {why}; its pods keep running", set.name()),
        ));
    Some(plan)
}

/// The set as it was saved, with the claim templates of the spec.
pub fn saved_set(pass: &Pass, group: &Group, blueprint: &Blueprint) -> Option<StatefulSet> {
    let [saved_set, _] = annotations(group.component);
    let mut set: StatefulSet = serde_json::from_str(pass.cluster.annotation(&saved_set)?).ok()?;
    // The annotation may have been copied to another cluster along with the manifest.
    let is_ours = set.metadata.name == Some(pass.names.set(group.component))
        && set.metadata.namespace == pass.cluster.metadata.namespace;
    set.metadata.owner_references = Some(vec![pass.names.owner()]);
    set.spec.as_mut().filter(|_| is_ours)?.volume_claim_templates = Some(blueprint.claims());
    Some(set)
}

pub fn forget_saved(pass: &Pass, group: &Group, course: &Course) -> Option<Patch> {
    let is_back = group.set.is_some_and(|set| !set.terminating)
        && course.claims == ClaimChange::None
        && !is_due(pass, group, course);
    let saved = annotations(group.component)
        .into_iter()
        .filter(|key| is_back && pass.cluster.annotation(key).is_some());
    Some(saved.fold(Patch::new(pass.cluster), |patch, key| patch.remove_annotation(&key)))
        .filter(|patch| !patch.is_empty())
}

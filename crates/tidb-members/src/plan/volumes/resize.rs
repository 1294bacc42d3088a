//! Grows claims in place, one member at a time, and reports how far each volume is.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use windlass_api::tidb::VolumeStatus;
use windlass_runtime::{Object, Patch, Wait};

use super::{ClaimChange, claim_of};
use crate::{
    keys::claim::{
        ATTRIBUTES_CLASS, REACHED_CLASS, REACHED_REVISION, REACHED_SIZE, WANTED_CLASS, WANTED_REVISION,
        WANTED_SIZE,
    },
    plan::{
        Plan,
        course::Course,
        pass::Pass,
        roster::Group,
        status::{self, Phase},
    },
    view::{Claim, ClaimShape, Status},
};

enum Progress {
    Done,
    Ask(Patch),
    Growing,
    Confirm(Patch),
    Impossible(String),
}

pub fn resize(
    pass: &Pass,
    group: &Group,
    course: &Course,
    wanted: &[ClaimShape],
    status: &mut Status,
) -> Plan {
    let mut plan = Plan::new();
    if group.set.is_none() {
        return plan;
    }
    let status = status::common_mut(status, group.component);
    status.volumes = report(group, wanted);
    if course.phase != Phase::Normal || course.replacing {
        return plan;
    }
    let mut is_growing = false;
    for member in &group.members {
        let bound = wanted
            .iter()
            .filter_map(|shape| Some((claim_of(member, shape).filter(|claim| claim.is_bound())?, shape)));
        let is_next = !is_growing && (course.claims != ClaimChange::Shapes || !pass.manages());
        for (claim, shape) in bound {
            let growing =
                Wait::new("ResizingVolumes", format!("{} is growing to {}", claim.name(), shape.size))
                    .on(&claim.id);
            match progress(pass, claim, shape) {
                Progress::Done => {}
                Progress::Confirm(patch) => _ = plan.write(patch),
                Progress::Impossible(why) => {
                    let advice = "set enablePVCReplace to replace it, or undo the change";
                    plan.waiting.get_or_insert(
                        Wait::new("VolumeUnchangeable", format!("{} {why}: {advice}", claim.name()))
                            .on(&claim.id),
                    );
                }
                step => {
                    if let (Progress::Ask(patch), true) = (step, is_next) {
                        plan.write(patch);
                    }
                    if !std::mem::replace(&mut is_growing, true) {
                        plan.wait(growing);
                    }
                }
            }
        }
    }
    let why = if is_growing {
        ("BeginResizing", "Volumes are growing")
    } else {
        ("EndResizing", "No volume is growing")
    };
    status::set_condition(pass, &mut status.conditions, "ComponentVolumeResizing", is_growing, why);
    plan
}

fn progress(pass: &Pass, claim: &Object<Claim>, wanted: &ClaimShape) -> Progress {
    let (asked, class) = (claim.shape.bytes(), claim.shape.class.as_deref().unwrap_or_default());
    let revision = claim.marks.get(WANTED_REVISION);
    if revision.is_some() && revision != claim.marks.get(REACHED_REVISION) {
        if claim.capacity_bytes() < asked {
            return Progress::Growing;
        }
        let patch = Patch::new(claim).annotate(REACHED_REVISION, revision.unwrap_or_default());
        return Progress::Confirm(
            patch.annotate(REACHED_SIZE, &claim.shape.size).annotate(REACHED_CLASS, current_class(claim)),
        );
    }
    if wanted.bytes() > asked && !pass.observed.rigid_classes.contains(class) {
        let next = revision.and_then(|revision| revision.parse::<u64>().ok()).unwrap_or(0).saturating_add(1);
        let patch = Patch::new(claim).set(&["spec", "resources", "requests", "storage"], &wanted.size);
        return Progress::Ask(
            patch
                .annotate(WANTED_REVISION, next.to_string())
                .annotate(WANTED_SIZE, &wanted.size)
                .annotate(WANTED_CLASS, current_class(claim)),
        );
    }
    // An API server without the feature drops the field, so the annotation remembers that we asked.
    let has_attributes = |name: &&String| {
        claim.shape.attributes_class.as_ref() == Some(name) || claim.marks.get(ATTRIBUTES_CLASS) == Some(name)
    };
    if let Some(name) = wanted.attributes_class.as_ref().filter(|name| !has_attributes(name)) {
        return Progress::Confirm(
            Patch::new(claim)
                .set(&["spec", "volumeAttributesClassName"], name)
                .annotate(ATTRIBUTES_CLASS, name),
        );
    }
    match wanted.class.as_deref() {
        _ if wanted.bytes() > asked => {
            Progress::Impossible(format!("cannot grow, as class {class} does not allow it"))
        }
        _ if wanted.bytes() < asked => Progress::Impossible(format!("cannot shrink to {}", wanted.size)),
        Some(other) if other != current_class(claim) => {
            Progress::Impossible(format!("cannot change to class {other}"))
        }
        _ => Progress::Done,
    }
}

/// Upstream may have changed the disk behind a claim's back.
fn current_class(claim: &Claim) -> &str {
    claim.marks.get(REACHED_CLASS).or(claim.shape.class.as_deref()).unwrap_or_default()
}

fn report(group: &Group, wanted: &[ClaimShape]) -> BTreeMap<String, VolumeStatus> {
    let volume = |shape: &ClaimShape| {
        let bound: Vec<_> = group
            .members
            .iter()
            .filter_map(|member| claim_of(member, shape))
            .filter(|claim| claim.is_bound())
            .collect();
        let class = shape.class.as_deref().unwrap_or(current_class(bound.first()?));
        let has_size =
            |claim: &Claim| claim.shape.bytes() == shape.bytes() && claim.capacity_bytes() >= shape.bytes();
        let behind: Vec<_> =
            bound.iter().filter(|claim| !has_size(claim) || current_class(claim) != class).collect();
        let (size, modified) = (Quantity(shape.size.clone()), (bound.len() - behind.len()) as i32);
        let old_size =
            behind.iter().find(|claim| !has_size(claim)).map(|claim| Quantity(claim.capacity.to_string()));
        let status = VolumeStatus {
            name: shape.name.clone(),
            bound_count: bound.len() as i32,
            current_count: if behind.is_empty() { modified } else { behind.len() as i32 },
            current_capacity: old_size.or(Some(size.clone())),
            current_storage_class: behind.first().map_or(class, |claim| current_class(claim)).into(),
            modified_count: modified,
            modified_capacity: Some(size.clone()),
            modified_storage_class: class.into(),
            resized_count: modified,
            resized_capacity: Some(size),
        };
        (!bound.is_empty()).then(|| (shape.name.clone(), status))
    };
    wanted.iter().filter_map(volume).collect()
}

//! The writes to a pod. Each is conditional, as every SidecarSet of the pod keeps its state in the same annotations.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::json;
use windlass_runtime::{Labels, Object, Patch, Timestamp};

use super::{
    member::Member,
    stamps::{self, HASH, Stamp},
    view::SidecarSet,
};
use crate::{
    in_place::{self, Cause, ImageId, Record},
    names,
    pods::conditions::{self, Condition},
    view::Container,
};

/// What one write changes.
#[derive(Default)]
pub struct Edit<'a> {
    images: Vec<(&'a Container, &'a str)>,
    pub annotations: Labels,
}

impl<'a> Edit<'a> {
    pub fn set_image(&mut self, container: &'a Container, image: &'a str) {
        if *container.image != *image {
            self.images.push((container, image));
        }
    }

    /// Also records what the changed containers run now, by which their replacement is recognised.
    fn into_patch(self, set: &Object<SidecarSet>, member: &Member, now: Timestamp) -> Patch {
        let pod = member.pod;
        let mut before =
            member.record.clone().and_then(|record| record.last_container_statuses).unwrap_or_default();
        // A container that is done must not look undone when someone else changes its image.
        before.retain(|name, _| pod.container(name).is_some_and(|container| !member.is_up(container)));
        for (container, _) in &self.images {
            let image_id = container.instance.as_ref().map(|instance| instance.image_id.to_string());
            before.insert(container.name.to_string(), ImageId { image_id: image_id.unwrap_or_default() });
        }
        let record = Record {
            revision: set.hashes.whole.clone(),
            update_timestamp: Some(Time(now)),
            last_container_statuses: Some(before),
            ..Record::default()
        };
        let state = stamps::with_entry(pod.annotations.get(names::SIDECAR_STATE), set.name(), record);
        let mut patch = Patch::new(pod).strategic().if_unchanged();
        patch = self.annotations.iter().fold(patch, |patch, (key, value)| patch.annotate(key, value));
        if !self.images.is_empty() {
            let images = self
                .images
                .iter()
                .map(|(container, image)| json!({"name": &*container.name, "image": image}));
            patch = patch.set(&["spec", "containers"], Vec::from_iter(images));
        }
        let replaced = self.images.iter().map(|(container, _)| (&*container.name, Cause::Sidecar));
        in_place::note_replacements(patch, pod, replaced).annotate(names::SIDECAR_STATE, state)
    }
}

/// Gives the pod the images of the spec, and `annotations`.
pub fn upgrade(
    set: &Object<SidecarSet>,
    revision: &str,
    member: &Member,
    annotations: Labels,
    now: Timestamp,
) -> Patch {
    let mut edit = Edit { annotations, ..Edit::default() };
    for (sidecar, container) in &member.cold {
        edit.set_image(container, sidecar.image());
    }
    for pair in &member.hot {
        pair.hand_over(set.version, |container| member.is_up(container), &mut edit);
    }
    let stamp =
        Stamp::new(set.name(), &set.hashes.whole, set.payload.lasting_names(), now).at_revision(revision);
    edit.annotations.insert(HASH.into(), stamp.added_to(member.pod.annotations.get(HASH)));
    edit.into_patch(set, member, now)
}

/// Ends a hot upgrade.
pub fn reset(set: &Object<SidecarSet>, member: &Member, now: Timestamp) -> Patch {
    let mut edit = Edit::default();
    member.due_for_reset().for_each(|pair| pair.reset(&mut edit));
    edit.into_patch(set, member, now)
}

/// Brings the condition `SidecarSetUpgradable` up to date. A pod gets it when it is first updated, or skipped.
pub fn verdict(set: &str, member: &Member, now: Timestamp) -> Option<Patch> {
    let mut verdicts = stamps::read_map::<bool>(member.pod.upgradable.as_deref());
    let said = verdicts.insert(set.into(), member.is_upgradable);
    let is_concerned =
        if member.is_upgradable { said.is_some() || member.record.is_some() } else { member.is_selected };
    if !is_concerned || said == Some(member.is_upgradable) {
        return None;
    }
    let all_are = verdicts.values().all(|is_upgradable| *is_upgradable);
    let condition = Condition {
        reason: Some(if all_are { "AllSidecarsetUpgradable" } else { "UpdateImmutableField" }),
        message: Some(json!(verdicts).to_string()),
        ..Condition::new(names::SIDECARS_UPGRADABLE, all_are, now)
    };
    Some(conditions::patch(member.pod, vec![condition]).if_unchanged())
}

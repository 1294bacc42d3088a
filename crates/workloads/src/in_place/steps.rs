//! The writes of an in-place update: its start, the end of its grace period, and each further batch of containers.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use serde_json::{Value, json};
use windlass_runtime::{Object, Patch, Plan, SignedDuration, Timestamp};

use super::{
    Cause, Change, ImageId, Record,
    completion::{is_batch_complete, note_replacements},
    record::{self, Batch, PreCheck},
};
use crate::{
    names,
    pods::conditions::{self, Condition},
    revisions::hash_in,
    view::{Container, Gate, Pod},
};

/// Where the API server takes a pod's new resources.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Resize {
    #[default]
    Subresource,
    Spec,
}

/// To be sent in this order. Cut short, they leave the pod on its old revision, and so are planned again.
pub struct Writes {
    pub gate: Option<Patch>,
    pub resize: Option<Patch>,
    pub pod: Patch,
}

pub fn begin(pod: &Object<Pod>, change: &Change, resize: Resize, now: Timestamp) -> Writes {
    let change = with_leftovers(change.clone(), Record::of(pod).unwrap_or_default());
    let record = Record {
        revision: change.revision.clone(),
        update_timestamp: Some(Time(now)),
        update_env_from_metadata: change.update_env_from_metadata,
        update_resources: !change.container_resources.is_empty(),
        update_images: !change.container_images.is_empty(),
        ..unfinished_images(pod)
    };
    let shuts = matches!(pod.in_place_gate, Gate::Open | Gate::Unset) && !change.is_gentle();
    let gate = shuts.then(|| {
        let shut = Condition {
            reason: Some("StartInPlaceUpdate"),
            ..Condition::new(names::IN_PLACE_GATE, false, now)
        };
        // The notes of which containers run must be of the pod as it is.
        conditions::patch(pod, [shut].into_iter().chain(Condition::unready(pod, now)).collect())
            .if_unchanged()
    });
    if change.grace_seconds > 0 {
        let mut patch =
            store(Patch::new(pod), pod, &record).annotate(names::IN_PLACE_GRACE, json!(change).to_string());
        if !pod.is_updating {
            // Only now is it known which revision they are right for.
            let changed = change.container_images.keys().chain(change.container_ref_metadata.keys());
            patch = note_replacements(patch, pod, changed.map(|name| (name.as_str(), Cause::Image)));
        }
        return Writes { gate, resize: None, pod: patch };
    }
    Writes { gate, ..apply(pod, change, record, resize, now) }
}

/// The next writes for a pod whose update is under way, or when to look again.
pub fn resume(pod: &Object<Pod>, resize: Resize, now: Timestamp) -> Plan {
    let (mut plan, record) = (Plan::new(), Record::of(pod).unwrap_or_default());
    let change = match Change::parked_on(pod) {
        Some(change) if hash_in(&change.revision) != pod.revision() => {
            plan.write(unpark(Patch::new(pod), pod));
            return plan;
        }
        Some(change) => {
            let began = record.update_timestamp.as_ref().map_or(Timestamp::UNIX_EPOCH, |time| time.0);
            // The stored time was rounded down.
            let grace = SignedDuration::from_secs(i64::from(change.grace_seconds) + 1);
            if let Some(end) = began.checked_add(grace).ok().filter(|end| now < *end) {
                plan.recheck_at(end);
                return plan;
            }
            change
        }
        None if record.has_more() && is_batch_complete(pod, &record) && may_go_on(pod, &record) => {
            with_leftovers(Change::default(), record.clone())
        }
        None => return plan,
    };
    let writes = apply(pod, change, record, resize, now);
    plan.write_together(writes.resize).write(writes.pod);
    plan
}

fn may_go_on(pod: &Pod, record: &Record) -> bool {
    let mut required = record.pre_check_before_next.iter().flat_map(|check| &check.containers_required_ready);
    required.all(|name| pod.container(name).is_none_or(Container::is_ready))
}

/// The pod's revision label runs ahead of batches that are still waiting, so a new change has to carry them.
fn with_leftovers(mut change: Change, record: Record) -> Change {
    for (name, image) in record.next_container_images {
        change.container_images.entry(name).or_insert(image);
    }
    for (name, mut resources) in record.next_container_resources {
        json_patch::merge(&mut resources, change.container_resources.get(&name).unwrap_or(&json!({})));
        change.container_resources.insert(name, resources);
    }
    for (name, earlier) in record.next_container_ref_metadata {
        let later = change.container_ref_metadata.entry(name).or_default();
        for (earlier, later) in
            [(earlier.labels, &mut later.labels), (earlier.annotations, &mut later.annotations)]
        {
            *later = Some(earlier.into_iter().chain(later.take()).flatten().collect());
        }
        change.update_env_from_metadata = true;
    }
    change
}

/// Containers that the last update changed and the kubelet has yet to replace are still waited for.
fn unfinished_images(pod: &Pod) -> Record {
    let last = Record::of(pod).filter(|_| pod.is_updating).unwrap_or_default();
    let mut before = last.last_container_statuses.clone().unwrap_or_default();
    let pending = super::unreplaced(pod, &last);
    before.retain(|name, _| pending.iter().any(|container| *container.name == **name));
    Record { last_container_statuses: (!before.is_empty()).then_some(before), ..Record::default() }
}

/// Applies the first batch of `change`, and leaves the rest in the record.
fn apply(pod: &Object<Pod>, change: Change, mut record: Record, resize: Resize, now: Timestamp) -> Writes {
    let batch = first_batch(pod, &change);
    let mut patch = Patch::new(pod).strategic().set(&["metadata"], change.metadata());
    let (images, metadata, resources);
    (images, record.next_container_images) = split(change.container_images, &batch, pod);
    (metadata, record.next_container_ref_metadata) = split(change.container_ref_metadata, &batch, pod);
    (resources, record.next_container_resources) = split(change.container_resources, &batch, pod);

    for ObjectMeta { labels, annotations, .. } in metadata.values() {
        patch = labels.iter().flatten().fold(patch, |patch, (key, value)| patch.label(key, Some(value)));
        patch = annotations.iter().flatten().fold(patch, |patch, (key, value)| patch.annotate(key, value));
    }
    let mut containers = BTreeMap::<&str, Value>::new();
    for (name, image) in &images {
        containers.entry(name).or_insert_with(|| json!({"name": name}))["image"] = json!(image);
        if let Some(instance) = pod.container(name).and_then(|container| container.instance.as_ref()) {
            let before = ImageId { image_id: instance.image_id.to_string() };
            record.last_container_statuses.get_or_insert_default().insert(name.clone(), before);
        }
    }
    let mut resized = Vec::new();
    for (name, resources) in &resources {
        match resize {
            Resize::Subresource => resized.push(json!({"name": name, "resources": resources})),
            Resize::Spec => {
                containers.entry(name).or_insert_with(|| json!({"name": name}))["resources"] =
                    json!(resources)
            }
        }
    }
    if !containers.is_empty() {
        patch = patch.set(&["spec", "containers"], Vec::from_iter(containers.into_values()));
    }
    let restarted = batch.iter().filter(|name| images.contains_key(*name) || metadata.contains_key(*name));
    let cause = |name| if metadata.contains_key(name) { Cause::Environment } else { Cause::Image };
    patch = note_replacements(patch, pod, restarted.map(|name| (name.as_str(), cause(name))));

    let batch = Vec::from_iter(batch);
    record.pre_check_before_next =
        record.has_more().then(|| PreCheck { containers_required_ready: batch.clone() });
    record.container_batches_record.push(Batch { timestamp: Time(now), containers: Some(batch) });
    let resize = (!resized.is_empty())
        .then(|| Patch::new(pod).strategic().on("resize").set(&["spec", "containers"], resized));
    Writes { gate: None, resize, pod: unpark(store(patch, pod, &record), pod) }
}

/// The changed containers of the highest launch priority or of none, and those that read a key which these do.
fn first_batch(pod: &Pod, change: &Change) -> BTreeSet<String> {
    let Change {
        container_images: images,
        container_ref_metadata: metadata,
        container_resources: resources,
        ..
    } = change;
    let is_changed =
        |name: &str| images.contains_key(name) || metadata.contains_key(name) || resources.contains_key(name);
    let changed = Vec::from_iter(pod.containers.iter().filter(|container| is_changed(&container.name)));
    let highest = changed.iter().filter_map(|container| container.priority).max();
    let first =
        changed.iter().filter(|container| container.priority.is_none() || container.priority == highest);
    let mut batch: BTreeSet<_> = first.map(|container| container.name.to_string()).collect();
    loop {
        let fed: BTreeSet<_> = batch.iter().filter_map(|name| metadata.get(name)).flat_map(keys).collect();
        let shares = |(name, read): &(&String, &ObjectMeta)| {
            !batch.contains(*name) && keys(read).any(|key| fed.contains(&key))
        };
        let Some((name, _)) = metadata.iter().find(shares) else { return batch };
        batch.insert(name.clone());
    }
}

fn keys(metadata: &ObjectMeta) -> impl Iterator<Item = (bool, &String)> {
    let labels = metadata.labels.iter().flatten().map(|(key, _)| (true, key));
    labels.chain(metadata.annotations.iter().flatten().map(|(key, _)| (false, key)))
}

/// Into what is for now and what for later. A container that the pod lacks would be added by a patch, so it is dropped.
fn split<T>(
    all: BTreeMap<String, T>,
    batch: &BTreeSet<String>,
    pod: &Pod,
) -> (BTreeMap<String, T>, BTreeMap<String, T>) {
    all.into_iter()
        .filter(|(name, _)| pod.container(name).is_some())
        .partition(|(name, _)| batch.contains(name))
}

fn store(patch: Patch, pod: &Pod, record: &Record) -> Patch {
    remove(patch, pod, record::legacy(names::IN_PLACE_STATE))
        .annotate(names::IN_PLACE_STATE, json!(record).to_string())
}

fn unpark(patch: Patch, pod: &Pod) -> Patch {
    remove(remove(patch, pod, names::IN_PLACE_GRACE), pod, record::legacy(names::IN_PLACE_GRACE))
}

fn remove(patch: Patch, pod: &Pod, annotation: &str) -> Patch {
    if pod.annotations.has(annotation) { patch.remove_annotation(annotation) } else { patch }
}

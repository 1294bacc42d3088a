//! Whether the kubelet has carried out an in-place update.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use windlass_runtime::{Patch, Timestamp};

use super::{Change, Record, record};
use crate::{
    names,
    view::{Container, Gate, Instance, Pod},
};

/// The container that ran when its replacement was asked for. Two names of one image share an image ID, so
/// only this can tell that such an update is done.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replaced {
    /// A digest of its ID.
    container: String,
    restart_count: u32,
    /// Only a new container will do: its environment changes, and its image need not.
    #[serde(default, skip_serializing_if = "record::is_false")]
    must_restart: bool,
    /// The revision that it was right for. Rolled back to that in time, it is never replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    revision: Option<String>,
}

impl Replaced {
    fn is_of(&self, instance: &Instance) -> bool {
        instance.id == self.container.parse().ok()
    }
}

/// Why a container is to be replaced.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Image,
    Environment,
    /// Its image is a SidecarSet's, and no part of the pod's revision.
    Sidecar,
}

fn replaced(pod: &Pod) -> BTreeMap<String, Replaced> {
    record::read(pod, names::REPLACED).unwrap_or_default()
}

/// Adds to `patch` a note of the containers that it has the kubelet replace.
pub fn note_replacements<'a>(
    patch: Patch,
    pod: &Pod,
    names: impl IntoIterator<Item = (&'a str, Cause)>,
) -> Patch {
    let mut all = replaced(pod);
    for (name, cause) in names {
        let earlier = all.remove(name);
        let Some(instance) = pod.container(name).and_then(|container| container.instance.as_ref()) else {
            continue;
        };
        let Some(id) = instance.id else { continue };
        let revision = match cause {
            Cause::Sidecar => None,
            _ if pod.is_updating => {
                earlier.filter(|note| note.is_of(instance)).and_then(|note| note.revision)
            }
            _ => Some(pod.revision().into()),
        };
        let (restart_count, must_restart) = (instance.restarts, cause == Cause::Environment);
        all.insert(
            name.into(),
            Replaced { container: id.to_string(), restart_count, must_restart, revision },
        );
    }
    match all.is_empty() && !pod.annotations.has(names::REPLACED) {
        true => patch,
        false => patch.annotate(names::REPLACED, serde_json::json!(all).to_string()),
    }
}

pub fn is_complete(pod: &Pod, record: &Record) -> bool {
    Change::parked_on(pod).is_none() && !record.has_more() && is_batch_complete(pod, record)
}

pub(super) fn is_batch_complete(pod: &Pod, record: &Record) -> bool {
    let notes = replaced(pod);
    let is_done = |container: &Container| {
        let note = notes.get(&*container.name);
        let has_its_environment =
            note.is_none_or(|note| !note.must_restart) || has_restarted(container, note, record);
        (runs_its_image(container, note, record) && has_its_environment)
            || note.is_some_and(|note| was_rolled_back(pod, container, note))
    };
    // Upstream leaves no note of whose environment changes. It opens the gate when it is done.
    let is_upstreams = record.update_env_from_metadata && notes.is_empty() && pod.in_place_gate == Gate::Shut;
    let latest = record.container_batches_record.last().and_then(|batch| batch.containers.as_ref());
    let mut in_batch = latest.into_iter().flatten().filter_map(|name| pod.container(name));
    !pod.is_resizing
        && pod.containers.iter().all(is_done)
        && (!is_upstreams || in_batch.all(|container| has_restarted(container, None, record)))
}

fn was_rolled_back(pod: &Pod, container: &Container, note: &Replaced) -> bool {
    note.revision.as_deref() == Some(pod.revision())
        && container.instance.as_ref().is_some_and(|it| note.is_of(it) && it.running_since.is_some())
}

/// The containers that do not run the image of their spec yet, as far as `record` changed that.
pub fn unreplaced<'a>(pod: &'a Pod, record: &Record) -> Vec<&'a Container> {
    let notes = if record.outdates_notes { BTreeMap::new() } else { replaced(pod) };
    pod.containers.iter().filter(|it| !runs_its_image(it, notes.get(&*it.name), record)).collect()
}

fn runs_its_image(container: &Container, note: Option<&Replaced>, record: &Record) -> bool {
    let before = record.last_container_statuses.as_ref().and_then(|all| all.get(&*container.name));
    let Some(before) = before else { return true };
    container.instance.as_ref().is_some_and(|instance| {
        *instance.image_id != *before.image_id
            || full_name(&instance.image) == full_name(&container.image)
            || has_restarted(container, note, record)
    })
}

fn has_restarted(container: &Container, note: Option<&Replaced>, record: &Record) -> bool {
    let Some(instance) = &container.instance else { return false };
    let Some(started) = instance.running_since else { return false };
    match note {
        Some(note) => !note.is_of(instance),
        None => asked_at(record).is_some_and(|asked| started >= asked),
    }
}

fn asked_at(record: &Record) -> Option<Timestamp> {
    let batch = record.container_batches_record.last().map(|batch| &batch.timestamp);
    batch.or(record.update_timestamp.as_ref()).map(|time| time.0)
}

/// A runtime reports `nginx` as `docker.io/library/nginx:latest`.
fn full_name(image: &str) -> &str {
    let name = image.strip_prefix("docker.io/").unwrap_or(image);
    let name = name.strip_prefix("library/").unwrap_or(name);
    name.strip_suffix(":latest").unwrap_or(name)
}

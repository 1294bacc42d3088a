//! A SidecarSet's revisions, and the one that injection may be pinned to.

use std::collections::HashSet;

use windlass_api::kruise_apps::v1beta1::SidecarSetSpec;
use windlass_runtime::{Labels, Object, Patch, Selector, Write};

use super::{
    stamps::Hashes,
    view::{Payload, SidecarSet},
};
use crate::{
    revisions::{History, Recorded, Wanted, hash_in},
    view::{Held, Revision},
};

const SET_LABEL: &str = "kruise.io/sidecarset-name";
const CUSTOM_VERSION: &str = "apps.kruise.io/sidecarset-custom-version";
const DEFAULT_LIMIT: i32 = 10;

pub fn resolve(set: &Object<SidecarSet>, namespace: &str, revisions: &[Held<Revision>]) -> History {
    let own = Labels::from([(SET_LABEL.into(), set.name().into())]);
    let mut labels = set.labels.clone();
    labels.extend(own.clone());
    labels.extend(custom_version(&set.spec).map(|version| (CUSTOM_VERSION.into(), version.into())));
    let wanted = Wanted {
        owner: &set.id,
        namespace,
        snapshot: &set.snapshot,
        labels,
        annotations: set.hashes.annotations().map(|(key, hash)| (key.into(), hash.into())).into(),
        adopts: Some(&Selector::from(own)),
        recorded: Recorded {
            update: &set.status.latest_revision,
            current: "",
            collisions: set.status.collision_count,
            is_fresh: set.is_observed(),
        },
    };
    History::resolve(&wanted, revisions)
}

/// The name that the revision of the present spec has, or is about to get.
pub fn latest_name(set: &Object<SidecarSet>, revisions: &[Held<Revision>]) -> String {
    if set.is_observed() {
        set.status.latest_revision.clone()
    } else {
        resolve(set, "", revisions).update.name
    }
}

fn custom_version(spec: &SidecarSetSpec) -> Option<&str> {
    Some(spec.custom_version.as_str()).filter(|version| !version.is_empty())
}

/// A custom version may be given to a revision that is already stored.
pub fn relabel(set: &SidecarSet, history: &History) -> Option<Patch> {
    let (stored, version) = (history.update.stored.as_ref()?, custom_version(&set.spec)?);
    (stored.labels.get(CUSTOM_VERSION) != Some(version))
        .then(|| Patch::new(stored).label(CUSTOM_VERSION, Some(version)))
}

/// The stored revision that injection is pinned to. `None` stands for the present spec.
pub fn pinned<'a>(
    set: &str,
    spec: &SidecarSetSpec,
    revisions: &'a [Held<Revision>],
) -> Result<Option<&'a Held<Revision>>, String> {
    let Some(pin) = &spec.injection_strategy.revision else { return Ok(None) };
    let mut own = revisions.iter().filter(|revision| revision.labels.get(SET_LABEL) == Some(set));
    let (field, wanted, found) = match (pin.revision_name.as_deref(), pin.custom_version.as_deref()) {
        (Some(name), _) => ("revisionName", name, own.find(|revision| revision.name() == name)),
        (None, Some(version)) if custom_version(spec) != Some(version) => {
            let labelled = own.filter(|revision| revision.labels.get(CUSTOM_VERSION) == Some(version));
            ("customVersion", version, labelled.max_by_key(|revision| revision.number))
        }
        (None, _) => return Ok(None),
    };
    let missing =
        || format!("spec.injectionStrategy.revision.{field}: this SidecarSet has no revision {wanted:?}");
    found.map(Some).ok_or_else(missing)
}

pub fn read(revision: &Object<Revision>) -> Result<(Payload, Hashes), String> {
    let unreadable = |cause: &str| format!("revision {} cannot be read: {cause}", revision.name());
    let snapshot = revision.snapshot.as_ref().ok_or_else(|| unreadable("it holds no sidecars"))?;
    let payload = Payload::of_snapshot(snapshot).map_err(|cause| unreadable(&cause))?;
    let hashes = Hashes::stored(|key| revision.annotations.get(key));
    Ok((payload, hashes.unwrap_or_else(|| Hashes::of(&snapshot.content()))))
}

/// Unlike a workload's, this limit counts the revisions that are `in_use` too, though it never deletes them.
pub fn prune<'a>(
    set: &SidecarSet,
    history: &'a History,
    in_use: impl Iterator<Item = &'a str>,
) -> Vec<Write> {
    let mut kept: HashSet<_> = in_use.map(hash_in).collect();
    kept.retain(|hash| history.find(hash).is_some());
    kept.insert(history.update.hash());
    let limit = set.spec.revision_history_limit.unwrap_or(DEFAULT_LIMIT);
    history.prune(Some(limit.saturating_sub(kept.len() as i32)), kept)
}

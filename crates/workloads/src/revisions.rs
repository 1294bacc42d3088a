//! Which revision a spec is, and the upkeep of its history.
//!
//! A stored revision is recognised by what it means, never by a hash, and its data is never written again.

use std::collections::HashSet;

use k8s_openapi::{
    api::apps::v1::ControllerRevision,
    apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference},
};
use serde_json::json;
use windlass_runtime::{Event, Key, Labels, ObjectRef, Patch, Plan, Selector, Write};

use crate::{
    encoding::revision_hash,
    names,
    view::{Held, Resource, Revision, Served, Snapshot},
};

const HASH_LABEL: &str = "controller.kubernetes.io/hash";
/// The meaning of a template that upstream took for this revision, though we see a difference.
const STANDS_FOR: &str = "windlass.dev/stands-for";
/// The claim templates that the revision's pod template was written for.
pub const CLAIM_TEMPLATES: &str = "windlass.dev/claim-templates";
/// Upstream's record of the same. We never write one.
pub const UPSTREAM_CLAIMS_HASH: &str = "kruise.io/cloneset-volumeclaimtemplate-hash";
const LONGEST_STEM: usize = 223;
const DEFAULT_LIMIT: i32 = 10;

/// The hash in a revision's name, or in a label that is that name or only the hash.
pub fn hash_in(name: &str) -> &str {
    name.rsplit('-').next().unwrap_or(name)
}

pub fn controller_reference(owner: &ObjectRef) -> OwnerReference {
    OwnerReference {
        api_version: owner.kind.api_version().into(),
        kind: owner.kind.name().into(),
        name: owner.key.name.to_string(),
        uid: owner.uid.to_string(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    }
}

/// What an owner wants of its history.
pub struct Wanted<'a> {
    pub owner: &'a ObjectRef,
    pub namespace: &'a str,
    pub snapshot: &'a Snapshot,
    /// For a new revision.
    pub labels: Labels,
    pub annotations: Labels,
    /// Revisions that match it and have no owner are adopted.
    pub adopts: Option<&'a Selector>,
    pub recorded: Recorded<'a>,
}

/// What an owner's status says.
#[derive(Clone, Copy, Default)]
pub struct Recorded<'a> {
    /// A name, or only a hash.
    pub update: &'a str,
    pub current: &'a str,
    pub collisions: Option<i32>,
    /// It describes the spec as it is now.
    pub is_fresh: bool,
}

impl<'a> Wanted<'a> {
    /// For a workload with a pod template.
    pub fn of<K: Served>(
        owner: &'a Held<Resource<K>>,
        selector: &'a Selector,
        recorded: Recorded<'a>,
    ) -> Self {
        let mut annotations = owner.annotations.clone();
        annotations.insert(CLAIM_TEMPLATES.into(), json!(owner.claim_templates).to_string());
        Self {
            owner: &owner.id,
            namespace: owner.namespace().unwrap_or_default(),
            snapshot: &owner.template,
            labels: owner.template.labels.iter().map(|(key, value)| (key.into(), value.into())).collect(),
            annotations,
            adopts: Some(selector),
            recorded,
        }
    }
}

/// A revision, which may not be stored yet.
#[derive(Clone, Debug)]
pub struct Version {
    pub name: String,
    pub snapshot: Snapshot,
    /// `None` also while it is being made the newest again, which outdates its annotations.
    pub stored: Option<Held<Revision>>,
}

impl Version {
    pub fn hash(&self) -> &str {
        hash_in(&self.name)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.stored.as_ref()?.annotations.get(key)
    }

    fn of(stored: &Held<Revision>) -> Option<Self> {
        Some(Self {
            name: stored.name().into(),
            snapshot: stored.snapshot.clone()?,
            stored: Some(stored.clone()),
        })
    }
}

pub struct History {
    pub update: Version,
    pub current: Version,
    pub collisions: i32,
    /// Oldest first.
    own: Vec<Held<Revision>>,
    upkeep: Plan,
}

impl History {
    /// `nearby` are the revisions that are the owner's, or whose names could clash with a new one of its own.
    pub fn resolve(wanted: &Wanted, nearby: &[Held<Revision>]) -> Self {
        let is_own = |revision: &&Held<Revision>| match &revision.owner {
            Some(owner) => *owner.uid == *wanted.owner.uid,
            None => wanted.adopts.is_some_and(|selector| revision.labels.satisfy(selector)),
        };
        let mut own: Vec<_> = nearby.iter().filter(is_own).cloned().collect();
        own.sort_by_key(|revision| revision.number);
        let next_number = own.last().map_or(1, |newest| newest.number + 1);
        let (mut upkeep, mut collisions) = (Plan::new(), wanted.recorded.collisions.unwrap_or(0));
        let adoptions = own.iter().filter(|revision| revision.owner.is_none()).map(|orphan| {
            let owners = [controller_reference(wanted.owner)];
            Patch::new(orphan).strategic().set(&["metadata", "ownerReferences"], owners).if_unchanged()
        });
        upkeep.write_together(adoptions);
        let update = match recognise(wanted, &own) {
            Some((version, stored)) => {
                let newer = own.last().filter(|newest| newest.id != stored.id);
                refresh(wanted, stored, newer.map(|_| next_number), &mut upkeep);
                Version { stored: version.stored.filter(|_| newer.is_none()), ..version }
            }
            None => {
                let name = free_name(wanted, nearby, &mut collisions);
                upkeep.write(create(wanted, &name, next_number));
                Version { name, snapshot: wanted.snapshot.clone(), stored: None }
            }
        };
        let current = own.iter().find(|revision| revision.name() == wanted.recorded.current);
        let current = current.and_then(Version::of).unwrap_or_else(|| update.clone());
        Self { update, current, collisions, own, upkeep }
    }

    /// The start of a plan: no pod may name a revision that is not stored.
    pub fn upkeep(&self) -> Plan {
        self.upkeep.clone()
    }

    pub fn find(&self, hash: &str) -> Option<Version> {
        self.own.iter().find(|revision| hash_in(revision.name()) == hash).and_then(Version::of)
    }

    /// Deletes the oldest revisions beyond `limit`, of those whose hashes are not `in_use`.
    pub fn prune<'a>(&'a self, limit: Option<i32>, in_use: impl IntoIterator<Item = &'a str>) -> Vec<Write> {
        let limit = limit.unwrap_or(DEFAULT_LIMIT).max(0) as usize;
        if self.own.len() <= limit {
            return Vec::new();
        }
        let live: HashSet<_> = in_use.into_iter().chain([self.update.hash(), self.current.hash()]).collect();
        let idle = self.own.iter().rev().filter(|revision| !live.contains(hash_in(revision.name())));
        idle.skip(limit).map(|revision| Write::delete(revision)).collect()
    }
}

/// A status that is up to date outranks our comparison: upstream may have dropped fields that we can see.
fn recognise<'a>(wanted: &Wanted, own: &'a [Held<Revision>]) -> Option<(Version, &'a Held<Revision>)> {
    let recorded = own.iter().find(|revision| hash_in(revision.name()) == hash_in(wanted.recorded.update));
    let stored = recorded.filter(|revision| wanted.recorded.is_fresh || means(revision, wanted.snapshot));
    let stored = stored.or_else(|| own.iter().rfind(|revision| means(revision, wanted.snapshot)))?;
    Some((Version::of(stored)?, stored))
}

fn means(revision: &Revision, snapshot: &Snapshot) -> bool {
    revision.snapshot.as_ref().is_some_and(|stored| stored.meaning == snapshot.meaning)
        || revision.annotations.get(STANDS_FOR).is_some_and(|digest| digest.parse() == Ok(snapshot.meaning))
}

/// A rollback gives it a `new_number`, and takes it over to the present claim templates.
fn refresh(wanted: &Wanted, stored: &Held<Revision>, new_number: Option<i64>, plan: &mut Plan) {
    let mut patch = Patch::new(stored);
    if let Some(number) = new_number {
        patch = patch.set(&["revision"], number);
        if stored.annotations.has(UPSTREAM_CLAIMS_HASH) {
            patch = patch.remove_annotation(UPSTREAM_CLAIMS_HASH);
        }
    }
    let is_due = |claims: &&String| {
        new_number.is_some() || (*claims != "[]" && !stored.annotations.has(CLAIM_TEMPLATES))
    };
    if let Some(claims) = wanted.annotations.get(CLAIM_TEMPLATES).filter(is_due) {
        patch = patch.annotate(CLAIM_TEMPLATES, claims);
    }
    if !means(stored, wanted.snapshot) {
        patch = patch.annotate(STANDS_FOR, wanted.snapshot.meaning.to_string());
        let message = format!(
            "the spec has fields that revision {} lacks; they take effect with the next change to the template",
            stored.name()
        );
        plan.event(Event::warning("RevisionDiffers", message));
    }
    plan.write_together((!patch.is_empty()).then_some(patch));
}

fn free_name(wanted: &Wanted, nearby: &[Held<Revision>], collisions: &mut i32) -> String {
    let if_free = |hash: &str| {
        let name = format!("{}{hash}", stem(&wanted.owner.key.name));
        nearby.iter().all(|revision| revision.name() != name).then_some(name)
    };
    // One that was deleted, or left out of a restore, gets back the hash that its pods have.
    let lost =
        Some(hash_in(wanted.recorded.update)).filter(|hash| wanted.recorded.is_fresh && !hash.is_empty());
    if let Some(name) = lost.and_then(if_free) {
        return name;
    }
    loop {
        if let Some(name) = if_free(&revision_hash(&wanted.snapshot.data, *collisions)) {
            return name;
        }
        *collisions = collisions.wrapping_add(1);
    }
}

/// What the names of an owner's revisions start with.
pub fn stem(owner: &str) -> String {
    format!("{}-", &owner[..owner.floor_char_boundary(LONGEST_STEM)])
}

fn create(wanted: &Wanted, name: &str, number: i64) -> Write {
    let mut labels = wanted.labels.clone();
    let label = if wanted.owner.kind.name() == "DaemonSet" { names::REVISION } else { HASH_LABEL };
    labels.insert(label.into(), hash_in(name).into());
    let metadata = json!(ObjectMeta {
        name: Some(name.into()),
        namespace: Some(wanted.namespace.into()),
        labels: Some(labels),
        annotations: Some(wanted.annotations.clone()),
        owner_references: Some(vec![controller_reference(wanted.owner)]),
        ..ObjectMeta::default()
    });
    // Upstream compares the data's bytes, so they must not pass through another encoder.
    let data = &wanted.snapshot.data;
    let json = format!(
        r#"{{"apiVersion":"apps/v1","kind":"ControllerRevision","metadata":{metadata},"revision":{number},"data":{data}}}"#
    );
    Write::create_raw::<ControllerRevision>(Key::namespaced(wanted.namespace, name), json)
}

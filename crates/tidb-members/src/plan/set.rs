//! Edits of a StatefulSet. They go out as one patch, and only if the set is as it was observed.

use k8s_openapi::api::{
    apps::v1::{StatefulSet, StatefulSetSpec, StatefulSetUpdateStrategy},
    core::v1::PodTemplateSpec,
};
use serde_json::{Value, json};
use windlass_runtime::{Object, Patch, Write};
use windlass_tidb_children::{FINGERPRINT, Fingerprint, LAST_APPLIED, Names, Ordinals, Slots, end_of};

use crate::view::{Set, Strategy, advanced_set_kind};

/// Creates a set, as an Advanced StatefulSet if asked to.
pub fn create(mut set: StatefulSet, advanced: bool) -> Write {
    let last_applied = json!(set.spec).to_string();
    set.metadata.annotations.get_or_insert_default().entry(LAST_APPLIED.into()).or_insert(last_applied);
    let mut write = Write::create(&set);
    if let (Write::Create { target, object }, true) = (&mut write, advanced) {
        target.kind = advanced_set_kind();
        object["apiVersion"] = target.kind.api_version().into();
    }
    write
}

pub struct Edit<'a> {
    pub set: &'a Object<Set>,
    /// They have gaps only in an Advanced StatefulSet.
    pub ordinals: Ordinals,
    pub strategy: Strategy,
    pub template: Option<&'a PodTemplateSpec>,
    pub fingerprint: Option<Fingerprint>,
}

impl<'a> Edit<'a> {
    pub fn new(set: &'a Object<Set>) -> Self {
        Self { set, ordinals: set.ordinals(), strategy: set.strategy, template: None, fingerprint: None }
    }

    pub fn end(&self) -> u32 {
        end_of(&self.ordinals)
    }

    /// A partition at the top stays there, so that scaling rolls nothing.
    pub fn scale(&mut self, change: impl FnOnce(&mut Ordinals) -> bool) {
        let old = self.end();
        change(&mut self.ordinals);
        let new = self.end();
        if let Strategy::Partition(from) = &mut self.strategy {
            *from = if *from >= old { new } else { new.min(*from) };
        }
    }

    /// `whole` is needed only for a new template.
    pub fn patch(&self, names: Names, whole: Option<&StatefulSet>) -> Option<Patch> {
        let [old, new] = [self.set.strategy, self.strategy].map(StatefulSetUpdateStrategy::from);
        let mut patch = Patch::new(self.set)
            .if_unchanged()
            .change(&["spec", "replicas"], &self.set.replicas, &self.ordinals.len())
            .change(&["spec", "updateStrategy"], &old, &new);
        if self.set.advanced && self.ordinals != self.set.ordinals() {
            patch = patch
                .set(&["metadata", "annotations", Slots::ANNOTATION], Slots::between(&self.ordinals).text());
        }
        let live = whole.and_then(|whole| whole.spec.as_ref());
        if let Some((live, template)) = live.zip(self.template) {
            patch = patch.change(&["spec", "template"], &live.template, template);
        }
        if !patch.is_empty() {
            patch = self
                .last_applied(live)
                .into_iter()
                .fold(patch, |patch, text| patch.annotate(LAST_APPLIED, text));
        }
        if let Some(fingerprint) =
            self.fingerprint.as_ref().filter(|new| self.set.fingerprint.as_ref() != Some(new))
        {
            patch = patch.annotate(FINGERPRINT, fingerprint.to_string());
        }
        if self.set.owner.is_none() {
            patch = patch.set(&["metadata", "ownerReferences"], [names.owner()]);
        }
        Some(patch).filter(|patch| !patch.is_empty())
    }

    /// Upstream compares with this text and not with the set, so it must stay true for the way back.
    fn last_applied(&self, live: Option<&StatefulSetSpec>) -> Option<String> {
        let stored =
            self.set.last_applied.as_deref().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let mut spec = stored.filter(Value::is_object).or_else(|| live.map(|live| json!(live)))?;
        spec["replicas"] = json!(self.ordinals.len());
        spec["updateStrategy"] = json!(StatefulSetUpdateStrategy::from(self.strategy));
        if let Some(template) = self.template {
            spec["template"] = json!(template);
        }
        Some(spec.to_string())
    }
}

//! Edits of a StatefulSet. They go out as one patch, and only if the set is as it was observed.

use k8s_openapi::api::{
    apps::v1::{StatefulSet, StatefulSetSpec, StatefulSetUpdateStrategy},
    core::v1::PodTemplateSpec,
};
use serde_json::{Value, json};
use windlass_runtime::{Object, Patch};
use windlass_tidb_children::{FINGERPRINT, Fingerprint, LAST_APPLIED};

use super::pass::Pass;
use crate::view::{Set, Strategy};

pub(super) struct Edit<'a> {
    pub set: &'a Object<Set>,
    pub replicas: u32,
    pub strategy: Strategy,
    pub template: Option<&'a PodTemplateSpec>,
    pub fingerprint: Option<Fingerprint>,
}

impl<'a> Edit<'a> {
    pub fn new(set: &'a Object<Set>) -> Self {
        Self { set, replicas: set.replicas, strategy: set.strategy, template: None, fingerprint: None }
    }

    /// A partition at the top stays there, so that scaling rolls nothing.
    pub fn scale_to(&mut self, replicas: u32) {
        if let Strategy::Partition(from) = &mut self.strategy {
            *from = if *from >= self.replicas { replicas } else { replicas.min(*from) };
        }
        self.replicas = replicas;
    }

    /// `whole` is needed only for a new template.
    pub fn patch(&self, pass: &Pass, whole: Option<&StatefulSet>) -> Option<Patch> {
        let [old, new] = [self.set.strategy, self.strategy].map(StatefulSetUpdateStrategy::from);
        let mut patch = Patch::new(self.set)
            .if_unchanged()
            .change(&["spec", "replicas"], &self.set.replicas, &self.replicas)
            .change(&["spec", "updateStrategy"], &old, &new);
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
            patch = patch.set(&["metadata", "ownerReferences"], [pass.names.owner()]);
        }
        Some(patch).filter(|patch| !patch.is_empty())
    }

    /// Upstream compares with this text and not with the set, so it must stay true for the way back.
    fn last_applied(&self, live: Option<&StatefulSetSpec>) -> Option<String> {
        let stored =
            self.set.last_applied.as_deref().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let mut spec = stored.filter(Value::is_object).or_else(|| live.map(|live| json!(live)))?;
        spec["replicas"] = json!(self.replicas);
        spec["updateStrategy"] = json!(StatefulSetUpdateStrategy::from(self.strategy));
        if let Some(template) = self.template {
            spec["template"] = json!(template);
        }
        Some(spec.to_string())
    }
}

//! The webhooks' part: admitting a SidecarSet, and giving a new pod its sidecars.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;
use serde_json::Value;
use windlass_runtime::{ConfigData, Key, Labels, Timestamp};

use super::{
    SidecarSet, Source, caches::Namespace, check, check_among, check_whitelist, history, inject, json::text,
    whitelist,
};
use crate::{Cluster, admission::rules::Findings, view::Held};

#[derive(Clone)]
pub struct Admission {
    cluster: Arc<Cluster>,
}

/// The pods that one SidecarSet injects into.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    pub set: String,
    /// Never empty.
    pub pods: LabelSelector,
    pub namespaces: Option<LabelSelector>,
}

impl Admission {
    /// Opens the caches that it needs.
    pub fn new(cluster: &Arc<Cluster>) -> Self {
        cluster.sidecars();
        Self { cluster: cluster.clone() }
    }

    /// In name order. It includes those whose injection is paused, so that resuming takes effect at once.
    pub fn reaches(&self) -> Vec<Reach> {
        let sets = self.cluster.sidecars().sets.all();
        let reaches = sets.iter().filter(|set| set.has_selector()).filter_map(|set| {
            let (pods, namespaces) = (set.spec.selector.clone()?, set.spec.namespace_selector.clone());
            Some(Reach { set: set.name().into(), pods, namespaces })
        });
        reaches.collect()
    }

    /// Calls `handler` when the [reaches](Self::reaches) may have changed.
    pub fn on_change(&self, handler: impl Fn() + Send + Sync + 'static) {
        self.cluster.sidecars().sets.on_change(move |change| match (&change.old, &change.new) {
            (Some(old), Some(new)) if old.id == new.id && old.generation == new.generation => {}
            _ => handler(),
        });
    }

    /// Judges a SidecarSet that has had its [defaults](super::default). `old` is what an update replaces.
    pub async fn validate(&self, object: &Value, old: Option<&Value>) -> Findings {
        let mut found = check(object, old, &self.cluster.settings);
        let is_settled = !found.faults.is_empty() || old.is_some_and(|old| old["spec"] == object["spec"]);
        let Some(set) = SidecarSet::deserialize(object).ok().filter(|_| !is_settled) else { return found };
        let name = text(&object["metadata"], "name");
        let known = old
            .and_then(|old| SidecarSet::deserialize(old).ok())
            .map(|old| self.faults_in_cluster(name, &old));
        found.faults = self.faults_in_cluster(name, &set);
        found.faults.retain(|fault| known.as_ref().is_none_or(|known| !known.contains(fault)));
        if !set.payload.annotations.is_empty() {
            found.faults.extend(self.faults_of_annotations(&set).await);
        }
        found
    }

    fn faults_in_cluster(&self, name: &str, set: &SidecarSet) -> Vec<String> {
        let caches = self.cluster.sidecars();
        let mut faults = check_among(name, set, &caches.sets.all());
        faults.extend(history::pinned(name, &set.spec, &caches.revisions_near(name)).err());
        faults
    }

    /// The whitelist is read live: it is seldom needed, and often written just before the SidecarSet.
    async fn faults_of_annotations(&self, set: &SidecarSet) -> Vec<String> {
        let settings = &self.cluster.settings;
        let key = Key::namespaced(settings.sidecarset_namespace(), whitelist::CONFIG_MAP);
        match self.cluster.reader.get::<ConfigData>(&key).await {
            Ok(found) => {
                let whitelist = found.as_ref().and_then(|found| found.get(whitelist::KEY));
                check_whitelist(set, whitelist, settings.gates)
            }
            Err(error) => vec![format!("spec.patchPodMetadata: cannot read the ConfigMap {key}: {error}")],
        }
    }

    /// Gives a pod that is being created its sidecars. An error is the reason to refuse it.
    pub async fn inject(&self, pod: &mut Value, namespace: &str) -> Result<(), String> {
        let caches = self.cluster.sidecars();
        let (mut sets, labels) = (caches.sets.all(), &pod["metadata"]["labels"]);
        sets.retain(|set| !set.spec.injection_strategy.paused && set.selects(|key| labels[key].as_str()));
        if sets.iter().any(|set| !set.namespaces.selects_all()) {
            let labels = self.labels_of(namespace, &sets).await?;
            sets.retain(|set| set.namespaces.matches(&labels));
        }
        let sources = sets.into_iter().map(|set| Source {
            revisions: caches.revisions_near(set.name()),
            set,
            lot: fastrand::u32(..100),
        });
        inject(pod, &Vec::from_iter(sources), self.cluster.settings.gates, Timestamp::now())
    }

    /// The API server sent the pod because a SidecarSet selects it, so a cache that finds none may be behind.
    async fn labels_of(&self, namespace: &str, sets: &[Held<SidecarSet>]) -> Result<Labels, String> {
        if let Some(cached) = self.cluster.sidecars().namespaces.get(namespace)
            && sets.iter().any(|set| set.namespaces.matches(&cached.metadata.labels))
        {
            return Ok(cached.metadata.labels.clone());
        }
        let live = self.cluster.reader.get::<Namespace>(namespace).await;
        let live = live.map_err(|error| {
            format!("cannot tell which SidecarSets select namespace {namespace}: {error}")
        })?;
        Ok(live.map(|live| live.view.metadata.labels).unwrap_or_default())
    }
}

//! A component's StatefulSet. Its template is read only when it may have to change.

use std::sync::Arc;

use k8s_openapi::api::{
    apps::v1::{RollingUpdateStatefulSetStrategy, StatefulSet, StatefulSetStatus, StatefulSetUpdateStrategy},
    core::v1::PersistentVolumeClaim,
};
use serde::Deserialize;
use windlass_runtime::{ApiError, Cache, Key, Kind, Labels, Object, Reader, Runtime, Selector, View};
use windlass_tidb_children::{FINGERPRINT, Fingerprint, LAST_APPLIED, Ordinals, Slots, end_of};

use super::{Identity, Metadata, PodSpec, storage::bytes};
use crate::keys::set::FORMER_REVISION;

const ADVANCED_API: &str = "apps.pingcap.com/v1";

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Set {
    pub instance: Box<str>,
    /// The UID of its controller.
    pub owner: Option<Box<str>>,
    pub terminating: bool,
    pub fingerprint: Option<Fingerprint>,
    pub last_applied: Option<Box<str>>,
    pub replicas: u32,
    /// It is of PingCAP's own kind, which can leave ordinals out.
    pub advanced: bool,
    pub slots: Slots,
    pub former_revision: Option<Box<str>>,
    pub strategy: Strategy,
    /// Its `podManagementPolicy` is `OrderedReady`.
    pub ordered: bool,
    pub image: Box<str>,
    pub config_maps: Box<[Box<str>]>,
    pub pod_labels: Box<[(String, String)]>,
    pub claims: Box<[ClaimShape]>,
    pub status: StatefulSetStatus,
    /// Its status describes its current spec.
    pub observed: bool,
}

impl View for Set {
    type Of = StatefulSet;
}

impl Set {
    pub fn ordinals(&self) -> Ordinals {
        self.slots.ordinals(self.replicas)
    }

    /// One past its highest ordinal.
    pub fn end(&self) -> u32 {
        if self.slots.is_empty() { self.replicas } else { end_of(&self.ordinals()) }
    }

    pub fn has(&self, ordinal: u32) -> bool {
        ordinal < self.end() && !self.slots.contains(ordinal)
    }

    /// Whether pods of this revision have an earlier template than the set.
    pub fn outdates(&self, revision: &str) -> bool {
        self.status.update_revision.as_deref().is_some_and(|latest| latest != revision)
            && self.former_revision.as_deref() != Some(revision)
    }
}

pub fn advanced_set_kind() -> Kind {
    Kind::new(ADVANCED_API, "StatefulSet", "statefulsets", true)
}

/// The StatefulSets of both kinds.
#[derive(Clone)]
pub struct Sets {
    native: Cache<Set>,
    advanced: Option<Cache<Set>>,
}

impl Sets {
    pub fn open(runtime: &Runtime, labels: &Selector, advanced_too: bool) -> Self {
        let watch = || runtime.watch::<Set>().labels(labels);
        Self {
            native: watch().start(),
            advanced: advanced_too.then(|| watch().as_kind(advanced_set_kind()).start()),
        }
    }

    /// Where a conversion has left both, the pods are still the native one's.
    pub fn get(&self, key: &Key) -> Option<Arc<Object<Set>>> {
        self.caches().find_map(|cache| cache.get(key))
    }

    pub fn caches(&self) -> impl Iterator<Item = &Cache<Set>> {
        [&self.native].into_iter().chain(&self.advanced)
    }
}

/// All of a set of either kind, as it is now. `None` if it has been replaced.
pub async fn whole_set(reader: &Reader, set: &Object<Set>) -> Result<Option<StatefulSet>, ApiError> {
    let whole = reader.get_whole(&set.id).await?.filter(|whole| whole["metadata"]["uid"] == *set.id.uid);
    let Some(mut whole) = whole else { return Ok(None) };
    whole["apiVersion"] = "apps/v1".into();
    Ok(Some(serde_json::from_value(whole)?))
}

/// Which outdated pods Kubernetes restarts by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// Those from this ordinal up.
    Partition(u32),
    All,
    /// None, and a deleted pod comes back updated.
    OnDelete,
}

impl From<Strategy> for StatefulSetUpdateStrategy {
    fn from(strategy: Strategy) -> Self {
        let (kind, partition) = match strategy {
            Strategy::Partition(ordinal) => ("RollingUpdate", Some(ordinal as i32)),
            Strategy::All => ("RollingUpdate", None),
            Strategy::OnDelete => ("OnDelete", None),
        };
        let rolling_update = partition
            .map(|at| RollingUpdateStatefulSetStrategy { partition: Some(at), ..Default::default() });
        Self { type_: Some(kind.into()), rolling_update }
    }
}

impl From<StatefulSetUpdateStrategy> for Strategy {
    fn from(strategy: StatefulSetUpdateStrategy) -> Self {
        match (strategy.type_.as_deref(), strategy.rolling_update.and_then(|rolling| rolling.partition)) {
            (Some("OnDelete"), _) => Self::OnDelete,
            (_, Some(partition)) => Self::Partition(partition.unsigned_abs()),
            (_, None) => Self::All,
        }
    }
}

/// What a claim, or a template for claims, asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct ClaimShape {
    pub name: String,
    /// As it was written.
    pub size: String,
    pub class: Option<String>,
    pub attributes_class: Option<String>,
}

impl ClaimShape {
    pub fn bytes(&self) -> u64 {
        bytes(&self.size)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.name, self.bytes(), &self.class) == (&other.name, other.bytes(), &other.class)
            // An API server without the feature drops the field, and would never hold what we ask for.
            && (self.attributes_class == other.attributes_class || self.attributes_class.is_none())
    }
}

impl From<PersistentVolumeClaim> for ClaimShape {
    fn from(claim: PersistentVolumeClaim) -> Self {
        let spec = claim.spec.unwrap_or_default();
        let size = spec.resources.and_then(|resources| resources.requests?.remove("storage"));
        Self {
            name: claim.metadata.name.unwrap_or_default(),
            size: size.unwrap_or_default().0,
            class: spec.storage_class_name,
            attributes_class: spec.volume_attributes_class_name,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Raw {
    api_version: String,
    metadata: Metadata<Identity>,
    spec: RawSpec,
    status: StatefulSetStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawSpec {
    replicas: u32,
    update_strategy: StatefulSetUpdateStrategy,
    pod_management_policy: String,
    template: RawTemplate,
    volume_claim_templates: Vec<PersistentVolumeClaim>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawTemplate {
    metadata: RawTemplateMetadata,
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawTemplateMetadata {
    labels: Labels,
}

impl From<Raw> for Set {
    fn from(Raw { api_version, metadata, spec, status }: Raw) -> Self {
        let advanced = api_version == ADVANCED_API;
        Self {
            advanced,
            slots: metadata
                .annotations
                .get(Slots::ANNOTATION)
                .filter(|_| advanced)
                .and_then(Slots::parse)
                .unwrap_or_default(),
            former_revision: metadata.annotations.get(FORMER_REVISION).map(Into::into),
            owner: metadata.controller().map(|owner| owner.uid.as_str().into()),
            terminating: metadata.deletion_timestamp.is_some(),
            fingerprint: metadata.annotations.get(FINGERPRINT).and_then(|text| text.parse().ok()),
            last_applied: metadata.annotations.get(LAST_APPLIED).map(Into::into),
            replicas: spec.replicas,
            strategy: spec.update_strategy.into(),
            ordered: spec.pod_management_policy != "Parallel",
            image: spec.template.spec.image(metadata.labels.component),
            config_maps: spec.template.spec.config_maps(),
            pod_labels: spec.template.metadata.labels.into_iter().collect(),
            claims: spec.volume_claim_templates.into_iter().map(Into::into).collect(),
            observed: status.observed_generation >= Some(metadata.generation),
            instance: metadata.labels.instance,
            status,
        }
    }
}

//! What KubeletConfig and ContainerRuntimeConfig have in common: each becomes one MachineConfig in each pool that it selects.

pub mod plan;

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::{Deserialize, de::DeserializeOwned};
use windlass_api::{machine_config::TuningStatus, openshift_config::TlsSecurityProfile};
use windlass_machine_config_protocol::upstream::Activity;
use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Key, Labels, Object, Plan, Runtime, Sketch, Timestamp, View, kube,
};

use self::plan::Observed;
use crate::{cluster::Cluster, files::Files, pool::ContainerRuntime};

pub trait Tuner: Default + Send + Sync + 'static {
    const NAME: &'static str;
    /// Its configs are named `99-<pool>-generated-<stem>`.
    const STEM: &'static str;
    /// What `mcc_sub_controller_state` calls its work.
    const ACTIVITY: &'static str;
    type Kind: kube::Resource<DynamicType = (), Scope: 'static>;
    type Spec: DeserializeOwned + PartialEq + Send + Sync;

    fn selector(spec: &Self::Spec) -> Option<&LabelSelector>;

    /// The field, if it has one in use, that counts only in the last of a pool's objects.
    fn exclusive_field(_spec: &Self::Spec) -> Option<&'static str> {
        None
    }

    /// An error reads "field: cause".
    fn generate(&self, spec: &Self::Spec, host: &Host) -> Result<Files, String>;
}

/// What a generator knows besides its spec.
pub struct Host<'a> {
    pub runtime: ContainerRuntime,
    pub cluster_tls: Option<&'a TlsSecurityProfile>,
}

#[derive(Deserialize)]
#[serde(bound = "")]
pub struct Tuning<T: Tuner> {
    metadata: Metadata,
    spec: T::Spec,
    #[serde(default)]
    status: TuningStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    generation: i64,
    annotations: Labels,
    finalizers: Vec<String>,
    deletion_timestamp: Option<String>,
}

impl<T: Tuner> PartialEq for Tuning<T> {
    fn eq(&self, other: &Self) -> bool {
        (&self.metadata, &self.spec, &self.status) == (&other.metadata, &other.spec, &other.status)
    }
}

impl<T: Tuner> View for Tuning<T> {
    type Of = T::Kind;
}

pub fn alone<T: Tuner>(tuning: &Object<Tuning<T>>, runtime: ContainerRuntime) -> Result<Files, String> {
    plan::selector::<T>(&tuning.spec)?;
    T::default().generate(&tuning.spec, &Host { runtime, cluster_tls: None })
}

pub fn start<T: Tuner>(runtime: &Runtime, cluster: &Cluster, tuner: T) {
    if !runtime.runs(T::NAME) {
        return;
    }
    // Suffixes are shared with the objects that `--selector` leaves to another install.
    let all = runtime.watch::<Tuning<T>>().confirmed_on_takeover().start();
    let controller =
        Tunings { tuner, all: all.clone(), cluster: cluster.clone(), activity: cluster.activity.of(T::NAME) };
    let queue = runtime.run(&all, controller);
    all.wake_all(&all, &queue);
    cluster.wake_on_change(&all, &queue);
}

struct Tunings<T: Tuner> {
    tuner: T,
    all: Cache<Tuning<T>>,
    cluster: Cluster,
    activity: Activity,
}

impl<T: Tuner> Controller for Tunings<T> {
    const NAME: &'static str = T::NAME;
    // Two must not take the same suffix.
    const SERIAL: bool = true;

    type Subject = Tuning<T>;
    type Observed = Observed<T>;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, subject: Arc<Object<Tuning<T>>>) -> Result<Observed<T>, ApiError> {
        self.activity.record(T::ACTIVITY, subject.name());
        let Self { all, cluster, .. } = self;
        Ok(Observed {
            peers: all.all().into_iter().filter(|peer| peer.id != subject.id).collect(),
            pools: cluster.pools.whole()?,
            configs: cluster.configs(),
            default_runtime: cluster.default_runtime,
            cluster_tls: cluster.tls_profile()?,
            subject,
        })
    }

    fn plan(&self, observed: &Observed<T>, now: Timestamp) -> Plan {
        plan::plan(&self.tuner, observed, now).plan
    }

    async fn forecast(&self, subject: Arc<Object<Tuning<T>>>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        let observed = self.observe(subject).await?;
        plan::plan(&self.tuner, &observed, Timestamp::now()).foresee(&observed.subject.id, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn forget(&self, subject: &Key) {
        self.activity.forget(T::ACTIVITY, &subject.name);
    }
}

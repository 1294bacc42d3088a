//! TidbClusterAutoScaler: keeps the groups that PD or an outside service advises, each a TidbCluster that joins the base.
//!
//! It changes only a group's replicas, so stores leave by the cluster controller's own path. A group of stores is deleted
//! only when PD has none of them left, and the autoscaler's finalizer holds it to that when it is deleted itself.

mod advice;
mod group;
mod plan;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use windlass_api::tidb::{AutoScalerSpec, AutoScalerStatus, AutoScaling, TidbCluster, TidbClusterAutoScaler};
use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Key, Object, ObjectRef, Plan, Reader, Runtime, Sketch, Timestamp,
    Verdict, View, outside,
};
use windlass_tidb_children::{Component, given};
use windlass_tidb_client::{Connector, Pd, StoreState};
use windlass_tidb_manager::reach;
use windlass_tidb_members::view::Cluster;

use self::{advice::Advised, group::Group};

pub const NAME: &str = "tidb-autoscaler";

#[derive(PartialEq, Deserialize)]
pub struct Scaler {
    metadata: ObjectMeta,
    spec: AutoScalerSpec,
    #[serde(default)]
    status: AutoScalerStatus,
}

impl View for Scaler {
    type Of = TidbClusterAutoScaler;
}

impl Scaler {
    fn components(&self) -> impl Iterator<Item = (Component, &AutoScaling)> {
        let both = [(Component::TiDb, &self.spec.tidb), (Component::TiKv, &self.spec.tikv)];
        both.into_iter().filter_map(|(component, spec)| Some((component, spec.as_ref()?)))
    }

    fn base(&self) -> ObjectRef {
        let namespace =
            given(&self.spec.cluster.namespace).or(given(&self.metadata.namespace)).unwrap_or_default();
        ObjectRef::named::<TidbCluster>(Key::namespaced(namespace, &self.spec.cluster.name))
    }

    fn is_terminating(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }
}

pub fn check(manifest: &Value) -> Verdict {
    Verdict::on::<Scaler>(manifest, |scaler| {
        advice::validate(&scaler).map(|()| Vec::new()).map_err(|it| it.to_string())
    })
}

pub fn start(runtime: &Runtime, connector: Connector, period: Duration) -> anyhow::Result<()> {
    if runtime.runs(NAME) {
        let scalers = runtime.watch::<Scaler>().selected().start();
        // A finalizer goes on the strength of there being none.
        let groups = runtime.watch::<Group>().labels(&group::SCALER.parse()?).confirmed_on_takeover().start();
        let queue = runtime.run(
            &scalers,
            AutoScaler {
                groups: groups.clone(),
                reader: runtime.reader(),
                connector,
                period,
                silences: Mutex::default(),
            },
        );
        groups.wake_all(&scalers, &queue);
    }
    Ok(())
}

type Advice = Result<Vec<Advised>, String>;

struct Observed {
    scaler: Arc<Object<Scaler>>,
    /// Whole, so that a group gets the fields that a later CRD may have too.
    base: Option<Value>,
    groups: Vec<Arc<Object<Group>>>,
    /// For each component of the spec, the groups that it should have, or why that is not known.
    advice: Vec<(Component, Advice)>,
    /// The addresses of the stores that PD has not buried. Asked for while a group of stores has no replicas.
    live_stores: Option<Vec<String>>,
}

struct AutoScaler {
    groups: Cache<Group>,
    reader: Reader,
    connector: Connector,
    period: Duration,
    /// Since when PD has advised no group for a component. Losing this only makes groups stay longer.
    silences: Mutex<HashMap<(Key, Component), Instant>>,
}

impl AutoScaler {
    async fn gather(&self, scaler: Arc<Object<Scaler>>) -> Result<Observed, ApiError> {
        let groups = self.groups.whole()?.into_iter().filter(|group| group::is_of(group, &scaler)).collect();
        let is_named = advice::validate_base(&scaler).is_ok();
        let base = if is_named { self.reader.get_whole(&scaler.base()).await? } else { None };
        Ok(Observed { scaler, base, groups, advice: Vec::new(), live_stores: None })
    }

    /// PD advises no group also while it cannot read its metrics, so that answer has to last.
    fn believed(
        &self,
        advice: Advice,
        observed: &Observed,
        component: Component,
        spec: &AutoScaling,
    ) -> Advice {
        let (mut silences, key) = (self.silences.lock(), (observed.scaler.key().clone(), component));
        let has_groups = observed.groups.iter().any(|group| group.component() == Some(component));
        if !has_groups || !advice.as_ref().is_ok_and(Vec::is_empty) {
            silences.remove(&key);
            return advice;
        }
        let seconds = spec.scale_in_interval_seconds.unwrap_or(plan::SCALE_IN_INTERVAL).max(0).unsigned_abs();
        match silences.entry(key).or_insert_with(Instant::now).elapsed() < Duration::from_secs(seconds.into())
        {
            true => Err(format!("PD advises no group, which is believed once it has lasted for {seconds} s")),
            false => advice,
        }
    }
}

impl Controller for AutoScaler {
    const NAME: &str = NAME;
    type Subject = Scaler;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, scaler: Arc<Object<Scaler>>) -> Result<Observed, ApiError> {
        let mut observed = self.gather(scaler.clone()).await?;
        let Some(base) = &observed.base else { return Ok(observed) };
        let base: Cluster = serde_json::from_str(&base.to_string())?;
        let names = base.names();
        let secret = names.has_tls().then(|| Key::namespaced(names.namespace(), &names.client_secret()));
        let pd =
            reach(&self.connector, &self.reader, secret).await?.map(|http| Pd::new(&http, &names.pd_url()));
        if let Ok(pd) = &pd
            && observed.groups.iter().any(|group| group.has_stores() && group.replicas == 0)
        {
            let stores = outside(pd.stores()).await.ok().flatten();
            observed.live_stores = stores.map(|all| {
                all.into_iter().filter(|it| it.state != StoreState::Tombstone).map(|it| it.address).collect()
            });
        }
        if scaler.is_terminating() || advice::validate(&scaler).is_err() {
            return Ok(observed);
        }
        for (component, spec) in scaler.components() {
            let advice = match (&spec.external, &pd) {
                (Some(external), _) => {
                    advice::from_service(&self.connector, &self.reader, &scaler, component, external).await?
                }
                (None, Ok(pd)) => {
                    let advice = advice::from_pd(pd, &scaler, &base, component, spec).await;
                    self.believed(advice, &observed, component, spec)
                }
                (None, Err(fault)) => Err(fault.clone()),
            };
            observed.advice.push((component, advice));
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        let mut plan = plan::plan(observed, now);
        plan.recheck_at(now + self.period);
        plan
    }

    async fn forecast(&self, scaler: Arc<Object<Scaler>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let observed = self.gather(scaler.clone()).await?;
        let mut forecast = Forecast::of(&plan::plan(&observed, Timestamp::now()), &scaler.id);
        forecast
            .caveats
            .push("Which groups come and go depends on the load, and nobody was asked about that".into());
        Ok(forecast)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn forget(&self, scaler: &Key) {
        self.silences.lock().retain(|(key, _), _| key != scaler);
    }
}

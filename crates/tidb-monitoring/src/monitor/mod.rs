//! TidbMonitor: for each shard, a StatefulSet of Prometheus and its sidecars.

mod access;
mod adoption;
mod containers;
mod observe;
mod plan;
pub mod pod;
mod remote_write;
pub mod scrape;
mod services;
mod validate;

use std::{collections::HashMap, fmt, sync::Arc, time::Duration};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use parking_lot::Mutex;
use serde::Deserialize;
use windlass_api::tidb::{MonitorSpec, MonitorStatus, TidbCluster, TidbClusterSpec, TidbMonitor};
use windlass_runtime::{
    ApiError, Controller, Forecast, Key, Labels, Object, Plan, Runtime, Sketch, Timestamp, Verdict, View,
    outside,
};
use windlass_tidb_children::{Family, Owner, as_warnings};
use windlass_tidb_client::{Connector, Pd};
use windlass_tidb_manager::reach;

use self::observe::{Caches, Observed};
use crate::{source::Source, surroundings::Surroundings, workload};

pub const NAME: &str = "tidb-monitor";

/// An entry in PD outlives two missed renewals.
const ANNOUNCEMENT_LIFE: Duration = Duration::from_secs(600);
const ANNOUNCE_EVERY: Duration = Duration::from_secs(180);

#[derive(PartialEq, Deserialize)]
pub struct Monitor {
    pub metadata: ObjectMeta,
    pub spec: MonitorSpec,
    #[serde(default)]
    pub status: MonitorStatus,
}

impl View for Monitor {
    type Of = TidbMonitor;
}

/// A monitor with the clusters that it names: all that its children are rendered from.
pub struct Blueprint {
    pub monitor: Arc<Object<Monitor>>,
    pub clusters: Vec<Source>,
    pub dm_clusters: Vec<Source>,
    owner: Owner,
}

impl Blueprint {
    pub fn new(monitor: Arc<Object<Monitor>>, clusters: Vec<Source>, dm_clusters: Vec<Source>) -> Self {
        let spec = TidbClusterSpec { prefer_ipv6: monitor.spec.prefer_ipv6, ..Default::default() };
        let shared = TidbCluster { metadata: monitor.metadata.clone(), spec, status: None };
        Self { monitor, clusters, dm_clusters, owner: Owner { shared, family: Family::Monitor } }
    }

    fn spec(&self) -> &MonitorSpec {
        &self.monitor.spec
    }

    fn shards(&self) -> u32 {
        self.spec().shards.unwrap_or(1).max(1).unsigned_abs()
    }

    /// The first shard's names have no number.
    fn name(&self, part: &str, shard: u32) -> String {
        let name = [self.monitor.name(), part].join(if part.is_empty() { "" } else { "-" });
        if shard == 0 { name } else { format!("{name}-shard-{shard}") }
    }

    fn key(&self, name: &str) -> Key {
        Key::namespaced(self.owner.names().namespace(), name)
    }

    fn assets_secret(&self) -> String {
        format!("tidbmonitor-{}-tls-assets", self.monitor.name())
    }

    /// The ConfigMap whose rules replace the built-in ones.
    fn own_rules(&self) -> Option<&str> {
        Some(&self.spec().prometheus.config.as_ref()?.rule_config_ref.as_ref()?.name)
    }

    fn labels(&self, shard: u32) -> Labels {
        self.owner.names().labels(&self.name("", shard), "monitor")
    }

    fn child(&self, name: String) -> ObjectMeta {
        self.owner.names().child(name, self.labels(0))
    }
}

pub fn check(manifest: &serde_json::Value) -> Verdict {
    Verdict::on::<Monitor>(manifest, |monitor| {
        validate::validate(&monitor)
            .map(|()| as_warnings(validate::without_effect(&monitor)))
            .map_err(|invalid| invalid.to_string())
    })
}

pub fn start(runtime: &Runtime, around: &Surroundings, connector: Connector, is_cluster_wide: bool) {
    if runtime.runs(NAME) {
        let (monitors, caches) =
            (runtime.watch::<Monitor>().selected().start(), Caches::open(runtime, around, is_cluster_wide));
        runtime.run_with(&monitors, |queue| {
            caches.wake(&monitors, &queue);
            Monitors { caches, connector, announced: Mutex::default() }
        });
    }
}

/// Tells a cluster's PD where the monitor is, for the dashboard inside it.
#[derive(Clone, Debug)]
pub struct Announce {
    monitor: Key,
    pd: String,
    client_secret: Option<Key>,
    servers: Vec<(&'static str, i32)>,
}

impl fmt::Display for Announce {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "tell {} where monitor {} is", self.pd, self.monitor)
    }
}

struct Monitors {
    caches: Caches,
    connector: Connector,
    /// When each monitor was last announced to each PD. Losing this costs one more announcement.
    announced: Mutex<HashMap<Key, HashMap<String, Timestamp>>>,
}

impl Controller for Monitors {
    const NAME: &str = NAME;
    type Subject = Monitor;
    type Observed = Observed;
    type Call = Announce;
    type Error = ApiError;

    async fn observe(&self, monitor: Arc<Object<Monitor>>) -> Result<Observed, ApiError> {
        let announced = self.announced.lock().get(monitor.key()).cloned().unwrap_or_default();
        self.caches.observe(monitor, announced).await
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan<Announce> {
        let around = &self.caches.around;
        plan::plan(observed, around.advanced_sets, now, now + around.poll_period.min(ANNOUNCE_EVERY))
    }

    async fn forecast(&self, monitor: Arc<Object<Monitor>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let observed = self.observe(monitor.clone()).await?;
        let plan = self.plan(&observed, Timestamp::now());
        let mut forecast =
            workload::forecast(&plan, &monitor.id, observed.scene.iter().flat_map(|scene| &scene.shards));
        let reconfigures =
            plan.writes().any(|write| write.target().kind.name() == "ConfigMap" && write.verb() == "patch");
        if reconfigures && monitor.spec.prometheus_reloader.is_none() {
            forecast.caveats.push(
                "Without spec.prometheusReloader, Prometheus takes up a new config when it next starts"
                    .into(),
            );
        }
        Ok(Forecast { warnings: as_warnings(validate::without_effect(&monitor)), ..forecast })
    }

    /// The monitor works without it, so a failure is only logged, and tried again at the next poll.
    async fn call(&self, call: &Announce) -> Result<(), ApiError> {
        let Announce { monitor, pd, client_secret, servers } = call;
        let http = reach(&self.connector, &self.caches.around.reader, client_secret.clone()).await?;
        let outcome = async {
            let pd = Pd::new(&http?, pd);
            for (server, port) in servers {
                let host = format!(
                    "{}-{server}.{}.svc",
                    monitor.name,
                    monitor.namespace.as_deref().unwrap_or_default()
                );
                pd.announce(server, &host, *port, ANNOUNCEMENT_LIFE)
                    .await
                    .map_err(|error| error.to_string())?;
            }
            Ok::<_, String>(())
        };
        match outside(outcome).await {
            Ok(()) => {
                _ = self
                    .announced
                    .lock()
                    .entry(monitor.clone())
                    .or_default()
                    .insert(pd.clone(), Timestamp::now())
            }
            Err(cause) => tracing::warn!("cannot {call}: {cause}"),
        }
        Ok(())
    }

    fn forget(&self, monitor: &Key) {
        self.announced.lock().remove(monitor);
    }
}

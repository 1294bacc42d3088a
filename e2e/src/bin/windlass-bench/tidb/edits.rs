//! The time from an edit of a TidbCluster to the write that it calls for.
//!
//! Each edit adds an annotation for TiDB's Service. An edit waits for the API server to take the one before it, but
//! never for the manager.

use std::{
    collections::HashMap,
    fmt,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::ensure;
use futures::StreamExt;
use kube::{
    ResourceExt,
    api::{ListParams, WatchEvent, WatchParams},
};
use serde_json::json;
use windlass_e2e::{Kind, eventually};

use super::{
    Fleet, Network,
    fleet::{CLUSTER, namespace},
};

const EDITS: u16 = 200;
const INTERVAL: Duration = Duration::from_millis(50);
/// How long after the last edit its write is waited for.
const PATIENCE: Duration = Duration::from_secs(30);

/// In ascending order. Edits whose write never came are missing from its end.
pub struct Delays(Vec<Duration>);

impl fmt::Display for Delays {
    /// The median and the 99th percentile, as two cells of a table.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cell = |percent: u16| match self.0.get((EDITS * percent).div_ceil(100) as usize - 1) {
            Some(delay) => format!("{} ms", delay.as_millis()),
            None => format!("over {} s", PATIENCE.as_secs()),
        };
        write!(f, "{} | {}", cell(50), cell(99))
    }
}

/// Annotations add up, so that a later edit of a cluster does not hide an earlier one.
async fn edit(fleet: &Fleet, cluster: u16, key: &str) {
    let patch = json!({"spec": {"tidb": {"service": {"annotations": {key: "edited"}}}}});
    fleet.admin.in_namespace(&namespace(cluster)).patch(Kind::TidbCluster, CLUSTER, patch).await;
}

fn unique_key() -> String {
    format!("example.com/{:08x}", fastrand::u32(..))
}

/// Edits clusters in turn, all but the first.
pub async fn measure(fleet: &Fleet) -> anyhow::Result<Delays> {
    let (services, name) = (fleet.admin.everywhere(Kind::Service), format!("metadata.name={CLUSTER}-tidb"));
    let now = services
        .list_metadata(&ListParams::default().limit(1))
        .await?
        .metadata
        .resource_version
        .unwrap_or_default();
    let mut events = pin!(services.watch_metadata(&WatchParams::default().fields(&name), &now).await?);
    let (series, mut sent) = (unique_key(), Vec::new());

    let send = async {
        for n in 0..EDITS {
            let key = format!("{series}-{n}");
            sent.push((key.clone(), Instant::now()));
            let cluster = 1 + n % (fleet.size - 1);
            tokio::join!(edit(fleet, cluster, &key), tokio::time::sleep(INTERVAL));
        }
        tokio::time::sleep(PATIENCE).await;
    };
    let mut written = HashMap::new();
    let receive = async {
        while written.len() < EDITS as usize
            && let Some(Ok(event)) = events.next().await
        {
            let WatchEvent::Modified(service) = event else { continue };
            for key in service.annotations().keys().filter(|key| key.starts_with(&series)) {
                written.entry(key.clone()).or_insert_with(Instant::now);
            }
        }
    };
    let is_out_of_patience = tokio::select! {
        () = send => true,
        () = receive => false,
    };
    ensure!(is_out_of_patience || written.len() == EDITS as usize, "the watch on Services broke");

    let mut delays: Vec<_> = sent.iter().filter_map(|(key, sent)| Some(*written.get(key)? - *sent)).collect();
    delays.sort();
    Ok(Delays(delays))
}

/// The first cluster's PD hangs, and that cluster is edited every second so that the manager keeps calling it.
pub async fn measure_beside_a_hanging_pd(fleet: &Fleet, network: &Network) -> anyhow::Result<Delays> {
    let hanging = namespace(0);
    network.backend().hanging = Some(hanging.clone());
    network.backend().asked.clear();
    let provoke = async {
        loop {
            edit(fleet, 0, &unique_key()).await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    };
    let series = async {
        eventually("a call to the hanging PD", async || {
            network.backend().asked.contains(&hanging).then_some(())
        })
        .await;
        measure(fleet).await
    };
    let delays = tokio::select! {
        delays = series => delays,
        never = provoke => never,
    };
    network.backend().hanging = None;
    delays
}

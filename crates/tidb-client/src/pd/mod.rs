//! The placement driver's HTTP API. Any member answers, and passes on to the leader what only the leader knows.

mod autoscaling;
mod etcd;
mod evictions;
mod log_task;
mod members;
mod stores;

pub use autoscaling::{AutoPlan, AutoResource, AutoRule, AutoStrategy, CpuRule};
pub use etcd::PumpNode;
pub use log_task::{LogPause, LogTask};
pub use members::{Member, MemberHealth, Members};
use serde::{Deserialize, Deserializer};
use serde_json::json;
pub use stores::{Store, StoreState};

use crate::error::unless;
use crate::server::{Server, segment};
use crate::{Http, Result};

const V1: &str = "/pd/api/v1";
const V2: &str = "/pd/api/v2";

/// PD's Service, or one member.
pub struct Pd(Server);

/// How PD places the copies of a region.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Replication {
    pub max_replicas: u32,
    pub location_labels: Vec<String>,
    pub placement_rules: bool,
}

impl Pd {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    /// Whether this member has loaded its regions. Versions that cannot say count as ready.
    pub async fn is_ready(&self) -> Result<bool> {
        match unless(&[404], self.0.get(format!("{V2}/ready")).send().await) {
            Err(error) if error.status().is_some() => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// Whether the cluster is being restored from volume snapshots.
    pub async fn is_recovering(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Marker {
            marked: bool,
        }
        let marker = unless(
            &[404],
            self.0.get(format!("{V1}/admin/cluster/markers/snapshot-recovering")).json::<Marker>().await,
        )?;
        Ok(marker.is_some_and(|marker| marker.marked))
    }

    pub async fn replication(&self) -> Result<Replication> {
        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case")]
        struct Config {
            max_replicas: u32,
            #[serde(default)]
            location_labels: String,
            #[serde(default)]
            enable_placement_rules: String,
        }
        let config: Config = self.0.get(format!("{V1}/config/replicate")).json().await?;
        Ok(Replication {
            max_replicas: config.max_replicas,
            location_labels: config
                .location_labels
                .split(',')
                .filter(|label| !label.is_empty())
                .map(String::from)
                .collect(),
            placement_rules: config.enable_placement_rules == "true",
        })
    }

    pub async fn enable_placement_rules(&self) -> Result<()> {
        self.0
            .post(format!("{V1}/config/replicate"))
            .with_json(&json!({ "enable-placement-rules": "true" }))
            .send()
            .await
    }

    /// The addresses of the members of the microservice `tso` or `scheduling`.
    pub async fn service_members(&self, service: &str) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Entry {
            #[serde(rename = "service-addr")]
            address: String,
        }
        let entries: Option<Vec<Entry>> =
            self.0.get(format!("{V2}/ms/members/{}", segment(service))).json().await?;
        Ok(entries.into_iter().flatten().map(|entry| entry.address).collect())
    }

    /// The address of a microservice's primary, if it has one.
    pub async fn service_primary(&self, service: &str) -> Result<Option<String>> {
        let address: String = self.0.get(format!("{V2}/ms/primary/{}", segment(service))).json().await?;
        Ok(Some(address).filter(|address| !address.is_empty()))
    }
}

/// Go writes an empty list as `null`.
fn or_empty<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// `None` while PD runs no cluster of stores.
fn if_bootstrapped<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.mentions("ErrNotBootstrapped") => Ok(None),
        other => other.map(Some),
    }
}

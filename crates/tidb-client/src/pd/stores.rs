//! The TiKV and TiFlash stores, as PD knows them.

use std::fmt;

use jiff::Timestamp;
use serde::Deserialize;

use super::{Pd, V1, if_bootstrapped, or_empty};
use crate::error::unless;
use crate::{Labels, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    pub id: u64,
    /// `host:port`.
    pub address: String,
    pub labels: Labels,
    pub state: StoreState,
    pub leader_count: u32,
    pub region_count: u32,
    pub started: Option<Timestamp>,
    pub last_heartbeat: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum StoreState {
    Up,
    /// No heartbeat for 20 seconds.
    Disconnected,
    /// No heartbeat for PD's `max-store-down-time`.
    Down,
    /// Being removed: its regions are moving away.
    Offline,
    /// Removed for good.
    Tombstone,
    /// A state from a newer PD.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for StoreState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

#[derive(Deserialize)]
struct List {
    #[serde(deserialize_with = "or_empty")]
    stores: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    store: Meta,
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize)]
struct Meta {
    id: u64,
    #[serde(default)]
    address: String,
    #[serde(default, deserialize_with = "or_empty")]
    labels: Vec<Label>,
    state_name: StoreState,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Label {
    key: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    leader_count: u32,
    region_count: u32,
    start_ts: Option<Timestamp>,
    last_heartbeat_ts: Option<Timestamp>,
}

impl From<Entry> for Store {
    fn from(Entry { store, status }: Entry) -> Self {
        // PD gives the start of 1970 for "never".
        let happened = |time: &Timestamp| *time > Timestamp::UNIX_EPOCH;
        Self {
            id: store.id,
            address: store.address,
            labels: store.labels.into_iter().map(|label| (label.key, label.value)).collect(),
            state: store.state_name,
            leader_count: status.leader_count,
            region_count: status.region_count,
            started: status.start_ts.filter(happened),
            last_heartbeat: status.last_heartbeat_ts.filter(happened),
        }
    }
}

impl Pd {
    /// Every store, tombstones included.
    ///
    /// `None` until the first TiKV has started. A leader that is just taking over or stepping down gives the same answer, so it
    /// does not mean that stores seen earlier are gone.
    pub async fn stores(&self) -> Result<Option<Vec<Store>>> {
        let list =
            if_bootstrapped(self.0.get(format!("{V1}/stores?state=0&state=1&state=2")).json::<List>().await)?;
        Ok(list.map(|list| list.stores.into_iter().map(Store::from).collect()))
    }

    /// Starts to move a store's regions away. A store that is a tombstone already, or forgotten, counts as done.
    pub async fn delete_store(&self, id: u64) -> Result<()> {
        unless(&[404, 410], self.0.delete(format!("{V1}/store/{id}")).send().await).map(drop)
    }

    /// Cancels [`Self::delete_store`]. Fails with status 410 if that has finished.
    pub async fn restore_store(&self, id: u64) -> Result<()> {
        self.0.post(format!("{V1}/store/{id}/state?state=Up")).send().await
    }

    /// Sets these labels and keeps the store's others.
    pub async fn label_store(&self, id: u64, labels: &Labels) -> Result<()> {
        self.0.post(format!("{V1}/store/{id}/label")).with_json(labels).send().await
    }
}

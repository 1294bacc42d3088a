//! PD's API for stores, and for the scheduler that evicts their leaders.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::{Answer, Call, Reply, bad_input};
use crate::stores::{Denial, State, Store};
use crate::{Cluster, Kind};

const EVICTOR: &str = "evict-leader-scheduler";
const BUILT_IN_SCHEDULERS: [&str; 4] = [
    "balance-hot-region-scheduler",
    "balance-leader-scheduler",
    "balance-region-scheduler",
    "evict-slow-store-scheduler",
];

impl Cluster {
    pub(super) fn answer_about_stores(&mut self, path: &[&str], call: &Call) -> Answer {
        if !matches!(path, ["store" | "stores" | "schedulers" | "scheduler-config", ..]) {
            return Err(Reply::no_route());
        }
        if !self.stores.are_bootstrapped() {
            let for_evictor = matches!(path, ["scheduler-config", ..] | ["schedulers", _]);
            return Err(not_bootstrapped(if for_evictor { 406 } else { 500 }));
        }
        let body = match (call.method, path) {
            ("GET", ["stores"]) => self.list_stores(call)?,
            (_, ["store", id, rest @ ..]) => {
                self.answer_about_store(id.parse().map_err(bad_input)?, rest, call)?
            }
            ("GET", ["schedulers"]) => {
                BUILT_IN_SCHEDULERS.into_iter().chain(self.stores.evicting.first().map(|_| EVICTOR)).collect()
            }
            ("POST", ["schedulers"]) => self.evict(&call.json()?)?,
            ("DELETE", ["schedulers", name]) => {
                let id = name.strip_prefix(EVICTOR).and_then(|id| id.strip_prefix('-')?.parse().ok());
                let removed = id.is_some_and(|id| self.stores.evicting.remove(&id));
                return Ok(Reply::json(if removed { 200 } else { 404 }, Value::Null));
            }
            ("GET", ["scheduler-config", EVICTOR, "list"]) if !self.stores.evicting.is_empty() => {
                let whole = |id: &u64| (id.to_string(), json!([{"start-key": "", "end-key": ""}]));
                json!({"store-id-ranges": self.stores.evicting.iter().map(whole).collect::<Map<_, _>>(), "batch": 3})
            }
            _ => return Err(Reply::no_route()),
        };
        Ok(Reply::json(200, body))
    }

    fn list_stores(&self, call: &Call) -> Result<Value, Reply> {
        let states: Result<Vec<u8>, _> = call.parameters("state").map(str::parse).collect();
        let states = states.map_err(|error| Reply::json(500, error.to_string()))?;
        let wanted = |store: &&Store| match states.is_empty() {
            true => store.state != State::Tombstone,
            false => states.contains(&(store.state as u8)),
        };
        let stores: Vec<_> =
            self.stores.all.iter().filter(wanted).map(|store| self.describe(store, call.now)).collect();
        Ok(json!({"count": stores.len(), "stores": stores}))
    }

    fn answer_about_store(&mut self, id: u64, path: &[&str], call: &Call) -> Result<Value, Reply> {
        let state = call.parameters("state").next().unwrap_or_default();
        let outcome = match (call.method, path) {
            ("GET", []) => {
                let store = self.stores.all.iter().find(|store| store.id == id);
                store.map(|store| self.describe(store, call.now)).ok_or(Denial::NotFound)
            }
            ("DELETE", []) => self.stores.retire(id).map(|()| "The store is set as Offline.".into()),
            ("POST", ["state"]) => match state.to_lowercase().as_str() {
                "up" => self.stores.restore(id),
                "offline" => self.stores.retire(id),
                _ => return Err(Reply::json(400, format!("invalid state {state}"))),
            }
            .map(|()| "The store's state is updated.".into()),
            ("POST", ["label"]) => return self.label(id, call.json()?),
            _ => return Err(Reply::no_route()),
        };
        outcome.map_err(|denial| self.explain(id, &denial))
    }

    fn explain(&self, id: u64, denial: &Denial) -> Reply {
        let need = self.stores.replication.max_replicas;
        let (status, code, text) = match denial {
            Denial::NotFound => (404, "ErrStoreNotFound", format!("store {id} not found")),
            Denial::Removed => (410, "ErrStoreRemoved", format!("store {id} has been removed")),
            Denial::NotEnough { left } => (
                400,
                "ErrStoresNotEnough",
                format!(
                    "can not remove store {id} since the number of up stores would be {left} while need {need}"
                ),
            ),
            Denial::NoStoreForLeaders => (
                400,
                "ErrNoStoreForRegionLeader",
                format!("can not remove store {id} since there are no extra up store to store the leader"),
            ),
        };
        Reply::json(status, format!("[PD:core:{code}]{text}"))
    }

    fn label(&mut self, id: u64, labels: BTreeMap<String, String>) -> Result<Value, Reply> {
        let plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        let is_key =
            |key: &str| !key.is_empty() && plain(key) && key.trim_matches(['-', '_', '.', '/']) == key;
        if let Some((key, value)) =
            labels.iter().find(|(key, value)| !is_key(key.trim_start_matches('$')) || !plain(value))
        {
            return Err(bad_input(format!("{key}={value} does not match format")));
        }
        let unknown =
            || Reply::json(500, format!("[PD:cluster:ErrInvalidStoreID]invalid store id {id}, not found"));
        let store = self.stores.by_id(id).ok_or_else(unknown)?;
        store.labels.extend(labels);
        store.labels.retain(|_, value| !value.is_empty());
        Ok("The store's label is updated.".into())
    }

    fn evict(&mut self, input: &Value) -> Result<Value, Reply> {
        if input["name"] != EVICTOR {
            return Err(Reply::json(400, "unknown scheduler"));
        }
        let id = input["store_id"].as_u64().ok_or_else(|| Reply::json(400, "missing store id"))?;
        if self.stores.by_id(id).is_none() {
            return Err(Reply { status: 500, ..self.explain(id, &Denial::NotFound) });
        }
        let first = self.stores.evicting.is_empty();
        self.stores.evicting.insert(id);
        Ok(if first { "The scheduler is created." } else { "The scheduler has been applied to the store." }
            .into())
    }

    fn describe(&self, store: &Store, now: Timestamp) -> Value {
        let (port, status_port) =
            if store.launch.kind == Kind::TiKv { (20160, 20180) } else { (3930, 20292) };
        let mut meta = json!({
            "id": store.id,
            "address": format!("{}:{port}", store.launch.host),
            "status_address": format!("{}:{status_port}", store.launch.host),
            "version": store.launch.bare_version(),
            "start_timestamp": store.started.as_second(),
            "state_name": store.state_name(&self.settings, now),
        });
        // Protobuf's zero values are left out.
        if store.state != State::Up {
            meta["state"] = (store.state as u8).into();
        }
        if !store.labels.is_empty() {
            meta["labels"] =
                store.labels.iter().map(|(key, value)| json!({"key": key, "value": value})).collect();
        }
        let status = json!({
            "capacity": "1GiB",
            "available": "1GiB",
            "leader_count": store.leaders,
            "region_count": store.regions,
            "start_ts": format!("{:.0}", store.started),
            "last_heartbeat_ts": store.heartbeat,
        });
        json!({"store": meta, "status": status})
    }
}

pub(super) fn not_bootstrapped(status: u16) -> Reply {
    Reply::json(
        status,
        "[PD:cluster:ErrNotBootstrapped]TiKV cluster not bootstrapped, please start TiKV first",
    )
}

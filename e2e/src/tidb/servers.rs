//! The stand-in servers of every cluster, found by the host names that a controller dials.

use std::collections::HashMap;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use windlass_tidb_stand_in::{Cluster, Kind, Reply, Request, Settings};

use super::Call;

/// A cluster's namespace and name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub namespace: String,
    pub name: String,
}

impl Address {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    /// The cluster and component of the pod `T-C-<ordinal>`.
    pub(super) fn of_pod(namespace: &str, pod: &str) -> Option<(Self, Kind)> {
        let (set, ordinal) = pod.rsplit_once('-')?;
        ordinal.parse::<u32>().ok()?;
        Kind::of_set(set).map(|(name, component)| (Self::new(namespace, name), component))
    }

    /// The cluster behind `POD.SERVICE.NS` or `T-C[-peer].NS`, with or without a domain.
    pub fn of_host(host: &str) -> Option<Self> {
        let labels: Vec<_> = host.split('.').collect();
        let of_pod = labels.get(2).and_then(|namespace| Self::of_pod(namespace, labels[0]));
        of_pod.map(|(address, _)| address).or_else(|| {
            let (name, _component) = Kind::of_set(labels[0].trim_end_matches("-peer"))?;
            Some(Self::new(labels.get(1)?, name))
        })
    }
}

pub struct Servers {
    settings: Settings,
    models: Mutex<HashMap<Address, Cluster>>,
    /// A cluster that joins another shares its model.
    joined: Mutex<HashMap<Address, Address>>,
    /// Hosts of no cluster, each with the one answer that it gives.
    outsiders: Mutex<HashMap<String, Option<Value>>>,
}

impl Servers {
    pub fn new(settings: Settings) -> Self {
        Self { settings, models: Mutex::default(), joined: Mutex::default(), outsiders: Mutex::default() }
    }

    /// From now on `host` gives this answer to every request, or is down.
    pub fn play(&self, host: &str, answer: Option<Value>) {
        self.outsiders.lock().insert(host.into(), answer);
    }

    pub(super) fn join(&self, guest: &Address, host: Address) {
        self.joined.lock().insert(guest.clone(), host);
    }

    /// Lends the model of a cluster, and the time to pass to it.
    pub fn with<T>(&self, cluster: &Address, act: impl FnOnce(&mut Cluster, Timestamp) -> T) -> T {
        let cluster = self.joined.lock().get(cluster).unwrap_or(cluster).clone();
        let mut models = self.models.lock();
        let (seed, now) = (models.len() as u64, Timestamp::now());
        act(models.entry(cluster).or_insert_with(|| Cluster::new(self.settings.clone(), seed, now)), now)
    }

    /// `None` where nothing listens.
    pub fn answer(&self, call: &Call) -> Option<Reply> {
        if let Some(answer) = self.outsiders.lock().get(&call.host) {
            return Some(Reply {
                status: 200,
                content_type: "application/json",
                body: answer.as_ref()?.to_string(),
            });
        }
        let request = Request { method: call.method.as_str(), target: &call.target, body: &call.body };
        self.with(&Address::of_host(&call.host)?, |model, now| model.serve(&call.host, &request, now))
    }

    pub fn unsafe_acts(&self) -> Vec<String> {
        let models = self.models.lock();
        let of = |(address, model): (&Address, &Cluster)| -> Vec<_> {
            model.unsafe_acts().iter().map(|act| format!("{}: {act}", address.name)).collect()
        };
        models.iter().flat_map(of).collect()
    }
}

//! What the cluster thinks of each member's server: the one place where components are judged differently.

use std::collections::BTreeMap;

use windlass_runtime::{Object, SignedDuration, Timestamp};
use windlass_tidb_children::Component;
use windlass_tidb_client::{DmWorker, Store, StoreState};

use crate::{
    observe::{Answer, Observed},
    plan::{pass::Pass, status},
    view::{Claim, Pod, Status},
};

/// A store notes its start before the kubelet notes that of its container, but not by this much.
const START_SLACK: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Standing {
    /// PD did not answer.
    #[default]
    Unknown,
    /// It has not joined, or has been removed.
    Absent,
    /// The cluster's good word is about an earlier process, or this one is still loading.
    Starting,
    Serving,
    /// It works, and is handing on its data.
    Leaving,
    Failing,
}

#[derive(Clone, Copy, Default)]
pub struct Registration<'a> {
    pub standing: Standing,
    /// Since when the cluster has thought so, where status keeps that.
    pub since: Option<Timestamp>,
    /// The ID of its PD member or store.
    pub id: Option<u64>,
    /// The name of its PD member, the address of its microservice, or the node ID of its Pump.
    pub name: &'a str,
    pub store: Option<&'a Store>,
    pub worker: Option<&'a DmWorker>,
    /// It is PD's leader, a microservice's primary or TiCDC's owner.
    pub leads: bool,
}

pub fn is_store_of(component: Component, store: &Store) -> bool {
    let is_tiflash = store.labels.get("engine").is_some_and(|engine| engine.starts_with("tiflash"));
    component == if is_tiflash { Component::TiFlash } else { Component::TiKv }
}

/// The address of the live server that an ordinal's claims are labelled with, if that is no address of ours.
/// Such a member would look as if it had been removed.
pub fn address_elsewhere(observed: &Observed, component: Component, ordinal: u32) -> Option<&str> {
    let (servers, names) = (&observed.servers, observed.cluster.names());
    let address = |claim: &Claim| {
        let mut stores = servers
            .stores
            .iter()
            .flat_map(|stores| &stores.all)
            .filter(|store| store.state != StoreState::Tombstone);
        let store =
            claim.identity.store_id.parse().ok().and_then(|id: u64| stores.find(|store| store.id == id));
        let member = claim
            .identity
            .member_id
            .parse()
            .ok()
            .and_then(|id: u64| servers.pd.as_ref()?.members.iter().find(|member| member.id == id));
        store.map(|store| &*store.address).or(member.map(|member| &*member.client_url))
    };
    let claims = observed.components.get(&component)?.claims.get(&ordinal)?;
    // Store IDs recur from one cluster to the next.
    let cluster_id = servers.pd.as_ref()?.cluster_id.to_string();
    let claims = claims.iter().filter(|claim| *claim.identity.cluster_id == cluster_id);
    claims.filter_map(|claim| address(claim)).find(|address| names.ordinal_of(component, address).is_none())
}

/// What PD says of one component's servers, by ordinal.
pub struct Registry<'a, 's> {
    observed: &'a Observed,
    component: Component,
    status: &'s Status,
    /// `None` if PD did not say.
    listed: Option<BTreeMap<u32, Registration<'a>>>,
}

impl<'a, 's> Registry<'a, 's> {
    pub fn new(pass: &Pass<'a>, component: Component, status: &'s Status) -> Self {
        let listed = match component {
            Component::Pd | Component::DmMaster => pd_members(pass, status),
            Component::DmWorker => workers(pass, status),
            Component::TiKv | Component::TiFlash => stores(pass, component, status),
            Component::Tso | Component::Scheduling => microservices(pass, component),
            Component::Pump => pumps(pass),
            _ => None,
        };
        Self { observed: pass.observed, component, status, listed }
    }

    pub fn of(&self, ordinal: u32, pod: Option<&Object<Pod>>, answer: Option<&Answer>) -> Registration<'a> {
        if let Component::TiDb | Component::TiProxy | Component::TiCdc = self.component {
            let stored = pod.and_then(|pod| self.status.tidb.members.get(pod.name()));
            return Registration {
                standing: serving_if(answer.is_some_and(|answer| answer.healthy)),
                since: stored.and_then(|member| Some(member.last_transition_time.as_ref()?.0)),
                leads: answer
                    .and_then(|answer| answer.capture.as_ref())
                    .is_some_and(|capture| capture.is_owner),
                ..Registration::default()
            };
        }
        let Some(listed) = &self.listed else { return Registration::default() };
        let Some(&server) = listed.get(&ordinal) else {
            let is_elsewhere = address_elsewhere(self.observed, self.component, ordinal).is_some();
            let standing = if is_elsewhere { Standing::Unknown } else { Standing::Absent };
            return Registration { standing, ..Registration::default() };
        };
        let is_this_process =
            server.store.is_none_or(|store| has_reported_since(store, pod.and_then(|pod| pod.started)));
        let is_loaded = answer.is_none_or(|answer| answer.healthy);
        match server.standing {
            Standing::Serving | Standing::Leaving if !is_this_process || !is_loaded => {
                Registration { standing: Standing::Starting, ..server }
            }
            _ => server,
        }
    }
}

/// PD calls a store Up for 20 s after it stops, which is longer than a restart takes.
fn has_reported_since(store: &Store, container_start: Option<Timestamp>) -> bool {
    container_start.is_some_and(|start| {
        store.last_heartbeat.is_some_and(|heartbeat| heartbeat > start)
            && store.started.is_none_or(|started| start.duration_since(started) <= START_SLACK)
    })
}

fn serving_if(healthy: bool) -> Standing {
    if healthy { Standing::Serving } else { Standing::Failing }
}

type Listed<'a> = Option<BTreeMap<u32, Registration<'a>>>;

fn pd_members<'a>(pass: &Pass<'a>, status: &Status) -> Listed<'a> {
    let pd = pass.servers.pd.as_ref()?;
    let ours = pd.members.iter().filter_map(|member| {
        let stored = status.pd.members.get(&member.name);
        let server = Registration {
            standing: serving_if(member.healthy),
            since: stored.and_then(|stored| Some(stored.last_transition_time.as_ref()?.0)),
            id: Some(member.id),
            name: &member.name,
            leads: pd.leader == Some(member.id),
            ..Registration::default()
        };
        Some((pass.names.ordinal_of(pass.names.coordinator(), &member.client_url)?, server))
    });
    Some(ours.collect())
}

fn stores<'a>(pass: &Pass<'a>, component: Component, status: &Status) -> Listed<'a> {
    let all = pass.servers.stores.as_ref()?.all.iter();
    let live = all.filter(|store| store.state != StoreState::Tombstone && is_store_of(component, store));
    let ours = live.filter_map(|store| {
        let stored = status::stores(status, component)?.stores.get(&store.id.to_string());
        let server = Registration {
            standing: match store.state {
                StoreState::Offline => Standing::Leaving,
                _ => serving_if(store.state == StoreState::Up),
            },
            since: stored.and_then(|stored| Some(stored.last_transition_time.as_ref()?.0)),
            id: Some(store.id),
            store: Some(store),
            ..Registration::default()
        };
        Some((pass.names.ordinal_of(component, &store.address)?, server))
    });
    Some(ours.collect())
}

fn microservices<'a>(pass: &Pass<'a>, component: Component) -> Listed<'a> {
    let service = pass.servers.services.get(&component)?;
    let ours = service.members.iter().filter_map(|address| {
        let leads = service.primary.as_ref() == Some(address);
        let server =
            Registration { standing: Standing::Serving, name: address, leads, ..Registration::default() };
        Some((pass.names.ordinal_of(component, address)?, server))
    });
    Some(ours.collect())
}

fn pumps<'a>(pass: &Pass<'a>) -> Listed<'a> {
    let live = pass.servers.pumps.as_ref()?.iter().filter(|pump| pump.state != "offline");
    let ours = live.filter_map(|pump| {
        let standing =
            if pump.state == "closing" { Standing::Leaving } else { serving_if(pump.state == "online") };
        let server = Registration { standing, name: &pump.node_id, ..Registration::default() };
        Some((pass.names.ordinal_of(Component::Pump, &pump.host)?, server))
    });
    Some(ours.collect())
}

fn workers<'a>(pass: &Pass<'a>, status: &Status) -> Listed<'a> {
    let ours = pass.servers.workers.as_ref()?.iter().filter_map(|worker| {
        let stored = status.workers.members.get(&worker.name);
        let server = Registration {
            standing: serving_if(!worker.is_offline()),
            since: stored.and_then(|stored| Some(stored.last_transition_time.as_ref()?.0)),
            name: &worker.name,
            worker: Some(worker),
            ..Registration::default()
        };
        Some((pass.names.ordinal_of(Component::DmWorker, &worker.addr)?, server))
    });
    Some(ours.collect())
}

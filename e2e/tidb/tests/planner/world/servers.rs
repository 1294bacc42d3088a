//! PD and TiKV, as far as safety goes. An error is an unsafe act.

use std::collections::{BTreeMap, BTreeSet};

use windlass_runtime::{SignedDuration, Timestamp};
use windlass_tidb_client::{Store, StoreState};

use windlass_tidb_members::{Action, Call};

pub type Unsafe = Result<(), String>;

#[derive(Default)]
pub struct Servers {
    /// By pod.
    pub running: BTreeSet<String>,
    /// The ID and the pod of each PD member.
    pub members: BTreeMap<u64, String>,
    pub leader: Option<u64>,
    pub stores: BTreeMap<u64, Store>,
    pub evicted: BTreeSet<u64>,
    /// The server that each disk is of.
    disks: BTreeMap<String, u64>,
    pub leaders_each: u32,
    /// Leaders ignore evictions.
    pub leaders_are_stuck: bool,
    /// PD answers all but the question of which microservices it has.
    pub fails_to_list_services: bool,
    pub locations: Vec<String>,
    pub ddl_paused: bool,
    /// Everything is meant to stop, as in a suspension.
    pub is_shutting_down: bool,
}

pub fn pod_of(store: &Store) -> &str {
    store.address.split('.').next().unwrap()
}

impl Servers {
    pub fn has_quorum(&self) -> bool {
        self.members.values().filter(|pod| self.running.contains(*pod)).count() > self.members.len() / 2
    }

    pub fn live_stores(&self) -> impl Iterator<Item = &Store> {
        self.stores.values().filter(|store| store.state != StoreState::Tombstone)
    }

    pub fn store_of(&self, pod: &str) -> &Store {
        self.live_stores().find(|store| pod_of(store) == pod).unwrap()
    }

    pub fn start(&mut self, pod: &str, disk: &str, now: Timestamp) {
        self.running.insert(pod.into());
        let (fresh, is_new) = (self.disks.len() as u64 + 1, !self.disks.contains_key(disk));
        if pod.contains("-pd-") && is_new {
            self.disks.insert(disk.into(), fresh);
            self.members.insert(fresh, pod.into());
        } else if pod.contains("-tikv-") {
            let id = *self.disks.entry(disk.into()).or_insert(fresh);
            let store = self.stores.entry(id).or_insert(Store {
                id,
                address: format!("{pod}.db-tikv-peer.ns.svc:20160"),
                labels: BTreeMap::new(),
                state: StoreState::Up,
                leader_count: 0,
                region_count: 4,
                started: None,
                last_heartbeat: None,
            });
            store.started = Some(now);
        }
    }

    pub fn crash(&mut self, pod: &str) {
        self.running.remove(pod);
        self.stores
            .values_mut()
            .filter(|store| pod_of(store) == pod)
            .for_each(|store| store.leader_count = 0);
    }

    pub fn stop(&mut self, pod: &str) -> Unsafe {
        let (had_quorum, was_running) = (self.has_quorum(), self.running.contains(pod));
        let led = self.leader.and_then(|id| self.members.get(&id)).is_some_and(|leader| leader == pod)
            && self.members.len() > 1;
        let store = self.live_stores().find(|store| pod_of(store) == pod).cloned();
        let others: Vec<_> = self.live_stores().filter(|store| pod_of(store) != pod).cloned().collect();
        self.crash(pod);
        let act = match store {
            _ if self.is_shutting_down || !was_running => return Ok(()),
            _ if had_quorum && !self.has_quorum() && self.members.len() > 2 => "cost PD its quorum",
            _ if led => "led PD",
            Some(store) if store.leader_count > 0 && !others.is_empty() && !self.leaders_are_stuck => {
                "led regions"
            }
            Some(_)
                if others
                    .iter()
                    .any(|other| !self.running.contains(pod_of(other)) && other.region_count > 0) =>
            {
                "was not the only store down"
            }
            _ => return Ok(()),
        };
        Err(format!("{pod} was stopped, and {act}"))
    }

    pub fn lose_disk(&self, disk: &str) -> Unsafe {
        let is_live =
            |id: &&u64| self.members.contains_key(id) || self.live_stores().any(|store| store.id == **id);
        self.disks
            .get(disk)
            .filter(is_live)
            .map_or(Ok(()), |id| Err(format!("the disk of live server {id} was deleted")))
    }

    /// Returns whether the call was accepted.
    pub fn serve(&mut self, call: &Call) -> Result<bool, String> {
        let store = |servers: &mut Self, id: &u64, change: &dyn Fn(&mut Store)| {
            servers
                .stores
                .get_mut(id)
                .filter(|store| store.state != StoreState::Tombstone)
                .map(change)
                .is_some()
        };
        match &call.action {
            Action::TransferLeader(name) => {
                self.leader = self.members.iter().find(|(_, pod)| *pod == name).map(|(id, _)| *id)
            }
            Action::DeleteMember(id) => {
                self.members.remove(id);
                if self.leader == Some(*id) || !self.has_quorum() {
                    return Err(format!("member {id} was removed, and led PD or cost it its quorum"));
                }
            }
            Action::DeleteStore(id) => {
                return Ok(store(self, id, &|store| store.state = StoreState::Offline));
            }
            Action::RestoreStore(id) => {
                return Ok(store(self, id, &|store| (store.state, store.region_count) = (StoreState::Up, 4)));
            }
            Action::LabelStore(id, labels) => {
                return Ok(store(self, id, &|store| store.labels.extend(labels.clone())));
            }
            Action::EvictLeaders(id) => _ = self.evicted.insert(*id),
            Action::StopEvicting(id) => _ = self.evicted.remove(id),
            Action::PauseDdl | Action::ResumeDdl => self.ddl_paused = call.action == Action::PauseDdl,
            _ => {}
        }
        Ok(true)
    }

    pub fn tick(&mut self, now: Timestamp) {
        let runs = |id: &u64| self.members.get(id).is_some_and(|pod| self.running.contains(pod));
        self.leader = self
            .leader
            .filter(runs)
            .or_else(|| self.members.keys().copied().find(runs))
            .filter(|_| self.has_quorum());
        let up = self.live_stores().filter(|store| store.state == StoreState::Up).count();
        for store in self.stores.values_mut().filter(|store| store.state != StoreState::Tombstone) {
            let runs = self.running.contains(pod_of(store));
            if runs && store.started < Some(now) {
                store.last_heartbeat = Some(now);
            }
            let silence = now.duration_since(store.last_heartbeat.or(store.started).unwrap());
            if store.state == StoreState::Offline {
                store.region_count -= u32::from(up >= 3 && store.region_count > 0);
                store.state = if store.region_count == 0 { StoreState::Tombstone } else { store.state };
            } else if silence > SignedDuration::from_mins(30) {
                (store.state, store.region_count) = (StoreState::Down, if up >= 3 { 0 } else { 4 });
            } else if silence > SignedDuration::from_secs(20) {
                store.state = StoreState::Disconnected;
            } else {
                (store.state, store.region_count) = (StoreState::Up, 4);
            }
            let (most, pace) = (self.leaders_each.max(9), self.leaders_each.max(9) / 3);
            let sheds = (self.evicted.contains(&store.id) && !self.leaders_are_stuck)
                || store.state != StoreState::Up;
            store.leader_count = if sheds || store.last_heartbeat != Some(now) {
                store.leader_count.saturating_sub(pace)
            } else {
                most.min(store.leader_count + pace)
            };
        }
    }
}

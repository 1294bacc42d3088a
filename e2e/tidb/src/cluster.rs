//! One cluster, and what happens to it: processes start and stop, disks go, time passes.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use crate::captures::Captures;
use crate::launch::pod_of;
use crate::members::Members;
use crate::stores::{State, Stores};
use crate::workers::Workers;
use crate::{Bootstrap, Kind, Launch, Refusal, Settings, UnsafeAct};

/// A process, running or last seen.
pub(crate) struct Server {
    pub launch: Launch,
    pub running: bool,
    pub starts: u32,
    /// Those set through the API of a TiDB or a TiProxy, which a restart forgets.
    pub labels: BTreeMap<String, String>,
    /// Whether PD's etcd has an entry for this TiDB or Pump.
    pub listed: bool,
    /// When this Pump, asked to close, will have gone offline.
    pub closes: Option<Timestamp>,
}

/// Everything that shares one PD, or one group of DM masters. Each call first catches up with `now`, so nothing needs to drive it.
pub struct Cluster {
    pub(crate) settings: Settings,
    pub(crate) members: Members,
    pub(crate) stores: Stores,
    pub(crate) captures: Captures,
    pub(crate) workers: Workers,
    /// What PD advises an autoscaler, in its own format.
    pub autoscaling_plans: Vec<serde_json::Value>,
    /// By pod name.
    pub(crate) servers: BTreeMap<String, Server>,
    /// The pod that leads each microservice.
    pub(crate) primaries: BTreeMap<Kind, String>,
    /// What clients have put in PD's etcd.
    pub(crate) keys: BTreeMap<Vec<u8>, Vec<u8>>,
    pub(crate) ddl_paused: bool,
    pub(crate) record: Vec<UnsafeAct>,
    excused: BTreeSet<String>,
    last_tick: Timestamp,
    random: fastrand::Rng,
}

impl Cluster {
    /// `seed` decides the IDs and who wins elections.
    pub fn new(settings: Settings, seed: u64, now: Timestamp) -> Self {
        assert!(!settings.tick.is_zero(), "a tick must take time");
        Self {
            settings,
            members: Members::default(),
            stores: Stores::default(),
            captures: Captures::default(),
            workers: Workers::default(),
            autoscaling_plans: Vec::new(),
            servers: BTreeMap::new(),
            primaries: BTreeMap::new(),
            keys: BTreeMap::new(),
            ddl_paused: false,
            record: Vec::new(),
            excused: BTreeSet::new(),
            last_tick: now,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// A process starts. Nothing changes if it already runs.
    pub fn start(&mut self, launch: &Launch, now: Timestamp) -> Result<(), Refusal> {
        self.catch_up(now);
        if self.is_running(&launch.host) {
            return Ok(());
        }
        let pod = pod_of(&launch.host);
        let last = self.servers.get(pod);
        let starts = last.map_or(0, |last| last.starts) + 1;
        // Whatever became of its old disk, the server has come back without it.
        if let Some(old) = last.map(|last| last.launch.disk.clone()).filter(|old| *old != launch.disk) {
            self.delete_disk(&old, now);
        }
        self.admit(launch, now)?;
        self.excused.remove(pod);
        let server = Server {
            launch: launch.clone(),
            running: true,
            starts,
            labels: BTreeMap::new(),
            listed: true,
            closes: None,
        };
        self.servers.insert(pod.to_owned(), server);
        Ok(())
    }

    fn admit(&mut self, launch: &Launch, now: Timestamp) -> Result<(), Refusal> {
        match launch.kind {
            Kind::Pd | Kind::DmMaster => return self.admit_pd(launch),
            Kind::TiProxy => {}
            _ if self.members.leader().is_none() => return Err(Refusal::NotYet("PD has no leader".into())),
            Kind::TiKv | Kind::TiFlash => return self.stores.start(launch, &self.settings, now),
            Kind::Tso | Kind::Scheduling => {}
            Kind::DmWorker => self.workers.start(launch),
            _ if !self.stores.are_bootstrapped() => return Err(Refusal::NotYet("there is no TiKV".into())),
            Kind::TiCdc => self.captures.start(&launch.host, &mut self.random),
            Kind::TiDb | Kind::Pump => {}
        }
        Ok(())
    }

    fn admit_pd(&mut self, launch: &Launch) -> Result<(), Refusal> {
        if self.members.has_data(&launch.disk) {
            return self.members.resume(launch);
        }
        let id = self.random.u64(1..);
        if launch.bootstrap == Bootstrap::Join {
            return self.members.join(id, launch);
        }
        if self.members.cluster_id.is_some() {
            self.note(UnsafeAct::SecondCluster { host: launch.host.clone() });
            return Err(Refusal::Fatal("the stand-in does not play a second cluster".into()));
        }
        self.members.found(self.random.u64(1..), id, launch);
        self.stores.replication = launch.replication.clone();
        Ok(())
    }

    /// A process has ended, for whatever reason. Nothing changes if it did not run.
    pub fn stop(&mut self, host: &str, now: Timestamp) {
        self.catch_up(now);
        let Some(server) = self.servers.get_mut(pod_of(host)).filter(|server| server.running) else { return };
        server.running = false;
        server.closes = None;
        let host = &server.launch.host;
        let acts = match server.launch.kind {
            Kind::Pd | Kind::DmMaster => self.members.stop(host),
            Kind::DmWorker => self.workers.stop(host, now + self.settings.election * 3),
            Kind::TiKv | Kind::TiFlash => self.stores.stop(host),
            Kind::TiCdc => self.captures.stop(host),
            _ => Vec::new(),
        };
        if !self.excused.contains(pod_of(host)) {
            self.record.extend(acts);
        }
    }

    /// A process ends through no fault of the controller's. Deleting its disk would still be one.
    pub fn crash(&mut self, host: &str, now: Timestamp) {
        let recorded = self.record.len();
        self.stop(host, now);
        self.record.truncate(recorded);
    }

    /// False also once a Pump has gone offline, and so exited.
    pub fn is_running(&self, host: &str) -> bool {
        self.servers.get(pod_of(host)).is_some_and(|server| server.running)
    }

    pub fn has_data(&self, disk: &str) -> bool {
        self.members.has_data(disk) || self.stores.on_disk(disk).is_some()
    }

    pub fn delete_disk(&mut self, disk: &str, now: Timestamp) {
        self.catch_up(now);
        let member = self.members.on_disk(disk).map(|member| &member.launch);
        let store = self.stores.on_disk(disk).filter(|store| store.state != State::Tombstone);
        if let Some(launch) = member.or(store.map(|store| &store.launch))
            && !self.excused.contains(pod_of(&launch.host))
        {
            self.note(UnsafeAct::DataDeleted { host: launch.host.clone() });
        }
    }

    /// Announces a fault of the test's own: until it next starts, this server may stop and lose its disk.
    ///
    /// It still counts as down, so stopping a second one is recorded.
    pub fn excuse(&mut self, host: &str, now: Timestamp) {
        self.catch_up(now);
        self.excused.insert(pod_of(host).to_owned());
    }

    /// PD loses its evict-leader scheduler.
    pub fn forget_evictions(&mut self, now: Timestamp) {
        self.catch_up(now);
        self.stores.evicting.clear();
    }

    pub fn unsafe_acts(&self) -> &[UnsafeAct] {
        &self.record
    }

    /// For acts that a crash loop would repeat.
    fn note(&mut self, act: UnsafeAct) {
        if !self.record.contains(&act) {
            self.record.push(act);
        }
    }

    /// Plays the ticks up to `now`, skipping those in which nothing can happen.
    pub(crate) fn catch_up(&mut self, now: Timestamp) {
        let tick = self.settings.tick;
        while self.last_tick + tick <= now {
            self.last_tick += tick;
            if !self.tick(self.last_tick) {
                let wake =
                    self.stores.next_deadline(&self.settings, self.last_tick).map_or(now, |due| due.min(now));
                let idle = wake.duration_since(self.last_tick).as_nanos();
                self.last_tick = wake - SignedDuration::from_nanos((idle % tick.as_nanos() as i128) as i64);
            }
        }
        if self.members.leader().is_some() {
            self.stores.hear_heartbeats(&self.settings, now);
        }
    }

    /// Returns whether the next tick may have more to do.
    fn tick(&mut self, now: Timestamp) -> bool {
        let old_leader = self.members.leader().map(|leader| leader.id);
        let mut busy = self.members.tick(now, self.settings.election, &mut self.random);
        if let Some(leader) = self.members.leader() {
            if old_leader != Some(leader.id) {
                self.stores.greet_new_leader(now);
            }
            self.stores.hear_heartbeats(&self.settings, now);
            busy |= self.stores.tick(&self.settings, now);
            busy |= self.captures.tick(self.settings.tables);
            busy |= self.workers.tick(self.settings.sources, now);
            self.elect_primaries();
        }
        for server in self.servers.values_mut().filter(|server| server.running) {
            busy |= server.closes.is_some();
            server.running = server.closes.is_none_or(|closes| now < closes);
        }
        busy
    }

    fn elect_primaries(&mut self) {
        self.primaries.retain(|_, pod| self.servers[pod].running);
        for (pod, server) in &self.servers {
            if server.running && matches!(server.launch.kind, Kind::Tso | Kind::Scheduling) {
                self.primaries.entry(server.launch.kind).or_insert_with(|| pod.clone());
            }
        }
    }
}

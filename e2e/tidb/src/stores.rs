//! Stores as PD knows them: their states, and the regions and leaders that it moves between them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};

use crate::{Kind, Launch, Refusal, Replication, Settings, UnsafeAct};

const SAVE_PERIOD: SignedDuration = SignedDuration::from_mins(5);

/// The numbers are those on the wire.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Up = 0,
    Offline = 1,
    Tombstone = 2,
}

pub(crate) struct Store {
    pub id: u64,
    pub launch: Launch,
    pub state: State,
    pub labels: BTreeMap<String, String>,
    pub running: bool,
    pub started: Timestamp,
    /// The epoch until the first, so a new store is `Down` for a moment, as in PD.
    pub heartbeat: Timestamp,
    /// The heartbeat that PD last wrote down, and all that its next leader will know of.
    saved_heartbeat: Timestamp,
    /// Whether it has sent a heartbeat since it started.
    rejoined: bool,
    pub leaders: u32,
    pub regions: u32,
}

impl Store {
    pub fn state_name(&self, settings: &Settings, now: Timestamp) -> &'static str {
        match self.state {
            State::Tombstone => "Tombstone",
            State::Offline => "Offline",
            State::Up if now > self.heartbeat + settings.down_after => "Down",
            State::Up if now > self.heartbeat + settings.disconnect_after => "Disconnected",
            State::Up => "Up",
        }
    }

    /// A store that has started takes a moment to rejoin its regions.
    pub fn serves(&self) -> bool {
        self.running && self.rejoined
    }

    fn votes(&self) -> bool {
        self.launch.kind == Kind::TiKv && self.regions > 0
    }

    fn accepts_regions(&self) -> bool {
        self.launch.kind == Kind::TiKv && self.state == State::Up && self.serves()
    }
}

/// Why PD will not change a store's state.
pub(crate) enum Denial {
    NotFound,
    Removed,
    NotEnough { left: usize },
    NoStoreForLeaders,
}

#[derive(Default)]
pub(crate) struct Stores {
    pub all: Vec<Store>,
    /// The stores in the evict-leader scheduler, which exists only while there are some.
    pub evicting: BTreeSet<u64>,
    pub replication: Replication,
    leader_since: Timestamp,
}

impl Stores {
    pub fn are_bootstrapped(&self) -> bool {
        !self.all.is_empty()
    }

    pub fn by_id(&mut self, id: u64) -> Option<&mut Store> {
        self.all.iter_mut().find(|store| store.id == id)
    }

    pub fn on_disk(&self, disk: &str) -> Option<&Store> {
        self.all.iter().find(|store| store.launch.disk == disk)
    }

    pub fn running_on(&self, host: &str) -> Option<&Store> {
        self.all.iter().find(|store| store.running && store.launch.host == host)
    }

    pub fn start(&mut self, launch: &Launch, settings: &Settings, now: Timestamp) -> Result<(), Refusal> {
        let known = self.on_disk(&launch.disk).map(|store| store.id);
        let rival = |store: &&Store| store.state != State::Tombstone && Some(store.id) != known;
        if let Some(rival) = self.all.iter().filter(rival).find(|store| store.launch.host == launch.host) {
            return Err(Refusal::Fatal(format!(
                "duplicated store address: already registered by {}",
                rival.id
            )));
        }
        let id = match known {
            Some(id) => id,
            None => self.register(launch, settings)?,
        };
        let store = self.by_id(id).filter(|store| store.state != State::Tombstone);
        let store = store.ok_or_else(|| Refusal::Fatal("store is tombstone".into()))?;
        store.labels.extend(launch.labels.clone());
        (store.launch, store.running, store.started, store.rejoined) = (launch.clone(), true, now, false);
        Ok(())
    }

    fn register(&mut self, launch: &Launch, settings: &Settings) -> Result<u64, Refusal> {
        let (first, columnar) = (!self.are_bootstrapped(), launch.kind == Kind::TiFlash);
        if first && columnar {
            return Err(Refusal::NotYet("no TiKV has bootstrapped the cluster".into()));
        }
        // Far from any ordinal, so that the two cannot be confused unnoticed.
        let id = 1001 + 3 * self.all.len() as u64;
        self.all.push(Store {
            id,
            launch: launch.clone(),
            state: State::Up,
            labels: columnar.then(|| ("engine".to_owned(), "tiflash".to_owned())).into_iter().collect(),
            running: false,
            started: Timestamp::UNIX_EPOCH,
            heartbeat: Timestamp::UNIX_EPOCH,
            saved_heartbeat: Timestamp::UNIX_EPOCH,
            rejoined: false,
            leaders: if first { settings.regions } else { 0 },
            regions: if first || columnar { settings.regions } else { 0 },
        });
        Ok(id)
    }

    pub fn stop(&mut self, host: &str) -> Vec<UnsafeAct> {
        let Some(index) = self.all.iter().position(|store| store.running && store.launch.host == host) else {
            return Vec::new();
        };
        let served = self.all[index].serves() && self.all[index].votes();
        self.all[index].running = false;

        let voters = || self.all.iter().filter(|store| store.votes());
        let copies = voters().count().min(self.replication.max_replicas as usize);
        let absent = voters().filter(|store| !store.serves()).count();
        let mut acts = Vec::new();
        if served && copies >= 3 && absent >= copies.div_ceil(2) {
            acts.push(UnsafeAct::StoresLost { host: host.to_owned() });
        }
        let leaders = self.all[index].leaders;
        if served && leaders > 0 && copies > 1 && voters().any(Store::accepts_regions) {
            acts.push(UnsafeAct::LeadingStoreStopped { host: host.to_owned(), leaders });
        }
        acts
    }

    pub fn retire(&mut self, id: u64) -> Result<(), Denial> {
        // PD counts every store that nobody has asked it to remove: the dead ones, and TiFlash's too.
        let others: Vec<_> = self
            .all
            .iter()
            .filter(|store| store.state == State::Up && store.id != id)
            .map(|store| store.id)
            .collect();
        let too_few = others.len() < self.replication.max_replicas as usize;
        let all_evicting = others.iter().all(|other| self.evicting.contains(other));
        let store = self.by_id(id).ok_or(Denial::NotFound)?;
        match store.state {
            State::Tombstone => return Err(Denial::Removed),
            State::Up if too_few => return Err(Denial::NotEnough { left: others.len() }),
            State::Up if all_evicting => return Err(Denial::NoStoreForLeaders),
            State::Up | State::Offline => store.state = State::Offline,
        }
        Ok(())
    }

    pub fn restore(&mut self, id: u64) -> Result<(), Denial> {
        let store = self.by_id(id).ok_or(Denial::NotFound)?;
        if store.state == State::Tombstone {
            return Err(Denial::Removed);
        }
        store.state = State::Up;
        Ok(())
    }

    pub fn hear_heartbeats(&mut self, settings: &Settings, now: Timestamp) {
        let period = settings.heartbeat.as_nanos().max(1) as i128;
        for store in self.all.iter_mut().filter(|store| store.running && store.state != State::Tombstone) {
            let uptime = now.duration_since(store.started).as_nanos();
            let latest = now - SignedDuration::from_nanos((uptime % period) as i64);
            if uptime >= period && latest > self.leader_since {
                (store.heartbeat, store.rejoined) = (latest, true);
                if latest > store.saved_heartbeat + SAVE_PERIOD {
                    store.saved_heartbeat = latest;
                }
            }
        }
    }

    /// Healthy stores may look `Disconnected` to a new leader of PD, until it hears from them.
    pub fn greet_new_leader(&mut self, now: Timestamp) {
        self.leader_since = now;
        for store in &mut self.all {
            store.heartbeat = store.saved_heartbeat;
        }
    }

    /// When time alone will next give PD something to do.
    pub fn next_deadline(&self, settings: &Settings, now: Timestamp) -> Option<Timestamp> {
        let deadline = |store: &Store| match store.running {
            true => store.started.max(self.leader_since) + settings.heartbeat,
            false => store.heartbeat + settings.down_after,
        };
        self.all.iter().map(deadline).filter(|deadline| *deadline >= now).min()
    }

    /// One round of PD's scheduling. Returns whether anything changed.
    pub fn tick(&mut self, settings: &Settings, now: Timestamp) -> bool {
        let mut changed = false;
        for store in self.all.iter_mut().filter(|store| store.state == State::Offline) {
            if store.regions == 0 {
                store.state = State::Tombstone;
                changed = true;
            } else if store.launch.kind == Kind::TiFlash {
                store.regions = store.regions.saturating_sub(settings.regions_per_tick);
                changed = true;
            }
        }
        for _ in 0..settings.leaders_per_tick {
            changed |= self.move_leader().is_some();
        }
        for _ in 0..settings.regions_per_tick {
            changed |= self.move_region(settings, now).is_some();
        }
        changed
    }

    fn move_leader(&mut self) -> Option<()> {
        let may_lead = |store: &Store| store.accepts_regions() && !self.evicting.contains(&store.id);
        let to =
            self.least(|store| may_lead(store) && store.leaders < store.regions, |store| store.leaders)?;
        let from = self
            .most(|store| !may_lead(store) && store.leaders > 0, |store| store.leaders)
            .or_else(|| self.most(|store| store.leaders > self.all[to].leaders + 1, |store| store.leaders))?;
        self.all[from].leaders -= 1;
        self.all[to].leaders += 1;
        Some(())
    }

    /// A store holds at most one copy of a region, so copies leave a store only while another lacks some.
    fn move_region(&mut self, settings: &Settings, now: Timestamp) -> Option<()> {
        let to = self.least(
            |store| store.accepts_regions() && store.regions < settings.regions,
            |store| store.regions,
        )?;
        let copies: u32 = self.all.iter().filter(|store| store.votes()).map(|store| store.regions).sum();
        if copies >= settings.regions * self.replication.max_replicas {
            let can_give = |store: &Store| store.votes() && store.regions > store.leaders;
            let leaving = |store: &Store| {
                store.state == State::Offline || (!store.running && store.state_name(settings, now) == "Down")
            };
            let crowded = |store: &Store| store.serves() && store.regions > self.all[to].regions + 1;
            let from = self
                .most(|store| can_give(store) && leaving(store), |store| store.regions)
                .or_else(|| self.most(|store| can_give(store) && crowded(store), |store| store.regions))?;
            self.all[from].regions -= 1;
        }
        self.all[to].regions += 1;
        Some(())
    }

    fn least(&self, among: impl Fn(&Store) -> bool, by: fn(&Store) -> u32) -> Option<usize> {
        (0..self.all.len()).filter(|index| among(&self.all[*index])).min_by_key(|index| by(&self.all[*index]))
    }

    fn most(&self, among: impl Fn(&Store) -> bool, by: fn(&Store) -> u32) -> Option<usize> {
        (0..self.all.len()).filter(|index| among(&self.all[*index])).max_by_key(|index| by(&self.all[*index]))
    }
}

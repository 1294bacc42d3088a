//! Observes a BackupSchedule, and ties that to the runtime.

use std::{collections::HashSet, convert::Infallible, sync::Arc};

use parking_lot::Mutex;
use windlass_api::tidb::CompactBackup;
use windlass_backup_protocol::keys::label;
use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Index, Key, Object, ObjectRef, Plan, Queue, Reader, Runtime,
    Sketch, Timestamp, Undecodable,
};

use super::{
    Family, Observed, Peer, Schedule, children, metrics::Metrics, named_by_labels, needs_server_time,
    snapshots::Timetable, view::Child,
};
use crate::{
    Settings,
    caches::Caches,
    view::{BackupView, Whole},
};

pub fn start(runtime: &Runtime, caches: &Caches, settings: &Settings) {
    if !runtime.runs(super::NAME) {
        return;
    }
    let schedules: Cache<Schedule> = runtime.watch().selected().confirmed_on_takeover().start();
    let groups = schedules.index(|schedule| terms(schedule.key(), schedule.group()));
    runtime.run_with(&schedules, |queue| {
        let waker = Waker { schedules: schedules.clone(), groups, queue };
        waker.follow(caches);
        Schedules {
            backups: caches.backups.index(|backup| terms(backup.key(), backup.schedule.as_deref())),
            compactions: caches.compactions.index(|it| terms(it.key(), named_by_labels(&it.metadata))),
            caches: caches.clone(),
            reader: runtime.reader(),
            waker,
            stuck: Mutex::default(),
            metrics: Metrics::new(runtime),
            settings: settings.clone(),
        }
    });
}

/// A name in the namespace of `key`.
fn beside(key: &Key, name: &str) -> Key {
    Key { namespace: key.namespace.clone(), name: name.into() }
}

fn terms(key: &Key, name: Option<&str>) -> Vec<String> {
    Vec::from_iter(name.map(|name| beside(key, name).to_string()))
}

#[derive(Clone)]
struct Waker {
    schedules: Cache<Schedule>,
    groups: Index<Schedule>,
    queue: Queue,
}

impl Waker {
    fn follow(&self, caches: &Caches) {
        let waker = self.clone();
        caches.backups.on_change(move |change| {
            let running_for = |side: &Option<Child>| {
                let running = side.as_ref().filter(|backup| backup.outcome.is_none() && !backup.terminating);
                running.map(|backup| (backup.owner.clone(), backup.schedule.clone()))
            };
            let concerns_group = running_for(&change.old) != running_for(&change.new);
            let owners = change.sides().filter_map(|backup| backup.schedule.as_deref());
            for name in owners.chain(change.key.name.strip_prefix("log-")) {
                let schedule = beside(&change.key, name);
                if concerns_group {
                    waker.wake_peers_of(&schedule);
                }
                waker.queue.add(schedule);
            }
        });
        let queue = self.queue.clone();
        caches.compactions.on_change(move |change| {
            let owners = change.sides().filter_map(|compaction| named_by_labels(&compaction.metadata));
            owners.for_each(|name| queue.add(beside(&change.key, name)));
        });
        let waker = self.clone();
        self.schedules.on_change(move |change| {
            change
                .sides()
                .flat_map(|schedule| waker.peers(schedule))
                .for_each(|peer| waker.queue.add(peer.key()));
        });
    }

    fn peers(&self, schedule: &Object<Schedule>) -> Vec<Arc<Object<Schedule>>> {
        let group = terms(schedule.key(), schedule.group());
        group
            .iter()
            .flat_map(|group| self.groups.get(group))
            .filter(|peer| peer.key() != schedule.key())
            .collect()
    }

    fn wake_peers_of(&self, schedule: &Key) {
        self.schedules
            .get(schedule)
            .iter()
            .flat_map(|it| self.peers(it))
            .for_each(|peer| self.queue.add(peer.key()));
    }
}

struct Schedules {
    caches: Caches,
    /// By the schedule whose labels they have.
    backups: Index<BackupView>,
    compactions: Index<Whole<CompactBackup>>,
    reader: Reader,
    waker: Waker,
    /// The schedules in whose last pass a write failed.
    stuck: Mutex<HashSet<Key>>,
    metrics: Metrics,
    settings: Settings,
}

impl Schedules {
    fn family(&self, schedule: Arc<Object<Schedule>>) -> Family {
        Family { labelled: self.backups.get(&schedule.key().to_string()), schedule }
    }

    fn peers(&self, schedule: &Object<Schedule>) -> Vec<Peer> {
        let peer = |peer: Arc<Object<Schedule>>| Peer {
            is_stuck: self.stuck.lock().contains(peer.key()),
            family: self.family(peer),
        };
        self.waker.peers(schedule).into_iter().map(peer).collect()
    }

    fn unreadable(&self, schedule: &Key) -> Option<ObjectRef> {
        let all = self.caches.backups.undecodable();
        let named = |bad: &&Arc<Undecodable>| {
            bad.labels.get(label::SCHEDULE).is_some_and(|name| beside(&bad.id.key, name) == *schedule)
        };
        all.iter().find(named).map(|bad| bad.id.clone())
    }
}

impl Controller for Schedules {
    const NAME: &str = super::NAME;
    /// A group lets one snapshot run at a time, and no precondition spans its schedules.
    const SERIAL: bool = true;

    type Subject = Schedule;
    type Observed = Observed;
    type Call = Infallible;
    type Error = Infallible;

    async fn observe(&self, schedule: Arc<Object<Schedule>>) -> Result<Observed, Infallible> {
        let (key, family, now) = (schedule.key(), self.family(schedule.clone()), Timestamp::now());
        let timetable = Timetable::of(&family, now);
        let last_job = timetable.last().map(|last| beside(key, &format!("backup-{}", last.name())));
        let mut observed = Observed {
            log: self.caches.backups.get(beside(key, &children::log_name(&key.name))),
            compactions: self.compactions.get(&key.to_string()),
            last_job: last_job.and_then(|job| self.caches.jobs.get(job)),
            unreadable: self.unreadable(key),
            peers: (schedule.group().is_none() || timetable.is_due(&self.settings, now))
                .then(|| self.peers(&schedule)),
            server_time: None,
            family,
        };
        if needs_server_time(&observed, &self.settings, now) {
            observed.server_time = Some(self.reader.server_time().await.map_err(|error| error.to_string()));
        }
        Ok(observed)
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        super::plan(observed, &self.settings, now)
    }

    async fn forecast(&self, schedule: Arc<Object<Schedule>>, _: &Sketch) -> anyhow::Result<Forecast> {
        Ok(super::forecast(&self.observe(schedule).await?, &self.settings, Timestamp::now()))
    }

    fn planned(&self, observed: &Observed, _: &Plan) {
        self.stuck.lock().remove(observed.family.schedule.key());
        self.metrics.record(observed);
    }

    async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
        match *call {}
    }

    fn write_failed(&self, subject: &Key, _verb: &str, _: &ObjectRef, _: &ApiError) {
        if self.stuck.lock().insert(subject.clone()) {
            self.waker.wake_peers_of(subject);
        }
    }

    fn forget(&self, subject: &Key) {
        self.stuck.lock().remove(subject);
        self.metrics.forget(subject);
    }
}

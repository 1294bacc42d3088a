//! An API server in memory, with schedules in it. The test plays the other controllers and the Jobs.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use windlass_api::tidb::{BackupScheduleStatus, CompactBackup};
use windlass_backup_protocol::{Tso, in_seconds};
use windlass_runtime::{Object, Plan, View, Wait, Write};

use crate::{
    Settings,
    schedule::{self, Family, Observed, Peer, Schedule},
    view::{BackupView, Job, Whole},
};

pub const START: &str = "2030-01-01T00:00:00Z";
const DEFAULTS: &str = "schedule: '@hourly'\nbackupTemplate: {br: {cluster: db}, s3: {provider: aws, bucket: vault, prefix: snap}}";

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

pub fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

pub fn at_hour(hour: i64) -> Timestamp {
    START.parse::<Timestamp>().unwrap() + minutes(60 * hour)
}

pub fn tso(time: Timestamp) -> String {
    Tso::at(time).to_string()
}

/// The snapshot of the schedule `s` for this hour.
pub fn name(hour: i64) -> String {
    format!("s-{}", at_hour(hour).strftime("%Y-%m-%dt%H-%M-%S"))
}

/// The objects of one kind, each with its view.
pub struct Shelf<V>(BTreeMap<String, (Value, Arc<Object<V>>)>);

impl<V: View> Shelf<V> {
    pub fn json(&self, name: &str) -> &Value {
        &self.0[name].0
    }

    pub fn get(&self, name: &str) -> Option<Arc<Object<V>>> {
        self.0.get(name).map(|(_, view)| view.clone())
    }

    pub fn all(&self) -> Vec<Arc<Object<V>>> {
        self.0.values().map(|(_, view)| view.clone()).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.0.keys().cloned().collect()
    }

    pub fn add(&mut self, mut object: Value, now: Timestamp) {
        let name = object["metadata"]["name"].as_str().unwrap().to_owned();
        let metadata =
            json!({"namespace": "ns", "uid": format!("{name}@{now}"), "creationTimestamp": in_seconds(now)});
        json_patch::merge(&mut object["metadata"], &metadata);
        assert!(self.get(&name).is_none(), "{name} exists");
        self.put(&name, object, 1);
    }

    pub fn patch(&mut self, name: &str, patch: Value) {
        let (mut object, view) = self.0.remove(name).unwrap();
        json_patch::merge(&mut object, &patch);
        self.put(name, object, view.version + 1);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name).unwrap();
    }

    fn put(&mut self, name: &str, mut object: Value, version: u64) {
        object["metadata"]["resourceVersion"] = json!(version.to_string());
        let view = Arc::new(Object::from_json(&object).unwrap());
        self.0.insert(name.into(), (object, view));
    }

    fn apply(&mut self, write: &Write, now: Timestamp) {
        let name = &*write.target().key.name;
        let version = self.get(name).map(|view| view.version);
        match write {
            Write::Create { object, .. } => self.add(object.clone(), now),
            Write::Patch(patch) => {
                assert_eq!(patch.precondition(), version, "{write}");
                self.patch(name, patch.body.clone());
            }
            Write::Delete { target, version: needed, .. } => {
                assert!(target.kind.name() == "Job" || *needed == version, "{write} has no precondition");
                self.remove(name);
            }
            other => panic!("unexpected: {other}"),
        }
    }
}

pub struct World {
    pub schedules: Shelf<Schedule>,
    pub backups: Shelf<BackupView>,
    pub compactions: Shelf<Whole<CompactBackup>>,
    pub jobs: Shelf<Job>,
    /// The true time, which the API server and the cluster keep.
    pub now: Timestamp,
    /// How far the controller's clock is ahead of that.
    pub skew: SignedDuration,
    pub settings: Settings,
    /// A schedule whose creates are refused.
    pub stuck: Option<&'static str>,
    pub writes: Vec<String>,
    pub events: Vec<String>,
    plans: BTreeMap<String, Plan>,
}

impl World {
    /// With the hourly schedule `s`, changed by `parts`.
    pub fn unsettled(parts: &[&str]) -> Self {
        let mut world = Self {
            schedules: Shelf(BTreeMap::new()),
            backups: Shelf(BTreeMap::new()),
            compactions: Shelf(BTreeMap::new()),
            jobs: Shelf(BTreeMap::new()),
            now: at_hour(0),
            skew: SignedDuration::ZERO,
            settings: Settings::default(),
            stuck: None,
            writes: Vec::new(),
            events: Vec::new(),
            plans: BTreeMap::new(),
        };
        world.add_schedule("s", parts);
        world
    }

    pub fn with(parts: &[&str]) -> Self {
        let mut world = Self::unsettled(parts);
        world.settle();
        world
    }

    pub fn add_schedule(&mut self, name: &str, parts: &[&str]) {
        let mut spec = yaml(DEFAULTS);
        parts.iter().for_each(|part| json_patch::merge(&mut spec, &yaml(part)));
        self.schedules.add(json!({"metadata": {"name": name}, "spec": spec}), self.now);
    }

    pub fn observe(&self, name: &str) -> Observed {
        let family = |schedule: Arc<Object<Schedule>>| {
            let labelled =
                self.backups.all().into_iter().filter(|it| it.schedule.as_deref() == Some(schedule.name()));
            Family { labelled: labelled.collect(), schedule }
        };
        let own = self.schedules.get(name).unwrap();
        let is_peer = |other: &Arc<Object<Schedule>>| {
            other.name() != name && own.group().is_some() && other.group() == own.group()
        };
        let peers = self.schedules.all().into_iter().filter(is_peer);
        let peers =
            peers.map(|peer| Peer { is_stuck: self.stuck == Some(peer.name()), family: family(peer) });
        Observed {
            peers: Some(peers.collect()),
            log: self.backups.get(&format!("log-{name}")),
            compactions: self.compactions.all(),
            last_job: own.status.as_ref().and_then(|it| self.jobs.get(&format!("backup-{}", it.last_backup))),
            unreadable: None,
            server_time: Some(Ok(self.now)),
            family: family(own),
        }
    }

    pub fn plan(&self, observed: &Observed) -> Plan {
        schedule::plan(observed, &self.settings, self.now + self.skew)
    }

    /// One pass, killed after `limit` writes. Returns how many it made.
    pub fn pass(&mut self, name: &str, limit: usize) -> usize {
        let plan = self.plan(&self.observe(name));
        let is_refused = |write: &&Write| self.stuck == Some(name) && matches!(write, Write::Create { .. });
        let writes = Vec::from_iter(plan.writes().filter(|write| !is_refused(write)).take(limit));
        for write in &writes {
            self.writes.push(write.to_string());
            match write.target().kind.name() {
                "Backup" => self.backups.apply(write, self.now),
                "CompactBackup" => self.compactions.apply(write, self.now),
                "Job" => self.jobs.apply(write, self.now),
                _ => self.schedules.apply(write, self.now),
            }
        }
        let count = writes.len();
        self.events.extend(plan.events().map(ToString::to_string));
        if self.schedules.get(name).unwrap().stored_wait(schedule::NAME) != plan.waiting.as_ref() {
            let key = format!("{}{}", Wait::ANNOTATION_PREFIX, schedule::NAME);
            let text = plan.waiting.as_ref().map(|wait| json!(wait).to_string());
            self.schedules.patch(name, json!({"metadata": {"annotations": {key: text}}}));
        }
        self.plans.insert(name.into(), plan);
        count
    }

    /// Makes passes until none writes. Each is killed after its first write.
    pub fn settle(&mut self) -> &mut Self {
        for _ in 0..100 {
            if self.schedules.names().iter().map(|name| self.pass(name, 1)).sum::<usize>() == 0 {
                return self;
            }
        }
        panic!("it does not stop writing: {:?}", self.writes.last());
    }

    pub fn after(&mut self, count: i64) -> &mut Self {
        self.now += minutes(count);
        self.settle()
    }

    pub fn edit(&mut self, spec: &str) -> &mut Self {
        self.schedules.patch("s", json!({"spec": yaml(spec)}));
        self.settle()
    }

    pub fn running(&self) -> Vec<String> {
        let is_running =
            |it: &Arc<Object<BackupView>>| it.outcome.is_none() && it.name() != "log-s" && !it.terminating;
        self.backups.all().into_iter().filter(is_running).map(|it| it.name().into()).collect()
    }

    /// As a Job would, and with no pass after it.
    pub fn report(&mut self, name: &str, phase: &str) {
        let commit = (phase == "Complete").then(|| tso(self.now));
        let conditions = json!([{"type": phase, "status": "True"}]);
        let status = json!({"phase": phase, "conditions": conditions, "commitTs": commit, "timeCompleted": in_seconds(self.now)});
        self.backups.patch(name, json!({"status": status}));
    }

    pub fn end(&mut self, phase: &str) -> &mut Self {
        self.running().iter().for_each(|name| self.report(name, phase));
        self.settle()
    }

    /// An hour for each letter: its snapshot is Complete, Failed or Invalid. A `+` moves the checkpoint to now.
    pub fn play(&mut self, story: &str) -> &mut Self {
        for letter in story.chars() {
            match letter {
                'C' => self.after(60).end("Complete"),
                'F' => self.after(60).end("Failed"),
                'I' => self.after(60).end("Invalid"),
                _ => self.checkpoint().settle(),
            };
        }
        self
    }

    pub fn checkpoint(&mut self) -> &mut Self {
        let start = tso(self.backups.get("log-s").unwrap().created);
        let status = json!({"phase": "Running", "commitTs": start, "logCheckpointTs": tso(self.now)});
        self.backups.patch("log-s", json!({"status": status}));
        self
    }

    pub fn terminate(&mut self, name: &str) -> &mut Self {
        self.backups.patch(name, json!({"metadata": {"deletionTimestamp": START}}));
        self.settle()
    }

    /// The hours in which the snapshots that are left were created.
    pub fn hours(&self) -> Vec<i64> {
        let snapshots = self.backups.all().into_iter().filter(|it| it.name() != "log-s");
        snapshots.map(|it| it.created.duration_since(at_hour(0)).as_hours()).collect()
    }

    pub fn truncated_until(&self) -> Option<Timestamp> {
        Tso::stored(self.backups.json("log-s")["spec"]["logTruncateUntil"].as_str()?).map(Tso::time)
    }

    pub fn status(&self) -> BackupScheduleStatus {
        self.schedules.get("s").unwrap().status.clone().unwrap_or_default()
    }

    pub fn wait_of(&self, name: &str) -> String {
        self.plans[name].waiting.as_ref().map(ToString::to_string).unwrap_or_default()
    }

    pub fn wait(&self) -> &str {
        self.plans["s"].waiting.as_ref().map_or("", |wait| &wait.reason)
    }

    pub fn recheck(&self) -> Option<Timestamp> {
        self.plans["s"].recheck
    }
}

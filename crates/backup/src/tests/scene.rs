//! One resource, its Jobs and what surrounds them. The test plays the Jobs' part.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use windlass_api::tidb::{Backup, BackupStatus, JobStatus};
use windlass_backup_protocol::{LogCommand, LogStatus, Phase, Stages};
use windlass_runtime::{Key, Kind, Object, ObjectRef, Plan, Timestamp, View, Write};

use crate::{
    Settings,
    backup::{self, Neighbours, TaskState},
    compaction,
    launch::{Refusal, Supplies, Surroundings},
    restore,
};

pub struct Scene {
    pub object: Value,
    pub jobs: BTreeMap<String, Value>,
    pub claims: Vec<Value>,
    pub cluster: Option<Value>,
    pub supplies: Supplies,
    pub task: TaskState,
    pub neighbours: Neighbours,
    pub gc_is_off: bool,
    /// What the API server says to a new Job.
    pub quota: Option<&'static str>,
    pub now: Timestamp,
    /// The names of the Jobs that were created, in order.
    pub launched: Vec<String>,
    pub events: Vec<String>,
    last: Plan,
    refusal: Option<Refusal>,
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

pub fn another() -> Option<ObjectRef> {
    Some(ObjectRef { kind: Kind::of::<Backup>(), key: Key::namespaced("ns", "other"), uid: "o".into() })
}

fn view<V: View>(object: &Value) -> Arc<Object<V>> {
    Arc::new(Object::from_json(object).unwrap())
}

impl Scene {
    /// The spec is its `parts`, one after the other.
    pub fn of(kind: &str, parts: &[&str]) -> Self {
        let metadata = json!({"namespace": "ns", "name": "n", "uid": "u", "resourceVersion": "1"});
        let cluster = yaml(
            "metadata: {namespace: ns, name: db}\nspec: {version: v8.5.3, tikv: {replicas: 3}}\n\
             status: {conditions: [{type: Ready, status: 'True'}]}",
        );
        let secrets = [("keys", vec!["access_key", "secret_key"]), ("sql", vec!["password"])];
        let secrets = secrets.map(|(name, keys)| (name.into(), keys.into_iter().map(Into::into).collect()));
        Self {
            object: json!({"kind": kind, "metadata": metadata, "spec": yaml(&parts.join("\n"))}),
            jobs: BTreeMap::new(),
            claims: Vec::new(),
            cluster: Some(cluster),
            supplies: Supplies { secrets: secrets.into(), claim: None },
            task: TaskState::Absent,
            neighbours: Neighbours::default(),
            gc_is_off: false,
            quota: None,
            now: "2030-01-01T00:00:00.5Z".parse().unwrap(),
            launched: Vec::new(),
            events: Vec::new(),
            last: Plan::new(),
            refusal: None,
        }
    }

    pub fn backup(parts: &[&str]) -> Self {
        Self::of("Backup", parts)
    }

    fn plan(&self) -> Plan {
        let around = Surroundings {
            jobs: self.jobs.iter().map(|(name, job)| (name.clone(), view(job))).collect(),
            cluster: self.cluster.as_ref().map(view),
            supplies: self.supplies.clone(),
            refusal: self.refusal.clone(),
            ..Default::default()
        };
        let (object, settings) = (&self.object, &Settings::default());
        match object["kind"].as_str().unwrap() {
            "Backup" => {
                let (task, neighbours) = (self.task.clone(), self.neighbours.clone());
                backup::plan(
                    &backup::Observed { backup: view(object), around, task, neighbours },
                    settings,
                    self.now,
                )
            }
            "Restore" => restore::plan(
                &restore::Observed { restore: view(object), around, gc_is_off: self.gc_is_off },
                settings,
                self.now,
            ),
            _ => compaction::plan(
                &compaction::Observed { compaction: view(object), around },
                settings,
                self.now,
            ),
        }
    }

    /// Makes passes until one changes nothing. Each is cut short after its first write, as by a kill.
    pub fn settle(&mut self) -> &mut Self {
        for _ in 0..20 {
            self.last = self.plan();
            self.events.extend(self.last.events().map(ToString::to_string));
            let first = self.last.writes().next().cloned();
            if !first.is_some_and(|write| self.apply(write)) {
                return self;
            }
        }
        panic!("it does not stop writing: {}", self.last);
    }

    /// Returns whether the next pass would see anything new.
    fn apply(&mut self, write: Write) -> bool {
        match write {
            Write::Patch(patch) => {
                assert!(patch.precondition().is_some(), "the Job writes this object too");
                json_patch::merge(&mut self.object, &patch.body);
            }
            Write::Create { object, .. } if object["kind"] == "PersistentVolumeClaim" => {
                self.supplies.claim =
                    serde_json::from_value(object["spec"]["resources"]["requests"]["storage"].clone()).ok();
                self.claims.push(object);
            }
            Write::Create { target, mut object } => {
                let refusal =
                    self.quota.map(|message| Refusal { target, message: message.into(), at: self.now });
                let earlier = std::mem::replace(&mut self.refusal, refusal);
                if self.quota.is_some() {
                    return earlier.is_none_or(|earlier| earlier.at != self.now);
                }
                let name = object["metadata"]["name"].as_str().unwrap().to_owned();
                self.launched.push(name.clone());
                object["status"] = json!({"active": 1, "ready": 1});
                assert!(self.jobs.insert(name, object).is_none());
            }
            Write::Delete { target, .. } => _ = self.jobs.remove(&*target.key.name).unwrap(),
            other => panic!("unexpected: {other}"),
        }
        true
    }

    pub fn after(&mut self, seconds: u64) -> &mut Self {
        self.now += Duration::from_secs(seconds);
        self.settle()
    }

    pub fn edit(&mut self, patch: &str) -> &mut Self {
        json_patch::merge(&mut self.object, &yaml(patch));
        self.settle()
    }

    pub fn delete(&mut self) -> &mut Self {
        self.edit("metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}")
    }

    pub fn is_protected(&self) -> bool {
        self.object["metadata"]["finalizers"].as_array().is_some_and(|all| !all.is_empty())
    }

    pub fn end_job(&mut self, name: &str, ending: &str) -> &mut Self {
        let condition = json!({"type": ending, "status": "True", "reason": "BackoffLimitExceeded", "lastTransitionTime": self.now});
        self.jobs.get_mut(name).unwrap()["status"] = json!({"conditions": [condition]});
        self.settle()
    }

    pub fn status<S: DeserializeOwned + Default>(&self) -> S {
        serde_json::from_value::<Option<S>>(self.object["status"].clone()).unwrap().unwrap_or_default()
    }

    /// As the program in a Job would.
    pub fn write_status<S: Serialize + DeserializeOwned + Default>(
        &mut self,
        change: impl FnOnce(&mut S, Timestamp),
    ) -> &mut Self {
        let mut status = self.status();
        change(&mut status, self.now);
        self.object["status"] = json!(status);
        self.settle()
    }

    pub fn report(&mut self, phase: Phase) -> &mut Self {
        self.write_status(|status: &mut BackupStatus, now| {
            if phase == Phase::Prepare {
                status.backup_path = "s3://vault/a/b".into();
            }
            status.job.record(&phase.because("Reported", "by the Job"), now);
        })
    }

    pub fn report_command(&mut self, command: LogCommand, phase: Phase) -> &mut Self {
        self.write_status(|status: &mut BackupStatus, now| {
            status.record_command(command, &phase.report(), now)
        })
    }

    /// The phase, and the reason and message of its condition.
    pub fn stage(&self) -> String {
        let status: JobStatus = self.status();
        let condition = status
            .conditions
            .iter()
            .find(|condition| condition.type_ == status.phase)
            .cloned()
            .unwrap_or_default();
        format!("{} {} {}", status.phase, condition.reason, condition.message).trim().into()
    }

    pub fn phase(&self) -> &str {
        self.object["status"]["phase"].as_str().unwrap_or_default()
    }

    pub fn wait(&self) -> &str {
        self.last.waiting.as_ref().map_or("", |wait| &wait.reason)
    }

    pub fn looks_again_in(&self) -> Option<i64> {
        self.last.recheck.map(|time| time.as_second() - self.now.as_second())
    }

    pub fn pod(&self, job: &str) -> &Value {
        &self.jobs[job]["spec"]["template"]["spec"]
    }
}

//! A stand-in for the three clusters and the clock, in which the planner's passes are played.
//!
//! A child is named as `Kind/suffix`: `Deployment/scheduler` is the Deployment `<prefix>-scheduler` on the host.

pub mod archive;
mod cluster;
mod defaults;
mod inspect;
mod kubernetes;
mod observe;
mod scenes;

use std::collections::{BTreeMap, BTreeSet};

pub use cluster::Cluster;
use cluster::{Failure, id_of};
pub use defaults::items;
pub use observe::settings;
use serde_json::Value;
use windlass_karmada::{
    pki::Pair,
    plan::{API, GenerateKeys, HOST, plan},
    tarball::Tarball,
};
use windlass_runtime::{
    ObjectRef, Plan, SignedDuration, Step, Timestamp, Write,
    certificates::{Algorithm, PrivateKey},
};

const MOST_PASSES: usize = 40;

#[derive(Clone)]
pub struct World {
    pub now: Timestamp,
    /// Of the resource that is being reconciled.
    pub name: String,
    pub namespace: String,
    pub local: Cluster,
    pub remote: Option<Cluster>,
    pub api: Cluster,
    pub tarball: Tarball,
    pub is_host_cut_off: bool,
    pub is_api_cut_off: bool,
    /// Workloads whose new pods never turn ready, by suffix.
    pub stuck: BTreeSet<&'static str>,
    /// Workloads with no ready pod at all.
    pub down: BTreeSet<&'static str>,
    /// The controller is killed once it has made this many more writes.
    pub kill_after: Option<usize>,
    /// What the controller has done, but for writing the status.
    pub log: Vec<String>,
    pub events: BTreeSet<String>,
    pub last_plan: Plan<GenerateKeys>,
    keys: BTreeMap<Pair, PrivateKey>,
    refusals: Vec<(ObjectRef, String)>,
    /// Writes, calls and new refusals so far.
    effects: u64,
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn days(count: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * count)
}

impl World {
    /// Returns whether it had any effect.
    pub fn pass(&mut self) -> bool {
        let Some(observed) = self.observe() else { return false };
        let (plan, before) = (plan(&observed, self.now), self.effects);
        assert!(plan.recheck.is_none_or(|time| time > self.now), "a hot loop: {plan}");
        self.refusals.retain(|(refused, _)| plan.writes().any(|it| id_of(it.target()) == id_of(refused)));
        self.carry_out(&plan.steps);
        if self.kill_after.take_if(|left| *left == 0).is_some() {
            self.keys.clear();
            self.refusals.clear();
        }
        self.last_plan = plan;
        self.effects != before
    }

    /// Lets the controller do all that it can while no pod changes.
    pub fn reconcile(&mut self) -> &mut Self {
        assert!((0..MOST_PASSES).any(|_| !self.pass()), "it keeps writing:\n{}", self.last_plan);
        self
    }

    /// Lets the controller and Kubernetes take turns until both rest.
    pub fn settle(&mut self) -> &mut Self {
        assert!((0..MOST_PASSES).any(|_| !self.reconcile().roll_out()), "it never rests:\n{:#?}", self.log);
        self
    }

    /// As [`settle`](Self::settle), and returns the workloads that each turn restarted.
    pub fn waves(&mut self) -> Vec<String> {
        let mut waves = Vec::new();
        for _ in 0..MOST_PASSES {
            let wave = self.reconcile().take_restarts();
            waves.extend((!wave.is_empty()).then(|| wave.join(" ")));
            if !self.roll_out() {
                return waves;
            }
        }
        panic!("it never rests: {waves:#?}");
    }

    /// Passes time with the controller running: it wakes only when it has asked to.
    pub fn run_for(&mut self, span: SignedDuration) -> &mut Self {
        let end = self.now + span;
        while let Some(time) = self.last_plan.recheck.filter(|time| *time <= end) {
            self.now = time;
            self.settle();
        }
        self.now = end;
        self
    }

    /// Returns whether all succeeded.
    fn carry_out(&mut self, steps: &[Step<GenerateKeys>]) -> bool {
        steps.iter().all(|step| {
            match step {
                Step::Writes(writes) => return self.write_all(None, writes),
                Step::WritesIn(cluster, writes) => return self.write_all(Some(cluster), writes),
                Step::Aside(steps) => _ = self.carry_out(steps),
                Step::Event(event) => _ = self.events.insert(format!("{}: {}", event.reason, event.message)),
                Step::Call(call) => {
                    let key = |pair: &Pair| (*pair, PrivateKey::generate(Algorithm::EcdsaP256).unwrap());
                    self.keys.extend(call.pairs.iter().map(key));
                    self.log.push(call.to_string());
                    self.effects += 1;
                }
            }
            true
        })
    }

    fn write_all(&mut self, cluster: Option<&str>, writes: &[Write]) -> bool {
        writes.iter().filter(|write| self.write(cluster, write)).count() == writes.len()
    }

    fn write(&mut self, cluster: Option<&str>, write: &Write) -> bool {
        if self.kill_after == Some(0) {
            return false;
        }
        let outcome = match cluster {
            None => self.local.write(write),
            Some(HOST) => self.remote.as_mut().expect("the host is not remote").write(write),
            Some(API) => self.api.write(write),
            Some(other) => panic!("there is no cluster {other}"),
        };
        match outcome {
            Ok(()) => {
                self.effects += 1;
                self.kill_after = self.kill_after.map(|left| left - 1);
                if !matches!(write, Write::Patch(patch) if patch.subresource.is_some()) {
                    let verb = write.to_string().split(' ').next().unwrap().to_owned();
                    let place = if cluster == Some(API) { " in the API" } else { "" };
                    self.log.push(format!("{verb} {}{place}", self.short(&id_of(write.target()))));
                }
            }
            Err(Failure::Refused(cause)) if self.refusals.iter().all(|(it, _)| it != write.target()) => {
                self.refusals.push((write.target().clone(), cause.into()));
                self.effects += 1;
            }
            Err(Failure::Refused(_)) => {}
            Err(Failure::Conflict) => panic!("nobody else wrote, and yet this conflicts: {write}"),
        }
        outcome.is_ok()
    }
}

//! One node's world, run second by second: the real agent and watchdog, a machine, and the rest of the cluster.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use kube::ResourceExt;
use serde_json::{Value, json};
use windlass_api::machine_config::MachineConfigSpec;
use windlass_api::openshift_operator::NodeDisruptionPolicy;
use windlass_machine_config_protocol::{Progress, State, annotation};
use windlass_runtime::{ApiError, Object, Plan, Step, Wait, Write};

use super::configs::Rendered;
use super::machine::{Killed, Machine};
use crate::agent::{self, Agent, Call, Cluster, Node, Settings};
use crate::change::{self, Journal, Stage};
use crate::watchdog::{self, Verdict};

pub const TIMEOUT: Duration = Duration::from_secs(30);

pub struct World {
    pub machine: Machine,
    pub node: Value,
    pub configs: BTreeMap<String, MachineConfigSpec>,
    pub policy: Option<NodeDisruptionPolicy>,
    pub settings: Settings,
    pub now: Timestamp,
    pub drain_is_blocked: bool,
    /// The kubelet answers its health check, but does not reach the API server.
    pub kubelet_is_cut_off: bool,
    pub kill_cuts_power: bool,
    /// Each drain request that was carried out.
    pub drains: Vec<String>,
    /// Every plan of the agent, as `--dry-run` would show it.
    pub log: String,
    /// `None` while its pod cannot run.
    agent: Option<Agent>,
    watchdog_started: Option<Timestamp>,
    heartbeat: Timestamp,
    owns_cordon: bool,
}

impl World {
    /// A node that no agent has seen.
    pub fn on(machine: Machine) -> Self {
        let now = "2030-01-01T12:00:00Z".parse().unwrap();
        let node = json!({
            "metadata": {"name": "node", "uid": "1", "resourceVersion": "1", "annotations": {}},
            "spec": {"unschedulable": false},
            "status": {"nodeInfo": {"bootID": "same-boot-id"}, "conditions": [{"type": "Ready", "status": "True"}]},
        });
        Self {
            machine,
            node,
            configs: BTreeMap::new(),
            policy: None,
            settings: Settings { account: "core".into(), watchdog_timeout: TIMEOUT },
            now,
            drain_is_blocked: false,
            kubelet_is_cut_off: false,
            kill_cuts_power: false,
            drains: Vec::new(),
            log: String::new(),
            agent: None,
            watchdog_started: None,
            heartbeat: now,
            owns_cordon: false,
        }
    }

    pub fn enrolled() -> Self {
        let mut world = Self::on(Machine::new());
        world.settle();
        world
    }

    /// An enrolled node that has `config`, with a clean slate of drains and commands.
    pub fn at(config: &Rendered) -> Self {
        let mut world = Self::enrolled();
        world.roll_to(config);
        world.assert_done(&config.0.name_any());
        world.drains.clear();
        world.machine.state().commands.clear();
        world
    }

    pub fn aim(&mut self, config: &Rendered) {
        self.configs.insert(config.0.name_any(), config.0.spec.clone());
        self.annotate(annotation::DESIRED_CONFIG, &config.0.name_any());
    }

    pub fn roll_to(&mut self, config: &Rendered) {
        self.aim(config);
        self.settle();
    }

    pub fn annotate(&mut self, key: &str, value: &str) {
        self.node["metadata"]["annotations"][key] = value.into();
    }

    pub fn progress(&self) -> Progress {
        serde_json::from_value(self.node["metadata"]["annotations"].clone()).unwrap()
    }

    pub fn is_cordoned(&self) -> bool {
        self.node["spec"]["unschedulable"] == true
    }

    pub fn stage(&self) -> Option<Stage> {
        Journal::load(&self.machine.host()).unwrap().map(|journal| journal.stage)
    }

    pub fn reboots(&self) -> usize {
        self.machine.count("systemctl reboot")
    }

    #[track_caller]
    pub fn assert_done(&self, config: &str) {
        let progress = self.progress();
        assert!(
            progress.is_done() && progress.current_config == config && progress.reason.is_empty(),
            "{progress:#?}"
        );
        assert!(!self.owns_cordon && progress.pending_drain().is_none(), "{progress:#?}");
        assert_eq!((self.stage(), progress.post_config_action.as_str()), (None, ""));
    }

    #[track_caller]
    pub fn assert_failing(&self, state: State, current: &str, reason: &str) {
        let progress = self.progress();
        assert_eq!((progress.state, progress.current_config.as_str()), (state, current), "{progress:#?}");
        assert!(progress.reason.contains(reason), "{}", progress.reason);
    }

    /// Runs until the agent has nothing to write or call, and no change is counting down.
    pub fn settle(&mut self) {
        self.run_until(|world| {
            matches!(world.stage(), None | Some(Stage::Reverted { .. }))
                && world
                    .progress()
                    .pending_drain()
                    .is_none_or(|request| world.is_blocked(request) && world.owns_cordon)
                && world.plan().is_some_and(|plan| plan.writes().count() + plan.calls().count() == 0)
        });
    }

    pub fn run_until(&mut self, reached: impl Fn(&Self) -> bool) {
        for _ in 0..300 {
            self.second();
            if reached(self) {
                return;
            }
        }
        panic!("stuck at {:?} with {:#?}", self.stage(), self.progress());
    }

    pub fn kill_agent(&mut self) {
        self.agent = None;
    }

    pub fn cut_power(&mut self) {
        (self.agent, self.watchdog_started) = (None, None);
        self.machine.boot();
    }

    pub fn second(&mut self) {
        self.now += Duration::from_secs(1);
        let (rebooting, kubelet_works) = {
            let state = self.machine.state();
            (state.reboot_requested && !state.ignores_reboots, state.kubelet_works)
        };
        if rebooting {
            return self.cut_power();
        }
        // A running container outlives the kubelet, but only the kubelet starts one.
        if kubelet_works {
            self.agent.get_or_insert_with(|| Agent::new(self.machine.host(), self.settings.clone()));
            self.heartbeat = if self.kubelet_is_cut_off { self.heartbeat } else { self.now };
        }
        self.play_drain_controller();
        if self.dies(Self::agent_pass) {
            self.agent = None;
        }
        if self.dies(Self::watchdog_pass) {
            self.watchdog_started = None;
        }
    }

    fn dies(&mut self, process: fn(&mut Self)) -> bool {
        match catch_unwind(AssertUnwindSafe(|| process(self))) {
            Ok(()) => return false,
            Err(panic) if !panic.is::<Killed>() => resume_unwind(panic),
            Err(_) if self.kill_cuts_power => self.cut_power(),
            Err(_) => {}
        }
        true
    }

    pub fn plan(&self) -> Option<Plan<Call>> {
        let node = Arc::new(Object::<Node>::from_json(&self.node).unwrap());
        Some(agent::plan(
            &self.agent.as_ref()?.observe(node, self, self.now).unwrap(),
            &self.settings,
            self.now,
        ))
    }

    fn agent_pass(&mut self) {
        let Some(plan) = self.plan() else { return };
        self.log += &plan.to_string();
        for step in plan.steps {
            match step {
                Step::Writes(writes) => writes.iter().for_each(|write| self.write(write)),
                Step::Call(call) if self.agent.as_ref().unwrap().call(&call, self.now).is_err() => return,
                Step::Call(_) | Step::Event(_) => {}
                Step::WritesIn(..) => unreachable!("the agent knows one cluster"),
                Step::Aside(_) => unreachable!("each of the agent's steps depends on the one before"),
            }
        }
        let node = Object::<Node>::from_json(&self.node).unwrap();
        let since =
            |wait: &Wait| node.stored_wait(agent::NAME).filter(|old| old.reason == wait.reason)?.since;
        let wait = plan.waiting.map(|wait| Wait { since: since(&wait).or(Some(self.now)), ..wait });
        let key = format!("{}{}", Wait::ANNOTATION_PREFIX, agent::NAME);
        match wait {
            Some(wait) => self.annotate(&key, &json!(wait).to_string()),
            None => _ = self.node["metadata"]["annotations"].as_object_mut().unwrap().remove(&key),
        }
    }

    fn write(&mut self, write: &Write) {
        let Write::Patch(patch) = write else { panic!("the agent only patches") };
        for (key, value) in patch.body["metadata"]["annotations"].as_object().unwrap() {
            self.annotate(key, value.as_str().unwrap());
        }
    }

    fn watchdog_pass(&mut self) {
        if !self.machine.state().watchdog_runs {
            return self.watchdog_started = None;
        }
        let host = self.machine.host();
        if self.watchdog_started.is_none() {
            change::count_boot(&host).unwrap();
        }
        let waited = self.now.duration_since(*self.watchdog_started.get_or_insert(self.now)).unsigned_abs();
        if watchdog::tick(&host, waited, self.now).is_ok_and(|verdict| verdict == Verdict::Leave) {
            self.machine.state().watchdog_runs = false;
        }
    }

    fn is_blocked(&self, request: &str) -> bool {
        self.drain_is_blocked && request.starts_with("drain-")
    }

    fn play_drain_controller(&mut self) {
        let Some(request) = self.progress().pending_drain().map(str::to_owned) else { return };
        let drains = request.starts_with("drain-");
        if drains || self.owns_cordon {
            self.node["spec"]["unschedulable"] = drains.into();
        }
        self.owns_cordon = drains;
        if !self.is_blocked(&request) {
            self.annotate(annotation::LAST_APPLIED_DRAIN, &request);
            self.drains.push(request);
        }
    }
}

impl Cluster for World {
    fn rendered(&self, name: &str) -> Result<Option<MachineConfigSpec>, ApiError> {
        Ok(self.configs.get(name).cloned())
    }

    fn disruption_policy(&self) -> Result<Option<NodeDisruptionPolicy>, ApiError> {
        Ok(self.policy.clone())
    }

    fn heartbeat(&self, _node: &str) -> Result<Option<Timestamp>, ApiError> {
        Ok(Some(self.heartbeat))
    }

    fn kubelet_healthz(&self) -> Result<(), String> {
        self.machine.state().kubelet_works.then_some(()).ok_or_else(|| "no answer".into())
    }
}

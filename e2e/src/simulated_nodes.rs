//! A stand-in for the agents of nodes that have no machine behind them. It asks for a drain on every
//! change, answers each step at once, and keeps count of the nodes that are out of service.

use std::{
    collections::{HashMap, HashSet},
    pin::pin,
    sync::Arc,
};

use futures::StreamExt;
use kube::{
    ResourceExt,
    api::{DynamicObject, Patch, PatchParams},
    runtime::{WatchStreamExt, watcher},
};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{sync::Notify, task::JoinSet};
use windlass_machine_config_protocol::{
    DrainRequest, Progress, State,
    annotation::{CURRENT_CONFIG, DESIRED_DRAIN, STATE},
};

use crate::{Admin, Kind};

pub struct SimulatedNodes {
    tally: Arc<Mutex<Tally>>,
    _task: JoinSet<()>,
}

#[derive(Default)]
struct Tally {
    out: HashSet<String>,
    most_out: usize,
    drains: usize,
    /// The last step taken for each node, since several events can show the same state.
    answered: HashMap<String, Value>,
}

impl SimulatedNodes {
    /// Returns once it has seen the nodes that exist.
    pub async fn start(admin: &Admin, selector: &str) -> Self {
        let (tally, listed) = (Arc::<Mutex<Tally>>::default(), Arc::new(Notify::new()));
        let (api, config) = (admin.api(Kind::Node), watcher::Config::default().labels(selector));
        let (counts, on_listed) = (tally.clone(), listed.clone());
        let mut task = JoinSet::new();
        task.spawn(async move {
            let (mut events, mut answers) =
                (pin!(watcher(api.clone(), config).default_backoff()), JoinSet::new());
            while let Some(event) = events.next().await {
                match event {
                    Ok(watcher::Event::Apply(node) | watcher::Event::InitApply(node)) => {
                        let Some(step) = counts.lock().see(&node) else { continue };
                        let (api, patch) =
                            (api.clone(), Patch::Merge(json!({"metadata": {"annotations": step}})));
                        answers.spawn(async move {
                            api.patch_metadata(&node.name_any(), &PatchParams::default(), &patch).await
                        });
                    }
                    Ok(watcher::Event::Delete(node)) => _ = counts.lock().out.remove(&node.name_any()),
                    Ok(watcher::Event::InitDone) => on_listed.notify_one(),
                    Ok(watcher::Event::Init) => {}
                    Err(error) => eprintln!("simulated nodes: {error}"),
                }
                while let Some(answer) = answers.try_join_next() {
                    if let Ok(Err(error)) = answer {
                        eprintln!("simulated nodes: {error}");
                    }
                }
            }
        });
        listed.notified().await;
        Self { tally, _task: task }
    }

    /// The most nodes that were ever targeted, working or cordoned at once, over every version of every node.
    pub fn most_unavailable(&self) -> usize {
        self.tally.lock().most_out
    }

    /// How many drains were acknowledged with the node cordoned.
    pub fn drains(&self) -> usize {
        self.tally.lock().drains
    }
}

impl Tally {
    /// Returns the annotations that the node's agent would write next.
    fn see(&mut self, node: &DynamicObject) -> Option<Value> {
        let progress = Progress::deserialize(json!(node.annotations())).ok()?;
        let cordoned = node.data["spec"]["unschedulable"] == true;
        if cordoned || !progress.is_done() {
            self.out.insert(node.name_any());
        } else {
            self.out.remove(&node.name_any());
        }
        self.most_out = self.most_out.max(self.out.len());

        let last = DrainRequest::parse(&progress.last_applied_drain);
        let step = match (progress.state, last) {
            _ if progress.is_done() || progress.pending_drain().is_some() => return None,
            (State::Done, _) => {
                json!({STATE: "Working", DESIRED_DRAIN: DrainRequest::Drain(&progress.desired_config).to_string()})
            }
            (State::Working, Some(DrainRequest::Drain(config))) => {
                json!({DESIRED_DRAIN: DrainRequest::Uncordon(config).to_string()})
            }
            (State::Working, Some(DrainRequest::Uncordon(config))) => {
                json!({STATE: "Done", CURRENT_CONFIG: config})
            }
            _ => return None,
        };
        if self.answered.insert(node.name_any(), step.clone()).as_ref() == Some(&step) {
            return None;
        }
        self.drains += usize::from(cordoned && matches!(last, Some(DrainRequest::Drain(_))));
        Some(step)
    }
}

//! Tells each node which PinnedImageSets to hold, and reports on it in its MachineConfigNode.

pub mod report;
mod steps;

use std::{convert::Infallible, sync::Arc};

use windlass_api::machine_config::{
    ConfigVersions, DesiredConfig, MachineConfigNode, MachineConfigNodeSpec, MachineConfigNodeStatus,
    NodeObjectName, PinnedImageSetProgress,
};
use windlass_machine_config_protocol::{
    annotation::DESIRED_PINS,
    gate,
    pins::{self, SetVersion},
};
use windlass_runtime::{ApiError, Cache, Controller, Object, Patch, Plan, Runtime, Timestamp, Write};

use self::report::Report;
use crate::fleet::{Fleet, Node};

pub const NAME: &str = "machine-config-nodes";

pub struct Observed {
    pub node: Arc<Object<Node>>,
    pub pool: Option<String>,
    /// `None` leaves the node with the sets that it has.
    pub sets: Option<Vec<SetVersion>>,
    pub reports: bool,
    pub report: Option<Arc<Object<Report>>>,
}

pub fn plan(Observed { node, pool, sets, reports, report }: &Observed, now: Timestamp) -> Plan {
    let (mut plan, told) = (Plan::new(), &node.pins().desired);
    if let Some(sets) = sets.as_ref().filter(|sets| *sets != told) {
        plan.write(Patch::new(node).set(&["metadata", "annotations", DESIRED_PINS], pins::text(sets)));
    }
    let desired = &node.progress().desired_config;
    let spec = pool.as_ref().filter(|_| !desired.is_empty()).map(|pool| MachineConfigNodeSpec {
        node: NodeObjectName { name: node.name().into() },
        pool: NodeObjectName { name: pool.clone() },
        config_version: DesiredConfig { desired: desired.clone() },
    });
    // A write to the report brings the next pass.
    let write: Option<Write> = match (spec, report) {
        _ if !reports => None,
        (None, report) => report.as_deref().map(Write::delete),
        (Some(spec), None) => {
            let mut report = MachineConfigNode::new(node.name(), spec);
            report.metadata.owner_references = Some(vec![node.id.as_owner()]);
            Some(Write::create(&report))
        }
        (Some(spec), Some(report)) if spec != report.spec => {
            Some(Patch::new(report).set(&["spec"], spec).into())
        }
        (Some(_), Some(report)) => {
            let earlier = report.status();
            let mut status = status(node, sets.as_ref().unwrap_or(told), &earlier, now);
            status.observed_generation = Some(report.metadata.generation.into());
            let patch = Patch::new(report).on("status").if_unchanged().change(&["status"], &earlier, &status);
            (status != earlier).then(|| patch.into())
        }
    };
    plan.write_together(write);
    plan
}

fn status(
    node: &Object<Node>,
    sets: &[SetVersion],
    earlier: &MachineConfigNodeStatus,
    now: Timestamp,
) -> MachineConfigNodeStatus {
    let (current, desired) = (node.progress().current_config.clone(), node.progress().desired_config.clone());
    let is_same_goal = earlier.config_version.as_ref().is_some_and(|it| it.desired == desired);
    let mut conditions = steps::of_update(node, &earlier.conditions, is_same_goal, now);
    conditions.extend(steps::of_pins(node, sets, &earlier.conditions, now));
    // Upstream's CRD lets no generation go down, so the entry of a set that was made anew goes before it returns.
    let goes_down = |new: &PinnedImageSetProgress| {
        let generations = |it: &PinnedImageSetProgress| {
            [it.desired_generation, it.current_generation, it.last_failed_generation]
        };
        let olds = earlier.pinned_image_sets.iter().filter(|old| old.name == new.name).flat_map(generations);
        olds.zip(generations(new)).any(|(old, new)| new.is_some() && new < old)
    };
    MachineConfigNodeStatus {
        observed_generation: None,
        config_version: Some(ConfigVersions { current, desired }),
        conditions,
        pinned_image_sets: sets
            .iter()
            .map(|set| set_progress(node, set))
            .filter(|it| !goes_down(it))
            .collect(),
    }
}

fn set_progress(node: &Node, set: &SetVersion) -> PinnedImageSetProgress {
    let progress = node.pins().progress(set);
    let failure = progress.and_then(|it| Some((it.set.generation, it.error.clone()?)));
    PinnedImageSetProgress {
        name: set.name.clone(),
        desired_generation: Some(set.generation),
        current_generation: progress.and_then(|it| it.pinned),
        last_failed_generation: failure.as_ref().map(|(generation, _)| *generation),
        last_failed_generation_error: failure.map(|(_, error)| error).unwrap_or_default(),
    }
}

pub fn start(runtime: &Runtime, fleet: &Fleet) {
    if !runtime.runs(NAME) {
        return;
    }
    let reports = runtime.watch::<Report>().start();
    let queue = runtime.run(&fleet.nodes, Nodes { fleet: fleet.clone(), reports: reports.clone() });
    fleet.wake_all(&fleet.nodes, &queue);
    reports.on_change(move |change| queue.add(&change.key));
}

struct Nodes {
    fleet: Fleet,
    reports: Cache<Report>,
}

impl Controller for Nodes {
    const NAME: &'static str = NAME;
    type Subject = Node;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, node: Arc<Object<Node>>) -> Result<Observed, ApiError> {
        let (allotment, gates) = (self.fleet.allotment(), &self.fleet.gates);
        let place = allotment.place(&node);
        Ok(Observed {
            pool: place.pool.map(Into::into),
            sets: if gates.enabled(gate::PINNED_IMAGES)? { allotment.sets_of(place) } else { None },
            reports: gates.enabled(gate::MACHINE_CONFIG_NODES)?,
            report: self.reports.get(node.key()),
            node,
        })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, now)
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

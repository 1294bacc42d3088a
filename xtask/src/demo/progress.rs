//! Each node's way through the rollout: a live line on a terminal, and otherwise a line for each change.

use std::time::Instant;

use anyhow::{Result, ensure};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::Value;
use windlass_cluster::{Cluster, Node, wait};

use super::{get, is_ready, items};

/// A Node object.
pub struct NodeState {
    pub name: String,
    object: Value,
}

impl NodeState {
    pub fn list(cluster: &Cluster) -> Result<Vec<Self>> {
        let state = |object: &Value| {
            Some(Self { name: object["metadata"]["name"].as_str()?.into(), object: object.clone() })
        };
        Ok(items(&get(cluster, "/api/v1/nodes")?).filter_map(state).collect())
    }

    fn says(&self, annotation: &str) -> &str {
        let annotations = &self.object["metadata"]["annotations"];
        annotations[format!("machineconfiguration.openshift.io/{annotation}")].as_str().unwrap_or_default()
    }

    /// The node's config, if it has nothing left to do and takes pods.
    pub fn settled_on(&self) -> Option<&str> {
        let current = self.says("currentConfig");
        let in_service = is_ready(&self.object) && self.object["spec"]["unschedulable"] != true;
        (in_service && self.says("state") == "Done" && current == self.says("desiredConfig"))
            .then_some(current)
    }

    fn phase(&self, old_config: &str, rebooted: bool) -> Phase {
        let draining = self.says("desiredDrain").starts_with("drain-");
        if self.says("desiredConfig") == old_config {
            Phase::Waiting
        } else if self.settled_on().is_some() {
            Phase::Done
        } else if rebooted {
            Phase::Returning
        } else if self.says("post-config-action") == "Rebooting" {
            Phase::Rebooting
        } else if draining && self.says("desiredDrain") == self.says("lastAppliedDrain") {
            Phase::Writing
        } else {
            Phase::Draining
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Waiting,
    Draining,
    Writing,
    Rebooting,
    Returning,
    Done,
}

impl Phase {
    fn words(self) -> &'static str {
        match self {
            Self::Waiting => "waiting for its turn",
            Self::Draining => "draining",
            Self::Writing => "drained; writing the config",
            Self::Rebooting => "rebooting",
            Self::Returning => "booted; waiting for the kubelet and the agent",
            Self::Done => "done, and taking pods again",
        }
    }
}

struct Row<'a> {
    node: &'a Node<'a>,
    first_boot: &'a str,
    old_config: &'a str,
    phase: Option<Phase>,
    bar: ProgressBar,
}

pub struct Board<'a> {
    rows: Vec<Row<'a>>,
    service: ProgressBar,
    start: Instant,
}

impl<'a> Board<'a> {
    pub fn new(nodes: &'a [Node<'a>], first_boots: &'a [String], before: &'a [NodeState]) -> Result<Self> {
        let bars = MultiProgress::with_draw_target(ProgressDrawTarget::stdout());
        let style = ProgressStyle::with_template("  {spinner} {prefix:7} {bar:15.green} {msg}")?;
        let bar = |name: &str, length: usize| {
            let bar = bars
                .add(ProgressBar::new(length as u64).with_style(style.clone()).with_prefix(name.to_owned()));
            bar.enable_steady_tick(wait::TICK);
            bar
        };
        let row = |(node, first_boot): (&'a Node, &'a String)| {
            let old = before.iter().find(|state| state.name == node.name);
            let old_config = old.map_or("", |state| state.says("currentConfig"));
            Row { node, first_boot, old_config, phase: None, bar: bar(&node.name, Phase::Done as usize) }
        };
        let rows = nodes.iter().zip(first_boots).map(row).collect();
        Ok(Self { rows, service: bar("service", 0), start: Instant::now() })
    }

    /// Shows the present state, and returns whether every node is done. A degraded node is an error.
    pub fn update(&mut self, states: &[NodeState], ready: usize, wanted: usize) -> Result<bool> {
        self.service.set_length(wanted as u64);
        self.service.set_position(ready as u64);
        self.service.set_message(format!("{ready} of {wanted} pods ready"));
        for row in &mut self.rows {
            let Some(state) = states.iter().find(|state| state.name == row.node.name) else { continue };
            let verdict = state.says("state");
            ensure!(
                !matches!(verdict, "Degraded" | "Unreconcilable"),
                "{} is {verdict}: {}",
                state.name,
                state.says("reason")
            );

            let rebooted = || row.node.boot().is_ok_and(|boot| boot != row.first_boot);
            let phase = state.phase(row.old_config, row.phase > Some(Phase::Waiting) && rebooted());
            if Some(phase) > row.phase {
                row.phase = Some(phase);
                row.bar.set_position(phase as u64);
                row.bar.set_message(phase.words());
                if row.bar.is_hidden() {
                    let seconds = self.start.elapsed().as_secs();
                    println!(
                        "  {seconds:3} s  {}  {:46} service: {ready} of {wanted} ready",
                        state.name,
                        phase.words()
                    );
                }
            }
        }
        Ok(self.rows.iter().all(|row| row.phase == Some(Phase::Done)))
    }
}

impl Drop for Board<'_> {
    fn drop(&mut self) {
        self.rows.iter().map(|row| &row.bar).chain([&self.service]).for_each(ProgressBar::abandon);
        if !self.service.is_hidden() {
            println!();
        }
    }
}

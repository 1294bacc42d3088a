//! The agent's side of the node protocol: observe the host and the Node, plan, and make calls on the host.
//!
//! The disk is the authority on which config a host has, and the annotations report it. What is kept in memory
//! here may be lost at any time.

mod controller;
mod drift_watch;
mod kubelet;
mod metrics;
mod node;
mod observe;
mod plan;
mod report;
pub(crate) mod upstream;

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use kube::ResourceExt;
use parking_lot::Mutex;
use windlass_api::machine_config::MachineConfig;

pub use self::controller::start;
pub use self::kubelet::Healthz;
pub use self::node::Node;
pub use self::observe::{Cluster, Observed};
pub use self::plan::plan;
use crate::change::{self, Intent, Stage, Step};
use crate::error::Result;
use crate::host::Host;

pub const NAME: &str = "machine-config-agent";

#[derive(Clone, Debug)]
pub struct Settings {
    /// The account that stands for the configs' user `core`.
    pub account: String,
    pub watchdog_timeout: Duration,
}

pub struct Agent {
    host: Host,
    settings: Settings,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// The target as last fetched, in case it is deleted while the node drains.
    target: Option<MachineConfig>,
    streak: Option<kubelet::Streak>,
    /// The `desiredConfig` of the last pass, and why its call failed.
    aim: String,
    trouble: Option<String>,
}

/// An effect on the host.
#[derive(Clone, PartialEq)]
pub enum Call {
    /// Records a config that means the same as the one in effect.
    Adopt(Box<MachineConfig>),
    Begin(Box<Intent>),
    Advance {
        from: Box<Stage>,
        step: Step,
    },
}

impl Agent {
    pub fn new(host: Host, settings: Settings) -> Self {
        Self { host, settings, memory: Mutex::default() }
    }

    pub fn call(&self, call: &Call, now: Timestamp) -> Result<()> {
        let outcome = match call {
            Call::Adopt(config) => change::adopt(&self.host, config),
            Call::Begin(intent) => change::begin(&self.host, (**intent).clone()),
            Call::Advance { from, step } => change::advance(&self.host, from, step, now),
        };
        self.memory.lock().trouble = outcome.as_ref().err().map(ToString::to_string);
        outcome
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Adopt(config) => write!(f, "record {}, which changes nothing", config.name_any()),
            Self::Begin(intent) => write!(f, "begin the change from {intent:?}"),
            Self::Advance { step, .. } => step.fmt(f),
        }
    }
}

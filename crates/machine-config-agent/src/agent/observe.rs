//! Gathers what one pass decides on, from the host and the cluster. Changes neither.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use kube::ResourceExt;
use windlass_api::machine_config::{MachineConfig, MachineConfigSpec};
use windlass_api::openshift_operator::NodeDisruptionPolicy;
use windlass_machine_config_protocol::EMPTY_CONFIG;
use windlass_runtime::{ApiError, Object};

use super::kubelet::{self, Health};
use super::{Agent, Node, upstream};
use crate::apply::{self, Transition, kernel_arguments, prerequisites};
use crate::change::{Journal, Stage};
use crate::config::Config;
use crate::disruption::Policy;
use crate::error::{Error, Result};
use crate::host::Boot;
use crate::store::{self, FORCE_FILE, REBOOT_REQUIRED};

/// What the agent reads from outside the host's disk.
pub trait Cluster {
    fn rendered(&self, name: &str) -> Result<Option<MachineConfigSpec>, ApiError>;
    fn disruption_policy(&self) -> Result<Option<NodeDisruptionPolicy>, ApiError>;
    /// When the node's kubelet last renewed its Lease, as the API server has it now.
    fn heartbeat(&self, node: &str) -> Result<Option<Timestamp>, ApiError>;
    fn kubelet_healthz(&self) -> Result<(), String>;
}

pub struct Observed {
    pub node: Arc<Object<Node>>,
    pub situation: Situation,
    /// Why the last call on the host failed, if it did.
    pub trouble: Option<String>,
}

pub enum Situation {
    UpstreamDaemon,
    Unreadable(String),
    AtRest(Box<AtRest>),
    Changing(Box<Changing>),
}

pub struct AtRest {
    /// The empty config if the host has no record.
    pub current: Rendered,
    pub has_record: bool,
    pub drift: Option<String>,
    pub forced: bool,
    pub requires_reboot: bool,
    pub watched: BTreeSet<PathBuf>,
    /// `None` while the node has the config that it should have, and no reboot is forced or asked for.
    pub target: Option<Target>,
}

pub struct Rendered {
    pub source: MachineConfig,
    pub config: Config,
}

pub enum Target {
    Missing,
    Invalid(windlass_ignition::Error),
    Found { to: Box<Rendered>, policy: Policy, obstacle: Option<String> },
}

pub struct Changing {
    pub journal: Journal,
    pub boot: Boot,
    pub forced: bool,
    /// Looked at only while the change awaits confirmation.
    pub health: Option<Health>,
}

impl Rendered {
    fn new(source: MachineConfig) -> Result<Self, windlass_ignition::Error> {
        Ok(Self { config: Config::new(&source)?, source })
    }
}

impl Agent {
    /// Fails only if the cluster cannot be read. A host that cannot be is something to report.
    pub fn observe(
        &self,
        node: Arc<Object<Node>>,
        cluster: &dyn Cluster,
        now: Timestamp,
    ) -> Result<Observed> {
        let situation = match self.situation(&node, cluster, now) {
            Ok(situation) => situation,
            Err(error @ Error::Api(_)) => return Err(error),
            Err(error) => Situation::Unreadable(error.to_string()),
        };
        let mut memory = self.memory.lock();
        if memory.aim != node.desired() {
            (memory.aim, memory.trouble) = (node.desired().to_owned(), None);
        }
        Ok(Observed { node, situation, trouble: memory.trouble.clone() })
    }

    fn situation(&self, node: &Object<Node>, cluster: &dyn Cluster, now: Timestamp) -> Result<Situation> {
        // Only an unbroken run of good signs counts.
        let streak = self.memory.lock().streak.take();
        if upstream::daemon_is_here(&self.host)? {
            return Ok(Situation::UpstreamDaemon);
        }
        let forced = self.host.exists(FORCE_FILE)?;
        let Some(journal) = Journal::load(&self.host)? else {
            return Ok(Situation::AtRest(Box::new(self.at_rest(node, cluster, forced)?)));
        };
        let boot = self.host.boot()?;
        let health = match journal.stage {
            Stage::Confirming { .. } => Some(match self.flaw(&journal)? {
                Some(flaw) => Health::Hopeless(flaw),
                None => {
                    let signs = kubelet::Signs::gather(&self.host, cluster, node, &journal.intent, &boot)?;
                    let (health, streak) = signs.judge(streak, &journal.intent, now);
                    self.memory.lock().streak = streak;
                    health
                }
            }),
            _ => None,
        };
        Ok(Situation::Changing(Box::new(Changing { journal, boot, forced, health })))
    }

    /// How the host fails to show the new config, now that it should be in effect.
    fn flaw(&self, journal: &Journal) -> Result<Option<String>> {
        let intent = &journal.intent;
        let (from, to) = (Config::new(&intent.from)?, Config::new(&intent.to)?);
        if intent.transition(&from, &to).changes_kernel_arguments() {
            let (before, after) = (&journal.command_line_before, self.host.kernel_command_line()?);
            let flaw =
                kernel_arguments::not_in_effect(&from.kernel_arguments, &to.kernel_arguments, before, &after);
            if flaw.is_some() {
                return Ok(flaw);
            }
        }
        if let Some(flaw) = prerequisites::unread_by_kubelet(&self.host, &from, &to)? {
            return Ok(Some(flaw));
        }
        // Accepting this would leave a drifted node, which takes no further config, not even the mending one.
        Ok(apply::drift(&self.host, &to)?
            .map(|drift| format!("the host did not keep what was written: {drift}")))
    }

    fn at_rest(&self, node: &Node, cluster: &dyn Cluster, forced: bool) -> Result<AtRest> {
        let record = store::current_config(&self.host)?;
        let has_record = record.is_some();
        let current = Rendered::new(record.unwrap_or_else(empty_config))
            .map_err(|error| Error::Record { path: store::CURRENT_CONFIG, cause: error.to_string() })?;
        let target = match node.desired() {
            name if name != current.source.name_any() => Some(self.fetch(name, cluster)?),
            _ if forced || node.progress().pending_reboot().is_some() => Some(Some(current.source.clone())),
            _ => None,
        };
        Ok(AtRest {
            target: target.map(|source| self.target(&current, source, cluster, forced)).transpose()?,
            drift: apply::drift(&self.host, &current.config)?,
            watched: apply::managed_paths(&self.host, &current.config)?,
            requires_reboot: self.host.exists(REBOOT_REQUIRED)?,
            current,
            has_record,
            forced,
        })
    }

    fn fetch(&self, name: &str, cluster: &dyn Cluster) -> Result<Option<MachineConfig>> {
        if name == EMPTY_CONFIG {
            return Ok(Some(empty_config()));
        }
        let fetched = cluster.rendered(name)?.map(|spec| MachineConfig::new(name, spec));
        let remembered = &mut self.memory.lock().target;
        *remembered = fetched.or(remembered.take().filter(|target| target.name_any() == name));
        Ok(remembered.clone())
    }

    fn target(
        &self,
        from: &Rendered,
        to: Option<MachineConfig>,
        cluster: &dyn Cluster,
        forced: bool,
    ) -> Result<Target> {
        let to = match to.map(Rendered::new) {
            None => return Ok(Target::Missing),
            Some(Err(error)) => return Ok(Target::Invalid(error)),
            Some(Ok(to)) => Box::new(to),
        };
        let policy = Policy::with(&cluster.disruption_policy()?.unwrap_or_default());
        let transition =
            Transition { from: &from.config, to: &to.config, account: &self.settings.account, forced };
        let obstacle = transition.check(&self.host).err().map(|error| error.to_string());
        Ok(Target::Found { to, policy, obstacle })
    }
}

fn empty_config() -> MachineConfig {
    MachineConfig::new(EMPTY_CONFIG, MachineConfigSpec::default())
}

//! What it takes to put a change into effect: a reboot, a drain, a few actions, or nothing.
//!
//! [`forecast`] is a pure function of two configs and the policy. The agent acts on its answer and on nothing else.

mod policy;
mod registries;

use std::fmt;

use serde::{Deserialize, Serialize};
use windlass_machine_config_protocol::Progress;

pub use self::policy::{CONTAINER_RUNTIMES, KUBELET, OPTIONAL_SERVICES, Policy};
use crate::config::{Config, Diff};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    DaemonReload,
    Reload(String),
    Restart(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disruption {
    pub drain: bool,
    pub reboot: bool,
    /// Run in order after the writes. A reboot has none.
    pub actions: Vec<Action>,
}

impl Disruption {
    pub const NONE: Self = Self { drain: false, reboot: false, actions: Vec::new() };
    pub const REBOOT: Self = Self { drain: true, reboot: true, actions: Vec::new() };

    fn running(actions: impl Into<Vec<Action>>) -> Self {
        Self { actions: actions.into(), ..Self::NONE }
    }

    pub fn and(mut self, other: Self) -> Self {
        if self.reboot || other.reboot {
            return Self::REBOOT;
        }
        self.drain |= other.drain;
        // Ten files under one rule restart their service once, after all that any rule puts before it.
        for action in other.actions {
            self.actions.retain(|earlier| *earlier != action);
            self.actions.push(action);
        }
        self
    }

    /// Until systemd reloads, it acts on a running unit as that was defined before, even if its file is gone.
    fn reloading_first(mut self, units_changed: bool) -> Self {
        if self.actions.contains(&Action::DaemonReload) || (units_changed && !self.actions.is_empty()) {
            self.actions.retain(|action| *action != Action::DaemonReload);
            self.actions.insert(0, Action::DaemonReload);
        }
        self
    }

    /// A cluster of one node has nowhere to drain to.
    pub fn on(self, node: &Progress) -> Self {
        Self { drain: self.drain && node.control_plane_topology != "SingleReplica", ..self }
    }

    /// The services that the actions reload or restart.
    pub fn services(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().filter_map(|action| match action {
            Action::Reload(service) | Action::Restart(service) => Some(service.as_str()),
            Action::DaemonReload => None,
        })
    }
}

impl fmt::Display for Disruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heavy =
            [(self.drain, "drain"), (self.reboot, "reboot")].into_iter().filter(|(needed, _)| *needed);
        let light = self.actions.iter().map(|action| match action {
            Action::DaemonReload => "reload systemd".to_owned(),
            Action::Reload(service) => format!("reload {service}"),
            Action::Restart(service) => format!("restart {service}"),
        });
        let all: Vec<_> = heavy.map(|(_, word)| word.to_owned()).chain(light).collect();
        if all.is_empty() { f.write_str("no disruption") } else { f.write_str(&all.join(", ")) }
    }
}

/// What the change from one config to another costs. `None` if they mean the same, and nothing is to be written.
pub fn forecast(
    from: &Config,
    to: &Config,
    policy: &Policy,
) -> Result<Option<Disruption>, windlass_ignition::Error> {
    // A record that upstream left may name an image. That is no obstacle while it stays the same.
    if from.os != to.os {
        to.os.check_plain_host()?;
    }
    let diff = Diff::between(from, to);
    if diff.is_empty() {
        return Ok(None);
    }
    if diff.kernel_arguments {
        return Ok(Some(Disruption::REBOOT));
    }
    let paths = diff.paths.iter().map(|path| policy.for_path(path, from, to));
    let units =
        diff.units.union(&diff.drop_ins).map(|unit| policy.for_unit(unit, !diff.units.contains(unit)));
    let login = (diff.ssh_keys || diff.password).then(|| policy.for_login());
    let all = paths.chain(units).chain(login).fold(Disruption::NONE, Disruption::and);
    Ok(Some(all.reloading_first(diff.touches_units())))
}

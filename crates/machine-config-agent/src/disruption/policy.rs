//! The disruption policy: built-in defaults, with the cluster's MachineConfiguration laid over them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use windlass_api::openshift_operator::{ActionType, DisruptionAction, NodeDisruptionPolicy};
use windlass_machine_config_protocol::paths;

use super::{Action, Disruption, registries};
use crate::config::Config;

pub const KUBELET: &str = "kubelet.service";
const CONTAINERD: &str = "containerd.service";
const CRIO: &str = "crio.service";
const CA_TRUST: &str = "coreos-update-ca-trust.service";

pub const CONTAINER_RUNTIMES: [&str; 2] = [CONTAINERD, CRIO];
/// The defaults name these, and a host that lacks one has nothing to reload.
pub const OPTIONAL_SERVICES: [&str; 3] = [CONTAINERD, CRIO, CA_TRUST];

#[derive(Clone, Debug, PartialEq)]
enum Rule {
    Always(Disruption),
    /// Reload CRI-O, and drain if running pods might no longer be able to pull their images.
    Registries,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    paths: BTreeMap<PathBuf, Rule>,
    units: BTreeMap<String, Disruption>,
    login: Disruption,
}

impl Default for Policy {
    fn default() -> Self {
        let nothing = Rule::Always(Disruption::NONE);
        let reload_crio = Rule::Always(Disruption::running([Action::Reload(CRIO.into())]));
        let restart = |services: &[&str]| {
            Rule::Always(Disruption::running(Vec::from_iter(
                services.iter().map(|name| Action::Restart((*name).into())),
            )))
        };
        let paths = [
            ("/etc/containerd", restart(&[CONTAINERD])),
            (paths::CONTAINERD_HOSTS, nothing.clone()),
            ("/etc/containers/policy.json", reload_crio.clone()),
            ("/etc/containers/registries.conf", Rule::Registries),
            (paths::CRIO_REGISTRIES, Rule::Registries),
            (paths::CRIO_SEARCH_REGISTRIES, reload_crio.clone()),
            ("/etc/containers/registries.d", reload_crio.clone()),
            ("/etc/crio/policies", reload_crio.clone()),
            (paths::KUBELET_DROP_INS, restart(&[KUBELET])),
            ("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", reload_crio),
            ("/etc/nmstate/openshift", nothing.clone()),
            (
                "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt",
                restart(&[CA_TRUST, CRIO]),
            ),
            ("/etc/systemd/system/kubelet.service.d", Rule::Always(kubelet_drop_in())),
            ("/var/lib/kubelet/config.json", nothing),
        ];
        let paths = paths.into_iter().map(|(path, rule)| (path.into(), rule)).collect();
        Self { paths, units: BTreeMap::new(), login: Disruption::NONE }
    }
}

impl Policy {
    /// An entry replaces the default for the same path or name.
    pub fn with(overrides: &NodeDisruptionPolicy) -> Self {
        let mut policy = Self::default();
        let files = overrides.files.iter().filter(|file| file.path.starts_with('/'));
        policy.paths.extend(files.map(|file| (file.path.clone().into(), Rule::Always(read(&file.actions)))));
        policy.units.extend(overrides.units.iter().map(|unit| (unit.name.clone(), read(&unit.actions))));
        if let Some(login) = overrides.sshkey.as_ref().filter(|login| !login.actions.is_empty()) {
            policy.login = read(&login.actions);
        }
        policy
    }

    pub(super) fn for_path(&self, path: &Path, from: &Config, to: &Config) -> Disruption {
        match path.ancestors().find_map(|path| self.paths.get(path)) {
            None => Disruption::REBOOT,
            Some(Rule::Always(disruption)) => disruption.clone(),
            Some(Rule::Registries) => Disruption {
                drain: !registries::only_adds(from.entries.get(path), to.entries.get(path)),
                ..Disruption::running([Action::Reload(CRIO.into())])
            },
        }
    }

    pub(super) fn for_unit(&self, name: &str, drop_ins_only: bool) -> Disruption {
        match self.units.get(name) {
            Some(disruption) => disruption.clone(),
            // Whether the kubelet is still enabled is something that only a reboot shows.
            None if name == KUBELET && drop_ins_only => kubelet_drop_in(),
            None => Disruption::REBOOT,
        }
    }

    pub(super) fn for_login(&self) -> Disruption {
        self.login.clone()
    }
}

fn kubelet_drop_in() -> Disruption {
    Disruption::running([Action::DaemonReload, Action::Restart(KUBELET.into())])
}

/// An action that we do not understand, or that names no service, is met with a reboot, which covers them all.
fn read(actions: &[DisruptionAction]) -> Disruption {
    let mut disruption = Disruption::NONE;
    for action in actions {
        match (&action.type_, &action.reload, &action.restart) {
            (ActionType::None, ..) => {}
            (ActionType::Drain, ..) => disruption.drain = true,
            (ActionType::DaemonReload, ..) => disruption.actions.push(Action::DaemonReload),
            (ActionType::Reload, Some(unit), _) => {
                disruption.actions.push(Action::Reload(unit.service_name.clone()))
            }
            (ActionType::Restart, _, Some(unit)) => {
                disruption.actions.push(Action::Restart(unit.service_name.clone()))
            }
            _ => return Disruption::REBOOT,
        }
    }
    disruption
}

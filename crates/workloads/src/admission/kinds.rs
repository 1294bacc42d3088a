//! The kinds that we serve, with upstream's webhook paths.

use windlass_runtime::Kind;

use crate::names::{self, GROUP};

#[derive(Debug, PartialEq)]
pub struct ServedKind {
    pub controller: &'static str,
    pub kind: &'static str,
    pub group: &'static str,
    pub plural: &'static str,
    /// The last is the stored one, on which all decisions are made.
    pub versions: &'static [&'static str],
    /// As YAML.
    pub crd: &'static str,
}

const BOTH: &[&str] = &["v1alpha1", "v1beta1"];

pub static KINDS: [ServedKind; 7] = [
    ServedKind {
        controller: names::CLONE_SET,
        kind: "CloneSet",
        group: GROUP,
        plural: "clonesets",
        versions: &["v1alpha1"],
        crd: include_str!("../../../../charts/crds/apps.kruise.io_clonesets.yaml"),
    },
    ServedKind {
        controller: names::STATEFUL_SET,
        kind: "StatefulSet",
        group: GROUP,
        plural: "statefulsets",
        versions: BOTH,
        crd: include_str!("../../../../charts/crds/apps.kruise.io_statefulsets.yaml"),
    },
    ServedKind {
        controller: names::DAEMON_SET,
        kind: "DaemonSet",
        group: GROUP,
        plural: "daemonsets",
        versions: BOTH,
        crd: include_str!("../../../../charts/crds/apps.kruise.io_daemonsets.yaml"),
    },
    ServedKind {
        controller: names::SIDECAR_SET,
        kind: "SidecarSet",
        group: GROUP,
        plural: "sidecarsets",
        versions: BOTH,
        crd: include_str!("../../../../charts/crds/apps.kruise.io_sidecarsets.yaml"),
    },
    ServedKind {
        controller: names::BUDGET,
        kind: "PodUnavailableBudget",
        group: "policy.kruise.io",
        plural: "podunavailablebudgets",
        versions: &["v1alpha1"],
        crd: include_str!("../../../../charts/crds/policy.kruise.io_podunavailablebudgets.yaml"),
    },
    ServedKind {
        controller: names::BROADCAST_JOB,
        kind: "BroadcastJob",
        group: GROUP,
        plural: "broadcastjobs",
        versions: BOTH,
        crd: include_str!("../../../../charts/crds/apps.kruise.io_broadcastjobs.yaml"),
    },
    ServedKind {
        controller: names::CRON_JOB,
        kind: "AdvancedCronJob",
        group: GROUP,
        plural: "advancedcronjobs",
        versions: BOTH,
        crd: include_str!("../../../../charts/crds/apps.kruise.io_advancedcronjobs.yaml"),
    },
];

pub fn served_by(controllers: &[&str]) -> impl Iterator<Item = &'static ServedKind> {
    KINDS.iter().filter(|kind| controllers.contains(&kind.controller))
}

impl ServedKind {
    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }

    pub fn is_converted(&self) -> bool {
        self.versions.len() > 1
    }

    pub fn stored(&self) -> Kind {
        let version = self.versions.last().unwrap_or(&"");
        Kind::new(
            &format!("{}/{version}", self.group),
            self.kind,
            self.plural,
            self.controller != names::SIDECAR_SET,
        )
    }

    /// A budget has no defaults.
    pub fn mutating_path(&self) -> Option<String> {
        (self.controller != names::BUDGET).then(|| self.path("mutate"))
    }

    pub fn validating_path(&self) -> String {
        self.path("validate")
    }

    fn path(&self, verb: &str) -> String {
        let version = if self.controller == names::CLONE_SET { "v1alpha1-" } else { "" };
        format!("/{verb}-{}-{version}{}", self.group.replace('.', "-"), self.kind.to_lowercase())
    }
}

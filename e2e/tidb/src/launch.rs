//! What a process says about itself when it starts, and why it may be turned away.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Kind {
    Pd,
    Tso,
    Scheduling,
    TiKv,
    TiFlash,
    TiDb,
    TiCdc,
    TiProxy,
    Pump,
    DmMaster,
    DmWorker,
}

impl Kind {
    /// Those of a TidbCluster.
    pub const ALL: [Self; 9] = [
        Self::Pd,
        Self::Tso,
        Self::Scheduling,
        Self::TiKv,
        Self::TiFlash,
        Self::TiDb,
        Self::TiCdc,
        Self::TiProxy,
        Self::Pump,
    ];

    pub const DM: [Self; 2] = [Self::DmMaster, Self::DmWorker];

    /// As in the label `app.kubernetes.io/component`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pd => "pd",
            Self::Tso => "tso",
            Self::Scheduling => "scheduling",
            Self::TiKv => "tikv",
            Self::TiFlash => "tiflash",
            Self::TiDb => "tidb",
            Self::TiCdc => "ticdc",
            Self::TiProxy => "tiproxy",
            Self::Pump => "pump",
            Self::DmMaster => "dm-master",
            Self::DmWorker => "dm-worker",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().chain(Self::DM).find(|kind| kind.name() == name)
    }

    /// The cluster and the component that a StatefulSet's name is made of.
    pub fn of_set(set: &str) -> Option<(&str, Self)> {
        let mut all = Self::ALL.into_iter().chain(Self::DM);
        all.find_map(|kind| Some((set.strip_suffix(kind.name())?.strip_suffix('-')?, kind)))
    }

    /// Whether its servers are the members of an etcd.
    pub fn has_quorum(self) -> bool {
        matches!(self, Self::Pd | Self::DmMaster)
    }
}

/// How a PD or a DM master with an empty disk is to find its cluster. One with data ignores it.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Bootstrap {
    /// Neither flag. On an empty disk, PD then founds a cluster too.
    None,
    /// `--initial-cluster`
    Found,
    /// `--join`
    Join,
}

/// The `replication` table of PD's config.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Replication {
    pub max_replicas: u32,
    pub location_labels: Vec<String>,
    pub enable_placement_rules: bool,
}

impl Default for Replication {
    fn default() -> Self {
        Self { max_replicas: 3, location_labels: Vec::new(), enable_placement_rules: true }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Launch {
    pub kind: Kind,
    /// The advertised name, without a port.
    pub host: String,
    pub version: String,
    pub tls: bool,
    /// Names the data volume, whose contents are the server's identity. Empty if it has none.
    pub disk: String,
    /// The `--name`, of those that have one.
    pub name: String,
    pub bootstrap: Bootstrap,
    /// A store's labels.
    pub labels: BTreeMap<String, String>,
    /// Counts only for the PD that founds the cluster.
    pub replication: Replication,
    /// Whether a PD runs as `services api`, leaving the rest to microservices.
    pub api_only: bool,
}

impl Launch {
    pub fn new(kind: Kind, host: impl Into<String>) -> Self {
        let host = host.into();
        Self {
            kind,
            name: pod_of(&host).to_owned(),
            host,
            version: "v8.5.3".to_owned(),
            tls: false,
            disk: String::new(),
            bootstrap: Bootstrap::None,
            labels: BTreeMap::new(),
            replication: Replication::default(),
            api_only: false,
        }
    }

    pub(crate) fn url(&self, port: u16) -> String {
        format!("{}://{}:{port}", if self.tls { "https" } else { "http" }, self.host)
    }

    pub(crate) fn bare_version(&self) -> &str {
        self.version.trim_start_matches('v')
    }
}

/// A host name's first label, which is the same however much of the domain follows.
pub(crate) fn pod_of(host: &str) -> &str {
    host.split_once('.').map_or(host, |(pod, _)| pod)
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Refusal {
    /// The process lives on, and tries again.
    NotYet(String),
    /// The process exits.
    Fatal(String),
}

//! The kinds that own members. All inherit the same cluster-wide settings, under the names that a TidbCluster has for them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;
use windlass_api::tidb::{DmClusterSpec, NgMonitoringServer, TidbCluster, TidbDashboardSpec};

use crate::{Component, Invalid, Names};

/// An object's kind, with the part of its spec that a TidbCluster has no place for.
#[derive(Debug, PartialEq)]
pub enum Family {
    Tidb,
    Dm(Box<DmClusterSpec>),
    NgMonitoring(Box<NgMonitoringServer>, Box<Served>),
    Dashboard(Box<TidbDashboardSpec>, Box<Served>),
    /// Its pods are nothing like a member's, and only its names and Services are made here.
    Monitor,
}

/// The TidbCluster that a companion looks into.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Served {
    pub name: String,
    pub namespace: String,
    pub version: String,
    pub tls: bool,
    /// Its SQL servers are to be shown a client certificate.
    pub sql_tls: bool,
}

impl Family {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tidb => "TidbCluster",
            Self::Dm(_) => "DMCluster",
            Self::NgMonitoring(..) => "TidbNGMonitoring",
            Self::Dashboard(..) => "TidbDashboard",
            Self::Monitor => "TidbMonitor",
        }
    }

    /// The value of its children's name label.
    pub fn application(&self) -> &'static str {
        match self {
            Self::Tidb | Self::Monitor => "tidb-cluster",
            Self::Dm(_) => "dm-cluster",
            Self::NgMonitoring(..) => "tidb-ng-monitoring",
            Self::Dashboard(..) => "tidb-dashboard",
        }
    }

    pub fn components(&self) -> &'static [Component] {
        match self {
            Self::Tidb => &Component::ALL,
            Self::Dm(_) => &Component::DM,
            Self::NgMonitoring(..) => &[Component::NgMonitoring],
            Self::Dashboard(..) => &[Component::Dashboard],
            Self::Monitor => &[],
        }
    }
}

/// An object of any family.
#[derive(Debug, PartialEq)]
pub struct Owner {
    /// Its metadata and its cluster-wide settings. Only a TidbCluster has components here.
    pub shared: TidbCluster,
    pub family: Family,
}

impl Owner {
    /// Takes from `spec` the fields that a TidbCluster has too.
    pub fn new(metadata: ObjectMeta, spec: &impl Serialize, family: Family) -> Result<Self, Invalid> {
        let spec = serde_json::to_value(spec).and_then(serde_json::from_value);
        let spec = spec.map_err(|error| Invalid::new("spec", error))?;
        Ok(Self { shared: TidbCluster { metadata, spec, status: None }, family })
    }

    pub fn names(&self) -> Names<'_> {
        Names::in_family(&self.shared, &self.family)
    }
}

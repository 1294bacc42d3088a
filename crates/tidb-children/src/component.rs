//! The components, and the fields that each of them declares under a type of its own.

use std::fmt;

use windlass_api::tidb::{ComponentSpec, PdmsSpec, StorageVolume, TidbClusterSpec};

use crate::{Family, Names, given};

/// In the order in which a pass visits them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Component {
    Tso,
    Scheduling,
    Pd,
    TiProxy,
    TiFlash,
    TiKv,
    Pump,
    TiDb,
    TiCdc,
    DmMaster,
    DmWorker,
    NgMonitoring,
    Dashboard,
}

impl Component {
    /// Those of a TidbCluster.
    pub const ALL: [Self; 9] = [
        Self::Tso,
        Self::Scheduling,
        Self::Pd,
        Self::TiProxy,
        Self::TiFlash,
        Self::TiKv,
        Self::Pump,
        Self::TiDb,
        Self::TiCdc,
    ];

    pub const DM: [Self; 2] = [Self::DmMaster, Self::DmWorker];

    /// As in names, labels and fields.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tso => "tso",
            Self::Scheduling => "scheduling",
            Self::Pd => "pd",
            Self::TiProxy => "tiproxy",
            Self::TiFlash => "tiflash",
            Self::TiKv => "tikv",
            Self::Pump => "pump",
            Self::TiDb => "tidb",
            Self::TiCdc => "ticdc",
            Self::DmMaster => "dm-master",
            Self::DmWorker => "dm-worker",
            Self::NgMonitoring => "ng-monitoring",
            Self::Dashboard => "tidb-dashboard",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let mut all = Self::ALL.into_iter().chain(Self::DM).chain([Self::NgMonitoring, Self::Dashboard]);
        all.find(|component| component.name() == name)
    }

    pub fn is_microservice(self) -> bool {
        matches!(self, Self::Tso | Self::Scheduling)
    }

    /// Its members form an etcd, elect a leader, and keep the list of all the cluster's members.
    pub fn has_quorum(self) -> bool {
        matches!(self, Self::Pd | Self::DmMaster)
    }

    /// The path of one of the component's fields, for messages.
    pub(crate) fn field(self, rest: impl fmt::Display) -> String {
        match self {
            Self::Tso | Self::Scheduling => format!("spec.pdms[{}].{rest}", self.name()),
            Self::DmMaster => format!("spec.master.{rest}"),
            Self::DmWorker => format!("spec.worker.{rest}"),
            Self::NgMonitoring => format!("spec.ngMonitoring.{rest}"),
            Self::Dashboard => format!("spec.{rest}"),
            _ => format!("spec.{}.{rest}", self.name()),
        }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Tso => "TSO",
            Self::Scheduling => "Scheduling",
            Self::Pd => "PD",
            Self::TiProxy => "TiProxy",
            Self::TiFlash => "TiFlash",
            Self::TiKv => "TiKV",
            Self::Pump => "Pump",
            Self::TiDb => "TiDB",
            Self::TiCdc => "TiCDC",
            Self::DmMaster => "DM-master",
            Self::DmWorker => "DM-worker",
            Self::NgMonitoring => "NG Monitoring",
            Self::Dashboard => "Dashboard",
        })
    }
}

/// `None` if the cluster does not run the component. Microservices run only beside a PD in mode `ms`.
pub fn common(spec: &TidbClusterSpec, component: Component) -> Option<&ComponentSpec> {
    Declared::of(spec, component).map(|declared| declared.common)
}

pub fn replicas(spec: &TidbClusterSpec, component: Component) -> Option<u32> {
    Declared::of(spec, component).map(|declared| declared.replicas.try_into().unwrap_or(0))
}

/// Whether PD does all its work itself, so that microservices left from earlier are to be scaled to zero.
pub fn microservices_are_retired(spec: &TidbClusterSpec) -> bool {
    spec.pd.is_some() && !has_microservices(spec)
}

pub(crate) fn has_microservices(spec: &TidbClusterSpec) -> bool {
    !spec.pdms.is_empty() && spec.pd.as_ref().is_some_and(|pd| pd.mode.as_deref() == Some("ms"))
}

pub(crate) fn microservice(spec: &TidbClusterSpec, component: Component) -> Option<&PdmsSpec> {
    spec.pdms.iter().find(|service| service.name == component.name()).filter(|_| has_microservices(spec))
}

/// What every component declares.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub component: Component,
    pub common: &'a ComponentSpec,
    pub replicas: i32,
    pub base_image: Option<&'a str>,
    pub service_account: Option<&'a str>,
    pub storage_volumes: &'a [StorageVolume],
}

impl<'a> Declared<'a> {
    pub fn of(spec: &'a TidbClusterSpec, component: Component) -> Option<Self> {
        macro_rules! declared {
            ($own:expr $(, $volumes:ident)?) => {
                $own.map(|own| Self {
                    $(storage_volumes: &own.$volumes,)?
                    ..Self::new(component, &own.common, own.replicas, &own.base_image, &own.service_account)
                })
            };
        }
        match component {
            Component::Tso | Component::Scheduling => {
                declared!(microservice(spec, component), storage_volumes)
            }
            Component::Pd => declared!(spec.pd.as_ref(), storage_volumes),
            Component::TiProxy => declared!(spec.tiproxy.as_ref(), storage_volumes),
            Component::TiFlash => declared!(spec.tiflash.as_ref()),
            Component::TiKv => declared!(spec.tikv.as_ref(), storage_volumes),
            Component::Pump => declared!(spec.pump.as_ref()),
            Component::TiDb => declared!(spec.tidb.as_ref(), storage_volumes),
            Component::TiCdc => declared!(spec.ticdc.as_ref(), storage_volumes),
            Component::DmMaster | Component::DmWorker | Component::NgMonitoring | Component::Dashboard => {
                None
            }
        }
    }

    /// As [`Self::of`], for an owner of any family.
    pub fn by(names: Names<'a>, component: Component) -> Option<Self> {
        let plain = |common, replicas, base_image| Self::new(component, common, replicas, base_image, &None);
        match (names.family(), component) {
            (Family::Tidb, _) => Self::of(names.spec(), component),
            (Family::Dm(dm), Component::DmMaster) => {
                dm.master.as_ref().map(|own| plain(&own.common, own.replicas, &own.base_image))
            }
            (Family::Dm(dm), Component::DmWorker) => {
                dm.worker.as_ref().map(|own| plain(&own.common, own.replicas, &own.base_image))
            }
            (Family::NgMonitoring(own, _), Component::NgMonitoring) => {
                Some(Self { storage_volumes: &own.storage_volumes, ..plain(&own.common, 1, &own.base_image) })
            }
            (Family::Dashboard(own, _), Component::Dashboard) => {
                Some(Self { storage_volumes: &own.storage_volumes, ..plain(&own.common, 1, &own.base_image) })
            }
            _ => None,
        }
    }

    pub fn all(names: Names<'a>) -> impl Iterator<Item = Self> {
        names.family().components().iter().filter_map(move |component| Self::by(names, *component))
    }

    fn new(
        component: Component,
        common: &'a ComponentSpec,
        replicas: i32,
        base_image: &'a Option<String>,
        service_account: &'a Option<String>,
    ) -> Self {
        let (base_image, service_account) = (given(base_image), given(service_account));
        Self { component, common, replicas, base_image, service_account, storage_volumes: &[] }
    }
}

//! The nine components, and the fields that each of them declares under a type of its own.

use std::fmt;

use windlass_api::tidb::{ComponentSpec, PdmsSpec, StorageVolume, TidbClusterSpec};

use crate::given;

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
}

impl Component {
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
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|component| component.name() == name)
    }

    pub fn is_microservice(self) -> bool {
        matches!(self, Self::Tso | Self::Scheduling)
    }

    /// The path of one of the component's fields, for messages.
    pub(crate) fn field(self, rest: impl fmt::Display) -> String {
        match self.is_microservice() {
            true => format!("spec.pdms[{}].{rest}", self.name()),
            false => format!("spec.{}.{rest}", self.name()),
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
        }
    }

    pub fn all(spec: &'a TidbClusterSpec) -> impl Iterator<Item = Self> {
        Component::ALL.into_iter().filter_map(|component| Self::of(spec, component))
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

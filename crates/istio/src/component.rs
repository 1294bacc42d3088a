//! The parts of an installation, and what is fixed about each.

use std::fmt;

use semver::Version;

use crate::class::Class;

/// Each comes after what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Component {
    Base,
    Pilot,
    IstiodRemote,
    Cni,
    Ztunnel,
    IngressGateways,
    EgressGateways,
}

/// Whether these charts are from the time of upstream's operator. 1.24 changed their layout and their values.
pub fn is_operator_era(version: &Version) -> bool {
    (version.major, version.minor) < (1, 24)
}

impl Component {
    pub fn is_gateway(self) -> bool {
        matches!(self, Self::IngressGateways | Self::EgressGateways)
    }

    /// Its key under `spec.components`.
    pub fn field(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Pilot => "pilot",
            Self::IstiodRemote => "istiodRemote",
            Self::Cni => "cni",
            Self::Ztunnel => "ztunnel",
            Self::IngressGateways => "ingressGateways",
            Self::EgressGateways => "egressGateways",
        }
    }

    /// Its folder under `charts/`.
    pub fn chart(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Pilot => "istio-control/istio-discovery",
            Self::IstiodRemote => "istiod-remote",
            Self::Cni => "istio-cni",
            Self::Ztunnel => "ztunnel",
            Self::IngressGateways => "gateways/istio-ingress",
            Self::EgressGateways => "gateways/istio-egress",
        }
    }

    /// Where its own settings are among the values.
    pub fn values_root(self) -> &'static [&'static str] {
        match self {
            Self::Base | Self::IstiodRemote => &["global"],
            Self::Pilot => &["pilot"],
            Self::Cni => &["cni"],
            Self::Ztunnel => &["ztunnel"],
            Self::IngressGateways => &["gateways", "istio-ingressgateway"],
            Self::EgressGateways => &["gateways", "istio-egressgateway"],
        }
    }

    /// The kind of its workload, and the name of the main container.
    pub fn workload(self) -> Option<(Class, &'static str)> {
        match self {
            Self::Base | Self::IstiodRemote => None,
            Self::Pilot => Some((Class::Deployment, "discovery")),
            Self::Cni => Some((Class::DaemonSet, "install-cni")),
            Self::Ztunnel => Some((Class::DaemonSet, "istio-proxy")),
            Self::IngressGateways | Self::EgressGateways => Some((Class::Deployment, "istio-proxy")),
        }
    }

    /// What must be rolled out before it is.
    pub fn needs(self, version: &Version) -> &'static [Self] {
        match self {
            Self::Base | Self::IstiodRemote => &[],
            Self::Pilot => &[Self::Base],
            Self::Cni if !is_operator_era(version) => &[Self::Base],
            Self::Cni | Self::IngressGateways | Self::EgressGateways => &[Self::Base, Self::Pilot],
            Self::Ztunnel => &[Self::Base, Self::Pilot, Self::Cni],
        }
    }
}

/// As in labels and the status.
impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

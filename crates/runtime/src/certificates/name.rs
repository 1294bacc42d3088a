//! The hosts and addresses that a certificate is for.

use std::{fmt, net::IpAddr};

use der::asn1::Ia5String;
use x509_cert::ext::pkix::name::GeneralName;

use crate::is_dns_subdomain;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    /// In lower case. It may start with `*.`.
    Dns(String),
    Ip(IpAddr),
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(address) = text.parse::<IpAddr>() {
            return Some(Self::Ip(address.to_canonical()));
        }
        let name = text.to_ascii_lowercase();
        is_dns_subdomain(name.strip_prefix("*.").unwrap_or(&name)).then_some(Self::Dns(name))
    }

    /// Whether a certificate for this name is good for `other`.
    pub fn covers(&self, other: &Self) -> bool {
        let (Self::Dns(ours), Self::Dns(theirs)) = (self, other) else { return self == other };
        let parent = theirs.split_once('.').map(|(_, parent)| parent);
        ours == theirs || ours.strip_prefix("*.").is_some_and(|ours| Some(ours) == parent)
    }

    pub(super) fn decode(name: &GeneralName) -> Option<Self> {
        match name {
            GeneralName::DnsName(name) => Some(Self::Dns(name.as_str().to_ascii_lowercase())),
            GeneralName::IpAddress(octets) => {
                let v4 = <[u8; 4]>::try_from(octets.as_bytes()).map(IpAddr::from);
                let address = v4.or(<[u8; 16]>::try_from(octets.as_bytes()).map(IpAddr::from));
                Some(Self::Ip(address.ok()?.to_canonical()))
            }
            _ => None,
        }
    }

    pub(super) fn encode(&self) -> der::Result<GeneralName> {
        match self {
            Self::Dns(name) => Ia5String::new(name).map(GeneralName::DnsName),
            Self::Ip(address) => Ok((*address).into()),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Dns(name) => name.fmt(f),
            Self::Ip(address) => address.fmt(f),
        }
    }
}

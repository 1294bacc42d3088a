//! The steps of a script that wait for the rest of the cluster: DNS, discovery and PD's address.

use serde::Serialize;
use windlass_api::tidb::TidbClusterSpec;

use super::Script;
use crate::names::{PD_CLIENT_PORT, scheme};
use crate::{Component, Names};

/// The values of `startScriptV2FeatureFlags`.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    WaitForOwnIp,
    PreferPdAddresses,
    BashShebang,
    NoWaitDns,
}

impl Flag {
    pub const NAMES: [&str; 4] =
        ["WaitForDnsNameIpMatch", "PreferPDAddressesOverDiscovery", "BashShebang", "NoWaitDNS"];

    pub fn is_in(self, spec: &TidbClusterSpec) -> bool {
        spec.start_script_v2_feature_flags.iter().any(|flag| flag == Self::NAMES[self as usize])
    }
}

/// A wait for the pod's own name to resolve.
#[derive(Serialize)]
pub(crate) struct DnsWait {
    pub delay: Option<i32>,
    pub timeout: i32,
    pub to_own_ip: bool,
    /// The tool to try first.
    pub lookup: &'static str,
}

impl DnsWait {
    pub const DEFAULT_TIMEOUT: i32 = 30;

    /// PD's timeout holds for the other components too.
    pub fn new(spec: &TidbClusterSpec, to_own_ip: bool) -> Self {
        let timeout = spec.pd.as_ref().and_then(|pd| pd.start_timeout).filter(|seconds| *seconds > 0);
        Self { delay: None, timeout: timeout.unwrap_or(Self::DEFAULT_TIMEOUT), to_own_ip, lookup: "dig" }
    }

    pub fn write(&self, script: &mut Script) {
        script.include(include_str!("resolve.sh"));
        script.include(if self.to_own_ip {
            include_str!("name_is_ours.sh")
        } else {
            include_str!("name_resolves.sh")
        });
        script.line("").assign("lookup", self.lookup).assign("timeout", self.timeout);
        if let Some(delay) = self.delay {
            script.assign("delay", delay).line(r#"sleep "$delay""#);
        }
        script.line(match self.to_own_ip {
            true => r#"wait_until name_is_ours "$timeout""#,
            false => r#"wait_until name_resolves "$timeout""#,
        });
    }
}

#[derive(Serialize)]
pub(crate) struct Discovery {
    host: String,
    tls: bool,
}

impl Discovery {
    pub fn of(names: Names) -> Self {
        Self { host: format!("{}.{}", names.discovery(), names.namespace()), tls: names.has_discovery_tls() }
    }

    /// Defines `ask`, which presents the certificate in that folder if discovery wants one.
    pub fn write(&self, script: &mut Script, certificates: &str) {
        script.line("").assign("discovery", format_args!("{}://{}:10261", scheme(self.tls), self.host));
        match self.tls {
            true => script.assign("tls", certificates).include(include_str!("fetch_tls.sh")),
            false => script.include(include_str!("fetch.sh")),
        };
        script.include(include_str!("ask.sh"));
    }
}

#[derive(Clone, Copy)]
pub(crate) enum PdForm {
    Url,
    HostAndPort,
}

/// Where a server finds PD.
#[derive(Serialize)]
pub(crate) struct PdAddress {
    address: String,
    /// Adds the members in other Kubernetes clusters to the address.
    completed_by: Option<Discovery>,
}

impl PdAddress {
    pub fn of(names: Names, form: PdForm) -> Self {
        let service = match names.joined() {
            Some(joined) if names.spec().pd.is_none() && !names.is_across_k8s() => {
                format!("{}-pd", joined.name)
            }
            _ => names.set(Component::Pd),
        };
        let address = address(names, form, &service, PD_CLIENT_PORT);
        Self { address, completed_by: names.is_across_k8s().then(|| Discovery::of(names)) }
    }

    /// The hosts of `pdAddresses`, if the script knows feature flags and is to prefer them.
    pub fn preferring_listed(names: Names, form: PdForm, has_flags: bool) -> Self {
        match Self::listed(names, form, PD_CLIENT_PORT).filter(|_| has_flags) {
            Some(address) => Self::fixed(address),
            None => Self::of(names, form),
        }
    }

    pub fn fixed(address: String) -> Self {
        Self { address, completed_by: None }
    }

    pub fn are_listed_preferred(spec: &TidbClusterSpec) -> bool {
        Flag::PreferPdAddresses.is_in(spec) && !spec.pd_addresses.is_empty()
    }

    pub fn listed(names: Names, form: PdForm, port: i32) -> Option<String> {
        let hosts = names.spec().pd_addresses.iter().filter_map(|url| Self::host_of(url));
        Self::are_listed_preferred(names.spec())
            .then(|| hosts.map(|host| address(names, form, host, port)).collect::<Vec<_>>().join(","))
    }

    /// The host of an HTTP or HTTPS URL.
    pub fn host_of(url: &str) -> Option<&str> {
        let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"))?;
        let authority = rest.split('/').next()?;
        let host = match authority.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => port.parse::<u16>().ok().map(|_| host)?,
            _ => authority,
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:[]".contains(c);
        (!host.is_empty() && host.chars().all(is_plain)).then_some(host)
    }

    pub fn as_str(&self) -> &str {
        &self.address
    }

    /// Sets `$pd`.
    pub fn write(&self, script: &mut Script, certificates: &str) {
        script.assign("pd", &self.address);
        if let Some(discovery) = &self.completed_by {
            discovery.write(script, certificates);
            script.include("ask verify \"$pd\" ''\npd=$answer\n");
        }
    }
}

fn address(names: Names, form: PdForm, host: &str, port: i32) -> String {
    match form {
        PdForm::Url => format!("{}://{host}:{port}", names.scheme()),
        PdForm::HostAndPort => format!("{host}:{port}"),
    }
}

//! The key pairs of a control plane: what each certificate says, and when it is due.

use std::collections::BTreeSet;

use windlass_runtime::{
    SignedDuration, Timestamp,
    certificates::{Certificate, Name, Request, Usage},
};

use crate::{
    names::SYSTEM_NAMESPACE,
    render::etcd::{Founding, member_host},
    spec::{Instance, Origin},
};

const AUTHORITY_LIFETIME: SignedDuration = SignedDuration::from_hours(10 * 365 * 24);
const LONGEST_NOTICE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// How far apart the clocks of two machines may be.
pub const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pair {
    Ca,
    FrontProxyCa,
    EtcdCa,
    /// Served by Karmada's own servers. Its key also signs service-account tokens.
    Karmada,
    ApiServer,
    FrontProxyClient,
    EtcdServer,
    EtcdClient,
    /// Kept only in the kubeconfigs.
    Admin,
}

use Pair::*;

impl Pair {
    pub const OF_ETCD: [Self; 3] = [EtcdCa, EtcdServer, EtcdClient];

    /// Those in the PKI's Secret, authorities first.
    pub fn stored(instance: &Instance) -> impl Iterator<Item = Self> {
        let all = [Ca, FrontProxyCa, EtcdCa, Karmada, ApiServer, FrontProxyClient, EtcdServer, EtcdClient];
        all.into_iter().filter(|pair| instance.local_etcd().is_some() || !Self::OF_ETCD.contains(pair))
    }

    pub fn name(self) -> &'static str {
        match self {
            Ca => "ca",
            FrontProxyCa => "front-proxy-ca",
            EtcdCa => "etcd-ca",
            Karmada => "karmada",
            ApiServer => "apiserver",
            FrontProxyClient => "front-proxy-client",
            EtcdServer => "etcd-server",
            EtcdClient => "etcd-client",
            Admin => "admin",
        }
    }

    /// The certificate's and the key's.
    pub fn files(self) -> [String; 2] {
        ["crt", "key"].map(|suffix| format!("{}.{suffix}", self.name()))
    }

    pub fn issuer(self) -> Option<Self> {
        match self {
            Ca | FrontProxyCa | EtcdCa => None,
            Karmada | ApiServer | Admin => Some(Ca),
            FrontProxyClient => Some(FrontProxyCa),
            EtcdServer | EtcdClient => Some(EtcdCa),
        }
    }

    fn profile(self) -> (&'static str, Usage) {
        match self {
            Ca => ("CN=karmada", Usage::Authority),
            FrontProxyCa => ("CN=front-proxy-ca", Usage::Authority),
            EtcdCa => ("CN=karmada-etcd-ca", Usage::Authority),
            Karmada => ("CN=system:admin,O=system:masters", Usage::ServerAndClient),
            Admin => ("CN=system:admin,O=system:masters", Usage::Client),
            ApiServer => ("CN=karmada-apiserver", Usage::Server),
            FrontProxyClient => ("CN=front-proxy-client", Usage::Client),
            EtcdServer => ("CN=karmada-etcd-server", Usage::ServerAndClient),
            EtcdClient => ("CN=karmada-etcd-client", Usage::ServerAndClient),
        }
    }

    /// The names that the spec adds to this certificate, as typed.
    pub fn users_names(self, instance: &Instance) -> Vec<&String> {
        let api = &instance.api_server().cert_sans;
        let aggregated =
            instance.components().karmada_aggregated_api_server.iter().flat_map(|it| &it.cert_sans);
        match (self, instance.local_etcd()) {
            (ApiServer | Admin, _) => api.iter().collect(),
            (Karmada, _) => api.iter().chain(aggregated).collect(),
            (EtcdServer, Some(etcd)) => etcd.server_cert_sans.iter().chain(&etcd.peer_cert_sans).collect(),
            _ => Vec::new(),
        }
    }

    /// All that it must be good for. `endpoint` is the host in the kubeconfigs.
    pub fn names(self, instance: &Instance, founding: Founding, endpoint: Option<&Name>) -> BTreeSet<Name> {
        let mut names = vec!["localhost".to_owned(), "127.0.0.1".into()];
        match self {
            Karmada | ApiServer | Admin => {
                names.extend(["kubernetes", "kubernetes.default", "kubernetes.default.svc"].map(Into::into));
                for namespace in [SYSTEM_NAMESPACE, &instance.names.namespace] {
                    names.extend([
                        format!("*.{namespace}.svc"),
                        format!("*.{namespace}.svc.{}", instance.domain()),
                    ]);
                }
            }
            EtcdServer => {
                names
                    .extend([instance.address_of(&instance.names.etcd_client()), member_host(instance, "*")]);
                // etcd checks a peer's address against these. For a wildcard it would need reverse DNS.
                if founding.has_peer_tls || instance.origin == Origin::Windlass {
                    names.extend(founding.pods(instance).map(|pod| member_host(instance, &pod)));
                }
            }
            _ => return BTreeSet::new(),
        }
        let mut names: BTreeSet<_> =
            names.iter().chain(self.users_names(instance)).filter_map(|it| Name::parse(it)).collect();
        if let Some(endpoint) = endpoint.filter(|endpoint| self != EtcdServer && !covers(&names, endpoint)) {
            names.insert(endpoint.clone());
        }
        names
    }
}

pub fn covers(names: &BTreeSet<Name>, wanted: &Name) -> bool {
    names.contains(wanted) || names.iter().any(|name| name.covers(wanted))
}

/// The rules of time for one instance, at one moment.
#[derive(Clone, Copy)]
pub struct Calendar {
    pub now: Timestamp,
    pub lifetime: SignedDuration,
}

impl Calendar {
    /// How long before it expires a certificate is renewed.
    pub fn notice(self) -> SignedDuration {
        (self.lifetime / 3).min(LONGEST_NOTICE)
    }

    /// When to renew it. Never, if it already lasts as long as its authority.
    pub fn renewal(self, leaf: &Certificate, authority: &Certificate) -> Option<Timestamp> {
        (leaf.not_after() < authority.not_after()).then(|| leaf.not_after() - self.notice())
    }

    pub fn is_due(self, leaf: &Certificate, authority: &Certificate) -> bool {
        self.renewal(leaf, authority).is_some_and(|time| time <= self.now)
    }

    /// It was issued under a longer lifetime.
    pub fn is_too_long(self, leaf: &Certificate) -> bool {
        leaf.not_after().duration_since(self.now) > self.lifetime + CLOCK_SKEW
    }

    pub fn request(
        self,
        pair: Pair,
        names: BTreeSet<Name>,
        authority: Option<&Certificate>,
        serial: u64,
    ) -> Request<'static> {
        let (not_before, not_after) = match authority {
            Some(it) => (
                it.not_before(),
                self.now.checked_add(self.lifetime).unwrap_or(Timestamp::MAX).min(it.not_after()),
            ),
            None => (self.now - CLOCK_SKEW, self.now + AUTHORITY_LIFETIME),
        };
        let (subject, usage) = pair.profile();
        Request { subject, usage, names, not_before, not_after, serial }
    }
}

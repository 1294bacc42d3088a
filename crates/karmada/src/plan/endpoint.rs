//! The address at which clients reach the API server.

use std::{fmt, net::SocketAddr};

use url::Url;
use windlass_runtime::{Access, Wait, certificates::Name};

use super::{Pass, report::Obstacle};
use crate::{
    component::Component,
    names::{API_PORT, KUBECONFIG_KEY, Names},
    observe::Host,
};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Endpoint {
    pub host: Name,
    pub port: u16,
}

impl Endpoint {
    fn new(host: &str, port: i32) -> Option<Self> {
        Some(Self {
            host: Name::parse(host).filter(|_| !host.starts_with('*'))?,
            port: port.try_into().ok()?,
        })
    }

    pub fn of(access: &Access) -> Option<Self> {
        let url =
            Url::parse(&access.server).ok().filter(|url| url.scheme() == "https" && url.path() == "/")?;
        Self::new(url.host_str()?.trim_matches(['[', ']']), url.port_or_known_default()?.into())
    }

    /// The one that clients have been given: that of most of the kubeconfigs, as one may have been edited.
    pub fn published(names: &Names, host: &Host) -> Option<Self> {
        let access = |name: String| Access::from_kubeconfig(host.secret(&name)?.get(KUBECONFIG_KEY)?).ok();
        let all: Vec<_> =
            names.kubeconfigs().filter_map(access).filter_map(|access| Self::of(&access)).collect();
        all.iter().rev().max_by_key(|endpoint| all.iter().filter(|other| other == endpoint).count()).cloned()
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.host {
            Name::Ip(address) => write!(f, "https://{}", SocketAddr::new(*address, self.port)),
            Name::Dns(name) => write!(f, "https://{name}:{}", self.port),
        }
    }
}

impl Pass<'_> {
    /// A change restarts the control plane and breaks every copy of its kubeconfig. So the published one stays for as
    /// long as it is among the choices, and while there are none.
    pub(super) fn endpoint(&mut self, host: &Host) -> Option<Endpoint> {
        let (names, kind) = (&self.instance.names, &*self.instance.api_server().service_type);
        let name = names.workload(Component::ApiServer);
        let (service, published) = (host.services.get(&name), Endpoint::published(names, host));
        let choices: Vec<_> = match (kind, service) {
            ("ClusterIP", _) => Vec::from_iter(Endpoint::new(&self.instance.address_of(&name), API_PORT)),
            ("NodePort", Some(service)) => {
                let nodes = host.nodes.iter().filter(|node| node.is_control_plane).chain(&host.nodes);
                let on = |address: &String| Endpoint::new(address, service.node_port(API_PORT)?);
                nodes.flat_map(|node| &node.addresses).filter_map(on).collect()
            }
            (_, Some(service)) => {
                service.ingresses().filter_map(|ingress| Endpoint::new(ingress, API_PORT)).collect()
            }
            (_, None) => Vec::new(),
        };
        if choices.is_empty() {
            self.is_api_ours = false;
            let lack = if kind == "NodePort" { "port on a node that can be seen" } else { "address" };
            let wait = Wait::new(
                "EndpointPending",
                format!("the {kind} Service {} has no {lack} yet", names.key(&name)),
            );
            self.report.add(if published.is_some() {
                Obstacle::pending(wait)
            } else {
                Obstacle::outage(wait)
            });
        }
        published
            .filter(|published| choices.is_empty() || choices.contains(published))
            .or(choices.into_iter().next())
    }
}

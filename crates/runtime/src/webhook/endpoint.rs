//! Where the API server finds a webhook.

use std::{collections::BTreeSet, fmt, time::Duration};

use anyhow::Context;
use k8s_openapi::{
    ByteString,
    api::admissionregistration::v1::{ServiceReference, WebhookClientConfig},
};
use tokio::net::TcpStream;

use crate::certificates::Name;

const SERVICE_PORT: u16 = 443;
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq)]
pub enum Endpoint {
    Service {
        namespace: String,
        name: String,
        port: u16,
    },
    /// For a program outside the cluster.
    Host {
        host: String,
        port: u16,
    },
}

impl Endpoint {
    pub fn service(namespace: &str, name: &str) -> Self {
        Self::Service { namespace: namespace.into(), name: name.into(), port: SERVICE_PORT }
    }

    /// Reads it from someone else's entry.
    pub fn of(config: &WebhookClientConfig) -> Option<Self> {
        if let Some(ServiceReference { namespace, name, port, .. }) = config.service.clone() {
            let port = port.map_or(Some(SERVICE_PORT), |port| port.try_into().ok())?;
            return Some(Self::Service { namespace, name, port });
        }
        let url: http::Uri = config.url.as_ref()?.parse().ok()?;
        let host = url.host()?.trim_matches(['[', ']']).into();
        Some(Self::Host { host, port: url.port_u16().unwrap_or(SERVICE_PORT) })
    }

    fn address(&self) -> (String, u16) {
        match self {
            Self::Service { namespace, name, port } => (format!("{name}.{namespace}.svc"), *port),
            Self::Host { host, port } => (host.clone(), *port),
        }
    }

    /// What its certificate must be for.
    pub fn names(&self) -> anyhow::Result<BTreeSet<Name>> {
        let (host, _) = self.address();
        Ok([Name::parse(&host).with_context(|| format!("{host:?} is no host name or address"))?].into())
    }

    pub(super) fn client_config(&self, path: &str, bundle: &[u8]) -> WebhookClientConfig {
        let ca_bundle = Some(ByteString(bundle.into()));
        match self.clone() {
            Self::Service { namespace, name, port } => {
                let service =
                    ServiceReference { namespace, name, path: Some(path.into()), port: Some(port.into()) };
                WebhookClientConfig { ca_bundle, service: Some(service), url: None }
            }
            Self::Host { .. } => {
                WebhookClientConfig { ca_bundle, service: None, url: Some(format!("https://{self}{path}")) }
            }
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.address() {
            (host, port) if host.contains(':') => write!(f, "[{host}]:{port}"),
            (host, port) => write!(f, "{host}:{port}"),
        }
    }
}

pub(super) fn path_of(config: &WebhookClientConfig) -> Option<String> {
    match &config.service {
        Some(service) => service.path.clone(),
        None => Some(config.url.as_ref()?.parse::<http::Uri>().ok()?.path().into()),
    }
}

/// Opens a connection and sends nothing. Behind a Service, that succeeds only if a replica is ready.
pub async fn accepts_connections(endpoint: &Endpoint) -> Result<(), String> {
    match tokio::time::timeout(PATIENCE, TcpStream::connect(endpoint.address())).await {
        Ok(Ok(_)) => Ok(()),
        Ok(Err(error)) => Err(format!("{endpoint} accepts no connection: {error}")),
        Err(_) => Err(format!("{endpoint} accepts no connection: timed out")),
    }
}

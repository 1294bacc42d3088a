//! Which instance an address leads to, and the real API server that plays that instance's.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, bail};
use serde_json::Value;
use tokio::{
    sync::{Mutex, watch},
    task::JoinSet,
};
use tokio_rustls::TlsAcceptor;

use super::{
    aggregated,
    api_servers::{Loan, Pool},
    objects::files,
};
use crate::{Admin, Kind, tidb::objects::name, tls};

#[derive(Clone)]
pub(super) struct Instance {
    pub host: Admin,
    /// Of its children's names.
    pub prefix: String,
}

impl Instance {
    /// Serves one of the pairs that its Secret holds now, as kube-apiserver reloads them.
    pub async fn acceptor(&self, pair: &str, clients_authority: Option<&str>) -> anyhow::Result<TlsAcceptor> {
        let pki = files(&self.host.get(Kind::Secret, &format!("{}-cert", self.prefix)).await);
        let file =
            |name: &str| pki.get(name).map(String::as_str).with_context(|| format!("there is no {name}"));
        let authority = clients_authority.map(file).transpose()?;
        tls::acceptor(file(&format!("{pair}.crt"))?, file(&format!("{pair}.key"))?, authority)
    }
}

struct Api {
    _aggregated: JoinSet<()>,
    loan: Loan,
    lifetime: watch::Sender<()>,
}

/// Those of one sandbox, on any of its hosts.
pub(super) struct Instances {
    pub pool: Arc<Pool>,
    pub hosts: parking_lot::Mutex<Vec<Admin>>,
    apis: Mutex<HashMap<String, Api>>,
}

impl Instances {
    pub fn on(host: Admin) -> Self {
        Self { pool: Pool::shared(), hosts: vec![host].into(), apis: Mutex::default() }
    }

    /// The one whose API server's Service has this address, if that has a ready pod.
    pub async fn at(&self, address: &str, port: u16) -> anyhow::Result<Instance> {
        let hosts = self.hosts.lock().clone();
        for host in hosts {
            for service in host.list(Kind::Service, "app.kubernetes.io/name=karmada-apiserver").await {
                if has_address(&host, &service, address, port).await
                    && host.get(Kind::Deployment, name(&service)).await["status"]["readyReplicas"].is_number()
                {
                    return Ok(Instance {
                        prefix: name(&service).trim_end_matches("-apiserver").into(),
                        host,
                    });
                }
            }
        }
        bail!("nothing listens on {address}:{port}")
    }

    /// Its API, borrowed at the first use, and a channel that closes when that is lost.
    pub async fn api(&self, instance: &Instance) -> anyhow::Result<(Admin, watch::Receiver<()>)> {
        let mut apis = self.apis.lock().await;
        if !apis.contains_key(&instance.prefix) {
            apis.insert(instance.prefix.clone(), self.borrow(instance).await?);
        }
        let api = &apis[&instance.prefix];
        Ok((api.loan.admin.clone(), api.lifetime.subscribe()))
    }

    /// Puts an empty server in the place of its own, which breaks all connections.
    pub async fn replace_api(&self, instance: &Instance) -> anyhow::Result<()> {
        let empty = self.borrow(instance).await?;
        self.apis.lock().await.insert(instance.prefix.clone(), empty);
        Ok(())
    }

    async fn borrow(&self, instance: &Instance) -> anyhow::Result<Api> {
        let loan = self.pool.lend().await?;
        Ok(Api {
            _aggregated: aggregated::serve(&loan.egress, instance.clone())?,
            loan,
            lifetime: Default::default(),
        })
    }
}

async fn has_address(host: &Admin, service: &Value, address: &str, port: u16) -> bool {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let ports = &service["spec"]["ports"][0];
    if ports["nodePort"] == port {
        let nodes =
            host.list(Kind::Node, &format!("{}={}", crate::objects::SANDBOX_LABEL, host.namespace)).await;
        return nodes
            .iter()
            .flat_map(|node| items(&node["status"]["addresses"]))
            .any(|it| it["address"] == address);
    }
    let is_its_name = address == format!("{}.{}.svc.cluster.local", name(service), host.namespace);
    let ingresses = items(&service["status"]["loadBalancer"]["ingress"]);
    ports["port"] == port && (is_its_name || ingresses.iter().any(|it| it["ip"] == address))
}

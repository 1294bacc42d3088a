//! Clients of the new API and of its etcd.

use anyhow::{Context, Result};
use http::Request;
use kube::Client;
use kube::config::Kubeconfig;
use serde_json::json;

use crate::flags::Flags;

pub fn connect(kubeconfig: &str) -> Result<Client> {
    Ok(Kubeconfig::read_from(kubeconfig)?.try_into()?)
}

/// etcd answers plain HTTPS too, so a client of Kubernetes can try its address and certificates.
pub fn connect_to_etcd(flags: &Flags) -> Result<Client> {
    let server = flags.get("etcd-servers")?.split(',').next();
    let config: Kubeconfig = serde_json::from_value(json!({
        "clusters": [{"name": "etcd", "cluster": {
            "server": server,
            "certificate-authority": flags.get("etcd-cafile")?,
        }}],
        "users": [{"name": "etcd", "user": {
            "client-certificate": flags.get("etcd-certfile")?,
            "client-key": flags.get("etcd-keyfile")?,
        }}],
        "contexts": [{"name": "etcd", "context": {"cluster": "etcd", "user": "etcd"}}],
        "current-context": "etcd",
    }))?;
    Ok(config.try_into()?)
}

pub async fn get(client: &Client, path: &str) -> Result<String> {
    client
        .request_text(Request::get(path).body(Vec::new())?)
        .await
        .with_context(|| format!("cannot get {path}"))
}

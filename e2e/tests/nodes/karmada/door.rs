//! Ways into a control plane from outside the cluster.

use std::fs;
use std::net::SocketAddr;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use http::Uri;
use k8s_openapi::api::core::v1::{Node, Service};
use kube::Api;
use kube::api::{Patch, PatchParams};
use kube::config::Kubeconfig;
use serde_json::json;
use tempfile::NamedTempFile;
use windlass_cluster::Cluster;
use windlass_cluster::process::Run;

use super::fleet::Fleet;

/// The holder of a copy of the admin kubeconfig, which leads through a loopback port.
pub struct Admin {
    pub kubeconfig: Kubeconfig,
    cluster: &'static Cluster,
    file: NamedTempFile,
}

impl Admin {
    pub fn command(&self, args: &str) -> Command {
        let mut kubectl = self.cluster.kubectl();
        kubectl.env("KUBECONFIG", self.file.path()).args(args.split_whitespace());
        kubectl
    }

    pub fn kubectl(&self, args: &str) -> Result<String> {
        self.command(args).read()
    }
}

impl Fleet<'_> {
    pub async fn admin(&self) -> Admin {
        let mut kubeconfig =
            Kubeconfig::from_yaml(&self.files("admin-config").await["karmada.config"]).unwrap();
        let entry = kubeconfig.clusters[0].cluster.as_mut().unwrap();
        let server: Uri = entry.server.as_ref().unwrap().parse().unwrap();
        let cluster = self.site.turn.cluster;
        let door = match server.authority().unwrap().as_str().parse() {
            Ok(node_port) => cluster.forward(node_port).unwrap(),
            Err(_) => self.expose("karmada-apiserver", server.port_u16().unwrap()).await,
        };
        entry.server = Some(format!("https://{door}"));
        entry.tls_server_name = server.host().map(Into::into);
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, json!(kubeconfig).to_string()).unwrap();
        Admin { kubeconfig, cluster, file }
    }

    /// Returns a loopback port that leads to a port of a component's pods, through a Service of the test's own.
    pub async fn expose(&self, app: &str, port: u16) -> SocketAddr {
        let name = format!("door-{}-{port}", self.name);
        let selector = json!({"app.kubernetes.io/name": app, "app.kubernetes.io/instance": self.name});
        let spec = json!({"type": "NodePort", "selector": selector, "ports": [{"port": port}]});
        let service =
            json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec});
        let as_test = PatchParams::apply("test");
        let service = self.all::<Service>().patch(&name, &as_test, &Patch::Apply(service)).await.unwrap();
        let node_port = service.spec.unwrap().ports.unwrap()[0].node_port.unwrap();

        let turn = self.site.turn;
        let node = Api::<Node>::all(turn.client.clone()).get(&turn.workers()[0].name).await.unwrap();
        let address = &node.status.unwrap().addresses.unwrap()[0].address;
        turn.cluster.forward(format!("{address}:{node_port}").parse().unwrap()).unwrap()
    }

    /// Waits until etcd presents its current certificate on `port`.
    pub async fn etcd_presents_its_certificate(&self, port: u16) {
        let door = self.expose("etcd", port).await;
        self.until(&format!("to present etcd's current certificate on {port}"), async || {
            let mut openssl = self.site.turn.cluster.programs().command("openssl");
            // It is turned away for having no certificate, but has seen the server's by then.
            let seen =
                openssl.args(["s_client", "-connect", &door.to_string()]).stdin(Stdio::null()).output()?;
            let (seen, files) = (String::from_utf8_lossy(&seen.stdout), self.files("cert").await);
            ensure!(seen.contains(files["etcd-server.crt"].trim()), "OpenSSL saw {seen}");
            Ok(())
        })
        .await;
    }
}

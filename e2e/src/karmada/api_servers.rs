//! Real API servers on loan. One takes seconds of CPU to start, so tests that overlap in time hand theirs on.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use anyhow::Context;
use kube::api::DeleteParams;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use windlass_cluster::ControlPlane;

use crate::{Admin, Kind, tidb::objects::name};

const SYSTEM_NAMESPACE: &str = "karmada-system";

/// Its servers stop when the last test lets go of it.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Server>>);

struct Server {
    plane: ControlPlane,
    folder: TempDir,
}

/// A server with nothing of Karmada in it.
pub(super) struct Loan {
    /// In `karmada-system`.
    pub admin: Admin,
    /// All that the server dials, but for etcd, is a CONNECT to this Unix socket.
    pub egress: PathBuf,
    server: Option<Server>,
    pool: Arc<Pool>,
}

impl Pool {
    pub fn shared() -> Arc<Self> {
        static POOL: Mutex<Weak<Pool>> = Mutex::new(Weak::new());
        let mut shared = POOL.lock();
        let pool = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&pool);
        pool
    }

    pub async fn lend(self: &Arc<Self>) -> anyhow::Result<Loan> {
        let spare = self.0.lock().pop();
        let server = match spare {
            Some(server) => server,
            None => tokio::task::spawn_blocking(Server::start).await??,
        };
        let admin = Admin::connect(server.plane.kubeconfig(), SYSTEM_NAMESPACE).await?;
        wipe(&admin).await.context("cannot empty an API server")?;
        Ok(Loan { admin, egress: Server::egress(&server.folder), server: Some(server), pool: self.clone() })
    }
}

impl Server {
    fn egress(folder: &TempDir) -> PathBuf {
        folder.path().join("egress")
    }

    fn start() -> anyhow::Result<Self> {
        let folder = tempfile::tempdir()?;
        let transport = json!({"uds": {"udsName": Self::egress(&folder)}});
        let connection = json!({"proxyProtocol": "HTTPConnect", "transport": transport});
        let config = json!({
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": (["cluster", "controlplane"].map(|name| json!({"name": name, "connection": connection}))),
        });
        let file = folder.path().join("egress.json");
        std::fs::write(&file, config.to_string())?;
        let plane =
            ControlPlane::start_with(&[&format!("--egress-selector-config-file={}", file.display())])?;
        Ok(Self { plane, folder })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.pool.0.lock().extend(self.server.take());
    }
}

async fn wipe(admin: &Admin) -> anyhow::Result<()> {
    let karmadas = [
        (Kind::ValidatingWebhooks, ""),
        (Kind::MutatingWebhooks, ""),
        (Kind::ApiService, "!kube-aggregator.kubernetes.io/automanaged"),
        (Kind::Service, ""),
        (Kind::ClusterRoleBinding, "!kubernetes.io/bootstrapping"),
        (Kind::ClusterRole, "karmada.io/system"),
        (Kind::Crd, ""),
    ];
    for (kind, labels) in karmadas {
        for object in admin.list(kind, labels).await {
            match admin.api(kind).delete(name(&object), &DeleteParams::default()).await {
                Err(kube::Error::Api(status)) if status.code == 404 => {}
                outcome => _ = outcome?,
            }
        }
    }
    for crd in admin.list(Kind::Crd, "").await {
        admin.until(Kind::Crd, name(&crd), Value::is_null).await;
    }
    if admin.get(Kind::Namespace, SYSTEM_NAMESPACE).await.is_object() {
        // No controller manager is there to finish its deletion.
        admin.delete(Kind::Namespace, SYSTEM_NAMESPACE).await;
        let mut namespace = admin.get(Kind::Namespace, SYSTEM_NAMESPACE).await;
        namespace["spec"] = json!({"finalizers": []});
        let request = http::Request::put(format!("/api/v1/namespaces/{SYSTEM_NAMESPACE}/finalize"))
            .header(http::header::CONTENT_TYPE, "application/json");
        admin.client.request::<Value>(request.body(namespace.to_string().into())?).await?;
        admin.until(Kind::Namespace, SYSTEM_NAMESPACE, Value::is_null).await;
    }
    Ok(())
}

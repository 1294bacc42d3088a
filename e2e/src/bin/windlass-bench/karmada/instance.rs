//! One control plane, alone in its namespace.

use std::{fs, pin::pin, time::Duration};

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use futures::TryStreamExt;
use jiff::Timestamp;
use kube::{api::DeleteParams, runtime::watcher::watch_object};
use serde_json::{Value, json};
use windlass_cluster::{process::Run, wait};
use windlass_e2e::{Admin, Kind, eventually};

use super::site::Site;

const NAME: &str = "karmada";

const POLICY: &str = "
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web, namespace: default}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  placement: {clusterAffinity: {clusterNames: [member]}}
";

pub struct Instance<'a> {
    site: &'a Site,
    admin: Admin,
}

impl<'a> Instance<'a> {
    /// Makes only the namespace.
    pub async fn prepare(site: &'a Site, namespace: &str) -> Self {
        site.admin.create(Kind::Namespace, json!({"metadata": {"name": namespace}})).await;
        Self { site, admin: site.admin.in_namespace(namespace) }
    }

    pub async fn create(&self, spec: &Value) {
        self.admin.create(Kind::Karmada, json!({"metadata": {"name": NAME}, "spec": spec})).await;
    }

    /// Returns as soon as it is Ready, or `false` at the limit.
    pub async fn turns_ready(&self, limit: Duration) -> anyhow::Result<bool> {
        let watch = async {
            let mut versions = pin!(watch_object(self.admin.api(Kind::Karmada), NAME));
            while ready_since(&json!(versions.try_next().await?.context("the watch ended")?)).is_none() {}
            Ok(true)
        };
        tokio::time::timeout(limit, watch).await.unwrap_or(Ok(false))
    }

    pub async fn status(&self) -> Value {
        self.admin.get(Kind::Karmada, NAME).await["status"].take()
    }

    /// Creates a PropagationPolicy with the admin kubeconfig, which takes the CRDs and the webhook, and reads it.
    pub async fn prove(&self) -> anyhow::Result<()> {
        let status = self.status().await;
        let name = status["secretRef"]["name"].as_str().context("the status names no kubeconfig")?;
        let secret = self.admin.get(Kind::Secret, name).await;
        let encoded = secret["data"]["karmada.config"].as_str().context("the Secret has no kubeconfig")?;
        let folder = tempfile::tempdir()?;
        let kubeconfig = folder.path().join("kubeconfig");
        fs::write(&kubeconfig, BASE64_STANDARD.decode(encoded)?)?;

        let cluster = &self.site.cluster;
        let kubectl = |verb: &[&str]| {
            let mut command = cluster.beside_nodes(cluster.programs().bin().join("kubectl"))?;
            command.env("NO_PROXY", "*").env("KUBECONFIG", &kubeconfig).env("KUBECACHEDIR", folder.path());
            command.args(verb).args(["--filename=-", "--request-timeout=10s"]).feed(POLICY)
        };
        wait::retry("a PropagationPolicy to be accepted", Duration::from_secs(60), || {
            kubectl(&["apply", "--server-side", "--validate=false"])
        })?;
        kubectl(&["get"]).map(drop)
    }

    /// For how long etcd and then the API server ran before they counted as ready. Pods keep whole seconds.
    pub async fn seconds_until_probed(&self) -> anyhow::Result<f64> {
        let mut seconds = 0.0;
        for pod in self.admin.list(Kind::Pod, "app.kubernetes.io/name in (etcd,karmada-apiserver)").await {
            let started = time(&pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"]);
            let (started, ready) = started.zip(ready_since(&pod)).context("a server is no longer ready")?;
            seconds += ready.duration_since(started).as_secs_f64();
        }
        Ok(seconds)
    }

    pub async fn has_pods(&self) -> bool {
        !self.admin.list(Kind::Pod, "").await.is_empty()
    }

    /// Does without the operator, which must have stopped. Teardown is not measured, and this is the same for both.
    pub async fn remove(self) -> anyhow::Result<()> {
        self.admin.patch(Kind::Karmada, NAME, json!({"metadata": {"finalizers": null}})).await;
        for kind in [Kind::Karmada, Kind::Deployment, Kind::StatefulSet, Kind::Service, Kind::Secret] {
            self.admin.api(kind).delete_collection(&Default::default(), &Default::default()).await?;
        }
        // With no grace at all, a pod would leave the API while its process still takes CPU from the next turn.
        let hurry = DeleteParams::default().grace_period(1);
        self.admin.api(Kind::Pod).delete_collection(&hurry, &Default::default()).await?;
        eventually("the pods to go", async || (!self.has_pods().await).then_some(())).await;
        Ok(())
    }
}

/// Of a pod or a Karmada.
fn ready_since(object: &Value) -> Option<Timestamp> {
    let conditions = object["status"]["conditions"].as_array()?;
    time(&conditions.iter().find(|it| it["type"] == "Ready" && it["status"] == "True")?["lastTransitionTime"])
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

//! A client that keeps reading and writing, with nothing but the CA and a service account's token.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch};
use kube::config::{AuthInfo, Kubeconfig};
use kube::{Api, Client};
use parking_lot::Mutex;
use serde_json::json;
use tokio::task::JoinHandle;

use super::door::Admin;
use super::fleet::Fleet;

const PAUSE: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Visitor {
    outcomes: Arc<Mutex<Vec<Result<(), String>>>>,
    task: JoinHandle<()>,
}

impl Visitor {
    /// Returns after its first success. Its rights come through `edit`, which Karmada's roles must have joined.
    pub async fn start(fleet: &Fleet<'_>, admin: &Admin) -> Self {
        admin.kubectl("create configmap guest-book").unwrap();
        admin.kubectl("create serviceaccount visitor").unwrap();
        admin
            .kubectl("create rolebinding visitor --clusterrole=edit --serviceaccount=default:visitor")
            .unwrap();
        let token = admin.kubectl("create token visitor --duration=1h").unwrap();
        let mut kubeconfig = admin.kubeconfig.clone();
        kubeconfig.auth_infos[0].auth_info =
            Some(AuthInfo { token: Some(token.trim().into()), ..AuthInfo::default() });
        fleet.until("to let a service account in", async || visit(&kubeconfig).await).await;

        let outcomes = Arc::<Mutex<Vec<_>>>::default();
        let record = outcomes.clone();
        let task = tokio::spawn(async move {
            loop {
                let outcome =
                    tokio::time::timeout(PATIENCE, visit(&kubeconfig)).await.context("no answer").flatten();
                record.lock().push(outcome.map_err(|error| format!("{}: {error:#}", jiff::Timestamp::now())));
                tokio::time::sleep(PAUSE).await;
            }
        });
        Self { outcomes, task }
    }

    /// Waits for a visit that began after this call, and returns how many there were and how any failed.
    pub async fn stop(self, fleet: &Fleet<'_>) -> (usize, Vec<String>) {
        let so_far = self.outcomes.lock().len();
        fleet
            .until("to be visited once more", async || {
                ensure!(self.outcomes.lock().len() > so_far + 1, "it is still waiting for an answer");
                Ok(())
            })
            .await;
        let outcomes = self.outcomes.lock();
        (outcomes.len(), outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect())
    }
}

impl Drop for Visitor {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Each has a connection of its own, so it checks the certificate that is served now. No failure is tried again.
async fn visit(kubeconfig: &Kubeconfig) -> Result<()> {
    let mut config = kube::Config::from_custom_kubeconfig(kubeconfig.clone(), &Default::default()).await?;
    config.default_retry = false;
    let client = Client::try_from(config)?;
    let entry = Patch::Merge(json!({"data": {"last": jiff::Timestamp::now()}}));
    Api::<ConfigMap>::namespaced(client.clone(), "default")
        .patch("guest-book", &Default::default(), &entry)
        .await?;
    let policy = GroupVersionKind::gvk("policy.karmada.io", "v1alpha1", "PropagationPolicy");
    let policies = Api::<DynamicObject>::namespaced_with(client, "default", &ApiResource::from_gvk(&policy));
    let policies = loop {
        match policies.list(&Default::default()).await {
            // A new API server fills a kind's cache at the first request, and asks that client to come back.
            Err(kube::Error::Api(status)) if status.code == 429 => tokio::time::sleep(PAUSE).await,
            answer => break answer?,
        }
    };
    ensure!(!policies.items.is_empty(), "the policies are gone");
    Ok(())
}

//! One Karmada resource under the installed controller, as its host cluster shows it.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{Pod, Secret};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_e2e::objects::{condition, wait};
use windlass_e2e::workloads::objects::merged;

use super::site::Site;
use crate::harness::{FLEET_NAMESPACE, eventually, is_ready};

pub const LIFETIME: &str = "windlass.dev/certificate-lifetime";

pub struct Fleet<'a> {
    pub site: &'a Site<'a>,
    pub name: &'static str,
    api: Api<DynamicObject>,
    created: Instant,
}

impl<'a> Fleet<'a> {
    /// Its certificates last for `lifetime`.
    pub fn create(site: &'a Site, name: &'static str, lifetime: &str, components: Value) -> Self {
        let kind =
            ApiResource::from_gvk(&GroupVersionKind::gvk("operator.karmada.io", "v1alpha1", "Karmada"));
        let resource = json!({
            "apiVersion": kind.api_version,
            "kind": kind.kind,
            "metadata": {"name": name, "namespace": FLEET_NAMESPACE, "annotations": {LIFETIME: lifetime}},
            "spec": {"components": components},
        });
        site.turn.apply(&resource.to_string());
        let api = Api::namespaced_with(site.turn.client.clone(), FLEET_NAMESPACE, &kind);
        Self { site, name, api, created: Instant::now() }
    }

    /// Makes a merge patch of its manifest, and returns the pods that restart, as `windlass plan` has said.
    pub async fn change_as_planned(&self, patch: Value, settle: impl Future<Output = ()>) -> Vec<String> {
        let live = self.api.get(self.name).await.unwrap();
        let applied = &live.annotations()["kubectl.kubernetes.io/last-applied-configuration"];
        let manifest = merged(applied.parse().unwrap(), patch).to_string();
        self.site.turn.restarts_as_planned(FLEET_NAMESPACE, self.name, &manifest, "", settle).await
    }

    /// The name of one of its workloads, Services or Secrets.
    pub fn child(&self, suffix: &str) -> String {
        format!("{}-karmada-{suffix}", self.name)
    }

    pub fn all<K: Resource<Scope = NamespaceResourceScope, DynamicType = ()>>(&self) -> Api<K> {
        Api::namespaced(self.site.turn.client.clone(), FLEET_NAMESPACE)
    }

    /// Those that carry its label.
    pub async fn list<K>(&self) -> Vec<K>
    where
        K: Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + Debug + DeserializeOwned,
    {
        let own = ListParams::default().labels(&format!("app.kubernetes.io/instance={}", self.name));
        self.all().list(&own).await.unwrap().items
    }

    /// The files of one of its Secrets.
    pub async fn files(&self, suffix: &str) -> BTreeMap<String, String> {
        let data = self.all::<Secret>().get(&self.child(suffix)).await.unwrap().data.unwrap();
        data.into_iter().map(|(name, bytes)| (name, String::from_utf8(bytes.0).unwrap())).collect()
    }

    pub async fn condition(&self, kind: &str) -> Value {
        condition(&json!(self.api.get(self.name).await.unwrap()), kind).clone()
    }

    /// As [`eventually`], and prints how old the resource then is.
    pub async fn until<T>(&self, what: &str, check: impl AsyncFnMut() -> Result<T>) -> T {
        let value = eventually(&format!("{} {what}", self.name), check).await;
        eprintln!("{:4} s old: waited for {} {what}", self.created.elapsed().as_secs(), self.name);
        value
    }

    /// Waits until it is Ready, the controller waits for nothing, and every workload has only its current pods.
    pub async fn settled(&self, what: &str) {
        self.until(what, async || self.check_settled().await).await;
    }

    pub async fn check_settled(&self) -> Result<()> {
        let resource = json!(self.api.get(self.name).await?);
        let (ready, wait) = (condition(&resource, "Ready"), wait(&resource, "karmada"));
        ensure!(ready["status"] == "True" && wait.is_null(), "{ready}; it waits for {wait}");
        for deployment in self.list::<Deployment>().await {
            ensure!(is_rolled_out(&deployment), "{} has {:?}", deployment.name_any(), deployment.status);
        }
        let pods = self.list::<Pod>().await;
        let unready = pods.iter().find(|pod| !is_ready(pod) && pod.metadata.deletion_timestamp.is_none());
        unready
            .is_none()
            .then_some(())
            .with_context(|| format!("{:?} is not ready", unready.map(Pod::name_any)))
    }
}

/// Spelled out here, so as not to trust the code under test.
pub fn is_rolled_out(deployment: &Deployment) -> bool {
    let (Some(spec), Some(status)) = (&deployment.spec, &deployment.status) else { return false };
    status.observed_generation == deployment.metadata.generation
        && [status.replicas, status.updated_replicas, status.ready_replicas] == [spec.replicas; 3]
}

/// The value of `app.kubernetes.io/name`.
pub fn app(object: &impl ResourceExt) -> &str {
    &object.labels()["app.kubernetes.io/name"]
}

//! An administrator's access to the API, in plain JSON. Any failure is a panic that says what was asked.

use std::{path::Path, pin::pin, time::Duration};

use futures::StreamExt;
use kube::{
    Api, Client,
    api::{
        ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams,
        PostParams,
    },
    config::Kubeconfig,
    runtime::{WatchStreamExt, watcher},
};
use serde_json::{Value, json};

/// How long a condition may take on a busy machine before it counts as never.
const PATIENCE: Duration = Duration::from_secs(90);

tokio::task_local! {
    /// Takes the place of [`PATIENCE`] in a story that is slowed down on purpose.
    pub(crate) static LONGER_PATIENCE: Duration;
}

fn patience() -> Duration {
    LONGER_PATIENCE.try_get().unwrap_or(PATIENCE)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    AdvancedCronJob,
    AdvancedDaemonSet,
    AdvancedStatefulSet,
    ApiService,
    Autoscaler,
    Backup,
    BackupSchedule,
    BroadcastJob,
    Budget,
    CapiDeployment,
    Claim,
    CloneSet,
    ClusterRole,
    ClusterRoleBinding,
    CompactBackup,
    ConfigMap,
    ControllerConfig,
    Crd,
    DaemonSet,
    Deployment,
    DigestMirrors,
    DmCluster,
    Endpoints,
    Event,
    Ingress,
    IstioOperator,
    Job,
    Karmada,
    KubeletConfig,
    Lease,
    MachineConfig,
    MachineConfiguration,
    MachineSet,
    MutatingWebhooks,
    Namespace,
    NetworkPolicy,
    Node,
    NodeReport,
    PinnedImageSet,
    Pod,
    Pool,
    Quota,
    ReplicaSet,
    Restore,
    Revision,
    Role,
    RoleBinding,
    Secret,
    Service,
    ServiceAccount,
    SidecarSet,
    StatefulSet,
    StorageClass,
    TidbAutoScaler,
    TidbCluster,
    TidbDashboard,
    TidbInitializer,
    TidbMonitor,
    TidbNgMonitoring,
    TidbStatefulSet,
    UnavailableBudget,
    ValidatingWebhooks,
    VirtualService,
    Volume,
}

impl Kind {
    /// In the version that is stored.
    pub fn resource(self) -> ApiResource {
        const MACHINES: &str = "machineconfiguration.openshift.io";
        const ADMISSION: &str = "admissionregistration.k8s.io";
        const KRUISE: &str = "apps.kruise.io";
        let (group, kind) = match self {
            Self::AdvancedCronJob => (KRUISE, "AdvancedCronJob"),
            Self::AdvancedDaemonSet => (KRUISE, "DaemonSet"),
            Self::AdvancedStatefulSet => (KRUISE, "StatefulSet"),
            Self::ApiService => ("apiregistration.k8s.io", "APIService"),
            Self::Autoscaler => ("autoscaling", "HorizontalPodAutoscaler"),
            Self::Backup => ("pingcap.com", "Backup"),
            Self::BackupSchedule => ("pingcap.com", "BackupSchedule"),
            Self::BroadcastJob => (KRUISE, "BroadcastJob"),
            Self::Budget => ("policy", "PodDisruptionBudget"),
            Self::CapiDeployment => ("cluster.x-k8s.io", "MachineDeployment"),
            Self::Claim => ("", "PersistentVolumeClaim"),
            Self::CloneSet => (KRUISE, "CloneSet"),
            Self::ClusterRole => ("rbac.authorization.k8s.io", "ClusterRole"),
            Self::ClusterRoleBinding => ("rbac.authorization.k8s.io", "ClusterRoleBinding"),
            Self::CompactBackup => ("pingcap.com", "CompactBackup"),
            Self::ConfigMap => ("", "ConfigMap"),
            Self::ControllerConfig => (MACHINES, "ControllerConfig"),
            Self::Crd => ("apiextensions.k8s.io", "CustomResourceDefinition"),
            Self::DaemonSet => ("apps", "DaemonSet"),
            Self::Deployment => ("apps", "Deployment"),
            Self::DigestMirrors => ("config.openshift.io", "ImageDigestMirrorSet"),
            Self::DmCluster => ("pingcap.com", "DMCluster"),
            Self::Endpoints => ("", "Endpoints"),
            Self::Event => ("", "Event"),
            Self::Ingress => ("networking.k8s.io", "Ingress"),
            Self::IstioOperator => ("install.istio.io", "IstioOperator"),
            Self::Job => ("batch", "Job"),
            Self::Karmada => ("operator.karmada.io", "Karmada"),
            Self::KubeletConfig => (MACHINES, "KubeletConfig"),
            Self::Lease => ("coordination.k8s.io", "Lease"),
            Self::MachineConfig => (MACHINES, "MachineConfig"),
            Self::MachineConfiguration => ("operator.openshift.io", "MachineConfiguration"),
            Self::MachineSet => ("machine.openshift.io", "MachineSet"),
            Self::MutatingWebhooks => (ADMISSION, "MutatingWebhookConfiguration"),
            Self::Namespace => ("", "Namespace"),
            Self::NetworkPolicy => ("networking.k8s.io", "NetworkPolicy"),
            Self::Node => ("", "Node"),
            Self::NodeReport => (MACHINES, "MachineConfigNode"),
            Self::PinnedImageSet => (MACHINES, "PinnedImageSet"),
            Self::Pod => ("", "Pod"),
            Self::Pool => (MACHINES, "MachineConfigPool"),
            Self::Quota => ("", "ResourceQuota"),
            Self::ReplicaSet => ("apps", "ReplicaSet"),
            Self::Restore => ("pingcap.com", "Restore"),
            Self::Revision => ("apps", "ControllerRevision"),
            Self::Role => ("rbac.authorization.k8s.io", "Role"),
            Self::RoleBinding => ("rbac.authorization.k8s.io", "RoleBinding"),
            Self::Secret => ("", "Secret"),
            Self::Service => ("", "Service"),
            Self::ServiceAccount => ("", "ServiceAccount"),
            Self::SidecarSet => (KRUISE, "SidecarSet"),
            Self::StatefulSet => ("apps", "StatefulSet"),
            Self::StorageClass => ("storage.k8s.io", "StorageClass"),
            Self::TidbAutoScaler => ("pingcap.com", "TidbClusterAutoScaler"),
            Self::TidbCluster => ("pingcap.com", "TidbCluster"),
            Self::TidbDashboard => ("pingcap.com", "TidbDashboard"),
            Self::TidbInitializer => ("pingcap.com", "TidbInitializer"),
            Self::TidbMonitor => ("pingcap.com", "TidbMonitor"),
            Self::TidbNgMonitoring => ("pingcap.com", "TidbNGMonitoring"),
            Self::TidbStatefulSet => ("apps.pingcap.com", "StatefulSet"),
            Self::UnavailableBudget => ("policy.kruise.io", "PodUnavailableBudget"),
            Self::ValidatingWebhooks => (ADMISSION, "ValidatingWebhookConfiguration"),
            Self::VirtualService => ("networking.istio.io", "VirtualService"),
            Self::Volume => ("", "PersistentVolume"),
        };
        let version = match group {
            "autoscaling" => "v2",
            "pingcap.com" | "install.istio.io" | "operator.karmada.io" | "policy.kruise.io" => "v1alpha1",
            KRUISE if self == Self::CloneSet => "v1alpha1",
            KRUISE | "cluster.x-k8s.io" | "machine.openshift.io" => "v1beta1",
            _ => "v1",
        };
        ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind))
    }

    fn is_namespaced(self) -> bool {
        !matches!(
            self,
            Self::ApiService
                | Self::ClusterRole
                | Self::ClusterRoleBinding
                | Self::ControllerConfig
                | Self::Crd
                | Self::DigestMirrors
                | Self::KubeletConfig
                | Self::MachineConfig
                | Self::MachineConfiguration
                | Self::MutatingWebhooks
                | Self::Namespace
                | Self::Node
                | Self::NodeReport
                | Self::PinnedImageSet
                | Self::Pool
                | Self::SidecarSet
                | Self::StorageClass
                | Self::ValidatingWebhooks
                | Self::Volume
        )
    }
}

#[derive(Clone)]
pub struct Admin {
    pub client: Client,
    /// Where objects of namespaced kinds are.
    pub namespace: String,
}

#[track_caller]
fn must<T>(result: kube::Result<T>, verb: &str, kind: Kind, name: &str) -> T {
    result.unwrap_or_else(|error| panic!("cannot {verb} {kind:?} {name}: {error}"))
}

impl Admin {
    pub async fn connect(kubeconfig: &Path, namespace: &str) -> anyhow::Result<Self> {
        let mut config =
            kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(kubeconfig)?, &Default::default())
                .await?;
        config.default_retry = false;
        Ok(Self { client: config.try_into()?, namespace: namespace.into() })
    }

    pub fn in_namespace(&self, namespace: &str) -> Self {
        Self { client: self.client.clone(), namespace: namespace.into() }
    }

    /// Over all namespaces.
    pub fn everywhere(&self, kind: Kind) -> Api<DynamicObject> {
        Api::all_with(self.client.clone(), &kind.resource())
    }

    pub fn api(&self, kind: Kind) -> Api<DynamicObject> {
        match kind.is_namespaced() {
            true => Api::namespaced_with(self.client.clone(), &self.namespace, &kind.resource()),
            false => self.everywhere(kind),
        }
    }

    /// Fills in `apiVersion` and `kind`.
    pub async fn create(&self, kind: Kind, mut object: Value) -> Value {
        let resource = kind.resource();
        (object["apiVersion"], object["kind"]) = (json!(resource.api_version), json!(resource.kind));
        let object: DynamicObject = serde_json::from_value(object).expect("an object has metadata");
        let name = object.metadata.name.clone().unwrap_or_default();
        json!(must(self.api(kind).create(&PostParams::default(), &object).await, "create", kind, &name))
    }

    /// `Null` if there is none.
    pub async fn get(&self, kind: Kind, name: &str) -> Value {
        json!(must(self.api(kind).get_opt(name).await, "get", kind, name))
    }

    pub async fn list(&self, kind: Kind, labels: &str) -> Vec<Value> {
        let list =
            must(self.api(kind).list(&ListParams::default().labels(labels)).await, "list", kind, labels);
        list.into_iter().map(|object| json!(object)).collect()
    }

    pub async fn patch(&self, kind: Kind, name: &str, patch: Value) -> Value {
        json!(must(
            self.api(kind).patch(name, &PatchParams::default(), &Patch::Merge(patch)).await,
            "patch",
            kind,
            name
        ))
    }

    pub async fn annotate(&self, kind: Kind, name: &str, annotations: Value) -> Value {
        self.patch(kind, name, json!({"metadata": {"annotations": annotations}})).await
    }

    pub async fn patch_status(&self, kind: Kind, name: &str, status: Value) -> Value {
        let patch = Patch::Merge(json!({"status": status}));
        json!(must(
            self.api(kind).patch_status(name, &PatchParams::default(), &patch).await,
            "patch",
            kind,
            name
        ))
    }

    pub async fn delete(&self, kind: Kind, name: &str) {
        must(
            self.api(kind).delete(name, &DeleteParams::default().grace_period(0)).await,
            "delete",
            kind,
            name,
        );
    }

    /// Watches an object until `holds`, and returns it. An absent object is `Null`.
    pub async fn until(&self, kind: Kind, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
        self.until_within(patience(), kind, name, holds).await
    }

    pub async fn until_within(
        &self,
        limit: Duration,
        kind: Kind,
        name: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Value {
        let mut last = Value::Null;
        let watch = async {
            let mut versions = pin!(watcher::watch_object(self.api(kind), name).default_backoff());
            while let Some(version) = versions.next().await {
                let Ok(version) = version else { continue };
                last = json!(version);
                if holds(&last) {
                    return;
                }
            }
        };
        let outcome = tokio::time::timeout(limit, watch).await;
        assert!(outcome.is_ok(), "{kind:?} {name} never became as expected; it is {last:#}");
        last
    }

    /// Waits for an Event about the object called `name`, and returns its message.
    pub async fn event(&self, name: &str, reason: &str) -> String {
        let events = self.everywhere(Kind::Event);
        let params = ListParams::default().fields(&format!("involvedObject.name={name},reason={reason}"));
        eventually(&format!("an Event {reason} about {name}"), async || {
            let found = must(events.list(&params).await, "list", Kind::Event, name);
            Some(found.items.last()?.data["message"].as_str()?.to_owned())
        })
        .await
    }
}

/// Polls what cannot be watched.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = tokio::time::Instant::now() + patience();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(tokio::time::Instant::now() < deadline, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

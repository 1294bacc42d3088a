//! A fresh API server with copies of one settled cluster, each in a namespace of its own.
//!
//! Copying takes a fraction of the requests that creating does. No controller manager runs, as nothing changes.

use std::sync::Arc;

use anyhow::ensure;
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{Patch, PostParams};
use serde_json::{Value, json};
use windlass_cluster::ControlPlane;
use windlass_e2e::{
    Admin, Kind, eventually,
    tidb::{Servers, objects},
};

use super::{Manager, Network, manager::NAMESPACE};

pub const CLUSTER: &str = "db";
pub const SANDBOX: &str = "bench";

/// Each comes after those whose UID it holds.
const KINDS: [Kind; 12] = [
    Kind::TidbCluster,
    Kind::ServiceAccount,
    Kind::Role,
    Kind::RoleBinding,
    Kind::Deployment,
    Kind::Service,
    Kind::ConfigMap,
    Kind::Budget,
    Kind::StatefulSet,
    Kind::Claim,
    Kind::Volume,
    Kind::Pod,
];

pub fn namespace(n: u16) -> String {
    format!("fleet-{n:05}")
}

/// Installs what clusters need: the manager's CRDs, storage classes, nodes and `count` namespaces.
pub async fn furnish(plane: &ControlPlane, manager: &Manager, count: u16) -> anyhow::Result<Admin> {
    manager.install(plane.kubeconfig())?;
    let admin = Admin::connect(plane.kubeconfig(), NAMESPACE).await?;
    for class in objects::storage_classes() {
        admin.create(Kind::StorageClass, class).await;
    }
    for zone in ["a", "b", "c"] {
        admin.create(Kind::Node, objects::node(&format!("node-{zone}"), SANDBOX, zone)).await;
    }
    let create =
        async |n| drop(admin.create(Kind::Namespace, json!({"metadata": {"name": namespace(n)}})).await);
    stream::iter(0..count).for_each_concurrent(8, create).await;
    Ok(admin)
}

/// A settled cluster, with all its objects and its servers.
pub struct Original {
    namespace: String,
    objects: Vec<(Kind, Value)>,
    servers: Arc<Servers>,
}

impl Original {
    /// Waits for the last thing that a manager does to a new cluster, which is to label its volumes.
    pub async fn read(admin: &Admin, servers: Arc<Servers>) -> Self {
        let selector = format!("app.kubernetes.io/namespace={}", admin.namespace);
        for identity in ["member-id", "store-id"] {
            let labelled = format!("{selector},tidb.pingcap.com/{identity}");
            eventually("labelled volumes", async || {
                (admin.list(Kind::Volume, &labelled).await.len() == 3).then_some(())
            })
            .await;
        }
        let mut objects = Vec::new();
        for kind in KINDS {
            let found = admin.list(kind, if kind == Kind::Volume { &selector } else { "" }).await;
            objects.extend(found.into_iter().map(|object| (kind, object)));
        }
        Self { namespace: admin.namespace.clone(), objects, servers }
    }

    async fn copy_to(&self, admin: Admin) -> anyhow::Result<()> {
        let volumes = self.objects.iter().filter(|(kind, _)| *kind == Kind::Volume).enumerate();
        let mut renames = vec![(self.namespace.clone(), admin.namespace.clone())];
        renames.extend(
            volumes
                .map(|(n, (_, volume))| (objects::name(volume).into(), format!("{}-{n}", admin.namespace))),
        );
        for (kind, original) in &self.objects {
            let text =
                renames.iter().fold(as_new(original).to_string(), |text, (old, new)| text.replace(old, new));
            let (api, copy) = (admin.api(*kind), serde_json::from_str(&text)?);
            let field_manager = original["metadata"]["managedFields"][0]["manager"].as_str().map(Into::into);
            let created = api.create(&PostParams { field_manager, dry_run: false }, &copy).await?;
            if matches!(kind, Kind::Budget | Kind::StatefulSet | Kind::Claim | Kind::Pod) {
                let (name, status) =
                    (created.metadata.name.unwrap_or_default(), json!({"status": copy.data["status"]}));
                api.patch_status(&name, &Default::default(), &Patch::Merge(status)).await?;
            }
            renames.extend(original["metadata"]["uid"].as_str().map(Into::into).zip(created.metadata.uid));
        }
        Ok(())
    }
}

/// Without what the API server assigns.
fn as_new(original: &Value) -> Value {
    let mut object = original.clone();
    for field in ["uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"] {
        object["metadata"][field].take();
    }
    if let Some(spec) = object
        .get_mut("spec")
        .and_then(Value::as_object_mut)
        .filter(|spec| spec.get("clusterIP").is_some_and(|ip| ip != "None"))
    {
        spec.retain(|field, _| !field.starts_with("clusterIP"));
    }
    restart_generations(&mut object);
    object
}

fn restart_generations(value: &mut Value) {
    for (field, value) in value.as_object_mut().into_iter().flatten() {
        match field.as_str() {
            "observedGeneration" => *value = json!(1),
            _ => restart_generations(value),
        }
    }
}

pub struct Fleet {
    pub admin: Admin,
    pub size: u16,
    pub plane: ControlPlane,
}

impl Fleet {
    /// Under the CRDs of `maker`, the manager that made the original.
    pub async fn copy(
        original: &Original,
        maker: &Manager,
        network: &Network,
        size: u16,
    ) -> anyhow::Result<Self> {
        let plane = ControlPlane::start()?;
        let admin = furnish(&plane, maker, size).await?;
        let copies = stream::iter(0..size).map(|n| original.copy_to(admin.in_namespace(&namespace(n))));
        copies.buffer_unordered(16).try_collect::<()>().await?;
        network.lead_to(original.servers.clone(), plane.etcd(), Some(original.namespace.clone()));
        Ok(Self { admin, size, plane })
    }

    /// Fails unless the managers were measured on clusters that stayed as they were.
    pub async fn check_that_nothing_rolled(&self) -> anyhow::Result<()> {
        let sets = self.admin.everywhere(Kind::StatefulSet).list_metadata(&Default::default()).await?;
        let changed = sets.iter().filter(|set| set.metadata.generation != Some(1)).count();
        ensure!(changed == 0, "the spec of {changed} StatefulSets changed");
        let clusters = self.admin.everywhere(Kind::TidbCluster).list(&Default::default()).await?;
        let unsettled = clusters.iter().filter(|cluster| !objects::is_settled(&cluster.data)).count();
        ensure!(unsettled == 0, "{unsettled} clusters are no longer Ready");
        Ok(())
    }
}

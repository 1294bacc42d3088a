//! CloneSets of ordinary pods that no scheduler takes, and the wait until a manager has done its part.

use std::{collections::HashSet, pin::pin};

use anyhow::Context;
use futures::StreamExt;
use kube::{
    Api, ResourceExt,
    core::{NotUsed, Object},
    runtime::{WatchStreamExt, watcher},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use windlass_e2e::{Admin, Kind, workloads::objects};

use super::site::LIMIT;

const PODS_PER_SET: usize = 50;

/// A web server and its proxy.
pub fn pod(app: &str) -> Value {
    let own_name = json!({"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    let server = json!({
        "name": "web",
        "image": "example.test/web:4.5.6",
        "args": ["--listen=8080", "--log=json"],
        "ports": [{"name": "http", "containerPort": 8080}],
        "env": [{"name": "MODE", "value": "live"}, {"name": "ZONE", "value": "east"}, own_name],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
    });
    let proxy =
        json!({"name": "proxy", "image": "example.test/proxy:7", "resources": {"requests": {"cpu": "10m"}}});
    let labels = json!({"app": app, "team": "checkout", "tier": "backend"});
    let annotations = json!({"prometheus.io/scrape": "true", "prometheus.io/port": "9102"});
    json!({
        "metadata": {"labels": labels, "annotations": annotations},
        "spec": {"schedulerName": "none", "containers": [server, proxy]},
    })
}

/// The watches read no more than this, so that they take little of the CPU that is being measured.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    observed_generation: Option<i64>,
    replicas: usize,
    updated_replicas: usize,
}

#[derive(Clone, Debug, Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

#[derive(Clone, Debug, Deserialize)]
struct Size {
    replicas: usize,
}

/// Creates CloneSets with so many `pods` in all, in `admin`'s namespace. Returns their number once every pod has both
/// readiness conditions and every CloneSet's status counts its pods.
pub async fn create(admin: &Admin, pods: usize) -> anyhow::Result<usize> {
    let sets = pods.div_ceil(PODS_PER_SET);
    let create_sets = futures::stream::iter(0..sets).for_each_concurrent(8, async |index| {
        let (name, replicas) = (format!("web-{index}"), PODS_PER_SET.min(pods - index * PODS_PER_SET));
        let mut set = objects::cloneset(&name, replicas, json!({}));
        set["spec"]["template"] = pod(&name);
        admin.create(Kind::CloneSet, set).await;
    });
    let pods_are_done = until_all::<NotUsed>(admin, Kind::Pod, pods, |_, status| {
        let holds =
            |kind: &&str| status.conditions.iter().any(|it| it.r#type == *kind && it.status == "True");
        ["InPlaceUpdateReady", "KruisePodReady"].iter().all(holds)
    });
    let sets_are_done = until_all::<Size>(admin, Kind::CloneSet, sets, |set, status| {
        status.observed_generation == set.metadata.generation
            && [status.replicas, status.updated_replicas] == [set.spec.replicas; 2]
    });
    let all = async { tokio::join!(create_sets, pods_are_done, sets_are_done) };
    tokio::time::timeout(LIMIT, all).await.context("the pods were never all created and reported")?;
    Ok(sets)
}

async fn until_all<Spec: Clone + std::fmt::Debug + DeserializeOwned + Send + 'static>(
    admin: &Admin,
    kind: Kind,
    count: usize,
    is_done: impl Fn(&Object<Spec, Status>, &Status) -> bool,
) {
    let api = Api::namespaced_with(admin.client.clone(), &admin.namespace, &kind.resource());
    let versions =
        watcher::<Object<Spec, Status>>(api, Default::default()).default_backoff().applied_objects();
    let (mut versions, mut done) = (pin!(versions), HashSet::new());
    while done.len() < count {
        if let Some(Ok(object)) = versions.next().await
            && object.status.as_ref().is_some_and(|status| is_done(&object, status))
        {
            done.insert(object.name_any());
        }
    }
}

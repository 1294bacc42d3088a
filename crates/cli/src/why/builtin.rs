//! Why a node, a budget, a claim or a workload is not as it should be.

use std::sync::Arc;

use anyhow::Context;
use k8s_openapi::api::core::v1::Event;
use serde::Deserialize;
use serde_json::Value;
use windlass_api::{
    machine_config::MachineConfigPool,
    tidb::{DmCluster, TidbCluster},
};
use windlass_machine_config_node::{
    goal::Goal,
    os_image::OsImage,
    view::{self, Cordon, Node, Pool, Stage},
};
use windlass_machine_config_protocol::pins::Pins;
use windlass_runtime::{Key, Kind, Object, ObjectRef, Timestamp};

use super::Cause;
use crate::{
    cluster::Cluster,
    json::{Whole, condition, count, holds, items, text},
};

/// A pod or a workload that is missing is mostly about to be made, and the wait for it has said all there is.
pub fn absence(id: &ObjectRef) -> Option<Cause> {
    let is_the_users = matches!(
        id.kind.name(),
        "Secret" | "ConfigMap" | "TidbCluster" | "DMCluster" | "PersistentVolumeClaim"
    );
    is_the_users.then(|| Cause::new("NotFound", "It does not exist").advise(format!("Create {id}.")))
}

pub async fn cause(id: &ObjectRef, object: &Value, cluster: &Cluster) -> anyhow::Result<Option<Cause>> {
    Ok(match id.kind.name() {
        "Node" => match node(id, object)? {
            None => queued(id, object, cluster).await?.or_else(|| failed_pin(object)),
            cause => cause,
        },
        "PodDisruptionBudget" | "PodUnavailableBudget" => budget(id, object, cluster).await?,
        "PersistentVolumeClaim" if object["status"]["phase"] != "Bound" => {
            let message =
                last_warning(id, object, cluster).await?.unwrap_or("No volume is bound to it".into());
            let cause = Cause::new("Unbound", message).since(&object["metadata"]["creationTimestamp"]);
            Some(cause.advise("Check its StorageClass, and that a provisioner or a volume can serve it."))
        }
        "CloneSet" | "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "SidecarSet" | "StatefulSet" => {
            workload(id, object, cluster).await?
        }
        _ => None,
    })
}

fn node(id: &ObjectRef, object: &Value) -> anyhow::Result<Option<Cause>> {
    let (node, name) = (serde_json::from_value::<Node>(object.clone())?, &id.key.name);
    let ready = condition(object, "Ready");
    Ok(Some(if let Some(error) = &node.error {
        Cause::new("Degraded", error)
    } else if ready.is_object() && ready["status"] != "True" {
        let cause = Cause::new("NotReady", text(&ready["message"])).since(&ready["lastTransitionTime"]);
        cause.advise(format!("Bring the kubelet of {name} back, or delete the Node if its machine is gone."))
    } else if node.cordon == Cordon::Foreign {
        let mut taints = items(&object["spec"]["taints"]).iter();
        let taint =
            taints.find(|taint| taint["key"] == "node.kubernetes.io/unschedulable").unwrap_or(&Value::Null);
        let cause = Cause::new("Cordoned", "It was cordoned by someone other than Windlass")
            .since(&taint["timeAdded"]);
        cause.advise(format!("Run `kubectl uncordon {name}` when it may take pods again."))
    } else if node.stage == Stage::Busy {
        let cause = Cause::new("Updating", format!("Its agent is applying {}", node.desired_config));
        cause.advise(format!(
            "Nothing needs doing unless this lasts. Then check that the agent on {name} runs."
        ))
    } else {
        return Ok(None);
    }))
}

/// Of a node at rest that its pool has yet to point at something.
async fn queued(id: &ObjectRef, object: &Value, cluster: &Cluster) -> anyhow::Result<Option<Cause>> {
    if !cluster.serves(&Kind::of::<MachineConfigPool>()).await? {
        return Ok(None);
    }
    let node = Arc::new(Object::<Node>::from_json(object)?);
    let pools = cluster.live().watch::<Pool>().list().await.context("cannot list the MachineConfigPools")?;
    let claims = view::claims(pools.iter().map(Arc::as_ref), Vec::new());
    let Some(pool) = pools.iter().find(|pool| node.membership(&claims).pool() == Some(pool.name())) else {
        return Ok(None);
    };
    let goal = Goal::new(pool.clone(), OsImage::Unmanaged, Timestamp::now());
    Ok(match goal.deferral(&node) {
        Some(deferral) => {
            let mut wait = deferral.wait(&node);
            wait.message = wait.message.replacen(&id.to_string(), "It", 1);
            Some(Cause { next: None, ..Cause::of_wait(wait, id, cluster).await? })
        }
        None if goal.awaits(&node) => {
            Some(Cause::new("Queued", "Its turn to be updated has not come").then(pool.id.clone()))
        }
        None => None,
    })
}

fn failed_pin(node: &Value) -> Option<Cause> {
    let sets = Pins::deserialize(&node["metadata"]["annotations"]).ok()?.current;
    let failure =
        sets.into_iter().find_map(|it| Some(format!("PinnedImageSet {}: {}", it.set.name, it.error?)))?;
    Some(
        Cause::new("PinningFailed", failure)
            .advise("Remove that cause. The pull is tried again within five minutes."),
    )
}

async fn budget(id: &ObjectRef, object: &Value, cluster: &Cluster) -> anyhow::Result<Option<Cause>> {
    let status = &object["status"];
    let either = |one: &str, other: &str| count(&status[one]).max(count(&status[other]));
    if either("disruptionsAllowed", "unavailableAllowed") > 0 {
        return Ok(None);
    }
    let owners = items(&object["metadata"]["ownerReferences"]);
    if let Some(owner) = owners.iter().find(|it| it["kind"] == "TidbCluster" || it["kind"] == "DMCluster") {
        let key = Key { namespace: id.key.namespace.clone(), name: text(&owner["name"]).into() };
        let owner = match owner["kind"] == "DMCluster" {
            true => ObjectRef::named::<DmCluster>(key),
            false => ObjectRef::named::<TidbCluster>(key),
        };
        let why =
            format!("Its {} opens it for one pod, when the other members can spare that", owner.kind.name());
        return Ok(Some(Cause::new("Closed", why).then(owner)));
    }
    let (has, needs) =
        (either("currentHealthy", "currentAvailable"), either("desiredHealthy", "desiredAvailable"));
    let cause = Cause::new("NoDisruptionAllowed", format!("Healthy pods: {has}, and it needs {needs}"))
        .since(&condition(object, "DisruptionAllowed")["lastTransitionTime"])
        .advise(format!("Add a replica, or relax {id}."));
    Ok(Some(Cause { next: troubled_pod(id, object, cluster).await?, ..cause }))
}

async fn workload(id: &ObjectRef, object: &Value, cluster: &Cluster) -> anyhow::Result<Option<Cause>> {
    if holds(object, "Complete") {
        return Ok(None);
    }
    if let Some(pod) = troubled_pod(id, object, cluster).await? {
        return Ok(Some(Cause::new("PodNotReady", format!("Pod {} is not ready", pod.key.name)).then(pod)));
    }
    let (status, refusal) = (&object["status"], condition(object, "ReplicaFailure"));
    let lacks_pods = match id.kind.name() {
        "Job" => count(&status["active"]) == 0,
        _ => count(&status["replicas"]) < count(&object["spec"]["replicas"]),
    };
    let message = match refusal["message"].as_str() {
        _ if !lacks_pods => return Ok(None),
        Some(message) => message.to_owned(),
        None => {
            last_warning(id, object, cluster).await?.unwrap_or("It has fewer pods than it asks for".into())
        }
    };
    Ok(Some(
        Cause::new("PodsMissing", message)
            .advise("If this lasts, remove what keeps its pods from being made."),
    ))
}

/// Of the pods that `owner` selects, the one that has been unready for longest.
pub async fn troubled_pod(
    id: &ObjectRef,
    owner: &Value,
    cluster: &Cluster,
) -> anyhow::Result<Option<ObjectRef>> {
    let pods = cluster.pods_of(id, owner).await?;
    let unready = pods.iter().filter(|pod| !holds(&pod.0, "Ready"));
    let rank = |pod: &Value| {
        (pod["status"]["phase"] == "Failed", text(&pod["metadata"]["creationTimestamp"]).to_owned())
    };
    Ok(unready.min_by_key(|pod| rank(&pod.0)).map(|pod| pod.id.clone()))
}

/// The message of its latest warning Event. Events are an aid, which a user may not be allowed.
pub async fn last_warning(
    id: &ObjectRef,
    object: &Value,
    cluster: &Cluster,
) -> anyhow::Result<Option<String>> {
    let events = cluster.watch::<Whole>(&Kind::of::<Event>(), id.key.namespace.as_deref());
    let events =
        events.field("involvedObject.uid", text(&object["metadata"]["uid"])).field("type", "Warning");
    let events = match events.list().await {
        Err(windlass_runtime::ApiError::Status { code: 403, .. }) => Vec::new(),
        events => events?,
    };
    Ok(events.iter().max_by_key(|event| event.version).map(|event| text(&event.0["message"]).into()))
}

//! Why a pod is not ready.

use k8s_openapi::api::core::v1::{ConfigMap, Node, PersistentVolumeClaim, Secret};
use serde_json::Value;
use windlass_runtime::{Key, ObjectRef};

use super::{Cause, builtin::last_warning};
use crate::{
    cluster::Cluster,
    json::{condition, holds, items, text},
};

pub async fn cause(id: &ObjectRef, pod: &Value, cluster: &Cluster) -> anyhow::Result<Option<Cause>> {
    let (metadata, ready) = (&pod["metadata"], condition(pod, "Ready"));
    let node = ObjectRef::named::<Node>(text(&pod["spec"]["nodeName"]).into());
    if let Some(deleted) = metadata.get("deletionTimestamp") {
        let finalizers = Vec::from_iter(items(&metadata["finalizers"]).iter().map(text)).join(", ");
        let cause = match &*finalizers {
            "" => Cause::new("Terminating", "Its containers are stopping"),
            _ => Cause::new("Terminating", format!("It is kept by the finalizers {finalizers}"))
                .advise("Whatever owns those finalizers must take them off."),
        };
        return Ok(Some(Cause { next: if_lost(node, cluster).await, ..cause.since(deleted) }));
    }
    if holds(pod, "Ready") || pod["status"]["phase"] == "Succeeded" {
        return Ok(None);
    }
    if node.key.name.is_empty() {
        return unscheduled(id, pod, cluster).await.map(Some);
    }
    if let Some(node) = if_lost(node, cluster).await {
        return Ok(Some(
            Cause::new("NodeLost", "Its node is not ready").since(&ready["lastTransitionTime"]).then(node),
        ));
    }
    let statuses =
        ["initContainerStatuses", "containerStatuses"].iter().flat_map(|list| items(&pod["status"][list]));
    let cause = match statuses.filter_map(|status| container(id, pod, status)).next() {
        Some(cause) => cause,
        None => unready(id, pod, cluster).await?,
    };
    let since = if ready.is_object() { &ready["lastTransitionTime"] } else { &metadata["creationTimestamp"] };
    Ok(Some(Cause { next: missing(id, &cause.message), ..cause.since(since) }))
}

/// Nodes are an aid here, which a user may not be allowed to read.
async fn if_lost(node: ObjectRef, cluster: &Cluster) -> Option<ObjectRef> {
    let object = cluster.get(&node).await.ok()??;
    (condition(&object, "Ready").is_object() && !holds(&object, "Ready")).then_some(node)
}

fn beside(pod: &ObjectRef, name: &str) -> Key {
    Key { namespace: pod.key.namespace.clone(), name: name.into() }
}

async fn unscheduled(id: &ObjectRef, pod: &Value, cluster: &Cluster) -> anyhow::Result<Cause> {
    let message = condition(pod, "PodScheduled")["message"].as_str().unwrap_or("No scheduler has placed it");
    let cause = Cause::new("Unscheduled", message).since(&pod["metadata"]["creationTimestamp"]);
    let cause = cause.advise("Add or uncordon a node that fits it, or ask for less.");
    let claims = items(&pod["spec"]["volumes"])
        .iter()
        .filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
    // A claim that waits for its first consumer is unbound too, and not at fault.
    for name in claims.filter(|_| message.to_lowercase().contains("persistentvolumeclaim")) {
        let claim = ObjectRef::named::<PersistentVolumeClaim>(beside(id, name));
        if cluster.get(&claim).await?.is_none_or(|claim| claim["status"]["phase"] != "Bound") {
            return Ok(cause.then(claim));
        }
    }
    Ok(cause)
}

fn container(id: &ObjectRef, pod: &Value, status: &Value) -> Option<Cause> {
    let (name, waiting, ended) =
        (text(&status["name"]), &status["state"]["waiting"], &status["state"]["terminated"]);
    let (reason, detail) = (text(&waiting["reason"]), text(&waiting["message"]));
    let said = if detail.is_empty() { String::new() } else { format!(": {detail}") };
    let logs = format!(
        "kubectl logs -n {} {} -c {name}",
        id.key.namespace.as_deref().unwrap_or_default(),
        id.key.name
    );
    let exit = |ended: &Value| {
        format!("Container {name} ends with code {} ({})", ended["exitCode"], text(&ended["reason"]))
    };
    Some(match reason {
        "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName" => {
            let mut specs =
                ["initContainers", "containers"].iter().flat_map(|list| items(&pod["spec"][list]));
            let image = specs.find(|spec| spec["name"] == name).map_or("", |spec| text(&spec["image"]));
            Cause::new(reason, format!("Container {name} cannot get its image {image}{said}"))
                .advise(format!("Correct the image's name, or make {image} available to the nodes."))
        }
        "CrashLoopBackOff" => {
            let last = &status["lastState"]["terminated"];
            let message =
                if last.is_object() { exit(last) } else { format!("Container {name} keeps ending") };
            Cause::new(reason, message).advise(format!("`{logs} --previous` says why it ends."))
        }
        "" if ended["exitCode"].as_i64().is_some_and(|code| code != 0) => {
            Cause::new("ContainerFailed", exit(ended)).advise(format!("`{logs}` says why it ends."))
        }
        "" | "ContainerCreating" | "PodInitializing" => return None,
        _ => Cause::new(reason, format!("Container {name} cannot start{said}"))
            .advise("Correct the pod's template."),
    })
}

/// No container is at fault by its own status, so a mount, a probe or a gate is.
async fn unready(id: &ObjectRef, pod: &Value, cluster: &Cluster) -> anyhow::Result<Cause> {
    let own =
        [&condition(pod, "Ready")["message"], &pod["status"]["message"]].into_iter().find_map(Value::as_str);
    let message =
        last_warning(id, pod, cluster).await?.unwrap_or(own.unwrap_or("It is not ready yet").into());
    let namespace = id.key.namespace.as_deref().unwrap_or_default();
    let advice =
        format!("If this lasts, `kubectl describe pod -n {namespace} {}` and its log say more.", id.key.name);
    Ok(Cause::new("NotReady", message).advise(advice))
}

/// The kubelet says `secret "name" not found`, of a volume and of a variable alike.
fn missing(pod: &ObjectRef, message: &str) -> Option<ObjectRef> {
    let (before, _) = message.split_once("\" not found")?;
    let (kind, name) = before.rsplit_once(" \"")?;
    match kind.rsplit(' ').next()? {
        "secret" => Some(ObjectRef::named::<Secret>(beside(pod, name))),
        "configmap" => Some(ObjectRef::named::<ConfigMap>(beside(pod, name))),
        _ => None,
    }
}

//! A stand-in for the scheduler. It spreads each StatefulSet over the nodes that are ready and not cordoned.
//!
//! Where all are open, the pod with ordinal n gets node n, in whatever order the pods appear.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::Pod;
use kube::{
    ResourceExt,
    api::{Patch, PostParams},
};
use serde_json::{Value, json};

use super::{
    objects::condition_now,
    site::{Ground, Scene, went_through},
};
use crate::{
    Kind,
    objects::{SANDBOX_LABEL, condition},
};

#[derive(Default)]
pub(super) struct Scheduler {
    /// By pod UID: the node it was given, or `None` if it was found unschedulable.
    decided: HashMap<String, Option<String>>,
}

impl Scheduler {
    pub async fn pass(&mut self, ground: &Ground, scene: &Scene) {
        let is_waiting = |pod: &Pod| self.node_of(pod).is_none() && pod.metadata.deletion_timestamp.is_none();
        let waiting: Vec<_> =
            scene.pods.iter().filter(|pod| is_waiting(pod) && scene.claims_of(pod).is_some()).collect();
        if waiting.is_empty() {
            return;
        }
        let nodes = ground.admin.list(Kind::Node, &format!("{SANDBOX_LABEL}={}", ground.sandbox)).await;
        let is_open = |node: &&Value| {
            node["spec"]["unschedulable"] != true && condition(node, "Ready")["status"] == "True"
        };
        let open: Vec<_> =
            nodes.iter().filter(is_open).filter_map(|node| node["metadata"]["name"].as_str()).collect();
        for pod in waiting {
            let siblings =
                scene.pods.iter().filter(|other| other.metadata.generate_name == pod.metadata.generate_name);
            let load =
                |node: &&str| siblings.clone().filter(|other| self.node_of(other) == Some(node)).count();
            let ordinal =
                pod.labels().get("apps.kubernetes.io/pod-index").and_then(|index| index.parse().ok());
            let preferred = ordinal.and_then(|ordinal: usize| open.get(ordinal));
            let node = open.iter().copied().min_by_key(|node| (load(node), Some(node) != preferred));
            let node = node.filter(|_| !scene.faults.unschedulable.contains(&pod.name_any()));
            self.decide(ground, pod, node).await;
        }
    }

    fn node_of<'a>(&'a self, pod: &'a Pod) -> Option<&'a str> {
        let bound = pod.spec.as_ref()?.node_name.as_deref();
        bound.or_else(|| self.decided.get(pod.metadata.uid.as_ref()?)?.as_deref())
    }

    async fn decide(&mut self, ground: &Ground, pod: &Pod, node: Option<&str>) {
        let (pods, name, uid) = (ground.admin.api(Kind::Pod), pod.name_any(), pod.uid().unwrap_or_default());
        let done = match node {
            Some(node) => {
                let binding = json!({"metadata": {"name": name, "uid": uid}, "target": {"name": node}});
                went_through(
                    pods.create_subresource::<_, Value>("binding", &name, &PostParams::default(), &binding)
                        .await,
                )
            }
            None if self.decided.contains_key(&uid) => return,
            None => {
                let mut refusal = condition_now("PodScheduled", "False");
                refusal["reason"] = json!("Unschedulable");
                let patch =
                    Patch::Merge(json!({"metadata": {"uid": uid}, "status": {"conditions": [refusal]}}));
                went_through(pods.patch_status(&name, &Default::default(), &patch).await)
            }
        };
        if done {
            self.decided.insert(uid, node.map(Into::into));
        }
    }
}

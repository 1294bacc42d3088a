//! Sorts a job's pods by outcome, and the nodes by what they still need.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::requests::Requests;
use crate::{
    pods::placement::{Fit, Placement},
    view::{BroadcastJob, Container, Held, Node, Phase, Pod},
};

/// Pods that are being deleted are in none of these: the kubelet reports a pod that it stops as failed.
#[derive(Default)]
pub struct Pods<'a> {
    pub active: Vec<&'a Held<Pod>>,
    pub succeeded: Vec<&'a Held<Pod>>,
    pub failed: Vec<&'a Held<Pod>>,
}

impl<'a> Pods<'a> {
    pub fn sort(pods: &'a [Held<Pod>], job: &BroadcastJob, template: &Value) -> Self {
        let retries = template["spec"]["restartPolicy"] == "OnFailure";
        let restart_limit = job.spec.failure_policy.restart_limit.max(0) as u32;
        let restarts = |pod: &Pod| {
            pod.containers.iter().map(Container::restarts).fold(pod.init_restarts, u32::saturating_add)
        };
        let mut sorted = Self::default();
        for pod in pods.iter().filter(|pod| !pod.terminating) {
            match pod.phase {
                Phase::Succeeded => sorted.succeeded.push(pod),
                Phase::Failed => sorted.failed.push(pod),
                _ if retries && restarts(pod) > restart_limit => sorted.failed.push(pod),
                _ => sorted.active.push(pod),
            }
        }
        sorted
    }
}

#[derive(Default)]
pub struct Nodes<'a> {
    /// How many fit, or have been served.
    pub desired: usize,
    pub served: usize,
    /// Those that fit and have no pod.
    pub vacant: Vec<&'a str>,
    /// Active pods whose node is gone, or fits no more.
    pub misplaced: Vec<&'a Held<Pod>>,
}

impl<'a> Nodes<'a> {
    pub fn sort(
        nodes: &'a [Held<Node>],
        all: &[Held<Pod>],
        pods: &Pods<'a>,
        template: &Value,
    ) -> Result<Self, String> {
        let placement = Placement::of(template).map_err(|fault| format!("spec.template.{fault}"))?;
        let requests = Requests::of(&template["spec"]);
        let fits = |placement: &Placement, node: &Held<Node>| {
            placement.on(node) == Fit::Fits
                && (!node.cordoned || placement.tolerates_cordon())
                && requests.fit(node)
        };
        let occupied: HashSet<_> = all.iter().filter_map(|pod| pod.home()).collect();
        let served: HashSet<_> =
            pods.succeeded.iter().chain(&pods.failed).filter_map(|pod| pod.home()).collect();
        // A job may well change the label that its affinity asks for.
        let (busy, pinned): (HashSet<_>, _) =
            (pods.active.iter().filter_map(|pod| pod.home()).collect(), placement.without_affinity());
        let fitting = nodes
            .iter()
            .filter(|node| fits(if busy.contains(node.name()) { &pinned } else { &placement }, node));
        let fitting: BTreeSet<_> = fitting.map(|node| node.name()).collect();
        let count = |wanted: &dyn Fn(&str) -> bool| nodes.iter().filter(|node| wanted(node.name())).count();
        let is_misplaced = |pod: &&Held<Pod>| pod.home().is_none_or(|home| !fitting.contains(home));
        Ok(Self {
            desired: count(&|node| fitting.contains(node) || served.contains(node)),
            served: count(&|node| served.contains(node)),
            misplaced: pods.active.iter().copied().filter(is_misplaced).collect(),
            vacant: fitting.iter().copied().filter(|node| !occupied.contains(node)).collect(),
        })
    }
}

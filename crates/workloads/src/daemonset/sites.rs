//! Each node, with the daemon's pods on it.

use std::collections::HashMap;

use windlass_runtime::Timestamp;

use crate::{
    pods::placement::{Fit, Placement},
    view::{Held, Node, Pod},
};

pub struct Site<'a> {
    pub node: &'a Held<Node>,
    pub fit: Fit,
    /// The one most worth keeping is first.
    pub pods: Vec<&'a Held<Pod>>,
}

impl<'a> Site<'a> {
    /// The pods that are neither over nor on their way out.
    pub fn live(&self) -> impl Iterator<Item = &'a Held<Pod>> {
        self.pods.iter().copied().filter(|pod| pod.is_staying())
    }
}

pub struct Survey<'a> {
    /// The nodes that fit or have a pod, in the order of their names.
    pub sites: Vec<Site<'a>>,
    /// Pods that wait for a node that has gone. Those that were bound to it are the pod garbage collector's.
    pub stranded: Vec<&'a Held<Pod>>,
}

impl<'a> Survey<'a> {
    pub fn take(
        nodes: &'a [Held<Node>],
        pods: &[&'a Held<Pod>],
        placement: &Placement,
        min_ready_seconds: i32,
        now: Timestamp,
    ) -> Self {
        let mut by_node = HashMap::<&str, Vec<_>>::new();
        for (node, pod) in pods.iter().filter_map(|pod| Some((pod.home()?, *pod))) {
            by_node.entry(node).or_default().push(pod);
        }
        let site = |node: &'a Held<Node>| {
            let (fit, mut pods) = (placement.on(node), by_node.remove(node.name()).unwrap_or_default());
            pods.sort_by_key(|pod| {
                let health = (
                    pod.is_staying(),
                    pod.is_available(min_ready_seconds, now),
                    pod.is_serving(),
                    pod.node.is_some(),
                );
                (std::cmp::Reverse(health), pod.created)
            });
            (fit == Fit::Fits || !pods.is_empty()).then_some(Site { node, fit, pods })
        };
        let sites = nodes.iter().filter_map(site).collect();
        let is_stranded = |pod: &&Held<Pod>| {
            pod.node.is_none() && pod.home().is_some_and(|node| by_node.contains_key(node))
        };
        Self { sites, stranded: pods.iter().copied().filter(is_stranded).collect() }
    }

    pub fn desired(&self) -> impl Iterator<Item = &Site<'a>> {
        self.sites.iter().filter(|site| site.fit == Fit::Fits)
    }
}

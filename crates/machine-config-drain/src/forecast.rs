//! The pods that draining some nodes will evict, and what would hold that up now.

use std::collections::{BTreeSet, HashSet};

use futures::{StreamExt, TryStreamExt};
use windlass_runtime::{Action, ApiError, Forecast, Key, Reader};

use crate::{
    plan::{Leaver, must_leave},
    view::{Budget, DaemonSet, Node, Pod},
};

const LISTS_AT_ONCE: usize = 16;

/// A pod that is evicted may land on a node that is drained later. Its successors are not counted.
pub async fn forecast(reader: &Reader, nodes: &[Key]) -> Result<Forecast, ApiError> {
    let (budgets, daemon_sets) =
        futures::try_join!(reader.watch::<Budget>().list(), reader.watch::<DaemonSet>().list())?;
    let daemon_sets: HashSet<_> = daemon_sets.iter().map(|set| set.key().clone()).collect();
    let lists = nodes.iter().map(|node| reader.watch::<Pod>().field("spec.nodeName", &node.name).list());
    let pods: Vec<_> =
        futures::stream::iter(Vec::from_iter(lists)).buffered(LISTS_AT_ONCE).try_collect().await?;

    let (mut forecast, mut named) = (Forecast::default(), BTreeSet::new());
    for (node, pods) in nodes.iter().zip(pods) {
        let exists = |namespace: &str, name: &str| daemon_sets.contains(&Key::namespaced(namespace, name));
        for pod in pods.into_iter().filter(|pod| must_leave(pod, &Node::default(), exists)) {
            let is_lost = pod.controller.is_none() && !pod.is_finished();
            let detail = if is_lost { "nothing makes it again" } else { "" };
            forecast.add(Action::Evict, &pod.id, detail);
            let covering = budgets.iter().filter(|it| it.namespace() == pod.namespace() && it.covers(&pod));
            let leaver = Leaver { budgets: covering.cloned().collect(), pod: pod.clone() };
            if let Some(wait) = leaver.blocked().filter(|_| named.insert(leaver.budgets[0].key().clone())) {
                forecast
                    .caveats
                    .push(format!("As things stand, the drain of {node} would wait. {}", wait.message));
            }
        }
    }
    Ok(forecast)
}

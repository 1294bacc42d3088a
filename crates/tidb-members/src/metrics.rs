//! Upstream's metrics for each cluster and component.

use windlass_runtime::{
    Key, Object, Runtime,
    prometheus_client::metrics::{family::Family, gauge::Gauge},
};
use windlass_tidb_children::Component;

use crate::view::Cluster;

type Series = [(&'static str, String); 3];

pub struct Metrics {
    components: &'static [Component],
    replicas: Family<Series, Gauge>,
    /// It only grows, but a counter would get `_total` added to upstream's name.
    errors: Family<Series, Gauge>,
}

fn series(cluster: &Key, component: Component) -> Series {
    let namespace = cluster.namespace.as_deref().unwrap_or_default();
    [
        ("namespace", namespace.into()),
        ("name", cluster.name.to_string()),
        ("component", component.name().into()),
    ]
}

impl Metrics {
    pub fn new(runtime: &Runtime, components: &'static [Component]) -> Self {
        Self {
            components,
            replicas: runtime
                .metric("tidb_operator_cluster_spec_replicas", "The replicas that the spec asks for"),
            errors: runtime.metric("tidb_operator_cluster_update_errors", "Writes and calls that failed"),
        }
    }

    pub fn record(&self, cluster: &Object<Cluster>) {
        for &component in self.components {
            let series = series(cluster.key(), component);
            match cluster.names().replicas(component) {
                Some(replicas) => _ = self.replicas.get_or_create(&series).set(replicas.into()),
                None => _ = self.replicas.remove(&series),
            }
        }
    }

    pub fn count_error(&self, cluster: &Key, component: Component) {
        self.errors.get_or_create(&series(cluster, component)).inc();
    }

    /// A child's name holds that of its component.
    pub fn count_error_on(&self, cluster: &Key, child: &str) {
        let is_its =
            |component: &Component| child.contains(&format!("{}-{}", cluster.name, component.name()));
        self.components
            .iter()
            .copied()
            .find(is_its)
            .into_iter()
            .for_each(|component| self.count_error(cluster, component));
    }

    pub fn forget(&self, cluster: &Key) {
        for series in self.components.iter().map(|component| series(cluster, *component)) {
            self.replicas.remove(&series);
            self.errors.remove(&series);
        }
    }
}

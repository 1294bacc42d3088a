//! The entries that the cluster needs now, and those that an object about to be stored will need.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use tokio::sync::Notify;
use windlass_runtime::{Runtime, webhook::Registrar};

use super::entries::{Demand, Reach, Selection};
use crate::{Cluster, budget, names, sidecarset};

const LIST_PATIENCE: Duration = Duration::from_secs(5);

pub struct Registry {
    pub registrar: Registrar,
    pub controllers: Vec<&'static str>,
    /// Each only if its controller runs.
    pub(super) sidecars: Option<sidecarset::Admission>,
    pub(super) budgets: Option<budget::Admission>,
    cluster: Arc<Cluster>,
    reach: Reach,
}

impl Registry {
    /// `changed` is notified when the entries may have to change.
    pub fn new(
        runtime: &Runtime,
        cluster: &Arc<Cluster>,
        registrar: Registrar,
        reach: Reach,
        changed: &Arc<Notify>,
    ) -> Self {
        let sidecars = runtime.runs(names::SIDECAR_SET).then(|| sidecarset::Admission::new(cluster));
        if let Some(sidecars) = &sidecars {
            let changed = changed.clone();
            sidecars.on_change(move || changed.notify_one());
        }
        let budgets = runtime.runs(names::BUDGET).then(|| budget::Admission::new(runtime, cluster));
        if budgets.is_some() {
            let changed = changed.clone();
            cluster.budgets().on_change(move |change| {
                if change.old.is_none() || change.new.is_none() {
                    changed.notify_one();
                }
            });
        }
        Self {
            registrar,
            controllers: runtime.controllers().into(),
            sidecars,
            budgets,
            cluster: cluster.clone(),
            reach,
        }
    }

    fn demand(&self) -> Demand {
        let reaches = self.sidecars.iter().flat_map(sidecarset::Admission::reaches);
        Demand {
            selections: reaches
                .map(|it| Selection { selector: it.pods, namespace_selector: it.namespaces })
                .collect(),
            budget_namespaces: self.budgets.iter().flat_map(budget::Admission::namespaces).collect(),
        }
    }

    async fn listed(&self) {
        if self.sidecars.is_some() {
            self.cluster.sidecars().sets.synced().await;
        }
        if self.budgets.is_some() {
            self.cluster.budgets().synced().await;
        }
    }

    /// For the elected replica. Returns when to do it again.
    pub async fn register(&self) -> anyhow::Result<Option<Duration>> {
        tokio::time::timeout(LIST_PATIENCE, self.listed())
            .await
            .context("SidecarSets and budgets are not listed yet")?;
        let demand = self.demand();
        let wanted = self.controllers.iter().map(|controller| self.reach.registration(controller, &demand));
        self.registrar.register(&Vec::from_iter(wanted)).await
    }

    /// Before a SidecarSet is stored, so that a pod made right after it is not missed.
    pub async fn expect_sidecar_set(&self, selection: Selection) -> anyhow::Result<()> {
        let mut demand = self.demand();
        demand.selections.push(selection);
        self.registrar.append(&self.reach.registration(names::SIDECAR_SET, &demand)).await
    }

    /// The same for a budget.
    pub async fn expect_budget(&self, namespace: &str) -> anyhow::Result<()> {
        let mut demand = self.demand();
        demand.budget_namespaces.insert(namespace.into());
        self.registrar.append(&self.reach.registration(names::BUDGET, &demand)).await
    }
}

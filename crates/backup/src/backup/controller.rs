//! Observes a Backup, and ties that to the runtime.

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::api::core::v1::Namespace;
use serde::Deserialize;
use windlass_backup_protocol::{Mode, Place, Stages};
use windlass_runtime::{
    ApiError, Controller, Index, Key, Object, ObjectRef, Plan, Runtime, Timestamp, View, outside,
    prometheus_client::metrics::counter::Counter,
};
use windlass_tidb_client::{Connector, Pd};

use super::{Neighbours, Observed, TaskState, deletion::LEFT_BEHIND, log};
use crate::{
    Settings,
    caches::Caches,
    compaction,
    launch::{Launcher, Owner, Surroundings},
    view::BackupView,
};

pub fn start(runtime: &Runtime, caches: &Caches, settings: &Settings, connector: Connector) {
    let cluster_of = |backup: &BackupView| Owner::Backup(backup.whole.as_ref()?).cluster();
    let ancestors = |backup: &Object<BackupView>| {
        backup.place.iter().flat_map(Place::ancestors).map(|place| place.to_string()).collect()
    };
    runtime.run_with(&caches.backups, |queue| Backups {
        launcher: Launcher::new(caches, runtime.reader(), &caches.backups, cluster_of, queue),
        within: caches.backups.index(ancestors),
        left_behind: runtime
            .metric("windlass_backup_left_behind", "Data and log tasks that a namespace's deletion left"),
        settings: settings.clone(),
        connector,
    });
}

struct Backups {
    launcher: Launcher,
    /// Finds the Backups in or under a place.
    within: Index<BackupView>,
    left_behind: Counter,
    settings: Settings,
    connector: Connector,
}

impl Controller for Backups {
    const NAME: &str = super::NAME;

    type Subject = BackupView;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, view: Arc<Object<BackupView>>) -> Result<Observed, ApiError> {
        let (mut around, mut task, mut neighbours) = Default::default();
        if let Some(backup) = view.whole.as_deref().filter(|_| view.mode != Mode::VolumeSnapshot) {
            let (owner, is_log) = (Owner::Backup(backup), view.mode == Mode::Log);
            around = self.launcher.gather(owner);
            if is_log && log::may_have_task(backup) {
                task = self.ask_pd(owner, &around).await?;
            }
            let is_steady = is_log
                && backup.status.as_ref().is_some_and(|status| log::next_command(backup, status).is_none());
            if view.terminating || !is_steady {
                self.launcher.complete(owner, &mut around).await?;
            }
            if view.terminating && view.is_protected() {
                neighbours = self.neighbours(&view).await?;
            }
        }
        Ok(Observed { backup: view, around, task, neighbours })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        super::plan(observed, &self.settings, now)
    }

    fn planned(&self, _: &Observed, plan: &Plan) {
        self.left_behind.inc_by(plan.events().filter(|event| event.reason == LEFT_BEHIND).count() as u64);
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn write_failed(&self, subject: &Key, target: &ObjectRef, cause: &ApiError) {
        self.launcher.write_failed(subject, target, cause);
    }

    fn forget(&self, subject: &Key) {
        self.launcher.forget(subject);
    }
}

impl Backups {
    async fn ask_pd(&self, owner: Owner<'_>, around: &Surroundings) -> Result<TaskState, ApiError> {
        let Some(cluster) = &around.cluster else {
            return Ok(TaskState::Unknown("there is no such TidbCluster".into()));
        };
        let secret = cluster
            .client_secret
            .as_ref()
            .map(|name| Key::namespaced(cluster.namespace().unwrap_or_default(), name));
        let http = match windlass_tidb_manager::reach(&self.connector, &self.launcher.reader, secret).await? {
            Ok(http) => http,
            Err(fault) => return Ok(TaskState::Unknown(fault)),
        };
        Ok(match outside(Pd::new(&http, &cluster.pd_url).log_task(owner.name())).await {
            Ok(task) => task.map_or(TaskState::Absent, TaskState::Present),
            Err(error) => TaskState::Unknown(error.to_string()),
        })
    }

    async fn neighbours(&self, backup: &Object<BackupView>) -> Result<Neighbours, ApiError> {
        let namespace =
            self.launcher.reader.get::<NamespaceState>(backup.namespace().unwrap_or_default()).await?;
        let dying_namespace = namespace
            .filter(|namespace| namespace.metadata.deletion_timestamp.is_some())
            .map(|namespace| namespace.id);
        let Some(place) = &backup.place else {
            return Ok(Neighbours { dying_namespace, ..Default::default() });
        };

        let keeps_data = |other: &&Arc<Object<BackupView>>| {
            !(other.terminating && other.outcome.is_some() && other.discards_data())
        };
        let others = self.within.get(&place.to_string());
        let sharer = others
            .iter()
            .filter(|other| other.id != backup.id)
            .find(keeps_data)
            .map(|other| other.id.clone());

        let uses = |owner: Owner| {
            let used = |storage| [Place::of(storage), Place::archive_in(storage)];
            owner.storages().flat_map(used).flatten().any(|used| place.contains(&used))
        };
        let Caches { restores, compactions, .. } = &self.launcher.caches;
        let mut restores = restores
            .all()
            .into_iter()
            .filter(|restore| restore.status.as_ref().and_then(Stages::outcome).is_none());
        let mut compactions =
            compactions.all().into_iter().filter(|compaction| !compaction::is_over(compaction));
        let restore =
            restores.find(|restore| uses(Owner::Restore(restore))).map(|restore| restore.id.clone());
        let reader =
            restore.or_else(|| compactions.find(|it| uses(Owner::Compaction(it))).map(|it| it.id.clone()));
        Ok(Neighbours { dying_namespace, sharer, reader })
    }
}

#[derive(PartialEq, Deserialize)]
struct NamespaceState {
    metadata: kube::core::ObjectMeta,
}

impl View for NamespaceState {
    type Of = Namespace;
    const METADATA_ONLY: bool = true;
}

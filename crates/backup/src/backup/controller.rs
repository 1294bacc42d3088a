//! Observes a Backup, and ties that to the runtime.

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::api::core::v1::Namespace;
use serde::Deserialize;
use windlass_api::tidb::{CompactBackup, Restore};
use windlass_backup_protocol::{CleanPolicy, Mode, Place, Stages};
use windlass_runtime::{
    ApiError, Controller, Forecast, Index, Key, Object, ObjectRef, Plan, Runtime, Sketch, Timestamp, View,
    outside, prometheus_client::metrics::counter::Counter,
};
use windlass_tidb_client::{Connector, Pd};

use super::{Neighbours, Observed, TaskState, deletion::LEFT_BEHIND, log};
use crate::{
    Settings,
    caches::Caches,
    compaction,
    launch::{Launcher, Owner, Surroundings, Task},
    view::{BackupView, Whole},
};

pub fn start(runtime: &Runtime, caches: &Caches, settings: &Settings, connector: Connector) {
    let cluster_of = |backup: &BackupView| Owner::Backup(backup.whole.as_ref()?).cluster();
    runtime.run_with(&caches.backups, |queue| Backups {
        launcher: Launcher::new(caches, runtime.reader(), &caches.backups, cluster_of, queue),
        within: caches.backups.index(|backup| terms(backup.place.clone())),
        leaving: caches.backups.index(|backup| {
            backup.place.iter().filter(|_| backup.terminating).map(Place::to_string).collect()
        }),
        restoring: caches.restores.index(|it| {
            places_used(Owner::Restore(it), it.status.as_ref().and_then(Stages::outcome).is_some())
        }),
        compacting: caches
            .compactions
            .index(|it| places_used(Owner::Compaction(it), compaction::is_over(it))),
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
    /// Finds those in exactly a place that are being deleted.
    leaving: Index<BackupView>,
    restoring: Index<Whole<Restore>>,
    compacting: Index<Whole<CompactBackup>>,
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
                neighbours = self.neighbours(&view).await?;
            }
        }
        Ok(Observed { backup: view, around, task, neighbours })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        super::plan(observed, &self.settings, now)
    }

    async fn forecast(&self, view: Arc<Object<BackupView>>, _: &Sketch) -> anyhow::Result<Forecast> {
        Ok(super::forecast(&self.observe(view).await?, &self.settings, Timestamp::now()))
    }

    fn planned(&self, _: &Observed, plan: &Plan) {
        self.left_behind.inc_by(plan.events().filter(|event| event.reason == LEFT_BEHIND).count() as u64);
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }

    fn write_failed(&self, subject: &Key, _verb: &str, target: &ObjectRef, cause: &ApiError) {
        self.launcher.write_failed(subject, target, cause);
    }

    fn forget(&self, subject: &Key) {
        self.launcher.forget(subject);
    }
}

impl Backups {
    async fn ask_pd(&self, owner: Owner<'_>, around: &Surroundings) -> Result<TaskState, ApiError> {
        if self.launcher.reader.is_preview() {
            return Ok(TaskState::Unknown("PD was not asked".into()));
        }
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
        let mut neighbours = Neighbours::default();
        if backup.terminating && backup.is_protected() {
            let namespace =
                self.launcher.reader.get::<NamespaceState>(backup.namespace().unwrap_or_default()).await?;
            neighbours.dying_namespace =
                namespace.filter(|it| it.metadata.deletion_timestamp.is_some()).map(|it| it.id);
        }
        let Some(place) = &backup.place else { return Ok(neighbours) };
        if backup.terminating {
            neighbours.sharer = self.sharer(backup, place);
        } else {
            neighbours.cleaner = self.cleaner(place);
        }
        if backup.terminating || backup.mode == Mode::Log {
            neighbours.reader = self.reader(place);
        }
        Ok(neighbours)
    }

    fn sharer(&self, backup: &Object<BackupView>, place: &Place) -> Option<ObjectRef> {
        let is_doomed = |other: &BackupView| {
            other.terminating
                && other.discards_data()
                && (other.outcome.is_some() || other.clean_policy == CleanPolicy::Delete)
        };
        let others = self.within.get(&place.to_string());
        others.iter().find(|other| other.id != backup.id && !is_doomed(other)).map(|other| other.id.clone())
    }

    fn cleaner(&self, place: &Place) -> Option<ObjectRef> {
        let is_cleaning = |other: &Arc<Object<BackupView>>| {
            let owner = other.whole.as_deref().map(Owner::Backup);
            owner.is_some_and(|owner| {
                self.launcher.gather(owner).job(owner, Task::Clean).is_some_and(|job| job.is_busy())
            })
        };
        let mut above = place.ancestors().flat_map(|above| self.leaving.get(&above.to_string()));
        above.find(is_cleaning).map(|other| other.id.clone())
    }

    fn reader(&self, place: &Place) -> Option<ObjectRef> {
        let restore = self.restoring.get(&place.to_string()).first().map(|restore| restore.id.clone());
        restore.or_else(|| {
            self.compacting.get(&place.to_string()).first().map(|compaction| compaction.id.clone())
        })
    }
}

/// Index terms that find a place from each place that contains it.
fn terms(places: impl IntoIterator<Item = Place>) -> Vec<String> {
    places
        .into_iter()
        .flat_map(|place| Vec::from_iter(place.ancestors()))
        .map(|place| place.to_string())
        .collect()
}

fn places_used(owner: Owner, is_over: bool) -> Vec<String> {
    let used = |storage| [Place::of(storage), Place::archive_in(storage)];
    terms(owner.storages().filter(|_| !is_over).flat_map(used).flatten())
}

#[derive(PartialEq, Deserialize)]
struct NamespaceState {
    metadata: kube::core::ObjectMeta,
}

impl View for NamespaceState {
    type Of = Namespace;
    const METADATA_ONLY: bool = true;
}

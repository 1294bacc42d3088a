//! Observes a Restore, and ties that to the runtime.

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::api::apps::v1::StatefulSet;
use windlass_api::tidb::Restore;
use windlass_backup_protocol::{Mode, Stages, keys};
use windlass_runtime::{
    ApiError, ConfigData, Controller, Forecast, Key, Object, ObjectRef, Plan, Runtime, Sketch, Timestamp,
};
use windlass_tidb_children::config_map_in_use;

use super::{Observed, is_to_be_pruned};
use crate::{
    Settings,
    caches::Caches,
    launch::{Launcher, Owner, Task},
    validate,
    view::{Whole, is_annotated},
};

pub fn start(runtime: &Runtime, caches: &Caches, settings: &Settings) {
    let cluster_of =
        |restore: &Whole<Restore>| Owner::Restore(restore).cluster().filter(|_| has_work(restore));
    runtime.run_with(&caches.restores, |queue| Restores {
        launcher: Launcher::new(caches, runtime.reader(), &caches.restores, cluster_of, queue),
        settings: settings.clone(),
    });
}

fn is_unfinished(restore: &Restore) -> bool {
    restore.status.as_ref().and_then(Stages::outcome).is_none()
}

fn has_work(restore: &Restore) -> bool {
    is_unfinished(restore)
        || is_to_be_pruned(restore)
        || is_annotated(&restore.metadata, keys::SAVED_GC_LIFE_TIME)
}

struct Restores {
    launcher: Launcher,
    settings: Settings,
}

impl Controller for Restores {
    const NAME: &str = super::NAME;

    type Subject = Whole<Restore>;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, restore: Arc<Object<Whole<Restore>>>) -> Result<Observed, ApiError> {
        let owner = Owner::Restore(&restore);
        let mut around = self.launcher.gather(owner);
        if has_work(&restore) {
            self.launcher.complete(owner, &mut around).await?;
        }
        let is_pitr = Mode::named(&restore.spec.restore_mode) == Mode::Pitr;
        let gc_is_off = match owner
            .cluster()
            .filter(|_| is_pitr && is_unfinished(&restore) && around.job(owner, Task::Main).is_none())
        {
            Some(cluster) => self.is_gc_off(&cluster).await?,
            None => false,
        };
        Ok(Observed { restore, around, gc_is_off })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        super::plan(observed, &self.settings, now)
    }

    async fn forecast(&self, restore: Arc<Object<Whole<Restore>>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let mut forecast =
            Forecast::of(&self.plan(&self.observe(restore.clone()).await?, Timestamp::now()), &restore.id);
        if is_unfinished(&restore) && forecast.refusal.is_none() {
            forecast.caveats.push("Which tables it writes depends on the backup, which was not read".into());
            forecast.warnings.extend(validate::warnings(Owner::Restore(&restore)));
        }
        Ok(forecast)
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

impl Restores {
    /// br switches GC off in the running servers. This is for one that restarts, so it looks at what that would mount.
    async fn is_gc_off(&self, cluster: &Key) -> Result<bool, ApiError> {
        let key = |name: &str| Key { namespace: cluster.namespace.clone(), name: name.into() };
        let (reader, name) = (&self.launcher.reader, format!("{}-tikv", cluster.name));
        let Some(set) = reader.get::<Whole<StatefulSet>>(key(&name)).await? else { return Ok(false) };
        let volumes =
            set.spec.iter().flat_map(|spec| &spec.template.spec).flat_map(|pod| pod.volumes.iter().flatten());
        let mounted = volumes.filter_map(|volume| Some(&*volume.config_map.as_ref()?.name));
        let Some(config) = config_map_in_use(&name, mounted) else { return Ok(false) };
        Ok(reader.get::<ConfigData>(key(config)).await?.is_some_and(|config| has_gc_off(&config)))
    }
}

fn has_gc_off(map: &ConfigData) -> bool {
    let threshold = || {
        let config: toml::Table = map.get("config-file")?.parse().ok()?;
        config.get("gc")?.get("ratio-threshold")?.clone().try_into::<f64>().ok()
    };
    threshold().is_some_and(|threshold| threshold < 0.0)
}

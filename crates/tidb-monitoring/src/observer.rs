//! TidbNGMonitoring and TidbDashboard. Each is one member that looks into one TidbCluster, with copies of its client Secrets.

use std::{convert::Infallible, marker::PhantomData, sync::Arc};

use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::{Deserialize, de::DeserializeOwned};
use windlass_api::tidb::{ClusterRef, ObserverStatus, TidbDashboard, TidbNgMonitoring};
use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Key, Object, Patch, Plan, Runtime, Sketch, Timestamp, Verdict,
    View, Wait, Write,
};
use windlass_tidb_children::{
    Family, Invalid, Live, LiveSet, Member, Owner, Served, Wanted, as_warnings, config_map_in_use,
    is_config_map_of, is_on, require, view as rendered,
};
use windlass_tidb_members::{plan::Edit, view::Strategy};

use crate::{
    child::{self, Child, Kind},
    source::{Source, key_of},
    surroundings::{Files, Surroundings, wake_beside},
    workload::{self, Workload, invalid},
};

/// A Secret of the cluster's, and the copy that the pod mounts.
pub struct SecretCopy {
    original: String,
    /// Follows the observer's name.
    suffix: &'static str,
    key_prefix: String,
}

pub trait Observer: Kind + DeserializeOwned + PartialEq + Send + Sync {
    const CONTROLLER: &'static str;
    const STATUS: &'static [&'static str];

    fn clusters(&self) -> &[ClusterRef];
    fn stored_status(&self) -> Option<&ObserverStatus>;
    fn owner(&self, served: Served) -> Result<Owner, Invalid>;
    fn copies(source: &Source) -> Vec<SecretCopy>;
}

impl Observer for TidbNgMonitoring {
    const CONTROLLER: &str = "tidb-ng-monitoring";
    const STATUS: &[&str] = &["status", "ngMonitoring"];

    fn clusters(&self) -> &[ClusterRef] {
        &self.spec.clusters
    }

    fn stored_status(&self) -> Option<&ObserverStatus> {
        Some(&self.status.as_ref()?.ng_monitoring)
    }

    fn owner(&self, served: Served) -> Result<Owner, Invalid> {
        Owner::new(
            self.metadata.clone(),
            &self.spec,
            Family::NgMonitoring(self.spec.ng_monitoring.clone().into(), served.into()),
        )
    }

    fn copies(Source { served, client_secret, .. }: &Source) -> Vec<SecretCopy> {
        Vec::from_iter(served.tls.then(|| SecretCopy {
            original: client_secret.clone(),
            suffix: "tc-client-tls",
            key_prefix: served.key_prefix(),
        }))
    }
}

impl Observer for TidbDashboard {
    const CONTROLLER: &str = "tidb-dashboard";
    const STATUS: &[&str] = &["status"];

    fn clusters(&self) -> &[ClusterRef] {
        &self.spec.clusters
    }

    fn stored_status(&self) -> Option<&ObserverStatus> {
        self.status.as_ref()
    }

    fn owner(&self, served: Served) -> Result<Owner, Invalid> {
        Owner::new(
            self.metadata.clone(),
            &self.spec,
            Family::Dashboard(self.spec.clone().into(), served.into()),
        )
    }

    fn copies(Source { served, client_secret, .. }: &Source) -> Vec<SecretCopy> {
        let cluster = served.tls.then(|| (client_secret.clone(), "tc-cluster-client-tls"));
        let sql =
            served.sql_tls.then(|| (format!("{}-tidb-client-secret", served.name), "tc-mysql-client-tls"));
        cluster
            .into_iter()
            .chain(sql)
            .map(|(original, suffix)| SecretCopy { original, suffix, key_prefix: String::new() })
            .collect()
    }
}

#[derive(PartialEq, Deserialize)]
pub struct Subject<O>(O);

impl<O: Observer> View for Subject<O> {
    type Of = O;
}

/// Returns the fields without effect.
fn validate<O: Observer>(subject: &O) -> Result<Vec<String>, Invalid> {
    require(subject.clusters().len() == 1, "spec.clusters", "must name exactly one cluster")?;
    crate::source::validate("spec.clusters", subject.clusters())?;
    Ok(Wanted::of(subject.owner(Served::default())?.names())?.unsupported())
}

pub fn check<O: Observer>(manifest: &serde_json::Value) -> Verdict {
    Verdict::on::<Subject<O>>(manifest, |subject| {
        validate(&subject.view.0).map(as_warnings).map_err(|invalid| invalid.to_string())
    })
}

pub fn start<O: Observer>(runtime: &Runtime, around: &Surroundings) {
    if !runtime.runs(O::CONTROLLER) {
        return;
    }
    let subjects = runtime.watch::<Subject<O>>().selected().start();
    let config_maps = runtime.watch().labels(&around.children).start();
    let queue = runtime.run(
        &subjects,
        Keeper { around: around.clone(), config_maps: config_maps.clone(), kind: PhantomData },
    );
    around.wake(&subjects, &queue);
    wake_beside(&config_maps, &subjects, &queue);
}

struct Keeper<O> {
    around: Surroundings,
    config_maps: Cache<rendered::ConfigMap>,
    kind: PhantomData<O>,
}

pub struct Observed<O> {
    subject: Arc<Object<Subject<O>>>,
    scene: Result<Scene, Wait>,
}

type LiveSecret = Option<Object<Child<core::Secret>>>;

struct Scene {
    owner: Owner,
    workload: Workload,
    services: Vec<Arc<Object<rendered::Service>>>,
    config_maps: Vec<Arc<Object<rendered::ConfigMap>>>,
    /// Each by name, with what it should hold.
    copies: Vec<(String, Files, LiveSecret)>,
}

impl<O: Observer> Keeper<O> {
    async fn scene(&self, subject: &Object<Subject<O>>) -> Result<Result<Scene, Wait>, ApiError> {
        let (own, around, namespace) =
            (&subject.view.0, &self.around, subject.namespace().unwrap_or_default());
        let source = validate(own)
            .map_err(invalid)
            .and_then(|_| around.cluster(key_of(&own.clusters()[0], namespace)));
        let (source, owner) = match source
            .and_then(|source| Ok((source.clone(), own.owner(source.served).map_err(invalid)?)))
        {
            Ok(both) => both,
            Err(wait) => return Ok(Err(wait)),
        };
        let mut copies = Vec::new();
        for SecretCopy { original, suffix, key_prefix } in O::copies(&source) {
            let name = format!("{}-{suffix}", subject.name());
            match around
                .certificate(Key::namespaced(&source.served.namespace, &original), &key_prefix)
                .await?
            {
                Ok(files) => copies.push((
                    name.clone(),
                    files,
                    around.reader.get(Key::namespaced(namespace, &name)).await?,
                )),
                Err(wait) => return Ok(Err(wait)),
            }
        }
        let names = owner.names();
        let set = names.set(names.family().components()[0]);
        let fingerprint =
            Wanted::of(names).ok().and_then(|wanted| Some(wanted.members().first()?.fingerprint()));
        let workload = around
            .workload(&Key::namespaced(namespace, &set), |it| {
                fingerprint.is_some_and(|wanted| it.has(wanted))
            })
            .await?;
        let config_maps = self
            .config_maps
            .in_namespace(namespace)
            .into_iter()
            .filter(|it| it.name().starts_with(&set))
            .collect();
        Ok(Ok(Scene {
            workload,
            services: around.services.in_namespace(namespace),
            config_maps,
            copies,
            owner,
        }))
    }

    fn tend(&self, subject: &Object<Subject<O>>, scene: &Scene, plan: &mut Plan) -> Result<(), Wait> {
        let Scene { owner, workload, .. } = scene;
        let (names, spec) = (owner.names(), &owner.shared.spec);
        if let Some(set) = &workload.set {
            let phase = if workload.is_rolling() { "Upgrade" } else { "Normal" };
            let status =
                ObserverStatus { synced: true, phase: phase.into(), stateful_set: Some(set.status.clone()) };
            let patch =
                Patch::new(subject).on("status").change(O::STATUS, &subject.0.stored_status(), &status);
            plan.write_together(Some(patch).filter(|patch| !patch.is_empty()));
        }
        let wanted = Wanted::of(names).map_err(invalid)?;
        let Some(member) = wanted.members().first() else { return Ok(()) };
        for (name, files, live) in &scene.copies {
            let metadata: ObjectMeta = names.child(name.clone(), names.selector(member.component()));
            plan.write_together(child::keep(
                &core::Secret { metadata, data: Some(files.clone()), ..Default::default() },
                live.as_ref(),
            ));
        }
        plan.write_together(workload.keep_reclaim_policy(&spec.pv_reclaim_policy));
        if is_on(spec.paused) {
            return Ok(());
        }
        workload.obstacle(&subject.id, &member.claims()).map_or(Ok(()), Err)?;
        let mut services = Plan::new();
        services.write_together(member.service_writes(&scene.services));
        plan.aside(services);
        self.keep_set(scene, member, plan);
        workload.trouble(&member.claims()).map_or(Ok(()), Err)
    }

    fn keep_set(&self, Scene { owner, workload, config_maps, .. }: &Scene, member: &Member, plan: &mut Plan) {
        let strategy = if member.updates_on_delete() { Strategy::OnDelete } else { Strategy::All };
        let Some(set) = workload.set.as_deref() else {
            let config = member.template(&Live { config_maps, ..Live::default() });
            let set = member.stateful_set(config.config_map.as_deref());
            plan.write_together(config.config_writes).write(workload::create(
                set,
                strategy,
                member.fingerprint(),
                self.around.advanced_sets,
            ));
            return;
        };
        let whole = workload.whole.as_ref();
        if whole.is_none() && !workload.has(member.fingerprint()) {
            return;
        }
        let config_map = config_map_in_use(set.name(), set.config_maps.iter().map(|name| &**name));
        let live = LiveSet { fingerprint: set.fingerprint.as_ref(), config_map, whole };
        let update = member.template(&Live { set: Some(live), config_maps, remembered_config_map: None });
        let strategy = if (set.strategy, strategy) == (Strategy::Partition(0), Strategy::All) {
            set.strategy
        } else {
            strategy
        };
        let edit = Edit {
            strategy,
            template: update.template.as_ref(),
            fingerprint: Some(member.fingerprint()),
            ..Edit::new(set)
        };
        plan.write_together(update.config_writes.clone()).write_together(edit.patch(owner.names(), whole));
        if update.template.is_none() && !workload.is_rolling() {
            let is_unused = |map: &&Arc<Object<rendered::ConfigMap>>| {
                is_config_map_of(set.name(), map.name())
                    && map.is_owned_by(&owner.names().owner().uid)
                    && update.config_map.as_deref() != Some(map.name())
            };
            plan.write_together(
                config_maps.iter().filter(is_unused).map(|map| Write::delete_if_unchanged(map)),
            );
        }
    }
}

impl<O: Observer> Controller for Keeper<O> {
    const NAME: &'static str = O::CONTROLLER;
    type Subject = Subject<O>;
    type Observed = Observed<O>;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, subject: Arc<Object<Subject<O>>>) -> Result<Observed<O>, ApiError> {
        Ok(Observed { scene: self.scene(&subject).await?, subject })
    }

    fn plan(&self, Observed { subject, scene }: &Observed<O>, now: Timestamp) -> Plan {
        let mut plan = Plan::new();
        if subject.0.meta().deletion_timestamp.is_none() {
            let outcome =
                scene.as_ref().map_err(Wait::clone).and_then(|scene| self.tend(subject, scene, &mut plan));
            workload::conclude(
                &mut plan,
                outcome,
                validate(&subject.view.0).unwrap_or_default(),
                now + self.around.poll_period,
            );
        }
        plan
    }

    async fn forecast(&self, subject: Arc<Object<Subject<O>>>, _: &Sketch) -> anyhow::Result<Forecast> {
        let observed = self.observe(subject.clone()).await?;
        let workloads = observed.scene.iter().map(|scene| &scene.workload);
        let forecast = workload::forecast(&self.plan(&observed, Timestamp::now()), &subject.id, workloads);
        Ok(Forecast { warnings: as_warnings(validate(&subject.view.0).unwrap_or_default()), ..forecast })
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

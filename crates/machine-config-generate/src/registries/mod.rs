//! Mirrors, and insecure, blocked and allowed registries, as one MachineConfig for each built-in pool.
//!
//! One object that is refused holds back the others, since going on without it could unblock a registry.

mod containerd;
mod crio;
pub mod order;
mod rules;
mod scope;
pub mod views;

use std::{convert::Infallible, sync::Arc};

use windlass_machine_config_protocol::openshift::CLUSTER;
use windlass_runtime::{
    ApiError, Cache, Controller, Event, Forecast, Object, Plan, Runtime, Sketch, Timestamp, Wait, Write,
};

use self::{
    rules::{Remark, Rules},
    views::{ImageRules, MirrorSet, Version},
};
use crate::{
    cluster::Cluster,
    files::Files,
    generated::{Configs, Outcome, Wanted},
    pool::{ContainerRuntime, Pool},
};

pub const NAME: &str = "registries";

pub struct Observed {
    pub pool: Arc<Object<Pool>>,
    pub sets: Vec<Arc<Object<MirrorSet>>>,
    pub image: Option<Arc<Object<ImageRules>>>,
    pub release_image: String,
    pub configs: Configs,
    pub default_runtime: ContainerRuntime,
}

pub fn plan(observed: &Observed) -> Outcome {
    work(observed).unwrap_or_else(|Remark { object, text }| {
        let (mut plan, message) =
            (Plan::new(), format!("The rules for registries stay as they were: {object}: {text}"));
        plan.rejected = true;
        plan.event(Event::warning("InvalidSpec", text).about(&object));
        plan.wait(Wait::new("RegistriesInvalid", message).on(&object));
        Outcome { plan, warnings: Vec::new() }
    })
}

fn work(
    Observed { pool, sets, image, release_image, configs, default_runtime }: &Observed,
) -> Result<Outcome, Remark> {
    let (mut rules, of_pool) = (Rules::default(), |text| Remark { object: pool.id.clone(), text });
    if pool.is_built_in() {
        sets.iter().try_for_each(|set| rules.add_set(set))?;
        image.iter().try_for_each(|it| {
            rules.add_image(&it.id, &it.spec, &it.status.internal_registry_hostname, release_image)
        })?;
    }
    let (files, remarks) = files(rules, default_runtime.or_that_of(pool).map_err(of_pool)?);

    let (name, mut outcome) = (format!("99-{}-generated-registries", pool.name()), Outcome::default());
    let write = match configs.get(&name) {
        config if !files.is_empty() || config.is_some_and(|it| it.is_upstreams()) => {
            Wanted { name: name.clone(), role: pool.name().into(), spec: files.spec() }
                .ensure(&pool.id, configs, true)
                .map_err(of_pool)?
        }
        config => config.filter(|it| it.is_owned_by(&pool.id)).map(|it| Write::delete(it)),
    };
    // These kinds have no status, so nothing shows whether upstream saw them as they are.
    let adopts = write.is_some() && configs.get(&name).is_some_and(|it| it.awaits_adoption());
    outcome.plan.write_together(write);
    if adopts {
        let note = format!(
            "{name} stays as upstream left it until a rule changes; delete it to have it generated now"
        );
        outcome.plan.event(Event::warning("Adopted", &note));
        outcome.warnings.push(note);
    }
    for Remark { object, text } in remarks {
        outcome.warnings.push(format!("{object}: {text}"));
        outcome.plan.event(Event::warning("NotApplied", text).about(&object));
    }
    Ok(outcome)
}

/// With what was asked for and is left out.
fn files(rules: Rules, runtime: ContainerRuntime) -> (Files, Vec<Remark>) {
    let (files, left_out) = match runtime {
        ContainerRuntime::Containerd => (containerd::files(&rules), containerd::left_out(&rules)),
        ContainerRuntime::Crio => (crio::files(&rules), Vec::new()),
    };
    (files, [rules.remarks, left_out].concat())
}

pub fn image_alone(image: &Object<ImageRules>, runtime: ContainerRuntime) -> Result<Files, String> {
    let mut files = alone(|rules| rules.add_image(&image.id, &image.spec, "", ""), runtime)?;
    files
        .warnings
        .extend((image.name() != CLUSTER).then(|| format!("metadata.name: only {CLUSTER} is read")));
    Ok(files)
}

pub fn set_alone(set: &Object<MirrorSet>, runtime: ContainerRuntime) -> Result<Files, String> {
    alone(|rules| rules.add_set(set), runtime)
}

fn alone(
    add: impl FnOnce(&mut Rules) -> Result<(), Remark>,
    runtime: ContainerRuntime,
) -> Result<Files, String> {
    let mut rules = Rules::default();
    add(&mut rules).map_err(|fault| fault.text)?;
    let (mut files, remarks) = files(rules, runtime);
    files.warnings.extend(remarks.into_iter().map(|it| it.text));
    Ok(files)
}

pub fn start(runtime: &Runtime, cluster: &Cluster) {
    if !runtime.runs(NAME) {
        return;
    }
    let controller = Registries {
        sets: views::mirror_kinds().map(|kind| runtime.watch().of_kind(kind).confirmed_on_takeover().start()),
        image: runtime.watch().named(CLUSTER).confirmed_on_takeover().start(),
        version: runtime.watch().named("version").optional().start(),
        cluster: cluster.clone(),
    };
    runtime.run_with(&cluster.pools, |queue| {
        controller.sets.iter().for_each(|sets| sets.wake_all(&cluster.pools, &queue));
        controller.image.wake_all(&cluster.pools, &queue);
        controller.version.wake_all(&cluster.pools, &queue);
        cluster.wake_on_change(&cluster.pools, &queue);
        controller
    });
}

struct Registries {
    sets: [Cache<MirrorSet>; 3],
    image: Cache<ImageRules>,
    version: Cache<Version>,
    cluster: Cluster,
}

impl Controller for Registries {
    const NAME: &'static str = NAME;
    type Subject = Pool;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, pool: Arc<Object<Pool>>) -> Result<Observed, ApiError> {
        let version = self.cluster.singleton(&self.version)?;
        Ok(Observed {
            pool,
            sets: self.sets.iter().map(Cache::whole).collect::<Result<Vec<_>, _>>()?.concat(),
            image: self.image.whole()?.pop(),
            release_image: version.map(|it| it.release_image().into()).unwrap_or_default(),
            configs: self.cluster.configs(),
            default_runtime: self.cluster.default_runtime,
        })
    }

    fn plan(&self, observed: &Observed, _: Timestamp) -> Plan {
        plan(observed).plan
    }

    async fn forecast(&self, pool: Arc<Object<Pool>>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        plan(&self.observe(pool.clone()).await?).foresee(&pool.id, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

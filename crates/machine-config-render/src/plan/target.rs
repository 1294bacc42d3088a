//! Which rendered config a pool should point at, and under which name.
//!
//! A name stands for one meaning for ever, as a node that has reached a name never looks at it again.

use windlass_api::machine_config::{ConfigSource, MachineConfig, PoolConfiguration};
use windlass_runtime::{Event, Kind, Object, Patch, Plan, Selector, SelectorError};

use super::Observed;
use crate::views::{Config, Pool, TARGET_RECORD, is_rendered_name, rendered_name};
use crate::{RenderError, Rendered, render};

/// Kubernetes allows 253 bytes, of which `rendered-`, a dash and the digest take 42.
const MAX_POOL_NAME: usize = 211;

pub struct Target {
    pub name: String,
    pub rendered: Rendered,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("spec.machineConfigSelector is empty; a pool may not select every MachineConfig")]
    SelectingAll,
    #[error("spec.machineConfigSelector.{0}")]
    Selector(#[from] SelectorError),
    #[error(
        "metadata.name is longer than {MAX_POOL_NAME} characters, which leaves no room to name a rendered config"
    )]
    NameTooLong,
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error("MachineConfig {0}: spec.fips cannot be turned on once a pool has been rendered")]
    FipsTurnedOn(String),
    #[error("spec.fips is true in {0} but in no selected MachineConfig, and cannot be turned off")]
    FipsTurnedOff(String),
}

impl Target {
    /// The target that the pool's inputs call for.
    pub fn choose(observed: &Observed) -> Result<Self, Failure> {
        check_pool(&observed.pool)?;
        if let Some(bad) = &observed.unreadable {
            return Err(
                RenderError::Unreadable { config: bad.id.key.to_string(), cause: bad.cause.clone() }.into()
            );
        }
        let rendered = render(observed.inputs.iter().map(|config| config.as_input()).collect())?;
        if let Some(name) = name_to_keep(observed, &rendered.digest) {
            return Ok(Self { name: name.into(), rendered });
        }
        check_fips(observed, rendered.spec.fips)?;
        Ok(Self { name: rendered_name(observed.pool.name(), &rendered.digest), rendered })
    }

    /// The present target of a pool that cannot be rendered, if it may be damaged and its sources still make it.
    pub fn recover(observed: &Observed) -> Option<Self> {
        let pool = &observed.pool;
        let present = pool.spec.configuration.as_ref()?;
        let digest = recorded_digest(pool, &present.name)?;
        if observed.rendered.get(&present.name).is_some_and(|config| config.is_unedited()) {
            return None;
        }
        let names: std::collections::HashSet<_> = present.source.iter().map(|source| &*source.name).collect();
        let sources = observed.inputs.iter().filter(|config| names.contains(config.name()));
        let rendered = render(sources.map(|config| config.as_input()).collect()).ok()?;
        (rendered.digest == digest).then(|| Self { name: present.name.clone(), rendered })
    }

    /// Returns whether that takes a write.
    pub fn point_pool_at(&self, plan: &mut Plan, pool: &Object<Pool>) -> bool {
        let Self { name, rendered } = self;
        let kind = Kind::of::<MachineConfig>();
        let source = rendered.sources.iter().map(|name| ConfigSource {
            name: name.clone(),
            api_version: Some(kind.api_version().into()),
            kind: Some(kind.name().into()),
            ..ConfigSource::default()
        });
        let wanted = PoolConfiguration { name: name.clone(), source: source.collect(), ..Default::default() };
        let present = pool.spec.configuration.as_ref();
        if present.is_some_and(|present| present.name == wanted.name && present.source == wanted.source)
            && pool.record() == Some((name, &rendered.digest))
        {
            return false;
        }

        let record = format!("{name}={}", rendered.digest);
        plan.write(Patch::new(pool).set(&["spec", "configuration"], wanted).annotate(TARGET_RECORD, record));
        if pool.target() != Some(name) {
            let message = format!("The target is now {name}, merged from {}", rendered.sources.join(", "));
            plan.event(Event::normal("RenderedConfigGenerated", message));
            if !rendered.spec.os_image_url.is_empty() {
                let message = format!("{name} sets the OS image to {}", rendered.spec.os_image_url);
                plan.event(Event::normal("OSImageURLOverridden", message));
            }
        }
        true
    }
}

pub fn check_pool(pool: &Object<Pool>) -> Result<(), Failure> {
    if pool.name().len() > MAX_POOL_NAME {
        return Err(Failure::NameTooLong);
    }
    match pool.spec.machine_config_selector.as_ref().map(Selector::try_from).transpose()? {
        Some(selector) if selector.selects_all() => Err(Failure::SelectingAll),
        _ => Ok(()),
    }
}

/// A name already in use for this meaning, such as one that upstream chose before a takeover.
fn name_to_keep<'a>(observed: &'a Observed, digest: &str) -> Option<&'a str> {
    let pool = &observed.pool;
    let present = pool.target().filter(|name| meaning(observed, name).as_deref() == Some(digest));
    // The record outlasts a tool that wipes `spec.configuration`.
    present.or(pool.record().map(|(name, _)| name).filter(|name| recorded_digest(pool, name) == Some(digest)))
}

/// What a name stood for when nodes were given it. An edited object is no evidence of that.
fn meaning(observed: &Observed, name: &str) -> Option<String> {
    match recorded_digest(&observed.pool, name) {
        Some(digest) => Some(digest.into()),
        None => observed.rendered.get(name).filter(|config| config.is_unedited())?.digest(),
    }
}

fn recorded_digest<'a>(pool: &'a Object<Pool>, name: &str) -> Option<&'a str> {
    // A pool copied from another brings that one's record along.
    let (recorded, digest) = pool.record()?;
    (recorded == name && is_rendered_name(name, pool.name())).then_some(digest)
}

fn check_fips(observed: &Observed, wanted: bool) -> Result<(), Failure> {
    let fips = |config: &Config| config.decode().is_some_and(|spec| spec.fips);
    let Some(present) = observed.pool.target().and_then(|name| observed.rendered.get(name)) else {
        return Ok(());
    };
    let is_intact = || {
        present.is_unedited()
            || meaning(observed, present.name()).is_some_and(|digest| present.digest() == Some(digest))
    };
    if fips(present) == wanted || !is_intact() {
        return Ok(());
    }
    Err(match observed.inputs.iter().find(|config| fips(config)) {
        Some(config) => Failure::FipsTurnedOn(config.name().into()),
        None => Failure::FipsTurnedOff(present.name().into()),
    })
}

//! One pass over a KubeletConfig or a ContainerRuntimeConfig.
//!
//! Its suffix and finalizers are recorded before a config is made, and a finalizer goes only after its config.

use std::{collections::BTreeSet, sync::Arc};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::{
    machine_config::{PoolCondition, TuningStatus},
    openshift_config::TlsSecurityProfile,
};
use windlass_runtime::{Event, Object, Patch, Plan, Selector, Timestamp, Wait, Write};

use super::{Host, Tuner, Tuning};
use crate::{
    generated::{Configs, Generated, Outcome, Wanted},
    pool::{ContainerRuntime, Pool},
};

const SUFFIX: &str = "machineconfiguration.openshift.io/mc-name-suffix";
/// Names are merged in byte order, in which 10 would come before 2.
const LAST_SUFFIX: u8 = 9;
/// The API server's limit. A config with a longer name goes by its owner reference.
const LONGEST_FINALIZER: usize = 63;
const CONDITIONS_KEPT: usize = 3;
const SUCCESS: &str = "Success";

pub struct Observed<T: Tuner> {
    pub subject: Arc<Object<Tuning<T>>>,
    /// The others of its kind.
    pub peers: Vec<Arc<Object<Tuning<T>>>>,
    pub pools: Vec<Arc<Object<Pool>>>,
    pub configs: Configs,
    pub default_runtime: ContainerRuntime,
    pub cluster_tls: Option<TlsSecurityProfile>,
}

pub fn selector<T: Tuner>(spec: &T::Spec) -> Result<Selector, String> {
    match T::selector(spec).map(Selector::try_from) {
        Some(Ok(selector)) if !selector.selects_all() => Ok(selector),
        Some(Err(error)) => Err(format!("spec.machineConfigPoolSelector.{error}")),
        _ => Err("spec.machineConfigPoolSelector: must name some labels of the pools to change".into()),
    }
}

pub fn plan<T: Tuner>(tuner: &T, observed: &Observed<T>, now: Timestamp) -> Outcome {
    let (subject, mut plan) = (&observed.subject, Plan::new());
    if subject.metadata.deletion_timestamp.is_some() {
        plan.write_together(observed.owned().map(Write::delete));
        plan.write_together(observed.finalizers(Patch::new(subject), BTreeSet::new()));
        return Outcome { plan, warnings: Vec::new() };
    }
    match observed.work(tuner) {
        Ok(mut outcome) => {
            let warnings = outcome.warnings.join("; ");
            let message = if warnings.is_empty() {
                SUCCESS.into()
            } else {
                format!("{SUCCESS}, with warnings: {warnings}")
            };
            // A write to the subject outdates its status's precondition, and brings the next pass.
            let is_written = outcome.plan.writes().any(|write| *write.target() == subject.id);
            if let Some(status) = report(subject, SUCCESS, message, now).filter(|_| !is_written) {
                outcome.plan.write(status);
                outcome
                    .warnings
                    .iter()
                    .for_each(|it| _ = outcome.plan.event(Event::warning("NotApplied", it)));
            }
            outcome
        }
        Err(fault) => {
            plan.write_together(report(subject, "Failure", format!("Error: {fault}"), now));
            plan.reject("InvalidSpec", &fault).wait(Wait::new("InvalidSpec", fault));
            Outcome { plan, warnings: Vec::new() }
        }
    }
}

impl<T: Tuner> Observed<T> {
    fn work(&self, tuner: &T) -> Result<Outcome, String> {
        let (subject, selector) = (&self.subject, selector::<T>(&self.subject.spec)?);
        let pools = Vec::from_iter(
            self.pools.iter().map(Arc::as_ref).filter(|it| selector.matches(&it.metadata.labels)),
        );
        if pools.is_empty() {
            return Err(format!("spec.machineConfigPoolSelector: no pool has the labels {selector}"));
        }
        let (suffix, status) = (self.suffix(&pools)?, &subject.status);
        let is_settled = status.observed_generation == Some(subject.metadata.generation)
            && status.conditions.last().is_some_and(|last| last.type_ == SUCCESS);

        let (mut names, mut writes, mut warnings) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
        for pool in pools {
            let host = Host {
                runtime: self.default_runtime.or_that_of(pool)?,
                cluster_tls: self.cluster_tls.as_ref(),
            };
            let files = tuner.generate(&subject.spec, &host)?;
            let wanted =
                Wanted { name: name::<T>(pool, suffix), role: pool.name().into(), spec: files.spec() };
            writes.extend(wanted.ensure(&subject.id, &self.configs, is_settled)?);
            warnings.extend(files.warnings.into_iter().chain(self.overruled(pool, suffix)));
            names.insert(wanted.name);
        }

        let (stale, mut plan) =
            (Vec::from_iter(self.owned().filter(|it| !names.contains(it.name()))), Plan::new());
        let text = if suffix == 0 { String::new() } else { suffix.to_string() };
        let mut record = Patch::new(subject);
        if subject.metadata.annotations.get(SUFFIX) != Some(&text) {
            record = record.annotate(SUFFIX, text);
        }
        names.extend(stale.iter().map(|config| config.name().to_owned()));
        plan.write_together(self.finalizers(record, names));
        plan.write_together(writes).write_together(stale.into_iter().map(Write::delete));
        Ok(Outcome { plan, warnings: warnings.into_iter().collect() })
    }

    fn owned(&self) -> impl Iterator<Item = &Object<Generated>> {
        self.configs.values().map(Arc::as_ref).filter(|config| config.is_owned_by(&self.subject.id))
    }

    /// Makes `configs` the finalizers of ours. `None` if the patch then does nothing.
    fn finalizers(&self, patch: Patch, configs: BTreeSet<String>) -> Option<Patch> {
        let has = &self.subject.metadata.finalizers;
        let is_ours = |name: &String| name.starts_with("99-") && name.contains(T::STEM);
        let mut wanted = Vec::from_iter(has.iter().filter(|it| !is_ours(it) || configs.contains(*it)));
        wanted.extend(configs.iter().filter(|name| !has.contains(name) && name.len() <= LONGEST_FINALIZER));
        Some(patch.change(&["metadata", "finalizers"], has, &wanted).if_unchanged())
            .filter(|it| !it.is_empty())
    }

    /// It keeps the one that it has, unless a peer's config has the name in one of the pools.
    fn suffix(&self, pools: &[&Object<Pool>]) -> Result<u8, String> {
        let holder = |suffix| pools.iter().find_map(|pool| self.holder(pool, suffix));
        // The annotation does not outlast `kubectl replace`.
        let is_own = |suffix: &u8| {
            pools.iter().any(|pool| self.owned().any(|it| it.name() == name::<T>(pool, *suffix)))
        };
        let own = recorded(&self.subject).or_else(|| (0..=LAST_SUFFIX).find(is_own));
        if let Some(own) = own.filter(|own| holder(*own).is_none()) {
            return Ok(own);
        }
        let shares_a_pool = |peer: &&Arc<Object<Tuning<T>>>| {
            selector::<T>(&peer.spec)
                .is_ok_and(|it| pools.iter().any(|pool| it.matches(&pool.metadata.labels)))
        };
        let promised = self.peers.iter().filter(shares_a_pool).filter_map(|peer| recorded(peer));
        match promised.chain((0..=LAST_SUFFIX).filter(|suffix| holder(*suffix).is_some())).max() {
            Some(LAST_SUFFIX) => Err(format!(
                "another object of its pool has the last suffix, {LAST_SUFFIX}; delete that one first"
            )),
            highest => Ok(highest.map_or(0, |highest| highest + 1)),
        }
    }

    /// The peer whose config has this suffix in the pool.
    fn holder(&self, pool: &Object<Pool>, suffix: u8) -> Option<&Arc<Object<Tuning<T>>>> {
        let config = self.configs.get(&name::<T>(pool, suffix))?;
        self.peers.iter().find(|peer| config.is_owned_by(&peer.id))
    }

    fn overruled(&self, pool: &Object<Pool>, suffix: u8) -> Option<String> {
        let later = (suffix + 1..=LAST_SUFFIX).rev().find_map(|suffix| self.holder(pool, suffix))?;
        let field = T::exclusive_field(&self.subject.spec)?;
        Some(format!("{field}: in pool {}, that of {} takes its place", pool.name(), later.id))
    }
}

fn name<T: Tuner>(pool: &Object<Pool>, suffix: u8) -> String {
    let suffix = if suffix == 0 { String::new() } else { format!("-{suffix}") };
    format!("99-{}-generated-{}{suffix}", pool.name(), T::STEM)
}

fn recorded<T: Tuner>(tuning: &Tuning<T>) -> Option<u8> {
    let text = tuning.metadata.annotations.get(SUFFIX)?;
    if text.is_empty() { Some(0) } else { text.parse().ok().filter(|suffix| *suffix <= LAST_SUFFIX) }
}

/// As upstream has it, a `Failure` has the status `False`.
fn report<T: Tuner>(
    subject: &Object<Tuning<T>>,
    type_: &str,
    message: String,
    now: Timestamp,
) -> Option<Patch> {
    let mut conditions = subject.status.conditions.clone();
    if conditions.last().is_none_or(|last| last.type_ != type_ || last.message != message) {
        let status = if type_ == SUCCESS { "True" } else { "False" }.into();
        let last_transition_time = Some(Time(now));
        conditions.push(PoolCondition {
            type_: type_.into(),
            status,
            message,
            last_transition_time,
            ..Default::default()
        });
        conditions.drain(..conditions.len().saturating_sub(CONDITIONS_KEPT));
    }
    let status = TuningStatus { observed_generation: Some(subject.metadata.generation), conditions };
    (status != subject.status).then(|| Patch::status(subject, status))
}

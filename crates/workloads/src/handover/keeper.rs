//! The loop that observes the hand-over and carries out its plan. It is also what keeps our webhooks registered.

use std::{sync::Arc, time::Duration};

use k8s_openapi::api::admissionregistration::v1::ValidatingWebhookConfiguration;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};
use windlass_runtime::{
    Cache, Kind, Patch, Reader, Readiness, Runtime, Standing, Writer,
    webhook::{accepts_connections, keep},
};

use super::{
    plan::{Observed, Ours, Plan, Side, Stage, Theirs},
    survey::Survey,
    upstream::{self, Configuration, MUTATING, OUTCOME_PREFIX, VALIDATING},
};
use crate::{admission::Registry, view::Held};

pub(crate) const UNREGISTERED: &str = "the webhooks are not registered yet";
const PASSING: Duration = Duration::from_millis(500);
/// A kind that could not be listed, and then turns out to be empty, wakes nobody.
const REFUSING: Duration = Duration::from_secs(10);

struct Keeper {
    registry: Arc<Registry>,
    always_force: bool,
    /// Mutating, then validating.
    upstream: [Cache<Configuration>; 2],
    reader: Reader,
    writer: Writer,
    readiness: Readiness,
    changed: Arc<Notify>,
    survey: Mutex<Option<Arc<Survey>>>,
    last: Mutex<Option<(Stage, Instant)>>,
}

pub(crate) fn start(runtime: &Runtime, registry: Arc<Registry>, always_force: bool, changed: Arc<Notify>) {
    let validating = runtime.watch().of_kind(Kind::of::<ValidatingWebhookConfiguration>());
    let upstream = [runtime.watch().named(MUTATING).start(), validating.named(VALIDATING).start()];
    upstream.iter().for_each(|cache| cache.notify(&changed));
    let (reader, writer, readiness) = (runtime.reader(), runtime.writer(), runtime.readiness());
    writer.consent_to_upstream_locks(false);
    readiness.hold(UNREGISTERED);
    let (survey, last) = Default::default();
    let keeper =
        Keeper { registry, always_force, upstream, reader, writer, readiness, changed, survey, last };
    runtime.spawn(async move {
        keeper.registry.registrar.synced().await;
        futures::future::join_all(keeper.upstream.iter().map(Cache::synced)).await;
        tokio::join!(
            keeper.follow_standing(),
            keep("the webhooks registered", &keeper.changed, || keeper.pass())
        );
    });
}

impl Keeper {
    async fn follow_standing(&self) {
        loop {
            let standing = self.writer.standing();
            self.changed.notify_one();
            self.writer.standing_changed(standing).await;
        }
    }

    fn theirs(&self) -> Vec<Held<Configuration>> {
        self.upstream.iter().flat_map(Cache::all).collect()
    }

    async fn pass(&self) -> anyhow::Result<Option<Duration>> {
        let mut observed = self.glance();
        // For good: a configuration that someone deletes must not take every replica out of the Service.
        if observed.is_ready() {
            self.readiness.lift(UNREGISTERED);
        }
        if self.writer.standing() == Standing::Standby {
            return Ok(None);
        }
        self.inquire(&mut observed).await;
        let stage = observed.stage();
        let plan = observed.plan(&stage);
        let applied = self.apply(&plan).await;
        // After the attempt, so that no controller makes a pod before the entries for it exist.
        self.writer.consent_to_upstream_locks(plan.wants_lease);
        let linger = applied?;
        self.report(&observed, &stage).await?;
        let again = match stage {
            Stage::Refusing(_) => Some(REFUSING),
            _ => stage.is_passing().then_some(PASSING),
        };
        Ok(linger.into_iter().chain(again).min())
    }

    /// What the caches alone tell.
    fn glance(&self) -> Observed {
        let (theirs, registrar) = (self.theirs(), &self.registry.registrar);
        Observed {
            upstream_exists: !theirs.is_empty(),
            is_taken: theirs.iter().any(|theirs| theirs.is_taken()),
            holds_conversions: registrar.holds_conversions(),
            request: theirs.iter().find_map(|theirs| theirs.request()),
            always_force: self.always_force,
            leads: self.writer.leads(),
            claims: registrar.claims(&self.registry.controllers),
            last: self.last.lock().as_ref().map(|(stage, since)| (stage.clone(), since.elapsed())),
            ..Observed::default()
        }
    }

    async fn inquire(&self, observed: &mut Observed) {
        let open = || Arc::new(Survey::open(&self.reader, &self.registry.controllers, &self.changed));
        let earlier = self.survey.lock().take();
        if observed.needs_survey() {
            let survey = earlier.unwrap_or_else(open);
            observed.obstacles = survey.obstacles().await;
            *self.survey.lock() = Some(survey);
        }
        let endpoint = match observed.receiver() {
            None => return,
            Some(Side::Ours) => Some(self.registry.registrar.endpoint().clone()),
            Some(Side::Upstream) => self.theirs().iter().find_map(|theirs| theirs.endpoint()),
        };
        observed.unreachable = match endpoint {
            Some(endpoint) => accepts_connections(&endpoint).await.err(),
            None => Some("its configurations had no entry; apply its manifests again".into()),
        };
    }

    async fn apply(&self, plan: &Plan) -> anyhow::Result<Option<Duration>> {
        let Registry { registrar, controllers, .. } = &*self.registry;
        // First, as listing SidecarSets may need it. A CRD that cannot be patched must not keep the entries stale.
        let converted = registrar.set_conversions(plan.conversion).await;
        let linger = match plan.ours {
            Ours::Register => self.registry.register().await?,
            Ours::Announce => registrar.announce(controllers).await.map(|()| None)?,
            Ours::Withdraw => registrar.withdraw(controllers).await.map(|()| None)?,
        };
        converted?;
        for theirs in self.theirs() {
            let patch = match plan.theirs {
                Theirs::Leave => None,
                Theirs::Empty => upstream::empty(&theirs),
                Theirs::Restore => upstream::restore(&theirs)?,
            };
            if let Some(patch) = patch {
                registrar.write(patch.into()).await?;
            }
        }
        Ok(linger)
    }

    async fn report(&self, observed: &Observed, stage: &Stage) -> anyhow::Result<()> {
        let outcome = stage.outcome();
        if observed.last.as_ref().is_none_or(|(last, _)| last != stage) {
            *self.last.lock() = Some((stage.clone(), Instant::now()));
            match stage {
                Stage::Alone => tracing::info!("registered the webhooks"),
                Stage::Taken => tracing::info!("took over kruise-manager's webhooks"),
                Stage::GivenBack => {
                    tracing::info!("gave back kruise-manager's webhooks; idle until `take-over`")
                }
                Stage::Beside | Stage::Overlapping(_) | Stage::Returning => {
                    tracing::info!("hand-over: {outcome}")
                }
                _ => tracing::warn!("hand-over: {outcome}"),
            }
        }
        let Registry { registrar, controllers, .. } = &*self.registry;
        let key = format!("{OUTCOME_PREFIX}{}", registrar.name(controllers.first().unwrap_or(&"")));
        // Only as the answer to the request that this pass saw.
        if let Some(theirs) = self.upstream[0].get(MUTATING)
            && observed.request.is_some()
            && theirs.request() == observed.request
            && theirs.annotation(&key) != Some(&outcome)
        {
            registrar.write(Patch::new(&theirs).if_unchanged().annotate(&key, outcome).into()).await?;
        }
        Ok(())
    }
}

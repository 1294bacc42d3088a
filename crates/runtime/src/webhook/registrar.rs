//! Keeps an install's webhook configurations, one of each kind for each controller, and its CRDs' conversion.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Context;
use http::StatusCode;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

use super::{
    Credentials, Custody, Endpoint, Entry, Owner, Registration,
    configuration::{self, Common, Configuration},
    conversion::{self, Crd, WholeVersions},
};
use crate::{Cache, Kind, Object, ObjectRef, Reader, Runtime, Write, Writer};

/// How long an unwanted entry stays. It may be for an object that is being admitted, and is not stored yet.
const LINGER: Duration = Duration::from_secs(30);
/// An API server learns of a new entry through a watch, and nothing tells when it has.
const PROPAGATION: Duration = Duration::from_millis(50);
const APPEND_TRIES: u32 = 10;

/// A controller for which some install has a configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub controller: String,
    pub is_ours: bool,
    /// Its entries are not registered yet.
    pub is_pending: bool,
}

pub struct Registrar {
    prefix: String,
    endpoint: Endpoint,
    credentials: Credentials,
    owner: Owner,
    /// Mutating, then validating.
    stages: [(Kind, Cache<Configuration>); 2],
    crds: Vec<Cache<Crd>>,
    reader: Reader,
    writer: Writer,
    unwanted_since: Mutex<HashMap<String, Instant>>,
    appending: tokio::sync::Mutex<()>,
}

fn by_stage(registration: &Registration) -> [&[Entry]; 2] {
    [&registration.mutating, &registration.validating]
}

impl Registrar {
    /// `changed` is notified when a configuration or one of the `crds` changes.
    pub fn new(
        runtime: &Runtime,
        prefix: String,
        endpoint: Endpoint,
        credentials: Credentials,
        owner: Owner,
        crds: &[String],
        changed: &Arc<Notify>,
    ) -> anyhow::Result<Self> {
        let labelled = configuration::CONTROLLER.parse()?;
        let kinds =
            [Kind::of::<MutatingWebhookConfiguration>(), Kind::of::<ValidatingWebhookConfiguration>()];
        let stages =
            kinds.map(|kind| (kind.clone(), runtime.watch().of_kind(kind).labels(&labelled).start()));
        let crds: Vec<Cache<Crd>> = crds.iter().map(|name| runtime.watch().named(name).start()).collect();
        stages.iter().for_each(|(_, cache)| cache.notify(changed));
        crds.iter().for_each(|cache| cache.notify(changed));
        let (reader, writer) = (runtime.reader(), runtime.writer());
        let (unwanted_since, appending) = Default::default();
        Ok(Self {
            prefix,
            endpoint,
            credentials,
            owner,
            stages,
            crds,
            reader,
            writer,
            unwanted_since,
            appending,
        })
    }

    /// Waits for a certificate, and for its own caches only.
    pub async fn synced(&self) {
        self.credentials.loaded().await;
        futures::future::join_all(self.stages.iter().map(|(_, cache)| cache.synced())).await;
        futures::future::join_all(self.crds.iter().map(Cache::synced)).await;
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn name(&self, controller: &str) -> String {
        format!("{}-{controller}", self.prefix)
    }

    fn all(&self) -> impl Iterator<Item = Arc<Object<Configuration>>> {
        self.stages.iter().flat_map(|(_, cache)| cache.all())
    }

    fn is_ours(&self, held: &Object<Configuration>, controllers: &[&str]) -> bool {
        held.is_served_by(&self.endpoint) || controllers.iter().any(|name| self.name(name) == held.name())
    }

    /// Those of every install. This one runs `controllers`.
    pub fn claims(&self, controllers: &[&str]) -> Vec<Claim> {
        let claim = |held: Arc<Object<Configuration>>| Claim {
            controller: held.controller().into(),
            is_ours: self.is_ours(&held, controllers),
            is_pending: held.is_pending(),
        };
        self.all().map(claim).collect()
    }

    /// Makes the configurations hold these entries. Returns when a lingering one is due to go.
    pub async fn register(&self, wanted: &[Registration]) -> anyhow::Result<Option<Duration>> {
        self.write_all(wanted, false).await
    }

    /// Makes the configurations empty and pending.
    pub async fn announce(&self, controllers: &[&'static str]) -> anyhow::Result<()> {
        let empty =
            controllers.iter().map(|controller| Registration { controller, ..Registration::default() });
        self.write_all(&Vec::from_iter(empty), true).await.map(drop)
    }

    pub async fn withdraw(&self, controllers: &[&str]) -> anyhow::Result<()> {
        for held in self.all().filter(|held| self.is_ours(held, controllers)) {
            self.write(Write::delete(&held)).await?;
            self.writer.refresh(&held.id).await?;
        }
        Ok(())
    }

    async fn write_all(&self, wanted: &[Registration], pending: bool) -> anyhow::Result<Option<Duration>> {
        let bundle = self.credentials.bundle().context("there is no certificate yet")?;
        let common =
            Common { endpoint: &self.endpoint, bundle: &bundle, owners: self.owner.references().await? };
        let (now, known) = (Instant::now(), self.unwanted_since.lock().clone());
        let (mut writes, mut lingering) = (Vec::new(), HashMap::new());
        for registration in wanted {
            let name = self.name(registration.controller);
            for ((kind, cache), entries) in self.stages.iter().zip(by_stage(registration)) {
                let existing = cache.get(&*name);
                let held = existing.as_ref().map_or(&[][..], |existing| &existing.webhooks);
                let linger = |entry: &str| {
                    let since = known.get(entry).copied().unwrap_or(now);
                    lingering.insert(entry.to_owned(), since);
                    now < since + LINGER
                };
                let webhooks = (!pending).then(|| common.webhooks(entries, held, linger));
                let target = ObjectRef { kind: kind.clone(), key: (&*name).into(), uid: "".into() };
                writes.extend(common.write(
                    target,
                    registration.controller,
                    existing.as_deref(),
                    webhooks.as_deref(),
                ));
            }
        }
        let is_wanted = |name: &str| wanted.iter().any(|wanted| self.name(wanted.controller) == name);
        let left_over =
            self.all().filter(|held| held.is_served_by(&self.endpoint) && !is_wanted(held.name()));
        writes.extend(left_over.map(|held| Write::delete(&held)));
        let next = lingering.values().map(|since| *since + LINGER).filter(|due| *due > now).min();
        *self.unwanted_since.lock() = lingering;
        // One that the server refuses must not keep the others out of date.
        let outcomes = futures::future::join_all(writes.into_iter().map(|write| self.write(write))).await;
        outcomes.into_iter().collect::<anyhow::Result<()>>()?;
        Ok(next.map(|due| due - now))
    }

    /// Adds those of the entries that are missing, from any replica. It adds none before they are registered.
    pub async fn append(&self, wanted: &Registration) -> anyhow::Result<()> {
        let bundle = self.credentials.bundle().context("there is no certificate yet")?;
        let (name, turn, mut grew) = (self.name(wanted.controller), self.appending.lock().await, false);
        for ((_, cache), entries) in self.stages.iter().zip(by_stage(wanted)) {
            let rendered = || entries.iter().map(|entry| entry.render(&self.endpoint, &bundle)).collect();
            let mut tries = 0;
            while let Some(patch) =
                cache.get(&*name).and_then(|held| configuration::append(&held, rendered()))
            {
                let target = patch.target.clone();
                (tries, grew) = (tries + 1, true);
                match self.writer.write(patch).await {
                    Ok(()) => break,
                    Err(error) if error.is(StatusCode::CONFLICT) && tries < APPEND_TRIES => {
                        self.writer.refresh(&target).await?;
                    }
                    Err(error) => return Err(error).with_context(|| format!("cannot patch {target}")),
                }
            }
        }
        drop(turn);
        if grew {
            tokio::time::sleep(PROPAGATION).await;
        }
        Ok(())
    }

    /// Whether some CRD's conversion is still to be [returned](Custody::Returned).
    pub fn holds_conversions(&self) -> bool {
        self.crds.iter().flat_map(Cache::all).any(|crd| crd.is_taken())
    }

    pub async fn set_conversions(&self, custody: Custody) -> anyhow::Result<()> {
        let bundle = self.credentials.bundle().context("there is no certificate yet")?;
        let ours = self.endpoint.client_config(conversion::PATH, &bundle);
        for crd in Vec::from_iter(self.crds.iter().flat_map(Cache::all)) {
            let mut versions = Vec::new();
            if crd.needs_other_versions(custody) {
                let Some(whole) = self.reader.get::<WholeVersions>(crd.key()).await? else { continue };
                versions = whole.view.spec.versions;
            }
            if let Some(patch) = conversion::change(&crd, versions, &ours, custody) {
                self.write(patch.into()).await?;
            }
        }
        Ok(())
    }

    /// As the elected replica. After a failure the caches show the object as it is.
    pub async fn write(&self, write: Write) -> anyhow::Result<()> {
        let (verb, target) = (write.verb(), write.target().clone());
        let outcome = self.writer.write_if_elected(write).await;
        if outcome.is_err() {
            _ = self.writer.refresh(&target).await;
        }
        outcome.with_context(|| format!("cannot {verb} {target}"))
    }
}

//! Runs programs for their forecasts alone.
//!
//! A program starts as it always does, but its caches are filled once, from a [`Sketch`], and no pass is made.
//! Supposing a change then wakes the subjects that the real change would. Nothing here can write to the cluster.

use std::{ffi::OsString, sync::Arc};

use anyhow::Context;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use futures::{FutureExt, future::BoxFuture};
use kube::api::{Patch, PatchParams, PostParams};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    Action, ApiError, Cache, Controller, Forecast, Key, Lock, ObjectRef, Program, Queue, Reader, Readiness,
    Runtime, Selector, Sketch,
    apply::Applier,
    cache::{Layers, MADE_UP},
    client::Client,
    election::Gate,
    flags::Flags,
};

pub struct Preview {
    live: Reader,
    sketch: Sketch,
}

/// A write as kubectl would send it.
pub enum Submission<'a> {
    Create(&'a Value),
    Merge(&'a Value),
    /// Only Kubernetes' own kinds take it.
    Strategic(&'a Value),
    /// Server-side, with conflicts forced.
    Apply {
        manager: &'a str,
        object: &'a Value,
    },
}

/// A program that has been started in a preview.
pub struct Understudy {
    controllers: Vec<Box<dyn Forecaster>>,
    sketch: Sketch,
}

impl Preview {
    pub fn connect(config: kube::Config) -> anyhow::Result<Self> {
        _ = crate::certificates::provider().install_default();
        let (client, layers) = (Client::harmless(config)?, Arc::<Layers>::default());
        let reader = |client| Reader::new(client, &[], Selector::default());
        let sketch = Sketch { reader: reader(client.reading_through(layers.clone())), layers };
        Ok(Self { live: reader(client), sketch })
    }

    /// Reads and watches the cluster as it is.
    pub fn live(&self) -> &Reader {
        &self.live
    }

    pub fn sketch(&self) -> &Sketch {
        &self.sketch
    }

    /// The object as the server would store it. As kubectl does, it has unknown fields refused.
    pub async fn dry_run(&self, id: &ObjectRef, submission: Submission<'_>) -> Result<Value, ApiError> {
        let (collection, name) = (id.kind.collection(id.key.namespace.as_deref()), &*id.key.name);
        let post = PostParams { dry_run: true, ..PostParams::default() };
        let mut request = match submission {
            Submission::Create(object) => collection.create(&post, serde_json::to_vec(object)?),
            Submission::Merge(patch) => {
                collection.patch(name, &PatchParams::default().dry_run(), &Patch::Merge(patch))
            }
            Submission::Strategic(patch) => {
                collection.patch(name, &PatchParams::default().dry_run(), &Patch::Strategic(patch))
            }
            Submission::Apply { manager, object } => {
                collection.patch(name, &PatchParams::apply(manager).force().dry_run(), &Patch::Apply(object))
            }
        }?;
        let strict = format!("{}&fieldValidation=Strict", request.uri()).parse::<http::Uri>();
        *request.uri_mut() =
            strict.map_err(|error| kube::core::request::Error::BuildRequest(error.into()))?;
        Ok(serde_json::from_slice(&self.live.client.send_patiently(request, || true).await?)?)
    }

    /// Starts a program with these flags, and fills its caches.
    pub async fn start<P: Program>(&self, flags: &[String]) -> anyhow::Result<Understudy> {
        let matches = parse::<P>(flags)?;
        let (flags, client) = (Flags::from_arg_matches(&matches)?, self.sketch.reader.client.clone());
        let reader = Reader::new(client.clone(), &flags.namespace, flags.selector.clone());
        let applier = Applier::new::<P>(String::new(), reader.clone(), client, Gate::new(1, 0), true);
        let mut runtime = Runtime::new::<P>(applier, &flags, Readiness::new())?;
        runtime.forecasters = Some(Mutex::default());
        P::from_arg_matches(&matches)?.start(&runtime)?;
        reader.all_synced().await;
        if let Some((kind, error)) = self.sketch.layers.failure.lock().take() {
            return Err(error).with_context(|| format!("cannot list {}", kind.resource()));
        }
        let controllers = runtime.forecasters.unwrap_or_default().into_inner();
        Ok(Understudy { controllers, sketch: self.sketch.clone() })
    }

    /// The locks of the operator that a program replaces, where they are by default.
    pub fn upstream_locks<P: Program>() -> anyhow::Result<Vec<Lock>> {
        Ok(P::from_arg_matches(&parse::<P>(&[])?)?.upstream_locks())
    }
}

/// The environment is the user's own here, and not the program's.
fn parse<P: Program>(flags: &[String]) -> anyhow::Result<ArgMatches> {
    let command = Flags::augment_args(P::augment_args(Command::new(P::NAME))).mut_args(|arg| arg.env(None));
    let words = [P::NAME].into_iter().chain(flags.iter().map(String::as_str)).map(OsString::from);
    P::UPSTREAM_FLAGS.parse(command, words).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        anyhow::anyhow!("the flags for {}: {cause}", P::NAME)
    })
}

impl Understudy {
    /// For the subjects that have been woken by what the sketch supposes.
    pub async fn forecast_woken(&self) -> anyhow::Result<Vec<(ObjectRef, Forecast)>> {
        self.forecast(|controller| controller.woken()).await
    }

    pub async fn forecast_all(&self) -> anyhow::Result<Vec<(ObjectRef, Forecast)>> {
        self.forecast(|controller| controller.all()).await
    }

    async fn forecast(
        &self,
        choose: fn(&dyn Forecaster) -> Vec<Key>,
    ) -> anyhow::Result<Vec<(ObjectRef, Forecast)>> {
        // Chosen first, since a forecast may suppose more.
        let chosen = Vec::from_iter(self.controllers.iter().map(|it| (it, choose(&**it))));
        let mut forecasts = Vec::new();
        for (controller, keys) in chosen {
            for key in keys {
                forecasts.extend(controller.forecast(key, &self.sketch).await?);
            }
        }
        Ok(forecasts)
    }
}

type Foreseen = anyhow::Result<Option<(ObjectRef, Forecast)>>;

/// A controller with its type erased.
pub(crate) trait Forecaster: Send + Sync {
    fn woken(&self) -> Vec<Key>;
    fn all(&self) -> Vec<Key>;
    fn forecast<'a>(&'a self, key: Key, sketch: &'a Sketch) -> BoxFuture<'a, Foreseen>;
}

pub(crate) struct Idle<C: Controller> {
    pub controller: C,
    pub subjects: Cache<C::Subject>,
    pub queue: Queue,
}

impl<C: Controller> Forecaster for Idle<C> {
    fn woken(&self) -> Vec<Key> {
        self.queue.waiting()
    }

    fn all(&self) -> Vec<Key> {
        self.subjects.keys(C::concerns)
    }

    fn forecast<'a>(&'a self, key: Key, sketch: &'a Sketch) -> BoxFuture<'a, Foreseen> {
        let forecast = async move {
            Ok(match self.subjects.lookup(&key) {
                Some(Ok(subject)) if subject.selected => {
                    let id = subject.id.clone();
                    let forecast = self.controller.forecast(subject, sketch).await;
                    let mut forecast = forecast.with_context(|| id.to_string())?;
                    // An object that an earlier forecast made up has no name that means anything.
                    forecast
                        .effects
                        .retain(|it| it.action != Action::Update || !it.target.uid.starts_with(MADE_UP));
                    Some((id, forecast))
                }
                Some(Err(bad)) if bad.bare.selected => Some((bad.id.clone(), Forecast::refused(&bad.cause))),
                _ => None,
            })
        };
        forecast.boxed()
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;

    use super::*;
    use crate::Write;

    #[tokio::test]
    async fn a_preview_sends_no_write() {
        let preview = Preview::connect(kube::Config::new("http://127.0.0.1:1".parse().unwrap())).unwrap();
        let write = Write::create_raw::<ConfigMap>(Key::namespaced("a", "b"), "{}".into());

        for reader in [preview.live(), preview.sketch().reader()] {
            assert!(matches!(reader.client.send(write.to_request().unwrap()).await, Err(ApiError::Fenced)));
            assert!(matches!(reader.rehearse(&write).await, Err(ApiError::NoAnswer(_))));
        }
    }
}

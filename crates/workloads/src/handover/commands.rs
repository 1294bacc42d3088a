//! `take-over` and `give-back`: they leave a request for the running controllers, and wait for their answers.

use std::{collections::BTreeMap, path::PathBuf, pin::pin, process::ExitCode, time::Duration};

use anyhow::{Context, bail};
use clap::Parser;
use futures::StreamExt;
use k8s_openapi::api::admissionregistration::v1::MutatingWebhookConfiguration;
use kube::{
    Api, ResourceExt,
    api::Patch,
    runtime::{WatchStreamExt, watcher::watch_object},
};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use windlass_runtime::{connect, main_without_controllers, parse_duration};

use super::{
    plan::{DONE, REFUSED},
    upstream::{MUTATING, OUTCOME_PREFIX, REQUEST, Request},
};

/// Where installs share the kinds, one refuses until the others have answered.
const SECOND_THOUGHTS: Duration = Duration::from_secs(2);

#[derive(Parser)]
#[command(name = "windlass-workloads")]
struct Command {
    #[command(subcommand)]
    verb: Verb,
    /// The kubeconfig file. By default $KUBECONFIG, ~/.kube/config, or the pod's service account
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// How long to wait. The request stands afterwards
    #[arg(long, global = true, default_value = "2m", value_parser = parse_duration, value_name = "TIME")]
    timeout: Duration,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Have the running controller take over kruise-manager's webhooks, so that that can be stopped
    TakeOver {
        /// Even though kinds that no Windlass install serves are in use
        #[arg(long)]
        force: bool,
    },
    /// Have it give back the webhooks and the Lease, once kruise-manager answers
    GiveBack,
}

/// `None` if the command line is for the controller.
pub fn main() -> Option<ExitCode> {
    std::env::args_os().find(|word| word == "take-over" || word == "give-back")?;
    Some(main_without_controllers(crate::NAME, 0, Command::parse().run()))
}

type Configurations = Api<MutatingWebhookConfiguration>;

impl Command {
    async fn run(self) -> anyhow::Result<()> {
        let api = Configurations::all(connect(self.kubeconfig.as_deref(), crate::NAME).await?);
        let (request, success) = match self.verb {
            Verb::TakeOver { force } => (
                if force { Request::Force } else { Request::Take },
                "Windlass serves the webhooks. Stop kruise-manager, and its controllers follow.",
            ),
            Verb::GiveBack => (
                Request::GiveBack,
                "kruise-manager serves the webhooks, and gets its Lease when that expires.",
            ),
        };
        let before = ask(&api, Some(request.as_str())).await?;
        if let Some(refusal) = answer(&api, Instant::now() + self.timeout).await? {
            // Left standing, it would take effect whenever the last obstacle goes.
            ask(&api, before.as_deref().filter(|before| *before == Request::GiveBack.as_str())).await?;
            bail!("{refusal}. Delete them, or pass --force to leave them without a controller");
        }
        println!("{success}");
        Ok(())
    }
}

fn outcomes(theirs: &MutatingWebhookConfiguration) -> BTreeMap<String, String> {
    let annotations = theirs.annotations().iter().filter(|(key, _)| key.starts_with(OUTCOME_PREFIX));
    annotations.map(|(key, outcome)| (key.clone(), outcome.clone())).collect()
}

/// Replaces the request, drops the answers to the last one, and returns that.
async fn ask(api: &Configurations, request: Option<&str>) -> anyhow::Result<Option<String>> {
    loop {
        let theirs = api.get_opt(MUTATING).await?;
        let theirs = theirs.with_context(|| format!("there is no {MUTATING}, so nothing to hand over"))?;
        let mut annotations = Value::from_iter(outcomes(&theirs).into_keys().map(|key| (key, Value::Null)));
        annotations[REQUEST] = json!(request);
        let patch =
            json!({"metadata": {"resourceVersion": theirs.resource_version(), "annotations": annotations}});
        match api.patch(MUTATING, &Default::default(), &Patch::Merge(patch)).await {
            Err(kube::Error::Api(status)) if status.is_conflict() => {}
            patched => return Ok(patched.map(|_| theirs.annotations().get(REQUEST).cloned())?),
        }
    }
}

/// Waits until every install that answers is done, or one has refused. Returns the refusal.
async fn answer(api: &Configurations, deadline: Instant) -> anyhow::Result<Option<String>> {
    let mut changes = pin!(watch_object(api.clone(), MUTATING).default_backoff());
    let (mut known, mut refusal) = (BTreeMap::new(), None);
    loop {
        let until = if refusal.is_some() { deadline.min(Instant::now() + SECOND_THOUGHTS) } else { deadline };
        let now = match timeout_at(until, changes.next()).await {
            Ok(Some(Ok(Some(theirs)))) => outcomes(&theirs),
            Ok(Some(Err(error))) => {
                tracing::warn!(%error, "cannot watch {MUTATING}");
                continue;
            }
            Ok(_) => bail!("{MUTATING} was deleted"),
            Err(_) if refusal.is_some() => return Ok(refusal),
            Err(_) if known.is_empty() => {
                bail!("no windlass-workloads with webhooks has answered; the request stands")
            }
            Err(_) => bail!("not done in time; the request stands"),
        };
        for (key, outcome) in now.iter().filter(|(key, outcome)| known.get(*key) != Some(*outcome)) {
            println!("{}: {outcome}", key.trim_start_matches(OUTCOME_PREFIX));
        }
        if !now.is_empty() && now.values().all(|outcome| outcome == DONE) {
            return Ok(None);
        }
        refusal = now.values().find(|outcome| outcome.starts_with(REFUSED)).cloned();
        known = now;
    }
}

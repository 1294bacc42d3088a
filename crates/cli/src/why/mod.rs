//! `windlass why`: follows the waits that controllers store, from object to object, and then asks Kubernetes' own.

pub mod advice;
mod builtin;
mod pod;
mod served;

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use serde::Serialize;
use serde_json::Value;
use windlass_runtime::{Kind, ObjectRef, Timestamp, Wait};

use crate::{
    cli::Exit,
    cluster::{Cluster, is_denied, kind_of, locate},
    json::{self, Metadata, Name, group_of},
    product::Product,
    screen::{self, Format, Report, Screen, Tone},
};

const EXIT_CODES: &str = "Exit codes: 0 it waits for nothing, 1 it waits or has failed, 2 an error";
const BUILT_IN: [&str; 4] = ["v1", "apps/v1", "batch/v1", "policy/v1"];
const LONGEST_CHAIN: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub struct Args {
    /// As for kubectl: mcp/worker, node/a, tc/db, cloneset/web
    #[arg(value_name = "KIND/NAME")]
    object: String,
    #[arg(hide = true)]
    name: Option<String>,
}

/// What one object has to say.
#[derive(Default, Serialize)]
struct Cause {
    reason: String,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<Timestamp>,
    /// What would end it, if nothing further down says better.
    #[serde(skip)]
    advice: Option<String>,
    #[serde(skip)]
    next: Option<ObjectRef>,
}

impl Cause {
    fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into(), ..Self::default() }
    }

    fn since(self, time: &Value) -> Self {
        Self { since: json::time(time), ..self }
    }

    fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    fn then(self, next: ObjectRef) -> Self {
        Self { next: Some(next), ..self }
    }

    async fn of_wait(wait: Wait, subject: &ObjectRef, cluster: &Cluster) -> anyhow::Result<Self> {
        let mut next = None;
        if let Some(on) = &wait.on {
            let kind = cluster.find_kind(&on.api_version, &on.kind).await?;
            next = kind
                .and_then(|kind| locate(kind, on.namespace.as_deref().unwrap_or_default(), &on.name).ok());
        }
        let advice = Some(advice::for_wait(&wait, subject));
        Ok(Self { reason: wait.reason, message: wait.message, since: wait.since, advice, next })
    }
}

#[derive(Serialize)]
struct Link {
    #[serde(flatten)]
    object: Name,
    #[serde(flatten)]
    cause: Cause,
}

#[derive(Serialize)]
struct Explanation {
    #[serde(flatten)]
    subject: Name,
    /// From the subject to the root of the matter.
    chain: Vec<Link>,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
    notes: Vec<String>,
}

pub async fn run(
    args: Args,
    cluster: impl Future<Output = anyhow::Result<Cluster>>,
    format: Option<Format>,
) -> anyhow::Result<Exit> {
    let parts = args.name.as_deref().map(|name| (&*args.object, name)).or(args.object.split_once('/'));
    let (kind, name) =
        parts.context("name the object as KIND/NAME, such as mcp/worker; `windlass status` lists them")?;
    let cluster = &cluster.await?;
    let explanation = explain(find(cluster, kind, name).await?, cluster).await?;
    explanation.show(format)?;
    Ok(if explanation.chain.is_empty() { Exit::Nothing } else { Exit::Found })
}

/// Kubernetes and OpenKruise both have a `statefulset`, so it is the first of the kinds that has such an object.
async fn find(cluster: &Cluster, kind: &str, name: &str) -> anyhow::Result<ObjectRef> {
    let kind = kind.to_lowercase();
    let (word, group) = kind.split_once('.').map_or((&*kind, None), |(word, group)| (word, Some(group)));
    let ours = BTreeSet::from_iter(Product::all_kinds().map(Kind::api_version));
    let versions =
        BUILT_IN.into_iter().chain(ours).filter(|it| group.is_none_or(|group| group.ends_with(group_of(it))));
    let mut candidates = Vec::new();
    for version in versions {
        let resources = cluster.resources(version).await?;
        let named = resources.iter().filter(|it| {
            it.name == word
                || it.kind.to_lowercase() == word
                || it.short_names.iter().flatten().any(|it| it == word)
        });
        for resource in named.filter(|_| group.is_none() || version.contains('/')) {
            let id = locate(kind_of(version, resource), &cluster.namespace, name)?;
            if cluster.get(&id).await?.is_some() {
                return Ok(id);
            }
            candidates.push(id);
        }
    }
    let Some(id) = candidates.pop() else {
        bail!("the cluster serves no kind {kind:?} of Windlass's; is its chart installed?")
    };
    let elsewhere = cluster.watch::<Metadata>(&id.kind, None).named(name).list().await.unwrap_or_default();
    match elsewhere.first().and_then(|it| it.namespace()) {
        Some(namespace) => bail!("there is no {id}; did you mean -n {namespace}?"),
        None => bail!("there is no {id}"),
    }
}

async fn explain(subject: ObjectRef, cluster: &Cluster) -> anyhow::Result<Explanation> {
    let (mut chain, mut notes, mut advice) = (Vec::<Link>::new(), Vec::new(), None);
    let mut next = Some(subject.clone());
    while let Some(id) = next.take().filter(|_| chain.len() < LONGEST_CHAIN) {
        let object = Name::from(&id);
        if chain.iter().any(|link| link.object == object) {
            break;
        }
        let mut cause = match cause_of(&id, cluster).await {
            Ok(Some(cause)) => cause,
            Ok(None) => break,
            Err(error) if is_denied(&error) && !chain.is_empty() => {
                notes.push(format!("The trail ends here: {error:#}"));
                break;
            }
            Err(error) => return Err(error),
        };
        (next, advice) = (cause.next.take(), cause.advice.take().or(advice));
        chain.push(Link { object, cause });
    }
    // What a controller stored says nothing of the present once it has stopped.
    notes.extend(served::silent_controller(&subject, cluster).await?);
    Ok(Explanation { subject: Name::from(&subject), chain, advice, notes })
}

async fn cause_of(id: &ObjectRef, cluster: &Cluster) -> anyhow::Result<Option<Cause>> {
    // A Secret's data is never read.
    let object = match id.kind.name() {
        "Secret" => {
            let found =
                cluster.watch::<Metadata>(&id.kind, id.key.namespace.as_deref()).named(&id.key.name).list();
            found.await.with_context(|| format!("cannot look for {id}"))?.first().map(|it| it.0.clone())
        }
        _ => cluster.get(id).await?,
    };
    let Some(object) = object else { return Ok(builtin::absence(id)) };
    if let Some(failure) = served::failure(id, &object) {
        return Ok(Some(failure));
    }
    match json::wait(&object) {
        Some(wait) => {
            let mut cause = Cause::of_wait(wait, id, cluster).await?;
            if cause.next.is_none() && advice::may_be_a_pods_fault(&cause.reason) {
                cause.next = builtin::troubled_pod(id, &object, cluster).await?;
            }
            Ok(Some(cause))
        }
        None if id.kind.name() == "Pod" => pod::cause(id, &object, cluster).await,
        None => match served::unobserved(id, &object) {
            None => Ok(builtin::cause(id, &object, cluster).await?.or_else(|| served::unready(id, &object))),
            cause => Ok(cause),
        },
    }
}

impl Report for Explanation {
    fn draw(&self, screen: &mut Screen) {
        if self.chain.is_empty() {
            screen.say(Tone::Good, "", &format!("{} is waiting for nothing.", self.subject));
        }
        for (depth, Link { object, cause }) in self.chain.iter().enumerate() {
            let age = cause.since.map(|since| format!(", for {}", screen::age(since))).unwrap_or_default();
            let indent = "  ".repeat(depth.saturating_sub(1));
            let lead = if depth == 0 { String::new() } else { format!("{indent}└ ") };
            screen.say(Tone::Strong, &lead, &format!("{object}: {}{age}", cause.reason));
            let tone = if depth + 1 == self.chain.len() { Tone::Wary } else { Tone::Plain };
            screen.say(tone, &"  ".repeat(depth), &cause.message);
        }
        if let Some(advice) = &self.advice {
            screen.gap();
            screen.say(Tone::Good, "", advice);
        }
        for note in &self.notes {
            screen.gap();
            screen.say(Tone::Wary, "Note: ", note);
        }
    }
}

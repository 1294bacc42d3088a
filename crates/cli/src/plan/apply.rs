//! What `kubectl apply` would store: by the server's dry run, or failing that by the same merge made here.

use std::collections::HashMap;

use anyhow::{Context, anyhow, bail, ensure};
use regex::Regex;
use serde::Serialize;
use serde_json::{Value, json};
use windlass_runtime::{ApiError, ObjectRef, Sketch, Submission};

use super::{diff, merge};
use crate::{
    cluster::{Cluster, locate},
    json::Name,
    manifest::Manifest,
    product::Product,
    screen::{Screen, Tone},
    validate::{self, Schemas},
};

#[derive(clap::Args)]
pub struct Manner {
    /// Plan a server-side apply, with conflicts forced
    #[arg(long)]
    server_side: bool,
    /// Its field manager, if not kubectl
    #[arg(long, value_name = "NAME", requires = "server_side")]
    field_manager: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    Created,
    Changed,
    Unchanged,
    Refused,
}

/// What applying one manifest does to its own object.
#[derive(Serialize)]
pub struct Change {
    #[serde(flatten)]
    name: Name,
    /// As `file:line`.
    source: String,
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// Why the server was not asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approximate: Option<&'static str>,
    diff: String,
    /// In the version that its controller reads, as is `stored`.
    #[serde(skip)]
    pub id: ObjectRef,
    #[serde(skip)]
    stored: Value,
}

impl Change {
    pub async fn of(manifest: &Manifest, cluster: &Cluster, manner: &Manner) -> anyhow::Result<Self> {
        let source = format!("{}:{}", manifest.file, manifest.finding("").line);
        let id = identify(manifest, cluster).await.with_context(|| source.clone())?;
        let (before, mut object) = (cluster.get(&id).await?, manifest.object.clone());
        object["metadata"]["namespace"] = json!(id.key.namespace);
        let metadata = object["metadata"].as_object_mut().context("metadata is a map")?;
        metadata.retain(|field, value| field != "managedFields" && !value.is_null());

        let manager = manner.server_side.then(|| manner.field_manager.as_deref().unwrap_or("kubectl"));
        let patch = before.as_ref().map(|before| merge::patch(before, &object, manager));
        let dry_run = |submission| cluster.preview.dry_run(&id, submission);
        let answer = match (manager, before.as_ref().zip(patch.as_ref())) {
            (Some(manager), _) => dry_run(Submission::Apply { manager, object: &object }).await,
            (None, None) => dry_run(Submission::Create(&object)).await,
            (None, Some((before, patch))) if merge::is_strategic(before, &object) => {
                dry_run(Submission::Strategic(patch)).await
            }
            (None, Some((_, patch))) => dry_run(Submission::Merge(patch)).await,
        };
        let mut approximate = None;
        let after = match answer {
            Ok(after) => Ok(after),
            Err(ApiError::Status { code: code @ 400..=428, message, .. }) => {
                approximate = excuse(code, &message);
                match approximate {
                    Some(_) => merge::locally(before.as_ref(), patch.as_ref(), object)?,
                    None => Err(refusal(&manifest.object, code, &message)?),
                }
            }
            // A server-side apply of a value of the wrong type is answered so, and the answer quotes it.
            Err(ApiError::Status { code, message, .. }) if id.kind.name() == "Secret" => {
                Err(refusal(&manifest.object, code, &message)?)
            }
            Err(error) => {
                return Err(error).with_context(|| format!("cannot try {id} in the server's dry run"));
            }
        };

        let (name, diff, stored, refusal) = (Name::from(&id), String::new(), Value::Null, None);
        let change = Self { name, source, outcome: Outcome::Refused, refusal, approximate, diff, id, stored };
        match after {
            Ok(after) => change.to(before.as_ref(), after),
            Err(cause) => {
                let source = format!("{}:{}", manifest.file, manifest.finding(&cause).line);
                Ok(Self { refusal: Some(cause), source, ..change })
            }
        }
    }

    fn to(mut self, before: Option<&Value>, after: Value) -> anyhow::Result<Self> {
        self.outcome = match before {
            None => Outcome::Created,
            Some(before) if diff::essence(before) == diff::essence(&after) => Outcome::Unchanged,
            Some(_) => Outcome::Changed,
        };
        self.diff = diff::between(before, &after);
        self.stored = after;
        if let Some((_, kind)) = Product::serving(self.id.kind.api_version(), self.id.kind.name())
            && *kind != self.id.kind
        {
            self.id.kind = kind.clone();
            self.stored =
                windlass_workloads::admission::as_stored(self.stored).map_err(|cause| anyhow!(cause))?;
        }
        Ok(self)
    }

    pub fn is_real(&self) -> bool {
        matches!(self.outcome, Outcome::Created | Outcome::Changed)
    }

    pub fn is_for_another_controller(&self) -> bool {
        Product::serving(self.id.kind.api_version(), self.id.kind.name()).is_none()
    }

    pub fn suppose(&self, sketch: &Sketch) -> Result<(), ApiError> {
        sketch.put(&self.id, self.stored.clone())
    }

    pub fn draw(&self, screen: &mut Screen) {
        let verb = match self.outcome {
            Outcome::Unchanged => return,
            Outcome::Created => "Create",
            Outcome::Changed => "Change",
            Outcome::Refused => "Refused:",
        };
        screen.gap();
        screen.say(Tone::Strong, "", &format!("{verb} {} ({})", self.name, self.source));
        self.refusal.iter().for_each(|cause| screen.say(Tone::Bad, "  ", cause));
        for line in self.diff.lines() {
            let tone = match line.as_bytes().first() {
                Some(b'+') => Tone::Good,
                Some(b'-') => Tone::Bad,
                _ => Tone::Faint,
            };
            screen.line(tone, line);
        }
    }
}

async fn identify(manifest: &Manifest, cluster: &Cluster) -> anyhow::Result<ObjectRef> {
    let (api_version, name) = (manifest.api_version(), manifest.kind());
    let Some(kind) = cluster.find_kind(api_version, name).await? else {
        match Product::serving(api_version, name) {
            Some((_, kind)) if cluster.serves(kind).await? => {
                bail!("the cluster serves {name} as {}", kind.api_version())
            }
            Some((product, _)) => {
                bail!("the cluster has no CRD for {name}; the {} chart installs it", product.chart())
            }
            None => bail!("the cluster serves no {name} in {api_version}"),
        }
    };
    ensure!(!manifest.name().is_empty(), "metadata.name: is required, and must be text");
    let namespace = &manifest.object["metadata"]["namespace"];
    ensure!(
        namespace.is_null() || namespace.is_string(),
        "metadata.namespace: must be text; put it in quotes"
    );
    let own =
        manifest.object["metadata"]["namespace"].as_str().filter(|it| kind.is_namespaced() && !it.is_empty());
    if let Some((own, chosen)) = own.zip(cluster.chosen_namespace.as_deref()) {
        ensure!(own == chosen, "its namespace is {own}, and --namespace says {chosen}");
    }
    locate(kind, own.unwrap_or(&cluster.namespace), manifest.name())
}

/// Which of two would be left depends on the order of the files.
pub fn refuse_repeats(changes: &[Change]) -> anyhow::Result<()> {
    let mut seen = HashMap::new();
    for change in changes {
        if let Some(first) = seen.insert(&change.id, change) {
            bail!("{} is given twice: at {} and at {}", change.name, first.source, change.source);
        }
    }
    Ok(())
}

/// Why the server's refusal says nothing about the object.
fn excuse(code: u16, message: &str) -> Option<&'static str> {
    match code {
        403 if message.contains("cannot create resource") || message.contains("cannot patch resource") => {
            Some("you may not write these objects")
        }
        404 if message.starts_with("namespaces ") => Some("a namespace does not exist yet"),
        400 if message.contains("does not support dry run") => Some("a webhook does not support it"),
        _ => None,
    }
}

/// The server's words may quote the whole object, secrets and all, and are seldom as plain as those of `validate`.
fn refusal(manifest: &Value, code: u16, message: &str) -> anyhow::Result<String> {
    let faults = validate::refused_by_server(manifest, &mut Schemas::default())?;
    let message = message.split_once(" is invalid: ").map_or(message, |(_, cause)| cause);
    // An immutable field is quoted whole, and a pod's comes with a diff on further lines.
    let quoted = Regex::new(r#"Invalid value: [^"\s]*[\[{].*[\]}]: "#)?;
    let message = &*quoted.replace(message.lines().next().unwrap_or_default(), "");
    Ok(match (message.rsplit_once("strict decoding error: "), message.split_once("\"{")) {
        _ if !faults.is_empty() => faults.join("; "),
        (Some((_, fields)), _) => fields.into(),
        _ if manifest["kind"] == "Secret" => {
            format!("the server refuses it with status {code}, in words that may hold its data")
        }
        (None, Some((_, rest))) => {
            rest.rsplit_once("}\": ").map_or("the server cannot decode it", |(_, cause)| cause).into()
        }
        (None, None) => message.into(),
    })
}

//! Checks Windlass against a folder of upstream's example manifests, which are not part of this repository.
//! Each of the four backup kinds must get as far as a Job, or be refused for the field listed here.

#[path = "../../tidb-cluster/examples/manifests/mod.rs"]
mod manifests;

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use serde_json::{Value, json};
use windlass_backup::{
    Settings, backup, compaction,
    launch::{Supplies, Surroundings},
    restore, schedule,
};
use windlass_runtime::{Object, Plan, Timestamp, Undecodable, View, Write};

const KINDS: [&str; 4] = ["Backup", "Restore", "BackupSchedule", "CompactBackup"];
const OBJECTS: usize = 29;

const REFUSED: [(&str, &str); 4] = [
    // Its template names neither a cluster nor a storage.
    ("advanced/backup-schedule.yaml", "spec.backupTemplate.from"),
    ("backup/backup-ebs-local.yaml", "spec.backupMode"),
    ("backup/backup-ebs-minio.yaml", "spec.backupMode"),
    // Upstream's own CRD requires it.
    ("manifests-backup/backup-schedule-gcs-br.yaml", "spec.backupTemplate: missing field `projectId`"),
];

const SECRET_KEYS: [&str; 6] =
    ["access_key", "secret_key", "credentials", "AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_KEY", "password"];

#[derive(Parser)]
struct Args {
    /// Searched for YAML files, at any depth.
    examples: PathBuf,
}

fn main() -> Result<()> {
    let objects = manifests::check_each(&Args::parse().examples, &KINDS, check)?;
    ensure!(objects == OBJECTS, "found {objects} objects and not {OBJECTS}");
    Ok(())
}

fn check(file: &str, manifest: Value) -> Result<String> {
    let plan = plan(manifest).or_else(reject_undecodable)?;
    let refusal = plan.events().find(|_| plan.rejected).map(|event| &event.message);
    let job = created(&plan, "Job").next();
    match (refusal, REFUSED.iter().find(|(refused, _)| *refused == file)) {
        (Some(cause), Some((_, field))) if cause.starts_with(field) => {
            ensure!(job.is_none(), "is refused, and yet makes a Job");
            Ok(format!("refused: {cause}"))
        }
        (Some(cause), _) => bail!("is refused: {cause}"),
        (None, Some((_, field))) => bail!("plans, but should be refused for {field}"),
        (None, None) => {
            let job = job.with_context(|| format!("makes no Job: {plan}"))?;
            Ok(format!("runs {}", job["spec"]["template"]["spec"]["containers"][0]["args"]))
        }
    }
}

/// As the runtime does.
fn reject_undecodable(error: anyhow::Error) -> Result<Plan> {
    let mut plan = Plan::new();
    plan.reject("Undecodable", error.downcast::<Box<Undecodable>>()?.cause);
    Ok(plan)
}

fn plan(mut manifest: Value) -> Result<Plan> {
    manifest["metadata"]["uid"] = "example".into();
    let manifest = &manifest;
    let (around, settings, now) = (surroundings(&manifest["spec"])?, &Settings::default(), now()?);
    Ok(match manifest["kind"].as_str() {
        Some("Backup") => {
            let (task, neighbours) = (backup::TaskState::Absent, Default::default());
            backup::plan(
                &backup::Observed { backup: view(manifest)?, around, task, neighbours },
                settings,
                now,
            )
        }
        Some("Restore") => restore::plan(
            &restore::Observed { restore: view(manifest)?, around, gc_is_off: true },
            settings,
            now,
        ),
        Some("CompactBackup") => {
            compaction::plan(&compaction::Observed { compaction: view(manifest)?, around }, settings, now)
        }
        _ => plan_schedule(manifest)?,
    })
}

/// The plans of the children that it makes when a slot is due, or else its own.
fn plan_schedule(manifest: &Value) -> Result<Plan> {
    let observed = schedule::Observed::alone(view(manifest)?);
    let (own, mut children) = (schedule::plan(&observed, &Settings::default(), now()?), Plan::new());
    for child in created(&own, "Backup") {
        children.aside(plan(child.clone())?);
    }
    Ok(if own.rejected { own } else { children })
}

/// Long after the examples were created, as they have no time for that.
fn now() -> Result<Timestamp> {
    Ok("2030-01-01T00:00:00Z".parse()?)
}

fn created<'p>(plan: &'p Plan, kind: &'p str) -> impl Iterator<Item = &'p Value> {
    plan.writes().filter_map(move |write| match write {
        Write::Create { object, .. } if write.target().kind.name() == kind => Some(object),
        _ => None,
    })
}

/// A cluster that is Ready, and every Secret that the spec names.
fn surroundings(spec: &Value) -> Result<Surroundings> {
    let cluster = json!({
        "metadata": {"namespace": "examples", "name": "db"},
        "spec": {"version": "v8.5.3", "tikv": {"replicas": 3}},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    let parts = spec.as_object().context("has no spec")?.values();
    let names = parts.filter_map(|part| part["secretName"].as_str());
    let secrets = names.map(|name| (name.into(), SECRET_KEYS.map(Into::into).into())).collect();
    Ok(Surroundings {
        cluster: Some(view(&cluster)?),
        supplies: Supplies { secrets, claim: None },
        ..Default::default()
    })
}

fn view<V: View>(object: &Value) -> Result<Arc<Object<V>>> {
    Ok(Arc::new(Object::from_json(object)?))
}

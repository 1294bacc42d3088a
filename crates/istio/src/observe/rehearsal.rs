//! Tries each change in the server's dry run, so that a spec it would refuse changes nothing at all.

use serde_json::Value;
use windlass_runtime::{ApiError, Reader, Write, canonical};

use super::{Objection, Observed};
use crate::{charts::parse_version, keys, plan::apply, render::Manifest, tree, view::Child};

pub async fn objection(reader: &Reader, observed: &Observed, manifest: &Manifest) -> Option<Objection> {
    match rehearse(reader, observed, manifest).await {
        Ok(changes) if changes.is_empty() => None,
        Ok(changes) => Some(Objection::Restarts(changes)),
        // Its namespace or role is yet to be made. If it never is, the real write says so.
        Err(ApiError::Status { code: 404, .. }) => None,
        Err(ApiError::Status { code: 403, .. }) if reader.is_preview() => None,
        Err(error) => Some(Objection::Refused(error.to_string())),
    }
}

/// Returns the fields of the pods that would change though nobody asked for a change.
async fn rehearse(
    reader: &Reader,
    observed: &Observed,
    manifest: &Manifest,
) -> Result<Vec<String>, ApiError> {
    let target = manifest.id.to_ref();
    let write = Write::apply(target.clone(), keys::MANAGER, &apply::body(observed, manifest));
    let after = reader.rehearse(&write).await?;
    if !manifest.id.class.is_workload() || observed.resource.annotation(keys::ALLOW_RESTART) == Some("true") {
        return Ok(Vec::new());
    }
    // Not from the cache, which lacks a workload that was installed without Istio's labels.
    let Some(before) = reader.get_whole(&target).await? else { return Ok(Vec::new()) };
    if !is_adoption(observed, &serde_json::from_str(&before.to_string())?, &after) {
        return Ok(Vec::new());
    }
    let changes = json_patch::diff(&before["spec"]["template"], &after["spec"]["template"]);
    Ok(changes.iter().map(|change| change.path().to_string()).collect())
}

/// A change of version is meant, if the annotation asks for it or the resource's other objects are already there.
fn is_adoption(observed: &Observed, live: &Child, after: &Value) -> bool {
    let wanted = parse_version(tree::text(&after["metadata"]["labels"][keys::INSTALLED_VERSION])).ok();
    let changes_version = live.installed_version().is_some_and(|installed| Some(installed) != wanted);
    let is_meant = observed.resource.annotation(keys::VERSION).is_some() || observed.is_own(live);
    live.digest.is_none() && !(changes_version && is_meant)
}

/// What applying a workload does to its pods.
pub struct WorkloadChange {
    pub restarts: bool,
    /// Before and after.
    pub replicas: Option<(u64, u64)>,
    /// The server was not asked, so a field that the change removes went unseen.
    pub is_guess: bool,
}

/// `None` if the workload does not exist.
pub async fn workload_change(
    reader: &Reader,
    observed: &Observed,
    manifest: &Manifest,
) -> Result<Option<WorkloadChange>, ApiError> {
    let (target, body) = (manifest.id.to_ref(), apply::body(observed, manifest));
    let Some(before) = reader.get_whole(&target).await? else { return Ok(None) };
    let (after, is_guess) = match reader.rehearse(&Write::apply(target, keys::MANAGER, &body)).await {
        Err(ApiError::Status { code: 403, .. }) => (body, true),
        after => (after?, false),
    };
    let [old, new] = [&before, &after].map(|side| canonical(side["spec"]["template"].clone()));
    let [has, wanted] = [&before, &after].map(|side| side["spec"]["replicas"].as_u64());
    let restarts = if is_guess {
        !is_within(&new, &old)
    } else {
        before["spec"]["template"] != after["spec"]["template"]
    };
    Ok(Some(WorkloadChange { restarts, replicas: has.zip(wanted), is_guess }))
}

fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(fields), _) => fields.iter().all(|(name, field)| is_within(field, &whole[name])),
        (Value::Array(some), Value::Array(all)) => {
            some.len() == all.len() && some.iter().zip(all).all(|(item, twin)| is_within(item, twin))
        }
        _ => part == whole,
    }
}

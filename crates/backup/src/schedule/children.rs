//! The objects that a schedule creates, with upstream's names, labels and prefixes.
//!
//! Each name or prefix ends in a time, from which the status can be rebuilt.

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use kube::{Resource, core::ObjectMeta};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_api::tidb::{Backup, CompactBackup};
use windlass_backup_protocol::{Mode, keys::label};
use windlass_runtime::{Key, Kind, Object, ObjectRef, Write};

use super::view::{Schedule, Template};
use crate::{Settings, validate, view::label};

const TIME_FORM: &str = "%Y-%m-%dt%H-%M-%S";
const DEFAULT_STAGING_SIZE: &str = "100Gi";

/// The write that creates a child, or why its template can never work.
pub type Draft = Result<Write, String>;

fn with_time(stem: &str, time: Timestamp) -> String {
    format!("{stem}-{}", time.strftime(TIME_FORM))
}

/// The time at the end of a name or prefix.
pub fn time_in(name: &str) -> Option<Timestamp> {
    let text = name.get(name.len().checked_sub("2030-01-31t23-59-00".len())?..)?;
    Offset::UTC.to_timestamp(DateTime::strptime(TIME_FORM, text).ok()?).ok()
}

pub fn log_name(schedule: &str) -> String {
    format!("log-{schedule}")
}

fn labels(schedule: &str) -> [(&'static str, &str); 4] {
    [
        (label::NAME, "backup-schedule"),
        (label::MANAGED_BY, "backup-schedule-operator"),
        (label::INSTANCE, schedule),
        (label::SCHEDULE, schedule),
    ]
}

/// The schedule whose labels an object has. As upstream, one that lacks any of them has left it.
pub fn named_by_labels(metadata: &ObjectMeta) -> Option<&str> {
    let has_all = |name: &&str| labels(name).iter().all(|(key, value)| label(metadata, key) == Some(value));
    label(metadata, label::SCHEDULE).filter(has_all)
}

pub fn snapshot(schedule: &Object<Schedule>, time: Timestamp, settings: &Settings) -> Draft {
    let mut spec = schedule.template(Template::Snapshot);
    match &schedule.spec.backup_template.job.br {
        Some(br) => {
            let cluster = crate::view::cluster_key(br, schedule.namespace());
            let pd = format!("{}-pd.{}-2379", cluster.name, cluster.namespace.unwrap_or_default());
            extend_prefix(&mut spec, &with_time(&pd, time));
        }
        None => default_staging(&mut spec, schedule),
    }
    draft(schedule, Template::Snapshot, with_time(schedule.name(), time), spec, |backup: &Backup| {
        match Mode::named(&backup.spec.backup_mode) {
            Mode::Log => Err("spec.backupMode: a log belongs in logBackupTemplate".into()),
            _ => validate::backup(backup, None, settings),
        }
    })
}

pub fn log(schedule: &Object<Schedule>, time: Timestamp, settings: &Settings) -> Draft {
    let mut spec = schedule.template(Template::Log);
    extend_prefix(&mut spec, &with_time("log", time));
    draft(schedule, Template::Log, log_name(schedule.name()), spec, |backup: &Backup| {
        match Mode::named(&backup.spec.backup_mode) {
            Mode::Log => validate::backup(backup, None, settings),
            _ => Err("spec.backupMode: must be log".into()),
        }
    })
}

/// `folder` is the last segment of the log's prefix.
pub fn compaction(
    schedule: &Object<Schedule>,
    folder: &str,
    (start, end): (Timestamp, Timestamp),
    time: Timestamp,
    settings: &Settings,
) -> Draft {
    let mut spec = schedule.template(Template::Compaction);
    extend_prefix(&mut spec, folder);
    // With their offset, so that the Job reads them alike in any zone.
    (spec["startTs"], spec["endTs"]) = (json!(start), json!(end));
    let name = with_time(&format!("compact-{}", schedule.name()), time);
    draft(schedule, Template::Compaction, name, spec, |compaction: &CompactBackup| {
        validate::compaction(compaction, settings)
    })
}

fn extend_prefix(spec: &mut Value, segment: &str) {
    let provider = ["s3", "gcs", "azblob", "local"].into_iter().find(|provider| spec[provider].is_object());
    if let Some(prefix) = provider.map(|provider| &mut spec[provider]["prefix"]) {
        *prefix = match prefix.as_str().unwrap_or_default() {
            "" => segment.into(),
            stem => format!("{}/{segment}", stem.trim_end_matches('/')).into(),
        };
    }
}

fn default_staging(spec: &mut Value, schedule: &Schedule) {
    let staging = &schedule.spec.staging;
    let size = if staging.storage_size.is_empty() { DEFAULT_STAGING_SIZE } else { &staging.storage_size };
    let defaults = [
        ("storageSize", Some(size)),
        ("storageClassName", staging.storage_class_name.as_deref()),
        ("volumeAttributesClassName", staging.volume_attributes_class_name.as_deref()),
    ];
    for (field, default) in defaults {
        if spec[field].as_str().is_none_or(str::is_empty) {
            spec[field] = json!(default);
        }
    }
    spec.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
}

fn draft<K: Resource<DynamicType = (), Scope: 'static> + DeserializeOwned>(
    schedule: &Object<Schedule>,
    template: Template,
    name: String,
    mut spec: Value,
    check: impl FnOnce(&K) -> Result<(), String>,
) -> Draft {
    if !schedule.spec.image_pull_secrets.is_empty() {
        spec["imagePullSecrets"] = json!(schedule.spec.image_pull_secrets);
    }
    let (kind, key) = (Kind::of::<K>(), Key { name: name.into(), ..schedule.key().clone() });
    let metadata = metadata(schedule, &key.name);
    let object =
        json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": metadata, "spec": spec});
    let verdict =
        K::deserialize(&object).map_err(|fault| format!("spec: {fault}")).and_then(|child| check(&child));
    match verdict {
        Ok(()) => Ok(Write::Create { target: ObjectRef { kind, key, uid: "".into() }, object }),
        Err(fault) => Err(match fault.strip_prefix("spec") {
            Some(rest) => format!("spec.{}{rest}", template.field()),
            None => fault,
        }),
    }
}

fn metadata(schedule: &Object<Schedule>, name: &str) -> ObjectMeta {
    let mut all_labels = schedule.metadata.labels.clone().unwrap_or_default();
    all_labels.extend(labels(schedule.name()).map(|(key, value)| (key.into(), value.into())));
    let mut annotations = schedule.metadata.annotations.clone().unwrap_or_default();
    annotations.retain(|key, _| !key.starts_with("windlass.dev/"));
    let mut owner = schedule.controller_owner_ref(&());
    owner.iter_mut().for_each(|owner| owner.block_owner_deletion = Some(true));
    ObjectMeta {
        name: Some(name.into()),
        namespace: schedule.metadata.namespace.clone(),
        labels: Some(all_labels),
        annotations: Some(annotations).filter(|all| !all.is_empty()),
        owner_references: Some(Vec::from_iter(owner)),
        ..ObjectMeta::default()
    }
}

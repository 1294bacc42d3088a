//! Specs that can never work, and fields that do nothing. Each message starts with the field.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use windlass_api::tidb::{Backup, BrConfig, CompactBackup, Restore, StorageProvider, TransferSettings};
use windlass_backup_protocol::{LogCommand, Mode, Place, Tso};
use windlass_runtime::parse_duration;
use windlass_runtime::quantity::bytes_of;
use windlass_tidb_children::version_of;

use crate::{
    Settings,
    launch::{Owner, Task},
    view::Cluster,
};

/// A Job's name becomes a label of its pods.
const LONGEST_JOB_NAME: usize = 63;

pub const NO_VOLUME_SNAPSHOTS: &str =
    "volume-snapshot needs upstream's federation manager, and is not supported";

type Verdict = Result<(), String>;

fn require(holds: bool, fault: impl Into<String>) -> Verdict {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// Without the cluster, what depends on its version is not checked.
pub fn backup(backup: &Backup, cluster: Option<&Cluster>, settings: &Settings) -> Verdict {
    let (owner, spec) = (Owner::Backup(backup), &backup.spec);
    let longest_named = match Mode::named(&spec.backup_mode) {
        Mode::Snapshot => Task::Main,
        Mode::Log => {
            require(spec.job.br.is_some(), "spec.br: a log backup needs it")?;
            require(!is_older(cluster, (6, 1, 0)), "spec.backupMode: a log backup needs TiKV 6.1 or later")?;
            time("logTruncateUntil", &spec.log_truncate_until, settings)?;
            Task::Log(LogCommand::Truncate)
        }
        Mode::VolumeSnapshot => return Err(format!("spec.backupMode: {NO_VOLUME_SNAPSHOTS}")),
        _ => return Err(format!("spec.backupMode: {:?} is neither snapshot nor log", spec.backup_mode)),
    };
    name(owner, longest_named)?;
    transfer(owner, &spec.transfer, "from", cluster)?;
    storage("spec", &spec.job.storage, spec.job.br.is_some())?;
    Place::of(&spec.job.storage).map_err(|fault| format!("spec: {fault}"))?;
    time("commitTs", &spec.commit_ts, settings)?;
    let policy = spec.backoff_retry_policy.clone().unwrap_or_default();
    duration("backoffRetryPolicy.minRetryDuration", &policy.min_retry_duration)?;
    duration("backoffRetryPolicy.retryTimeout", &policy.retry_timeout)
}

pub fn restore(restore: &Restore, cluster: Option<&Cluster>, settings: &Settings) -> Verdict {
    let (owner, spec) = (Owner::Restore(restore), &restore.spec);
    match Mode::named(&spec.restore_mode) {
        Mode::Snapshot => {}
        Mode::Pitr => point_in_time(restore, settings)?,
        Mode::VolumeSnapshot => return Err(format!("spec.restoreMode: {NO_VOLUME_SNAPSHOTS}")),
        _ => return Err(format!("spec.restoreMode: {:?} is neither snapshot nor pitr", spec.restore_mode)),
    }
    name(owner, if spec.prune.is_empty() { Task::Main } else { Task::Prune })?;
    require(spec.backoff_limit.is_none_or(|limit| limit >= 0), "spec.backoffLimit: cannot be negative")?;
    transfer(owner, &spec.transfer, "to", cluster)?;
    storage("spec", &spec.job.storage, spec.job.br.is_some())?;
    let place = if spec.job.br.is_some() {
        Place::of(&spec.job.storage)
    } else {
        Place::archive_in(&spec.job.storage)
    };
    place.map(drop).map_err(|fault| format!("spec: {fault}"))
}

fn point_in_time(restore: &Restore, settings: &Settings) -> Verdict {
    const FIELD: &str = "spec.pitrFullBackupStorageProvider";
    let (spec, base) = (&restore.spec, &restore.spec.pitr_full_backup_storage_provider);
    require(spec.job.br.is_some(), "spec.br: a point-in-time restore needs it")?;
    time("pitrRestoredTs", &spec.pitr_restored_ts, settings)?;
    let has_start = time("logRestoreStartTs", &spec.log_restore_start_ts, settings)?.is_some();
    let has_base = *base != StorageProvider::default();
    require(has_base != has_start, format!("{FIELD}: give either it or logRestoreStartTs"))?;
    if has_base {
        storage(FIELD, base, true)?;
        Place::of(base).map_err(|fault| format!("{FIELD}: {fault}"))?;
    }
    Ok(())
}

pub fn compaction(compaction: &CompactBackup, settings: &Settings) -> Verdict {
    let spec = &compaction.spec;
    name(Owner::Compaction(compaction), Task::Main)?;
    require(spec.job.br.as_ref().is_some_and(|br| !br.cluster.is_empty()), "spec.br.cluster is needed")?;
    let start = time("startTs", &spec.start_ts, settings)?.ok_or("spec.startTs is needed")?;
    let end = time("endTs", &spec.end_ts, settings)?.ok_or("spec.endTs is needed")?;
    require(start <= end, "spec.endTs: is before startTs")?;
    require(spec.concurrency.is_none_or(|count| count > 0), "spec.concurrency: must be at least 1")?;
    require(spec.max_retry_times.is_none_or(|count| count >= 0), "spec.maxRetryTimes: cannot be negative")?;
    storage("spec", &spec.job.storage, true)?;
    Place::of(&spec.job.storage).map(drop).map_err(|fault| format!("spec: {fault}"))
}

fn name(owner: Owner, task: Task) -> Verdict {
    let job = owner.job_name(task);
    require(
        job.len() <= LONGEST_JOB_NAME,
        format!("metadata.name: the Job's name {job} is longer than {LONGEST_JOB_NAME} characters"),
    )
}

fn transfer(
    owner: Owner,
    transfer: &TransferSettings,
    sql_field: &str,
    cluster: Option<&Cluster>,
) -> Verdict {
    match (owner.sql(), &owner.settings().br) {
        (Some(sql), _) => {
            require(!sql.host.is_empty(), format!("spec.{sql_field}.host is needed"))?;
            require(!sql.secret_name.is_empty(), format!("spec.{sql_field}.secretName is needed"))?;
            require(
                u16::try_from(sql.port.unwrap_or(0)).is_ok(),
                format!("spec.{sql_field}.port: is no port"),
            )?;
        }
        (None, None) => return Err(format!("spec.{sql_field} is needed without spec.br")),
        (None, Some(_)) => {
            require(!is_older(cluster, (4, 0, 8)), format!("spec.{sql_field} is needed before TiKV 4.0.8"))?
        }
    }
    duration("tikvGCLifeTime", transfer.tikv_gc_life_time.as_deref().unwrap_or_default())?;
    let Some(br) = &owner.settings().br else {
        let size = &transfer.staging.storage_size;
        require(!size.is_empty(), "spec.storageSize is needed without spec.br")?;
        return require(
            bytes_of(&Quantity(size.clone())) > Some(0),
            format!("spec.storageSize: {size:?} is no size such as 10Gi"),
        );
    };
    let is_narrow = ["db", "table"].contains(&&*transfer.backup_type);
    require(
        !is_narrow || transfer.table_filter.is_empty(),
        "spec.tableFilter: br takes it only with the type full",
    )?;
    scope(br, &transfer.backup_type)
}

fn scope(br: &BrConfig, kind: &str) -> Verdict {
    require(!br.cluster.is_empty(), "spec.br.cluster is needed")?;
    require(
        ["", "full", "db", "table"].contains(&kind),
        format!("spec.backupType: {kind:?} is none of full, db and table"),
    )?;
    require(
        !["db", "table"].contains(&kind) || !br.db.is_empty(),
        format!("spec.br.db is needed for the type {kind}"),
    )?;
    require(kind != "table" || !br.table.is_empty(), "spec.br.table is needed for the type table")
}

fn storage(field: &str, storage: &StorageProvider, is_for_br: bool) -> Verdict {
    match storage {
        // A dump's endpoint may be a bare host.
        StorageProvider { s3: Some(s3), .. } if is_for_br && !s3.endpoint.is_empty() => {
            let is_url = url::Url::parse(&s3.endpoint).is_ok_and(|url| url.has_host());
            require(
                is_url,
                format!("{field}.s3.endpoint: needs a scheme and a host, as in https://s3.example.com"),
            )
        }
        StorageProvider { s3: Some(_), .. } => Ok(()),
        StorageProvider { gcs: Some(gcs), .. } => {
            require(!gcs.project_id.is_empty(), format!("{field}.gcs.projectId is needed"))
        }
        StorageProvider { azblob: Some(_), .. } => Ok(()),
        StorageProvider { local: Some(local), .. } => {
            let (mount, field) = (&local.volume_mount, format!("{field}.local.volumeMount"));
            require(mount.name == local.volume.name, format!("{field}.name: differs from the volume's"))?;
            require(!mount.mount_path.contains(':'), format!("{field}.mountPath: cannot hold a colon"))
        }
        _ => Ok(()),
    }
}

pub fn time(field: &str, text: &str, settings: &Settings) -> Result<Option<Tso>, String> {
    Tso::parse(text, &settings.time_zone).map_err(|fault| format!("spec.{field}: {fault}"))
}

fn duration(field: &str, text: &str) -> Verdict {
    require(
        text.is_empty() || parse_duration(text).is_ok(),
        format!("spec.{field}: {text:?} is no duration such as 90s or 72h"),
    )
}

fn is_older(cluster: Option<&Cluster>, than: (u64, u64, u64)) -> bool {
    let version = cluster.and_then(|cluster| version_of(cluster.tikv_image.as_ref()?));
    version.is_some_and(|version| (version.major, version.minor, version.patch) < than)
}

/// A sentence on the fields that are set and have no effect. Empty if there are none.
pub fn without_effect(owner: Owner) -> String {
    let storage = &owner.settings().storage;
    let kinds = [
        ("s3", storage.s3.is_some()),
        ("gcs", storage.gcs.is_some()),
        ("azblob", storage.azblob.is_some()),
        ("local", storage.local.is_some()),
    ];
    let mut fields: Vec<_> = kinds.into_iter().filter(|(_, is_set)| *is_set).skip(1).collect();
    fields.extend([
        ("s3.options", storage.s3.as_ref().is_some_and(|s3| !s3.options.is_empty())),
        ("gcs.bucketAcl", storage.gcs.as_ref().is_some_and(|gcs| !gcs.bucket_acl.is_empty())),
        ("gcs.location", storage.gcs.as_ref().is_some_and(|gcs| !gcs.location.is_empty())),
    ]);
    match owner {
        Owner::Backup(Backup { spec, .. }) => fields.extend([
            ("federalVolumeBackupPhase", !spec.federal_volume_backup_phase.is_empty()),
            ("resumeGcSchedule", spec.resume_gc_schedule),
            ("dumpling", spec.dumpling.is_some() && spec.job.br.is_some()),
        ]),
        Owner::Restore(Restore { spec, .. }) => fields.extend([
            ("federalVolumeRestorePhase", !spec.federal_volume_restore_phase.is_empty()),
            ("volumeAZ", !spec.volume_az.is_empty()),
            ("warmup", !spec.warmup.is_empty()),
            ("warmupImage", !spec.warmup_image.is_empty()),
            ("tolerateSingleTiKVOutage", spec.tolerate_single_tikv_outage == Some(true)),
            ("prune", !spec.prune.is_empty() && spec.job.br.is_none()),
        ]),
        Owner::Compaction(_) => {}
    }
    let set: Vec<_> =
        fields.into_iter().filter(|(_, is_set)| *is_set).map(|(field, _)| format!("spec.{field}")).collect();
    if set.is_empty() { String::new() } else { format!("Without effect: {}", set.join(", ")) }
}

pub(crate) fn warnings(owner: Owner) -> Vec<String> {
    Vec::from_iter(Some(without_effect(owner)).filter(|fields| !fields.is_empty()))
}

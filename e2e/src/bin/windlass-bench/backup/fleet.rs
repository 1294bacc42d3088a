//! Settled schedules, each with the Backups of its last ten days.

use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use kube::{
    Api,
    api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams},
};
use serde_json::{Value, json};
use windlass_e2e::{Admin, Kind};

pub const BACKUPS_EACH: u32 = 10;
pub const SIZE: u64 = 48_318_382_080;
const SCHEDULES_IN_A_NAMESPACE: u16 = 10;

/// Returns the size of a Backup's JSON.
pub async fn create(admin: &Admin, schedules: u16) -> anyhow::Result<usize> {
    let namespace = |n: u16| format!("tenant-{:04}", n / SCHEDULES_IN_A_NAMESPACE);
    for n in (0..schedules).step_by(SCHEDULES_IN_A_NAMESPACE.into()) {
        admin.create(Kind::Namespace, json!({"metadata": {"name": namespace(n)}})).await;
    }
    // The next slot is half a day away.
    let last = Timestamp::from_second(Timestamp::now().as_second())? - SignedDuration::from_hours(12);
    let families = stream::iter(0..schedules).map(|n| family(admin.in_namespace(&namespace(n)), n, last));
    families.buffer_unordered(8).try_fold(0, async |_, bytes| Ok(bytes)).await
}

async fn family(admin: Admin, n: u16, last: Timestamp) -> anyhow::Result<usize> {
    let (name, cluster) = (format!("orders-nightly-{n:05}"), format!("orders-{n:05}"));
    let stamp = |time: Timestamp| time.strftime("%Y-%m-%dt%H-%M-%S").to_string();
    let mut spec =
        json!({"schedule": last.strftime("%M %H * * *").to_string(), "backupTemplate": template(&cluster)});
    match n % 2 {
        0 => spec["maxBackups"] = json!(BACKUPS_EACH),
        _ => spec["maxReservedTime"] = json!(format!("{}h", 24 * BACKUPS_EACH)),
    }
    let status = json!({"lastBackup": format!("{name}-{}", stamp(last)), "lastBackupTime": last});
    let schedule = json!({"metadata": {"name": name}, "spec": spec, "status": status});
    let schedule = post(&admin, "BackupSchedule", schedule).await?;

    let mut bytes = 0;
    for day in 0..BACKUPS_EACH {
        let time = last - SignedDuration::from_hours(24) * day as i32;
        let prefix = format!("{cluster}/{cluster}-pd.{}-2379-{}", admin.namespace, stamp(time));
        let (child, mut spec) = (format!("{name}-{}", stamp(time)), template(&cluster));
        spec["s3"]["prefix"] = json!(prefix);
        post(&admin, "Backup", json!({"metadata": metadata(&child, &name, &schedule), "spec": spec})).await?;
        // By a second writer, as in life, which adds to managedFields.
        let by_the_job = PatchParams { field_manager: Some("backup-job".into()), ..Default::default() };
        let status = Patch::Merge(json!({"status": complete(&prefix, time)}));
        bytes = json!(api(&admin, "Backup").0.patch(&child, &by_the_job, &status).await?).to_string().len();
    }
    Ok(bytes)
}

fn api(admin: &Admin, kind: &str) -> (Api<DynamicObject>, ApiResource) {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk("pingcap.com", "v1alpha1", kind));
    (Api::namespaced_with(admin.client.clone(), &admin.namespace, &resource), resource)
}

async fn post(admin: &Admin, kind: &str, mut object: Value) -> anyhow::Result<Value> {
    let (api, resource) = api(admin, kind);
    (object["apiVersion"], object["kind"]) = (json!(resource.api_version), json!(kind));
    Ok(json!(api.create(&PostParams::default(), &serde_json::from_value(object)?).await?))
}

fn template(cluster: &str) -> Value {
    json!({
        "backupType": "full",
        "cleanPolicy": "Delete",
        "br": {"cluster": cluster, "concurrency": 4, "rateLimit": 128, "checksum": true, "sendCredToTikv": true},
        "s3": {"provider": "aws", "region": "eu-west-1", "bucket": "database-backups", "prefix": cluster, "secretName": "s3"},
        "backoffRetryPolicy": {"maxRetryTimes": 2, "minRetryDuration": "300s", "retryTimeout": "30m"},
        "resources": {"requests": {"cpu": "1", "memory": "2Gi"}, "limits": {"memory": "4Gi"}},
        "tolerations": [{"key": "dedicated", "operator": "Equal", "value": "database", "effect": "NoSchedule"}],
    })
}

fn metadata(name: &str, schedule_name: &str, schedule: &Value) -> Value {
    json!({
        "name": name,
        "finalizers": ["tidb.pingcap.com/backup-protection"],
        "labels": {
            "app.kubernetes.io/name": "backup-schedule",
            "app.kubernetes.io/managed-by": "backup-schedule-operator",
            "app.kubernetes.io/instance": schedule_name,
            "tidb.pingcap.com/backup-schedule": schedule_name,
        },
        "ownerReferences": [{
            "apiVersion": schedule["apiVersion"],
            "kind": schedule["kind"],
            "name": schedule_name,
            "uid": schedule["metadata"]["uid"],
            "controller": true,
            "blockOwnerDeletion": true,
        }],
    })
}

fn complete(prefix: &str, started: Timestamp) -> Value {
    let ended = started + SignedDuration::from_mins(20);
    let conditions =
        [("Scheduled", started), ("Prepare", started), ("Running", started), ("Complete", ended)]
            .map(|(stage, time)| json!({"type": stage, "status": "True", "lastTransitionTime": time}));
    let progresses = ["Full Backup", "Checksum"]
        .map(|step| json!({"step": step, "progress": 100, "lastTransitionTime": ended}));
    json!({
        "phase": "Complete",
        "conditions": conditions,
        "progresses": progresses,
        "backupPath": format!("s3://database-backups/{prefix}"),
        "backupSize": SIZE,
        "backupSizeReadable": "48 GB",
        "commitTs": (started.as_millisecond() << 18).to_string(),
        "timeStarted": started,
        "timeCompleted": ended,
        "timeTaken": "20m0s",
    })
}

//! What tidb-operator, or an earlier process, has left. The test plays the pods of upstream's image.

use super::*;

/// Creates a resource whose status has been through `phases`.
async fn inherit(sandbox: &BackupSandbox, kind: Kind, name: &str, spec: Value, phases: &[&str]) -> Value {
    let status = status_after(phases);
    sandbox.create(kind, json!({"metadata": {"name": name}, "spec": spec, "status": status})).await
}

fn status_after(phases: &[&str]) -> Value {
    let reached =
        |phase| json!({"type": phase, "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"});
    json!({"phase": phases.last(), "conditions": Vec::from_iter(phases.iter().map(reached))})
}

async fn create_upstream_job(sandbox: &BackupSandbox, owner: &Value) {
    let (word, name) = (text(&owner["kind"]).to_lowercase(), text(&owner["metadata"]["name"]));
    let labels = json!({
        "app.kubernetes.io/name": word,
        "app.kubernetes.io/managed-by": format!("{word}-operator"),
        "app.kubernetes.io/component": word,
        "app.kubernetes.io/instance": name,
        format!("tidb.pingcap.com/{word}"): name,
    });
    let reference = json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": name,
        "uid": owner["metadata"]["uid"],
        "controller": true,
        "blockOwnerDeletion": true,
    });
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": word, "image": "pingcap/tidb-backup-manager"}]});
    let job = json!({
        "metadata": {"name": format!("{word}-{name}"), "labels": labels, "ownerReferences": [reference]},
        "spec": {"backoffLimit": 0, "template": {"metadata": {"labels": labels}, "spec": pod}},
    });
    sandbox.create(Kind::Job, job).await;
}

async fn report_pod(sandbox: &BackupSandbox, job: &str, phase: &str, ready: &str) {
    sandbox.until(Kind::Job, job, |job| job["status"]["active"] == 1).await;
    let pod = sandbox.list(Kind::Pod, &format!("job-name={job}")).await.remove(0);
    let status = json!({"phase": phase, "conditions": [{"type": "Ready", "status": ready}]});
    sandbox.patch_status(Kind::Pod, text(&pod["metadata"]["name"]), status).await;
}

async fn end_pod(sandbox: &BackupSandbox, job: &str, phase: &str) {
    report_pod(sandbox, job, phase, "False").await;
    job_ends(sandbox, job).await;
}

#[tokio::test]
async fn a_running_job_is_adopted_and_replaced_only_if_it_dies() {
    let sandbox = BackupSandbox::new().await;
    for name in ["lives", "dies"] {
        let spec = backup_spec(&sandbox, name, json!({}));
        let backup = inherit(&sandbox, Kind::Backup, name, spec, &["Scheduled", "Prepare", "Running"]).await;
        create_upstream_job(&sandbox, &backup).await;
        report_pod(&sandbox, &format!("backup-{name}"), "Running", "True").await;
    }
    let controller = sandbox.start().await;
    for name in ["lives", "dies"] {
        waits_for(&sandbox, Kind::Backup, name, "JobRunning").await;
    }

    let complete = status_after(&["Scheduled", "Prepare", "Running", "Complete"]);
    sandbox.patch(Kind::Backup, "lives", json!({"status": complete})).await;
    end_pod(&sandbox, "backup-lives", "Succeeded").await;
    end_pod(&sandbox, "backup-dies", "Failed").await;

    ends_as(&sandbox, Kind::Backup, "dies", "Complete").await;
    assert_eq!(sandbox.get(Kind::Backup, "lives").await["status"], complete);
    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-dies"]);
    assert_eq!(controller.proxy.changes_where(|seen| seen.path.ends_with("/jobs/backup-lives")), [""; 0]);
}

/// Known failure: a Restore never ends, as its Job finished without writing a status.
#[tokio::test]
async fn a_restore_whose_job_ended_without_a_report_fails() {
    let sandbox = BackupSandbox::new().await;
    let spec = spec(&sandbox, "nightly", json!({}));
    let restore = inherit(&sandbox, Kind::Restore, "it", spec, &["Scheduled", "Running"]).await;
    create_upstream_job(&sandbox, &restore).await;
    let _controller = sandbox.start().await;

    end_pod(&sandbox, "restore-it", "Succeeded").await;

    ends_as(&sandbox, Kind::Restore, "it", "Failed").await;
    assert_eq!(sandbox.kubelet.jobs_run(), [""; 0]);
}

#[tokio::test]
async fn what_has_ended_or_is_a_volume_snapshot_is_left_as_it_is() {
    let sandbox = BackupSandbox::new().await;
    let plain = spec(&sandbox, "old", json!({}));
    for end in ["Complete", "Failed", "Invalid"] {
        for kind in [Kind::Backup, Kind::Restore] {
            inherit(&sandbox, kind, &end.to_lowercase(), plain.clone(), &["Scheduled", end]).await;
        }
    }
    let compaction = json!({"metadata": {"name": "done"}, "spec": plain, "status": {"state": "Complete"}});
    sandbox.create(Kind::CompactBackup, compaction).await;
    let volumes = json!({
        "metadata": {"name": "volumes", "finalizers": ["tidb.pingcap.com/backup-protection"]},
        "spec": merged(plain, json!({"backupMode": "volume-snapshot", "cleanPolicy": "Delete"})),
        "status": status_after(&["Scheduled", "VolumeBackupInitialized"]),
    });
    sandbox.create(Kind::Backup, volumes).await;
    sandbox.delete(Kind::Backup, "volumes").await;

    let controller = sandbox.start().await;
    sandbox.event("volumes", "VolumeSnapshotUnfinished").await;
    controller.idle_after(7.0).await;

    assert_eq!(controller.proxy.writes(), [""; 0]);
}

#[tokio::test]
async fn at_rest_nothing_is_written_not_even_by_a_new_process() {
    let sandbox = BackupSandbox::new().await;
    let first = sandbox.start().await;
    let yearly = json!({"schedule": "@every 8760h", "backupTemplate": spec(&sandbox, "yearly", json!({}))});
    create(&sandbox, Kind::BackupSchedule, "yearly", yearly).await;
    back_up(&sandbox, "nightly", json!({"cleanPolicy": "Delete"})).await;
    restore(&sandbox, "nightly").await;
    create_backup(&sandbox, "log", json!({"backupMode": "log"})).await;
    for job in ["backup-nightly", "restore-drill", "backup-log-log-start"] {
        job_ends(&sandbox, job).await;
    }
    for (kind, name) in [(Kind::Backup, "nightly"), (Kind::Restore, "drill"), (Kind::Backup, "log")] {
        sandbox.until(kind, name, |it| !it["metadata"]["annotations"].to_string().contains("waiting")).await;
    }
    first.idle().await;
    drop(first);

    let second = sandbox.start().await;
    // One pass for each of the four, and three more as the log task is polled.
    second.idle_after(6.0).await;

    assert_eq!(second.proxy.writes_and_events(), [""; 0]);
}

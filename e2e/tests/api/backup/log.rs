//! A log backup, the restore to a point in it, and its compaction.

use windlass_backup_stand_in::LOG_FILES;

use super::*;

async fn start_log(sandbox: &BackupSandbox, more: Value) -> Value {
    create_backup(sandbox, "log", merged(json!({"backupMode": "log"}), more)).await;
    let is_started =
        |log: &Value| log["status"]["phase"] == "Running" && log["status"]["commitTs"].is_string();
    sandbox.until(Kind::Backup, "log", is_started).await
}

async fn command(sandbox: &BackupSandbox, command: &str, phase: &str) {
    edit(sandbox, Kind::Backup, "log", json!({"logSubcommand": command})).await;
    reaches(sandbox, Kind::Backup, "log", phase).await;
}

/// Returns the new checkpoint.
pub async fn flush(sandbox: &BackupSandbox) -> u64 {
    sandbox.log_task().await.unwrap().flush(&sandbox.database).await.unwrap()
}

async fn is_paused(sandbox: &BackupSandbox) -> bool {
    sandbox.log_task().await.unwrap().is_paused().await.unwrap()
}

#[tokio::test]
async fn a_log_starts_reports_its_checkpoint_pauses_resumes_is_truncated_and_stops() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;

    let log = start_log(&sandbox, json!({})).await;
    assert_eq!(log["status"]["commitTs"], sandbox.log_task().await.unwrap().info.start_ts.to_string());

    flush(&sandbox).await;
    let (between, checkpoint) = (sandbox.database.now().to_string(), flush(&sandbox).await.to_string());
    sandbox.until(Kind::Backup, "log", |log| log["status"]["logCheckpointTs"] == checkpoint).await;

    command(&sandbox, "log-pause", "Paused").await;
    assert!(is_paused(&sandbox).await);
    command(&sandbox, "log-start", "Running").await;
    assert!(!is_paused(&sandbox).await);

    edit(&sandbox, Kind::Backup, "log", json!({"logTruncateUntil": between})).await;
    sandbox.until(Kind::Backup, "log", |log| log["status"]["logSuccessTruncateUntil"] == between).await;
    let mut files = keys(&sandbox).await;
    files.retain(|key| key.contains(LOG_FILES));
    assert_eq!(files, [format!("log/{LOG_FILES}{checkpoint}")]);

    command(&sandbox, "log-stop", "Stopped").await;
    assert!(sandbox.log_task().await.is_none());
    assert_no_secret_shows(&sandbox, &controller).await;
}

#[tokio::test]
async fn a_pause_by_an_error_is_reported_and_lasts_until_the_user_resumes() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    start_log(&sandbox, json!({})).await;

    sandbox.log_task().await.unwrap().pause_on_error("the bucket is full").await.unwrap();

    let log = reaches(&sandbox, Kind::Backup, "log", "RetryFailed").await;
    let report = condition(&log, "RetryFailed");
    assert_eq!(report["reason"], "LogBackupErrorPaused");
    assert!(text(&report["message"]).contains("the bucket is full"), "{report}");
    command(&sandbox, "log-pause", "Paused").await;
    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-log-log-start"]);
    command(&sandbox, "log-start", "Running").await;
    assert!(!is_paused(&sandbox).await);
}

/// Known failure: a log task outlives its Backup, and a new Backup can neither use nor stop it.
#[tokio::test]
async fn a_log_task_is_adopted_if_its_backup_was_forced_out_and_stopped_if_it_is_deleted() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    let first = start_log(&sandbox, json!({})).await;
    job_ends(&sandbox, "backup-log-log-start").await;
    drop(controller);
    sandbox.patch(Kind::Backup, "log", json!({"metadata": {"finalizers": null}})).await;
    delete_and_wait(&sandbox, "log").await;
    let _controller = sandbox.start().await;

    let second = start_log(&sandbox, json!({"cleanPolicy": "Delete"})).await;
    assert_eq!(second["status"]["commitTs"], first["status"]["commitTs"]);
    flush(&sandbox).await;
    delete_and_wait(&sandbox, "log").await;

    assert!(sandbox.log_task().await.is_none());
    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-log-log-start", "stop-log", "clean-log"]);
    assert_eq!(keys(&sandbox).await, [""; 0]);
    start_log(&sandbox, json!({})).await;
    assert!(sandbox.log_task().await.is_some());
}

/// Known failure: a TiKV that restarts during such a restore switches GC on again. This is the backup controller's half.
#[tokio::test]
async fn a_restore_to_a_point_in_time_waits_for_gc_to_be_off_and_returns_the_bytes_of_that_time() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    start_log(&sandbox, json!({})).await;
    back_up(&sandbox, "base", json!({})).await;
    sandbox.database.write("shop.orders", "wanted");
    let (tables, point) = (sandbox.database.tables(), sandbox.database.now());
    sandbox.database.write("shop.orders", "the mistake");
    flush(&sandbox).await;
    command(&sandbox, "log-stop", "Stopped").await;
    sandbox.database.drop_tables();

    restore_to(&sandbox, point, "log", "base").await;

    assert_eq!(sandbox.database.tables(), tables);
}

/// Checks that the Restore waits, and then plays the cluster controller's half.
pub async fn restore_to(sandbox: &BackupSandbox, point: u64, log: &str, base: &str) {
    create_tikv(sandbox).await;
    let pitr = json!({
        "restoreMode": "pitr",
        "pitrRestoredTs": point.to_string(),
        "pitrFullBackupStorageProvider": {"s3": sandbox.s3(base)},
    });
    create(sandbox, Kind::Restore, "it", spec(sandbox, log, pitr)).await;
    waits_for(sandbox, Kind::Restore, "it", "GcNotOff").await;
    assert_eq!(sandbox.get(Kind::Job, "restore-it").await, Value::Null);

    sandbox.database.turn_gc_off();
    let config = json!({"data": {"config-file": "[gc]\nratio-threshold = -1.0\n"}});
    sandbox.patch(Kind::ConfigMap, "db-tikv", config).await;
    let restore = ends_as(sandbox, Kind::Restore, "it", "Complete").await;
    assert_eq!(restore["status"]["commitTs"], point.to_string());
}

/// What the cluster controller would have made, without any pods.
async fn create_tikv(sandbox: &BackupSandbox) {
    sandbox
        .create(Kind::ConfigMap, json!({"metadata": {"name": "db-tikv"}, "data": {"config-file": ""}}))
        .await;
    let pod = json!({
        "containers": [{"name": "tikv", "image": "pingcap/tikv"}],
        "volumes": [{"name": "config", "configMap": {"name": "db-tikv"}}],
    });
    let labels = json!({"app": "tikv"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let set = json!({"replicas": 0, "selector": {"matchLabels": labels}, "template": template});
    create(sandbox, Kind::StatefulSet, "db-tikv", set).await;
}

#[tokio::test]
async fn a_compaction_covers_the_span_that_it_names() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    start_log(&sandbox, json!({})).await;
    let from = sandbox.database.now();
    sandbox.database.write("shop.orders", "more");
    let until = flush(&sandbox).await;

    let span = json!({"startTs": from.to_string(), "endTs": until.to_string()});
    create(&sandbox, Kind::CompactBackup, "it", spec(&sandbox, "log", span)).await;

    let compaction = sandbox.until(Kind::CompactBackup, "it", |it| it["status"]["state"] == "Complete").await;
    assert_eq!(compaction["status"]["endTs"], until.to_string());
    assert!(keys(&sandbox).await.contains(&format!("log/v1/compactions/{from}-{until}")));
    assert_no_secret_shows(&sandbox, &controller).await;
    // The storage is passed to tikv-ctl in base64, where keys would not show.
    let calls = sandbox.database.calls().concat();
    assert!(!calls.iter().any(|word| word.starts_with("--load-creds")), "{calls:?}");
}

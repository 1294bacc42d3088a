//! One br snapshot: its report, and what happens when its Job cannot start or dies.

use windlass_backup_stand_in::Halfway;

use super::*;

#[tokio::test]
async fn a_snapshot_reports_what_it_stored_and_restores_to_the_same_bytes() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    let (tables, before) = (sandbox.database.tables(), sandbox.database.now());
    // A URL, a shell and the kubelet each have a use for some of these.
    let prefix = "a b/$(HOME)+100%?";

    create(&sandbox, Kind::Backup, "odd", spec(&sandbox, prefix, json!({}))).await;
    let status = ends_as(&sandbox, Kind::Backup, "odd", "Complete").await["status"].take();

    assert_eq!(status["backupPath"], format!("s3://{}/{prefix}", sandbox.name));
    assert!((before..sandbox.database.now()).contains(&text(&status["commitTs"]).parse().unwrap()));
    let size = status["backupSize"].as_u64().unwrap();
    assert!((8000..9000).contains(&size), "four tables of 2000 bytes, and backupmeta: {size}");
    assert_eq!(status["progresses"][0]["progress"].as_f64(), Some(100.0));
    assert!(keys(&sandbox).await.contains(&format!("{prefix}/backupmeta")));

    let restored = restore(&sandbox, prefix).await;

    assert_eq!(sandbox.database.tables(), tables);
    assert_eq!(restored["status"]["commitTs"], status["commitTs"]);
    assert_no_secret_shows(&sandbox, &controller).await;
}

#[tokio::test]
async fn filters_and_a_commit_time_choose_what_is_stored() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let (mut tables, then) = (sandbox.database.tables(), sandbox.database.now());
    sandbox.database.write("shop.orders", "too late");
    let br =
        json!({"cluster": "db", "concurrency": 2, "rateLimit": 9, "checksum": false, "logLevel": "info"});

    let filters = ["shop.*", "!shop.users"];
    back_up(&sandbox, "some", json!({"br": br, "tableFilter": filters, "commitTs": then.to_string()})).await;
    restore(&sandbox, "some").await;

    tables.retain(|table, _| ["shop.items", "shop.orders"].contains(&&**table));
    assert_eq!(sandbox.database.tables(), tables);
}

/// Known failure: a drain kills a running snapshot, and it is never retried.
#[tokio::test]
async fn a_snapshot_whose_pod_is_evicted_or_killed_is_retried_from_its_checkpoint() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let tables = sandbox.database.tables();
    sandbox.database.halfway(Halfway::Hang);
    create_backup(&sandbox, "nightly", json!({})).await;
    hung(&sandbox, 1).await;
    sandbox.database.write("shop.users", "after the snapshot began");

    evict_pod(&sandbox).await;
    hung(&sandbox, 2).await;
    sandbox.kubelet.kill_containers();
    hung(&sandbox, 3).await;
    sandbox.database.halfway(Halfway::GoOn);

    let backup = ends_as(&sandbox, Kind::Backup, "nightly", "Complete").await;
    let retries = backup["status"]["backoffRetryStatus"].as_array().unwrap();
    assert_eq!(retries.len(), 2);
    assert!(text(&retries[1]["originalReason"]).contains("137"), "{retries:#?}");
    restore(&sandbox, "nightly").await;
    assert_eq!(sandbox.database.tables(), tables);
}

#[tokio::test]
async fn the_retry_of_an_incremental_has_no_checkpoint_and_first_removes_what_the_last_try_left() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    sandbox.database.halfway(Halfway::Hang);
    create_backup(&sandbox, "it", json!({"br": {"cluster": "db", "options": ["--lastbackupts=1"]}})).await;
    hung(&sandbox, 1).await;
    sandbox.database.drop_tables();
    sandbox.database.write("new.table", "all that is left");

    sandbox.kubelet.kill_containers();
    hung(&sandbox, 2).await;
    sandbox.database.halfway(Halfway::GoOn);

    ends_as(&sandbox, Kind::Backup, "it", "Complete").await;
    assert_eq!(keys(&sandbox).await, ["it/1/new.table.sst", "it/backup.lock", "it/backupmeta"]);
}

#[tokio::test]
async fn a_snapshot_that_is_killed_at_its_checksum_is_good_only_if_it_lost_no_rows() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    sandbox.database.at_checksum(Halfway::Hang);
    create_backup(&sandbox, "sound", json!({})).await;
    hung(&sandbox, 1).await;
    sandbox.database.lose_rows();
    create_backup(&sandbox, "short", json!({})).await;
    hung(&sandbox, 2).await;

    sandbox.kubelet.kill_containers();

    ends_as(&sandbox, Kind::Backup, "sound", "Complete").await;
    let short = ends_as(&sandbox, Kind::Backup, "short", "Failed").await;
    assert_eq!(condition(&short, "Failed")["reason"], "BackupDamaged");
    assert_eq!(sandbox.database.calls().len(), 2, "br ran again");
}

#[tokio::test]
async fn a_job_that_a_quota_refuses_is_reported_and_made_once_there_is_room() {
    let sandbox = BackupSandbox::new().await;
    create(&sandbox, Kind::Quota, "none", json!({"hard": {"count/jobs.batch": "0"}})).await;
    sandbox.until(Kind::Quota, "none", |quota| quota["status"]["used"].is_object()).await;
    let _controller = sandbox.start().await;

    create_backup(&sandbox, "nightly", json!({})).await;

    let backup = reaches(&sandbox, Kind::Backup, "nightly", "RetryFailed").await;
    let refusal = condition(&backup, "RetryFailed");
    assert_eq!(refusal["reason"], "CreateBackupJobFailed");
    assert!(text(&refusal["message"]).contains("exceeded quota"), "{refusal}");
    sandbox.delete(Kind::Quota, "none").await;
    ends_as(&sandbox, Kind::Backup, "nightly", "Complete").await;
}

/// Known failure: the Jobs that clean and restore lack the tolerations and affinity, and are never scheduled.
#[tokio::test]
async fn every_job_carries_the_tolerations_and_the_affinity() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let tolerations = json!([{"key": "backups", "operator": "Exists"}]);
    let terms =
        json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": "backups", "operator": "Exists"}]}]});
    let affinity = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}});
    let placed = json!({"tolerations": tolerations, "affinity": affinity});

    back_up(&sandbox, "it", merged(placed.clone(), json!({"cleanPolicy": "Delete"}))).await;
    sandbox.database.drop_tables();
    create(&sandbox, Kind::Restore, "it", spec(&sandbox, "it", placed)).await;
    ends_as(&sandbox, Kind::Restore, "it", "Complete").await;
    delete_and_wait(&sandbox, "it").await;

    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-it", "restore-it", "clean-it"]);
    for pod in sandbox.kubelet.started() {
        let spec = json!(pod.spec);
        assert_eq!((&spec["tolerations"][0], &spec["affinity"]), (&tolerations[0], &affinity));
    }
}

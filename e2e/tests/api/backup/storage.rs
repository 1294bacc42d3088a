//! Storage that refuses, lacks the bucket, goes away, or is a folder.

use windlass_backup_stand_in::Halfway;

use super::*;

async fn set_secret_key(sandbox: &BackupSandbox, key: &str) {
    sandbox.patch(Kind::Secret, "storage", json!({"stringData": {"secret_key": key}})).await;
}

#[tokio::test]
async fn wrong_credentials_are_named_as_the_cause_and_never_shown() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    back_up(&sandbox, "good", json!({"cleanPolicy": "Delete"})).await;
    let before = keys(&sandbox).await;
    set_secret_key(&sandbox, &format!("{}-mistyped", ObjectStorage::SECRET_KEY)).await;

    create_backup(&sandbox, "refused", json!({})).await;
    create(&sandbox, Kind::Restore, "refused", spec(&sandbox, "good", json!({}))).await;
    for kind in [Kind::Backup, Kind::Restore] {
        let refused = ends_as(&sandbox, kind, "refused", "Failed").await;
        assert_eq!(condition(&refused, "Failed")["reason"], "StorageAccessDenied");
    }
    sandbox.delete(Kind::Backup, "good").await;
    let held = reaches(&sandbox, Kind::Backup, "good", "CleanFailed").await;

    assert_eq!(condition(&held, "CleanFailed")["reason"], "StorageAccessDenied");
    assert_eq!(keys(&sandbox).await, before);
    assert_no_secret_shows(&sandbox, &controller).await;
}

#[tokio::test]
async fn a_missing_bucket_is_named_and_the_backup_can_still_be_deleted() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    let s3 = merged(sandbox.s3("nightly"), json!({"bucket": "mistyped"}));

    create_backup(&sandbox, "nightly", json!({"s3": s3, "cleanPolicy": "Delete"})).await;

    let backup = ends_as(&sandbox, Kind::Backup, "nightly", "Failed").await;
    let failure = condition(&backup, "Failed");
    assert_eq!(failure["reason"], "BucketNotFound");
    assert!(text(&failure["message"]).contains("mistyped"), "{failure}");
    assert_no_secret_shows(&sandbox, &controller).await;
    delete_and_wait(&sandbox, "nightly").await;
}

#[tokio::test]
async fn an_outage_fails_a_running_backup_and_puts_off_cleaning_until_it_is_over() {
    let sandbox = BackupSandbox::with_own_storage().await;
    let controller = sandbox.start().await;
    let tables = sandbox.database.tables();
    tokio::join!(
        back_up(&sandbox, "kept", json!({})),
        back_up(&sandbox, "old", json!({"cleanPolicy": "Delete"}))
    );
    sandbox.database.halfway(Halfway::Hang);
    create_backup(&sandbox, "cut", json!({"cleanPolicy": "OnFailure"})).await;
    hung(&sandbox, 1).await;

    sandbox.storage.lock().stop();
    sandbox.database.halfway(Halfway::GoOn);
    sandbox.delete(Kind::Backup, "old").await;

    let cut = ends_as(&sandbox, Kind::Backup, "cut", "Failed").await;
    assert!(text(&condition(&cut, "Failed")["message"]).contains("Connection refused"), "{cut:#}");
    let old = reaches(&sandbox, Kind::Backup, "old", "CleanFailed").await;
    assert_eq!(condition(&old, "CleanFailed")["reason"], "StorageUnavailable");
    assert_no_secret_shows(&sandbox, &controller).await;

    sandbox.storage.lock().resume().unwrap();

    delete_and_wait(&sandbox, "cut").await;
    sandbox.until(Kind::Backup, "old", Value::is_null).await;
    assert_eq!(keys(&sandbox).await.iter().find(|key| !key.starts_with("kept/")), None);
    restore(&sandbox, "kept").await;
    assert_eq!(sandbox.database.tables(), tables);
}

#[tokio::test]
async fn a_snapshot_that_lost_a_file_while_it_ran_is_not_reported_as_good() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    sandbox.database.halfway(Halfway::Hang);
    create_backup(&sandbox, "nightly", json!({})).await;
    hung(&sandbox, 1).await;

    sandbox.bucket.delete("nightly/1/blog.posts.sst").await.unwrap();
    sandbox.database.halfway(Halfway::GoOn);

    let backup = ends_as(&sandbox, Kind::Backup, "nightly", "Failed").await;
    assert_eq!(condition(&backup, "Failed")["reason"], "BackupDamaged");
}

#[tokio::test]
async fn a_local_volume_holds_a_snapshot_that_restores_and_is_cleaned() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let (tables, volume) = (sandbox.database.tables(), tempfile::tempdir().unwrap());
    let local = json!({
        "prefix": "nightly",
        "volume": {"name": "backups", "hostPath": {"path": volume.path()}},
        "volumeMount": {"name": "backups", "mountPath": volume.path()},
    });
    let on_volume = json!({"s3": null, "local": local});

    back_up(&sandbox, "it", merged(on_volume.clone(), json!({"cleanPolicy": "Delete"}))).await;
    sandbox.database.drop_tables();
    create(&sandbox, Kind::Restore, "it", spec(&sandbox, "", on_volume)).await;
    ends_as(&sandbox, Kind::Restore, "it", "Complete").await;
    delete_and_wait(&sandbox, "it").await;

    assert_eq!(sandbox.database.tables(), tables);
    assert_eq!(volume.path().read_dir().unwrap().count(), 0);
}

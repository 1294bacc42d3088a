//! Deleting a Backup: what goes with it, and what must not.

use futures::{StreamExt, TryStreamExt, stream};
use windlass_backup_stand_in::Halfway;

use super::*;

fn deleting() -> Value {
    json!({"cleanPolicy": "Delete"})
}

/// Deletes a Backup whose cleaning is to be refused, and then lets it go as the refusal advises.
async fn assert_cleaning_is_refused(sandbox: &BackupSandbox, name: &str, reason: &str) {
    let before = keys(sandbox).await;
    sandbox.delete(Kind::Backup, name).await;

    let backup = reaches(sandbox, Kind::Backup, name, "CleanFailed").await;
    assert_eq!(condition(&backup, "CleanFailed")["reason"], reason);
    edit(sandbox, Kind::Backup, name, json!({"cleanPolicy": "Retain"})).await;
    sandbox.until(Kind::Backup, name, Value::is_null).await;

    assert!(!before.is_empty());
    assert_eq!(keys(sandbox).await, before);
}

#[tokio::test]
async fn cleaning_goes_past_a_page_of_listing_and_spares_a_prefix_that_begins_alike() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    for key in ["a/b.txt", "a/bc/backupmeta"] {
        sandbox.bucket.write(key, "another's").await.unwrap();
    }
    let in_pages = merged(deleting(), json!({"cleanOption": {"pageSize": 300}}));
    create(&sandbox, Kind::Backup, "large", spec(&sandbox, "a/b", in_pages)).await;
    ends_as(&sandbox, Kind::Backup, "large", "Complete").await;
    let write = async |number| sandbox.bucket.write(&format!("a/b/2/{number}.sst"), "data").await;
    stream::iter(0..1050).map(write).buffer_unordered(16).try_collect::<()>().await.unwrap();

    delete_and_wait(&sandbox, "large").await;

    assert_eq!(keys(&sandbox).await, ["a/b.txt", "a/bc/backupmeta"]);
}

#[tokio::test]
async fn a_good_backup_keeps_its_data_unless_the_policy_is_delete() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    tokio::join!(
        back_up(&sandbox, "plain", json!({})),
        back_up(&sandbox, "good", json!({"cleanPolicy": "OnFailure"}))
    );
    let before = keys(&sandbox).await;

    tokio::join!(delete_and_wait(&sandbox, "plain"), delete_and_wait(&sandbox, "good"));

    assert_eq!(keys(&sandbox).await, before);
}

#[tokio::test]
async fn a_plan_tells_whether_an_edit_lets_a_deleted_backups_data_go() {
    let sandbox = BackupSandbox::new().await;
    let mut controller = sandbox.start().await;
    back_up(&sandbox, "old", json!({"cleanPolicy": "OnFailure"})).await;
    controller.stop().await;
    sandbox.delete(Kind::Backup, "old").await;
    let kept = sandbox.edited(Kind::Backup, "old", &json!({"spec": {"cleanPolicy": "Retain"}})).await;

    let kept = sandbox.windlass("plan -f - -o json", &kept).await;
    let cleaned = sandbox.plan_and_edit(Kind::Backup, "old", deleting(), "").await;
    let _controller = sandbox.start().await;
    sandbox.until(Kind::Backup, "old", Value::is_null).await;

    assert_eq!((kept.disruption().len(), cleaned.disruption()), (0, vec!["delete-backup old".into()]));
    assert_eq!(keys(&sandbox).await, [""; 0]);
}

#[tokio::test]
async fn a_deletion_in_the_foreground_cleans_too() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    back_up(&sandbox, "old", deleting()).await;

    sandbox.api(Kind::Backup).delete("old", &kube::api::DeleteParams::foreground()).await.unwrap();

    sandbox.until(Kind::Backup, "old", Value::is_null).await;
    assert_eq!(keys(&sandbox).await, [""; 0]);
}

#[tokio::test]
async fn a_new_backup_waits_until_its_prefix_has_been_cleaned() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    back_up(&sandbox, "old", deleting()).await;
    job_ends(&sandbox, "backup-old").await;
    sandbox.kubelet.set_full(true);
    sandbox.delete(Kind::Backup, "old").await;
    waits_for(&sandbox, Kind::Backup, "old", "JobPending").await;

    create(&sandbox, Kind::Backup, "new", spec(&sandbox, "old/inside", json!({}))).await;
    waits_for(&sandbox, Kind::Backup, "new", "PrefixBeingCleaned").await;
    sandbox.kubelet.set_full(false);

    ends_as(&sandbox, Kind::Backup, "new", "Complete").await;
    let keys = keys(&sandbox).await;
    assert!(
        keys.contains(&"old/inside/backupmeta".into())
            && keys.iter().all(|key| key.starts_with("old/inside/"))
    );
}

#[tokio::test]
async fn the_top_of_a_bucket_is_never_cleaned() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    create(&sandbox, Kind::Backup, "top", spec(&sandbox, "", deleting())).await;
    ends_as(&sandbox, Kind::Backup, "top", "Complete").await;

    assert_cleaning_is_refused(&sandbox, "top", "EmptyPrefix").await;
}

#[tokio::test]
async fn a_prefix_that_holds_another_backup_is_not_cleaned() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    back_up(&sandbox, "outer", deleting()).await;
    create(&sandbox, Kind::Backup, "inner", spec(&sandbox, "outer/inner", json!({}))).await;
    ends_as(&sandbox, Kind::Backup, "inner", "Complete").await;

    assert_cleaning_is_refused(&sandbox, "outer", "SharedPrefix").await;
}

#[tokio::test]
async fn a_backup_that_failed_on_a_used_prefix_does_not_clean_what_was_there() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    back_up(&sandbox, "first", json!({})).await;
    delete_and_wait(&sandbox, "first").await;
    create(&sandbox, Kind::Backup, "second", spec(&sandbox, "first", json!({"cleanPolicy": "OnFailure"})))
        .await;
    ends_as(&sandbox, Kind::Backup, "second", "Failed").await;

    assert_cleaning_is_refused(&sandbox, "second", "SharedPrefix").await;
}

#[tokio::test]
async fn a_failed_backup_does_not_clean_the_good_one_that_later_took_its_prefix() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let br = json!({"cluster": "db", "options": ["--mistyped"]});
    create_backup(&sandbox, "first", json!({"br": br, "cleanPolicy": "OnFailure"})).await;
    ends_as(&sandbox, Kind::Backup, "first", "Failed").await;
    create(&sandbox, Kind::Backup, "second", spec(&sandbox, "first", json!({}))).await;
    ends_as(&sandbox, Kind::Backup, "second", "Complete").await;
    delete_and_wait(&sandbox, "second").await;

    assert_cleaning_is_refused(&sandbox, "first", "SharedPrefix").await;
}

/// Known failure: a Backup that is stuck in Scheduled cannot be deleted.
#[tokio::test]
async fn a_backup_whose_pod_never_starts_can_be_deleted() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    sandbox.kubelet.set_full(true);
    create_backup(&sandbox, "stuck", deleting()).await;
    sandbox.until(Kind::Job, "backup-stuck", |job| job["status"]["active"] == 1).await;

    delete_and_wait(&sandbox, "stuck").await;

    assert_eq!(sandbox.list(Kind::Pod, "").await, [Value::Null; 0]);
}

/// Known failure: finalizers keep a namespace from being deleted, since no Job can be made in it.
#[tokio::test]
async fn a_namespace_goes_with_its_backups_and_the_data_left_behind_is_reported() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    let backup = back_up(&sandbox, "nightly", deleting()).await;
    let before = keys(&sandbox).await;

    sandbox.delete(Kind::Namespace, &sandbox.name).await;

    let report = sandbox.event(&sandbox.name, "BackupDataLeftBehind").await;
    assert!(report.contains(text(&backup["status"]["backupPath"])), "{report}");
    sandbox.until(Kind::Namespace, &sandbox.name, Value::is_null).await;
    assert_eq!(controller.metric("windlass_backup_left_behind_total").await, 1.0);
    assert_eq!(keys(&sandbox).await, before);
}

/// Known failure: the partial files of a backup that failed midway stay for ever.
#[tokio::test]
async fn the_partial_files_of_a_failed_backup_go_with_it() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    sandbox.database.halfway(Halfway::Fail);
    create_backup(&sandbox, "half", json!({"cleanPolicy": "OnFailure"})).await;
    let backup = ends_as(&sandbox, Kind::Backup, "half", "Failed").await;
    assert!(text(&condition(&backup, "Failed")["message"]).contains("a store went away"), "{backup:#}");
    assert!(keys(&sandbox).await.iter().any(|key| key.ends_with(".sst")));

    delete_and_wait(&sandbox, "half").await;

    assert_eq!(keys(&sandbox).await, [""; 0]);
}

#[tokio::test]
async fn a_snapshot_that_failed_its_checksum_goes_though_it_looks_whole() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    sandbox.database.lose_rows();
    create_backup(&sandbox, "short", json!({"cleanPolicy": "OnFailure"})).await;
    ends_as(&sandbox, Kind::Backup, "short", "Failed").await;
    assert!(keys(&sandbox).await.iter().any(|key| key.ends_with("backupmeta")));

    delete_and_wait(&sandbox, "short").await;

    assert_eq!(keys(&sandbox).await, [""; 0]);
}

/// Known failure: cleaning fails for want of `backupmeta`.
#[tokio::test]
async fn a_backup_that_wrote_nothing_is_cleaned_without_complaint() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let br = json!({"cluster": "db", "options": ["--mistyped"]});
    create_backup(&sandbox, "none", merged(deleting(), json!({"br": br}))).await;
    let backup = ends_as(&sandbox, Kind::Backup, "none", "Failed").await;
    assert!(
        text(&condition(&backup, "Failed")["message"]).contains("unknown flag: --mistyped"),
        "{backup:#}"
    );

    delete_and_wait(&sandbox, "none").await;

    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-none", "clean-none"]);
}

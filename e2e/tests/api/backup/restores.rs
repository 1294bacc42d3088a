//! A Restore that does not go well.

use windlass_backup_stand_in::Halfway;

use super::*;

async fn begin_restore(sandbox: &BackupSandbox, halfway: Halfway, more: Value) {
    back_up(sandbox, "nightly", json!({})).await;
    sandbox.database.drop_tables();
    sandbox.database.halfway(halfway);
    create(sandbox, Kind::Restore, "it", spec(sandbox, "nightly", more)).await;
}

/// Known failure: a Restore stays Running after its process is killed.
#[tokio::test]
async fn a_restore_that_is_killed_fails_and_is_not_run_again() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    begin_restore(&sandbox, Halfway::Hang, json!({})).await;
    hung(&sandbox, 1).await;
    reaches(&sandbox, Kind::Restore, "it", "Running").await;

    sandbox.kubelet.kill_containers();

    let restore = ends_as(&sandbox, Kind::Restore, "it", "Failed").await;
    assert!(text(&condition(&restore, "Failed")["message"]).contains("137"), "{restore:#}");
    controller.idle().await;
    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-nightly", "restore-it"]);
}

#[tokio::test]
async fn a_failed_restore_is_pruned_if_it_asks_to_be() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;

    begin_restore(&sandbox, Halfway::Fail, json!({"prune": "afterFailed"})).await;

    let restore = reaches(&sandbox, Kind::Restore, "it", "PruneComplete").await;
    assert!(text(&condition(&restore, "Failed")["message"]).contains("a store went away"), "{restore:#}");
    assert_eq!(sandbox.kubelet.jobs_run(), ["backup-nightly", "restore-it", "restore-it-prune"]);
    assert!(!sandbox.database.is_restoring());
}

#[tokio::test]
async fn a_restore_from_an_empty_prefix_says_that_no_backup_is_there() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;

    create(&sandbox, Kind::Restore, "it", spec(&sandbox, "mistyped", json!({}))).await;

    let restore = ends_as(&sandbox, Kind::Restore, "it", "Failed").await;
    assert_eq!(condition(&restore, "Failed")["reason"], "BackupNotFound");
}

#[tokio::test]
async fn data_is_not_cleaned_from_under_a_restore() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let tables = sandbox.database.tables();
    back_up(&sandbox, "nightly", json!({"cleanPolicy": "Delete"})).await;
    sandbox.database.drop_tables();
    sandbox.database.halfway(Halfway::Hang);
    create(&sandbox, Kind::Restore, "it", spec(&sandbox, "nightly", json!({}))).await;
    hung(&sandbox, 1).await;

    sandbox.delete(Kind::Backup, "nightly").await;
    waits_for(&sandbox, Kind::Backup, "nightly", "DataInUse").await;
    sandbox.database.halfway(Halfway::GoOn);

    sandbox.until(Kind::Backup, "nightly", Value::is_null).await;
    ends_as(&sandbox, Kind::Restore, "it", "Complete").await;
    assert_eq!(sandbox.database.tables(), tables);
    assert_eq!(keys(&sandbox).await, [""; 0]);
}

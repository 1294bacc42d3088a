//! dumpling and lightning, and the GC lifetime that a Job raises while it reads.

use windlass_backup_stand_in::Halfway;

use super::*;

const USUAL_LIFE_TIME: &str = "10m0s";

async fn create_dump(sandbox: &BackupSandbox, more: Value) {
    let dump = json!({"br": null, "from": sandbox.sql(), "storageSize": "1Gi"});
    create_backup(sandbox, "dump", merged(dump, more)).await;
}

async fn create_import(sandbox: &BackupSandbox, archive: &Value) {
    let s3 = merged(sandbox.s3(""), json!({"path": archive}));
    create(sandbox, Kind::Restore, "it", json!({"s3": s3, "to": sandbox.sql(), "storageSize": "1Gi"})).await;
}

#[tokio::test]
async fn a_dump_is_one_archive_that_imports_to_the_same_bytes_and_is_cleaned_alone() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    let (tables, before) = (sandbox.database.tables(), sandbox.database.now());
    sandbox.bucket.write("dump/older.tgz", "another's").await.unwrap();

    create_dump(&sandbox, json!({"cleanPolicy": "Delete"})).await;
    let status = ends_as(&sandbox, Kind::Backup, "dump", "Complete").await["status"].take();

    let archive = text(&status["backupPath"]).strip_prefix(&format!("s3://{}/", sandbox.name)).unwrap();
    assert_eq!(keys(&sandbox).await, [archive, "dump/older.tgz"]);
    assert_eq!(status["backupSize"], sandbox.bucket.read(archive).await.unwrap().len());
    assert!((before..sandbox.database.now()).contains(&text(&status["commitTs"]).parse().unwrap()));
    assert_eq!(sandbox.database.gc_life_time(), USUAL_LIFE_TIME);

    sandbox.database.drop_tables();
    create_import(&sandbox, &status["backupPath"]).await;
    ends_as(&sandbox, Kind::Restore, "it", "Complete").await;

    assert_eq!(sandbox.database.tables(), tables);
    assert_has_no_secret(&public_record(&sandbox, &controller).await);
    // dumpling takes a password nowhere but on its command line.
    let mut words = sandbox.database.calls().concat();
    words.remove(words.iter().position(|word| *word == format!("--password={PASSWORD}")).unwrap());
    assert_has_no_secret(&words.join("\n"));

    delete_and_wait(&sandbox, "dump").await;
    assert_eq!(keys(&sandbox).await, ["dump/older.tgz"]);
}

#[tokio::test]
async fn the_gc_life_time_is_put_back_after_a_kill_whether_or_not_a_retry_follows() {
    for (retries, end) in [(1, "Complete"), (0, "Failed")] {
        let sandbox = BackupSandbox::new().await;
        let _controller = sandbox.start().await;
        sandbox.database.halfway(Halfway::Hang);
        let policy = json!({"minRetryDuration": "1s", "maxRetryTimes": retries});
        create_dump(&sandbox, json!({"backoffRetryPolicy": policy})).await;
        hung(&sandbox, 1).await;
        assert_eq!(sandbox.database.gc_life_time(), "72h");

        sandbox.kubelet.kill_containers();
        hung(&sandbox, 1 + retries).await;
        sandbox.database.halfway(Halfway::GoOn);

        ends_as(&sandbox, Kind::Backup, "dump", end).await;
        let is_forgotten =
            |dump: &Value| dump["metadata"]["annotations"]["windlass.dev/saved-gc-life-time"].is_null();
        sandbox.until(Kind::Backup, "dump", is_forgotten).await;
        assert_eq!(sandbox.database.gc_life_time(), USUAL_LIFE_TIME);
    }
}

#[tokio::test]
async fn a_wrong_password_is_named_as_the_cause_and_never_shown() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    sandbox.patch(Kind::Secret, "sql", json!({"stringData": {"password": format!("{PASSWORD}!")}})).await;

    create_dump(&sandbox, json!({})).await;

    let dump = ends_as(&sandbox, Kind::Backup, "dump", "Failed").await;
    assert!(text(&condition(&dump, "Failed")["message"]).contains("Access denied"), "{dump:#}");
    assert_no_secret_shows(&sandbox, &controller).await;
}

#[tokio::test]
async fn an_import_that_is_cut_short_fails_although_lightning_exits_with_zero() {
    for habit in [Halfway::Hang, Halfway::Cancel] {
        let sandbox = BackupSandbox::new().await;
        let _controller = sandbox.start().await;
        create_dump(&sandbox, json!({})).await;
        let dump = ends_as(&sandbox, Kind::Backup, "dump", "Complete").await;
        sandbox.database.halfway(habit);

        create_import(&sandbox, &dump["status"]["backupPath"]).await;
        if habit == Halfway::Hang {
            hung(&sandbox, 1).await;
            evict_pod(&sandbox).await;
        }

        ends_as(&sandbox, Kind::Restore, "it", "Failed").await;
        assert!(sandbox.kubelet.logs().contains("tidb lightning canceled"));
    }
}

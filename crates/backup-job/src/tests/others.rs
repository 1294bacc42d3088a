//! Log commands, restores and compactions.

use super::*;

fn log(command: &str) -> String {
    format!("backup --backupName=it --mode=log --subcommand=log-{command}")
}

#[tokio::test]
async fn a_log_is_started_truncated_and_stopped_even_while_its_storage_is_gone() {
    let world = World::new("Backup", "{br: {cluster: db}, backupMode: log}");
    world.write("made/backupmeta", message(&[(5, 42)], &[]));
    world.tool(Tool::Br, r#"[ "$2" != start ] || { mkdir "$STORE/a"; cp -R ../made "$STORE/a/b"; }"#);

    world.run(&log("start")).await.unwrap();
    assert_eq!([&world.status()["phase"], &world.status()["commitTs"]], ["Running", "42"]);
    assert_eq!(world.resource()["metadata"]["annotations"], Value::Null);

    world.run(&log("truncate --truncate-until=2023-11-14T22:13:20Z")).await.unwrap();
    assert_eq!(world.status()["logSuccessTruncateUntil"], "2023-11-14T22:13:20Z");
    assert!(world.text("tmp/br").ends_with("--until=445644800000000000 --yes\n"));

    fs::remove_dir_all(world.path("store")).unwrap();
    world.run(&log("truncate --truncate-until=9")).await.unwrap_err();
    assert_eq!(world.status()["logSubCommandStatuses"]["log-truncate"]["phase"], "Failed");
    assert_eq!(world.status()["logSuccessTruncateUntil"], "2023-11-14T22:13:20Z");

    world.edit(|backup| backup["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z"));
    world.run(&log("stop")).await.unwrap();
    assert_eq!(world.status()["phase"], "Stopped");
}

#[tokio::test]
async fn a_restore_needs_a_backup_and_reports_its_time() {
    let world = World::new("Restore", "{br: {cluster: db}, backoffLimit: 1}");
    world.tool(Tool::Br, "");

    world.run("restore --restoreName=it").await.unwrap_err();
    assert_eq!(world.cause("RetryFailed"), "BackupNotFound: local:///store/a/b/backupmeta does not exist");
    assert!(!world.has_run(Tool::Br));

    snapshot(&world, "store/a/b", 77);
    world.run("restore --restoreName=it").await.unwrap();
    assert_eq!([&world.status()["phase"], &world.status()["commitTs"]], ["Complete", "77"]);
}

#[tokio::test]
async fn a_restore_to_the_end_of_the_log_reports_where_that_was() {
    let world = World::new("Restore", "{br: {cluster: db}, logRestoreStartTs: '5'}");
    world.write("store/a/b/backupmeta", message(&[(5, 4)], &[]));
    world.tool(
        Tool::Br,
        r#"echo '[t] [INFO] [a:1] ["restore log success summary"] [restore-from=5] [restore-to=8]'"#,
    );

    world.run("restore --restoreName=it --mode=pitr --pitrRestoredTs=0").await.unwrap();

    assert_eq!(world.status()["commitTs"], "8");
}

#[tokio::test]
async fn a_failed_restore_is_pruned_once() {
    for (abort, end) in [("true", "PruneComplete"), ("false", "PruneFailed")] {
        let world = World::new("Restore", "br: {cluster: db}");
        snapshot(&world, "store/a/b", 77);
        world.tool(Tool::Br, &format!(r#"[ "$1" = abort ]; {abort}"#));
        world.run("restore --restoreName=it").await.unwrap_err();
        assert!(world.cause("Failed").starts_with("RestoreDataFromRemoteFailed"));

        assert_eq!(world.run("restore --restoreName=it --abort=true").await.is_ok(), abort == "true");
        fs::remove_file(world.path("tmp/br")).unwrap();
        world.run("restore --restoreName=it --abort=true").await.unwrap();

        assert!(world.status()["phase"] == end && !world.has_run(Tool::Br));
    }
}

#[tokio::test]
async fn a_compaction_that_gives_up_is_not_complete_whatever_its_exit_code() {
    let world = World::new("CompactBackup", "{br: {cluster: db}, startTs: '3', endTs: '9'}");
    world.write("store/a/b/backupmeta", "");
    world.tool(Tool::Br, "echo '[t] [INFO] [a:1] [Welcome]'; echo c3RvcmFnZQ==");
    world.tool(Tool::TikvCtl, r#"echo '{"message":"Compaction aborted.","err":"bad c3RvcmFnZQ=="}' >&2"#);
    world.run("compact --resourceName=it").await.unwrap_err();
    assert_eq!(
        world.status(),
        json!({"state": "RetryFailed", "message": "CompactionFailed: tikv-ctl gave up: bad [redacted]"})
    );

    let counts = r#""meta_completed":1,"meta_total":2,"bytes_compacted":3,"bytes_to_compact":"4""#;
    world.tool(Tool::TikvCtl, &format!(r#"echo '{{"message":"Finishing compaction.",{counts}}}' >&2"#));
    world.run("compact --resourceName=it").await.unwrap();

    assert_eq!(
        world.status(),
        json!({"state": "Complete", "endTs": "9", "progress": "[READ_META(1/2),COMPACT_WORK(3/4)]"})
    );
    assert_eq!(
        world.text("tmp/tikv-ctl"),
        "--log-level=INFO --log-format=json compact-log-backup --storage-base64=c3RvcmFnZQ== --from=3 --until=9 -N 4\n"
    );
}

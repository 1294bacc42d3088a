//! A schedule's Backups, from their slot to the cleaning of their data.

use std::collections::BTreeSet;

use windlass_backup_stand_in::Halfway;

use super::*;

async fn create_schedule(sandbox: &BackupSandbox, retention: Value) {
    let template = backup_spec(sandbox, "often", json!({"cleanPolicy": "Delete"}));
    let spec = merged(json!({"schedule": "@every 1s", "backupTemplate": template}), retention);
    create(sandbox, Kind::BackupSchedule, "often", spec).await;
}

/// Returns once no more Backups can come.
async fn pause(sandbox: &BackupSandbox) {
    edit(sandbox, Kind::BackupSchedule, "often", json!({"pause": true})).await;
    waits_for(sandbox, Kind::BackupSchedule, "often", "Paused").await;
}

/// Waits until the Backups, oldest first, are as wanted.
async fn backups_until(sandbox: &BackupSandbox, holds: impl Fn(&[Value]) -> bool) -> Vec<Value> {
    let look = async || {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        Some(sandbox.list(Kind::Backup, "").await).filter(|backups| holds(backups))
    };
    eventually("the schedule's Backups", look).await
}

fn is_complete(backup: &Value) -> bool {
    backup["status"]["phase"] == "Complete"
}

fn name(backup: &Value) -> &str {
    text(&backup["metadata"]["name"])
}

fn prefix_of<'a>(sandbox: &BackupSandbox, backup: &'a Value) -> &'a str {
    text(&backup["status"]["backupPath"]).strip_prefix(&format!("s3://{}/", sandbox.name)).unwrap()
}

/// Waits until one good Backup is left, checks that the bucket holds its data alone, and returns its prefix.
async fn one_is_left(sandbox: &BackupSandbox) -> String {
    let left = backups_until(sandbox, |backups| matches!(backups, [one] if is_complete(one))).await;
    let prefix = prefix_of(sandbox, &left[0]);
    let keys = keys(sandbox).await;
    assert!(keys.contains(&format!("{prefix}/backupmeta")), "{keys:?}");
    assert_eq!(keys.iter().find(|key| !key.starts_with(prefix)), None);
    prefix.into()
}

/// Known failure: a Backup that has only just been made has no `commitTs`, and is taken for expired.
#[tokio::test]
async fn a_backup_that_has_not_ended_does_not_expire() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    sandbox.kubelet.set_full(true);
    create_schedule(&sandbox, json!({"maxReservedTime": "1s"})).await;
    let first = backups_until(&sandbox, |backups| !backups.is_empty()).await.remove(0);

    // The next slot has come, so the window has passed too.
    waits_for(&sandbox, Kind::BackupSchedule, "often", "BackupRunning").await;
    pause(&sandbox).await;
    sandbox.kubelet.set_full(false);

    ends_as(&sandbox, Kind::Backup, name(&first), "Complete").await;
    assert_eq!(controller.proxy.changes_where(|seen| seen.method == "DELETE"), [""; 0]);
}

/// Known failures: a failed Backup has no `commitTs` and is deleted at once; those past the window are never deleted.
#[tokio::test]
async fn backups_stay_for_the_whole_window_and_then_all_but_the_last_good_one_go() {
    let sandbox = BackupSandbox::new().await;
    let controller = sandbox.start().await;
    sandbox.database.halfway(Halfway::Fail);
    create_schedule(&sandbox, json!({"maxReservedTime": "1h"})).await;
    let failed = backups_until(&sandbox, |backups| !backups.is_empty()).await.remove(0);
    ends_as(&sandbox, Kind::Backup, name(&failed), "Failed").await;
    sandbox.database.halfway(Halfway::GoOn);
    backups_until(&sandbox, |backups| backups.iter().filter(|backup| is_complete(backup)).count() >= 2).await;
    pause(&sandbox).await;

    let deletions =
        controller.proxy.changes_where(|seen| seen.method == "DELETE" && seen.path.contains("/backups/"));
    assert_eq!(deletions, [""; 0]);
    let newest = sandbox.list(Kind::Backup, "").await.pop().unwrap();

    edit(&sandbox, Kind::BackupSchedule, "often", json!({"maxReservedTime": "1s"})).await;

    one_is_left(&sandbox).await;
    assert!(is_complete(&sandbox.get(Kind::Backup, name(&newest)).await));
}

#[tokio::test]
async fn retention_keeps_the_log_and_a_base_from_which_its_end_can_be_restored() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let template = backup_spec(&sandbox, "logs", json!({"backupMode": "log"}));
    create_schedule(&sandbox, json!({"maxReservedTime": "1h", "logBackupTemplate": template})).await;
    sandbox.until(Kind::Backup, "log-often", |log| log["status"]["commitTs"].is_string()).await;
    // Two more, so that the last one begins after the log.
    let count = sandbox.list(Kind::Backup, "").await.len();
    backups_until(&sandbox, |backups| backups.len() >= count + 2).await;
    pause(&sandbox).await;
    let base = sandbox.list(Kind::Backup, "").await.pop().unwrap();
    let base = ends_as(&sandbox, Kind::Backup, name(&base), "Complete").await;
    sandbox.database.write("shop.orders", "after the last snapshot");
    let (tables, end) = (sandbox.database.tables(), log::flush(&sandbox).await);

    edit(&sandbox, Kind::BackupSchedule, "often", json!({"maxReservedTime": "1ms"})).await;

    let is_truncated = |log: &Value| log["status"]["logSuccessTruncateUntil"] == base["status"]["commitTs"];
    let log = sandbox.until(Kind::Backup, "log-often", is_truncated).await;
    backups_until(&sandbox, |backups| backups.iter().map(name).eq(["log-often", name(&base)])).await;
    sandbox.database.drop_tables();
    log::restore_to(&sandbox, end, prefix_of(&sandbox, &log), prefix_of(&sandbox, &base)).await;
    assert_eq!(sandbox.database.tables(), tables);
}

#[tokio::test]
async fn a_kill_after_every_write_costs_no_backup_and_repeats_none() {
    let sandbox = BackupSandbox::new().await;
    let (tables, mut prefix) = (sandbox.database.tables(), String::new());

    let story = async {
        create_schedule(&sandbox, json!({"maxBackups": 1})).await;
        backups_until(&sandbox, |backups| backups.len() >= 2).await;
        pause(&sandbox).await;
        prefix = one_is_left(&sandbox).await;
    };
    let last_writes = sandbox.under_kills(story).await;

    for (method, resource) in [("POST", "/backups"), ("POST", "/jobs"), ("DELETE", "/backups")] {
        let was_cut = last_writes.iter().any(|write| write.starts_with(method) && write.contains(resource));
        assert!(was_cut, "no kill after {method} {resource}: {last_writes:#?}");
    }
    let jobs = sandbox.kubelet.jobs_run();
    assert_eq!(BTreeSet::from_iter(&jobs).len(), jobs.len(), "{jobs:?}");
    let _controller = sandbox.start().await;
    restore(&sandbox, &prefix).await;
    assert_eq!(sandbox.database.tables(), tables);
}

#[tokio::test]
async fn a_shorter_retention_deletes_the_backups_that_were_planned() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    create_schedule(&sandbox, json!({})).await;
    backups_until(&sandbox, |backups| backups.len() >= 2).await;
    pause(&sandbox).await;
    let before = backups_until(&sandbox, |backups| backups.iter().all(is_complete)).await;

    let planned = sandbox.plan_and_edit(Kind::BackupSchedule, "often", json!({"maxBackups": 1}), "").await;
    one_is_left(&sandbox).await;

    let left = sandbox.list(Kind::Backup, "").await;
    let gone = Vec::from_iter(before.iter().map(name).filter(|it| *it != name(&left[0])));
    assert_eq!(planned.sorted("delete-backup"), gone);
}

#[tokio::test]
async fn a_plan_and_why_both_name_the_secret_that_a_backup_lacks() {
    let sandbox = BackupSandbox::new().await;
    let _controller = sandbox.start().await;
    let mut spec = backup_spec(&sandbox, "once", json!({}));
    spec["s3"]["secretName"] = json!("absent");
    let backup = sandbox.manifest(Kind::Backup, json!({"metadata": {"name": "once"}, "spec": spec}));

    let planned = sandbox.windlass("plan -f -", &backup.to_string()).await;
    sandbox.create(Kind::Backup, backup).await;

    assert!(planned.out.contains("Waits: Secret absent does not exist"), "{planned:#?}");
    let found = sandbox.why("bk/once", &["Backup once: SecretMissing"]).await;
    assert_eq!(found["chain"][0]["message"], "Secret absent does not exist");
}

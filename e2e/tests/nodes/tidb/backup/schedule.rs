//! The example's schedule, sped up: it fires, and then its retention is tightened.

use anyhow::{Context, ensure};
use kube::ResourceExt;
use serde_json::{Value, json};
use windlass_api::tidb::Backup;

use super::site::{Site, example, prefix_of};

pub const EXAMPLE: &str = include_str!("../../../../../examples/tidb-backup.yaml");
pub const LOG: &str = "log-nightly";
const SCHEDULE: &str = "backupschedule/nightly";

/// Leaves the schedule paused, with at least three good snapshots and a running log.
pub async fn fire_three_times(site: &Site<'_>) {
    let mut schedule = example(EXAMPLE);
    schedule["spec"]["schedule"] = json!("@every 2s");
    site.adapt(&mut schedule["spec"]["backupTemplate"]);
    site.adapt(&mut schedule["spec"]["logBackupTemplate"]);

    site.apply(schedule);

    let made = async || {
        let made = snapshots(site).await;
        ensure!(made.len() >= 3, "there are {}", made.len());
        Ok(())
    };
    site.db.until("the schedule to fire three times", made).await;
    site.edit(SCHEDULE, json!({"pause": true}));
    let has_paused = async || {
        let annotations = site.db.kubectl(&format!("annotate {SCHEDULE} --list"));
        ensure!(annotations.contains("Paused"), "{annotations}");
        Ok(())
    };
    site.db.until("the schedule to pause", has_paused).await;
    for snapshot in snapshots(site).await {
        site.reaches(&format!("backup/{}", snapshot.name_any()), "Complete").await;
    }
    site.reaches(&format!("backup/{LOG}"), "Running").await;
    for snapshot in snapshots(site).await {
        let names = site.bucket.names_in(prefix_of(&snapshot)).await;
        assert!(
            names.contains(&"backupmeta".into()) && names.iter().any(|it| it.ends_with(".sst")),
            "{names:?}"
        );
    }
}

pub async fn keep_the_newest_two(site: &Site<'_>) {
    tighten(site, json!({"maxReservedTime": null, "maxBackups": 2}), 2).await;
}

/// All snapshots are older than the window, but the log leads on from the last.
pub async fn keep_only_the_base_of_the_log(site: &Site<'_>, last_write: u64) {
    site.data.flush_log(site.db, &site.bucket).await;
    let log = async || site.backups.get(LOG).await?.status.context("it has no status");
    let has_caught_up = async || {
        let checkpoint: u64 = log().await?.log_checkpoint_ts.parse()?;
        ensure!(checkpoint >= last_write, "its checkpoint is {checkpoint}, before {last_write}");
        Ok(())
    };
    site.db.until("the log to catch up", has_caught_up).await;

    tighten(site, json!({"maxReservedTime": "1ms"}), 1).await;

    let base = snapshots(site).await.remove(0).status.unwrap().job.commit_ts;
    let is_truncated = async || {
        let log = log().await?;
        ensure!(log.log_success_truncate_until == base, "{log:#?}");
        Ok(())
    };
    site.db.until("the log to be truncated up to its base", is_truncated).await;
}

/// Sets `retention`, after which the newest `kept` snapshots must be all that is left, and nothing else is touched.
async fn tighten(site: &Site<'_>, retention: Value, kept: usize) {
    let mut expired = snapshots(site).await;
    let staying = expired.split_off(expired.len() - kept);
    assert!(!expired.is_empty());
    for prefix in expired.iter().map(prefix_of) {
        let (parent, _) = prefix.rsplit_once('/').unwrap();
        for neighbour in [format!("{prefix}0/backupmeta"), format!("{prefix}.txt"), format!("{parent}/notes")]
        {
            site.bucket.storage.write(&neighbour, b"not the schedule's".to_vec()).await.unwrap();
        }
    }
    // The log changes by itself. That nothing of it is lost is shown by restoring from it.
    let log = site.backups.get(LOG).await.unwrap();
    let is_in = |backup: &Backup, key: &str| key.starts_with(&format!("{}/", prefix_of(backup)));
    let mut expected = site.bucket.objects(|key| !is_in(&log, key)).await;
    expected.retain(|key, _| !expired.iter().any(|backup| is_in(backup, key)));

    site.edit(SCHEDULE, retention);

    let names = |backups: &[Backup]| Vec::from_iter(backups.iter().map(ResourceExt::name_any));
    let has_expired = async || {
        let left = names(&snapshots(site).await);
        ensure!(left == names(&staying), "{left:?} are left");
        Ok(())
    };
    site.db.until(&format!("retention to leave {kept}"), has_expired).await;
    assert_eq!(site.bucket.objects(|key| !is_in(&log, key)).await, expected);
}

/// Oldest first, as their names end in their times.
pub async fn snapshots(site: &Site<'_>) -> Vec<Backup> {
    let all = site.backups.list(&Default::default()).await.unwrap();
    all.into_iter().filter(|backup| backup.name_any().starts_with("nightly-")).collect()
}

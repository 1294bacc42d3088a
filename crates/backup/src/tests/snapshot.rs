use windlass_api::tidb::BackupStatus;
use windlass_backup_protocol::{Phase, Stages};

use super::{
    BR, DUMP, S3,
    scene::{Scene, yaml},
};

const JOB: &str = "backup-n";

fn running(more: &str) -> Scene {
    let mut scene = Scene::backup(&[BR, S3, more]);
    scene.settle().report(Phase::Prepare).report(Phase::Running);
    scene
}

#[test]
fn a_finished_backup_is_never_run_again_though_its_job_is_gone() {
    for end in [Phase::Complete, Phase::Failed] {
        let mut scene = running("");
        scene.report(end).jobs.clear();

        assert_eq!(scene.after(9999).launched, [JOB]);
        assert_eq!((scene.wait(), scene.looks_again_in()), ("", None));
    }
}

#[test]
fn a_killed_job_is_retried_with_a_doubling_delay_until_the_tries_run_out() {
    let mut scene = running("");

    for (delay, runs) in [(300, 1), (600, 2)] {
        assert_eq!(scene.end_job(JOB, "Failed").looks_again_in(), Some(delay));
        assert_eq!(scene.after(delay as u64 - 1).launched.len(), runs);
        assert_eq!(scene.after(1).launched.len(), runs + 1);
        assert_eq!(scene.phase(), "Scheduled");
    }

    assert_eq!(
        scene.end_job(JOB, "Failed").stage(),
        "Failed AlreadyFailed Job backup-n has failed: BackoffLimitExceeded; maxRetryTimes is 2"
    );
    let status: BackupStatus = scene.status();
    assert!(status.job.reached(Phase::Restart).is_some());
    assert_eq!(
        Vec::from_iter(status.backoff_retry_status.iter().map(|record| record.real_retry_at.is_some())),
        [true, true, false]
    );
}

#[test]
fn what_a_job_said_last_is_part_of_the_verdict() {
    let mut scene = running("backoffRetryPolicy: {maxRetryTimes: 0}");

    assert!(
        scene
            .end_job(JOB, "Failed")
            .stage()
            .ends_with("BackoffLimitExceeded: by the Job; maxRetryTimes is 0")
    );
}

#[test]
fn no_retry_begins_past_the_timeout() {
    let mut scene = running("backoffRetryPolicy: {retryTimeout: 10m}");
    scene.end_job(JOB, "Failed").after(300).end_job(JOB, "Failed");

    assert!(scene.stage().ends_with("past retryTimeout, 600s after the first failure"), "{}", scene.stage());
}

#[test]
fn a_job_that_is_deleted_or_ends_in_silence_is_not_taken_for_a_success() {
    let (mut deleted, mut silent) = (running(""), running(""));
    deleted.jobs.clear();
    silent.end_job(JOB, "Complete");

    for scene in [deleted.settle(), &mut silent] {
        assert_eq!(scene.wait(), "RetryBackoff");
        assert_eq!(scene.after(300).launched, [JOB, JOB]);
    }
}

#[test]
fn a_backup_says_what_it_lacks_and_starts_once_that_is_there() {
    let mut scene = Scene::backup(&[BR, S3]);
    let (cluster, keys) = (scene.cluster.take().unwrap(), scene.supplies.secrets.remove("keys").unwrap());
    assert_eq!(scene.settle().stage(), "RetryFailed ClusterMissing TidbCluster ns/db does not exist");

    scene.cluster.insert(cluster.clone())["status"].take();
    assert_eq!(scene.settle().stage(), "RetryFailed ClusterNotReady TidbCluster ns/db is not Ready");

    scene.cluster = Some(cluster);
    assert_eq!(scene.settle().stage(), "RetryFailed SecretMissing Secret keys does not exist");
    assert_eq!(scene.looks_again_in(), Some(10));

    scene.supplies.secrets.insert("keys".into(), ["access_key".into()].into());
    assert_eq!(scene.settle().stage(), "RetryFailed SecretIncomplete Secret keys has no key secret_key");

    scene.supplies.secrets.insert("keys".into(), keys);
    scene.quota = Some("exceeded quota");
    assert_eq!(scene.settle().stage(), "RetryFailed CreateBackupJobFailed exceeded quota");

    scene.quota = None;
    assert_eq!((&*scene.settle().stage(), &scene.launched), ("Scheduled", &vec![JOB.into()]));
}

#[test]
fn a_job_of_an_earlier_backup_of_this_name_is_not_adopted() {
    let mut earlier = running("");
    earlier.end_job(JOB, "Failed");
    let mut scene = Scene::backup(&[BR, S3]);
    scene.jobs = earlier.jobs;

    assert_eq!(scene.edit("metadata: {uid: another}").wait(), "JobInTheWay");
    assert!(scene.status::<BackupStatus>().backoff_retry_status.is_empty());
}

#[test]
fn a_gc_lifetime_that_a_killed_job_left_raised_is_put_back() {
    let mut scene = Scene::backup(&[DUMP, S3, "backoffRetryPolicy: {maxRetryTimes: 0}"]);
    scene
        .settle()
        .report(Phase::Running)
        .edit("metadata: {annotations: {windlass.dev/saved-gc-life-time: 10m}}");

    assert_eq!(scene.end_job(JOB, "Failed").launched, [JOB, "gc-b-n"]);
    assert_eq!(scene.end_job("gc-b-n", "Failed").wait(), "GcLifeTimeRaised");
}

#[test]
fn a_volume_snapshot_is_refused_when_new_and_untouched_when_begun() {
    let mut scene = Scene::backup(&[BR, S3, "backupMode: volume-snapshot\ncleanPolicy: Delete"]);
    let mut begun = Scene::backup(&[BR, S3, "backupMode: volume-snapshot\ncleanPolicy: Delete"]);
    begun
        .edit("{metadata: {finalizers: [tidb.pingcap.com/backup-protection]}, status: {phase: Running}}")
        .delete();

    scene.settle();
    assert_eq!((scene.phase(), scene.is_protected()), ("Invalid", false));
    assert_eq!((begun.phase(), begun.is_protected(), begun.launched.len()), ("Running", true, 0));
    assert!(begun.events[0].contains("VolumeSnapshotUnfinished"));
}

#[test]
fn a_job_without_an_owner_is_adopted_unless_it_is_older_than_the_backup() {
    for (created, wait) in [("2030-01-01T00:00:00Z", "JobRunning"), ("2029-01-01T00:00:00Z", "JobInTheWay")] {
        let mut scene = Scene::backup(&[BR, S3]);
        let job =
            format!("{{metadata: {{name: {JOB}, creationTimestamp: '{created}'}}, status: {{active: 1}}}}");
        scene.jobs.insert(JOB.into(), yaml(&job));

        assert_eq!(scene.edit("metadata: {creationTimestamp: '2030-01-01T00:00:00Z'}").wait(), wait);
    }
}

use windlass_backup_protocol::Phase;

use super::{BR, S3, scene::Scene};

const JOB: &str = "restore-n";

fn running(more: &str) -> Scene {
    let mut scene = Scene::of("Restore", &[BR, S3, more]);
    scene.settle().report(Phase::Running);
    scene
}

#[test]
fn a_restore_ends_with_its_job_however_that_ends_and_is_not_run_again() {
    let endings = [
        (Some("Failed"), "has failed: BackoffLimitExceeded"),
        (Some("Complete"), "has ended without a report, so its result is unknown"),
        (None, "was deleted before it ended"),
    ];
    for (ending, why) in endings {
        let mut scene = running("");
        match ending {
            Some(ending) => _ = scene.end_job(JOB, ending),
            None => scene.jobs.clear(),
        }

        assert_eq!(scene.after(9999).stage(), format!("Failed AlreadyFailed Job restore-n {why}"));
        assert_eq!(scene.launched, [JOB]);
    }
}

#[test]
fn the_cause_of_the_last_try_is_kept() {
    let mut scene = running("backoffLimit: 2");

    assert_eq!(scene.report(Phase::RetryFailed).phase(), "RetryFailed");
    assert!(scene.end_job(JOB, "Failed").stage().ends_with("BackoffLimitExceeded: by the Job"));
}

#[test]
fn a_point_in_time_restore_waits_until_gc_is_off() {
    let mut scene = Scene::of("Restore", &[BR, S3, "restoreMode: pitr\nlogRestoreStartTs: '5'"]);
    assert_eq!(scene.settle().wait(), "GcNotOff");
    assert!(scene.launched.is_empty());

    scene.gc_is_off = true;
    assert_eq!(scene.settle().launched, [JOB]);
}

#[test]
fn only_a_failed_restore_is_pruned_once_and_after_its_job_has_ended() {
    let (mut failed, mut complete) = (running("prune: afterFailed"), running("prune: afterFailed"));
    assert_eq!(complete.report(Phase::Complete).end_job(JOB, "Complete").launched, [JOB]);
    assert_eq!(failed.report(Phase::Failed).launched, [JOB]);

    assert_eq!(failed.end_job(JOB, "Failed").phase(), "PruneScheduled");
    failed.report(Phase::PruneRunning).jobs.clear();
    assert_eq!(failed.settle().phase(), "PruneFailed");
    assert_eq!(failed.launched, [JOB, "restore-n-prune"]);
}

#[test]
fn a_restore_whose_job_was_deleted_before_it_ran_is_called_off() {
    let (mut ours, mut upstreams) = (Scene::of("Restore", &[BR, S3]), Scene::of("Restore", &[BR, S3]));
    ours.settle().jobs.clear();
    upstreams.edit("status: {phase: Scheduled, conditions: [{type: Scheduled, status: 'True'}]}");

    assert_eq!([ours.settle().phase(), upstreams.phase()], ["Failed", "Failed"]);
    assert_eq!([ours.launched.len(), upstreams.launched.len()], [1, 0]);
}

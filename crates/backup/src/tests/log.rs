use windlass_api::tidb::BackupStatus;
use windlass_backup_protocol::{LogCommand, LogStatus, Phase};
use windlass_tidb_client::{LogPause, LogTask};

use super::{
    BR, S3,
    scene::{Scene, another},
};
use crate::backup::TaskState;

fn task(prefix: &str, checkpoint: u64, pause: Option<LogPause>) -> TaskState {
    TaskState::Present(LogTask {
        start_ts: if prefix == "theirs" { 150 } else { 100 },
        storage: Some(format!("s3://vault/{prefix}")),
        checkpoint: Some(checkpoint),
        pause,
    })
}

fn fresh(more: &str) -> Scene {
    Scene::backup(&[BR, S3, "backupMode: log", more])
}

/// Plays the Job of a command that works, and leaves the cluster's task as `then`.
fn succeed(scene: &mut Scene, command: LogCommand, then: TaskState) {
    let until = scene.object["spec"]["logTruncateUntil"].as_str().unwrap_or_default().to_owned();
    scene.report_command(command, Phase::Running).task = then;
    scene.write_status(|status: &mut BackupStatus, now| {
        match command {
            LogCommand::Start => {
                (status.job.commit_ts, status.backup_path) = ("100".into(), "s3://vault/a/b".into())
            }
            LogCommand::Truncate => status.log_success_truncate_until = until,
            _ => {}
        }
        status.record_command(command, &Phase::Complete.report(), now);
    });
    scene.end_job(&format!("backup-n-{command}"), "Complete");
}

fn started(more: &str) -> Scene {
    let mut scene = fresh(more);
    succeed(scene.settle(), LogCommand::Start, task("a/b", 200, None));
    scene.launched.clear();
    scene
}

#[test]
fn a_task_is_paused_and_resumed_any_number_of_times_and_a_stop_is_final() {
    let mut scene = started("");
    for _ in 0..2 {
        succeed(
            scene.edit("spec: {logSubcommand: log-pause}"),
            LogCommand::Pause,
            task("a/b", 200, Some(LogPause::Manual)),
        );
        assert_eq!(scene.phase(), "Paused");
        succeed(scene.edit("spec: {logSubcommand: log-start}"), LogCommand::Resume, task("a/b", 200, None));
        assert_eq!(scene.phase(), "Running");
    }
    succeed(scene.edit("spec: {logSubcommand: null, logStop: true}"), LogCommand::Stop, TaskState::Absent);

    assert_eq!(scene.edit("spec: {logStop: false}").after(999).phase(), "Stopped");
    assert_eq!((scene.launched.len(), scene.looks_again_in()), (5, None));
}

#[test]
fn the_checkpoint_is_written_once_a_period_and_only_when_it_moves() {
    let mut scene = started("");
    let checkpoint =
        |scene: &mut Scene, seconds| scene.after(seconds).status::<BackupStatus>().log_checkpoint_ts;
    scene.task = task("a/b", 300, None);

    assert_eq!([checkpoint(&mut scene, 1), checkpoint(&mut scene, 59)], ["200", "300"]);
    let before = scene.object.clone();
    assert_eq!(scene.after(600).object, before);
}

#[test]
fn a_truncation_runs_only_past_both_the_start_and_the_last_one() {
    let mut scene = started("");
    assert!(scene.edit("spec: {logTruncateUntil: '90'}").launched.is_empty());

    for until in ["150", "160"] {
        succeed(
            scene.edit(&format!("spec: {{logTruncateUntil: '{until}'}}")),
            LogCommand::Truncate,
            task("a/b", 200, None),
        );
    }
    scene.edit("spec: {logTruncateUntil: '120'}");

    assert_eq!(
        (scene.launched.len(), &*scene.status::<BackupStatus>().log_success_truncate_until),
        (2, "160")
    );
    assert_eq!(scene.edit("spec: {logTruncateUntil: soon}").wait(), "InvalidSpec");
    assert_eq!(scene.phase(), "Running");
}

#[test]
fn a_pause_by_error_is_reported_and_left_until_the_user_resumes() {
    let mut scene = started("");
    scene.task = task("a/b", 200, Some(LogPause::Error("access denied".into())));

    assert!(
        scene
            .after(999)
            .stage()
            .starts_with("RetryFailed LogBackupErrorPaused the cluster paused the task: access denied")
    );
    assert!(scene.edit("spec: {logSubcommand: log-pause}").launched.is_empty());
    assert_eq!(scene.edit("spec: {logSubcommand: log-start}").launched, ["backup-n-log-resume"]);
}

#[test]
fn a_change_made_outside_is_mirrored_and_then_undone() {
    let mut scene = started("");
    scene.task = task("a/b", 200, Some(LogPause::Manual));

    assert_eq!(scene.settle().stage(), "Paused LogBackupKernelSync the task is paused");
    assert_eq!(scene.launched, ["backup-n-log-resume"]);
}

#[test]
fn a_lost_task_is_a_failure_but_a_silent_pd_is_not_and_neither_costs_the_log() {
    let mut scene = started("cleanPolicy: OnFailure");
    scene.task = TaskState::Unknown("timed out".into());
    scene.settle();
    assert_eq!((scene.phase(), scene.wait()), ("Running", "LogTaskUnknown"));

    scene.task = TaskState::Absent;
    assert!(scene.settle().stage().starts_with("Failed LogBackupTaskNotFound"));
    assert!(!scene.delete().is_protected() && scene.launched.is_empty());
}

#[test]
fn a_task_of_this_name_is_adopted_if_it_writes_here_and_can_be_stopped_if_not() {
    let (mut here, mut elsewhere) = (fresh(""), fresh(""));
    (here.task, elsewhere.task) = (task("a/b/", 200, None), task("a/bc", 200, None));

    assert_eq!(here.settle().stage(), "Running Adopted the task was there already");
    assert_eq!((&*here.status::<BackupStatus>().job.commit_ts, here.launched.len()), ("100", 0));
    assert_eq!(elsewhere.settle().wait(), "LogTaskInTheWay");
    assert_eq!(elsewhere.edit("spec: {logSubcommand: log-stop}").launched, ["backup-n-log-stop"]);
}

#[test]
fn a_command_that_died_is_retried_and_a_start_that_failed_is_not() {
    let mut scene = fresh("");
    scene.settle().report_command(LogCommand::Start, Phase::Running).end_job("backup-n-log-start", "Failed");
    assert_eq!([scene.after(299).launched.len(), scene.after(1).launched.len()], [1, 2]);

    scene.report_command(LogCommand::Start, Phase::Failed).end_job("backup-n-log-start", "Failed");
    assert_eq!(scene.after(9999).launched.len(), 2);
}

#[test]
fn deletion_stops_the_task_before_it_cleans() {
    let mut scene = started("cleanPolicy: Delete");
    assert_eq!(scene.delete().end_job("stop-n", "Failed").after(300).launched, ["stop-n", "stop-n"]);

    scene.report_command(LogCommand::Stop, Phase::Complete).end_job("stop-n", "Complete");
    assert_eq!(scene.launched[2], "clean-n");
}

#[test]
fn deletion_stops_no_task_of_another_and_none_of_a_cluster_that_is_gone() {
    let (mut foreign, mut orphan) = (started(""), started(""));
    foreign.task = task("theirs", 200, None);
    (orphan.cluster, orphan.task) = (None, TaskState::Unknown("no cluster".into()));

    for scene in [foreign.delete(), orphan.delete()] {
        assert!(!scene.is_protected() && scene.launched.is_empty());
    }
}

#[test]
fn a_log_is_not_truncated_under_a_reader_or_in_another_place() {
    let mut scene = started("");
    scene.neighbours.reader = another();
    assert_eq!(scene.edit("spec: {logTruncateUntil: '150'}").wait(), "DataInUse");

    scene.neighbours.reader = None;
    assert_eq!(scene.edit("spec: {s3: {prefix: c}}").wait(), "StorageChanged");
    assert_eq!(scene.edit("spec: {s3: {prefix: a/b}}").launched, ["backup-n-log-truncate"]);
}

#[test]
fn a_task_is_known_by_its_start_where_br_spells_its_place_differently() {
    let mut scene = started("");
    scene.task = task("a%2Fb", 200, None);

    assert_eq!(scene.settle().phase(), "Running");
}

#[test]
fn a_start_that_failed_after_making_its_task_does_not_lose_it() {
    let mut scene = fresh("");
    scene
        .settle()
        .edit("status: {backupPath: 's3://vault/a/b'}")
        .report_command(LogCommand::Start, Phase::Failed);
    assert_eq!(scene.end_job("backup-n-log-start", "Failed").phase(), "Failed");

    scene.task = task("a/b", 200, None);
    assert_eq!(scene.settle().stage(), "Running Adopted the task was there already");
}

#[test]
fn retain_calls_off_a_cleaning_that_has_been_launched() {
    let mut scene = started("cleanPolicy: Delete");
    scene.task = TaskState::Absent;
    assert!(scene.delete().jobs.contains_key("clean-n"));

    scene.edit("spec: {cleanPolicy: Retain}");
    assert!(!scene.jobs.contains_key("clean-n") && !scene.is_protected());
}

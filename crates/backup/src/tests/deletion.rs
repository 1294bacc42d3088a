use windlass_api::tidb::BackupStatus;
use windlass_backup_protocol::{Phase, Stages};

use super::{
    BR, DUMP, S3,
    scene::{Scene, another},
};

const CLEAN: &str = "clean-n";

fn ended(policy: &str, end: Phase) -> Scene {
    let mut scene = Scene::backup(&[BR, S3, &format!("cleanPolicy: {policy}")]);
    scene.settle().report(Phase::Prepare).report(end).end_job("backup-n", "Complete");
    scene
}

#[test]
fn the_policy_and_the_outcome_decide_whether_data_goes() {
    let cases = [
        ("Retain", Phase::Failed, false),
        ("OnFailure", Phase::Complete, false),
        ("OnFailure", Phase::Failed, true),
        ("Delete", Phase::Complete, true),
    ];
    for (policy, end, cleans) in cases {
        let mut scene = ended(policy, end);
        assert_eq!(scene.is_protected(), policy != "Retain");

        scene.delete();
        assert_eq!(
            (scene.jobs.contains_key(CLEAN), scene.is_protected()),
            (cleans, cleans),
            "{policy} {end}"
        );
    }
}

#[test]
fn cleaning_needs_no_cluster_and_is_tried_until_it_works() {
    let mut scene = ended("Delete", Phase::Complete);
    scene.cluster = None;

    assert_eq!(scene.delete().end_job(CLEAN, "Failed").phase(), "CleanFailed");
    assert_eq!(scene.after(299).launched.len(), 2);
    assert_eq!(scene.after(1).launched[1..], [CLEAN, CLEAN]);
    assert!(scene.is_protected());
    assert!(!scene.report(Phase::Clean).end_job(CLEAN, "Complete").is_protected());
}

#[test]
fn a_backup_whose_pod_never_started_is_let_go() {
    let mut scene = Scene::backup(&[BR, S3, "cleanPolicy: Delete"]);
    scene.settle().delete();

    assert!(scene.jobs.is_empty() && !scene.is_protected());
}

#[test]
fn a_running_backup_is_waited_for_and_kept_if_it_turns_out_good() {
    let mut scene = Scene::backup(&[BR, S3, "cleanPolicy: OnFailure"]);
    assert_eq!(scene.settle().report(Phase::Prepare).delete().wait(), "JobRunning");

    assert!(!scene.report(Phase::Complete).is_protected());
    assert_eq!(scene.launched, ["backup-n"]);
}

#[test]
fn data_that_may_be_anothers_is_never_cleaned_and_retain_is_the_way_out() {
    let cases = [
        ("{spec: {s3: {prefix: /}}, status: {backupPath: 's3://vault'}}", "EmptyPrefix"),
        ("spec: {s3: {prefix: a}}", "StorageChanged"),
        ("metadata: {annotations: {windlass.dev/prefix-was-in-use: 'true'}}", "SharedPrefix"),
        ("spec: {tolerations: [{key: 7}]}", "InvalidSpec"),
    ];
    for (edit, reason) in cases {
        let mut scene = ended("Delete", Phase::Complete);

        assert_eq!(scene.edit(edit).delete().wait(), reason);
        assert!(scene.is_protected() && !scene.jobs.contains_key(CLEAN));
        assert!(!scene.edit("spec: {cleanPolicy: Retain}").is_protected());
    }
}

#[test]
fn cleaning_waits_for_a_neighbour_that_shares_or_reads_the_data() {
    let mut scene = ended("Delete", Phase::Complete);
    (scene.neighbours.sharer, scene.neighbours.reader) = (another(), another());
    assert!(
        scene
            .delete()
            .stage()
            .starts_with("CleanFailed SharedPrefix Backup ns/other also has data in s3://vault/a/b")
    );

    scene.neighbours.sharer = None;
    assert_eq!(scene.settle().wait(), "DataInUse");

    scene.neighbours.reader = None;
    assert!(scene.settle().jobs.contains_key(CLEAN));
}

#[test]
fn a_dump_owns_its_one_object_and_never_its_folder() {
    for (path, cleans) in
        [("s3://vault/a/b/backup-1.tgz", true), ("s3://vault/a/b", false), ("s3://vault/a/bc/x.tgz", false)]
    {
        let mut scene = Scene::backup(&[DUMP, S3, "cleanPolicy: Delete"]);
        scene.settle().report(Phase::Complete).end_job("backup-n", "Complete");
        scene.edit(&format!("status: {{backupPath: '{path}'}}")).delete();

        assert_eq!(scene.jobs.contains_key(CLEAN), cleans, "{path}");
    }
}

#[test]
fn a_dying_namespace_is_not_held_up_and_hears_what_is_left() {
    let mut scene = ended("Delete", Phase::Complete);
    scene.neighbours.dying_namespace = another();

    assert!(!scene.delete().is_protected());
    assert!(
        scene.events[0]
            .ends_with("Backup ns/n goes with its namespace, and leaves its data in s3://vault/a/b")
    );
}

#[test]
fn the_finalizers_of_others_stay() {
    let mut scene = Scene::backup(&[BR, S3, "cleanPolicy: Delete"]);
    scene.edit("metadata: {finalizers: [example.com/audit]}").delete();

    assert_eq!(scene.object["metadata"]["finalizers"], serde_json::json!(["example.com/audit"]));
}

#[test]
fn nothing_is_written_where_another_backup_is_cleaning() {
    let mut scene = Scene::backup(&[BR, S3]);
    scene.neighbours.cleaner = another();
    assert_eq!(scene.settle().wait(), "PrefixBeingCleaned");

    scene.neighbours.cleaner = None;
    assert_eq!(scene.settle().launched, ["backup-n"]);
}

#[test]
fn the_gc_lifetime_gets_one_try_before_the_backup_goes() {
    let mut scene = Scene::backup(&[DUMP, S3, "cleanPolicy: Delete"]);
    scene
        .settle()
        .report(Phase::Running)
        .edit("metadata: {annotations: {windlass.dev/saved-gc-life-time: 10m}}");

    assert_eq!(scene.end_job("backup-n", "Failed").delete().launched[1], "gc-b-n");
    assert!(scene.is_protected() && !scene.end_job("gc-b-n", "Failed").is_protected());
}

#[test]
fn a_job_that_found_anothers_data_is_run_again_only_on_request() {
    let mut scene = ended("Delete", Phase::Complete);
    scene.delete().write_status(|status: &mut BackupStatus, now| {
        status.job.record(&Phase::CleanFailed.because("SharedPrefix", "it holds another backup"), now);
    });
    assert_eq!(scene.end_job(CLEAN, "Failed").after(9999).wait(), "SharedPrefix");

    scene.jobs.remove(CLEAN);
    assert_eq!(scene.settle().launched[1..], [CLEAN, CLEAN]);
}

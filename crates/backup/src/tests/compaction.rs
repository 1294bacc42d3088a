use windlass_api::tidb::CompactStatus;

use super::{BR, S3, scene::Scene};

fn compaction() -> Scene {
    Scene::of("CompactBackup", &[BR, S3, "startTs: '1'\nendTs: '2'\nmaxRetryTimes: 2"])
}

fn state(scene: &Scene) -> String {
    let status: CompactStatus = scene.status();
    format!("{} {}", status.state, status.message).trim().into()
}

#[test]
fn a_job_that_cannot_be_made_is_retried_with_a_doubling_delay_and_then_given_up() {
    let (mut refused, mut lacking) = (compaction(), compaction());
    refused.quota = Some("no room");
    lacking.supplies.secrets.clear();

    for (scene, why) in [(&mut refused, "no room"), (&mut lacking, "Secret keys does not exist")] {
        assert_eq!([scene.settle().looks_again_in(), scene.after(10).looks_again_in()], [Some(10), Some(20)]);
        assert_eq!(state(scene), format!("RetryFailed {why}"));
        assert_eq!(state(scene.after(20)), format!("Failed {why}; maxRetryTimes is 2"));
    }
}

#[test]
fn a_compaction_starts_once_the_refusal_ends_and_fails_with_its_job() {
    let mut scene = compaction();
    scene.quota = Some("no room");
    scene.settle().quota = None;
    assert_eq!(state(scene.after(10)), "Scheduled");

    scene.edit("status: {state: RetryFailed, message: bucket gone}").end_job("n", "Failed").jobs.clear();
    assert_eq!(state(scene.after(999)), "Failed Job n has failed: BackoffLimitExceeded: bucket gone");
    assert_eq!(scene.launched, ["n"]);
}

use serde_json::json;

use super::{
    LOG,
    world::{World, at_hour, minutes},
};

fn prefix(world: &World) -> &str {
    world.backups.json("log-s")["spec"]["s3"]["prefix"].as_str().unwrap()
}

#[test]
fn a_log_that_was_created_and_never_recorded_is_recorded_with_the_time_in_its_prefix() {
    let mut world = World::unsettled(&[LOG]);
    world.skew = minutes(60);
    world.pass("s", 1);
    assert_eq!(world.status().log_backup, None);

    let status = world.after(30).status();

    assert_eq!(prefix(&world), "logs/log-2030-01-01t01-00-00");
    assert_eq!(
        (status.log_backup.unwrap(), status.log_backup_start_ts.unwrap().0),
        ("log-s".into(), at_hour(1))
    );
}

#[test]
fn a_deleted_log_is_followed_by_one_with_a_new_prefix_and_snapshots_go_on() {
    let mut world = World::with(&[LOG]);
    world.schedules.patch("s", json!({"status": {"lastCompactProgress": at_hour(0)}}));
    assert_eq!(world.terminate("log-s").play("C").wait(), "LogBackupStopping");

    world.backups.remove("log-s");
    let status = world.settle().status();

    assert_eq!((prefix(&world), world.hours()), ("logs/log-2030-01-01t01-00-00", vec![1]));
    assert_eq!((status.log_backup_start_ts.unwrap().0, status.last_compact_progress), (at_hour(1), None));
    assert!(world.events.iter().any(|event| event.contains("LogBackupGone")));
}

#[test]
fn anothers_log_of_that_name_is_left_alone_and_still_keeps_its_base() {
    let mut world = World::with(&[LOG, "maxReservedTime: 90m"]);
    world.backups.patch("log-s", json!({"metadata": {"ownerReferences": null}}));

    world.play("C+C+C+C+");

    assert_eq!(
        (world.wait(), world.hours(), world.truncated_until()),
        ("LogBackupInTheWay", vec![2, 3, 4], None)
    );
}

#[test]
fn a_log_that_has_ended_is_reported_and_kept() {
    for phase in ["Stopped", "Failed", "Invalid"] {
        let mut world = World::with(&[LOG, "maxBackups: 1"]);
        world.report("log-s", phase);

        assert_eq!(world.play("CC").wait(), "LogBackupEnded");
        assert_eq!(prefix(&world), "logs/log-2030-01-01t00-00-00");
    }
}

#[test]
fn a_log_is_reported_as_without_a_base_until_a_snapshot_follows_its_start() {
    let mut world = World::with(&[]);

    assert_eq!(world.play("C").after(10).edit(LOG).play("+").wait(), "LogHasNoBase");
    assert_eq!(world.play("C").wait(), "");
}

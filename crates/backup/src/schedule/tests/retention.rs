use serde_json::json;
use windlass_runtime::Action;

use super::{
    LOG,
    world::{World, at_hour, minutes, name, tso},
};
use crate::schedule::forecast;

#[test]
fn what_each_history_leaves() {
    let cases: [(&[&str], &str, &[i64]); 12] = [
        (&[], "CFC", &[1, 2, 3]),
        (&["maxBackups: 0"], "CFC", &[1, 2, 3]),
        (&["maxBackups: 2"], "CCC", &[2, 3]),
        (&["maxBackups: 2"], "CCFFFI", &[1, 2, 5, 6]),
        (&["maxBackups: 2"], "FCFC", &[2, 3, 4]),
        (&["maxReservedTime: 150m", "maxBackups: 1"], "CCCC", &[2, 3, 4]),
        (&["maxReservedTime: 90m"], "CCFFF", &[2, 4, 5]),
        (&["maxReservedTime: 90m", LOG], "C+C+C+C+", &[2, 3, 4]),
        (&["maxReservedTime: 90m", LOG], "C+C+CCCC", &[2, 4, 5, 6]),
        (&["maxReservedTime: 90m", LOG], "C+C+C+FFFF", &[1, 2, 3, 6, 7]),
        (&["maxBackups: 1", LOG], "C+C+CC", &[2, 4]),
        (&["maxBackups: 1", LOG], "C+C+CC+", &[4]),
    ];

    for (spec, story, left) in cases {
        assert_eq!(World::with(spec).play(story).hours(), left, "{story} under {spec:?}");
    }
}

#[test]
fn a_backup_that_has_only_just_been_created_is_not_taken_for_expired() {
    let mut world = World::with(&["maxReservedTime: 1s"]);

    assert_eq!(world.play("C").after(60).hours(), [1, 2]);
    assert_eq!(world.after(600).running(), [name(2)]);
}

#[test]
fn a_failed_backup_without_a_commit_ts_is_kept_for_the_whole_window() {
    let mut world = World::with(&["maxReservedTime: 3h"]);
    world.play("F").edit("pause: true");
    assert_eq!(world.after(179).hours(), [1]);

    let status = world.after(1).status();

    assert!(world.hours().is_empty());
    assert_eq!((&*status.last_backup, status.last_backup_time), ("", None));
    assert_eq!(status.all_backup_clean_time.unwrap().0, at_hour(4));
}

#[test]
fn finished_backups_are_really_deleted_when_they_pass_the_window_and_a_deadline_wakes_for_it() {
    let mut world = World::with(&["maxReservedTime: 5h"]);
    assert_eq!(world.play("CCC").edit("pause: true").recheck(), Some(at_hour(6)));

    assert_eq!(world.after(179).hours(), [1, 2, 3]);
    assert_eq!(world.after(1).hours(), [2, 3]);
    assert_eq!((world.after(6000).hours(), world.recheck()), (vec![3], None));
}

#[test]
fn a_backup_that_is_being_deleted_takes_no_place_among_those_kept() {
    let mut world = World::with(&[]);

    world.play("CCC").terminate(&name(3)).edit("maxBackups: 1");

    assert_eq!(world.hours(), [2, 3]);
}

#[test]
fn a_backup_that_has_left_the_schedule_is_neither_counted_nor_deleted() {
    let departures = [
        (json!({"ownerReferences": null}), "NotOwned"),
        (json!({"labels": {"tidb.pingcap.com/backup-schedule": null}}), ""),
        (json!({"labels": {"app.kubernetes.io/instance": "kept"}}), ""),
    ];
    for (metadata, wait) in departures {
        let mut world = World::with(&[]);
        world.play("CCCC");
        [1, 4].iter().for_each(|hour| world.backups.patch(&name(*hour), json!({"metadata": metadata})));

        assert_eq!((world.edit("maxBackups: 1").hours(), world.wait()), (vec![1, 3, 4], wait));
    }
}

#[test]
fn an_invalid_setting_deletes_nothing() {
    let settings =
        ["7d", "0s", "-1h", ""].map(|window| format!("{{maxReservedTime: '{window}', maxBackups: 1}}"));

    for setting in settings.iter().map(String::as_str).chain(["maxBackups: -1"]) {
        let mut world = World::with(&[setting]);
        assert_eq!((world.play("CFC").hours(), world.wait()), (vec![1, 2, 3], "InvalidSpec"), "{setting}");
    }
}

#[test]
fn a_commit_ts_that_cannot_be_right_neither_expires_a_snapshot_early_nor_keeps_it_for_ever() {
    for commit in [String::new(), "soon".into(), "1".into(), tso(at_hour(90_000)), u64::MAX.to_string()] {
        let mut world = World::with(&["maxReservedTime: 150m"]);
        world.play("CC").backups.patch(&name(2), json!({"status": {"commitTs": commit}}));

        assert_eq!(world.play("CC").hours(), [2, 3, 4], "{commit}");
        assert_eq!(world.play("C").hours(), [3, 4, 5], "{commit}");
    }
}

#[test]
fn a_clock_that_jumps_ahead_expires_nothing() {
    let mut world = World::with(&["maxReservedTime: 24h"]);
    world.play("CFC").edit("pause: true").skew = minutes(60 * 24 * 365);

    assert_eq!((world.settle().hours(), world.wait()), (vec![1, 2, 3], "ClockAhead"));
    assert_eq!(world.recheck(), Some(world.now + world.skew + minutes(1)));
}

#[test]
fn nothing_is_deleted_without_the_servers_time_or_beside_a_backup_that_cannot_be_read() {
    let mut world = World::with(&["maxReservedTime: 2h"]);
    world.play("CC").edit("pause: true").now = at_hour(9);
    let mut cases = [(); 4].map(|()| world.observe("s"));
    cases[1].server_time = None;
    cases[2].server_time = Some(Err("no answer".into()));
    cases[3].unreadable = Some(world.backups.get(&name(2)).unwrap().id.clone());

    assert_eq!(cases.map(|observed| world.plan(&observed).writes().count()), [1, 0, 0, 0]);
}

#[test]
fn the_log_is_truncated_to_its_base_even_after_a_kill_that_followed_the_deletions() {
    let mut world = World::with(&[LOG]);
    world.play("C+C+C+C+").schedules.patch("s", json!({"spec": {"maxReservedTime": "1h"}}));
    world.pass("s", 2);
    assert_eq!((world.hours(), world.truncated_until()), (vec![3, 4], None));

    assert_eq!(world.settle().truncated_until(), Some(at_hour(3)));
    assert_eq!(world.edit("maxReservedTime: 9h").truncated_until(), Some(at_hour(3)));
}

#[test]
fn a_stalled_log_is_not_truncated_past_its_last_base() {
    let mut world = World::with(&[LOG, "maxReservedTime: 1h"]);

    assert_eq!(world.play("C+C+CCCC").truncated_until(), Some(at_hour(2)));
    assert_eq!(world.play("+").truncated_until(), Some(at_hour(5)));
}

#[test]
fn the_forecast_of_an_edit_is_what_the_edit_then_deletes() {
    let mut world = World::with(&[]);
    world.play("CFCC").schedules.patch("s", json!({"spec": {"maxBackups": 2}}));

    let foreseen = forecast(&world.observe("s"), &world.settings, world.now);

    let doomed = [foreseen.names(Action::DeleteBackup), foreseen.names(Action::Delete)].concat();
    assert_eq!(doomed, [name(1), name(2)]);
    assert_eq!(world.edit("maxBackups: 2").hours(), [3, 4]);
}

use serde_json::json;

use super::world::{World, at_hour, minutes, name};

#[test]
fn a_snapshot_starts_at_its_slot_and_a_deadline_wakes_the_schedule_for_it() {
    let mut world = World::with(&[]);
    assert_eq!((world.writes.len(), world.recheck()), (0, Some(at_hour(1))));

    world.after(60);

    let status = world.status();
    assert_eq!(world.backups.names(), [name(1)]);
    assert_eq!((status.last_backup, status.last_backup_time.unwrap().0), (name(1), at_hour(1)));
    assert_eq!(world.recheck(), Some(at_hour(2)));
}

#[test]
fn missed_slots_collapse_however_many_there_are() {
    let mut world = World::with(&["schedule: '@every 1s'"]);

    world.after(60 * 24 * 365 * 50).end("Complete");

    assert_eq!(world.backups.names().len(), 1);
}

#[test]
fn a_backup_that_was_created_and_never_recorded_is_not_made_again() {
    let mut world = World::with(&[]);
    world.now = at_hour(1);
    world.pass("s", 1);
    assert_eq!(world.status().last_backup, "");

    world.report(&name(1), "Complete");
    world.after(30);

    assert_eq!((world.backups.names(), world.status().last_backup), (vec![name(1)], name(1)));
}

#[test]
fn a_create_that_is_sent_again_soon_has_the_same_name() {
    let mut world = World::with(&[]);
    let mut planned_at = |seconds| {
        world.now = at_hour(1) + jiff::SignedDuration::from_secs(seconds);
        world.plan(&world.observe("s")).writes().next().unwrap().target().key.name.to_string()
    };

    assert_eq!([planned_at(0), planned_at(40)], [name(1), name(1)]);
    assert_eq!(planned_at(90), "s-2030-01-01t01-01-30");
}

#[test]
fn a_slot_is_not_lost_while_its_create_is_refused() {
    let mut world = World::with(&[]);
    world.stuck = Some("s");
    assert_eq!(world.after(70).status().last_backup_time, None);

    world.stuck = None;

    assert_eq!(world.settle().hours(), [1]);
}

#[test]
fn the_next_snapshot_waits_until_the_last_has_ended_in_any_way_or_is_gone() {
    let endings: [fn(&mut World); 5] = [
        |world| world.report(&name(1), "Complete"),
        |world| world.report(&name(1), "Failed"),
        |world| world.report(&name(1), "Invalid"),
        |world| _ = world.terminate(&name(1)),
        |world| world.backups.remove(&name(1)),
    ];
    for ending in endings {
        let mut world = World::with(&[]);
        assert_eq!(world.after(60).after(60).wait(), "BackupRunning");

        ending(&mut world);

        assert_eq!(world.settle().running(), [name(2)]);
    }
}

#[test]
fn the_last_snapshots_job_is_deleted_first_unless_it_is_anothers() {
    for is_its_own in [true, false] {
        let mut world = World::with(&[]);
        let last = world.play("C").backups.get(&name(1)).unwrap();
        let uid = if is_its_own { &last.id.uid } else { "other" };
        let owner =
            json!({"apiVersion": "v1", "kind": "Backup", "name": name(1), "uid": uid, "controller": true});
        world.jobs.add(
            json!({"metadata": {"name": format!("backup-{}", name(1)), "ownerReferences": [owner]}}),
            world.now,
        );
        world.writes.clear();

        world.after(60);

        assert_eq!(world.writes[0].starts_with("delete Job"), is_its_own, "{:?}", world.writes);
        assert_eq!(world.running(), [name(2)]);
    }
}

#[test]
fn a_pause_starts_nothing_and_its_end_starts_one() {
    let mut world = World::with(&["pause: true"]);
    assert_eq!(world.after(300).wait(), "Paused");
    assert!(world.backups.names().is_empty());

    assert_eq!(world.edit("pause: false").end("Complete").hours(), [5]);
}

#[test]
fn a_schedule_that_is_being_deleted_does_nothing() {
    let mut world = World::with(&[]);
    world.schedules.patch("s", json!({"metadata": {"deletionTimestamp": at_hour(0)}}));

    assert_eq!(world.after(60).writes, [""; 0]);
}

#[test]
fn a_clock_that_steps_back_repeats_no_slot() {
    for step in [1, 30] {
        let mut world = World::with(&[]);
        world.play("CC").skew = minutes(-step);

        assert_eq!(world.settle().after(step).hours(), [1, 2]);
    }
}

#[test]
fn backups_go_on_once_a_clock_that_was_years_ahead_is_put_right() {
    let mut world = World::with(&[]);
    world.play("C").skew = minutes(60 * 24 * 3650);
    world.settle().end("Complete").skew = minutes(0);

    world.play("CC");

    assert_eq!((world.hours(), world.status().last_backup), (vec![1, 2, 3, 1], name(3)));
}

#[test]
fn the_zone_of_the_expression_is_the_controllers() {
    let mut world = World::unsettled(&["schedule: 0 12 * * *"]);
    world.settings.time_zone = jiff::tz::TimeZone::get("Asia/Tokyo").unwrap();

    assert_eq!(world.settle().recheck(), Some(at_hour(3)));
}

fn group() -> World {
    let mut world = World::unsettled(&[]);
    for name in ["a", "b", "alone"] {
        world.add_schedule(name, &[]);
    }
    for name in ["a", "b", "s"] {
        world
            .schedules
            .patch(name, json!({"metadata": {"labels": {"tidb.pingcap.com/backup-schedule-group": "g"}}}));
    }
    world
}

fn owners(world: &World) -> String {
    Vec::from_iter(world.running().iter().filter_map(|name| name.split('-').next())).join(" ")
}

#[test]
fn a_group_runs_one_snapshot_at_a_time_and_takes_turns_even_if_all_are_always_due() {
    let mut world = group();
    assert_eq!(owners(world.after(60)), "a alone");
    assert!(world.wait_of("b").starts_with("wait GroupBusy on Backup a-"), "{}", world.wait_of("b"));
    world.schedules.remove("alone");

    let turns = ["Complete", "Failed", "Invalid", "Complete"].map(|phase| owners(world.after(90).end(phase)));

    assert_eq!(turns, ["b", "s", "a", "b"]);
}

#[test]
fn a_member_that_cannot_take_its_turn_holds_up_nobody() {
    let hindrances: [fn(&mut World); 4] = [
        |world| world.stuck = Some("a"),
        |world| world.schedules.patch("a", json!({"spec": {"pause": true}})),
        |world| world.schedules.patch("a", json!({"spec": {"schedule": "soon"}})),
        |world| world.schedules.patch("a", json!({"spec": {"backupTemplate": {"s3": null}}})),
    ];
    for hinder in hindrances {
        let mut world = group();
        hinder(&mut world);

        assert_eq!(owners(world.after(60)), "alone b");
    }
}

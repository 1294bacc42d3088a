use jiff::Timestamp;
use serde_json::json;

use super::{
    COMPACT, LOG,
    world::{World, at_hour, minutes, tso},
};

const RARELY: &str = "schedule: '@yearly'";

/// The hours that the newest compaction spans.
fn span(world: &World) -> [i64; 2] {
    let spec = &world.compactions.json(&world.status().last_compact)["spec"];
    let time = |field: &str| spec[field].as_str().unwrap().parse::<Timestamp>().unwrap();
    ["startTs", "endTs"].map(|field| time(field).duration_since(at_hour(0)).as_hours())
}

fn end(world: &mut World, state: &str, reported: Option<Timestamp>) {
    let last = world.status().last_compact;
    world.compactions.patch(&last, json!({"status": {"state": state, "endTs": reported.map(tso)}}));
    world.settle();
}

#[test]
fn spans_follow_each_other_once_an_interval_and_catch_up_three_at_a_time() {
    let mut world = World::with(&[LOG, COMPACT, RARELY]);
    assert!(world.after(30).play("+").compactions.names().is_empty());

    assert_eq!(span(world.after(270).play("+")), [0, 3]);
    let first = world.compactions.json("compact-s-2030-01-01t05-00-00");
    assert_eq!(first["spec"]["s3"]["prefix"], world.backups.json("log-s")["spec"]["s3"]["prefix"]);

    end(&mut world, "Complete", Some(at_hour(3)));
    assert_eq!((span(&world), world.recheck()), ([0, 3], Some(at_hour(6))));
    assert_eq!(span(world.after(60)), [3, 5]);
}

#[test]
fn the_next_span_starts_where_the_last_one_really_got_to() {
    let cases =
        [("Failed", None, 0), ("Complete", Some(2), 2), ("Complete", None, 3), ("Complete", Some(9), 3)];
    for (state, reported, next_start) in cases {
        let mut world = World::with(&[LOG, COMPACT, RARELY]);
        assert_eq!(world.after(300).play("+").after(60).wait(), "CompactionRunning");

        end(&mut world, state, reported.map(at_hour));

        assert_eq!(span(&world)[0], next_start, "{state} at {reported:?}");
    }
}

#[test]
fn nothing_before_the_floor_is_compacted() {
    let mut world = World::with(&[LOG, COMPACT, RARELY, "minCompactStartTs: '2030-01-01 04:00:00'"]);
    assert!(world.after(180).play("+").compactions.names().is_empty());

    assert_eq!(span(world.after(120).play("+")), [4, 5]);
}

#[test]
fn what_was_compacted_of_an_earlier_log_does_not_count_for_the_next() {
    let mut world = World::with(&[LOG, COMPACT, RARELY]);
    end(world.after(60).play("+"), "Complete", None);

    world.backups.remove("log-s");

    assert_eq!(world.settle().status().last_compact_progress, None);
}

#[test]
fn ended_compactions_expire_and_their_progress_stays() {
    for (policy, left) in [("maxBackups: 2", 2), ("maxReservedTime: 30m", 0)] {
        let mut world = World::with(&[LOG, COMPACT, RARELY, policy]);
        for _ in 0..4 {
            world.after(60).play("+").now += minutes(30);
            end(&mut world, "Complete", None);
        }

        assert_eq!(world.compactions.names().len(), left);
        assert_eq!(world.status().last_compact_progress.unwrap().0, world.now - minutes(30));
    }
}

#[test]
fn the_log_is_not_truncated_past_what_has_been_compacted() {
    let mut world = World::with(&[LOG, COMPACT, "maxReservedTime: 1h"]);
    assert_eq!(world.play("C+C+C+C+").truncated_until(), None);

    end(&mut world, "Complete", None);

    assert_eq!((world.hours(), world.truncated_until()), (vec![3, 4], Some(at_hour(1))));
}

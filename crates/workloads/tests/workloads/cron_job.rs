use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Value, json};
use windlass_runtime::Plan;
use windlass_workloads::cron_job::{self, BroadcastChild, Observed, check_schedule};

use crate::world::{World, template};

const KIND: &str = "AdvancedCronJob";

fn plan(world: &World) -> Plan {
    let broadcasts =
        world.views::<BroadcastChild>().into_iter().map(|job| job.with_view(job.0.clone()).into());
    let children = Some(world.views().into_iter().chain(broadcasts).collect());
    cron_job::plan(&Observed { cron_job: world.views().remove(0), children, zone: TimeZone::UTC }, world.now)
}

/// `report`, which makes a Job each minute, created at midnight.
fn scheduled(spec: Value) -> World {
    let mut world = World::new(plan);
    let base =
        json!({"schedule": "* * * * *", "template": {"jobTemplate": {"spec": {"template": template("v1")}}}});
    world.put(json!({"kind": KIND, "metadata": {"name": "report"}, "spec": base}));
    world.edit(KIND, "report", json!({"spec": spec}));
    world.reconcile();
    world
}

fn tick(world: &mut World) {
    world.now = world.plan.recheck.unwrap();
    world.reconcile();
}

/// The due times of the Jobs.
fn runs(world: &World) -> Vec<String> {
    let time = |name: &String| Timestamp::from_second(name["report-".len()..].parse().unwrap()).unwrap();
    world.names("Job").iter().map(|name| time(name).strftime("%H:%M").to_string()).collect()
}

fn finish_last(world: &mut World, outcome: &str) {
    let status = json!({"startTime": world.now, "conditions": [{"type": outcome, "status": "True"}]});
    world.edit("Job", &world.names("Job").pop().unwrap(), json!({"status": status}));
}

#[test]
fn a_child_has_its_templates_metadata_and_every_field_of_its_spec() {
    let child = json!({"metadata": {"labels": {"team": "ops"}, "name": "ignored"}, "spec": {"novel": true}});
    let mut world = scheduled(json!({"template": {"jobTemplate": null, "broadcastJobTemplate": child}}));

    tick(&mut world);

    let (job, status) =
        (world.get("BroadcastJob", "report-1893456060"), &world.get(KIND, "report")["status"]);
    assert_eq!((&job["spec"], &job["metadata"]["labels"]), (&child["spec"], &child["metadata"]["labels"]));
    assert_eq!(
        job["metadata"]["annotations"],
        json!({"apps.kruise.io/scheduled-at": "2030-01-01T00:01:00Z"})
    );
    assert_eq!(
        (&status["type"], &status["active"][0]["uid"]),
        (&json!("BroadcastJob"), &job["metadata"]["uid"])
    );
}

#[test]
fn failure_10_a_tick_whose_child_has_expired_does_not_run_again() {
    let mut world = scheduled(json!({}));
    tick(&mut world);

    world.remove("Job", "report-1893456060");
    world.wait(30);
    world.reconcile();

    assert_eq!(runs(&world), [""; 0]);
    assert_eq!(
        world.get(KIND, "report")["status"],
        json!({"type": "Job", "lastScheduleTime": "2030-01-01T00:01:00Z"})
    );
}

#[test]
fn failure_10_with_no_history_a_tick_runs_once_wherever_the_controller_dies() {
    for (first, second) in [(1, 1), (1, 2), (2, 1), (2, 2)] {
        let mut world = scheduled(json!({"successfulJobsHistoryLimit": 0}));
        world.wait(60);

        world.writes_left = Some(first);
        world.pass();
        finish_last(&mut world, "Complete");
        world.writes_left = Some(second);
        world.reconcile();

        assert_eq!(
            (runs(&world).len(), world.log.iter().filter(|write| write.verb() == "create").count()),
            (0, 1)
        );
    }
}

#[test]
fn after_years_of_missed_ticks_the_latest_runs_once() {
    let mut world = scheduled(json!({}));

    world.now = "2040-06-01T12:34:56Z".parse().unwrap();
    world.reconcile();

    assert_eq!(runs(&world), ["12:34"]);
}

#[test]
fn a_tick_past_its_deadline_is_skipped() {
    let mut world = scheduled(json!({"schedule": "@every 5m", "startingDeadlineSeconds": 10}));

    world.wait(311);
    world.reconcile();
    assert_eq!(world.plan.events().next().unwrap().reason, "MissedSchedule");

    tick(&mut world);
    assert_eq!(runs(&world), ["00:10"]);
}

#[test]
fn the_concurrency_policy_decides_what_becomes_of_an_active_child() {
    for (policy, expected) in
        [("Allow", &["00:01", "00:02"][..]), ("Forbid", &["00:01"]), ("Replace", &["00:02"])]
    {
        let mut world = scheduled(json!({"concurrencyPolicy": policy}));

        (0..2).for_each(|_| tick(&mut world));

        assert_eq!(runs(&world), expected, "{policy}");
    }
}

#[test]
fn a_forbidden_tick_runs_as_soon_as_the_child_ends() {
    let mut world = scheduled(json!({"concurrencyPolicy": "Forbid"}));
    (0..3).for_each(|_| tick(&mut world));
    assert_eq!(world.waiting(), "StillActive");

    finish_last(&mut world, "Failed");
    world.reconcile();

    assert_eq!(runs(&world), ["00:01", "00:03"]);
}

#[test]
fn history_keeps_the_newest_of_each_outcome_also_while_paused() {
    let mut world = scheduled(json!({}));
    for outcome in ["Failed", "Complete", "Failed", "Complete", "Complete", "Complete"] {
        tick(&mut world);
        finish_last(&mut world, outcome);
    }

    world.edit(KIND, "report", json!({"spec": {"paused": true}}));
    world.wait(600);
    world.reconcile();

    assert_eq!(runs(&world), ["00:03", "00:04", "00:05", "00:06"]);
}

#[test]
fn the_zone_comes_from_the_field_or_a_prefix() {
    for spec in [
        json!({"schedule": "@daily", "timeZone": "Asia/Kolkata"}),
        json!({"schedule": "CRON_TZ=Asia/Kolkata @daily"}),
    ] {
        let mut world = scheduled(spec);

        tick(&mut world);

        assert_eq!(runs(&world), ["18:30"]);
    }
}

#[test]
fn a_bad_schedule_or_zone_is_named() {
    for (spec, expected) in [
        (json!({}), "spec.schedule: five fields are needed"),
        (json!({"schedule": "TZ=Mars/Olympus @daily"}), "spec.schedule: \"Mars/Olympus\" is no IANA"),
        (json!({"schedule": "@daily", "timeZone": "Local"}), "spec.timeZone: \"Local\" is no IANA"),
        (json!({"schedule": "@daily", "timeZone": ""}), "spec.timeZone: \"\" is no IANA"),
        (json!({"schedule": "TZ=UTC @daily", "timeZone": "UTC"}), "spec.timeZone: cannot be given"),
    ] {
        let faults = check_schedule(&spec).concat();
        assert!(faults.starts_with(expected), "{spec}: {faults}");
    }
}

#[test]
fn image_lists_are_reported_as_not_yet_served() {
    let world = scheduled(json!({"template": {"jobTemplate": null, "imageListPullJobTemplate": {}}}));

    assert!(world.plan.rejected && world.plan.waiting.unwrap().message.ends_with("not yet served"));
}

//! The agent's part in the node protocol.

use std::fs;
use std::time::Duration;

use serde_json::json;
use windlass_machine_config_protocol::{EMPTY_CONFIG, State, annotation};

use super::configs::{Rendered, rendered};
use super::machine::Machine;
use super::world::World;
use crate::change::Stage;
use crate::store::{CURRENT_CONFIG, FORCE_FILE, JOURNAL};

fn motd(name: &str) -> Rendered {
    rendered(name).file("/etc/motd", name)
}

#[test]
fn enrolling_and_taking_an_equal_config_disturb_nothing() {
    let mut world = World::enrolled();
    world.assert_done(EMPTY_CONFIG);
    assert_eq!(world.machine.state().steps, 0);

    world.roll_to(&rendered("base"));

    world.assert_done("base");
    assert!(world.drains.is_empty() && world.machine.state().commands.is_empty());
}

#[test]
fn a_file_is_written_after_the_drain_and_the_node_is_done_after_the_reboot() {
    let mut world = World::enrolled();
    world.aim(&motd("a"));

    world.run_until(|world| world.machine.read("/etc/motd").unwrap() == "a");
    assert_eq!(world.drains, ["drain-a"]);
    assert!(world.machine.state().watchdog_runs);
    world.run_until(|world| world.reboots() == 1);
    let progress = world.progress();
    assert_eq!(
        (progress.state, &*progress.current_config, &*progress.post_config_action),
        (State::Working, EMPTY_CONFIG, "Rebooting")
    );
    world.settle();

    world.assert_done("a");
    assert_eq!(world.drains, ["drain-a", "uncordon-a"]);
    assert_eq!((world.reboots(), world.is_cordoned()), (1, false));
    assert!(!world.machine.tree().keys().any(|path| path.contains("watchdog")));
}

#[test]
fn a_change_that_needs_no_drain_leaves_an_administrators_cordon_alone() {
    let mut world = World::enrolled();
    world.node["spec"]["unschedulable"] = true.into();

    world.roll_to(&rendered("a").file("/etc/kubernetes/kubelet.conf.d/10.conf", "x"));

    world.assert_done("a");
    assert_eq!((world.progress().desired_drain.as_str(), world.reboots()), ("", 0));
    assert_eq!(world.machine.count("systemctl restart -- kubelet.service"), 1);
}

#[test]
fn a_single_node_cluster_reboots_without_a_drain() {
    let mut world = World::enrolled();
    world.annotate(annotation::CONTROL_PLANE_TOPOLOGY, "SingleReplica");

    world.roll_to(&motd("a"));

    world.assert_done("a");
    assert_eq!((world.drains.len(), world.reboots()), (0, 1));
}

#[test]
fn a_service_is_stopped_when_its_unit_leaves_and_an_absent_runtime_is_skipped() {
    let mut world = World::enrolled();
    let actions = json!([{"type": "Restart", "restart": {"serviceName": "app.service"}}]);
    world.policy =
        serde_json::from_value(json!({"units": [{"name": "app.service", "actions": actions}]})).unwrap();

    world.roll_to(
        &rendered("a").service("app.service", "multi-user.target").file("/etc/containers/policy.json", "{}"),
    );
    world.roll_to(&rendered("b"));

    world.assert_done("b");
    let counts =
        ["systemctl restart -- app", "systemctl stop -- app", "systemctl reload", "systemctl reboot"];
    assert_eq!(counts.map(|command| world.machine.count(command)), [1, 1, 0, 0]);
}

/// Failure 1.
#[test]
fn a_node_finishes_when_both_rendered_configs_are_deleted() {
    let mut world = World::at(&motd("a").file("/etc/only-a", "a"));
    world.configs.clear();
    world.drain_is_blocked = true;
    world.roll_to(&motd("b"));

    world.configs.clear();
    world.drain_is_blocked = false;
    world.settle();

    world.assert_done("b");
    assert_eq!(
        (world.machine.read("/etc/motd").unwrap().as_str(), world.machine.read("/etc/only-a")),
        ("b", None)
    );
}

#[test]
fn a_target_that_does_not_exist_is_reported_until_it_does() {
    let mut world = World::enrolled();
    world.annotate(annotation::DESIRED_CONFIG, "a");
    world.settle();
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "MachineConfig a does not exist");

    world.roll_to(&motd("a"));

    world.assert_done("a");
}

/// Failure 2: the node must not look done, and so free its slot, anywhere on the way.
#[test]
fn the_target_may_move_back_or_on_at_any_moment() {
    let quiet = rendered("quiet").file("/etc/motd", "a").keys(&["ssh-ed25519 KEY"]);
    for next in [motd("a"), motd("c"), quiet] {
        let expected = World::at(&next).machine.tree();
        for seconds in 1..16 {
            let mut world = World::at(&motd("a"));
            world.aim(&motd("b").file("/etc/only-b", "b"));
            (0..seconds).for_each(|_| world.second());

            world.aim(&next);
            world.run_until(|world| world.progress().is_done());

            world.assert_done(next.0.metadata.name.as_deref().unwrap());
            assert_eq!(world.machine.tree(), expected, "after {seconds} s");
        }
    }
}

#[test]
fn a_blocked_drain_is_called_off_each_time_the_target_moves_back() {
    let mut world = World::at(&motd("a"));
    world.drain_is_blocked = true;
    for _ in 0..3 {
        world.roll_to(&motd("b"));
        assert!(world.is_cordoned());

        world.roll_to(&motd("a"));

        world.assert_done("a");
        assert!(!world.is_cordoned());
    }
    assert!(world.machine.state().commands.is_empty());
}

#[test]
fn a_blocked_drain_is_called_off_for_a_target_that_needs_none() {
    let mut world = World::enrolled();
    world.drain_is_blocked = true;
    world.roll_to(&motd("a"));

    world.roll_to(&rendered("b").keys(&["ssh-ed25519 KEY"]));

    world.assert_done("b");
    assert_eq!((world.is_cordoned(), world.reboots()), (false, 0));
}

#[test]
fn a_drain_that_takes_an_hour_degrades_the_node_and_may_still_finish() {
    let mut world = World::enrolled();
    world.drain_is_blocked = true;
    world.roll_to(&motd("a"));
    assert_eq!(world.progress().state, State::Working);

    world.now += Duration::from_secs(3600);
    world.settle();
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "has not been in 60 minutes");
    assert!(world.log.contains("FailedToDrain"));

    world.drain_is_blocked = false;
    world.settle();
    world.assert_done("a");
}

#[test]
fn what_cannot_be_applied_is_reported_before_any_drain() {
    let with = |spec| {
        let mut config = motd("a");
        config.0.spec = serde_json::from_value(spec).unwrap();
        config
    };
    let cases = [
        (with(json!({"osImageURL": "example.com/os@sha256:0"})), "spec.osImageURL"),
        (with(json!({"kernelType": "realtime"})), "spec.kernelType"),
        (with(json!({"extensions": ["usbguard"]})), "spec.extensions"),
        (with(json!({"fips": true})), "spec.fips"),
        (motd("a").file(JOURNAL, "{}"), "reserved for the agent"),
        (motd("a").keys(&["ssh-ed25519 KEY"]), r#"the host has no account "core""#),
    ];
    for (config, reason) in cases {
        let mut world = World::enrolled();
        world.machine.write("/etc/passwd", "");

        world.roll_to(&config);

        world.assert_failing(State::Unreconcilable, EMPTY_CONFIG, reason);
        assert_eq!((world.progress().desired_drain.as_str(), world.machine.state().steps), ("", 0));
    }
}

#[test]
fn drift_is_reported_and_blocks_updates_until_it_is_mended() {
    type Edit = fn(&Machine);
    const WANTED: &str = "/etc/systemd/system/one.target.wants/app.service";
    let cases: [(Edit, Edit, &str); 3] = [
        (|it| it.write("/etc/motd", "x"), |it| it.write("/etc/motd", "a"), "content mismatch for /etc/motd"),
        (
            |it| it.chmod("/etc/motd", 0o600),
            |it| it.chmod("/etc/motd", 0o644),
            "mode mismatch for /etc/motd: expected 0644, found 0600",
        ),
        (
            |it| fs::remove_file(it.path(WANTED)).unwrap(),
            |it| it.link(WANTED, "/etc/systemd/system/app.service"),
            "no longer enabled",
        ),
    ];
    for (drift, mend, reason) in cases {
        let mut world = World::at(&motd("a").service("app.service", "one.target"));
        drift(&world.machine);

        world.roll_to(&motd("b"));
        world.assert_failing(State::Degraded, "a", reason);
        assert!(world.drains.is_empty() && world.log.contains("ConfigDriftDetected"));

        mend(&world.machine);
        world.settle();
        world.assert_done("b");
    }
}

#[test]
fn the_force_file_rewrites_a_drifted_host_with_a_drain_and_one_reboot() {
    let mut world = World::at(&motd("a"));
    world.machine.write("/etc/motd", "drifted");

    world.machine.write(FORCE_FILE, "");
    world.run_until(|world| matches!(world.stage(), Some(Stage::Activating { .. })));
    assert_eq!(world.machine.read(FORCE_FILE), None);
    world.settle();

    world.assert_done("a");
    assert_eq!((world.machine.read("/etc/motd").unwrap().as_str(), world.reboots()), ("a", 1));
    assert_eq!(world.drains, ["drain-a", "uncordon-a"]);
}

#[test]
fn upstreams_record_is_taken_over_in_the_middle_of_its_protocol() {
    let mut world = World::on(Machine::new());
    let config = json!({"ignition": {"version": "3.5.0"}, "storage": {"files": [
        {"path": "/etc/motd", "overwrite": true, "contents": {"compression": "", "source": "data:;base64,Yg=="}},
    ]}});
    let spec = json!({"config": config, "extensions": [], "fips": false,
        "kernelArguments": null, "kernelType": "default", "osImageURL": ""});
    let record = json!({"metadata": {"name": "theirs-b", "creationTimestamp": null}, "spec": spec});
    world.machine.write(CURRENT_CONFIG, &record.to_string());
    world.machine.write("/etc/motd", "b");
    world.machine.chmod("/etc/motd", 0o644);
    world.annotate(annotation::CURRENT_CONFIG, "theirs-a");
    world.annotate(annotation::DESIRED_CONFIG, "theirs-b");
    world.annotate(annotation::DESIRED_DRAIN, "drain-theirs-b");

    world.settle();
    world.assert_done("theirs-b");
    world.roll_to(&motd("b"));

    world.assert_done("b");
    assert_eq!(world.drains, ["drain-theirs-b", "uncordon-theirs-b"]);
    assert!(world.machine.state().commands.is_empty());
}

#[test]
fn nothing_is_done_where_upstreams_daemon_runs_or_is_about_to() {
    let process = [
        ("/proc/77/comm", "machine-config-\n"),
        ("/proc/77/status", "Uid:\t0\t0\t0\t0\nNSpid:\t77\n"),
        ("/proc/77/cmdline", "/run/bin/machine-config-daemon\0start\0"),
    ];
    let pod = [("/var/lib/kubelet/pods/uid/containers/machine-config-daemon/log", "")];
    for signs in [&process[..], &pod] {
        let mut world = World::on(Machine::new());
        signs.iter().for_each(|(path, text)| world.machine.write(path, text));

        world.settle();

        assert!(!world.progress().is_enrolled());
        assert_eq!(world.plan().unwrap().waiting.unwrap().reason, "UpstreamDaemonRunning");
    }
}

#[test]
fn the_daemons_name_without_its_privilege_does_not_stop_the_agent() {
    for status in ["Uid:\t1000\t0\t0\t0\nNSpid:\t77\n", "Uid:\t0\t0\t0\t0\nNSpid:\t77\t1\n"] {
        let mut world = World::on(Machine::new());
        world.machine.write("/proc/77/comm", "machine-config-\n");
        world.machine.write("/proc/77/cmdline", "machine-config-daemon\0");
        world.machine.write("/proc/77/status", status);
        world.machine.write("/var/lib/kubelet/pods/uid/containers/machine-config-daemon/log", "");
        world.machine.write("/proc/uptime", "601.00 5.00\n");

        world.settle();

        world.assert_done(EMPTY_CONFIG);
    }
}

#[test]
fn a_new_node_object_enrols_from_the_disk_and_a_new_disk_from_nothing() {
    let mut world = World::at(&motd("a"));
    world.node["metadata"]["annotations"] = json!({});
    world.settle();
    world.assert_done("a");

    fs::remove_dir_all(world.machine.path("/etc/machine-config-daemon")).unwrap();
    world.settle();

    world.assert_done(EMPTY_CONFIG);
    assert!(world.drains.is_empty());
}

#[test]
fn a_journal_that_cannot_be_read_is_reported_and_left_alone() {
    for (text, reason) in
        [(r#"{"version": 2}"#, "it has format 2"), (r#"{"version": 1, "stage": "hunter2"}"#, "it is damaged")]
    {
        let mut world = World::enrolled();
        world.machine.write(JOURNAL, text);
        world.aim(&motd("a"));

        world.second();

        world.assert_failing(State::Degraded, EMPTY_CONFIG, reason);
        assert!(!world.progress().reason.contains("hunter2"));
        assert_eq!(world.machine.state().steps, 0);
    }
}

#[test]
fn no_plan_shows_a_secret() {
    let mut world = World::enrolled();

    world.roll_to(&rendered("a").file("/etc/token", "hunter2").password("$6$hunter2"));

    assert!(world.log.contains("begin the change from rendered-empty to a (drain, reboot)"), "{}", world.log);
    assert!(!world.log.contains("hunter2") && !world.log.contains("%68"));
}

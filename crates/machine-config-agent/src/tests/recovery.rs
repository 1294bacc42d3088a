//! Changes that go wrong: kills, power cuts, reboots that never come, and configs that break the kubelet.

use serde_json::json;
use windlass_machine_config_protocol::{EMPTY_CONFIG, State};

use super::configs::{Rendered, rendered};
use super::machine::{BREAKS_KUBELET, HOST_ARGUMENTS, Machine};
use super::world::{TIMEOUT, World};
use crate::change::{self, Stage, Step};
use crate::store::{self, FORCE_FILE};

fn old() -> Rendered {
    rendered("old").file("/etc/motd", "old").file("/etc/old/file", "old").service("app.service", "one.target")
}

/// Differs from `old` in every kind of thing.
fn new() -> Rendered {
    let login = json!({"name": "core", "sshAuthorizedKeys": ["ssh-ed25519 KEY"], "passwordHash": "$6$hash"});
    rendered("new")
        .link("/etc/localtime", "/elsewhere")
        .folder("/home", 0o751)
        .file("/etc/new/file", "new")
        .service("app.service", "two.target")
        .unit(json!({"name": "cron.service", "enabled": false}))
        .with("passwd", "users", login)
        .kernel_arguments("console=ttyS0")
}

fn breaks_on_restart() -> Rendered {
    rendered("bad").file(BREAKS_KUBELET, "")
}

fn breaks_on_reboot() -> Rendered {
    breaks_on_restart().file("/etc/motd", "bad")
}

/// Runs a change once for each of its steps on the host, killing whoever takes that step.
fn interrupt_every_step(from: &Rendered, to: &Rendered, cut_power: bool, check: impl Fn(&mut World, usize)) {
    for step in 1.. {
        let mut world = undisturbed(from);
        let fatal = world.machine.state().steps + step;
        (world.machine.state().kill_at_step, world.kill_cuts_power) = (Some(fatal), cut_power);

        world.roll_to(to);

        if world.machine.state().steps < fatal {
            return assert!(step > 20, "the change took only {step} steps");
        }
        check(&mut world, step);
    }
}

fn undisturbed(config: &Rendered) -> World {
    let mut world = World::on(Machine::new().with_grubby());
    world.machine.write("/etc/shadow", "core:$6$earlier:\n");
    // Short, because it runs out once for every step.
    world.settings.watchdog_timeout = TIMEOUT / 4;
    world.settle();
    world.roll_to(config);
    world
}

/// Failure 8.
#[test]
fn a_change_ends_the_same_after_a_kill_or_power_cut_at_any_step() {
    let expected = undisturbed(&new()).machine.tree();
    let pristine = undisturbed(&rendered("empty"));
    pristine.machine.write("/etc/shadow", "core:*:\n");
    for cut_power in [false, true] {
        interrupt_every_step(&old(), &new(), cut_power, |world, step| {
            world.assert_done("new");
            assert_eq!(world.machine.tree(), expected, "step {step}");
            assert_eq!(
                world.machine.read("/proc/cmdline"),
                world.machine.read("/boot/cmdline"),
                "step {step}"
            );

            world.roll_to(&rendered("empty"));
            assert_eq!(world.machine.tree(), pristine.machine.tree(), "an original was lost at step {step}");
        });
    }
}

/// Failure 8, for the way back.
#[test]
fn a_revert_ends_the_same_after_a_kill_or_power_cut_at_any_step() {
    for (good, bad) in [(old(), new().file(BREAKS_KUBELET, "")), (rendered("old"), breaks_on_restart())] {
        let expected = undisturbed(&good).machine.tree();
        for cut_power in [false, true] {
            interrupt_every_step(&good, &bad, cut_power, |world, step| {
                world.assert_failing(State::Degraded, "old", "was reverted to old");
                assert!(world.machine.state().kubelet_works, "step {step}");
                assert_eq!(world.machine.read("/proc/cmdline").unwrap(), HOST_ARGUMENTS, "step {step}");

                world.roll_to(&good);
                world.assert_done("old");
                assert_eq!(world.machine.tree(), expected, "step {step}");
            });
        }
    }
}

#[test]
fn the_watchdog_alone_reverts_a_boot_without_a_kubelet() {
    let mut world = World::enrolled();
    let started = world.now;

    world.roll_to(&breaks_on_reboot());

    let reason = "bad was reverted to rendered-empty: the watchdog saw no confirmation in 30 s \
                  (the agent did not come back after the reboot)";
    world.assert_failing(State::Degraded, EMPTY_CONFIG, reason);
    assert!(world.progress().is_failing() && world.is_cordoned() && world.now > started + TIMEOUT);
    assert_eq!(
        (world.machine.read("/etc/motd").unwrap().as_str(), world.reboots()),
        ("from the distribution", 2)
    );
}

#[test]
fn an_agent_that_outlives_its_kubelet_does_not_confirm() {
    let mut world = World::enrolled();

    world.roll_to(&breaks_on_restart());

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "the kubelet's health check fails");
    assert_eq!((world.machine.count("systemctl restart -- kubelet"), world.reboots()), (2, 0));
}

#[test]
fn a_healthy_kubelet_is_not_enough_without_fresh_evidence_from_the_api() {
    type Sign = fn(&mut World);
    let cases: [(Sign, &str); 3] = [
        (|world| world.kubelet_is_cut_off = true, "has not renewed its Lease"),
        (
            |world| world.node["status"]["conditions"][0]["status"] = "False".into(),
            "does not report the Node as Ready",
        ),
        (
            |world| world.node["status"]["nodeInfo"]["bootID"] = "earlier".into(),
            "does not report the Node as Ready",
        ),
    ];
    for (sign, reason) in cases {
        let mut world = World::enrolled();
        sign(&mut world);

        world.roll_to(&old());

        world.assert_failing(State::Degraded, EMPTY_CONFIG, reason);
    }
}

#[test]
fn a_restarted_runtime_is_confirmed_only_once_the_kubelet_could_have_noticed() {
    let mut world = World::enrolled();
    world.aim(&rendered("a").file("/etc/containerd/config.toml", "x"));
    world.run_until(|world| matches!(world.stage(), Some(Stage::Confirming { .. })));

    (0..10).for_each(|_| world.second());
    world.node["status"]["conditions"][0]["status"] = "False".into();
    world.settle();

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "does not report the Node as Ready");
}

#[test]
fn a_reverted_config_is_not_tried_again_until_it_is_forced() {
    let mut world = World::enrolled();
    world.kubelet_is_cut_off = true;
    world.roll_to(&old());
    (world.kubelet_is_cut_off, world.node["spec"]["unschedulable"]) = (false, false.into());

    world.cut_power();
    (0..100).for_each(|_| world.second());
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "was reverted");
    assert_eq!(world.reboots(), 2);

    world.machine.write(FORCE_FILE, "");
    world.settle();
    world.assert_done("old");
    assert_eq!(
        world.drains,
        ["drain-old", "uncordon-old", "drain-old", "uncordon-old"],
        "someone had uncordoned it"
    );
}

#[test]
fn a_reverted_node_heals_on_its_old_target_or_on_a_new_one() {
    for (next, name, reboots) in [(old(), "old", 2), (new(), "new", 3)] {
        let mut world = World::at(&old());
        world.roll_to(&breaks_on_reboot());

        world.roll_to(&next);

        world.assert_done(name);
        assert_eq!((world.is_cordoned(), world.reboots()), (false, reboots));
    }
}

#[test]
fn a_host_that_keeps_crashing_is_reverted_without_waiting() {
    let mut world = World::enrolled();
    world.aim(&breaks_on_reboot());
    world.run_until(|world| world.reboots() == 1);

    for _ in 0..5 {
        world.cut_power();
        world.second();
    }
    world.settle();

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "5 boots and no confirmation");
}

#[test]
fn whoever_comes_second_to_a_change_leaves_it_alone() {
    let revert = Stage::Reverting { cause: "late".into(), reactivate: true };
    for (first, second) in [(Stage::Confirmed, revert.clone()), (revert, Stage::Confirmed)] {
        let mut world = World::enrolled();
        world.aim(&old());
        world.run_until(|world| matches!(world.stage(), Some(Stage::Confirming { .. })));
        let seen = world.stage().unwrap();

        for stage in [first.clone(), second] {
            change::advance(&world.machine.host(), &seen, &Step::Enter(stage), world.now).unwrap();
        }

        assert_eq!(world.stage(), Some(first));
    }
}

#[test]
fn the_lock_keeps_other_processes_out_until_it_is_dropped() {
    let world = World::enrolled();
    let lock = store::lock(&world.machine.host()).unwrap();
    let other = std::fs::File::open(world.machine.path(store::OWN_FOLDER)).unwrap();

    assert!(matches!(other.try_lock(), Err(std::fs::TryLockError::WouldBlock)));
    drop(lock);
    other.lock().unwrap();
}

/// Failure 9.
#[test]
fn a_reboot_that_never_happens_is_asked_for_three_times_and_then_degrades() {
    let mut world = World::enrolled();
    world.machine.state().ignores_reboots = true;
    world.aim(&old());

    for requests in 1..=3 {
        world.run_until(|world| world.reboots() == requests);
        world.kill_agent();
        world.second();
        assert_eq!((world.progress().state, world.reboots()), (State::Working, requests));
    }
    world.settle();

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "the host did not reboot after 3 requests");
    assert_eq!(
        (world.machine.read("/etc/motd").unwrap().as_str(), world.reboots()),
        ("from the distribution", 3)
    );
}

#[test]
fn a_step_that_fails_takes_the_whole_change_back() {
    type Fault = fn(&World);
    let cases: [(Fault, &str); 4] = [
        (
            |world| world.machine.state().read_only = Some("/etc/localtime".into()),
            "cannot write /etc/localtime",
        ),
        (|world| world.machine.state().read_only = Some("/etc/new".into()), "cannot create /etc/new"),
        (
            |world| world.machine.state().failing = Some("chpasswd"),
            "`chpasswd --encrypted` failed: it went wrong",
        ),
        (
            |world| world.machine.state().failing = Some("systemctl restart -- windlass"),
            "the watchdog could not be started",
        ),
    ];
    for (fault, reason) in cases {
        let mut world = World::at(&old());
        let before = world.machine.tree();
        fault(&world);

        world.roll_to(&new());
        world.assert_failing(State::Degraded, "old", reason);
        world.roll_to(&old());

        world.assert_done("old");
        assert_eq!((world.machine.tree(), world.reboots()), (before, 0));
    }
}

#[test]
fn a_revert_that_cannot_finish_mends_the_rest_and_says_what_is_left() {
    let mut world = World::enrolled();
    let before = world.machine.tree();
    world.aim(&breaks_on_reboot().file("/zone/file", "x"));
    world.run_until(|world| world.reboots() == 1);
    world.machine.state().read_only = Some("/etc/motd".into());

    world.settle();
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "only partly reverted");
    assert_eq!(world.machine.read("/zone/file"), None);

    world.aim(&rendered("base"));
    (0..5).for_each(|_| world.second());
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "cannot write /etc/motd");
    world.machine.state().read_only = None;
    world.settle();
    world.assert_done("base");
    assert_eq!(world.machine.tree(), before);
}

#[test]
fn a_full_disk_is_reported_and_the_change_goes_on_when_there_is_room() {
    let mut world = World::enrolled();
    world.machine.state().read_only = Some("/etc".into());
    world.aim(&old());

    (0..10).for_each(|_| world.second());
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "cannot create /etc/machine-config-daemon");

    world.machine.state().read_only = None;
    world.settle();
    world.assert_done("old");
}

#[test]
fn a_config_that_the_reboot_does_not_show_is_reverted() {
    let cases = [
        (rendered("a").kernel_arguments("quiet"), r#"kernel argument "quiet" is missing from /proc/cmdline"#),
        (
            rendered("a").file("/run/gone", "x"),
            "the host did not keep what was written: content mismatch for /run/gone",
        ),
    ];
    for (config, reason) in cases {
        let mut world = World::enrolled();
        world.aim(&config);
        world.run_until(|world| world.reboots() == 1);
        world.machine.write("/boot/cmdline", HOST_ARGUMENTS);

        world.settle();

        world.assert_failing(State::Degraded, EMPTY_CONFIG, reason);
    }
}

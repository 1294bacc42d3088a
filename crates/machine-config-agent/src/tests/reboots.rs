//! Reboots that no config asks for.

use windlass_machine_config_protocol::{HostReboot, State, annotation};

use super::configs::rendered;
use super::world::World;

fn asked_to_reboot() -> World {
    let mut world = World::at(&rendered("base").file("/etc/motd", "managed"));
    world.annotate(annotation::DESIRED_REBOOT, "first");
    world
}

#[test]
fn each_turn_is_one_drain_and_one_reboot() {
    let mut world = asked_to_reboot();
    let before = world.machine.tree();
    world.settle();
    world.assert_done("base");
    assert_eq!((world.reboots(), world.drains.join(" ")), (1, "drain-base uncordon-base".into()));

    world.annotate(annotation::DESIRED_REBOOT, "second");
    world.settle();

    world.assert_done("base");
    assert_eq!((world.reboots(), world.drains.len(), &*world.progress().current_reboot), (2, 4, "second"));
    assert_eq!(world.machine.tree(), before);
}

#[test]
fn a_kill_at_any_step_costs_no_second_reboot() {
    for step in 1.. {
        let mut world = asked_to_reboot();
        let boots = world.machine.state().boots;
        let kill_at = world.machine.state().steps + step;
        world.machine.state().kill_at_step = Some(kill_at);

        world.settle();

        world.assert_done("base");
        assert_eq!(world.machine.state().boots, boots + 1, "killed at step {step}");
        if world.machine.state().steps < kill_at {
            return assert!(step > 5);
        }
    }
}

#[test]
fn a_turn_and_a_config_share_one_reboot() {
    let mut world = asked_to_reboot();

    world.roll_to(&rendered("next").file("/etc/motd", "managed").keys(&["ssh-ed25519 A"]));

    world.assert_done("next");
    assert_eq!(world.reboots(), 1);
}

#[test]
fn a_reboot_that_does_not_happen_degrades_until_the_turn_is_withdrawn() {
    let mut world = asked_to_reboot();
    world.machine.state().ignores_reboots = true;
    world.settle();
    world.assert_failing(State::Degraded, "base", "the reboot failed: the host did not reboot");

    world.annotate(annotation::DESIRED_REBOOT, "");
    world.settle();

    world.assert_done("base");
    assert_eq!(world.reboots(), 3);
}

#[test]
fn a_host_that_requires_a_reboot_says_so_and_waits_for_its_turn() {
    let mut world = World::enrolled();
    assert_eq!(world.progress().host_reboot, HostReboot::NotRequired);

    world.machine.write("/run/reboot-required", "");
    world.settle();
    assert_eq!((world.progress().host_reboot, world.reboots()), (HostReboot::Required, 0));

    world.annotate(annotation::DESIRED_REBOOT, "turn");
    world.settle();
    assert_eq!((world.progress().host_reboot, world.reboots()), (HostReboot::NotRequired, 1));
}

#[test]
fn a_host_that_is_slow_to_come_back_is_not_rebooted_again() {
    let mut world = asked_to_reboot();
    world.kubelet_is_cut_off = true;

    world.settle();

    world.assert_failing(State::Degraded, "base", "the reboot failed");
    assert_eq!(world.reboots(), 1);
}

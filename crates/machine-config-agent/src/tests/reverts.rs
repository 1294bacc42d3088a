//! Reverts on a host that is in a poor state for them: file systems not mounted, a full disk, a part left over.

use std::fs;

use windlass_machine_config_protocol::{EMPTY_CONFIG, State};

use super::configs::rendered;
use super::machine::{BREAKS_KUBELET, HOST_ARGUMENTS};
use super::world::World;
use crate::change::Stage;

const MOUNTS: [&str; 3] = ["/var", "/home", "/boot"];

/// A revert that is due at the start of a boot, before anything is mounted.
fn reverting_early() -> World {
    let mut world = World::enrolled();
    world.machine.write("/var/data/file", "original");
    world.machine.link("/data", "var/data");
    world.machine.mount(&MOUNTS);
    let bad = rendered("bad").file(BREAKS_KUBELET, "").file("/data/file", "bad");
    world.aim(&bad.keys(&["ssh-ed25519 BAD"]).kernel_arguments("bad"));
    world.run_until(|world| matches!(world.stage(), Some(Stage::Reverting { .. })));
    world.cut_power();
    set_mounted(&world, false);
    world
}

fn set_mounted(world: &World, mounted: bool) {
    for point in ["/var", "/home"] {
        let (point, away) = (world.machine.path(point), world.machine.path(&format!("{point}.away")));
        match mounted {
            true => fs::rename(away, point).unwrap(),
            false => fs::rename(&point, away).and_then(|()| fs::create_dir(point)).unwrap(),
        }
    }
    world.machine.mount(if mounted { &MOUNTS } else { &[] });
}

fn assert_mended(world: &World) {
    assert_eq!(world.machine.read("/var/data/file").unwrap(), "original");
    assert_eq!(world.machine.read("/home/core/.ssh/authorized_keys"), None);
    assert_eq!(world.machine.read("/proc/cmdline").unwrap(), HOST_ARGUMENTS);
}

#[test]
fn a_revert_waits_for_the_file_systems_of_the_change() {
    let mut world = reverting_early();

    (0..60).for_each(|_| world.second());
    set_mounted(&world, true);
    world.settle();

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "bad was reverted");
    assert_mended(&world);
}

#[test]
fn what_a_missing_file_system_held_up_is_reverted_later_with_a_drain_and_a_reboot() {
    let mut world = reverting_early();
    world.settle();
    world.assert_failing(State::Degraded, EMPTY_CONFIG, "then /boot is not mounted");
    assert_eq!((world.machine.count("update-grub"), world.reboots()), (1, 2));

    set_mounted(&world, true);
    (world.node["spec"]["unschedulable"], world.drain_is_blocked) = (false.into(), true);
    world.aim(&rendered("base"));
    (0..20).for_each(|_| world.second());
    assert_eq!((world.is_cordoned(), world.reboots()), (true, 2));
    world.drain_is_blocked = false;
    world.settle();

    world.assert_done("base");
    assert_mended(&world);
}

#[test]
fn a_disk_that_fills_up_does_not_block_the_revert() {
    let mut world = World::enrolled();
    world.aim(&rendered("bad").file(BREAKS_KUBELET, ""));
    world.run_until(|world| matches!(world.stage(), Some(Stage::Confirming { .. })));

    world.machine.state().disk_is_full = true;
    world.settle();

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "bad was reverted");
}

#[test]
fn a_kubelet_that_renews_its_lease_between_crashes_is_not_confirmed() {
    let mut world = World::enrolled();
    world.aim(&rendered("bad").file("/etc/kubernetes/kubelet.conf.d/10.conf", ""));

    for second in 0..60 {
        world.machine.state().kubelet_starts = second / 2;
        world.second();
    }

    world.assert_failing(State::Degraded, EMPTY_CONFIG, "twice without a restart");
}

//! What generated configs, OS images and pins need of a host.

use std::collections::BTreeSet;

use windlass_machine_config_protocol::paths::{
    CONTAINERD_LOG_LEVEL, CONTAINERD_RUNTIME, CRIO_REGISTRIES, HEADER,
};
use windlass_machine_config_protocol::{EMPTY_CONFIG, State, annotation};

use super::configs::rendered;
use super::machine::Machine;
use super::world::World;
use crate::pins::store::{CRIO_DROP_IN, crio_pins, set_crio_pins};

const HOSTS: &str = "/etc/containerd/certs.d/a.test/hosts.toml";

fn with_containerd(config: &str) -> World {
    let world = World::enrolled();
    world.machine.write("/usr/bin/containerd", "");
    world.machine.write("/usr/lib/systemd/system/containerd.service", "");
    world.machine.write("/etc/containerd/config.toml", config);
    world
}

#[test]
fn a_file_that_the_runtime_would_not_read_is_refused_with_what_is_missing() {
    let imports = "imports = ['conf.d/*.toml']\n";
    let hosts = "[plugins.'io.containerd.grpc.v1.cri'.registry]\nconfig_path = '/a:/etc/containerd/certs.d/'";
    for (path, lacking, words, enough) in [
        (HOSTS, imports, "needs config_path", hosts),
        (CONTAINERD_LOG_LEVEL, hosts, "needs imports", imports),
        (CONTAINERD_RUNTIME, imports, "needs containerd 2", &format!("version = 3\n{imports}")),
    ] {
        let (mut world, config) = (with_containerd(lacking), rendered("new").file(path, HEADER));

        world.roll_to(&config);
        world.assert_failing(State::Unreconcilable, EMPTY_CONFIG, words);
        assert_eq!((world.machine.read(path), world.drains.len()), (None, 0));

        world.machine.write("/etc/containerd/config.toml", enough);
        world.settle();
        world.assert_done("new");
        assert_eq!(world.reboots(), 0);
    }
}

#[test]
fn a_file_for_the_other_runtime_is_refused_unless_a_user_wrote_it() {
    let mut world = with_containerd("");

    world.roll_to(&rendered("generated").file(CRIO_REGISTRIES, HEADER));
    world.assert_failing(State::Unreconcilable, EMPTY_CONFIG, "the host has no crio");

    world.roll_to(&rendered("own").file(HOSTS, "# mine"));
    world.assert_done("own");
}

#[test]
fn a_drop_in_that_the_kubelet_does_not_read_is_reverted() {
    let config = rendered("new").file("/etc/kubernetes/kubelet.conf.d/50-windlass-settings.conf", "{}");
    let [without, with] = ["kubelet\0--v=2\0", "kubelet\0--config-dir\0/etc/kubernetes/kubelet.conf.d/\0"]
        .map(|line| {
            let mut world = World::enrolled();
            world.machine.write("/proc/2/comm", "kubelet\n");
            world.machine.write("/proc/2/cmdline", line);
            world.roll_to(&config);
            world
        });

    without.assert_failing(State::Degraded, EMPTY_CONFIG, "the kubelet runs without --config-dir");
    with.assert_done("new");
}

#[test]
fn an_os_image_is_refused_before_any_drain() {
    let mut world = World::enrolled();
    world.annotate(annotation::DESIRED_IMAGE, "registry.test/os@sha256:abc");

    world.roll_to(&rendered("new").file("/etc/new", ""));

    world.assert_failing(State::Unreconcilable, EMPTY_CONFIG, "cannot change the OS image");
    assert_eq!((world.machine.read("/etc/new"), world.drains.len()), (None, 0));
}

#[test]
fn crio_has_a_pin_only_if_it_reloaded() {
    let (machine, images) = (Machine::new(), BTreeSet::from(["a.test/a@sha256:abc".to_owned()]));
    set_crio_pins(&machine.host(), &images).unwrap_err();
    assert_eq!(machine.read(CRIO_DROP_IN), None);

    machine.write("/usr/lib/systemd/system/crio.service", "");
    set_crio_pins(&machine.host(), &images).unwrap();
    assert_eq!(crio_pins(&machine.host()).unwrap(), images);

    set_crio_pins(&machine.host(), &BTreeSet::new()).unwrap();
    assert_eq!((machine.read(CRIO_DROP_IN), machine.count("systemctl reload crio.service")), (None, 3));
}

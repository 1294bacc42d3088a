//! One bridge in the hub's namespace, with a cable to each node. Each node routes the other nodes' pods.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::panic::resume_unwind;
use std::process::Command;
use std::{io, thread};

use anyhow::{Context, Result};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};
use serde_json::{Value, json};

use super::{Lab, NODES};
use crate::door::Dial;
use crate::process::Run;

/// Where the API server and DNS listen.
pub const HUB: Ipv4Addr = Ipv4Addr::new(10, 200, 0, 1);

fn address(node: u8) -> Ipv4Addr {
    Ipv4Addr::new(10, 200, 0, 10 + node)
}

fn pods(node: u8) -> String {
    format!("10.244.{node}.0/24")
}

fn pod_routes(nodes: impl Iterator<Item = u8>) -> String {
    nodes.map(|node| format!("route add {} via {}\n", pods(node), address(node))).collect()
}

/// Runs in the hub's namespace.
pub fn create_bridge() -> Result<()> {
    // A bridge with no address of its own takes one from its ports, which come and go.
    let bridge = format!(
        "link set lo up
         link add bridge0 address 02:00:00:00:00:01 up type bridge
         address add {HUB}/24 dev bridge0\n"
    );
    Command::new("ip").args(["-batch", "-"]).feed(bridge + &pod_routes(NODES.into_iter())).map(drop)
}

/// Runs in the hub's namespace. The kernel removes a dead node's cable too, but in its own time.
pub fn unplug(node: u8) {
    Command::new("ip").args(["link", "delete", &format!("cable{node}")]).read().ok();
}

pub fn hub_namespace(lab: &Lab) -> Result<String> {
    Ok(format!("/proc/{}/ns/net", lab.hub().context("the hub is gone")?.id))
}

pub fn listen(lab: &Lab) -> Result<TcpListener> {
    Ok(within(&File::open(hub_namespace(lab)?)?, || TcpListener::bind((HUB, 0)))?)
}

pub fn dialer(lab: &Lab) -> Result<Dial> {
    let hub = File::open(hub_namespace(lab)?)?;
    Ok(Box::new(move |target| within(&hub, || TcpStream::connect(target))))
}

/// Runs outside the lab. One thread enters the namespace, and the socket that it makes stays there.
fn within<T: Send>(namespace: &File, make: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let inside = scope.spawn(|| {
            move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network))?;
            make()
        });
        inside.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// Runs in a booting node's namespace.
pub fn plug_in(lab: &Lab, node: u8) -> Result<()> {
    let hub = hub_namespace(lab)?;
    let (cable, address) = (format!("cable{node}"), address(node));
    let links = format!(
        "link set lo up
         link add eth0 address 02:00:00:00:01:{node:02x} type veth peer name {cable} netns {hub}
         link set eth0 up
         address add {address}/24 dev eth0
         route add default via {HUB}\n"
    );
    let others = NODES.into_iter().filter(|other| *other != node);
    Command::new("ip").args(["-batch", "-"]).feed(links + &pod_routes(others))?;
    let attach = ["ip", "link", "set", &cable, "master", "bridge0", "up"];
    Command::new("nsenter").arg(format!("--net={hub}")).args(attach).read()?;
    Ok(fs::write("/proc/sys/net/ipv4/ip_forward", "1")?)
}

pub fn cni_config(node: u8) -> Value {
    json!({
        "cniVersion": "0.4.0",
        "name": "pods",
        "plugins": [{
            "type": "bridge",
            "isDefaultGateway": true,
            "hairpinMode": true,
            // Under /run, so that a reboot frees every address.
            "ipam": {"type": "host-local", "subnet": pods(node), "dataDir": "/run/cni-addresses"},
        }],
    })
}

//! The pod's connections: to PD, to the referee, and from whoever calls the server.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use windlass_tidb_stand_in::Kind;
use windlass_tidb_stand_in::wire::{self, Greeting, PULSE};

use crate::role::Role;

const TIMEOUT: Duration = Duration::from_secs(2);

pub fn call(referee: &str, greeting: &Greeting) -> Result<TcpStream> {
    let line =
        TcpStream::connect(referee).with_context(|| format!("cannot reach the referee at {referee}"))?;
    line.set_nodelay(true)?;
    wire::send(&line, greeting)?;
    Ok(line)
}

/// Waits until PD or a master answers, if the role needs one, and returns their members as `name=peer URL`.
pub fn await_pd(role: &Role) -> Vec<String> {
    let (path, list) = match Kind::DM.contains(&role.launch.kind) {
        true => ("/apis/v1alpha1/members", "/members/1/master/masters"),
        false => ("/pd/api/v1/members", "/members"),
    };
    for address in role.pd.iter().cycle() {
        match members(address, path, list) {
            Ok(members) => return members,
            Err(error) => eprintln!("waiting for {address}: {error:#}"),
        }
        thread::sleep(PULSE);
    }
    Vec::new()
}

/// `list` points into the reply.
fn members(address: &str, path: &str, list: &str) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Member {
        name: String,
        #[serde(alias = "peerURLs")]
        peer_urls: [String; 1],
    }
    let mut pd =
        TcpStream::connect_timeout(&address.to_socket_addrs()?.next().context("no address")?, TIMEOUT)?;
    pd.set_read_timeout(Some(TIMEOUT))?;
    pd.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())?;
    pd.shutdown(Shutdown::Write)?;
    let mut reply = String::new();
    pd.read_to_string(&mut reply)?;
    let (_, body) = reply.split_once("\r\n\r\n").context("no reply")?;
    let reply: Value = serde_json::from_str(body).with_context(|| body.trim().to_owned())?;
    let members = Vec::<Member>::deserialize(reply.pointer(list).with_context(|| body.trim().to_owned())?)?;
    Ok(members.into_iter().map(|Member { name, peer_urls: [url] }| format!("{name}={url}")).collect())
}

pub fn listen(role: &Role, referee: &str) -> Result<()> {
    let bind = |port| {
        TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).with_context(|| format!("cannot listen on {port}"))
    };
    if let Some(listener) = role.other_port.map(bind).transpose()? {
        match env::var(wire::SQL_SERVER) {
            Ok(server) => relay(listener, move || Ok(TcpStream::connect(&server)?)),
            // Enough for a readiness probe.
            Err(_) => drop(thread::spawn(move || listener.incoming().for_each(drop))),
        }
    }
    let metrics_port = (role.launch.kind == Kind::TiFlash).then_some(8234);
    for port in [role.api_port].into_iter().chain(metrics_port) {
        let (greeting, referee) = (Greeting::Relay { host: role.launch.host.clone() }, referee.to_owned());
        relay(bind(port)?, move || call(&referee, &greeting));
    }
    Ok(())
}

fn relay(listener: TcpListener, dial: impl Fn() -> Result<TcpStream> + Send + 'static) {
    thread::spawn(move || {
        for caller in listener.incoming().flatten() {
            if let Err(error) = dial().and_then(|line| join(caller, line)) {
                eprintln!("cannot answer: {error:#}");
            }
        }
    });
}

fn join(caller: TcpStream, referee: TcpStream) -> Result<()> {
    for (mut from, mut to) in [(caller.try_clone()?, referee.try_clone()?), (referee, caller)] {
        thread::spawn(move || {
            io::copy(&mut from, &mut to).ok();
            to.shutdown(Shutdown::Write).ok();
        });
    }
    Ok(())
}

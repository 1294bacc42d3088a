//! The pod's connections: to PD, to the referee, and from whoever calls the server.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;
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

/// Waits until PD answers at one of `addresses`, and returns its members as `name=peer URL`.
pub fn await_pd(addresses: &[String]) -> Vec<String> {
    for address in addresses.iter().cycle() {
        match members(address) {
            Ok(members) => return members,
            Err(error) => eprintln!("waiting for PD at {address}: {error:#}"),
        }
        thread::sleep(PULSE);
    }
    Vec::new()
}

fn members(address: &str) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Members {
        members: Vec<Member>,
    }
    #[derive(Deserialize)]
    struct Member {
        name: String,
        peer_urls: [String; 1],
    }
    let mut pd =
        TcpStream::connect_timeout(&address.to_socket_addrs()?.next().context("no address")?, TIMEOUT)?;
    pd.set_read_timeout(Some(TIMEOUT))?;
    pd.write_all(b"GET /pd/api/v1/members HTTP/1.0\r\n\r\n")?;
    pd.shutdown(Shutdown::Write)?;
    let mut reply = String::new();
    pd.read_to_string(&mut reply)?;
    let (_, body) = reply.split_once("\r\n\r\n").context("no reply")?;
    let Members { members } = serde_json::from_str(body).with_context(|| body.trim().to_owned())?;
    Ok(members.into_iter().map(|Member { name, peer_urls: [url] }| format!("{name}={url}")).collect())
}

pub fn listen(role: &Role, referee: &str) -> Result<()> {
    let bind = |port| {
        TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).with_context(|| format!("cannot listen on {port}"))
    };
    if let Some(port) = role.other_port {
        // Enough for a readiness probe.
        let listener = bind(port)?;
        thread::spawn(move || listener.incoming().for_each(drop));
    }
    let (api, host, referee) = (bind(role.api_port)?, role.launch.host.clone(), referee.to_owned());
    thread::spawn(move || {
        for caller in api.incoming().flatten() {
            if let Err(error) =
                call(&referee, &Greeting::Relay { host: host.clone() }).and_then(|line| join(caller, line))
            {
                eprintln!("cannot answer: {error:#}");
            }
        }
    });
    Ok(())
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

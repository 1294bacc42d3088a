//! Plays one of a TiDB cluster's servers in a pod, chosen by the name that it is called by.
//!
//! What a start script or a pod can get wrong is done here: flags, the config file, the data folder, reaching PD and
//! listening. Every decision and every reply is the referee's.

mod command_line;
mod flags;
mod network;
mod role;

use std::io::BufReader;
use std::net::TcpStream;
use std::path::Path;
use std::{env, fs, process, thread};

use anyhow::{Context, Result, bail};
use windlass_tidb_stand_in::wire::{self, Greeting, PULSE};
use windlass_tidb_stand_in::{Bootstrap, Launch, Refusal};

use crate::command_line::CommandLine;
use crate::role::Role;

fn main() -> Result<()> {
    let words: Vec<_> = env::args().collect();
    let command = CommandLine::parse(&words)?;
    if command.wants_help {
        println!("{}", command.help());
        return Ok(());
    }
    // A container's first process ignores the signals that it does not handle.
    ctrlc::set_handler(|| process::exit(0))?;
    let variable = |name| env::var(name).with_context(|| format!("the image does not set {name}"));
    let referee = variable(wire::REFEREE)?;

    let mut role = Role::read(&command)?;
    role.launch.version = variable(wire::VERSION)?;
    if let Some(folder) = &role.data {
        role.launch.disk = identity(folder).with_context(|| format!("cannot use {}", folder.display()))?;
    }
    let peers = network::await_pd(&role);
    let mut line = start(&role.launch, &referee)?;
    if let Some(folder) = role.data.as_ref().filter(|_| role.launch.kind.has_quorum()) {
        leave_etcd_files(folder, &role, &peers)?;
    }
    network::listen(&role, &referee)?;
    eprintln!("{} {} is running as {}", role.launch.kind.name(), role.launch.version, role.launch.host);

    loop {
        thread::sleep(PULSE);
        wire::send(line.get_ref(), &())?;
        if !wire::receive::<bool>(&mut line).context("lost the referee")? {
            return Ok(());
        }
    }
}

/// The name of the data in `folder`, made up if there is none yet.
fn identity(folder: &Path) -> Result<String> {
    let file = folder.join("identity");
    if !file.exists() {
        fs::create_dir_all(folder)?;
        fs::write(&file, format!("{:032x}", fastrand::u128(..)))?;
    }
    Ok(fs::read_to_string(file)?)
}

fn start(launch: &Launch, referee: &str) -> Result<BufReader<TcpStream>> {
    loop {
        let mut line = BufReader::new(network::call(referee, &Greeting::Start(Box::new(launch.clone())))?);
        match wire::receive(&mut line)? {
            Ok(()) => return Ok(line),
            Err(Refusal::Fatal(cause)) => bail!(cause),
            Err(Refusal::NotYet(cause)) => eprintln!("waiting: {cause}"),
        }
        thread::sleep(PULSE);
    }
}

/// The files by which a start script tells a PD that has run before.
fn leave_etcd_files(folder: &Path, Role { launch, other_port, .. }: &Role, peers: &[String]) -> Result<()> {
    if launch.bootstrap == Bootstrap::Join {
        let own = format!("{}=http://{}:{}", launch.name, launch.host, other_port.unwrap_or_default());
        fs::write(folder.join("join"), [peers, &[own]].concat().join(","))?;
    }
    Ok(fs::create_dir_all(folder.join("member/wal"))?)
}

//! What a pod and the [`Referee`](crate::Referee) say to each other: lines of JSON over TCP.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Launch;

/// The variable in which a pod finds the referee's address.
pub const REFEREE: &str = "STAND_IN_REFEREE";
/// The variable in which an image says which version it plays.
pub const VERSION: &str = "STAND_IN_VERSION";
/// If a TiDB has this variable, its SQL port leads to the server at that address.
pub const SQL_SERVER: &str = "STAND_IN_SQL_SERVER";

/// The paths of the real servers' programs, by which the stand-in is told what to play.
pub const PROGRAMS: [&str; 9] = [
    "/pd-server",
    "/tikv-server",
    "/tidb-server",
    "/tiflash/tiflash",
    "/cdc",
    "/bin/tiproxy",
    "/pump",
    "/dm-master",
    "/dm-worker",
];

/// How often a running server shows that it lives.
pub const PULSE: Duration = Duration::from_millis(500);

/// A connection's first line.
#[derive(Deserialize, Serialize)]
pub enum Greeting {
    /// Answered with a `Result<(), Refusal>`. The server then runs for as long as the connection lasts: it sends
    /// `null` at each [`PULSE`], and is told whether to go on.
    Start(Box<Launch>),
    /// What follows is an HTTP connection that this server accepted.
    Relay { host: String },
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    from.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

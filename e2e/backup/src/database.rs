//! A cluster's tables and their history, held in the test's process. A table is a name and some bytes.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::{env, thread};

use anyhow::Context;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use windlass_tidb_stand_in::wire;

use crate::DATABASE;

/// By `database.table`.
pub type Tables = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Deserialize, Serialize)]
pub struct Change {
    pub ts: u64,
    table: String,
    /// `None` drops the table.
    content: Option<Vec<u8>>,
}

impl Change {
    pub fn apply(&self, tables: &mut Tables) {
        match &self.content {
            Some(content) => tables.insert(self.table.clone(), content.clone()),
            None => tables.remove(&self.table),
        };
    }
}

/// What a tool does partway through its work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub enum Halfway {
    #[default]
    GoOn,
    /// Until another is chosen.
    Hang,
    Fail,
    /// As on a SIGTERM that reaches the tool alone.
    Cancel,
}

/// What a tool asks of the [`Database`], one to a connection.
#[derive(Deserialize, Serialize)]
pub enum Ask {
    NoteCall(Vec<String>),
    Now,
    TablesAt(u64),
    Write(String, Vec<u8>),
    Halfway { at_checksum: bool, has_hung: bool },
    SetRestoring(bool),
    IsRestoring,
    IsGcOff,
    LosesRows,
    IsPassword(String),
}

impl Ask {
    pub fn send<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        let address = env::var(DATABASE).context(DATABASE)?;
        let line = TcpStream::connect(&address).with_context(|| format!("cannot reach {address}"))?;
        wire::send(&line, self)?;
        Ok(wire::receive(&mut BufReader::new(line))?)
    }
}

#[derive(Clone)]
pub struct Database {
    address: SocketAddr,
    pub(crate) state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(crate) struct State {
    pub history: Vec<Change>,
    pub gc_life_time: String,
    pub password: String,
    last_ts: u64,
    halfway: Halfway,
    at_checksum: Halfway,
    hangs: usize,
    calls: Vec<Vec<String>>,
    is_restoring: bool,
    is_gc_off: bool,
    loses_rows: bool,
}

impl Database {
    /// Serves the tools on `listener`, until this process ends.
    pub fn start(listener: TcpListener) -> io::Result<Self> {
        let state = Arc::new(Mutex::new(State { gc_life_time: "10m0s".into(), ..Default::default() }));
        let database = Self { address: listener.local_addr()?, state };
        database.serve(listener, |database, line| {
            let ask = wire::receive(&mut BufReader::new(line))?;
            wire::send(line, &database.answer(ask))
        });
        Ok(database)
    }

    pub(crate) fn serve(&self, listener: TcpListener, attend: fn(&Self, &TcpStream) -> io::Result<()>) {
        let database = self.clone();
        thread::spawn(move || {
            for line in listener.incoming().flatten() {
                let database = database.clone();
                thread::spawn(move || attend(&database, &line));
            }
        });
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A TSO later than any before it.
    pub fn now(&self) -> u64 {
        self.state.lock().next_ts()
    }

    /// Replaces a table's content, and returns the TSO of the change.
    pub fn write(&self, table: &str, content: impl Into<Vec<u8>>) -> u64 {
        self.change(table.into(), Some(content.into()))
    }

    pub fn drop_tables(&self) {
        self.tables().into_keys().for_each(|table| _ = self.change(table, None));
    }

    pub fn tables(&self) -> Tables {
        self.tables_at(u64::MAX)
    }

    /// Chooses what tools do once they have moved half of their tables, or a truncation has taken its lock.
    pub fn halfway(&self, habit: Halfway) {
        self.state.lock().halfway = habit;
    }

    /// Chooses what br does between writing `backupmeta` and vouching for it.
    pub fn at_checksum(&self, habit: Halfway) {
        self.state.lock().at_checksum = habit;
    }

    /// From now on br's files lack half of each table, which only their checksums show.
    pub fn lose_rows(&self) {
        self.state.lock().loses_rows = true;
    }

    /// How many tools have hung so far.
    pub fn hangs(&self) -> usize {
        self.state.lock().hangs
    }

    /// The command line of each tool that has run, starting with its name.
    pub fn calls(&self) -> Vec<Vec<String>> {
        self.state.lock().calls.clone()
    }

    /// Whether a restore has begun, and has neither ended nor been aborted.
    pub fn is_restoring(&self) -> bool {
        self.state.lock().is_restoring
    }

    /// Until then, a point-in-time restore is refused.
    pub fn turn_gc_off(&self) {
        self.state.lock().is_gc_off = true;
    }

    fn change(&self, table: String, content: Option<Vec<u8>>) -> u64 {
        let mut state = self.state.lock();
        let ts = state.next_ts();
        state.history.push(Change { ts, table, content });
        ts
    }

    fn tables_at(&self, ts: u64) -> Tables {
        let (state, mut tables) = (self.state.lock(), Tables::new());
        state.history.iter().filter(|change| change.ts <= ts).for_each(|change| change.apply(&mut tables));
        tables
    }

    fn answer(&self, ask: Ask) -> Value {
        match ask {
            Ask::Now => return json!(self.now()),
            Ask::TablesAt(ts) => return json!(self.tables_at(ts)),
            Ask::IsRestoring => return json!(self.is_restoring()),
            Ask::IsGcOff => return json!(self.state.lock().is_gc_off),
            Ask::LosesRows => return json!(self.state.lock().loses_rows),
            Ask::IsPassword(password) => return json!(self.state.lock().password == password),
            Ask::Halfway { at_checksum, has_hung } => {
                let mut state = self.state.lock();
                let habit = if at_checksum { state.at_checksum } else { state.halfway };
                state.hangs += usize::from(habit == Halfway::Hang && !has_hung);
                return json!(habit);
            }
            Ask::NoteCall(call) => self.state.lock().calls.push(call),
            Ask::Write(table, content) => _ = self.write(&table, content),
            Ask::SetRestoring(is_restoring) => self.state.lock().is_restoring = is_restoring,
        }
        Value::Null
    }
}

impl State {
    fn next_ts(&mut self) -> u64 {
        self.last_ts = (self.last_ts + 1).max(Timestamp::now().as_millisecond().unsigned_abs() << 18);
        self.last_ts
    }
}

//! Runs each statement once, however often the Job is cut short and started again.
//!
//! A statement and the row that says it is done commit together. One that changes a schema or a user commits by itself,
//! and takes along the row that says it has begun: after a crash, an answer that it was done already is then believed.

use std::collections::{HashMap, HashSet};

use mysql_async::{Conn, Error, prelude::Queryable};
use ring::digest::{SHA256, digest};

const TABLE: &str = "mysql.windlass_initializer";

/// What is created exists, or what is dropped or revoked does not.
const ALREADY_DONE: [u16; 12] = [1007, 1008, 1050, 1051, 1060, 1061, 1068, 1091, 1141, 1147, 1396, 1826];

pub struct Journal {
    begun: HashSet<String>,
    done: HashSet<String>,
    /// How often each statement has come up, as a script may repeat one.
    seen: HashMap<String, u32>,
}

impl Journal {
    pub async fn open(server: &mut Conn) -> Result<Self, Error> {
        server
            .query_drop(format!(
                "CREATE TABLE IF NOT EXISTS {TABLE} (step CHAR(80) PRIMARY KEY, done BOOL NOT NULL)"
            ))
            .await?;
        let rows: Vec<(String, bool)> = server.query(format!("SELECT step, done FROM {TABLE}")).await?;
        let with =
            |wanted| rows.iter().filter(|(_, done)| *done == wanted).map(|(step, _)| step.clone()).collect();
        Ok(Self { begun: with(false), done: with(true), seen: HashMap::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.done.is_empty() && self.begun.is_empty()
    }

    /// Each call stands for the next time that the statement comes up. `None` if that one is done.
    pub fn step<'s>(&mut self, statement: &'s str) -> Option<Step<'s>> {
        let hash = hex::encode(digest(&SHA256, statement.as_bytes()));
        let count = *self.seen.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        let step = format!("{hash}-{count}");
        (!self.done.contains(&step)).then(|| Step {
            is_in_doubt: self.begun.contains(&step),
            step,
            statement,
        })
    }
}

pub struct Step<'s> {
    step: String,
    statement: &'s str,
    is_in_doubt: bool,
}

impl Step<'_> {
    pub async fn run(self, server: &mut Conn) -> Result<(), Error> {
        let Self { step, statement, is_in_doubt } = self;
        server.query_drop("START TRANSACTION").await?;
        if !is_in_doubt {
            // Of two pods at once, the second fails here.
            server.query_drop(format!("INSERT INTO {TABLE} VALUES ('{step}', FALSE)")).await?;
        }
        match server.query_drop(statement).await {
            Err(Error::Server(refusal)) if is_in_doubt && ALREADY_DONE.contains(&refusal.code) => {}
            Err(refusal @ Error::Server(_)) if !is_in_doubt => {
                server.query_drop(format!("DELETE FROM {TABLE} WHERE step = '{step}'")).await?;
                server.query_drop("COMMIT").await?;
                return Err(refusal);
            }
            outcome => outcome?,
        }
        server.query_drop(format!("UPDATE {TABLE} SET done = TRUE WHERE step = '{step}'")).await?;
        server.query_drop("COMMIT").await
    }
}

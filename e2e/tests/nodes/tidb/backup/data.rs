//! The cluster's tables: the stand-in's, which its tools move, or a real TiDB's, reached through SQL.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::iter::repeat_with;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use windlass_backup_stand_in::{self as stand_in, Halfway, Pd};
use windlass_cluster::Layer;
use windlass_cluster::process::{Daemon, Run};

use super::bucket::Bucket;
use super::hash;
use crate::harness::{TIDB_NAMESPACE, setting};
use crate::tidb::database::Database;
use crate::tidb::servers::VERSIONS;

const TABLES: [&str; 2] = ["shop.customers", "shop.orders"];
const SQL_CLIENT: &str = "docker.io/library/mysql:8.4";

/// A hash of each table.
pub type Contents = BTreeMap<String, u64>;

pub enum Data<'a> {
    StandIn(stand_in::Database),
    Real(&'a Database<'a>),
}

impl<'a> Data<'a> {
    pub fn prepare(db: &'a Database<'a>) -> Self {
        if db.truth().is_none() {
            db.kubectl(&format!("run sql --image={SQL_CLIENT} --command -- sleep infinity"));
            db.kubectl("wait pod/sql --for=condition=Ready --timeout=5m");
            return Self::Real(db);
        }
        load_stand_in_tools(db);
        let tables = stand_in::Database::start(db.turn.cluster.listen().unwrap()).unwrap();
        // Its TiKV reads no config. The test of point-in-time restores looks at that itself.
        tables.turn_gc_off();
        Self::StandIn(tables)
    }

    /// What the tools need in their environment.
    pub fn env(&self) -> Value {
        match self {
            Self::StandIn(tables) => json!([{"name": stand_in::DATABASE, "value": tables.address()}]),
            Self::Real(_) => json!([]),
        }
    }

    /// Lets a user in over SQL, and returns the `from` or `to` that leads there.
    pub fn admit(&self, db: &Database, password: &str) -> Value {
        match self {
            Self::StandIn(tables) => {
                let door = db.turn.cluster.listen().unwrap();
                let address = door.local_addr().unwrap();
                tables.serve_sql(door, password);
                json!({"host": address.ip(), "port": address.port(), "user": "root"})
            }
            Self::Real(_) => {
                sql(
                    db,
                    &format!(
                        r#"CREATE USER courier IDENTIFIED BY "{password}"; GRANT ALL ON *.* TO courier"#
                    ),
                );
                json!({"host": "db-tidb", "port": 4000, "user": "courier"})
            }
        }
    }

    /// Changes every table, and returns a TSO at which that has happened.
    pub fn grow(&self) -> u64 {
        match self {
            Self::StandIn(tables) => {
                let noise = || repeat_with(|| fastrand::u8(..)).take(100_000).collect::<Vec<_>>();
                TABLES.map(|table| tables.write(table, noise())).into_iter().max().unwrap()
            }
            Self::Real(db) => {
                // About 10 MB each, so that a backup with a rate limit lasts long enough to be killed.
                let fill = |table| {
                    format!(
                        "CREATE TABLE IF NOT EXISTS {table} (id INT PRIMARY KEY AUTO_INCREMENT, noise BLOB);
                         INSERT INTO {table} (noise)
                           WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)
                           SELECT RANDOM_BYTES(800 + a.i + b.i) FROM n a, n b;"
                    )
                };
                sql(db, &format!("CREATE DATABASE IF NOT EXISTS shop; {}", TABLES.map(fill).concat()));
                sql(db, "BEGIN; SELECT @@tidb_current_ts; COMMIT").trim().parse().unwrap()
            }
        }
    }

    pub fn contents(&self) -> Contents {
        let tables = match self {
            Self::StandIn(tables) => tables.tables(),
            Self::Real(db) => {
                let rows = |table| sql(db, &format!("SELECT id, MD5(noise) FROM {table} ORDER BY id"));
                TABLES.map(|table| (table.to_owned(), rows(table).into_bytes())).into()
            }
        };
        tables.into_iter().map(|(table, bytes)| (table, hash(&bytes))).collect()
    }

    pub fn lose(&self) {
        match self {
            Self::StandIn(tables) => tables.drop_tables(),
            Self::Real(db) => drop(sql(db, "DROP DATABASE shop")),
        }
    }

    /// The stand-in's TiKV holds no data, so the test writes the log in its place. A real one needs no help.
    pub async fn flush_log(&self, db: &Database<'_>, bucket: &Bucket) {
        let Self::StandIn(tables) = self else { return };
        let (_tunnel, address) = tunnel_to_pd(db);
        let mut task = Pd::new(&address, None).unwrap().log_task().await.unwrap().unwrap();
        task.info.storage.s3.as_mut().unwrap().endpoint = bucket.server.endpoint();
        task.flush(tables).await.unwrap();
    }

    /// A real br cannot be made to hang. It is only slowed down, by its rate limit.
    pub fn halfway(&self, what: Halfway) {
        if let Self::StandIn(tables) = self {
            tables.halfway(what);
        }
    }

    /// How many runs of br have hung so far.
    pub fn hangs(&self) -> Option<usize> {
        match self {
            Self::StandIn(tables) => Some(tables.hangs()),
            Self::Real(_) => None,
        }
    }
}

fn sql(db: &Database, statements: &str) -> String {
    let client =
        "exec sql -- mysql --host=db-tidb --port=4000 --user=root --batch --skip-column-names --execute";
    let mut kubectl = db.turn.cluster.kubectl();
    kubectl.args(["--namespace", TIDB_NAMESPACE]).args(client.split(' ')).arg(statements).read().unwrap()
}

fn tunnel_to_pd(db: &Database) -> (Daemon, String) {
    let mut kubectl = db.turn.cluster.kubectl();
    kubectl.args(["port-forward", "--namespace", TIDB_NAMESPACE, "--address=127.0.0.1", "db-pd-0", ":2379"]);
    let mut tunnel = Daemon(kubectl.stdout(Stdio::piped()).spawn().unwrap());
    let mut greeting = String::new();
    BufReader::new(tunnel.0.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
    let address = greeting.split(' ').find(|word| word.starts_with("127.0.0.1:")).unwrap();
    (tunnel, address.to_owned())
}

/// Like PingCAP's, each image has its tool at the top, and `cp`.
fn load_stand_in_tools(db: &Database) {
    let (cluster, layer) = (db.turn.cluster, Layer::new().unwrap());
    layer.add_busybox(&cluster.busybox().unwrap()).unwrap();
    let binary = Path::new(&setting("WINDLASS_BINARIES")).join("windlass-backup-stand-in");
    let program = Path::new("/bin/stand-in");
    layer.copy(&binary, program).unwrap();
    let images = ["br", "dumpling", "tidb-lightning"].map(|tool| {
        layer.link(&Path::new("/").join(tool), program).unwrap();
        (format!("{}/{tool}:{}", db.images(), VERSIONS[2]), json!({"Env": ["PATH=/bin"]}))
    });
    cluster.load(&layer.pack(&images).unwrap()).unwrap();
}

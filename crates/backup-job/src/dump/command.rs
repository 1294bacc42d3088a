//! The command lines of dumpling and lightning.

use std::path::Path;

use windlass_api::tidb::BackupSpec;
use windlass_backup_protocol::Tso;

use crate::{database::Database, pod::TlsFiles, tool::Arguments};

const DEFAULT_FILTER: [&str; 2] =
    ["*.*", "!/^(mysql|test|INFORMATION_SCHEMA|PERFORMANCE_SCHEMA|METRICS_SCHEMA|INSPECTION_SCHEMA)$/.*"];
const DEFAULT_OPTIONS: [&str; 2] = ["--threads=16", "--rows=10000"];

/// Dumpling takes a password from its command line only.
pub fn dumpling(spec: &BackupSpec, database: &Database, at: Option<Tso>, folder: &Path) -> Vec<String> {
    let own = spec.dumpling.clone().unwrap_or_default();
    let first_given = |lists: &[&Vec<String>], default: [&str; 2]| {
        lists
            .iter()
            .find(|list| !list.is_empty())
            .map_or_else(|| default.map(String::from).into(), |list| list.to_vec())
    };
    let flags = Arguments::default()
        .flag("output", [folder.display()])
        .flag("host", [&database.host])
        .flag("port", [database.port])
        .flag("user", [&database.user])
        .flag("password", [&database.password])
        .words(database.tls.iter().flat_map(TlsFiles::flags))
        .flag("snapshot", at)
        .flag("filter", first_given(&[&spec.transfer.table_filter, &own.table_filter], DEFAULT_FILTER));
    flags.words(first_given(&[&own.options], DEFAULT_OPTIONS)).0
}

pub fn lightning(table_filter: &[String], database: &Database, config: &Path, folder: &Path) -> Vec<String> {
    let flags = Arguments::default()
        .words(["--backend=tidb", "--server-mode=false", "--log-file=-"])
        .flag("config", [config.display()])
        .flag("tidb-host", [&database.host])
        .flag("tidb-port", [database.port])
        .flag("tidb-user", [&database.user])
        .words(database.tls.iter().flat_map(TlsFiles::flags))
        .flag("d", [folder.display()]);
    flags.flag("f", table_filter).0
}

/// Every escape of JSON is one of TOML, which has DEL escaped too.
pub fn lightning_config(database: &Database) -> String {
    let quoted = serde_json::Value::from(&*database.password).to_string();
    format!("[tidb]\npassword = {}\n", quoted.replace('\u{7f}', "\\u007f"))
}

//! A cluster's monitor and initializer. Prometheus and the SQL server are real, and the monitor's sidecars do nothing.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use anyhow::ensure;
use mysql_async::{Conn, Opts, OptsBuilder, prelude::Queryable};
use serde_json::{Value, json};
use windlass_cluster::{Layer, SqlServer, fetch_prometheus, process::Run};
use windlass_e2e::{tidb::objects::merged, workloads::objects::items};

use super::database::Database;
use crate::harness::TIDB_NAMESPACE;

fn apply(db: &Database, kind: &str, name: &str, more: Value) {
    let api_version = if kind == "Secret" { "v1" } else { "pingcap.com/v1alpha1" };
    let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": TIDB_NAMESPACE}});
    db.turn.apply(&merged(object, more).to_string());
}

pub fn add_monitor(db: &Database, spec: Value) {
    let (layer, folder) = (Layer::new().unwrap(), tempfile::tempdir().unwrap());
    layer.add_busybox(&db.turn.cluster.busybox().unwrap()).unwrap();
    layer.add_program(&fetch_prometheus().unwrap().join("prometheus"), "/bin").unwrap();
    for (path, body) in [("/usr/bin/init.sh", ""), ("/bin/reload", "trap exit TERM; sleep infinity & wait")] {
        let script = folder.path().join("script");
        fs::write(&script, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
        layer.copy(&script, Path::new(path)).unwrap();
    }
    let names = ["localhost/prometheus:test", "localhost/monitor-sidecar:test"];
    db.turn
        .cluster
        .load(&layer.pack(&names.map(|name| (name.into(), json!({"Env": ["PATH=/bin"]})))).unwrap())
        .unwrap();

    let image = |name| json!({"baseImage": format!("localhost/{name}"), "version": "test"});
    let images = json!({"prometheus": image("prometheus"), "initializer": image("monitor-sidecar"), "reloader": image("monitor-sidecar")});
    apply(db, "TidbMonitor", "watch", json!({"spec": merged(images, spec)}));
}

/// Waits until the shards together scrape each of `targets`, written as `job pod`, once.
pub async fn are_scraped(db: &Database<'_>, shards: &[&str], mut targets: Vec<String>) {
    targets.sort();
    db.until("Prometheus to scrape every component", async || {
        let mut scraped = Vec::new();
        for shard in shards {
            let mut kubectl = db.turn.cluster.kubectl();
            kubectl.args(["exec", "--namespace", TIDB_NAMESPACE, shard, "--container=prometheus", "--"]);
            let reply =
                kubectl.args(["wget", "-qO-", "http://127.0.0.1:9090/api/v1/targets?state=active"]).read()?;
            for target in items(&reply.parse::<Value>()?["data"]["activeTargets"]) {
                ensure!(target["health"] == "up", "{}: {}", target["scrapeUrl"], target["lastError"]);
                scraped.push(
                    format!("{} {}", target["labels"]["job"], target["labels"]["instance"]).replace('"', ""),
                );
            }
        }
        scraped.sort();
        ensure!(scraped == targets, "it scrapes {scraped:?}");
        Ok(())
    })
    .await;
}

pub async fn initialize(db: &Database<'_>, sql: Option<&SqlServer>) {
    let password = "it's $(HOME) \"too\"";
    apply(db, "Secret", "passwords", json!({"stringData": {"root": "first", "shop": password}}));
    let script = "CREATE DATABASE shop;\nCREATE TABLE shop.notes (text TEXT);\nINSERT INTO shop.notes VALUES ('$(HOME)');\n\
        GRANT SELECT ON shop.* TO shop;";
    let spec = json!({"image": "unused", "cluster": {"name": "db"}, "passwordSecret": "passwords", "initSql": script});
    apply(db, "TidbInitializer", "first", json!({"spec": spec}));

    db.until("the initializer to complete", async || {
        let phase = db.kubectl("get tidbinitializer first --output=jsonpath={.status.phase}");
        ensure!(phase == "Completed", "it is {phase}");
        Ok(())
    })
    .await;

    if let Some(sql) = sql {
        let options = OptsBuilder::from_opts(Opts::from_url(&sql.inspector_url()).unwrap());
        let mut shop = Conn::new(options.user(Some("shop")).pass(Some(password))).await.unwrap();
        assert_eq!(shop.query::<String, _>("SELECT text FROM shop.notes").await.unwrap(), ["$(HOME)"]);
    }
}

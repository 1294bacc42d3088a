//! Whole runs of the program, on a folder for storage, shell scripts for tools, and one resource behind a tiny API server.

mod archives;
mod buckets;
mod cleaning;
mod commands;
mod dumps;
mod gc;
mod others;
mod snapshots;

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::State,
    http::{Method, StatusCode},
};
use clap::Parser;
use jiff::tz::TimeZone;
use prost::encoding::{bytes, uint64};
use serde_json::{Value, json};
use tempfile::TempDir;
use windlass_backup_protocol::pod::Tool;

use crate::{
    cli::Cli,
    error::{Error, Result},
    pod::Pod,
};

const BACKUP: &str = "backup --backupName=it --tikvVersion=v8.5.0";

#[derive(Default)]
struct Api {
    /// Every version, the current one last.
    history: Vec<Value>,
    /// The answers to the next updates.
    refusals: VecDeque<u16>,
}

struct World {
    root: TempDir,
    api: Arc<Mutex<Api>>,
    variables: BTreeMap<String, String>,
}

impl World {
    /// Unless `spec` names a storage, it is the folder `store/a/b`.
    fn new(kind: &str, spec: &str) -> Self {
        let root = TempDir::new().unwrap();
        let mut variables = BTreeMap::from([("PATH".to_owned(), std::env::var("PATH").unwrap())]);
        for (name, folder) in [
            ("TMPDIR", "tmp"),
            ("WINDLASS_TOOLS_DIR", "tools"),
            ("WINDLASS_STAGING_DIR", "staging"),
            ("STORE", "store"),
        ] {
            fs::create_dir(root.path().join(folder)).unwrap();
            variables.insert(name.into(), root.path().join(folder).display().to_string());
        }
        // With keys of their own, the clients never ask a cloud's metadata service.
        variables.insert("AWS_ACCESS_KEY_ID".into(), "the-key-id\n".into());
        variables.insert("AWS_SECRET_ACCESS_KEY".into(), "the-secret-key\n".into());
        let mut spec: Value = serde_saphyr::from_str(spec).unwrap();
        let mount = json!({"name": "v", "mountPath": variables["STORE"]});
        spec["local"] = json!({"volume": {"name": "v"}, "volumeMount": mount, "prefix": "a/b"});
        let metadata = json!({"name": "it", "namespace": "default", "uid": "1"});
        let resource =
            json!({"apiVersion": "pingcap.com/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec});
        Self { root, api: Arc::new(Mutex::new(Api { history: vec![resource], ..Api::default() })), variables }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn files(&self, folder: &str) -> Vec<String> {
        files_under(&self.path(folder)).into_keys().collect()
    }

    /// It runs in `tmp`, and leaves its arguments there under its own name.
    fn tool(&self, tool: Tool, script: &str) {
        self.write("script", format!("#!/bin/sh\nset -e\necho \"$*\" > {}\n{script}\n", tool.file()));
        // A file that this process had open for writing cannot be run while another test forks.
        let target = self.path("tools").join(tool.folder()).join(tool.file());
        assert!(
            Command::new("install").arg("-D").args([self.path("script"), target]).status().unwrap().success()
        );
    }

    fn has_run(&self, tool: Tool) -> bool {
        self.path("tmp").join(tool.file()).exists()
    }

    fn resource(&self) -> Value {
        self.api.lock().unwrap().history.last().unwrap().clone()
    }

    fn status(&self) -> Value {
        self.resource()["status"].clone()
    }

    fn edit(&self, change: impl FnOnce(&mut Value)) {
        change(self.api.lock().unwrap().history.last_mut().unwrap());
    }

    /// The reason and message of the condition that the phase names, which must be `phase`.
    #[track_caller]
    fn cause(&self, phase: &str) -> String {
        let status = self.status();
        assert_eq!(status["phase"], phase, "{status:#}");
        let condition =
            status["conditions"].as_array().unwrap().iter().find(|one| one["type"] == phase).unwrap();
        let cause =
            ["reason", "message"].map(|field| condition[field].as_str().unwrap_or_default()).join(": ");
        cause.replace(&*self.root.path().to_string_lossy(), "")
    }

    fn pod(&self) -> Pod {
        #[allow(deprecated, reason = "ring is the provider that the program installs")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Pod::new(self.variables.clone(), TimeZone::fixed(jiff::tz::offset(1))).unwrap()
    }

    fn client(&self) -> kube::Client {
        kube::Client::new(Router::new().fallback(answer).with_state(self.api.clone()), "default")
    }

    async fn run(&self, line: &str) -> Result<()> {
        self.run_in(&self.pod(), line).await
    }

    async fn run_in(&self, pod: &Pod, line: &str) -> Result<()> {
        Cli::try_parse_from(["program"].into_iter().chain(line.split(' ')))
            .unwrap()
            .run(pod, &self.client())
            .await
    }

    /// Runs until the tool has made the file `tmp/halfway`, and then stops the program as SIGTERM does.
    async fn run_until_halfway(&self, line: &str) {
        let pod = self.pod();
        let stop = async {
            while !self.path("tmp/halfway").exists() {
                tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            }
            pod.stop.cancel();
            std::future::pending().await
        };
        let result = tokio::select! { result = self.run_in(&pod, line) => result, never = stop => never };
        assert_eq!(result, Err(Error::Stopped));
    }
}

async fn answer(
    State(api): State<Arc<Mutex<Api>>>,
    method: Method,
    body: String,
) -> (StatusCode, Json<Value>) {
    let mut api = api.lock().unwrap();
    let refusal = match method {
        Method::GET => None,
        Method::PUT => api.refusals.pop_front(),
        _ => Some(403),
    };
    if let Some(code) = refusal {
        let status = json!({"kind": "Status", "status": "Failure", "code": code, "message": format!("refused with {code}")});
        return (StatusCode::from_u16(code).unwrap(), Json(status));
    }
    api.history.extend((method == Method::PUT).then(|| serde_json::from_str::<Value>(&body).unwrap()));
    (StatusCode::OK, Json(api.history.last().unwrap().clone()))
}

/// Serves on loopback until the test ends, and returns the URL.
async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    url
}

fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            files.extend(
                files_under(&entry.path()).into_iter().map(|(below, data)| (format!("{name}/{below}"), data)),
            );
        } else {
            files.insert(name, fs::read(entry.path()).unwrap_or_default());
        }
    }
    files
}

fn message(numbers: &[(u32, u64)], parts: &[(u32, Vec<u8>)]) -> Vec<u8> {
    let mut encoded = Vec::new();
    parts.iter().for_each(|(tag, part)| bytes::encode(*tag, part, &mut encoded));
    numbers.iter().for_each(|(tag, number)| uint64::encode(*tag, number, &mut encoded));
    encoded
}

fn file_entry(name: &str, size: u64) -> Vec<u8> {
    message(&[(11, size)], &[(1, name.into())])
}

/// Writes a version 1 snapshot of two files into `folder`.
fn snapshot(world: &World, folder: &str, end_version: u64) {
    world.write(&format!("{folder}/1/x.sst"), [1; 1000]);
    world.write(&format!("{folder}/2/y.sst"), [2; 500]);
    let parts = [
        (4, file_entry("1/x.sst", 1000)),
        (4, file_entry("2/y.sst", 500)),
        (7, message(&[], &[(2, vec![0; 456])])),
    ];
    world.write(&format!("{folder}/backupmeta"), message(&[(6, end_version)], &parts));
}

//! A log backup task in PD's etcd: what br does to it, and what TiKV does for it when a test says so.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message;
use serde_json::{Value, json};

use crate::brpb::{StreamBackupError, StreamBackupTaskInfo};
use crate::{Database, Storage};

/// Starts the key of each log file. The TSO up to which it reaches follows.
pub const LOG_FILES: &str = "v1/log/";
/// Holds the TSO up to which the log is in the storage, with its low byte first.
pub const LOG_CHECKPOINT: &str = "v1/global_checkpoint/1.ts";

const TASKS: &str = "/tidb/br-stream";

/// The JSON gateway of PD's etcd. The real br uses gRPC, on the same keys.
#[derive(Clone)]
pub struct Pd {
    client: reqwest::Client,
    address: String,
}

impl Pd {
    pub fn new(address: &str, proxy: Option<&str>) -> Result<Self> {
        crate::choose_crypto_provider();
        let mut client = reqwest::Client::builder().tls_certs_only([]).no_proxy();
        if let Some(proxy) = proxy {
            client = client.proxy(reqwest::Proxy::http(proxy)?);
        }
        Ok(Self { client: client.build()?, address: address.trim_start_matches("http://").into() })
    }

    /// A cluster has at most one.
    pub async fn log_task(&self) -> Result<Option<LogTask>> {
        let range = json!({"key": key("info/"), "range_end": key("info0")});
        let Some(info) = self.first(range).await? else { return Ok(None) };
        Ok(Some(LogTask { pd: self.clone(), info: Message::decode(&info[..])? }))
    }

    pub async fn start_log_task(&self, info: &StreamBackupTaskInfo) -> Result<()> {
        self.put(&format!("info/{}", info.name), &info.encode_to_vec()).await
    }

    async fn call(&self, verb: &str, body: Value) -> Result<Value> {
        let request =
            self.client.post(format!("http://{}/v3/kv/{verb}", self.address)).body(body.to_string());
        let reply = async { request.send().await?.error_for_status()?.bytes().await }.await;
        Ok(serde_json::from_slice(&reply.context("[BR:PD:ErrPDUpdateFailed]failed to reach PD")?)?)
    }

    async fn first(&self, range: Value) -> Result<Option<Vec<u8>>> {
        let reply = self.call("range", range).await?;
        let value = reply["kvs"].get(0).map(|pair| pair["value"].as_str().unwrap_or_default());
        Ok(value.map(|value| BASE64_STANDARD.decode(value)).transpose()?)
    }

    async fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.first(json!({"key": key(name)})).await
    }

    async fn put(&self, name: &str, value: &[u8]) -> Result<()> {
        self.call("put", json!({"key": key(name), "value": BASE64_STANDARD.encode(value)})).await.map(drop)
    }

    async fn delete(&self, name: &str) -> Result<()> {
        self.call("deleterange", json!({"key": key(name)})).await.map(drop)
    }
}

fn key(name: &str) -> String {
    BASE64_STANDARD.encode(format!("{TASKS}/{name}"))
}

pub struct LogTask {
    pd: Pd,
    pub info: StreamBackupTaskInfo,
}

impl LogTask {
    pub async fn is_paused(&self) -> Result<bool> {
        Ok(self.pd.get(&self.pause_key()).await?.is_some())
    }

    pub async fn pause(&self) -> Result<()> {
        self.pd.put(&self.pause_key(), b"").await
    }

    /// As a TiKV does that cannot go on.
    pub async fn pause_on_error(&self, message: &str) -> Result<()> {
        let error = StreamBackupError {
            error_code: "KV:LogBackup:Io".into(),
            error_message: message.into(),
            store_id: 1,
        };
        self.pd.put(&self.error_key(), &error.encode_to_vec()).await?;
        self.pause().await
    }

    pub async fn resume(&self) -> Result<()> {
        self.pd.delete(&self.pause_key()).await?;
        self.pd.delete(&self.error_key()).await
    }

    pub async fn stop(&self) -> Result<()> {
        self.pd.delete(&format!("info/{}", self.info.name)).await?;
        self.pd.delete(&self.checkpoint_key()).await?;
        self.resume().await
    }

    /// As TiKV does every few minutes: writes the changes since the checkpoint to a log file, and returns the new one.
    pub async fn flush(&self, database: &Database) -> Result<u64> {
        ensure!(!self.is_paused().await?, "log task {} is paused", self.info.name);
        let checkpoint = self.pd.get(&self.checkpoint_key()).await?.and_then(|bytes| bytes.try_into().ok());
        let (from, until) = (checkpoint.map_or(self.info.start_ts, u64::from_be_bytes), database.now());
        let mut changes = database.state.lock().history.clone();
        changes.retain(|change| from < change.ts && change.ts <= until);

        let storage = Storage::open(&self.info.storage)?;
        storage.write(&format!("{LOG_FILES}{until}"), serde_json::to_vec(&changes)?).await?;
        storage.write(LOG_CHECKPOINT, until.to_le_bytes()).await?;
        self.pd.put(&self.checkpoint_key(), &until.to_be_bytes()).await?;
        Ok(until)
    }

    fn pause_key(&self) -> String {
        format!("pause/{}", self.info.name)
    }

    fn error_key(&self) -> String {
        format!("last-error/{}/1", self.info.name)
    }

    fn checkpoint_key(&self) -> String {
        format!("checkpoint/{}/central_global", self.info.name)
    }
}

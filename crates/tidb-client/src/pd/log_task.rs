//! A log backup task, as br and TiKV keep it in the etcd inside PD.

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message;
use serde::Deserialize;

use super::Pd;
use crate::{Cause, Result, error::excerpt};

const TASKS: &str = "/tidb/br-stream";

#[derive(Clone, Debug, PartialEq)]
pub struct LogTask {
    pub start_ts: u64,
    /// As `scheme://bucket/prefix`, with nothing escaped. `None` for another kind of storage.
    pub storage: Option<String>,
    /// The TSO up to which the log of the whole cluster is in the storage.
    pub checkpoint: Option<u64>,
    pub pause: Option<LogPause>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogPause {
    Manual,
    Error(String),
}

impl Pd {
    pub async fn log_task(&self, name: &str) -> Result<Option<LogTask>> {
        let Some(info) = self.value(&format!("{TASKS}/info/{name}")).await? else { return Ok(None) };
        let info = Info::decode(&info[..]).map_err(|error| {
            self.0.post("/v3/kv/range").error(Cause::Unreadable(format!("log task {name}: {error}")))
        })?;
        let checkpoint = self.value(&format!("{TASKS}/checkpoint/{name}/central_global")).await?;
        let pause = match self.value(&format!("{TASKS}/pause/{name}")).await? {
            Some(record) => Some(self.cause_of_pause(name, &record).await?),
            None => None,
        };
        Ok(Some(LogTask {
            start_ts: info.start_ts,
            storage: info.storage.and_then(Backend::url),
            checkpoint: checkpoint.and_then(|bytes| bytes.try_into().ok()).map(u64::from_be_bytes),
            pause,
        }))
    }

    /// Older releases leave the record empty, and tell of an error only under a key of its own.
    async fn cause_of_pause(&self, name: &str, record: &[u8]) -> Result<LogPause> {
        let error = match serde_json::from_slice::<PauseRecord>(record) {
            Ok(record) => record.error(),
            Err(_) => self
                .values_in(&format!("{TASKS}/last-error/{name}"))
                .await?
                .first()
                .map(|error| describe(error)),
        };
        Ok(error.map_or(LogPause::Manual, LogPause::Error))
    }
}

fn describe(error: &[u8]) -> String {
    let error = StoreError::decode(error).unwrap_or_default();
    excerpt(format!("store {}: {} {}", error.store_id, error.code, error.message).as_bytes())
}

#[derive(Deserialize)]
struct PauseRecord {
    severity: String,
    #[serde(default)]
    payload_type: String,
    /// br writes null if it has nothing to say.
    payload: Option<String>,
}

impl PauseRecord {
    /// br's word for a pause that was asked for has changed between releases. The one for an error has not.
    fn error(self) -> Option<String> {
        let payload = BASE64_STANDARD.decode(self.payload.unwrap_or_default()).unwrap_or_default();
        let tell = if self.payload_type.starts_with("text/plain") { excerpt } else { describe };
        (self.severity == "ERROR").then(|| tell(&payload))
    }
}

/// The stored message also holds credentials, which are not decoded.
#[derive(Message)]
struct Info {
    #[prost(message, tag = "1")]
    storage: Option<Backend>,
    #[prost(uint64, tag = "2")]
    start_ts: u64,
}

#[derive(Message)]
struct Backend {
    #[prost(message, tag = "2")]
    local: Option<Folder>,
    #[prost(message, tag = "3")]
    s3: Option<S3Bucket>,
    #[prost(message, tag = "4")]
    gcs: Option<Bucket>,
    #[prost(message, tag = "7")]
    azure: Option<Bucket>,
}

impl Backend {
    fn url(self) -> Option<String> {
        let url = |scheme, bucket: Bucket| format!("{scheme}://{}/{}", bucket.name, bucket.prefix);
        (self.s3.map(|s3| format!("s3://{}/{}", s3.name, s3.prefix)))
            .or(self.gcs.map(|bucket| url("gcs", bucket)))
            .or(self.azure.map(|bucket| url("azure", bucket)))
            .or(self.local.map(|folder| format!("local://{}", folder.path)))
    }
}

#[derive(Message)]
struct Folder {
    #[prost(string, tag = "1")]
    path: String,
}

#[derive(Message)]
struct S3Bucket {
    #[prost(string, tag = "3")]
    name: String,
    #[prost(string, tag = "4")]
    prefix: String,
}

#[derive(Message)]
struct Bucket {
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    prefix: String,
}

#[derive(Message)]
struct StoreError {
    #[prost(string, tag = "2")]
    code: String,
    #[prost(string, tag = "3")]
    message: String,
    #[prost(uint64, tag = "4")]
    store_id: u64,
}

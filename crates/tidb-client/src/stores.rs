//! What a TiKV or TiFlash store says of itself.

use std::time::Duration;

use futures::TryStreamExt;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use crate::error::excerpt;
use crate::server::Server;
use crate::{Cause, Error, Http, Result, grpc};

const REGION_COUNT: &str = "tikv_raftstore_region_count{";
const LONGEST_LINE: usize = 64 << 10;
const FLUSH_LIMIT: Duration = Duration::from_secs(180);

pub struct TiKv(Server);

#[derive(prost::Message)]
struct FlushNowResponse {
    #[prost(message, repeated, tag = "1")]
    results: Vec<FlushResult>,
}

#[derive(prost::Message)]
struct FlushResult {
    #[prost(string, tag = "1")]
    task: String,
    #[prost(bool, tag = "2")]
    success: bool,
    #[prost(string, tag = "3")]
    error: String,
}

impl TiKv {
    /// `url` has the status port for [`Self::leader_count`], and the server port for [`Self::flush_log_backup`].
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    /// How many regions the store leads, by its own count. It has none to report until its first heartbeat, which is an error.
    pub async fn leader_count(&self) -> Result<u32> {
        self.0.get("/metrics").read(find_leader_count).await
    }

    /// Makes the store upload what its log backup tasks hold, which may take three minutes. Versions that cannot have nothing to do.
    pub async fn flush_log_backup(&self) -> Result<()> {
        let url = format!("{}/logbackup.LogBackup/FlushNow", self.0.url);
        let error = |cause| Error { request: format!("POST {url}"), cause };
        let response =
            grpc::call::<FlushNowResponse>(&self.0.http, &url, (), FLUSH_LIMIT).await.map_err(error)?;
        match response.iter().flat_map(|response| &response.results).find(|result| !result.success) {
            Some(failed) => Err(error(Cause::Declined(excerpt(
                format!("task {}: {}", failed.task, failed.error).as_bytes(),
            )))),
            None => Ok(()),
        }
    }
}

/// Goes line by line, as a busy store's metrics run to megabytes.
async fn find_leader_count(metrics: Incoming) -> Result<u32, Cause> {
    let bytes = StreamReader::new(metrics.into_data_stream().map_err(std::io::Error::other));
    let mut lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_LINE));
    while let Some(line) = lines.try_next().await.map_err(Cause::broken)? {
        if let Some((labels, value)) = line.strip_prefix(REGION_COUNT).and_then(|rest| rest.split_once("} "))
            && labels.split(',').any(|label| label == r#"type="leader""#)
        {
            return value.parse().map_err(|_| Cause::Unreadable(excerpt(line.as_bytes())));
        }
    }
    Err(Cause::Declined("the store does not report its leaders yet".into()))
}

/// The status port of a TiFlash store's proxy.
pub struct TiFlash(Server);

impl TiFlash {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    pub async fn is_running(&self) -> Result<bool> {
        Ok(self.0.get("/tiflash/store-status").bytes().await?.trim_ascii() == b"Running")
    }
}

//! A TiCDC server, which TiCDC calls a capture. It passes on to the owner what only the owner knows.
//!
//! `None` means that the server's version lacks the call. Status 503 means that it should be asked again.

use futures::{StreamExt, TryStreamExt, future, stream};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::error::unless;
use crate::server::{Server, passed, segment};
use crate::{Http, Result};

/// Change feeds that are asked about at once. The owner answers only between its ticks, and there may be hundreds.
const AT_ONCE: usize = 16;

pub struct TiCdc(Server);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct CaptureStatus {
    pub id: String,
    pub version: String,
    #[serde(default)]
    pub is_owner: bool,
}

/// One capture's share of one change feed.
#[derive(Deserialize)]
struct Processor {
    /// Empty means the default one.
    #[serde(default)]
    namespace: String,
    changefeed_id: String,
    capture_id: String,
}

#[derive(Deserialize)]
struct ProcessorDetail {
    table_ids: Option<Vec<IgnoredAny>>,
}

impl TiCdc {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    pub async fn status(&self) -> Result<CaptureStatus> {
        self.0.get("/status").json().await
    }

    /// Whether the cluster has an owner that serves. Versions that cannot say count as healthy.
    pub async fn is_healthy(&self) -> Result<bool> {
        passed(self.check_health().await)
    }

    async fn check_health(&self) -> Result<()> {
        unless(&[404], self.0.get("/api/v1/health").send().await).map(drop)
    }

    /// How many tables a capture replicates, over all change feeds. Unlike [`Self::drain`] it changes nothing.
    ///
    /// TiCDC's new architecture lists no processors, so there it is always zero.
    pub async fn table_count(&self, capture: &str) -> Result<Option<u32>> {
        // A new owner lists no tables until every capture has reported to it, and calls itself unhealthy meanwhile.
        self.check_health().await?;
        let Some(processors) =
            unless(&[404], self.0.get("/api/v1/processors").json::<Vec<Processor>>().await)?
        else {
            return Ok(None);
        };
        let its_own = processors.into_iter().filter(|processor| processor.capture_id == capture);
        let counts: Vec<_> = its_own.map(|processor| self.tables_of(processor)).collect();
        let counts = stream::iter(counts).buffer_unordered(AT_ONCE);
        counts.try_fold(0, |sum, count| future::ok(sum + count)).await.map(Some)
    }

    /// API v1 knows only the default namespace, and refuses a change feed that has a warning. It is for versions before 6.5.2.
    async fn tables_of(&self, processor: Processor) -> Result<u32> {
        let path =
            format!("processors/{}/{}", segment(&processor.changefeed_id), segment(&processor.capture_id));
        let call = self.0.get(format!("/api/v2/{path}?namespace={}", segment(&processor.namespace)));
        let detail: ProcessorDetail = match unless(&[404], call.json().await)? {
            Some(detail) => detail,
            None => self.0.get(format!("/api/v1/{path}")).json().await?,
        };
        Ok(detail.table_ids.map_or(0, |tables| tables.len() as u32))
    }

    /// Makes the owner step down, whichever capture is asked. Does nothing on versions that cannot.
    pub async fn resign(&self) -> Result<()> {
        unless(&[404], self.0.post("/api/v1/owner/resign").send().await).map(drop)
    }

    /// Starts to move a capture's tables to the others, and says how many it still has. The owner cannot be drained.
    pub async fn drain(&self, capture: &str) -> Result<Option<u32>> {
        #[derive(Deserialize)]
        struct Progress {
            current_table_count: u32,
        }
        let call = self.0.put("/api/v1/captures/drain").with_json(&json!({ "capture_id": capture }));
        Ok(unless(&[404], call.json::<Progress>().await)?.map(|progress| progress.current_table_count))
    }
}

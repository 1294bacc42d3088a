//! A TiCDC server, which TiCDC calls a capture. It passes on to the owner what only the owner knows.
//!
//! `None` means that the server's version lacks the call. Status 503 means that it should be asked again.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::error::unless;
use crate::server::{Server, passed, segment};
use crate::{Http, Result};

pub struct TiCdc(Server);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct CaptureStatus {
    pub id: String,
    pub version: String,
    #[serde(default)]
    pub is_owner: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Capture {
    pub id: String,
    pub is_owner: bool,
    /// `host:port`.
    pub address: String,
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
        passed(unless(&[404], self.0.get("/api/v1/health").send().await).map(drop))
    }

    pub async fn captures(&self) -> Result<Option<Vec<Capture>>> {
        unless(&[404], self.0.get("/api/v1/captures").json().await)
    }

    /// How many tables a capture replicates, over all change feeds. Unlike [`Self::drain`] it changes nothing.
    pub async fn table_count(&self, capture: &str) -> Result<Option<u32>> {
        #[derive(Deserialize)]
        struct Processor {
            changefeed_id: String,
            capture_id: String,
        }
        #[derive(Deserialize)]
        struct Detail {
            table_ids: Option<Vec<IgnoredAny>>,
        }
        let Some(processors) =
            unless(&[404], self.0.get("/api/v1/processors").json::<Vec<Processor>>().await)?
        else {
            return Ok(None);
        };
        let mut count = 0;
        for processor in processors.iter().filter(|processor| processor.capture_id == capture) {
            let path =
                format!("/api/v1/processors/{}/{}", segment(&processor.changefeed_id), segment(capture));
            count +=
                self.0.get(path).json::<Detail>().await?.table_ids.map_or(0, |tables| tables.len() as u32);
        }
        Ok(Some(count))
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

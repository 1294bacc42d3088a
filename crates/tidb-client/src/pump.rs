//! A Pump. Its state is read from PD, with [`crate::Pd::pumps`].

use serde::Deserialize;

use crate::error::excerpt;
use crate::server::{Server, segment};
use crate::{Cause, Http, Result};

pub struct Pump(Server);

impl Pump {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    /// Asks the Pump to go offline once its binlogs have been consumed.
    pub async fn close(&self, node_id: &str) -> Result<()> {
        #[derive(Deserialize)]
        struct Outcome {
            code: i32,
            #[serde(default)]
            message: String,
        }
        let call = self.0.put(format!("/state/{}/close", segment(node_id)));
        let outcome: Outcome = call.json().await?;
        // Only a Pump that is online takes the request, and a refusal names the state it is in.
        if outcome.code == 200 || outcome.message.contains("state is closing") {
            return Ok(());
        }
        Err(call.error(Cause::Declined(excerpt(outcome.message.as_bytes()))))
    }
}

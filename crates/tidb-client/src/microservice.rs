//! A member of one of PD's microservices, `tso` or `scheduling`.

use serde_json::json;

use crate::server::{Server, segment};
use crate::{Http, Result};

pub struct Microservice(Server);

impl Microservice {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    /// Asks this member, the primary, to hand over to the member with that name. Needs v8.3.
    pub async fn transfer_primary(&self, service: &str, to: &str) -> Result<()> {
        self.0
            .post(format!("/{}/api/v1/primary/transfer", segment(service)))
            .with_json(&json!({ "new_primary": to }))
            .send()
            .await
    }
}

//! A SQL server's status port.

use crate::error::excerpt;
use crate::server::{Call, Server, passed};
use crate::{Cause, Http, Labels, Result};

pub struct TiDb(Server);

impl TiDb {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    pub async fn is_healthy(&self) -> Result<bool> {
        passed(self.0.get("/status").send().await)
    }

    /// Needs v6.3. The server forgets them when it restarts.
    pub async fn set_labels(&self, labels: &Labels) -> Result<()> {
        self.0.post("/labels").with_json(labels).send().await
    }

    /// Pauses the whole cluster's DDL until [`Self::finish_upgrade`]. It waits for the DDL owner, for up to 30 seconds.
    pub async fn start_upgrade(&self) -> Result<()> {
        switch(self.0.post("/upgrade/start").slower(6)).await
    }

    pub async fn finish_upgrade(&self) -> Result<()> {
        switch(self.0.post("/upgrade/finish")).await
    }
}

async fn switch(call: Call<'_>) -> Result<()> {
    let answer = excerpt(&call.bytes().await?);
    if answer == "success!" || answer.contains("duplicated operation") {
        Ok(())
    } else {
        Err(call.error(Cause::Declined(answer)))
    }
}

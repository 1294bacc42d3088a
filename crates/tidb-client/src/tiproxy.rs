//! A TiProxy's API port.

use std::collections::BTreeMap;

use crate::error::excerpt;
use crate::server::Server;
use crate::{Cause, Error, Http, Labels, Result};

pub struct TiProxy(Server);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProxyHealth {
    pub healthy: bool,
    /// What the proxy answered, which holds the checksum of its config.
    pub info: String,
}

impl TiProxy {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    pub async fn health(&self) -> Result<ProxyHealth> {
        match self.0.get("/api/debug/health").bytes().await {
            Ok(info) => Ok(ProxyHealth { healthy: true, info: excerpt(&info) }),
            Err(Error { cause: Cause::Status { message, .. }, .. }) => {
                Ok(ProxyHealth { healthy: false, info: message })
            }
            Err(error) => Err(error),
        }
    }

    /// The proxy forgets them when it restarts.
    pub async fn set_labels(&self, labels: &Labels) -> Result<()> {
        let config =
            toml::to_string(&BTreeMap::from([("labels", labels)])).expect("a table of strings encodes");
        self.0.put("/api/admin/config/").with_content("application/toml", config.into()).send().await
    }
}

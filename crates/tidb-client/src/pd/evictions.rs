//! The scheduler that keeps region leaders off chosen stores.
//!
//! A new PD leader starts its schedulers only when most regions have reported, which can take minutes. Until then it denies having
//! an eviction that it has stored and will resume. That state is an error here, so that nobody takes the eviction for removed.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Pd, V1, if_bootstrapped, or_empty};
use crate::error::unless;
use crate::{Cause, Result};

const EVICTOR: &str = "evict-leader-scheduler";

impl Pd {
    /// The stores whose leaders are being kept away, by anyone.
    pub async fn evicted_stores(&self) -> Result<BTreeSet<u64>> {
        Ok(if_bootstrapped(self.evictions().await)?.unwrap_or_default())
    }

    pub async fn evict_leaders(&self, store: u64) -> Result<()> {
        let call =
            self.0.post(format!("{V1}/schedulers")).with_json(&json!({ "name": EVICTOR, "store_id": store }));
        call.send().await?;
        if !self.evictions().await?.contains(&store) {
            return Err(call.error(Cause::Declined(format!(
                "PD agreed, but does not evict the leaders of store {store}"
            ))));
        }
        Ok(())
    }

    pub async fn stop_evicting(&self, store: u64) -> Result<()> {
        let Err(error) = self.0.delete(format!("{V1}/schedulers/{EVICTOR}-{store}")).send().await else {
            return Ok(());
        };
        // Which status means "there is no such eviction" differs between versions.
        if error.status().is_some() && !self.evictions().await?.contains(&store) {
            return Ok(());
        }
        Err(error)
    }

    async fn evictions(&self) -> Result<BTreeSet<u64>> {
        #[derive(Deserialize)]
        struct Config {
            #[serde(rename = "store-id-ranges", deserialize_with = "or_empty")]
            stores: BTreeMap<u64, IgnoredAny>,
        }
        let list = self.0.get(format!("{V1}/schedulers"));
        let running = list.json::<Option<Vec<String>>>().await?.unwrap_or_default();
        if running.is_empty() && self.has_stored_evictor().await? {
            return Err(list.error(Cause::Declined("PD has not started its schedulers yet".into())));
        }
        if !running.iter().any(|name| name == EVICTOR) {
            return Ok(BTreeSet::new());
        }
        let config = unless(
            &[404],
            self.0.get(format!("{V1}/scheduler-config/{EVICTOR}/list")).json::<Config>().await,
        )?;
        Ok(config.into_iter().flat_map(|config| config.stores.into_keys()).collect())
    }

    async fn has_stored_evictor(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Config {
            #[serde(rename = "schedulers-v2", deserialize_with = "or_empty")]
            schedulers: Vec<Scheduler>,
        }
        #[derive(Deserialize)]
        struct Scheduler {
            r#type: String,
            #[serde(default)]
            disable: bool,
        }
        let config: Config = self.0.get(format!("{V1}/config/schedule")).json().await?;
        Ok(config.schedulers.iter().any(|scheduler| scheduler.r#type == "evict-leader" && !scheduler.disable))
    }
}

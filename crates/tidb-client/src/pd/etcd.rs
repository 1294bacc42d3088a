//! What Pump, TiDB and monitors register in the etcd inside PD, reached through etcd's JSON gateway on PD's client port.

use std::{collections::BTreeSet, time::Duration};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::json;

use super::Pd;
use crate::server::Call;
use crate::{Cause, Result};

const PUMPS: &str = "/tidb-binlog/v1/pumps";
const SQL_SERVERS: &str = "/topology/tidb";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PumpNode {
    pub node_id: String,
    /// `host:port`.
    pub host: String,
    /// `online`, `pausing`, `paused`, `closing` or `offline`.
    pub state: String,
}

#[derive(Deserialize)]
struct Range {
    #[serde(default)]
    kvs: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(deserialize_with = "text")]
    key: String,
    #[serde(default, deserialize_with = "bytes")]
    value: Vec<u8>,
}

fn bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
}

fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    String::from_utf8(bytes(deserializer)?).map_err(D::Error::custom)
}

impl Pd {
    pub async fn pumps(&self) -> Result<Vec<PumpNode>> {
        let call = self.list(PUMPS, false);
        let decode = |entry: Entry| {
            serde_json::from_slice(&entry.value)
                .map_err(|error| call.error(Cause::Unreadable(format!("{}: {error}", entry.key))))
        };
        call.json::<Range>().await?.kvs.into_iter().map(decode).collect()
    }

    /// The `host:port` of each SQL server that is still registered though its lease has run out.
    pub async fn stale_tidb_entries(&self) -> Result<Vec<String>> {
        let range: Range = self.list(SQL_SERVERS, true).json().await?;
        let with = |suffix: &str| -> BTreeSet<&str> {
            range
                .kvs
                .iter()
                .filter_map(|entry| {
                    entry.key.strip_prefix(SQL_SERVERS)?.strip_prefix('/')?.strip_suffix(suffix)
                })
                .collect()
        };
        Ok(with("/info").difference(&with("/ttl")).map(|address| (*address).to_owned()).collect())
    }

    pub async fn forget_tidb(&self, address: &str) -> Result<()> {
        let key = BASE64_STANDARD.encode(format!("{SQL_SERVERS}/{address}/info"));
        self.0.post("/v3/kv/deleterange").with_json(&json!({ "key": key })).send().await
    }

    /// Tells the cluster's dashboard where `prometheus` or `grafana` is. The entry goes by itself after `life`.
    pub async fn announce(&self, server: &str, host: &str, port: i32, life: Duration) -> Result<()> {
        #[derive(Deserialize)]
        struct Lease {
            #[serde(rename = "ID")]
            id: String,
        }
        let lease: Lease =
            self.0.post("/v3/lease/grant").with_json(&json!({ "TTL": life.as_secs() })).json().await?;
        let [key, value] = [format!("/topology/{server}"), json!({ "ip": host, "port": port }).to_string()]
            .map(|text| BASE64_STANDARD.encode(text));
        self.0
            .post("/v3/kv/put")
            .with_json(&json!({ "key": key, "value": value, "lease": lease.id }))
            .send()
            .await
    }

    pub(super) async fn value(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let call = self.0.post("/v3/kv/range").with_json(&json!({ "key": BASE64_STANDARD.encode(key) }));
        Ok(call.json::<Range>().await?.kvs.pop().map(|entry| entry.value))
    }

    pub(super) async fn values_in(&self, folder: &str) -> Result<Vec<Vec<u8>>> {
        Ok(self.list(folder, false).json::<Range>().await?.kvs.into_iter().map(|entry| entry.value).collect())
    }

    fn list(&self, folder: &str, keys_only: bool) -> Call<'_> {
        // `0` is the character after `/`.
        let [key, range_end] = ['/', '0'].map(|next| BASE64_STANDARD.encode(format!("{folder}{next}")));
        self.0
            .post("/v3/kv/range")
            .with_json(&json!({ "key": key, "range_end": range_end, "keys_only": keys_only }))
    }
}

//! The JSON gateway of the etcd inside PD, for the keys that TiDB, Pump, br and monitors keep there. No lease ever ends.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call, Reply, bad_input};
use crate::cluster::Server;
use crate::launch::pod_of;
use crate::{Cluster, Kind};

#[derive(Deserialize)]
struct Range {
    key: String,
    /// Only in a put.
    #[serde(default)]
    value: String,
    #[serde(default)]
    range_end: String,
    #[serde(default)]
    keys_only: bool,
}

impl Cluster {
    pub(super) fn answer_etcd(&mut self, pod: &str, call: &Call) -> Answer {
        if call.path == ["v3", "lease", "grant"] {
            return Ok(Reply::json(
                200,
                json!({"ID": "7587", "TTL": call.json::<Value>()?["TTL"].to_string()}),
            ));
        }
        let ("POST", ["v3", "kv", verb @ ("range" | "deleterange" | "put")]) = (call.method, call.path)
        else {
            return Err(Reply::no_route());
        };
        let removed = self.members.on_disk(&self.servers[pod].launch.disk).is_none();
        if removed || !self.members.have_quorum() {
            let cause = if removed { "etcdserver: server stopped" } else { "etcdserver: request timed out" };
            return Err(Reply::json(503, json!({"error": cause, "code": 14, "message": cause})));
        }
        let range: Range = call.json()?;
        let decode = |text: &str| BASE64_STANDARD.decode(text).map_err(bad_input);
        let (start, end) = (decode(&range.key)?, decode(&range.range_end)?);
        let in_range = |key: &[u8]| key == start || (*start <= *key && *key < *end);

        if *verb == "put" {
            self.keys.insert(start, decode(&range.value)?);
            return Ok(Reply::json(200, json!({"header": {"revision": "1"}})));
        }

        let mut found = Vec::new();
        let mut note = |key: &[u8], value: &[u8]| {
            let mut pair = json!({"key": BASE64_STANDARD.encode(key)});
            if !range.keys_only && !value.is_empty() {
                pair["value"] = BASE64_STANDARD.encode(value).into();
            }
            found.push(pair);
        };
        self.keys.iter().filter(|(key, _)| in_range(key)).for_each(|(key, value)| note(key, value));
        self.keys.retain(|key, _| *verb == "range" || !in_range(key));
        for server in self.servers.values_mut().filter(|server| server.listed) {
            for (key, value) in entries(server).into_iter().filter(|(key, _)| in_range(key.as_bytes())) {
                server.listed &= *verb == "range";
                note(key.as_bytes(), value.to_string().as_bytes());
            }
        }
        // The gateway writes 64-bit numbers as strings, and leaves out what is zero or empty.
        let mut reply = match (*verb, found.len()) {
            (_, 0) => json!({}),
            ("range", count) => json!({"kvs": found, "count": count.to_string()}),
            (_, count) => json!({"deleted": count.to_string()}),
        };
        reply["header"] = json!({"revision": "1"});
        Ok(Reply::json(200, reply))
    }
}

fn entries(server: &Server) -> Vec<(String, Value)> {
    let host = &server.launch.host;
    match server.launch.kind {
        Kind::TiDb => {
            let info =
                (format!("/topology/tidb/{host}:4000/info"), json!({"version": server.launch.version}));
            let lease = server.running.then(|| (format!("/topology/tidb/{host}:4000/ttl"), json!(1)));
            [info].into_iter().chain(lease).collect()
        }
        Kind::Pump => {
            let state = match (server.running, server.closes.is_some()) {
                (true, false) => "online",
                (true, true) => "closing",
                (false, true) => "offline",
                (false, false) => "paused",
            };
            let id = pump_id(host);
            let status = json!({"nodeId": id, "host": format!("{host}:8250"), "state": state});
            vec![(format!("/tidb-binlog/v1/pumps/{id}"), status)]
        }
        _ => Vec::new(),
    }
}

pub(super) fn pump_id(host: &str) -> String {
    format!("{}:8250", pod_of(host))
}

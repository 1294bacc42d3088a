//! The small APIs of TiKV, TiFlash, TiDB, TiProxy, Pump and PD's microservices.

use std::collections::BTreeMap;
use std::mem;

use serde::Deserialize;
use serde_json::{Value, json};

use super::etcd::pump_id;
use super::{Answer, Call, Reply, bad_input};
use crate::cluster::Server;
use crate::{Cluster, Kind};

/// How many ticks a Pump takes to go offline.
const PUMP_CLOSING: u32 = 5;

impl Cluster {
    fn server(&mut self, pod: &str) -> Result<&mut Server, Reply> {
        self.servers.get_mut(pod).ok_or_else(Reply::no_route)
    }

    pub(super) fn answer_store(&self, pod: &str, call: &Call) -> Answer {
        let store = self.stores.running_on(&self.servers[pod].launch.host).ok_or_else(Reply::no_route)?;
        match (store.launch.kind, call.method, call.path) {
            (Kind::TiKv, "GET", ["metrics"]) => {
                let name = "tikv_raftstore_region_count";
                let lines = [
                    format!(
                        "# HELP {name} Regions on this store, and those that it leads.\n# TYPE {name} gauge\n"
                    ),
                    format!("{name}{{type=\"leader\"}} {}\n", store.leaders),
                    format!("{name}{{type=\"region\"}} {}\n", store.regions),
                ];
                Ok(Reply::text(200, lines.concat()))
            }
            (Kind::TiFlash, "GET", ["tiflash", "store-status"]) => {
                Ok(Reply::text(200, if store.serves() { "Running" } else { "Ready" }))
            }
            _ => Err(Reply::no_route()),
        }
    }

    pub(super) fn answer_tidb(&mut self, pod: &str, call: &Call) -> Answer {
        let body = match (call.method, call.path) {
            ("GET", ["status"]) => {
                json!({"connections": 0, "version": format!("8.0.11-TiDB-{}", self.servers[pod].launch.version)})
            }
            ("GET" | "POST", ["info"]) => {
                let owner = self
                    .servers
                    .iter()
                    .find(|(_, server)| server.running && server.launch.kind == Kind::TiDb);
                json!({"is_owner": owner.is_some_and(|(owner, _)| owner == pod)})
            }
            ("POST", ["labels"]) => {
                let labels = &mut self.server(pod)?.labels;
                labels.extend(call.json::<BTreeMap<String, String>>()?);
                json!(labels)
            }
            ("POST", ["upgrade", step @ ("start" | "finish")]) => {
                let pause = *step == "start";
                let state = if pause { "upgrading" } else { "normal" };
                match mem::replace(&mut self.ddl_paused, pause) == pause {
                    true => {
                        format!("It's a duplicated operation and the cluster is already in {state} state.")
                            .into()
                    }
                    false => "success!".into(),
                }
            }
            _ => return Err(Reply::no_route()),
        };
        Ok(Reply::json(200, body))
    }

    pub(super) fn answer_tiproxy(&mut self, pod: &str, call: &Call) -> Answer {
        #[derive(Deserialize)]
        struct Config {
            labels: BTreeMap<String, String>,
        }
        match (call.method, call.path) {
            ("GET", ["api", "debug", "health"]) => Ok(Reply::json(200, json!({"config_checksum": 1}))),
            ("PUT", ["api", "admin", "config"]) => {
                let config: Config = toml::from_slice(call.body).map_err(bad_input)?;
                self.server(pod)?.labels.extend(config.labels);
                Ok(Reply::json(200, ""))
            }
            _ => Err(Reply::no_route()),
        }
    }

    /// Pump puts its verdict in the body of a 200.
    pub(super) fn answer_pump(&mut self, pod: &str, call: &Call) -> Answer {
        let ("PUT", ["state", id, "close"]) = (call.method, call.path) else { return Err(Reply::no_route()) };
        let closed = call.now + self.settings.tick * PUMP_CLOSING;
        let server = self.server(pod)?;
        let (code, message) = if id.replace("%3A", ":") != pump_id(pod) {
            (3, "invalid nodeID")
        } else if server.closes.is_some() {
            (3, "this pump's state is closing")
        } else {
            server.closes = Some(closed);
            (200, "success")
        };
        Ok(Reply::json(200, json!({"code": code, "message": message})))
    }

    pub(super) fn answer_microservice(&mut self, kind: Kind, call: &Call) -> Answer {
        match (call.method, call.path) {
            ("GET", ["status"]) => Ok(Reply::json(200, json!({}))),
            // Only TSO has a health check.
            ("GET", ["tso", "api", "v1", "health"]) if kind == Kind::Tso => {
                match self.primaries.contains_key(&kind) {
                    true => Ok(Reply::json(200, "ok")),
                    false => Err(Reply::text(500, "no leader elected")),
                }
            }
            ("POST", [service, "api", "v1", "primary", "transfer"]) if *service == kind.name() => {
                let input: Value = call.json()?;
                let mut peers =
                    self.servers.iter().filter(|(_, server)| server.running && server.launch.kind == kind);
                let heir = peers.find(|(_, server)| input["new_primary"] == server.launch.name);
                let (pod, _) =
                    heir.ok_or_else(|| Reply::json(500, "no valid secondary to transfer primary"))?;
                self.primaries.insert(kind, pod.clone());
                Ok(Reply::json(200, "success"))
            }
            _ => Err(Reply::no_route()),
        }
    }
}

//! The servers' HTTP APIs. This module finds the server that a request is for; the others answer for it.

mod dm;
mod etcd;
mod pd;
mod servers;
mod stores;
mod ticdc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::launch::pod_of;
use crate::{Cluster, Kind};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub method: &'a str,
    /// The path and the query.
    pub target: &'a str,
    pub body: &'a [u8],
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub status: u16,
    pub content_type: &'static str,
    pub body: String,
}

impl Reply {
    fn json(status: u16, body: impl Into<Value>) -> Self {
        Self { status, content_type: "application/json; charset=UTF-8", body: format!("{}\n", body.into()) }
    }

    fn text(status: u16, body: impl Into<String>) -> Self {
        Self { status, content_type: "text/plain; charset=utf-8", body: body.into() }
    }

    fn no_route() -> Self {
        Self::text(404, "404 page not found\n")
    }
}

/// A reply, where the error is one that ends the handler early.
type Answer = Result<Reply, Reply>;

/// A request taken apart.
struct Call<'a> {
    method: &'a str,
    path: &'a [&'a str],
    query: &'a str,
    body: &'a [u8],
    now: Timestamp,
}

impl Call<'_> {
    fn parameters(&self, name: &str) -> impl Iterator<Item = &str> {
        self.query.split('&').filter_map(move |pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, Reply> {
        serde_json::from_slice(self.body).map_err(bad_input)
    }
}

fn bad_input(cause: impl ToString) -> Reply {
    Reply::json(400, serde_json::json!({"code": "input", "msg": cause.to_string(), "data": {}}))
}

fn metrics_path(kind: Kind) -> &'static [&'static str] {
    if kind == Kind::TiProxy { &["api", "metrics"] } else { &["metrics"] }
}

impl Cluster {
    /// Answers a request to `host`, which is a pod's name or PD's Service, with any domain. `None` if nothing listens.
    pub fn serve(&mut self, host: &str, request: &Request, now: Timestamp) -> Option<Reply> {
        self.catch_up(now);
        let name = pod_of(host);
        let behind_service =
            |pod: &str| pod.rsplit_once('-').is_some_and(|(set, _)| set == name.trim_end_matches("-peer"));
        let mut running = self.servers.iter().filter(|(_, server)| server.running);
        let (pod, server) = running.find(|(pod, _)| *pod == name || behind_service(pod))?;
        let (pod, kind) = (pod.clone(), server.launch.kind);

        let (path, query) = request.target.split_once('?').unwrap_or((request.target, ""));
        let path: Vec<_> = path.trim_matches('/').split('/').collect();
        let call = Call { method: request.method, path: &path, query, body: request.body, now };
        let answer = match kind {
            _ if kind != Kind::TiKv && path[..] == *metrics_path(kind) => {
                Ok(Reply::text(200, "stand_in_up 1\n"))
            }
            Kind::DmMaster | Kind::DmWorker => self.answer_dm(&pod, &call),
            Kind::Pd if path[0] == "autoscaling" => self.answer_autoscaling(&call),
            Kind::Pd if path[0] == "v3" => self.answer_etcd(&pod, &call),
            Kind::Pd => self.answer_pd(&pod, &call),
            Kind::Tso | Kind::Scheduling => self.answer_microservice(kind, &call),
            Kind::TiKv | Kind::TiFlash => self.answer_store(&pod, &call),
            Kind::TiDb => self.answer_tidb(&pod, &call),
            Kind::TiCdc => self.answer_ticdc(&pod, &call),
            Kind::TiProxy => self.answer_tiproxy(&pod, &call),
            Kind::Pump => self.answer_pump(&pod, &call),
        };
        Some(answer.unwrap_or_else(|early| early))
    }
}

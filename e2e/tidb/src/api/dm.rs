//! The API of DM's masters and workers. A refusal comes with status 200.

use serde_json::{Value, json};

use super::{Answer, Call, Reply};
use crate::{Cluster, Kind};

fn refusal(cause: impl Into<String>) -> Reply {
    Reply::json(200, json!({"result": false, "msg": cause.into()}))
}

impl Cluster {
    pub(super) fn answer_dm(&mut self, pod: &str, call: &Call) -> Answer {
        let launch = &self.servers[pod].launch;
        let path = match call.path {
            ["status"] => return Ok(Reply::text(200, format!("Release Version: {}\n", launch.version))),
            ["apis", "v1alpha1", path @ ..] if launch.kind == Kind::DmMaster => path,
            _ => return Err(Reply::no_route()),
        };
        let own = self.members.all.iter_mut().find(|member| member.launch.disk == launch.disk);
        let own = own.ok_or_else(|| refusal("etcdserver: server stopped"))?;
        let mut reply = json!({"result": true, "msg": ""});
        if let ("PUT", ["leader", operation @ ("1" | "2")]) = (call.method, path) {
            own.abstains = *operation == "1";
            return Ok(Reply::json(200, reply));
        }
        // Followers pass everything else on to the leader.
        let leader = self.members.leader().ok_or_else(|| refusal("no master is the leader"))?;
        match (call.method, path) {
            ("GET", ["members"]) => {
                let leader = json!({"leader": {"msg": "", "name": leader.launch.name}});
                reply["members"] = json!([leader, self.describe_masters(), self.describe_workers()]);
            }
            ("DELETE", ["members", "master", name]) => {
                let id = self.members.by_name(name).ok_or_else(|| refusal("there is no such master"))?.id;
                self.record.extend(self.members.remove(id).map_err(refusal)?);
            }
            ("DELETE", ["members", "worker", name]) => {
                self.record.extend(self.workers.forget(name).map_err(refusal)?)
            }
            _ => return Err(Reply::no_route()),
        }
        Ok(Reply::json(200, reply))
    }

    fn describe_masters(&self) -> Value {
        let masters = self.members.all.iter().map(|it| {
            json!({
                "name": it.launch.name, "memberID": it.id.to_string(), "alive": it.running,
                "peerURLs": [it.launch.url(8291)], "clientURLs": [it.launch.url(8261)],
            })
        });
        json!({"master": {"msg": "", "masters": Value::from_iter(masters)}})
    }

    fn describe_workers(&self) -> Value {
        let workers = self.workers.all.iter().map(|it| {
            let source = it.source.map(|source| format!("mysql-{source}")).unwrap_or_default();
            json!({"name": it.launch.name, "addr": format!("{}:8262", it.launch.host), "stage": it.stage(), "source": source})
        });
        json!({"worker": {"msg": "", "workers": Value::from_iter(workers)}})
    }
}

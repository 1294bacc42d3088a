//! PD's API: members, leadership and config. The stores' part is in [`stores`](super::stores).

use serde_json::{Map, Value, json};

use super::{Answer, Call, Reply};
use crate::members::Member;
use crate::{Cluster, Kind};

impl Cluster {
    pub(super) fn answer_pd(&mut self, pod: &str, call: &Call) -> Answer {
        if call.path == ["pd", "api", "v2", "ready"] {
            let followed =
                self.members.on_disk(&self.servers[pod].launch.disk).is_none_or(|member| member.followed);
            return Ok(Reply::text(if followed || self.stores.are_bootstrapped() { 200 } else { 500 }, ""));
        }
        // Followers pass everything else on to the leader.
        let no_leader = || Reply::text(503, "[PD:apiutil:ErrRedirectNoLeader]redirect finds no leader\n");
        let leader = self.members.leader().ok_or_else(no_leader)?;
        let path = match call.path {
            ["pd", "api", "v1", path @ ..] => path,
            ["pd", "api", "v2", "ms", ..] if !leader.launch.api_only => {
                return Err(Reply::json(404, "not support micro service"));
            }
            ["pd", "api", "v2", "ms", what, service] => return self.describe_service(what, service),
            _ => return Err(Reply::no_route()),
        };
        let members = self.members.all.iter();
        let body = match (call.method, path) {
            ("GET", ["health"]) => members.map(health).collect(),
            ("GET", ["cluster"]) => {
                json!({"id": self.members.cluster_id, "max_peer_count": self.stores.replication.max_replicas})
            }
            ("GET", ["leader"]) => describe(leader),
            ("GET", ["members"]) => json!({
                "header": {"cluster_id": self.members.cluster_id},
                "members": members.map(describe).collect::<Value>(),
                "leader": describe(leader),
                "etcd_leader": describe(leader),
            }),
            ("POST", ["leader", "transfer", name]) => self.transfer_leader(name, call)?,
            ("DELETE", ["members", "name", name]) => {
                let member = self
                    .members
                    .by_name(name)
                    .ok_or_else(|| Reply::json(404, format!("not found, pd: {name}")))?;
                self.remove_member(member.id, name)?
            }
            ("DELETE", ["members", "id", id]) => {
                self.remove_member(id.parse().map_err(|_| Reply::json(400, format!("invalid ID {id}")))?, id)?
            }
            ("GET", ["config"]) => json!({"replication": self.replication()}),
            ("GET", ["config", "replicate"]) => self.replication(),
            ("POST", ["config", "replicate"]) => self.set_replication(&call.json()?)?,
            ("GET", ["admin", "cluster", "markers", "snapshot-recovering"]) => json!({"marked": false}),
            _ => return self.answer_about_stores(path, call),
        };
        Ok(Reply::json(200, body))
    }

    /// It knows no load, and advises what the test has said, of the sizes that the question offers.
    pub(super) fn answer_autoscaling(&self, call: &Call) -> Answer {
        let strategy: Value = call.json()?;
        let offered = strategy["resources"].as_array().into_iter().flatten().map(|it| &it["resource_type"]);
        let plans = self
            .autoscaling_plans
            .iter()
            .filter(|plan| offered.clone().any(|it| *it == plan["resource_type"]));
        Ok(Reply::json(200, Value::from_iter(plans.cloned())))
    }

    fn transfer_leader(&mut self, name: &str, call: &Call) -> Result<Value, Reply> {
        let heir = self
            .members
            .by_name(name)
            .ok_or_else(|| Reply::json(500, "no valid pd to transfer etcd leader"))?;
        if !heir.running {
            return Err(etcd_error(
                "ErrEtcdMoveLeader",
                "etcdserver: request timed out, leader transfer took too long",
            ));
        }
        self.members.transfer(heir.id, call.now + self.settings.election);
        Ok("The transfer command is submitted.".into())
    }

    fn remove_member(&mut self, id: u64, called: &str) -> Result<Value, Reply> {
        let act = self.members.remove(id).map_err(|cause| etcd_error("ErrEtcdMemberRemove", cause))?;
        self.record.extend(act);
        Ok(format!("removed, pd: {called}").into())
    }

    /// PD writes the list as one string, and the flags as strings.
    fn replication(&self) -> Value {
        let replication = &self.stores.replication;
        json!({
            "max-replicas": replication.max_replicas,
            "location-labels": replication.location_labels.join(","),
            "strictly-match-label": "false",
            "enable-placement-rules": replication.enable_placement_rules.to_string(),
            "enable-placement-rules-cache": "false",
            "isolation-level": "",
        })
    }

    fn set_replication(&mut self, changes: &Map<String, Value>) -> Result<Value, Reply> {
        let mut replication = self.stores.replication.clone();
        for (key, value) in changes {
            let wrong =
                || Reply::json(500, json!({"code": "internal", "msg": format!("{key} cannot be {value}")}));
            match key.as_str() {
                "max-replicas" => replication.max_replicas = value.as_u64().ok_or_else(wrong)? as u32,
                "location-labels" => {
                    let labels = value.as_str().ok_or_else(wrong)?.split_terminator(',');
                    replication.location_labels = labels.map(str::to_owned).collect();
                }
                "enable-placement-rules" => {
                    replication.enable_placement_rules =
                        value.as_str().and_then(|flag| flag.parse().ok()).ok_or_else(wrong)?;
                }
                _ => {}
            }
        }
        if !self.stores.are_bootstrapped() {
            return Err(super::stores::not_bootstrapped(500));
        }
        self.stores.replication = replication;
        Ok("The config is updated.".into())
    }

    fn describe_service(&self, what: &str, service: &str) -> Answer {
        let kind = Kind::from_name(service);
        let running =
            self.servers.values().filter(|server| server.running && Some(server.launch.kind) == kind);
        let entries: Vec<_> = running
            .map(|server| &server.launch)
            .map(|launch| json!({"name": launch.name, "service-addr": launch.url(2379), "version": launch.version}))
            .collect();
        let primary = kind.and_then(|kind| self.primaries.get(&kind));
        match what {
            // Go writes an empty list as null.
            "members" => Ok(Reply::json(200, (!entries.is_empty()).then_some(entries))),
            "primary" => Ok(Reply::json(
                200,
                primary.map(|pod| self.servers[pod].launch.url(2379)).unwrap_or_default(),
            )),
            _ => Err(Reply::no_route()),
        }
    }
}

fn etcd_error(code: &str, cause: &str) -> Reply {
    Reply::json(500, format!("[PD:etcd:{code}]{cause}: {cause}"))
}

fn describe(Member { id, launch, .. }: &Member) -> Value {
    json!({"name": launch.name, "member_id": id, "peer_urls": [launch.url(2380)], "client_urls": [launch.url(2379)]})
}

fn health(Member { id, launch, running, .. }: &Member) -> Value {
    json!({"name": launch.name, "member_id": id, "client_urls": [launch.url(2379)], "health": running})
}

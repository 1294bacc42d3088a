//! The truth about a cluster, for tests to assert on.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{Cluster, Kind};

#[derive(Clone, Debug)]
pub struct View {
    pub cluster_id: Option<u64>,
    /// The name of PD's leader.
    pub leader: Option<String>,
    pub members: Vec<MemberView>,
    /// Tombstones too.
    pub stores: Vec<StoreView>,
    /// The DM workers that the masters list, each with its stage.
    pub workers: BTreeMap<String, &'static str>,
    /// How many of DM's sources have a worker that runs.
    pub replicated_sources: usize,
    /// Every server that has ever started.
    pub servers: Vec<ServerView>,
    /// Whether TiDB was told of an upgrade's start, and not yet of its end.
    pub ddl_paused: bool,
}

#[derive(Clone, Debug)]
pub struct MemberView {
    pub id: u64,
    pub name: String,
    pub host: String,
    pub running: bool,
}

#[derive(Clone, Debug)]
pub struct StoreView {
    pub id: u64,
    pub host: String,
    pub kind: Kind,
    /// PD's `state_name`.
    pub state: &'static str,
    pub leaders: u32,
    pub regions: u32,
    pub evicting: bool,
    pub labels: BTreeMap<String, String>,
}

#[derive(Clone, Debug)]
pub struct ServerView {
    pub host: String,
    pub kind: Kind,
    pub version: String,
    pub disk: String,
    pub starts: u32,
    pub running: bool,
    /// Those set through the API of a TiDB or a TiProxy.
    pub labels: BTreeMap<String, String>,
}

impl Cluster {
    pub fn view(&mut self, now: Timestamp) -> View {
        self.catch_up(now);
        let members = self.members.all.iter().map(|member| MemberView {
            id: member.id,
            name: member.launch.name.clone(),
            host: member.launch.host.clone(),
            running: member.running,
        });
        let stores = self.stores.all.iter().map(|store| StoreView {
            id: store.id,
            host: store.launch.host.clone(),
            kind: store.launch.kind,
            state: store.state_name(&self.settings, now),
            leaders: store.leaders,
            regions: store.regions,
            evicting: self.stores.evicting.contains(&store.id),
            labels: store.labels.clone(),
        });
        let servers = self.servers.values().map(|server| ServerView {
            host: server.launch.host.clone(),
            kind: server.launch.kind,
            version: server.launch.version.clone(),
            disk: server.launch.disk.clone(),
            starts: server.starts,
            running: server.running,
            labels: server.labels.clone(),
        });
        View {
            cluster_id: self.members.cluster_id,
            leader: self.members.leader().map(|leader| leader.launch.name.clone()),
            members: members.collect(),
            stores: stores.collect(),
            workers: self.workers.all.iter().map(|it| (it.launch.name.clone(), it.stage())).collect(),
            replicated_sources: self.workers.replicated(),
            servers: servers.collect(),
            ddl_paused: self.ddl_paused,
        }
    }
}

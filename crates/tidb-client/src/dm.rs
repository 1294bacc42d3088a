//! DM's masters and workers. Any master passes a question about members on to the leader.

use serde::Deserialize;

use crate::error::excerpt;
use crate::server::{Call, Server, passed, segment};
use crate::{Cause, Http, MemberHealth, Result};

const API: &str = "/apis/v1alpha1";

pub struct Dm(Server);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DmMembers {
    /// The ID of the master that leads.
    pub leader: Option<u64>,
    /// One that was added and has not started has no name, and its peer address in place of its client's.
    pub masters: Vec<MemberHealth>,
    pub workers: Vec<DmWorker>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct DmWorker {
    pub name: String,
    pub addr: String,
    /// `free`, `bound`, `relay` or `offline`.
    pub stage: String,
    pub source: String,
}

impl DmWorker {
    pub fn is_offline(&self) -> bool {
        self.stage == "offline"
    }

    pub fn is_bound(&self) -> bool {
        self.stage == "bound"
    }
}

/// Failures come with status 200.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    result: bool,
    msg: String,
    members: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    leader: Option<Part>,
    master: Option<Part>,
    worker: Option<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    msg: String,
    name: String,
    masters: Vec<Master>,
    workers: Vec<DmWorker>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Master {
    name: String,
    #[serde(rename = "memberID")]
    id: String,
    alive: bool,
    #[serde(rename = "clientURLs")]
    client_urls: Vec<String>,
    #[serde(rename = "peerURLs")]
    peer_urls: Vec<String>,
}

async fn granted(call: &Call<'_>) -> Result<Reply> {
    let reply: Reply = call.json().await?;
    if reply.result { Ok(reply) } else { Err(call.error(Cause::Declined(excerpt(reply.msg.as_bytes())))) }
}

impl Dm {
    pub fn new(http: &Http, url: &str) -> Self {
        Self(Server::new(http, url))
    }

    pub async fn members(&self) -> Result<DmMembers> {
        // The leader tries each master in turn, and waits for a lost one.
        let call = self.0.get(format!("{API}/members?leader=true&master=true&worker=true")).slower(2);
        let mut entries = granted(&call).await?.members;
        // A part that failed is empty, which must not be read as having no members.
        let mut part = |take: fn(&mut Entry) -> Option<Part>| match entries.iter_mut().find_map(take) {
            Some(part) if part.msg.is_empty() => Ok(part),
            Some(part) => Err(call.error(Cause::Declined(excerpt(part.msg.as_bytes())))),
            None => Err(call.error(Cause::Unreadable("the list of members is incomplete".into()))),
        };
        let (leader, workers) = (part(|it| it.leader.take())?.name, part(|it| it.worker.take())?.workers);
        let masters = part(|it| it.master.take())?.masters.into_iter().map(|master| {
            Ok(MemberHealth {
                id: master
                    .id
                    .parse()
                    .map_err(|_| call.error(Cause::Unreadable(format!("{:?} is no member ID", master.id))))?,
                client_url: master.client_urls.into_iter().chain(master.peer_urls).next().unwrap_or_default(),
                name: master.name,
                healthy: master.alive,
            })
        });
        let masters = masters.collect::<Result<Vec<_>>>()?;
        let leader =
            masters.iter().find(|master| !leader.is_empty() && master.name == leader).map(|master| master.id);
        Ok(DmMembers { leader, masters, workers })
    }

    /// This master resigns, and stands in no election until it restarts or is told to.
    pub async fn stand_down(&self) -> Result<()> {
        granted(&self.0.put(format!("{API}/leader/1"))).await.map(drop)
    }

    pub async fn stand_for_election(&self) -> Result<()> {
        granted(&self.0.put(format!("{API}/leader/2"))).await.map(drop)
    }

    /// DM removes by name, which a successor at the same address shares, so the ID is looked up first.
    pub async fn delete_master(&self, id: u64) -> Result<()> {
        let Some(master) = self.members().await?.masters.into_iter().find(|master| master.id == id) else {
            return Ok(());
        };
        granted(&self.0.delete(format!("{API}/members/master/{}", segment(&master.name)))).await.map(drop)
    }

    /// DM refuses this for a worker that is not offline.
    pub async fn delete_worker(&self, name: &str) -> Result<()> {
        if self.members().await?.workers.iter().all(|worker| worker.name != name) {
            return Ok(());
        }
        granted(&self.0.delete(format!("{API}/members/worker/{}", segment(name)))).await.map(drop)
    }

    /// Asks the server itself, which may be a worker.
    pub async fn is_up(&self) -> Result<bool> {
        passed(self.0.get("/status").send().await)
    }
}

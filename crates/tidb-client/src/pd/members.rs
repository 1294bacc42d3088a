//! PD's own members.

use serde::Deserialize;

use super::{Pd, V1, or_empty};
use crate::Result;
use crate::server::segment;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MemberHealth {
    /// Empty for a member that has been added and has not started yet.
    pub name: String,
    pub id: u64,
    pub client_url: String,
    pub healthy: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Members {
    pub cluster_id: u64,
    pub leader: Option<Member>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Member {
    /// Empty for a member that has been added and has not started yet.
    pub name: String,
    #[serde(rename = "member_id")]
    pub id: u64,
    #[serde(deserialize_with = "or_empty")]
    pub peer_urls: Vec<String>,
    #[serde(deserialize_with = "or_empty")]
    pub client_urls: Vec<String>,
}

impl Pd {
    pub async fn health(&self) -> Result<Vec<MemberHealth>> {
        #[derive(Deserialize)]
        struct Entry {
            #[serde(default)]
            name: String,
            member_id: u64,
            #[serde(default, deserialize_with = "or_empty")]
            client_urls: Vec<String>,
            health: bool,
        }
        // PD asks its members in turn and waits three seconds for each lost one. Five members can lose two.
        let entries: Vec<Entry> = self.0.get(format!("{V1}/health")).slower(2).json().await?;
        let health = entries.into_iter().map(|entry| MemberHealth {
            name: entry.name,
            id: entry.member_id,
            client_url: entry.client_urls.into_iter().next().unwrap_or_default(),
            healthy: entry.health,
        });
        Ok(health.collect())
    }

    pub async fn members(&self) -> Result<Members> {
        #[derive(Deserialize)]
        struct Answer {
            header: Header,
            members: Vec<Member>,
            leader: Option<Member>,
        }
        #[derive(Deserialize)]
        struct Header {
            cluster_id: u64,
        }
        let Answer { header, members, leader } = self.0.get(format!("{V1}/members")).json().await?;
        Ok(Members { cluster_id: header.cluster_id, leader: leader.filter(|leader| leader.id != 0), members })
    }

    /// Only asks for the transfer. [`Self::members`] shows when it is done.
    pub async fn transfer_leader(&self, to: &str) -> Result<()> {
        self.0.post(format!("{V1}/leader/transfer/{}", segment(to))).send().await
    }

    pub async fn delete_member(&self, id: u64) -> Result<()> {
        let Err(error) = self.0.delete(format!("{V1}/members/id/{id}")).send().await else { return Ok(()) };
        // PD answers 500 both when it cannot remove a member and when there is no such member.
        if error.status().is_some()
            && self.members().await.is_ok_and(|now| now.members.iter().all(|member| member.id != id))
        {
            return Ok(());
        }
        Err(error)
    }
}

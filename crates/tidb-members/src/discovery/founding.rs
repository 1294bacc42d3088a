//! Decides whether a PD member with an empty disk founds the cluster, joins it or waits. It never founds a second one.
//!
//! Two rules see to that, and neither needs anything to outlive this process.
//!
//! - **Only the lowest member founds.** A lost answer, a late request, two callers at once or a restart of this service can
//!   only lead to the same member being told the same thing again.
//! - **It founds only when every disk is known to be empty.** A member with data never asks, so all the others must be asking just
//!   now. Besides, status must have no cluster ID, and there must be no sign of a PD.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use windlass_tidb_children::Component;
use windlass_tidb_client::Member;

use super::caller::{Caller, is_address, peer_port};
use super::cluster::Cluster;
use super::joining::Turn;

/// Callers ask every few seconds. One that has been silent for this long may have found its data again.
pub const STILL_ASKING: Duration = Duration::from_secs(30);

/// What came of asking everywhere that a PD may be.
#[derive(Clone, Debug, PartialEq)]
pub enum Sighting {
    Members(Vec<Member>),
    /// The only PD that answers is of a cluster with this other ID.
    Foreign(u64),
    /// Something is there, but it hangs or fails.
    Unclear(String),
    Nothing,
}

/// The flag that a member adds to its command line.
#[derive(Debug, PartialEq)]
pub enum Answer {
    Found {
        name: String,
        peer_url: String,
    },
    /// Never empty: PD takes an empty list as an order to found.
    Join(Vec<String>),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Wait {
    #[error("the TidbCluster has no spec.pd")]
    NoLocalPd,
    #[error("PD has no other member to join")]
    NobodyToJoin,
    #[error("member {0} is joining, and PD takes one at a time")]
    Joining(u32),
    #[error("{0:?} is not the URL of a PD")]
    BadUrl(String),
    #[error("a PD may be running, but does not list its members: {0}")]
    Unclear(String),
    #[error("the only PD that answers is of cluster {0}, and status.clusterID names another")]
    Foreign(u64),
    #[error("no PD of the cluster in spec.cluster answers")]
    ReferencedPdDown,
    #[error(
        "no PD answers, and no new cluster is founded because status.clusterID says that cluster {0} exists"
    )]
    Exists(String),
    #[error(
        "no master answers, and no new cluster is founded because status.master.members says that one exists"
    )]
    HadMasters,
    #[error("no PD answers, and no new cluster is founded because one has answered before")]
    SeenBefore,
    #[error("waiting for the lowest member to found the cluster")]
    ForFounder,
    #[error(
        "member {0} has not asked, so it may have data: a cluster is founded only when every member is empty"
    )]
    ForMember(u32),
}

/// What has been learnt from earlier calls. No second cluster comes of losing it.
#[derive(Debug, Default)]
pub struct Founding {
    uid: String,
    pd_seen: bool,
    last_asked: BTreeMap<u32, Instant>,
    turn: Turn,
}

impl Founding {
    pub fn decide(
        &mut self,
        caller: &Caller,
        cluster: &Cluster,
        sighting: Sighting,
        now: Instant,
    ) -> Result<Answer, Wait> {
        if self.uid != cluster.metadata.uid {
            *self = Self { uid: cluster.metadata.uid.clone(), ..Self::default() };
        }
        cluster.spec.pd.as_ref().ok_or(Wait::NoLocalPd)?;
        let ordinals = cluster.ordinals(if caller.is_dm { Component::DmMaster } else { Component::Pd });
        self.last_asked.retain(|_, asked| now.duration_since(*asked) < STILL_ASKING);
        if ordinals.contains(&caller.ordinal) {
            self.last_asked.insert(caller.ordinal, now);
        }

        if let Sighting::Members(members) = sighting {
            self.pd_seen = true;
            self.turn.take(caller, &members, now).map_err(Wait::Joining)?;
            let others = members.into_iter().filter(|member| !caller.is(member));
            return join(others.filter_map(|member| member.client_urls.into_iter().next()).collect());
        }
        if let Sighting::Foreign(id) = sighting {
            return Err(Wait::Foreign(id));
        }
        if cluster.spec.cluster.is_some() {
            return Err(Wait::ReferencedPdDown);
        }
        if !cluster.spec.pd_addresses.is_empty() {
            self.last_asked.remove(&caller.ordinal);
            self.turn.take(caller, &[], now).map_err(Wait::Joining)?;
            return join(cluster.spec.pd_addresses.clone());
        }
        if !cluster.status.cluster_id.is_empty() {
            return Err(Wait::Exists(cluster.status.cluster_id.clone()));
        }
        if !cluster.status.master.members.is_empty() {
            return Err(Wait::HadMasters);
        }
        if let Sighting::Unclear(why) = sighting {
            return Err(Wait::Unclear(why));
        }
        if self.pd_seen {
            return Err(Wait::SeenBefore);
        }
        if ordinals.first() != Some(&caller.ordinal) {
            return Err(Wait::ForFounder);
        }
        if let Some(silent) = ordinals.into_iter().find(|ordinal| !self.last_asked.contains_key(ordinal)) {
            return Err(Wait::ForMember(silent));
        }
        let has_long_names = cluster.spec.across_k8s || !cluster.spec.cluster_domain.is_empty();
        let name = if has_long_names { &caller.host } else { &caller.pod };
        let peer_url = format!("{}://{}:{}", cluster.scheme(), caller.host, peer_port(caller.is_dm));
        Ok(Answer::Found { name: name.clone(), peer_url })
    }
}

fn join(urls: Vec<String>) -> Result<Answer, Wait> {
    match urls.iter().find(|url| !is_address(url)) {
        Some(bad) => Err(Wait::BadUrl(bad.clone())),
        None if urls.is_empty() => Err(Wait::NobodyToJoin),
        None => Ok(Answer::Join(urls)),
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Found { name, peer_url } => write!(formatter, "--initial-cluster={name}={peer_url}"),
            Self::Join(urls) => write!(formatter, "--join={}", urls.join(",")),
        }
    }
}

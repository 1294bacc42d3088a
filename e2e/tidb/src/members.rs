//! PD's members or DM's masters: who belongs, who runs and who leads, by the rules of the etcd inside them.

use std::time::Duration;

use jiff::Timestamp;

use crate::{Launch, Refusal, UnsafeAct};

pub(crate) struct Member {
    pub id: u64,
    pub launch: Launch,
    pub running: bool,
    /// Whether it has followed a leader since it started, and so has loaded the regions.
    pub followed: bool,
    /// A DM master that was told to stay out of elections. A restart ends that.
    pub abstains: bool,
}

/// A change of leader that is under way.
struct Succession {
    due: Timestamp,
    heir: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Members {
    pub cluster_id: Option<u64>,
    pub all: Vec<Member>,
    removed_disks: Vec<String>,
    leader: Option<u64>,
    succession: Option<Succession>,
}

impl Members {
    pub fn leader(&self) -> Option<&Member> {
        self.by_id(self.leader?)
    }

    pub fn by_id(&self, id: u64) -> Option<&Member> {
        self.all.iter().find(|member| member.id == id)
    }

    pub fn by_name(&self, name: &str) -> Option<&Member> {
        self.all.iter().find(|member| member.launch.name == name)
    }

    pub fn on_disk(&self, disk: &str) -> Option<&Member> {
        self.all.iter().find(|member| member.launch.disk == disk)
    }

    pub fn has_data(&self, disk: &str) -> bool {
        self.on_disk(disk).is_some() || self.removed_disks.iter().any(|removed| removed == disk)
    }

    fn running(&self) -> usize {
        self.all.iter().filter(|member| member.running).count()
    }

    pub fn have_quorum(&self) -> bool {
        self.running() > self.all.len() / 2
    }

    pub fn found(&mut self, cluster_id: u64, id: u64, launch: &Launch) {
        self.cluster_id = Some(cluster_id);
        self.all.push(Member { id, launch: launch.clone(), running: true, followed: false, abstains: false });
    }

    pub fn join(&mut self, id: u64, launch: &Launch) -> Result<(), Refusal> {
        if self.leader.is_none() {
            return Err(Refusal::NotYet("no PD to join has a leader".into()));
        }
        if self.by_name(&launch.name).is_some() {
            return Err(Refusal::Fatal("missing data or join a duplicated pd".into()));
        }
        // etcd takes no new member while it misses an old one.
        if self.running() < self.all.len() {
            return Err(Refusal::Fatal("etcdserver: unhealthy cluster".into()));
        }
        self.all.push(Member { id, launch: launch.clone(), running: true, followed: true, abstains: false });
        Ok(())
    }

    pub fn resume(&mut self, launch: &Launch) -> Result<(), Refusal> {
        let followed = self.all.len() > 1;
        let member = self.all.iter_mut().find(|member| member.launch.disk == launch.disk);
        let member =
            member.ok_or_else(|| Refusal::NotYet("the member has been permanently removed".into()))?;
        member.launch = launch.clone();
        (member.running, member.followed, member.abstains) = (true, followed, false);
        Ok(())
    }

    pub fn stop(&mut self, host: &str) -> Vec<UnsafeAct> {
        let had_quorum = self.have_quorum();
        let Some(member) = self.all.iter_mut().find(|member| member.running && member.launch.host == host)
        else {
            return Vec::new();
        };
        member.running = false;
        let led = self.leader == Some(member.id);
        if led || !self.have_quorum() {
            self.leader = None;
        }
        let host = host.to_owned();
        match self.have_quorum() {
            true if led => vec![UnsafeAct::LeaderStopped { host }],
            false if had_quorum && self.all.len() >= 3 => vec![UnsafeAct::QuorumLost { host }],
            _ => Vec::new(),
        }
    }

    /// Takes a member out, unless etcd would refuse: then the error is etcd's.
    pub fn remove(&mut self, id: u64) -> Result<Option<UnsafeAct>, &'static str> {
        let index =
            self.all.iter().position(|member| member.id == id).ok_or("etcdserver: member not found")?;
        if self.all.len() == 1 {
            return Err("etcdserver: re-configuration failed due to not enough started members");
        }
        if self.all[index].running && self.running() - 1 <= (self.all.len() - 1) / 2 {
            return Err("etcdserver: unhealthy cluster");
        }
        let member = self.all.remove(index);
        self.removed_disks.push(member.launch.disk.clone());
        let led = self.leader.take_if(|leader| *leader == id);
        Ok(led.map(|_| UnsafeAct::LeaderStopped { host: member.launch.host }))
    }

    /// The old leader stays until `due`, so a caller that takes the request for the deed is found out.
    pub fn transfer(&mut self, heir: u64, due: Timestamp) {
        if self.succession.as_ref().is_none_or(|succession| succession.heir != Some(heir)) {
            self.succession = Some(Succession { due, heir: Some(heir) });
        }
    }

    /// Calls and ends elections. Returns whether one is still under way.
    pub fn tick(&mut self, now: Timestamp, election: Duration, random: &mut fastrand::Rng) -> bool {
        if !self.have_quorum() {
            self.succession = None;
        } else if let Some(Succession { heir, .. }) =
            self.succession.take_if(|succession| succession.due <= now)
        {
            let standing = self.all.iter().filter(|member| member.running && !member.abstains);
            let standing = Vec::from_iter(standing.map(|member| member.id));
            let mut favourites = [heir, self.leader].into_iter().flatten();
            self.leader = favourites.find(|id| standing.contains(id)).or_else(|| random.choice(standing));
        } else if self.leader().is_none_or(|leader| leader.abstains) {
            self.succession.get_or_insert(Succession { due: now + election, heir: None });
        }
        self.succession.is_some()
    }
}

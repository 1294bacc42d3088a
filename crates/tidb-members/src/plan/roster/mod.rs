//! One description for every component: its members, each a pod, its claims and what the cluster thinks
//! of its server. Components differ only in how that opinion is formed, which `standing` holds.

mod standing;

use std::{sync::Arc, time::Duration};

pub(super) use standing::{Registration, Standing, address_elsewhere, is_store_of};
use windlass_runtime::{Object, Wait};
use windlass_tidb_children::{Component, Member as Blueprint};

use super::pass::{Pass, minutes};
use crate::{
    keys,
    observe::{Answer, Objects},
    view::{Claim, Marks, Node, Pod, Set, Status, Strategy},
};

/// A pod younger than this may be just about to run, whatever it reports.
const STARTING: Duration = Duration::from_secs(10);

/// One component of one cluster.
pub(super) struct Group<'a> {
    pub component: Component,
    pub objects: &'a Objects,
    pub set: Option<&'a Object<Set>>,
    /// `None` if the spec is invalid or no longer has this component.
    pub blueprint: Option<&'a Blueprint<'a>>,
    /// How many replicas the spec has.
    pub regular: u32,
    /// One for each replica of the set, by ordinal.
    pub members: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub ordinal: u32,
    pub name: String,
    /// It is one of the replicas of the spec. The others stand in for failed members, or are on their way out.
    pub regular: bool,
    pub pod: Option<&'a Object<Pod>>,
    pub claims: &'a [Arc<Object<Claim>>],
    pub node: Option<&'a Node>,
    pub server: Registration<'a>,
    pub answer: Option<&'a Answer>,
    /// Its pod is not of the set's latest revision.
    pub outdated: bool,
    /// Its pod has been let go, and may stop at any moment without our doing anything more.
    pub condemned: bool,
    /// Its server is surely doing no work, so stopping its pod costs nothing.
    pub down: bool,
    coordinator: Component,
}

impl<'a> Group<'a> {
    /// `status` must be fresh: it tells since when a server has been as it is.
    pub fn new(pass: &Pass<'a>, component: Component, objects: &'a Objects, status: &Status) -> Self {
        let set = objects.set.as_deref();
        let (ordinals, regulars) =
            (set.into_iter().flat_map(|set| set.ordinals()), pass.names.regular_ordinals(component));
        let registry = standing::Registry::new(pass, component, status);
        Self {
            component,
            objects,
            set,
            blueprint: pass.wanted.and_then(|wanted| wanted.member(component)),
            regular: regulars.len() as u32,
            members: ordinals
                .map(|ordinal| {
                    Member::new(pass, component, objects, ordinal, regulars.contains(&ordinal), &registry)
                })
                .collect(),
        }
    }

    pub fn replicas(&self) -> u32 {
        self.members.len() as u32
    }

    pub fn regulars(&self) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(|member| member.regular)
    }

    pub fn at(&self, ordinal: u32) -> Option<&Member<'a>> {
        self.members.get(self.members.binary_search_by_key(&ordinal, |member| member.ordinal).ok()?)
    }

    pub fn below(&self, member: &Member) -> impl DoubleEndedIterator<Item = &Member<'a>> {
        let ordinal = member.ordinal;
        self.members.iter().filter(move |other| other.ordinal < ordinal)
    }

    pub fn others(&self, member: &Member) -> impl Iterator<Item = &Member<'a>> {
        let ordinal = member.ordinal;
        self.members.iter().filter(move |other| other.ordinal != ordinal)
    }

    pub fn named(&self, pod: &str) -> Option<&Member<'a>> {
        self.members.iter().find(|member| member.name == pod)
    }

    /// Every replica that the spec asks for is there and well.
    pub fn is_whole(&self) -> bool {
        self.regulars().filter(|member| member.is_healthy()).count() == self.regular as usize
    }

    pub fn has_stores(&self) -> bool {
        matches!(self.component, Component::TiKv | Component::TiFlash)
    }

    /// Why the data at an ordinal outside the set may still be needed.
    pub fn doubt_about_vacancy(&self, pass: &Pass<'a>, ordinal: u32) -> Option<String> {
        let no_history = Status::default();
        let server = standing::Registry::new(pass, self.component, &no_history).of(ordinal, None, None);
        match server.standing {
            _ if self.objects.pods.contains_key(&ordinal) => Some("its pod has not gone yet".into()),
            _ if !self.has_stores() && !self.component.has_quorum() => None,
            Standing::Absent => None,
            Standing::Unknown => Some(format!("{} does not answer", pass.names.coordinator())),
            _ => Some(format!("{} still lists its server", pass.names.coordinator())),
        }
    }

    /// A wait on the component as a whole.
    pub fn wait(&self, reason: &str, message: impl Into<String>) -> Wait {
        self.set.into_iter().fold(Wait::new(reason, message), |wait, set| wait.on(&set.id))
    }
}

impl<'a> Member<'a> {
    fn new(
        pass: &Pass<'a>,
        component: Component,
        objects: &'a Objects,
        ordinal: u32,
        regular: bool,
        registry: &standing::Registry<'a, '_>,
    ) -> Self {
        let (pod, set) = (objects.pods.get(&ordinal).map(Arc::as_ref), objects.set.as_deref());
        let name = pass.names.pod(component, ordinal);
        let answer = pass.servers.members.get(&(component, ordinal));
        let server = registry.of(ordinal, pod, answer);
        let outdated = pod.zip(set).is_some_and(|(pod, set)| set.outdates(&pod.revision));
        let rolls = set.is_some_and(|set| match set.strategy {
            Strategy::Partition(from) => ordinal >= from,
            Strategy::All => true,
            Strategy::OnDelete => false,
        });
        let evicted = objects.budget.as_ref().is_some_and(|budget| budget.evicted.contains(&name));
        // A new PD leader calls stores Disconnected until it hears from them, so its word must stand a while.
        let is_given_up = |pod: &Pod| match server.standing {
            Standing::Failing if server.id.is_some() => {
                !pod.ready || pass.has_passed(server.since, minutes(1))
            }
            Standing::Failing => !pod.ready,
            Standing::Absent => true,
            _ => false,
        };
        Self {
            ordinal,
            name,
            regular,
            coordinator: pass.names.coordinator(),
            pod,
            claims: objects.claims.get(&ordinal).map_or(&[], Vec::as_slice),
            node: pod.and_then(|pod| pass.observed.node_of(pod)),
            answer,
            outdated,
            condemned: evicted
                || (outdated && rolls)
                || pod.is_some_and(|pod| pod.released || pod.terminating),
            down: pod.is_none_or(|pod| {
                pass.has_passed(pod.created, STARTING) && (!pod.is_running() || is_given_up(pod))
            }),
            server,
        }
    }

    /// Its pod, unless that is already on its way out.
    pub fn live_pod(&self) -> Option<&'a Object<Pod>> {
        self.pod.filter(|pod| !pod.terminating)
    }

    fn runs_well(&self) -> bool {
        self.live_pod().is_some_and(|pod| pod.ready) && !self.node.is_some_and(|node| node.unready)
    }

    /// A Ready pod proves little, and PD is slow to notice a stop, so both must agree.
    pub fn is_healthy(&self) -> bool {
        self.runs_well() && self.server.standing == Standing::Serving
    }

    /// It can be counted on while another member is away. A store that is being emptied still votes.
    pub fn is_dependable(&self) -> bool {
        self.runs_well()
            && !self.condemned
            && matches!(self.server.standing, Standing::Serving | Standing::Leaving)
    }

    pub fn is_cordoned(&self) -> bool {
        self.node.is_some_and(|node| node.cordoned)
    }

    pub fn marks(&self) -> Option<&'a Marks> {
        self.pod.map(|pod| &pod.marks)
    }

    pub fn marked(&self, annotation: &str) -> Option<windlass_runtime::Timestamp> {
        self.marks()?.time(annotation)
    }

    /// The server whose removal its claims record.
    pub fn retiring(&self) -> Option<u64> {
        self.claims.iter().find_map(|claim| claim.marks.get(keys::claim::RETIRING)?.parse().ok())
    }

    pub fn wait(&self, reason: &str, message: impl Into<String>) -> Wait {
        self.pod.into_iter().fold(Wait::new(reason, message), |wait, pod| wait.on(&pod.id))
    }

    /// Why it is not healthy or dependable, to follow its name in a sentence.
    pub fn trouble(&self) -> String {
        let Some(pod) = self.pod else { return "has no pod".into() };
        match self.server.standing {
            _ if pod.terminating => "is stopping".into(),
            _ if !pod.is_scheduled() => "is not scheduled".into(),
            _ if self.node.is_some_and(|node| node.unready) => {
                format!("is on node {}, which is not ready", pod.node)
            }
            _ if !pod.is_running() => "is not running".into(),
            _ if !pod.ready => "is not ready".into(),
            Standing::Unknown => format!("cannot be judged while {} does not answer", self.coordinator),
            Standing::Absent => "has not joined the cluster".into(),
            Standing::Starting => "is still starting".into(),
            Standing::Failing => self
                .server
                .store
                .map_or("is not healthy".into(), |store| format!("has a store that is {}", store.state)),
            _ if pod.released => "may be evicted at any moment".into(),
            _ if self.condemned => "is about to restart".into(),
            Standing::Leaving => "is being removed".into(),
            Standing::Serving => "is healthy".into(),
        }
    }
}

//! Where a component is heading: how many replicas, which template, and whom it must let go first.

use windlass_tidb_children::{
    Component, Live, LiveSet, Ordinals, TemplatePlan, config_map_in_use, microservices_are_retired,
};

use super::{
    failover,
    pass::Pass,
    retire::Departures,
    roster::{Group, Member},
    status::Phase,
    suspend,
    volumes::{self, ClaimChange},
};
use crate::view::{Status, Strategy};

pub(super) struct Course {
    pub phase: Phase,
    /// Those of the spec, those that stand in for failed members, and the spares.
    pub ordinals: Ordinals,
    /// What the spec asks of the ConfigMap and the template. `None` if they are not ours to change now.
    pub update: Option<TemplatePlan>,
    /// Pods are outdated, or the last one to restart is not well yet.
    pub rolling: bool,
    /// A component that must finish its own change before this one restarts anything.
    pub behind: Option<Component>,
    /// The members that are being taken out of the cluster now.
    pub departures: Departures,
    pub claims: ClaimChange,
    /// Its volumes are being replaced, member by member.
    pub replacing: bool,
    /// The spec no longer has it, so its children are left as they are.
    pub is_abandoned: bool,
}

impl Course {
    pub fn new(pass: &Pass, group: &Group, status: &mut Status) -> Self {
        let component = group.component;
        let in_spec = pass.names.replicas(component).is_some();
        let is_retired =
            is_microservice(component) && group.set.is_some() && microservices_are_retired(pass.spec);
        let stored = (in_spec || is_retired).then(|| Phase::stored(status, component)).flatten();
        let replacing = volumes::review_replacement(pass, group, status);
        let spares = if replacing { volumes::spares(pass, component) } else { 0 };
        let replicas =
            if in_spec { group.regular + failover::extra_replicas(status, component) + spares } else { 0 };
        let update = update(pass, group);
        let rolling = is_rolling(group, stored == Some(Phase::Upgrade));
        let mut course = Self {
            phase: Phase::Normal,
            ordinals: pass.names.slots(component).ordinals(replicas),
            update,
            rolling,
            behind: None,
            departures: Departures::new(),
            claims: volumes::claim_change(group),
            replacing,
            is_abandoned: !in_spec && !is_retired,
        };
        let is_scaling = group.set.is_some() && !course.is_reached_by(group);
        let may_suspend = group.blueprint.is_some_and(|blueprint| blueprint.is_suspended());
        course.phase = match (is_scaling, rolling || course.has_new_template()) {
            _ if may_suspend && stored == Some(Phase::Suspend) => Phase::Suspend,
            (true, _) => Phase::Scale,
            (false, true) => Phase::Upgrade,
            (false, false) if may_suspend => Phase::Suspend,
            (false, false) => Phase::Normal,
        };
        course
    }

    /// Whether the set has exactly the pods that it is to have.
    pub fn is_reached_by(&self, group: &Group) -> bool {
        group.members.iter().map(|member| &member.ordinal).eq(&self.ordinals)
    }

    /// The lowest first.
    pub fn missing_from(&self, group: &Group) -> impl Iterator<Item = u32> {
        self.ordinals.iter().copied().filter(|ordinal| group.at(*ordinal).is_none())
    }

    /// The highest first.
    pub fn surplus_of<'g, 'a>(&self, group: &'g Group<'a>) -> impl Iterator<Item = &'g Member<'a>> {
        group.members.iter().rev().filter(|member| !self.ordinals.contains(&member.ordinal))
    }

    pub fn has_new_template(&self) -> bool {
        self.update.as_ref().is_some_and(|update| update.template.is_some())
    }

    pub fn is_changing(&self) -> bool {
        matches!(self.phase, Phase::Scale | Phase::Upgrade)
    }
}

pub(super) fn is_microservice(component: Component) -> bool {
    matches!(component, Component::Tso | Component::Scheduling)
}

fn update(pass: &Pass, group: &Group) -> Option<TemplatePlan> {
    let (set, blueprint) = (group.set?, group.blueprint.filter(|_| pass.manages())?);
    let whole = group.objects.whole_set.as_deref();
    if whole.is_none() && set.fingerprint != Some(blueprint.fingerprint()) {
        return None;
    }
    let config_map = config_map_in_use(set.name(), set.config_maps.iter().map(|name| &**name));
    let set = Some(LiveSet { fingerprint: set.fingerprint.as_ref(), config_map, whole });
    Some(blueprint.template(&Live {
        set,
        config_maps: &group.objects.config_maps,
        remembered_config_map: None,
    }))
}

fn is_rolling(group: &Group, was_rolling: bool) -> bool {
    let Some(set) = group.set else { return false };
    let has_begun = match set.strategy {
        Strategy::Partition(from) => from < set.end(),
        Strategy::All | Strategy::OnDelete => was_rolling,
    };
    // Until the set is observed, its pods look up to date whatever its template.
    group.members.iter().any(|member| member.outdated)
        || (was_rolling && !set.observed)
        || (has_begun && !group.regulars().all(|member| member.is_healthy()))
}

/// Each of these holds its pods as they are while one before it is changing.
pub(super) const UPGRADE_ORDER: [Component; 8] = [
    Component::Pd,
    Component::TiFlash,
    Component::TiKv,
    Component::Pump,
    Component::TiDb,
    Component::TiCdc,
    Component::DmMaster,
    Component::DmWorker,
];

pub(super) fn put_in_order(groups: &mut [(Group, Course)]) {
    let live = groups.iter().filter(|(_, course)| !course.is_abandoned && course.is_changing());
    let changing: Vec<_> = live.map(|(group, course)| (group.component, course.phase)).collect();
    for (group, course) in &mut *groups {
        let is_leftover = is_microservice(group.component) && group.blueprint.is_none();
        let earlier = match UPGRADE_ORDER.iter().position(|component| *component == group.component) {
            Some(place) => &UPGRADE_ORDER[..place],
            // PD must have taken their work back before they go.
            None if is_leftover => &[Component::Pd],
            None => &[],
        };
        let holds = |(component, phase): &(Component, Phase)| {
            earlier.contains(component) && (group.component != Component::Pump || *phase == Phase::Upgrade)
        };
        course.behind = changing.iter().copied().find(holds).map(|(component, _)| component);
        if course.behind.is_some() && course.phase == Phase::Upgrade && !course.rolling {
            course.phase = Phase::Normal;
        }
    }
    for at in 0..groups.len() {
        let (group, course) = &groups[at];
        if course.phase == Phase::Suspend
            && group.set.is_some_and(|set| !set.terminating)
            && suspend::waits_for(group.component, groups).is_some()
        {
            groups[at].1.phase = Phase::Normal;
        }
    }
}

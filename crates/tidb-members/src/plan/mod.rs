//! Decides one pass over a cluster. Pure: all it knows is in [`Observed`].
//!
//! The status is written first, so a record is safe before anything is done on the strength of it.
//! Each component then has an aside of its own, and none waits on another's failure. Every flow is a
//! function of what can be seen, so a pass that is cut short anywhere is simply planned again.

mod budget;
mod config_maps;
mod convert;
mod course;
mod create;
mod ddl;
mod failover;
mod forecast;
mod identity;
mod pass;
mod password;
mod refusals;
mod restores;
mod retire;
mod roll;
mod roster;
mod scale;
mod set;
mod status;
mod suspend;
mod topology;
mod turn;
mod volumes;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

pub use forecast::forecast;
pub(crate) use password::{password_secret, wants_password};
pub use set::{Edit, create as create_set};
pub(crate) use volumes::has_wanted_claims;
use windlass_runtime::{Object, Timestamp, Wait};
use windlass_tidb_children::Wanted;

use self::{course::Course, pass::Pass, roster::Group, status::Phase, turn::Drains};
use crate::{
    Call, Settings,
    observe::Observed,
    view::{Cluster, Status},
};

pub type Plan = windlass_runtime::Plan<Call>;

/// Servers cannot be watched. A cluster that is changing is asked this often at first, then less and less.
const BRISK: Duration = Duration::from_secs(1);
const PATIENT: Duration = Duration::from_secs(10);

pub fn plan(observed: &Observed, settings: &Settings, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    // The garbage collector is removing its children, and must not be raced.
    if observed.cluster.is_terminating() {
        return plan;
    }
    let wanted = refusals::wanted(observed, settings);
    let pass = &Pass::new(observed, wanted.as_ref().ok(), settings, now);
    let (mut status, mut work) = (observed.cluster.status.clone().unwrap_or_default(), Plan::new());

    let groups = survey(pass, &mut status, &mut work);
    let (drains, admission) = Drains::review(pass, &groups);
    work.write_together(admission);
    for (group, course) in &groups {
        work.aside(operate(pass, group, course, &groups, &drains, &mut status));
    }
    match &wanted {
        Ok(wanted) => {
            tend(pass, wanted, &groups, &mut status, &mut work);
            let trouble = status::first_trouble(pass, &groups);
            status::report_ready(pass, trouble.as_ref(), &mut status);
            work.waiting = work.waiting.take().or(trouble);
        }
        Err(cause) => {
            status::report_invalid(pass, cause, &mut status);
            work.reject("FailedValidation", cause).wait(Wait::new("FailedValidation", cause));
        }
    }
    let gc = restores::hold_gc(pass, &work);
    work.aside(gc);

    let is_busy = work.writes().next().is_some() || work.calls().next().is_some();
    plan.write_together(status::patch(pass, &status)).aside(work);
    plan.recheck_at(next_poll(pass, plan.waiting.as_ref(), is_busy));
    plan
}

/// Brings the status and its failure records up to date, and sets each component's course.
fn survey<'a>(pass: &Pass<'a>, status: &mut Status, work: &mut Plan) -> Vec<(Group<'a>, Course)> {
    // Discovery founds no cluster once this is set, so it never changes.
    if let Some(pd) = pass.servers.pd.as_ref().filter(|_| status.cluster_id.is_empty() && !pass.names.is_dm())
    {
        status.cluster_id = pd.cluster_id.to_string();
    }
    let mut groups = Vec::new();
    for (&component, objects) in &pass.observed.components {
        status::refresh(pass, component, objects, status);
        let group = Group::new(pass, component, objects, status);
        work.aside(failover::review(pass, &group, status));
        let course = Course::new(pass, &group, status);
        groups.push((group, course));
    }
    course::put_in_order(&mut groups);
    for (group, course) in &mut groups {
        course.departures = retire::departures(pass, group, course, status);
    }
    groups
}

/// One component's next steps.
fn operate(
    pass: &Pass,
    group: &Group,
    course: &Course,
    all: &[(Group, Course)],
    drains: &Drains,
    status: &mut Status,
) -> Plan {
    let mut plan = Plan::new();
    if course.is_abandoned {
        return budget::remove(pass, group);
    }
    if course.phase == Phase::Suspend {
        return suspend::suspend(pass, group, status);
    }
    let Some(set) = group.set else { return create::create(pass, group, course, all, status) };
    status::common_mut(status, group.component).phase = Some(course.phase.name().into());
    if set.terminating || set.owner.as_ref().is_some_and(|owner| **owner != *pass.cluster.id.uid) {
        plan.wait(group.wait(
            "SetNotOurs",
            format!("StatefulSet {} is being deleted, or has another owner", set.name()),
        ));
        return plan;
    }
    let mut shaping = Plan::new();
    if set.former_revision.is_some() {
        shaping = convert::finish(group, set);
    } else if pass.manages() {
        shaping = shape(pass, group, course, all, status);
    }
    // Each write of the set must be decided on the result of the one before.
    let is_reshaped = shaping.writes().any(|write| *write.target() == set.id);
    plan.aside(shaping).aside(turn::take_turns(pass, group, course, drains, is_reshaped, status));
    plan
}

/// Brings the StatefulSet and the membership to what the spec asks for.
fn shape(pass: &Pass, group: &Group, course: &Course, all: &[(Group, Course)], status: &mut Status) -> Plan {
    let mut plan = Plan::new();
    let Some(set) = group.set else { return plan };
    if let Some(recreation) = volumes::recreate(pass, group, course) {
        return recreation;
    }
    let mut edit = Edit::new(set);
    let (retirements, gone) = retire::retire(pass, group, course, all, status);
    plan.aside(retirements);
    scale::scale(pass, group, course, &gone, &mut edit, &mut plan);
    roll::update(pass, group, course, &mut edit, &mut plan);
    plan.write_together(edit.patch(pass.names, group.objects.whole_set.as_deref()));
    plan
}

/// The work that disturbs no member.
fn tend(pass: &Pass, wanted: &Wanted, groups: &[(Group, Course)], status: &mut Status, work: &mut Plan) {
    // In order, as a RoleBinding is refused until its Role exists.
    let mut discovery = Plan::new();
    let Settings { tidb, dm, .. } = pass.settings;
    let image = if pass.names.is_dm() { &dm.tidb_discovery_image } else { &tidb.tidb_discovery_image };
    for write in wanted.discovery_writes(&pass.observed.discovery, image) {
        discovery.write(write);
    }
    work.aside(discovery);
    for (group, course) in groups {
        let Some(blueprint) = group.blueprint else { continue };
        if pass.manages() && course.phase != Phase::Suspend {
            work.aside(independent(blueprint.service_writes(&group.objects.services)))
                .aside(independent(config_maps::remove_unused(pass, group, course)))
                .aside(topology::label_servers(pass, group))
                .aside(ddl::resume(pass, group, course))
                .aside(password::initialise(pass, group));
        }
        let upkeep = [identity::label(pass, group, &status.cluster_id), volumes::keep_policy(pass, group)];
        work.aside(independent(upkeep.concat())).aside(volumes::tend(pass, group, course, status));
    }
    work.aside(topology::tend_pd(pass));
}

fn independent(writes: Vec<windlass_runtime::Write>) -> Plan {
    let mut plan = Plan::new();
    plan.write_together(writes);
    plan
}

/// The plan for a cluster at rest, if a glance at its servers shows what its status already says.
pub fn keep_resting(observed: &Observed, settings: &Settings, now: Timestamp) -> Option<Plan> {
    let pass = &Pass::new(observed, None, settings, now);
    let mut status = observed.cluster.status.clone()?;
    observed
        .components
        .iter()
        .for_each(|(&component, objects)| status::refresh(pass, component, objects, &mut status));
    let are_well = observed.servers.members.values().all(|answer| answer.healthy);
    let rests = are_well && status::patch(pass, &status).is_none();
    rests.then(|| Plan { recheck: Some(next_poll(pass, None, false)), ..Plan::new() })
}

fn next_poll(pass: &Pass, wait: Option<&Wait>, is_busy: bool) -> Timestamp {
    let period = pass.settings.poll_period;
    let delay = if is_busy {
        BRISK
    } else if let Some(wait) = wait {
        let stored = pass
            .cluster
            .stored_wait(pass.names.family().application())
            .filter(|stored| stored.reason == wait.reason);
        let waited = stored.and_then(|stored| stored.since).map(|since| pass.age(since));
        (waited.unwrap_or_default() / 30).clamp(BRISK, PATIENT)
    } else {
        let into_period = own_clock(pass.cluster, pass.now) % period.as_millis().max(1) as u64;
        period.saturating_sub(Duration::from_millis(into_period))
    };
    pass.now + delay.min(period)
}

/// Milliseconds on a clock that each cluster has set differently, so that polls never queue up ahead of an edit.
pub(crate) fn own_clock(cluster: &Object<Cluster>, now: Timestamp) -> u64 {
    let mut hasher = DefaultHasher::new();
    cluster.id.uid.hash(&mut hasher);
    now.as_millisecond().unsigned_abs() + (hasher.finish() >> 8)
}

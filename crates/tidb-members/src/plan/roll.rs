//! Gives a StatefulSet its new template, with the partition at the top so that nothing restarts yet.
//! `turn` then lowers it one member at a time.

use windlass_tidb_children::Component;

use super::{
    Plan,
    course::Course,
    ddl,
    pass::{Pass, minutes},
    roster::{Group, Member, Standing},
    set::Edit,
    status::Phase,
    volumes::ClaimChange,
};
use crate::{keys, view::Strategy};

pub(super) fn update<'a>(
    pass: &Pass,
    group: &Group,
    course: &'a Course,
    edit: &mut Edit<'a>,
    plan: &mut Plan,
) {
    let (Some(blueprint), Some(update)) = (group.blueprint, &course.update) else { return };
    edit.strategy = strategy(pass, group, course, edit);
    if let Some(template) = &update.template {
        if let Some((reason, why)) = hold(pass, group, course) {
            plan.waiting.get_or_insert(
                group.wait(reason, format!("{} keeps its pods as they are {why}", group.component)),
            );
            return;
        }
        ddl::pause(pass, group, blueprint, plan);
        edit.template = Some(template);
        edit.strategy = resting_strategy(group, course, edit.end());
    }
    plan.write_together(update.config_writes.clone());
    edit.fingerprint = Some(blueprint.fingerprint());
}

/// Why a new template cannot be written yet.
fn hold(pass: &Pass, group: &Group, course: &Course) -> Option<(&'static str, String)> {
    let fault = pass.observed.secrets.server_fault.as_ref().filter(|_| group.component == Component::TiDb);
    if let Some(fault) = fault {
        return Some(("SecretUnusable", format!("while {fault}")));
    }
    if group.members.is_empty() {
        return None;
    }
    if course.claims == ClaimChange::Volumes {
        let why =
            "as volumes cannot be added to or taken from running members; undo that, or set enablePVCReplace";
        let why = if course.replacing { "until its StatefulSet has the new volumes" } else { why };
        return Some(("VolumesChanged", why.into()));
    }
    if is_forced(pass, group) {
        return None;
    }
    let scaling = (course.phase == Phase::Scale).then(|| ("Scaling", "until it has been scaled".into()));
    scaling.or_else(|| {
        course.behind.map(|earlier| ("UpgradeOrder", format!("until {earlier} has finished changing")))
    })
}

/// The strategy under which Kubernetes restarts nothing by itself. Pump has never had a partition.
pub(super) fn resting_strategy(group: &Group, course: &Course, end: u32) -> Strategy {
    match group.component {
        _ if course.replacing || group.blueprint.is_some_and(|blueprint| blueprint.updates_on_delete()) => {
            Strategy::OnDelete
        }
        Component::Pump => Strategy::All,
        _ => Strategy::Partition(end),
    }
}

fn strategy(pass: &Pass, group: &Group, course: &Course, edit: &Edit) -> Strategy {
    let resting = resting_strategy(group, course, edit.end());
    let status = &edit.set.status;
    let is_outdated = group.members.iter().any(|member| member.outdated);
    let is_recreating = group.members.iter().any(|member| member.live_pod().is_none());
    match edit.strategy {
        _ if !matches!(resting, Strategy::Partition(_)) => resting,
        _ if !edit.set.observed => edit.strategy,
        _ if is_outdated && !course.has_new_template() && is_forced(pass, group) => Strategy::Partition(0),
        _ if out_of_order(pass, group, course).is_some() => Strategy::OnDelete,
        Strategy::OnDelete if is_recreating && course.rolling => Strategy::OnDelete,
        // A pod below the partition comes back at the current revision, so that must have caught up first.
        Strategy::Partition(_) if course.rolling || status.current_revision != status.update_revision => {
            edit.strategy
        }
        _ => resting,
    }
}

/// Without PD nothing can be judged, and only the user can say that its pods should restart all the same.
fn is_forced(pass: &Pass, group: &Group) -> bool {
    let has_peers = pass.cluster.status.as_ref().is_some_and(|status| !status.pd.peer_members.is_empty());
    let is_lone = group.replicas() == 1 && !has_peers;
    group.component.has_quorum()
        && pass.servers.pd.is_none()
        && (is_lone || pass.is_set(keys::cluster::FORCE_UPGRADE))
}

/// Whether outdated pods are ours to restart now.
pub(super) fn may_restart(pass: &Pass, group: &Group, course: &Course) -> bool {
    pass.manages()
        && group.set.is_some_and(|set| set.observed)
        && course.update.as_ref().is_some_and(|update| update.template.is_none())
        && course.phase == Phase::Upgrade
        && course.behind.is_none()
        && matches!(resting_strategy(group, course, 0), Strategy::Partition(_))
}

/// An outdated member that stays down keeps those above it from restarting, and the new template may be
/// its cure. A partition cannot reach it without passing them, so it is deleted under OnDelete.
pub(super) fn out_of_order<'g, 'a>(
    pass: &Pass,
    group: &'g Group<'a>,
    course: &Course,
) -> Option<&'g Member<'a>> {
    let highest = group.members.iter().rfind(|member| member.outdated)?;
    let is_in_doubt = group.regulars().any(|member| !member.outdated && !member.is_healthy());
    if !may_restart(pass, group, course) || is_in_doubt || highest.down || highest.condemned {
        return None;
    }
    group.below(highest).rfind(|member| {
        let is_stuck = member.live_pod().is_some_and(|pod| {
            pass.has_passed(pod.created.max(member.server.since.unwrap_or(pod.ready_changed)), minutes(1))
        });
        let node_works = !member.node.is_some_and(|node| node.unready);
        member.outdated
            && member.down
            && member.server.standing == Standing::Failing
            && is_stuck
            && node_works
    })
}

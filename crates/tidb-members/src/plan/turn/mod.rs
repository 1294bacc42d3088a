//! One budget for all disruption: in each component, one working member at a time has the turn to stop,
//! whether for a drain, a user's request or an upgrade.
//!
//! `queue` chooses it, `guard` checks that the others can spare it, `handover` moves its work away, and
//! only then is it released, restarted or deleted. All of this is decided afresh in every pass: a turn
//! that is no longer safe is taken back. A member that is already down needs no turn.

mod captures;
mod drains;
mod evictions;
mod guard;
mod handover;
mod marks;
mod queue;
mod request;

pub(super) use captures::for_scale_in as drain_capture;
pub(super) use drains::Drains;
pub(super) use evictions::evict_leaders;
pub(super) use guard::dependable_pd_members;
pub(super) use handover::move_leadership;
pub(super) use request::Request;
use windlass_runtime::{Event, Write};
use windlass_tidb_children::Component;

use self::{marks::Marks, queue::Errand};
use super::{
    Plan, budget,
    course::Course,
    pass::Pass,
    retire, roll,
    roster::{Group, Member},
    set::Edit,
};
use crate::{
    keys::pod,
    view::{Status, Strategy},
};

/// What a pass of turn-taking works with.
struct Scene<'s, 'a> {
    pass: &'s Pass<'a>,
    group: &'s Group<'a>,
    course: &'s Course,
}

/// The annotation that says since when a pod has had the turn.
fn turn_key(component: Component) -> &'static str {
    match component {
        Component::TiKv => pod::TIKV_TURN,
        Component::TiCdc => pod::TICDC_TURN,
        _ => pod::TURN,
    }
}

/// `is_reshaped` says that this pass also changes the StatefulSet, so that what it rolls is not known yet.
pub(super) fn take_turns(
    pass: &Pass,
    group: &Group,
    course: &Course,
    drains: &Drains,
    is_reshaped: bool,
    status: &mut Status,
) -> Plan {
    let scene = &Scene { pass, group, course };
    let (mut plan, mut work) = (Plan::new(), Plan::new());
    let is_open = budget::is_stateless(group.component) && queue::is_calm(scene);
    let is_closed = budget::keep(pass, group, is_open, &mut plan);
    let line = if is_open { queue::Line::default() } else { queue::line_up(scene, drains) };

    let mut marks = Marks::new(scene, &line);
    if let Some(turn) = &line.turn
        && handover::hand_over(scene, turn, status, &mut marks, &mut work)
    {
        match turn.errand {
            Errand::Drain => release(scene, turn.member, &line, &mut marks, &mut work),
            // An eviction that was granted before the budget closed shows only in the next pass.
            _ if is_closed && !is_reshaped => stop(scene, turn.member, turn.errand, &mut work),
            _ => {}
        }
    }
    for &(member, errand) in line.idle.iter().filter(|(_, errand)| *errand != Errand::Drain && !is_reshaped) {
        stop(scene, member, errand, &mut work);
    }
    let holder = line.turn.as_ref().map(|turn| turn.member.ordinal);
    // Releases are taken back before anything else is allowed.
    plan.write_together(marks.patches()).aside(work).aside(request::serve(scene, holder, status));
    if group.component == Component::TiKv {
        plan.aside(evictions::settle(scene, holder, status));
    }
    plan.waiting = plan.waiting.take().or(line.blocked);
    plan
}

fn release(scene: &Scene, member: &Member, line: &queue::Line, marks: &mut Marks, plan: &mut Plan) {
    marks.keep(member, pod::RELEASED);
    if line.held.iter().any(|held| held.ordinal == member.ordinal) {
        let why = format!("{} is let go though {} cannot spare it", member.name, scene.group.component);
        plan.write_together(drains::note_forced(scene.pass, member))
            .event(Event::warning("DrainHeldTooLong", why));
    }
}

fn stop(scene: &Scene, member: &Member, errand: Errand, plan: &mut Plan) {
    let Scene { pass, group, course } = scene;
    let (Some(pod), Some(set)) = (member.live_pod(), group.set) else { return };
    if errand == Errand::Replace && !member.claims.is_empty() {
        retire::mark(member, member.server.id.unwrap_or_default(), plan);
        return;
    }
    let why = if errand == Errand::Upgrade { "to update it" } else { "as its annotation asks" };
    let is_out_of_order =
        roll::out_of_order(pass, group, course).is_some_and(|first| first.ordinal == member.ordinal);
    match set.strategy {
        Strategy::Partition(_) if errand == Errand::Upgrade && is_out_of_order => return,
        Strategy::Partition(from) if errand == Errand::Upgrade && from > member.ordinal => {
            let edit = Edit { strategy: Strategy::Partition(member.ordinal), ..Edit::new(set) };
            plan.write_together(edit.patch(pass.names, None));
        }
        // Kubernetes would wait for every pod above it to be ready, which a Pending spare never is.
        _ => _ = plan.write(Write::delete(pod)),
    }
    plan.event(Event::normal("Restarting", format!("restarting {} {why}", member.name)))
        .wait(member.wait("Restarting", format!("{} is restarting", member.name)));
}

pub(super) fn is_asked_to_restart(pass: &Pass, group: &Group, course: &Course, member: &Member) -> bool {
    Request::of(&Scene { pass, group, course }, member).is_some_and(|request| request.deletes_pod)
}

//! How a TiCDC capture hands over: it gives up ownership, then its tables. Each function returns whether
//! the capture may stop.

use std::time::Duration;

use windlass_runtime::Patch;
use windlass_tidb_children::{Component, version_of};

use crate::{
    Action,
    keys::pod::TICDC_TURN,
    observe::Capture,
    plan::{
        Plan,
        pass::{Pass, duration_or, minutes},
        roster::{Group, Member},
    },
};

pub fn timeout(pass: &Pass) -> Duration {
    let asked = pass.spec.ticdc.as_ref().and_then(|spec| spec.graceful_shutdown_timeout.as_ref());
    duration_or(asked, minutes(10))
}

fn capture_of<'a>(member: &Member<'a>) -> Option<&'a Capture> {
    member.answer?.capture.as_ref()
}

pub fn empty(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let Some(capture) = capture_of(member) else { return member.down };
    // A new owner is unhealthy for a moment, and will take the tables all the same.
    let has_heir = group.others(member).any(|other| capture_of(other).is_some());
    let action = match member.answer.and_then(|answer| answer.load) {
        _ if !has_heir => return true,
        _ if capture.is_owner => Action::Resign,
        Some(0) => return true,
        _ => Action::DrainCapture(capture.id.clone()),
    };
    plan.call(pass.ask_member(Component::TiCdc, member.ordinal, action));
    false
}

/// The next capture to restart gives up ownership too, once an updated one can take it.
pub fn for_upgrade(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    if !versions_can_hand_over(group, member) {
        return true;
    }
    let has_updated = group.others(member).any(|other| !other.outdated && other.is_dependable());
    match group.below(member).next_back() {
        Some(next) if has_updated && next.outdated && next.server.leads => {
            plan.call(pass.ask_member(Component::TiCdc, next.ordinal, Action::Resign));
            false
        }
        _ => empty(pass, group, member, plan),
    }
}

/// Captures before 6.3 cannot be drained, and those two majors apart cannot work together.
fn versions_can_hand_over(group: &Group, member: &Member) -> bool {
    let from = member.pod.and_then(|pod| version_of(&pod.image));
    let Some((from, to)) = from.zip(group.set.and_then(|set| version_of(&set.image))) else { return true };
    from == to || ((from.major, from.minor) >= (6, 3) && from.major.abs_diff(to.major) < 2)
}

pub fn for_scale_in(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    let (began, mut work) = (member.marked(TICDC_TURN), Plan::new());
    let Some(pod) = member.live_pod() else { return true };
    if pass.has_passed(began, timeout(pass)) || empty(pass, group, member, &mut work) {
        return true;
    }
    let why = format!("{} hands its tables to the others before it is removed", member.name);
    plan.write_together(began.is_none().then(|| pass.stamp(Patch::new(pod), TICDC_TURN)));
    plan.aside(work).wait(member.wait("MovingLeaders", why));
    false
}

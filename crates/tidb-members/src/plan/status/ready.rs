//! The `Ready` condition.

use windlass_api::tidb::ClusterCondition;
use windlass_runtime::Wait;
use windlass_tidb_children::Component;

use crate::{
    plan::{course::Course, pass::Pass, roster::Group},
    view::Status,
};

/// In the order in which they are reported.
const REASONS: [(Component, &str); 8] = [
    (Component::DmMaster, "DMMasterUnhealthy"),
    (Component::DmWorker, "DMMasterUnhealthy"),
    (Component::Pd, "PDUnhealthy"),
    (Component::TiKv, "TiKVStoreNotUp"),
    (Component::TiDb, "TiDBUnhealthy"),
    (Component::TiFlash, "TiFlashStoreNotUp"),
    (Component::TiCdc, "TiCDCCaptureNotReady"),
    (Component::TiProxy, "TiProxyUnhealthy"),
];

/// The first thing that keeps the cluster from being ready.
pub fn first_trouble(pass: &Pass, groups: &[(Group, Course)]) -> Option<Wait> {
    let find = |component| {
        groups.iter().find(|(group, _)| group.component == component && group.blueprint.is_some())
    };
    let mut core = REASONS[..6].iter().filter_map(|(component, _)| find(*component));
    if let Some((group, _)) = core.find(|(_, course)| course.rolling || course.has_new_template()) {
        return Some(group.wait("StatefulSetNotUpToDate", format!("{} has pods to update", group.component)));
    }
    REASONS.into_iter().find_map(|(component, reason)| {
        let (group, course) = find(component)?;
        if let Some(member) = group.members.iter().find(|member| !member.is_healthy()) {
            let cause =
                if group.has_stores() || component.has_quorum() { &*pass.servers.silence } else { "" };
            let colon = if cause.is_empty() { "" } else { ": " };
            return Some(member.wait(reason, format!("{} {}{colon}{cause}", member.name, member.trouble())));
        }
        let (has, wants) = (group.replicas() as usize, course.ordinals.len());
        let why = match has == wants {
            true => format!("{component} is moving to the ordinals that delete-slots leaves"),
            false => format!("{component} has {has} replicas, and is to have {wants}"),
        };
        (!course.is_reached_by(group)).then(|| group.wait(reason, why))
    })
}

pub fn report_ready(pass: &Pass, trouble: Option<&Wait>, status: &mut Status) {
    let (reason, message) = trouble
        .map_or(("Ready", "Every component is up to date and healthy"), |wait| (&wait.reason, &wait.message));
    let mut message = message.to_owned();
    let idle = fields_without_effect(pass);
    if !idle.is_empty() {
        message += &format!(". Without effect: {}", idle.join("; "));
    }
    set(pass, trouble.is_none(), reason, message, status);
}

pub fn fields_without_effect(pass: &Pass) -> Vec<String> {
    let Some(wanted) = pass.wanted else { return Vec::new() };
    let mut fields = wanted.unsupported();
    let policies = pass.observed.components.iter().filter_map(|(&component, objects)| {
        wanted.member(component)?.unmet_policy(objects.set.as_ref()?.ordered)
    });
    for field in policies {
        if !fields.contains(&field) {
            fields.push(field);
        }
    }
    fields
}

pub fn report_invalid(pass: &Pass, cause: &str, status: &mut Status) {
    set(pass, false, "FailedValidation", cause.into(), status);
}

fn set(pass: &Pass, ready: bool, reason: &str, message: String, status: &mut Status) {
    let mut fresh = ClusterCondition {
        type_: "Ready".into(),
        status: if ready { "True" } else { "False" }.into(),
        reason: reason.into(),
        message,
        last_update_time: Some(pass.time()),
        last_transition_time: Some(pass.time()),
    };
    let Some(stored) = status.conditions.iter_mut().find(|condition| condition.type_ == "Ready") else {
        return status.conditions.push(fresh);
    };
    if stored.status == fresh.status {
        fresh.last_transition_time.clone_from(&stored.last_transition_time);
    }
    if (&stored.status, &stored.reason, &stored.message) != (&fresh.status, &fresh.reason, &fresh.message) {
        *stored = fresh;
    }
}

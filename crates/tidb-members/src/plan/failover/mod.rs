//! Failover: a member that stays down gets a record in the status, and each record adds a replica.
//!
//! Only the replicas of the spec get records, so a spare that cannot start never causes another.

mod host;
mod pd;
mod stores;
mod workers;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use stores::{drop_unwanted_records, gives_up_on};
use windlass_api::tidb::TidbFailureMember;
use windlass_runtime::Event;
use windlass_tidb_children::Component;
pub(super) use workers::drop_unwanted_records as drop_unwanted_worker_records;

use super::{
    Plan,
    pass::Pass,
    roster::{Group, Member, Standing},
    status,
};
use crate::view::Status;

const DEFAULT_LIMIT: i32 = 3;

pub(super) fn extra_replicas(status: &Status, component: Component) -> u32 {
    let count = match component {
        // The failed member must be out first, or the new one would only raise the quorum.
        Component::Pd | Component::DmMaster => {
            status.pd.failure_members.values().filter(|record| record.member_deleted).count()
        }
        Component::DmWorker => status.workers.failure_members.len(),
        Component::TiDb => status.tidb.failure_members.len(),
        _ => status::stores(status, component).map_or(0, |stores| stores.failure_stores.len()),
    };
    count as u32
}

/// Adds and drops records, and does what they call for.
pub(super) fn review(pass: &Pass, group: &Group, status: &mut Status) -> Plan {
    let mut plan = Plan::new();
    let is_running = group.set.is_some_and(|set| !set.terminating);
    if !pass.manages() || !is_running || group.blueprint.is_none() {
        return plan;
    }
    match group.component {
        Component::DmWorker => workers::review(pass, group, &mut status.workers, &mut plan),
        Component::Pd | Component::DmMaster => pd::review(pass, group, &mut status.pd, &mut plan),
        Component::TiDb => review_tidb(pass, group, status, &mut plan),
        component => {
            if let Some(stores) = status::stores_mut(status, component) {
                stores::review(pass, group, stores, &mut plan);
            }
        }
    }
    plan
}

/// The regular members that have been failing for the whole period, if records may be added at all.
fn overdue<'g, 'a>(pass: &Pass, group: &'g Group<'a>) -> impl Iterator<Item = &'g Member<'a>> {
    let period = pass.settings.failover_period(group.component).filter(|_| pass.settings.auto_failover);
    group.regulars().filter(move |member| {
        member.server.standing == Standing::Failing
            && period.is_some_and(|period| pass.has_passed(member.server.since, period))
    })
}

/// Returns whether there is room for another record, and tells the user either way.
fn admit(pass: &Pass, group: &Group, member: &Member, records: usize, plan: &mut Plan) -> bool {
    let limit = match group.component {
        Component::Pd => pass.spec.pd.as_ref().and_then(|spec| spec.max_failover_count),
        Component::TiKv => pass.spec.tikv.as_ref().and_then(|spec| spec.max_failover_count),
        Component::TiFlash => pass.spec.tiflash.as_ref().and_then(|spec| spec.max_failover_count),
        Component::DmMaster => pass.cluster.dm().and_then(|dm| dm.master.as_ref()?.max_failover_count),
        Component::DmWorker => pass.cluster.dm().and_then(|dm| dm.worker.as_ref()?.max_failover_count),
        _ => pass.spec.tidb.as_ref().and_then(|spec| spec.max_failover_count),
    };
    let limit = limit.unwrap_or(DEFAULT_LIMIT);
    let has_room = (records as i32) < limit;
    if has_room {
        plan.event(Event::warning(
            "Unhealthy",
            format!("{} {}, and gets a spare", member.name, member.trouble()),
        ));
    } else if limit > 0 {
        plan.event(Event::warning(
            "FailoverLimit",
            format!("{} gets no spare: maxFailoverCount is {limit}", member.name),
        ));
    }
    has_room
}

/// Names a failover, so that the user can end just that one.
fn new_uid(pass: &Pass) -> String {
    let digits = |from, to| pass.observed.random.get(from..to).unwrap_or_default();
    [digits(0, 8), digits(8, 12), digits(12, 16), digits(16, 20), digits(20, 32)].join("-")
}

fn is_regular(pass: &Pass, component: Component, pod: &str) -> bool {
    pass.names.regular_ordinals(component).iter().any(|ordinal| pass.names.pod(component, *ordinal) == pod)
}

fn claim_uids(member: &Member) -> BTreeSet<String> {
    member.claims.iter().map(|claim| claim.id.uid.to_string()).collect()
}

fn review_tidb(pass: &Pass, group: &Group, status: &mut Status, plan: &mut Plan) {
    let records = &mut status.tidb.failure_members;
    records.retain(|_, record| {
        group
            .regulars()
            .any(|member| member.name == record.pod_name && member.server.standing != Standing::Serving)
    });
    add_plain_records(pass, group, records, plan);
}

fn add_plain_records(
    pass: &Pass,
    group: &Group,
    records: &mut BTreeMap<String, TidbFailureMember>,
    plan: &mut Plan,
) {
    // A spare would find no node either, unless it is the member's volume that ties it down.
    for member in overdue(pass, group).filter(|member| {
        group.component == Component::DmWorker || member.pod.is_some_and(|pod| pod.is_scheduled())
    }) {
        if !records.contains_key(&member.name) && admit(pass, group, member, records.len(), plan) {
            let record = TidbFailureMember { pod_name: member.name.clone(), created_at: Some(pass.time()) };
            records.insert(member.name.clone(), record);
        }
    }
}

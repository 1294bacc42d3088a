//! The failover of TiKV and TiFlash. It only adds a store: the failed one keeps its data, and the spare stays
//! until the user says otherwise, as removing it moves data again.

use windlass_api::tidb::{FailureStore, StoresStatus};
use windlass_tidb_children::Component;
use windlass_tidb_client::StoreState;

use super::{admit, claim_uids, host, is_regular, new_uid, overdue};
use crate::{
    plan::{
        Plan,
        pass::Pass,
        roster::{Group, Member, Standing},
        status,
    },
    view::Status,
};

pub fn review(pass: &Pass, group: &Group, status: &mut StoresStatus, plan: &mut Plan) {
    if pass.servers.stores.is_none() {
        return;
    }
    drop_records(pass, group, status);
    for member in overdue(pass, group).filter(|member| is_down(member)) {
        let is_recorded = status.failure_stores.values().any(|record| record.pod_name == member.name);
        if !is_recorded && admit(pass, group, member, status.failure_stores.len(), plan) {
            add_record(pass, member, status);
        }
    }
    for record in status.failure_stores.values_mut() {
        let Some(member) = group.named(&record.pod_name) else { continue };
        let is_listed = member.server.id.is_some_and(|id| id.to_string() == record.store_id);
        record.host_down &= record.store_deleted || !is_listed || !member.is_healthy();
        if is_listed && is_down(member) {
            record.host_down |= host::is_at_fault(pass, member, record.created_at.as_ref());
            if record.host_down && host::recovers(pass) {
                host::restart(member, record.created_at.as_ref(), plan);
            }
        }
        record.store_deleted |=
            record.host_down && !is_listed && claim_uids(member).is_disjoint(&record.pvc_uid_set);
    }
}

/// Disconnected is not enough: a new PD leader says that of every store.
fn is_down(member: &Member) -> bool {
    member.server.store.is_some_and(|store| store.state == StoreState::Down)
}

fn add_record(pass: &Pass, member: &Member, status: &mut StoresStatus) {
    if status.failover_uid.is_empty() {
        status.failover_uid = new_uid(pass);
    }
    let store_id = member.server.id.unwrap_or_default().to_string();
    let record = FailureStore {
        pod_name: member.name.clone(),
        store_id: store_id.clone(),
        pvc_uid_set: claim_uids(member),
        created_at: Some(pass.time()),
        ..Default::default()
    };
    status.failure_stores.insert(store_id, record);
}

/// Drops the records that the spec does away with. A recovery counts only once the group `is_whole`.
pub fn drop_unwanted_records(pass: &Pass, component: Component, is_whole: bool, status: &mut StoresStatus) {
    let (recover, failover) = match component {
        Component::TiKv => {
            pass.spec.tikv.as_ref().map(|spec| (spec.recover_failover, spec.failover.as_ref()))
        }
        _ => pass.spec.tiflash.as_ref().map(|spec| (spec.recover_failover, spec.failover.as_ref())),
    }
    .unwrap_or_default();
    let is_named = failover
        .and_then(|failover| failover.recover_by_uid.as_ref())
        .is_some_and(|uid| *uid == status.failover_uid);
    let records = &mut status.failure_stores;
    records.retain(|_, record| is_regular(pass, component, &record.pod_name));
    if is_whole && (recover == Some(true) || is_named) {
        records.clear();
    }
}

fn drop_records(pass: &Pass, group: &Group, status: &mut StoresStatus) {
    drop_unwanted_records(pass, group.component, group.is_whole(), status);
    let records = &mut status.failure_stores;
    // A spare that never got a store has no data to move, so nothing speaks for keeping it.
    let is_unused = |member: &Member| {
        member.server.standing == Standing::Absent && member.pod.is_some_and(|pod| !pod.is_running())
    };
    let last_spare = group
        .members
        .last()
        .filter(|_| !records.is_empty() && group.replicas() == group.regular + records.len() as u32);
    if group.is_whole() && last_spare.is_some_and(is_unused) {
        records.pop_last();
    }
    if records.is_empty() {
        status.failover_uid.clear();
    }
}

/// Whether a store on a failed node is to be removed, so that its member can start afresh elsewhere.
pub fn gives_up_on(pass: &Pass, group: &Group, member: &Member, status: &Status) -> bool {
    let records =
        status::stores(status, group.component).into_iter().flat_map(|stores| stores.failure_stores.values());
    let mut fatal = records.filter(|record| {
        record.host_down && member.server.id.is_some_and(|id| id.to_string() == record.store_id)
    });
    fatal.any(|record| {
        host::recovers(pass)
            && !member.is_healthy()
            && (is_down(member) || member.retiring().is_some())
            && host::has_had_its_chance(pass, member, record.created_at.as_ref())
    })
}

//! The failover of DM's workers. The spare stays until the user says otherwise, as removing it moves a source again.

use windlass_api::tidb::DmWorkerStatus;
use windlass_tidb_children::Component;

use super::{add_plain_records, is_regular, new_uid};
use crate::plan::{Plan, pass::Pass, roster::Group};

pub fn review(pass: &Pass, group: &Group, status: &mut DmWorkerStatus, plan: &mut Plan) {
    if pass.servers.workers.is_none() {
        return;
    }
    drop_unwanted_records(pass, group.is_whole(), status);
    add_plain_records(pass, group, &mut status.failure_members, plan);
    if status.failure_members.is_empty() {
        status.failover_uid.clear();
    } else if status.failover_uid.is_empty() {
        status.failover_uid = new_uid(pass);
    }
}

/// A recovery counts only once the group `is_whole`.
pub fn drop_unwanted_records(pass: &Pass, is_whole: bool, status: &mut DmWorkerStatus) {
    let Some(spec) = pass.cluster.dm().and_then(|dm| dm.worker.as_ref()) else { return };
    let is_named =
        spec.failover.as_ref().and_then(|it| it.recover_by_uid.as_ref()) == Some(&status.failover_uid);
    let recovers = is_whole && (spec.recover_failover == Some(true) || is_named);
    status
        .failure_members
        .retain(|_, record| !recovers && is_regular(pass, Component::DmWorker, &record.pod_name));
}

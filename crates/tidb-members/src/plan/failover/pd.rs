//! PD's failover. The failed member is removed and its volumes deleted, as the others hold all that it knew.

use windlass_api::tidb::{PdFailureMember, PdStatus};
use windlass_runtime::{Event, Write};

use super::{admit, claim_uids, host, overdue};
use crate::{
    Action,
    observe::PdAnswers,
    plan::{
        Plan,
        pass::Pass,
        roster::{Group, Member, Standing},
    },
};

pub fn review(pass: &Pass, group: &Group, status: &mut PdStatus, plan: &mut Plan) {
    let Some(pd) = &pass.servers.pd else { return };
    let records = &mut status.failure_members;
    if group.is_whole() {
        return records.clear();
    }
    records.retain(|_, record| {
        let member = group.regulars().find(|member| member.name == record.pod_name);
        member.is_some_and(|member| record.member_deleted || !has_recovered(member, record))
    });
    if !pd.has_healthy_majority() || !pass.settings.auto_failover {
        return;
    }
    if let Some(record) = records.values_mut().find(|record| !record.member_deleted) {
        if let Some(member) = group.named(&record.pod_name) {
            replace(pass, pd, member, record, plan);
        }
        return;
    }
    let failed = overdue(pass, group).find(|member| !records.contains_key(member.server.name));
    if let Some(member) = failed.filter(|member| admit(pass, group, member, records.len(), plan)) {
        let mut record = PdFailureMember {
            pod_name: member.name.clone(),
            member_id: member.server.id.unwrap_or_default().to_string(),
            pvc_uid_set: claim_uids(member),
            created_at: Some(pass.time()),
            ..Default::default()
        };
        // Upstream's CRD for DM has room for one claim, which is all that a master has.
        if pass.names.is_dm() {
            record.pvc_uid = record.pvc_uid_set.pop_first().unwrap_or_default();
        }
        records.insert(member.server.name.into(), record);
    }
}

fn has_recovered(member: &Member, record: &PdFailureMember) -> bool {
    member.server.standing != Standing::Failing
        && member.server.id.is_some_and(|id| id.to_string() == record.member_id)
}

/// Each step is taken only once the one before can be seen to be done.
fn replace(pass: &Pass, pd: &PdAnswers, member: &Member, record: &mut PdFailureMember, plan: &mut Plan) {
    let component = pass.names.coordinator();
    plan.wait(member.wait("FailingOver", format!("{} is being taken out of {component}", member.name)));
    if let Some(listed) = pd.members.iter().find(|listed| listed.id.to_string() == record.member_id) {
        let recorded = record.created_at.as_ref();
        record.host_down |= host::is_at_fault(pass, member, recorded);
        if record.host_down && host::recovers(pass) && !host::has_had_its_chance(pass, member, recorded) {
            return host::restart(member, recorded, plan);
        }
        let reason = if pass.names.is_dm() { "DMMasterMemberDeleted" } else { "PDMemberDeleted" };
        plan.call(pass.ask_pd(component, Action::DeleteMember(listed.id)))
            .event(Event::warning(reason, format!("{} was removed from {component}", member.name)));
        return;
    }
    // Another ID at its address means that it has already come back on new volumes.
    let is_recorded =
        |uid: &str| member.server.id.is_none() && (record.pvc_uid_set.contains(uid) || record.pvc_uid == uid);
    let old: Vec<_> = member.claims.iter().filter(|claim| is_recorded(&claim.id.uid)).collect();
    let claims: Vec<_> =
        old.iter().filter(|claim| !claim.terminating).map(|claim| Write::delete(claim)).collect();
    let pod = member.live_pod().filter(|pod| !old.is_empty() && pod.is_scheduled());
    record.member_deleted = claims.is_empty() && pod.is_none();
    plan.write_together(claims).write_together(pod.map(Write::delete));
}

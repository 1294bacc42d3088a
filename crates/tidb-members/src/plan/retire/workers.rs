//! DM's workers leave by stopping. The masters then give the source to a free one, and forget a worker only once it is offline.

use windlass_runtime::Event;
use windlass_tidb_children::Component;
use windlass_tidb_client::DmWorker;

use crate::{
    Action,
    plan::{
        Plan,
        pass::Pass,
        roster::{Group, Member},
    },
};

/// Returns whether its pod may go. Zero replicas are taken as the wish to stop all sources.
pub fn can_be_spared(pass: &Pass, group: &Group, member: &Member, plan: &mut Plan) -> bool {
    if group.regular == 0 {
        return true;
    }
    // Until then, the worker that its source will take still looks free.
    if let Some((_, last)) = departed(pass, group).find(|(_, worker)| worker.is_bound()) {
        let why = format!("{} stays until source {} has moved off {}", member.name, last.source, last.name);
        plan.wait(member.wait("MovingSource", why));
        return false;
    }
    let Some(worker) = member.server.worker.filter(|worker| worker.is_bound()) else { return true };
    let is_free = |other: &Member| {
        other.regular && other.is_dependable() && other.server.worker.is_some_and(|it| !it.is_bound())
    };
    let has_heir = group.others(member).any(is_free);
    if !has_heir {
        let why = format!(
            "{} replicates source {}, and no free worker could take that over",
            member.name, worker.source
        );
        plan.event(Event::warning("FailedScaleIn", &why)).wait(member.wait("ScaleInRefused", why));
    }
    has_heir
}

pub fn forget_departed(pass: &Pass, group: &Group) -> Plan {
    let mut plan = Plan::new();
    for (ordinal, worker) in departed(pass, group) {
        if worker.is_offline() && !group.objects.pods.contains_key(&ordinal) {
            plan.call(pass.ask_pd(group.component, Action::ForgetWorker(worker.name.clone())));
        }
    }
    plan
}

/// Workers of ours that the masters still list, and the set no longer has.
fn departed<'a>(pass: &Pass<'a>, group: &Group) -> impl Iterator<Item = (u32, &'a DmWorker)> {
    let listed = pass.servers.workers.iter().flatten().filter(|_| group.component == Component::DmWorker);
    let ours =
        listed.filter_map(|worker| Some((pass.names.ordinal_of(Component::DmWorker, &worker.addr)?, worker)));
    ours.filter(|(ordinal, _)| group.at(*ordinal).is_none())
}

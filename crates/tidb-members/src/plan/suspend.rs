//! Suspension: a component's pods stop, and its Services, ConfigMaps and volumes stay.

use windlass_runtime::{Deletion, Write};
use windlass_tidb_children::Component;

use super::{
    Plan, budget,
    course::Course,
    pass::Pass,
    roster::Group,
    status::{self, Phase},
};
use crate::view::Status;

/// Clients stop before the servers that they need.
const ORDER: [Component; 11] = [
    Component::DmWorker,
    Component::DmMaster,
    Component::TiProxy,
    Component::TiDb,
    Component::TiFlash,
    Component::TiCdc,
    Component::TiKv,
    Component::Pump,
    Component::Pd,
    Component::Tso,
    Component::Scheduling,
];

/// An earlier component that is to be suspended too, and still has pods.
pub(super) fn waits_for(component: Component, all: &[(Group, Course)]) -> Option<Component> {
    let earlier = ORDER.into_iter().take_while(|other| *other != component);
    earlier.into_iter().find(|other| {
        all.iter().map(|(group, _)| group).any(|group| {
            let is_up = group.set.is_some() || !group.objects.pods.is_empty();
            group.component == *other
                && is_up
                && group.blueprint.is_some_and(|blueprint| blueprint.is_suspended())
        })
    })
}

pub(super) fn suspend(pass: &Pass, group: &Group, status: &mut Status) -> Plan {
    let mut plan = budget::remove(pass, group);
    status::common_mut(status, group.component).phase = Some(Phase::Suspend.name().into());
    match group.set {
        Some(set) => {
            plan.write_together((!set.terminating).then(|| Write::delete_as(set, Deletion::Foreground)))
                .wait(group.wait("Suspending", format!("{} is stopping", group.component)));
        }
        None => forget_members(group.component, status),
    }
    plan
}

fn forget_members(component: Component, status: &mut Status) {
    status::common_mut(status, component).stateful_set = None;
    match component {
        Component::Pd | Component::DmMaster => {
            (status.pd.synced, status.pd.leader) = (false, None);
            status.pd.members.clear();
        }
        Component::TiKv | Component::TiFlash => {
            let Some(stores) = status::stores_mut(status, component) else { return };
            // An eviction of ours must still be ended when the store is back.
            stores.stores.retain(|_, store| store.leader_count_before_upgrade.is_some());
            stores.synced = false;
        }
        Component::TiDb => status.tidb.members.clear(),
        Component::TiProxy => status.tiproxy.members.clear(),
        Component::TiCdc => status.ticdc.captures.clear(),
        Component::Pump => status.pump.members.clear(),
        Component::DmWorker => {
            status.workers.synced = false;
            status.workers.members.clear();
        }
        Component::NgMonitoring | Component::Dashboard => {}
        Component::Tso | Component::Scheduling => {
            status.pdms.get_mut(component.name()).into_iter().for_each(|service| service.members.clear());
        }
    }
}

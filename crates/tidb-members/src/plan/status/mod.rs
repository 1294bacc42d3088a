//! The status: a report of what was observed, and the records that decisions rest on. A pass edits a
//! copy, and writes the difference before it does anything else.

mod members;
mod ready;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
pub(super) use members::refresh;
pub(super) use ready::{fields_without_effect, first_trouble, report_invalid, report_ready};
use windlass_api::tidb::{ComponentStatus, PdmsStatus, StoresStatus};
use windlass_runtime::Patch;
use windlass_tidb_children::Component;

use super::pass::Pass;
use crate::view::Status;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Normal,
    Scale,
    Upgrade,
    Suspend,
}

impl Phase {
    const ALL: [Self; 4] = [Self::Normal, Self::Scale, Self::Upgrade, Self::Suspend];

    pub fn name(self) -> &'static str {
        match self {
            Self::Normal => "Normal",
            Self::Scale => "Scale",
            Self::Upgrade => "Upgrade",
            Self::Suspend => "Suspend",
        }
    }

    pub fn stored(status: &mut Status, component: Component) -> Option<Self> {
        let stored = common_mut(status, component).phase.as_deref();
        Self::ALL.into_iter().find(|phase| stored == Some(phase.name()))
    }
}

pub(super) fn common_mut(status: &mut Status, component: Component) -> &mut ComponentStatus {
    match component {
        Component::Tso | Component::Scheduling => &mut microservice_mut(status, component).common,
        Component::Pd | Component::DmMaster => &mut status.pd.common,
        Component::DmWorker => &mut status.workers.common,
        Component::NgMonitoring | Component::Dashboard => unreachable!("{component} is in no cluster"),
        Component::TiProxy => &mut status.tiproxy.common,
        Component::TiFlash => &mut status.tiflash.common,
        Component::TiKv => &mut status.tikv.common,
        Component::Pump => &mut status.pump.common,
        Component::TiDb => &mut status.tidb.common,
        Component::TiCdc => &mut status.ticdc.common,
    }
}

fn microservice_mut(status: &mut Status, component: Component) -> &mut PdmsStatus {
    let name = component.name().to_owned();
    status.pdms.entry(name.clone()).or_insert_with(|| PdmsStatus { name, ..Default::default() })
}

pub(super) fn stores(status: &Status, component: Component) -> Option<&StoresStatus> {
    match component {
        Component::TiKv => Some(&status.tikv.storage),
        Component::TiFlash => Some(&status.tiflash.storage),
        _ => None,
    }
}

pub(super) fn stores_mut(status: &mut Status, component: Component) -> Option<&mut StoresStatus> {
    match component {
        Component::TiKv => Some(&mut status.tikv.storage),
        Component::TiFlash => Some(&mut status.tiflash.storage),
        _ => None,
    }
}

/// Adds a component's condition when it first holds, and keeps it up to date from then on.
pub(super) fn set_condition(
    pass: &Pass,
    conditions: &mut Vec<Condition>,
    kind: &str,
    holds: bool,
    why: (&str, &str),
) {
    let (status, (reason, message)) = (if holds { "True" } else { "False" }, why);
    let fresh = Condition {
        type_: kind.into(),
        status: status.into(),
        reason: reason.into(),
        message: message.into(),
        last_transition_time: pass.time(),
        observed_generation: None,
    };
    match conditions.iter_mut().find(|condition| condition.type_ == kind) {
        Some(stored) if stored.status == status => {}
        Some(stored) => *stored = fresh,
        None => conditions.extend(holds.then_some(fresh)),
    }
}

/// There is no status subresource. The patch is refused if anyone has written the object since we read
/// it, and the rest of the plan is then dropped with it.
pub(super) fn patch(pass: &Pass, status: &Status) -> Option<Patch> {
    let stored = pass.cluster.status.as_ref();
    if stored.is_some_and(|stored| stored == status || differs_only_by_balancing(stored, status)) {
        return None;
    }
    let form = |status: &Status| status.stored_form(pass.names.is_dm());
    let patch = Patch::new(pass.cluster).change(&["status"], &stored.map(form), &form(status)).if_unchanged();
    Some(patch).filter(|patch| !patch.is_empty())
}

/// PD moves a few leaders all the time, and that alone is not worth a write.
fn differs_only_by_balancing(stored: &Status, fresh: &Status) -> bool {
    let mut rounded = fresh.clone();
    let (old, new) = (&stored.tikv.storage, &mut rounded.tikv.storage);
    for (old, new) in [(&old.stores, &mut new.stores), (&old.peer_stores, &mut new.peer_stores)] {
        for (store, before) in
            new.iter_mut().filter_map(|(id, store)| Some((store, old.get(id)?.leader_count)))
        {
            let slack = before.min(store.leader_count) / 5;
            if store.leader_count.abs_diff(before) <= slack.unsigned_abs() {
                store.leader_count = before;
            }
        }
    }
    rounded == *stored
}

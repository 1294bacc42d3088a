//! The cluster's half of a point-in-time restore: a TiKV that starts meanwhile must find GC off in its file.
//! The backup controller launches nothing until the ConfigMap in the StatefulSet's template says so.
//!
//! This goes on under a pause, a held roll or an invalid spec, since it carries out nothing of the spec.

use windlass_runtime::Event;
use windlass_tidb_children::{Component, lift_overlay, switch_gc_off};

use super::{Plan, pass::Pass};

/// A ConfigMap that `planned` writes is left to the pass which that brings.
pub(super) fn hold_gc(pass: &Pass, planned: &Plan) -> Plan {
    let mut plan = Plan::new();
    let (Some(restoring), Some(tikv)) =
        (pass.observed.restoring, pass.observed.components.get(&Component::TiKv))
    else {
        return plan;
    };
    // A pod that a roll has not reached mounts an earlier one, which must be ready by the time the template's is.
    let mut config_maps: Vec<_> =
        tikv.config_maps.iter().filter(|live| live.is_owned_by(&pass.cluster.id.uid)).collect();
    let in_template =
        |name: &str| tikv.set.iter().flat_map(|set| &set.config_maps).any(|mounted| **mounted == *name);
    config_maps.sort_by_key(|live| in_template(live.name()));

    let blueprint = pass.wanted.and_then(|wanted| wanted.member(Component::TiKv));
    for live in config_maps {
        let write = if restoring { switch_gc_off(live) } else { lift_overlay(live, blueprint) };
        if let Some(write) = write.filter(|_| planned.writes().all(|other| *other.target() != live.id)) {
            plan.write(write).event(match restoring {
                true => Event::normal(
                    "GcSwitchedOff",
                    format!("{} keeps GC off for a point-in-time restore", live.id),
                ),
                false => {
                    Event::normal("GcSwitchedBack", format!("{} has its own GC settings again", live.id))
                }
            });
        }
    }
    plan
}

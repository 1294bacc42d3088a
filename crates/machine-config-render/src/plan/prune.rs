//! Deleting rendered configs that nothing names.
//!
//! A config is first marked with the time, and deleted a grace period later if it is unchanged and a fresh
//! list of the nodes agrees. Whoever names it again removes the mark, which voids a deletion in flight.

use windlass_runtime::{Event, Patch, Plan, SignedDuration, Timestamp, Write};

use super::Observed;
use crate::settle::after;
use crate::views::UNUSED_SINCE;

pub fn unused(plan: &mut Plan, observed: &Observed, grace: SignedDuration, now: Timestamp) {
    let (mut writes, mut deleted) = (Vec::<Write>::new(), Vec::new());
    for (name, config) in &observed.rendered {
        // The target's mark is removed as it is restored, and a config without our owner reference is not ours.
        if observed.pool.target() == Some(name) || config.owner().is_none() {
            continue;
        }
        if observed.in_use.contains(name) {
            if config.is_marked_unused() {
                writes.push(Patch::new(config).remove_annotation(UNUSED_SINCE).into());
            }
            continue;
        }
        match config.unused_since().map(|since| after(since, grace)) {
            None => {
                writes.push(Patch::new(config).if_unchanged().annotate(UNUSED_SINCE, now.to_string()).into())
            }
            Some(due) if due <= now && observed.use_confirmed => {
                writes.push(Write::delete_if_unchanged(config));
                deleted.push(name.as_str());
            }
            Some(due) => _ = plan.recheck_at(due),
        }
    }
    plan.write_together(writes);
    if !deleted.is_empty() {
        let message = format!("Deleted what no pool or node names: {}", deleted.join(", "));
        plan.event(Event::normal("RenderedConfigPruned", message));
    }
}

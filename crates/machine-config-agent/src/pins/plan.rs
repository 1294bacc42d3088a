//! Which images to pull and to pin now, and what to say of each set.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use windlass_machine_config_protocol::annotation::CURRENT_PINS;
use windlass_machine_config_protocol::pins::{self, SetProgress, SetVersion};
use windlass_runtime::{Event, Object, Patch, Plan};

use super::store::Inventory;
use crate::agent::Node;

/// Nothing tells us when an image is removed by hand, or loses its labels to a pull of the kubelet's.
const LOOK_AGAIN: Duration = Duration::from_secs(60);
const PULLS_AT_ONCE: usize = 5;
/// A pull that has failed fewer times is not reported.
const QUIET_TRIES: u32 = 3;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(300);
/// The reports of a hundred sets must fit among a Node's annotations.
const LONGEST_ERROR: usize = 800;

pub struct Observed {
    pub node: Arc<Object<Node>>,
    /// The images of each desired set. `None` if the API has another generation, of which the Node will soon tell.
    pub sets: Vec<(SetVersion, Option<Arc<[String]>>)>,
    pub inventory: Result<Inventory, String>,
    pub pulls: BTreeMap<String, Pull>,
    /// Why no pull may start.
    pub lack_of_room: Option<String>,
    /// An image's size is not known before it is pulled, so near the reserve they come one by one.
    pub is_near_reserve: bool,
    /// Why the last change of pins failed.
    pub trouble: Option<String>,
}

#[derive(Clone, Default)]
pub struct Pull {
    pub is_running: bool,
    pub failures: u32,
    pub last_failure: Option<(Timestamp, String)>,
}

#[derive(Debug, PartialEq)]
pub enum Call {
    /// Only starts it.
    Pull(String),
    Pin(BTreeSet<String>),
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pull(image) => write!(f, "pull {image}"),
            Self::Pin(images) => write!(f, "keep {} images pinned", images.len()),
        }
    }
}

impl Pull {
    fn next_try(&self) -> Option<Timestamp> {
        let pause =
            FIRST_RETRY.saturating_mul(1 << self.failures.saturating_sub(1).min(16)).min(SLOWEST_RETRY);
        self.last_failure.as_ref().map(|(time, _)| *time + pause)
    }
}

/// A report stands on the Node for as long as we have pins, so a node without one has nothing to clean up.
pub fn plan(observed: &Observed, now: Timestamp) -> Plan<Call> {
    let (mut plan, stored) = (Plan::new(), &observed.node.pins().current);
    if observed.sets.is_empty() && stored.is_empty() {
        return plan;
    }
    plan.recheck_at(now + LOOK_AGAIN);
    let report =
        Vec::from_iter(observed.sets.iter().map(|(set, images)| progress(observed, set, images.as_deref())));
    let is_clean = observed.inventory.as_ref().is_ok_and(|it| it.pinned_by_us.is_empty());
    if report != *stored && (is_clean || !report.is_empty()) {
        plan.write(
            Patch::new(&observed.node).set(&["metadata", "annotations", CURRENT_PINS], pins::text(&report)),
        );
        for SetProgress { set, error, .. } in report.iter().filter(|it| !stored.contains(it)) {
            error.iter().for_each(|error| {
                _ = plan.event(Event::warning("PinningFailed", format!("{}: {error}", set.name)))
            });
        }
    }
    let Ok(inventory) = &observed.inventory else { return plan };

    let wanted =
        BTreeSet::from_iter(observed.sets.iter().filter_map(|(_, images)| images.as_deref()).flatten());
    let (present, missing): (Vec<_>, Vec<_>) =
        wanted.into_iter().partition(|it| inventory.present.contains(*it));
    start_pulls(observed, missing, now, &mut plan);
    let mut keep = BTreeSet::from_iter(present.into_iter().cloned());
    if observed.sets.iter().any(|(_, images)| images.is_none()) {
        keep.extend(inventory.pinned_by_us.intersection(&inventory.present).cloned());
    }
    if !keep.is_subset(&inventory.pinned) || !inventory.pinned_by_us.is_subset(&keep) {
        plan.call(Call::Pin(keep));
    }
    plan
}

fn start_pulls(observed: &Observed, missing: Vec<&String>, now: Timestamp, plan: &mut Plan<Call>) {
    if observed.lack_of_room.is_some() || !observed.node.is_ready() {
        return;
    }
    // etcd shares a control-plane node's disk.
    let most = if observed.node.is_control_plane() || observed.is_near_reserve { 1 } else { PULLS_AT_ONCE };
    let room = most.saturating_sub(observed.pulls.values().filter(|pull| pull.is_running).count());
    let mut due = Vec::new();
    for image in missing {
        match observed.pulls.get(image).map(|pull| (pull, pull.next_try())) {
            Some((pull, _)) if pull.is_running => {}
            Some((_, Some(time))) if time > now => _ = plan.recheck_at(time),
            earlier => due.push((earlier.map(|(pull, _)| pull.failures), image)),
        }
    }
    // One that keeps failing must not keep the others from their turn.
    due.sort();
    due.into_iter().take(room).for_each(|(_, image)| _ = plan.call(Call::Pull(image.clone())));
}

fn progress(observed: &Observed, set: &SetVersion, images: Option<&[String]>) -> SetProgress {
    let earlier = observed.node.pins().progress(set).and_then(|it| it.pinned);
    let unfinished = |error: Option<String>| SetProgress {
        set: set.clone(),
        pinned: earlier.filter(|generation| *generation != set.generation),
        error: error.map(|error| error.chars().take(LONGEST_ERROR).collect()),
    };
    let (inventory, images) = match (&observed.inventory, images) {
        // The runtime is away during each of its restarts, and forgets no pin.
        (Err(_), _) if earlier == Some(set.generation) => {
            return SetProgress { pinned: earlier, ..unfinished(None) };
        }
        (Err(cause), _) => return unfinished(Some(cause.clone())),
        (_, None) => return unfinished(None),
        (Ok(inventory), Some(images)) => (inventory, images),
    };
    let mut missing = images.iter().filter(|image| !inventory.present.contains(*image)).peekable();
    if missing.peek().is_some() {
        let failure = missing.find_map(|image| {
            let (_, cause) =
                observed.pulls.get(image).filter(|it| it.failures >= QUIET_TRIES)?.last_failure.as_ref()?;
            Some(format!("cannot pull {image}: {cause}"))
        });
        return unfinished(observed.lack_of_room.clone().or(failure));
    }
    match images.iter().all(|image| inventory.pinned.contains(image)) {
        true => SetProgress { pinned: Some(set.generation), ..unfinished(None) },
        false => unfinished(observed.trouble.clone()),
    }
}

#[cfg(test)]
mod tests;

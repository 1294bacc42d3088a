//! A node's annotations, told as the conditions of its MachineConfigNode.
//!
//! A step is `False` until it begins, `Unknown` while it is under way or failing, and `True` from its end until the next
//! update begins. One that an update does not need stays `False`.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use windlass_machine_config_protocol::{DrainRequest, State, condition::listed, pins::SetVersion};
use windlass_runtime::{Object, Timestamp, condition::continuing};

use crate::fleet::Node;

const UPDATED: &str = "Updated";
const REBOOTED: &str = "RebootedNode";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    NotBegun,
    UnderWay,
    Done,
}

impl Step {
    fn of(is_done: bool, has_begun: bool) -> Self {
        match (is_done, has_begun) {
            (true, _) => Self::Done,
            (_, true) => Self::UnderWay,
            _ => Self::NotBegun,
        }
    }
}

/// `is_same_goal` says that `earlier` is about the config that the node is to have now.
pub fn of_update(
    node: &Object<Node>,
    earlier: &[Condition],
    is_same_goal: bool,
    now: Timestamp,
) -> Vec<Condition> {
    let (progress, status) =
        (node.progress(), |type_: &str| earlier.iter().find(|it| it.type_ == type_).map(|it| &*it.status));
    let (is_done, was_done) = (progress.is_done(), status(UPDATED) != Some("False"));
    // The annotations show only the present step, so the report is the memory of the earlier ones.
    let continues = is_same_goal && (is_done || !was_done);
    let before = |type_| {
        Step::of(continues && status(type_) == Some("True"), continues && status(type_) == Some("Unknown"))
    };

    let has_ended = is_done && (!was_done || (!is_same_goal && !earlier.is_empty()));
    let has_started = !is_done && progress.state != State::Done;
    let request = DrainRequest::parse(&progress.desired_drain).filter(|_| has_started);
    let (is_draining, is_pending) =
        (matches!(request, Some(DrainRequest::Drain(_))), progress.pending_drain().is_some());
    let is_returning = has_started && is_pending && !is_draining && !progress.state.is_error();
    let is_rebooting = progress.post_config_action == "Rebooting";
    let is_confirming =
        node.stored_wait("machine-config-agent").is_some_and(|wait| wait.reason == "Confirming");
    let is_back = is_confirming || is_returning || has_ended;
    let (is_applied, reboots) = (is_rebooting || is_back, is_rebooting || before(REBOOTED) != Step::NotBegun);
    let was_drained = before("Drained") != Step::NotBegun;
    let steps = [
        (
            "UpdatePrepared",
            has_ended || (has_started && progress.state != State::Unreconcilable),
            has_started,
        ),
        ("UpdateExecuted", is_applied, progress.state == State::Working),
        ("Cordoned", is_draining && node.is_cordoned(), is_draining),
        ("Drained", is_draining && !is_pending, is_draining),
        ("AppliedFilesAndOS", is_applied, progress.state == State::Working && !is_pending),
        (REBOOTED, reboots && is_back, reboots),
        ("UpdatePostActionComplete", !reboots && is_back, false),
        ("Resumed", is_returning || has_ended, is_confirming),
        ("UpdateComplete", has_ended, is_returning),
        ("Uncordoned", has_ended && was_drained, is_returning),
    ];

    let (current, desired) = (&progress.current_config, &progress.desired_config);
    let updated = if is_done {
        ("Updated", format!("The node has {current}"))
    } else {
        ("Updating", format!("The node is to have {desired}"))
    };
    let health = if progress.state.is_error() {
        (progress.state.as_str(), progress.reason.clone())
    } else {
        ("AsExpected", String::new())
    };
    let mut all = vec![
        continuing(earlier, UPDATED, Some(is_done), updated, now),
        continuing(earlier, "NodeDegraded", Some(progress.state.is_error()), health, now),
    ];
    all.extend(steps.map(|(type_, is_over, has_begun)| {
        let (present, past) = (Step::of(is_over, has_begun), before(type_));
        let (holds, reason) = match if present > past { present } else { past } {
            Step::NotBegun => (Some(false), "NotYetOccurred"),
            Step::UnderWay if !is_done => (None, "UnderWay"),
            _ => (Some(true), "Done"),
        };
        continuing(earlier, type_, holds, (reason, String::new()), now)
    }));
    all
}

pub fn of_pins(node: &Node, sets: &[SetVersion], earlier: &[Condition], now: Timestamp) -> [Condition; 2] {
    let progress = |set: &SetVersion| node.pins().progress(set).filter(|it| it.set == *set);
    let behind =
        sets.iter().filter(|set| !progress(set).is_some_and(|it| it.has(set))).map(|set| set.name.clone());
    let failures =
        sets.iter().filter_map(|set| Some(format!("{}: {}", set.name, progress(set)?.error.as_ref()?)));
    [
        ("PinnedImageSetsProgressing", "ImagePrefetch", listed(behind, ", ")),
        ("PinnedImageSetsDegraded", "PrefetchFailed", listed(failures, "; ")),
    ]
    .map(|(type_, reason, message)| {
        let holds = !message.is_empty();
        continuing(earlier, type_, Some(holds), (if holds { reason } else { "AsExpected" }, message), now)
    })
}

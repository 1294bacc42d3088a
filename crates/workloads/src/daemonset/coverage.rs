//! One pod on each node that fits, and none elsewhere.

use windlass_runtime::{Event, SignedDuration, Timestamp, Wait};

use super::{Pass, burst::Burst, sites::Site};
use crate::{
    pods::placement::Fit,
    view::{Held, Pod},
};

/// How many pods in a row ended on its node before this one. Kept on the pod, the back-off outlasts a restart.
const FAILURES: &str = "windlass.dev/failures-before";
const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_mins(15);

pub fn step(pass: &Pass, burst: &mut Burst) {
    let mut room = creation_limit(pass);
    for site in &pass.survey.sites {
        let (kept, ended) = (keepers(pass, site), last_ended(pass, site));
        for pod in site
            .pods
            .iter()
            .filter(|pod| ![kept.new, kept.old, ended].iter().flatten().any(|it| it.id == pod.id))
        {
            burst.delete(pod);
        }
        if !is_vacant(pass, site) {
            continue;
        }
        if room == 0 {
            burst
                .actions
                .wait(Wait::new("Partition", "scaleStrategy.partitionedScaling leaves nodes without a pod"));
            continue;
        }
        room -= 1;
        fill(pass, site, burst);
    }
    for pod in &pass.survey.stranded {
        burst.delete(pod);
    }
}

/// Gives the node a new pod, once any back-off has passed.
pub fn fill(pass: &Pass, site: &Site, burst: &mut Burst) {
    match last_ended(pass, site) {
        Some(ended) => replace(pass, site, ended, burst),
        None => burst.create(site, |pod| pod),
    }
}

/// The pods that stay on a node. There are two only during a surge.
#[derive(Clone, Copy, Default)]
pub struct Keepers<'a> {
    pub new: Option<&'a Held<Pod>>,
    pub old: Option<&'a Held<Pod>>,
}

pub fn keepers<'a>(pass: &Pass, site: &Site<'a>) -> Keepers<'a> {
    let most = match site.fit {
        Fit::Unfit => 0,
        _ if pass.terms.surges() => usize::MAX,
        _ => 1,
    };
    let best = |is_updated| site.live().take(most).find(|pod| pass.is_updated(pod) == is_updated);
    let new = best(true);
    // The timer of `Actions::tend` brings a pass when the new pod has been ready for long enough.
    let is_needed = |old: &&Held<Pod>| new.is_none_or(|new| old.is_serving() && !pass.is_available(new));
    Keepers { new, old: best(false).filter(is_needed) }
}

/// Without a surge, two pods never run on one node: a daemon often holds a port or a device.
fn is_vacant(pass: &Pass, site: &Site) -> bool {
    let is_free = match pass.terms.surges() {
        true => site.live().next().is_none(),
        false => site.pods.iter().all(|pod| pod.is_finished()),
    };
    site.fit == Fit::Fits && is_free
}

/// The pod that ended last stays until it has a successor, as it carries the count.
pub fn last_ended<'a>(pass: &Pass, site: &Site<'a>) -> Option<&'a Held<Pod>> {
    let surges_past =
        |ended: &Pod, live: &Pod| pass.terms.surges() && pass.is_updated(ended) && !pass.is_updated(live);
    let is_awaited = |ended: &Pod| site.fit == Fit::Fits && site.live().all(|live| surges_past(ended, live));
    let ended =
        site.pods.iter().copied().filter(|pod| pod.is_finished() && !pod.terminating && is_awaited(pod));
    ended.max_by_key(|pod| (pod.created, failures(pod)))
}

fn failures(pod: &Pod) -> u32 {
    pod.annotations.get(FAILURES).and_then(|count| count.parse().ok()).unwrap_or(0)
}

fn replace(pass: &Pass, site: &Site, ended: &Held<Pod>, burst: &mut Burst) {
    let (what, node) = (format!("pod {} has ended", ended.name()), site.node.name());
    // A new template, or a pod that lasted, starts the count afresh.
    let is_fresh = !pass.is_updated(ended) || pass.now.duration_since(ended.created) > LONGEST_BACKOFF * 2;
    let count = if is_fresh { 0 } else { failures(ended) };
    let backoff = SignedDuration::from_secs(1 << count.min(30)).min(LONGEST_BACKOFF);
    let due = ended.created.checked_add(backoff).unwrap_or(Timestamp::MAX);
    if pass.now < due {
        burst.actions.recheck_at(due);
        return burst.actions.wait(
            Wait::new("BackOff", format!("{what}, and node {node} gets another at {due}")).on(&ended.id),
        );
    }
    burst.actions.event(Event::warning("FailedDaemonPod", format!("{what}, and node {node} gets another")));
    burst.create(site, |pod| pod.annotate(FAILURES, &count.saturating_add(1).to_string()));
}

fn creation_limit(pass: &Pass) -> usize {
    let is_partitioned =
        pass.set.spec.scale_strategy.as_ref().is_some_and(|strategy| strategy.partitioned_scaling);
    let Some(rolling) = pass.terms.rolling.as_ref().filter(|rolling| is_partitioned && rolling.partition > 0)
    else {
        return usize::MAX;
    };
    let without_new = pass.survey.desired().filter(|site| !site.live().any(|pod| pass.is_updated(pod)));
    without_new.count().saturating_sub(rolling.partition as usize)
}

//! The rolling update: replacing old pods within `maxUnavailable`, or starting new ones beside them within `maxSurge`.

use windlass_runtime::Wait;

use super::{
    Pass,
    burst::Burst,
    coverage::{self, Keepers, keepers},
    sites::Site,
    terms::Rolling,
};
use crate::{
    in_place::{Changes, Rules},
    pods::{allowance::Allowance, placement::Fit},
    view::{Held, Pod},
};

type Target<'a> = (&'a Site<'a>, Keepers<'a>);

pub fn step(pass: &Pass, burst: &mut Burst) {
    let Some(rolling) = &pass.terms.rolling else { return };
    let scope = scope(pass, rolling);
    if scope.iter().all(|(_, kept)| due(kept).is_none()) {
        return;
    }
    if rolling.is_paused {
        burst.actions.wait(Wait::new("Paused", "updateStrategy.rollingUpdate.paused is true"));
    } else if rolling.max_surge > 0 {
        surge(pass, rolling, &scope, burst);
    } else {
        replace(pass, rolling, &scope, burst);
    }
}

fn due<'a>(kept: &Keepers<'a>) -> Option<&'a Held<Pod>> {
    kept.old.filter(|_| kept.new.is_none())
}

/// The nodes that the partition and the selector let the rollout reach. Those that it has reached come first.
fn scope<'a>(pass: &'a Pass, rolling: &Rolling) -> Vec<Target<'a>> {
    let sites = pass.survey.sites.iter().rev().filter(|site| site.fit != Fit::Unfit);
    let mut scope = Vec::from_iter(sites.map(|site| (site, keepers(pass, site))));
    let reach = scope.len().saturating_sub(rolling.partition as usize);
    scope.retain(|(site, kept)| due(kept).is_none() || site.node.labels.satisfy(&rolling.selector));
    scope.sort_by_key(|(_, kept)| (kept.new.is_none(), kept.old.is_some()));
    scope.truncate(reach);
    scope
}

fn replace(pass: &Pass, rolling: &Rolling, scope: &[Target], burst: &mut Burst) {
    let pods = scope.iter().filter_map(|(_, kept)| kept.new.or(kept.old));
    let floor = scope.len() as i32 - rolling.max_unavailable;
    let mut allowance =
        Allowance::above(floor, pods.clone().map(|pod| &pod.view), pass.set.spec.min_ready_seconds, pass.now);
    let mut changes = Changes::to(
        &pass.history.update,
        pass.history,
        Rules { gates: pass.settings.gates, grace_seconds: 0 },
    );
    let mut is_short_of_room = false;
    for pod in scope.iter().filter_map(|(_, kept)| due(kept)) {
        if !allowance.covers(pod) {
            is_short_of_room = true;
            continue;
        }
        let is_stopped = match rolling.is_in_place.then(|| changes.of(pod)) {
            Some(Ok(change)) => burst.update_in_place(pod, change),
            _ => burst.delete(pod),
        };
        if is_stopped {
            allowance.spend(pod);
        }
    }
    if is_short_of_room {
        burst.actions.wait(no_room(pass, "maxUnavailable", pods));
    }
}

fn surge(pass: &Pass, rolling: &Rolling, scope: &[Target], burst: &mut Burst) {
    // A second pod takes up room until its deletion has been made, as that may fail.
    let seconds = Vec::from_iter(pass.survey.sites.iter().filter_map(|site| site.live().nth(1)));
    let (mut room, mut is_short_of_room) = (rolling.max_surge - seconds.len() as i32, false);
    // A node whose new pod has ended keeps its turn, so that a bad template does not spread.
    let mut scope = Vec::from_iter(scope);
    scope.sort_by_key(|(site, _)| coverage::last_ended(pass, site).is_none());
    for (site, kept) in scope {
        // On a node that takes no new pod, the old one stays.
        let Some(old) = due(kept).filter(|_| site.fit == Fit::Fits && site.live().count() == 1) else {
            continue;
        };
        if old.is_serving() && room <= 0 {
            is_short_of_room = true;
            continue;
        }
        room -= i32::from(old.is_serving());
        coverage::fill(pass, site, burst);
    }
    if is_short_of_room {
        burst.actions.wait(no_room(pass, "maxSurge", seconds));
    }
}

/// Names a pod whose readiness would make room.
fn no_room<'a>(pass: &Pass, field: &str, pods: impl IntoIterator<Item = &'a Held<Pod>>) -> Wait {
    let wait = |until: &str| {
        Wait::new("Unavailable", format!("updateStrategy.rollingUpdate.{field} leaves no room{until}"))
    };
    match pods.into_iter().find(|pod| !pass.is_available(pod)) {
        Some(pod) => wait(&format!(" until pod {} is available", pod.name())).on(&pod.id),
        None => wait(""),
    }
}

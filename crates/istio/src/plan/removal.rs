//! Removes what a resource no longer renders, and what a deleted one leaves. Neither needs a valid spec.
//!
//! CRDs, and so users' configuration, are never removed. What another resource needs is handed over to it. A
//! revision's control plane stays for as long as proxies use it.

use std::{cmp::Reverse, collections::BTreeSet};

use windlass_runtime::{Event, Key, Patch, Plan, Timestamp, Wait, Write};

use super::{
    RETRY,
    claim::{self, Claims},
    report::{Report, State},
    tag,
};
use crate::{
    class::{Class, Id},
    component::Component,
    keys,
    observe::{Desired, Live, Observed},
    problem::some_of,
    render::Rendering,
    view::{Child, Proxy},
};

type Item<'a> = (&'a Id, &'a Live<Child>);

#[derive(Default)]
struct Leftovers<'a> {
    bequests: Vec<(&'a Live<Child>, &'a Key)>,
    doomed: Vec<Item<'a>>,
}

impl<'a> Leftovers<'a> {
    fn sort(
        observed: &'a Observed,
        unwanted: impl Fn(&Id) -> bool,
        stays: impl Fn(&Id, &Child) -> bool,
    ) -> Self {
        let mut sorted = Self::default();
        for (id, child) in
            observed.own().filter(|(id, child)| id.class != Class::Crd && !child.is_deleted && unwanted(id))
        {
            match observed.heir(id) {
                Some(heir) => sorted.bequests.push((child, heir)),
                None if tag::is_served_elsewhere(observed, child) || stays(id, child) => {}
                None => sorted.doomed.push((id, child)),
            }
        }
        sorted
    }

    fn of_spec(observed: &'a Observed, rendering: &Rendering, claims: &Claims) -> Self {
        let wanted: BTreeSet<_> = claims.each().map(|claim| &claim.manifest.id).collect();
        let injects = wanted.iter().any(|id| id.class == Class::Injector);
        // A tag that leads nowhere would stop all pods in its namespaces from being made.
        let would_dangle = |child: &Child| {
            child.label(keys::TAG) == keys::DEFAULT && (!injects || child.revision() != rendering.revision)
        };
        let stays = |_: &Id, child: &Child| child.label(keys::NOT_PRUNED) == "true" && !would_dangle(child);
        Self::sort(observed, |id| !wanted.contains(id), stays)
    }

    fn of_deletion(observed: &'a Observed) -> Self {
        let calls_own_istiod = |child: &Child| {
            let services = child.hooks.iter().map(|hook| &hook.client_config.service);
            let mut ids = services
                .map(|it| Id { class: Class::Service, key: Key::namespaced(&it.namespace, &it.name) });
            ids.any(|id| observed.children.get(&id).is_none_or(|service| observed.is_own(service)))
        };
        let keeps_base = !observed.resource.revision().is_empty();
        Self::sort(
            observed,
            |_| true,
            |_, child| keeps_base && is_part_of(child, Component::Base) && !calls_own_istiod(child),
        )
    }

    /// The revisions whose running istiod would go. `spared` is one that needs no check.
    fn ending(&self, spared: &str) -> BTreeSet<&'a str> {
        let istiods = self
            .doomed
            .iter()
            .filter(|(id, it)| id.class == Class::Deployment && is_part_of(it, Component::Pilot));
        let running = istiods.filter(|(_, istiod)| istiod.status.available_replicas > 0);
        running.map(|(_, istiod)| istiod.revision()).filter(|revision| *revision != spared).collect()
    }

    /// Why a revision cannot go yet. Gateways that go with it do not count.
    fn users_of(&self, observed: &Observed, revision: &str) -> Option<String> {
        let proxies = match &observed.proxies {
            Ok(proxies) => proxies,
            Err(cause) => {
                return Some(format!("cannot tell whether proxies use the revision {revision}: {cause}"));
            }
        };
        let gateways: BTreeSet<_> = self
            .doomed
            .iter()
            .filter(|(id, _)| id.class == Class::Deployment)
            .map(|(id, _)| &id.key)
            .collect();
        let goes_too = |proxy: &Live<Proxy>| {
            let deployment = proxy.deployment.as_deref().zip(proxy.namespace());
            deployment.is_some_and(|(name, namespace)| gateways.contains(&Key::namespaced(namespace, name)))
        };
        let mut users = proxies.iter().filter(|proxy| *proxy.revision == *revision && !goes_too(proxy));
        users.next().map(|pod| format!("pods such as {} still use the revision {revision}", pod.key()))
    }

    fn hand_over(&self, work: &mut Plan) {
        work.write_together(self.bequests.iter().map(|(child, heir)| {
            Patch::new(child)
                .label(keys::OWNER, Some(&heir.name))
                .label(keys::OWNER_NAMESPACE, heir.namespace.as_deref())
        }));
    }

    /// Webhooks go first, since one whose istiod is gone refuses pods. The rest go in the reverse of their making.
    fn delete(&mut self, observed: &Observed, report: &mut Report, work: &mut Plan) {
        let turn = |(id, _): &Item| (!id.class.is_webhook(), Reverse(id.class.stage()));
        self.doomed.sort_by_key(turn);
        for together in self.doomed.chunk_by(|one, next| turn(one) == turn(next)) {
            work.write_together(together.iter().map(|(_, child)| Write::delete_if_unchanged(child)));
        }
        if let Some((id, cause)) = self.doomed.iter().find_map(|(id, _)| observed.refusals.get_key_value(id))
        {
            report.note(
                None,
                State::Error,
                Wait::new("Refused", format!("cannot delete {id}: {cause}")).on(&id.to_ref()),
            );
        }
    }
}

fn is_part_of(child: &Child, component: Component) -> bool {
    child.label(keys::COMPONENT) == component.to_string()
}

/// A control plane without a revision is deleted with no check, as upstream does.
fn spared_at_deletion(observed: &Observed) -> &'static str {
    if observed.resource.revision().is_empty() { keys::DEFAULT } else { "" }
}

pub fn needs_proxies(observed: &Observed) -> bool {
    let ending = match &observed.desired {
        Desired::Nothing => Leftovers::of_deletion(observed).ending(spared_at_deletion(observed)),
        Desired::Rendered(it) => {
            Leftovers::of_spec(observed, it, &claim::all(observed, it)).ending(&it.revision)
        }
        Desired::Rendering(_) | Desired::Impossible(_) => BTreeSet::new(),
    };
    !ending.is_empty()
}

/// A resource that was just made or edited may be about to claim what is left over.
fn awaited_peer(observed: &Observed) -> Option<Wait> {
    let peer = observed.silent_peers.first()?;
    Some(Wait::new(
        "WaitingForPeer",
        format!("waiting for the IstioOperator {peer} to say which objects it needs"),
    ))
}

/// Nothing is deleted until all that is wanted is healthy.
pub(super) fn prune(
    observed: &Observed,
    rendering: &Rendering,
    claims: &Claims,
    now: Timestamp,
    report: &mut Report,
    work: &mut Plan,
) {
    let mut leftovers = Leftovers::of_spec(observed, rendering, claims);
    leftovers.hand_over(work);
    for revision in leftovers.ending(&rendering.revision) {
        if let Some(users) = leftovers.users_of(observed, revision) {
            report.warn(format!("an earlier control plane is kept: {users}"));
            leftovers
                .doomed
                .retain(|(_, child)| child.revision() != revision || !is_part_of(child, Component::Pilot));
        }
    }
    if observed.proxies.is_err() {
        work.recheck_at(now + RETRY);
    }
    if leftovers.doomed.is_empty() {
        return;
    }
    let names = leftovers.doomed.iter().map(|(id, _)| id);
    report.announce(Event::normal(
        "Pruning",
        format!("no longer rendered, and deleted once all is healthy: {}", some_of(names)),
    ));
    match awaited_peer(observed) {
        _ if !report.is_healthy() => {}
        Some(wait) => report.note(None, State::Reconciling, wait),
        None => {
            report.note(
                None,
                State::Reconciling,
                Wait::new("Pruning", "deleting what is no longer rendered"),
            );
            leftovers.delete(observed, report, work);
        }
    }
}

pub(super) fn delete(observed: &Observed, now: Timestamp) -> Plan {
    let (resource, mut work) = (&observed.resource, Plan::new());
    let (mut report, manner) = (Report::continuing(resource), resource.annotation(keys::DELETION));
    let mut leftovers =
        if manner == Some("orphan") { Leftovers::default() } else { Leftovers::of_deletion(observed) };
    let ending = leftovers.ending(spared_at_deletion(observed));
    let users = ending
        .iter()
        .filter(|_| manner != Some("force"))
        .find_map(|revision| leftovers.users_of(observed, revision));
    if let Some(unknown) = manner.filter(|manner| !["orphan", "force"].contains(manner)) {
        let message =
            format!("annotation {}: expected orphan or force, and found {unknown:?}", keys::DELETION);
        report.note(None, State::Error, Wait::new("InvalidSpec", message));
        return report.into_plan(work);
    }
    leftovers.hand_over(&mut work);
    if let Some(wait) = awaited_peer(observed).filter(|_| !leftovers.doomed.is_empty()) {
        report.note(None, State::Reconciling, wait);
    } else if let Some(users) = users {
        let advice = format!("restart them on another, or set the annotation {}=force", keys::DELETION);
        report.note(None, State::ActionRequired, Wait::new("RevisionInUse", format!("{users}; {advice}")));
        work.recheck = observed.proxies.is_err().then(|| now + RETRY);
    } else {
        leftovers.delete(observed, &mut report, &mut work);
        let others: Vec<_> =
            resource.metadata.finalizers.iter().filter(|it| *it != keys::FINALIZER).collect();
        work.write(Patch::new(resource).set(&["metadata", "finalizers"], others).if_unchanged());
        if report.is_healthy() {
            return work;
        }
    }
    report.into_plan(work)
}

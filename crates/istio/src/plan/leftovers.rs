//! The objects that a resource holds and no longer wants, and who may still need them.
//!
//! CRDs, and so users' configuration, are never among them. What another resource renders is handed over to it. A
//! revision's control plane stays for as long as proxies or tags lead to it.

use std::collections::BTreeSet;

use windlass_runtime::{Key, Wait};

use super::{
    claim::{self, Claims},
    report::State,
    tag,
};
use crate::{
    class::{Class, Id},
    component::Component,
    keys,
    observe::{Desired, Live, Observed},
    render::Rendering,
    view::{Child, Proxy},
};

pub type Item<'a> = (&'a Id, &'a Live<Child>);

pub struct Leftovers<'a> {
    observed: &'a Observed,
    /// The revision whose istiod may go with no check.
    unguarded: &'a str,
    /// Each with its heir.
    pub bequests: Vec<(&'a Live<Child>, &'a Key)>,
    pub doomed: Vec<Item<'a>>,
}

pub fn needs_proxies(observed: &Observed) -> bool {
    let leftovers = match &observed.desired {
        Desired::Nothing => Leftovers::of_deletion(observed),
        Desired::Rendered(rendering) => {
            Leftovers::of_spec(observed, rendering, &claim::all(observed, rendering))
        }
        Desired::Rendering(_) | Desired::Impossible(_) => return false,
    };
    !leftovers.ending().is_empty()
}

impl<'a> Leftovers<'a> {
    pub fn of_spec(observed: &'a Observed, rendering: &'a Rendering, claims: &Claims) -> Self {
        let wanted: BTreeSet<_> = claims.each().map(|claim| &claim.manifest.id).collect();
        let injects = wanted.iter().any(|id| id.class == Class::Injector);
        // A tag that leads nowhere would stop all pods in its namespaces from being made.
        let would_dangle = |child: &Child| {
            let leads_on = match child.revision() == rendering.revision {
                true => injects,
                false => tag::injector_of(observed, child.revision()).is_some(),
            };
            child.label(keys::TAG) == keys::DEFAULT && !leads_on
        };
        let stays = |child: &Child| child.label(keys::NOT_PRUNED) == "true" && !would_dangle(child);
        Self::sort(observed, &rendering.revision, |id| !wanted.contains(id), stays)
    }

    /// As upstream, this leaves Base to the other revisions, and guards no control plane that has no revision.
    pub fn of_deletion(observed: &'a Observed) -> Self {
        let calls_own_istiod = |child: &Child| {
            let services = child.hooks.iter().map(|hook| &hook.client_config.service);
            let mut ids = services
                .map(|it| Id { class: Class::Service, key: Key::namespaced(&it.namespace, &it.name) });
            ids.any(|id| observed.children.get(&id).is_none_or(|service| observed.is_own(service)))
        };
        let is_plain = observed.resource.revision().is_empty();
        let stays =
            |child: &Child| !is_plain && child.is_part_of(Component::Base) && !calls_own_istiod(child);
        let orphans = observed.resource.annotation(keys::DELETION) == Some("orphan");
        Self::sort(observed, if is_plain { keys::DEFAULT } else { "" }, |_| !orphans, stays)
    }

    fn sort(
        observed: &'a Observed,
        unguarded: &'a str,
        unwanted: impl Fn(&Id) -> bool,
        stays: impl Fn(&Child) -> bool,
    ) -> Self {
        let mut sorted = Self { observed, unguarded, bequests: Vec::new(), doomed: Vec::new() };
        let present = observed.own().filter(|(id, child)| id.class != Class::Crd && !child.is_deleted);
        for (id, child) in present.filter(|(id, _)| unwanted(id)) {
            match observed.heir(id) {
                Some(heir) => sorted.bequests.push((child, heir)),
                None if tag::is_served_elsewhere(observed, child) || stays(child) => {}
                None => sorted.doomed.push((id, child)),
            }
        }
        sorted
    }

    /// The revisions whose istiod would go. One that is down for the moment counts, and one scaled to zero does not.
    fn ending(&self) -> BTreeSet<&'a str> {
        let deployments = self.doomed.iter().filter(|(id, _)| id.class == Class::Deployment);
        let istiods = deployments.filter(|(_, it)| it.is_part_of(Component::Pilot) && it.replicas > 0);
        istiods.map(|(_, istiod)| istiod.revision()).filter(|revision| *revision != self.unguarded).collect()
    }

    /// The revisions that cannot go yet, each with the reason.
    pub fn in_use(&self) -> Vec<(&'a str, String)> {
        self.ending().into_iter().filter_map(|revision| Some((revision, self.user_of(revision)?))).collect()
    }

    /// Tags and proxies that go with it do not count.
    fn user_of(&self, revision: &str) -> Option<String> {
        let doomed: BTreeSet<_> = self.doomed.iter().map(|(id, _)| *id).collect();
        let proxies = match &self.observed.proxies {
            Ok(proxies) => proxies,
            Err(cause) => {
                return Some(format!("cannot tell whether proxies use the revision {revision}: {cause}"));
            }
        };
        let goes_too = |proxy: &Live<Proxy>| {
            let Some(((class, name), namespace)) = proxy.workload.as_ref().zip(proxy.namespace()) else {
                return false;
            };
            doomed.contains(&Id { class: *class, key: Key::namespaced(namespace, name) })
        };
        if let Some(pod) = proxies.iter().find(|proxy| *proxy.revision == *revision && !goes_too(proxy)) {
            return Some(format!("pods such as {} still use the revision {revision}", pod.key()));
        }
        let mut tags =
            self.observed.injectors().filter(|(_, injector)| !injector.label(keys::TAG).is_empty());
        let (_, tag) = tags.find(|(id, tag)| tag.revision() == revision && !doomed.contains(id))?;
        Some(format!("the tag {} still leads to the revision {revision}", tag.label(keys::TAG)))
    }

    pub fn spare(&mut self, revision: &str) {
        self.doomed.retain(|(_, child)| child.revision() != revision || !child.is_part_of(Component::Pilot));
    }

    /// Another resource that may need what is doomed, and has not said so.
    pub(super) fn awaited_peer(&self) -> Option<(State, Wait)> {
        let wait = |message: String| Wait::new("WaitingForPeer", message);
        if let Some(peer) = self.observed.silent_peers.first().filter(|_| !self.doomed.is_empty()) {
            let message = format!("waiting for the IstioOperator {peer} to say which objects it needs");
            return Some((State::Reconciling, wait(message)));
        }
        let mut services = self.doomed.iter().map(|(id, _)| id).filter(|id| id.class == Class::Service);
        services.find_map(|id| {
            let peer = self
                .observed
                .peers
                .iter()
                .find(|peer| peer.possible_gateways.iter().any(|it| **it == *id.key.name))?;
            let message =
                format!("the IstioOperator {} has never been rendered, and may need {id}", peer.key());
            Some((State::ActionRequired, wait(message)))
        })
    }
}

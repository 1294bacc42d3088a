//! Registers Karmada inside its own API: webhooks, APIServices and roles.

use serde::Deserialize;
use windlass_runtime::{Patch, SignedDuration, Wait, Write, certificates::Certificate};

use super::{
    Pass,
    member::{Member, find},
    receipt::sync_map,
    report::Obstacle,
    skew::Upgrade,
};
use crate::{
    component::Component,
    names::{MANAGER, SYSTEM_NAMESPACE},
    observe::{Api, Host},
    render::registrations::{self, Manifest},
    version::{Minor, tag_of},
    view::Registration,
};

/// The aggregator's check may hit a pod that has just been replaced, and its next can be 30 s away.
const AGGREGATOR_GRACE: SignedDuration = SignedDuration::from_secs(45);

/// What components may rely on.
#[derive(Default)]
pub(super) struct ApiState {
    /// Karmada's CRDs, of whichever release.
    pub has_crds: bool,
    pub has_current_crds: bool,
    pub serves_clusters: bool,
}

impl Pass<'_> {
    pub(super) fn api(
        &mut self,
        host: &Host,
        members: &[Member],
        authority: &Certificate,
        upgrade: Upgrade,
    ) -> ApiState {
        let api = match &self.observed.api {
            Ok(api) => api,
            Err(cause) => {
                let obstacle = Obstacle::outage(Wait::new(
                    "APIUnreachable",
                    format!("cannot reach the Karmada API: {cause}"),
                ));
                let is_expected =
                    find(members, Component::ApiServer).is_some_and(|it| it.wanted.replicas > 0);
                self.report.add(if is_expected && !host.has_ready(Component::ApiServer) {
                    obstacle.consequence()
                } else {
                    obstacle
                });
                self.report_early_tarball();
                return ApiState::default();
            }
        };
        let (names, authority) = (&self.instance.names, authority.pem());
        let mut state = self.crds(api, members, authority, upgrade);

        // A hook that the running webhook does not serve would refuse every request, so a new one waits for the rollout.
        let webhook = find(members, Component::Webhook);
        let (live, wanted) = (webhook.and_then(|it| it.live), webhook.map(|it| tag_of(it.wanted.image())));
        let is_rolling = live.is_some_and(|live| !live.is_updated());
        let admission = registrations::admission(
            names,
            authority,
            live.map(|live| live.tag()).or(wanted).and_then(Minor::of),
        );
        let mut manifests =
            Vec::from_iter(admission.into_iter().filter(|it| !is_rolling || api.get(&it.target).is_none()));
        manifests.extend(registrations::roles());

        let mut removals = Vec::new();
        for member in members {
            let (component, served) =
                (member.component(), registrations::api_services(names, member.component(), authority));
            if served.is_empty() {
                continue;
            }
            if member.wanted.replicas == 0 && component != Component::AggregatedApiServer {
                removals.extend(self.deregistration(component, api));
                continue;
            }
            let is_available = served.iter().all(|manifest| self.is_available(manifest, member, api));
            state.serves_clusters |= is_available && component == Component::AggregatedApiServer;
            manifests.push(registrations::alias(names, component));
            // One that is registered before its server answers breaks discovery for every client.
            manifests.extend(
                served.into_iter().filter(|it| member.has_ready_pod() || api.get(&it.target).is_some()),
            );
        }
        let namespace = registrations::namespace(SYSTEM_NAMESPACE);
        let namespace = Vec::from_iter(api.get(&namespace.target).is_none().then(|| apply(namespace)));
        self.in_api([
            namespace,
            manifests.into_iter().filter_map(|manifest| repair(manifest, api)).chain(removals).collect(),
        ]);
        state
    }

    fn is_available(&mut self, manifest: &Manifest, server: &Member, api: &Api) -> bool {
        let live = api.get(&manifest.target);
        let cause = live.map_or(Err("not registered yet".into()), |live| live.availability.clone());
        let Err(cause) = cause else { return true };
        let wait =
            Wait::new("APIServiceUnavailable", format!("{} is not available: {cause}", manifest.target));
        let grace = live.and_then(|live| live.availability_since?.checked_add(AGGREGATOR_GRACE).ok());
        let grace = grace.filter(|end| *end > self.now);
        grace.into_iter().for_each(|end| _ = self.work.recheck_at(end));
        let may_pass = server.live.is_some_and(|it| it.ready() > 0 && (it.is_rolling() || grace.is_some()));
        let obstacle = if may_pass { Obstacle::pending } else { Obstacle::outage }(wait.on(&manifest.target));
        self.report.add(if server.has_ready_pod() || server.wanted.replicas == 0 {
            obstacle
        } else {
            obstacle.consequence()
        });
        false
    }

    /// Only of APIServices that still lead to this component: a user may have put another server in its place.
    pub(super) fn deregistration(&self, component: Component, api: &Api) -> Vec<Write> {
        let (names, alias) = (&self.instance.names, registrations::alias(&self.instance.names, component));
        let served = registrations::api_services(names, component, &[])
            .into_iter()
            .filter_map(|it| api.get(&it.target));
        let ours = served.filter(|live| live.body["spec"]["service"]["name"] == *alias.target.key.name);
        ours.chain(api.get(&alias.target)).map(Write::delete).collect()
    }
}

/// Also takes over an object that has lost the label by which it is watched.
fn apply(Manifest { target, object }: Manifest) -> Write {
    Write::apply(target, MANAGER, &object)
}

/// A patch, since applying would leave in place the list items that others added.
fn repair(manifest: Manifest, api: &Api) -> Option<Write> {
    let Some(live) = api.get(&manifest.target) else { return Some(apply(manifest)) };
    let wanted = Registration::deserialize(&manifest.object).ok()?;
    let patch = Patch::new(live).change(&[], &live.body, &wanted.body);
    let patch = sync_map(patch, &["metadata", "labels"], &live.labels, &wanted.labels, &[]);
    (!patch.is_empty()).then(|| patch.if_unchanged().into())
}

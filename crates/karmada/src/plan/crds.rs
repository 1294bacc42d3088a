//! Keeps the new API's CRDs those of the tarball.
//!
//! Only their metadata is watched. Each carries a receipt with the generation that it had when it was applied, so an
//! edit shows as a higher one. An apply that changes a CRD raises it too, and is followed by one that only records that.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::{Deserialize, Serialize};
use serde_json::json;
use windlass_runtime::{ObjectRef, Wait, Write};

use super::{Pass, api::ApiState, member::Member, report::Obstacle, skew::Upgrade};
use crate::{
    component::Component,
    names::{MANAGER, record::APPLIED},
    observe::Api,
    tarball::{Bundle, Conversion, Tarball},
    view::Crd,
};

/// Every release has it, and no control plane works without it.
const WITNESS: &str = "resourcebindings.work.karmada.io";

/// A stored format.
#[derive(PartialEq, Serialize, Deserialize)]
struct Receipt {
    source: String,
    content: String,
    generation: i64,
}

fn receipt(crd: &Crd) -> Option<Receipt> {
    serde_json::from_str(crd.receipt.as_deref()?).ok()
}

impl Pass<'_> {
    /// Those that are missing are always applied. Those of another source wait for the upgrade of etcd and the API server.
    pub(super) fn crds(
        &mut self,
        api: &Api,
        members: &[Member],
        authority: &[u8],
        upgrade: Upgrade,
    ) -> ApiState {
        let is_upgrading = members.iter().any(|it| it.component().is_karmadas() && it.changes_image());
        let Tarball::Ready(bundle) = &self.observed.tarball else {
            return self.do_without_tarball(api, is_upgrading);
        };
        let is_upgraded = |it: &Member| {
            (it.is_held || !it.changes_image()) && it.live.is_some_and(|live| live.is_updated())
        };
        let may_upgrade = upgrade == Upgrade::Allowed
            && members.iter().filter(|it| it.component() <= Component::ApiServer).all(is_upgraded);
        // Upstream's default tarball is that of its own release, which may be newer than the components'.
        let inherits = !(is_upgrading || self.observed.source.is_given || self.instance.applies_all_fields());
        self.apply_crds(bundle, api, authority, may_upgrade, inherits)
    }

    fn apply_crds(
        &mut self,
        bundle: &Bundle,
        api: &Api,
        authority: &[u8],
        may_upgrade: bool,
        inherits: bool,
    ) -> ApiState {
        let (names, source) = (&self.instance.names, self.observed.source.digest().to_string());
        let conversion = Conversion {
            service: &names.workload(Component::Webhook),
            namespace: &names.namespace,
            authority,
        };
        let (mut writes, mut missing, mut stale, mut has_inherited) = (Vec::new(), None, None, false);
        for (name, content) in bundle.digests(&conversion) {
            let live = api.crds.get(name);
            let generation = live.map_or(1, |live| live.generation);
            let wanted = Receipt { source: source.clone(), content: content.to_string(), generation };
            let stored = live.and_then(|live| receipt(live));
            let is_deleted = live.is_some_and(|live| live.is_deleted);
            if live.is_none() || is_deleted {
                missing = missing.or(Some(name));
            } else if inherits && stored.is_none() {
                has_inherited = true;
                continue;
            } else if stored.as_ref() != Some(&wanted) {
                stale = stale.or(Some(name));
            }
            let has_turn = may_upgrade
                || live.is_none()
                || stored.as_ref().is_some_and(|stored| stored.source == source);
            if stored.as_ref() != Some(&wanted)
                && has_turn
                && !is_deleted
                && let Some(mut object) = bundle.render(name, &conversion)
            {
                object["metadata"]["annotations"][APPLIED] = json!(wanted).to_string().into();
                writes.push(Write::apply(
                    ObjectRef::named::<CustomResourceDefinition>(name.into()),
                    MANAGER,
                    &object,
                ));
            }
        }
        self.in_api([writes]);
        match missing.or(stale) {
            Some(name) => {
                let wait = Wait::new("CRDsPending", format!("the CRD {name} is not yet that of the tarball"));
                self.report.condition("CRDsCurrent", false, "Pending", &wait.message);
                let obstacle =
                    if missing.is_some() { Obstacle::outage(wait) } else { Obstacle::pending(wait) };
                self.report.add(if may_upgrade { obstacle } else { obstacle.consequence() });
            }
            None if has_inherited => self.report.condition(
                "CRDsCurrent",
                true,
                "Inherited",
                "karmada-operator's CRDs stay until an upgrade",
            ),
            None => {
                self.report.condition("CRDsCurrent", true, "Applied", "the CRDs are those of the tarball")
            }
        }
        ApiState {
            has_crds: missing.is_none(),
            has_current_crds: missing.or(stale).is_none(),
            serves_clusters: false,
        }
    }

    /// A control plane that has its CRDs is not held up, but cannot be upgraded.
    fn do_without_tarball(&mut self, api: &Api, is_upgrading: bool) -> ApiState {
        let source = self.observed.source.digest().to_string();
        let witness = api.crds.get(WITNESS);
        let has_crds = self.observed.resource.has_been_ready() && witness.is_some();
        let is_needed = !has_crds
            || is_upgrading
            || witness.and_then(|crd| receipt(crd)).is_some_and(|it| it.source != source);
        let (wait, has_failed) = self.tarball_wait();
        // A download that has only just begun, as after every restart, is no news.
        if has_failed || is_needed {
            self.report.condition(
                "CRDsCurrent",
                false,
                if has_failed { "TarballUnavailable" } else { "Pending" },
                &wait.message,
            );
        }
        if is_needed {
            let obstacle = if witness.is_some() { Obstacle::pending(wait) } else { Obstacle::outage(wait) };
            self.report.add(if has_failed { obstacle.needs_user() } else { obstacle });
        }
        ApiState { has_crds, has_current_crds: false, serves_clusters: false }
    }

    /// A bad URL is worth knowing about before there is an API to need it.
    pub(super) fn report_early_tarball(&mut self) {
        if let (wait, true) = self.tarball_wait() {
            self.report.condition("CRDsCurrent", false, "TarballUnavailable", &wait.message);
            if !self.observed.resource.has_been_ready() {
                self.report.add(Obstacle::outage(wait).needs_user());
            }
        }
    }

    fn tarball_wait(&self) -> (Wait, bool) {
        match &self.observed.tarball {
            Tarball::Failed(cause) => (Wait::new("TarballUnavailable", cause), true),
            _ => (Wait::new("CRDsPending", format!("getting the tarball {}", self.observed.source)), false),
        }
    }
}

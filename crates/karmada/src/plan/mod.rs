//! Decides what to do about one control plane.
//!
//! Every pass looks at everything. Each part adds its writes as an aside, so that one that fails holds up no other,
//! and what must happen in order is decided from what has been observed: Secrets come before the pods that mount
//! them, and CRDs before the components that need them.

mod api;
mod crds;
mod endpoint;
mod etcd;
mod expiry;
mod forecast;
mod kubeconfigs;
mod member;
mod pki;
mod receipt;
mod report;
mod secrets;
mod services;
mod skew;
mod teardown;
mod workloads;

use std::fmt;

use windlass_runtime::{Key, ObjectRef, Patch, Plan, SignedDuration, Timestamp, Wait, Write};

pub use self::forecast::forecast;
use self::report::{Obstacle, Report};
use crate::{
    component::Component,
    names::{FINALIZER, label},
    observe::{Host, Observed},
    pki::{Calendar, Pair},
    render::registrations,
    spec::{Instance, with_defaults},
};

/// The names of the remote clusters in a plan.
pub const HOST: &str = "the host";
pub const API: &str = "the Karmada API";

/// Secrets that the spec names have no label to be watched by. These say how soon they are read again.
const AFTER_FAILURE: SignedDuration = SignedDuration::from_secs(10);
const AFTER_SUCCESS: SignedDuration = SignedDuration::from_mins(10);

/// Has the keys ready for the next pass.
#[derive(Clone, Debug, PartialEq)]
pub struct GenerateKeys {
    pub subject: Key,
    pub pairs: Vec<Pair>,
}

impl fmt::Display for GenerateKeys {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "generate keys: {}", Vec::from_iter(self.pairs.iter().map(|pair| pair.name())).join(", "))
    }
}

pub fn plan(observed: &Observed, now: Timestamp) -> Plan<GenerateKeys> {
    let Observed { resource, instance, .. } = observed;
    let mut pass =
        Pass { observed, instance, now, work: Plan::new(), report: Report::default(), is_api_ours: true };
    if resource.metadata.is_deleted() {
        return pass.tear_down();
    }
    if let Err(invalid) = instance.validate() {
        pass.work.reject("ValidationError", invalid.to_string());
        pass.report.add(Obstacle::outage(Wait::new("ValidationError", invalid.to_string())).needs_user());
    } else if let Some(rival) = &observed.rival {
        let message = format!("{rival} has children of the same names; choose another name");
        pass.work.reject("NameTaken", &message);
        pass.report.add(Obstacle::outage(Wait::new("NameTaken", message).on(rival)).needs_user());
    } else if let Some(claim) = pass.claim() {
        pass.work.write(claim);
        return pass.work;
    } else {
        match &observed.host {
            Ok(host) => pass.converge(host),
            Err(cause) => pass.lose_host(cause),
        }
    }
    pass.finish()
}

pub(crate) fn is_same_object(one: &ObjectRef, other: &ObjectRef) -> bool {
    one.key == other.key && one.kind == other.kind
}

struct Pass<'a> {
    observed: &'a Observed,
    instance: &'a Instance,
    now: Timestamp,
    work: Plan<GenerateKeys>,
    report: Report,
    /// False while what was observed as the API could be another's, as in a namespace cloned from a backup.
    is_api_ours: bool,
}

impl Pass<'_> {
    /// Stores the defaults and the finalizer, before anything is made.
    fn claim(&self) -> Option<Patch> {
        let resource = &self.observed.resource;
        let mut patch =
            Patch::new(resource).change(&["spec"], &resource.spec, &with_defaults(&resource.spec));
        if !resource.has_finalizer() {
            patch = patch.set(
                &["metadata", "finalizers"],
                [&resource.metadata.finalizers[..], &[FINALIZER.into()]].concat(),
            );
        }
        if resource.metadata.label(label::NO_CASCADE).is_none() {
            patch = patch.label(label::NO_CASCADE, Some("false"));
        }
        (!patch.is_empty() && !self.instance.is_suspended()).then(|| patch.if_unchanged())
    }

    fn converge(&mut self, host: &Host) {
        self.report.components(self.instance, host);
        self.note_what_is_left_out();
        if let Some(stranger) = member::stranger(self.instance, host) {
            let message = format!(
                "{stranger} belongs to another resource or program, or is of a layout before Karmada 1.13.1"
            );
            return self
                .report
                .add(Obstacle::outage(Wait::new("NameTaken", message).on(stranger)).needs_user());
        }
        if host.lacks_namespace {
            let registrations::Manifest { target, object } =
                registrations::namespace(&self.instance.names.namespace);
            self.work.write_in(HOST, [Write::Create { target, object }]);
        }
        let founding = self.founding(host);
        let endpoint = self.endpoint(host);
        self.services(host, founding);
        let Some(secrets) = self.secrets(host, founding, endpoint.as_ref()) else {
            return self.await_pki(host);
        };
        let mut members = member::all(self.instance, host, founding);
        let upgrade = self.skew(&members);
        self.hold(&mut members, host, secrets.lacks_etcds, upgrade);
        let api = self.api(host, &members, &secrets.authority, upgrade);
        self.workloads(host, &members, &secrets, &api);
    }

    /// The rest is not looked at in this pass, which must not make it seem well.
    fn await_pki(&mut self, host: &Host) {
        let must_run = |component: &Component| {
            self.instance.part(*component).is_some_and(|it| it.common.replicas > Some(0))
        };
        let is_up = Component::ALL.into_iter().filter(must_run).all(|component| host.has_ready(component));
        let wait = Wait::new("Repairing", "the certificates have yet to be written");
        self.report.add(if is_up { Obstacle::pending(wait) } else { Obstacle::outage(wait) }.consequence());
    }

    fn lose_host(&mut self, cause: &str) {
        self.report.add(Obstacle::outage(Wait::new("HostUnreachable", cause)).needs_user());
        self.work.recheck_at(self.now + AFTER_FAILURE);
    }

    fn note_what_is_left_out(&mut self) {
        if !self.instance.left_out.is_empty() {
            self.report
                .note_until_opt_in(format!("karmada-operator ignored {}", self.instance.left_out.join(", ")));
        }
        let has_endpoint =
            self.instance.spec.host_cluster.as_ref().is_some_and(|host| !host.api_endpoint.is_empty());
        if self.instance.host_secret().is_some() {
            self.work.recheck_at(self.now + AFTER_SUCCESS);
        } else if has_endpoint {
            self.report.note("spec.hostCluster.apiEndpoint has no effect without secretRef");
        }
    }

    fn calendar(&self) -> Calendar {
        Calendar { now: self.now, lifetime: self.instance.lifetime() }
    }

    /// Writes that depend on nothing else in this plan.
    fn on_host(&mut self, writes: impl IntoIterator<Item: Into<Write>>) {
        let mut plan = Plan::new();
        self.write_on_host(&mut plan, writes.into_iter().map(Into::into).collect());
        self.work.aside(plan);
    }

    fn write_on_host(&self, plan: &mut Plan<GenerateKeys>, writes: Vec<Write>) {
        match self.instance.host_secret() {
            Some(_) => plan.write_in(HOST, writes),
            None => plan.write_together(writes),
        };
    }

    fn in_api(&mut self, steps: impl IntoIterator<Item = Vec<Write>>) {
        let mut plan = Plan::new();
        steps.into_iter().filter(|_| self.is_api_ours).for_each(|writes| _ = plan.write_in(API, writes));
        self.work.aside(plan);
    }

    fn locally(&mut self, write: impl Into<Write>) {
        let mut plan = Plan::new();
        plan.write(write);
        self.work.aside(plan);
    }

    fn was_refused(&self, target: &ObjectRef) -> Option<&str> {
        self.observed
            .refusals
            .iter()
            .find(|(refused, _)| is_same_object(refused, target))
            .map(|(_, cause)| &**cause)
    }

    /// The status goes first, so that it is kept while a write hangs.
    fn finish(mut self) -> Plan<GenerateKeys> {
        if self.instance.is_suspended() && !self.observed.resource.metadata.is_deleted() {
            self.work.steps.clear();
            self.report.suspend();
        }
        let refused =
            self.work.writes().find_map(|write| Some((write.target(), self.was_refused(write.target())?)));
        if let Some((target, cause)) = refused {
            let wait = Wait::new("WriteFailed", format!("cannot write {target}: {cause}")).on(target);
            self.report.add(Obstacle::pending(wait).needs_user());
        }
        if self.work.writes().next().is_some() || self.work.calls().next().is_some() {
            self.report.add(
                Obstacle::pending(Wait::new("Repairing", "bringing the objects in line with the spec"))
                    .consequence(),
            );
        }
        let mut plan = self.report.publish(self.observed, self.now);
        plan.aside(self.work);
        plan
    }
}

//! Removes a deleted resource's children, and nobody else's.

use windlass_runtime::{Event, Patch, Plan, Wait, Write};

use super::{
    AFTER_FAILURE, GenerateKeys, Pass,
    member::{is_ours, stranger},
    report::Obstacle,
};
use crate::{
    component::Component::{self, *},
    names::{FINALIZER, label},
    observe::Host,
    spec::Instance,
};

/// Clients go before what they use.
const ORDER: [Component; 10] = [
    MetricsAdapter,
    Descheduler,
    Scheduler,
    ControllerManager,
    KubeControllerManager,
    Webhook,
    Search,
    AggregatedApiServer,
    ApiServer,
    Etcd,
];

impl Pass<'_> {
    pub(super) fn tear_down(mut self) -> Plan<GenerateKeys> {
        let resource = &self.observed.resource;
        if !resource.has_finalizer() {
            return Plan::new();
        }
        if !matches!(resource.metadata.label(label::NO_CASCADE), None | Some("false")) {
            return self.release();
        }
        let host = match &self.observed.host {
            Ok(host) => host,
            // Its kubeconfig goes with the namespace, which would then never end.
            Err(cause) if self.observed.is_namespace_deleted => {
                self.work.event(Event::warning(
                    "LeftRunning",
                    format!("the control plane is left on its host: {cause}"),
                ));
                return self.release();
            }
            Err(cause) => {
                let message = format!(
                    "{cause}. The label {}=true lets the resource go, and leaves its children",
                    label::NO_CASCADE
                );
                self.report.add(Obstacle::outage(Wait::new("HostUnreachable", message)).needs_user());
                self.work.recheck_at(self.now + AFTER_FAILURE);
                return self.finish();
            }
        };
        // The finalizer stays until the caches agree, or a successor of the same name could build on what they still show.
        if self.delete_children(host) == 0 {
            return self.release();
        }
        self.report.add(Obstacle::outage(Wait::new("Deleting", "removing the control plane")));
        self.finish()
    }

    /// Returns how many there are.
    fn delete_children(&mut self, host: &Host) -> usize {
        let mut steps = Vec::from(ORDER.map(|component| removal(component, self.instance, host)));
        // Secrets do not say whose they are.
        let is_sole_claimant = self.observed.rival.is_none() && stranger(self.instance, host).is_none();
        let secrets = self.own_secrets(host).filter(|_| is_sole_claimant);
        steps.push(secrets.map(Write::delete).collect());
        let copy =
            self.observed.local_copy.as_deref().filter(|_| self.observed.rival.is_none()).map(Write::delete);
        let count = steps.iter().map(Vec::len).sum::<usize>() + copy.iter().len();
        let mut plan = Plan::new();
        steps.into_iter().for_each(|writes| self.write_on_host(&mut plan, writes));
        plan.write_together(copy);
        self.work.aside(plan);
        count
    }

    fn release(mut self) -> Plan<GenerateKeys> {
        let resource = &self.observed.resource;
        let others: Vec<_> =
            resource.metadata.finalizers.iter().filter(|finalizer| *finalizer != FINALIZER).collect();
        let patch = Patch::new(resource).set(&["metadata", "finalizers"], others);
        self.work.write(patch.if_unchanged());
        self.work
    }
}

/// A component's workload, budget and Services.
pub(super) fn removal(component: Component, instance: &Instance, host: &Host) -> Vec<Write> {
    let names = &instance.names;
    let workload = host.workloads.get(&component).filter(|live| is_ours(instance, component, live));
    let budget = workload.and_then(|workload| {
        host.budgets.get(&component).filter(|budget| budget.owner.as_deref() == Some(&workload.id.uid))
    });
    let services = names.services_of(component).filter_map(|name| host.services.get(&name));
    // The metrics adapter's has no label that says whose it is.
    let services = services.filter(|service| {
        let selected = service.spec.selector.as_ref().and_then(|selector| selector.get(label::INSTANCE));
        service.metadata.label(label::INSTANCE).or(selected.map(String::as_str)) == Some(&names.instance)
    });
    let workloads =
        workload.map(|it| Write::delete(it)).into_iter().chain(budget.map(|it| Write::delete(it)));
    workloads.chain(services.map(|it| Write::delete(it))).collect()
}

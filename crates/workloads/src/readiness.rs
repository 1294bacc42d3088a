//! Opens the gate `KruisePodReady` of pods that belong to no workload of ours. The workloads look after their own.

use std::{convert::Infallible, sync::Arc};

use windlass_runtime::{Controller, Plan, Runtime, Timestamp};

use crate::{
    Cluster, names,
    pods::conditions::{self, Condition},
    view::{Gate, Held, Pod},
};

pub fn start(runtime: &Runtime, cluster: &Arc<Cluster>) {
    runtime.run(&cluster.pods().cache, PodReadiness);
}

struct PodReadiness;

impl Controller for PodReadiness {
    const NAME: &str = names::POD_READINESS;
    const NAME_IN_METRICS: &str = "pod-readiness-controller";

    type Subject = Pod;
    type Observed = Held<Pod>;
    type Call = Infallible;
    type Error = Infallible;

    fn concerns(pod: &Pod) -> bool {
        let is_tended = |kind| pod.owner.as_ref().is_some_and(|owner| owner.is(kind));
        pod.kruise_gate == Gate::Unset
            && pod.is_active()
            && !["CloneSet", "StatefulSet", "DaemonSet", "BroadcastJob"].into_iter().any(is_tended)
    }

    async fn observe(&self, pod: Held<Pod>) -> Result<Held<Pod>, Infallible> {
        Ok(pod)
    }

    fn plan(&self, pod: &Held<Pod>, now: Timestamp) -> Plan {
        let mut plan = Plan::new();
        if Self::concerns(pod) {
            plan.write(
                conditions::patch(pod, vec![Condition::new(names::KRUISE_GATE, true, now)]).if_unchanged(),
            );
        }
        plan
    }

    async fn call(&self, call: &Infallible) -> Result<(), Infallible> {
        match *call {}
    }
}

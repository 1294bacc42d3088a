//! The status, which describes the pods as they were before this pass's writes.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::Value;
use windlass_api::kruise_apps::{
    WorkloadCondition as Condition,
    v1beta1::{StatefulSetStatus as Status, VolumeClaimStatus},
};
use windlass_runtime::{Event, Plan, Timestamp};

use super::{Pass, growth::Size, ordinals::claim_name};
use crate::{
    pods::draft::claim_template_name,
    view::{Pod, status_patch},
};

const FAILED_CREATE: &str = "FailedCreatePod";

pub fn report(pass: &Pass, plan: &mut Plan) {
    let count = |wanted: &dyn Fn(&Pod) -> bool| pass.pods().filter(|pod| wanted(pod)).count() as i32;
    let is_done = |pod: &Pod| pass.is_updated(pod) && pod.is_ready() && !pod.terminating && !pod.is_updating;
    // A missing pod below the partition has to come back on the old revision.
    let is_rolled_out = pass.terms.rolls
        && pass.slots.iter().all(|slot| slot.pod.is_some())
        && pass.pods().all(|pod| is_done(pod));
    let current = if is_rolled_out { &pass.history.update } else { &pass.history.current };
    let status = Status {
        observed_generation: pass.set.generation,
        replicas: count(&|_| true),
        ready_replicas: count(&Pod::is_ready),
        available_replicas: count(&|pod| pass.is_available(pod)),
        current_replicas: count(&|pod| !pod.terminating && pod.revision() == current.hash()),
        updated_replicas: count(&|pod| !pod.terminating && pass.is_updated(pod)),
        updated_ready_replicas: count(&|pod| pass.is_updated(pod) && pod.is_ready()),
        updated_available_replicas: count(&|pod| pass.is_updated(pod) && pass.is_available(pod)),
        current_revision: current.name.clone(),
        update_revision: pass.history.update.name.clone(),
        collision_count: Some(pass.history.collisions),
        conditions: Vec::from_iter(failure(pass, plan)),
        label_selector: pass.terms.selector.to_string(),
        volume_claims: pass.set.claim_templates.iter().map(|template| claims(pass, template)).collect(),
    };
    plan.write_together(status_patch(pass.set, &status));
}

fn claims(pass: &Pass, template: &Value) -> VolumeClaimStatus {
    let claims = pass.wanted_pods().filter_map(|pod| pass.claims.get(&*claim_name(template, pod.name())));
    let sizes =
        Vec::from_iter(claims.filter(|claim| !claim.terminating).map(|claim| Size::of(claim, template)));
    VolumeClaimStatus {
        volume_claim_name: claim_template_name(template).into(),
        compatible_replicas: sizes.iter().filter(|size| size.is_requested()).count() as i32,
        compatible_ready_replicas: sizes.iter().filter(|size| **size == Size::Reached).count() as i32,
    }
}

fn failure(pass: &Pass, plan: &mut Plan) -> Option<Condition> {
    let failure = pass.observed.failure.as_ref()?;
    plan.event(Event::warning(failure.reason(), &failure.message));
    // Messages that differ from try to try, as a quota's do, would each bring a write and another try.
    let stored =
        pass.set.status.iter().flat_map(|status| &status.conditions).find(|it| it.type_ == FAILED_CREATE);
    (failure.verb == "create").then(|| {
        stored.cloned().unwrap_or_else(|| Condition {
            type_: FAILED_CREATE.into(),
            status: "True".into(),
            reason: String::new(),
            message: failure.message.clone(),
            last_transition_time: Timestamp::from_second(pass.now.as_second()).ok().map(Time),
        })
    })
}

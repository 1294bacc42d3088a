//! Keeps a change of the spec from costing etcd its data or its quorum.

use serde_json::{Value, json};
use windlass_runtime::{Object, Wait, canonical};

use super::{Pass, member::Member, receipt::Standing};
use crate::{
    component::Component, names::option::ALLOW_ETCD_DATA_LOSS, observe::Host, render::etcd::DATA_VOLUME,
    view::Workload,
};

impl Pass<'_> {
    /// Whether its pod template must stay as it is until the user acts.
    pub(super) fn holds_etcd(&mut self, etcd: &Member, host: &Host) -> bool {
        let Some(live) = etcd.live else { return false };
        let asked = self.instance.local_etcd().and_then(|local| local.common.replicas).unwrap_or(1);
        let mut hold = |reason, message: String| self.report.hold(Wait::new(reason, message).on(&live.id));
        let has_served =
            self.observed.resource.has_been_ready() || host.workload(Component::ApiServer).is_some();
        let remedy = if has_served {
            "revert it"
        } else {
            "it holds nothing yet, so delete the StatefulSet and its claims"
        };
        if asked != etcd.wanted.replicas {
            let founded = etcd.wanted.replicas;
            hold(
                "EtcdLayoutFixed",
                format!("spec.components.etcd.local.replicas cannot change from {founded}; {remedy}"),
            );
        }
        let claim = json!(etcd.wanted.claim);
        let wanted = (host_path(&json!(etcd.wanted.pod)), canonical(claim["spec"].clone()));
        if wanted
            != (
                host_path(&live.spec.template.spec),
                canonical(live.spec.volume_claim_templates[0]["spec"].clone()),
            )
        {
            hold(
                "EtcdLayoutFixed",
                format!(
                    "spec.components.etcd.local.volumeData is not what etcd runs on, and cannot change; {remedy}"
                ),
            );
            return true;
        }
        if canonical(claim["metadata"].clone())
            != canonical(live.spec.volume_claim_templates[0]["metadata"].clone())
        {
            self.report.note("the metadata of spec.components.etcd.local.volumeData.volumeClaim is fixed with the StatefulSet");
        }
        let is_at_risk =
            has_served && etcd.standing == Standing::Outdated && !self.instance.has(ALLOW_ETCD_DATA_LOSS);
        let Some(risk) = risk(live, etcd).filter(|_| is_at_risk) else { return false };
        let message = format!(
            "a change would restart etcd, {risk}; revert it, or annotate with {ALLOW_ETCD_DATA_LOSS}=true"
        );
        self.report.hold(Wait::new("EtcdWouldLoseData", message).on(&live.id));
        true
    }
}

/// A StatefulSet replaces its highest pod whatever the state of the others. One that is partway through, as with a bad
/// image, must still be able to go back, and one with no quorum has nothing to lose.
pub(super) fn can_spare_a_member(live: &Workload) -> bool {
    live.ready() >= live.spec.replicas || !live.is_updated() || live.ready() == 0
}

fn risk(live: &Object<Workload>, etcd: &Member) -> Option<&'static str> {
    if !live.spec.volume_claim_templates[0].is_null() {
        return None;
    }
    if host_path(&live.spec.template.spec).is_null() {
        return Some("which would lose the data in its emptyDir");
    }
    let nodes = etcd.wanted.pod.affinity.as_ref().and_then(|affinity| affinity.node_affinity.as_ref());
    let is_pinned =
        nodes.is_some_and(|nodes| nodes.required_during_scheduling_ignored_during_execution.is_some());
    (!is_pinned)
        .then_some("which could start on another node than its hostPath, since no node affinity pins it")
}

/// `Null` if its data is elsewhere.
fn host_path(pod: &Value) -> Value {
    let mut volumes = pod["volumes"].as_array().into_iter().flatten();
    volumes
        .find(|volume| volume["name"] == DATA_VOLUME)
        .map(|volume| volume["hostPath"]["path"].clone())
        .unwrap_or_default()
}

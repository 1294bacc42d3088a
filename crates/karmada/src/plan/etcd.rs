//! Keeps a change of the spec from costing etcd its data or its quorum.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use windlass_runtime::{Digest, Patch, Wait, canonical};

use super::{Pass, member::Member, receipt::Standing};
use crate::{
    component::Component,
    names::{option::ALLOW_ETCD_DATA_LOSS, record::ETCD_FOUNDING},
    observe::Host,
    render::etcd::{DATA_VOLUME, Founding},
    spec::MAX_ETCD_MEMBERS,
    view::Workload,
};

/// A stored format. Without it, a StatefulSet made anew with more members would found a second cluster beside the first.
#[derive(PartialEq, Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    founding: Founding,
    storage: String,
}

/// Where the data is. With neither, it ends with the pods.
#[derive(PartialEq, Serialize)]
struct Storage {
    claim: Value,
    host_path: Value,
}

impl Storage {
    fn of(pod: &Value, claim: &Value) -> Self {
        let volume =
            pod["volumes"].as_array().into_iter().flatten().find(|volume| volume["name"] == DATA_VOLUME);
        let host_path = volume.map(|volume| volume["hostPath"]["path"].clone()).unwrap_or_default();
        Self { claim: canonical(claim["spec"].clone()), host_path }
    }

    fn outlives_pods(&self) -> bool {
        !(self.claim.is_null() && self.host_path.is_null())
    }

    fn digest(&self) -> String {
        Digest::of(self).to_string()
    }
}

impl Pass<'_> {
    /// That of the etcd that runs, or of the data that one left, or else the one that the spec asks for.
    pub(super) fn founding(&self, host: &Host) -> Founding {
        let known = match host.workload(Component::Etcd) {
            Some(set) => Founding::of(set),
            None => self.binding_record().map(|record| record.founding),
        };
        known.unwrap_or_else(|| Founding::asked(self.instance))
    }

    /// A copy of a manifest may carry the record of another installation.
    fn binding_record(&self) -> Option<Record> {
        let is_binding = self.observed.resource.has_been_ready() && !self.instance.has(ALLOW_ETCD_DATA_LOSS);
        let record: Record = serde_json::from_str(self.instance.option(ETCD_FOUNDING)?).ok()?;
        (is_binding && (1..=MAX_ETCD_MEMBERS).contains(&record.founding.members)).then_some(record)
    }

    fn keep_record(&mut self, live: &Workload, storage: &Storage) {
        let founding = Founding::of(live).filter(|_| storage.outlives_pods());
        let record =
            founding.map(|founding| json!(Record { founding, storage: storage.digest() }).to_string());
        if self.observed.resource.has_been_ready() && record.as_deref() != self.instance.option(ETCD_FOUNDING)
        {
            self.locally(
                Patch::new(&self.observed.resource).set(&["metadata", "annotations", ETCD_FOUNDING], record),
            );
        }
    }

    /// Whether its pod template must stay as it is, or its StatefulSet absent, until the user acts.
    pub(super) fn holds_etcd(&mut self, etcd: &Member, host: &Host) -> bool {
        let (target, pod, claim) = (etcd.wanted.target(), json!(etcd.wanted.pod), json!(etcd.wanted.claim));
        let has_served =
            self.observed.resource.has_been_ready() || host.workload(Component::ApiServer).is_some();
        let remedy = if has_served {
            "revert it"
        } else {
            "it holds nothing yet, so delete the StatefulSet and its claims"
        };
        let fixed = |what: String| {
            Wait::new("EtcdLayoutFixed", format!("spec.components.etcd.local.{what}; {remedy}")).on(&target)
        };
        if Founding::asked(self.instance).members != etcd.wanted.replicas {
            self.report.hold(fixed(format!("replicas cannot change from {}", etcd.wanted.replicas)));
        }
        let storage = Storage::of(&pod, &claim);
        let in_use = etcd
            .live
            .map(|live| (live, Storage::of(&live.spec.template.spec, &live.spec.volume_claim_templates[0])));
        let is_moved = match &in_use {
            Some((live, in_use)) => {
                self.keep_record(live, in_use);
                *in_use != storage
            }
            None => self.binding_record().is_some_and(|record| record.storage != storage.digest()),
        };
        if is_moved {
            self.report.hold(fixed("volumeData is not where etcd has its data, and cannot change".into()));
            return true;
        }
        let Some(live) = etcd.live else { return false };
        if canonical(claim["metadata"].clone())
            != canonical(live.spec.volume_claim_templates[0]["metadata"].clone())
        {
            self.report.note("the metadata of spec.components.etcd.local.volumeData.volumeClaim is fixed with the StatefulSet");
        }
        let is_at_risk =
            has_served && etcd.standing == Standing::Outdated && !self.instance.has(ALLOW_ETCD_DATA_LOSS);
        let Some(risk) = risk(&storage, &live.spec.template.spec, &canonical(pod)).filter(|_| is_at_risk)
        else {
            return false;
        };
        let message = format!(
            "a change would restart etcd, {risk}; revert it, or annotate with {ALLOW_ETCD_DATA_LOSS}=true"
        );
        self.report.hold(Wait::new("EtcdWouldLoseData", message).on(&target));
        true
    }
}

/// A StatefulSet replaces its highest pod whatever the state of the others. One that is partway through, as with a bad
/// image, must still be able to go back, and one with no quorum has nothing to lose.
pub(super) fn can_spare_a_member(live: &Workload) -> bool {
    live.ready() >= live.spec.replicas || !live.is_updated() || live.ready() == 0
}

pub(super) fn loses_data_on_restart(etcd: &Member, live: &Workload) -> bool {
    let pod = json!(etcd.wanted.pod);
    risk(&Storage::of(&pod, &json!(etcd.wanted.claim)), &live.spec.template.spec, &canonical(pod)).is_some()
}

fn risk(storage: &Storage, before: &Value, after: &Value) -> Option<&'static str> {
    if !storage.outlives_pods() {
        return Some("which would lose the data in its emptyDir");
    }
    let [before, after] = [before, after]
        .map(|pod| &pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]);
    let names_nodes =
        ["kubernetes.io/hostname", "metadata.name"].iter().any(|key| after.to_string().contains(key));
    let is_safe = !storage.claim.is_null() || (names_nodes && before == after);
    (!is_safe).then_some(
        "which could start on another node than its hostPath, since no unchanged affinity names its node",
    )
}

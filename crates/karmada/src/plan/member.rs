//! One component: what is wanted, what is there, and the patch between the two.

use serde_json::{Value, json};
use windlass_runtime::{Digest, Labels, Object, ObjectRef, Patch, Timestamp, Write};

use super::{
    receipt::{Comparison, Receipt, Standing, ours_in, sync_map},
    secrets::renewal_for,
};
use crate::{
    component::Component,
    names::{
        label,
        record::{INSTALLED, RENEWED_AT},
    },
    observe::{Host, Live, is_managed},
    render::{Blueprint, etcd::Founding},
    spec::{Instance, Origin},
    view::{Service, Workload, pod_meaning},
};

const POD_LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];
const POD_ANNOTATIONS: [&str; 4] = ["spec", "template", "metadata", "annotations"];

pub(super) struct Member<'a> {
    pub wanted: Blueprint,
    pub live: Option<&'a Object<Workload>>,
    pub standing: Standing,
    /// Its pod template may not change until the user acts.
    pub is_held: bool,
    /// The latest renewal of its Secrets.
    renewal: Option<Timestamp>,
    /// For leaving its pod template as it is, or if that is outdated for replacing it.
    receipt: Receipt,
}

/// Those that are to be installed, in the order of an upgrade.
pub(super) fn all<'a>(instance: &Instance, host: &'a Host, founding: Founding) -> Vec<Member<'a>> {
    let blueprints =
        Component::ALL.into_iter().filter_map(|component| Blueprint::new(instance, component, founding));
    blueprints.map(|wanted| Member::new(wanted, instance, host)).collect()
}

pub(super) fn find<'m, 'a>(members: &'m [Member<'a>], component: Component) -> Option<&'m Member<'a>> {
    members.iter().find(|member| member.component() == component)
}

/// A child that has one of our names, but is not ours.
pub(super) fn stranger<'a>(instance: &Instance, host: &'a Host) -> Option<&'a ObjectRef> {
    let foreign = host.workloads.iter().find(|(component, live)| !is_ours(instance, **component, live));
    // Before Karmada 1.13.1 workloads lacked the label by which they are watched. Their Services give them away.
    let is_of_old_layout =
        |service: &&Live<Service>| service.spec.selector.iter().any(|it| it.contains_key("karmada-app"));
    foreign.map(|(_, live)| &live.id).or(host
        .services
        .values()
        .find(is_of_old_layout)
        .map(|service| &service.id))
}

pub(super) fn is_ours(instance: &Instance, component: Component, live: &Workload) -> bool {
    let selects = |key, value: &str| live.spec.selector.match_labels.get(key).is_some_and(|it| it == value);
    selects(label::INSTANCE, &instance.names.instance)
        && selects(label::NAME, component.app())
        && is_managed(instance, component, live)
}

impl<'a> Member<'a> {
    fn new(wanted: Blueprint, instance: &Instance, host: &'a Host) -> Self {
        let live = host.workloads.get(&wanted.component).map(|live| &**live);
        let digest = |pod: &Value, labels: &Labels, annotations: &Labels| {
            Digest::of(&json!([pod, {"labels": labels, "annotations": annotations}]))
        };
        let should = digest(&pod_meaning(json!(wanted.pod)), &wanted.pod_labels, &wanted.annotations);
        let judge = |live: &Object<Workload>| {
            let (template, owned) = (&live.spec.template, Receipt::on(&live.metadata).unwrap_or_default());
            let labels = ours_in(&template.metadata.labels, &wanted.pod_labels, &owned.labels);
            let is = digest(
                &template.spec,
                &labels,
                &ours_in(&template.metadata.annotations, &wanted.annotations, &owned.annotations),
            );
            Comparison { is_same: is == should, wanted: should, live: is }.judge(&live.metadata, instance)
        };
        let (standing, receipt) = live.map_or(
            (Standing::Outdated, Receipt { wanted: should.to_string(), ..Receipt::default() }),
            judge,
        );
        let receipt = Receipt {
            replicas: Some(wanted.replicas),
            labels: wanted
                .pod_labels
                .keys()
                .filter(|key| !wanted.selector.contains_key(*key))
                .cloned()
                .collect(),
            annotations: wanted.annotations.keys().cloned().collect(),
            ..receipt
        };
        Self {
            renewal: renewal_for(wanted.component, &instance.names, host),
            wanted,
            live,
            standing,
            is_held: false,
            receipt,
        }
    }

    pub fn component(&self) -> Component {
        self.wanted.component
    }

    pub fn has_ready_pod(&self) -> bool {
        self.live.is_some_and(|live| live.ready() > 0)
    }

    pub fn changes_image(&self) -> bool {
        self.standing == Standing::Outdated
            && self.live.is_some_and(|live| live.image() != self.wanted.image())
    }

    /// The renewal that its pods have not restarted for.
    pub fn owed_restart(&self) -> Option<Timestamp> {
        self.renewal.filter(|_| self.live.is_some_and(|live| live.restarted_for() < self.renewal))
    }

    /// Nothing is left to change or to wait for.
    pub fn is_done(&self) -> bool {
        self.standing != Standing::Outdated
            && self.owed_restart().is_none()
            && self.live.is_some_and(|live| live.is_rolled_out())
    }

    pub fn create(&self, origin: Origin) -> Write {
        let mut own = Receipt { generation: Some(1), ..self.receipt.clone() }.annotation();
        own.extend((origin == Origin::Windlass).then(|| (INSTALLED.into(), "true".into())));
        let renewal = self.renewal.map(|time| (RENEWED_AT.into(), time.to_string()));
        self.wanted.create(own, renewal.into_iter().collect())
    }

    /// What restarts no pod is always patched; the rest only as far as `change` allows.
    pub fn patch(&self, change: Change) -> Option<Patch> {
        let (live, wanted) = (self.live?, &self.wanted);
        let stored = Receipt::on(&live.metadata);
        let owned = stored.clone().unwrap_or_default();
        let (mut patch, mut receipt) = (Patch::new(live), self.receipt.clone());
        let replaces = self.standing == Standing::Outdated && change == Change::Template;
        if replaces {
            let template = &live.spec.template;
            patch = patch.change(&["spec", "template", "spec"], &template.spec, &wanted.pod);
            patch =
                sync_map(patch, &POD_LABELS, &template.metadata.labels, &wanted.pod_labels, &owned.labels);
            patch = sync_map(
                patch,
                &POD_ANNOTATIONS,
                &template.metadata.annotations,
                &wanted.annotations,
                &owned.annotations,
            );
            receipt.generation = Some(live.metadata.generation + 1);
        } else if self.standing == Standing::Outdated {
            receipt = Receipt { replicas: receipt.replicas, ..owned.clone() };
        }
        let restart = self.owed_restart().filter(|_| change != Change::Nothing);
        if let Some(time) = restart {
            patch = patch.set(&[&POD_ANNOTATIONS[..], &[RENEWED_AT]].concat(), time);
        }
        if replaces || restart.is_some() {
            patch = self.with_safe_rollout(patch, live);
        }
        if replaces || self.standing == Standing::Current {
            patch = sync_map(
                patch,
                &["metadata", "labels"],
                &live.metadata.labels,
                &wanted.labels,
                &owned.labels,
            );
            patch = sync_map(
                patch,
                &["metadata", "annotations"],
                &live.metadata.annotations,
                &wanted.annotations,
                &owned.annotations,
            );
        }
        // Another party may scale it, though not to nothing, and never etcd.
        let is_respecified = owned.replicas.is_some_and(|before| before != wanted.replicas);
        let is_ours_to_set = is_respecified
            || (stored.is_some() && (live.spec.replicas == 0 || self.component() == Component::Etcd));
        if is_ours_to_set && live.spec.replicas != wanted.replicas {
            patch = patch.set(&["spec", "replicas"], wanted.replicas);
        }
        patch = receipt.store(patch, &live.metadata);
        (!patch.is_empty()).then(|| patch.if_unchanged())
    }

    fn with_safe_rollout(&self, mut patch: Patch, live: &Workload) -> Patch {
        if let Some(strategy) = self.wanted.strategy() {
            patch = patch.set(&["spec", "strategy"], strategy);
        } else if live.spec.strategy["rollingUpdate"] == json!({"maxSurge": 1, "maxUnavailable": 1}) {
            // Ours, from when it had a pod to spare.
            patch = patch.set(&["spec", "strategy"], Value::Null);
        }
        // A server without a probe counts as ready before it listens, and its predecessor would go at once.
        if self.component().has_service() && self.wanted.pod.containers[0].readiness_probe.is_none() {
            patch = patch.set(&["spec", "minReadySeconds"], 10);
        }
        if live.spec.paused { patch.set(&["spec", "paused"], false) } else { patch }
    }
}

/// How much of a pod template may change now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Nothing,
    /// A restart for renewed Secrets.
    Restart,
    Template,
}

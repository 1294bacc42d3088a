//! Reads a pod's JSON in one pass. Parts that few pods need are skipped as raw text, and parsed only for those.

use std::borrow::Cow;

use k8s_openapi::api::core::v1::{Affinity, EnvVar, ResourceRequirements, Volume};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::value::RawValue;
use windlass_runtime::{Digest, Symbol, Timestamp, quantity};

use super::{Container, Gate, Instance, Owner, Pairs, Phase, Pod};
use crate::{in_place, names};

#[derive(Deserialize)]
struct Wire<'a> {
    metadata: Metadata,
    #[serde(borrow, default)]
    spec: Spec<'a>,
    #[serde(borrow, default)]
    status: Status<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Pairs,
    #[serde(deserialize_with = "our_annotations")]
    annotations: Pairs,
    finalizers: Box<[Symbol]>,
    owner_references: Vec<Owner>,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<Timestamp>,
}

fn our_annotations<'de, D: Deserializer<'de>>(from: D) -> Result<Pairs, D::Error> {
    Pairs::read(from, |key| {
        key.contains("kruise.io/")
            || key.starts_with("windlass.dev/")
            || key.starts_with("inplace-update-")
            || key == names::DELETION_COST
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec<'a> {
    node_name: Option<Symbol>,
    readiness_gates: Vec<ReadinessGate>,
    #[serde(borrow)]
    containers: Vec<ContainerSpec<'a>>,
    affinity: Option<&'a RawValue>,
    volumes: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReadinessGate {
    condition_type: Symbol,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContainerSpec<'a> {
    name: &'a str,
    #[serde(borrow)]
    image: Cow<'a, str>,
    env: Option<&'a RawValue>,
    resources: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status<'a> {
    phase: Phase,
    #[serde(borrow)]
    conditions: Vec<Condition<'a>>,
    container_statuses: Vec<ContainerStatus<'a>>,
    init_container_statuses: Vec<ContainerStatus<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition<'a> {
    #[serde(borrow)]
    r#type: Cow<'a, str>,
    #[serde(borrow)]
    status: Cow<'a, str>,
    #[serde(borrow)]
    message: Cow<'a, str>,
    last_transition_time: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerStatus<'a> {
    name: &'a str,
    #[serde(borrow)]
    image: Cow<'a, str>,
    #[serde(borrow, rename = "imageID")]
    image_id: Cow<'a, str>,
    #[serde(borrow, rename = "containerID")]
    container_id: Cow<'a, str>,
    restart_count: u32,
    ready: bool,
    state: ContainerState,
    resources: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct ContainerState {
    running: Option<Running>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Running {
    started_at: Option<Timestamp>,
}

impl<'de> Deserialize<'de> for Pod {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let Wire { metadata, spec, status } = Wire::deserialize(from)?;
        let owner = Owner::controller_among(metadata.owner_references);
        let is_ours = owner.as_ref().is_some_and(Owner::is_kruise);
        let is_touched = is_ours || metadata.annotations.iter().any(|(key, _)| key != names::DELETION_COST);
        let waits_for_a_node = is_ours && spec.node_name.is_none();
        let condition = |name: &str| status.conditions.iter().find(|condition| condition.r#type == name);
        let message =
            |name| condition(name).filter(|it| !it.message.is_empty()).map(|it| (*it.message).into());
        let gate = |name: &str| match condition(name) {
            _ if !spec.readiness_gates.iter().any(|gate| gate.condition_type == name) => Gate::Absent,
            None => Gate::Unset,
            Some(condition) if condition.status == "True" => Gate::Open,
            Some(_) => Gate::Shut,
        };
        let ready = condition("Ready").filter(|condition| condition.status == "True");
        let kept = if is_touched { &spec.containers[..] } else { &[] };
        let priorities = priorities(kept, metadata.annotations.get(LAUNCH_ORDER) == Some("Ordered"));
        let containers =
            kept.iter().zip(priorities).map(|(spec, priority)| container(spec, priority, &status));
        let mut pod = Self {
            has_daemon: metadata.annotations.has(names::RUNTIME_META),
            labels: metadata.labels,
            annotations: metadata.annotations.without(names::RUNTIME_META),
            finalizers: metadata.finalizers,
            owner,
            created: metadata.creation_timestamp.unwrap_or_default(),
            terminating: metadata.deletion_timestamp.is_some(),
            phase: status.phase,
            node: spec.node_name.clone(),
            pinned_to: parse(spec.affinity.filter(|_| waits_for_a_node)).and_then(pinned_node),
            claims: parse(spec.volumes.filter(|_| waits_for_a_node)).map(claims).unwrap_or_default(),
            ready_since: ready.map(|condition| condition.last_transition_time.unwrap_or_default()),
            in_place_gate: gate(names::IN_PLACE_GATE),
            kruise_gate: gate(names::KRUISE_GATE),
            holds: message(names::KRUISE_GATE),
            upgradable: message(names::SIDECARS_UPGRADABLE),
            containers: containers.collect(),
            init_restarts: status.init_container_statuses.iter().map(|status| status.restart_count).sum(),
            is_resizing: false,
            is_updating: false,
        };
        if let Some(record) = in_place::Record::of(&pod).filter(|record| !record.was_closed(&pod)) {
            pod.is_resizing =
                record.update_resources && spec.containers.iter().any(|it| is_resizing(it, &status));
            pod.is_updating = !in_place::is_complete(&pod, &record);
        }
        Ok(pod)
    }
}

/// The API server has validated what this parses.
fn parse<T: DeserializeOwned>(raw: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

impl Status<'_> {
    fn of(&self, container: &ContainerSpec) -> Option<&ContainerStatus<'_>> {
        self.container_statuses.iter().find(|status| status.name == container.name)
    }
}

fn container(spec: &ContainerSpec, priority: Option<i32>, status: &Status) -> Container {
    let instance = status.of(spec).map(|status| Instance {
        id: (!status.container_id.is_empty()).then(|| Digest::of_bytes(&*status.container_id)),
        image: (*status.image).into(),
        image_id: (*status.image_id).into(),
        restarts: status.restart_count,
        ready: status.ready,
        running_since: status.state.running.as_ref().map(|running| running.started_at.unwrap_or_default()),
    });
    Container {
        name: spec.name.into(),
        image: (*spec.image).into(),
        priority,
        instance: instance.map(Box::new),
    }
}

const LAUNCH_ORDER: &str = "apps.kruise.io/container-launch-priority";

/// A pod has launch priorities for all its containers, or for none.
fn priorities(containers: &[ContainerSpec], is_ordered: bool) -> Vec<Option<i32>> {
    let envs = containers.iter().map(|spec| spec.env.filter(|env| env.get().contains("KRUISE_CONTAINER_")));
    let stated = Vec::from_iter(envs.map(|env| parse(env).and_then(stated_priority)));
    let has_any = stated.iter().any(Option::is_some);
    let priority = |(place, stated): (i32, Option<i32>)| match is_ordered {
        true => Some(-place),
        false => stated.or(has_any.then_some(0)),
    };
    (0..).zip(stated).map(priority).collect()
}

/// Upstream's webhook leaves it in the key that the barrier reads, which outranks what the user wrote.
fn stated_priority(env: Vec<EnvVar>) -> Option<i32> {
    let variable = |name| env.iter().find(|variable| variable.name == name);
    let barrier = variable("KRUISE_CONTAINER_BARRIER")
        .and_then(|it| it.value_from.as_ref()?.config_map_key_ref.as_ref()?.key.strip_prefix("p_"));
    barrier.or_else(|| variable("KRUISE_CONTAINER_PRIORITY")?.value.as_deref())?.parse().ok()
}

fn pinned_node(affinity: Affinity) -> Option<Symbol> {
    let terms =
        affinity.node_affinity?.required_during_scheduling_ignored_during_execution?.node_selector_terms;
    let mut fields = terms.into_iter().flat_map(|term| term.match_fields.unwrap_or_default());
    let names = fields.find(|field| field.key == "metadata.name" && field.operator == "In")?.values?;
    if let [name] = &names[..] { Some(name.as_str().into()) } else { None }
}

fn claims(volumes: Vec<Volume>) -> Box<[Symbol]> {
    volumes
        .iter()
        .filter_map(|volume| Some(volume.persistent_volume_claim.as_ref()?.claim_name.as_str().into()))
        .collect()
}

/// A container that is not running reports no resources, and will start with those of the spec.
fn is_resizing(spec: &ContainerSpec, status: &Status) -> bool {
    let amounts = |resources: ResourceRequirements| {
        [resources.requests, resources.limits]
            .map(|list| ["cpu", "memory"].map(|name| quantity::millis(&list.as_ref()?.get(name)?.0)))
    };
    let running = status.of(spec).filter(|status| status.state.running.is_some());
    running.is_some_and(|status| {
        amounts(parse(status.resources).unwrap_or_default())
            != amounts(parse(spec.resources).unwrap_or_default())
    })
}

//! New pods and claims, made from their templates as JSON.

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod};
use serde::Serialize;
use serde_json::{Value, json};
use windlass_runtime::{Key, Labels, ObjectRef, Plan, Timestamp, Write};

use super::{conditions::rfc3339, lifecycle::State};
use crate::{encoding::SAFE_ALPHABET, names, revisions::controller_reference};

/// Most pods that one pass creates. Their arrival brings the next pass, which looks at the spec again.
pub const MOST_PER_PASS: usize = 500;
const SUFFIX_LENGTH: usize = 5;

/// A pod in the making.
#[derive(Clone)]
#[must_use]
pub struct Draft {
    pub pod: Value,
    namespace: String,
}

impl Draft {
    /// It gets the gate `KruisePodReady` here, so that it needs no webhook.
    pub fn new(owner: &ObjectRef, template: &Value) -> Self {
        let namespace = owner.key.namespace.as_deref().unwrap_or_default().to_owned();
        let mut metadata = inherited(&template["metadata"]);
        metadata["ownerReferences"] = json!([controller_reference(owner)]);
        let spec = if template["spec"].is_object() { template["spec"].clone() } else { json!({}) };
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec});
        let draft =
            Self { pod, namespace }.set(&["metadata", "generateName"], format!("{}-", owner.key.name));
        draft.gate(names::KRUISE_GATE)
    }

    pub fn set(mut self, path: &[&str], value: impl Serialize) -> Self {
        put(&mut self.pod, path, json!(value));
        self
    }

    pub fn label(self, key: &str, value: &str) -> Self {
        self.set(&["metadata", "labels", key], value)
    }

    pub fn annotate(self, key: &str, value: &str) -> Self {
        self.set(&["metadata", "annotations", key], value)
    }

    pub fn in_state(self, state: State, now: Timestamp) -> Self {
        self.label(names::LIFECYCLE_STATE, state.name()).annotate(names::LIFECYCLE_TIME, &rfc3339(now))
    }

    pub fn gate(self, condition: &str) -> Self {
        let mut gates = items(&self.pod["spec"]["readinessGates"]).to_vec();
        if gates.iter().all(|gate| gate["conditionType"] != condition) {
            gates.push(json!({"conditionType": condition}));
        }
        self.set(&["spec", "readinessGates"], gates)
    }

    /// The claim takes the place of a volume of that name.
    pub fn mount(self, volume: &str, claim: &str) -> Self {
        let mut volumes = items(&self.pod["spec"]["volumes"]).to_vec();
        volumes.retain(|other| other["name"] != volume);
        volumes.push(json!({"name": volume, "persistentVolumeClaim": {"claimName": claim}}));
        self.set(&["spec", "volumes"], volumes)
    }

    pub fn create(self, name: &str) -> Write {
        let Self { pod, namespace } = self.set(&["metadata", "name"], name);
        Write::create_raw::<Pod>(Key::namespaced(&namespace, name), pod.to_string())
    }
}

/// The items of a list. Anything else has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A template has no schema, so whatever is in the way and is no object is replaced.
fn put(root: &mut Value, path: &[&str], value: Value) {
    *path.iter().fold(root, |parent, field| {
        if !parent.is_object() {
            *parent = json!({});
        }
        &mut parent[field]
    }) = value;
}

fn inherited(metadata: &Value) -> Value {
    let fields = ["labels", "annotations", "finalizers"].into_iter();
    Value::Object(fields.filter_map(|field| Some((field.to_owned(), metadata.get(field)?.clone()))).collect())
}

pub fn claim_template_name(template: &Value) -> &str {
    template["metadata"]["name"].as_str().unwrap_or_default()
}

/// Whether a pod template uses a volume of this name that it does not define.
pub fn needs_claim(template: &Value, name: &str) -> bool {
    let spec = &template["spec"];
    let containers = ["containers", "initContainers"].into_iter().flat_map(|list| items(&spec[list]));
    let mut uses =
        containers.flat_map(|it| items(&it["volumeMounts"]).iter().chain(items(&it["volumeDevices"])));
    uses.any(|mount| mount["name"] == name)
        && items(&spec["volumes"]).iter().all(|volume| volume["name"] != name)
}

/// `metadata` is merged over that of the template.
pub fn claim(template: &Value, key: Key, labels: &Labels, metadata: Value) -> Write {
    let mut claim = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": template["spec"]});
    claim["metadata"] = inherited(&template["metadata"]);
    json_patch::merge(&mut claim["metadata"], &json!({"name": *key.name, "labels": labels}));
    json_patch::merge(&mut claim["metadata"], &metadata);
    Write::create_raw::<PersistentVolumeClaim>(key, claim.to_string())
}

pub fn random_suffix(random: &mut fastrand::Rng) -> String {
    let letters = Vec::from_iter(SAFE_ALPHABET.iter().copied().map(char::from));
    (0..SUFFIX_LENGTH).map(|_| letters[random.usize(..letters.len())]).collect()
}

/// As the API server would complete `generateName`. The name is ours, so that a lost reply cannot make a second pod.
pub fn random_name(owner: &str, random: &mut fastrand::Rng) -> String {
    let stem = format!("{owner}-");
    format!("{}{}", &stem[..stem.floor_char_boundary(63 - SUFFIX_LENGTH)], random_suffix(random))
}

/// The writes for one new pod: those of `first` must succeed before those of `then`.
pub struct Creation {
    pub first: Vec<Write>,
    pub then: Vec<Write>,
}

impl From<Write> for Creation {
    fn from(pod: Write) -> Self {
        Self { first: Vec::new(), then: vec![pod] }
    }
}

/// In batches of 1, 2, 4 and so on, so that a pod which is refused is refused once and not hundreds of times.
pub(super) fn start_slowly(creations: Vec<Creation>, plan: &mut Plan) {
    let (mut creations, mut size) = (creations.into_iter().peekable(), 1);
    while creations.peek().is_some() {
        let (first, then): (Vec<_>, Vec<_>) =
            creations.by_ref().take(size).map(|it| (it.first, it.then)).unzip();
        plan.write_together(first.into_iter().flatten()).write_together(then.into_iter().flatten());
        size *= 2;
    }
}

//! Plans for one pool, carried out on plain JSON until there is nothing left to do.

mod naming;
mod pruning;
mod reporting;

use serde_json::{Value, json};
use windlass_api::machine_config::ROLE_LABEL;
use windlass_runtime::{Object, Write};

use super::*;
use crate::views::is_rendered_name;

const GRACE: SignedDuration = SignedDuration::from_secs(600);

#[derive(Clone)]
struct Scene {
    pool: Value,
    configs: BTreeMap<String, Value>,
    named_by_nodes: Vec<String>,
    now: Timestamp,
}

impl Scene {
    /// The pool `worker`, not yet rendered, with a config `base` that writes one file.
    fn new() -> Self {
        let pool = json!({
            "metadata": {"name": "worker", "uid": "pool-uid"},
            "spec": {"machineConfigSelector": {"matchLabels": {ROLE_LABEL: "worker"}}},
        });
        let mut scene =
            Self { pool, configs: BTreeMap::new(), named_by_nodes: Vec::new(), now: Timestamp::UNIX_EPOCH };
        scene.set_input("base", file("data:,a"));
        scene
    }

    fn rendered() -> Self {
        let mut scene = Self::new();
        scene.converge();
        scene
    }

    fn set_input(&mut self, name: &str, spec: Value) {
        let config = json!({"metadata": {"name": name, "labels": {ROLE_LABEL: "worker"}}, "spec": spec});
        self.configs.insert(name.into(), config);
    }

    fn edit(&mut self, name: &str, spec: Value) {
        let config = self.configs.get_mut(name).unwrap();
        config["spec"] = spec;
        config["metadata"]["generation"] = 2.into();
    }

    fn target(&self) -> String {
        self.pool["spec"]["configuration"]["name"].as_str().unwrap().into()
    }

    fn condition(&self) -> &Value {
        let conditions = self.pool["status"]["conditions"].as_array().unwrap();
        conditions.iter().find(|condition| condition["type"] == "RenderDegraded").unwrap()
    }

    fn observed(&self) -> Observed {
        let pool = Arc::new(Object::<Pool>::from_json(&self.pool).unwrap());
        let configs =
            self.configs.values().map(|config| Arc::new(Object::<Config>::from_json(config).unwrap()));
        let (rendered, inputs): (Vec<_>, _) = configs.partition(|config| config.is_rendered());
        let rendered = rendered.into_iter().filter(|config| is_rendered_name(config.name(), pool.name()));
        Observed {
            inputs,
            unreadable: None,
            rendered: rendered.map(|config| (config.name().to_owned(), config)).collect(),
            in_use: pool
                .named_configs()
                .into_iter()
                .map(String::from)
                .chain(self.named_by_nodes.clone())
                .collect(),
            use_confirmed: true,
            settling_until: None,
            lacks_empty_config: false,
            pool,
        }
    }

    fn plan(&self) -> Plan {
        plan(&self.observed(), Some(GRACE), self.now)
    }

    /// Returns the reasons of the Events on the way. A settled pool must plan no Event either.
    fn converge(&mut self) -> Vec<&'static str> {
        let mut events = Vec::new();
        for _ in 0..5 {
            let plan = self.plan();
            if plan.steps.is_empty() {
                return events;
            }
            events.extend(plan.events().map(|event| event.reason));
            plan.writes().for_each(|write| self.apply(write));
        }
        panic!("still planning:\n{}", self.plan());
    }

    fn apply(&mut self, write: &Write) {
        let name = write.target().key.to_string();
        match write {
            Write::Create { object, .. } => {
                let mut object = object.clone();
                object["metadata"]["generation"] = 1.into();
                assert!(self.configs.insert(name, object).is_none());
            }
            Write::Patch(patch) => {
                merge_patch(self.configs.get_mut(&name).unwrap_or(&mut self.pool), &patch.body)
            }
            _ => assert!(self.configs.remove(&name).is_some()),
        }
    }
}

/// RFC 7386.
fn merge_patch(object: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else { return *object = patch.clone() };
    if !object.is_object() {
        *object = json!({});
    }
    for (key, change) in changes {
        match change {
            Value::Null => _ = object.as_object_mut().unwrap().remove(key),
            _ => merge_patch(&mut object[key], change),
        }
    }
}

fn file(source: &str) -> Value {
    let files = json!([{"path": "/etc/a", "contents": {"source": source}}]);
    json!({"config": {"ignition": {"version": "3.4.0"}, "storage": {"files": files}}})
}

fn invalid() -> Value {
    json!({"config": {"ignition": {"version": "9"}}})
}

fn writes(plan: &Plan) -> Vec<String> {
    plan.writes().map(|write| write.to_string().split(':').next().unwrap().to_owned()).collect()
}

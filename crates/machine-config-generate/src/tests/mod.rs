//! The generators' output, and the plans that need no API server to be judged.

mod certificates;
mod registries;
mod settings;
mod templates;

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;
use windlass_api::machine_config::MachineConfigSpec;
use windlass_ignition::Resolved;
use windlass_runtime::{Object, Timestamp, View};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

/// Each file's contents, as a node would get them.
fn texts(spec: &MachineConfigSpec) -> BTreeMap<String, String> {
    let files = Resolved::from_spec(spec).unwrap().files.into_iter();
    files.map(|(path, file)| (path, String::from_utf8(file.contents.0).unwrap())).collect()
}

fn view<V: View>(object: &Value) -> Arc<Object<V>> {
    Arc::new(Object::from_json(object).unwrap())
}

fn toml(text: &str) -> Value {
    ::toml::from_str(text).unwrap()
}

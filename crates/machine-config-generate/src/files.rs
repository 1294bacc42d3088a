//! Builds the Ignition document of a generated config.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use windlass_api::machine_config::MachineConfigSpec;
use windlass_machine_config_protocol::paths::HEADER;

#[derive(Debug, Default)]
pub struct Files {
    files: BTreeMap<String, Value>,
    links: BTreeMap<String, Value>,
    units: BTreeMap<String, Value>,
    /// What was asked for and is not here, as "field: cause".
    pub warnings: Vec<String>,
}

pub fn data_url(bytes: impl AsRef<[u8]>) -> String {
    format!("data:text/plain;charset=utf-8;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A string or a list of them, as JSON, which TOML and YAML read alike.
pub fn quoted(value: impl serde::Serialize) -> String {
    json!(value).to_string()
}

impl Files {
    pub fn file(&mut self, path: &str, mode: u32, bytes: impl AsRef<[u8]>) {
        let file =
            json!({"path": path, "mode": mode, "overwrite": true, "contents": {"source": data_url(bytes)}});
        self.files.insert(path.into(), file);
    }

    /// In a format that has comments.
    pub fn text(&mut self, path: &str, text: &str) {
        self.file(path, 0o644, format!("{HEADER}{text}"));
    }

    pub fn link(&mut self, path: &str, target: &str) {
        self.links.insert(path.into(), json!({"path": path, "target": target, "overwrite": true}));
    }

    pub fn service(&mut self, name: &str, text: &str) {
        self.units.insert(name.into(), json!({"name": name, "enabled": true, "contents": text}));
    }

    pub fn drop_in(&mut self, unit: &str, name: &str, text: &str) {
        let unit = self.units.entry(unit.into()).or_insert_with(|| json!({"name": unit, "dropins": []}));
        let drop_in = json!({"name": name, "contents": text});
        if let Some(all) = unit["dropins"].as_array_mut().filter(|all| !all.contains(&drop_in)) {
            all.push(drop_in);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.links.is_empty() && self.units.is_empty()
    }

    pub fn spec(&self) -> MachineConfigSpec {
        let mut config = json!({"ignition": {"version": "3.5.0"}});
        let lists = [
            ("storage", "files", &self.files),
            ("storage", "links", &self.links),
            ("systemd", "units", &self.units),
        ];
        for (section, list, entries) in lists.into_iter().filter(|(.., entries)| !entries.is_empty()) {
            config[section][list] = entries.values().cloned().collect();
        }
        MachineConfigSpec { config: Some(config), ..Default::default() }
    }
}

//! Rendered configs for tests, built up entry by entry.

use serde_json::{Value, json};
use windlass_api::machine_config::{MachineConfig, MachineConfigSpec};

use crate::config::Config;

#[derive(Clone, Debug)]
pub struct Rendered(pub MachineConfig);

pub fn rendered(name: &str) -> Rendered {
    let config = Some(json!({"ignition": {"version": "3.5.0"}}));
    Rendered(MachineConfig::new(name, MachineConfigSpec { config, ..Default::default() }))
}

pub fn data_url(text: &str) -> Value {
    json!({"source": format!("data:,{}", text.bytes().map(|byte| format!("%{byte:02x}")).collect::<String>())})
}

impl Rendered {
    /// Adds an entry to a list of the Ignition document, such as `storage.files`.
    pub fn with(mut self, section: &str, list: &str, entry: Value) -> Self {
        let list = &mut self.0.spec.config.as_mut().unwrap()[section][list];
        *list = list.as_array().into_iter().flatten().cloned().chain([entry]).collect();
        self
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        self.with("storage", "files", json!({"path": path, "contents": data_url(text)}))
    }

    pub fn link(self, path: &str, target: &str) -> Self {
        self.with("storage", "links", json!({"path": path, "target": target}))
    }

    pub fn folder(self, path: &str, mode: u32) -> Self {
        self.with("storage", "directories", json!({"path": path, "mode": mode}))
    }

    pub fn unit(self, unit: Value) -> Self {
        self.with("systemd", "units", unit)
    }

    pub fn service(self, name: &str, wanted_by: &str) -> Self {
        self.unit(
            json!({"name": name, "enabled": true, "contents": format!("[Install]\nWantedBy={wanted_by}\n")}),
        )
    }

    pub fn keys(self, keys: &[&str]) -> Self {
        self.with("passwd", "users", json!({"name": "core", "sshAuthorizedKeys": keys}))
    }

    pub fn password(self, hash: &str) -> Self {
        self.with("passwd", "users", json!({"name": "core", "passwordHash": hash}))
    }

    pub fn kernel_arguments(mut self, line: &str) -> Self {
        self.0.spec.kernel_arguments.push(line.into());
        self
    }

    pub fn resolve(&self) -> Config {
        Config::new(&self.0).unwrap()
    }
}

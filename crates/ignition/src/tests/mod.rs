//! Tests of the public interface, from JSON as users write it to what a node would get.

mod contents;
mod merging;
mod properties;
mod refusals;
mod versions;

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use windlass_api::machine_config::MachineConfigSpec;

use crate::{Config, Error, Resolved, parse};

fn versioned(version: &str, mut document: Value) -> Value {
    document["ignition"]["version"] = version.into();
    document
}

fn v3(document: Value) -> Value {
    versioned("3.4.0", document)
}

fn with_file(file: Value) -> Value {
    v3(json!({"storage": {"files": [file]}}))
}

fn with_unit(unit: Value) -> Value {
    v3(json!({"systemd": {"units": [unit]}}))
}

fn with_user(user: Value) -> Value {
    v3(json!({"passwd": {"users": [user]}}))
}

fn merged(documents: &[Value]) -> Result<Value, Error> {
    let mut config = Config::default();
    for document in documents {
        config.merge(parse(document)?.config);
    }
    config.overwrite_files_by_default();
    Ok(config.to_json())
}

fn resolve(documents: &[Value]) -> Result<Resolved, Error> {
    Resolved::from_spec(&MachineConfigSpec { config: Some(merged(documents)?), ..Default::default() })
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn base64_url(bytes: &[u8]) -> String {
    format!("data:;base64,{}", BASE64_STANDARD.encode(bytes))
}

fn gzipped(bytes: &[u8]) -> Value {
    json!({"compression": "gzip", "source": base64_url(&gzip(bytes))})
}

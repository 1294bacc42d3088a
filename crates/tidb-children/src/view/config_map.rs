//! A ConfigMap as the meaning of its files and the digest of its script.

use std::fmt;

use serde::Deserialize;
use toml::Table;
use windlass_runtime::Digest;
use windlass_runtime::Labels;

use super::{Identity, Metadata};
use crate::config::{CONFIG_FILE, Meaning};
use crate::pod::STARTUP_SCRIPT;
use crate::{Component, label};

/// Settings that a point-in-time restore lays over TiKV's file for as long as it runs.
pub(crate) const OVERLAY: &str = "config-file-overlay";
/// TiKV's file as it is without them.
pub(crate) const UNDERLAY: &str = "config-file-without-overlay";

pub(crate) const FILES: [&str; 4] = [CONFIG_FILE, "pump-config", "config_templ.toml", "proxy_templ.toml"];

#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct ConfigMap {
    pub(crate) identity: Identity,
    /// A file that is not TOML counts as missing.
    pub(crate) meaning: Meaning,
    pub(crate) overlay: Option<Box<Table>>,
    pub(crate) underlay: Option<Box<str>>,
    /// The text is kept only where an overlay may have to be laid over it.
    pub(crate) tikv_file: Option<Box<str>>,
    pub(crate) script: Option<Digest>,
    pub(crate) stamp: Option<ScriptStamp>,
}

/// Records which inputs a script is right for. Upstream's ConfigMaps have none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ScriptStamp {
    pub inputs: Digest,
    pub text: Digest,
}

impl ScriptStamp {
    pub const ANNOTATION: &str = "windlass.dev/script";

    fn parse(text: &str) -> Option<Self> {
        let (inputs, text) = text.split_once('.')?;
        Some(Self { inputs: inputs.parse().ok()?, text: text.parse().ok()? })
    }
}

impl fmt::Display for ScriptStamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.inputs, self.text)
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: Metadata,
    #[serde(default)]
    data: Labels,
}

impl From<Wire> for ConfigMap {
    fn from(Wire { metadata, data }: Wire) -> Self {
        let table = |key: &str| data.get(key)?.parse::<Table>().ok();
        let files: Vec<_> = FILES.into_iter().filter_map(|key| Some((key, table(key)?))).collect();
        let text = |key: &str| data.get(key).map(|text| text.as_str().into());
        let is_tikvs =
            metadata.labels.get(label::COMPONENT).is_some_and(|name| name == Component::TiKv.name());
        Self {
            identity: (&metadata).into(),
            meaning: Meaning::of(files.iter().map(|(key, table)| (*key, table))),
            overlay: table(OVERLAY).map(Box::new),
            underlay: text(UNDERLAY),
            tikv_file: is_tikvs.then(|| text(CONFIG_FILE)).flatten(),
            script: data.get(STARTUP_SCRIPT).map(Digest::of_bytes),
            stamp: metadata
                .annotations
                .get(ScriptStamp::ANNOTATION)
                .and_then(|stamp| ScriptStamp::parse(stamp)),
        }
    }
}

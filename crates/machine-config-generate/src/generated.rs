//! Keeps a generated MachineConfig as its generator wants it.
//!
//! One that upstream generated is *adopted*: it stays as it is until our output for it changes. Ours differs in form,
//! so writing it at once would have a takeover reboot every node.

use std::{collections::BTreeMap, sync::Arc};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use windlass_api::machine_config::{MachineConfig, MachineConfigSpec, ROLE_LABEL};
use windlass_ignition::Resolved;
use windlass_machine_config_protocol::annotation::{GENERATED_BY, OWN_BUILD};
use windlass_runtime::{Forecast, Labels, Object, ObjectRef, Patch, Plan, Sketch, View, Write};

/// The digest of our output at the time of the adoption.
const ADOPTED: &str = "windlass.dev/adopted";

/// By name.
pub type Configs = BTreeMap<String, Arc<Object<Generated>>>;

pub fn is_rendered(name: &str) -> bool {
    name.starts_with("rendered-")
}

/// Any MachineConfig, with a digest in place of its contents.
#[derive(PartialEq, Deserialize)]
#[serde(from = "Raw")]
pub struct Generated {
    role: Option<String>,
    build: Option<String>,
    adopted: Option<String>,
    owner_uid: Option<String>,
    /// `None` if no node could apply it.
    digest: Option<String>,
    /// The keys of its spec, which a patch has to name in order to remove them.
    outline: Value,
}

#[derive(Deserialize)]
struct Raw {
    metadata: Metadata,
    spec: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<OwnerReference>,
}

impl View for Generated {
    type Of = MachineConfig;
}

impl From<Raw> for Generated {
    fn from(Raw { mut metadata, spec }: Raw) -> Self {
        let spec = if is_rendered(&metadata.name) { "" } else { spec.as_deref().map_or("{}", RawValue::get) };
        let spec: Value = serde_json::from_str(spec).unwrap_or_default();
        Self {
            role: metadata.labels.remove(ROLE_LABEL),
            build: metadata.annotations.remove(GENERATED_BY),
            adopted: metadata.annotations.remove(ADOPTED),
            owner_uid: metadata
                .owner_references
                .into_iter()
                .find(|it| it.controller == Some(true))
                .map(|it| it.uid),
            digest: MachineConfigSpec::deserialize(&spec).ok().and_then(|spec| digest(&spec).ok()),
            outline: outline(&spec),
        }
    }
}

fn digest(spec: &MachineConfigSpec) -> Result<String, windlass_ignition::Error> {
    Ok(Resolved::from_spec(spec)?.digest())
}

fn outline(value: &Value) -> Value {
    match value.as_object() {
        Some(fields) => fields.iter().map(|(key, child)| (key.clone(), outline(child))).collect(),
        None => json!([null]),
    }
}

impl Generated {
    pub fn is_owned_by(&self, owner: &ObjectRef) -> bool {
        self.owner_uid.as_deref() == Some(&owner.uid)
    }

    pub fn awaits_adoption(&self) -> bool {
        self.is_upstreams() && self.adopted.is_none()
    }

    pub fn is_upstreams(&self) -> bool {
        self.build.as_ref().is_some_and(|build| !build.starts_with("windlass-"))
    }
}

pub struct Wanted {
    pub name: String,
    pub role: String,
    pub spec: MachineConfigSpec,
}

impl Wanted {
    /// The write that it takes, if any. `may_adopt` says that upstream has seen the inputs as they are.
    pub fn ensure(
        &self,
        owner: &ObjectRef,
        configs: &Configs,
        may_adopt: bool,
    ) -> Result<Option<Write>, String> {
        let Self { name, role, spec } = self;
        let wanted =
            digest(spec).map_err(|error| format!("MachineConfig {name} would be invalid: {error}"))?;
        let Some(config) = configs.get(name) else {
            let mut config = MachineConfig::new(name, spec.clone());
            config.metadata.labels = Some([(ROLE_LABEL.into(), role.clone())].into());
            config.metadata.annotations = Some([(GENERATED_BY.into(), OWN_BUILD.into())].into());
            config.metadata.owner_references = Some(vec![owner.as_owner()]);
            return Ok(Some(Write::create(&config)));
        };
        let patch = Patch::new(config).if_unchanged();
        let is_right = config.digest.as_ref() == Some(&wanted) && config.role.as_ref() == Some(role);
        // The chart gives each initial pool an empty base config, which a template may take the name of.
        let is_users = config.build.is_none()
            && !config.is_owned_by(owner)
            && config.digest != digest(&Default::default()).ok();
        match &config.adopted {
            _ if is_users => {
                Err(format!("MachineConfig {name} exists and was not generated; rename or delete it"))
            }
            None if config.is_upstreams() && may_adopt => Ok(Some(patch.annotate(ADOPTED, wanted).into())),
            Some(adopted) if config.is_upstreams() && *adopted == wanted => Ok(None),
            _ if is_right && config.is_owned_by(owner) && !config.is_upstreams() => Ok(None),
            _ => {
                let patch = patch.change(&["spec"], &config.outline, spec).label(ROLE_LABEL, Some(role));
                let patch = patch.set(&["metadata", "ownerReferences"], [owner.as_owner()]);
                Ok(Some(patch.annotate(GENERATED_BY, OWN_BUILD).remove_annotation(ADOPTED).into()))
            }
        }
    }
}

/// A pass, and what it leaves out of what was asked for.
#[derive(Default)]
pub struct Outcome {
    pub plan: Plan,
    pub warnings: Vec<String>,
}

impl Outcome {
    /// The configs go into the sketch, where the render controller's forecast finds them.
    pub async fn foresee(self, subject: &ObjectRef, sketch: &Sketch) -> anyhow::Result<Forecast> {
        for write in self.plan.writes() {
            sketch.carry_out(write).await?;
        }
        Ok(Forecast { warnings: self.warnings, ..Forecast::of(&self.plan, subject) })
    }
}

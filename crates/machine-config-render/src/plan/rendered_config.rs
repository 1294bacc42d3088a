//! Creating a rendered MachineConfig, and putting it back when it has been changed.

use serde_json::{Value, json};
use windlass_api::machine_config::{MachineConfig, MachineConfigSpec};
use windlass_machine_config_protocol::EMPTY_CONFIG;
use windlass_machine_config_protocol::annotation::{GENERATED_BY, OWN_BUILD};
use windlass_runtime::{Event, Patch, Plan, Write};

use super::{Observed, Target};
use crate::views::UNUSED_SINCE;

const OS_IMAGE_OVERRIDDEN: &str = "machineconfiguration.openshift.io/os-image-url-overridden";

/// Makes the config of the target's name mean what the target does, and belong to the pool.
pub fn ensure(plan: &mut Plan, observed: &Observed, Target { name, rendered }: &Target) {
    let owner = observed.pool.id.as_owner();
    let restored =
        |how| Event::warning("RenderedConfigRestored", format!("{name} was {how} and has been put back"));
    let Some(config) = observed.rendered.get(name) else {
        let mut config = new_config(name, rendered.spec.clone());
        config.metadata.owner_references = Some(vec![owner]);
        plan.write(Write::create(&config));
        if observed.pool.target() == Some(name) {
            plan.event(restored("deleted"));
        }
        return;
    };

    let mut patch = Patch::new(config).if_unchanged();
    let edited = config.decode().as_ref() != Some(&rendered.spec)
        && config.digest().as_ref() != Some(&rendered.digest);
    if edited {
        patch = patch.set(&["spec"], restoring_patch(config.spec_json(), &json!(rendered.spec)));
    }
    if config.owner().is_none_or(|present| present.uid != owner.uid) {
        patch = patch.set(&["metadata", "ownerReferences"], [owner]);
    }
    if config.is_marked_unused() {
        patch = patch.remove_annotation(UNUSED_SINCE);
    }
    if !patch.is_empty() {
        plan.write(patch);
    }
    if edited {
        plan.event(restored("edited"));
    }
}

/// The config that a newly enrolled node says it has. It belongs to no pool and is never pruned.
pub fn create_empty() -> Write {
    let config = Some(windlass_ignition::Config::default().to_json());
    Write::create(&new_config(EMPTY_CONFIG, MachineConfigSpec { config, ..Default::default() }))
}

fn new_config(name: &str, spec: MachineConfigSpec) -> MachineConfig {
    let mut config = MachineConfig::new(name, spec);
    let annotations = config.metadata.annotations.get_or_insert_default();
    annotations.insert(GENERATED_BY.into(), OWN_BUILD.into());
    if !config.spec.os_image_url.is_empty() {
        annotations.insert(OS_IMAGE_OVERRIDDEN.into(), "true".into());
    }
    config
}

/// The merge patch that turns `present` into `wanted`: all of `wanted`, and a null for each other key.
///
/// `present` is read only as deep as `wanted` has objects, so no nesting in an edit can defeat this.
fn restoring_patch(present: &str, wanted: &Value) -> Value {
    type Fields<'a> = std::collections::BTreeMap<String, &'a serde_json::value::RawValue>;
    let mut patch = wanted.clone();
    if let (Some(patch), Ok(fields)) = (patch.as_object_mut(), serde_json::from_str::<Fields>(present)) {
        for (key, value) in fields {
            let change = wanted.get(&key).map_or(Value::Null, |wanted| restoring_patch(value.get(), wanted));
            patch.insert(key, change);
        }
    }
    patch
}

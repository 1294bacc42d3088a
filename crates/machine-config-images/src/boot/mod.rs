//! Keeps the image that new machines boot from current, on AWS and GCP. Nothing is touched that has not opted in.

pub mod cluster_api;
pub mod machine_sets;
pub mod stream;
mod stub;

use std::collections::HashMap;

use parking_lot::Mutex;
use windlass_machine_config_protocol::{Gates, gate, upstream::NamespaceFlags};
use windlass_runtime::{
    ApiError, Cache, ConfigData, Key, ObjectRef, OnDemand, Plan, Queue, Runtime, View, Write,
};

use self::stream::Stream;

/// On what we have given an image from the stream: that image.
pub const BOOT_IMAGE: &str = "windlass.dev/boot-image";
/// Having to write the same image once more than this means that someone puts the old one back.
const MOST_REPEATS: u32 = 3;

#[derive(Clone)]
pub struct Settings {
    pub namespaces: NamespaceFlags,
    pub release: Option<String>,
    pub gates: Gates,
}

/// What both controllers read, and remember of their writes.
struct Source {
    settings: Settings,
    config_map: OnDemand<ConfigData>,
    planned: Mutex<HashMap<Key, String>>,
    written: Mutex<Writes>,
}

/// For each object, the image that we last wrote to it and how often in a row.
#[derive(Clone, Default)]
pub struct Writes(pub HashMap<Key, (String, u32)>);

impl Writes {
    pub fn check(&self, object: &Key, image: &str) -> Result<(), String> {
        match self.0.get(object) {
            Some((last, MOST_REPEATS..)) if last == image => Err(format!(
                "another writer has undone {image} {MOST_REPEATS} times; settle that, and restart the controller"
            )),
            _ => Ok(()),
        }
    }
}

impl Source {
    fn new<S: View>(runtime: &Runtime, settings: &Settings, subjects: &Cache<S>, queue: &Queue) -> Self {
        settings.gates.wake_all(subjects, queue);
        let config_map = OnDemand::new(runtime.reader(), subjects, queue);
        Self { settings: settings.clone(), config_map, planned: Mutex::default(), written: Mutex::default() }
    }

    /// The inner error says why there is no stream to go by.
    async fn stream(&self) -> Result<Result<Stream, String>, ApiError> {
        let Settings { namespaces, release, gates } = &self.settings;
        let key = Key::namespaced(&namespaces.operator_namespace, "coreos-bootimages");
        let serves_aws = gates.enabled(gate::MANAGED_BOOT_IMAGES_AWS)?;
        let stream = match self.config_map.get(&key).await? {
            Some(map) => Stream::read(&map, release.as_deref(), serves_aws),
            None => Err("it does not exist".into()),
        };
        Ok(stream.map_err(|cause| format!("ConfigMap {key}: {cause}")))
    }

    fn planned(&self, plan: &Plan) {
        for write in plan.writes() {
            if let Write::Patch(patch) = write
                && let Some(image) = patch.body["metadata"]["annotations"][BOOT_IMAGE].as_str()
            {
                self.planned.lock().insert(patch.target.key.clone(), image.into());
            }
        }
    }

    fn wrote(&self, target: &ObjectRef) {
        let is_machines = target.kind.name() == "MachineSet" || target.kind.name() == "MachineDeployment";
        let Some(image) = is_machines.then(|| self.planned.lock().remove(&target.key)).flatten() else {
            return;
        };
        let written = &mut self.written.lock().0;
        let times =
            written.get(&target.key).filter(|(last, _)| *last == image).map_or(0, |(_, times)| *times);
        written.insert(target.key.clone(), (image, times + 1));
    }
}

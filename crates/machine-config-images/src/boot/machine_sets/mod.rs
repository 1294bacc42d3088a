//! The Machine API's MachineSets that the MachineConfiguration opts in. A new image replaces no machine.

pub mod plan;

use std::{collections::BTreeMap, convert::Infallible, sync::Arc};

use serde::Deserialize;
use serde_json::Value;
use windlass_api::openshift_operator::{MachineConfiguration, MachineConfigurationStatus, ManagedBootImages};
use windlass_machine_config_protocol::{
    gate,
    openshift::{self, CLUSTER},
};
use windlass_runtime::{
    ApiError, Cache, Controller, Forecast, Key, Labels, Object, ObjectRef, Plan, Reader, Runtime, Sketch,
    Timestamp, View,
};

use self::plan::Observed;
use super::{Settings, Source};

pub const NAME: &str = "boot-images";

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Configuration {
    spec: ConfigurationSpec,
    status: MachineConfigurationStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigurationSpec {
    managed_boot_images: Option<ManagedBootImages>,
}

impl View for Configuration {
    type Of = MachineConfiguration;
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct MachineSet {
    metadata: Metadata,
    spec: Spec,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: Labels,
    annotations: Labels,
    owner_references: Vec<Value>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Spec {
    template: Value,
}

impl View for MachineSet {
    type Of = openshift::MachineSet;
}

impl MachineSet {
    fn provider(&self) -> &Value {
        &self.spec.template["spec"]["providerSpec"]["value"]
    }

    fn user_data(&self) -> Option<&str> {
        self.provider()["userDataSecret"]["name"].as_str()
    }
}

pub fn start(runtime: &Runtime, settings: &Settings) {
    if !runtime.runs(NAME) {
        return;
    }
    let configuration = runtime.watch::<Configuration>().named(CLUSTER).start();
    let sets = runtime.watch().in_namespace(&settings.namespaces.machine_api_namespace).optional().start();
    runtime.run_with(&configuration, |queue| {
        sets.wake_all(&configuration, &queue);
        MachineSets {
            source: Source::new(runtime, settings, &configuration, &queue),
            sets,
            reader: runtime.reader(),
        }
    });
}

struct MachineSets {
    source: Source,
    sets: Cache<MachineSet>,
    reader: Reader,
}

impl Controller for MachineSets {
    const NAME: &'static str = NAME;
    type Subject = Configuration;
    type Observed = Option<Observed>;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, configuration: Arc<Object<Configuration>>) -> Result<Option<Observed>, ApiError> {
        let Settings { gates, namespaces, .. } = &self.source.settings;
        if !gates.enabled(gate::MANAGED_BOOT_IMAGES)? {
            return Ok(None);
        }
        let sets =
            if configuration.spec.managed_boot_images.is_some() { self.sets.whole()? } else { Vec::new() };
        let stream = if sets.is_empty() { Err(String::new()) } else { self.source.stream().await? };
        let mut observed = Observed {
            configuration,
            sets,
            stream,
            user_data: BTreeMap::new(),
            written: self.source.written.lock().clone(),
        };
        for name in plan::user_data_needed(&observed) {
            let secret = self.reader.get(Key::namespaced(&namespaces.machine_api_namespace, &name)).await?;
            observed.user_data.extend(secret.map(|secret| (name, secret)));
        }
        Ok(Some(observed))
    }

    fn plan(&self, observed: &Option<Observed>, now: Timestamp) -> Plan {
        observed.as_ref().map(|observed| plan::plan(observed, now)).unwrap_or_default()
    }

    async fn forecast(
        &self,
        configuration: Arc<Object<Configuration>>,
        _: &Sketch,
    ) -> anyhow::Result<Forecast> {
        if configuration.spec.managed_boot_images.is_none() {
            return Ok(Forecast::default());
        }
        let plan = self.plan(&self.observe(configuration.clone()).await?, Timestamp::now());
        let warnings =
            plan.events().filter(|event| event.warning).map(|event| event.message.clone()).collect();
        Ok(Forecast { warnings, ..Forecast::of(&plan, &configuration.id) })
    }

    fn planned(&self, _: &Option<Observed>, plan: &Plan) {
        self.source.planned(plan);
    }

    fn wrote(&self, _: &Key, _: &str, target: &ObjectRef) {
        self.source.wrote(target);
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

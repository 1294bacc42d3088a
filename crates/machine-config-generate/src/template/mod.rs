//! The ControllerConfig, as each role's base configs.

mod built_in;
pub mod plan;
mod platform;
mod tree;
mod values;

use std::{convert::Infallible, sync::Arc};

use k8s_openapi::api::core::v1 as core;
use serde::Deserialize;
use serde_json::Value;
use windlass_api::machine_config::{ControllerConfig, ControllerConfigStatus};
use windlass_runtime::{
    ApiError, Controller, Forecast, Key, Object, ObjectRef, OnDemand, Plan, Runtime, Secret, Sketch,
    Timestamp, View,
};

use self::plan::Observed;
pub use self::tree::Tree;
use crate::{cluster::Cluster, files::Files};

pub const NAME: &str = "template";
const SINGLETON: &str = "machine-config-controller";

#[derive(PartialEq, Deserialize)]
pub struct Settings {
    metadata: Metadata,
    /// Whole, since a template may use any field, also of a newer CRD.
    #[serde(default)]
    spec: Value,
    #[serde(default)]
    status: ControllerConfigStatus,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    generation: i64,
    deletion_timestamp: Option<String>,
}

impl View for Settings {
    type Of = ControllerConfig;
}

pub fn alone(settings: &Object<Settings>) -> Result<Files, String> {
    let mut files = built_in::files(&settings.spec)?;
    files
        .warnings
        .extend((settings.name() != SINGLETON).then(|| format!("metadata.name: only {SINGLETON} is read")));
    Ok(files)
}

pub fn start(runtime: &Runtime, cluster: &Cluster, tree: Option<Tree>) {
    if !runtime.runs(NAME) {
        return;
    }
    let settings = runtime.watch::<Settings>().named(SINGLETON).confirmed_on_takeover().start();
    let queue = runtime.run_with(&settings, |queue| Templates {
        tree,
        cluster: cluster.clone(),
        pull_secret: OnDemand::new(runtime.reader(), &settings, &queue),
    });
    cluster.wake_on_change(&settings, &queue);
}

struct Templates {
    tree: Option<Tree>,
    cluster: Cluster,
    pull_secret: OnDemand<Secret>,
}

impl Controller for Templates {
    const NAME: &'static str = NAME;
    type Subject = Settings;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, subject: Arc<Object<Settings>>) -> Result<Observed, ApiError> {
        self.cluster.activity.record("Sync Controller Config", subject.name());
        let [namespace, name] = ["namespace", "name"].map(|field| subject.spec["pullSecret"][field].as_str());
        let mut pull_secret = None;
        if let Some(name) = name.filter(|name| self.tree.is_some() && !name.is_empty()) {
            let key = Key::namespaced(namespace.unwrap_or("default"), name);
            let found = self.pull_secret.get(&key).await?;
            pull_secret = Some((ObjectRef::named::<core::Secret>(key), found));
        }
        let cluster = &self.cluster;
        Ok(Observed {
            subject,
            pools: cluster.pools.all(),
            configs: cluster.configs(),
            pull_secret,
            cluster_tls: cluster.tls_profile()?,
        })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan::plan(observed, self.tree.as_ref(), now).plan
    }

    async fn forecast(&self, subject: Arc<Object<Settings>>, sketch: &Sketch) -> anyhow::Result<Forecast> {
        let observed = self.observe(subject.clone()).await?;
        if self.tree.is_none() && observed.has_configs_from_templates() {
            let flag = "--controller-arg machine-config-generate=--templates=FOLDER";
            return Ok(Forecast::unknown(format!(
                "its configs are from a folder of templates; name that with {flag}"
            )));
        }
        plan::plan(&observed, self.tree.as_ref(), Timestamp::now()).foresee(&subject.id, sketch).await
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}

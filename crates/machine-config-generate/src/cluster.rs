//! The caches that the generators share.

use std::sync::Arc;

use serde::Deserialize;
use windlass_api::openshift_config::TlsSecurityProfile;
use windlass_machine_config_protocol::{
    openshift::{APIServer, CLUSTER},
    upstream::Activity,
};
use windlass_runtime::{ApiError, Cache, Object, Queue, Reader, Runtime, View};

use crate::{
    generated::{Configs, Generated, is_rendered},
    pool::{ContainerRuntime, Pool},
};

#[derive(Clone)]
pub struct Cluster {
    pub pools: Cache<Pool>,
    configs: Cache<Generated>,
    pub default_runtime: ContainerRuntime,
    api_server: Cache<ApiServer>,
    pub reader: Reader,
    pub activity: Activity,
}

impl Cluster {
    pub fn start(runtime: &Runtime, default_runtime: ContainerRuntime) -> Self {
        // Names are given out by what exists, which no precondition guards.
        let configs = runtime.watch().confirmed_on_takeover().start();
        Self {
            pools: runtime.watch().start(),
            configs,
            default_runtime,
            api_server: runtime.watch().named(CLUSTER).optional().start(),
            reader: runtime.reader(),
            activity: Activity::new(runtime, "template"),
        }
    }

    pub fn configs(&self) -> Configs {
        let inputs = self.configs.all().into_iter().filter(|it| !is_rendered(it.name()));
        inputs.map(|config| (config.name().to_owned(), config)).collect()
    }

    pub fn wake_on_change<S: View>(&self, subjects: &Cache<S>, queue: &Queue) {
        self.pools.wake_all(subjects, queue);
        self.api_server.wake_all(subjects, queue);
        let (subjects, queue) = (subjects.clone(), queue.clone());
        self.configs.on_change(move |change| {
            if !is_rendered(&change.key.name) {
                subjects.enqueue_all(&queue);
            }
        });
    }

    /// That of OpenShift's APIServer, where there is one.
    pub fn tls_profile(&self) -> Result<Option<TlsSecurityProfile>, ApiError> {
        Ok(self.singleton(&self.api_server)?.and_then(|it| it.spec.tls_security_profile.clone()))
    }

    /// The one object of a kind that a cluster may lack. A preview does without what its user may not read.
    pub fn singleton<V: View>(&self, cache: &Cache<V>) -> Result<Option<Arc<Object<V>>>, ApiError> {
        Ok(if self.reader.is_preview() { cache.all() } else { cache.whole()? }.pop())
    }
}

#[derive(PartialEq, Deserialize)]
struct ApiServer {
    spec: ApiServerSpec,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ApiServerSpec {
    tls_security_profile: Option<TlsSecurityProfile>,
}

impl View for ApiServer {
    type Of = APIServer;
}

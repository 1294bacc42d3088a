//! Workloads of any other kind, read through their `scale` subresource.

use std::collections::HashMap;

use k8s_openapi::{
    api::autoscaling::v1::Scale,
    apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList},
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use windlass_runtime::{Reader, Selector, is_dns_subdomain};

use super::{Reference, Workload};

#[derive(Default)]
pub struct Scales {
    /// By group and kind.
    discovered: Mutex<HashMap<(String, String), Endpoint>>,
}

#[derive(Clone)]
struct Endpoint {
    root: String,
    plural: String,
}

impl Scales {
    pub async fn read(
        &self,
        reader: &Reader,
        namespace: &str,
        wanted: Reference<'_>,
    ) -> Result<Option<Workload>, String> {
        // What a user typed becomes part of a path.
        if !wanted.api_version.splitn(2, '/').chain([wanted.name]).all(is_dns_subdomain) {
            return Err("its apiVersion or name is malformed".into());
        }
        let kind = (wanted.group().to_owned(), wanted.kind.to_owned());
        // It is put back once it has worked, so a version that is no longer served is forgotten.
        let known = self.discovered.lock().remove(&kind);
        if let Some(endpoint) = known
            && let Some(workload) = endpoint.read(reader, namespace, wanted.name).await?
        {
            self.discovered.lock().insert(kind, endpoint);
            return Ok(Some(workload));
        }
        let endpoint = discover(reader, wanted).await?;
        self.discovered.lock().insert(kind, endpoint.clone());
        endpoint.read(reader, namespace, wanted.name).await
    }
}

impl Endpoint {
    async fn read(&self, reader: &Reader, namespace: &str, name: &str) -> Result<Option<Workload>, String> {
        let path = format!("{}/namespaces/{namespace}/{}/{name}/scale", self.root, self.plural);
        Ok(get(reader, &path).await?.map(|scale: Scale| {
            let selector = scale.status.and_then(|status| status.selector?.parse::<Selector>().ok());
            Workload {
                uid: scale.metadata.uid.unwrap_or_default().as_str().into(),
                replicas: scale.spec.and_then(|spec| spec.replicas).unwrap_or(0),
                terminating: false,
                owner: None,
                selector: selector.filter(|selector| !selector.selects_all()),
            }
        }))
    }
}

/// Tries the version that was named, then the others of its group.
async fn discover(reader: &Reader, wanted: Reference<'_>) -> Result<Endpoint, String> {
    let mut roots = vec!["/api/v1".to_owned()];
    if !wanted.group().is_empty() {
        let group = get::<APIGroup>(reader, &format!("/apis/{}", wanted.group())).await?;
        let mut versions = group.map(|group| group.versions).unwrap_or_default();
        versions.sort_by_key(|version| version.group_version != wanted.api_version);
        roots = versions.iter().map(|version| format!("/apis/{}", version.group_version)).collect();
    }
    for root in roots {
        let resources = get::<APIResourceList>(reader, &root).await?.unwrap_or_default().resources;
        let Some(found) = resources.iter().find(|it| it.kind == wanted.kind && !it.name.contains('/')) else {
            continue;
        };
        let scale = format!("{}/scale", found.name);
        return match resources.iter().any(|it| it.name == scale) {
            true => Ok(Endpoint { root, plural: found.name.clone() }),
            false => Err("its kind has no scale subresource".into()),
        };
    }
    Err("the cluster has no such kind".into())
}

async fn get<T: DeserializeOwned>(reader: &Reader, path: &str) -> Result<Option<T>, String> {
    reader.get_path(path).await.map_err(|error| error.to_string())
}

//! Workloads of any other kind, read through their `scale` subresource if they have one.

use std::collections::HashMap;

use k8s_openapi::{
    api::autoscaling::v1::Scale,
    apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList},
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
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
    has_scale: bool,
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
        let path = format!("{}/namespaces/{namespace}/{}/{name}", self.root, self.plural);
        if !self.has_scale {
            return get(reader, &path).await?.map(without_scale).transpose();
        }
        Ok(get(reader, &format!("{path}/scale")).await?.map(|scale: Scale| {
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

/// A DaemonSet should have a pod for each of its nodes. Of any other, we can only tell that it is going.
fn without_scale(object: Value) -> Result<Workload, String> {
    let terminating = object["metadata"]["deletionTimestamp"].is_string();
    let nodes = object["status"]["desiredNumberScheduled"].as_i64().and_then(|count| count.try_into().ok());
    Ok(Workload {
        uid: object["metadata"]["uid"].as_str().unwrap_or_default().into(),
        replicas: nodes.or(terminating.then_some(0)).ok_or("its kind has no scale subresource")?,
        terminating,
        owner: None,
        selector: None,
    })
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
        return Ok(Endpoint {
            root,
            plural: found.name.clone(),
            has_scale: resources.iter().any(|it| it.name == scale),
        });
    }
    Err("the cluster has no such kind".into())
}

async fn get<T: DeserializeOwned>(reader: &Reader, path: &str) -> Result<Option<T>, String> {
    reader.get_path(path).await.map_err(|error| error.to_string())
}

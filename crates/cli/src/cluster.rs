//! The cluster that the kubeconfig names, and the kinds that it serves.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, anyhow, ensure};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIResource, APIResourceList};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::Value;
use tokio::sync::Mutex;
use windlass_runtime::{
    ApiError, Key, Kind, Object, ObjectRef, Preview, Reader, Selector, View, Watch, is_dns_label,
    is_dns_subdomain,
};

use crate::json::Whole;

const FIRST_ANSWER: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct Connection {
    /// The namespace
    #[arg(short, long, global = true, value_name = "NAME")]
    namespace: Option<String>,
    /// The kubeconfig's context
    #[arg(long, global = true, value_name = "NAME")]
    context: Option<String>,
    /// By default $KUBECONFIG, or ~/.kube/config
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Act as this user
    #[arg(long = "as", global = true, value_name = "USER")]
    impersonate: Option<String>,
}

pub struct Cluster {
    pub preview: Preview,
    /// `--namespace`.
    pub chosen_namespace: Option<String>,
    /// That, or else the context's.
    pub namespace: String,
    discovered: Mutex<HashMap<String, Arc<[APIResource]>>>,
}

impl Connection {
    async fn config(&self) -> anyhow::Result<kube::Config> {
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let mut config = match &self.kubeconfig {
            Some(path) => {
                kube::Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
            }
            None => match kube::Config::from_kubeconfig(&options).await {
                Err(error) if self.context.is_none() => kube::Config::incluster().map_err(|_| error)?,
                config => config?,
            },
        };
        config.auth_info.impersonate = self.impersonate.clone().or(config.auth_info.impersonate);
        Ok(config)
    }
}

impl Cluster {
    pub async fn connect(connection: &Connection) -> anyhow::Result<Self> {
        let chosen_namespace = connection.namespace.clone().filter(|name| !name.is_empty());
        ensure!(
            chosen_namespace.as_deref().is_none_or(is_dns_label),
            "--namespace: that is no name of a namespace"
        );
        // kube's errors repeat their causes.
        let config =
            connection.config().await.map_err(|error| anyhow!("cannot use the kubeconfig: {error}"))?;
        let server = config.cluster_url.authority().and_then(|it| it.as_str().rsplit('@').next());
        let server = server.unwrap_or_default().to_owned();
        let namespace = chosen_namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
        let preview =
            Preview::connect(config).map_err(|error| anyhow!("cannot use the kubeconfig: {error}"))?;
        let cluster = Self { preview, chosen_namespace, namespace, discovered: Mutex::default() };
        cluster.answers().await.with_context(|| format!("cannot reach the cluster at {server}"))?;
        Ok(cluster)
    }

    pub async fn answers(&self) -> anyhow::Result<()> {
        match tokio::time::timeout(FIRST_ANSWER, self.live().get_path::<Value>("/api")).await {
            Ok(Ok(Some(_))) => Ok(()),
            Ok(Ok(None)) => Err(anyhow!("it is no Kubernetes API server")),
            Ok(Err(ApiError::NoAnswer(cause))) => Err(anyhow!(cause)),
            Ok(Err(ApiError::Status { code: 401, .. })) => {
                Err(anyhow!("it does not accept your credentials"))
            }
            Ok(Err(error)) => Err(error.into()),
            Err(_) => Err(anyhow!("no answer in {FIRST_ANSWER:?}")),
        }
    }

    /// A slip in `--namespace` must not read as an all-clear. Not being allowed to look is no obstacle.
    pub async fn require_chosen_namespace(&self) -> anyhow::Result<()> {
        let Some(name) = self.chosen_namespace.as_deref() else { return Ok(()) };
        let found = self.get(&ObjectRef::named::<k8s_openapi::api::core::v1::Namespace>(name.into())).await;
        ensure!(!matches!(found, Ok(None)), "there is no namespace {name}");
        Ok(())
    }

    pub fn live(&self) -> &Reader {
        self.preview.live()
    }

    /// Those of one version of an API group, without subresources. None if it is not served.
    pub async fn resources(&self, api_version: &str) -> anyhow::Result<Arc<[APIResource]>> {
        let parts = Vec::from_iter(api_version.split('/'));
        ensure!(
            parts.len() <= 2 && parts.iter().all(|it| is_dns_subdomain(it)),
            "{api_version:?} is no apiVersion"
        );
        if let Some(known) = self.discovered.lock().await.get(api_version) {
            return Ok(known.clone());
        }
        let path = format!("/{}/{api_version}", if parts.len() == 1 { "api" } else { "apis" });
        let found = self.live().get_path::<APIResourceList>(&path).await;
        let found = found.with_context(|| format!("cannot ask which kinds {api_version} has"))?;
        let resources = found.into_iter().flat_map(|list| list.resources).filter(|it| !it.name.contains('/'));
        Ok(self.discovered.lock().await.entry(api_version.into()).or_insert(resources.collect()).clone())
    }

    pub async fn find_kind(&self, api_version: &str, name: &str) -> anyhow::Result<Option<Kind>> {
        let resources = self.resources(api_version).await?;
        Ok(resources.iter().find(|it| it.kind == name).map(|resource| kind_of(api_version, resource)))
    }

    pub async fn serves(&self, kind: &Kind) -> anyhow::Result<bool> {
        Ok(self.find_kind(kind.api_version(), kind.name()).await?.is_some())
    }

    pub async fn get(&self, id: &ObjectRef) -> anyhow::Result<Option<Value>> {
        self.live().get_whole(id).await.with_context(|| format!("cannot read {id}"))
    }

    /// In `namespace`, or else in all.
    pub fn watch<V: View>(&self, kind: &Kind, namespace: Option<&str>) -> Watch<V> {
        let watch = self.live().watch().of_kind(kind.clone());
        match namespace.filter(|_| kind.is_namespaced()) {
            Some(namespace) => watch.in_namespace(namespace),
            None => watch,
        }
    }

    /// The pods that a workload or a budget selects, and that have not ended well.
    pub async fn pods_of(&self, id: &ObjectRef, owner: &Value) -> anyhow::Result<Vec<Arc<Object<Whole>>>> {
        let selector = serde_json::from_value::<Option<_>>(owner["spec"]["selector"].clone());
        let Some(selector) = selector.ok().flatten().and_then(|it| Selector::try_from(&it).ok()) else {
            return Ok(Vec::new());
        };
        let pods =
            self.watch::<Whole>(&Kind::of::<k8s_openapi::api::core::v1::Pod>(), id.key.namespace.as_deref());
        let mut pods =
            pods.labels(&selector).list().await.with_context(|| format!("cannot list the pods of {id}"))?;
        pods.retain(|pod| pod.0["status"]["phase"] != "Succeeded");
        Ok(pods)
    }
}

pub fn kind_of(api_version: &str, resource: &APIResource) -> Kind {
    Kind::new(api_version, &resource.kind, &resource.name, resource.namespaced)
}

/// Both names go into a URL, and may have been typed anywhere.
pub fn locate(kind: Kind, namespace: &str, name: &str) -> anyhow::Result<ObjectRef> {
    let is_name = !name.is_empty() && !name.starts_with('.') && name.chars().all(|it| it.is_ascii_graphic());
    ensure!(
        is_name && !name.contains(['/', '?', '#', '%', '"', '<', '>', '`']),
        "{name:?} cannot be an object's name"
    );
    ensure!(!kind.is_namespaced() || is_dns_label(namespace), "{namespace:?} cannot be a namespace's name");
    let key = if kind.is_namespaced() { Key::namespaced(namespace, name) } else { name.into() };
    Ok(ObjectRef { kind, key, uid: "".into() })
}

pub fn is_denied(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(ApiError::Status { code: 403, .. }))
}

/// In one line, and without the server's repetition of what was asked.
pub fn explain(error: &anyhow::Error) -> String {
    let causes = Vec::from_iter(error.chain().map(ToString::to_string));
    let denied =
        |cause: &str| Some(cause.split_once(" is forbidden: User ")?.1.split_once(" cannot ")?.0.to_owned());
    let short = |cause: &String| {
        denied(cause).map_or_else(|| cause.clone(), |user| format!("not allowed for {user}"))
    };
    Vec::from_iter(causes.iter().map(short)).join(": ")
}

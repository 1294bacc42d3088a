//! Answers `/new` and `/verify`: reads the cluster afresh, looks for a PD, and has the decision made.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use futures::stream::{FuturesUnordered, StreamExt};
use k8s_openapi::api::core::v1::Secret;
use kube::api::GetParams;
use kube::{Api, Resource};
use parking_lot::Mutex;
use windlass_api::tidb::{DmCluster, TidbCluster};
use windlass_tidb_client::{Cause, Connector, Dm, Http, Identity, Member, Members, Pd};

use super::caller::{Caller, Home, decode_address};
use super::cluster::Cluster;
use super::founding::{Founding, Sighting};
use super::verify;

/// Callers wait three seconds for our answer.
const PD_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Discovery {
    home: Home,
    kubernetes: kube::Client,
    connector: Connector,
    founding: Mutex<Founding>,
}

type Reply = Result<String, (StatusCode, String)>;

impl Discovery {
    pub fn new(home: Home, kubernetes: kube::Client, connector: Connector) -> Self {
        Self { home, kubernetes, connector, founding: Mutex::default() }
    }

    pub fn routes(self) -> Router {
        let new =
            async |State(this): State<Arc<Self>>, Path(path): Path<String>| reply(this.admit(&path).await);
        let verify =
            async |State(this): State<Arc<Self>>, Path(path): Path<String>| reply(this.verify(&path).await);
        Router::new()
            .route("/new/{*address}", get(new))
            .route("/verify/{*address}", get(verify))
            .with_state(Arc::new(self))
    }

    async fn admit(&self, path: &str) -> anyhow::Result<String> {
        let caller = Caller::parse(path, &self.home)?;
        let asked = Instant::now();
        let cluster = self.read_cluster(caller.is_dm).await?;
        let sighting =
            look_for_pd(&self.http(&cluster, caller.is_dm).await?, &cluster, &self.home, caller.is_dm).await;
        // What was read for a caller that has long given up is too old to act on.
        anyhow::ensure!(asked.elapsed() < 5 * PD_TIMEOUT, "the API server was too slow");
        let answer = self.founding.lock().decide(&caller, &cluster, sighting, Instant::now());
        let answer = answer.with_context(|| format!("{} must wait", caller.pod))?.to_string();
        tracing::info!("{} starts with {answer}", caller.pod);
        Ok(answer)
    }

    async fn verify(&self, path: &str) -> anyhow::Result<String> {
        Ok(verify::pd_addresses(&decode_address(path)?, &self.read_cluster(false).await?, &self.home))
    }

    /// With no resource version, so that the API server's cache cannot hide a cluster ID.
    async fn read_cluster(&self, is_dm: bool) -> anyhow::Result<Cluster> {
        let Home { name, namespace } = &self.home;
        let (kind, path) = match is_dm {
            true => ("DMCluster", DmCluster::url_path(&(), Some(namespace))),
            false => ("TidbCluster", TidbCluster::url_path(&(), Some(namespace))),
        };
        let request = kube::core::Request::new(path).get(name, &GetParams::default())?;
        self.kubernetes
            .request(request)
            .await
            .map_err(plainly)
            .with_context(|| format!("cannot read {kind} {namespace}/{name}"))
    }

    async fn http(&self, cluster: &Cluster, is_dm: bool) -> anyhow::Result<Http> {
        if !cluster.has_tls() {
            return Ok(self.connector.plain().with_timeout(PD_TIMEOUT));
        }
        let name = format!("{}-{}-client-secret", self.home.name, if is_dm { "dm" } else { "cluster" });
        let context = || format!("cannot use Secret {name}");
        let secrets = Api::<Secret>::namespaced(self.kubernetes.clone(), &self.home.namespace);
        let mut data =
            secrets.get(&name).await.map_err(plainly).with_context(context)?.data.unwrap_or_default();
        let [ca, cert, key] =
            ["ca.crt", "tls.crt", "tls.key"].map(|key| data.remove(key).unwrap_or_default().0);
        Ok(self
            .connector
            .with_identity(&Identity { ca, cert, key })
            .with_context(context)?
            .with_timeout(PD_TIMEOUT))
    }
}

/// kube shows a refusal with a dump of its every field.
fn plainly(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow::Error::msg(status.message),
        other => other.into(),
    }
}

fn reply(outcome: anyhow::Result<String>) -> Reply {
    outcome.map_err(|error| {
        tracing::info!("{error:#}");
        (StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}"))
    })
}

/// Asks everywhere at once, so that a PD that hangs does not hide one that answers.
async fn look_for_pd(http: &Http, cluster: &Cluster, home: &Home, is_dm: bool) -> Sighting {
    let urls = if is_dm { cluster.master_urls(home) } else { cluster.pd_urls(home) };
    let mut answers: FuturesUnordered<_> = urls.into_iter().map(|url| members(http, url, is_dm)).collect();
    let mut sighting = Sighting::Nothing;
    while let Some(answer) = answers.next().await {
        match answer {
            Ok(found) if cluster.may_have_id(found.cluster_id) => return Sighting::Members(found.members),
            Ok(found) => sighting = Sighting::Foreign(found.cluster_id),
            Err(error) if is_absence(&error.cause) || sighting != Sighting::Nothing => {}
            Err(error) => sighting = Sighting::Unclear(error.to_string()),
        }
    }
    sighting
}

async fn members(http: &Http, url: String, is_dm: bool) -> windlass_tidb_client::Result<Members> {
    if !is_dm {
        return Pd::new(http, &url).members().await;
    }
    let masters = Dm::new(http, &url).members().await?.masters;
    let started = masters.into_iter().filter(|master| !master.name.is_empty());
    let members = started.map(|it| Member {
        name: it.name,
        id: it.id,
        client_urls: vec![it.client_url],
        peer_urls: Vec::new(),
    });
    Ok(Members { members: members.collect(), ..Members::default() })
}

fn is_absence(cause: &Cause) -> bool {
    match cause {
        Cause::Unreachable(_) => true,
        // This is how a proxy or a service mesh says that it found nobody. PD's own errors carry its name.
        Cause::Status { status: 502..=504, message } => !message.contains("PD:"),
        _ => false,
    }
}

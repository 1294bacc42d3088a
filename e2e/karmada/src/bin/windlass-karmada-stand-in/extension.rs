//! The servers behind APIServices. Each has one kind per API, and no objects.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::routing::get;
use axum::{Extension, Json, Router};
use http::StatusCode;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::flags::Flags;
use crate::serve::{self, Authenticated};
use crate::{Program, api};

/// A group and version, a plural and a kind.
type Served = (&'static str, &'static str, &'static str);

fn served(program: Program) -> &'static [Served] {
    match program {
        Program::AggregatedApiServer => &[("cluster.karmada.io/v1alpha1", "clusters", "Cluster")],
        Program::Search => &[("search.karmada.io/v1alpha1", "resourceregistries", "ResourceRegistry")],
        _ => &[
            ("metrics.k8s.io/v1beta1", "nodes", "NodeMetrics"),
            ("custom.metrics.k8s.io/v1beta1", "metrics", "MetricValue"),
            ("custom.metrics.k8s.io/v1beta2", "metrics", "MetricValue"),
        ],
    }
}

pub async fn run(program: Program, flags: &Flags) -> Result<()> {
    let front_proxy = front_proxy_authority(api::connect(flags.get("authentication-kubeconfig")?)?).await?;
    let delegate = api::connect(flags.get("authorization-kubeconfig")?)?;
    let etcd = (program != Program::MetricsAdapter).then(|| api::connect_to_etcd(flags)).transpose()?;
    let backends = Backends { delegate, etcd };
    backends.check().await?;

    let probes = match program {
        Program::Search => probes_after_reading_itself(backends.delegate.clone()),
        _ => serve::probes(),
    };
    let router = served(program).iter().fold(probes, |router, it| route(router, *it, &backends));
    let [certificate, key] = [flags.get("tls-cert-file")?, flags.get("tls-private-key-file")?].map(Path::new);
    serve::secure(&flags.secure_address("443")?, serve::tls(certificate, key, Some(&front_proxy))?, router)
        .await
}

/// The real search fails its probes until it has listed its own kind through the API server.
fn probes_after_reading_itself(client: Client) -> Router {
    let reading = tokio::spawn(async move {
        while api::get(&client, "/apis/search.karmada.io/v1alpha1/resourceregistries").await.is_err() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    });
    let reading = reading.abort_handle();
    serve::probes_answered_by(get(async move || match reading.is_finished() {
        true => StatusCode::OK,
        false => StatusCode::INTERNAL_SERVER_ERROR,
    }))
}

/// The real servers do not start without this either.
async fn front_proxy_authority(client: Client) -> Result<String> {
    let published = Api::<ConfigMap>::namespaced(client, "kube-system");
    let mut data = published.get("extension-apiserver-authentication").await?.data.unwrap_or_default();
    data.remove("requestheader-client-ca-file").context("the API server publishes no CA for its front proxy")
}

/// What a real server asks before it answers.
#[derive(Clone)]
struct Backends {
    delegate: Client,
    etcd: Option<Client>,
}

impl Backends {
    async fn check(&self) -> Result<()> {
        api::get(&self.delegate, "/apis/authorization.k8s.io/v1").await?;
        if let Some(etcd) = &self.etcd {
            api::get(etcd, "/version").await.context("etcd")?;
        }
        Ok(())
    }

    async fn answer(self, client: Authenticated, body: Value) -> Result<Json<Value>, (StatusCode, String)> {
        if !client.0 {
            return Err((StatusCode::UNAUTHORIZED, "no certificate of the front proxy".into()));
        }
        self.check().await.map_err(|error| (StatusCode::SERVICE_UNAVAILABLE, format!("{error:#}")))?;
        Ok(Json(body))
    }
}

fn route(router: Router, (api, plural, kind): Served, backends: &Backends) -> Router {
    let resource =
        json!({"name": plural, "singularName": "", "kind": kind, "namespaced": false, "verbs": ["list"]});
    let discovery =
        json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": api, "resources": [resource]});
    let list = json!({"apiVersion": api, "kind": format!("{kind}List"), "metadata": {}, "items": []});
    let answer = |body: Value| {
        let backends = backends.clone();
        get(|Extension(client)| backends.answer(client, body))
    };
    router
        .route(&format!("/apis/{api}"), answer(discovery))
        .route(&format!("/apis/{api}/{plural}"), answer(list))
}

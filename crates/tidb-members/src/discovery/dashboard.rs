//! Passes requests for PD's dashboard on to PD, so that a browser without a client certificate can reach it.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use windlass_tidb_client::Connector;

use super::caller::Home;
use super::listen::read_identity;

pub struct Dashboard {
    pd_url: String,
    connector: Connector,
    tls_dir: Option<PathBuf>,
}

impl Dashboard {
    pub fn new(home: &Home, connector: Connector, tls_dir: Option<PathBuf>) -> Self {
        let scheme = if tls_dir.is_some() { "https" } else { "http" };
        Self { pd_url: format!("{scheme}://{}-pd.{}:2379", home.name, home.namespace), connector, tls_dir }
    }

    pub fn routes(self) -> Router {
        Router::new().fallback(answer).with_state(Arc::new(self))
    }

    async fn forward(&self, mut request: Request) -> anyhow::Result<Response> {
        let http = match &self.tls_dir {
            Some(folder) => self.connector.with_identity(&read_identity(folder)?)?,
            None => self.connector.plain(),
        };
        let target = request.uri().path_and_query().map_or("", |target| target.as_str());
        *request.uri_mut() = format!("{}{target}", self.pd_url).parse()?;
        drop_hop_headers(request.headers_mut());
        let mut response = http.forward(request).await?;
        drop_hop_headers(response.headers_mut());
        Ok(response.map(Body::new))
    }
}

async fn answer(State(dashboard): State<Arc<Dashboard>>, request: Request) -> Response {
    if !is_dashboard(request.uri().path()) {
        return (StatusCode::NOT_FOUND, "only /dashboard is served here").into_response();
    }
    dashboard
        .forward(request)
        .await
        .unwrap_or_else(|error| (StatusCode::BAD_GATEWAY, format!("{error:#}")).into_response())
}

/// Our certificate opens all of PD's API, so no path may lead out of the dashboard.
fn is_dashboard(path: &str) -> bool {
    let path = percent_decode_str(path).decode_utf8_lossy();
    let mut segments = path.split('/').skip(1);
    segments.next() == Some("dashboard") && segments.all(|segment| segment != "..")
}

fn drop_hop_headers(headers: &mut HeaderMap) {
    for name in [
        header::CONNECTION,
        header::PROXY_AUTHORIZATION,
        header::TE,
        header::TRANSFER_ENCODING,
        header::UPGRADE,
    ] {
        headers.remove(name);
    }
    headers.remove("keep-alive");
}

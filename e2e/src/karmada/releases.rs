//! A server of CRD tarballs, laid out as Karmada's releases are.

use std::sync::Arc;

use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use http::{StatusCode, Uri};
use parking_lot::Mutex;
use tokio::{net::TcpListener, task::JoinSet};
use windlass_karmada_stand_in::{RELEASE, crd_tarball};

/// It has [`RELEASE`] and [`Releases::NEXT`]. It never answers for a release whose name starts with `hangs`.
pub struct Releases {
    pub url: String,
    asked: Arc<Mutex<Vec<String>>>,
    _task: JoinSet<std::io::Result<()>>,
}

impl Releases {
    pub const NEXT: &str = "v1.19.0";

    pub(super) async fn start() -> std::io::Result<Self> {
        let (listener, asked) =
            (TcpListener::bind("127.0.0.1:0").await?, Arc::<Mutex<Vec<String>>>::default());
        let url = format!("http://{}", listener.local_addr()?);
        let routes = axum::Router::new().fallback(answer).with_state(asked.clone());
        Ok(Self { url, asked, _task: JoinSet::from_iter([axum::serve(listener, routes).into_future()]) })
    }

    pub fn url_of(&self, release: &str) -> String {
        format!("{}/{release}/crds.tar.gz", self.url)
    }

    /// The releases that it has been asked for, in order.
    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().clone()
    }
}

async fn answer(State(asked): State<Arc<Mutex<Vec<String>>>>, uri: Uri) -> Response {
    let release = uri.path().trim_start_matches('/').trim_end_matches("/crds.tar.gz");
    asked.lock().push(release.into());
    match release {
        RELEASE | Releases::NEXT => crd_tarball(release).into_response(),
        _ if release.starts_with("hangs") => std::future::pending().await,
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

//! Listening, with and without TLS.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::routing::{MethodRouter, get};
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tower::ServiceExt;

/// Whether a request came with a certificate from one of the trusted authorities.
#[derive(Clone, Copy)]
pub struct Authenticated(pub bool);

pub fn probes() -> Router {
    probes_answered_by(get("ok"))
}

pub fn probes_answered_by(answer: MethodRouter) -> Router {
    let paths = ["/healthz", "/livez", "/readyz"].into_iter();
    paths.fold(Router::new(), |router, path| router.route(path, answer.clone()))
}

pub async fn plain(address: &str, router: Router) -> Result<()> {
    Ok(axum::serve(listen(address).await?, router).await?)
}

pub async fn secure(address: &str, tls: TlsAcceptor, router: Router) -> Result<()> {
    let listener = listen(address).await?;
    loop {
        let (handshake, router) = (tls.accept(listener.accept().await?.0), router.clone());
        tokio::spawn(async move {
            let Ok(stream) = handshake.await.inspect_err(|error| eprintln!("no handshake: {error}")) else {
                return;
            };
            let router =
                router.layer(Extension(Authenticated(stream.get_ref().1.peer_certificates().is_some())));
            let service = service_fn(|request| router.clone().oneshot(request));
            // A client that gives up breaks its connection.
            _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
        });
    }
}

async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

/// `clients` is the PEM of the authorities whose certificates a client may present, if any.
pub fn tls(certificate: &Path, key: &Path, clients: Option<&str>) -> Result<TlsAcceptor> {
    #[allow(deprecated, reason = "ring is the provider that kube is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = match clients {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(authorities) => {
            let mut roots = RootCertStore::empty();
            for authority in CertificateDer::pem_slice_iter(authorities.as_bytes()) {
                roots.add(authority?)?;
            }
            let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
            verifier.allow_unauthenticated().build()?
        }
    };
    let chain = CertificateDer::pem_file_iter(certificate)?.collect::<Result<_, _>>()?;
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain, PrivateKeyDer::from_pem_file(key)?)?;
    Ok(Arc::new(config).into())
}

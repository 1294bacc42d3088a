//! The server's side of TLS, for stand-ins.

use std::sync::Arc;

use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use tokio_rustls::TlsAcceptor;

/// All is PEM. With `clients_authority`, it demands a client certificate that this has signed.
pub(crate) fn acceptor(
    certificate: &str,
    key: &str,
    clients_authority: Option<&str>,
) -> anyhow::Result<TlsAcceptor> {
    #[allow(deprecated, reason = "ring is the provider that kube is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let clients = match clients_authority {
        Some(authority) => {
            let mut roots = RootCertStore::empty();
            roots.add(CertificateDer::from_pem_slice(authority.as_bytes())?)?;
            WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let server = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients)
        .with_single_cert(
            vec![CertificateDer::from_pem_slice(certificate.as_bytes())?],
            PrivateKeyDer::from_pem_slice(key.as_bytes())?,
        )?;
    Ok(Arc::new(server).into())
}

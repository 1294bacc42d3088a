//! Mutual TLS from a Secret's three keys. Only that Secret's CA is trusted, never the system's.

use std::sync::Arc;

use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::{
    ClientConfig, ConfigBuilder, DigitallySignedStruct, RootCertStore, ServerConfig, SignatureScheme,
    WantsVerifier,
};

/// The PEM text of `ca.crt`, `tls.crt` and `tls.key`. The key may be PKCS#1, PKCS#8 or SEC1.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    pub ca: Vec<u8>,
    pub cert: Vec<u8>,
    pub key: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{key}: {problem}")]
pub struct InvalidIdentity {
    /// The Secret's key.
    pub key: &'static str,
    pub problem: String,
}

fn invalid<E: ToString>(key: &'static str) -> impl Fn(E) -> InvalidIdentity {
    move |problem| InvalidIdentity { key, problem: problem.to_string() }
}

impl Identity {
    pub(crate) fn client_config(&self) -> Result<ClientConfig, InvalidIdentity> {
        let mut config = client_builder()
            .with_root_certificates(self.roots()?)
            .with_client_auth_cert(certificates("tls.crt", &self.cert)?, self.private_key()?)
            .map_err(invalid("tls.crt with tls.key"))?;
        // The session cache would cost more memory than the rest of a cluster's state.
        config.resumption = Resumption::disabled();
        Ok(config)
    }

    /// Serves with this identity, and admits only clients that its CA signed.
    pub fn server_config(&self) -> Result<ServerConfig, InvalidIdentity> {
        let clients = WebPkiClientVerifier::builder_with_provider(self.roots()?.into(), provider())
            .build()
            .map_err(invalid("ca.crt"))?;
        ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_client_cert_verifier(clients)
            .with_single_cert(certificates("tls.crt", &self.cert)?, self.private_key()?)
            .map_err(invalid("tls.crt with tls.key"))
    }

    fn roots(&self) -> Result<RootCertStore, InvalidIdentity> {
        let mut roots = RootCertStore::empty();
        for certificate in certificates("ca.crt", &self.ca)? {
            roots.add(certificate).map_err(invalid("ca.crt"))?;
        }
        Ok(roots)
    }

    fn private_key(&self) -> Result<PrivateKeyDer<'static>, InvalidIdentity> {
        // The parser's own errors quote lines of their input.
        PrivateKeyDer::from_pem_slice(&self.key)
            .map_err(|_| invalid("tls.key")("holds no unencrypted PEM private key"))
    }
}

fn certificates(key: &'static str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, InvalidIdentity> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    found
        .ok()
        .filter(|found| !found.is_empty())
        .ok_or_else(|| invalid(key)("is not a list of PEM certificates"))
}

#[expect(deprecated, reason = "ring is the one provider that the workspace builds")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

fn client_builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
}

pub(crate) fn anonymous_config() -> ClientConfig {
    let mut config = client_builder()
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyServer(provider())))
        .with_no_client_auth();
    config.resumption = Resumption::disabled();
    config
}

#[derive(Debug)]
struct AnyServer(Arc<CryptoProvider>);

impl ServerCertVerifier for AnyServer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.0.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.0.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}

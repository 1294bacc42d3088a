//! A certificate authority for one cluster, made with OpenSSL.

use std::{fs, sync::Arc};

use rustls::{
    RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use serde_json::{Value, json};
use tokio_rustls::TlsAcceptor;
use windlass_cluster::{Programs, process::Run};

use super::Address;

/// Returns the servers' side, which demands a client certificate, and the data of a Secret that holds one.
pub(super) fn issue(cluster: &Address) -> anyhow::Result<(TlsAcceptor, Value)> {
    let (folder, programs) = (tempfile::tempdir()?, Programs::fetch()?);
    let make = |name: &str, more: &str| {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN={name} -keyout {name}.key -out {name}.crt {more}"
        );
        programs.command("openssl").current_dir(&folder).args(arguments.split_whitespace()).read()
    };
    let leaf = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    make("ca", "")?;
    make("client", leaf)?;
    make("server", &format!("{leaf} -addext subjectAltName={}", names(cluster).join(",")))?;

    let path = |file: &str| folder.path().join(file);
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(path("ca.crt"))?)?;
    #[allow(deprecated, reason = "ring is the provider that kube is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let clients = WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build()?;
    let servers = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients)
        .with_single_cert(
            vec![CertificateDer::from_pem_file(path("server.crt"))?],
            PrivateKeyDer::from_pem_file(path("server.key"))?,
        )?;
    let read = |file| fs::read_to_string(path(file));
    let client =
        json!({"ca.crt": read("ca.crt")?, "tls.crt": read("client.crt")?, "tls.key": read("client.key")?});
    Ok((Arc::new(servers).into(), client))
}

fn names(Address { namespace, name }: &Address) -> Vec<String> {
    let members = ["pd", "tikv", "tidb"].map(|component| format!("*.{name}-{component}-peer"));
    let hosts = members.into_iter().chain([format!("{name}-pd")]);
    hosts.flat_map(|host| ["", ".svc"].map(|suffix| format!("DNS:{host}.{namespace}{suffix}"))).collect()
}

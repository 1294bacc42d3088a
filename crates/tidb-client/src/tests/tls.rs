use std::fs;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;
use tokio_rustls::TlsAcceptor;

use super::{Canned, http, tunnel};
use crate::{Cause, Connector, Http, Identity, TiDb};

const P256: &str = "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256";

pub struct Authority(TempDir);

impl Authority {
    pub fn new() -> Self {
        let authority = Self(tempfile::tempdir().unwrap());
        authority.openssl(&format!("{P256} -out ca.key"));
        authority.openssl("req -x509 -key ca.key -subj /CN=ca -out ca.crt");
        authority
    }

    pub fn issue(&self) -> Identity {
        self.issue_with(P256)
    }

    fn issue_with(&self, make_key: &str) -> Identity {
        let key = self.openssl(make_key);
        fs::write(self.0.path().join("tls.key"), &key).unwrap();
        let extensions =
            "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:*.db-tidb-peer.shop";
        let cert = self
            .openssl(&format!("req -x509 -key tls.key -subj /CN=leaf -CA ca.crt -CAkey ca.key {extensions}"));
        Identity { ca: fs::read(self.0.path().join("ca.crt")).unwrap(), cert, key }
    }

    fn openssl(&self, arguments: &str) -> Vec<u8> {
        let output = Command::new("openssl")
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .expect("OpenSSL 3 is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }
}

async fn serve(config: rustls::ServerConfig) -> Canned {
    Canned::with_tls(&[("GET /status", 200, "")], Some(TlsAcceptor::from(Arc::new(config)))).await
}

async fn ask(http: &Http, url: &str) -> Result<bool, Cause> {
    TiDb::new(http, url).is_healthy().await.map_err(|error| error.cause)
}

fn client(identity: &Identity) -> Http {
    Connector::new(None).with_identity(identity).unwrap()
}

#[tokio::test]
async fn keys_of_each_common_format_work() {
    let authority = Authority::new();
    let server = serve(authority.issue().server_config().unwrap()).await;

    for (make_key, label) in [
        (P256, "BEGIN PRIVATE"),
        ("genrsa -traditional 2048", "BEGIN RSA"),
        ("ecparam -genkey -name prime256v1", "BEGIN EC PRIVATE"),
    ] {
        let identity = authority.issue_with(make_key);
        assert!(String::from_utf8_lossy(&identity.key).contains(label));
        assert_eq!(ask(&client(&identity), &server.url).await, Ok(true), "{label}");
    }
}

#[tokio::test]
async fn each_side_accepts_only_the_secrets_ca() {
    let (ours, theirs) = (Authority::new().issue(), Authority::new().issue());
    let server = serve(ours.server_config().unwrap()).await;

    let distrustful = client(&Identity { ca: theirs.ca.clone(), ..ours.clone() });
    let stranger = client(&Identity { ca: ours.ca, ..theirs });

    assert!(matches!(ask(&distrustful, &server.url).await, Err(Cause::Tls(_))));
    assert!(matches!(ask(&http(), &server.url).await, Err(Cause::Tls(_))));
    assert!(ask(&stranger, &server.url).await.is_err());
    assert!(ask(&Connector::new(None).unverified(), &server.url).await.is_err());
    assert_eq!(server.requests(), [""; 0]);
}

#[tokio::test]
async fn through_a_proxy_the_servers_name_is_still_checked() {
    let identity = Authority::new().issue();
    let server = serve(identity.server_config().unwrap()).await;
    let through = async |allowed: &str, name: &str| {
        let proxy = tunnel(allowed, server.url.trim_start_matches("https://")).await;
        ask(&proxy.with_identity(&identity).unwrap(), &format!("https://{name}")).await
    };
    let (right, wrong) = ("db-tidb-0.db-tidb-peer.shop:10080", "db-tidb-0.other.shop:10080");

    assert_eq!(through(right, right).await, Ok(true));
    assert!(matches!(through(wrong, wrong).await, Err(Cause::Tls(_))));
    assert!(matches!(through(wrong, right).await, Err(Cause::Unreachable(_))));
}

#[tokio::test]
async fn the_unverified_client_accepts_a_server_from_any_ca() {
    let own = Authority::new().issue().server_config().unwrap();
    let builder = rustls::ServerConfig::builder_with_provider(own.crypto_provider().clone())
        .with_safe_default_protocol_versions();
    let server = serve(builder.unwrap().with_no_client_auth().with_cert_resolver(own.cert_resolver)).await;

    assert_eq!(ask(&Connector::new(None).unverified(), &server.url).await, Ok(true));
}

#[test]
fn a_bad_secret_is_refused_by_its_key_and_never_quoted() {
    let authority = Authority::new();
    let good = authority.issue();
    for (identity, message) in [
        (Identity { ca: Vec::new(), ..good.clone() }, "ca.crt: is not a list of PEM certificates"),
        (Identity { cert: good.key.clone(), ..good.clone() }, "tls.crt: is not a list of PEM certificates"),
        (
            Identity { key: b"-----BEGIN secret\n".into(), ..good.clone() },
            "tls.key: holds no unencrypted PEM private key",
        ),
        (
            Identity { key: authority.issue().key, ..good.clone() },
            "tls.crt with tls.key: keys may not be consistent: KeyMismatch",
        ),
    ] {
        assert_eq!(Connector::new(None).with_identity(&identity).err().unwrap().to_string(), message);
    }
}

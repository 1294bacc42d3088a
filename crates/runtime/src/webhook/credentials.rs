//! Follows the Secret with the serving certificate, and renews it. Any replica may: the write is conditional.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use rustls::{
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use serde::Deserialize;
use tokio::sync::{Notify, watch};

use super::{
    Endpoint, Lifetimes, Owner, keep,
    renewal::{self, Data, Policy},
};
use crate::{
    Cache, Key, Object, Patch, Reader, Runtime, View, Write, Writer,
    certificates::{Algorithm, PrivateKey, provider},
};

const NO_CERTIFICATE: &str = "the webhooks have no certificate yet";

/// Where the certificate comes from.
#[derive(Clone, Debug)]
pub enum Certificates {
    /// Someone else keeps the Secret.
    External,
    /// A Secret that is made anew starts with the CA of the Secret `inherit_from`.
    Own { lifetimes: Lifetimes, inherit_from: Key },
}

/// The certificate being served, and the CAs behind it.
#[derive(Clone, Debug)]
pub struct Credentials(Arc<Current>);

#[derive(Debug)]
struct Current(watch::Sender<Option<Loaded>>);

#[derive(Debug)]
struct Loaded {
    key: Arc<CertifiedKey>,
    bundle: Arc<[u8]>,
}

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        self.0.borrow().as_ref().map(|loaded| loaded.key.clone())
    }
}

impl Credentials {
    /// The replica is not ready until it has a certificate. `changed` is notified of each new one.
    pub fn keep(
        runtime: &Runtime,
        secret: Key,
        source: Certificates,
        endpoint: &Endpoint,
        owner: Owner,
        changed: Arc<Notify>,
    ) -> anyhow::Result<Self> {
        let namespace = secret.namespace.as_deref().unwrap_or_default();
        let secrets = runtime.watch::<Contents>().in_namespace(namespace).named(&secret.name).start();
        let wake = Arc::new(Notify::new());
        secrets.notify(&wake);
        let issuer = match source {
            Certificates::External => None,
            Certificates::Own { lifetimes, inherit_from } => {
                let policy = Policy { lifetimes, names: endpoint.names()? };
                Some(Issuer {
                    policy,
                    inherit_from,
                    owner,
                    reader: runtime.reader(),
                    writer: runtime.writer(),
                })
            }
        };
        let (credentials, readiness) =
            (Self(Arc::new(Current(watch::Sender::new(None)))), runtime.readiness());
        readiness.hold(NO_CERTIFICATE);
        let keeper = Keeper { secret, secrets, issuer, credentials: credentials.clone(), changed };
        runtime.spawn(async move {
            keeper.secrets.synced().await;
            let become_ready = async {
                keeper.credentials.loaded().await;
                readiness.lift(NO_CERTIFICATE);
            };
            tokio::join!(become_ready, keep("the webhooks' certificate", &wake, || keeper.pass()));
        });
        Ok(credentials)
    }

    pub(super) async fn loaded(&self) {
        // The sender is `self`, so this cannot fail.
        _ = self.0.0.subscribe().wait_for(Option::is_some).await;
    }

    pub(super) fn bundle(&self) -> Option<Arc<[u8]>> {
        self.0.0.borrow().as_ref().map(|loaded| loaded.bundle.clone())
    }

    pub(super) fn resolver(&self) -> Arc<dyn ResolvesServerCert> {
        self.0.clone()
    }

    fn load(&self, data: &Data) -> anyhow::Result<()> {
        let leaf = renewal::read(data, renewal::LEAF)
            .context("tls.crt and tls.key are no certificate and its key")?;
        let chain = CertificateDer::pem_slice_iter(leaf.certificate.pem()).collect::<Result<_, _>>()?;
        let key = CertifiedKey::from_der(chain, PrivateKeyDer::from_pem_slice(leaf.key.pem())?, &provider())?;
        let bundle = renewal::bundle(data);
        anyhow::ensure!(!bundle.is_empty(), "neither ca.crt nor ca-cert.pem holds a certificate");
        self.0.0.send_replace(Some(Loaded { key: Arc::new(key), bundle: bundle.into() }));
        Ok(())
    }
}

#[derive(PartialEq, Deserialize)]
struct Contents {
    #[serde(default)]
    data: Data,
}

impl View for Contents {
    type Of = Secret;
}

struct Keeper {
    secret: Key,
    secrets: Cache<Contents>,
    issuer: Option<Issuer>,
    credentials: Credentials,
    changed: Arc<Notify>,
}

impl Keeper {
    /// A Secret that is gone or spoilt leaves the last certificate in use.
    async fn pass(&self) -> anyhow::Result<Option<Duration>> {
        let (stored, now) = (self.secrets.get(&self.secret), Timestamp::now());
        let about = || format!("Secret {}", self.secret);
        let Some(issuer) = &self.issuer else {
            self.load(&stored.with_context(|| about() + " does not exist")?.data).with_context(about)?;
            return Ok(None);
        };
        if let Some(stored) = &stored
            && let Some(due) = issuer.policy.due(&stored.data)
        {
            self.load(&stored.data).with_context(about)?;
            if now < due {
                return Ok(Some(due.duration_since(now).unsigned_abs()));
            }
        }
        issuer.renew(&self.secret, stored.as_deref(), now).await.with_context(about)?;
        Ok(None)
    }

    fn load(&self, data: &Data) -> anyhow::Result<()> {
        self.credentials.load(data)?;
        self.changed.notify_one();
        Ok(())
    }
}

struct Issuer {
    policy: Policy,
    inherit_from: Key,
    owner: Owner,
    reader: Reader,
    writer: Writer,
}

impl Issuer {
    async fn renew(
        &self,
        key: &Key,
        stored: Option<&Object<Contents>>,
        now: Timestamp,
    ) -> anyhow::Result<()> {
        let fresh = || Ok((PrivateKey::generate(Algorithm::EcdsaP256)?, fastrand::u64(..)));
        let write = match stored {
            Some(stored) => {
                let data = self.policy.renew(&stored.data, now, fresh)?;
                Patch::new(stored).change(&["data"], &stored.data, &data).if_unchanged().into()
            }
            None => {
                let data = self.policy.renew(&self.inheritance(now).await, now, fresh)?;
                let metadata = ObjectMeta {
                    namespace: key.namespace.as_deref().map(Into::into),
                    name: Some(key.name.to_string()),
                    owner_references: self.owner.references().await?,
                    ..ObjectMeta::default()
                };
                Write::create(&Secret { metadata, data: Some(data), ..Secret::default() })
            }
        };
        self.writer.write(write).await?;
        tracing::info!(secret = %key, "issued a certificate for the webhooks");
        Ok(())
    }

    /// We register our own bundle, so a CA that cannot be had is no obstacle.
    async fn inheritance(&self, now: Timestamp) -> Data {
        let theirs = self.reader.get::<Contents>(&self.inherit_from).await.unwrap_or_else(|error| {
            tracing::info!(%error, "going on without the CA in Secret {}", self.inherit_from);
            None
        });
        theirs.map(|theirs| self.policy.inheritance(theirs.view.data, now)).unwrap_or_default()
    }
}

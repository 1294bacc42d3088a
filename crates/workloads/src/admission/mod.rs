//! The webhooks: what they decide, and which requests reach them.
//!
//! [`defaults`], [`rules`] and [`convert`] need nothing but the object. Decisions that need caches live with their kind.

pub mod convert;
pub mod defaults;
pub mod entries;
mod flags;
mod handler;
pub mod kinds;
mod offline;
mod registry;
pub mod rules;
pub mod unknown_fields;

use std::{sync::Arc, time::Duration};

pub use flags::WebhookFlags;
pub use offline::{as_stored, check, with_defaults};
pub(crate) use registry::Registry;
use tokio::sync::Notify;
use windlass_runtime::{
    Key, Kind, Reader, Runtime,
    webhook::{Certificates, Credentials, Listener, Owner, Registrar},
};

use self::{entries::Reach, handler::Admission};
use crate::{Cluster, handover};

const SLOW_START: Duration = Duration::from_secs(3);

/// Serves the webhooks of the controllers that run, and keeps them registered.
pub fn start(
    runtime: &Runtime,
    cluster: &Arc<Cluster>,
    flags: WebhookFlags,
    upstream_namespace: &str,
) -> anyhow::Result<()> {
    if !flags.webhooks || runtime.writer().is_dry_run() {
        return Ok(());
    }
    if !flags.is_reachable() {
        tracing::warn!(
            "the webhooks are off, as neither --webhook-service nor --webhook-host says where they are"
        );
        return Ok(());
    }
    let (settings, changed) = (&cluster.settings, Arc::new(Notify::new()));
    let listener = Listener::bind(flags.address())?;
    let endpoint = flags.endpoint(&settings.own_namespace, listener.port()?);
    let owner = Owner::follow(runtime, flags.webhook_owner.clone());

    let certificates = match settings.gates.external_certificates {
        true => Certificates::External,
        false => flags.own_certificates(upstream_namespace)?,
    };
    let secret = Key::namespaced(&settings.own_namespace, &flags.webhook_secret);
    let credentials =
        Credentials::keep(runtime, secret, certificates, &endpoint, owner.clone(), changed.clone())?;

    let converted =
        Vec::from_iter(kinds::served_by(runtime.controllers()).filter(|kind| kind.is_converted()));
    let (prefix, crds) =
        (flags.webhook_prefix.clone(), Vec::from_iter(converted.iter().map(|kind| kind.crd_name())));
    let registrar = Registrar::new(runtime, prefix, endpoint, credentials.clone(), owner, &crds, &changed)?;
    let reach = Reach {
        gates: settings.gates,
        namespaces: runtime.reader().namespaces().map(Into::into).collect(),
        own_namespace: settings.own_namespace.clone(),
        service: flags.service().map(Into::into),
    };
    let registry = Arc::new(Registry::new(runtime, cluster, registrar, reach, &changed));

    listener.serve(runtime, credentials, Admission::new(runtime, cluster, registry.clone()))?;
    handover::start(runtime, registry, flags.force_takeover, changed);

    let (reader, readiness) = (runtime.reader(), runtime.readiness());
    runtime.spawn(async move {
        if lists_need_us(&reader, &Vec::from_iter(converted.iter().map(|kind| kind.stored()))).await {
            tracing::warn!("objects stored in an older version cannot be listed; converting them before the caches are full");
            readiness.do_without_caches();
            readiness.lift(handover::UNREGISTERED);
        }
    });
    Ok(())
}

/// Whether the caches cannot fill for want of a conversion. It would come through a Service that waits for them.
async fn lists_need_us(reader: &Reader, converted: &[Kind]) -> bool {
    while tokio::time::timeout(SLOW_START, reader.all_synced()).await.is_err() {
        for kind in converted {
            let listed = reader.watch::<handover::Usage>().of_kind(kind.clone()).list().await;
            if listed.is_err_and(|error| error.to_string().contains("conversion webhook")) {
                return true;
            }
        }
    }
    false
}

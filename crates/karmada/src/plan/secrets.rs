//! The Secrets that follow from the PKI.
//!
//! A change that pods must restart for is stored together with its time, and a pod template carries the latest time
//! that it has seen. So a restart is owed, across any kill, exactly while a Secret is ahead of a template.

use std::collections::BTreeMap;

use k8s_openapi::{ByteString, api::core::v1 as core};
use kube::api::ObjectMeta;
use windlass_runtime::{
    Key, Labels, Object, Patch, SignedDuration, Timestamp, Wait, Write, certificates::Certificate,
};

use super::{
    AFTER_FAILURE, AFTER_SUCCESS, Pass,
    endpoint::Endpoint,
    pki::{Audience, Pki},
};
use crate::{
    component::Component,
    names::{Names, managed, record},
    observe::Host,
    pki::Pair,
    render::etcd::Founding,
    view::Secret,
};

const EXTERNAL_ETCD_FILES: [&str; 3] = ["ca.crt", "tls.crt", "tls.key"];

/// How far the Secrets are, once the PKI itself is settled.
pub(super) struct Secrets {
    pub authority: Certificate,
    /// The names of those that are not as they should be.
    unsettled: Vec<String>,
    /// The user has not provided for an external etcd. Its clients that run keep what they have, and are renewed.
    pub lacks_etcds: bool,
}

impl Secrets {
    pub fn are_settled_for(&self, component: Component, names: &Names) -> bool {
        mounted(component, names).all(|name| !self.unsettled.contains(&name))
    }
}

/// What a Secret must hold. Other keys in it are left alone.
#[derive(Clone, Default)]
pub(super) struct Contents {
    files: BTreeMap<String, ByteString>,
    pub renewed_at: Option<Timestamp>,
    pub mark: Option<(&'static str, String)>,
}

impl Contents {
    pub fn of<'a>(files: impl IntoIterator<Item = (impl Into<String>, &'a [u8])>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name.into(), ByteString(bytes.into()))).collect();
        Self { files, ..Self::default() }
    }

    pub fn is_in(&self, live: Option<&Object<Secret>>) -> bool {
        live.is_some_and(|live| self.files.iter().all(|(name, bytes)| live.data.get(name) == Some(bytes)))
    }

    pub fn write(self, key: Key, live: Option<&Object<Secret>>) -> Option<Write> {
        if self.is_in(live) && live.and_then(|live| live.renewed_at()) >= self.renewed_at {
            return None;
        }
        let renewal = self.renewed_at.map(|time| (record::RENEWED_AT, time.to_string()));
        let annotations: Labels =
            renewal.into_iter().chain(self.mark).map(|(key, value)| (key.into(), value)).collect();
        let Some(live) = live else {
            let (name, namespace) = (Some(key.name.to_string()), key.namespace.as_deref().map(Into::into));
            let metadata = ObjectMeta {
                name,
                namespace,
                labels: Some(managed()),
                annotations: Some(annotations),
                ..Default::default()
            };
            return Some(Write::create(&core::Secret {
                metadata,
                data: Some(self.files),
                ..Default::default()
            }));
        };
        let changed = self.files.iter().filter(|(name, bytes)| live.data.get(*name) != Some(bytes));
        let patch = changed.fold(Patch::new(live), |patch, (name, bytes)| patch.set(&["data", name], bytes));
        Some(
            annotations
                .iter()
                .fold(patch, |patch, (key, value)| patch.annotate(key, value))
                .if_unchanged()
                .into(),
        )
    }
}

/// Later than any that is stored, whatever the clock has done.
pub(super) fn next_renewal(host: &Host, now: Timestamp) -> Timestamp {
    let of_secrets = host.secrets.values().filter_map(|secret| secret.renewed_at());
    let stored =
        of_secrets.chain(host.workloads.values().filter_map(|workload| workload.restarted_for())).max();
    let now = Timestamp::from_second(now.as_second()).unwrap_or(now);
    stored
        .and_then(|time| time.checked_add(SignedDuration::from_secs(1)).ok())
        .map_or(now, |next| next.max(now))
}

/// The latest renewal that concerns a component. etcd reads its files at each handshake, and a restart may lose its data.
pub(super) fn renewal_for(component: Component, names: &Names, host: &Host) -> Option<Timestamp> {
    let renewals = mounted(component, names).filter_map(|name| host.secret(&name)?.renewed_at());
    renewals.max().filter(|_| component != Component::Etcd)
}

pub(super) fn mounted(component: Component, names: &Names) -> impl Iterator<Item = String> {
    let kubeconfig = component.has_kubeconfig().then(|| names.kubeconfig(component));
    let etcd = (component.uses_etcd() || component == Component::Etcd).then(|| names.etcd_cert());
    let webhook = (component == Component::Webhook).then(|| names.webhook_cert());
    [Some(names.pki()), kubeconfig, etcd, webhook].into_iter().flatten()
}

impl Pass<'_> {
    pub(super) fn secrets(
        &mut self,
        host: &Host,
        founding: Founding,
        endpoint: Option<&Endpoint>,
    ) -> Option<Secrets> {
        let names = &self.instance.names;
        let has_moved = endpoint != Endpoint::published(names, host).as_ref();
        let audience = Audience { founding, endpoint, has_moved };
        let pki = self.pki(host, audience)?;
        let serving = &pki[&Pair::Karmada];
        let webhook = Contents::of([("tls.crt", serving.certificate.pem()), ("tls.key", serving.key.pem())]);
        let etcd = self.etcd_secret(host, &pki);
        let mut unsettled = Vec::from_iter((etcd == Some(false)).then(|| names.etcd_cert()));
        if !self.keep_secret(host, &names.webhook_cert(), webhook) {
            unsettled.push(names.webhook_cert());
        }
        unsettled.extend(self.kubeconfigs(host, &pki[&Pair::Ca], audience));
        Some(Secrets {
            authority: pki[&Pair::Ca].certificate.clone(),
            unsettled,
            lacks_etcds: etcd.is_none(),
        })
    }

    /// All but the user's own for an external etcd, which may have our label from a time when etcd was local.
    pub(super) fn own_secrets<'h>(&self, host: &'h Host) -> impl Iterator<Item = &'h Object<Secret>> {
        let users = self.instance.external_etcd().map(|_| self.instance.names.etcd_cert());
        let is_users = move |it: &Object<Secret>| {
            users.as_deref() == Some(it.name()) && it.metadata.annotation(record::COPIED_FROM).is_none()
        };
        host.secrets.values().map(|secret| &**secret).filter(move |secret| !is_users(secret))
    }

    /// Returns whether it needed no write.
    fn keep_secret(&mut self, host: &Host, name: &str, contents: Contents) -> bool {
        let write = contents.write(self.instance.names.key(name), host.secret(name).map(|live| &**live));
        write.map(|write| self.on_host([write])).is_none()
    }

    /// Returns whether it needed no write, or `None` if the user must see to it.
    fn etcd_secret(&mut self, host: &Host, pki: &Pki) -> Option<bool> {
        let name = self.instance.names.etcd_cert();
        let Some(external) = &self.observed.external_etcd else {
            let files = Pair::OF_ETCD.map(|pair| {
                pair.files().into_iter().zip([pki[&pair].certificate.pem(), pki[&pair].key.pem()])
            });
            return Some(self.keep_secret(host, &name, Contents::of(files.into_iter().flatten())));
        };
        let files = external.as_ref().map_err(Clone::clone).and_then(|secret| {
            let file =
                |name| Ok((name, secret.get(name).ok_or_else(|| format!("{} has no {name}", secret.id))?));
            Ok((secret, EXTERNAL_ETCD_FILES.into_iter().map(file).collect::<Result<Vec<_>, String>>()?))
        });
        let cause = match files {
            Ok((secret, _)) if secret.namespace() == Some(&self.instance.names.namespace) => {
                return Some(true);
            }
            Ok(_)
                if host
                    .secret(&name)
                    .is_some_and(|it| it.metadata.annotation(record::COPIED_FROM).is_none()) =>
            {
                format!("Secret {} is in the way of a copy; delete it", self.instance.names.key(&name))
            }
            Ok((secret, files)) => {
                self.work.recheck_at(self.now + AFTER_SUCCESS);
                let copy = Contents {
                    mark: Some((record::COPIED_FROM, secret.key().to_string())),
                    ..Contents::of(files)
                };
                let outdated = host.secret(&name).filter(|live| !copy.is_in(Some(live)));
                let renewed_at = outdated.map(|_| next_renewal(host, self.now));
                return Some(self.keep_secret(host, &name, Contents { renewed_at, ..copy }));
            }
            Err(cause) => cause,
        };
        let wait =
            Wait::new("EtcdSecretUnusable", format!("spec.components.etcd.external.secretRef: {cause}"));
        self.report.hold(wait);
        self.work.recheck_at(self.now + AFTER_FAILURE);
        None
    }
}

//! Makes the PKI once, and from then on only reissues leaves under it.
//!
//! The Secret is created, never replaced, so no failed or stale read can lose a CA.

use std::collections::{BTreeMap, BTreeSet};

use windlass_runtime::{
    Object, Wait,
    certificates::{self, Certificate, Identity, Name, PrivateKey},
};

use super::{
    AFTER_FAILURE, AFTER_SUCCESS, GenerateKeys, Pass,
    endpoint::Endpoint,
    report::Obstacle,
    secrets::{Contents, next_renewal},
};
use crate::{
    component::Component,
    names::{option, record},
    observe::Host,
    pki::{Pair, covers},
    render::etcd::Founding,
    view::Secret,
};

pub(super) type Pki = BTreeMap<Pair, Identity>;

/// Why there is no PKI to write.
pub(super) enum Lack {
    Keys(Vec<Pair>),
    Usable(String),
}

impl From<certificates::Error> for Lack {
    fn from(error: certificates::Error) -> Self {
        Self::Usable(format!("cannot issue a certificate: {error}"))
    }
}

/// What certificates must be good for.
#[derive(Clone, Copy)]
pub(super) struct Audience<'a> {
    pub founding: Founding,
    pub endpoint: Option<&'a Endpoint>,
    /// The endpoint is not the one that clients have been using.
    pub has_moved: bool,
}

impl Pass<'_> {
    /// Returns it once it is stored and needs no change.
    pub(super) fn pki(&mut self, host: &Host, audience: Audience) -> Option<Pki> {
        let name = self.instance.names.pki();
        let stored = host.secret(&name).map(|secret| &**secret);
        let has_dependants = self.observed.resource.has_been_ready()
            || !host.workloads.is_empty()
            || self.own_secrets(host).next().is_some();
        if stored.is_none() && has_dependants {
            let message = format!(
                "Secret {} is gone or has lost its label. A new CA would lock out every client, so restore it",
                self.instance.names.key(&name)
            );
            self.report.condition("CertificatesValid", false, "Missing", &message);
            self.report.add(Obstacle::outage(Wait::new("PKIMissing", message)).needs_user());
            return None;
        }
        stored.into_iter().for_each(|stored| self.review(stored));
        let pki = self
            .authorities(stored, host)
            .and_then(|authorities| self.with_leaves(authorities, stored, audience));
        let pki = self.unless_lacking(pki)?;
        let files = pki
            .iter()
            .flat_map(|(pair, it)| pair.files().into_iter().zip([it.certificate.pem(), it.key.pem()]));
        let mut contents = Contents::of(files);
        match stored {
            Some(_) if contents.is_in(stored) => return Some(pki),
            Some(_) => contents.renewed_at = Some(next_renewal(host, self.now)),
            None => contents.mark = Some((record::INSTALLED, "true".into())),
        }
        self.on_host(contents.write(self.instance.names.key(&name), stored));
        None
    }

    pub(super) fn unless_lacking<T>(&mut self, outcome: Result<T, Lack>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(Lack::Keys(pairs)) => {
                _ = self.work.call(GenerateKeys { subject: self.observed.resource.key().clone(), pairs })
            }
            Err(Lack::Usable(cause)) => {
                self.report.condition("CertificatesValid", false, "Unusable", &cause);
                self.report.add(Obstacle::outage(Wait::new("PKIUnusable", cause)).needs_user());
            }
        }
        None
    }

    /// Those that exist. One that is absent and that nothing trusts yet is left to be made.
    fn authorities(&mut self, stored: Option<&Object<Secret>>, host: &Host) -> Result<Pki, Lack> {
        let custom = self.custom_authority();
        let Some(stored) = stored else {
            return Ok(custom
                .transpose()
                .map_err(Lack::Usable)?
                .map(|it| (Pair::Ca, it))
                .into_iter()
                .collect());
        };
        let mut pki = Pki::new();
        for pair in Pair::stored(self.instance).filter(|pair| pair.issuer().is_none()) {
            let is_absent = pair.files().iter().all(|file| stored.get(file).is_none());
            if !(is_absent && pair == Pair::EtcdCa && host.workload(Component::Etcd).is_none()) {
                pki.insert(pair, read(stored, pair.files()).map_err(Lack::Usable)?);
            }
        }
        let in_use = &pki[&Pair::Ca].certificate;
        match custom {
            Some(Ok(custom)) if custom.certificate.pem() == in_use.pem() => {}
            Some(Ok(custom)) if !custom.certificate.has_identity_of(in_use) => {
                self.report.note(
                    "spec.customCertificate.apiServerCACert is not the CA in use, and a CA is not rotated",
                );
            }
            Some(Ok(custom)) if self.instance.applies_all_fields() => _ = pki.insert(Pair::Ca, custom),
            Some(Ok(_)) => self
                .report
                .note_until_opt_in("spec.customCertificate.apiServerCACert has a newer certificate"),
            Some(Err(cause)) => self.report.note(cause),
            None => {}
        }
        Ok(pki)
    }

    fn custom_authority(&mut self) -> Option<Result<Identity, String>> {
        let authority = self.observed.custom_authority.clone()?.and_then(|secret| {
            let authority = read(&secret, ["tls.crt".into(), "tls.key".into()])?;
            match &authority.certificate {
                it if !it.is_authority() => {
                    Err(format!("the first certificate in {} is not a CA", secret.id))
                }
                it if it.not_after() <= self.now => {
                    Err(format!("the CA in {} expired at {}", secret.id, it.not_after()))
                }
                _ => Ok(authority),
            }
        });
        self.work.recheck_at(self.now + if authority.is_ok() { AFTER_SUCCESS } else { AFTER_FAILURE });
        Some(authority.map_err(|cause| format!("spec.customCertificate.apiServerCACert: {cause}")))
    }

    /// When one leaf is due all are renewed, so that the components restart once.
    fn with_leaves(
        &mut self,
        mut pki: Pki,
        stored: Option<&Object<Secret>>,
        audience: Audience,
    ) -> Result<Pki, Lack> {
        let file = |pair: Pair, index: usize| stored?.get(&pair.files()[index]);
        let (mut keys, mut lacking, mut leaves) = (BTreeMap::new(), Vec::new(), Pki::new());
        for pair in Pair::stored(self.instance).filter(|pair| !pki.contains_key(pair)) {
            let own_key = file(pair, 1).and_then(|pem| PrivateKey::parse(pem).ok());
            if let Some(stored) = stored.filter(|_| pair == Pair::Karmada && own_key.is_none()) {
                return Err(Lack::Usable(format!(
                    "karmada.key in {} is damaged, and a new one would void every token",
                    stored.id
                )));
            }
            let authority = pair.issuer().and_then(|issuer| pki.get(&issuer));
            let certificate = file(pair, 0).and_then(|pem| Certificate::parse(pem).ok());
            let certificate =
                certificate.filter(|leaf| authority.is_some_and(|it| leaf.is_signed_by(&it.certificate)));
            leaves.extend(
                certificate
                    .zip(own_key.clone())
                    .and_then(|(leaf, key)| Some((pair, Identity::new(leaf, key).ok()?))),
            );
            match own_key.or_else(|| self.observed.keys.get(&pair).cloned()) {
                Some(key) => _ = keys.insert(pair, key),
                None => lacking.push(pair),
            }
        }
        if !lacking.is_empty() {
            return Err(Lack::Keys(lacking));
        }
        let authority = |pair: &Pair| Some(&pki.get(&pair.issuer()?)?.certificate);
        let is_due = leaves.iter().any(|(pair, leaf)| {
            authority(pair).is_some_and(|it| self.calendar().is_due(&leaf.certificate, it))
        });
        for (pair, key) in keys {
            let (old, mut names) =
                (leaves.remove(&pair), pair.names(self.instance, audience.founding, audience.host()));
            let identity = match old {
                Some(old) if !is_due && self.is_fit(pair, &old.certificate, &names, audience) => old,
                old => {
                    names.extend(
                        old.filter(|_| !self.instance.applies_all_fields())
                            .into_iter()
                            .flat_map(|it| it.certificate.names()),
                    );
                    self.issue(pair, key, names, pair.issuer().map(|issuer| &pki[&issuer]))?
                }
            };
            pki.insert(pair, identity);
        }
        Ok(pki)
    }

    pub(super) fn issue(
        &self,
        pair: Pair,
        key: PrivateKey,
        names: BTreeSet<Name>,
        issuer: Option<&Identity>,
    ) -> Result<Identity, Lack> {
        let serial = fastrand::Rng::with_seed(self.observed.seed ^ pair as u64).u64(..);
        let request = self.calendar().request(pair, names, issuer.map(|issuer| &issuer.certificate), serial);
        Ok(request.sign(key, issuer)?)
    }

    /// Upstream never reissues, so an adopted leaf may lag behind the spec.
    fn is_fit(
        &mut self,
        pair: Pair,
        leaf: &Certificate,
        wanted: &BTreeSet<Name>,
        audience: Audience,
    ) -> bool {
        let (names, is_too_long) = (leaf.names(), self.calendar().is_too_long(leaf));
        if self.instance.applies_all_fields() {
            return names == *wanted && !is_too_long;
        }
        let asked = pair.users_names(self.instance).into_iter().filter_map(|text| Name::parse(text));
        if let Some(name) = { asked }.find(|name| !covers(&names, name)).filter(|_| pair != Pair::Karmada) {
            self.report
                .note_until_opt_in(format!("{}.crt is not for {name} until it is renewed", pair.name()));
        }
        if is_too_long && pair == Pair::ApiServer {
            self.report
                .note_until_opt_in("the certificates outlast spec.customCertificate.leafCertValidityDays");
        }
        let misses_endpoint = pair == Pair::ApiServer
            && audience.has_moved
            && audience.host().is_some_and(|it| !covers(&names, it));
        !(misses_endpoint || (is_too_long && self.instance.option(option::CERTIFICATE_LIFETIME).is_some()))
    }
}

impl Audience<'_> {
    pub fn host(&self) -> Option<&Name> {
        self.endpoint.map(|endpoint| &endpoint.host)
    }
}

fn read(secret: &Object<Secret>, [certificate, key]: [String; 2]) -> Result<Identity, String> {
    let file = |name: &str| secret.get(name).ok_or_else(|| format!("{} has no {name}", secret.id));
    let unusable =
        |name: &str, error: certificates::Error| format!("cannot use {name} in {}: {error}", secret.id);
    let parsed = Certificate::parse(file(&certificate)?).map_err(|error| unusable(&certificate, error))?;
    PrivateKey::parse(file(&key)?)
        .and_then(|key| Identity::new(parsed, key))
        .map_err(|error| unusable(&key, error))
}

//! Decides what the Secret with the serving certificate holds. Pure: time and randomness are passed in.
//!
//! A new CA joins the bundle one whole renewal before it signs, and the old one stays for one more.
//! So the API server trusts whichever certificate a replica shows, however late either sees the change.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use anyhow::ensure;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;

use crate::certificates::{Certificate, Error, Identity, Name, PrivateKey, Request, Usage};

pub(super) type Data = BTreeMap<String, ByteString>;

/// The keys of a certificate and of its private key.
type Slot = [&'static str; 2];

pub(super) const LEAF: Slot = ["tls.crt", "tls.key"];
const LEAF_AGAIN: Slot = ["cert.pem", "key.pem"];
const CA: Slot = ["ca-cert.pem", "ca-key.pem"];
const NEXT_CA: Slot = ["next-ca-cert.pem", "next-ca-key.pem"];
const PREVIOUS_CA: &str = "previous-ca-cert.pem";
/// Where cert-manager puts it.
const EXTERNAL_CA: &str = "ca.crt";

/// In lifetimes of a leaf: how long a CA lasts, and with how many left it gets a successor.
const CA_LIFETIME: u32 = 10;
const CA_RESERVE: u32 = 3;
/// For clocks that are behind ours.
const BACKDATE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lifetimes {
    leaf: Duration,
    renew_before: Duration,
}

impl Lifetimes {
    /// By default, and at the most, a certificate is renewed with a third and a half of its life left.
    pub fn new(leaf: Duration, renew_before: Option<Duration>) -> anyhow::Result<Self> {
        let allowed = Duration::from_secs(2)..=Duration::from_secs(20 * 365 * 86_400);
        ensure!(allowed.contains(&leaf), "a certificate's lifetime must be between 2 s and 20 years");
        let whole = |time: Duration| Duration::from_secs(time.as_secs().max(1));
        Ok(Self { leaf: whole(leaf), renew_before: whole(renew_before.unwrap_or(leaf / 3).min(leaf / 2)) })
    }
}

pub(super) struct Policy {
    pub lifetimes: Lifetimes,
    pub names: BTreeSet<Name>,
}

pub(super) fn read(data: &Data, [certificate, key]: Slot) -> Option<Identity> {
    Identity::parse(&data.get(certificate)?.0, &data.get(key)?.0).ok()
}

/// The CAs that the API server is to trust.
pub(super) fn bundle(data: &Data) -> Vec<u8> {
    let parts = [CA[0], NEXT_CA[0], PREVIOUS_CA, EXTERNAL_CA].into_iter().filter_map(|key| data.get(key));
    let parts = parts.filter(|pem| Certificate::parse(&pem.0).is_ok());
    parts.flat_map(|pem| [pem.0.trim_ascii_end(), b"\n"].concat()).collect()
}

impl Policy {
    /// `None` if there is no certificate that could be served.
    pub fn due(&self, data: &Data) -> Option<Timestamp> {
        let (leaf, ca) = (read(data, LEAF)?.certificate, read(data, CA)?.certificate);
        let fits = leaf.is_signed_by(&ca) && leaf.names().is_superset(&self.names);
        fits.then(|| leaf.not_after().min(ca.not_after()) - self.lifetimes.renew_before)
    }

    /// The Secret's next content. `fresh` gives a new key and serial number.
    pub fn renew(
        &self,
        data: &Data,
        now: Timestamp,
        mut fresh: impl FnMut() -> Result<(PrivateKey, u64), Error>,
    ) -> Result<Data, Error> {
        let Lifetimes { leaf: lifetime, renew_before } = self.lifetimes;
        let mut issue = |subject, usage, names, lifetime: Duration, issuer: Option<&Identity>| {
            let (key, serial) = fresh()?;
            Request { subject, usage, names, not_before: now - BACKDATE, not_after: now + lifetime, serial }
                .sign(key, issuer)
        };
        let mut new_ca =
            || issue("CN=windlass-webhook-ca", Usage::Authority, [].into(), lifetime * CA_LIFETIME, None);
        let lasts =
            |ca: &Identity, time| ca.certificate.is_authority() && ca.certificate.not_after() > now + time;
        let is_trusted =
            |next: &Identity| next.certificate.not_before() + BACKDATE + (lifetime - renew_before) <= now;

        let (old, next) = (read(data, CA), read(data, NEXT_CA).filter(|next| lasts(next, renew_before)));
        let (ca, next) = match (old.clone().filter(|ca| lasts(ca, renew_before)), next) {
            (Some(ca), Some(next)) if !is_trusted(&next) => (ca, Some(next)),
            (_, Some(next)) => (next, None),
            (Some(ca), None) if lasts(&ca, lifetime * CA_RESERVE) => (ca, None),
            (Some(ca), None) => (ca, Some(new_ca()?)),
            (None, None) => (new_ca()?, None),
        };
        let leaf = issue("CN=windlass-webhook", Usage::Server, self.names.clone(), lifetime, Some(&ca))?;

        let mut renewed = data.clone();
        renewed.retain(|key, _| !NEXT_CA.contains(&&**key) && key != PREVIOUS_CA);
        let mut put = |key: &str, pem: &[u8]| _ = renewed.insert(key.into(), ByteString(pem.into()));
        if let Some(old) = old.filter(|old| old.certificate.pem() != ca.certificate.pem()) {
            put(PREVIOUS_CA, old.certificate.pem());
        }
        let slots =
            [(CA, Some(&ca)), (NEXT_CA, next.as_ref()), (LEAF, Some(&leaf)), (LEAF_AGAIN, Some(&leaf))];
        for (slot, identity) in slots.into_iter().filter_map(|(slot, identity)| Some((slot, identity?))) {
            put(slot[0], identity.certificate.pem());
            put(slot[1], identity.key.pem());
        }
        Ok(renewed)
    }

    /// What a new Secret takes from the replaced operator's: its CA, if that can still sign.
    pub fn inheritance(&self, mut theirs: Data, now: Timestamp) -> Data {
        let ca = read(&theirs, CA).map(|ca| ca.certificate);
        let is_valid = ca.is_some_and(|ca| {
            ca.is_authority() && ca.not_before() <= now && ca.not_after() > now + self.lifetimes.renew_before
        });
        theirs.retain(|key, _| is_valid && CA.contains(&&**key));
        theirs
    }
}

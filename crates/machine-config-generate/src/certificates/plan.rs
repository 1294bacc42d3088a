//! The next step of a rotation. Each pass takes one, in the order in which they are safe:
//! the signer, the bundle, the user-data that new machines trust, and last the certificate that they will be shown.

use std::{collections::BTreeSet, fmt, sync::Arc};

use k8s_openapi::{ByteString, api::core::v1 as core, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde_json::Value;
use windlass_runtime::{
    ConfigData, Event, Labels, Object, Patch, Plan, Secret, SignedDuration, Timestamp, Write,
    certificates::{Certificate, Identity, Name, PrivateKey, Request, Usage},
};

use super::views::UserData;
use crate::files::data_url;

/// Of the signer's Secret, and of the bundle's ConfigMap.
pub const AUTHORITY: &str = "machine-config-server-ca";
pub const LEAF: &str = "machine-config-server-tls";
const BUNDLE_KEY: &str = "ca-bundle.crt";
const LIFETIME: SignedDuration = SignedDuration::from_hours(10 * 365 * 24);
/// For clocks that are behind ours.
const BACKDATE: SignedDuration = SignedDuration::from_hours(1);
/// How long a new signer is in the user-data before it signs, for the machines that are booting with the old.
const NOTICE: SignedDuration = SignedDuration::from_hours(24);

pub struct Observed {
    pub namespace: String,
    /// What the config server is reached by. Empty if the Infrastructure does not say.
    pub names: BTreeSet<Name>,
    pub signer: Option<Arc<Object<Secret>>>,
    pub bundle: Option<Arc<Object<ConfigData>>>,
    pub leaf: Option<Arc<Object<Secret>>>,
    pub user_data: Vec<Arc<Object<UserData>>>,
    /// A key and a serial number that no certificate has.
    pub fresh: Option<(PrivateKey, u64)>,
}

#[derive(Debug, PartialEq)]
pub struct GenerateKey;

impl fmt::Display for GenerateKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("generate a key")
    }
}

pub fn plan(observed: &Observed, now: Timestamp) -> Plan<GenerateKey> {
    let mut plan = Plan::new();
    let published = Certificate::all(published_pem(observed).as_bytes());
    let mut trusted = Vec::from_iter(published.iter().filter(|it| it.not_after() > now));
    let signer = identity(&observed.signer)
        .filter(|it| it.certificate.is_authority() && it.certificate.not_after() > now);
    // Also one that is about to be replaced, as it has signed the certificate in use.
    trusted.extend(
        signer
            .iter()
            .map(|it| &it.certificate)
            .filter(|it| published.iter().all(|known| !known.has_identity_of(it))),
    );
    let pem = trusted
        .iter()
        .map(|it| format!("{}\n", String::from_utf8_lossy(it.pem()).trim_end()))
        .collect::<String>();
    if !trusted.is_empty() && !trusted.iter().map(|it| it.pem()).eq(published.iter().map(Certificate::pem)) {
        plan.write(publish(observed, pem))
            .event(Event::normal("CABundleUpdated", format!("Published {AUTHORITY}")));
        return plan;
    }
    let Some(signer) = signer.as_ref().filter(|it| renewal(&it.certificate) > now) else {
        let subject = format!("CN={AUTHORITY}@{}", now.as_second());
        return issue(observed, request(&subject, Usage::Authority, now), None);
    };

    let bundle = published_pem(observed);
    plan.write_together(observed.user_data.iter().filter_map(|secret| trusting(secret, bundle)));
    if !plan.steps.is_empty() || observed.names.is_empty() {
        return plan;
    }

    let leaf = identity(&observed.leaf).map(|it| it.certificate);
    let leaf = leaf
        .filter(|it| it.names().is_superset(&observed.names) && trusted.iter().any(|ca| it.is_signed_by(ca)));
    let has_been_known = signer.certificate.not_before() + BACKDATE + NOTICE;
    let expiry = |leaf: &Certificate| {
        trusted
            .iter()
            .filter(|ca| leaf.is_signed_by(ca))
            .map(|ca| ca.not_after())
            .chain([leaf.not_after()])
            .min()
    };
    match leaf.map(|leaf| renewal(&leaf).max(has_been_known).min(expiry(&leaf).unwrap_or(now) - BACKDATE)) {
        Some(due) if due > now => {
            trusted
                .iter()
                .map(|it| it.not_after())
                .chain([due, renewal(&signer.certificate)])
                .for_each(|time| _ = plan.recheck_at(time));
            plan
        }
        _ => {
            let request = request("CN=machine-config-server", Usage::Server, now);
            let not_after = request.not_after.min(signer.certificate.not_after());
            issue(observed, Request { names: observed.names.clone(), not_after, ..request }, Some(signer))
        }
    }
}

fn identity(secret: &Option<Arc<Object<Secret>>>) -> Option<Identity> {
    let secret = secret.as_ref()?;
    Identity::parse(secret.get("tls.crt")?, secret.get("tls.key")?).ok()
}

/// After four fifths of its life.
fn renewal(certificate: &Certificate) -> Timestamp {
    certificate.not_after() - certificate.not_after().duration_since(certificate.not_before()) / 5
}

fn request(subject: &str, usage: Usage, now: Timestamp) -> Request<'_> {
    Request {
        subject,
        usage,
        names: BTreeSet::new(),
        not_before: now - BACKDATE,
        not_after: now + LIFETIME,
        serial: 0,
    }
}

fn metadata(observed: &Observed, name: &str) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.into()),
        namespace: Some(observed.namespace.clone()),
        ..ObjectMeta::default()
    }
}

fn publish(observed: &Observed, pem: String) -> Write {
    match &observed.bundle {
        Some(bundle) => Patch::new(bundle).if_unchanged().set(&["data", BUNDLE_KEY], pem).into(),
        None => Write::create(&core::ConfigMap {
            metadata: metadata(observed, AUTHORITY),
            data: Some([(BUNDLE_KEY.into(), pem)].into()),
            ..Default::default()
        }),
    }
}

/// The signer's Secret, or with an `issuer` the leaf's.
fn issue(observed: &Observed, request: Request, issuer: Option<&Identity>) -> Plan<GenerateKey> {
    let mut plan = Plan::new();
    let Some((key, serial)) = observed.fresh.clone() else {
        plan.call(GenerateKey);
        return plan;
    };
    let (name, secret) =
        if issuer.is_some() { (LEAF, &observed.leaf) } else { (AUTHORITY, &observed.signer) };
    let Identity { certificate, key } = match (Request { serial, ..request }).sign(key, issuer) {
        Ok(identity) => identity,
        Err(error) => {
            plan.reject("CertificateNotIssued", format!("{name}: {error}"));
            return plan;
        }
    };
    let data = [("tls.crt", certificate.pem()), ("tls.key", key.pem())]
        .map(|(key, pem)| (key.to_owned(), ByteString(pem.into())));
    let (data, annotations) = (Some(data.into()), Some(upstreams_notes(&certificate)));
    plan.write(match secret {
        Some(secret) => Patch::new(secret)
            .if_unchanged()
            .set(&["data"], data)
            .set(&["metadata", "annotations"], annotations)
            .into(),
        None => Write::create(&core::Secret {
            metadata: ObjectMeta { annotations, ..metadata(observed, name) },
            type_: Some("kubernetes.io/tls".into()),
            data,
            ..Default::default()
        }),
    });
    plan.event(Event::normal(
        "CertificateIssued",
        format!("{name} is valid until {}", certificate.not_after()),
    ));
    plan
}

/// Upstream goes by these, and would issue the certificate again without them.
fn upstreams_notes(certificate: &Certificate) -> Labels {
    let notes = [
        ("not-before", certificate.not_before().to_string()),
        ("not-after", certificate.not_after().to_string()),
        (
            "issuer",
            certificate
                .issuer()
                .split(',')
                .find_map(|part| part.strip_prefix("CN="))
                .unwrap_or_default()
                .into(),
        ),
        ("hostnames", Vec::from_iter(certificate.names().iter().map(Name::to_string)).join(",")),
    ];
    let said = notes.into_iter().filter(|(_, value)| !value.is_empty());
    said.map(|(key, value)| (format!("auth.openshift.io/certificate-{key}"), value)).collect()
}

/// One with several CAs is someone's own work.
fn trusting(secret: &Object<UserData>, bundle: &str) -> Option<Patch> {
    let mut stub: Value = serde_json::from_slice(secret.ignition()?).ok()?;
    let [authority] =
        &mut stub.pointer_mut("/ignition/security/tls/certificateAuthorities")?.as_array_mut()?[..]
    else {
        return None;
    };
    let source = Value::from(data_url(bundle));
    let authority = authority.as_object_mut().filter(|it| it.get("source") != Some(&source))?;
    // They describe the old source.
    authority.retain(|field, _| field != "verification" && field != "compression");
    authority.insert("source".into(), source);
    Some(Patch::new(secret).if_unchanged().set(&["data", "userData"], ByteString(stub.to_string().into())))
}

fn published_pem(observed: &Observed) -> &str {
    observed.bundle.as_ref().and_then(|it| it.get("ca-bundle.crt")).unwrap_or_default()
}

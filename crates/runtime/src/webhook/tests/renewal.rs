use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::ByteString;
use rustls::pki_types::{CertificateDer, pem::PemObject};

use crate::{
    certificates::{Algorithm, Certificate, PrivateKey},
    webhook::{
        Endpoint, Lifetimes,
        renewal::{Data, LEAF, Policy, bundle, read},
    },
};

const DAY: Duration = Duration::from_secs(86_400);
const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn policy(service: &str) -> Policy {
    let names = Endpoint::service("system", service).names().unwrap();
    Policy { lifetimes: Lifetimes::new(DAY * 90, None).unwrap(), names }
}

fn renew(policy: &Policy, data: &Data, now: Timestamp) -> Data {
    policy.renew(data, now, || Ok((PrivateKey::generate(Algorithm::EcdsaP256)?, 2))).unwrap()
}

fn trusts(registered: &Data, served: &Data, now: Timestamp) -> bool {
    let (leaf, bundle) = (read(served, LEAF).unwrap().certificate, bundle(registered));
    let mut authorities = CertificateDer::pem_slice_iter(&bundle).map(|der| {
        let pem = der::pem::encode_string("CERTIFICATE", der::pem::LineEnding::LF, &der.unwrap()).unwrap();
        Certificate::parse(pem.as_bytes()).unwrap()
    });
    now < leaf.not_after() && authorities.any(|ca| leaf.is_signed_by(&ca) && now < ca.not_after())
}

#[test]
fn through_several_cas_trust_holds_whichever_side_sees_a_renewal_first() {
    let policy = policy("hooks");
    let mut data = renew(&policy, &Data::new(), START);
    let mut rotations = 0;

    for _ in 0..40 {
        let now = policy.due(&data).unwrap();
        let next = renew(&policy, &data, now);
        assert!(trusts(&data, &next, now) && trusts(&next, &data, now), "at {now}");
        assert_eq!(policy.due(&next), Some(now + DAY * 60));
        rotations += u32::from(next["ca-cert.pem"] != data["ca-cert.pem"]);
        data = next;
    }

    assert_eq!(rotations, 3);
}

#[test]
fn an_early_renewal_does_not_hurry_the_next_ca() {
    let (before, after) = (policy("old"), policy("new"));
    let late = START + DAY * 700;
    let data = renew(&before, &renew(&before, &Data::new(), START), late);
    assert_eq!(after.due(&data), None);

    let renamed = renew(&after, &data, late + DAY);

    assert_eq!(renamed["ca-cert.pem"], data["ca-cert.pem"]);
    assert_eq!(renamed["next-ca-cert.pem"], data["next-ca-cert.pem"]);
}

#[test]
fn a_ca_is_inherited_only_with_its_key_and_while_it_lasts() {
    let policy = policy("hooks");
    let theirs = renew(&policy, &Data::new(), START);
    let mut keyless = theirs.clone();
    keyless.insert("ca-key.pem".into(), theirs["tls.key"].clone());

    let ours = renew(&policy, &policy.inheritance(theirs.clone(), START), START);

    assert!(trusts(&theirs, &ours, START));
    assert!(policy.inheritance(keyless, START).is_empty());
    assert!(policy.inheritance(theirs, START + DAY * 890).is_empty());
}

#[test]
fn a_spoilt_secret_is_mended_and_keeps_what_is_not_ours() {
    let policy = policy("hooks");
    let spoilt =
        Data::from(["ca-cert.pem", "tls.crt", "note"].map(|key| (key.into(), ByteString(b"?".into()))));

    let mended = renew(&policy, &spoilt, START);

    assert!(trusts(&mended, &mended, START));
    assert_eq!((&mended["note"], &mended["cert.pem"]), (&spoilt["note"], &mended["tls.crt"]));
}

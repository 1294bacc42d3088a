//! OpenSSL is the other party: it makes the keys and CAs that users bring, and judges what we sign.

use std::{fs, path::Path, process::Command};

use jiff::SignedDuration;

use super::*;

fn openssl(folder: &Path, arguments: &str) -> String {
    let output = Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "openssl {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn request(usage: Usage, names: &[&str]) -> Request<'static> {
    let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap();
    Request {
        subject: if usage == Usage::Authority { "CN=root" } else { "CN=system:admin,O=system:masters" },
        usage,
        names: names.iter().map(|name| Name::parse(name).unwrap()).collect(),
        not_before: now,
        not_after: now + SignedDuration::from_hours(1),
        serial: u64::MAX,
    }
}

fn new_key() -> PrivateKey {
    PrivateKey::generate(Algorithm::EcdsaP256).unwrap()
}

fn assert_openssl_accepts(leaf: &Identity, authority: &Identity, checks: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ca.crt"), authority.certificate.pem()).unwrap();
    fs::write(folder.path().join("leaf.crt"), leaf.certificate.pem()).unwrap();
    fs::write(folder.path().join("leaf.key"), leaf.key.pem()).unwrap();
    openssl(folder.path(), &format!("verify -CAfile ca.crt {checks} leaf.crt"));
    openssl(folder.path(), "pkey -in leaf.key -check -noout");
}

#[test]
fn a_chain_of_ours_passes_strict_verification_and_reads_back() {
    for algorithm in [Algorithm::Rsa3072, Algorithm::EcdsaP256] {
        let key = PrivateKey::generate(algorithm).unwrap();
        let authority = request(Usage::Authority, &[]).sign(key, None).unwrap();
        let wanted = request(Usage::ServerAndClient, &["*.a.svc", "10.0.0.1", "fd00::1"]);
        let leaf = wanted.sign(new_key(), Some(&authority)).unwrap();

        for check in ["sslserver -verify_hostname b.a.svc", "sslclient -verify_ip fd00::1"] {
            assert_openssl_accepts(&leaf, &authority, &format!("-x509_strict -purpose {check}"));
        }
        let read = Identity::parse(leaf.certificate.pem(), leaf.key.pem()).unwrap().certificate;
        assert_eq!((read.names(), read.not_after()), (wanted.names, wanted.not_after));
        assert_eq!(read.subject(), wanted.subject);
        assert!(read.is_signed_by(&authority.certificate) && !read.is_authority());
    }
}

#[test]
fn a_corporate_authority_signs_in_every_usual_key_format() {
    let folder = tempfile::tempdir().unwrap();
    let read = |file| fs::read(folder.path().join(file)).unwrap();
    for make_key in [
        "genrsa -traditional -out ca.key 2048",
        "genrsa -out ca.key 2048",
        "ecparam -genkey -name prime256v1 -out ca.key",
        "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384 -out ca.key",
    ] {
        openssl(folder.path(), make_key);
        openssl(
            folder.path(),
            "req -x509 -key ca.key -subj /DC=com/DC=example/OU=a+OU=b/CN=root -out ca.crt",
        );
        let as_pasted =
            format!("subject=root\n{}", String::from_utf8(read("ca.crt")).unwrap()).replace('\n', "\r\n");
        let authority = Identity::parse(as_pasted.as_bytes(), &read("ca.key")).unwrap();

        let leaf = request(Usage::Client, &[]).sign(new_key(), Some(&authority)).unwrap();

        assert_openssl_accepts(&leaf, &authority, "-purpose sslclient");
        assert!(
            authority.certificate.is_authority() && leaf.certificate.is_signed_by(&authority.certificate)
        );
    }
}

#[test]
fn a_namesake_is_not_the_authority_but_its_renewal_is() {
    let sign = |key| request(Usage::Authority, &[]).sign(key, None).unwrap();
    let (authority, namesake) = (sign(new_key()), sign(new_key()));
    let renewed = sign(authority.key.clone()).certificate;
    let leaf = request(Usage::Server, &[]).sign(new_key(), Some(&authority)).unwrap().certificate;

    assert!(leaf.is_signed_by(&renewed) && renewed.has_identity_of(&authority.certificate));
    assert!(!leaf.is_signed_by(&namesake.certificate) && !renewed.has_identity_of(&namesake.certificate));
    assert!(matches!(Identity::new(leaf, authority.key), Err(Error::Mismatch)));
}

#[test]
fn a_wildcard_covers_one_label() {
    let covers = |ours, theirs| Name::parse(ours).unwrap().covers(&Name::parse(theirs).unwrap());

    assert!(covers("*.a.svc", "B.a.svc") && covers("::ffff:10.0.0.1", "10.0.0.1"));
    assert!(!covers("*.a.svc", "c.b.a.svc") && !covers("*.a.svc", "a.svc"));
    assert_eq!(["", "a b", "a.*.b", "https://a", "a."].map(Name::parse), [const { None }; 5]);
}

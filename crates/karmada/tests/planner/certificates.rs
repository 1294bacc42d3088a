//! What the certificates say, and what becomes of a PKI that is lost or damaged.

use std::collections::BTreeSet;

use der::{
    DecodePem,
    oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH},
};
use x509_cert::ext::pkix::ExtendedKeyUsage;

use crate::world::{World, days};

const ADMIN: &str = "CN=system:admin,O=system:masters";
const API_NAMES: &str = "localhost 127.0.0.1 kubernetes kubernetes.default kubernetes.default.svc \
    *.karmada-system.svc *.karmada-system.svc.cluster.local *.team.svc *.team.svc.cluster.local";
const ETCD_NAMES: &str = "localhost 127.0.0.1 fleet-karmada-etcd-client.team.svc.cluster.local \
    *.fleet-karmada-etcd.team.svc.cluster.local fleet-karmada-etcd-0.fleet-karmada-etcd.team.svc.cluster.local";

#[test]
fn each_certificate_has_upstreams_subject_usage_and_names() {
    let world = World::running();
    let (server, client) = (ID_KP_SERVER_AUTH, ID_KP_CLIENT_AUTH);

    for (pair, issuer, subject, usage, names) in [
        ("ca", "ca", "CN=karmada", vec![], ""),
        ("karmada", "ca", ADMIN, vec![server, client], API_NAMES),
        ("apiserver", "ca", "CN=karmada-apiserver", vec![server], API_NAMES),
        ("admin", "ca", ADMIN, vec![client], API_NAMES),
        ("front-proxy-ca", "front-proxy-ca", "CN=front-proxy-ca", vec![], ""),
        ("front-proxy-client", "front-proxy-ca", "CN=front-proxy-client", vec![client], ""),
        ("etcd-ca", "etcd-ca", "CN=karmada-etcd-ca", vec![], ""),
        ("etcd-server", "etcd-ca", "CN=karmada-etcd-server", vec![server, client], ETCD_NAMES),
        ("etcd-client", "etcd-ca", "CN=karmada-etcd-client", vec![server, client], ""),
    ] {
        let (certificate, authority) = (world.certificate(pair), world.certificate(issuer));
        let parsed = x509_cert::Certificate::from_pem(certificate.pem()).unwrap();
        let purposes = parsed.tbs_certificate().get_extension::<ExtendedKeyUsage>().unwrap();
        let certified = BTreeSet::from_iter(certificate.names().iter().map(ToString::to_string));

        assert!(certificate.is_signed_by(&authority), "{pair}");
        assert_eq!(certificate.is_authority(), pair == issuer, "{pair}");
        assert_eq!(certificate.subject(), subject);
        assert_eq!(purposes.map(|(_, it)| it.0).unwrap_or_default(), usage, "{pair}");
        assert_eq!(certified, names.split_whitespace().map(Into::into).collect(), "{pair}");
        assert!(certificate.not_before() < world.now, "{pair}");
        assert_eq!(
            certificate.not_after(),
            world.now + days(if pair == issuer { 3650 } else { 365 }),
            "{pair}"
        );
    }
}

#[test]
fn edited_names_are_certified_at_once_and_unusable_ones_are_reported() {
    let mut world = World::running();
    let roots = world.roots();

    world.set("karmadaAPIServer: {certSANs: [API.example, '2001:db8::1', 'https://x']}");
    world.set("etcd: {local: {serverCertSANs: ['*.etcd.example']}}").settle().assert_ready();

    assert!(world.is_certified("apiserver", "api.example") && world.is_certified("apiserver", "2001:db8::1"));
    assert!(world.is_certified("etcd-server", "*.etcd.example"));
    world.assert_left_out("https://x");

    world.set("karmadaAPIServer: {certSANs: null}").settle().assert_all_applied();
    assert!(!world.is_certified("apiserver", "api.example"));
    assert_eq!(world.roots(), roots);
}

#[test]
fn a_lost_pki_is_never_regenerated_and_can_be_restored() {
    let losses: [fn(&mut World) -> &mut World; 2] = [
        |world| world.remove("Secret/cert"),
        |world| world.tamper("Secret/cert", "metadata: {labels: null}"),
    ];
    for lose in losses {
        let mut world = World::running();
        let backup = world.child("Secret/cert").clone();

        lose(&mut world).settle();
        assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Failed", "PKIMissing"]);
        assert_eq!(world.condition("CertificatesValid"), "False/Missing");

        world.local.put(backup);
        world.settle().assert_ready();
        assert_eq!(world.log, [""; 0]);
    }
}

#[test]
fn a_pki_that_is_lost_during_the_install_is_not_regenerated_under_running_pods() {
    let mut world = World::new("{}");

    world.reconcile().remove("Secret/cert").settle();

    assert_eq!(world.waits_for(), "PKIMissing");
}

#[test]
fn a_damaged_authority_or_token_key_stops_everything() {
    for file in ["ca.crt", "ca.key", "front-proxy-ca.key", "etcd-ca.crt", "karmada.key"] {
        let mut world = World::running();

        world.overwrite("cert", file, b"damaged").settle();

        assert_eq!(
            [&*world.condition("Ready"), world.waits_for()],
            ["False/Failed", "PKIUnusable"],
            "{file}"
        );
        assert!(world.message("CertificatesValid").contains(file));
        assert!(world.log.is_empty());
    }
}

#[test]
fn any_other_damaged_leaf_is_reissued() {
    let mut world = World::running();
    let (stranger, mut roots) = (world.file("cert", "etcd-client.crt"), world.roots());

    world.overwrite("cert", "karmada.crt", b"damaged").overwrite("cert", "front-proxy-client.crt", &stranger);
    world.overwrite("cert", "apiserver.key", b"damaged").settle().assert_ready();

    assert!(world.certificate("karmada").is_signed_by(&world.certificate("ca")));
    assert!(world.certificate("front-proxy-client").is_signed_by(&world.certificate("front-proxy-ca")));
    roots.insert("apiserver.key".into(), world.roots()["apiserver.key"].clone());
    assert_eq!(world.roots(), roots);
    assert_ne!(world.file("cert", "apiserver.key"), b"damaged");
}

#[test]
fn with_all_kubeconfigs_gone_new_ones_are_issued_and_their_users_restart() {
    let mut world = World::running();
    for name in world.all("Secret").iter().filter(|name| name.ends_with("-config")) {
        world.remove(&format!("Secret/{name}"));
    }

    let waves = world.waves();

    assert_eq!(
        waves,
        [
            "aggregated-apiserver kube-controller-manager webhook",
            "controller-manager scheduler metrics-adapter"
        ]
    );
    assert!(world.certificate("admin").is_signed_by(&world.certificate("ca")));
    world.assert_ready();
}

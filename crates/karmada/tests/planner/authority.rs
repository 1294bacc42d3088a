//! A CA of the user's own.

use windlass_runtime::{
    SignedDuration,
    certificates::{Algorithm, Identity, PrivateKey, Request, Usage},
};

use crate::{
    renewal::RESTARTS,
    world::{World, days},
};

const SPEC: &str = "customCertificate: {apiServerCACert: {name: own}}";
const TEN_MINUTES: SignedDuration = SignedDuration::from_mins(10);

fn key() -> PrivateKey {
    PrivateKey::generate(Algorithm::EcdsaP256).unwrap()
}

fn certify(world: &World, key: PrivateKey, usage: Usage, life: i64) -> Identity {
    let (not_before, not_after) = (world.now - days(10), world.now + days(life));
    Request { subject: "CN=own", usage, names: [].into(), not_before, not_after, serial: 2 }
        .sign(key, None)
        .unwrap()
}

fn offer(world: &mut World, key: PrivateKey, life: i64) -> Identity {
    let own = certify(world, key, Usage::Authority, life);
    world.put_secret("team", "own", &[("tls.crt", own.certificate.pem()), ("tls.key", own.key.pem())]);
    own
}

#[test]
fn it_signs_the_leaves_and_none_outlasts_it() {
    let mut world = World::new(SPEC);
    let own = offer(&mut world, key(), 100).certificate;

    world.settle().assert_ready();

    assert_eq!(world.admin().authority().unwrap(), own.pem());
    for leaf in ["karmada", "apiserver", "admin"].map(|pair| world.certificate(pair)) {
        assert!(leaf.is_signed_by(&own) && leaf.not_after() == own.not_after());
    }
}

#[test]
fn one_that_cannot_be_used_is_never_replaced_by_a_generated_one() {
    let base = World::new(SPEC);
    let [good, leaf, expired] = [(Usage::Authority, 9), (Usage::Server, 9), (Usage::Authority, -1)]
        .map(|(usage, life)| certify(&base, key(), usage, life));
    let files = |certificate: &Identity, key: &Identity| {
        [certificate.certificate.pem().to_vec(), key.key.pem().to_vec()]
    };
    for (name, [certificate, key], cause) in [
        ("other", files(&good, &good), "there is no Secret team/own"),
        ("own", files(&leaf, &leaf), "is not a CA"),
        ("own", files(&expired, &expired), "expired at"),
        ("own", files(&good, &leaf), "the key does not belong to the certificate"),
        ("own", [vec![], vec![]], "cannot use tls.crt"),
    ] {
        let mut world = base.clone();

        world.put_secret("team", name, &[("tls.crt", &certificate), ("tls.key", &key)]).settle();

        assert_eq!(world.waits_for(), "PKIUnusable");
        assert!(world.message("Ready").contains(cause), "{}", world.message("Ready"));
        assert!(world.child("Secret/cert").is_null());
        assert_eq!(world.last_plan.recheck, Some(world.now + SignedDuration::from_secs(10)));
    }
}

#[test]
fn a_new_certificate_for_the_same_key_is_taken_up_everywhere() {
    let mut world = World::new(SPEC);
    let old = offer(&mut world, key(), 20);
    world.settle().forget_history();
    assert_eq!(world.condition("CertificatesValid"), "False/AuthorityExpiring");

    let new = offer(&mut world, old.key, 1000).certificate;
    world.run_for(TEN_MINUTES).assert_ready();

    assert_eq!(world.take_restarts().join(" "), RESTARTS.join(" "));
    assert_eq!(world.admin().authority().unwrap(), new.pem());
    assert_eq!(world.certificate("apiserver").not_after(), world.now + days(365));
    assert_eq!(world.condition("CertificatesValid"), "True/Valid");
    let bundle = format!(r#""caBundle":{}"#, world.child("Secret/cert")["data"]["ca.crt"]);
    let api = serde_json::to_string(&world.api.objects).unwrap();
    assert_eq!([api.matches(&bundle).count(), api.matches("caBundle").count()], [8 + 13 + 4 + 1; 2]);
}

#[test]
fn another_ca_is_reported_and_not_applied() {
    let mut world = World::running();
    offer(&mut world, key(), 1000);

    world.edit(SPEC).settle().assert_ready();

    world.assert_left_out("is not the CA in use");
    assert!(world.log.is_empty());
}

#[test]
fn renewals_go_on_after_its_secret_is_gone() {
    let mut world = World::new(SPEC);
    let own = offer(&mut world, key(), 1000).certificate;
    world.settle().local.delete("Secret/team/own");

    world.now += days(340);
    world.settle().assert_left_out("there is no Secret team/own");

    let leaf = world.certificate("apiserver");
    assert!(leaf.is_signed_by(&own) && leaf.not_after() == world.now + days(365));
}

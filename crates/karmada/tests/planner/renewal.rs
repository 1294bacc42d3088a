//! Certificates are renewed in time, and the components restart in order.

use windlass_runtime::SignedDuration;

use crate::world::{World, days};

const LEAVES: [&str; 6] =
    ["karmada", "apiserver", "admin", "front-proxy-client", "etcd-server", "etcd-client"];
const SECOND: SignedDuration = SignedDuration::from_secs(1);
pub const RESTARTS: [&str; 3] = [
    "apiserver",
    "aggregated-apiserver kube-controller-manager webhook",
    "controller-manager scheduler metrics-adapter",
];

#[test]
fn all_leaves_are_renewed_thirty_days_ahead_under_the_same_cas_and_keys() {
    let (mut world, before) = (World::running(), World::running());

    world.run_for(days(335) - SECOND).settle();
    assert!(world.log.is_empty());

    world.run_for(SECOND).assert_ready();
    assert_eq!(LEAVES.map(|pair| world.certificate(pair).not_after()), [world.now + days(365); 6]);
    assert_eq!(world.roots(), before.roots());
    assert_eq!(world.admin().client().unwrap().1, before.admin().client().unwrap().1);
    assert_eq!(world.file("webhook-cert", "tls.crt"), world.file("cert", "karmada.crt"));
    assert_eq!(world.file("etcd-cert", "etcd-server.crt"), world.file("cert", "etcd-server.crt"));
}

#[test]
fn the_components_but_etcd_restart_once_and_in_order() {
    let mut world = World::running();

    world.now += days(335);

    assert_eq!(world.waves(), RESTARTS);
}

#[test]
fn no_pod_restarts_before_every_secret_is_renewed_and_ready_stays_true() {
    let mut world = World::running();
    world.now += days(335);

    while world.pass() || world.roll_out() {
        assert_eq!(world.condition("Ready"), "True/Completed");
    }

    let (secrets, rest) = world.log.split_at(12);
    assert!(secrets.iter().all(|line| line.starts_with("patch Secret")), "{secrets:?}");
    assert!(rest.iter().all(|line| line.starts_with("patch Deployment")), "{rest:?}");
}

#[test]
fn a_short_lifetime_reissues_at_once_and_renews_with_a_third_left() {
    let mut world = World::running();

    assert_eq!(world.annotate("certificate-lifetime", "12h").waves(), RESTARTS);

    assert_eq!(LEAVES.map(|pair| world.certificate(pair).not_after()), [world.now + days(1) / 2; 6]);
    assert_eq!(world.last_plan.recheck, Some(world.now + days(1) / 3));
}

#[test]
fn shortening_even_a_short_lifetime_reissues_at_once() {
    let mut world = World::running();
    world.annotate("certificate-lifetime", "1h").settle();

    world.annotate("certificate-lifetime", "1m").settle().run_for(SECOND * 100).assert_ready();

    assert_eq!(world.certificate("admin").not_after(), world.now + SECOND * 40);
}

#[test]
fn a_longer_lifetime_waits_for_the_next_renewal() {
    let mut world = World::running();

    assert!(world.edit("customCertificate: {leafCertValidityDays: 730}").waves().is_empty());

    world.run_for(days(335));
    assert_eq!(world.certificate("admin").not_after(), world.now + days(730));
}

#[test]
fn behind_a_stuck_component_the_others_restart_after_a_deadline() {
    for (lifetime, patience) in [("720h", 600), ("9m", 60)] {
        let mut world = World::running();
        world.stuck.insert("apiserver");

        assert_eq!(world.annotate("certificate-lifetime", lifetime).waves(), ["apiserver"]);
        assert_eq!([&*world.condition("Ready"), world.waits_for()], ["True/Completed", "RollingOut"]);
        assert!(world.run_for(SECOND * (patience - 1)).settle().take_restarts().is_empty());

        assert_eq!(world.run_for(SECOND * 2).take_restarts().join(" "), RESTARTS[1..].join(" "));
    }
}

#[test]
fn a_control_plane_whose_certificates_have_expired_is_brought_back() {
    let mut world = World::running();
    world.now += days(500);
    world.down.extend(["apiserver", "webhook"]);

    let restarts = world.reconcile().roll_out().then(|| world.settle().take_restarts());
    assert_eq!(restarts.unwrap(), ["apiserver", "webhook"]);
    assert_eq!(world.condition("CertificatesValid"), "True/Valid");

    world.down.clear();
    world.settle().assert_ready();
}

#[test]
fn a_clock_that_goes_back_loses_no_restart() {
    let mut world = World::running();
    world.run_for(days(335)).forget_history();

    world.now -= SECOND * 60;

    assert_eq!(world.set("karmadaAPIServer: {certSANs: [api.example]}").waves(), RESTARTS);
}

#[test]
fn near_the_end_of_its_ca_it_warns_and_stops_renewing() {
    let mut world = World::running();
    let end = world.certificate("ca").not_after();
    world.now = end - days(100);
    world.settle().forget_history();
    assert_eq!(LEAVES.map(|pair| world.certificate(pair).not_after()), [end; 6]);
    assert_eq!(world.condition("CertificatesValid"), "True/Valid");

    world.run_for(days(70));
    assert_eq!(world.condition("CertificatesValid"), "False/AuthorityExpiring");
    assert_eq!(world.message("CertificatesValid"), format!("ca.crt is the first to expire, at {end}"));

    world.run_for(days(31)).settle();
    assert_eq!(world.condition("CertificatesValid"), "False/Expired");
    assert!(world.log.is_empty() && world.last_plan.recheck.is_none());
}

#[test]
fn nothing_is_renewed_while_suspended_and_the_status_says_what_that_costs() {
    let mut world = World::running();
    world.edit("suspend: true").settle();

    world.run_for(days(366));

    assert!(world.log.is_empty());
    assert_eq!(world.condition("CertificatesValid"), "False/Expired");
    assert_eq!(world.edit("suspend: false").waves(), RESTARTS);
}

#[test]
fn a_renewal_that_cannot_be_stored_is_reported_as_expiry_when_that_comes() {
    let mut world = World::running();
    world.local.forbidden.insert(world.id("Secret/cert"));

    world.now += days(366);
    world.settle();

    assert_eq!([&*world.condition("CertificatesValid"), world.waits_for()], ["False/Expired", "WriteFailed"]);
}

#[test]
fn neither_a_paused_deployment_nor_anothers_unwritable_secret_keeps_a_component_from_restarting() {
    let mut world = World::running();
    world.tamper("Deployment/scheduler", "spec: {paused: true}");
    world.local.forbidden.insert(world.id("Secret/search-config"));

    world.now += days(335);

    assert_eq!(world.waves(), RESTARTS);
    assert_eq!(world.workload("scheduler")["spec"]["paused"], false);
}

#[test]
fn a_controller_that_is_between_pods_leaves_ready_true_until_kubernetes_gives_up() {
    let mut world = World::running();
    world.stuck.insert("kube-controller-manager");
    world.now += days(335);
    world.settle().down.insert("kube-controller-manager");

    assert_eq!(world.settle().condition("Ready"), "True/Completed");

    let given_up =
        "status: {conditions: [{type: Progressing, reason: ProgressDeadlineExceeded, message: too slow}]}";
    world.tamper("Deployment/kube-controller-manager", given_up).reconcile();
    assert_eq!(world.condition("Ready"), "False/Progressing");
    assert!(world.message("Ready").ends_with("too slow"));
}

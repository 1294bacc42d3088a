//! Certificates are renewed in time, and no fault ever costs the PKI.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use windlass_e2e::{Fault, Kind, eventually, karmada::objects::files, objects::condition};
use windlass_runtime::certificates::{Certificate, Identity, Request, Usage};

use super::fleet::*;

const DAY: SignedDuration = SignedDuration::from_hours(24);
const LEAVES: [(&str, &str); 5] = [
    ("apiserver", "ca"),
    ("karmada", "ca"),
    ("front-proxy-client", "front-proxy-ca"),
    ("etcd-server", "etcd-ca"),
    ("etcd-client", "etcd-ca"),
];

fn identity(pki: &BTreeMap<String, String>, pair: &str) -> Identity {
    Identity::parse(pki[&format!("{pair}.crt")].as_bytes(), pki[&format!("{pair}.key")].as_bytes()).unwrap()
}

/// What a renewal is judged against.
pub struct Renewal {
    pki: BTreeMap<String, String>,
    keys: BTreeMap<String, String>,
    admin: [String; 2],
}

async fn admin(fleet: &Fleet) -> [String; 2] {
    [
        fleet.kubeconfig("user", "client-certificate-data").await,
        fleet.kubeconfig("user", "client-key-data").await,
    ]
}

impl Renewal {
    /// Gives the API server a certificate that is due so many seconds from now.
    pub async fn due_in(seconds: i64, fleet: &Fleet) -> Self {
        let (mut pki, keys, admin) = (fleet.files(PKI).await, fleet.keys().await, admin(fleet).await);
        let Identity { certificate, key } = identity(&pki, "apiserver");
        let request = Request {
            subject: "CN=karmada-apiserver",
            usage: Usage::Server,
            names: certificate.names(),
            not_before: certificate.not_before(),
            not_after: Timestamp::now() + DAY * 30 + SignedDuration::from_secs(seconds),
            serial: 2,
        };
        let aged = request.sign(key, Some(&identity(&pki, "ca"))).unwrap();
        let aged = String::from_utf8(aged.certificate.pem().into()).unwrap();
        fleet.patch(Kind::Secret, PKI, json!({"stringData": {"apiserver.crt": aged}})).await;
        pki.insert("apiserver.crt".into(), aged);
        Self { pki, keys, admin }
    }

    /// Waits for the last restart, and checks that the certificates are new and nothing else is.
    pub async fn completes(&self, fleet: &Fleet) {
        for name in standard_deployments() {
            let has_restarted = |it: &Value| {
                it["spec"]["template"]["metadata"]["annotations"]["windlass.dev/renewed-at"].is_string()
                    && it["status"]["observedGeneration"] == it["metadata"]["generation"]
            };
            fleet.until(Kind::Deployment, name, has_restarted).await;
        }
        fleet.settled().await;

        let pki = fleet.files(PKI).await;
        assert_eq!(fleet.keys().await, self.keys);
        for (leaf, authority) in LEAVES {
            let new: Certificate = identity(&pki, leaf).certificate;
            assert_ne!(new.pem(), identity(&self.pki, leaf).certificate.pem(), "{leaf}");
            assert!(new.is_signed_by(&identity(&self.pki, authority).certificate), "{leaf}");
            assert!(new.not_after() > Timestamp::now() + DAY * 364, "{leaf}");
        }
        assert_eq!(fleet.files("fleet-karmada-etcd-cert").await["etcd-server.crt"], pki["etcd-server.crt"]);
        assert_eq!(fleet.files("fleet-karmada-webhook-cert").await["tls.crt"], pki["karmada.crt"]);
        assert_eq!(fleet.files("fleet-karmada-scheduler-config").await, fleet.files(ADMIN_CONFIG).await);
        let [certificate, key] = admin(fleet).await;
        assert!(certificate != self.admin[0] && key == self.admin[1]);
    }
}

/// <https://github.com/karmada-io/karmada/issues/4787>
#[tokio::test]
async fn leaves_near_expiry_are_renewed_under_their_ca_and_the_components_restart_in_order() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    let history = fleet.history().await;
    fleet.host.hold(API_SERVER);

    let renewal = Renewal::due_in(2, &fleet).await;

    fleet.waits("RollingOut", API_SERVER).await;
    fleet.silence(&controller).await;
    assert_eq!(fleet.host.take_restarted(), [API_SERVER]);
    fleet.host.release(API_SERVER);
    renewal.completes(&fleet).await;
    let (restarted, names) = (fleet.host.take_restarted(), DEPLOYMENTS.map(|(_, name)| name));
    assert_eq!(sorted(&restarted[..3]), sorted(&names[1..4]));
    assert_eq!(sorted(&restarted[3..]), sorted(&names[4..7]));
    history.assert_always_ready(&fleet).await;

    // The controller's own watches work with the new client certificate.
    returns(&fleet.inner_api().await, Kind::ClusterRole, "karmada-view").await;
}

#[tokio::test]
async fn a_read_of_the_pki_that_fails_or_hangs_regenerates_nothing() {
    let fleet = Fleet::new(json!({})).await;
    fleet.host.hold(ETCD);
    let mut first = fleet.start("").await;
    fleet.waits("ComponentNotReady", ETCD).await;
    fleet.silence(&first).await;
    first.stop().await;
    let pki = fleet.get(Kind::Secret, PKI).await;

    for fault in [Fault::Refuse(500), Fault::Refuse(404), Fault::LoseReply, Fault::Hold] {
        let proxy = fleet.proxy().await;
        proxy.inject(on("GET", "/secrets", fault));
        let mut controller = fleet.start_behind(proxy, "").await;
        match fault {
            Fault::Hold => controller.proxy.held(1).await,
            _ => {
                let is_failure = |line: &&str| line.contains("WARN") && line.contains("Secret");
                let has_tried_again = async || controller.log().lines().filter(is_failure).nth(2).map(drop);
                eventually("three failed reads", has_tried_again).await;
            }
        }
        controller.proxy.heal().await;
        fleet.several_passes(&controller).await;

        assert_eq!(writes_to(&controller, "/secrets"), NONE, "{fault:?}");
        controller.stop().await;
    }
    assert_eq!(fleet.get(Kind::Secret, PKI).await, pki);
}

#[tokio::test]
async fn a_pki_whose_creation_went_unanswered_and_unseen_is_the_one_that_stays() {
    let fleet = Fleet::new(json!({})).await;
    fleet.host.hold(ETCD);
    let proxy = fleet.proxy().await;
    proxy.inject(on("POST", "/secrets", Fault::LoseReply));
    proxy.freeze_watches("secrets");
    let controller = fleet.start_behind(proxy, "").await;

    let pki = fleet.until(Kind::Secret, PKI, Value::is_object).await;
    eventually("a second try", async || (writes_to(&controller, "/secrets").len() > 1).then_some(())).await;
    controller.proxy.heal().await;

    fleet.waits("ComponentNotReady", ETCD).await;
    assert_eq!(fleet.get(Kind::Secret, PKI).await, pki);
    assert_eq!(fleet.files("fleet-karmada-etcd-cert").await["etcd-ca.crt"], files(&pki)["etcd-ca.crt"]);
}

#[tokio::test]
async fn a_deleted_pki_is_reported_and_never_made_anew_and_a_restored_one_restarts_nothing() {
    let (fleet, mut first) = Fleet::running(json!({})).await;
    let mut backup = fleet.get(Kind::Secret, PKI).await;
    backup["metadata"]["resourceVersion"].take();

    fleet.delete(Kind::Secret, PKI).await;

    let resource = fleet.waits("PKIMissing", PKI).await;
    assert_eq!(condition(&resource, "CertificatesValid")["status"], "False");
    first.stop().await;
    let second = fleet.start("").await;
    fleet.several_passes(&second).await;
    assert_eq!(fleet.get(Kind::Secret, PKI).await, Value::Null);

    fleet.create(Kind::Secret, backup).await;
    fleet.settled().await;
    fleet.silence(&second).await;
    assert_eq!(writes_to(&second, "/secrets"), NONE);
    assert_eq!(fleet.host.take_restarted(), NONE);
}

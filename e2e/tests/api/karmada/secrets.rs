//! The Secrets that a resource names: what they may make the controller do, and whose they may be.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use windlass_e2e::{Fault, Kind, Sandbox, karmada::KarmadaSandbox};
use windlass_runtime::certificates::{Algorithm, PrivateKey, Request, Usage};

use super::{certificates::Renewal, fleet::*};

const ETCD_CERT: &str = "fleet-karmada-etcd-cert";

fn external_etcd(namespace: &str, secret: &str) -> Value {
    let reference = json!({"namespace": namespace, "name": secret});
    components(
        json!({"etcd": {"external": {"endpoints": ["https://127.0.0.1:2379"], "secretRef": reference}}}),
    )
}

fn etcd_secret(name: &str) -> Value {
    json!({"metadata": {"name": name}, "stringData": {"ca.crt": "a", "tls.crt": "b", "tls.key": "c"}})
}

/// <https://github.com/karmada-io/karmada/issues/5975>
#[tokio::test]
async fn an_external_etcds_secret_is_untouched_by_install_renewal_and_deletion() {
    let fleet = Fleet::in_sandbox(KarmadaSandbox::new().await);
    let mut secret = etcd_secret(ETCD_CERT);
    // As when a local etcd's Secret was copied to make it.
    secret["metadata"]["labels"] = json!({"app.kubernetes.io/managed-by": "karmada-operator"});
    fleet.create(Kind::Secret, secret).await;
    let users = fleet.list(Kind::Secret, "").await;
    fleet.add("fleet", external_etcd(&fleet.name, ETCD_CERT)).await;
    let _controller = fleet.start("").await;
    fleet.settled().await;
    assert_eq!(sorted(fleet.host.take_started()), standard_deployments());

    Renewal::due_in(0, &fleet).await;
    fleet.until(Kind::Deployment, SCHEDULER, |it| it["metadata"]["generation"] != 1).await;
    fleet.remove("fleet").await;

    assert_eq!(fleet.list(Kind::Secret, "").await, users);
}

#[tokio::test]
async fn a_kubeconfig_that_runs_a_command_or_names_a_file_is_refused() {
    let fleet = Fleet::in_sandbox(KarmadaSandbox::new().await);
    let (host, was_called) = (fleet.proxy().await, Arc::new(AtomicBool::new(false)));
    let witness = was_called.clone();
    host.inject(move |_| {
        witness.store(true, Ordering::SeqCst);
        Fault::Refuse(401)
    });
    let folder = tempfile::tempdir().unwrap();
    let (file, trace) = (folder.path().join("file"), folder.path().join("trace"));
    std::fs::write(&file, "text").unwrap();
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [trace]});
    let provider = json!({"name": "gcp", "config": {"cmd-path": "touch", "cmd-args": trace}});
    let _controller = fleet.start("").await;

    for (section, field, value) in [
        ("user", "exec", exec),
        ("user", "auth-provider", provider),
        ("user", "tokenFile", json!(file)),
        ("user", "client-certificate", json!(file)),
        ("user", "client-key", json!(file)),
        ("cluster", "certificate-authority", json!(file)),
    ] {
        let (name, mut config) = (field.to_lowercase(), json!({"cluster": {"server": host.url}, "user": {}}));
        config[section][field] = value;
        KarmadaSandbox::store_kubeconfig(&fleet, &name, config["cluster"].take(), config["user"].take())
            .await;
        fleet.add(&name, on_host_of(&fleet.name, &name)).await;
        fleet
            .until(Kind::Karmada, &name, |it| is_waiting(it, "HostUnreachable", &format!("`{field}`")))
            .await;
    }

    assert!(!trace.exists() && !was_called.load(Ordering::SeqCst));
}

#[tokio::test]
async fn secrets_of_another_namespace_are_read_only_once_the_administrator_allows_it() {
    let (fleet, vault) = (Fleet::in_sandbox(KarmadaSandbox::new().await), Sandbox::new().await);
    let (now, day) = (Timestamp::now(), SignedDuration::from_hours(24));
    let request = Request {
        subject: "CN=company",
        usage: Usage::Authority,
        names: [].into(),
        not_before: now - day,
        not_after: now + day * 1000,
        serial: 2,
    };
    let authority = request.sign(PrivateKey::generate(Algorithm::EcdsaP256).unwrap(), None).unwrap();
    let [certificate, key] =
        [authority.certificate.pem(), authority.key.pem()].map(|pem| str::from_utf8(pem).unwrap());
    vault
        .create(
            Kind::Secret,
            json!({"metadata": {"name": "ca"}, "stringData": {"tls.crt": certificate, "tls.key": key}}),
        )
        .await;
    vault.create(Kind::Secret, etcd_secret("outside-karmada-etcd-cert")).await;
    let host = fleet.proxy().await;
    host.inject(|_| Fault::Refuse(401));
    KarmadaSandbox::store_kubeconfig(&vault, "host", json!({"server": host.url}), json!({})).await;
    fleet.host.hold(ETCD);
    fleet.host.hold("outside-karmada-apiserver");
    fleet
        .add(
            "fleet",
            json!({"customCertificate": {"apiServerCACert": {"namespace": vault.name, "name": "ca"}}}),
        )
        .await;
    fleet.add("outside", external_etcd(&vault.name, "outside-karmada-etcd-cert")).await;
    fleet.add("remote", on_host_of(&vault.name, "host")).await;

    let (proxy, was_read) = (fleet.proxy().await, Arc::new(AtomicBool::new(false)));
    let (witness, namespace) = (was_read.clone(), vault.name.clone());
    proxy.inject(move |seen| {
        witness.fetch_or(seen.path.contains(&namespace), Ordering::SeqCst);
        Fault::None
    });
    let mut strict = fleet.start_behind(proxy, "--allow-secrets-from=some-other").await;
    for (name, reason) in
        [("fleet", "PKIUnusable"), ("outside", "EtcdSecretUnusable"), ("remote", "HostUnreachable")]
    {
        fleet.until(Kind::Karmada, name, |it| is_waiting(it, reason, "--allow-secrets-from")).await;
    }
    strict.stop().await;
    assert!(!was_read.load(Ordering::SeqCst));
    assert_eq!(fleet.get(Kind::Secret, PKI).await, Value::Null);

    let _lenient = fleet.start(&format!("--allow-secrets-from=some-other,{}", vault.name)).await;
    fleet.waits("ComponentNotReady", ETCD).await;
    assert_eq!(fleet.files(PKI).await["ca.crt"], certificate);
    let copy = fleet.until(Kind::Secret, "outside-karmada-etcd-cert", Value::is_object).await;
    assert_eq!(copy["data"], vault.get(Kind::Secret, "outside-karmada-etcd-cert").await["data"]);
    fleet
        .until(Kind::Karmada, "remote", |it| is_waiting(it, "HostUnreachable", "injected by the test"))
        .await;
}

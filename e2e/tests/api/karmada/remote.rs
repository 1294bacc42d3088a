//! A control plane on another cluster than its resource.

use serde_json::{Value, json};
use windlass_e2e::{
    Controller, Fault, Kind, eventually,
    karmada::{KarmadaSandbox, RemoteHost, objects::files},
    tidb::objects::is_ready,
};

use super::fleet::*;

async fn on_remote_host() -> (Fleet, RemoteHost, Controller) {
    let fleet = Fleet::in_sandbox(KarmadaSandbox::new().await);
    let remote = fleet.remote_host().await;
    remote.host.add_node("a", "127.0.0.2", json!({})).await;
    KarmadaSandbox::store_kubeconfig(&fleet, "host", json!({"server": remote.proxy.url}), json!({})).await;
    fleet.add("fleet", on_host_of(&fleet.name, "host")).await;
    let controller = fleet.start("").await;
    (fleet, remote, controller)
}

/// <https://github.com/karmada-io/karmada/issues/7347>
#[tokio::test]
async fn the_local_copy_of_a_remote_kubeconfig_follows_it_through_conflicts_and_goes_with_it() {
    let (fleet, remote, controller) = on_remote_host().await;
    fleet.settled().await;
    let original = async || files(&remote.host.get(Kind::Secret, ADMIN_CONFIG).await);
    let first = original().await;
    assert_eq!(fleet.files(ADMIN_CONFIG).await, first);
    assert_eq!(Vec::from_iter(children(&fleet).await.into_keys()), [format!("Secret {ADMIN_CONFIG}")]);
    assert!(fleet.kubeconfig("cluster", "server").await.starts_with("https://127.0.0.2:"));
    returns(&remote.host, Kind::Deployment, SCHEDULER).await;
    returns(&fleet, Kind::Secret, ADMIN_CONFIG).await;

    controller.proxy.inject(on("PATCH", "/status", Fault::Refuse(409)));
    let refused = writes_to(&controller, "/status").len();
    fleet.edit(json!({"customCertificate": {"leafCertValidityDays": 30}})).await;
    eventually("repeated passes", async || {
        (writes_to(&controller, "/status").len() > refused + 2).then_some(())
    })
    .await;
    controller.proxy.heal().await;

    fleet.settled().await;
    assert_ne!(original().await, first);
    assert_eq!(fleet.files(ADMIN_CONFIG).await, original().await);

    fleet.remove("fleet").await;
    assert!(children(&remote.host).await.is_empty() && children(&fleet).await.is_empty());
    assert!(fleet.get(Kind::Secret, "host").await.is_object());
}

#[tokio::test]
async fn a_dead_host_is_reported_and_holds_up_a_deletion_until_a_label_releases_it() {
    let (fleet, remote, mut first) = on_remote_host().await;
    fleet.settled().await;
    fleet.silence(&first).await;
    first.stop().await;
    let (made, writes) = (children(&remote.host).await, remote.proxy.writes());

    remote.proxy.inject(on("GET", "/secrets", Fault::Refuse(500)));
    let _second = fleet.start("").await;
    assert!(!is_ready(&fleet.waits("HostUnreachable", "injected by the test").await));
    remote.proxy.heal().await;
    fleet.settled().await;
    assert_eq!(remote.proxy.writes(), writes);

    remote.proxy.inject(|_| Fault::Refuse(503));
    remote.proxy.expire_watches();
    fleet.waits("HostUnreachable", "injected by the test").await;
    fleet.delete(Kind::Karmada, "fleet").await;
    fleet.waits("HostUnreachable", "disable-cascading-deletion=true").await;

    let labels = json!({"operator.karmada.io/disable-cascading-deletion": "true"});
    fleet.patch(Kind::Karmada, "fleet", json!({"metadata": {"labels": labels}})).await;
    fleet.until(Kind::Karmada, "fleet", Value::is_null).await;
    assert_eq!(children(&remote.host).await, made);
}

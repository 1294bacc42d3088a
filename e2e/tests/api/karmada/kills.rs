//! Any write may be the last, be it to the host or to the new API.

use serde_json::{Value, json};
use windlass_e2e::{Kind, karmada::objects::files};

use super::{certificates::Renewal, fleet::*};

/// `writes` are some that the story cannot do without, and how many of each a controller must have been killed after.
async fn killed_after_every_write(
    fleet: &Fleet,
    story: impl Future<Output = ()>,
    writes: &[(&str, &str, usize)],
) {
    let last_writes = fleet.under_kills(story).await;
    for (method, path, least) in writes {
        let count =
            last_writes.iter().filter(|write| write.starts_with(method) && write.contains(path)).count();
        assert!(count >= *least, "only {count} kills came after {method} {path}: {last_writes:#?}");
    }
}

#[tokio::test]
async fn an_install_survives_a_kill_after_every_write() {
    let fleet = Fleet::new(json!({})).await;
    let install = async {
        let pki = fleet.until(Kind::Secret, PKI, Value::is_object).await;
        fleet.settled().await;
        assert_eq!(fleet.get(Kind::Secret, PKI).await, pki);
        assert_eq!(fleet.files("fleet-karmada-webhook-cert").await["tls.key"], files(&pki)["karmada.key"]);
    };
    let writes = [
        ("POST", "/secrets", 12),
        ("POST", "/services", 6),
        ("POST", "/statefulsets", 1),
        ("POST", "/deployments", 7),
        ("PATCH", "/customresourcedefinitions/", 3),
        ("PATCH", "webhookconfigurations/", 2),
        ("PATCH", "/apiservices/", 4),
        ("PATCH", "/clusterroles/", 3),
    ];

    killed_after_every_write(&fleet, install, &writes).await;

    assert_eq!(sorted(fleet.host.take_started()), sorted([vec![ETCD], standard_deployments()].concat()));
    assert_eq!(fleet.host.take_restarted(), NONE);
    assert_eq!(children(&fleet).await.len(), 12 + 6 + 1 + 7);
    for name in standard_deployments().into_iter().filter(|name| *name != API_SERVER) {
        assert_eq!(fleet.files(&format!("{name}-config")).await, fleet.files(ADMIN_CONFIG).await);
    }
}

#[tokio::test]
async fn a_renewal_survives_a_kill_after_every_write() {
    let (fleet, mut installer) = Fleet::running(json!({})).await;
    installer.stop().await;
    let (history, before) = (fleet.history().await, children(&fleet).await);
    let renewal = Renewal::due_in(0, &fleet).await;

    let writes = [("PATCH", "/secrets/", 12), ("PATCH", "/deployments/", 6)];
    killed_after_every_write(&fleet, renewal.completes(&fleet), &writes).await;

    let controller = fleet.start("").await;
    fleet.silence(&controller).await;
    let restarted = fleet.host.take_restarted();
    assert_eq!(restarted[0], API_SERVER);
    assert_eq!(sorted(restarted), standard_deployments());
    assert_eq!(children(&fleet).await, before);
    history.assert_always_ready(&fleet).await;
}

#[tokio::test]
async fn a_teardown_survives_a_kill_after_every_write() {
    let search = json!({"karmadaSearch": {"podDisruptionBudgetConfig": {"minAvailable": 1}}});
    let (fleet, mut installer) = Fleet::running(components(search)).await;
    fleet.until(Kind::Budget, SEARCH, Value::is_object).await;
    installer.stop().await;
    fleet.host.take_started();
    fleet.delete(Kind::Karmada, "fleet").await;

    let writes = [
        ("DELETE", "/deployments/", 8),
        ("DELETE", "/statefulsets/", 1),
        ("DELETE", "/services/", 7),
        ("DELETE", "/secrets/", 12),
    ];
    let teardown = async { _ = fleet.until(Kind::Karmada, "fleet", Value::is_null).await };
    killed_after_every_write(&fleet, teardown, &writes).await;

    assert_eq!(Vec::from_iter(children(&fleet).await.into_keys()), NONE);
    assert_eq!(fleet.host.take_started(), NONE);
    // This host collects no garbage. Any other would take a budget whose owner has gone.
    for budget in fleet.list(Kind::Budget, "").await {
        assert_eq!(budget["metadata"]["ownerReferences"][0]["name"], SEARCH);
    }
}

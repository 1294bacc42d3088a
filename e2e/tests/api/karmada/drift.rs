//! What is deleted returns, and what is edited is put back.

use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};
use windlass_e2e::{Admin, Kind, objects::condition, tidb::objects::is_ready};
use windlass_karmada_stand_in::CRDS;

use super::fleet::*;

const CLUSTERS: &str = "v1alpha1.cluster.karmada.io";

/// Replaces the field at `pointer`, and waits until it is as before.
async fn is_put_back(admin: &Admin, kind: Kind, name: &str, pointer: &str, value: Value) {
    let mut object = admin.get(kind, name).await;
    let before = std::mem::replace(object.pointer_mut(pointer).unwrap(), value.clone());
    let section = pointer.split('/').nth(1).unwrap();
    let patch = Patch::Merge(json!({section: object[section]}));
    let edited = admin.api(kind).patch(name, &PatchParams::default(), &patch).await.unwrap();
    assert_ne!(edited.data.pointer(pointer), Some(&before));
    admin.until(kind, name, |it| it.pointer(pointer) == Some(&before)).await;
}

#[tokio::test]
async fn drift_inside_the_new_api_is_repaired() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    let api = fleet.inner_api().await;
    let edits = [
        (Kind::Crd, POLICIES, "/spec/versions/0/served", json!(false)),
        (
            Kind::Crd,
            BINDINGS,
            "/spec/conversion/webhook/clientConfig/url",
            json!("https://127.0.0.1:1/convert"),
        ),
        (Kind::MutatingWebhooks, "mutating-config", "/webhooks/0/failurePolicy", json!("Ignore")),
        (Kind::ValidatingWebhooks, "validating-config", "/webhooks/0/rules/0/operations", json!(["CONNECT"])),
        (Kind::ClusterRole, "karmada-view", "/rules/0/verbs", json!(["*"])),
        (Kind::ClusterRoleBinding, "cluster-proxy-admin", "/subjects/0/name", json!("someone")),
        (Kind::ApiService, CLUSTERS, "/spec/service/name", json!("elsewhere")),
        (Kind::Service, "fleet-karmada-aggregated-apiserver", "/spec/externalName", json!("localhost")),
    ];

    for (kind, name, pointer, value) in edits {
        let before = api.get(kind, name).await;
        is_put_back(&api, kind, name, pointer, value).await;
        assert_eq!(returns(&api, kind, name).await.pointer(pointer), before.pointer(pointer));
    }

    fleet.silence(&controller).await;
    fleet.settled().await;
    assert_eq!(fleet.host.take_restarted(), NONE);
}

#[tokio::test]
async fn drift_on_the_host_is_repaired_and_what_others_may_change_is_left() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    for secret in [ADMIN_CONFIG, "fleet-karmada-etcd-cert", "fleet-karmada-webhook-cert"] {
        let before = fleet.get(Kind::Secret, secret).await;
        assert_eq!(returns(&fleet, Kind::Secret, secret).await["data"], before["data"]);
    }
    is_put_back(&fleet, Kind::Secret, "fleet-karmada-webhook-cert", "/data/tls.crt", json!("AAAA")).await;
    is_put_back(&fleet, Kind::Service, WEBHOOK, "/spec/ports/0/targetPort", json!(80)).await;
    is_put_back(&fleet, Kind::Deployment, WEBHOOK, "/spec/replicas", json!(0)).await;
    returns(&fleet, Kind::Service, API_SERVER).await;
    returns(&fleet, Kind::StatefulSet, ETCD).await;
    fleet.silence(&controller).await;
    assert_eq!(fleet.host.take_restarted(), NONE);

    is_put_back(
        &fleet,
        Kind::Deployment,
        SCHEDULER,
        "/spec/template/spec/containers/0/image",
        json!("other"),
    )
    .await;
    is_put_back(
        &fleet,
        Kind::Deployment,
        WEBHOOK,
        "/spec/template/spec/containers/0/command/1",
        json!("--other"),
    )
    .await;

    fleet.host.hold(SCHEDULER);
    returns(&fleet, Kind::Deployment, SCHEDULER).await;
    let resource = fleet
        .until(Kind::Karmada, "fleet", |it| condition(it, "SchedulerReady")["reason"] == "Unavailable")
        .await;
    assert!(!is_ready(&resource) && condition(&resource, "WebhookReady")["status"] == "True");
    fleet.host.release(SCHEDULER);
    fleet.settled().await;

    let restart = json!({"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "noon"}}});
    let edited =
        fleet.patch(Kind::Deployment, SCHEDULER, json!({"spec": {"replicas": 3, "template": restart}})).await;
    fleet.until(Kind::Deployment, SCHEDULER, |it| it["status"]["readyReplicas"] == 3).await;
    fleet.silence(&controller).await;
    assert_eq!(fleet.get(Kind::Deployment, SCHEDULER).await["spec"], edited["spec"]);
}

#[tokio::test]
async fn an_api_that_comes_back_empty_is_filled_again() {
    let (fleet, _controller) = Fleet::running(json!({})).await;
    let keys = fleet.keys().await;

    fleet.lose_data(PREFIX).await;

    let api = fleet.inner_api().await;
    let others = [
        (Kind::Namespace, "karmada-system"),
        (Kind::MutatingWebhooks, "mutating-config"),
        (Kind::ValidatingWebhooks, "validating-config"),
        (Kind::ClusterRole, "karmada-edit"),
        (Kind::ClusterRoleBinding, "cluster-proxy-admin"),
    ];
    for (kind, name) in CRDS.map(|name| (Kind::Crd, name)).into_iter().chain(others) {
        api.until(kind, name, Value::is_object).await;
    }
    api.until(Kind::ApiService, CLUSTERS, |it| condition(it, "Available")["status"] == "True").await;
    fleet.settled().await;
    assert_eq!(fleet.keys().await, keys);
}

//! Installing and removing, alone and beside other instances.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use windlass_e2e::{
    Kind,
    karmada::objects::is_settled,
    objects::condition,
    tidb::objects::{is_ready, name},
};
use windlass_runtime::certificates::Certificate;

use super::fleet::*;

/// <https://github.com/karmada-io/karmada/issues/3770>
#[tokio::test]
async fn an_install_that_stopped_at_a_slow_etcd_resumes_over_what_it_has_made() {
    let fleet = Fleet::new(Value::Null).await;
    fleet.host.hold(ETCD);
    let mut first = fleet.start("").await;
    let stuck = fleet.waits("ComponentNotReady", ETCD).await;
    fleet.silence(&first).await;
    assert_eq!(condition(&stuck, "Ready")["reason"], "Progressing");
    assert_eq!(fleet.host.take_started(), [ETCD]);
    assert_eq!(first.metric("windlass_karmada_ready{").await, 0.0);
    first.stop().await;
    let (made, pki) = (children(&fleet).await, fleet.files(PKI).await);

    let _second = fleet.start("").await;
    fleet.host.release(ETCD);

    let resource = fleet.settled().await;
    let (all, started) = (children(&fleet).await, fleet.host.take_started());
    assert!(made.iter().all(|(child, uid)| all[child] == *uid));
    assert_eq!(fleet.files(PKI).await, pki);
    assert_eq!(started[0], API_SERVER);
    assert_eq!(sorted(started), standard_deployments());
    assert_eq!(fleet.host.take_restarted(), NONE);
    assert_eq!(resource["status"]["secretRef"], json!({"namespace": fleet.name, "name": ADMIN_CONFIG}));
    assert_eq!(resource["status"]["apiServerService"]["name"], API_SERVER);
    assert_eq!(
        resource["status"]["karmadaVersion"],
        resource["spec"]["components"]["karmadaScheduler"]["imageTag"]
    );
}

/// <https://github.com/karmada-io/karmada/issues/4893>
#[tokio::test]
async fn conversion_and_admission_lead_to_the_instances_own_webhook() {
    let (fleet, _controller) = Fleet::running(json!({})).await;

    let (api, authority) = (fleet.inner_api().await, STANDARD.encode(&fleet.files(PKI).await["ca.crt"]));
    let mut clients =
        vec![api.get(Kind::Crd, BINDINGS).await["spec"]["conversion"]["webhook"]["clientConfig"].take()];
    for (kind, name) in
        [(Kind::MutatingWebhooks, "mutating-config"), (Kind::ValidatingWebhooks, "validating-config")]
    {
        let hooks = api.get(kind, name).await["webhooks"].take();
        clients.extend(hooks.as_array().unwrap().iter().map(|hook| hook["clientConfig"].clone()));
    }

    assert_eq!(clients.len(), 1 + 8 + 13);
    for client in clients {
        let url = client["url"].as_str().unwrap();
        assert!(url.starts_with(&format!("https://{WEBHOOK}.{}.svc:443/", fleet.name)), "{url}");
        assert_eq!(client["caBundle"], authority);
    }
}

/// <https://github.com/karmada-io/karmada/issues/7434>
#[tokio::test]
async fn tolerations_and_affinity_reach_the_pods_of_every_component() {
    let placement = |name: &str| {
        let term = json!({"matchExpressions": [{"key": name, "operator": "Exists"}]});
        let nodes = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}});
        json!({"tolerations": [{"key": name, "operator": "Exists"}], "affinity": {"nodeAffinity": nodes}})
    };
    let mut spec =
        components(DEPLOYMENTS.into_iter().map(|(field, name)| (field, placement(name))).collect());
    spec["components"]["etcd"]["local"] = placement(ETCD);

    let (fleet, _controller) = Fleet::running(spec).await;

    let workloads = DEPLOYMENTS.map(|(_, name)| (Kind::Deployment, name));
    for (kind, name) in workloads.into_iter().chain([(Kind::StatefulSet, ETCD)]) {
        let pod = fleet.get(kind, name).await["spec"]["template"]["spec"].take();
        assert_eq!(json!({"tolerations": pod["tolerations"], "affinity": pod["affinity"]}), placement(name));
    }
    assert_eq!(condition(&fleet.resource().await, "SpecApplied")["status"], "True");
}

/// <https://github.com/karmada-io/karmada/issues/6179>
#[tokio::test]
async fn two_instances_in_one_namespace_wait_for_select_and_delete_only_their_own() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    let fleets = children(&fleet).await;
    fleet.host.hold("other-karmada-etcd");

    fleet.add("other", json!({})).await;
    fleet.until(Kind::Karmada, "other", |it| is_waiting(it, "ComponentNotReady", "other-karmada-etcd")).await;
    fleet.silence(&controller).await;
    assert_eq!(fleet.get(Kind::Deployment, "other-karmada-apiserver").await, Value::Null);
    fleet.host.release("other-karmada-etcd");
    fleet.until(Kind::Karmada, "other", is_settled).await;

    for service in fleet.list(Kind::Service, "").await {
        let selected = service["spec"]["selector"]["app.kubernetes.io/instance"].as_str();
        assert_eq!(selected, name(&service).split('-').next());
    }
    assert_ne!(fleet.files("other-karmada-cert").await["ca.key"], fleet.files(PKI).await["ca.key"]);

    // This name would give the children that `fleet` has.
    fleet.add(PREFIX, json!({})).await;
    fleet.until(Kind::Karmada, PREFIX, |it| is_waiting(it, "NameTaken", "fleet")).await;
    fleet.remove(PREFIX).await;
    fleet.remove("other").await;
    assert_eq!(children(&fleet).await, fleets);
    assert!(is_ready(&fleet.resource().await));
}

/// <https://github.com/karmada-io/karmada/issues/4030>, <https://github.com/karmada-io/karmada/issues/4672>
#[tokio::test]
async fn deletion_takes_the_metrics_adapter_and_search_too_and_the_instances_metrics() {
    let (fleet, controller) = Fleet::running(components(json!({"karmadaSearch": {}}))).await;
    fleet.silence(&controller).await;
    let made = children(&fleet).await;
    for child in ["Deployment", "Service"]
        .map(|kind| ["metrics-adapter", "search"].map(|it| format!("{kind} {PREFIX}-{it}")))
        .concat()
    {
        assert!(made.contains_key(&child), "{child}");
    }
    let leaves =
        fleet.files(PKI).await.into_values().filter_map(|pem| Certificate::parse(pem.as_bytes()).ok());
    let expiry = leaves.map(|leaf| leaf.not_after().as_second()).min().unwrap();
    let metric = async |name| {
        controller.metric(&format!(r#"{name}{{namespace="{}",name="fleet"}}"#, fleet.name)).await
    };
    assert_eq!(metric("windlass_karmada_ready").await, 1.0);
    assert_eq!(metric("windlass_karmada_certificate_expiry_timestamp_seconds").await, expiry as f64);
    assert_eq!(controller.metric("karmada_build_info{").await, 1.0);
    assert!(
        controller
            .metric(r#"controller_runtime_reconcile_total{controller="karmada-operator-controller""#)
            .await
            > 0.0
    );

    fleet.remove("fleet").await;

    assert_eq!(Vec::from_iter(children(&fleet).await.into_keys()), NONE);
    let is_forgotten = async || (!controller.metrics().await.contains(r#"name="fleet""#)).then_some(());
    windlass_e2e::eventually("its metrics to go", is_forgotten).await;
}

#[tokio::test]
async fn an_invalid_spec_is_reported_and_makes_nothing_until_it_is_mended() {
    let fleet = Fleet::new(tarball_at("crds.tar.gz")).await;
    fleet.host.hold(ETCD);
    let controller = fleet.start("").await;

    assert!(fleet.event("fleet", "ValidationError").await.contains("httpSource.url"));
    fleet.until(Kind::Karmada, "fleet", |it| condition(it, "Ready")["reason"] == "ValidationError").await;
    fleet.silence(&controller).await;
    assert!(children(&fleet).await.is_empty());

    fleet.edit(json!({"crdTarball": null})).await;
    fleet.waits("ComponentNotReady", ETCD).await;
}

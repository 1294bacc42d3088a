//! What is put back, and what is left to others.

use kube::api::{Patch, PatchParams};
use windlass_istio_stand_in::{NEW, OLD};

use super::*;

/// https://github.com/istio/istio/issues/44239
#[tokio::test]
async fn failure_02_a_deleted_gateway_shows_in_the_status_and_returns_even_while_istiod_is_down() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{}").await;
    mesh.patch_status(Kind::Deployment, "istiod", json!({"availableReplicas": 0})).await;
    mesh.status("mesh", "RECONCILING", "/istiod has too few ready pods").await;
    mesh.jam(GATEWAY);

    mesh.delete(Kind::Deployment, GATEWAY).await;

    mesh.until(Kind::Deployment, GATEWAY, Value::is_object).await;
    mesh.unjam("istiod").await;
    let status = mesh.status("mesh", "RECONCILING", "/istio-ingressgateway is rolling out").await;
    assert_eq!(status["componentStatus"]["IngressGateways"]["status"], "RECONCILING");
    mesh.unjam(GATEWAY).await;
    mesh.healthy("mesh").await;
}

#[tokio::test]
async fn a_changed_or_removed_field_is_put_back_and_an_added_one_stays() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{}").await;
    let stolen =
        json!({"spec": {"template": {"spec": {"containers": [{"name": "discovery", "image": "other:1"}]}}}});
    for (kind, name, part, damage) in [
        (Kind::Deployment, "istiod", "/spec/template", stolen),
        (Kind::ConfigMap, "istio", "/data", json!({"data": null})),
        (Kind::ConfigMap, "istio", "/metadata/labels", json!({"metadata": {"labels": null}})),
        (Kind::Service, "istiod", "/spec/ports", json!({"spec": {"ports": [{"name": "other", "port": 1}]}})),
        (Kind::Autoscaler, GATEWAY, "/spec", json!({"spec": {"maxReplicas": 9}})),
    ] {
        let before = mesh.get(kind, name).await.pointer(part).unwrap().clone();
        mesh.patch(kind, name, damage).await;
        let has_it =
            |now: &Value| *now == before || now.as_array().is_some_and(|items| items.contains(&before[0]));
        mesh.until(kind, name, |object| object.pointer(part).is_some_and(has_it)).await;
    }
    mesh.healthy("mesh").await;
    let writes = writes_to_the_mesh(&controller).len();

    let restart = json!({"spec": {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}}}});
    mesh.jam(GATEWAY);
    mesh.patch(Kind::Deployment, GATEWAY, restart).await;
    mesh.status("mesh", "RECONCILING", "is rolling out").await;
    controller.idle().await;

    assert_eq!(writes_to_the_mesh(&controller).len(), writes);
}

#[tokio::test]
async fn replicas_are_put_back_after_a_person_but_left_to_an_autoscaler() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    let spec = "{profile: empty, components: {ingressGateways: [{name: edge, enabled: true, k8s: {replicaCount: 2}}]}}";
    mesh.install("edge", OLD, spec).await;
    let scale = async |manager: &str| {
        let params = PatchParams { field_manager: Some(manager.into()), ..PatchParams::default() };
        mesh.api(Kind::Deployment)
            .patch_scale("edge", &params, &Patch::Merge(json!({"spec": {"replicas": 4}})))
            .await
            .unwrap();
    };

    scale("kubectl").await;
    mesh.until(Kind::Deployment, "edge", |it| it["spec"]["replicas"] == 2).await;
    scale("kube-controller-manager").await;
    mesh.edit("edge", "tag: next").await;
    mesh.healthy("edge").await;

    assert_eq!(mesh.get(Kind::Deployment, "edge").await["spec"]["replicas"], 4);

    // The chart's autoscaler gives way to the user's own, and then there is none.
    let mut own = mesh.get(Kind::Autoscaler, "edge").await;
    own["metadata"] = json!({"name": "own"});
    mesh.create(Kind::Autoscaler, own).await;
    mesh.edit("edge", "values: {gateways: {istio-ingressgateway: {autoscaleEnabled: false}}}").await;
    mesh.healthy("edge").await;
    assert_eq!(mesh.get(Kind::Deployment, "edge").await["spec"]["replicas"], 4);
    mesh.delete(Kind::Autoscaler, "own").await;
    mesh.edit("edge", "tag: last").await;
    mesh.until(Kind::Deployment, "edge", |it| it["spec"]["replicas"] == 2).await;
}

#[tokio::test]
async fn an_object_that_is_fought_over_is_named_and_left_for_a_while() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("edge", OLD, &only_gateway("edge")).await;
    let damage = json!({"spec": {"maxReplicas": 9}});

    // Its creation was the first of 30.
    for _ in 1..30 {
        mesh.patch(Kind::Autoscaler, "edge", damage.clone()).await;
        mesh.until(Kind::Autoscaler, "edge", |it| it["spec"]["maxReplicas"] == 5).await;
    }
    mesh.patch(Kind::Autoscaler, "edge", damage).await;

    mesh.status("edge", "RECONCILING", "something keeps changing HorizontalPodAutoscaler").await;
    assert_eq!(mesh.get(Kind::Autoscaler, "edge").await["spec"]["maxReplicas"], 9);
}

/// https://github.com/istio-ecosystem/sail-operator/issues/1041
#[tokio::test]
async fn failure_07_a_validator_never_goes_back_to_ignore_even_if_the_cache_is_behind() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    mesh.install("mesh", OLD, "profile: minimal").await;
    let as_istiod = async |kind, name| {
        let mut hooks = mesh.get(kind, name).await["webhooks"].take();
        (hooks[0]["failurePolicy"], hooks[0]["clientConfig"]["caBundle"]) = (json!("Fail"), json!("Q0E="));
        mesh.patch(kind, name, json!({"webhooks": hooks})).await;
    };
    as_istiod(Kind::MutatingWebhooks, DEFAULT_TAG).await;
    as_istiod(Kind::ValidatingWebhooks, "istiod-default-validator").await;
    controller.proxy.freeze_watches("validatingwebhookconfigurations");
    as_istiod(Kind::ValidatingWebhooks, "istio-validator").await;

    mesh.annotate(Kind::IstioOperator, "mesh", json!({windlass_e2e::istio::VERSION: NEW})).await;
    mesh.healthy("mesh").await;

    let validators =
        ["istio-validator", "istiod-default-validator"].map(|name| (Kind::ValidatingWebhooks, name));
    for (kind, name) in validators.into_iter().chain([(Kind::MutatingWebhooks, DEFAULT_TAG)]) {
        let object = mesh.get(kind, name).await;
        let hook = &object["webhooks"][0];
        assert_eq!(label(&object, "operator.istio.io/version"), NEW);
        assert_eq!([&hook["failurePolicy"], &hook["clientConfig"]["caBundle"]], ["Fail", "Q0E="], "{name}");
    }
}

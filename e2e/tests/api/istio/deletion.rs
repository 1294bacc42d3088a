//! What goes with a resource, and what stays.

use windlass_e2e::Fault;
use windlass_istio_stand_in::{HUB, NEW, OLD};

use super::*;

const DELETION: &str = "windlass.dev/deletion";

/// https://github.com/istio/istio/issues/21827
#[tokio::test]
async fn failure_01_the_crds_and_the_users_configuration_outlive_the_resource() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{}").await;
    mesh.create(Kind::VirtualService, json!({"metadata": {"name": "shop"}})).await;
    mesh.create(Kind::Secret, json!({"metadata": {"name": "istio-ca-secret"}})).await;

    mesh.uninstall("mesh").await;

    for (kind, name) in [(Kind::VirtualService, "shop"), (Kind::Secret, "istio-ca-secret")] {
        assert_ne!(mesh.get(kind, name).await, Value::Null, "{name}");
    }
    let crd = mesh.get(Kind::Crd, "virtualservices.networking.istio.io").await;
    assert!(crd.is_object() && crd["metadata"]["deletionTimestamp"].is_null());
    let ours = format!("{OWNER}-namespace={}", mesh.name);
    for kind in [
        Kind::Deployment,
        Kind::Service,
        Kind::ServiceAccount,
        Kind::ClusterRole,
        Kind::MutatingWebhooks,
        Kind::ValidatingWebhooks,
    ] {
        assert_eq!(mesh.list(kind, &ours).await, [Value::Null; 0], "{kind:?}");
    }
}

/// https://github.com/istio/istio/pull/40578
#[tokio::test]
async fn failure_05_only_the_deleted_resources_own_gateways_go() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    for name in ["east", "west", "kept"] {
        mesh.install(name, OLD, &only_gateway(name)).await;
    }
    mesh.annotate(Kind::IstioOperator, "kept", json!({DELETION: "orphan"})).await;

    mesh.uninstall("east").await;
    mesh.uninstall("kept").await;

    let left: Vec<_> = mesh
        .list(Kind::Service, OWNER)
        .await
        .into_iter()
        .map(|mut it| it["metadata"]["name"].take())
        .collect();
    assert_eq!(left, ["kept", "west"]);
}

#[tokio::test]
async fn a_canary_revision_inherits_the_shared_gateway_and_the_old_one_waits_for_its_proxies() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("old", OLD, "revision: old").await;
    run_proxy(&mesh, "shop", "old").await;
    let service = mesh.get(Kind::Service, GATEWAY).await;

    let status = mesh.install("new", NEW, "revision: new").await;
    assert!(
        status["shared"].as_array().unwrap().contains(&json!(format!("Service {}/{GATEWAY}", mesh.name))),
        "{status}"
    );
    assert_eq!(label(&mesh.get(Kind::ServiceAccount, "istio-reader-service-account").await, OWNER), "new");
    mesh.delete(Kind::Deployment, GATEWAY).await;
    assert_eq!(label(&mesh.until(Kind::Deployment, GATEWAY, Value::is_object).await, OWNER), "old");

    mesh.edit("new", "values: {revisionTags: [default]}").await;
    mesh.until(Kind::ValidatingWebhooks, "istiod-default-validator", |it| label(it, "istio.io/rev") == "new")
        .await;
    mesh.until(Kind::MutatingWebhooks, DEFAULT_TAG, |it| label(it, "istio.io/rev") == "new").await;
    mesh.delete(Kind::IstioOperator, "old").await;
    mesh.status("old", "ACTION_REQUIRED", "/shop still use the revision old").await;
    mesh.until(Kind::Deployment, GATEWAY, |it| container(it)["image"] == format!("{HUB}/proxyv2:{NEW}"))
        .await;
    assert_ne!(mesh.get(Kind::Deployment, "istiod-old").await, Value::Null);

    mesh.delete(Kind::Pod, "shop").await;
    mesh.until(Kind::IstioOperator, "old", Value::is_null).await;
    assert_eq!(mesh.get(Kind::Deployment, "istiod-old").await, Value::Null);
    assert_eq!(mesh.get(Kind::Budget, GATEWAY).await, Value::Null);
    assert_eq!(mesh.get(Kind::Service, GATEWAY).await["metadata"]["uid"], service["metadata"]["uid"]);
    assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG]);
}

#[tokio::test]
async fn an_edited_revision_keeps_its_old_istiod_until_no_proxy_uses_it() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("mesh", OLD, "revision: blue").await;
    run_proxy(&mesh, "shop", "blue").await;

    mesh.jam("istiod-green");
    mesh.edit("mesh", "revision: green").await;
    let tagged =
        async || label(&mesh.get(Kind::MutatingWebhooks, DEFAULT_TAG).await, "istio.io/rev").to_owned();

    mesh.until(Kind::MutatingWebhooks, "istio-sidecar-injector-green", Value::is_object).await;
    mesh.status("mesh", "RECONCILING", "/istiod-green is rolling out").await;
    assert_eq!(tagged().await, "blue");
    // That it is down for a moment does not make it unused.
    mesh.patch_status(Kind::Deployment, "istiod-blue", json!({"availableReplicas": 0})).await;
    mesh.unjam("istiod-green").await;
    let status = mesh.healthy("mesh").await;
    assert!(status["warnings"][0].as_str().unwrap().contains("still use the revision blue"), "{status}");
    assert_eq!(tagged().await, "green");
    assert_ne!(mesh.get(Kind::Deployment, "istiod-blue").await, Value::Null);
    mesh.delete(Kind::Pod, "shop").await;
    mesh.until(Kind::Deployment, "istiod-blue", Value::is_null).await;
}

/// https://github.com/istio/istio/issues/35016
#[tokio::test]
async fn failure_10_a_deletion_that_cannot_learn_of_proxies_says_so_and_can_be_forced() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{profile: minimal, revision: blue}").await;
    controller
        .proxy
        .inject(|seen| if seen.path.ends_with("/pods") { Fault::Refuse(403) } else { Fault::None });

    mesh.delete(Kind::IstioOperator, "mesh").await;

    mesh.status("mesh", "ACTION_REQUIRED", "whether proxies use the revision blue: pods cannot be listed")
        .await;
    mesh.annotate(Kind::IstioOperator, "mesh", json!({DELETION: "force"})).await;
    mesh.until(Kind::IstioOperator, "mesh", Value::is_null).await;
    assert_eq!(mesh.get(Kind::Deployment, "istiod-blue").await, Value::Null);
    assert_ne!(mesh.get(Kind::ServiceAccount, "istio-reader-service-account").await, Value::Null);
}

#[tokio::test]
async fn a_gateway_stays_while_a_resource_that_could_never_be_rendered_may_need_it() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("old", OLD, &only_gateway("edge")).await;
    mesh.declare("new", "9.9.9", &only_gateway("edge")).await;
    let uid = mesh.get(Kind::Service, "edge").await["metadata"]["uid"].take();

    mesh.delete(Kind::IstioOperator, "old").await;

    mesh.status("old", "ACTION_REQUIRED", "/new has never been rendered, and may need Service").await;
    mesh.annotate(Kind::IstioOperator, "new", json!({windlass_e2e::istio::VERSION: NEW})).await;
    mesh.until(Kind::IstioOperator, "old", Value::is_null).await;
    let service = mesh.get(Kind::Service, "edge").await;
    assert_eq!((&service["metadata"]["uid"], label(&service, OWNER)), (&uid, "new"));
}

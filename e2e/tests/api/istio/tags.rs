//! The default tag, and injectors that overlap.

use windlass_e2e::istio::VERSION;
use windlass_istio_stand_in::{NEW, OLD};

use super::*;

/// https://github.com/istio/istio/issues/43932
#[tokio::test]
async fn failure_08_an_upgrade_that_left_two_injectors_active_is_repaired() {
    let mesh = Mesh::new().await;
    let mut first = mesh.start("").await;
    mesh.install("mesh", OLD, "profile: minimal").await;
    assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG]);
    first.stop().await;
    // Upstream applies the chart's own form, and switches it off only after a successful upgrade.
    let mut injector = mesh.get(Kind::MutatingWebhooks, DEFAULT_TAG).await;
    injector["metadata"] = json!({"name": INJECTOR, "labels": mesh.get(Kind::MutatingWebhooks, INJECTOR).await["metadata"]["labels"]});
    mesh.apply_as_upstream(Kind::MutatingWebhooks, &injector).await;
    assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG, INJECTOR]);

    mesh.annotate(Kind::IstioOperator, "mesh", json!({VERSION: NEW})).await;
    let _second = mesh.start("").await;
    mesh.healthy("mesh").await;

    assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG]);
}

/// https://github.com/istio/istio/issues/48643
#[tokio::test]
async fn failure_09_the_default_tag_moves_only_when_someone_moves_it() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    let tagged = async || mesh.until(Kind::MutatingWebhooks, DEFAULT_TAG, Value::is_object).await;
    mesh.install("stable", OLD, "{profile: minimal, revision: stable}").await;

    let status = mesh.install("plain", OLD, "profile: minimal").await;

    assert!(
        status["warnings"][0].as_str().unwrap().starts_with("the tag default stays on the revision stable"),
        "{status}"
    );
    assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG]);
    controller.idle().await;
    mesh.delete(Kind::MutatingWebhooks, DEFAULT_TAG).await;
    assert_eq!(label(&tagged().await, "istio.io/rev"), "stable");
    assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG]);

    // `istioctl tag set` leaves the owner's labels on it.
    let mut hooks = tagged().await["webhooks"].take();
    hooks
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|hook| hook["clientConfig"]["service"]["name"] = json!("istiod"));
    let moved = json!({"metadata": {"labels": {"istio.io/rev": "default"}}, "webhooks": hooks});
    let uid = mesh.patch(Kind::MutatingWebhooks, DEFAULT_TAG, moved).await["metadata"]["uid"].take();
    mesh.until(Kind::IstioOperator, "stable", |it| it["status"]["defaultTag"].is_null()).await;
    mesh.uninstall("stable").await;
    controller.idle().await;
    let tag = tagged().await;
    assert_eq!((&tag["metadata"]["uid"], label(&tag, "istio.io/rev")), (&uid, "default"));
}

#[tokio::test]
async fn an_injector_that_would_overlap_another_stops_the_installation_unless_it_is_forced() {
    let mesh = Mesh::new().await;
    let hook = json!({
        "name": "sidecar-injector.istio.io",
        "clientConfig": {"url": "https://127.0.0.1:1/inject"},
        "namespaceSelector": {"matchLabels": {"istio-injection": "enabled"}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    });
    let metadata = json!({"name": "by-hand", "labels": {"istio.io/rev": "by-hand"}});
    mesh.create(Kind::MutatingWebhooks, json!({"metadata": metadata, "webhooks": [hook]})).await;
    let mut strict = mesh.start("").await;

    mesh.declare("mesh", OLD, "profile: minimal").await;

    mesh.status("mesh", "ERROR", "IST0139: the webhooks istio-revision-tag-default and by-hand would both")
        .await;
    strict.stop().await;
    assert_eq!(writes_to_the_mesh(&strict), [""; 0]);
    mesh.edit("mesh", "values: {global: {badKey: 1}}").await;
    let _forced = mesh.start("--force").await;
    let warnings = mesh.healthy("mesh").await["warnings"].to_string();
    assert!(
        warnings.contains("IST0139") && warnings.contains("spec.values.global.badKey: unknown key"),
        "{warnings}"
    );
}

#[tokio::test]
async fn the_tag_is_not_taken_from_a_control_plane_that_has_no_resource() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    // istioctl's objects, too, name a resource that does not exist.
    mesh.install("stable", OLD, "{profile: minimal, revision: stable}").await;
    mesh.annotate(Kind::IstioOperator, "stable", json!({"windlass.dev/deletion": "orphan"})).await;
    mesh.uninstall("stable").await;

    mesh.install("plain", OLD, "profile: minimal").await;

    assert_eq!(label(&mesh.get(Kind::MutatingWebhooks, DEFAULT_TAG).await, "istio.io/rev"), "stable");
}

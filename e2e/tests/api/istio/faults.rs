//! Specs that are wrong, and failures that pass.

use windlass_e2e::{Fault, istio::VERSION};
use windlass_istio_stand_in::OLD;

use super::*;

/// https://github.com/istio/istio/issues/21521
#[tokio::test]
async fn failure_03_a_fault_in_the_spec_is_named_in_the_status_and_leaves_the_mesh_as_it_was() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{}").await;
    let writes = writes_to_the_mesh(&controller);
    let overlay = |path: &str| {
        let overlay =
            format!("{{kind: Deployment, name: {GATEWAY}, patches: [{{path: '{path}', value: 1}}]}}");
        format!(
            "{{tag: next, values: {{pilot: null}}, components: {{ingressGateways: [{{name: {GATEWAY}, k8s: {{overlays: [{overlay}]}}}}]}}}}"
        )
    };

    // Each also changes the images, which would show if any part were applied.
    for (edit, message) in [
        (
            "{tag: next, values: {pilot: {autoscaleEnable: true}}}".into(),
            "spec.values.pilot.autoscaleEnable: unknown key (did you mean autoscaleEnabled?)",
        ),
        ("{values: {pilot: {autoscaleEnable: null, mood: grim}}}".into(), "unknown mood"),
        (overlay("spec.template.spec.containers.[name:proxy].image"), "[name:proxy] matches nothing"),
        (overlay("spec.replica"), ".spec.replica: field not declared in schema"),
    ] {
        mesh.edit("mesh", &edit).await;
        mesh.status("mesh", "ERROR", message).await;
    }
    mesh.annotate(Kind::IstioOperator, "mesh", json!({VERSION: "1.25.0"})).await;
    let status = mesh
        .status("mesh", "ERROR", "Istio 1.25.0 are not in --charts-dir, which holds 1.30.0, 1.23.0")
        .await;

    assert_eq!(status["version"], OLD);
    assert_eq!(writes_to_the_mesh(&controller), writes);
    for counted in
        ["cr_validation_error", "manifest_patch_error", "manifest_render_error", "cr_merge_failure"]
    {
        assert!(
            controller.metric(&format!("istio_install_operator_{counted}_total")).await >= 1.0,
            "{counted}"
        );
    }
    // It can still be deleted.
    mesh.uninstall("mesh").await;
    assert_eq!(mesh.get(Kind::Deployment, GATEWAY).await, Value::Null);
}

/// https://github.com/istio/istio/issues/40522
#[tokio::test]
async fn failure_04_once_a_passing_cause_is_gone_it_becomes_healthy_with_no_edit() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("--ready-timeout=1s").await;
    controller.proxy.inject(|seen| {
        if seen.write.is_some() && seen.path.contains("/configmaps/") {
            Fault::Refuse(503)
        } else {
            Fault::None
        }
    });
    mesh.jam("istiod");
    let edge = mesh.named("edge");
    mesh.declare(
        "mesh",
        OLD,
        &format!("components: {{ingressGateways: [{{name: {GATEWAY}, namespace: {edge}}}]}}"),
    )
    .await;

    let status = mesh.status("mesh", "ERROR", "cannot apply ConfigMap").await;
    assert_eq!(status["componentStatus"]["Pilot"]["error"], status["message"]);
    controller.proxy.heal().await;
    mesh.status("mesh", "ERROR", "/istiod is rolling out, after more than 1s").await;
    mesh.unjam("istiod").await;
    mesh.status("mesh", "ERROR", &format!("namespaces \"{edge}\" not found")).await;
    mesh.create(Kind::Namespace, json!({"metadata": {"name": edge}})).await;

    mesh.healthy("mesh").await;
}

#[tokio::test]
async fn resources_that_are_not_its_own_are_left_untouched() {
    let mesh = Mesh::new().await;
    let resources = [
        ("ignored", json!({"install.istio.io/ignoreReconcile": "true"}), json!({"revision": "blue"})),
        ("other", json!({}), json!({"revision": "green"})),
        ("ambient", json!({}), json!({"revision": "blue", "profile": "ambient", "namespace": mesh.name})),
    ];
    for (name, annotations, spec) in resources {
        mesh.create(
            Kind::IstioOperator,
            json!({"metadata": {"name": name, "annotations": annotations}, "spec": spec}),
        )
        .await;
    }
    let controller = mesh.start("--revision=blue").await;

    mesh.until(Kind::IstioOperator, "ambient", |it| {
        windlass_e2e::objects::wait(it, "istio")["reason"] == "Ignored"
    })
    .await;
    controller.idle().await;
    assert_eq!(controller.proxy.writes().len(), 1);

    mesh.annotate(Kind::IstioOperator, "ambient", json!({VERSION: OLD})).await;
    assert_eq!(mesh.healthy("ambient").await["componentStatus"]["Ztunnel"]["status"], "HEALTHY");
}

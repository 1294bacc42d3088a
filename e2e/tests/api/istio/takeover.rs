//! Installations that upstream's operator made.

use std::process::Command;

use windlass_cluster::process::Run;
use windlass_e2e::binary;
use windlass_istio_stand_in::OLD;

use super::*;

const CA: &str = "Q0E=";

/// Declares the resource, and applies its objects with upstream's manager and labels, and none of our marks.
async fn install_as_upstream(mesh: &Mesh) {
    mesh.declare("mesh", "", "{}").await;
    let file = mesh.folder.path().join("mesh.json");
    std::fs::write(&file, mesh.get(Kind::IstioOperator, "mesh").await.to_string()).unwrap();
    let server = mesh.client.apiserver_version().await.unwrap().git_version;
    let mut render = Command::new(binary("istio"));
    render.args(["render", "--istio-version", OLD, "--kube-version", &server, "-f"]).arg(file);
    let kinds = [Kind::Deployment, Kind::Service, Kind::ConfigMap, Kind::Budget, Kind::MutatingWebhooks];
    for mut object in
        serde_saphyr::from_multiple::<Value>(&mesh.with_charts(render, "").read().unwrap()).unwrap()
    {
        object["metadata"].as_object_mut().unwrap().remove("annotations");
        // Upstream copies istiod's bundle into the tag.
        if object["metadata"]["name"] == DEFAULT_TAG {
            object["webhooks"][0]["clientConfig"]["caBundle"] = json!(CA);
        }
        if let Some(kind) = kinds.into_iter().find(|kind| object["kind"] == kind.resource().kind) {
            mesh.apply_as_upstream(kind, &object).await;
        }
    }
}

async fn templates(mesh: &Mesh) -> Vec<Value> {
    mesh.list(Kind::Deployment, OWNER).await.into_iter().map(|mut it| it["spec"]["template"].take()).collect()
}

/// https://github.com/istio/istio/issues/20329
#[tokio::test]
async fn failure_12_adoption_keeps_the_version_and_the_pods_and_prunes_what_older_versions_left() {
    let mesh = Mesh::new().await;
    install_as_upstream(&mesh).await;
    let before = templates(&mesh).await;
    let check = format!("takeover check -o json -n {} {}", mesh.name, mesh.controller_args());
    let check = mesh.windlass(&check, "").await;
    assert!(check.disruption().is_empty() && check.names("update").contains(&"istiod".into()), "{check:#?}");
    let mut labels = mesh.get(Kind::Service, "istiod").await["metadata"]["labels"].take();
    // Kubernetes gives a Service's endpoints its labels.
    mesh.create(Kind::Endpoints, json!({"metadata": {"name": "istiod", "labels": labels}})).await;
    (labels["operator.istio.io/version"], labels["istio.io/rev"]) = (json!("1.9.0"), json!("ancient"));
    mesh.create(Kind::ConfigMap, json!({"metadata": {"name": "mixer", "labels": labels}})).await;
    // A revision that was tried and rolled back.
    labels["operator.istio.io/version"] = json!(windlass_istio_stand_in::NEW);
    mesh.create(Kind::ConfigMap, json!({"metadata": {"name": "canary", "labels": labels}})).await;
    labels[format!("{OWNER}-not-pruned")] = json!("true");
    mesh.create(Kind::ConfigMap, json!({"metadata": {"name": "spared", "labels": labels}})).await;

    let _controller = mesh.start("").await;

    assert_eq!(mesh.healthy("mesh").await["version"], OLD);
    assert_eq!((before.len(), templates(&mesh).await), (2, before));
    assert_eq!(
        mesh.get(Kind::MutatingWebhooks, DEFAULT_TAG).await["webhooks"][0]["clientConfig"]["caBundle"],
        CA
    );
    assert_eq!(mesh.get(Kind::ConfigMap, "mixer").await, Value::Null);
    assert_ne!(mesh.get(Kind::ConfigMap, "spared").await, Value::Null);
    assert_ne!(mesh.get(Kind::Endpoints, "istiod").await, Value::Null);
}

#[tokio::test]
async fn an_adoption_that_would_restart_pods_waits_for_consent() {
    let mesh = Mesh::new().await;
    install_as_upstream(&mesh).await;
    let image =
        json!({"spec": {"template": {"spec": {"containers": [{"name": "istio-proxy", "image": "hotfix"}]}}}});
    mesh.patch(Kind::Deployment, GATEWAY, image).await;

    let controller = mesh.start("").await;

    mesh.status("mesh", "ACTION_REQUIRED", "would restart its pods, which differ in /spec/containers/0/")
        .await;
    assert_eq!(writes_to_the_mesh(&controller), [""; 0]);
    mesh.annotate(Kind::IstioOperator, "mesh", json!({"windlass.dev/allow-restart": "true"})).await;
    mesh.healthy("mesh").await;
    assert_ne!(container(&mesh.get(Kind::Deployment, GATEWAY).await)["image"], "hotfix");
}

#[tokio::test]
async fn a_dry_run_shows_the_whole_adoption_and_writes_nothing() {
    let mesh = Mesh::new().await;
    install_as_upstream(&mesh).await;
    let finalizers = json!({"metadata": {"finalizers": ["istio-finalizer.install.istio.io"]}});
    mesh.patch(Kind::IstioOperator, "mesh", finalizers).await;

    let controller = mesh.start("--dry-run").await;

    controller.logged(&format!("would apply Deployment {}/{GATEWAY}", mesh.name)).await;
    assert_eq!(controller.proxy.writes_and_events(), [""; 0]);
}

#[tokio::test]
async fn what_an_ignored_resource_holds_is_adopted_only_once_that_is_gone() {
    let mesh = Mesh::new().await;
    install_as_upstream(&mesh).await;
    mesh.annotate(Kind::IstioOperator, "mesh", json!({"install.istio.io/ignoreReconcile": "true"})).await;
    let (before, _controller) = (templates(&mesh).await, mesh.start("").await);

    mesh.declare("heir", "", "{}").await;

    mesh.status(
        "heir",
        "ACTION_REQUIRED",
        "/mesh, which has the annotation install.istio.io/ignoreReconcile",
    )
    .await;
    mesh.uninstall("mesh").await;
    assert_eq!(mesh.healthy("heir").await["version"], OLD);
    assert_eq!(templates(&mesh).await, before);
    assert_eq!(label(&mesh.get(Kind::MutatingWebhooks, DEFAULT_TAG).await, OWNER), "heir");
}

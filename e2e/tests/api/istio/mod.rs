//! The istio controller, with real helm, the stand-in's charts and no pods.
//!
//! `failure_NN` tests rule out a failure of upstream's, which the link above each describes.

mod chaos;
mod charts;
mod deletion;
mod drift;
mod faults;
mod forecast;
mod install;
mod program;
mod tags;
mod takeover;

use serde_json::{Value, json};
use windlass_e2e::{Controller, Kind, eventually, istio::Mesh};

const GATEWAY: &str = "istio-ingressgateway";
const INJECTOR: &str = "istio-sidecar-injector";
const DEFAULT_TAG: &str = "istio-revision-tag-default";
const OWNER: &str = "install.operator.istio.io/owning-resource";

fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    object["metadata"]["labels"][key].as_str().unwrap_or_default()
}

fn container(workload: &Value) -> &Value {
    &workload["spec"]["template"]["spec"]["containers"][0]
}

fn only_gateway(name: &str) -> String {
    format!("{{profile: empty, components: {{ingressGateways: [{{name: {name}, enabled: true}}]}}}}")
}

/// Waits until a controller that has just started has rendered, and acted on that.
async fn settled(controller: &Controller) {
    let rendered = async || controller.metric("istio_install_operator_render_manifest_total").await > 0.0;
    eventually("a rendering", async || rendered().await.then_some(())).await;
    controller.idle().await;
}

/// The controller's writes to anything but the resources.
fn writes_to_the_mesh(controller: &Controller) -> Vec<String> {
    controller.proxy.writes().into_iter().filter(|write| !write.contains("/istiooperators/")).collect()
}

/// The webhook configurations that take pods in a namespace labelled `istio-injection=enabled`.
async fn default_injectors(mesh: &Mesh) -> Vec<String> {
    let takes =
        |hook: &Value| hook["namespaceSelector"]["matchLabels"] == json!({"istio-injection": "enabled"});
    let all = mesh.list(Kind::MutatingWebhooks, "istio.io/rev").await;
    let active = all.iter().filter(|it| it["webhooks"].as_array().unwrap().iter().any(takes));
    active.map(|it| it["metadata"]["name"].as_str().unwrap().into()).collect()
}

/// A running pod that `revision` injected.
async fn run_proxy(mesh: &Mesh, name: &str, revision: &str) {
    let metadata = json!({
        "name": name,
        "labels": {"service.istio.io/canonical-name": name},
        "annotations": {"istio.io/rev": revision},
    });
    mesh.create(
        Kind::Pod,
        json!({"metadata": metadata, "spec": {"containers": [{"name": "app", "image": "app"}]}}),
    )
    .await;
    mesh.patch_status(Kind::Pod, name, json!({"phase": "Running"})).await;
}

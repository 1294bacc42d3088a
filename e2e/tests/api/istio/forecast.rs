//! What `windlass plan` says of a mesh, against what then happens. No pod runs here, so it names workloads.

use windlass_istio_stand_in::OLD;

use super::*;

#[tokio::test]
async fn the_workloads_that_were_planned_to_restart_and_to_go_do() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{components: {egressGateways: [{name: out, enabled: true}]}}").await;
    let before = mesh.list(Kind::Deployment, OWNER).await;
    let edit = json!({"components": {
        "pilot": {"k8s": {"env": [{"name": "A", "value": "b"}]}},
        "ingressGateways": [{"name": GATEWAY, "enabled": true, "k8s": {"serviceAnnotations": {"a": "b"}}}],
        "egressGateways": [{"name": "out", "enabled": false}],
    }});
    let manifest = mesh.edited(Kind::IstioOperator, "mesh", &json!({"spec": edit})).await;
    let blind =
        mesh.windlass("plan -f - --fail-on restart --controller-arg istio=--download=false", &manifest).await;

    let planned = mesh.plan_and_edit(Kind::IstioOperator, "mesh", edit, &mesh.controller_args()).await;
    mesh.healthy("mesh").await;

    let mut happened = Vec::new();
    for old in &before {
        let name = old["metadata"]["name"].as_str().unwrap();
        match mesh.get(Kind::Deployment, name).await {
            Value::Null => happened.push(format!("remove {name}")),
            new if new["spec"]["template"] != old["spec"]["template"] => {
                happened.push(format!("restart {name}"))
            }
            _ => {}
        }
    }
    assert_eq!((happened.len(), happened), (2, planned.disruption()));
    assert!(blind.code == 3 && blind.out.contains("cannot be foreseen"), "{blind:#?}");
}

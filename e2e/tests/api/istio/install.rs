//! Installing, upgrading and pruning.

use windlass_e2e::istio::VERSION;
use windlass_istio_stand_in::{HUB, NEW, OLD};

use super::*;

#[tokio::test]
async fn each_component_waits_for_what_it_needs_and_no_wait_holds_up_another_resource() {
    let mesh = Mesh::new().await;
    let _controller = mesh.start("--workers=1").await;
    mesh.jam("istiod");
    mesh.declare("mesh", OLD, "components: {cni: {enabled: true}, ztunnel: {enabled: true, tag: 7}}").await;

    let status = mesh.status("mesh", "RECONCILING", "/istiod is rolling out").await;
    assert_eq!(status["componentStatus"]["Base"], json!({"status": "HEALTHY"}));
    assert_eq!(mesh.get(Kind::Deployment, GATEWAY).await, Value::Null);
    assert_eq!(mesh.get(Kind::DaemonSet, "istio-cni-node").await, Value::Null);
    // It asks for no version, and gets that of its istiod.
    assert_eq!(mesh.install("edge", "", &only_gateway("edge")).await["version"], OLD);

    mesh.unjam("istiod").await;
    let status = mesh.healthy("mesh").await;
    let components = Vec::from_iter(status["componentStatus"].as_object().unwrap().keys());
    assert_eq!(components, ["Base", "Cni", "IngressGateways", "Pilot", "Ztunnel"]);
    assert_eq!(container(&mesh.get(Kind::DaemonSet, "ztunnel").await)["image"], format!("{HUB}/ztunnel:7"));
    let labels = json!({
        OWNER: "mesh",
        "install.operator.istio.io/owning-resource-namespace": mesh.name,
        "operator.istio.io/component": "Pilot",
        "operator.istio.io/managed": "Reconcile",
        "operator.istio.io/version": OLD,
        "istio.io/rev": "default",
    });
    assert_eq!(mesh.get(Kind::ConfigMap, "istio").await["metadata"]["labels"], labels);
}

#[tokio::test]
async fn an_upgrade_keeps_the_gateways_address_and_prunes_only_once_all_is_healthy() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    mesh.install("mesh", OLD, "{}").await;
    let before = mesh.get(Kind::Service, GATEWAY).await;
    assert!(before["spec"]["ports"][0]["nodePort"].is_u64());

    mesh.jam("istiod");
    mesh.annotate(Kind::IstioOperator, "mesh", json!({VERSION: NEW})).await;
    mesh.status("mesh", "RECONCILING", "/istiod is rolling out").await;
    assert_eq!(
        container(&mesh.get(Kind::Deployment, GATEWAY).await)["image"],
        format!("{HUB}/proxyv2:{OLD}")
    );
    assert_ne!(mesh.get(Kind::Budget, GATEWAY).await, Value::Null);

    mesh.unjam("istiod").await;
    mesh.healthy("mesh").await;
    let after = mesh.get(Kind::Service, GATEWAY).await;
    assert_eq!((&after["metadata"]["uid"], &after["spec"]), (&before["metadata"]["uid"], &before["spec"]));
    assert_eq!(
        container(&mesh.get(Kind::Deployment, GATEWAY).await)["image"],
        format!("{HUB}/proxyv2:{NEW}")
    );
    assert_eq!(mesh.get(Kind::Budget, GATEWAY).await, Value::Null);
    assert_ne!(mesh.get(Kind::NetworkPolicy, GATEWAY).await, Value::Null);
    let pruned = r#"istio_install_operator_resource_prune_total{kind="policy/PodDisruptionBudget"}"#;
    assert!(controller.metric(pruned).await >= 1.0);

    // The way back is open, but for the CRDs.
    mesh.annotate(Kind::IstioOperator, "mesh", json!({VERSION: OLD})).await;
    mesh.healthy("mesh").await;
    assert_eq!(mesh.get(Kind::NetworkPolicy, GATEWAY).await, Value::Null);
    let crd = mesh.get(Kind::Crd, "virtualservices.networking.istio.io").await;
    assert_eq!(label(&crd, "operator.istio.io/version"), NEW);
}

/// https://github.com/istio/istio/issues/28707
#[tokio::test]
async fn failure_06_a_restart_writes_nothing() {
    let mesh = Mesh::new().await;
    let mut first = mesh.start("").await;
    // With a warning, and beside a resource that is in error.
    mesh.install("mesh", OLD, "{addonComponents: {kiali: {}}, values: {revisionTags: [prod]}}").await;
    mesh.declare("broken", "9.9.9", &only_gateway("edge")).await;
    mesh.status("broken", "ERROR", "9.9.9").await;
    first.idle().await;
    first.stop().await;

    let second = mesh.start("").await;
    settled(&second).await;

    assert_eq!(second.proxy.writes_and_events(), [""; 0]);
}

/// https://github.com/istio/istio/issues/33841
#[tokio::test]
async fn failure_11_a_port_on_both_protocols_appears_twice_in_the_order_given() {
    let mesh = Mesh::new().await;
    let controller = mesh.start("").await;
    let spec = "
        profile: empty
        components:
          egressGateways:
            - name: edge
              enabled: true
              k8s:
                service:
                  ports:
                    - {name: quic, port: 443, targetPort: 8443, protocol: UDP}
                    - {name: https, port: 443, targetPort: 8443}
                    - {name: http, port: 80, targetPort: 8080}";
    // With no annotation and nothing installed, it gets the newest charts.
    assert_eq!(mesh.install("edge", "", spec).await["version"], NEW);

    let service = mesh.get(Kind::Service, "edge").await;
    let ports: Vec<_> = service["spec"]["ports"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["port"], it["protocol"]]))
        .collect();
    assert_eq!(json!(ports), json!([[443, "UDP"], [443, "TCP"], [80, "TCP"]]));
    assert_eq!(writes_to_the_mesh(&controller).iter().filter(|it| it.ends_with("/services/edge")).count(), 1);
}

#[tokio::test]
async fn a_missing_istio_namespace_is_made_with_its_network() {
    let (mesh, namespace) = (Mesh::new().await, format!("made-{:x}", fastrand::u32(..)));
    let (values, components) = (json!({"global": {"network": "east"}}), json!({"cni": {"enabled": true}}));
    let spec =
        json!({"profile": "empty", "namespace": namespace, "values": values, "components": components});
    mesh.create(Kind::IstioOperator, json!({"metadata": {"name": "mesh"}, "spec": spec})).await;
    let _controller = mesh.start("").await;

    mesh.healthy("mesh").await;

    assert_eq!(label(&mesh.get(Kind::Namespace, &namespace).await, "topology.istio.io/network"), "east");
}

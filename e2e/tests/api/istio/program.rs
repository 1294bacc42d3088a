//! Upstream's command line and environment.

use std::process::Command;

use windlass_e2e::binary;
use windlass_istio_stand_in::OLD;

use super::*;

#[tokio::test]
async fn it_runs_under_upstreams_command_line_with_its_lease_metrics_and_log_scopes() {
    let mesh = Mesh::new().await;
    let mut command = Command::new(binary("istio"));
    command.args([
        "server",
        "--monitoring-host=127.0.0.1",
        "--monitoring-port=0",
        "--ctrlz_address=*",
        "--ctrlz_port=0",
    ]);
    command.args(["--max-concurrent-reconciles", "2", "--log_output_level=default:info"]);
    command.env("WATCH_NAMESPACE", format!("{}, {}", mesh.named("other"), mesh.name));
    command.env("LEADER_ELECTION_NAMESPACE", &mesh.name).env("REVISION", "blue").env("RENEW_DEADLINE", "1h");
    let controller = mesh.launch(mesh.proxy().await, mesh.with_charts(command, ""));
    let elsewhere = mesh.in_namespace("default");
    elsewhere
        .create(Kind::IstioOperator, json!({"metadata": {"name": "unwatched"}, "spec": {"revision": "blue"}}))
        .await;
    controller.ready().await;

    mesh.install("mesh", OLD, "{profile: minimal, revision: blue}").await;

    assert_eq!(elsewhere.get(Kind::IstioOperator, "unwatched").await["status"], Value::Null);
    for lease in ["istio-operator-lock-blue", "windlass-istio-blue"] {
        assert_eq!(mesh.get(Kind::Lease, lease).await["spec"]["leaseDurationSeconds"], 7200, "{lease}");
    }
    controller.idle().await;
    for series in [
        "version{",
        r#"reconcile_request_total{reason="create"}"#,
        r#"render_manifest_total{component="Pilot"}"#,
        r#"resource_creation_total{kind="apps/Deployment"}"#,
        r#"owned_resource_total{kind="/Service"}"#,
    ] {
        assert_eq!(controller.metric(&format!("istio_install_operator_{series}")).await, 1.0, "{series}");
    }

    assert!(controller.logged("serving debug").await.contains("127.0.0.1:"));
    let level = async |scope: &str| {
        let (_, body) = controller.ask("debug", "GET", &format!("/scopej/{scope}"), "").await;
        serde_json::from_slice::<Value>(&body).unwrap()["output_level"].take()
    };
    for wanted in ["none", "debug"] {
        let body = json!({"name": "klog", "output_level": wanted}).to_string();
        assert_eq!(controller.ask("debug", "PUT", "/scopej/klog", &body).await.0, 202);
        assert_eq!([level("klog").await, level("installer").await], [wanted, "info"]);
    }
    mesh.delete(Kind::ConfigMap, "istio-blue").await;
    controller.logged("apply ConfigMap").await;
    assert_eq!(controller.ask("debug", "GET", "/scopej/nothing", "").await.0, 400);
    assert_eq!(controller.ask("debug", "GET", "/envj/", "").await.0, 404);
}

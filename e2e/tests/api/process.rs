//! The face that every binary shows: health, metrics, traces, the debug listener, TLS and `install`.

use std::process::Command;

use opentelemetry_proto::tonic::{collector::trace::v1::ExportTraceServiceRequest, trace::v1::Span};
use prost::Message;
use serde_json::{Value, json};
use windlass_cluster::process::Run;
use windlass_e2e::{Fault, Kind, Running, Sandbox, binary, objects};

use crate::runtime::{answered, ask};

#[tokio::test]
async fn it_is_alive_at_once_but_ready_and_a_candidate_only_with_full_caches() {
    let sandbox = Sandbox::new().await;
    let proxy = sandbox.proxy().await;
    proxy.inject(|seen| if seen.path.ends_with("/configmaps") { Fault::Hold } else { Fault::None });
    let probe = sandbox.start_behind(proxy, "probe", "");
    probe.proxy.held(1).await;

    assert_eq!(probe.ask("metrics", "GET", "/healthz", "").await.0, 200);
    assert_eq!(probe.ask("metrics", "GET", "/readyz", "").await.0, 503);
    assert_eq!(probe.proxy.changes_where(|_| true), [""; 0]);

    probe.proxy.heal().await;
    probe.ready().await;
}

#[tokio::test]
async fn metrics_have_the_names_that_existing_dashboards_ask_for() {
    let sandbox = Sandbox::new().await;
    let probe = sandbox.start("probe", "").await;
    answered(&sandbox, &ask(&sandbox, "a", json!({"question": "q"})).await, "q").await;
    probe.idle().await;

    let metrics = probe.metrics().await;
    for series in [
        r#"controller_runtime_reconcile_total{controller="probe",result="error"} 0"#,
        r#"controller_runtime_reconcile_errors_total{controller="probe"} 0"#,
        r#"controller_runtime_terminal_reconcile_errors_total{controller="probe"} 0"#,
        r#"controller_runtime_reconcile_timeouts_total{controller="probe"} 0"#,
        r#"controller_runtime_max_concurrent_reconciles{controller="probe"} 16"#,
        r#"controller_runtime_active_workers{controller="probe"} 0"#,
        "controller_runtime_reconcile_time_seconds_bucket{",
        r#"workqueue_depth{controller="probe",name="probe"} 0"#,
        "workqueue_queue_duration_seconds_bucket{",
        "workqueue_unfinished_work_seconds{",
        "workqueue_longest_running_processor_seconds{",
        r#"rest_client_requests_total{code="200",host="127.0.0.1:"#,
        r#"leader_election_master_status{name="windlass-probe"} 1"#,
        "process_cpu_seconds_total ",
        "process_resident_memory_bytes ",
    ] {
        assert!(metrics.lines().any(|line| line.starts_with(series)), "no {series} in\n{metrics}");
    }
}

#[tokio::test]
async fn a_pass_arrives_over_otlp_as_one_trace_with_its_api_calls() {
    let (sender, mut exports) = tokio::sync::mpsc::unbounded_channel();
    let collect = async move |body: bytes::Bytes| {
        sender.send(ExportTraceServiceRequest::decode(body).unwrap()).unwrap()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/v1/traces", axum::routing::post(collect)))
            .into_future(),
    );
    let sandbox = Sandbox::new().await;
    let name = ask(&sandbox, "a", json!({"question": "traced?"})).await;
    let mut command = sandbox.command("probe", "");
    command.env("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint);
    let mut probe = sandbox.launch(sandbox.proxy().await, command);

    answered(&sandbox, &name, "traced?").await;
    assert!(probe.stop().await.success());

    let resources: Vec<_> =
        std::iter::from_fn(|| exports.try_recv().ok()).flat_map(|export| export.resource_spans).collect();
    assert!(format!("{:?}", resources[0].resource).contains("windlass-probe"));
    let spans: Vec<&Span> =
        resources.iter().flat_map(|resource| &resource.scope_spans).flat_map(|scope| &scope.spans).collect();
    let patch =
        spans.iter().find(|span| span.name.starts_with("PATCH") && span.name.ends_with(&name)).unwrap();
    let pass = spans.iter().find(|span| span.span_id == patch.parent_span_id).unwrap();
    assert_eq!((&*pass.name, &pass.trace_id), ("reconcile", &patch.trace_id));
    assert!(format!("{:?}", pass.attributes).contains(&name));
    assert!(
        spans.iter().all(|span| span.parent_span_id.is_empty() == (span.name == "reconcile")),
        "{spans:#?}"
    );
}

#[tokio::test]
async fn the_debug_listener_serves_profiles_flags_and_live_log_levels() {
    let sandbox = Sandbox::new().await;
    let probe = sandbox.start("probe", "--debug-addr=:0 --log-format=json -v=0 --resync-period=1ms").await;
    let get = async |path| {
        let (status, body) = probe.ask("debug", "GET", path, "").await;
        assert_eq!(status, 200, "{path}: {}", String::from_utf8_lossy(&body));
        body
    };
    let name = ask(&sandbox, "a", json!({"question": "quiet"})).await;
    answered(&sandbox, &name, "quiet").await;

    assert_eq!(get("/debug/version").await, concat!(env!("CARGO_PKG_VERSION"), "\n").as_bytes());
    assert_eq!(serde_json::from_slice::<Value>(&get("/debug/flags").await).unwrap()["log-format"], "json");
    assert!(get("/debug/pprof/heap").await.starts_with(&[0x1f, 0x8b]), "a heap profile is gzipped");
    assert!(String::from_utf8_lossy(&get("/debug/pprof/profile?seconds=1").await).contains("nanoseconds"));

    assert_eq!(probe.ask("debug", "PUT", "/debug/log-level", "windlass=loud").await.0, 400);
    assert_eq!(probe.ask("debug", "PUT", "/debug/log-level", "windlass=debug").await.0, 200);
    sandbox.patch(Kind::ConfigMap, &name, json!({"data": {"question": "verbose"}})).await;
    let line: Value = serde_json::from_str(&probe.logged("verbose").await).unwrap();
    assert_eq!((&line["level"], &line["span"]["controller"]), (&json!("DEBUG"), &json!("probe")));
    assert!(!probe.log().contains("quiet"));
}

#[tokio::test]
async fn every_controller_runs_over_tls_with_only_a_kubeconfig() {
    let sandbox = Sandbox::new().await;
    for program in ["render", "node", "drain", "agent"] {
        let mut command = Command::new(binary(&format!("machine-config-{program}")));
        command
            .arg("--kubeconfig")
            .arg(&sandbox.kubeconfig)
            .args(["--metrics-addr=127.0.0.1:0", "--dry-run"]);
        let host = tempfile::tempdir().unwrap();
        if program == "agent" {
            std::fs::create_dir_all(host.path().join("run/systemd/system")).unwrap();
            command.args(["--node-name", &sandbox.name, "--root-mount"]).arg(host.path());
        }
        let mut controller = Running::start(&mut command);

        controller.ready().await;
        assert!(controller.stop().await.success(), "{program}");
    }
}

#[tokio::test]
async fn install_creates_missing_objects_and_leaves_existing_ones_alone() {
    let sandbox = Sandbox::new().await;
    let (existing, missing) = (sandbox.named("existing"), sandbox.named("missing"));
    sandbox.create(Kind::Pool, objects::pool(&existing, 7)).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let kind = "apiVersion: machineconfiguration.openshift.io/v1\r\nkind: MachineConfigPool";
    let pool =
        |name| format!("---\r\n{kind}\r\nmetadata: {{name: {name}}}\r\nspec:\r\n  maxUnavailable: 010\r\n");
    std::fs::write(&file, format!("\u{feff}# pools\r\n{}{}---\r\n", pool(&existing), pool(&missing)))
        .unwrap();

    let mut install = Command::new(binary("machine-config-node"));
    install
        .args(["install", "--kubeconfig"])
        .arg(&sandbox.kubeconfig)
        .arg("--create-missing")
        .arg(file.path())
        .read()
        .unwrap();

    assert_eq!(sandbox.get(Kind::Pool, &existing).await["spec"]["maxUnavailable"], 7);
    assert_eq!(sandbox.get(Kind::Pool, &missing).await["spec"]["maxUnavailable"], 8, "octal, as to kubectl");
}

//! How long a pod's admission takes among many SidecarSets, one request at a time.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::{Value, json};
use windlass_e2e::{Admin, Kind, eventually, sum, workloads::objects::items};

use super::{fleet, manager::Manager, site::Site};
use crate::cost::server_metrics;

const SIDECAR_SETS: usize = 100;
/// So many of them select the pod.
const INJECTED: usize = 2;
const WARM_UP: usize = 50;
const HISTOGRAM: &str = "apiserver_admission_webhook_admission_duration_seconds";

pub fn print_heading() {
    println!(
        "\n| Manager | Admission: median | 99th percentile | As the API server counts: mean | Within 5 ms |"
    );
    println!("|---|--:|--:|--:|--:|");
}

pub async fn measure(manager: &Manager, count: usize) -> anyhow::Result<()> {
    let site = Site::open(manager).await?;
    let mut pod = fleet::pod("web");
    pod["metadata"]["name"] = json!("web");
    // The API server's defaults are in a pod before a webhook sees it.
    let defaulted = site.dry_run(Kind::Pod, &pod).await?;
    for index in 0..SIDECAR_SETS {
        site.admin.create(Kind::SidecarSet, sidecar_set(index)).await;
    }
    site.rest().await?;
    let is_injected = |admitted: Value| {
        items(&admitted["spec"]["containers"]).len() == items(&pod["spec"]["containers"]).len() + INJECTED
    };
    let admit = async || anyhow::Ok(is_injected(site.dry_run(Kind::Pod, &pod).await?));
    eventually("sidecars to be injected", async || admit().await.ok()?.then_some(())).await;

    let mut times = call_directly(&site.admin, &defaulted, WARM_UP + count).await?.split_off(WARM_UP);
    times.sort();
    let percentile = |share: usize| times[(count * share).div_ceil(100) - 1].as_secs_f64() * 1e3;

    let before = server_metrics(&site.admin).await?;
    for _ in 0..count {
        ensure!(admit().await?, "{} admitted a pod without its sidecars", manager.name);
    }
    let after = server_metrics(&site.admin).await?;
    let growth = |series: &str, label: &str| {
        let total = |metrics: &str| {
            let lines = Vec::from_iter(metrics.lines().filter(|line| line.contains(label))).join("\n");
            sum(&lines, &format!("{HISTOGRAM}_{series}"))
        };
        total(&after) - total(&before)
    };
    println!(
        "| {} | {:.2} ms | {:.2} ms | {:.2} ms | {:.1}% |",
        manager.name,
        percentile(50),
        percentile(99),
        growth("sum", "") * 1e3 / count as f64,
        growth("bucket", r#"le="0.005""#) * 100.0 / growth("count", ""),
    );
    Ok(())
}

fn sidecar_set(index: usize) -> Value {
    let team = if index < INJECTED { "checkout".into() } else { format!("team-{index}") };
    let name = format!("agent-{index}");
    let container = json!({
        "name": name,
        "image": "example.test/agent:3",
        "env": [{"name": "LEVEL", "value": "info"}],
        "resources": {"requests": {"cpu": "10m", "memory": "32Mi"}},
        "volumeMounts": [{"name": name, "mountPath": "/spool"}],
    });
    let volumes = [json!({"name": name, "emptyDir": {}})];
    let spec =
        json!({"selector": {"matchLabels": {"team": team}}, "containers": [container], "volumes": volumes});
    json!({"metadata": {"name": name}, "spec": spec})
}

/// Over HTTPS, at the address and under the authority that the API server was given.
async fn call_directly(admin: &Admin, pod: &Value, count: usize) -> anyhow::Result<Vec<Duration>> {
    let configurations = admin.list(Kind::MutatingWebhooks, "").await;
    let mut entries = configurations.iter().flat_map(|configuration| items(&configuration["webhooks"]));
    let entry =
        entries.find(|entry| entry["rules"][0]["resources"][0] == "pods").context("no webhook takes pods")?;
    let field =
        |name: &str| entry["clientConfig"][name].as_str().with_context(|| format!("it has no {name}"));
    let url: http::Uri = field("url")?.parse()?;
    let authorities = BASE64_STANDARD.decode(field("caBundle")?)?;
    let mut config =
        kube::Config::new(format!("https://{}", url.authority().context("it has no host")?).parse()?);
    config.root_cert =
        Some(CertificateDer::pem_slice_iter(&authorities).flatten().map(|der| der.to_vec()).collect());
    let client = kube::Client::try_from(config)?;

    let (review, mut times) = (review(pod).to_string(), Vec::new());
    for _ in 0..count {
        let request = http::Request::post(url.path()).header(http::header::CONTENT_TYPE, "application/json");
        let (request, started) = (request.body(review.clone().into_bytes())?, Instant::now());
        let answer = client.request_text(request).await?;
        times.push(started.elapsed());
        let answer: Value = serde_json::from_str(&answer)?;
        let patch = BASE64_STANDARD.decode(answer["response"]["patch"].as_str().unwrap_or_default())?;
        ensure!(
            String::from_utf8(patch)?.contains("example.test/agent"),
            "no sidecar was injected: {answer}"
        );
    }
    Ok(times)
}

fn review(pod: &Value) -> Value {
    let kind = json!({"group": "", "version": "v1", "kind": "Pod"});
    let resource = json!({"group": "", "version": "v1", "resource": "pods"});
    let request = json!({
        "uid": "benchmark",
        "kind": kind,
        "resource": resource,
        "name": pod["metadata"]["name"],
        "namespace": pod["metadata"]["namespace"],
        "operation": "CREATE",
        "userInfo": {"username": "benchmark"},
        "object": pod,
        "options": {"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"},
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

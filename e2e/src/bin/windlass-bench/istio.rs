//! The benchmark of the istio controller: an installation, an upgrade, drift, a restart, and its memory at rest.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    process::Command,
    time::{Duration, Instant},
};

use anyhow::ensure;
use serde_json::{Value, json};
use windlass_cluster::{ControlPlane, process::Run};
use windlass_e2e::{
    Kind, Running,
    istio::{COMPONENT, Mesh, VERSION},
};
use windlass_istio_stand_in::{NEW, OLD};

use crate::cost::{self, Usage};

const MOST_REPAIR: Duration = Duration::from_secs(1);
const MOST_MIB: f64 = 25.0;
const GATEWAY: &str = "istio-ingressgateway";
const SPEC: &str = "components: {egressGateways: [{name: istio-egressgateway, enabled: true}]}";
const KINDS: [Kind; 13] = [
    Kind::Autoscaler,
    Kind::Budget,
    Kind::ClusterRole,
    Kind::ClusterRoleBinding,
    Kind::ConfigMap,
    Kind::Deployment,
    Kind::MutatingWebhooks,
    Kind::NetworkPolicy,
    Kind::Role,
    Kind::RoleBinding,
    Kind::Service,
    Kind::ServiceAccount,
    Kind::ValidatingWebhooks,
];

#[derive(clap::Args)]
pub struct Args {
    /// The windlass-istio to measure, in place of the one that xtask builds
    #[arg(long, value_name = "PATH", overrides_with = "controller")]
    controller: PathBuf,
    /// A folder with Istio's own VERSION/manifests, to use in place of the stand-in's
    #[arg(long, value_name = "FOLDER", requires_all = ["from", "to"])]
    charts_dir: Option<PathBuf>,
    /// The version that is installed
    #[arg(long, default_value = OLD, value_name = "VERSION")]
    from: String,
    /// The version that it is upgraded to
    #[arg(long, default_value = NEW, value_name = "VERSION")]
    to: String,
    /// For how many seconds the controller rests before its memory is read
    #[arg(long, default_value = "30")]
    rest: u64,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let server = ControlPlane::start()?;
    Command::new(&args.controller).arg("install").arg("--kubeconfig").arg(server.kubeconfig()).read()?;
    let mut mesh = Mesh::at(server.kubeconfig()).await;
    mesh.charts = args.charts_dir.clone().unwrap_or_else(|| mesh.charts.clone());
    let start = || {
        let mut command = mesh.with_charts(Command::new(&args.controller), "--metrics-addr=127.0.0.1:0");
        Running::start(
            command.args(["--resourcelock-namespace", &mesh.name, "--kubeconfig"]).arg(server.kubeconfig()),
        )
    };
    let rest = async |controller: &Running, when: &str| {
        tokio::time::sleep(Duration::from_secs(args.rest)).await;
        let Usage { resident_mib, peak_mib, .. } = Usage::of(std::slice::from_ref(controller))?;
        println!("Memory at rest {when}: {resident_mib:.1} MiB, after a peak of {peak_mib:.1}");
        anyhow::Ok(resident_mib)
    };

    let mut controller = start();
    controller.ready().await;
    upgrade(&mesh, &args).await?;
    let slowest = repairs(&mesh).await;
    let after_work = rest(&controller, "after all that").await?;

    controller.stop().await;
    let (before, controller) = (cost::writes(&mesh).await?, start());
    let after_restart = rest(&controller, "after a restart").await?;
    let mut writes = cost::writes_since(&mesh, &before).await?;
    // The server keeps the address of its own Service fresh.
    writes.retain(|resource, _| !["leases", "endpoints"].contains(&&**resource));
    println!("Writes since the restart, Leases aside: {writes:?}");

    ensure!(
        controller.metric("istio_install_operator_render_manifest_total").await > 0.0,
        "it has rendered nothing"
    );
    ensure!(writes.is_empty(), "a restart caused writes");
    ensure!(slowest <= MOST_REPAIR, "a repair took over {MOST_REPAIR:?}");
    ensure!(after_work.max(after_restart) <= MOST_MIB, "it took over {MOST_MIB} MiB at rest");
    Ok(())
}

async fn upgrade(mesh: &Mesh, Args { from, to, .. }: &Args) -> anyhow::Result<()> {
    let began = Instant::now();
    mesh.install("mesh", from, SPEC).await;
    println!("Installing {from}: {:.1?}", began.elapsed());
    let (address, objects, began) = (address(mesh).await, of_version(mesh, from).await, Instant::now());
    mesh.annotate(Kind::IstioOperator, "mesh", json!({VERSION: to})).await;
    mesh.healthy("mesh").await;
    println!("Moving to {to}: {:.1?}", began.elapsed());
    println!("Pruned: {:?}", Vec::from_iter(objects.difference(&of_version(mesh, to).await)));
    ensure!(of_version(mesh, from).await.is_empty(), "objects of {from} are left");
    ensure!(
        self::address(mesh).await == address,
        "the gateway's Service changed its UID, cluster IP or node ports"
    );
    println!("The gateway's Service kept its UID, cluster IP and node ports: {address}");
    Ok(())
}

async fn address(mesh: &Mesh) -> Value {
    let service = mesh.get(Kind::Service, GATEWAY).await;
    let ports = service["spec"]["ports"].as_array().into_iter().flatten().map(|port| &port["nodePort"]);
    json!([service["metadata"]["uid"], service["spec"]["clusterIP"], Vec::from_iter(ports)])
}

async fn of_version(mesh: &Mesh, version: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for kind in KINDS {
        let objects = mesh.list(kind, &format!("{COMPONENT},operator.istio.io/version={version}")).await;
        names.extend(
            objects
                .iter()
                .map(|it| format!("{kind:?} {}", it["metadata"]["name"].as_str().unwrap_or_default())),
        );
    }
    names
}

/// Each is timed from before the damage is sent until a watch shows the object as it was. Returns the slowest.
async fn repairs(mesh: &Mesh) -> Duration {
    let container = json!([{"name": "discovery", "image": "other:1"}]);
    let damages = [
        (Kind::ConfigMap, "istio", "/data", Some(json!({"data": {"mesh": ""}}))),
        (Kind::Service, GATEWAY, "/spec/selector", Some(json!({"spec": {"selector": {"app": "other"}}}))),
        (
            Kind::Deployment,
            "istiod",
            "/spec/template",
            Some(json!({"spec": {"template": {"spec": {"containers": container}}}})),
        ),
        (Kind::Deployment, GATEWAY, "/spec/template", None),
        (Kind::MutatingWebhooks, "istio-revision-tag-default", "/webhooks", None),
    ];
    let mut times = Vec::new();
    for (kind, name, part, patch) in damages.iter().cycle().take(damages.len() * 20) {
        // The real charts add the namespace to a webhook's name.
        let names = mesh
            .list(*kind, COMPONENT)
            .await
            .into_iter()
            .filter_map(|it| it["metadata"]["name"].as_str().map(String::from));
        let name = names.filter(|it| it.starts_with(name)).min().expect("the object is installed");
        let (before, began) = (mesh.get(*kind, &name).await, Instant::now());
        match patch {
            Some(patch) => _ = mesh.patch(*kind, &name, patch.clone()).await,
            None => mesh.delete(*kind, &name).await,
        }
        mesh.until(*kind, &name, |it| it.pointer(part) == before.pointer(part)).await;
        times.push(began.elapsed());
        mesh.healthy("mesh").await;
    }
    times.sort();
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{} repairs: median {median:.0?}, slowest {slowest:.0?}", times.len());
    slowest
}

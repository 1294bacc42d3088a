//! The dm-cluster and tidb-monitoring controllers, each holding a fleet.

use std::{slice, time::Duration};

use anyhow::ensure;
use serde_json::{Value, json};
use windlass_cluster::ControlPlane;
use windlass_e2e::{
    Controller, Kind, Sandbox, install_crds,
    tidb::{
        TidbSandbox,
        objects::{dm_spec, is_settled, merged, monitor_spec, spec},
    },
};

use crate::cost::Usage;

const COUNT: usize = 100;
const LIMIT: Duration = Duration::from_secs(1800);
const REST: Duration = Duration::from_secs(60);

pub async fn run() -> anyhow::Result<()> {
    let server = ControlPlane::for_workloads()?;
    let crds = ["tidb-cluster", "dm-cluster", "tidb-monitoring"];
    crds.iter().try_for_each(|program| install_crds(program, server.kubeconfig()))?;
    let names = Vec::from_iter((0..COUNT).map(|index| format!("c{index}")));
    let sandbox = async || Sandbox::at(server.kubeconfig().into()).await;

    let watched = sandbox().await;
    let controller = watched.start("tidb-monitoring", "").await;
    for name in &names {
        let (clusters, storage) = (json!([{"name": name}]), json!({"storage": "1Gi"}));
        let grafana = json!({"baseImage": "grafana/grafana", "version": "7.5.17"});
        add(&watched, Kind::TidbCluster, name, spec(3, 3, 2)).await;
        add(
            &watched,
            Kind::TidbMonitor,
            name,
            merged(monitor_spec(), json!({"clusters": clusters, "grafana": grafana})),
        )
        .await;
        add(
            &watched,
            Kind::TidbNgMonitoring,
            name,
            json!({"clusters": clusters, "ngMonitoring": {"requests": storage}}),
        )
        .await;
        add(&watched, Kind::TidbDashboard, name, json!({"clusters": clusters, "requests": storage})).await;
    }
    for name in &names {
        for (kind, set) in [
            (Kind::TidbMonitor, "/status/statefulSet"),
            (Kind::TidbNgMonitoring, "/status/ngMonitoring/statefulSet"),
            (Kind::TidbDashboard, "/status/statefulSet"),
        ] {
            watched
                .until_within(LIMIT, kind, name, |it| it.pointer(set).is_some_and(|set| set["replicas"] == 1))
                .await;
        }
    }
    report("tidb-monitoring, with 100 of each kind", controller).await?;

    let mut site = TidbSandbox::around(sandbox().await, Default::default()).await;
    site.program = "dm-cluster";
    let controller = site.start("--poll-period=30s").await;
    for name in &names {
        add(&site, Kind::DmCluster, name, dm_spec(3, 2)).await;
    }
    for name in &names {
        site.until_within(LIMIT, Kind::DmCluster, name, is_settled).await;
    }
    report("dm-cluster, with 100 clusters", controller).await
}

async fn add(sandbox: &Sandbox, kind: Kind, name: &str, spec: Value) {
    sandbox.create(kind, json!({"metadata": {"name": name}, "spec": spec})).await;
}

async fn report(title: &str, controller: Controller) -> anyhow::Result<()> {
    let sample = || {
        anyhow::Ok((Usage::of(slice::from_ref(&*controller))?, controller.proxy.writes_and_events().len()))
    };
    // What is still on its way, such as a budget or a last status, is not part of the rest.
    tokio::time::sleep(REST).await;
    let (before, written) = sample()?;
    tokio::time::sleep(REST).await;
    let (after, total) = sample()?;
    let (peak, cpu) = (after.peak_mib, after.cpu_seconds - before.cpu_seconds);
    println!(
        "{title}: peak {peak:.1} MiB, CPU {:.1} s to create them, {cpu:.2} s in a minute at rest",
        before.cpu_seconds
    );
    ensure!(total == written, "it wrote {} times at rest", total - written);
    Ok(())
}

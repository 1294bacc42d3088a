//! Clusters from nothing: from the first TidbCluster until the last reports that it is Ready.

use std::{
    collections::HashSet,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use futures::StreamExt;
use kube::{
    ResourceExt,
    runtime::{WatchStreamExt, watcher},
};
use serde_json::json;
use windlass_cluster::ControlPlane;
use windlass_e2e::{
    Admin, Kind,
    tidb::{Servers, Site, objects},
};

use super::{
    Manager, Network,
    fleet::{self, CLUSTER, Original, SANDBOX},
    manager::NAMESPACE,
    usage,
};

const LIMIT: Duration = Duration::from_secs(1800);

pub fn print_heading() {
    println!("| Manager | Clusters created | Time | Peak memory | CPU |\n|---|--:|--:|--:|--:|");
}

/// Returns the first of the clusters.
pub async fn measure(manager: &Manager, network: &Network, count: u16) -> anyhow::Result<Original> {
    let plane = ControlPlane::for_workloads()?;
    let admin = fleet::furnish(&plane, manager, count).await?;
    let servers = Arc::new(Servers::new(Default::default()));
    network.lead_to(servers.clone(), plane.etcd(), None);
    let namespaces: Vec<_> = (0..count).map(|n| admin.in_namespace(&fleet::namespace(n))).collect();
    let _sites: Vec<_> =
        namespaces.iter().map(|admin| Site::start(admin.clone(), SANDBOX, servers.clone())).collect();
    let process = manager.start(&admin, plane.kubeconfig()).await?;
    admin
        .in_namespace(NAMESPACE)
        .until(Kind::Lease, "tidb-controller-manager", |lease| lease.is_object())
        .await;

    let started = Instant::now();
    let spec = objects::merged(objects::spec(3, 3, 2), json!({"tidb": {"service": {"type": "ClusterIP"}}}));
    for admin in &namespaces {
        admin.create(Kind::TidbCluster, json!({"metadata": {"name": CLUSTER}, "spec": spec})).await;
    }
    let waiting = tokio::time::timeout(LIMIT, all_settled(&admin, count)).await;
    waiting.with_context(|| format!("{} did not bring all the clusters to Ready", manager.name))?;

    let (seconds, usage) = (started.elapsed().as_secs_f64(), usage(&process)?);
    println!(
        "| {} | {count} | {seconds:.1} s | {:.1} MiB | {:.2} s |",
        manager.name, usage.peak_mib, usage.cpu_seconds
    );
    let acts = servers.unsafe_acts();
    ensure!(acts.is_empty(), "{} did what is unsafe: {acts:?}", manager.name);
    Ok(Original::read(&namespaces[0], servers).await)
}

async fn all_settled(admin: &Admin, count: u16) {
    let versions =
        watcher(admin.everywhere(Kind::TidbCluster), Default::default()).default_backoff().applied_objects();
    let (mut versions, mut settled) = (pin!(versions), HashSet::new());
    while settled.len() < count.into() {
        if let Some(Ok(cluster)) = versions.next().await
            && objects::is_settled(&cluster.data)
        {
            settled.insert(cluster.namespace());
        }
    }
}

//! Pods from nothing: from the first CloneSet until the last pod and the last status are written.

use std::time::Instant;

use anyhow::ensure;
use kube::api::ListParams;
use serde_json::json;
use windlass_e2e::Kind;

use super::{fleet, manager::Manager, site::Site};

pub struct Measured {
    seconds: f64,
    cpu_seconds: f64,
}

pub fn print_heading() {
    println!("\n| Manager | Pods created | Time | CPU | Writes a pod | Writes |\n|---|--:|--:|--:|--:|---|");
}

pub async fn measure(manager: &Manager, pods: usize) -> anyhow::Result<Measured> {
    let site = Site::open(manager).await?;
    let admin = site.admin.in_namespace("fleet");
    admin.create(Kind::Namespace, json!({"metadata": {"name": admin.namespace}})).await;
    let (mut before, cpu_before) = (site.writes().await?, site.usage()?.cpu_seconds);

    let started = Instant::now();
    let sets = fleet::create(&admin, pods).await?;
    let seconds = started.elapsed().as_secs_f64();

    // Events may trail the work, and they count too.
    site.rest().await?;
    let cpu_seconds = site.usage()?.cpu_seconds - cpu_before;
    *before.entry("clonesets".into()).or_default() += sets as u64;
    let mut writes = crate::cost::writes_since(&admin, &before).await?;
    writes.remove("leases");
    let made = admin.api(Kind::Pod).list_metadata(&ListParams::default()).await?.items.len();
    ensure!(made == pods, "{} made {made} pods, not {pods}", manager.name);

    let each = writes.values().sum::<u64>() as f64 / pods as f64;
    let writes =
        Vec::from_iter(writes.iter().map(|(resource, count)| format!("{count} {resource}"))).join(", ");
    println!("| {} | {pods} | {seconds:.1} s | {cpu_seconds:.2} s | {each:.2} | {writes} |", manager.name);
    Ok(Measured { seconds, cpu_seconds })
}

impl Measured {
    pub fn compare(&self, theirs: &Self) {
        println!(
            "\nUpstream took {:.1} times as long, and {:.1} times the CPU.",
            theirs.seconds / self.seconds,
            theirs.cpu_seconds / self.cpu_seconds
        );
    }
}

//! A new control plane beside many whose etcd fits on no node.

use std::{
    slice,
    time::{Duration, Instant},
};

use futures::future::try_join_all;
use kube::api::ListParams;
use serde_json::json;
use windlass_e2e::{Kind, Running, eventually};

use super::{instance::Instance, operator::Operator, site::Site};
use crate::cost::Usage;

/// Each waits for one etcd, and the other instances wait for a worker.
const UPSTREAM_WORKERS: u16 = 5;

pub fn print_heading() {
    println!("\n| Operator | Stuck | A new one is Ready | Peak memory |");
    println!("|---|--:|---|--:|");
}

/// Returns the seconds to Ready, if that came within the limit.
pub async fn measure(
    operator: &Operator,
    site: &Site,
    count: u16,
    limit: Duration,
) -> anyhow::Result<Option<f64>> {
    let prefix = operator.name.to_lowercase();
    let mut instances = Vec::new();
    for number in 1..=count {
        instances.push(Instance::prepare(site, &format!("{prefix}-stuck-{number}")).await);
    }
    let process = get_stuck(operator, site, &instances, count).await?;

    let new = Instance::prepare(site, &format!("{prefix}-new")).await;
    let started = Instant::now();
    new.create(&site.spec).await;
    let ready = new.turns_ready(limit).await?.then(|| started.elapsed().as_secs_f64());
    let outcome = match ready {
        Some(seconds) => new.prove().await.map(|()| format!("In {seconds:.1} s"))?,
        None if new.has_pods().await => format!("Not in {} s", limit.as_secs()),
        None => format!("Not in {} s, and it has no pod", limit.as_secs()),
    };
    let peak_mib = Usage::of(slice::from_ref(&process))?.peak_mib;
    println!("| {} | {count} | {outcome} | {peak_mib:.1} MiB |", operator.name);

    drop(process);
    try_join_all(instances.into_iter().chain([new]).map(Instance::remove)).await?;
    Ok(ready)
}

/// Returns the operator, with its default settings, once it has taken every instance as far as it will.
async fn get_stuck(
    operator: &Operator,
    site: &Site,
    instances: &[Instance<'_>],
    count: u16,
) -> anyhow::Result<Running> {
    // Ours gets to every instance, and hundreds of RSA keys would take minutes before the clock even starts.
    let (flags, reached): (&[_], _) = match operator.is_ours {
        true => (&["--key-algorithm=ecdsa-p256"], count),
        false => (&[], count.min(UPSTREAM_WORKERS)),
    };
    let process = operator.start(site, flags).await?;
    let mut spec = site.spec.clone();
    spec["components"]["etcd"]["local"]["resources"] = json!({"requests": {"cpu": "10000"}});
    for instance in instances {
        instance.create(&spec).await;
    }

    let (pods, etcds) =
        (site.admin.everywhere(Kind::Pod), ListParams::default().labels("app.kubernetes.io/name=etcd"));
    eventually("the etcds to be found unschedulable", async || {
        let pods = pods.list(&etcds).await.ok()?;
        let refused =
            pods.iter().filter(|pod| pod.data["status"]["conditions"][0]["reason"] == "Unschedulable");
        (refused.count() >= reached.into()).then_some(())
    })
    .await;
    if flags.is_empty() {
        return Ok(process);
    }
    drop(process);
    operator.start(site, &[]).await
}

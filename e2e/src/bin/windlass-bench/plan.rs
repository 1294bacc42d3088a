//! How long `windlass plan` takes over a large cluster, from the start of the process to its end.

use std::time::Instant;

use anyhow::ensure;
use futures::StreamExt;
use serde_json::{Value, json};
use windlass_e2e::{
    Kind,
    cli::windlass,
    install_crds, objects,
    workloads::objects::{NEXT_IMAGE, workload},
};

use crate::{
    fleet::{Fleet, POOL, node_name},
    operator::{Operator, start_controller},
};

const RUNS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// How many nodes the cluster has
    #[arg(long, default_value = "1000")]
    nodes: usize,
}

pub async fn run(Args { nodes }: Args) -> anyhow::Result<()> {
    let fleet = Fleet::create(&Operator::Windlass, nodes).await?;
    fleet.admin.patch(Kind::Pool, POOL, json!({"spec": {"maxUnavailable": 1}})).await;
    let config = objects::config("50-more", POOL, "/etc/more", "data:,more");
    measure(&fleet, Kind::MachineConfig, config, "reboot").await?;

    let mut set = daemon_set(&fleet).await?;
    set["spec"]["template"]["spec"]["containers"][0]["image"] = json!(NEXT_IMAGE);
    measure(&fleet, Kind::AdvancedDaemonSet, set, "restart").await
}

/// With a running pod on every node.
async fn daemon_set(fleet: &Fleet) -> anyhow::Result<Value> {
    let (admin, set) = (&fleet.admin, workload("agent", json!({})));
    install_crds("workloads", fleet.kubeconfig())?;
    admin.create(Kind::AdvancedDaemonSet, set.clone()).await;
    // No controller manager runs here to lift the taint of a new node.
    let untaint =
        async |n| drop(admin.patch(Kind::Node, &node_name(n), json!({"spec": {"taints": null}})).await);
    futures::stream::iter(0..fleet.nodes).for_each_concurrent(16, untaint).await;
    let mut controller = start_controller("workloads", fleet.kubeconfig());
    let is_covered = |set: &Value| set["status"]["currentNumberScheduled"] == fleet.nodes;
    admin.until(Kind::AdvancedDaemonSet, "agent", is_covered).await;
    controller.stop().await;
    let start = async |pod: Value| {
        let terms =
            &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
        let name = pod["metadata"]["name"].as_str().unwrap_or_default();
        let node = &terms["nodeSelectorTerms"][0]["matchFields"][0]["values"][0];
        let binding = json!({"metadata": {"name": name}, "target": {"name": node}});
        admin
            .api(Kind::Pod)
            .create_subresource::<_, Value>("binding", name, &Default::default(), &binding)
            .await?;
        let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        admin.patch_status(Kind::Pod, name, ready).await;
        anyhow::Ok(())
    };
    let started: Vec<_> =
        futures::stream::iter(admin.list(Kind::Pod, "").await).map(start).buffered(16).collect().await;
    started.into_iter().collect::<anyhow::Result<()>>().map(|()| set)
}

async fn measure(fleet: &Fleet, kind: Kind, mut manifest: Value, action: &str) -> anyhow::Result<()> {
    let resource = kind.resource();
    (manifest["apiVersion"], manifest["kind"]) = (json!(resource.api_version), json!(resource.kind));
    let mut seconds = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let said = windlass(fleet.kubeconfig(), "plan -f - -o json", &manifest.to_string()).await;
        seconds.push(start.elapsed().as_secs_f64());
        ensure!(said.code == 1 && said.names(action).len() == fleet.nodes, "the plan is wrong: {said:?}");
    }
    seconds.sort_by(f64::total_cmp);
    let (median, slowest) = (seconds[RUNS / 2], seconds[RUNS - 1]);
    println!(
        "{} over {} nodes, one at a time: median {median:.2} s, slowest {slowest:.2} s",
        resource.kind, fleet.nodes
    );
    Ok(())
}

//! How soon a standby acts, and what is written when there is nothing to do.

use std::time::{Duration, Instant};

use anyhow::ensure;
use serde_json::{Value, json};
use windlass_e2e::{Kind, objects};
use windlass_machine_config_protocol::annotation::{DESIRED_DRAIN, LAST_APPLIED_DRAIN};

use crate::{
    cost,
    fleet::{BUDGET, Fleet, POOL, node_name},
    operator::{CONTROLLERS, Operator, start_controller},
};

const HANDOVERS: u32 = 5;
const QUIET_TIME: Duration = Duration::from_secs(60);

/// From the leader's SIGTERM until the standby has done a piece of work that the leader never saw.
pub async fn measure_handovers(fleet: &Fleet) -> anyhow::Result<()> {
    println!("\n| Controller | Slowest of {HANDOVERS} handovers |\n|---|--:|");
    for name in CONTROLLERS {
        let (mut leader, mut slowest) = (start_controller(name, fleet.kubeconfig()), Duration::ZERO);
        leader.idle().await;
        for round in 1..=HANDOVERS {
            let standby = start_controller(name, fleet.kubeconfig());
            standby.logged("writing nothing").await;
            let signalled = Instant::now();
            ensure!(leader.stop().await.success(), "{name} did not stop cleanly");
            have_work_done(fleet, name, round).await;
            slowest = slowest.max(signalled.elapsed());
            leader = standby;
        }
        leader.stop().await;
        println!("| {name} | {:.2} s |", slowest.as_secs_f64());
    }
    Ok(())
}

async fn have_work_done(fleet: &Fleet, controller: &str, round: u32) {
    let admin = &fleet.admin;
    match controller {
        "machine-config-render" => {
            admin.delete(Kind::MachineConfig, &fleet.config).await;
            admin.until(Kind::MachineConfig, &fleet.config, Value::is_object).await
        }
        "machine-config-node" => {
            let changed =
                admin.patch(Kind::Pool, POOL, json!({"spec": {"maxUnavailable": BUDGET + round}})).await;
            admin
                .until(Kind::Pool, POOL, |pool| {
                    pool["status"]["observedGeneration"] == changed["metadata"]["generation"]
                })
                .await
        }
        _ => {
            let (node, request) = (node_name(0), format!("uncordon-{round}"));
            admin.annotate(Kind::Node, &node, json!({DESIRED_DRAIN: request})).await;
            admin
                .until(Kind::Node, &node, |node| objects::annotation(node, LAST_APPLIED_DRAIN) == request)
                .await
        }
    };
}

/// Counts from before the controllers start, so that a restart's writes would show too.
pub async fn count_settled_writes(fleet: &Fleet) -> anyhow::Result<()> {
    let before = cost::writes(&fleet.admin).await?;
    let _controllers = Operator::Windlass.start(fleet.kubeconfig()).await;
    tokio::time::sleep(QUIET_TIME).await;
    let writes = cost::writes_since(&fleet.admin, &before).await?;
    println!("\nWrites over a restart and {QUIET_TIME:?} with {} settled nodes: {writes:?}", fleet.nodes);
    ensure!(
        writes.keys().all(|resource| resource == "leases"),
        "a settled system wrote more than its Leases"
    );
    Ok(())
}

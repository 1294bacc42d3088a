//! Each controller's own memory, with all five at work on one pool.

use std::{slice, time::Duration};

use serde_json::{Value, json};
use windlass_e2e::{Kind, SimulatedNodes, install_crds, objects};

use crate::{
    cost::Usage,
    fleet::{Fleet, POOL, node_name},
    operator::{CONTROLLERS, Operator, start_controller},
};

const OPTIONS: [&str; 2] = ["machine-config-generate", "machine-config-images"];

pub async fn measure(nodes: usize) -> anyhow::Result<()> {
    let fleet = Fleet::create(&Operator::Windlass, nodes).await?;
    let (admin, limit) = (&fleet.admin, Duration::from_secs(3600));
    OPTIONS.iter().try_for_each(|name| install_crds(name, fleet.kubeconfig()))?;
    let labels = json!({"machineconfiguration.openshift.io/mco-built-in": ""});
    admin.patch(Kind::Pool, POOL, json!({"metadata": {"labels": labels}})).await;
    let _simulated = SimulatedNodes::start(admin, "").await;
    let names = Vec::from_iter(CONTROLLERS.into_iter().chain(OPTIONS));
    let processes = Vec::from_iter(names.iter().map(|name| start_controller(name, fleet.kubeconfig())));

    let mirrors =
        (0..20).map(|n| json!({"source": format!("registry-{n}.test"), "mirrors": ["mirror.test"]}));
    let images = (0..100).map(|n| json!({"name": format!("mirror.test/tool@sha256:{n:064x}")}));
    let metadata = json!({"name": "bench", "labels": {"machineconfiguration.openshift.io/role": POOL}});
    for (kind, spec) in [
        (
            Kind::KubeletConfig,
            json!({"machineConfigPoolSelector": {"matchLabels": labels}, "kubeletConfig": {"maxPods": 250}}),
        ),
        (Kind::DigestMirrors, json!({"imageDigestMirrors": Value::from_iter(mirrors)})),
        (Kind::PinnedImageSet, json!({"pinnedImages": Value::from_iter(images)})),
    ] {
        admin.create(kind, json!({"metadata": metadata, "spec": spec})).await;
    }
    let has_both =
        |pool: &Value| pool["spec"]["configuration"]["source"].as_array().is_some_and(|it| it.len() == 3);
    let pool = admin
        .until_within(limit, Kind::Pool, POOL, |pool| has_both(pool) && objects::is_rolled_out(pool, nodes))
        .await;
    let is_current = |report: &Value| report["status"]["configVersion"]["current"] == objects::target(&pool);
    admin.until_within(limit, Kind::NodeReport, &node_name(nodes - 1), is_current).await;

    for (name, process) in names.iter().zip(&processes) {
        let Usage { peak_mib, cpu_seconds, .. } = Usage::of(slice::from_ref(process))?;
        println!("{name} with {nodes} nodes: peak {peak_mib:.1} MiB, CPU {cpu_seconds:.1} s");
    }
    Ok(())
}

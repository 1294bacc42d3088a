//! A fresh API server with one settled pool of simulated nodes.

use std::path::Path;

use futures::StreamExt;
use k8s_openapi::DeepMerge;
use serde_json::{Value, json};
use windlass_cluster::ControlPlane;
use windlass_e2e::{Admin, Kind, objects};

use crate::operator::Operator;

pub const POOL: &str = "worker";
pub const BUDGET: u32 = 10;

pub struct Fleet {
    pub admin: Admin,
    pub nodes: usize,
    /// The rendered config that the nodes start on.
    pub config: String,
    server: ControlPlane,
}

pub fn node_name(n: usize) -> String {
    format!("node-{n:05}")
}

impl Fleet {
    /// Leaves the operator stopped, so that the processes that are measured also pay for their first list.
    pub async fn create(operator: &Operator, nodes: usize) -> anyhow::Result<Self> {
        let server = ControlPlane::start()?;
        operator.install(server.kubeconfig())?;
        let admin = Admin::connect(server.kubeconfig(), "default").await?;
        admin.create(Kind::MachineConfig, objects::config("00-base", POOL, "/etc/base", "data:,base")).await;
        admin.create(Kind::Pool, objects::pool(POOL, BUDGET)).await;
        let processes = operator.start(server.kubeconfig()).await;
        let pool = admin.until(Kind::Pool, POOL, |pool| !objects::target(pool).is_empty()).await;
        for mut process in processes {
            process.stop().await;
        }
        let config = objects::target(&pool).to_owned();
        let create = async |n| drop(admin.create(Kind::Node, realistic_node(n, &config)).await);
        futures::stream::iter(0..nodes).for_each_concurrent(16, create).await;
        Ok(Self { admin, nodes, config, server })
    }

    pub fn kubeconfig(&self) -> &Path {
        self.server.kubeconfig()
    }
}

/// As a kubelet reports it, with the 50 images that it lists at most.
fn realistic_node(n: usize, config: &str) -> Value {
    let name = node_name(n);
    let image = |i: usize| {
        let repository = format!("registry.example.com/platform/service-{i}");
        json!({"names": [format!("{repository}@sha256:{:064x}", i * 7919), format!("{repository}:v1.{i}.0")], "sizeBytes": 90_000_000})
    };
    let condition = |(kind, status)| {
        let time = "2026-01-01T00:00:00Z";
        json!({
            "type": kind, "status": status, "lastHeartbeatTime": time, "lastTransitionTime": time,
            "reason": format!("Kubelet{kind}"), "message": format!("the kubelet reports that {kind} is {status}"),
        })
    };
    let conditions =
        [("MemoryPressure", "False"), ("DiskPressure", "False"), ("PIDPressure", "False"), ("Ready", "True")];
    let resources = json!({"cpu": "16", "memory": "65536000Ki", "pods": "110", "ephemeral-storage": "104845292Ki", "hugepages-2Mi": "0"});
    let mut node = objects::node(&name, POOL, config);
    node.merge_from(json!({
        "metadata": {
            "labels": {
                "kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux", "kubernetes.io/hostname": name,
                "beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux",
                "node-role.kubernetes.io/worker": "", "node.kubernetes.io/instance-type": "general-16",
                "topology.kubernetes.io/region": "north", "topology.kubernetes.io/zone": format!("north-{}", n % 3),
            },
            "annotations": {
                "node.alpha.kubernetes.io/ttl": "0",
                "volumes.kubernetes.io/controller-managed-attach-detach": "true",
                "csi.volume.kubernetes.io/nodeid": json!({"disk.csi.example.com": name}).to_string(),
            },
        },
        "spec": {"providerID": format!("example:///north/{name}")},
        "status": {
            "capacity": resources,
            "allocatable": resources,
            "conditions": conditions.map(condition),
            "addresses": [{"type": "Hostname", "address": name}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": 10250}},
            "images": (0..50).map(image).collect::<Vec<_>>(),
            "nodeInfo": {
                "machineID": format!("{n:032x}"), "systemUUID": format!("{n:036x}"), "bootID": format!("{n:036x}"),
                "kernelVersion": "6.12.0", "osImage": "Debian GNU/Linux 13", "containerRuntimeVersion": "containerd://2.1.0",
                "kubeletVersion": "v1.34.3", "operatingSystem": "linux", "architecture": "amd64",
            },
        },
    }));
    node
}

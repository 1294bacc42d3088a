//! What the demo and the node tests both need: our images on the nodes, and a report when things go wrong.

use std::path::Path;

use anyhow::Result;
use windlass_cluster::process::Run;
use windlass_cluster::{Cluster, Image, wait};

pub const MACHINE_CONFIG: [&str; 4] =
    ["machine-config-render", "machine-config-node", "machine-config-drain", "machine-config-agent"];

/// Those that the machine-config chart leaves out by default.
pub const MACHINE_CONFIG_OPTIONS: [&str; 2] = ["machine-config-generate", "machine-config-images"];

pub const TIDB: [&str; 4] = ["tidb-cluster", "backup", "dm-cluster", "tidb-monitoring"];

pub const KARMADA: [&str; 1] = ["karmada"];

pub const WORKLOADS: [&str; 1] = ["workloads"];

pub const ISTIO: [&str; 1] = ["istio"];

pub const NAMESPACE: &str = "windlass";

/// Packs each of `controllers` from `binaries` under the name that its chart has by default, and loads it.
pub fn load_images(cluster: &Cluster, binaries: &Path, controllers: &[&str]) -> Result<()> {
    for controller in controllers {
        let program = format!("windlass-{controller}");
        let name = format!("localhost/{program}:{}", env!("CARGO_PKG_VERSION"));
        let aliases: &[&str] = if controller.ends_with("-cluster") { &["tidb-discovery"] } else { &[] };
        let tools = if *controller == "istio" { vec![cluster.programs().bin().join("helm")] } else { vec![] };
        cluster.load(&Image::of_program(&name, &binaries.join(program), aliases, &tools)?)?;
    }
    Ok(())
}

/// Prints what is worth knowing after a failure, while the cluster is still there to ask.
pub fn report_failure(cluster: &Cluster) {
    if wait::interrupted() {
        return;
    }
    eprintln!("{}", cluster.logs());
    let questions = [
        "get nodes,pods,poddisruptionbudgets --all-namespaces --output=wide",
        "get machineconfigpools",
        r#"get nodes --output=jsonpath={range.items[*]}{.metadata.name}{.metadata.annotations}{"\n"}{end}"#,
        "events --all-namespaces --types=Warning",
        "logs --selector=app.kubernetes.io/name --prefix --tail=20 --ignore-errors",
    ];
    for question in questions {
        let mut kubectl = cluster.kubectl();
        let answer = kubectl
            .args(question.split(' '))
            .args(["--request-timeout=10s", "--namespace", NAMESPACE])
            .read();
        eprintln!("--- kubectl {question}\n{}", answer.unwrap_or_else(|error| error.to_string()));
    }
}

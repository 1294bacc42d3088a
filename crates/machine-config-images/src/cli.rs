//! The program: its flags and its wiring.

use serde_json::Value;
use windlass_machine_config_protocol::{
    GateFlags, Gates, gate,
    upstream::{self, LockFlags, NamespaceFlags},
};
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};

use crate::{
    boot::{self, cluster_api, machine_sets},
    fleet::Fleet,
    nodes, pools,
};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    gates: GateFlags,
    #[command(flatten)]
    namespaces: NamespaceFlags,
    #[command(flatten)]
    lock: LockFlags,
}

impl Program for Cli {
    const NAME: &str = "machine-config-images";
    const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
    const CRDS: &[&str] = &[
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfignodes.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigpools.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_pinnedimagesets.yaml"),
        include_str!("../../../charts/crds/operator.openshift.io_machineconfigurations.yaml"),
    ];
    const CONTROLLERS: &[&str] = &[pools::NAME, nodes::NAME, machine_sets::NAME, cluster_api::NAME];
    const FEATURE_GATES: &[(&str, bool)] = gate::DEFAULTS;
    const UPSTREAM_FLAGS: UpstreamFlags = upstream::FLAGS_WITH_GATES;
    const KEEPS_SPARE_PAGES: bool = false;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.lock.locks()
    }

    fn check(manifest: &Value) -> Verdict {
        let is_unlabelled = manifest["kind"] == "PinnedImageSet" && manifest["metadata"]["labels"].is_null();
        Verdict {
            warnings: Vec::from_iter(
                is_unlabelled.then(|| "metadata: it has no labels, so no pool selects it".into()),
            ),
            faults: Vec::new(),
        }
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let gates = Gates::start(runtime, &self.gates);
        if runtime.runs(pools::NAME) || runtime.runs(nodes::NAME) {
            let fleet = Fleet::start(runtime, gates.clone());
            pools::start(runtime, &fleet);
            nodes::start(runtime, &fleet);
        }
        let settings =
            boot::Settings { namespaces: self.namespaces, release: self.gates.payload_version, gates };
        machine_sets::start(runtime, &settings);
        cluster_api::start(runtime, &settings);
        Ok(())
    }
}

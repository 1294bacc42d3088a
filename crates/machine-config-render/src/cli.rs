//! The program's flags, and the wiring of its caches to the controller.

use std::sync::Arc;

use windlass_machine_config_protocol::upstream::{self, Activity, LockFlags};
use windlass_runtime::{Lock, Program, Runtime, SignedDuration, UpstreamFlags, Verdict, parse_duration};

use crate::controller::{Cluster, Renderer};
use crate::settle::Settling;
use crate::triggers::{Triggers, settle_on_selection};
use crate::views::Node;

#[derive(clap::Args)]
pub struct RenderFlags {
    /// How long a pool's configs must be still before it is rendered.
    #[arg(long, default_value = "1s", value_name = "DURATION", value_parser = duration)]
    settle_window: SignedDuration,
    /// The longest that continuing changes can put rendering off.
    #[arg(long, default_value = "10s", value_name = "DURATION", value_parser = duration)]
    settle_limit: SignedDuration,
    /// Delete rendered configs that no pool or node names.
    #[arg(long, default_value_t = true)]
    prune: bool,
    /// How long a rendered config is kept once nothing names it.
    #[arg(long, default_value = "10m", value_name = "DURATION", value_parser = duration)]
    prune_after: SignedDuration,
    #[command(flatten)]
    lock: LockFlags,
}

fn duration(text: &str) -> anyhow::Result<SignedDuration> {
    Ok(parse_duration(text)?.try_into()?)
}

impl Program for RenderFlags {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
    const CRDS: &[&str] = &[
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigs.yaml"),
        include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigpools.yaml"),
    ];
    const UPSTREAM_FLAGS: UpstreamFlags = upstream::FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.lock.locks()
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        crate::check::check(manifest)
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let nodes = runtime.watch::<Node>().start();
        // A new leader that rendered from an older view than the last one's would move pools backwards.
        let cluster = Arc::new(Cluster {
            pools: runtime.watch().confirmed_on_takeover().start(),
            configs: runtime.watch().confirmed_on_takeover().start(),
            nodes_by_config: nodes.index(|node| node.named_configs().map(String::from).collect()),
            settling: Settling::new(self.settle_window, self.settle_limit.max(self.settle_window)),
        });
        let renderer = Renderer {
            cluster: cluster.clone(),
            reader: runtime.reader(),
            activity: Activity::new(runtime, "render"),
            prune_after: self.prune.then_some(self.prune_after),
            os_image_override: runtime
                .metric("os_image_url_override", "1 if the pool's target sets osImageURL"),
        };
        settle_on_selection(&cluster);
        let queue = runtime.run(&cluster.pools, renderer);
        Triggers { cluster, queue }.install(&nodes);
        Ok(())
    }
}

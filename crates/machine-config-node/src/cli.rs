//! The program: its flags and its wiring.

use windlass_machine_config_protocol::{
    GateFlags, Gates, gate,
    upstream::{self, LockFlags},
};
use windlass_runtime::{Lock, Program, Runtime, Timestamp, UpstreamFlags, Verdict};

use crate::{
    goal::Goal,
    observe::Roller,
    os_image::OsImage,
    plan::{Observed, budget},
    view::Pool,
};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    gates: GateFlags,
    #[command(flatten)]
    lock: LockFlags,
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
    const CRDS: &[&str] =
        &[include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigpools.yaml")];
    const FEATURE_GATES: &[(&str, bool)] = gate::DEFAULTS;
    const UPSTREAM_FLAGS: UpstreamFlags = upstream::FLAGS_WITH_GATES;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.lock.locks()
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        Verdict::on::<Pool>(manifest, |pool| {
            let goal = Goal::new(pool.into(), OsImage::Unmanaged, Timestamp::now());
            let observed = Observed::new(goal, &Default::default(), Vec::new());
            budget(&observed).map(|_| Vec::new()).map_err(|(_, fault)| fault)
        })
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        // Membership depends on every pool, also those that `--selector` leaves to another install.
        let pools = runtime.watch().confirmed_on_takeover().start();
        let gates = Gates::start(runtime, &self.gates);
        runtime.run_with(&pools, |queue| Roller::new(runtime, pools.clone(), gates, queue));
        Ok(())
    }
}

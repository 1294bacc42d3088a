//! The program: its flags and its wiring.

use windlass_machine_config_protocol::upstream::{self, LockFlags};
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};

use crate::{
    observe::Roller,
    plan::{Observed, budget},
    view::Pool,
};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    lock: LockFlags,
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
    const CRDS: &[&str] =
        &[include_str!("../../../charts/crds/machineconfiguration.openshift.io_machineconfigpools.yaml")];
    const UPSTREAM_FLAGS: UpstreamFlags = upstream::FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.lock.locks()
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        Verdict::on::<Pool>(manifest, |pool| {
            let observed = Observed::new(pool.into(), &Default::default(), Vec::new());
            budget(&observed).map(|_| Vec::new()).map_err(|(_, fault)| fault)
        })
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        // Membership depends on every pool, also those that `--selector` leaves to another install.
        let pools = runtime.watch().confirmed_on_takeover().start();
        runtime.run_with(&pools, |queue| Roller::new(runtime, pools.clone(), queue));
        Ok(())
    }
}

//! The program: its flags and its wiring.

use windlass_machine_config_protocol::upstream::{self, LockFlags};
use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags};

use crate::observe::Drainer;

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    lock: LockFlags,
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
    const UPSTREAM_FLAGS: UpstreamFlags = upstream::FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.lock.locks()
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        runtime.run_with(&runtime.watch().selected().start(), |queue| Drainer::new(runtime, queue));
        Ok(())
    }
}

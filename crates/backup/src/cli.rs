//! The program: its flags, upstream's, and its wiring.

use windlass_runtime::{Lock, Program, Runtime, UpstreamFlags, Verdict};
use windlass_tidb_manager::{Installation, Route};

use crate::{Settings, backup, caches::Caches, compaction, restore, schedule};

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    route: Route,
    #[command(flatten)]
    installation: Installation,
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = "Backs up and restores TiDB clusters. Its Jobs run the subcommands backup, restore, export, import, \
                         compact, clean and put-back-gc";
    const CRDS: &[&str] = &[
        include_str!("../../../charts/crds/pingcap.com_backups.yaml"),
        include_str!("../../../charts/crds/pingcap.com_backupschedules.yaml"),
        include_str!("../../../charts/crds/pingcap.com_compactbackups.yaml"),
        include_str!("../../../charts/crds/pingcap.com_restores.yaml"),
    ];
    const CONTROLLERS: &[&str] = &[backup::NAME, restore::NAME, compaction::NAME, schedule::NAME];
    const MAX_THREADS: usize = 1;
    const UPSTREAM_FLAGS: UpstreamFlags = windlass_tidb_manager::UPSTREAM_FLAGS;

    fn upstream_locks(&self) -> Vec<Lock> {
        self.installation.locks()
    }

    fn confined_to(&self) -> Vec<String> {
        Vec::from_iter(self.installation.confined_to())
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        crate::check::check(manifest)
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let caches = Caches::open(runtime)?;
        backup::start(runtime, &caches, &self.settings, self.route.connector());
        restore::start(runtime, &caches, &self.settings);
        compaction::start(runtime, &caches, &self.settings);
        schedule::start(runtime, &caches, &self.settings);
        Ok(())
    }
}

//! The program: its flags, upstream's, and its wiring.

use windlass_runtime::{LeaseNamespace, Lock, LockKind, Program, Runtime, Timings, UpstreamFlags, Verdict};

use crate::{
    Settings, controller,
    spec::{Instance, Origin},
    view::Resource,
};

const UPSTREAM_NAMESPACE: &str = "karmada-system";

#[derive(clap::Args)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    /// The name of karmada-operator's Lease
    #[arg(long, default_value = "karmada-operator", value_name = "NAME", help_heading = "Leader election")]
    resourcelock_name: String,
    /// Its namespace. By default --leader-elect-resource-namespace, or else karmada-system
    #[arg(long, value_name = "NAME", help_heading = "Leader election")]
    resourcelock_namespace: Option<String>,
    #[command(flatten)]
    lease_namespace: LeaseNamespace,
}

impl Cli {
    fn chosen_lock_namespace(&self) -> Option<&str> {
        self.resourcelock_namespace.as_deref().or(self.lease_namespace.0.as_deref())
    }
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = "Installs Karmada control planes, and keeps them alive";
    const CRDS: &[&str] = &[include_str!("../../../charts/crds/operator.karmada.io_karmadas.yaml")];
    const MAX_THREADS: usize = 1;
    const KEEPS_SPARE_PAGES: bool = false;
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags {
        subcommand: None,
        renamed: &[
            ("concurrent-karmada-syncs", "workers"),
            ("health-probe-bind-address", "health-addr"),
            ("logging-format", "log-format"),
            ("metrics-bind-address", "metrics-addr"),
        ],
        ignored: &["leader-elect-resource-lock"],
        ignored_switches: &[],
    };

    fn upstream_locks(&self) -> Vec<Lock> {
        vec![Lock {
            kind: LockKind::Lease,
            namespace: self.chosen_lock_namespace().unwrap_or(UPSTREAM_NAMESPACE).into(),
            name: self.resourcelock_name.clone(),
            timings: Timings::from_secs(15, 10, 2),
        }]
    }

    fn default_lock_namespace(&self) -> Option<&'static str> {
        self.chosen_lock_namespace().is_none().then_some(UPSTREAM_NAMESPACE)
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        Verdict::on::<Resource>(manifest, |resource| {
            Instance::new(&resource, Origin::Windlass)
                .validate()
                .map(|()| Vec::new())
                .map_err(|it| it.to_string())
        })
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        controller::start(runtime, self.settings);
        Ok(())
    }
}

//! The program: its flags, upstream's, and its wiring.

use std::sync::Arc;

use windlass_runtime::{
    Lock, LockKind, Program, Runtime, Standing, Timings, UpstreamFlags, Verdict,
    prometheus_client::metrics::gauge::Gauge,
};

use crate::{
    Cluster, Gates, Settings,
    admission::{self, WebhookFlags, kinds},
    broadcast_job, budget, cloneset, cron_job, daemonset, names, readiness, sidecarset, statefulset,
};

const UPSTREAM_NAMESPACE: &str = "kruise-system";

type Start = fn(&Runtime, &Arc<Cluster>);

const STARTS: &[(&str, Start)] = &[
    (names::CLONE_SET, cloneset::start),
    (names::STATEFUL_SET, statefulset::start),
    (names::DAEMON_SET, daemonset::start),
    (names::SIDECAR_SET, sidecarset::start),
    (names::BUDGET, budget::start),
    (names::BROADCAST_JOB, broadcast_job::start),
    (names::CRON_JOB, cron_job::start),
    (names::POD_READINESS, readiness::start),
];

#[derive(clap::Args)]
#[command(
    after_help = "The commands `take-over` and `give-back` hand the webhooks over from kruise-manager, and back."
)]
pub struct Cli {
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    webhooks: WebhookFlags,
    /// The name of kruise-manager's Lease
    #[arg(long, default_value = "kruise-manager", value_name = "NAME", help_heading = "Leader election")]
    resourcelock_name: String,
    /// Its namespace. By default kruise-system
    #[arg(long, value_name = "NAME", help_heading = "Leader election")]
    resourcelock_namespace: Option<String>,
}

impl Cli {
    /// As upstream's, an empty one means the pod's own.
    fn lock_namespace(&self) -> &str {
        match self.resourcelock_namespace.as_deref() {
            None => UPSTREAM_NAMESPACE,
            Some("") => &self.settings.own_namespace,
            Some(chosen) => chosen,
        }
    }
}

impl Program for Cli {
    const NAME: &str = crate::NAME;
    const ABOUT: &str = "Runs OpenKruise's workloads, with in-place updates, and serves their webhooks";
    const CONTROLLERS: &[&str] = &[
        names::CLONE_SET,
        names::STATEFUL_SET,
        names::DAEMON_SET,
        names::SIDECAR_SET,
        names::BUDGET,
        names::BROADCAST_JOB,
        names::CRON_JOB,
        names::POD_READINESS,
    ];
    const FEATURE_GATES: &[(&str, bool)] = Gates::DEFAULTS;
    /// Beyond this an API server is no faster, and each further connection costs both sides a handshake.
    const MAX_WRITES: usize = 32;
    const UPSTREAM_FLAGS: UpstreamFlags = UpstreamFlags {
        subcommand: None,
        renamed: &[
            ("enable-leader-election", "leader-elect"),
            ("health-probe-addr", "health-addr"),
            ("leader-election-id", "resourcelock-name"),
            ("leader-election-lease-duration", "leader-elect-lease-duration"),
            ("leader-election-namespace", "resourcelock-namespace"),
            ("leader-election-renew-deadline", "leader-elect-renew-deadline"),
            ("leader-election-retry-period", "leader-elect-retry-period"),
            ("logging-format", "log-format"),
            ("rest-config-burst", "kube-api-burst"),
            ("rest-config-qps", "kube-api-qps"),
            ("sync-period", "resync-period"),
        ],
        ignored: &[
            "advancedcronjob-workers",
            "broadcastjob-workers",
            "cloneset-workers",
            "controller-cache-sync-timeout",
            "crr-workers",
            "daemonset-workers",
            "default-ttlseconds-for-always-nodeimage",
            "expectation-timeout",
            "imagepulljob-workers",
            "leader-election-resource-lock",
            "nodeimage-creation-delay",
            "nodeimage-workers",
            "nodepodprobe-workers",
            "persistentpodstate-workers",
            "podprobemarker-workers",
            "podunavailablebudget-workers",
            "pprof-addr",
            "protection-log-path",
            "rate-limiter-base-delay",
            "rate-limiter-bucket-size",
            "rate-limiter-max-delay",
            "rate-limiter-qps",
            "resourcedistribution-workers",
            "sidecarset-workers",
            "sidecarterminator-workers",
            "statefulset-workers",
            "uniteddeployment-workers",
            "webhook-initialize-timeout",
            "workloadspread-workers",
            "ws-enabled-versioned-status",
        ],
        ignored_switches: &["disable-no-deepcopy", "enable-pprof"],
    };

    fn crds(controllers: &[&str]) -> Vec<&'static str> {
        kinds::served_by(controllers).map(|kind| kind.crd).collect()
    }

    fn upstream_locks(&self) -> Vec<Lock> {
        vec![Lock {
            kind: LockKind::Lease,
            namespace: self.lock_namespace().into(),
            name: self.resourcelock_name.clone(),
            timings: Timings::from_secs(15, 10, 2),
        }]
    }

    fn default_lock_namespace(&self) -> Option<&'static str> {
        self.resourcelock_namespace.is_none().then_some(UPSTREAM_NAMESPACE)
    }

    fn check(manifest: &serde_json::Value) -> Verdict {
        admission::check(manifest)
    }

    fn start(self, runtime: &Runtime) -> anyhow::Result<()> {
        let gates = Gates::read(|gate| runtime.feature_enabled(gate));
        let upstream_namespace = self.lock_namespace().to_owned();
        let cluster = Cluster::new(runtime, Settings { gates, ..self.settings });
        for (_, start) in STARTS.iter().filter(|(name, _)| runtime.runs(name)) {
            start(runtime, &cluster);
        }
        export_leadership(runtime);
        admission::start(runtime, &cluster, self.webhooks, &upstream_namespace)
    }
}

fn export_leadership(runtime: &Runtime) {
    let gauge: Gauge =
        runtime.metric("kruise_manager_is_leader", "1 while the controllers run in this replica");
    let writer = runtime.writer();
    runtime.spawn(async move {
        loop {
            let standing = writer.standing();
            gauge.set((standing == Standing::Leader).into());
            writer.standing_changed(standing).await;
        }
    });
}

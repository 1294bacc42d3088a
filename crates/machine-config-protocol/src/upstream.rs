//! What the controllers keep of `machine-config-controller`: its flags, its lock and its activity metric.

use windlass_runtime::{
    Lock, LockKind, Runtime, Timestamp, Timings, UpstreamFlags,
    prometheus_client::metrics::{family::Family, gauge::Gauge},
};

pub const FLAGS: UpstreamFlags = UpstreamFlags {
    subcommand: Some("start"),
    renamed: &[("metrics-listen-address", "metrics-addr")],
    ignored: &["templates", "payload-version"],
    ignored_switches: &[],
};

/// For a program that takes [`GateFlags`](crate::GateFlags), which give `--payload-version` its meaning.
pub const FLAGS_WITH_GATES: UpstreamFlags = UpstreamFlags { ignored: &["templates"], ..FLAGS };

#[derive(Clone, Debug, clap::Args)]
pub struct NamespaceFlags {
    /// Where the config server's certificates and the stream of boot images are kept
    #[arg(long, default_value = "openshift-machine-config-operator", value_name = "NAME")]
    pub operator_namespace: String,
    /// Where MachineSets and their user-data Secrets are
    #[arg(long, default_value = "openshift-machine-api", value_name = "NAME")]
    pub machine_api_namespace: String,
}

#[derive(Clone, Debug, clap::Args)]
pub struct LockFlags {
    /// Where machine-config-controller keeps its Lease. Nothing is written while that program holds it
    #[arg(long, default_value = "kube-system", value_name = "NAME", help_heading = "Leader election")]
    resourcelock_namespace: String,
}

impl LockFlags {
    pub fn locks(&self) -> Vec<Lock> {
        vec![Lock {
            kind: LockKind::Lease,
            namespace: self.resourcelock_namespace.clone(),
            name: "machine-config-controller".into(),
            timings: Timings::from_secs(137, 107, 26),
        }]
    }
}

pub type Gauges = Family<Vec<(&'static str, String)>, Gauge>;

/// `mcc_sub_controller_state`: when a controller last worked on each object.
#[derive(Clone)]
pub struct Activity {
    controller: String,
    times: Gauges,
}

impl Activity {
    /// `controller` is upstream's short name for it, such as `drain`.
    pub fn new(runtime: &Runtime, controller: &str) -> Self {
        let times =
            runtime.metric("mcc_sub_controller_state", "When each object was last worked on, in Unix time");
        Self { controller: controller.into(), times }
    }

    /// For another controller of the same program.
    pub fn of(&self, controller: &str) -> Self {
        Self { controller: controller.into(), times: self.times.clone() }
    }

    pub fn record(&self, state: &str, object: &str) {
        self.times.get_or_create(&self.labels(state, object)).set(Timestamp::now().as_second());
    }

    pub fn forget(&self, state: &str, object: &str) {
        self.times.remove(&self.labels(state, object));
    }

    fn labels(&self, state: &str, object: &str) -> Vec<(&'static str, String)> {
        let controller = format!("machine-config-controller-{}", self.controller);
        vec![("object", object.into()), ("state", state.into()), ("subcontroller", controller)]
    }
}

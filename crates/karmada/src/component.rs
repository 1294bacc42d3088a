//! The parts of a control plane, and the fixed facts about each.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Component {
    Etcd,
    ApiServer,
    AggregatedApiServer,
    KubeControllerManager,
    Webhook,
    ControllerManager,
    Scheduler,
    Descheduler,
    MetricsAdapter,
    Search,
}

use Component::*;

impl Component {
    /// In the order of an upgrade.
    pub const ALL: [Self; 10] = [
        Etcd,
        ApiServer,
        AggregatedApiServer,
        KubeControllerManager,
        Webhook,
        ControllerManager,
        Scheduler,
        Descheduler,
        MetricsAdapter,
        Search,
    ];

    /// Its pods change only once those of all lower stages have.
    pub fn stage(self) -> u8 {
        match self {
            Etcd => 0,
            ApiServer => 1,
            AggregatedApiServer | KubeControllerManager | Webhook => 2,
            ControllerManager | Scheduler | Descheduler | MetricsAdapter | Search => 3,
        }
    }

    /// The value of `app.kubernetes.io/name`.
    pub fn app(self) -> &'static str {
        match self {
            Etcd => "etcd",
            ApiServer => "karmada-apiserver",
            AggregatedApiServer => "karmada-aggregated-apiserver",
            KubeControllerManager => "kube-controller-manager",
            Webhook => "karmada-webhook",
            ControllerManager => "karmada-controller-manager",
            Scheduler => "karmada-scheduler",
            Descheduler => "karmada-descheduler",
            MetricsAdapter => "karmada-metrics-adapter",
            Search => "karmada-search",
        }
    }

    /// The name of its container, and the last part of its default image.
    pub fn program(self) -> &'static str {
        if self == ApiServer { "kube-apiserver" } else { self.app() }
    }

    /// Where its settings are under `spec.components`.
    pub fn field(self) -> &'static str {
        match self {
            Etcd => "etcd.local",
            ApiServer => "karmadaAPIServer",
            AggregatedApiServer => "karmadaAggregatedAPIServer",
            KubeControllerManager => "kubeControllerManager",
            Webhook => "karmadaWebhook",
            ControllerManager => "karmadaControllerManager",
            Scheduler => "karmadaScheduler",
            Descheduler => "karmadaDescheduler",
            MetricsAdapter => "karmadaMetricsAdapter",
            Search => "karmadaSearch",
        }
    }

    pub fn condition(self) -> &'static str {
        match self {
            Etcd => "EtcdReady",
            ApiServer => "APIServerReady",
            AggregatedApiServer => "AggregatedAPIServerReady",
            KubeControllerManager => "KubeControllerManagerReady",
            Webhook => "WebhookReady",
            ControllerManager => "ControllerManagerReady",
            Scheduler => "SchedulerReady",
            Descheduler => "DeschedulerReady",
            MetricsAdapter => "MetricsAdapterReady",
            Search => "SearchReady",
        }
    }

    /// Whether it is released with Karmada, and so needs that release's CRDs.
    pub fn is_karmadas(self) -> bool {
        !matches!(self, Etcd | ApiServer | KubeControllerManager)
    }

    pub fn uses_etcd(self) -> bool {
        matches!(self, ApiServer | AggregatedApiServer | Search)
    }

    pub fn has_kubeconfig(self) -> bool {
        !matches!(self, Etcd | ApiServer)
    }

    pub fn has_service(self) -> bool {
        !self.elects_leader()
    }

    pub fn elects_leader(self) -> bool {
        matches!(self, KubeControllerManager | ControllerManager | Scheduler | Descheduler)
    }

    pub fn default_repository(self) -> String {
        let registry = if self.is_karmadas() { "docker.io/karmada" } else { "registry.k8s.io" };
        format!("{registry}/{}", self.program())
    }

    pub fn default_tag(self) -> &'static str {
        match self {
            Etcd => "3.6.6-0",
            ApiServer | KubeControllerManager => "v1.35.2",
            _ => crate::version::DEFAULT_RELEASE,
        }
    }
}

//! Each component's command line.

use std::{collections::BTreeMap, fmt::Display};

use super::etcd::{Founding, member_host};
use crate::{
    component::Component::{self, *},
    names::{API_PORT, KUBECONFIG_KEY, SYSTEM_NAMESPACE},
    spec::{Instance, Origin, Part},
};

pub const PKI: &str = "/etc/karmada/pki";
pub const ETCD_SERVER_PKI: &str = "/etc/karmada/pki/etcd";
pub const ETCD_CLIENT_PKI: &str = "/etc/karmada/pki/etcd-client";
pub const CONFIG: &str = "/etc/karmada/config";
pub const WEBHOOK_PKI: &str = "/var/serving-cert";
pub const ETCD_DATA: &str = "/var/lib/etcd";
pub const MEMBER_VARIABLE: &str = "KARMADA_ETCD_NAME";

const KUBE_CONTROLLERS: &str = "namespace,garbagecollector,serviceaccount-token,ttl-after-finished,bootstrapsigner,\
                                csrcleaner,csrsigning,clusterrole-aggregation";
const TLS_13_CIPHERS: [&str; 3] = ["AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305_SHA256"];
const TLS_12_CIPHERS: [&str; 6] = [
    "AES_128_CBC_SHA",
    "AES_128_GCM_SHA256",
    "AES_256_CBC_SHA",
    "AES_256_GCM_SHA384",
    "CHACHA20_POLY1305",
    "CHACHA20_POLY1305_SHA256",
];

/// The port of the health endpoints of a component that has one apart, beside its metrics.
pub fn health_port(component: Component) -> Option<i32> {
    match component {
        ControllerManager => Some(10357),
        Scheduler => Some(10351),
        Descheduler => Some(10358),
        Webhook => Some(8000),
        _ => None,
    }
}

pub fn command(instance: &Instance, component: Component, part: Part, founding: Founding) -> Vec<String> {
    let mut flags = Flags::default();
    match component {
        Etcd => flags.etcd(instance, founding),
        ApiServer => flags.api_server(instance),
        KubeControllerManager => flags.kube_controller_manager(),
        AggregatedApiServer | Search => flags.extension_server(),
        MetricsAdapter => flags
            .extension_server()
            .pki("client-ca-file", "ca.crt")
            .set("metrics-bind-address", "$(POD_IP):8080"),
        Webhook => {
            flags.set("bind-address", "$(POD_IP)").set("secure-port", 8443).set("cert-dir", WEBHOOK_PKI)
        }
        ControllerManager => flags.set("cluster-status-update-frequency", "10s"),
        Scheduler => flags.estimator_client().set("enable-scheduler-estimator", true),
        Descheduler => flags.estimator_client(),
    };
    if component.has_kubeconfig() {
        flags.kubeconfig("kubeconfig");
    }
    if component.uses_etcd() {
        flags.etcd_client(instance);
    }
    if component.is_karmadas() && component.elects_leader() {
        flags.set("leader-elect-resource-namespace", SYSTEM_NAMESPACE);
    }
    if let Some(port) = health_port(component) {
        flags.set("metrics-bind-address", "$(POD_IP):8080").set("v", 2);
        flags.set("health-probe-bind-address", format_args!("$(POD_IP):{port}"));
    }
    flags.users(instance, component, part);

    let program = match component {
        Etcd => "/usr/local/bin/etcd".into(),
        ApiServer | KubeControllerManager => component.program().into(),
        _ => format!("/bin/{}", component.program()),
    };
    [program].into_iter().chain(flags.0.iter().map(|(name, value)| format!("--{name}={value}"))).collect()
}

#[derive(Default)]
struct Flags(BTreeMap<String, String>);

impl Flags {
    fn set(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.0.insert(name.into(), value.to_string());
        self
    }

    fn list(&mut self, name: &str, values: impl IntoIterator<Item = String>) -> &mut Self {
        self.set(name, Vec::from_iter(values).join(","))
    }

    fn pki(&mut self, name: &str, file: &str) -> &mut Self {
        self.set(name, format_args!("{PKI}/{file}"))
    }

    fn kubeconfig(&mut self, name: &str) -> &mut Self {
        self.set(name, format_args!("{CONFIG}/{KUBECONFIG_KEY}"))
    }

    fn delegated_auth(&mut self) -> &mut Self {
        self.kubeconfig("authentication-kubeconfig").kubeconfig("authorization-kubeconfig")
    }

    fn serving(&mut self, pair: &str) -> &mut Self {
        self.pki("tls-cert-file", &format!("{pair}.crt"))
            .pki("tls-private-key-file", &format!("{pair}.key"))
            .set("tls-min-version", "VersionTLS13")
    }

    fn extension_server(&mut self) -> &mut Self {
        self.delegated_auth()
            .serving("karmada")
            .set("bind-address", "$(POD_IP)")
            .set("audit-log-path", "-")
            .set("audit-log-maxage", 0)
            .set("audit-log-maxbackup", 0)
    }

    fn estimator_client(&mut self) -> &mut Self {
        self.pki("scheduler-estimator-ca-file", "ca.crt")
            .pki("scheduler-estimator-cert-file", "karmada.crt")
            .pki("scheduler-estimator-key-file", "karmada.key")
    }

    fn etcd_client(&mut self, instance: &Instance) -> &mut Self {
        let (files, servers) = match instance.external_etcd() {
            Some(external) => (["ca.crt", "tls.crt", "tls.key"], external.endpoints.clone()),
            None => (["etcd-ca.crt", "etcd-client.crt", "etcd-client.key"], vec![etcd_client_url(instance)]),
        };
        for (name, file) in ["etcd-cafile", "etcd-certfile", "etcd-keyfile"].into_iter().zip(files) {
            self.set(name, format_args!("{ETCD_CLIENT_PKI}/{file}"));
        }
        self.list("etcd-servers", servers)
    }

    /// `side` is empty for clients, and `peer-` for the other members.
    fn etcd_tls(&mut self, side: &str) -> &mut Self {
        self.set(&format!("{side}client-cert-auth"), true)
            .set(&format!("{side}trusted-ca-file"), format_args!("{ETCD_SERVER_PKI}/etcd-ca.crt"))
            .set(&format!("{side}cert-file"), format_args!("{ETCD_SERVER_PKI}/etcd-server.crt"))
            .set(&format!("{side}key-file"), format_args!("{ETCD_SERVER_PKI}/etcd-server.key"))
    }

    fn etcd(&mut self, instance: &Instance, founding: Founding) -> &mut Self {
        let (scheme, own_name) = (founding.peer_scheme(), format!("$({MEMBER_VARIABLE})"));
        let peer_url = |pod: &str| format!("{scheme}://{}:2380", member_host(instance, pod));
        if founding.has_peer_tls {
            self.etcd_tls("peer-");
        }
        if founding.has_peer_tls || instance.origin == Origin::Windlass {
            self.set("initial-advertise-peer-urls", peer_url(&own_name));
        }
        let older =
            ["ECDSA", "RSA"].map(|key| TLS_12_CIPHERS.map(|cipher| format!("TLS_ECDHE_{key}_WITH_{cipher}")));
        let ciphers = TLS_13_CIPHERS
            .map(|cipher| format!("TLS_{cipher}"))
            .into_iter()
            .chain(older.into_iter().flatten());
        self.etcd_tls("")
            .list("cipher-suites", ciphers)
            .set("name", own_name)
            .set("listen-client-urls", "https://0.0.0.0:2379")
            .set("listen-peer-urls", format_args!("{scheme}://0.0.0.0:2380"))
            .set("listen-metrics-urls", "http://0.0.0.0:2381")
            .set("advertise-client-urls", etcd_client_url(instance))
            .list("initial-cluster", founding.pods(instance).map(|pod| format!("{pod}={}", peer_url(&pod))))
            .set("initial-cluster-state", "new")
            .set("data-dir", ETCD_DATA)
            .set("snapshot-count", 10000)
            .set("log-level", "debug")
    }

    fn api_server(&mut self, instance: &Instance) -> &mut Self {
        if instance.origin == Origin::Windlass {
            // Time for the Service's rules to stop sending it new connections.
            self.set("shutdown-delay-duration", "5s");
        }
        self.serving("apiserver")
            .set("bind-address", "0.0.0.0")
            .set("secure-port", API_PORT)
            .set(
                "service-cluster-ip-range",
                instance.api_server().service_subnet.as_deref().unwrap_or_default(),
            )
            .set("max-requests-inflight", 1500)
            .set("max-mutating-requests-inflight", 500)
            .set("v", 2)
            .set("allow-privileged", true)
            .set("disable-admission-plugins", "StorageObjectInUseProtection,ServiceAccount")
            .set("enable-admission-plugins", "NodeRestriction")
            .set("authorization-mode", "Node,RBAC")
            .set("enable-bootstrap-token-auth", true)
            .pki("client-ca-file", "ca.crt")
            // Tokens name their issuer, so this does not follow the host's domain.
            .set("service-account-issuer", "https://kubernetes.default.svc.cluster.local")
            .pki("service-account-key-file", "karmada.key")
            .pki("service-account-signing-key-file", "karmada.key")
            .pki("proxy-client-cert-file", "front-proxy-client.crt")
            .pki("proxy-client-key-file", "front-proxy-client.key")
            .pki("requestheader-client-ca-file", "front-proxy-ca.crt")
            .set("requestheader-allowed-names", "front-proxy-client")
            .set("requestheader-extra-headers-prefix", "X-Remote-Extra-")
            .set("requestheader-group-headers", "X-Remote-Group")
            .set("requestheader-username-headers", "X-Remote-User")
    }

    fn kube_controller_manager(&mut self) -> &mut Self {
        self.delegated_auth()
            .set("bind-address", "0.0.0.0")
            .set("cluster-name", "karmada")
            .set("controllers", KUBE_CONTROLLERS)
            .set("leader-elect", true)
            .set("v", 2)
            .set("allocate-node-cidrs", true)
            .set("cluster-cidr", "10.244.0.0/16")
            .set("node-cidr-mask-size", 24)
            .set("service-cluster-ip-range", "10.96.0.0/12")
            .pki("client-ca-file", "ca.crt")
            .pki("root-ca-file", "ca.crt")
            .pki("cluster-signing-cert-file", "ca.crt")
            .pki("cluster-signing-key-file", "ca.key")
            .pki("service-account-private-key-file", "karmada.key")
            .set("use-service-account-credentials", true)
    }

    fn users(&mut self, instance: &Instance, component: Component, part: Part) {
        // The descheduler has no such flag, and would exit.
        let takes_karmadas_gates =
            matches!(component, AggregatedApiServer | ControllerManager | Scheduler | Webhook);
        let shared = takes_karmadas_gates.then_some(&instance.spec.feature_gates);
        let gates: BTreeMap<_, _> = shared.into_iter().chain(part.feature_gates).flatten().collect();
        if !gates.is_empty() {
            self.list("feature-gates", gates.iter().map(|(name, is_on)| format!("{name}={is_on}")));
        }
        if component == KubeControllerManager && part.controllers.iter().any(|entry| entry == "*") {
            // Its own `*` would start the workload controllers, which must not run here. The first mention decides.
            let named = part.controllers.iter().filter(|entry| *entry != "*").cloned();
            self.list("controllers", named.chain([KUBE_CONTROLLERS.into()]));
        } else if !part.controllers.is_empty() {
            self.set("controllers", part.controllers.join(","));
        }
        self.0.extend(part.extra_args.cloned().unwrap_or_default());
    }
}

fn etcd_client_url(instance: &Instance) -> String {
    format!("https://{}:2379", instance.address_of(&instance.names.etcd_client()))
}

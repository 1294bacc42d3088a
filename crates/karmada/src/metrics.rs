//! What to alert on, and upstream's build info.

use windlass_runtime::{
    Key, Runtime,
    certificates::Certificate,
    prometheus_client::metrics::{family::Family, gauge::Gauge},
};

use crate::{observe::Observed, pki::Pair};

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    ready: Family<Labels, Gauge>,
    expiry: Family<Labels, Gauge>,
}

impl Metrics {
    pub fn register(runtime: &Runtime) -> Self {
        let build: Family<Labels, Gauge> =
            runtime.metric("karmada_build_info", "The version that is running");
        let unknown = ["git_commit", "git_short_commit", "git_tree_state", "build_date", "go_version"];
        let known = [
            ("git_version", concat!("v", env!("CARGO_PKG_VERSION")).to_owned()),
            ("compiler", "rustc".into()),
            ("platform", format!("{}/{}", std::env::consts::OS, std::env::consts::ARCH)),
        ];
        build
            .get_or_create(&known.into_iter().chain(unknown.map(|key| (key, "unknown".into()))).collect())
            .set(1);
        Self {
            ready: runtime.metric("windlass_karmada_ready", "1 while the resource is Ready"),
            expiry: runtime.metric(
                "windlass_karmada_certificate_expiry_timestamp_seconds",
                "When the first of the control plane's certificates expires",
            ),
        }
    }

    /// While the certificates cannot be seen, their last known expiry stays.
    pub fn record(&self, Observed { resource, instance, host, .. }: &Observed) {
        let labels = labels(resource.key());
        self.ready.get_or_create(&labels).set((resource.is("Ready") == Some(true)).into());
        let Some(pki) = host.as_ref().ok().and_then(|host| host.secret(&instance.names.pki())) else {
            return;
        };
        let certificates =
            Pair::stored(instance).filter_map(|pair| Certificate::parse(pki.get(&pair.files()[0])?).ok());
        if let Some(first) = certificates.map(|certificate| certificate.not_after()).min() {
            self.expiry.get_or_create(&labels).set(first.as_second());
        }
    }

    pub fn forget(&self, subject: &Key) {
        self.ready.remove(&labels(subject));
        self.expiry.remove(&labels(subject));
    }
}

fn labels(subject: &Key) -> Labels {
    vec![
        ("namespace", subject.namespace.as_deref().unwrap_or_default().into()),
        ("name", subject.name.to_string()),
    ]
}

//! Prometheus's config: a job for each component of each cluster.
//!
//! `$(SHARD)`, `$(NAMESPACE)` and `$(POD_NAME)` are filled in inside the pod. Pods that upstream made do that with a script
//! which expects the label that names the replica in line 5.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use windlass_tidb_children::{Invalid, given, is_on};
use windlass_tidb_client::Url;

use super::{
    Blueprint,
    containers::{ASSETS, OWN_RULES, RULES},
    remote_write,
};
use crate::{source::Source, surroundings::Files};

const INTERVAL: &str = "15s";
const POD: &str = "__meta_kubernetes_pod_name";
const NAMESPACE: &str = "__meta_kubernetes_namespace";
const NAME: &str = "__meta_kubernetes_pod_label_app_kubernetes_io_name";
const INSTANCE: &str = "__meta_kubernetes_pod_label_app_kubernetes_io_instance";
const COMPONENT: &str = "__meta_kubernetes_pod_label_app_kubernetes_io_component";
const SCRAPE: &str = "__meta_kubernetes_pod_annotation_prometheus_io_scrape";
const PATH: &str = "__meta_kubernetes_pod_annotation_prometheus_io_path";
const PORT: &str = "__meta_kubernetes_pod_annotation_prometheus_io_port";
const PROXY_PORT: &str = "__meta_kubernetes_pod_annotation_tiflash_proxy_prometheus_io_port";

const TIDB_JOBS: [&str; 12] = [
    "pd",
    "tso",
    "scheduling",
    "tidb",
    "tikv",
    "tiproxy",
    "tiflash",
    "tiflash-proxy",
    "pump",
    "drainer",
    "ticdc",
    "lightning",
];
const DM_JOBS: [&str; 2] = ["dm-worker", "dm-master"];

#[derive(Serialize)]
struct Config {
    global: Global,
    scrape_configs: Vec<Job>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remote_write: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alerting: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rule_files: Vec<String>,
}

#[derive(Serialize)]
struct Global {
    evaluation_interval: &'static str,
    scrape_interval: &'static str,
    #[serde(serialize_with = "in_order")]
    external_labels: Vec<(String, String)>,
}

fn in_order<S: Serializer>(pairs: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

#[derive(Serialize)]
struct Job {
    job_name: String,
    honor_labels: bool,
    scheme: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tls_config: Option<Value>,
    kubernetes_sd_configs: [Value; 1],
    relabel_configs: Vec<Relabel>,
}

#[derive(Default, Serialize)]
pub struct Relabel {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub source_labels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regex: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modulus: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
}

impl Relabel {
    fn copy(sources: &[&str], target: &str) -> Self {
        Self {
            source_labels: sources.iter().map(|it| (*it).into()).collect(),
            target_label: Some(target.into()),
            ..Self::default()
        }
    }

    fn keep(source: &str, regex: &str) -> Self {
        Self {
            source_labels: vec![source.into()],
            action: Some("keep".into()),
            regex: Some(regex.into()),
            ..Self::default()
        }
    }
}

/// What the keys of a cluster's client certificate begin with, in the Secret of assets.
pub fn asset_prefix(source: &Source) -> String {
    format!("secret_{}_{}_", source.served.namespace, source.client_secret)
}

pub fn config(blueprint: &Blueprint, assets: &Files) -> Result<String, Invalid> {
    let spec = blueprint.spec();
    let replica = spec.replica_external_label_name.as_deref().unwrap_or("prometheus_replica");
    let replica = (!replica.is_empty() && !spec.external_labels.contains_key(replica))
        .then(|| (replica.into(), "$(NAMESPACE)_$(POD_NAME)".into()));
    let mut scrape_configs = Vec::new();
    for (names, sources) in [(&TIDB_JOBS[..], &blueprint.clusters), (&DM_JOBS, &blueprint.dm_clusters)] {
        scrape_configs.extend(
            names.iter().flat_map(|name| sources.iter().map(|source| job(name, source, blueprint.shards()))),
        );
    }
    let alertmanager = given(&spec.alertmanager_url).map(alertmanager).transpose()?;
    let rules = match blueprint.own_rules() {
        Some(_) => Some(OWN_RULES.into()),
        None => (alertmanager.is_some() || is_on(spec.enable_alert_rules)).then(|| format!("{RULES}/rules")),
    };
    let config = Config {
        global: Global {
            evaluation_interval: INTERVAL,
            scrape_interval: INTERVAL,
            external_labels: replica.into_iter().chain(spec.external_labels.clone()).collect(),
        },
        scrape_configs,
        remote_write: remote_write::configs(spec, assets),
        alerting: alertmanager.map(|it| json!({"alertmanagers": [it]})),
        rule_files: Vec::from_iter(rules.map(|folder| format!("{folder}/*.rules.yml"))),
    };
    serde_saphyr::to_string(&config).map_err(|error| Invalid::new("spec", error))
}

/// Prometheus takes the parts of a URL apart.
pub fn alertmanager(address: &str) -> Result<Value, Invalid> {
    let whole = if address.contains("://") { address.into() } else { format!("http://{address}") };
    let url = Url::parse(&whole)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.username().is_empty());
    let url = url.ok_or_else(|| {
        Invalid::new("spec.alertmanagerURL", "must be a host and port, or a URL without a user")
    })?;
    let target =
        format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    Ok(json!({"scheme": url.scheme(), "path_prefix": url.path(), "static_configs": [{"targets": [target]}]}))
}

fn job(name: &str, source: &Source, shards: u32) -> Job {
    let (cluster, namespace) = (&source.served.name, &source.served.namespace);
    let component = match name {
        "tiflash-proxy" => "tiflash",
        "lightning" => "tidb-lightning",
        same => same,
    };
    // Certificates are for these names, and not for the pods' addresses.
    let host = match name {
        "pump" => format!("$1.{cluster}-pump"),
        "drainer" => "$1.$2".into(),
        "lightning" => "$2".into(),
        _ => format!("$1.{cluster}-{component}-peer"),
    };
    // These two come from charts of their own.
    let is_member = !matches!(name, "drainer" | "lightning");
    let mut relabel_configs = vec![
        Relabel::keep(INSTANCE, if is_member { &source.instance } else { cluster }),
        Relabel::keep(COMPONENT, component),
        Relabel::keep(SCRAPE, "true"),
    ];
    relabel_configs.extend(is_member.then(|| Relabel::keep(POD, &format!("{cluster}-{component}-[0-9]+"))));
    relabel_configs.extend([
        Relabel {
            regex: Some("(.+);(.+);(.+)".into()),
            replacement: Some(format!("{host}.{namespace}:$3")),
            ..Relabel::copy(
                &[POD, NAME, if name == "tiflash-proxy" { PROXY_PORT } else { PORT }],
                "__address__",
            )
        },
        Relabel { regex: Some("(.+)".into()), ..Relabel::copy(&[PATH], "__metrics_path__") },
        Relabel::copy(&[NAMESPACE], "kubernetes_namespace"),
        Relabel::copy(&[INSTANCE], "cluster"),
        Relabel::copy(&[POD], "instance"),
        Relabel::copy(&[COMPONENT], "component"),
        Relabel { separator: Some("-".into()), ..Relabel::copy(&[NAMESPACE, INSTANCE], "tidb_cluster") },
        Relabel {
            action: Some("hashmod".into()),
            modulus: Some(shards.into()),
            ..Relabel::copy(&["__address__"], "__tmp_hash")
        },
        Relabel::keep("__tmp_hash", "$(SHARD)"),
    ]);
    let file = |key: &str| format!("{ASSETS}/{}{key}", asset_prefix(source));
    let tls_config = source.served.tls.then(|| match name {
        // Their certificates may be those for SQL clients, from another authority.
        "tiproxy" | "lightning" => json!({"insecure_skip_verify": true}),
        _ => json!({"ca_file": file("ca.crt"), "cert_file": file("tls.crt"), "key_file": file("tls.key")}),
    });
    Job {
        job_name: format!("{namespace}-{cluster}-{name}"),
        honor_labels: true,
        scheme: if source.served.tls { "https" } else { "http" },
        tls_config,
        kubernetes_sd_configs: [json!({"role": "pod", "namespaces": {"names": [namespace]}})],
        relabel_configs,
    }
}

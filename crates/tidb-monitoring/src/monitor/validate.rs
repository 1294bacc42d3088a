//! What is refused in a monitor, mostly as Prometheus would not start with it, and what is accepted and does nothing.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use windlass_api::tidb::{MonitorContainer, MonitorSpec, MonitorTls, RemoteWrite, ServiceSpec};
use windlass_runtime::{Object, quantity::bytes_of};
use windlass_tidb_children::{Invalid, given, is_on, require, validate};
use windlass_tidb_client::Url;

use super::{
    Monitor,
    containers::{GRAFANA_PORT, PROMETHEUS_PORT, RULES_PORT},
    remote_write::{HEADERS_SINCE, METADATA_SINCE, is_since},
    scrape,
};
use crate::source;

const MAX_SHARDS: i32 = 100;
/// The config of more would not fit in a ConfigMap.
const MAX_CLUSTERS: usize = 40;
/// A StatefulSet's name and the hash of a revision must fit in a label.
const MAX_SET_NAME: usize = 52;

type Outcome = Result<(), Invalid>;

fn containers(spec: &MonitorSpec) -> impl Iterator<Item = (&'static str, &MonitorContainer)> {
    let all = [
        ("prometheus", Some(&spec.prometheus.container)),
        ("initializer", Some(&spec.initializer.container)),
        ("reloader", Some(&spec.reloader.container)),
        ("grafana", spec.grafana.as_ref().map(|it| &it.container)),
        ("thanos", spec.thanos.as_ref().map(|it| &it.container)),
        ("prometheusReloader", spec.prometheus_reloader.as_ref()),
        (
            "dm.initializer",
            spec.dm.as_ref().filter(|it| !it.clusters.is_empty()).map(|it| &it.initializer.container),
        ),
    ];
    all.into_iter().filter_map(|(field, container)| Some((field, container?)))
}

fn services(spec: &MonitorSpec) -> impl Iterator<Item = (&'static str, &ServiceSpec, i32)> {
    let grafana = spec.grafana.as_ref().map(|it| ("grafana", &it.service, GRAFANA_PORT));
    [
        ("prometheus", &spec.prometheus.service, PROMETHEUS_PORT),
        ("reloader", &spec.reloader.service, RULES_PORT),
    ]
    .into_iter()
    .chain(grafana)
}

pub fn validate(monitor: &Object<Monitor>) -> Outcome {
    let (spec, shards) = (&monitor.spec, monitor.spec.shards.unwrap_or(1));
    require(
        (0..=MAX_SHARDS).contains(&shards),
        "spec.shards",
        format_args!("must be from 1 to {MAX_SHARDS}"),
    )?;
    validate::count("spec.replicas", spec.replicas)?;
    let longest = format!(
        "{}-monitor{}",
        monitor.name(),
        if shards > 1 { format!("-shard-{}", shards - 1) } else { String::new() }
    );
    let is_name =
        longest.len() <= MAX_SET_NAME && longest.starts_with(char::is_alphabetic) && !longest.contains('.');
    require(
        is_name,
        "metadata.name",
        format_args!(
            "{longest} must start with a letter, and have no dot and at most {MAX_SET_NAME} characters"
        ),
    )?;
    clusters(monitor)?;
    for (field, container) in containers(spec) {
        require(!container.base_image.is_empty(), format_args!("spec.{field}.baseImage"), "is required")?;
        require(!container.version.is_empty(), format_args!("spec.{field}.version"), "is required")?;
    }
    services(spec).try_for_each(|(field, it, _)| {
        validate::service(Some(it)).map_err(|it| it.under(|rest| format!("spec.{field}.{rest}")))
    })?;
    let has_size =
        given(&spec.storage).and_then(|size| bytes_of(&Quantity(size.into()))).is_some_and(|bytes| bytes > 0);
    require(
        has_size || !is_on(spec.persistent),
        "spec.storage",
        "must be a size such as 100Gi, as persistent is true",
    )?;
    validate::one_of(
        "spec.pvReclaimPolicy",
        given(&spec.pv_reclaim_policy),
        &["Retain", "Delete", "Recycle"],
    )?;
    spec.external_labels.keys().try_for_each(|name| label_name("spec.externalLabels", name))?;
    given(&spec.replica_external_label_name)
        .map_or(Ok(()), |name| label_name("spec.replicaExternalLabelName", name))?;
    given(&spec.alertmanager_url).map(scrape::alertmanager).transpose()?;
    prometheus(spec).map_err(|invalid| invalid.under(|field| format!("spec.prometheus.{field}")))
}

fn clusters(monitor: &Object<Monitor>) -> Outcome {
    let (spec, home) = (&monitor.spec, monitor.namespace().unwrap_or_default());
    let dm = spec.dm.as_ref().map_or(&[][..], |dm| &dm.clusters);
    require(
        spec.clusters.len() + dm.len() > 0,
        "spec.clusters",
        "names no cluster, and neither does spec.dm.clusters",
    )?;
    for (field, all) in [("spec.clusters", &spec.clusters[..]), ("spec.dm.clusters", dm)] {
        require(all.len() <= MAX_CLUSTERS, field, format_args!("can name at most {MAX_CLUSTERS}"))?;
        source::validate(field, all)?;
        let mut jobs = BTreeSet::new();
        for name in all.iter().map(|it| format!("{}-{}", given(&it.namespace).unwrap_or(home), it.name)) {
            require(
                jobs.insert(name.clone()),
                field,
                format_args!("two entries would both have their jobs named {name}"),
            )?;
        }
    }
    Ok(())
}

fn prometheus(spec: &MonitorSpec) -> Outcome {
    let own = &spec.prometheus;
    duration("retentionTime", &own.retention_time)?;
    require(own.reserve_days.is_none_or(|days| days >= 0), "reserveDays", "cannot be negative")?;
    for (index, option) in own.config.iter().flat_map(|config| &config.command_options).enumerate() {
        require(
            shlex::split(option).is_some(),
            format_args!("config.commandOptions[{index}]"),
            "has a quote that never closes",
        )?;
    }
    let mut names = BTreeSet::new();
    own.remote_write.iter().enumerate().try_for_each(|(index, it)| {
        let is_distinct = require(
            given(&it.name).is_none_or(|name| names.insert(name)),
            "name",
            "is that of an earlier receiver",
        );
        is_distinct
            .and(receiver(it))
            .map_err(|invalid| invalid.under(|field| format!("remoteWrite[{index}].{field}")))
    })
}

fn receiver(own: &RemoteWrite) -> Outcome {
    require(
        Url::parse(&own.url).is_ok_and(|url| url.has_host()),
        "url",
        "must be a URL such as http://receiver:9090/write",
    )?;
    duration("remoteTimeout", &own.remote_timeout)?;
    own.metadata_config
        .iter()
        .try_for_each(|it| duration("metadataConfig.sendInterval", &it.send_interval))?;
    let logins = [
        own.basic_auth.is_some(),
        given(&own.bearer_token).is_some(),
        given(&own.bearer_token_file).is_some(),
    ];
    require(
        logins.into_iter().filter(|is_set| *is_set).count() <= 1,
        "basicAuth",
        "only one of it, bearerToken and bearerTokenFile may be set",
    )?;
    let is_paired = |tls: &MonitorTls| {
        (given(&tls.cert_file).is_some() || tls.cert.is_some())
            == (given(&tls.key_file).is_some() || tls.key_secret.is_some())
    };
    require(
        own.tls_config.as_ref().is_none_or(is_paired),
        "tlsConfig",
        "a certificate and its key come together",
    )
}

fn label_name(field: &str, name: &str) -> Outcome {
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    require(
        is_name,
        field,
        format_args!("{name:?} must be letters, digits and underscores, and not start with a digit"),
    )
}

/// As Prometheus writes them: whole numbers, with units from the largest down.
fn duration(field: &str, text: &Option<String>) -> Outcome {
    let Some(text) = given(text) else { return Ok(()) };
    let rest = ["y", "w", "d", "h", "m", "s", "ms"].into_iter().fold(text, |rest, unit| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let beyond = after
            .strip_prefix(unit)
            .filter(|it| after.len() < rest.len() && !it.starts_with(char::is_alphabetic));
        beyond.unwrap_or(rest)
    });
    require(rest.is_empty() || text == "0", field, format_args!("{text:?} is not a time such as 30s or 15d"))
}

pub fn without_effect(monitor: &Object<Monitor>) -> Vec<String> {
    let spec = &monitor.spec;
    let mut fields = Vec::from_iter(
        containers(spec)
            .filter(|(_, it)| !it.claims.is_empty())
            .map(|(field, _)| format!("spec.{field}.claims")),
    );
    let moved = services(spec).filter(|(_, service, fixed)| service.port.is_some_and(|port| port != *fixed));
    fields.extend(moved.map(|(field, ..)| format!("spec.{field}.service.port")));
    let is_away = |namespace: &Option<String>| {
        given(namespace).zip(monitor.namespace()).is_some_and(|(its, ours)| its != ours)
    };
    let rules = spec.prometheus.config.as_ref().and_then(|config| config.rule_config_ref.as_ref());
    fields.extend(
        rules
            .filter(|it| is_away(&it.namespace))
            .map(|_| "spec.prometheus.config.ruleConfigRef.namespace".into()),
    );
    let mut all = spec.clusters.iter().chain(spec.dm.iter().flat_map(|dm| &dm.clusters));
    if let Some(far) = all.find(|it| is_away(&it.namespace) && !is_on(spec.cluster_scoped)) {
        fields.push(format!(
            "spec.clusters[{}]: its pods cannot be listed without clusterScoped, or a role of your own",
            far.name
        ));
    }
    if let Some(tls) = spec.thanos.as_ref().and_then(|thanos| thanos.grpc_server_tls_config.clone()) {
        let rest = MonitorTls { ca_file: None, cert_file: None, key_file: None, ..tls };
        fields.extend((rest != MonitorTls::default()).then(|| {
            "spec.thanos.grpcServerTlsConfig: only caFile, certFile and keyFile have an effect".into()
        }));
    }
    for (index, own) in spec.prometheus.remote_write.iter().enumerate() {
        let idle = [
            (
                "queueConfig.maxRetries",
                own.queue_config.as_ref().is_some_and(|queue| queue.max_retries.is_some()),
            ),
            ("headers", !own.headers.is_empty() && !is_since(spec, HEADERS_SINCE)),
            ("name", given(&own.name).is_some() && !is_since(spec, HEADERS_SINCE)),
            ("metadataConfig", own.metadata_config.is_some() && !is_since(spec, METADATA_SINCE)),
        ];
        fields.extend(
            idle.into_iter()
                .filter(|(_, is_idle)| *is_idle)
                .map(|(field, _)| format!("spec.prometheus.remoteWrite[{index}].{field}")),
        );
    }
    fields
}

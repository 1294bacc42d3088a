//! The receivers in Prometheus's config. Passwords, tokens and keys reach the pod as files of a Secret, never in the config.

use serde_json::{Map, Value, json};
use windlass_api::tidb::{KeyRef, MonitorSpec, RelabelRule, RemoteQueue, RemoteWrite, TlsSource};
use windlass_tidb_children::{given, version_of};

use super::{containers::ASSETS, scrape::Relabel};
use crate::surroundings::Files;

pub enum Origin<'a> {
    Spec(&'a str),
    Secret(&'a KeyRef),
    ConfigMap(&'a KeyRef),
}

fn asset(index: usize, part: &str) -> String {
    format!("remote-write-{index}-{part}")
}

/// The files that the config needs, by name.
pub fn assets(spec: &MonitorSpec) -> Vec<(String, Origin<'_>)> {
    fn either(source: &Option<TlsSource>) -> Option<Origin<'_>> {
        let TlsSource { secret, config_map } = source.as_ref()?;
        secret.as_ref().map(Origin::Secret).or(config_map.as_ref().map(Origin::ConfigMap))
    }
    let receivers = spec.prometheus.remote_write.iter().enumerate();
    let assets = receivers.flat_map(|(index, receiver)| {
        let (login, tls) = (receiver.basic_auth.as_ref(), receiver.tls_config.as_ref());
        let parts = [
            ("username", login.and_then(|it| it.username.as_ref()).map(Origin::Secret)),
            ("password", login.and_then(|it| it.password.as_ref()).map(Origin::Secret)),
            ("token", given(&receiver.bearer_token).map(Origin::Spec)),
            ("ca", tls.and_then(|it| either(&it.ca))),
            ("cert", tls.and_then(|it| either(&it.cert))),
            ("key", tls.and_then(|it| it.key_secret.as_ref()).map(Origin::Secret)),
        ];
        parts.into_iter().filter_map(move |(part, origin)| Some((asset(index, part), origin?)))
    });
    assets.collect()
}

/// An older Prometheus refuses a config with a key that it does not know. A tag that is no version counts as new.
pub fn is_since(spec: &MonitorSpec, minor: u64) -> bool {
    version_of(&format!(":{}", spec.prometheus.container.version))
        .is_none_or(|it| (it.major, it.minor) >= (2, minor))
}

pub const HEADERS_SINCE: u64 = 25;
pub const METADATA_SINCE: u64 = 23;

pub fn configs(spec: &MonitorSpec, assets: &Files) -> Vec<Value> {
    spec.prometheus
        .remote_write
        .iter()
        .enumerate()
        .map(|(index, receiver)| config(spec, index, receiver, assets))
        .collect()
}

/// An object without the keys that have no value, or nothing if none is left.
fn section<const N: usize>(entries: [(&str, Value); N]) -> Value {
    let entries = Map::from_iter(
        entries.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)),
    );
    if entries.is_empty() { Value::Null } else { entries.into() }
}

fn config(spec: &MonitorSpec, index: usize, own: &RemoteWrite, assets: &Files) -> Value {
    let file = |part, mounted: &Option<String>| {
        let ours = || {
            Some(asset(index, part))
                .filter(|name| assets.contains_key(name))
                .map(|name| format!("{ASSETS}/{name}"))
        };
        json!(given(mounted).map(String::from).or_else(ours))
    };
    let user =
        assets.get(&asset(index, "username")).map(|name| String::from_utf8_lossy(&name.0).trim().to_owned());
    let tls = own.tls_config.clone().unwrap_or_default();
    let has_headers = is_since(spec, HEADERS_SINCE);
    let metadata = own.metadata_config.as_ref().filter(|_| is_since(spec, METADATA_SINCE));
    section([
        ("url", json!(own.url)),
        ("name", json!(given(&own.name).filter(|_| has_headers))),
        ("remote_timeout", json!(given(&own.remote_timeout))),
        ("headers", json!(Some(&own.headers).filter(|all| has_headers && !all.is_empty()))),
        (
            "write_relabel_configs",
            json!(
                (!own.write_relabel_configs.is_empty())
                    .then(|| Vec::from_iter(own.write_relabel_configs.iter().map(relabel)))
            ),
        ),
        ("basic_auth", section([("username", json!(user)), ("password_file", file("password", &None))])),
        ("bearer_token_file", file("token", &own.bearer_token_file)),
        (
            "tls_config",
            section([
                ("ca_file", file("ca", &tls.ca_file)),
                ("cert_file", file("cert", &tls.cert_file)),
                ("key_file", file("key", &tls.key_file)),
                ("server_name", json!(given(&tls.server_name))),
                ("insecure_skip_verify", json!(tls.insecure_skip_verify)),
            ]),
        ),
        ("proxy_url", json!(given(&own.proxy_url))),
        ("queue_config", own.queue_config.as_ref().map(queue).unwrap_or_default()),
        (
            "metadata_config",
            metadata
                .map(|it| {
                    section([("send", json!(it.send)), ("send_interval", json!(given(&it.send_interval)))])
                })
                .unwrap_or_default(),
        ),
    ])
}

fn relabel(rule: &RelabelRule) -> Relabel {
    let text = |field: &Option<String>| given(field).map(Into::into);
    Relabel {
        source_labels: rule.source_labels.clone(),
        action: text(&rule.action),
        separator: text(&rule.separator),
        regex: text(&rule.regex),
        modulus: rule.modulus.filter(|modulus| *modulus != 0),
        target_label: text(&rule.target_label),
        replacement: text(&rule.replacement),
    }
}

fn queue(own: &RemoteQueue) -> Value {
    let count = |value: Option<i64>| json!(value.filter(|count| *count > 0));
    let time =
        |nanoseconds: Option<i64>| json!(nanoseconds.map(|it| format!("{}ms", (it / 1_000_000).max(1))));
    section([
        ("capacity", count(own.capacity)),
        ("min_shards", count(own.min_shards)),
        ("max_shards", count(own.max_shards)),
        ("max_samples_per_send", count(own.max_samples_per_send)),
        ("batch_send_deadline", time(own.batch_send_deadline)),
        ("min_backoff", time(own.min_backoff)),
        ("max_backoff", time(own.max_backoff)),
    ])
}

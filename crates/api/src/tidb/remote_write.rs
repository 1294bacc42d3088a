//! Where a TidbMonitor's Prometheus sends its samples on to.

use std::collections::BTreeMap;

use crate::records::records;

records! {
    /// One receiver.
    RemoteWrite {
        /// Its endpoint.
        url: String,
        /// Names its queue in metrics and logs.
        name: Option<String>,
        /// The time limit of a request. By default 30s.
        remote_timeout: Option<String>,
        /// More HTTP headers.
        headers: BTreeMap<String, String>,
        /// Drops or changes samples before they are sent.
        write_relabel_configs: Vec<RelabelRule>,
        /// A name and a password.
        basic_auth: Option<BasicAuth>,
        /// A token.
        bearer_token: Option<String>,
        /// A mounted file with a token.
        bearer_token_file: Option<String>,
        /// How the receiver is trusted, and the certificate shown to it.
        tls_config: Option<MonitorTls>,
        /// A proxy on the way.
        proxy_url: Option<String>,
        /// How samples are batched.
        queue_config: Option<RemoteQueue>,
        /// Whether types and help texts are sent too.
        metadata_config: Option<RemoteMetadata>,
    }

    /// One of Prometheus's relabelling rules.
    RelabelRule {
        /// The labels whose values are joined.
        source_labels: Vec<String>,
        /// What joins them.
        separator: Option<String>,
        /// What the result must match.
        regex: Option<String>,
        /// The label that is written.
        target_label: Option<String>,
        /// What is written to it.
        replacement: Option<String>,
        /// The divisor of hashmod.
        modulus: Option<i64>,
        /// Such as replace, keep or drop.
        action: Option<String>,
    }

    /// Credentials from Secrets in the monitor's namespace.
    BasicAuth {
        /// The name.
        username: Option<KeyRef>,
        /// The password.
        password: Option<KeyRef>,
    }

    /// A key of a Secret or a ConfigMap in the monitor's namespace.
    KeyRef {
        /// The object.
        name: String,
        /// The key.
        key: String,
        /// Whether it may be missing.
        optional: Option<bool>,
    }

    /// TLS settings. A mounted file wins over a Secret or a ConfigMap.
    MonitorTls {
        /// The authority, from a mounted file.
        ca_file: Option<String>,
        /// The certificate, from a mounted file.
        cert_file: Option<String>,
        /// Its key, from a mounted file.
        key_file: Option<String>,
        /// The authority.
        ca: Option<TlsSource>,
        /// The certificate.
        cert: Option<TlsSource>,
        /// Its key.
        key_secret: Option<KeyRef>,
        /// The name that the server's certificate must have.
        server_name: Option<String>,
        /// Trusts any server.
        insecure_skip_verify: Option<bool>,
    }

    /// One of two places.
    TlsSource {
        /// A Secret.
        secret: Option<KeyRef>,
        /// A ConfigMap.
        config_map: Option<KeyRef>,
    }

    /// The queue of a receiver. Times are in nanoseconds.
    RemoteQueue {
        /// Samples that each shard buffers.
        capacity: Option<i64>,
        /// The fewest senders.
        min_shards: Option<i64>,
        /// The most senders.
        max_shards: Option<i64>,
        /// The size of a batch.
        max_samples_per_send: Option<i64>,
        /// How long a sample waits for its batch.
        batch_send_deadline: Option<i64>,
        /// Has no effect: Prometheus has dropped this setting.
        max_retries: Option<i64>,
        /// The first pause after a failure.
        min_backoff: Option<i64>,
        /// The longest pause.
        max_backoff: Option<i64>,
    }

    /// The sending of metadata.
    RemoteMetadata {
        /// Whether it is sent.
        send: bool,
        /// How often.
        send_interval: Option<String>,
    }
}

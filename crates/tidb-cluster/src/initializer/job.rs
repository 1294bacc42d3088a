//! The Job, and the ConfigMap that carries `initSql` to it.

use k8s_openapi::{
    api::{
        batch::v1::{Job, JobSpec},
        core::v1::{ConfigMap, Container, PodSpec, PodTemplateSpec},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use windlass_api::tidb::InitializerSpec;
use windlass_runtime::{ConfigData, Object, Patch, Wait, Write};
use windlass_tidb_children::{
    Component, given, is_on, label,
    pod::{config_map_volume, env, read_only, secret_volume},
    unless_empty, verbatim,
};
use windlass_tidb_members::view::Cluster;

use super::Initializer;

pub const SELECTOR: &str =
    "app.kubernetes.io/managed-by=tidb-operator,app.kubernetes.io/component=initializer";
const SQL_KEY: &str = "init-sql";
const SQL_PORT: i32 = 4000;

pub fn name(spec: &InitializerSpec) -> String {
    format!("{}-tidb-initializer", spec.cluster.name)
}

fn metadata(subject: &Object<Initializer>) -> ObjectMeta {
    let mut labels = subject.metadata.labels.clone().unwrap_or_default();
    let ours = [
        (label::MANAGED_BY, "tidb-operator"),
        (label::COMPONENT, "initializer"),
        (label::INSTANCE, subject.name()),
        ("tidb.pingcap.com/initializer", subject.name()),
    ];
    labels.extend(ours.map(|(key, value)| (key.into(), value.into())));
    let mut annotations = subject.metadata.annotations.clone().unwrap_or_default();
    // kubectl's copy of the manifest has the SQL in it.
    annotations.retain(|key, _| {
        !key.starts_with("kubectl.kubernetes.io/") && !key.starts_with(Wait::ANNOTATION_PREFIX)
    });
    ObjectMeta {
        name: Some(name(&subject.spec)),
        namespace: subject.namespace().map(Into::into),
        labels: Some(labels),
        annotations: unless_empty(annotations),
        owner_references: Some(vec![subject.id.as_owner()]),
        ..Default::default()
    }
}

pub fn sql_write(subject: &Object<Initializer>, live: Option<&Object<ConfigData>>) -> Option<Write> {
    let sql = given(&subject.spec.init_sql).filter(|_| given(&subject.spec.init_sql_config_map).is_none())?;
    match live {
        Some(live) => {
            (live.get(SQL_KEY) != Some(sql)).then(|| Patch::new(live).set(&["data", SQL_KEY], sql).into())
        }
        None => {
            let data = Some([(SQL_KEY.into(), sql.into())].into());
            Some(Write::create(&ConfigMap { metadata: metadata(subject), data, ..Default::default() }))
        }
    }
}

pub fn job(subject: &Object<Initializer>, cluster: &Cluster, image: &str) -> Job {
    let (spec, names) = (&subject.spec, cluster.names());
    let (host, port) = match cluster.spec.tidb.as_ref().and_then(|tidb| tidb.service.as_ref()) {
        Some(service) => (names.set(Component::TiDb), service.common.port.unwrap_or(SQL_PORT)),
        None => (names.peer_service(Component::TiDb), SQL_PORT),
    };
    let mut args = vec!["initialize".into(), format!("--host={host}"), format!("--port={port}")];
    args.extend(given(&spec.permit_host).map(|hosts| format!("--permit-host={}", verbatim(hosts))));
    let mut inputs = Vec::new();
    if let Some(secret) = given(&spec.password_secret) {
        inputs.push((secret_volume("password", secret), "/etc/tidb/password"));
        args.push("--passwords=/etc/tidb/password".into());
    }
    let inline = given(&spec.init_sql).map(|_| name(spec));
    if let Some(config_map) = given(&spec.init_sql_config_map).or(inline.as_deref()) {
        inputs.push((config_map_volume(SQL_KEY, config_map, &[(SQL_KEY, "init.sql")]), "/data"));
        args.push("--sql=/data/init.sql".into());
    }
    if let Some(tls) = names.sql_tls().filter(|_| !names.skips_tls_to_tidb()) {
        inputs.push((
            secret_volume("tidb-client-tls", &names.sql_client_secret(&spec.tls_client_secret_name)),
            "/var/lib/tidb-client-tls",
        ));
        args.push("--tls=/var/lib/tidb-client-tls".into());
        args.extend(is_on(tls.skip_internal_client_ca).then(|| "--trust-any-server".into()));
    }
    let container = Container {
        name: "mysql-client".into(),
        image: Some(image.into()),
        image_pull_policy: given(&spec.image_pull_policy).map(Into::into),
        args: Some(args),
        env: given(&spec.timezone).map(|zone| vec![env("TZ", &verbatim(zone))]),
        resources: spec.resources.clone(),
        volume_mounts: Some(inputs.iter().map(|(volume, path)| read_only(&volume.name, path)).collect()),
        termination_message_policy: Some("FallbackToLogsOnError".into()),
        ..Default::default()
    };
    let pod = PodSpec {
        containers: vec![container],
        volumes: Some(inputs.into_iter().map(|(volume, _)| volume).collect()),
        restart_policy: Some("Never".into()),
        automount_service_account_token: Some(false),
        service_account_name: given(&spec.service_account_name).map(Into::into),
        image_pull_secrets: unless_empty(spec.image_pull_secrets.clone()),
        security_context: spec.pod_security_context.as_deref().cloned(),
        tolerations: unless_empty(spec.tolerations.clone()),
        node_selector: unless_empty(spec.node_selector.clone()),
        ..Default::default()
    };
    let ObjectMeta { labels, annotations, .. } = metadata(subject);
    let template = PodTemplateSpec {
        metadata: Some(ObjectMeta { labels, annotations, ..Default::default() }),
        spec: Some(pod),
    };
    // Each try goes on where the last one stopped.
    Job {
        metadata: metadata(subject),
        spec: Some(JobSpec { backoff_limit: Some(2), template, ..Default::default() }),
        status: None,
    }
}

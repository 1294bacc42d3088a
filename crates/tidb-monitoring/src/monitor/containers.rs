//! The containers of a monitor's pod. Their names, paths and variables are what the images expect.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::core::v1::{
        Container, ContainerPort, EnvVar, EnvVarSource, HTTPGetAction, Probe, SecretKeySelector, VolumeMount,
    },
    apimachinery::pkg::util::intstr::IntOrString,
};
use windlass_api::tidb::{KeyRef, MonitorContainer, MonitorInitializer, MonitorSpec};
use windlass_tidb_children::{
    given, is_on,
    pod::{container_resources, env, env_from_field, mount, read_only},
    unless_empty, verbatim,
};

use super::{Blueprint, pod::Extras};

pub const PROMETHEUS_PORT: i32 = 9090;
pub const GRAFANA_PORT: i32 = 3000;
pub const RULES_PORT: i32 = 9089;
pub const THANOS_GRPC_PORT: i32 = 10901;
pub const THANOS_HTTP_PORT: i32 = 10902;

/// The volume.
pub const DATA: &str = "tidbmonitor";
pub const PROMETHEUS: &str = "/bin/prometheus";
pub const ASSETS: &str = "/var/lib/cluster-assets-tls";
pub const DASHBOARDS: &str = "/grafana-dashboard-definitions/tidb";
pub const RULES: &str = "/prometheus-rules";
pub const OWN_RULES: &str = "/prometheus-external-rules";
const DATA_SOURCES: &str = "/etc/grafana/provisioning/datasources";
const LOCAL_PROMETHEUS: &str = "http://127.0.0.1:9090";

pub struct Containers<'a> {
    pub blueprint: &'a Blueprint,
    pub shard: u32,
    pub extras: Extras,
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(Into::into).into()
}

fn flag(name: &str, value: Option<&str>) -> Option<String> {
    value.map(|value| format!("{name}={value}"))
}

fn ports(ports: &[(&str, i32)]) -> Option<Vec<ContainerPort>> {
    Some(
        ports
            .iter()
            .map(|(name, number)| ContainerPort {
                name: Some((*name).into()),
                container_port: *number,
                ..Default::default()
            })
            .collect(),
    )
}

fn http_probe(path: &str, port: i32, timeout: i32) -> Probe {
    let get = HTTPGetAction { path: Some(path.into()), port: IntOrString::Int(port), ..Default::default() };
    Probe { http_get: Some(get), timeout_seconds: Some(timeout), ..Default::default() }
}

fn env_from_secret(name: &str, from: &KeyRef) -> EnvVar {
    let selector =
        SecretKeySelector { name: from.name.clone(), key: from.key.clone(), optional: from.optional };
    EnvVar {
        name: name.into(),
        value: None,
        value_from: Some(EnvVarSource { secret_key_ref: Some(selector), ..Default::default() }),
    }
}

fn overridden(mut built_in: Vec<EnvVar>, own: &BTreeMap<String, String>) -> Option<Vec<EnvVar>> {
    built_in.retain(|variable| !own.contains_key(&variable.name));
    Some(built_in.into_iter().chain(own.iter().map(|(name, value)| env(name, value))).collect())
}

fn pod_env() -> [EnvVar; 2] {
    [env_from_field("POD_NAME", "metadata.name"), env_from_field("NAMESPACE", "metadata.namespace")]
}

impl Containers<'_> {
    fn spec(&self) -> &MonitorSpec {
        self.blueprint.spec()
    }

    fn extra<'s>(&self, setting: &'s Option<String>) -> Option<&'s str> {
        given(setting).filter(|_| self.extras == Extras::Honoured)
    }

    fn base(&self, name: &str, own: &MonitorContainer) -> Container {
        let own_policy = if name == "thanos-sidecar" {
            self.extra(&own.image_pull_policy)
        } else {
            given(&own.image_pull_policy)
        };
        Container {
            name: name.into(),
            image: Some(format!("{}:{}", own.base_image, own.version)),
            image_pull_policy: own_policy.or(self.extra(&self.spec().image_pull_policy)).map(Into::into),
            resources: Some(container_resources(&own.requests, &own.limits)),
            security_context: own.security_context.as_deref().cloned(),
            ..Default::default()
        }
    }

    fn time_zone(&self) -> EnvVar {
        env("TZ", given(&self.spec().timezone).unwrap_or("UTC"))
    }

    /// Names the folder in which edited rules are kept.
    fn rules_version(&self) -> String {
        format!(
            "tidb:{}",
            self.spec()
                .alert_manager_rules_version
                .as_ref()
                .unwrap_or(&self.spec().initializer.container.version)
        )
    }

    pub fn initializer(&self) -> Container {
        let mut variables =
            vec![env("GF_TIDB_PROMETHEUS_URL", LOCAL_PROMETHEUS), env("TIDB_VERSION", &self.rules_version())];
        match self.blueprint.clusters.iter().find(|cluster| cluster.has_pd) {
            Some(first) => variables.extend([
                env("TZ", &first.time_zone),
                env("TIDB_ENABLE_BINLOG", &first.has_binlog.to_string()),
                env("TIDB_CLUSTER_NAME", &first.served.name),
                env("TIDB_CLUSTER_NAMESPACE", &first.served.namespace),
            ]),
            None => variables.push(self.time_zone()),
        }
        variables.extend(self.spec().kube_prometheus_url.iter().map(|url| env("GF_K8S_PROMETHEUS_URL", url)));
        self.unpacker("monitor-initializer", &self.spec().initializer, variables)
    }

    pub fn dm_initializer(&self) -> Option<Container> {
        let (dm, first) = (self.spec().dm.as_ref()?, &self.blueprint.dm_clusters.first()?.served);
        let variables = vec![
            env("GF_DM_PROMETHEUS_URL", LOCAL_PROMETHEUS),
            env("DM_VERSION", &self.rules_version()),
            env("DM_CLUSTER_NAME", &first.name),
            env("DM_CLUSTER_NAMESPACE", &first.namespace),
            self.time_zone(),
        ];
        Some(self.unpacker("dm-initializer", &dm.initializer, variables))
    }

    fn unpacker(&self, name: &str, own: &MonitorInitializer, mut variables: Vec<EnvVar>) -> Container {
        let mut mounts = vec![mount("prometheus-rules", RULES), mount(DATA, "/data")];
        variables.extend([env("PROM_CONFIG_PATH", RULES), env("PROM_PERSISTENT_DIR", "/data")]);
        if self.spec().grafana.is_some() {
            mounts.extend([mount("datasource", DATA_SOURCES), mount("grafana-dashboard", DASHBOARDS)]);
            variables
                .extend([env("GF_PROVISIONING_PATH", DASHBOARDS), env("GF_DATASOURCE_PATH", DATA_SOURCES)]);
        }
        // Prometheus and Grafana run as different users.
        let script = "for folder in /data/prometheus /data/grafana; do mkdir -p $folder && chmod a+rwx $folder; done; /usr/bin/init.sh";
        Container {
            command: Some(words(["/bin/sh", "-c", script])),
            env: overridden(variables, &own.envs),
            volume_mounts: Some(mounts),
            ..self.base(name, &own.container)
        }
    }

    /// The config holds these variables' names, so that all pods can share it.
    fn config_env(&self) -> Vec<EnvVar> {
        pod_env().into_iter().chain([env("SHARD", &self.shard.to_string())]).collect()
    }

    fn config_mounts(&self) -> Vec<VolumeMount> {
        let both = [
            mount("prometheus-config-out", "/etc/prometheus/config_out"),
            read_only("prometheus-config", "/etc/prometheus/config"),
        ];
        both.into_iter()
            .chain(self.blueprint.own_rules().map(|_| read_only("external-rules", OWN_RULES)))
            .collect()
    }

    pub fn prometheus(&self) -> Container {
        let own = &self.spec().prometheus;
        let days = format!("{}d", own.reserve_days.unwrap_or_default());
        let mut command = words([
            "/bin/sh",
            "-c",
            &verbatim(include_str!("fill_config.sh")),
            PROMETHEUS,
            "--web.enable-admin-api",
            "--web.enable-lifecycle",
            "--config.file=/etc/prometheus/config_out/prometheus.yml",
            "--storage.tsdb.path=/data/prometheus",
            &format!("--storage.tsdb.retention.time={}", given(&own.retention_time).unwrap_or(&days)),
        ]);
        command.extend(flag("--log.level", given(&own.log_level)));
        command.extend(
            own.config
                .iter()
                .flat_map(|config| &config.command_options)
                .filter_map(|option| shlex::split(option))
                .flatten(),
        );
        if is_on(own.disable_compaction) || self.spec().thanos.is_some() {
            command.extend(words([
                "--storage.tsdb.max-block-duration=2h",
                "--storage.tsdb.min-block-duration=2h",
            ]));
        }
        let mounts =
            [mount(DATA, "/data"), mount("prometheus-rules", RULES), read_only("tls-assets", ASSETS)];
        Container {
            command: Some(command),
            ports: ports(&[("prometheus", PROMETHEUS_PORT)]),
            env: Some([self.config_env(), vec![self.time_zone()]].concat()),
            volume_mounts: Some([&self.config_mounts(), &mounts[..], &own.additional_volume_mounts].concat()),
            // Replaying the log after a restart may take ten minutes.
            readiness_probe: Some(Probe {
                period_seconds: Some(5),
                failure_threshold: Some(120),
                ..http_probe("/-/ready", PROMETHEUS_PORT, 3)
            }),
            ..self.base("prometheus", &own.container)
        }
    }

    pub fn rule_editor(&self) -> Container {
        Container {
            command: Some(words([
                "/bin/reload",
                "--root-store-path=/data",
                &format!("--sub-store-path={}", self.rules_version()),
                &format!("--watch-path={RULES}/rules"),
                &format!("--prometheus-url={LOCAL_PROMETHEUS}"),
            ])),
            ports: ports(&[("reloader", RULES_PORT)]),
            env: Some(vec![self.time_zone()]),
            volume_mounts: Some(vec![mount("prometheus-rules", RULES), mount(DATA, "/data")]),
            ..self.base("reloader", &self.spec().reloader.container)
        }
    }

    pub fn config_reloader(&self) -> Option<Container> {
        let mut command = words([
            "/bin/prometheus-config-reloader",
            "--listen-address=:9088",
            "--reload-url=http://localhost:9090/-/reload",
            "--config-file=/etc/prometheus/config/prometheus.yml",
            "--config-envsubst-file=/etc/prometheus/config_out/prometheus.yml",
        ]);
        command.extend(flag("--watched-dir", self.blueprint.own_rules().map(|_| OWN_RULES)));
        Some(Container {
            command: Some(command),
            ports: ports(&[("reloader", 9088)]),
            env: Some(self.config_env()),
            volume_mounts: Some(self.config_mounts()),
            ..self.base("prometheus-config-reloader", self.spec().prometheus_reloader.as_ref()?)
        })
    }

    pub fn grafana(&self) -> Option<Container> {
        let own = self.spec().grafana.as_ref()?;
        let login = |name, key: &str, chosen: &Option<KeyRef>| {
            let ours = KeyRef { name: self.blueprint.name("monitor", 0), key: key.into(), optional: None };
            env_from_secret(name, chosen.as_ref().unwrap_or(&ours))
        };
        let mut variables = vec![
            env("GF_PATHS_DATA", "/data/grafana"),
            login("GF_SECURITY_ADMIN_PASSWORD", "password", &own.password_secret),
            login("GF_SECURITY_ADMIN_USER", "username", &own.username_secret),
            self.time_zone(),
        ];
        variables.extend(self.extra(&own.log_level).map(|level| env("GF_LOG_LEVEL", level)));
        let mounts = [
            mount(DATA, "/data"),
            mount("datasource", DATA_SOURCES),
            mount("dashboards-provisioning", "/etc/grafana/provisioning/dashboards"),
            mount("grafana-dashboard", DASHBOARDS),
        ];
        let probe = http_probe("/api/health", GRAFANA_PORT, 5);
        Some(Container {
            ports: ports(&[("grafana", GRAFANA_PORT)]),
            env: overridden(variables, &own.envs),
            volume_mounts: Some([&mounts[..], &own.additional_volume_mounts].concat()),
            liveness_probe: Some(Probe {
                failure_threshold: Some(10),
                initial_delay_seconds: Some(30),
                ..probe.clone()
            }),
            readiness_probe: Some(probe),
            ..self.base("grafana", &own.container)
        })
    }

    pub fn thanos(&self) -> Option<Container> {
        let own = self.spec().thanos.as_ref()?;
        let address = if is_on(own.listen_local) { "127.0.0.1" } else { "[$(POD_IP)]" };
        let prefix = given(&own.route_prefix).map_or(".", |prefix| prefix.trim_end_matches('/'));
        let mut args = vec![
            "sidecar".into(),
            format!("--prometheus.url=http://localhost:{PROMETHEUS_PORT}/{prefix}"),
            format!("--grpc-address={address}:{THANOS_GRPC_PORT}"),
            format!("--http-address={address}:{THANOS_HTTP_PORT}"),
        ];
        if let Some(tls) = &own.grpc_server_tls_config {
            let files = [("cert", &tls.cert_file), ("key", &tls.key_file), ("client-ca", &tls.ca_file)];
            args.extend(
                files
                    .into_iter()
                    .filter_map(|(part, file)| flag(&format!("--grpc-server-tls-{part}"), given(file))),
            );
        }
        let mut variables =
            Vec::from_iter([env_from_field("POD_IP", "status.podIP")].into_iter().chain(pod_env()));
        let mut config = |name: &str, file: &Option<String>, secret: &Option<KeyRef>| {
            let variable = format!("{}_CONFIG", name.to_uppercase());
            flag(&format!("--{name}.config-file"), given(file)).or_else(|| {
                variables.push(env_from_secret(&variable, secret.as_ref()?));
                Some(format!("--{name}.config=$({variable})"))
            })
        };
        let mut mounts = Vec::new();
        if let Some(bucket) = config("objstore", &own.object_storage_config_file, &own.object_storage_config)
        {
            args.extend([bucket, "--tsdb.path=/data/prometheus".into()]);
            mounts.push(mount(DATA, "/data"));
        }
        args.extend(config("tracing", &own.tracing_config_file, &own.tracing_config));
        let rest = [
            ("--log.level", &own.log_level),
            ("--log.format", &own.log_format),
            ("--min-time", &own.min_time),
        ];
        args.extend(rest.into_iter().filter_map(|(name, value)| flag(name, given(value))));
        Some(Container {
            args: Some(args),
            ports: ports(&[("http", THANOS_HTTP_PORT), ("grpc", THANOS_GRPC_PORT)]),
            env: Some(variables),
            volume_mounts: unless_empty([mounts, own.additional_volume_mounts.clone()].concat()),
            ..self.base("thanos-sidecar", &own.container)
        })
    }
}

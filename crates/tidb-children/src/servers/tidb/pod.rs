//! TiDB's pod: its Secrets, its slow log and its probes.

use k8s_openapi::api::core::v1::{Container, ExecAction, Lifecycle, Probe};
use serde::Serialize;
use windlass_api::tidb::{CustomizedProbe, TidbSpec};

use super::{AUTH_TOKEN, BOOTSTRAP, PORT, SERVER_TLS, STATUS_PORT, TLS};
use crate::component::Declared;
use crate::names::scheme;
use crate::pod::{
    Helper, Layout, Pod, ProbeTiming, Tailer, config_map_volume, mount, read_only, scratch_volume,
    secret_volume,
};
use crate::servers::sql_server_secret;
use crate::storage::{log_mount, path_in};
use crate::validate::dns_label;
use crate::{Invalid, Names, given, is_on};

const SLOW_LOG: &str = "slowlog";
const STARTUP_PROBE: &str = "/var/lib/customized-startup-probe";

#[derive(Serialize)]
pub(super) struct TidbPod<'a> {
    auth_token: bool,
    sql_tls: bool,
    bootstrap_sql: Option<&'a str>,
    slow_log: Option<Tailer<'a>>,
    slow_log_has_volume: bool,
    lifecycle: Option<&'a Lifecycle>,
    readiness: ProbeTiming,
    readiness_by_status: bool,
    startup_probe: Option<CustomizedProbe>,
}

impl<'a> TidbPod<'a> {
    pub fn of(names: Names<'a>, declared: &Declared, spec: &'a TidbSpec) -> Result<Self, Invalid> {
        let volume = given(&spec.slow_log_volume_name);
        let slow_log = spec.separate_slow_log.unwrap_or(true).then(|| {
            let mount = match volume {
                Some(volume) => log_mount(declared, "slowLogVolumeName", volume)?,
                None => mount(SLOW_LOG, "/var/log/tidb"),
            };
            let helper =
                Helper::new(names.spec(), spec.slow_log_tailer.as_ref().map(|tailer| &tailer.common));
            Ok(Tailer {
                name: SLOW_LOG,
                file: path_in(&mount.mount_path, volume.unwrap_or(SLOW_LOG)),
                mount,
                helper,
            })
        });
        let startup_probe = spec.customized_startup_probe.as_deref();
        if let Some(probe) = startup_probe {
            // It names a volume and a container too.
            dns_label("customizedStartupProbe.binaryName", &probe.binary_name)?;
        }
        let readiness = spec.common.readiness_probe.as_ref();
        Ok(Self {
            auth_token: is_on(spec.token_based_auth_enabled),
            sql_tls: names.sql_tls().is_some(),
            bootstrap_sql: given(&spec.bootstrap_sql_config_map_name),
            slow_log_has_volume: slow_log.is_some() && volume.is_some(),
            slow_log: slow_log.transpose()?,
            lifecycle: spec.lifecycle.as_deref(),
            readiness: ProbeTiming::of(readiness, 10),
            readiness_by_status: readiness.is_some_and(|probe| probe.type_.as_deref() == Some("command")),
            startup_probe: startup_probe.map(|probe| CustomizedProbe {
                initial_delay_seconds: None,
                success_threshold: None,
                ..probe.clone()
            }),
        })
    }

    pub fn slow_log_file(&self) -> &str {
        self.slow_log.as_ref().map_or("", |tailer| &tailer.file)
    }

    fn readiness_probe(&self, tls: bool) -> Probe {
        let probe = self.readiness.tcp(PORT);
        if !self.readiness_by_status {
            return probe;
        }
        let url = format!("{}://127.0.0.1:{STATUS_PORT}/status", scheme(tls));
        let mut command = vec!["curl".into(), url, "--fail".into(), "--location".into()];
        if tls {
            for (flag, file) in [("--cacert", "ca.crt"), ("--cert", "tls.crt"), ("--key", "tls.key")] {
                command.extend([flag.into(), format!("{TLS}/{file}")]);
            }
        }
        Probe { tcp_socket: None, exec: Some(ExecAction { command: Some(command) }), ..probe }
    }
}

impl Layout for TidbPod<'_> {
    fn lay_out(&self, pod: &mut Pod) {
        let cluster = pod.inputs.cluster;
        pod.ports(&[("server", PORT), ("status", STATUS_PORT)]);
        pod.scrape(STATUS_PORT, "/metrics");
        pod.main.lifecycle = self.lifecycle.cloned();
        pod.main.readiness_probe = Some(self.readiness_probe(pod.inputs.tls));
        pod.attach_annotations();
        pod.attach_config_and_script("tidb", "tidb");
        if self.auth_token {
            pod.attach(
                secret_volume("tidb-auth-token", &format!("{cluster}-tidb-auth-token-jwks-secret")),
                AUTH_TOKEN,
            );
        }
        if let Some(config_map) = self.bootstrap_sql {
            pod.volumes.push(config_map_volume(
                "tidb-bootstrap-sql",
                config_map,
                &[("bootstrap-sql", "bootstrap.sql")],
            ));
        }
        if pod.inputs.tls {
            pod.attach_certificate("tidb");
        }
        if self.sql_tls {
            pod.attach(secret_volume("tidb-server-tls", &sql_server_secret(cluster)), SERVER_TLS);
        }
        if self.bootstrap_sql.is_some() {
            pod.mounts.push(read_only("tidb-bootstrap-sql", BOOTSTRAP));
        }
        pod.mount_storage_volumes();
        pod.mount_additional_volumes();
        if let Some(tailer) = &self.slow_log {
            pod.before_main.push(tailer.container());
            if !self.slow_log_has_volume {
                pod.volumes.push(scratch_volume(SLOW_LOG));
                pod.mounts.push(tailer.mount.clone());
            }
        }
        if let Some(probe) = &self.startup_probe {
            add_startup_probe(pod, probe);
        }
        pod.add_additional_volumes();
    }
}

/// An init container copies the user's program out of its image, for the probe to run.
fn add_startup_probe(pod: &mut Pod, probe: &CustomizedProbe) {
    let name = &probe.binary_name;
    let (program, folder) = (format!("{STARTUP_PROBE}/{name}"), mount(name, STARTUP_PROBE));
    pod.volumes.push(scratch_volume(name));
    pod.mounts.push(folder.clone());
    pod.init_containers.push(Container {
        name: name.clone(),
        image: Some(probe.image.clone()),
        image_pull_policy: Some("IfNotPresent".into()),
        command: Some(vec!["/bin/sh".into(), "-c".into()]),
        args: Some(vec![format!("cp /{name} {program}")]),
        volume_mounts: Some(vec![folder]),
        security_context: pod.main.security_context.clone(),
        ..Default::default()
    });
    let positive = |setting: Option<i32>| setting.filter(|value| *value > 0);
    pod.main.startup_probe = Some(Probe {
        exec: Some(ExecAction { command: Some([&[program], &probe.args[..]].concat()) }),
        success_threshold: Some(1),
        timeout_seconds: positive(probe.timeout_seconds),
        period_seconds: positive(probe.period_seconds),
        failure_threshold: positive(probe.failure_threshold),
        ..Default::default()
    });
}

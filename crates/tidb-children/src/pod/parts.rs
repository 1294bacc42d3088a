//! Small builders for the pieces of a pod.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    ConfigMapProjection, ConfigMapVolumeSource, Container, DownwardAPIProjection, DownwardAPIVolumeFile,
    DownwardAPIVolumeSource, EnvVar, EnvVarSource, KeyToPath, ObjectFieldSelector, Probe,
    ProjectedVolumeSource, ResourceRequirements, SecretVolumeSource, SecurityContext,
    ServiceAccountTokenProjection, TCPSocketAction, Volume, VolumeMount, VolumeProjection,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Serialize;
use windlass_api::tidb::{self, HelperContainer, TidbClusterSpec};

use crate::script::{quote, verbatim};
use crate::{given, unless_empty};

pub(crate) const CLIENT_TLS: &str = "/var/lib/cluster-client-tls";

type Resources = BTreeMap<String, Quantity>;

/// `storage` sizes the claim, and is no resource of a container.
pub fn container_resources(requests: &Resources, limits: &Resources) -> ResourceRequirements {
    let [requests, limits] = [requests, limits].map(|resources| {
        let mut resources = resources.clone();
        resources.remove("storage");
        unless_empty(resources)
    });
    ResourceRequirements { requests, limits, claims: None }
}

pub(crate) fn privileged(privileged: bool) -> SecurityContext {
    SecurityContext { privileged: Some(privileged), ..Default::default() }
}

pub(crate) fn shell(program: &str, script: &str) -> Option<Vec<String>> {
    Some(vec![program.into(), "-c".into(), verbatim(script)])
}

pub fn env(name: &str, value: &str) -> EnvVar {
    EnvVar { name: name.into(), value: (!value.is_empty()).then(|| value.into()), value_from: None }
}

pub fn env_from_field(name: &str, path: &str) -> EnvVar {
    let source = EnvVarSource { field_ref: Some(field(path)), ..Default::default() };
    EnvVar { name: name.into(), value: None, value_from: Some(source) }
}

fn field(path: &str) -> ObjectFieldSelector {
    ObjectFieldSelector { field_path: path.into(), api_version: None }
}

pub(crate) fn field_file(file: &str, path: &str) -> DownwardAPIVolumeFile {
    DownwardAPIVolumeFile { path: file.into(), field_ref: Some(field(path)), ..Default::default() }
}

pub fn mount(name: &str, path: &str) -> VolumeMount {
    VolumeMount { name: name.into(), mount_path: path.into(), ..Default::default() }
}

pub fn read_only(name: &str, path: &str) -> VolumeMount {
    VolumeMount { read_only: Some(true), ..mount(name, path) }
}

pub(crate) fn annotations_volume() -> Volume {
    let items = Some(vec![field_file("annotations", "metadata.annotations")]);
    let source = DownwardAPIVolumeSource { items, default_mode: None };
    Volume { name: "annotations".into(), downward_api: Some(source), ..Default::default() }
}

pub fn scratch_volume(name: &str) -> Volume {
    Volume { name: name.into(), empty_dir: Some(Default::default()), ..Default::default() }
}

pub fn secret_volume(name: &str, secret: &str) -> Volume {
    let source = SecretVolumeSource { secret_name: Some(secret.into()), ..Default::default() };
    Volume { name: name.into(), secret: Some(source), ..Default::default() }
}

/// Maps keys to file names; with none, every key is a file.
pub(crate) fn files(items: &[(&str, &str)]) -> Option<Vec<KeyToPath>> {
    let items =
        items.iter().map(|(key, path)| KeyToPath { key: (*key).into(), path: (*path).into(), mode: None });
    unless_empty(items.collect::<Vec<_>>())
}

pub fn config_map_volume(name: &str, config_map: &str, items: &[(&str, &str)]) -> Volume {
    let source = ConfigMapVolumeSource { name: config_map.into(), items: files(items), ..Default::default() };
    Volume { name: name.into(), config_map: Some(source), ..Default::default() }
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProbeTiming {
    /// Keeps a probe without timings apart from no probe in the fingerprint.
    is_set: bool,
    initial_delay_seconds: Option<i32>,
    period_seconds: Option<i32>,
}

impl ProbeTiming {
    pub fn of(probe: Option<&tidb::Probe>, default_delay: i32) -> Self {
        let delay = probe.and_then(|probe| probe.initial_delay_seconds).unwrap_or(default_delay);
        let period_seconds = probe.and_then(|probe| probe.period_seconds);
        Self { is_set: true, initial_delay_seconds: (delay != 0).then_some(delay), period_seconds }
    }

    pub fn if_set(probe: &Option<tidb::Probe>, default_delay: i32) -> Option<Self> {
        probe.as_ref().map(|probe| Self::of(Some(probe), default_delay))
    }

    pub fn tcp(self, port: i32) -> Probe {
        Probe {
            tcp_socket: Some(TCPSocketAction { port: IntOrString::Int(port), host: None }),
            initial_delay_seconds: self.initial_delay_seconds,
            period_seconds: self.period_seconds,
            ..Default::default()
        }
    }
}

/// The inputs of a small container beside the server.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Helper<'a> {
    image: &'a str,
    pub image_pull_policy: Option<&'a str>,
    resources: ResourceRequirements,
    security_context: Option<&'a SecurityContext>,
}

impl<'a> Helper<'a> {
    /// `tidb.slowLogTailer` is the older place for the image, and counts for every component.
    pub fn image(spec: &'a TidbClusterSpec) -> &'a str {
        let older = || given(&spec.tidb.as_ref()?.slow_log_tailer.as_ref()?.image);
        spec.helper
            .as_ref()
            .and_then(|helper| given(&helper.image))
            .or_else(older)
            .unwrap_or("busybox:1.26.2")
    }

    pub fn new(spec: &'a TidbClusterSpec, own: Option<&'a HelperContainer>) -> Self {
        let older = || given(&spec.tidb.as_ref()?.slow_log_tailer.as_ref()?.image_pull_policy);
        let policy = spec.helper.as_ref().and_then(|helper| given(&helper.image_pull_policy)).or_else(older);
        Self {
            image: Self::image(spec),
            image_pull_policy: policy.or(given(&spec.image_pull_policy)).or(Some("IfNotPresent")),
            resources: own.map(|own| container_resources(&own.requests, &own.limits)).unwrap_or_default(),
            security_context: own.and_then(|own| own.security_context.as_deref()),
        }
    }

    pub fn container(&self, name: &str, script: &str, mounts: Vec<VolumeMount>) -> Container {
        Container {
            name: name.into(),
            image: Some(self.image.into()),
            image_pull_policy: self.image_pull_policy.map(Into::into),
            command: shell("sh", script),
            resources: Some(self.resources.clone()),
            security_context: self.security_context.cloned(),
            volume_mounts: Some(mounts),
            ..Default::default()
        }
    }
}

/// A container that copies one of the server's log files to its own output.
#[derive(Serialize)]
pub(crate) struct Tailer<'a> {
    pub name: &'static str,
    pub file: String,
    pub mount: VolumeMount,
    pub helper: Helper<'a>,
}

impl Tailer<'_> {
    pub fn container(&self) -> Container {
        // For a plain path this is upstream's command to the byte, which keeps the template's revision.
        let script = format!("touch {0}; tail -n0 -F {0};", quote(&self.file));
        self.helper.container(self.name, &script, vec![self.mount.clone()])
    }
}

pub const TOKEN_FOLDER: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// What Kubernetes would have mounted, for a pod that cannot work without the API.
pub fn token_volume() -> Volume {
    let token = ServiceAccountTokenProjection {
        path: "token".into(),
        expiration_seconds: Some(3607),
        audience: None,
    };
    let ca = ConfigMapProjection {
        name: "kube-root-ca.crt".into(),
        items: files(&[("ca.crt", "ca.crt")]),
        optional: None,
    };
    let namespace =
        DownwardAPIProjection { items: Some(vec![field_file("namespace", "metadata.namespace")]) };
    let sources = vec![
        VolumeProjection { service_account_token: Some(token), ..Default::default() },
        VolumeProjection { config_map: Some(ca), ..Default::default() },
        VolumeProjection { downward_api: Some(namespace), ..Default::default() },
    ];
    let projected = ProjectedVolumeSource { sources: Some(sources), default_mode: None };
    Volume { name: "kube-api-access".into(), projected: Some(projected), ..Default::default() }
}

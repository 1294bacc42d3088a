//! First sight of a StatefulSet: has the spec an edit that upstream had not applied yet?
//!
//! Only meaning is compared, and only where it comes from the user. Script text never counts, nor does what
//! releases of upstream render differently from one another.

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{Container, EnvVar, PodTemplateSpec};
use serde::Deserialize;
use serde_json::{Value, json};
use windlass_runtime::canonical;

use crate::config::{File, Meaning};
use crate::pod::{Inputs, STARTUP_SCRIPT};
use crate::{Component, LAST_APPLIED};

/// Keys that earlier releases added to TiFlash's config, whatever its version.
const ONCE_INJECTED: [&str; 4] = ["tcp_port", "http_port", "tcp_port_secure", "https_port"];

/// Either the live template or the one that upstream last applied may match. The first can differ by what a
/// webhook or a person did to it, which upstream leaves alone too.
pub fn known_templates(live: &StatefulSet) -> impl Iterator<Item = PodTemplateSpec> {
    #[derive(Deserialize)]
    struct Applied {
        template: PodTemplateSpec,
    }
    let applied = live.metadata.annotations.as_ref().and_then(|annotations| annotations.get(LAST_APPLIED));
    let applied =
        applied.and_then(|text| serde_json::from_str::<Applied>(text).ok()).map(|applied| applied.template);
    applied.into_iter().chain(live.spec.as_ref().map(|spec| spec.template.clone()))
}

pub(crate) fn pod_is_edited(live: &StatefulSet, wanted: &PodTemplateSpec, inputs: &Inputs) -> bool {
    known_templates(live)
        .all(|template| meaning(&template, wanted, inputs) != meaning(wanted, &template, inputs))
}

/// Whether the API server would make the live template of this one, scripts and all.
pub(crate) fn is_same_template(live: &PodTemplateSpec, wanted: &PodTemplateSpec) -> bool {
    let mut live = live.clone();
    // The server's copy of `serviceAccountName`.
    live.spec.get_or_insert_default().service_account = None;
    canonical(json!(live)) == canonical(json!(wanted))
}

/// A setting that the ConfigMap lacks is an edit only if the user typed it as TOML. Upstream drops the keys of a
/// map that it does not know, and its releases differ in what they add.
pub(crate) fn config_is_edited(live: &Meaning, wanted: &Meaning, files: &[File]) -> bool {
    let typed: Vec<_> = files.iter().filter_map(|file| Some((file.key, file.as_typed()?))).collect();
    let typed = Meaning::of(typed.iter().map(|(key, table)| (*key, table)));
    let once_injected = ONCE_INJECTED.map(|path| Meaning::path("config_templ.toml", path));
    let is_changed = |(path, value)| match wanted.get(path) {
        Some(wanted) => wanted != value,
        None => !once_injected.contains(&path),
    };
    let is_added = |(path, _)| wanted.get(path).is_some() && live.get(path).is_none();
    live.settings().any(is_changed) || typed.settings().any(is_added)
}

/// What is left of a template to compare with `other`.
fn meaning(template: &PodTemplateSpec, other: &PodTemplateSpec, inputs: &Inputs) -> Value {
    let mut template = template.clone();
    let annotations = template.metadata.get_or_insert_default().annotations.get_or_insert_default();
    // Up to release 1.4, upstream's annotations for Prometheus won over the user's.
    annotations.retain(|key, _| {
        key != LAST_APPLIED && key != "kubectl.kubernetes.io/restartedAt" && !key.contains("prometheus.io/")
    });

    let pod = template.spec.get_or_insert_default();
    (pod.service_account, pod.restart_policy) = (None, None);
    let volumes = pod.volumes.get_or_insert_default();
    volumes.retain(|volume| !matches!(&*volume.name, "annotations" | "config" | STARTUP_SCRIPT));
    volumes.sort_by(|a, b| a.name.cmp(&b.name));

    let others =
        other.spec.iter().flat_map(|pod| pod.containers.iter().chain(pod.init_containers.iter().flatten()));
    pod.containers.sort_by(|a, b| a.name.cmp(&b.name));
    for container in pod.containers.iter_mut().chain(pod.init_containers.iter_mut().flatten()) {
        if let Some(other) = others.clone().find(|other| other.name == container.name) {
            reduce(container, other, inputs);
        }
    }
    canonical(json!(template))
}

fn reduce(container: &mut Container, other: &Container, inputs: &Inputs) {
    let mounts = container.volume_mounts.get_or_insert_default();
    mounts.retain(|mount| mount.name != "annotations");
    mounts.sort_by(|a, b| a.mount_path.cmp(&b.mount_path));
    let ports = container.ports.get_or_insert_default();
    ports.sort_by_key(|port| port.container_port);
    // Some API servers fill in both of these.
    if inputs.host_network {
        ports.iter_mut().for_each(|port| port.host_port = None);
    }
    if other.image_pull_policy.is_none() {
        container.image_pull_policy = None;
    }

    let mut declared = inputs.additional_containers.iter().chain(inputs.init_containers);
    let users = declared.find(|declared| declared.name == container.name);
    if container.name == inputs.component {
        reduce_env(container, other, inputs);
        if inputs.is(Component::Pump) && users.is_none_or(|users| users.readiness_probe.is_none()) {
            container.readiness_probe = None;
        }
    }
    if users.is_none_or(|users| users.command.is_none()) {
        reduce_script(container, inputs);
    }
    if inputs.sysctl_image.is_some() && container.name == inputs.sysctl_container() {
        container.resources = None;
    }
}

fn reduce_script(container: &mut Container, inputs: &Inputs) {
    let fills_templates = inputs.is(Component::TiFlash) && container.name == "init";
    if fills_templates {
        container.env = None;
    }
    match container.command.as_deref_mut() {
        Some([_, flag, script])
            if flag == "-c" && (fills_templates || container.name == inputs.component) =>
        {
            script.clear()
        }
        // A one-line command around the user's paths or sysctls, which only we quote.
        Some([_, flag, script]) if flag == "-c" => script.retain(|c| !"'\"\\$".contains(c)),
        // The copy of a startup probe's program.
        Some([_, flag]) if flag == "-c" => container.args = None,
        _ => {}
    }
}

/// A built-in variable counts if it holds a setting and both sides have it.
fn reduce_env(container: &mut Container, other: &Container, inputs: &Inputs) {
    let is_users = |name: &str| inputs.env.iter().any(|variable| variable.name == name);
    let is_in_other = |name: &str| other.env.iter().flatten().any(|variable| variable.name == name);
    let env = container.env.get_or_insert_default();
    env.retain(|EnvVar { name, .. }| {
        let is_built_in = name == "POD_NAME" || inputs.built_in_env().any(|built_in| built_in == name);
        !is_built_in || is_users(name) || (inputs.settings.contains_key(name.as_str()) && is_in_other(name))
    });
    env.sort_by(|a, b| a.name.cmp(&b.name));
    for zone in env.iter_mut().filter(|variable| variable.name == "TZ") {
        zone.value.take_if(|zone| zone == "UTC");
    }
}

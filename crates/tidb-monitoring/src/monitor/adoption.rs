//! First sight of a monitor's StatefulSet: has the spec an edit that upstream had not applied yet?

use k8s_openapi::api::{
    apps::v1::StatefulSet,
    core::v1::{Container, PodTemplateSpec},
};
use serde_json::{Value, json};
use windlass_runtime::canonical;
use windlass_tidb_children::{LAST_APPLIED, known_templates};

use super::{
    Blueprint,
    containers::PROMETHEUS,
    pod::{self, Extras},
};

pub fn is_as_upstream_would(live: &StatefulSet, blueprint: &Blueprint, shard: u32) -> bool {
    [Extras::Ignored, Extras::Honoured].into_iter().any(|extras| {
        let wanted = pod::template(blueprint, shard, extras);
        known_templates(live)
            .any(|template| meaning(without_filled_policies(template, &wanted)) == meaning(wanted.clone()))
    })
}

fn containers(template: &mut PodTemplateSpec) -> impl Iterator<Item = &mut Container> {
    let pod = template.spec.get_or_insert_default();
    pod.containers.iter_mut().chain(pod.init_containers.iter_mut().flatten())
}

/// The API server chooses a pull policy for a container that has none.
fn without_filled_policies(mut live: PodTemplateSpec, wanted: &PodTemplateSpec) -> PodTemplateSpec {
    let unset = Vec::from_iter(
        containers(&mut wanted.clone()).filter(|it| it.image_pull_policy.is_none()).map(|it| it.name.clone()),
    );
    containers(&mut live).filter(|it| unset.contains(&it.name)).for_each(|it| it.image_pull_policy = None);
    live
}

/// A template without its scripts' text and the order of its lists.
pub fn meaning(mut template: PodTemplateSpec) -> Value {
    let annotations = template.metadata.get_or_insert_default().annotations.get_or_insert_default();
    annotations.retain(|key, _| key != LAST_APPLIED && key != "kubectl.kubernetes.io/restartedAt");
    for container in containers(&mut template) {
        container.env.get_or_insert_default().sort_by(|a, b| a.name.cmp(&b.name));
        container.volume_mounts.get_or_insert_default().sort_by(|a, b| a.mount_path.cmp(&b.mount_path));
        match &*container.name {
            "monitor-initializer" | "dm-initializer" => container.command = None,
            "prometheus" => container.command = container.command.take().map(flags_of_prometheus),
            _ => {}
        }
    }
    let pod = template.spec.get_or_insert_default();
    (pod.service_account, pod.restart_policy) = (None, None);
    pod.containers.sort_by(|a, b| a.name.cmp(&b.name));
    pod.volumes.get_or_insert_default().sort_by(|a, b| a.name.cmp(&b.name));
    canonical(json!(template))
}

/// Ours follow the script, and upstream's end it. A command of the user's own is left whole.
fn flags_of_prometheus(command: Vec<String>) -> Vec<String> {
    let flags = match &command[..] {
        [_, _, _, program, flags @ ..] if program == PROMETHEUS => Some(flags.to_vec()),
        [_, _, script] => {
            script.split_once(&format!("&& {PROMETHEUS} ")).and_then(|(_, flags)| shlex::split(flags))
        }
        _ => None,
    };
    flags.unwrap_or(command)
}

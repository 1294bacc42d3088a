//! `additionalContainers`: one with the name of a built-in container is a strategic merge patch for it.

use k8s_openapi::DeepMerge;
use k8s_openapi::api::core::v1::Container;

use crate::unless_empty;

pub fn containers(mut containers: Vec<Container>, additional: &[Container]) -> Vec<Container> {
    for patch in additional {
        match containers.iter_mut().find(|container| container.name == patch.name) {
            Some(container) => merge(container, patch.clone()),
            None => containers.push(patch.clone()),
        }
    }
    containers
}

fn merge(container: &mut Container, mut patch: Container) {
    drop_zero_values(&mut patch);
    merge_list(&mut container.env, patch.env.take(), |a, b| a.name == b.name);
    merge_list(&mut container.ports, patch.ports.take(), |a, b| a.container_port == b.container_port);
    merge_list(&mut container.volume_mounts, patch.volume_mounts.take(), |a, b| a.mount_path == b.mount_path);
    container.merge_from(patch);
}

/// Upstream's Go types leave these out of a patch, so they clear nothing.
fn drop_zero_values(patch: &mut Container) {
    patch.image.take_if(|image| image.is_empty());
    patch.command.take_if(|command| command.is_empty());
    for variable in patch.env.iter_mut().flatten() {
        variable.value.take_if(|value| value.is_empty());
    }
    for mount in patch.volume_mounts.iter_mut().flatten() {
        mount.read_only.take_if(|read_only| !*read_only);
    }
    if let Some(probe) = &mut patch.readiness_probe {
        probe.initial_delay_seconds.take_if(|seconds| *seconds == 0);
    }
}

/// Items come in the order that Kubernetes gives them, on which `$(NAME)` in variables depends: the patch's
/// order is kept, and an item that it does not name waits until the patch reaches one that came later.
fn merge_list<T: DeepMerge>(list: &mut Option<Vec<T>>, patch: Option<Vec<T>>, is_same: fn(&T, &T) -> bool) {
    let Some(patch) = patch else { return };
    let mut rest: Vec<_> = list.take().into_iter().flatten().map(Some).collect();
    let mut patched = Vec::new();
    for item in patch {
        let position = rest.iter().position(|old| old.as_ref().is_some_and(|old| is_same(old, &item)));
        let mut merged = position.and_then(|position| rest[position].take());
        merged.merge_from(Some(item));
        patched.push((position.unwrap_or(0), merged));
    }
    let mut items = Vec::new();
    for (position, item) in patched {
        items.extend(rest[..position].iter_mut().filter_map(Option::take));
        items.extend(item);
    }
    items.extend(rest.into_iter().flatten());
    *list = unless_empty(items);
}

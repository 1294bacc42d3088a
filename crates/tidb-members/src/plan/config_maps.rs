//! Removes the ConfigMaps that earlier revisions used.

use windlass_runtime::Write;
use windlass_tidb_children::is_config_map_of;

use super::{course::Course, pass::Pass, roster::Group};

pub(super) fn remove_unused(pass: &Pass, group: &Group, course: &Course) -> Vec<Write> {
    let (Some(set), Some(blueprint), Some(update)) = (group.set, group.blueprint, &course.update) else {
        return Vec::new();
    };
    // Under OnDelete the current revision never catches up by itself.
    let is_done_on_delete = blueprint.updates_on_delete() && !course.rolling;
    // A pod that is made below the partition gets the current revision, whose ConfigMap we cannot see.
    let has_one_revision =
        set.observed && (set.status.current_revision == set.status.update_revision || is_done_on_delete);
    if !has_one_revision || course.has_new_template() || !update.config_writes.is_empty() {
        return Vec::new();
    }
    let mounted = || group.objects.pods.values().flat_map(|pod| &pod.config_maps).chain(&set.config_maps);
    let unused = group.objects.config_maps.iter().filter(|config| {
        is_config_map_of(set.name(), config.name())
            && config.is_owned_by(&pass.cluster.id.uid)
            && update.config_map.as_deref() != Some(config.name())
            && !mounted().any(|name| **name == *config.name())
    });
    unused.map(|config| Write::delete_if_unchanged(config)).collect()
}

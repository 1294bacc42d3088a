//! A SidecarSet's defaults, which equal upstream's, and its hashes.

use serde_json::Value;

use super::stamps::Hashes;
use crate::{
    admission::defaults::{self, each, fill, part},
    encoding::meaning,
};

/// Fills in what `set` leaves unset, and stamps it with its hashes. `old` is what an update replaces.
pub fn default(set: &mut Value, old: Option<&Value>) {
    let Some(spec) = set.get_mut("spec").filter(|spec| spec.is_object()) else { return };
    fill_spec(spec);
    let hashes = old.and_then(|old| carried_forward(spec, old)).unwrap_or_else(|| Hashes::of(spec));
    if let Some(annotations) = part(set, "metadata").and_then(|metadata| part(metadata, "annotations")) {
        for (key, hash) in hashes.annotations() {
            annotations[key] = hash.into();
        }
    }
}

/// Pods have the stored hashes, which another release may have computed otherwise. Each is kept for as long as what it
/// stands for means the same, or an edit of something else would leave every pod outdated, or beyond updating.
fn carried_forward(spec: &Value, old: &Value) -> Option<Hashes> {
    let stored = Hashes::stored(|key| old["metadata"]["annotations"][key].as_str())?;
    let mut old_spec = old.get("spec").filter(|spec| spec.is_object())?.clone();
    fill_spec(&mut old_spec);
    let [before, after] = [&old_spec, spec].map(|spec| Hashes::of(&meaning(spec)));
    if before.whole == after.whole {
        return Some(stored);
    }
    (before.without_images == after.without_images)
        .then(|| Hashes { whole: Hashes::of(spec).whole, ..stored })
}

pub(super) fn fill_spec(spec: &mut Value) {
    fill(spec, "revisionHistoryLimit", 10);
    if let Some(strategy) = part(spec, "updateStrategy") {
        fill(strategy, "type", "RollingUpdate");
        fill(strategy, "maxUnavailable", 1);
        fill(strategy, "partition", 0);
    }
    if let Some(pin) = spec.pointer_mut("/injectionStrategy/revision") {
        fill(pin, "policy", "Always");
    }
    each(spec, "initContainers").for_each(|init| fill_sidecar(init, "AfterAppContainer"));
    each(spec, "containers").for_each(|sidecar| fill_sidecar(sidecar, "BeforeAppContainer"));
    each(spec, "patchPodMetadata").for_each(|patch| fill(patch, "patchPolicy", super::annotations::RETAIN));
    defaults::volumes(spec);
}

fn fill_sidecar(sidecar: &mut Value, place: &str) {
    defaults::container(sidecar);
    fill(sidecar, "podInjectPolicy", place);
    for (field, key, value) in
        [("upgradeStrategy", "upgradeType", "ColdUpgrade"), ("shareVolumePolicy", "type", "disabled")]
    {
        if let Some(policy) = part(sidecar, field) {
            fill(policy, key, value);
        }
    }
    if let Some(policy) = sidecar.get_mut("resourcesPolicy") {
        fill(policy, "targetContainersNameRegex", ".*");
    }
    for source in
        each(sidecar, "transferEnv").filter_map(|rule| rule.pointer_mut("/sourceContainerNameFrom/fieldRef"))
    {
        fill(source, "apiVersion", "v1");
    }
}

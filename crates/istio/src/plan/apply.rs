//! How an object is applied, around the fields that others write: istiod a webhook's CA bundle and a validator's
//! failure policy, and an autoscaler the replicas.

use serde_json::Value;
use windlass_runtime::Write;

use crate::{
    class::Class,
    fields, keys,
    observe::Observed,
    render::Manifest,
    tree,
    view::{Child, Hook},
};

/// istiod sets it on a validator once it can serve.
const FAIL: &str = "Fail";

pub fn has_drifted(observed: &Observed, manifest: &Manifest, live: &Child) -> bool {
    let Some(owned) = &live.fields else { return true };
    if !manifest.id.class.is_webhook() && !observed.autoscaled.contains(&manifest.id) {
        return !fields::cover(owned, &manifest.json);
    }
    let mut ours = without_replicas(observed, manifest);
    for hook in tree::items_mut(ours.get_mut("webhooks")) {
        hook.get_mut("clientConfig").and_then(|address| tree::remove(address, "caBundle"));
        if is_enforcing(manifest, twin(Some(live), hook)) {
            tree::remove(hook, "failurePolicy");
        }
    }
    !fields::cover(owned, &ours.to_string())
}

pub fn write(observed: &Observed, manifest: &Manifest) -> Write {
    let (target, live) = (manifest.id.to_ref(), observed.children.get(&manifest.id));
    if manifest.id.class == Class::Crd {
        return Write::Apply { target, manager: keys::MANAGER, json: manifest.json.to_string() };
    }
    let mut object = body(observed, manifest);
    // What was copied from the live object must not overwrite anything that istiod has written since.
    if let Some(live) = live.filter(|_| manifest.id.class.is_webhook()) {
        tree::set(&mut object, &["metadata", "resourceVersion"], live.version.to_string());
    }
    Write::apply(target, keys::MANAGER, &object)
}

/// istiod's fields are repeated and not left out: upstream's manager may have them, and would then drop them.
pub fn body(observed: &Observed, manifest: &Manifest) -> Value {
    let live = observed.children.get(&manifest.id).map(|live| &live.view);
    let mut object = without_replicas(observed, manifest);
    for hook in tree::items_mut(object.get_mut("webhooks")) {
        let twin = twin(live, hook);
        if is_enforcing(manifest, twin) {
            tree::set(hook, &["failurePolicy"], FAIL);
        }
        if tree::text(&hook["clientConfig"]["caBundle"]).is_empty() {
            let address = tree::entry(hook, &["clientConfig"]);
            tree::remove(address, "caBundle");
            let service = address["service"].clone();
            // A tag can serve at once with the bundle of another webhook that calls the same istiod.
            let is_same_istiod = |other: &&Hook| {
                let theirs = &other.client_config.service;
                manifest.tag.is_some()
                    && service["name"] == theirs.name
                    && service["namespace"] == theirs.namespace
            };
            let others =
                observed.injectors().flat_map(|(_, injector)| &injector.hooks).filter(is_same_istiod);
            let sources = twin.filter(is_same_istiod).into_iter().chain(others).chain(twin);
            if let Some(bundle) = sources.map(|it| &it.client_config.ca_bundle).find(|it| !it.is_empty()) {
                tree::set(address, &["caBundle"], bundle);
            }
        }
    }
    object
}

fn without_replicas(observed: &Observed, manifest: &Manifest) -> Value {
    let mut object = manifest.object();
    if observed.autoscaled.contains(&manifest.id) {
        tree::remove(&mut object["spec"], "replicas");
    }
    object
}

fn twin<'a>(live: Option<&'a Child>, hook: &Value) -> Option<&'a Hook> {
    live?.hooks.iter().find(|twin| hook["name"] == twin.name)
}

fn is_enforcing(manifest: &Manifest, live: Option<&Hook>) -> bool {
    manifest.id.class == Class::Validator && live.is_some_and(|live| live.failure_policy == FAIL)
}

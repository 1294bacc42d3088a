//! The objects of the revision tag `default`, which no component's chart renders by itself.

use serde_json::{Value, json};
use url::Url;

use crate::{class::Class, keys, spec::Part, tree};

pub const VALIDATOR_CHART: &str = "default";

/// A revision's own injector, and not a tag's.
pub fn is_injector(object: &Value) -> bool {
    object["kind"] == Class::Injector.name() && object["metadata"]["labels"][keys::TAG].is_null()
}

pub fn dormant(injector: &Value) -> Value {
    let (mut injector, never) =
        (injector.clone(), json!({"matchLabels": {"istio.io/deactivated": "never-match"}}));
    for hook in tree::items_mut(injector.get_mut("webhooks")) {
        tree::set(hook, &["namespaceSelector"], &never);
        tree::set(hook, &["objectSelector"], &never);
    }
    injector
}

pub fn webhook_values(pilot: &Part) -> Value {
    let mut values = pilot.values();
    tree::set(&mut values, &["revisionTags"], [keys::DEFAULT]);
    values
}

pub fn validator_values(pilot: &Part, injector: &Value) -> Value {
    let injection = Url::parse(tree::text(&injector["webhooks"][0]["clientConfig"]["url"]));
    let validation = injection.and_then(|url| url.join("/validate")).map(String::from).unwrap_or_default();
    json!({
        "revision": tree::text(&pilot.shared["revision"]),
        "global": {"istioNamespace": pilot.namespace},
        "base": {"validationURL": validation},
    })
}

/// Gives an object of the tag the labels and annotations of the injector, and a webhook its address too.
pub fn following(mut object: Value, injector: &Value) -> Value {
    if object["kind"] != Class::Service.name() {
        for field in ["labels", "annotations"] {
            let entries = injector["metadata"][field].as_object().into_iter().flatten();
            for (key, value) in entries.filter(|(key, _)| *key != "app") {
                tree::set(&mut object, &["metadata", field, key], value);
            }
        }
    }
    if object["kind"] == Class::Injector.name() {
        for hook in tree::items_mut(object.get_mut("webhooks")) {
            tree::set(hook, &["clientConfig"], &injector["webhooks"][0]["clientConfig"]);
        }
    }
    tree::set(&mut object, &["metadata", "labels", keys::NOT_PRUNED], "true");
    object
}

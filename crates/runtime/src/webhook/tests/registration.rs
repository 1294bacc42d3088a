use serde_json::{Value, json};

use crate::{
    Object, Patch, View, Write,
    webhook::{
        Custody, Endpoint, Entry, Operation,
        configuration::{self, Common, Configuration},
        conversion,
    },
};

fn view<V: View>(object: &Value) -> Object<V> {
    Object::from_json(object).unwrap()
}

fn patched(mut object: Value, patch: Option<Patch>) -> Value {
    json_patch::merge(&mut object, &patch.unwrap().body);
    object
}

fn entry(path: &str) -> Entry {
    Entry::new(path).on(&[Operation::Create], "", &["v1"], "pods")
}

/// One pass of the elected replica. `None` if it writes nothing.
fn keep(stored: &Value, entries: &[Entry], bundle: &[u8], linger: bool) -> Option<Value> {
    let common = Common { endpoint: &Endpoint::service("system", "hooks"), bundle, owners: None };
    let existing = view::<Configuration>(stored);
    let webhooks = common.webhooks(entries, &existing.webhooks, |_| linger);
    let Write::Patch(patch) = common.write(existing.id.clone(), "sets", Some(&existing), Some(&webhooks))?
    else {
        panic!("it exists already");
    };
    Some(patched(stored.clone(), Some(patch)))
}

#[test]
fn an_appended_entry_lingers_with_the_present_bundle_and_then_goes() {
    let stored = keep(&json!({"metadata": {"name": "ours"}}), &[entry("/b")], b"one", true).unwrap();
    let more = || vec![entry("/a").render(&Endpoint::service("system", "hooks"), b"one")];

    let appended = patched(stored.clone(), configuration::append(&view(&stored), more()));

    assert_eq!(configuration::append(&view(&appended), more()), None);
    assert_eq!(keep(&appended, &[entry("/b")], b"one", true), None);
    let renewed = keep(&appended, &[entry("/b")], b"two", true).unwrap();
    assert_eq!(renewed["webhooks"][0]["clientConfig"]["caBundle"], "dHdv");
    assert_eq!(keep(&appended, &[entry("/b")], b"one", false), Some(stored));
}

#[test]
fn a_conversion_that_was_taken_is_returned_as_it_was() {
    let webhook =
        json!({"clientConfig": {"url": "https://theirs/convert"}, "conversionReviewVersions": ["v1beta1"]});
    let spec = json!({"conversion": {"strategy": "Webhook", "webhook": webhook}, "versions": [{"name": "v1", "schema": 1}]});
    let theirs = json!({"metadata": {"name": "sets", "annotations": {}}, "spec": spec});
    let ours = Endpoint::service("system", "hooks").client_config("/convert", b"ca");
    let change = |crd: &Value, custody| {
        conversion::change(&view(crd), crd["spec"]["versions"].as_array().unwrap().clone(), &ours, custody)
    };

    let taken = patched(theirs.clone(), change(&theirs, Custody::Taken));

    assert_eq!(taken["spec"]["conversion"]["webhook"]["clientConfig"], json!(ours));
    assert_eq!(taken["spec"]["versions"][0]["served"], false);
    assert_eq!(change(&taken, Custody::Taken), None);
    assert_eq!(patched(taken.clone(), change(&taken, Custody::Returned)), theirs);
    let alone = patched(taken.clone(), change(&taken, Custody::Ours));
    assert_eq!((&alone["metadata"], &alone["spec"]["versions"]), (&theirs["metadata"], &spec["versions"]));
}

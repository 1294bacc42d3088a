//! The bytes and hashes that must equal upstream's.

use proptest::prelude::*;
use serde_json::{Value, json};
use windlass_workloads::encoding::{
    Quantity, canonical_quantity, go_form, go_json, meaning, revision_hash, sidecar_hashes,
};

fn nginx(image: &str) -> Value {
    json!({ "metadata": { "labels": { "app": "sample" } }, "spec": {
        "containers": [{
            "name": "nginx", "image": image, "imagePullPolicy": "Always",
            "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
        }],
        "dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
        "securityContext": {}, "terminationGracePeriodSeconds": 30,
    } })
}

fn hash_of(template: Value) -> String {
    let mut template = go_form(template);
    template["$patch"] = json!("replace");
    revision_hash(&go_json(&json!({ "spec": { "template": template } })), 0)
}

fn busybox() -> Value {
    json!({
        "name": "sidecar1", "image": "busybox:1.36.1", "command": ["sleep", "999d"], "imagePullPolicy": "IfNotPresent",
        "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
        "podInjectPolicy": "BeforeAppContainer", "upgradeStrategy": { "upgradeType": "ColdUpgrade" },
        "shareVolumePolicy": { "type": "disabled" },
    })
}

fn with_container(container: Value) -> Value {
    json!({ "spec": { "containers": [container] } })
}

#[test]
fn revisions_get_the_names_that_upstream_gives_them() {
    assert_eq!(hash_of(nginx("nginx:alpine")), "d4d4fb5bd");
    assert_eq!(hash_of(nginx("nginx:mainline")), "56dfb978d4");
}

#[test]
fn sidecars_get_the_hashes_that_upstream_gives_them() {
    let (whole, without_images) = sidecar_hashes(&json!({ "containers": [busybox()] }));

    assert_eq!(whole, "5d8b6x9dw69z965249484c7x924x699xd2764w4zc89z25b89xwd489c4vz4f6x9");
    assert_eq!(without_images, "4zv6464d6c4bb89d2298d2w2cww65d2d5f89bd72zcxw4dbcf85f44774f6c4794");
}

#[test]
fn init_containers_are_hashed_only_if_one_keeps_running() {
    let plain = sidecar_hashes(&json!({ "containers": [busybox()] }));
    let mut spec = json!({ "containers": [busybox()], "initContainers": [busybox()] });
    assert_eq!(sidecar_hashes(&spec), plain);

    spec["initContainers"][0]["restartPolicy"] = json!("Always");
    assert_ne!(sidecar_hashes(&spec).1, plain.1);
}

#[test]
fn zeros_vanish_but_for_pointers_and_unknown_fields_stay() {
    let written = go_form(with_container(json!({
        "name": "a", "tty": false, "args": [], "securityContext": { "runAsUser": 0 }, "fromTheFuture": false,
        "env": [{ "name": "CPU", "value": "", "valueFrom": { "resourceFieldRef": { "resource": "limits.cpu" } } }],
        "livenessProbe": { "grpc": { "port": 1 } }, "resources": { "limits": { "cpu": 0.5 } },
    })));

    let container = json!({
        "name": "a", "securityContext": { "runAsUser": 0 }, "fromTheFuture": false,
        "env": [{ "name": "CPU", "valueFrom": { "resourceFieldRef": { "resource": "limits.cpu", "divisor": "0" } } }],
        "livenessProbe": { "grpc": { "port": 1, "service": null } }, "resources": { "limits": { "cpu": "500m" } },
    });
    assert_eq!(
        written,
        json!({ "metadata": { "creationTimestamp": null }, "spec": { "containers": [container] } })
    );
}

#[test]
fn a_claim_is_told_from_a_template() {
    let written = go_form(json!({ "spec": { "resources": { "requests": { "storage": "1024Mi" } } } }));

    let spec = json!({ "resources": { "requests": { "storage": "1Gi" } } });
    assert_eq!(written, json!({ "metadata": { "creationTimestamp": null }, "spec": spec, "status": {} }));
}

#[test]
fn text_is_escaped_as_go_does() {
    assert_eq!(
        go_json(&json!({ "b": "<a&b>\u{2028}é\n", "a": [1, null] })),
        r#"{"a":[1,null],"b":"\u003ca\u0026b\u003e\u2028é\n"}"#
    );
}

#[test]
fn spelling_does_not_change_the_meaning() {
    let terse = with_container(json!({ "name": "a", "resources": { "limits": { "memory": "1Ki" } } }));
    let wordy = with_container(json!({
        "name": "a", "env": null, "stdin": false, "securityContext": {}, "resources": { "limits": { "memory": 1024 }, "requests": {} },
    }));

    assert_eq!(meaning(&terse), meaning(&wordy));
}

#[test]
fn an_empty_value_that_says_something_changes_the_meaning() {
    let pod = |key: &str, value: Value| meaning(&json!({ "spec": { "containers": [], key: value } }));
    for (key, unsaid, said) in [
        ("automountServiceAccountToken", Value::Null, json!(false)),
        ("terminationGracePeriodSeconds", Value::Null, json!(0)),
        ("nodeSelector", json!({}), json!({ "edge": "" })),
        ("topologySpreadConstraints", json!([{}]), json!([{ "labelSelector": {} }])),
    ] {
        assert_ne!(pod(key, unsaid), pod(key, said), "{key}");
    }
}

#[test]
fn quantities_are_spelt_as_kubernetes_spells_them() {
    for (given, written) in [
        ("0.5", "500m"),
        ("1000m", "1"),
        ("1.5Gi", "1536Mi"),
        ("2048Ki", "2Mi"),
        ("0.1Gi", "107374182400m"),
        ("0.5Ki", "512"),
        ("1000", "1k"),
        ("12e2", "1200"),
        ("10e5", "1e6"),
        ("1.500", "1.500"),
        ("0Gi", "0"),
        ("1e-20", "1e-9"),
        ("-1.5", "-1500m"),
    ] {
        assert_eq!(canonical_quantity(given).as_deref(), Some(written), "{given}");
    }
    for wrong in ["", "1K", "1 Gi", "1GiB", "one", "1e", "1e9999", "1.2.3"] {
        assert_eq!(canonical_quantity(wrong), None, "{wrong}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn respelling_keeps_a_quantity_and_settles_at_once(text in r"-?[0-9]{1,6}(\.[0-9]{1,4})?([numkMG]|[KMG]i|e-?[0-9])?") {
        let written = canonical_quantity(&text).unwrap();

        prop_assert_eq!(Quantity::parse(&written).unwrap().nanos(), Quantity::parse(&text).unwrap().nanos());
        prop_assert!(text.ends_with('i') || canonical_quantity(&written) == Some(written));
    }
}

//! Conversion between the served versions.

use proptest::prelude::*;
use serde_json::{Value, json};
use windlass_workloads::admission::convert::{ALPHA, BETA, BETA_FIELDS, carry_over, convert};

const PROGRESSIVE: &str = "daemonset.kruise.io/progressive-create-pod";
const CUSTOM_VERSION: &str = "apps.kruise.io/sidecarset-custom-version";

fn object(version: &str, kind: &str, spec: Value) -> Value {
    json!({ "apiVersion": version, "kind": kind, "metadata": { "name": "web" }, "spec": spec })
}

fn to(version: &str, object: &Value) -> Value {
    convert(object.clone(), version).unwrap()
}

#[test]
fn failure_08_reserved_ordinals_survive_a_write_through_v1alpha1() {
    let stored = object(BETA, "StatefulSet", json!({ "replicas": 3, "reserveOrdinals": [1, "4-6"] }));
    let seen = to(ALPHA, &stored);
    assert_eq!(seen["spec"], json!({ "replicas": 3 }));

    let mut edited = seen.clone();
    edited["spec"]["replicas"] = json!(4);
    let mut replaced = object(ALPHA, "StatefulSet", json!({ "replicas": 4 }));
    carry_over(&mut replaced, &seen);

    let wanted = object(BETA, "StatefulSet", json!({ "replicas": 4, "reserveOrdinals": [1, "4-6"] }));
    assert_eq!(to(BETA, &edited), wanted);
    assert_eq!(to(BETA, &replaced), wanted);
}

#[test]
fn an_empty_annotation_clears_the_newer_fields() {
    let seen = to(ALPHA, &object(BETA, "StatefulSet", json!({ "reserveOrdinals": [1] })));
    let mut cleared = seen.clone();
    cleared["metadata"]["annotations"][BETA_FIELDS] = json!("{}");

    carry_over(&mut cleared, &seen);

    assert_eq!(to(BETA, &cleared), object(BETA, "StatefulSet", json!({})));
}

#[test]
fn the_annotation_brings_in_nothing_but_well_formed_newer_fields() {
    let with = |text: &str| {
        let mut set = object(ALPHA, "StatefulSet", json!({ "replicas": 1 }));
        set["metadata"]["annotations"] = json!({ BETA_FIELDS: text });
        convert(set, BETA)
    };

    assert_eq!(with(r#"{"spec":{"replicas":9}}"#).unwrap()["spec"], json!({ "replicas": 1 }));
    for broken in ["{", "[]", r#"{"spec":{"reserveOrdinals":7}}"#, r#"{"status":{"volumeClaims":[1]}}"#] {
        assert!(
            with(broken).unwrap_err().starts_with("metadata.annotations[windlass.dev/v1beta1-fields]: "),
            "{broken}"
        );
    }
}

#[test]
fn partitioned_scaling_can_be_switched_off_through_either_version() {
    let mut alpha = object(ALPHA, "DaemonSet", json!({}));
    alpha["metadata"]["annotations"] = json!({ PROGRESSIVE: "true" });
    assert_eq!(
        to(BETA, &alpha),
        object(BETA, "DaemonSet", json!({ "scaleStrategy": { "partitionedScaling": true } }))
    );

    // Upstream leaves the annotation on the stored object.
    let mut switched_off = object(BETA, "DaemonSet", json!({}));
    switched_off["metadata"] = alpha["metadata"].clone();
    assert_eq!(to(ALPHA, &switched_off), object(ALPHA, "DaemonSet", json!({})));
}

#[test]
fn the_old_type_surging_becomes_a_standard_surge() {
    let surging = json!({ "updateStrategy": { "rollingUpdate": { "rollingUpdateType": "Surging" } } });

    let stored = to(BETA, &object(ALPHA, "DaemonSet", surging));

    let wanted = json!({ "rollingUpdateType": "Standard", "maxSurge": 1, "maxUnavailable": 0 });
    assert_eq!(stored["spec"]["updateStrategy"]["rollingUpdate"], wanted);
}

#[test]
fn a_sidecar_sets_namespace_comes_back_until_its_selector_is_edited() {
    let mut given = object(ALPHA, "SidecarSet", json!({ "namespace": "shop" }));
    given["metadata"]["labels"] = json!({ CUSTOM_VERSION: "v2" });
    let mut stored = to(BETA, &given);
    let selector = json!({ "matchLabels": { "kubernetes.io/metadata.name": "shop" } });
    assert_eq!(stored["spec"], json!({ "namespaceSelector": selector, "customVersion": "v2" }));
    assert_eq!(to(ALPHA, &stored), given);

    stored["spec"]["namespaceSelector"] = json!({ "matchLabels": { "team": "a" } });
    assert_eq!(
        to(ALPHA, &stored)["spec"],
        json!({ "namespaceSelector": { "matchLabels": { "team": "a" } } })
    );
}

#[test]
fn a_custom_version_that_no_label_can_hold_stays_out_of_the_labels() {
    let seen = to(ALPHA, &object(BETA, "SidecarSet", json!({ "customVersion": "1.2+build 7" })));

    assert_eq!(seen["metadata"]["labels"], Value::Null);
    assert_eq!(to(BETA, &seen)["spec"]["customVersion"], "1.2+build 7");
}

#[test]
fn a_version_that_is_not_served_is_refused() {
    let fault = convert(object(ALPHA, "CloneSet", json!({})), BETA).unwrap_err();

    assert!(fault.starts_with("apiVersion: a \"CloneSet\" cannot be converted"), "{fault}");
}

/// Objects with any choice of `parts` merged in.
fn objects(version: &'static str, kind: &'static str, parts: Vec<Value>) -> impl Strategy<Value = Value> {
    let common = [
        json!({ "metadata": { "annotations": { "note": "kept" }, "labels": { "app": "web" } } }),
        json!({ "spec": { "template": { "fromTheFuture": [1] } }, "status": { "observedGeneration": 2 } }),
    ];
    let parts = [parts, common.into()].concat();
    prop::sample::subsequence(parts.clone(), 0..=parts.len()).prop_map(move |chosen| {
        let mut object = object(version, kind, json!({ "revisionHistoryLimit": 1 }));
        chosen.iter().for_each(|part| json_patch::merge(&mut object, part));
        object
    })
}

fn any_object() -> impl Strategy<Value = Value> {
    let status = |fields: Value| json!({ "status": fields });
    let spec = |fields: Value| json!({ "spec": fields });
    let claims =
        json!([{ "volumeClaimName": "data", "compatibleReplicas": 1, "compatibleReadyReplicas": 0 }]);
    prop_oneof![
        objects(ALPHA, "StatefulSet", vec![spec(json!({ "serviceName": "web" }))]),
        objects(
            BETA,
            "StatefulSet",
            vec![
                spec(json!({ "reserveOrdinals": [0, "2-3"], "ordinals": { "start": 5 } })),
                spec(
                    json!({ "lifecycle": { "preDelete": {} }, "scaleStrategy": { "maxUnavailable": "10%" } })
                ),
                spec(
                    json!({ "persistentVolumeClaimRetentionPolicy": { "whenScaled": "Delete" }, "volumeClaimUpdateStrategy": {} })
                ),
                status(
                    json!({ "replicas": 1, "updatedReadyReplicas": 0, "updatedAvailableReplicas": 1, "volumeClaims": claims })
                ),
            ]
        ),
        objects(
            ALPHA,
            "DaemonSet",
            vec![
                json!({ "metadata": { "annotations": { PROGRESSIVE: "true" } } }),
                json!({ "metadata": { "annotations": { PROGRESSIVE: "false" } } }),
                status(json!({ "daemonSetHash": "abc" })),
            ]
        ),
        objects(
            BETA,
            "DaemonSet",
            vec![
                spec(json!({ "scaleStrategy": { "partitionedScaling": true } })),
                status(json!({ "updateRevision": "abc" })),
            ]
        ),
        objects(
            ALPHA,
            "SidecarSet",
            vec![
                spec(json!({ "namespace": "shop" })),
                spec(
                    json!({ "namespaceSelector": { "matchLabels": { "kubernetes.io/metadata.name": "shop" } } })
                ),
                spec(json!({ "namespaceSelector": { "matchLabels": { "team": "a" } } })),
                json!({ "metadata": { "labels": { CUSTOM_VERSION: "v2" } } }),
            ]
        ),
        objects(
            BETA,
            "SidecarSet",
            vec![
                spec(
                    json!({ "namespaceSelector": { "matchLabels": { "kubernetes.io/metadata.name": "shop" } } })
                ),
                spec(json!({ "customVersion": "v2" })),
                spec(json!({ "customVersion": "not a label" })),
            ]
        ),
        objects(ALPHA, "BroadcastJob", vec![]),
        objects(BETA, "AdvancedCronJob", vec![]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn there_and_back_changes_nothing(object in any_object()) {
        let (own, other) = if object["apiVersion"] == ALPHA { (ALPHA, BETA) } else { (BETA, ALPHA) };
        let there = to(other, &object);
        let back = to(own, &there);

        prop_assert_eq!(&back, &object);
        prop_assert_eq!(to(other, &back), there);
    }
}

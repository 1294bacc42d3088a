//! Defaults. The expected values are those that upstream's code gives.

use serde_json::{Value, json};
use windlass_workloads::Settings;
use windlass_workloads::admission::defaults;
use windlass_workloads::encoding::{go_form, go_json, revision_hash};

fn defaulted(kind: &str, spec: &Value, old: Option<&Value>) -> Value {
    let mut object = json!({ "spec": spec });
    defaults::apply(kind, &mut object, old.map(|old| json!({ "spec": old })).as_ref(), &Settings::default());
    object["spec"].take()
}

fn revision_of(spec: &Value) -> String {
    let mut template = go_form(spec["template"].clone());
    template["$patch"] = json!("replace");
    revision_hash(&go_json(&json!({ "spec": { "template": template } })), 0)
}

fn nginx(image: &str) -> Value {
    let spec = json!({ "containers": [{ "name": "nginx", "image": image }] });
    json!({ "template": { "metadata": { "labels": { "app": "sample" } }, "spec": spec } })
}

#[test]
fn a_manifest_gets_the_revision_that_upstream_gives_it() {
    let rich =
        json!({ "template": serde_saphyr::from_str::<Value>(include_str!("rich-template.yaml")).unwrap() });

    assert_eq!(revision_of(&defaulted("CloneSet", &nginx("nginx:alpine"), None)), "d4d4fb5bd");
    assert_eq!(revision_of(&defaulted("CloneSet", &rich, None)), "587976bb5b");
}

#[test]
fn a_template_stored_without_defaults_gets_them_only_when_it_changes() {
    let stored = nginx("nginx:1");
    let mut respelt = stored.clone();
    respelt["template"]["spec"]["volumes"] = json!([]);

    assert_eq!(defaulted("StatefulSet", &respelt, Some(&stored))["template"], respelt["template"]);
    assert_eq!(
        defaulted("StatefulSet", &nginx("nginx:2"), Some(&stored))["template"]["spec"]["dnsPolicy"],
        "ClusterFirst"
    );
}

#[test]
fn applying_the_same_manifest_again_changes_nothing() {
    for kind in ["CloneSet", "StatefulSet", "DaemonSet", "BroadcastJob"] {
        let stored = defaulted(kind, &nginx("nginx"), None);

        assert_eq!(defaulted(kind, &nginx("nginx"), Some(&stored)), stored, "{kind}");
    }
}

#[test]
fn templates_are_left_alone_in_a_daemon_set_and_under_the_gate() {
    let (mut settings, mut object) = (Settings::default(), json!({ "spec": nginx("nginx") }));
    settings.gates.no_template_defaults = true;
    defaults::apply("CloneSet", &mut object, None, &settings);

    assert_eq!(object["spec"]["template"], nginx("nginx")["template"]);
    assert_eq!(defaulted("DaemonSet", &nginx("nginx"), None)["template"], nginx("nginx")["template"]);
}

#[test]
fn each_kind_gets_its_strategies() {
    for (kind, wanted) in [
        (
            "CloneSet",
            "{replicas: 1, revisionHistoryLimit: 10, \
             updateStrategy: {type: ReCreate, partition: 0, maxUnavailable: 20%, maxSurge: 0}}",
        ),
        ("StatefulSet", "
            replicas: 1
            revisionHistoryLimit: 10
            podManagementPolicy: OrderedReady
            persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
            updateStrategy:
              type: RollingUpdate
              rollingUpdate: {partition: 0, maxUnavailable: 1, podUpdatePolicy: ReCreate, minReadySeconds: 0}"),
        ("DaemonSet", "
            burstReplicas: 250
            revisionHistoryLimit: 10
            updateStrategy: {type: RollingUpdate, rollingUpdate: {rollingUpdateType: Standard, maxUnavailable: 1, maxSurge: 0}}"),
        ("BroadcastJob", "{parallelism: 2147483647, completionPolicy: {type: Always}, failurePolicy: {type: FailFast}}"),
        ("AdvancedCronJob", "{concurrencyPolicy: Allow, paused: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}"),
    ] {
        assert_eq!(defaulted(kind, &json!({}), None), serde_saphyr::from_str::<Value>(wanted).unwrap(), "{kind}");
    }
}

#[test]
fn a_sidecar_pulls_always_only_for_latest_and_keeps_its_startup_probe_as_written() {
    for (image, policy) in [
        ("busybox", "Always"),
        ("host:5000/busybox", "Always"),
        ("busybox:latest", "Always"),
        ("busybox:1", "IfNotPresent"),
        ("busybox@sha256:ab", "IfNotPresent"),
        ("BUSYBOX", "IfNotPresent"),
    ] {
        let mut container = json!({ "image": image, "startupProbe": {} });
        defaults::container(&mut container);

        assert_eq!(
            (&container["imagePullPolicy"], &container["startupProbe"]),
            (&json!(policy), &json!({})),
            "{image}"
        );
    }
}

#[test]
fn values_of_the_wrong_type_are_left_for_validation() {
    let spec = json!({ "updateStrategy": 1, "volumeClaimTemplates": [2], "template": { "spec": { "containers": ["a"], "volumes": {} } } });

    let spec = defaulted("CloneSet", &spec, None);

    assert_eq!(
        (&spec["updateStrategy"], &spec["template"]["spec"]["containers"]),
        (&json!(1), &json!(["a"]))
    );
}

use windlass_runtime::Object;
use windlass_workloads::{Gates, Settings};

use super::*;

fn faults(spec: Value) -> Vec<String> {
    sidecarset::check(&set("log", spec), None, &Settings::default()).faults
}

fn sidecar(more: Value) -> Value {
    json!({"containers": [merged(json!({"name": "log", "image": "v1"}), more)]})
}

fn hashes(set: &Value) -> [&str; 2] {
    [HASH, HASH_WITHOUT_IMAGES].map(|key| set["metadata"]["annotations"][key].as_str().unwrap())
}

fn view(mut set: Value) -> Held<SidecarSet> {
    set["metadata"]["resourceVersion"] = "1".into();
    Held::new(Object::from_json(&set).unwrap())
}

#[test]
fn defaults_give_the_hashes_that_upstream_publishes() {
    let set = set(
        "test",
        json!({"containers": [{"name": "sidecar1", "image": "busybox:1.36.1", "command": ["sleep", "999d"]}]}),
    );

    assert_eq!(
        hashes(&set),
        [
            "5d8b6x9dw69z965249484c7x924x699xd2764w4zc89z25b89xwd489c4vz4f6x9",
            "4zv6464d6c4bb89d2298d2w2cww65d2d5f89bd72zcxw4dbcf85f44774f6c4794",
        ]
    );
    assert_eq!(
        set["spec"]["updateStrategy"],
        json!({"type": "RollingUpdate", "maxUnavailable": 1, "partition": 0})
    );
}

#[test]
fn a_stored_hash_lasts_for_as_long_as_what_it_stands_for() {
    let with = |image, memory| sidecar(json!({"image": image, "resources": {"limits": {"memory": memory}}}));
    let mut old = set("log", with("a:1", "1Ki"));
    old["metadata"]["annotations"] = json!({HASH: "theirs", HASH_WITHOUT_IMAGES: "theirs"});
    let kept = |spec| {
        // As `kubectl replace` sends it, without the annotations.
        let mut new = json!({"metadata": {"name": "log"}, "spec": spec});
        sidecarset::default(&mut new, Some(&old));
        hashes(&new).map(|hash| hash == "theirs")
    };

    assert_eq!(kept(merged(with("a:1", "1024"), json!({"updateStrategy": {"paused": true}}))), [true, true]);
    assert_eq!(kept(with("a:2", "1Ki")), [false, true]);
    assert_eq!(kept(with("a:1", "2Ki")), [false, false]);
}

#[test]
fn each_mistake_is_refused_by_the_name_of_its_field() {
    let canary = json!({"matchLabels": {"canary": "yes"}});
    let policy = |cpu| json!({"targetContainersMode": "sum", "resourcesExpr": {"limits": {"cpu": cpu}}});
    let from_name = json!([{"sourceContainerNameFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]);
    assert_eq!(faults(json!({})), [""; 0]);
    for (spec, field) in [
        (json!({"selector": null}), "selector"),
        (json!({"namespaceSelector": {}}), "namespaceSelector"),
        (json!({"containers": null}), "containers"),
        (json!({"customVersion": "1 beta"}), "customVersion"),
        (json!({"injectionStrategy": {"revision": {}}}), "injectionStrategy.revision"),
        (json!({"updateStrategy": {"partition": 1, "selector": canary}}), "updateStrategy.partition"),
        (json!({"updateStrategy": {"maxUnavailable": "few"}}), "updateStrategy.maxUnavailable"),
        (
            json!({"initContainers": [{"name": "a", "image": "a", "restartPolicy": "Always"}]}),
            "updateStrategy.type",
        ),
        (json!({"initContainers": [{"name": "log", "image": "a"}]}), "containers"),
        (
            json!({"patchPodMetadata": [{"annotations": {"a": "1"}}, {"annotations": {"a": "2"}}]}),
            "patchPodMetadata",
        ),
        (
            json!({"patchPodMetadata": [{"annotations": {"a": "{"}, "patchPolicy": "MergePatchJson"}]}),
            "patchPodMetadata[0].annotations[a]",
        ),
        (sidecar(json!({"podInjectPolicy": "Beside"})), "containers[0].podInjectPolicy"),
        (sidecar(json!({"volumeMounts": [{"name": "absent", "mountPath": "/a"}]})), "containers[0]"),
        (
            sidecar(json!({"upgradeStrategy": {"upgradeType": "HotUpgrade"}})),
            "containers[0].upgradeStrategy.hotUpgradeEmptyImage",
        ),
        (
            sidecar(json!({"transferEnv": from_name})),
            "containers[0].transferEnv[0].sourceContainerNameFrom.fieldRef.fieldPath",
        ),
        (
            sidecar(json!({"resourcesPolicy": policy("-cpu")})),
            "containers[0].resourcesPolicy.resourcesExpr.limits.cpu",
        ),
        (
            sidecar(json!({"resourcesPolicy": policy("cpu"), "resources": {"limits": {"cpu": 1}}})),
            "containers[0].resourcesPolicy",
        ),
    ] {
        let faults = faults(spec);
        assert!(
            matches!(&faults[..], [fault] if fault.starts_with(&format!("spec.{field}: "))),
            "{field}: {faults:?}"
        );
    }
}

#[test]
fn an_update_may_drop_a_container_but_not_add_one_or_make_it_hot() {
    let [log, mesh] = ["log", "mesh"].map(|name| json!({"name": name, "image": "v1"}));
    let update =
        |old, new| sidecarset::check(&set("log", new), Some(&set("log", old)), &Settings::default()).faults;

    assert_eq!(update(json!({"containers": [log, mesh]}), json!({})), [""; 0]);
    assert_eq!(
        update(json!({}), json!({"containers": [log, mesh]})),
        ["spec.containers[1].name: a container cannot be added or renamed"]
    );
    assert_eq!(
        update(json!({}), hot::spec("log")),
        ["spec.containers[0].upgradeStrategy.upgradeType: cannot be changed"]
    );
}

#[test]
fn one_that_upstream_admitted_with_a_fault_can_still_be_paused() {
    let faulty = sidecar(json!({"upgradeStrategy": {"upgradeType": "Lukewarm"}}));
    let paused = merged(faulty.clone(), json!({"updateStrategy": {"paused": true}}));

    assert_eq!(
        sidecarset::check(&set("log", paused), Some(&set("log", faulty)), &Settings::default()).faults,
        [""; 0]
    );
}

#[test]
fn sets_that_can_meet_in_a_pod_must_not_claim_the_same_part_of_it() {
    let patch =
        |policy| json!({"patchPodMetadata": [{"patchPolicy": policy, "annotations": {"config": "{}"}}]});
    let stored = [view(set("log", merged(patch("MergePatchJson"), json!({"volumes": [{"name": "spool"}]}))))];
    let clashes = |name, spec| {
        let faults = sidecarset::check_among(name, &view(set(name, spec)), &stored);
        faults.join("; ").replace(" clashes with SidecarSet log, which can select the same pods", "")
    };

    assert_eq!(clashes("mesh", sidecar(json!({}))), "spec.containers: the container log");
    assert_eq!(
        clashes("mesh", json!({"volumes": [{"name": "spool", "hostPath": {"path": "/a"}}]})),
        "spec.volumes: the volume spool"
    );
    assert_eq!(clashes("mesh", patch("Overwrite")), "spec.patchPodMetadata: the annotation config");
    assert_eq!(clashes("mesh", merged(patch("MergePatchJson"), json!({"volumes": [{"name": "spool"}]}))), "");
    assert_eq!(
        clashes("mesh", merged(sidecar(json!({})), json!({"selector": {"matchLabels": {"app": "db"}}}))),
        ""
    );
    assert_eq!(clashes("log", json!({})), "");
}

#[test]
fn annotations_need_a_rule_of_the_whitelist() {
    let set = view(set("log", json!({"patchPodMetadata": [{"annotations": {"example.com/level": "1"}}]})));
    let allows = |rule: Value, any_sidecar_annotation| {
        let whitelist = (!rule.is_null()).then(|| json!({"rules": [rule]}).to_string());
        sidecarset::check_whitelist(
            &set,
            whitelist.as_deref(),
            Gates { any_sidecar_annotation, ..Gates::default() },
        )
        .is_empty()
    };
    let rule = |pattern| json!({"allowedAnnotationKeyExprs": [pattern]});
    let for_others = merged(rule(".*"), json!({"selector": {"matchLabels": {"team": "mesh"}}}));

    assert!(allows(rule(r"^example\.com/"), false));
    assert!(!allows(rule("^other/"), true));
    assert!(!allows(rule("("), true));
    assert!(!allows(Value::Null, false) && allows(Value::Null, true));
    assert!(!allows(for_others.clone(), false) && allows(for_others, true));
}

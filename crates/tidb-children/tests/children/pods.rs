//! Rules of the pod template that the snapshots do not show.

use serde_json::json;
use windlass_tidb_children::{Component, Wanted};

use crate::support::{plain, yaml};

#[test]
fn the_image_comes_from_the_most_particular_field() {
    let cases = [
        ("{}", "pingcap/pd:v8.5.3"),
        ("pd: {baseImage: 'mirror:5000/pd', version: v8.1.0}", "mirror:5000/pd:v8.1.0"),
        ("pd: {baseImage: 'pd@sha256:ab', version: ''}", "pd@sha256:ab"),
        ("pd: {image: 'old:1'}", "pingcap/pd:v8.5.3"),
        ("{version: null, pd: {baseImage: '', image: 'old:1'}}", "old:1"),
        ("version: null", "pingcap/pd"),
        ("pd: {additionalContainers: [{name: pd, image: 'patched:1'}]}", "patched:1"),
    ];

    for (spec, expected) in cases {
        let manifest = plain().with(spec);
        assert_eq!(manifest.created().container("orders-pd", "pd")["image"], expected, "{spec}");
        assert_eq!(
            Wanted::new(&manifest.cluster()).unwrap().member(Component::Pd).unwrap().image(),
            expected,
            "{spec}"
        );
    }
}

#[test]
fn a_components_field_wins_over_the_clusters() {
    let children = plain()
        .with("{hostNetwork: true, schedulerName: a, tolerations: [{key: a}], nodeSelector: {a: a, b: a}}")
        .with("pd: {hostNetwork: false, schedulerName: '', tolerations: [{key: b}], nodeSelector: {b: b}}")
        .created();

    let fields = ["dnsPolicy", "schedulerName", "tolerations", "nodeSelector"];
    let of = |set| json!(fields.map(|field| &children.template(set)["spec"][field]));
    assert_eq!(of("orders-pd"), yaml("[ClusterFirst, null, [{key: b}], {a: a, b: b}]"));
    assert_eq!(of("orders-tikv"), yaml("[ClusterFirstWithHostNet, a, [{key: a}], {a: a, b: a}]"));
}

#[test]
fn a_patch_merges_into_a_built_in_container() {
    let patch = "{name: slowlog, resources: {limits: {cpu: '1'}}, volumeMounts: [{name: x, mountPath: /x}]}";
    let before = plain().created();

    let after = plain().with(&format!("tidb: {{additionalContainers: [{patch}]}}")).created();

    let mut expected = before.container("orders-tidb", "slowlog").clone();
    expected["resources"] = yaml("limits: {cpu: '1'}");
    expected["volumeMounts"] = yaml("[{name: x, mountPath: /x}, {name: slowlog, mountPath: /var/log/tidb}]");
    assert_eq!(*after.container("orders-tidb", "slowlog"), expected);
}

#[test]
fn capacity_is_told_in_the_largest_whole_unit() {
    for (limit, expected) in [("100Gi", "100GB"), ("1Ti", "1024GB"), ("1.5Gi", "1536MB"), ("10G", "9536MB")] {
        let children = plain().with(&format!("tikv: {{limits: {{storage: {limit}}}}}")).created();
        assert_eq!(
            children.container("orders-tikv", "tikv")["env"][3],
            json!({"name": "CAPACITY", "value": expected})
        );
    }
}

#[test]
fn a_component_can_opt_out_of_the_clusters_suspension() {
    let cluster =
        plain().with("{suspendAction: {suspendStatefulSet: true}, pd: {suspendAction: {}}}").cluster();
    let wanted = Wanted::new(&cluster).unwrap();

    assert_eq!(
        [Component::Pd, Component::TiKv].map(|it| wanted.member(it).unwrap().is_suspended()),
        [false, true]
    );
}

#[test]
fn a_patchs_empty_values_clear_nothing() {
    let patch = "{name: tidb, image: '', command: [], env: [{name: CLUSTER_NAME, value: ''}], readinessProbe: {initialDelaySeconds: 0},
                  volumeMounts: [{name: annotations, mountPath: /etc/podinfo, readOnly: false}]}";

    let patched = plain().with(&format!("tidb: {{additionalContainers: [{patch}]}}")).created();

    assert_eq!(patched.template("orders-tidb"), plain().created().template("orders-tidb"));
}

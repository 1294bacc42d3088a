//! Services change when the spec does, and keep what others gave them.

use serde_json::{Value, json};
use windlass_tidb_children::LAST_APPLIED;

use crate::support::{Children, Manifest, Pass, plain, yaml};

const SQL: &str = "Service/orders-tidb";

fn balanced() -> Manifest {
    plain().with(
        "tidb: {service: {type: LoadBalancer, externalTrafficPolicy: Local, loadBalancerSourceRanges: [10.0.0.0/8],
                          labels: {tier: sql}, annotations: {lb/internal: 'true'}}}",
    )
}

/// As the API server, a cloud's controller and upstream's own updates leave the Service.
fn allocated(manager: &str) -> Children {
    let mut children = balanced().created();
    let ports = yaml(
        "[{name: mysql-client, port: 4000, targetPort: 4000, protocol: TCP, nodePort: 30001},
          {name: status, port: 10080, targetPort: 10080, protocol: TCP, nodePort: 30002}]",
    );
    children.edit(SQL, json!({"spec": {"ports": ports, "healthCheckNodePort": 30003}}));
    let last_applied = children.0[SQL]["spec"].to_string();
    let owns = |manager: &str, label: &str, annotation: &str| {
        let metadata = json!({"f:labels": {".": {}, format!("f:{label}"): {}}, "f:annotations": {format!("f:{annotation}"): {}}});
        json!({"manager": manager, "fieldsV1": {"f:metadata": metadata}})
    };
    let metadata = json!({
        "labels": {"cost": "a"},
        "annotations": {"lb/id": "7", LAST_APPLIED: last_applied},
        "managedFields": [owns(manager, "tier", "lb/internal"), owns("cloud", "cost", "lb/id")],
    });
    let spec = yaml(
        "{clusterIP: 10.96.0.9, ipFamilyPolicy: SingleStack, loadBalancerClass: injected, sessionAffinity: None}",
    );
    children.edit(SQL, json!({"metadata": metadata, "spec": spec}));
    children
}

fn node_ports(children: &Children) -> Value {
    children.0[SQL]["spec"]["ports"]
        .as_array()
        .unwrap()
        .iter()
        .map(|port| json!([port["port"], port["nodePort"]]))
        .collect()
}

fn settle(children: &mut Children, manifest: &Manifest) {
    assert_eq!(children.reconcile(manifest).writes, [format!("patch {SQL}")]);
    assert_eq!(children.reconcile(manifest), Pass::default());
}

#[test]
fn allocations_and_defaults_cause_no_write() {
    assert_eq!(allocated("tidb-controller-manager").reconcile(&balanced()), Pass::default());
}

#[test]
fn an_edit_keeps_what_was_allocated_and_updates_upstreams_annotation() {
    let mut children = allocated("tidb-controller-manager");

    settle(
        &mut children,
        &balanced().with(
            "tidb: {service: {port: 3306, clusterIP: 10.96.0.1, additionalPorts: [{name: x, port: 1}]}}",
        ),
    );

    let service = &children.0[SQL];
    assert_eq!(node_ports(&children), json!([[3306, 30001], [1, null], [10080, 30002]]));
    let kept = ["clusterIP", "healthCheckNodePort", "loadBalancerClass"].map(|field| &service["spec"][field]);
    assert_eq!(json!(kept), json!(["10.96.0.9", 30003, "injected"]));
    assert_eq!(
        yaml(service["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap())["ports"][0]["port"],
        3306
    );
}

#[test]
fn a_chosen_node_port_is_taken_even_from_another_port() {
    let mut children = allocated("windlass-tidb-cluster");

    settle(&mut children, &balanced().with("tidb: {service: {mysqlNodePort: 30002}}"));

    assert_eq!(node_ports(&children), json!([[4000, 30002], [10080, null]]));
}

#[test]
fn what_the_user_removes_goes_and_what_others_added_stays() {
    for manager in ["tidb-controller-manager", "windlass-tidb-cluster"] {
        let mut children = allocated(manager);

        settle(&mut children, &plain());

        let (metadata, spec) = (&children.0[SQL]["metadata"], &children.0[SQL]["spec"]);
        assert_eq!(json!([metadata["labels"]["tier"], metadata["labels"]["cost"]]), json!([null, "a"]));
        assert_eq!(
            json!([metadata["annotations"]["lb/internal"], metadata["annotations"]["lb/id"]]),
            json!([null, "7"])
        );
        assert_eq!(
            json!([spec["type"], spec["externalTrafficPolicy"], spec["loadBalancerSourceRanges"]]),
            json!(["ClusterIP", null, null])
        );
        assert_eq!(node_ports(&children), json!([[4000, null], [10080, null]]));
    }
}

#[test]
fn a_load_balancer_made_by_hand_is_not_torn_down() {
    let mut children = plain().created();
    children.edit("Service/orders-tiproxy", json!({"spec": {"type": "LoadBalancer"}}));

    assert_eq!(children.reconcile(&plain()), Pass::default());
}

#[test]
fn dual_stack_can_be_switched_off_again() {
    let mut children = plain().with("preferIPv6: true").created();

    children.reconcile(&plain());

    assert_eq!(children.0["Service/orders-pd-peer"]["spec"]["ipFamilyPolicy"], "SingleStack");
}

#[test]
fn an_orphan_is_adopted_and_keeps_its_other_owners() {
    let mut children = plain().created();
    children.edit(
        SQL,
        yaml("metadata: {ownerReferences: [{apiVersion: a/v1, kind: Bundle, name: b, uid: other}]}"),
    );

    settle(&mut children, &plain());

    let owners = &children.0[SQL]["metadata"]["ownerReferences"];
    assert_eq!(
        json!([owners[0]["uid"], owners[1]["uid"], owners[1]["controller"]]),
        json!(["other", "orders-uid", true])
    );
}

use super::*;

fn counts(cluster: &Cluster) -> [u64; 5] {
    [
        "machineCount",
        "updatedMachineCount",
        "readyMachineCount",
        "unavailableMachineCount",
        "degradedMachineCount",
    ]
    .map(|count| cluster.status("worker")[count].as_u64().unwrap())
}

#[test]
fn the_status_follows_a_rollout_and_names_the_config_only_at_the_end() {
    let mut cluster = workers(2, 1);
    cluster.pass("worker");
    assert_eq!(counts(&cluster), [2, 0, 0, 1, 0]);

    cluster = cluster.finish("n0");
    cluster.pass("worker");
    cluster = cluster.finish("n1").cordon("n1");
    cluster.pass("worker");
    assert_eq!(
        (counts(&cluster), &cluster.status("worker")["configuration"]),
        ([2, 2, 1, 1, 0], &Value::Null)
    );

    cluster = cluster.change("n1", json!({"spec": {"unschedulable": false}}));
    cluster.pass("worker");
    assert_eq!(
        (counts(&cluster), &cluster.status("worker")["configuration"]["name"]),
        ([2, 2, 2, 0, 0], &json!(NEW))
    );
    assert_eq!(cluster.plan("worker"), Plan::new());
}

#[test]
fn a_pass_reports_what_its_own_writes_will_bring_so_the_next_has_nothing_to_add() {
    let mut cluster = workers(3, 2);
    cluster.pass("worker");

    assert_eq!(cluster.plan("worker").steps, []);
}

#[test]
fn an_empty_pool_is_updated() {
    let mut cluster = workers(0, 1);
    cluster.pass("worker");

    assert_snapshot!(cluster.condition("worker", condition::UPDATED), @"True: Every node has rendered-worker-new");
}

#[test]
fn a_failed_node_degrades_the_pool_with_its_agents_reason() {
    let failed = json!({DESIRED_CONFIG: NEW, STATE: "Degraded", REASON: "the kubelet did not return"});
    let mut cluster = workers(2, 1).annotate("n0", failed);
    cluster.pass("worker");

    assert_snapshot!(
        cluster.condition("worker", condition::NODE_DEGRADED),
        @"True: 1 of 2 nodes degraded: Node n0: the kubelet did not return"
    );
    assert_snapshot!(cluster.condition("worker", condition::DEGRADED), @"True: Node n0: the kubelet did not return");
}

#[test]
fn a_drifted_node_is_degraded_and_unavailable() {
    let mut cluster = workers(2, 1).annotate("n1", json!({STATE: "Degraded", REASON: "content mismatch"}));

    assert_eq!(cluster.pass("worker"), NOBODY);
    assert_eq!(counts(&cluster), [2, 0, 0, 1, 1]);
}

#[test]
fn a_failed_render_shows_as_degraded_even_before_there_is_a_target() {
    let mut cluster = workers(1, 1).pool("worker", json!({"configuration": {"name": ""}}));
    let failed = json!({"type": condition::RENDER_DEGRADED, "status": "True", "message": "bad path"});
    cluster.pools.get_mut("worker").unwrap()["status"] = json!({"conditions": [failed]});

    assert_eq!(cluster.pass("worker"), NOBODY);
    assert_eq!(cluster.condition("worker", condition::RENDER_DEGRADED), "True: bad path");
    assert_eq!(cluster.condition("worker", condition::DEGRADED), "True: bad path");
}

#[test]
fn members_without_an_agent_are_named_in_a_message_of_bounded_size() {
    let mut cluster = workers(12, 99);
    cluster.nodes.values_mut().for_each(|node| node["metadata"]["annotations"] = json!({}));

    assert_eq!(cluster.pass("worker"), NOBODY);
    assert_snapshot!(
        cluster.condition("worker", condition::AGENT_MISSING),
        @"True: No agent has reported for n0, n1, n10, n11, n2, n3, n4, n5, n6, n7 and 2 more"
    );
}

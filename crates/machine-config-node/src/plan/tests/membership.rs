use super::*;

fn with_pools(cluster: Cluster) -> Cluster {
    ["master", "worker", "infra", "gpu"].iter().fold(cluster, |cluster, pool| cluster.pool(pool, json!({})))
}

#[test]
fn a_node_has_one_pool_decided_by_their_names() {
    for (labels, expected) in [
        (&[][..], None),
        (&["worker"], Some("worker")),
        (&["master", "worker"], Some("master")),
        (&["infra"], Some("infra")),
        (&["infra", "worker"], Some("infra")),
        (&["infra", "master"], Some("master")),
        (&["infra", "gpu"], None),
        (&["infra", "gpu", "master"], None),
    ] {
        let mut cluster = with_pools(Cluster::default()).node("n", labels);
        let takers: Vec<_> = ["gpu", "infra", "worker", "master"]
            .into_iter()
            .filter(|pool| cluster.pass(pool) == ["n"])
            .collect();

        assert_eq!(takers, Vec::from_iter(expected), "{labels:?}");
    }
}

#[test]
fn windows_nodes_are_left_out() {
    let mut cluster =
        workers(1, 1).change("n0", json!({"metadata": {"labels": {"kubernetes.io/os": "windows"}}}));

    assert_eq!(cluster.pass("worker"), NOBODY);
    assert_eq!(cluster.status("worker")["machineCount"], 0);
}

#[test]
fn a_node_in_two_custom_pools_is_reported_until_that_is_mended() {
    let mut cluster = with_pools(Cluster::default()).node("n", &["infra", "gpu"]);

    assert_eq!(
        cluster.plan("gpu").events().map(|event| event.reason).collect::<Vec<_>>(),
        ["MembershipConflict"]
    );
    cluster.pass("gpu");
    assert_snapshot!(
        cluster.condition("gpu", condition::MEMBERSHIP_CONFLICT),
        @"True: Not updated, because several custom pools select them: n (gpu, infra)"
    );

    cluster = cluster.node("n", &["infra"]);
    cluster.pass("gpu");
    assert_eq!(cluster.condition("gpu", condition::MEMBERSHIP_CONFLICT), "");
}

#[test]
fn a_typo_in_a_custom_pools_selector_does_not_hand_its_nodes_to_worker() {
    let typo = json!({"nodeSelector": {"matchExpressions": [{"key": "infra", "operator": "exists"}]}});
    let at_rest = json!({CURRENT_CONFIG: "rendered-infra-1", DESIRED_CONFIG: "rendered-infra-1"});
    let mut cluster =
        workers(1, 9).pool("infra", typo).node("i0", &["infra", "worker"]).annotate("i0", at_rest);

    assert_eq!(cluster.pass("worker"), ["n0"]);
    assert_eq!(cluster.pass("infra"), NOBODY);
    assert!(
        cluster
            .condition("infra", condition::UPDATING)
            .contains("spec.nodeSelector.matchExpressions[0].operator")
    );
}

#[test]
fn an_empty_selector_takes_no_node() {
    let mut cluster = workers(1, 1);
    cluster.pools.get_mut("worker").unwrap()["spec"]["nodeSelector"] = json!({});

    assert_eq!(cluster.plan("worker").events().next().unwrap().reason, "SelectingAll");
    assert_eq!(cluster.pass("worker"), NOBODY);
}

#[test]
fn a_node_that_leaves_every_pool_loses_our_taint() {
    let mut cluster = workers(2, 1);
    cluster.pass("worker");
    assert_eq!(cluster.tainted(), ["n1"]);

    cluster.nodes.get_mut("n1").unwrap()["metadata"]["labels"] = json!({});
    cluster.pass("worker");
    assert_eq!(cluster.tainted(), NOBODY);
}

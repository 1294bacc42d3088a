use super::*;

fn masters() -> Cluster {
    let pool = Cluster::default().pool("master", json!({"maxUnavailable": "100%"}));
    ["m0", "m1", "m2"].iter().fold(pool, |cluster, name| cluster.node(name, &["master"]))
}

#[test]
fn the_master_pool_goes_one_at_a_time_whatever_its_budget() {
    let mut cluster = masters();

    for expected in ["m0", "m1", "m2"] {
        assert_eq!(cluster.pass("master"), [expected]);
        assert_eq!(cluster.pass("master"), NOBODY);
        cluster = cluster.finish(expected);
    }
}

#[test]
fn no_second_one_starts_while_another_is_down_or_has_failed() {
    assert_eq!(masters().cordon("m2").pass("master"), NOBODY);
    assert_eq!(
        masters().annotate("m2", json!({DESIRED_CONFIG: NEW, STATE: "Degraded"})).pass("master"),
        NOBODY
    );
}

#[test]
fn a_failed_one_may_be_healed() {
    assert_eq!(
        masters().annotate("m2", json!({DESIRED_CONFIG: "bad", STATE: "Degraded"})).pass("master"),
        ["m2"]
    );
}

#[test]
fn one_that_failed_under_our_cordon_is_not_rebooted_while_another_is_down() {
    let failed = json!({DESIRED_CONFIG: "bad", STATE: "Degraded", LAST_APPLIED_DRAIN: "drain-bad"});
    let cluster = || masters().cordon("m0").annotate("m0", failed.clone());
    let down = json!({"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}});

    assert_eq!(cluster().pass("master"), ["m0"]);
    assert_eq!(cluster().change("m1", down).pass("master"), NOBODY);
}

#[test]
fn the_rule_follows_the_node_into_any_pool_and_holds_up_no_worker() {
    let mut cluster = workers(1, 9)
        .pool("infra", json!({}))
        .node("c0", &["worker", CONTROL_PLANE])
        .node("c1", &["worker", CONTROL_PLANE])
        .node("c2", &["infra", CONTROL_PLANE]);

    assert_eq!(cluster.pass("worker"), ["c0", "n0"]);
    assert_eq!(cluster.pass("infra"), NOBODY);
    assert_snapshot!(
        cluster.condition("infra", condition::UPDATING),
        @"True: ControlPlaneBusy: Control-plane nodes go one at a time, and c0 is out of service or has failed"
    );
}

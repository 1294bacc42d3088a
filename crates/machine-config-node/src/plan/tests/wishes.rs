//! Windows, holds and reboots on request.

use super::*;
use crate::wishes::{ROLLOUT, WHEN_REQUIRED, WINDOW};

/// Workers that are at rest on the target, with agents that can reboot.
fn resting(count: usize) -> Cluster {
    let at_rest = json!({CURRENT_CONFIG: NEW, DESIRED_CONFIG: NEW, HOST_REBOOT: "NotRequired"});
    (0..count).fold(workers(count, 1), |cluster, n| cluster.annotate(&format!("n{n}"), at_rest.clone()))
}

impl Cluster {
    fn ask_pool(mut self, annotations: Value) -> Self {
        self.pools.get_mut("worker").unwrap()["metadata"]["annotations"].merge_from(annotations);
        self
    }

    fn later(mut self, minutes: i64) -> Self {
        self.elapsed += SignedDuration::from_mins(minutes);
        self
    }

    /// Lets every node that starts finish, a minute each, and returns their order.
    fn roll(mut self) -> (Self, Vec<String>) {
        let mut order = Vec::new();
        for _ in 0..8 {
            for node in self.pass("worker") {
                self = self.finish(&node).later(1);
                order.push(node);
            }
        }
        (self, order)
    }

    fn foreseen(&self) -> Vec<String> {
        let (goal, claims, nodes) = self.views("worker");
        forecast(&goal, &claims, &nodes)
            .unwrap()
            .rounds
            .concat()
            .iter()
            .map(|node| node.name().into())
            .collect()
    }
}

#[test]
fn nodes_start_only_inside_the_window_and_one_that_has_started_finishes_outside_it() {
    let mut cluster = workers(2, 1).ask_pool(json!({WINDOW: "Thu 14:00-15:00 Europe/Berlin"}));
    assert_eq!(cluster.foreseen(), ["n0", "n1"]);
    assert_eq!(cluster.plan("worker").recheck, Some(NOON + SignedDuration::from_hours(1)));
    assert_eq!((cluster.pass("worker").len(), cluster.tainted().len()), (0, 0));
    assert_eq!(
        cluster.condition("worker", condition::UPDATING),
        "False: OutsideWindow: The next maintenance window opens at 2026-01-01T13:00:00Z"
    );

    let mut cluster = cluster.later(60);
    assert_eq!(cluster.pass("worker"), ["n0"]);

    let (cluster, more) = cluster.later(60).finish("n0").roll();
    assert_eq!((more.len(), &cluster.status("worker")["updatedMachineCount"]), (0, &json!(1)));
    assert_eq!(cluster.later(7 * 24 * 60 - 60).roll().1, ["n1"]);
}

#[test]
fn a_nodes_own_window_takes_the_place_of_its_pools() {
    let cluster =
        workers(3, 1).ask_pool(json!({WINDOW: "11:00-13:00"})).annotate("n0", json!({WINDOW: "20:00-21:00"}));

    assert_eq!(cluster.foreseen(), ["n1", "n2"]);
    let (cluster, first) = cluster.roll();

    assert_eq!((first, cluster.later(8 * 60).roll().1), (vec!["n1".into(), "n2".into()], vec!["n0".into()]));
}

#[test]
fn a_node_that_we_have_cordoned_is_healed_outside_the_window() {
    let failed =
        json!({DESIRED_CONFIG: "rendered-worker-bad", STATE: "Degraded", LAST_APPLIED_DRAIN: "drain-bad"});
    let mut cluster =
        workers(2, 2).ask_pool(json!({WINDOW: "01:00-02:00"})).annotate("n1", failed).cordon("n1");

    assert_eq!(cluster.pass("worker"), ["n1"]);

    let healthy = json!({DESIRED_CONFIG: "rendered-worker-earlier", STATE: "Working"});
    assert_eq!(cluster.annotate("n1", healthy).pass("worker"), NOBODY);
}

#[test]
fn one_node_goes_first_and_a_held_one_takes_no_room_and_goes_once_it_is_let_go() {
    let cluster =
        workers(4, 1).annotate("n2", json!({ROLLOUT: "first"})).annotate("n0", json!({ROLLOUT: "Hold"}));
    let (foreseen, (goal, claims, nodes)) = (cluster.foreseen(), cluster.views("worker"));
    assert_eq!(forecast(&goal, &claims, &nodes).unwrap().held[0].name(), "n0");

    let (cluster, order) = cluster.roll();

    assert_eq!(order, ["n2", "n1", "n3"]);
    assert_eq!((foreseen, cluster.tainted().len()), (order, 0));
    assert_eq!(
        cluster.condition("worker", condition::UPDATING),
        "False: NodeHeld: Node n0 has the annotation windlass.dev/rollout=hold"
    );
    assert_eq!(cluster.annotate("n0", json!({ROLLOUT: null})).roll().1, ["n0"]);
}

#[test]
fn a_failed_node_that_is_held_keeps_its_place_in_the_budget() {
    let failed = json!({DESIRED_CONFIG: "rendered-worker-bad", STATE: "Degraded", ROLLOUT: "hold"});

    assert_eq!(workers(2, 1).annotate("n0", failed).pass("worker"), NOBODY);
}

#[test]
fn an_annotation_that_cannot_be_read_stops_what_it_is_on() {
    let (cluster, order) = workers(2, 1).annotate("n0", json!({ROLLOUT: "held"})).roll();
    assert_eq!(order, ["n1"]);
    assert_eq!(
        cluster.condition("worker", condition::UPDATING),
        r#"False: InvalidNodeAnnotation: Node n0 is held back: metadata.annotations.windlass.dev/rollout: "held" is neither hold nor first"#
    );

    for (key, value) in
        [(WINDOW, "nights"), (REBOOT, "true"), (REBOOT, "now"), (WHEN_REQUIRED, "yes"), (ROLLOUT, "hold")]
    {
        let (cluster, order) = workers(2, 1).ask_pool(json!({key: value})).roll();
        let updating = cluster.condition("worker", condition::UPDATING);
        assert!(order.is_empty() && updating.contains(&format!("InvalidSpec: metadata.annotations.{key}: ")));
    }
}

#[test]
fn a_pool_reboots_once_within_its_budget_and_spares_a_node_that_joined_since() {
    let mut cluster = resting(3).ask_pool(json!({REBOOT: NOON}));
    assert_eq!(cluster.foreseen(), ["n0", "n1", "n2"]);
    assert_eq!([cluster.pass("worker").len(), cluster.pass("worker").len()], [1, 0]);

    let joined = json!({"metadata": {"creationTimestamp": "2026-01-01T12:00:01Z"}});
    let (cluster, rest) = cluster.change("n2", joined).finish("n0").roll();

    assert_eq!(rest, ["n1"]);
    assert!(cluster.condition("worker", condition::UPDATED).starts_with("True"));
    assert_eq!(cluster.annotate("n0", json!({REBOOT: "now"})).roll().1, ["n0"]);
}

#[test]
fn a_reboot_for_a_later_time_waits_for_it_and_one_that_is_due_joins_a_new_config() {
    let later = resting(1).annotate("n0", json!({REBOOT: "2026-01-01T14:00:00+01:00"}));
    assert_eq!(later.plan("worker").recheck, Some(NOON + SignedDuration::from_hours(1)));
    assert_eq!(later.foreseen(), ["n0"]);
    let (later, early) = later.roll();
    assert_eq!(early, NOBODY);

    let (both, order) =
        later.later(60).annotate("n0", json!({CURRENT_CONFIG: OLD, DESIRED_CONFIG: OLD})).roll();

    assert_eq!(order, ["n0"]);
    assert_eq!(both.nodes["n0"]["metadata"]["annotations"][CURRENT_REBOOT], "2026-01-01T13:00:00Z");
}

#[test]
fn a_host_that_requires_a_reboot_gets_one_only_where_that_is_opted_into_and_at_most_hourly() {
    let required = json!({HOST_REBOOT: "Required"});
    let cluster = resting(3).annotate("n0", required.clone()).annotate("n1", required);
    let (cluster, unasked) = cluster.annotate("n1", json!({WHEN_REQUIRED: "false"})).roll();

    let (cluster, opted_in) = cluster.ask_pool(json!({WHEN_REQUIRED: "true"})).roll();

    assert_eq!((unasked.len(), opted_in), (0, vec!["n0".into()]));
    assert_eq!(cluster.later(59).roll().1, ["n0"]);
}

#[test]
fn an_agent_that_cannot_reboot_on_request_is_not_asked_and_still_gets_its_config() {
    let (cluster, order) = workers(1, 1).ask_pool(json!({REBOOT: NOON})).roll();

    assert_eq!((order.len(), cluster.nodes["n0"]["metadata"]["annotations"].get(DESIRED_REBOOT)), (1, None));
    assert!(cluster.condition("worker", condition::UPDATING).starts_with("False: RebootUnsupported"));
}

#[test]
fn a_request_that_is_taken_back_takes_its_turn_along_and_a_late_answer_costs_no_second_reboot() {
    let mut cluster = resting(1).annotate("n0", json!({REBOOT: NOON}));
    let turn = |cluster: &Cluster| cluster.nodes["n0"]["metadata"]["annotations"][DESIRED_REBOOT].clone();
    assert_eq!([cluster.pass("worker").len(), cluster.pass("worker").len()], [1, 0]);
    assert_eq!(turn(&cluster), json!(NOON));

    let mut cluster = cluster.annotate("n0", json!({REBOOT: null}));
    cluster.pass("worker");
    assert_eq!(turn(&cluster), Value::Null);

    assert_eq!(cluster.annotate("n0", json!({CURRENT_REBOOT: NOON, REBOOT: NOON})).roll().1, NOBODY);
}

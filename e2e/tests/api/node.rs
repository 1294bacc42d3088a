//! The node controller, with simulated nodes where a rollout has to move.

use serde_json::{Value, json};
use windlass_e2e::{
    Fault, Kind, Proxy, Sandbox,
    objects::{self, POOL_LABEL, annotation, condition, is_rolled_out, target, wait},
};
use windlass_machine_config_protocol::annotation::{CURRENT_CONFIG, DESIRED_CONFIG};

const NODE: &str = "machine-config-node";

/// A pool with the target `new`, and nodes `0`, `1`, ... at rest on `old`.
async fn pool_of(sandbox: &Sandbox, count: usize, budget: u32) {
    for n in 0..count {
        sandbox.create(Kind::Node, objects::node(&sandbox.named(n), &sandbox.name, "old")).await;
    }
    let mut pool = objects::pool(&sandbox.name, budget);
    pool["spec"]["configuration"] = json!({"name": "new"});
    sandbox.create(Kind::Pool, pool).await;
}

async fn targeted(sandbox: &Sandbox, n: usize) {
    sandbox.until(Kind::Node, &sandbox.named(n), |node| annotation(node, DESIRED_CONFIG) == "new").await;
}

async fn desired(sandbox: &Sandbox) -> Vec<String> {
    let nodes = sandbox.list(Kind::Node, &sandbox.selector()).await;
    nodes.iter().map(|node| annotation(node, DESIRED_CONFIG).into()).collect()
}

async fn set_cordon(sandbox: &Sandbox, n: usize, cordoned: bool) {
    sandbox.patch(Kind::Node, &sandbox.named(n), json!({"spec": {"unschedulable": cordoned}})).await;
}

#[tokio::test]
async fn a_config_rolls_through_all_three_controllers_within_the_budget_and_then_all_is_silent() {
    let sandbox = Sandbox::new().await;
    let name = &sandbox.name;
    sandbox.create(Kind::MachineConfig, objects::config(name, name, "/etc/motd", "data:,hello")).await;
    for n in 0..7 {
        sandbox.create(Kind::Node, objects::node(&sandbox.named(n), name, "old")).await;
    }
    let nodes = sandbox.simulate_nodes().await;
    let start_all = async |flags| {
        let programs = ["machine-config-render", NODE, "machine-config-drain"];
        futures::future::join_all(programs.map(|program| sandbox.start(program, flags))).await
    };
    let controllers = start_all("").await;

    sandbox.create(Kind::Pool, objects::pool(name, 3)).await;
    let pool =
        sandbox.until(Kind::Pool, name, |pool| is_rolled_out(pool, 7) && wait(pool, NODE).is_null()).await;

    assert_eq!((nodes.most_unavailable(), nodes.drains()), (3, 7));
    for node in sandbox.list(Kind::Node, &sandbox.selector()).await {
        assert_eq!(annotation(&node, CURRENT_CONFIG), target(&pool));
        assert!(!node["spec"].to_string().contains("UpdateInProgress"));
    }
    for mut controller in controllers {
        assert!(controller.stop().await.success());
    }
    for controller in start_all("--resync-period=50ms").await {
        controller.idle_after(15.0).await;
        assert_eq!(controller.proxy.writes_and_events(), [""; 0]);
    }
}

/// Rolls two nodes one at a time, and returns how many writes the first node controller made.
async fn roll(fault: impl FnOnce(&Proxy)) -> usize {
    let sandbox = Sandbox::new().await;
    pool_of(&sandbox, 2, 1).await;
    let story = async {
        for n in 0..2 {
            sandbox
                .until(Kind::Pool, &sandbox.name, |pool| wait(pool, NODE)["on"]["name"] == sandbox.named(n))
                .await;
            assert_eq!(desired(&sandbox).await, ["new", ["old", "new"][n]]);
            sandbox.annotate(Kind::Node, &sandbox.named(n), json!({CURRENT_CONFIG: "new"})).await;
        }
        sandbox
            .until(Kind::Pool, &sandbox.name, |pool| is_rolled_out(pool, 2) && wait(pool, NODE).is_null())
            .await;
    };

    let ((), writes) = sandbox.survive(NODE, fault, story).await;

    assert!(
        !json!(sandbox.list(Kind::Node, &sandbox.selector()).await).to_string().contains("UpdateInProgress")
    );
    writes
}

#[tokio::test]
async fn killed_after_any_write_it_keeps_the_budget_and_ends_the_same() {
    let writes = roll(|_| {}).await;
    assert!(writes >= 6);
    for last in 1..=writes {
        roll(|proxy| proxy.cut_after_write(last)).await;
    }
}

#[tokio::test]
async fn with_every_reply_lost_it_keeps_the_budget_and_ends_the_same() {
    roll(|proxy| proxy.inject(|seen| if seen.write.is_some() { Fault::LoseReply } else { Fault::None }))
        .await;
}

#[tokio::test]
async fn a_stale_cache_does_not_hide_a_node_that_we_started_even_if_the_reply_was_lost() {
    for reply in [Fault::None, Fault::LoseReply] {
        let sandbox = Sandbox::new().await;
        pool_of(&sandbox, 2, 1).await;
        let (proxy, first) = (sandbox.proxy().await, sandbox.named(0));
        proxy.freeze_watches("nodes");
        proxy.inject(
            move |seen| if seen.write.is_some() && seen.path.ends_with(&first) { reply } else { Fault::None },
        );
        let controller = sandbox.start_behind(proxy, NODE, "--resync-period=20ms");

        targeted(&sandbox, 0).await;
        controller.idle_after(20.0).await;

        assert_eq!(desired(&sandbox).await, ["new", "old"]);
        assert_eq!(controller.proxy.writes().iter().filter(|write| write.contains("/nodes/")).count(), 2);
    }
}

#[tokio::test]
async fn a_standby_with_a_stale_cache_catches_up_before_it_starts_a_node() {
    let sandbox = Sandbox::new().await;
    pool_of(&sandbox, 2, 1).await;
    // The leader gets no further than the taints, since the budget is in use.
    set_cordon(&sandbox, 1, true).await;
    let mut leader = sandbox.start(NODE, "").await;
    sandbox.until(Kind::Pool, &sandbox.name, |pool| wait(pool, NODE)["reason"] == "NodeCordoned").await;
    leader.stop().await;
    set_cordon(&sandbox, 1, false).await;
    let proxy = sandbox.proxy().await;
    proxy.freeze_watches("nodes");
    proxy.inject(|seen| if seen.is_lease() && seen.method != "GET" { Fault::Hold } else { Fault::None });
    let standby = sandbox.start_behind(proxy, NODE, "");
    standby.proxy.held(1).await;

    // As another leader would have, unseen by the standby.
    sandbox.annotate(Kind::Node, &sandbox.named(1), json!({DESIRED_CONFIG: "new"})).await;
    standby.proxy.inject(|_| Fault::None);
    standby.proxy.release();

    sandbox.until(Kind::Pool, &sandbox.name, |pool| wait(pool, NODE)["reason"] == "NodeUpdating").await;
    assert_eq!(desired(&sandbox).await, ["old", "new"]);
}

#[tokio::test]
async fn a_node_that_was_cordoned_unseen_is_not_started() {
    let sandbox = Sandbox::new().await;
    pool_of(&sandbox, 1, 1).await;
    let proxy = sandbox.proxy().await;
    proxy.freeze_watches("nodes");
    proxy.inject(|seen| if seen.write == Some(1) { Fault::Hold } else { Fault::None });
    let controller = sandbox.start_behind(proxy, NODE, "");
    controller.proxy.held(1).await;

    set_cordon(&sandbox, 0, true).await;
    controller.proxy.release();

    sandbox.until(Kind::Pool, &sandbox.name, |pool| wait(pool, NODE)["reason"] == "NodeCordoned").await;
    assert_eq!(desired(&sandbox).await, ["old"]);
}

#[tokio::test]
async fn the_next_node_starts_when_the_updating_one_vanishes_even_if_the_event_is_lost() {
    let sandbox = Sandbox::new().await;
    pool_of(&sandbox, 3, 1).await;
    let controller = sandbox.start(NODE, "").await;
    targeted(&sandbox, 0).await;

    sandbox.delete(Kind::Node, &sandbox.named(0)).await;
    targeted(&sandbox, 1).await;

    controller.proxy.freeze_watches("nodes");
    sandbox.delete(Kind::Node, &sandbox.named(1)).await;
    controller.proxy.expire_watches();
    targeted(&sandbox, 2).await;
}

#[tokio::test]
async fn a_relabelled_node_is_counted_by_its_new_pool_and_rolls_to_its_target() {
    let sandbox = Sandbox::new().await;
    pool_of(&sandbox, 1, 1).await;
    let (node, other) = (sandbox.named(0), sandbox.named("other"));
    sandbox.annotate(Kind::Node, &node, json!({CURRENT_CONFIG: "new", DESIRED_CONFIG: "new"})).await;
    let mut pool = objects::pool(&other, 1);
    pool["spec"]["configuration"] = json!({"name": "others"});
    sandbox.create(Kind::Pool, pool).await;
    let _controller = sandbox.start(NODE, "").await;
    sandbox.until(Kind::Pool, &sandbox.name, |pool| is_rolled_out(pool, 1)).await;

    sandbox.patch(Kind::Node, &node, json!({"metadata": {"labels": {POOL_LABEL: other}}})).await;

    sandbox.until(Kind::Node, &node, |node| annotation(node, DESIRED_CONFIG) == "others").await;
    sandbox.until(Kind::Pool, &sandbox.name, |pool| is_rolled_out(pool, 0)).await;
}

#[tokio::test]
async fn control_plane_nodes_of_different_pools_take_turns() {
    let sandbox = Sandbox::new().await;
    let pools = [sandbox.named("a"), sandbox.named("b")];
    for name in &pools {
        for n in 0..2 {
            let mut node = objects::node(&format!("{name}{n}"), name, "old");
            node["metadata"]["labels"]["node-role.kubernetes.io/control-plane"] = json!("");
            sandbox.create(Kind::Node, node).await;
        }
        let mut pool = objects::pool(name, 9);
        pool["spec"]["configuration"] = json!({"name": "new"});
        sandbox.create(Kind::Pool, pool).await;
    }
    let nodes = sandbox.simulate_nodes().await;
    let _controllers = (sandbox.start(NODE, "").await, sandbox.start("machine-config-drain", "").await);

    for name in &pools {
        sandbox.until(Kind::Pool, name, |pool| is_rolled_out(pool, 2)).await;
    }
    assert_eq!((nodes.most_unavailable(), nodes.drains()), (1, 4));
}

#[tokio::test]
async fn nonsense_in_a_pool_is_reported_and_mending_it_resumes_the_rollout() {
    let sandbox = Sandbox::new().await;
    pool_of(&sandbox, 1, 1).await;
    let set_budget = async |budget: Value| {
        sandbox.patch(Kind::Pool, &sandbox.name, json!({"spec": {"maxUnavailable": budget}})).await
    };
    set_budget(json!(-5_000_000_000_i64)).await;
    let _controller = sandbox.start(NODE, "").await;

    assert!(
        sandbox.event(&sandbox.name, "InvalidSpec").await.starts_with("spec.maxUnavailable: -5000000000")
    );
    sandbox
        .until(Kind::Pool, &sandbox.name, |pool| condition(pool, "Updating")["reason"] == "InvalidSpec")
        .await;
    assert_eq!(desired(&sandbox).await, ["old"]);

    set_budget(json!("50%")).await;
    targeted(&sandbox, 0).await;
}

//! Node drains, through the real Eviction API and the real disruption controller.

use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use serde_json::json;
use windlass_e2e::{
    Controller, Kind, eventually,
    tidb::{TidbSandbox, objects::spec},
};
use windlass_tidb_stand_in::Settings;

use super::db::{Db, NONE, several_passes};

async fn guarded(db: &Db, budget: &str) {
    db.until(Kind::Budget, budget, |budget| budget["status"]["currentHealthy"] == 3).await;
}

async fn cordon_node_of(db: &Db, pod: &str) -> String {
    let node = db.node_of(pod).await;
    db.patch(Kind::Node, &node, json!({"spec": {"unschedulable": true}})).await;
    node
}

/// Whether the eviction was granted.
async fn try_to_evict(db: &Db, pod: &str) -> bool {
    match Api::<Pod>::namespaced(db.client.clone(), &db.name).evict(pod, &Default::default()).await {
        Err(kube::Error::Api(refusal)) if refusal.code == 429 => false,
        outcome => outcome.map(|_| true).unwrap(),
    }
}

async fn evict(db: &Db, pod: &str) {
    eventually(&format!("the eviction of {pod}"), async || try_to_evict(db, pod).await.then_some(())).await;
}

/// Asks again and again, as a drain does, over several passes of the controller.
async fn stays_refused(db: &Db, controller: &Controller, pod: &str) {
    tokio::select! {
        () = evict(db, pod) => panic!("{pod} was evicted"),
        () = several_passes(controller) => {}
    }
}

#[tokio::test]
async fn leaders_move_off_a_cordoned_node_before_its_pods_may_be_evicted() {
    let (db, _controller) = Db::running(spec(3, 3, 2), "").await;
    let pods = ["db-pd-0", "db-tidb-0", "db-tikv-0"];
    db.hand_pd_to("db-pd-0").await;
    guarded(&db, "db-pd").await;
    guarded(&db, "db-tikv").await;
    assert!(db.store("db-tikv-0").leaders > 0);
    assert!(!try_to_evict(&db, "db-pd-0").await && !try_to_evict(&db, "db-tikv-0").await);

    cordon_node_of(&db, pods[0]).await;
    futures::future::join_all(pods.map(|pod| evict(&db, pod))).await;

    db.until_servers("the three have moved", |view| {
        view.servers.iter().filter(|server| server.starts == 2).count() == 3
    })
    .await;
    db.settled().await;
    db.no_evictions().await;
    guarded(&db, "db-tikv").await;
    assert!(!try_to_evict(&db, "db-tikv-0").await);
}

#[tokio::test]
async fn of_two_drains_one_can_finish_and_the_other_waits_until_its_members_are_back() {
    let (db, controller) = Db::running(spec(3, 3, 0), "").await;
    guarded(&db, "db-pd").await;
    guarded(&db, "db-tikv").await;
    let nodes = [["db-tikv-1", "db-pd-1"], ["db-tikv-2", "db-pd-2"]];
    for pod in nodes.concat() {
        db.site.leave_pending(pod);
        cordon_node_of(&db, pod).await;
    }

    let [first, second] = eventually("one eviction", async || {
        for order in [nodes, [nodes[1], nodes[0]]] {
            if try_to_evict(&db, order[0][0]).await {
                return Some(order);
            }
        }
        None
    })
    .await;
    evict(&db, first[1]).await;
    for pod in second {
        stays_refused(&db, &controller, pod).await;
    }

    nodes.concat().iter().for_each(|pod| db.site.mend(pod));
    for pod in second {
        evict(&db, pod).await;
    }
    db.until_servers("all four have moved", |view| {
        view.servers.iter().filter(|server| server.starts == 2).count() == 4
    })
    .await;
    db.no_evictions().await;
}

#[tokio::test]
async fn a_drain_is_refused_while_another_member_is_down_but_that_one_may_go() {
    let (db, controller) = Db::running(spec(1, 3, 0), "").await;
    guarded(&db, "db-tikv").await;
    db.site.crash("db-tikv-1");
    db.until(Kind::Budget, "db-tikv", |budget| budget["status"]["currentHealthy"] == 2).await;

    cordon_node_of(&db, "db-tikv-2").await;
    db.waits_for("db-tikv-1").await;
    stays_refused(&db, &controller, "db-tikv-2").await;

    cordon_node_of(&db, "db-tikv-1").await;
    evict(&db, "db-tikv-1").await;
    evict(&db, "db-tikv-2").await;
}

#[tokio::test]
async fn leaders_that_will_not_move_hold_a_drain_only_until_the_handover_timeout() {
    let db = Db::with(Settings { leaders_per_tick: 0, ..TidbSandbox::settings() }, spec(1, 3, 0)).await;
    let mut patient = db.bring_up("").await;
    guarded(&db, "db-tikv").await;
    let pod =
        ["db-tikv-0", "db-tikv-1", "db-tikv-2"].into_iter().find(|pod| db.store(pod).leaders > 0).unwrap();
    cordon_node_of(&db, pod).await;
    db.until_store(pod, "is being evicted", |store| store.evicting).await;
    stays_refused(&db, &patient, pod).await;
    patient.stop().await;

    db.excuse(&[pod]);
    let _controller = db.start("--drain-handover-timeout=1s").await;

    evict(&db, pod).await;
}

#[tokio::test]
async fn a_member_that_stays_down_holds_a_drain_only_until_the_hold_limit() {
    let (db, _controller) = Db::running(spec(1, 3, 0), "--drain-hold-limit=2s").await;
    guarded(&db, "db-tikv").await;
    db.site.crash("db-tikv-1");
    db.until(Kind::Budget, "db-tikv", |budget| budget["status"]["currentHealthy"] == 2).await;

    db.excuse(&["db-tikv-2"]);
    cordon_node_of(&db, "db-tikv-2").await;
    assert!(!try_to_evict(&db, "db-tikv-2").await);

    evict(&db, "db-tikv-2").await;
}

#[tokio::test]
async fn a_cordon_without_a_drain_gives_up_its_turn_and_is_undone_by_an_uncordon() {
    let (db, _controller) = Db::running(spec(1, 3, 0), "--drain-turn=2s").await;
    guarded(&db, "db-tikv").await;
    let idle = cordon_node_of(&db, "db-tikv-2").await;
    db.until(Kind::Pod, "db-tikv-2", |pod| pod["metadata"]["labels"]["windlass.dev/may-evict"].is_string())
        .await;

    cordon_node_of(&db, "db-tikv-1").await;
    evict(&db, "db-tikv-1").await;

    db.patch(Kind::Node, &idle, json!({"spec": {"unschedulable": null}})).await;
    db.until_servers("the drained store is back", |view| {
        view.servers.iter().any(|server| server.starts == 2)
    })
    .await;
    guarded(&db, "db-tikv").await;
    db.no_evictions().await;
    assert_eq!(db.site.stopped(), ["db-tikv-1"]);
}

#[tokio::test]
async fn a_component_with_one_replica_holds_no_drain() {
    let (db, _controller) = Db::running(spec(1, 1, 1), "").await;
    assert_eq!(db.names(Kind::Budget).await, NONE);

    for pod in ["db-tidb-0", "db-tikv-0", "db-pd-0"] {
        assert!(try_to_evict(&db, pod).await);
    }

    db.until_servers("all are back", |view| {
        view.servers.iter().all(|server| server.running && server.starts == 2)
    })
    .await;
    db.settled().await;
}

/// Shows that the budgets are what the other tests rest on, and that the record of unsafe acts is checked.
#[tokio::test]
#[should_panic(expected = "stopped while it led")]
async fn without_budgets_an_eviction_takes_a_store_that_leads() {
    let (db, _controller) = Db::running(spec(1, 3, 0), "--disruption-budgets=false").await;
    db.until_store("db-tikv-1", "leads", |store| store.leaders > 0).await;

    assert!(try_to_evict(&db, "db-tikv-1").await);

    db.until_servers("it is back", |view| view.servers.iter().any(|server| server.starts == 2)).await;
}

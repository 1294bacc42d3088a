//! Rolling upgrades, and the ways in which they get interrupted.

use serde_json::json;
use windlass_e2e::{
    Fault, Kind,
    objects::annotation,
    tidb::objects::{NEXT_VERSION, VERSION, entries, merged, spec},
};

use super::db::{DDL_PAUSED, Db, NONE, on, several_passes};

#[tokio::test]
async fn an_upgrade_takes_one_member_at_a_time_in_the_order_of_the_components() {
    let (db, _controller) = Db::running(spec(3, 3, 2), "").await;
    db.hand_pd_to("db-pd-2").await;

    db.edit(json!({"version": NEXT_VERSION})).await;
    db.rolled_to("db", NEXT_VERSION).await;

    let order = ["pd-2", "pd-1", "pd-0", "tikv-2", "tikv-1", "tikv-0", "tidb-1", "tidb-0"];
    assert_eq!(db.site.stopped(), order.map(|member| format!("db-{member}")));
}

/// <https://github.com/pingcap/tidb-operator/issues/3722>
#[tokio::test]
async fn an_eviction_stays_until_the_new_pod_is_up() {
    let (db, controller) = Db::running(spec(1, 3, 0), "").await;
    db.site.leave_pending("db-tikv-2");

    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    db.pending("db-tikv-2").await;
    db.waits_for("db-tikv-2").await;
    several_passes(&controller).await;

    assert!(db.store("db-tikv-2").evicting);
    assert_eq!(
        controller.proxy.changes_where(|seen| seen.method == "DELETE" && seen.path.contains("/schedulers")),
        NONE
    );
    assert_eq!(db.site.stopped(), ["db-tikv-2"]);
    db.site.mend("db-tikv-2");
    db.rolled_to("db-tikv", NEXT_VERSION).await;
}

/// <https://github.com/pingcap/tidb-operator/issues/4483>
#[tokio::test]
async fn an_eviction_is_lifted_after_a_long_outage_and_a_change_of_controller() {
    let (db, mut first) = Db::running(spec(1, 3, 0), "").await;
    db.site.leave_pending("db-tikv-0");
    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    db.pending("db-tikv-0").await;
    db.until_status(|status| entries(&status["tikv"]["stores"]).iter().any(|store| store["state"] == "Down"))
        .await;
    first.stop().await;

    db.site.mend("db-tikv-0");
    db.until_store("db-tikv-0", "is back, and still evicted", |store| store.state == "Up" && store.evicting)
        .await;
    let _second = db.start("").await;

    db.rolled_to("db-tikv", NEXT_VERSION).await;
    db.until_store("db-tikv-0", "leads again", |store| store.leaders > 0).await;
}

/// <https://github.com/pingcap/tidb-operator/pull/5613>
#[tokio::test]
async fn an_eviction_that_pd_has_lost_is_added_again() {
    let (db, controller) = Db::running(spec(1, 3, 0), "").await;
    controller.proxy.inject(on("POST", "/schedulers", Fault::HoldReply));
    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    controller.proxy.held(1).await;

    db.model(|model, now| model.forget_evictions(now));
    db.until_store("db-tikv-2", "has leaders", |store| store.leaders > 0).await;
    controller.proxy.heal().await;

    db.rolled_to("db-tikv", NEXT_VERSION).await;
}

#[tokio::test]
async fn an_eviction_that_an_administrator_added_is_left_alone() {
    let (db, controller) = Db::running(spec(1, 3, 0), "").await;

    let eviction = json!({"name": "evict-leader-scheduler", "store_id": db.store("db-tikv-1").id});
    db.ask_pd("POST", "/pd/api/v1/schedulers", eviction);
    several_passes(&controller).await;

    assert!(db.store("db-tikv-1").evicting);
}

/// <https://github.com/pingcap/tidb-operator/issues/5204>
#[tokio::test]
async fn reverting_halfway_rolls_back_only_what_was_updated() {
    let (db, controller) = Db::running(spec(1, 3, 0), "").await;
    let mut evictions = 0;
    // PD takes the eviction of the first store alone, so the roll stands between two members.
    let mut is_eviction = on("POST", "/schedulers", Fault::Refuse(500));
    controller.proxy.inject(move |seen| {
        let fault = is_eviction(seen);
        evictions += usize::from(fault != Fault::None);
        if evictions > 1 { fault } else { Fault::None }
    });
    db.edit(json!({"tikv": {"version": NEXT_VERSION}})).await;
    controller.logged("injected by the test").await;
    assert_eq!(db.site.stopped(), ["db-tikv-2"]);

    db.edit(json!({"tikv": {"version": null}})).await;
    db.until(Kind::StatefulSet, "db-tikv", |set| set["spec"]["template"].to_string().contains(VERSION)).await;
    controller.proxy.heal().await;

    db.rolled_to("db-tikv", VERSION).await;
    assert_eq!(db.site.stopped(), ["db-tikv-2", "db-tikv-2"]);
}

#[tokio::test]
async fn an_image_that_crashes_stops_the_roll_and_can_be_taken_back() {
    let (db, controller) = Db::running(spec(3, 1, 0), "").await;
    db.site.crash_on(NEXT_VERSION);

    db.edit(json!({"version": NEXT_VERSION})).await;
    db.until(Kind::Pod, "db-pd-2", |pod| pod.to_string().contains("CrashLoopBackOff")).await;
    db.waits_for("db-pd-2").await;
    several_passes(&controller).await;
    db.edit(json!({"version": VERSION})).await;

    db.rolled_to("db", VERSION).await;
    assert_eq!(db.site.stopped(), ["db-pd-2", "db-pd-2"]);
}

#[tokio::test]
async fn no_member_is_restarted_while_another_is_down_and_all_are_still_reported() {
    let (db, controller) = Db::running(spec(3, 3, 0), "").await;
    let node = db.node_of("db-tikv-0").await;
    db.site.kill_node(&node).await;
    db.until_servers("the node's servers are down", |view| {
        view.servers.iter().filter(|server| !server.running).count() == 2
    })
    .await;

    db.edit(json!({"version": NEXT_VERSION})).await;
    db.until_status(|status| {
        status["pd"]["phase"] == "Upgrade"
            && entries(&status["tikv"]["stores"]).iter().any(|store| store["state"] == "Down")
    })
    .await;
    several_passes(&controller).await;

    assert_eq!(db.site.stopped(), NONE);
    db.site.revive_node(&node).await;
    db.rolled_to("db", NEXT_VERSION).await;
}

#[tokio::test]
async fn ddl_is_paused_for_as_long_as_tidb_runs_two_versions() {
    let (db, _controller) =
        Db::running(merged(spec(1, 1, 2), json!({"tidb": {"version": VERSION}})), "").await;
    db.site.leave_pending("db-tidb-1");

    db.edit(json!({"tidb": {"version": NEXT_VERSION}})).await;
    db.pending("db-tidb-1").await;
    assert!(db.view().ddl_paused);
    assert_eq!(annotation(&db.cluster().await, DDL_PAUSED), "true");

    db.site.mend("db-tidb-1");
    db.rolled_to("db-tidb", NEXT_VERSION).await;
    db.ddl_resumed().await;
}

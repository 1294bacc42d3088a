//! Leaders and regions move as PD would move them, and take time over it.

use super::*;

#[test]
fn leaders_come_back_when_an_eviction_ends() {
    let mut scene = Scene::new(3, 3);
    scene.evict(1004);
    scene.pass(SECOND);
    assert_eq!(scene.store(1004).leaders, 0);

    scene.ask_pd("DELETE /schedulers/evict-leader-scheduler-1004");
    scene.pass(SECOND);

    let (_, metrics) = scene.ask("db-tikv-1.db-tikv-peer.tidb", "GET /metrics");
    assert!(metrics.as_str().unwrap().contains("tikv_raftstore_region_count{type=\"leader\"} 20\n"));
}

#[test]
fn an_offline_store_is_buried_only_when_its_regions_have_somewhere_to_go() {
    let mut scene = Scene::new(3, 3);
    scene.start("db-tiflash-0");

    assert_eq!(scene.ask_pd("DELETE /store/1007").0, 200, "PD counts TiFlash as room");
    scene.pass(600 * SECOND);
    assert_eq!(scene.store(1007).state, "Offline");

    scene.try_start(&launch("db-tikv-3")).unwrap();
    scene.pass(SECOND / 5);
    assert_eq!(scene.store(1007).state, "Offline");
    scene.pass(SECOND);
    assert_eq!(scene.store(1007).state, "Tombstone");
}

#[test]
fn a_silent_store_is_disconnected_then_down_then_emptied() {
    let mut scene = Scene::new(3, 4);
    scene.cluster.crash("db-tikv-0", scene.now);

    let seen = [10, 20, 1800].map(|seconds| {
        scene.pass(seconds * SECOND);
        let store = scene.store(1001);
        (store.state, store.regions)
    });

    assert_eq!(seen, [("Up", 45), ("Disconnected", 45), ("Down", 0)]);
}

#[test]
fn a_pump_takes_time_to_go_offline_and_then_exits() {
    let mut scene = Scene::new(1, 1);
    scene.start("db-pump-0");

    assert_eq!(scene.ask("db-pump-0", "PUT /state/db-pump-0:8250/close").1["code"], 200);
    assert!(scene.cluster.is_running("db-pump-0"));

    scene.pass(SECOND);
    scene.cluster.view(scene.now);
    assert!(!scene.cluster.is_running("db-pump-0"));
}

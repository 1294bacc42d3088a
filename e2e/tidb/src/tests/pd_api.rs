//! Each expectation here is what a real PD v8.5.3 did in the same situation.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_answers(scene: &mut Scene, cases: &[(&str, u16, &str)]) {
    for (call, status, words) in cases {
        let (actual, body) = scene.ask_pd(call);
        assert!(actual == *status && body.to_string().contains(words), "{call}: {actual} {body}");
    }
}

#[test]
fn before_the_first_store_only_members_and_config_can_be_read() {
    let mut scene = Scene::new(2, 0);

    assert_answers(
        &mut scene,
        &[
            ("GET /cluster", 200, r#""max_peer_count":3"#),
            ("GET /leader", 200, r#""peer_urls":["http://db-pd-0:2380"]"#),
            ("GET /members", 200, r#""cluster_id":"#),
            ("GET /config", 200, r#""enable-placement-rules":"true""#),
            ("GET /config/replicate", 200, r#""location-labels":"""#),
            ("GET /admin/cluster/markers/snapshot-recovering", 200, r#"{"marked":false}"#),
            ("GET /stores", 500, "ErrNotBootstrapped"),
            ("GET /store/1", 500, "ErrNotBootstrapped"),
            ("GET /schedulers", 500, "ErrNotBootstrapped"),
            (r#"POST /config/replicate {"enable-placement-rules":"true"}"#, 500, "ErrNotBootstrapped"),
            (r#"POST /config/replicate {"enable-placement-rules":true}"#, 500, "internal"),
            ("GET /scheduler-config/evict-leader-scheduler/list", 406, "ErrNotBootstrapped"),
            ("DELETE /schedulers/evict-leader-scheduler-1", 406, ""),
        ],
    );
    assert_eq!(["db-pd-0", "db-pd-1"].map(|pd| scene.ask(pd, "GET /pd/api/v2/ready").0), [500, 200]);
    assert_eq!(scene.ask("db-pd-0", "GET /pd/api/v2/ms/members/tso").0, 404);
}

#[test]
fn a_store_goes_offline_comes_back_and_is_buried() {
    let mut scene = Scene::new(1, 3);
    assert_answers(
        &mut scene,
        &[("DELETE /store/1007", 400, "ErrStoresNotEnough"), ("DELETE /store/77", 404, "ErrStoreNotFound")],
    );
    scene.start("db-tikv-3");

    assert_answers(
        &mut scene,
        &[
            ("DELETE /store/1007", 200, "Offline"),
            ("DELETE /store/1007", 200, "Offline"),
            ("GET /store/1007", 200, r#""state":1,"#),
            ("POST /store/1007/state?state=Up", 200, "updated"),
            ("GET /store/1007", 200, r#""state_name":"Up""#),
            ("DELETE /store/1007", 200, "Offline"),
        ],
    );
    scene.pass(5 * SECOND);

    assert_answers(
        &mut scene,
        &[
            ("DELETE /store/1007", 410, "ErrStoreRemoved"),
            ("POST /store/1007/state?state=Up", 410, "ErrStoreRemoved"),
            ("GET /stores", 200, r#""count":3"#),
            ("GET /stores?state=2", 200, r#""count":1"#),
            ("GET /stores?state=0&state=1&state=2", 200, r#""count":4"#),
            ("GET /stores?state=Up", 500, ""),
        ],
    );
    scene.stop("db-tikv-2");
    assert_eq!(scene.try_start(&launch("db-tikv-2")), Err(Refusal::Fatal("store is tombstone".into())));
    assert_eq!(scene.try_start(&Launch { disk: "empty".into(), ..launch("db-tikv-2") }), Ok(()));
}

#[test]
fn labels_are_checked() {
    assert_answers(
        &mut Scene::new(1, 1),
        &[
            (r#"POST /store/1001/label {"zone":"a"}"#, 200, "updated"),
            (r#"POST /store/1001/label {"zone":"a b"}"#, 400, "does not match format"),
            (r#"POST /store/77/label {"zone":"a"}"#, 500, "ErrInvalidStoreID"),
            ("GET /store/1001", 200, r#""labels":[{"key":"zone","value":"a"}]"#),
        ],
    );
}

#[test]
fn the_evictor_exists_while_it_has_a_store() {
    let mut scene = Scene::new(1, 4);

    assert_eq!([1001, 1001, 1004, 1007, 77].map(|id| scene.evict(id).0), [200, 200, 200, 200, 500]);

    assert_answers(
        &mut scene,
        &[
            (r#"POST /schedulers {"name":"evict-leader-scheduler"}"#, 400, "missing store id"),
            ("GET /schedulers", 200, r#""evict-leader-scheduler""#),
            ("DELETE /store/1010", 400, "ErrNoStoreForRegionLeader"),
            ("DELETE /schedulers/evict-leader-scheduler-1001", 200, "null"),
            ("DELETE /schedulers/evict-leader-scheduler-1001", 404, "null"),
            ("DELETE /schedulers/evict-leader-scheduler-1004", 200, "null"),
            ("GET /scheduler-config/evict-leader-scheduler/list", 200, r#""store-id-ranges":{"1007":[{"#),
            ("DELETE /schedulers/evict-leader-scheduler-1007", 200, "null"),
            ("GET /scheduler-config/evict-leader-scheduler/list", 404, "page not found"),
        ],
    );
}

#[test]
fn with_a_member_down_no_other_may_leave_or_join() {
    let mut scene = Scene::new(3, 0);
    scene.stop("db-pd-2");

    assert_eq!(
        scene.try_start(&launch("db-pd-3")),
        Err(Refusal::Fatal("etcdserver: unhealthy cluster".into()))
    );
    assert_answers(
        &mut scene,
        &[
            ("GET /health", 200, r#""health":false"#),
            ("POST /leader/transfer/db-pd-2", 500, "ErrEtcdMoveLeader"),
            ("POST /leader/transfer/nobody", 500, "no valid pd"),
            ("DELETE /members/name/db-pd-1", 500, "unhealthy cluster"),
            ("DELETE /members/name/nobody", 404, "not found"),
            ("DELETE /members/id/5", 500, "member not found"),
        ],
    );
}

#[test]
fn without_a_quorum_a_member_is_ready_but_answers_nothing() {
    let mut scene = Scene::new(3, 1);
    scene.stop("db-pd-1");
    scene.stop("db-pd-2");

    assert_answers(
        &mut scene,
        &[("GET /health", 503, "ErrRedirectNoLeader"), ("GET /members", 503, "ErrRedirectNoLeader")],
    );
    assert_eq!(scene.ask("db-pd-0", "GET /pd/api/v2/ready").0, 200);
    assert_eq!(scene.ask("db-pd-0", r#"POST /v3/kv/range {"key":"eA=="}"#).0, 503);
}

#[test]
fn a_removed_member_lives_on_and_forwards() {
    let mut scene = Scene::new(3, 1);

    scene.ask_pd("DELETE /members/name/db-pd-2");

    assert_eq!(scene.ask("db-pd-2", "GET /pd/api/v1/leader").1["name"], "db-pd-0");
    assert_eq!(
        scene.ask("db-pd-2", r#"POST /v3/kv/range {"key":"eA=="}"#).1["error"],
        "etcdserver: server stopped"
    );
}

#[test]
fn a_store_looks_dead_to_a_leader_that_has_not_heard_from_it() {
    let mut scene = Scene::new(3, 0);
    scene.try_start(&launch("db-tikv-0")).unwrap();
    let (_, new) = scene.ask_pd("GET /store/1001");
    assert_eq!(
        [&new["store"]["state_name"], &new["status"]["last_heartbeat_ts"]],
        [&json!("Down"), &json!("1970-01-01T00:00:00Z")]
    );
    scene.pass(SECOND);
    assert_eq!(scene.store(1001).state, "Up");
    scene.pass(60 * SECOND);

    scene.ask_pd("POST /leader/transfer/db-pd-1");
    scene.pass(Settings::default().election);

    assert_eq!(scene.store(1001).state, "Disconnected");
    scene.pass(SECOND);
    assert_eq!(scene.store(1001).state, "Up");
}

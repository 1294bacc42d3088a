//! Each kind of unsafe act is recorded, and its safe counterpart is not.

use super::*;

#[test]
fn stopping_a_second_pd_of_three_loses_the_quorum() {
    let mut scene = Scene::new(3, 3);

    scene.stop("db-pd-1");
    assert!(scene.record().is_empty());
    scene.stop("db-pd-2");

    assert_eq!(scene.record(), ["the quorum was lost when db-pd-2 stopped"]);
}

#[test]
fn the_pd_leader_may_stop_only_once_its_transfer_is_over() {
    for (wait, expected) in
        [(Duration::ZERO, &["db-pd-0 stopped while it was the leader"][..]), (SECOND, &[])]
    {
        let mut scene = Scene::new(3, 3);

        scene.ask_pd("POST /leader/transfer/db-pd-1");
        scene.pass(wait);
        scene.stop("db-pd-0");

        assert_eq!(scene.record(), expected);
    }
}

#[test]
fn removing_the_pd_leader_counts_as_stopping_it() {
    let mut scene = Scene::new(3, 3);

    scene.ask_pd("DELETE /members/name/db-pd-0");

    assert_eq!(scene.record(), ["db-pd-0 stopped while it was the leader"]);
}

#[test]
fn a_store_may_stop_only_once_its_leaders_have_left() {
    for (wait, expected) in [(SECOND / 10, &["db-tikv-0 stopped while it led 15 regions"][..]), (SECOND, &[])]
    {
        let mut scene = Scene::new(3, 3);

        scene.evict(1001);
        scene.pass(wait);
        scene.stop("db-tikv-0");

        assert_eq!(scene.record(), expected);
    }
}

#[test]
fn a_store_counts_as_down_until_its_first_heartbeat() {
    let mut scene = Scene::new(3, 3);
    scene.evict(1001);
    scene.evict(1004);
    scene.pass(5 * SECOND);

    scene.stop("db-tikv-0");
    scene.try_start(&launch("db-tikv-0")).unwrap();
    scene.stop("db-tikv-1");

    assert_eq!(scene.record(), ["regions lost their majority when db-tikv-1 stopped"]);
}

#[test]
fn a_disk_may_go_only_after_its_store_is_buried_or_its_member_removed() {
    let mut scene = Scene::new(3, 5);
    scene.ask_pd("DELETE /members/name/db-pd-2");
    scene.ask_pd("DELETE /store/1013");
    scene.pass(5 * SECOND);
    scene.ask_pd("DELETE /store/1010");

    for disk in ["db-pd-2", "db-tikv-4", "db-pd-1", "db-tikv-3"] {
        scene.cluster.delete_disk(disk, scene.now);
    }

    let lost = ["db-pd-1", "db-tikv-3"]
        .map(|host| format!("the data of {host} was deleted while the cluster still counted on it"));
    assert_eq!(scene.record(), lost);
}

#[test]
fn coming_back_on_an_empty_disk_shows_that_the_data_was_deleted() {
    let mut scene = Scene::new(3, 3);
    scene.cluster.crash("db-tikv-1", scene.now);

    let verdict = scene.try_start(&Launch { disk: "empty".into(), ..launch("db-tikv-1") });

    assert!(matches!(verdict, Err(Refusal::Fatal(cause)) if cause.starts_with("duplicated store address")));
    assert_eq!(scene.record(), ["the data of db-tikv-1 was deleted while the cluster still counted on it"]);
}

#[test]
fn an_empty_pd_that_does_not_join_founds_a_second_cluster() {
    for bootstrap in [Bootstrap::Found, Bootstrap::None] {
        let mut scene = Scene::new(3, 3);

        scene.try_start(&Launch { bootstrap, ..launch("db-pd-3") }).unwrap_err();

        assert_eq!(scene.record(), ["db-pd-3 founded a second cluster"]);
    }
}

#[test]
fn a_capture_may_stop_only_once_it_is_drained() {
    for (wait, expected) in
        [(Duration::ZERO, &["db-ticdc-1 stopped while it held 3 tables"][..]), (SECOND, &[])]
    {
        let mut scene = Scene::new(1, 1);
        scene.start("db-ticdc-0");
        scene.start("db-ticdc-1");
        let (_, status) = scene.ask("db-ticdc-1", "GET /status");

        scene.ask("db-ticdc-1", &format!(r#"PUT /api/v1/captures/drain {{"capture_id":{}}}"#, status["id"]));
        scene.pass(wait);
        scene.stop("db-ticdc-1");

        assert_eq!(scene.record(), expected);
    }
}

#[test]
fn what_has_no_other_to_take_over_may_stop() {
    let mut scene = Scene::new(1, 1);
    scene.start("db-ticdc-0");

    for pod in ["db-ticdc-0", "db-tikv-0", "db-pd-0"] {
        scene.stop(pod);
    }

    assert!(scene.record().is_empty());
}

#[test]
fn an_excuse_covers_one_fault_and_nothing_else() {
    let mut scene = Scene::new(3, 3);
    for pod in ["db-pd-0", "db-tikv-0"] {
        scene.cluster.excuse(pod, scene.now);
        scene.stop(pod);
    }
    scene.pass(SECOND);
    scene.start("db-tikv-0");
    assert!(scene.record().is_empty());

    scene.stop("db-tikv-0");
    scene.stop("db-pd-1");

    assert_eq!(
        scene.record(),
        ["db-tikv-0 stopped while it led 20 regions", "the quorum was lost when db-pd-1 stopped"]
    );
}

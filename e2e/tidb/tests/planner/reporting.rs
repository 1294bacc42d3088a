use std::time::Duration;

use crate::world::{CLUSTER, World};

#[test]
fn a_new_cluster_starts_in_order_and_reports_its_members() {
    let mut world = World::new("{pd: {replicas: 1}, tikv: {replicas: 1}, tidb: {replicas: 1}}");
    world.step(Duration::from_secs(1));
    assert_eq!(world.objects.names("StatefulSet"), ["db-pd"]);
    assert_eq!(world.wait(), "WaitingToStart: TiKV waits for a healthy majority of PD");

    world.settle();
    let status = serde_json::to_string_pretty(world.status()).unwrap();
    let lines = status.lines().filter(|line| !line.contains("Time") && !line.contains("Revision"));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_settled_cluster_is_silent_while_pd_balances_and_is_polled_once_a_period() {
    let mut world = World::usual();
    world.servers.leaders_each = 100;
    world.pass_minutes(1);
    world.log.clear();
    world.servers.leaders_each = 95;
    world.pass_minutes(600);
    assert_eq!(world.log, [""; 0]);

    world.now = world.plan().recheck.unwrap();
    assert_eq!(world.plan().recheck, Some(world.now + Duration::from_secs(30)));
}

#[test]
fn an_invalid_spec_shows_in_ready_and_nothing_else_is_written() {
    let mut world = World::usual();
    world.edit("{version: v8.5.0, tidb: {replicas: 5}, tikv: {config: '[unclosed'}}");
    world.pass_minutes(10);

    assert_eq!(world.readiness(), "FailedValidation");
    assert!(world.status()["conditions"][0]["message"].as_str().unwrap().contains("spec.tikv.config"));
    let writes = ["create ", "patch ", "delete ", "ask "].into_iter().flat_map(|verb| world.logged(verb));
    assert_eq!(writes.filter(|write| !write.starts_with("TidbCluster ns/db: status.")).count(), 0);
}

#[test]
fn a_paused_cluster_is_reported_on_and_left_alone() {
    let mut world = World::usual();
    world.edit("{paused: true, version: v8.5.0, tidb: {replicas: 5}}");
    world.kill("node-1");
    world.pass_minutes(60);

    assert_eq!(world.status()["pd"]["members"]["db-pd-1"]["health"], false);
    assert!(!world.has_logged("StatefulSet ns/") && !world.has_logged("delete "));
}

#[test]
fn later_components_are_reported_on_while_an_earlier_one_waits() {
    let mut world = World::usual();
    world.edit(&format!("{{pd: {{version: {}}}}}", crate::world::BROKEN));
    world.pass_minutes(1);
    world.servers.crash("db-tidb-1");
    world.step(Duration::from_secs(1));

    assert_eq!(world.status()["tidb"]["members"]["db-tidb-1"]["health"], false);
}

#[test]
fn pods_claims_and_volumes_carry_the_ids_of_their_servers() {
    let world = World::running("{pd: {replicas: 1}, tikv: {replicas: 1}}");
    let claim = world.objects.get(("PersistentVolumeClaim", "tikv-db-tikv-0"));
    let volume = world.objects.get(("PersistentVolume", claim["spec"]["volumeName"].as_str().unwrap()));

    for object in [world.objects.get(("Pod", "db-tikv-0")), claim, volume] {
        let labels = &object["metadata"]["labels"];
        assert_eq!(
            [&labels["tidb.pingcap.com/cluster-id"], &labels["tidb.pingcap.com/store-id"]],
            ["7", "2"]
        );
    }
    assert_eq!(volume["metadata"]["annotations"]["tidb.pingcap.com/pod-name"], "db-tikv-0");
}

#[test]
fn servers_learn_their_zone_once_for_each_start() {
    let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 1}, tidb: {replicas: 1}}");
    world.servers.locations = vec!["zone".into(), "rack".into(), "host".into()];
    world.settle();
    world.objects.terminate(("Pod", "db-tidb-0"), world.now);
    world.settle();

    assert_eq!(world.logged("ask pd to "), [r#"label store 2 {"host": "node-0", "zone": "zone-0"}"#]);
    assert_eq!(world.logged("ask http://db-tidb-0").len(), 2);
}

#[test]
fn the_password_is_stored_before_it_is_set_and_never_shown() {
    let mut world = World::new("{tidb: {replicas: 1, initializer: {createPassword: true}}}");
    world.settle();

    let place = |text| world.log.iter().position(|line| line.contains(text)).unwrap();
    assert!(place("create Secret ns/db-init") < place("set root's password"));
    assert_eq!(world.status()["tidb"]["passwordInitialized"], true);
    assert!(!world.has_logged("0123456789abcdef"));
}

#[test]
fn a_cluster_that_is_being_deleted_gets_no_children_back() {
    let mut world = World::usual();
    world.objects.terminate(CLUSTER, world.now);
    world.objects.remove(("StatefulSet", "db-tidb"));

    assert!(world.plan().steps.is_empty());
}

#[test]
fn a_cluster_on_advanced_stateful_sets_is_refused() {
    let mut world = World::usual();
    world.objects.remove(("StatefulSet", "db-tikv"));
    let owner =
        "{apiVersion: apps.pingcap.com/v1, kind: StatefulSet, name: db-tikv, uid: u, controller: true}";
    world.patch(("Pod", "db-tikv-0"), &format!("{{metadata: {{ownerReferences: [{owner}]}}}}"));
    world.pass_minutes(1);

    assert!(world.wait().contains("Advanced StatefulSet") && !world.has_logged("create "));
}

#[test]
fn a_spec_under_which_live_stores_would_look_removed_is_refused() {
    let mut world = World::running("{enablePVReclaim: true, pd: {replicas: 1}, tikv: {replicas: 4}}");
    world
        .servers
        .stores
        .values_mut()
        .for_each(|store| store.address = store.address.replace(".svc", ".svc.old.example"));
    world.edit("{tikv: {replicas: 3}}");
    world.cordon("node-1");
    world.pass_minutes(30);

    assert!(
        world.wait().starts_with("FailedValidation: spec.clusterDomain: PD knows db-tikv-0 as"),
        "{}",
        world.wait()
    );
    assert!(world.released().is_empty() && !world.has_logged("StatefulSet ns/"));
}

#[test]
fn a_value_of_the_wrong_type_shows_in_ready_with_its_field() {
    for (edit, field) in [
        (
            "{tidb: {env: [{name: A, value: 5}]}}",
            "spec.tidb.env[0].value: invalid type: integer `5`, expected a string",
        ),
        ("{tolerations: [{key: [a]}]}", "spec.tolerations[0].key: invalid type: sequence, expected a string"),
    ] {
        let mut world = World::running("{tidb: {replicas: 2}}");
        world.edit(edit);
        world.pass_minutes(1);

        assert_eq!(
            (world.readiness(), &world.status()["conditions"][0]["message"]),
            ("FailedValidation", &field.into())
        );
        assert!(!world.has_logged("StatefulSet ns/") && !world.has_logged("delete "));
    }
}

#[test]
fn a_glance_is_enough_until_an_object_or_a_server_changes_and_every_tenth_poll_is_whole() {
    let (mut world, resting) = (World::usual(), windlass_tidb_members::rest::Resting::default());
    world.pass_minutes(1);
    let period = world.settings.poll_period;
    let glances = |world: &World| {
        let observed = world.observe();
        (0..10)
            .filter(|poll| resting.needs_only_a_glance(&observed, period, world.now + period * *poll))
            .count()
    };
    let rests = |world: &World| {
        windlass_tidb_members::plan::keep_resting(&world.observe(), &world.settings, world.now).is_some()
    };
    assert_eq!(glances(&world), 0);

    resting.note(&world.observe(), &world.plan());
    assert_eq!((glances(&world), rests(&world)), (9, true));

    world.servers.crash("db-pd-2");
    assert!(!rests(&world));
    world.objects.remove(("Service", "db-pd"));
    assert_eq!(glances(&world), 0);
    resting.note(&world.observe(), &world.plan());
    assert_eq!(glances(&world), 0);
}

#[test]
fn a_domain_under_which_pd_cannot_be_reached_is_refused() {
    let mut world = World::running("{pd: {replicas: 1}}");
    let stored = "{db-pd-0: {clientURL: 'http://db-pd-0.db-pd-peer.ns.svc.old.example:2379'}}";
    world.patch(
        CLUSTER,
        &format!("{{spec: {{clusterDomain: new.example}}, status: {{pd: {{members: {stored}}}}}}}"),
    );
    world.servers.crash("db-pd-0");
    world.pass_minutes(1);

    assert!(world.wait().starts_with("FailedValidation: spec.clusterDomain"), "{}", world.wait());
}

#[test]
fn a_store_id_on_a_claim_counts_only_in_the_cluster_that_gave_it() {
    for (cluster_id, readiness) in [("6", "Ready"), ("7", "FailedValidation")] {
        let mut world = World::running("{pd: {replicas: 1}, tikv: {replicas: 1}}");
        let mut peer = world.servers.store_of("db-tikv-0").clone();
        (peer.id, peer.address) = (50, "other-tikv-0.other-tikv-peer.ns.svc:20160".into());
        world.servers.stores.insert(peer.id, peer);
        let labels =
            format!("{{tidb.pingcap.com/cluster-id: '{cluster_id}', tidb.pingcap.com/store-id: '50'}}");
        world.patch(
            ("PersistentVolumeClaim", "tikv-db-tikv-0"),
            &format!("{{metadata: {{labels: {labels}}}}}"),
        );
        world.step(Duration::from_secs(1));

        assert_eq!(world.readiness(), readiness, "{}", world.wait());
    }
}

#[test]
fn a_pod_management_policy_that_a_set_was_not_made_with_is_reported_as_without_effect() {
    let mut world = World::running(
        "{pd: {replicas: 1}, tikv: {replicas: 1}, tidb: {replicas: 1, podManagementPolicy: OrderedReady}}",
    );
    for (edit, fields) in [
        ("{}", None),
        ("{tikv: {podManagementPolicy: OrderedReady}}", Some("spec.tikv.podManagementPolicy")),
        (
            "{podManagementPolicy: OrderedReady, tikv: {podManagementPolicy: null}}",
            Some("spec.podManagementPolicy"),
        ),
        (
            "{podManagementPolicy: null, tidb: {podManagementPolicy: null}}",
            Some("spec.tidb.podManagementPolicy"),
        ),
        ("{tidb: {podManagementPolicy: OrderedReady}}", None),
    ] {
        world.edit(edit);
        world.settle();

        let message = world.status()["conditions"][0]["message"].as_str().unwrap();
        assert_eq!(message.split_once(". Without effect: ").map(|(_, fields)| fields), fields, "{edit}");
    }
    assert!(!world.has_logged("StatefulSet ns/"));
}

//! Installations that upstream's operator made, and the fields that it ignored.

use std::sync::LazyLock;

use serde_json::json;

use crate::world::{World, archive::Archive, days, items, yaml};

const IGNORED: &str = "
privateRegistry: {registry: registry.example/mirror/}
hostCluster: {networking: {dnsDomain: corp.example}}
components:
  etcd: {local: {peerCertSANs: [peer.example], volumeData: {emptyDir: {medium: Memory}}}}
  karmadaAPIServer: {featureGates: {A: true}}
  karmadaAggregatedAPIServer: {featureGates: {B: true}, certSANs: [aggregated.example]}
  kubeControllerManager: {featureGates: {C: true}, controllers: [namespace]}
  karmadaControllerManager: {featureGates: {D: true}, controllers: ['*', -hpa]}
  karmadaScheduler: {featureGates: {E: true}, imageRepository: own/scheduler}
";

fn left() -> World {
    static LEFT: LazyLock<World> = LazyLock::new(|| World::left_by_upstream("{}"));
    LEFT.clone()
}

/// For each of [`IGNORED`], whether it is in effect.
fn effects(world: &World) -> Vec<bool> {
    let has = |workload, flag, value| world.flag(workload, flag) == Some(value);
    vec![
        world.container("webhook")["image"] == "registry.example/mirror/karmada-webhook:v1.18.2",
        world.container("etcd")["image"] == "registry.example/mirror/etcd:3.6.6-0",
        world.admin().server == "https://fleet-karmada-apiserver.team.svc.corp.example:5443",
        has("apiserver", "etcd-servers", "https://fleet-karmada-etcd-client.team.svc.corp.example:2379"),
        world.is_certified("apiserver", "*.team.svc.corp.example"),
        world.is_certified("etcd-server", "fleet-karmada-etcd-client.team.svc.corp.example"),
        world.is_certified("etcd-server", "peer.example"),
        world.is_certified("karmada", "aggregated.example"),
        items(&world.pod("etcd")["volumes"]).any(|volume| volume["emptyDir"]["medium"] == "Memory"),
        has("apiserver", "feature-gates", "A=true"),
        has("aggregated-apiserver", "feature-gates", "B=true"),
        has("kube-controller-manager", "feature-gates", "C=true"),
        has("controller-manager", "feature-gates", "D=true"),
        has("scheduler", "feature-gates", "E=true"),
        has("kube-controller-manager", "controllers", "namespace"),
        has("controller-manager", "controllers", "*,-hpa"),
    ]
}

#[test]
fn the_ignored_fields_work_on_a_new_installation() {
    let world = World::installed(IGNORED);

    assert_eq!(effects(&world), [true; 16]);
    assert_eq!(world.container("scheduler")["image"], "own/scheduler:v1.18.2");
    world.assert_all_applied();
}

#[test]
fn on_an_adopted_one_they_are_reported_until_the_user_opts_in() {
    let mut world = World::left_by_upstream(IGNORED);

    world.settle().assert_ready();
    assert_eq!(effects(&world), [false; 16]);
    assert!(world.take_restarts().is_empty());
    world.assert_left_out("windlass.dev/apply-all-fields=true");
    insta::assert_snapshot!(world.message("SpecApplied").replace(", ", "\n"));

    world
        .annotate("apply-all-fields", "true")
        .annotate("allow-etcd-data-loss", "true")
        .settle()
        .assert_ready();
    assert_eq!(effects(&world), [true; 16]);
    assert!(world.container("apiserver")["startupProbe"].is_null(), "it keeps upstream's template");
    assert_eq!(world.condition("Adopted"), "True/TakenOver");
    world.assert_all_applied();
}

#[test]
fn a_takeover_stays_ready_and_only_adds_records() {
    let (mut world, before) = (left(), left());

    while world.pass() || world.roll_out() {
        assert_eq!(world.condition("Ready"), "True/Completed");
    }

    world.assert_all_applied();
    assert_eq!(world.condition("Adopted"), "True/TakenOver");
    for (id, old) in before.local.objects.iter().chain(&before.api.objects) {
        let new = if world.local.has(id) { &world.local } else { &world.api }.get(id);
        assert_eq!([&new["spec"], &new["data"]], [&old["spec"], &old["data"]], "{id}");
    }
}

#[test]
fn the_order_of_flags_and_volumes_is_no_difference() {
    let mut world = left();
    world.tamper_with("Deployment/apiserver", |it| {
        let pod = &mut it["spec"]["template"]["spec"];
        pod["containers"][0]["command"].as_array_mut().unwrap()[1..].reverse();
        pod["volumes"].as_array_mut().unwrap().reverse();
    });
    world.forget_history();

    assert!(world.annotate("apply-all-fields", "true").waves().is_empty());
    world.assert_all_applied();
}

fn with_edited_scheduler() -> World {
    let mut world = left();
    world.tamper("Deployment/scheduler", "spec: {replicas: 4, template: {spec: {hostNetwork: true}}}");
    world.forget_history();
    assert!(world.waves().is_empty());
    world
}

#[test]
fn an_inherited_difference_is_reported_and_outlives_a_renewal() {
    let mut world = with_edited_scheduler();

    world.run_for(days(400)).assert_ready();

    assert!(world.take_restarts().contains(&"scheduler".into()));
    assert_eq!(world.pod("scheduler")["hostNetwork"], true);
    assert_eq!(world.workload("scheduler")["spec"]["replicas"], 4);
    world.assert_left_out("Deployment team/fleet-karmada-scheduler differed from the spec at the takeover");
}

#[test]
fn an_inherited_difference_ends_with_opting_in_or_the_next_change_to_either_side() {
    let changes: [fn(&mut World) -> &mut World; 3] = [
        |world| world.annotate("apply-all-fields", "true"),
        |world| world.set("karmadaScheduler: {extraArgs: {v: '4'}}"),
        |world| world.tamper("Deployment/scheduler", "spec: {template: {spec: {hostPID: true}}}"),
    ];
    let inherited = with_edited_scheduler();
    for change in changes {
        let mut world = inherited.clone();

        change(&mut world).settle().assert_all_applied();

        assert!(world.pod("scheduler")["hostNetwork"].is_null());
    }
}

#[test]
fn an_inherited_service_is_kept_until_the_user_opts_in() {
    let mut world = left();
    world.tamper("Service/apiserver", "spec: {type: NodePort}");

    world.settle().assert_left_out("Service team/fleet-karmada-apiserver differed");
    assert_eq!(world.child("Service/apiserver")["spec"]["type"], "NodePort");

    world.annotate("apply-all-fields", "true").settle().assert_ready();
    assert_eq!(world.child("Service/apiserver")["spec"]["type"], "ClusterIP");
}

#[test]
fn a_component_that_upstream_left_running_stays_until_the_user_opts_in() {
    let mut world = World::left_by_upstream("components: {karmadaSearch: {}}");

    world
        .set("karmadaSearch: null")
        .settle()
        .assert_left_out("fleet-karmada-search was no longer in the spec");
    assert!(world.workload("search").is_object());

    world.annotate("apply-all-fields", "true").settle().assert_ready();
    assert!(world.workload("search").is_null());
}

#[test]
fn new_names_and_lifetimes_are_reported_until_the_next_renewal() {
    let mut world = left();
    world.set("karmadaAPIServer: {certSANs: [api.example]}, etcd: {local: {serverCertSANs: [etcd.example]}}");

    assert!(world.edit("customCertificate: {leafCertValidityDays: 90}").waves().is_empty());
    ["api.example", "etcd.example", "leafCertValidityDays"]
        .into_iter()
        .for_each(|text| world.assert_left_out(text));

    world.run_for(days(335)).assert_all_applied();
    assert!(
        world.is_certified("apiserver", "api.example") && world.is_certified("etcd-server", "etcd.example")
    );
    assert_eq!(world.certificate("apiserver").not_after(), world.now + days(90));
}

#[test]
fn a_renewal_keeps_the_names_that_upstream_had_certified() {
    let mut world = World::left_by_upstream("components: {karmadaAPIServer: {certSANs: [old.example]}}");

    world.set("karmadaAPIServer: {certSANs: null}").settle().run_for(days(400));

    assert!(world.certificate("apiserver").not_after() > world.now);
    assert!(world.is_certified("apiserver", "old.example"));
}

#[test]
fn an_install_that_upstream_left_halfway_is_finished_under_its_pki() {
    let mut world = left();
    let roots = world.roots();
    world.edit_resource(&json!({"status": null})).remove("Deployment/webhook").remove("Secret/admin-config");

    assert!(world.waves().is_empty());

    world.assert_ready();
    assert_eq!(world.roots(), roots);
    assert_eq!(world.condition("Adopted"), "True/TakenOver");
}

#[test]
fn a_layout_with_other_selectors_is_neither_taken_over_nor_robbed_of_its_pki() {
    let mut world = left();
    for child in world.local.objects.values_mut().filter(|it| it["spec"]["selector"].is_object()) {
        let selector =
            if child["kind"] == "Service" { "karmada-app: a" } else { "matchLabels: {karmada-app: a}" };
        child["spec"]["selector"] = yaml(selector);
        child["metadata"]["labels"] =
            yaml("{karmada-app: a, app.kubernetes.io/managed-by: karmada-operator}");
    }

    world.settle();
    assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Failed", "NameTaken"]);

    world.delete_resource().settle();
    assert_eq!(world.log, ["patch Karmada/fleet"]);
}

#[test]
fn upstreams_crds_stay_until_an_upgrade_an_opt_in_or_a_url() {
    let mut inherited = left();
    inherited.tarball = Archive::release("older").downloaded();
    assert_eq!(inherited.settle().condition("CRDsCurrent"), "True/Inherited");
    assert_eq!(inherited.api.objects, left().api.objects);

    let changes: [fn(&mut World) -> &mut World; 3] = [
        |world| world.set("karmadaWebhook: {imageTag: v1.18.3}"),
        |world| world.annotate("apply-all-fields", "true"),
        |world| world.edit("crdTarball: {httpSource: {url: 'http://127.0.0.1'}}"),
    ];
    for change in changes {
        assert_eq!(change(&mut inherited.clone()).settle().condition("CRDsCurrent"), "True/Applied");
    }
}

#[test]
fn a_server_without_a_probe_is_given_time_to_listen_when_it_restarts() {
    let mut world = left();

    world.settle().run_for(days(340));

    assert_eq!(world.workload("aggregated-apiserver")["spec"]["minReadySeconds"], 10);
    assert!(world.workload("apiserver")["spec"]["minReadySeconds"].is_null());
}

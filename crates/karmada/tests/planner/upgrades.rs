//! New images roll out in order, after their CRDs, and within the supported skew.

use serde_json::json;
use windlass_karmada::{
    spec::{Instance, Origin},
    tarball::{Source, Tarball},
};
use windlass_runtime::Object;

use crate::world::{
    World,
    archive::{Archive, BINDINGS, WORKS},
    days, items, settings,
};

const KUBERNETES: &str = "karmadaAPIServer: {imageTag: v1.36.0}, kubeControllerManager: {imageTag: v1.36.0}";

fn release(world: &mut World, tag: &str) {
    for component in ["AggregatedAPIServer", "Webhook", "ControllerManager", "Scheduler", "MetricsAdapter"] {
        world.set(&format!("karmada{component}: {{imageTag: {tag}}}"));
    }
    world.tarball = Archive::release(tag).downloaded();
}

fn crd_version(world: &World) -> &str {
    world.api.get(&format!("CustomResourceDefinition/{WORKS}"))["spec"]["versions"][0]["name"]
        .as_str()
        .unwrap()
}

fn versions(world: &World) -> [&str; 2] {
    ["kubernetesVersion", "karmadaVersion"].map(|field| world.resource()["status"][field].as_str().unwrap())
}

#[test]
fn each_step_starts_when_the_one_before_has_rolled_out() {
    let mut world = World::running();
    release(&mut world, "v1.19.0");
    world.set(KUBERNETES).set("etcd: {local: {imageTag: 3.6.7-0}}").annotate("allow-etcd-data-loss", "true");

    loop {
        world.reconcile();
        world.log.push(format!("== Ready {}, at {:?}", world.condition("Ready"), versions(&world)));
        if !world.roll_out() {
            break;
        }
    }

    assert_eq!(crd_version(&world), "v1.19.0");
    insta::assert_snapshot!(world.log.join("\n"));
}

#[test]
fn a_bad_image_stops_at_its_own_step_and_reverting_it_rolls_back() {
    let mut world = World::running();
    world.stuck.insert("apiserver");
    release(&mut world, "v1.19.0");

    assert_eq!(world.set(KUBERNETES).waves(), ["apiserver"]);
    assert_eq!([&*world.condition("APIServerReady"), world.waits_for()], ["True/RollingOut", "RollingOut"]);
    assert_eq!((crd_version(&world), versions(&world)), ("v1", ["v1.35.2", "v1.18.2"]));

    release(&mut world, "v1.18.2");
    world.tarball = World::running().tarball;
    assert_eq!(world.set(&KUBERNETES.replace("v1.36.0", "v1.35.2")).waves(), ["apiserver"]);
    world.assert_ready();
}

#[test]
fn a_stuck_etcd_holds_back_the_crds_too() {
    let mut world = World::running();
    world.stuck.insert("etcd");
    release(&mut world, "v1.19.0");

    world.set("etcd: {local: {imageTag: 3.6.7-0}}").annotate("allow-etcd-data-loss", "true");

    assert_eq!(world.waves(), ["etcd"]);
    assert_eq!(crd_version(&world), "v1");
}

#[test]
fn a_stuck_upgrade_does_not_keep_certificates_from_being_renewed() {
    let mut world = World::running();
    world.stuck.insert("apiserver");
    world.set(KUBERNETES).settle().forget_history();

    assert_eq!(world.run_for(days(340)).take_restarts().len(), 7);

    assert_eq!(world.tag("kube-controller-manager"), "v1.35.2");
}

#[test]
fn a_component_that_is_down_gets_its_cure_out_of_turn() {
    let mut world = World::running();
    world.down.extend(["webhook", "scheduler"]);
    world.settle();

    assert_eq!(world.set("karmadaScheduler: {extraArgs: {v: '4'}}").waves(), ["scheduler"]);
}

#[test]
fn an_unsupported_step_changes_no_image_and_no_crd_unless_it_is_allowed() {
    for (components, cause) in [
        ("karmadaAPIServer: {imageTag: v1.37.0}", "kube-apiserver cannot go from 1.35 to 1.37"),
        ("karmadaScheduler: {imageTag: v1.16.0}", "karmada-scheduler cannot go from 1.18 to 1.16"),
        ("etcd: {local: {imageTag: 3.5.21-0}}", "etcd cannot go from 3.6 to 3.5"),
        ("kubeControllerManager: {imageTag: v1.36.0}", "cannot be newer than kube-apiserver 1.35"),
        ("karmadaAPIServer: {imageTag: v1.34.0}", "cannot be newer than kube-apiserver 1.34"),
    ] {
        let mut world = World::running();
        release(&mut world, "v1.19.0");

        world.annotate("allow-etcd-data-loss", "true").set(components).settle().assert_left_out(cause);
        assert_eq!((world.waits_for(), &world.log[..]), ("VersionSkew", &[][..]));

        world.annotate("allow-version-skew", "true").settle().assert_ready();
        assert_eq!([world.tag("webhook"), crd_version(&world)], ["v1.19.0"; 2]);
    }
}

#[test]
fn a_minor_version_cannot_be_skipped_by_way_of_one_that_never_ran() {
    let mut world = World::running();
    world.stuck.insert("apiserver");
    world.set("karmadaAPIServer: {imageTag: v1.36.0}").settle();

    world.set("karmadaAPIServer: {imageTag: v1.37.0}").settle();

    assert_eq!([world.waits_for(), world.tag("apiserver")], ["VersionSkew", "v1.36.0"]);
}

#[test]
fn a_tag_that_is_no_version_is_not_judged() {
    assert_eq!(World::running().set("karmadaAPIServer: {imageTag: nightly}").waves(), ["apiserver"]);
}

#[test]
fn without_its_tarball_it_stays_ready_and_keeps_its_karmada_images() {
    let mut world = World::running();
    world.tarball = Tarball::Pending;
    world.settle().assert_ready();
    world.tarball = Tarball::Failed("the server answered 404".into());
    world.settle().assert_ready();
    assert_eq!(world.condition("CRDsCurrent"), "False/TarballUnavailable");

    release(&mut world, "v1.19.0");
    let tarball = std::mem::replace(&mut world.tarball, Tarball::Failed("the server answered 404".into()));
    assert!(world.waves().is_empty());
    assert_eq!(world.waits_for(), "TarballUnavailable");

    world.tarball = tarball;
    world.settle().assert_ready();
    assert_eq!(versions(&world)[1], "v1.19.0");
}

#[test]
fn karmadas_images_wait_for_a_crd_that_is_refused() {
    let mut world = World::running();
    world.api.forbidden.insert(format!("CustomResourceDefinition/{WORKS}"));
    release(&mut world, "v1.19.0");

    assert!(world.waves().is_empty());
    assert_eq!([&*world.condition("CRDsCurrent"), world.waits_for()], ["False/Pending", "WriteFailed"]);
}

#[test]
fn conversion_and_admission_go_to_this_instances_webhook() {
    let world = World::running();
    let crd = world.api.get(&format!("CustomResourceDefinition/{BINDINGS}"));
    let hook = &world.api.get("MutatingWebhookConfiguration/mutating-config")["webhooks"][0];

    for (client, path) in
        [(&crd["spec"]["conversion"]["webhook"], "convert"), (hook, "mutate-propagationpolicy")]
    {
        let url = format!("https://fleet-karmada-webhook.team.svc:443/{path}");
        assert_eq!(
            client["clientConfig"],
            json!({"url": url, "caBundle": world.child("Secret/cert")["data"]["ca.crt"]})
        );
    }
}

#[test]
fn a_hook_is_registered_only_once_the_running_webhook_serves_it() {
    let mut world = World::installed("components: {karmadaWebhook: {imageTag: v1.13.0}}");
    let hooks = |world: &World| {
        items(&world.api.get("ValidatingWebhookConfiguration/validating-config")["webhooks"]).count()
    };

    world.stuck.insert("webhook");
    assert_eq!(hooks(world.set("karmadaWebhook: {imageTag: v1.14.0}").settle()), 12);

    world.stuck.clear();
    assert_eq!(hooks(world.settle()), 13);
}

#[test]
fn the_tarball_is_that_of_the_controller_managers_release_unless_a_url_is_given() {
    for (spec, url) in [
        ("{}", "releases/v1.18.2/crds.tar.gz"),
        ("crdTarball: {}", "releases/v1.18.2/crds.tar.gz"),
        ("components: {karmadaControllerManager: {imageTag: v1.17.1}}", "releases/v1.17.1/crds.tar.gz"),
        ("components: {karmadaControllerManager: {imageTag: latest}}", "releases/v1.18.2/crds.tar.gz"),
        (
            "crdTarball: {httpSource: {url: ' http://me:hunter2@127.0.0.1/own.tgz?signature=hunter2 '}}",
            "own.tgz",
        ),
    ] {
        let instance =
            Instance::new(&Object::from_json(World::new(spec).resource()).unwrap(), Origin::Windlass);

        assert_eq!(Source::of(&instance, &settings()).to_string(), format!("http://127.0.0.1/{url}"));
    }
}

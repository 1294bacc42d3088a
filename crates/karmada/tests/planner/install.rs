//! From an empty spec to `Ready`.

use serde_json::json;
use windlass_karmada::tarball::Tarball;

use crate::world::{World, archive::Archive, items, yaml};

#[test]
fn each_part_is_made_once_what_it_needs_is_ready() {
    let mut world = World::new("components: {karmadaDescheduler: {}, karmadaSearch: {}}");

    loop {
        world.reconcile();
        let wait = world.last_plan.waiting.as_ref().map(ToString::to_string).unwrap_or_default();
        world.log.push(format!("== Ready {} {wait}", world.condition("Ready")).trim().into());
        if !world.roll_out() {
            break;
        }
    }

    world.assert_ready();
    insta::assert_snapshot!(world.log.join("\n"));
}

#[test]
fn the_defaults_and_the_finalizer_are_stored_before_anything_is_made() {
    let mut world = World::new("null");
    world.local.edit(&world.resource_id(), |it| _ = it.as_object_mut().unwrap().remove("spec"));

    world.pass();

    let resource = world.resource();
    assert_eq!(world.log, ["patch Karmada/fleet"]);
    assert_eq!(resource["metadata"]["finalizers"], json!(["operator.karmada.io/finalizer"]));
    assert_eq!(
        resource["metadata"]["labels"],
        yaml("operator.karmada.io/disable-cascading-deletion: 'false'")
    );
    insta::assert_snapshot!(serde_saphyr::to_string(&resource["spec"]).unwrap());
}

#[test]
fn defaults_replace_nothing_that_the_user_set() {
    let mut world = World::new("components: {karmadaScheduler: {imageTag: mine, replicas: 0, future: kept}}");
    let metadata =
        yaml("{finalizers: [theirs], labels: {operator.karmada.io/disable-cascading-deletion: 'true'}}");

    world.edit_resource(&json!({"metadata": metadata})).pass();

    let (stored, scheduler) =
        (&world.resource()["metadata"], &world.resource()["spec"]["components"]["karmadaScheduler"]);
    assert_eq!(
        json!([scheduler["imageTag"], scheduler["replicas"], scheduler["future"]]),
        json!(["mine", 0, "kept"])
    );
    assert_eq!(stored["finalizers"], json!(["theirs", "operator.karmada.io/finalizer"]));
    assert_eq!(stored["labels"], metadata["labels"]);
}

#[test]
fn the_status_names_the_kubeconfig_the_service_and_the_versions() {
    let world = World::running();

    let mut status = world.resource()["status"].clone();
    let line = |name: &str| format!("{name} {}: {}", world.condition(name), world.message(name));
    status["conditions"] =
        items(&status["conditions"]).map(|it| line(it["type"].as_str().unwrap())).collect();

    assert_eq!(status["observedGeneration"], world.resource()["metadata"]["generation"]);
    insta::assert_snapshot!(format!("{status:#}"));
}

#[test]
fn an_install_that_stopped_at_a_slow_etcd_resumes() {
    let mut world = World::new("{}");
    world.down.insert("etcd");

    world.settle();
    assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Progressing", "ComponentNotReady"]);
    assert!(world.message("Ready").contains("fleet-karmada-etcd"));
    assert!(world.all("Deployment").is_empty());

    let roots = world.roots();
    world.down.clear();
    world.settle().assert_ready();
    assert_eq!(world.roots(), roots);
}

#[test]
fn a_bad_tarball_is_named_at_once_and_holds_back_what_needs_the_crds() {
    let mut world = World::new("{}");
    world.tarball = Tarball::Failed("cannot use http://127.0.0.1/typo".into());

    world.reconcile();
    assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Failed", "TarballUnavailable"]);
    assert_eq!(world.message("Ready"), "cannot use http://127.0.0.1/typo");

    world.settle();
    assert_eq!(world.all("Deployment"), ["aggregated-apiserver", "apiserver", "kube-controller-manager"]);

    world.tarball = Archive::release("v1").downloaded();
    world.settle().assert_ready();
}

#[test]
fn a_refused_write_is_reported_and_holds_up_no_other() {
    let mut world = World::new("{}");
    world.local.forbidden.insert(world.id("Deployment/scheduler"));

    world.settle();
    assert_eq!([&*world.condition("Ready"), world.waits_for()], ["False/Failed", "WriteFailed"]);
    assert_eq!(world.message("Ready"), "cannot write Deployment team/fleet-karmada-scheduler: forbidden");
    assert_eq!(world.condition("SchedulerReady"), "False/NotCreated");
    assert_eq!(world.condition("MetricsAdapterReady"), "True/Available");

    world.local.forbidden.clear();
    world.settle().assert_ready();
}

#[test]
fn components_with_no_replicas_are_not_waited_for() {
    let world = World::installed(
        "components: {karmadaScheduler: {replicas: 0}, karmadaMetricsAdapter: {replicas: 0}}",
    );

    assert_eq!(world.condition("SchedulerReady"), "False/ScaledToZero");
    assert_eq!(world.api.all("APIService").count(), 1);
}

#[test]
fn a_resource_that_is_created_suspended_gets_nothing_until_it_is_resumed() {
    let mut world = World::new("suspend: true");

    world.settle();

    assert_eq!(world.log, [""; 0]);
    assert_eq!(
        [world.condition("Suspended"), world.condition("Ready")],
        ["True/Suspended", "False/Progressing"]
    );
    world.edit("suspend: false").settle().assert_ready();
}

//! What others do to the children: what is put back, and what is left alone.

use serde_json::{Value, json};
use windlass_karmada::view::pod_meaning;

use crate::world::{
    World,
    archive::{BINDINGS, WORKS},
    days, yaml,
};

#[test]
fn whatever_is_deleted_on_the_host_returns_and_nothing_else_is_touched() {
    let before = World::running();
    for kind in ["StatefulSet", "Deployment", "Service", "Secret"] {
        for child in
            before.all(kind).iter().filter(|name| *name != "cert").map(|name| format!("{kind}/{name}"))
        {
            let mut world = before.clone();

            world.remove(&child).settle().assert_ready();

            assert_eq!(world.log, [format!("create {child}")]);
            for field in ["/spec/template", "/spec/selector", "/data"] {
                assert_eq!(
                    world.child(&child).pointer(field),
                    before.child(&child).pointer(field),
                    "{child}"
                );
            }
        }
    }
}

#[test]
fn an_api_that_has_lost_everything_gets_it_back() {
    let mut world = World::running();
    let before = Vec::from_iter(std::mem::take(&mut world.api.objects).into_keys());

    world.pass();
    assert_eq!(world.condition("Ready"), "False/Progressing");

    world.settle().assert_ready();
    assert_eq!(Vec::from_iter(world.api.objects.into_keys()), before);
}

#[test]
fn edits_on_the_host_are_put_back() {
    let (mut world, before) = (World::running(), World::running());
    world.tamper(
        "Deployment/webhook",
        "spec: {template: {spec: {hostPID: true, containers: [{name: a, image: b}]}}}",
    );
    world.tamper("Deployment/scheduler", "metadata: {labels: {app.kubernetes.io/managed-by: null}}");
    world.tamper("Service/webhook", "spec: {selector: {other: label}, ports: [{port: 80}]}");
    world.overwrite("webhook-cert", "tls.key", b"other").overwrite(
        "admin-config",
        "karmada.config",
        b"other",
    );

    world.settle().assert_ready();

    for child in ["Service/webhook", "Secret/webhook-cert", "Secret/admin-config"] {
        let [now, then] = [&world, &before].map(|world| world.child(child));
        assert_eq!([&now["spec"], &now["data"]], [&then["spec"], &then["data"]], "{child}");
    }
    assert_eq!(pod_meaning(world.pod("webhook").clone()), pod_meaning(before.pod("webhook").clone()));
    assert_eq!(
        world.workload("scheduler")["metadata"]["labels"],
        before.workload("scheduler")["metadata"]["labels"]
    );
}

#[test]
fn an_image_that_was_set_by_hand_is_put_back_unless_that_would_skip_a_version() {
    for (tag, outcome) in [("v1.19.0", ["v1.18.2", "nothing"]), ("v1.20.0", ["v1.20.0", "VersionSkew"])] {
        let mut world = World::running();

        world.tamper_with("Deployment/scheduler", |it| {
            it["spec"]["template"]["spec"]["containers"][0]["image"] = json!(format!("scheduler:{tag}"));
        });

        world.settle();
        assert_eq!([world.tag("scheduler"), world.waits_for()], outcome);
    }
}

#[test]
fn edits_in_the_api_are_put_back() {
    let (mut world, before) = (World::running(), World::running());
    let edits = [
        ("ValidatingWebhookConfiguration/validating-config", "webhooks: []"),
        ("APIService/v1alpha1.cluster.karmada.io", "spec: {insecureSkipTLSVerify: true, caBundle: null}"),
        ("Service/karmada-system/fleet-karmada-metrics-adapter", "spec: {externalName: other}"),
        ("ClusterRole/karmada-view", "rules: [{verbs: ['*']}]"),
        ("ClusterRole/karmada-edit", "metadata: {labels: null}"),
        ("ClusterRoleBinding/cluster-proxy-admin", "subjects: [{kind: User, name: other}]"),
        (&format!("CustomResourceDefinition/{BINDINGS}"), "spec: {conversion: null}"),
        (&format!("CustomResourceDefinition/{WORKS}"), "spec: {versions: []}"),
    ];
    for (id, edit) in edits {
        world.api.edit(id, |object| json_patch::merge(object, &yaml(edit)));
    }

    world.settle().assert_ready();

    for (id, _) in edits {
        let [mut now, mut then] = [&world, &before].map(|world| world.api.get(id).clone());
        assert_eq!(now["metadata"].take()["labels"], then["metadata"].take()["labels"], "{id}");
        assert_eq!(now, then);
    }
}

#[test]
fn labels_and_annotations_of_others_stay_through_our_own_changes() {
    let mut world = World::running();
    let theirs = "metadata: {labels: {their: label}, annotations: {kubectl.kubernetes.io/restartedAt: now}}";
    world.tamper("Deployment/scheduler", &format!("{{{theirs}, spec: {{template: {{{theirs}}}}}}}"));
    world.tamper("Service/apiserver", theirs).tamper("Secret/admin-config", theirs);
    assert!(world.settle().log.is_empty());

    world
        .set("karmadaScheduler: {labels: {our: label}}, karmadaAPIServer: {serviceAnnotations: {our: note}}");
    world.settle().run_for(days(340)).assert_ready();

    let scheduler = world.workload("scheduler");
    for object in [
        scheduler,
        &scheduler["spec"]["template"],
        world.child("Service/apiserver"),
        world.child("Secret/admin-config"),
    ] {
        assert_eq!(object["metadata"]["labels"]["their"], "label");
        assert_eq!(object["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"], "now");
    }
}

#[test]
fn an_autoscalers_count_stays_until_the_specs_changes_but_zero_does_not() {
    let mut world = World::running();
    let count = |world: &mut World| world.settle().workload("webhook")["spec"]["replicas"].clone();

    assert_eq!(count(world.tamper("Deployment/webhook", "spec: {replicas: 5}")), 5);
    assert_eq!(count(world.set("karmadaWebhook: {imageTag: v1.18.3}")), 5);
    assert_eq!(count(world.set("karmadaWebhook: {replicas: 2}")), 2);
    assert_eq!(count(world.tamper("Deployment/webhook", "spec: {replicas: 0}")), 2);
}

fn mirror_images(object: &mut Value) {
    if let Some(Value::String(image)) = object.pointer_mut("/spec/template/spec/containers/0/image") {
        *image = format!("mirror.example/{}", image.rsplit('/').next().unwrap());
    }
}

#[test]
fn what_a_webhook_makes_of_a_pod_is_accepted_and_real_drift_is_still_repaired() {
    let mut world = World::new("{}");
    world.local.admission = Some(mirror_images);

    assert!(world.waves().is_empty());
    world.assert_ready();

    assert_eq!(world.set("karmadaScheduler: {imageTag: v1.18.3}").waves(), ["scheduler"]);
    assert_eq!(world.container("scheduler")["image"], "mirror.example/karmada-scheduler:v1.18.3");

    world.tamper("Deployment/scheduler", "spec: {template: {spec: {hostPID: true}}}").settle();
    assert!(world.pod("scheduler")["hostPID"].is_null());

    world.forget_history();
    assert_eq!(world.run_for(days(340)).take_restarts().len(), 7);
    world.assert_ready();
    world.assert_all_applied();
}

#[test]
fn a_webhook_that_arrives_later_starts_no_fight() {
    let mut world = World::running();
    world.local.admission = Some(mirror_images);

    world.run_for(days(340)).assert_ready();

    assert_eq!(world.take_restarts().len(), 7);
}

#[test]
fn our_budget_is_repaired_and_follows_a_new_workload() {
    let mut world = World::running();
    world.set("karmadaWebhook: {podDisruptionBudgetConfig: {minAvailable: 1}}").settle();
    let spec = world.child("PodDisruptionBudget/webhook")["spec"].clone();

    world.tamper("PodDisruptionBudget/webhook", "spec: {minAvailable: null, maxUnavailable: 9}").settle();
    assert_eq!(world.child("PodDisruptionBudget/webhook")["spec"], spec);

    world.remove("Deployment/webhook").settle().assert_ready();
    let owner = &world.child("PodDisruptionBudget/webhook")["metadata"]["ownerReferences"][0];
    assert_eq!(owner["uid"], world.workload("webhook")["metadata"]["uid"]);
}

#[test]
fn someone_elses_budget_is_left_alone() {
    let mut world = World::running();
    world.local.put(yaml(
        "{kind: PodDisruptionBudget, spec: {minAvailable: 7},
          metadata: {namespace: team, name: fleet-karmada-webhook}}",
    ));

    world.settle().assert_all_applied();
    world
        .set("karmadaWebhook: {podDisruptionBudgetConfig: {minAvailable: 1}}")
        .settle()
        .assert_left_out("someone else's");
    world.delete_resource().settle();

    assert_eq!(world.child("PodDisruptionBudget/webhook")["spec"]["minAvailable"], 7);
}

#[test]
fn the_status_follows_the_pods_and_the_api() {
    let mut world = World::running();

    world.tamper("Deployment/metrics-adapter", "status: {readyReplicas: 1}").reconcile().assert_ready();
    assert_eq!(world.condition("MetricsAdapterReady"), "True/Degraded");

    world.down.insert("scheduler");
    assert_eq!(
        [world.settle().condition("Ready"), world.condition("SchedulerReady")],
        ["False/Progressing", "False/Unavailable"]
    );

    world.down.clear();
    world.is_api_cut_off = true;
    assert_eq!(
        [&*world.settle().condition("Ready"), world.waits_for()],
        ["False/Progressing", "APIUnreachable"]
    );

    world.is_api_cut_off = false;
    world.settle().assert_ready();
    assert!(world.log.is_empty());
}

#[test]
fn while_suspended_nothing_is_repaired_and_the_status_is_kept() {
    let mut world = World::running();
    world.edit("suspend: true").set("karmadaWebhook: {imageTag: v1.18.3}").settle();
    assert_eq!(
        [world.condition("Suspended"), world.condition("Ready")],
        ["True/Suspended", "True/Completed"]
    );

    world.tamper("Deployment/scheduler", "spec: {replicas: 0}").remove("Service/webhook").settle();
    assert!(world.log.is_empty());
    assert_eq!(world.condition("SchedulerReady"), "False/ScaledToZero");

    world.edit("suspend: false").settle().assert_ready();
    assert_eq!(
        [world.condition("Suspended"), world.condition("SchedulerReady")],
        ["absent", "True/Available"]
    );
}

#[test]
fn a_service_that_has_lost_its_label_is_reported_until_that_is_back() {
    let mut world = World::running();
    let label = |value| format!("metadata: {{labels: {{app.kubernetes.io/managed-by: {value}}}}}");

    assert_eq!(world.tamper("Service/webhook", &label("null")).settle().waits_for(), "WriteFailed");

    world.tamper("Service/webhook", &label("karmada-operator")).settle().assert_ready();
}

#[test]
fn an_api_service_that_fails_behind_a_ready_pod_counts_as_an_outage_after_45_seconds() {
    let mut world = World::running();
    let failed = json!({"type": "Available", "status": "False", "lastTransitionTime": world.now});
    world.api.edit("APIService/v1beta1.metrics.k8s.io", |it| it["status"]["conditions"] = json!([failed]));

    assert_eq!(world.reconcile().waits_for(), "APIServiceUnavailable");
    assert_eq!(world.condition("Ready"), "True/Completed");

    let end = world.last_plan.recheck.unwrap();
    assert_eq!(end.duration_since(world.now).as_secs(), 45);
    world.now = end;
    assert_eq!(world.reconcile().condition("Ready"), "False/Progressing");
}

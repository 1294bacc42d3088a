use super::*;

fn pod_spec(spec: Value) -> Value {
    json!({"template": {"spec": spec}})
}

fn requiring(terms: Value) -> Value {
    json!({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}})
}

fn fail(world: &mut World, node: &str) {
    world.edit("Pod", &pod_on(world, node), json!({"status": {"phase": "Failed"}}));
}

#[test]
fn every_node_gets_a_pod_and_so_does_one_that_joins() {
    let mut world = running(2, json!({}));

    add_node(&mut world, "c");

    assert_eq!(layout(&mut world), "a:v1 b:v1 c:v1");
    let hash = &world.all("Pod")[0]["metadata"]["labels"]["controller-revision-hash"];
    let expected = json!({
        "observedGeneration": 1, "updateRevision": hash, "desiredNumberScheduled": 3, "currentNumberScheduled": 3,
        "updatedNumberScheduled": 3, "numberReady": 3, "numberAvailable": 3, "numberUnavailable": 0, "numberMisscheduled": 0,
    });
    assert_eq!(*status(&world), expected);
    assert_eq!(world.names("ControllerRevision"), [format!("agent-{}", hash.as_str().unwrap())]);
}

#[test]
fn the_template_chooses_the_nodes_as_the_scheduler_would() {
    let label = |key, operator, values: &[&str]| json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
    let not_a = json!({"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": ["a"]}]});
    for (spec, expected) in [
        (json!({"nodeName": "b"}), "b:v1"),
        (json!({"nodeSelector": {"host": "c"}}), "c:v1"),
        (requiring(json!([label("host", "In", &["a"]), label("cores", "Exists", &[])])), "a:v1 b:v1"),
        (requiring(json!([label("cores", "DoesNotExist", &[])])), "a:v1 c:v1"),
        (requiring(json!([label("cores", "Gt", &["8"])])), "b:v1"),
        (requiring(json!([label("cores", "Lt", &["16"])])), ""),
        (requiring(json!([not_a])), "b:v1 c:v1"),
        (requiring(json!([{}])), ""),
    ] {
        let mut world = declared(3, pod_spec(spec.clone()));
        world.edit("Node", "b", json!({"metadata": {"labels": {"cores": "16"}}}));

        assert_eq!(layout(&mut world), expected, "{spec}");
    }
}

#[test]
fn no_schedule_keeps_new_pods_off_and_only_no_execute_removes_one() {
    let mut world = running(3, json!({}));
    add_node(&mut world, "d");

    taint(&mut world, "a", "gpu", "NoSchedule");
    taint(&mut world, "b", "gpu", "NoExecute");
    taint(&mut world, "c", "gpu", "PreferNoSchedule");
    taint(&mut world, "d", "gpu", "NoSchedule");
    assert_eq!(layout(&mut world), "a:v1 c:v1");
    assert_eq!([&status(&world)["desiredNumberScheduled"], &status(&world)["numberMisscheduled"]], [1, 1]);

    edit(&mut world, pod_spec(json!({"tolerations": [{"key": "gpu", "effect": "NoSchedule"}]})));
    assert_eq!(layout(&mut world), "a:v1 c:v1 d:v1");
}

#[test]
fn a_daemon_tolerates_a_node_in_trouble_but_needs_a_network_unless_it_uses_the_hosts() {
    let mut world = declared(3, json!({}));
    taint(&mut world, "a", "node.kubernetes.io/unschedulable", "NoSchedule");
    taint(&mut world, "b", "node.kubernetes.io/not-ready", "NoExecute");
    taint(&mut world, "c", "node.kubernetes.io/network-unavailable", "NoSchedule");
    assert_eq!(layout(&mut world), "a:v1 b:v1");

    edit(&mut world, pod_spec(json!({"hostNetwork": true})));

    assert_eq!(layout(&mut world), "a:v1 b:v1 c:v1");
}

#[test]
fn pods_are_bound_at_once_if_the_scheduler_is_not_to_assign_them() {
    let mut world = declared(1, json!({}));
    world.settings.assign_pods_by_scheduler = false;

    world.pass();

    assert_eq!(world.all("Pod")[0]["spec"]["nodeName"], "a");
}

#[test]
fn of_duplicates_the_oldest_stays() {
    let mut world = running(1, json!({}));
    let (uids, mut twin) = (world.uids("Pod"), world.all("Pod")[0].clone());
    twin["metadata"]["name"] = json!("agent-0");
    world.wait(1);

    world.put(twin);
    world.settle();

    assert_eq!(world.uids("Pod"), uids);
}

#[test]
fn a_pod_that_waits_for_a_node_which_has_gone_is_deleted() {
    let mut world = declared(2, json!({}));
    world.pass();

    world.remove("Node", "b");

    assert_eq!(layout(&mut world), "a:v1");
}

#[test]
fn a_successor_waits_until_the_pod_before_it_has_gone() {
    let mut world = running(1, json!({}));

    world.delete("Pod", &pod_on(&world, "a"));
    world.reconcile();

    assert_eq!(world.names("Pod").len(), 1);
}

#[test]
fn pods_that_keep_failing_are_replaced_ever_more_slowly_up_to_a_quarter_of_an_hour() {
    let mut world = running(1, json!({}));
    let pauses = (0..12).map(|_| {
        fail(&mut world, "a");
        world.settle();
        assert_eq!(world.waiting(), "BackOff");
        let pause = world.plan.recheck.unwrap().duration_since(world.now).as_secs();
        world.wait(pause);
        assert_eq!((layout(&mut world), world.serving()), ("a:v1".into(), 1));
        pause
    });

    assert_eq!(Vec::from_iter(pauses), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 900, 900]);

    fail(&mut world, "a");
    set_image(&mut world, "v2");
    world.wait(1);
    assert_eq!(layout(&mut world), "a:v2");
}

#[test]
fn one_pass_creates_and_deletes_no_more_than_the_burst() {
    let mut world = declared(5, json!({"burstReplicas": 2}));

    world.pass();
    assert_eq!(world.names("Pod").len(), 2);

    world.settle();
    edit(&mut world, pod_spec(json!({"nodeName": "none"})));
    world.pass();
    assert_eq!(world.images().len(), 3);
}

#[test]
fn partitioned_scaling_fills_nodes_in_ascending_order_up_to_the_partition() {
    let mut spec = rolling(json!({"partition": 3}));
    spec["scaleStrategy"] = json!({"partitionedScaling": true});
    let mut world = declared(5, spec);
    assert_eq!(layout(&mut world), "a:v1 b:v1");

    edit(&mut world, rolling(json!({"partition": 1})));

    assert_eq!(layout(&mut world), "a:v1 b:v1 c:v1 d:v1");
}

#[test]
fn an_orphan_is_adopted_and_a_pod_that_stops_matching_is_released_and_replaced() {
    let mut world = running(2, json!({}));
    let (orphan, stray) = (pod_on(&world, "a"), pod_on(&world, "b"));

    world.edit("Pod", &orphan, json!({"metadata": {"ownerReferences": null}}));
    world.edit("Pod", &stray, json!({"metadata": {"labels": {"app": "debug"}}}));

    assert_eq!(layout(&mut world), "a:v1 b:v1 b:v1");
    assert_eq!(world.get("Pod", &orphan)["metadata"]["ownerReferences"][0]["name"], "agent");
    assert_eq!(world.get("Pod", &stray)["metadata"]["ownerReferences"], json!([]));
}

#[test]
fn a_set_that_is_being_deleted_gets_a_status_and_nothing_else() {
    let mut world = running(1, json!({}));

    world.edit("DaemonSet", "agent", json!({"metadata": {"deletionTimestamp": world.now}}));
    add_node(&mut world, "b");

    assert_eq!((layout(&mut world), &status(&world)["numberUnavailable"]), ("a:v1".into(), &json!(1)));
}

#[test]
fn an_invalid_spec_is_rejected_by_field_and_its_pods_still_become_ready() {
    for (spec, field) in [
        (pod_spec(json!({"nodeSelector": {"host": 1}})), "spec.template.spec.nodeSelector"),
        (pod_spec(json!({"tolerations": "all"})), "spec.template.spec.tolerations"),
        (rolling(json!({"maxSurge": "many"})), "spec.updateStrategy.rollingUpdate.maxSurge"),
        (json!({"updateStrategy": {"type": "Never"}}), "spec.updateStrategy.type"),
    ] {
        let mut world = declared(1, json!({}));
        world.pass();

        edit(&mut world, spec);
        world.settle();

        let message = &world.plan.waiting.as_ref().unwrap().message;
        assert!(world.plan.rejected && message.starts_with(&format!("{field}: ")), "{message}");
        assert_eq!(world.serving(), 1);
    }
}

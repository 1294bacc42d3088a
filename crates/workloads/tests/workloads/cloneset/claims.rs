use super::*;
use crate::world::claim_template;

fn with_claims(replicas: usize, more: Value) -> World {
    let mut world =
        declared(replicas, json!({"volumeClaimTemplates": [claim_template("data"), claim_template("logs")]}));
    edit(&mut world, more);
    edit_container(&mut world, json!({"volumeMounts": [{"name": "data", "mountPath": "/data"}]}));
    world.settle();
    world
}

/// The claims that the pods should have, and no others.
pub fn assert_claims_match_pods(world: &World, templates: &[&str]) {
    let pods = world.names("Pod");
    let expected =
        templates.iter().flat_map(|template| pods.iter().map(move |pod| format!("{template}-{pod}")));
    assert_eq!(world.names(CLAIM), Vec::from_iter(expected));
}

#[test]
fn an_evicted_pod_comes_back_under_its_name_with_its_claims() {
    let mut world = with_claims(2, json!({}));
    let (names, claims) = (world.names("Pod"), world.uids(CLAIM));

    world.delete("Pod", &names[0]);
    world.reconcile();
    assert_eq!((world.waiting(), world.names("Pod").len()), ("Terminating", 2));
    world.settle();

    assert_eq!((world.names("Pod"), world.uids(CLAIM), world.serving()), (names, claims, 2));
}

#[test]
fn claims_stay_through_an_in_place_update_and_go_with_a_recreation() {
    for (kind, kept) in [("InPlaceIfPossible", 4), ("ReCreate", 0)] {
        let mut world = with_claims(2, json!({"updateStrategy": {"type": kind}}));
        let before = world.uids(CLAIM);

        set_image(&mut world, "v2");
        world.settle();

        assert_eq!(world.uids(CLAIM).iter().filter(|uid| before.contains(uid)).count(), kept);
        assert_claims_match_pods(&world, &["data", "logs"]);
    }
}

#[test]
fn without_reuse_a_lost_pod_takes_its_claims_with_it() {
    let mut world = with_claims(2, json!({"scaleStrategy": {"disablePVCReuse": true}}));
    let before = world.uids(CLAIM);

    world.delete("Pod", &pod(&world, 0));
    world.remove("Pod", &pod(&world, 1));
    world.settle();

    assert!(world.uids(CLAIM).iter().all(|uid| !before.contains(uid)));
    assert_claims_match_pods(&world, &["data", "logs"]);
}

#[test]
fn a_failed_pod_keeps_its_name_so_its_successor_gets_new_claims() {
    let mut world = with_claims(1, json!({}));

    world.edit("Pod", &pod(&world, 0), json!({"status": {"phase": "Failed"}}));
    world.settle();

    assert_eq!(status(&world)["availableReplicas"], 1);
    assert_claims_match_pods(&world, &["data", "logs"]);
}

#[test]
fn failure_07_a_new_pod_of_an_old_revision_gets_the_claim_that_the_spec_has_dropped() {
    let mut world = with_claims(1, json!({"updateStrategy": {"partition": "100%"}}));

    edit(
        &mut world,
        json!({"replicas": 2, "volumeClaimTemplates": [claim_template("logs")], "template": template("v2")}),
    );
    world.settle();

    assert_eq!((world.images(), world.serving()), (vec!["v1"; 2], 2));
    assert_claims_match_pods(&world, &["data", "logs"]);
}

#[test]
fn new_claim_templates_recreate_pods_only_under_their_gate_and_with_a_new_revision() {
    let mut bigger = claim_template("data");
    bigger["spec"]["resources"]["requests"]["storage"] = json!("2Gi");
    let mut respelled = claim_template("data");
    respelled["spec"]["resources"]["requests"]["storage"] = json!("1024Mi");
    for (gate, data, image, is_kept) in [
        (true, &bigger, "v2", false),
        (true, &bigger, "v1", true),
        (false, &bigger, "v2", true),
        (true, &respelled, "v2", true),
    ] {
        let mut world = with_claims(1, in_place(json!({})));
        world.settings.gates.recreate_for_claims = gate;
        let before = world.uids(CLAIM);

        edit(&mut world, json!({"volumeClaimTemplates": [data, claim_template("logs")]}));
        set_image(&mut world, image);
        world.settle();

        assert_eq!(world.uids(CLAIM) == before, is_kept, "{gate} {data} {image}");
    }
}

#[test]
fn upstreams_hash_of_the_claim_templates_is_never_compared_with_ours() {
    let mut world = with_claims(1, in_place(json!({})));
    world.settings.gates.recreate_for_claims = true;
    let theirs =
        json!({"windlass.dev/claim-templates": null, "kruise.io/cloneset-volumeclaimtemplate-hash": "123"});
    world.edit(
        "ControllerRevision",
        &world.names("ControllerRevision")[0],
        json!({"metadata": {"annotations": theirs}}),
    );
    let before = world.uids(CLAIM);

    set_image(&mut world, "v2");
    world.settle();

    assert_eq!((world.images(), world.uids(CLAIM)), (vec!["v2"], before));
}

#[test]
fn a_deletion_that_is_cut_short_and_called_off_costs_no_data() {
    let mut world = with_claims(2, json!({}));
    let before = world.uids(CLAIM);
    edit(&mut world, json!({"replicas": 1}));
    world.writes_left = Some(2);
    world.pass();

    edit(&mut world, json!({"replicas": 2}));
    world.settle();
    world.names("Pod").iter().for_each(|pod| world.delete("Pod", pod));
    world.settle();

    assert_eq!(world.uids(CLAIM), before);
}

#[test]
fn a_kill_after_any_write_leaves_no_extra_pod_or_claim() {
    for no_reuse in [false, true] {
        for stride in 1..6 {
            let mut world = with_claims(0, json!({"scaleStrategy": {"disablePVCReuse": no_reuse}}));
            for (replicas, image) in [(3, "v1"), (3, "v2"), (1, "v2")] {
                edit(&mut world, json!({"replicas": replicas}));
                set_image(&mut world, image);
                for _ in 0..60 {
                    world.writes_left = Some(stride);
                    world.pass_checking(&mut |_, world| assert!(world.images().len() <= 3));
                    world.run_kubelet();
                }

                assert_eq!((world.images(), world.plan.writes().count()), (vec![image; replicas], 0));
                assert_claims_match_pods(&world, &["data", "logs"]);
            }
        }
    }
}

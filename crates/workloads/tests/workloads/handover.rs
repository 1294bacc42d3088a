//! The hand-over's decisions, and the writes to upstream's configurations.

use proptest::prelude::*;
use serde_json::{Value, json};
use windlass_runtime::{Object, Patch, webhook::Claim};
use windlass_workloads::handover::{
    plan::{OVERLAP, Observed, Obstacle, Ours, Side, Stage, Theirs},
    upstream::{Request, empty, restore},
};

fn patched(mut object: Value, patch: Option<Patch>) -> Value {
    json_patch::merge(&mut object, &patch.unwrap().body);
    object
}

fn theirs(entry: &str) -> Value {
    json!({"metadata": {"name": "theirs", "annotations": {"template": entry}}, "webhooks": [{"name": entry}]})
}

fn emptied(object: Value) -> Value {
    let patch = empty(&Object::from_json(&object).unwrap());
    patched(object, patch)
}

fn restored(object: Value) -> Value {
    let patch = restore(&Object::from_json(&object).unwrap()).unwrap();
    patched(object, patch)
}

#[test]
fn what_upstreams_manifests_last_said_is_what_comes_back() {
    let mut taken = emptied(theirs("first"));
    assert_eq!(empty(&Object::from_json(&taken).unwrap()), None);
    assert_eq!(restored(taken.clone()), theirs("first"));

    json_patch::merge(&mut taken, &theirs("second"));

    assert_eq!(restored(emptied(taken)), theirs("second"));
}

#[test]
fn entries_applied_again_do_not_cost_the_saved_template() {
    let mut taken = emptied(theirs("first"));
    taken["webhooks"] = json!([{"name": "first"}]);

    assert_eq!(restored(emptied(taken)), theirs("first"));
}

fn asked() -> Observed {
    let last = Some((Stage::Overlapping(Vec::new()), OVERLAP));
    Observed { upstream_exists: true, request: Some(Request::Take), last, ..Observed::default() }
}

#[test]
fn a_kind_of_another_install_is_waited_for_until_that_has_registered() {
    let obstacles = vec![Obstacle { what: "DaemonSet (a/b)".into(), controller: Some("daemonset") }];
    let with = |claims| Observed { obstacles: obstacles.clone(), claims, ..asked() };
    let claim = |is_pending| vec![Claim { controller: "daemonset".into(), is_ours: false, is_pending }];

    let alone = with(Vec::new());
    let plan = alone.plan(&alone.stage());

    assert_eq!(alone.stage().outcome(), "refused: no Windlass install serves DaemonSet (a/b)");
    assert_eq!((plan.ours, plan.theirs, plan.wants_lease), (Ours::Announce, Theirs::Leave, false));
    assert_eq!(with(claim(true)).stage(), Stage::Overlapping(vec!["daemonset".into()]));
    assert_eq!(with(claim(false)).stage(), Stage::Taken);
}

#[derive(Clone, Debug)]
enum Turn {
    Ask(Request),
    Obstacle(bool),
    Restart,
    /// A pass, with whether our endpoint and upstream's answer, and whether it ends before its last write.
    Pass([bool; 3]),
}

fn turn() -> impl Strategy<Value = Turn> {
    prop_oneof![
        2 => prop::sample::select(&[Request::Take, Request::Force, Request::GiveBack]).prop_map(Turn::Ask),
        1 => any::<bool>().prop_map(Turn::Obstacle),
        1 => Just(Turn::Restart),
        8 => [prop::bool::weighted(0.8); 3].prop_map(|[ours, theirs, whole]| Turn::Pass([ours, theirs, !whole])),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn one_side_is_always_registered_and_none_is_handed_requests_that_it_cannot_answer(
        turns in prop::collection::vec(turn(), 0..60),
    ) {
        let mut world = Observed { upstream_exists: true, ..Observed::default() };
        for turn in turns {
            match turn {
                Turn::Ask(request) => world.request = Some(request),
                Turn::Obstacle(exists) => {
                    let obstacle = Obstacle { what: String::new(), controller: None };
                    world.obstacles = Vec::from_iter(exists.then_some(obstacle));
                }
                Turn::Restart => world.last = None,
                Turn::Pass([ours_answer, theirs_answer, is_cut_short]) => {
                    let answers = |side| if side == Side::Ours { ours_answer } else { theirs_answer };
                    world.unreachable = world.receiver().filter(|side| !answers(*side)).map(|_| String::new());
                    let (stage, was_taken) = (world.stage(), world.is_taken);
                    let plan = world.plan(&stage);
                    let claim = Claim { controller: "cloneset".into(), is_ours: true, is_pending: plan.ours == Ours::Announce };
                    world.claims = Vec::from_iter((plan.ours != Ours::Withdraw).then_some(claim));
                    if !is_cut_short {
                        world.is_taken = plan.theirs == Theirs::Empty || (was_taken && plan.theirs == Theirs::Leave);
                        world.last = Some((stage, OVERLAP));
                    }

                    prop_assert!(!world.is_taken || plan.ours == Ours::Register);
                    match (was_taken, world.is_taken) {
                        (false, true) => prop_assert!(ours_answer && (world.obstacles.is_empty() || world.request == Some(Request::Force))),
                        (true, false) => prop_assert!(theirs_answer),
                        _ => {}
                    }
                }
            }
        }
    }
}

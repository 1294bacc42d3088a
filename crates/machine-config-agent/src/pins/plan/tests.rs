use serde_json::json;

use super::*;

const NOON: Timestamp = Timestamp::constant(1_767_268_800, 0);

fn names(images: &str) -> BTreeSet<String> {
    images.chars().map(String::from).collect()
}

fn version(generation: i32) -> SetVersion {
    SetVersion { name: "base".into(), uid: "1".into(), generation }
}

/// Images are letters. The agent has reported generation 1 of the set as pinned.
fn wanting(images: &str, present: &str, pinned: &str, labels: serde_json::Value) -> Observed {
    let report = pins::text(&[SetProgress { set: version(1), pinned: Some(1), error: None }]);
    let node = json!({
        "metadata": {"name": "node", "labels": labels, "annotations": {CURRENT_PINS: report}},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    Observed {
        node: Arc::new(Object::from_json(&node).unwrap()),
        sets: vec![(version(2), Some(names(images).into_iter().collect()))],
        inventory: Ok(Inventory {
            present: names(present),
            pinned: names(pinned),
            pinned_by_us: names(pinned),
        }),
        pulls: BTreeMap::new(),
        lack_of_room: None,
        is_near_reserve: false,
        trouble: None,
    }
}

fn calls(observed: &Observed) -> Vec<String> {
    let show = |call: &Call| match call {
        Call::Pull(image) => format!("pull {image}"),
        Call::Pin(images) => format!("pin {}", String::from_iter(images.iter().cloned())),
    };
    plan(observed, NOON).calls().map(show).collect()
}

fn reported(observed: &Observed) -> (Option<i32>, Option<String>) {
    let (set, images) = &observed.sets[0];
    let SetProgress { pinned, error, .. } = progress(observed, set, images.as_deref());
    (pinned, error)
}

#[test]
fn what_is_there_is_pinned_while_the_rest_is_pulled_five_at_a_time_or_one_on_the_control_plane() {
    let mut worker = wanting("abcdefgh", "az", "z", json!({}));
    worker.pulls.insert("b".into(), Pull { is_running: true, ..Pull::default() });
    let master = wanting("abc", "", "", json!({"node-role.kubernetes.io/control-plane": ""}));

    assert_eq!(calls(&worker), ["pull c", "pull d", "pull e", "pull f", "pin a"]);
    assert_eq!((calls(&master), reported(&worker)), (vec!["pull a".into()], (Some(1), None)));
    assert_eq!(reported(&wanting("ab", "ab", "ab", json!({}))), (Some(2), None));
}

#[test]
fn a_failing_pull_backs_off_gives_way_and_is_reported_from_the_third_time() {
    let failed = |failures, seconds_ago| {
        let mut observed = wanting("ab", "", "", json!({"node-role.kubernetes.io/master": ""}));
        let last_failure = Some((NOON - Duration::from_secs(seconds_ago), "not found".into()));
        observed.pulls.insert("a".into(), Pull { is_running: false, failures, last_failure });
        observed
    };

    assert_eq!((calls(&failed(2, 9)), reported(&failed(2, 9)).1), (vec!["pull b".into()], None));
    assert_eq!(plan(&failed(3, 1), NOON).recheck, Some(NOON + Duration::from_secs(3)));
    assert_eq!(reported(&failed(3, 1)).1.unwrap(), "cannot pull a: not found");
}

#[test]
fn a_full_disk_stops_pulls_and_a_set_that_cannot_be_read_loses_no_pin() {
    let full = Observed { lack_of_room: Some("1 GiB free".into()), ..wanting("a", "", "", json!({})) };
    let unread = Observed { sets: vec![(version(2), None)], ..wanting("", "z", "z", json!({})) };

    assert_eq!((calls(&full).len(), reported(&full).1.unwrap()), (0, "1 GiB free".into()));
    assert_eq!(calls(&unread), [""; 0]);
}

#[test]
fn the_report_goes_only_after_the_last_pin_and_a_runtime_that_is_away_changes_nothing() {
    let leaving = |pinned| Observed { sets: Vec::new(), ..wanting("", "z", pinned, json!({})) };
    let away =
        Observed { sets: vec![(version(1), None)], inventory: Err("no socket".into()), ..leaving("z") };

    assert_eq!(plan(&leaving("z"), NOON).to_string(), "keep 0 images pinned\n");
    assert_eq!(plan(&leaving(""), NOON).to_string(), "patch Node node: windlass.dev/current-pins removed\n");
    assert_eq!(plan(&away, NOON).steps, []);
}

#[test]
fn near_the_reserve_images_come_one_by_one() {
    assert_eq!(calls(&Observed { is_near_reserve: true, ..wanting("abc", "", "", json!({})) }), ["pull a"]);
}

//! TiKV's GC stays off for as long as a point-in-time restore runs.

use serde_json::{Value, json};

use crate::world::{BROKEN, World};

const RESTORE: (&str, &str) = ("Restore", "back");
const NONE: [&str; 0] = [];
const OFF: f64 = -1.0;
const OWN: f64 = 1.5;

fn cluster(strategy: &str) -> World {
    let mut world = World::new("{pd: {replicas: 1}, tikv: {replicas: 3}}");
    world.edit(&format!(
        "{{configUpdateStrategy: {strategy}, tikv: {{config: 'gc.ratio-threshold = {OWN}'}}}}"
    ));
    world.settle();
    world.log.clear();
    world
}

impl World {
    fn restore(&mut self, edit: &str) {
        let spec = json!({"restoreMode": "pitr", "br": {"cluster": "db"}});
        self.objects.create(RESTORE.0, json!({"metadata": {"name": RESTORE.1}, "spec": spec}), self.now);
        self.patch(RESTORE, edit);
        self.pass_minutes(1);
    }

    fn end_restore(&mut self) {
        self.patch(RESTORE, "{status: {conditions: [{type: Complete, status: 'True'}]}}");
        self.pass_minutes(1);
    }

    fn config_map_of(&self, pod: &str) -> &Value {
        let mut volumes = self.objects.get(("Pod", pod))["spec"]["volumes"].as_array().unwrap().iter();
        self.objects
            .get(("ConfigMap", volumes.find_map(|volume| volume["configMap"]["name"].as_str()).unwrap()))
    }

    /// What each TiKV would start with.
    fn thresholds(&self) -> [f64; 3] {
        [0, 1, 2].map(|ordinal| threshold(self.config_map_of(&format!("db-tikv-{ordinal}")), "config-file"))
    }
}

fn threshold(config_map: &Value, key: &str) -> f64 {
    let file: toml::Table = config_map["data"][key].as_str().unwrap().parse().unwrap();
    file["gc"]["ratio-threshold"].as_float().unwrap()
}

#[test]
fn gc_goes_off_and_comes_back_with_no_write_but_to_the_config_map() {
    for strategy in ["InPlace", "RollingUpdate"] {
        let mut world = cluster(strategy);
        let before = world.config_map_of("db-tikv-0")["data"].clone();

        world.restore("{}");
        assert_eq!(world.thresholds(), [OFF; 3]);
        assert_eq!(threshold(world.config_map_of("db-tikv-0"), "config-file-overlay"), OFF);

        world.end_restore();
        assert_eq!(world.config_map_of("db-tikv-0")["data"], before);
        assert_eq!((world.logged("patch ").len(), world.logged("patch ConfigMap ns/db-tikv").len()), (2, 2));
        assert_eq!(world.logged("stopped "), NONE);
    }
}

#[test]
fn only_an_unfinished_point_in_time_restore_into_this_cluster_counts() {
    let cases = [
        ("{spec: {br: {clusterNamespace: ns}}}", OFF),
        ("{metadata: {namespace: other}, spec: {br: {clusterNamespace: ns}}}", OFF),
        ("{spec: {env: 7, br: {rateLimit: fast}}, status: {conditions: null}}", OFF),
        (
            "{status: {conditions: [{type: RetryFailed, status: 'True'}, {type: Failed, status: 'False'}]}}",
            OFF,
        ),
        ("{status: {conditions: [{type: Running, status: 'True'}, {type: Failed, status: 'True'}]}}", OWN),
        ("{status: {conditions: [{type: Invalid, status: 'True'}]}}", OWN),
        ("{metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}", OWN),
        ("{metadata: {namespace: other}}", OWN),
        ("{spec: {br: {cluster: other}}}", OWN),
        ("{spec: {restoreMode: snapshot}}", OWN),
    ];
    let mut world = cluster("InPlace");
    for (edit, expected) in cases {
        world.restore(edit);
        assert_eq!(world.thresholds(), [expected; 3], "{edit}");
    }
}

#[test]
fn in_a_roll_old_and_new_pods_have_gc_off_and_each_gets_its_own_value_back() {
    let edit =
        format!("{{tikv: {{version: {BROKEN}, config: 'gc = {{ratio-threshold = 2.5, batch-keys = 1}}'}}}}");
    for rolls_first in [true, false] {
        let mut world = cluster("RollingUpdate");
        if !rolls_first {
            world.restore("{}");
        }
        world.edit(&edit);
        world.pass_minutes(5);
        if rolls_first {
            world.restore("{}");
        }
        assert_eq!(world.thresholds(), [OFF; 3]);

        world.end_restore();
        assert_eq!(world.thresholds(), [OWN, OWN, 2.5]);
        assert_eq!(world.logged("stopped "), ["db-tikv-2"]);
    }
}

#[test]
fn a_pause_a_held_roll_or_an_invalid_spec_stops_neither_half_and_lets_no_edit_through() {
    for hindrance in ["{paused: true}", &format!("{{pd: {{version: {BROKEN}}}}}"), "{pd: {requests: null}}"] {
        let mut world = cluster("RollingUpdate");
        let before = world.config_map_of("db-tikv-0")["data"].clone();
        world.edit(hindrance);
        world.edit("{tikv: {config: 'gc = {ratio-threshold = 2.5, batch-keys = 1}'}}");

        world.restore("{}");
        assert_eq!(world.thresholds(), [OFF; 3], "{hindrance}");

        world.end_restore();
        assert_eq!(world.config_map_of("db-tikv-0")["data"], before, "{hindrance}");
        assert!(!world.has_logged("stopped db-tikv"), "{hindrance}");
    }
}

#[test]
fn an_edit_in_place_that_meets_a_restores_start_and_end_takes_effect() {
    let mut world = cluster("InPlace");
    world.edit("{tikv: {config: 'gc = {ratio-threshold = 2.5, batch-keys = 1}'}}");
    world.restore("{}");
    assert_eq!(world.thresholds(), [OFF; 3]);

    world.edit("{tikv: {config: 'gc = {ratio-threshold = 3.5, batch-keys = 2}'}}");
    world.end_restore();
    assert_eq!(world.thresholds(), [3.5; 3]);
}

#[test]
fn upstreams_overlay_stays_while_restores_cannot_be_read_and_then_gives_way_to_the_spec() {
    let mut world = cluster("RollingUpdate");
    let name = world.config_map_of("db-tikv-0")["metadata"]["name"].as_str().unwrap().to_owned();
    let off = "[gc]\n  ratio-threshold = -1.0\n";
    world
        .objects
        .patch(("ConfigMap", &name), &json!({"data": {"config-file": off, "config-file-overlay": off}}));
    world.edit("{paused: true}");

    world.sees_restores = false;
    world.pass_minutes(1);
    assert_eq!(world.thresholds(), [OFF; 3]);

    world.sees_restores = true;
    world.pass_minutes(1);
    assert_eq!(world.thresholds(), [OWN; 3]);
    world.edit("{paused: false}");
    world.settle();
    assert_eq!(world.logged("stopped "), NONE);
}

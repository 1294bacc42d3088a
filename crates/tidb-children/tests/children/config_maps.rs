//! What a change of config does under each strategy.

use serde_json::json;
use toml::toml;
use windlass_tidb_children::Component::{TiDb, TiKv};
use windlass_tidb_children::{Live, Wanted, config_map_in_use, is_config_map_of};

use crate::support::{Manifest, Pass, plain};

fn rolling() -> Manifest {
    plain().with("configUpdateStrategy: RollingUpdate")
}

fn tuned(manifest: &Manifest, threads: u32) -> Manifest {
    manifest.with(&format!("tikv: {{config: {{threads: {threads}}}}}"))
}

fn only_patches(name: &str) -> Pass {
    Pass { restarted: vec![], writes: vec![format!("patch ConfigMap/{name}")] }
}

#[test]
fn in_place_rewrites_the_file_or_the_script_and_restarts_nothing() {
    let mut children = plain().created();
    let manifest = tuned(&plain(), 8);

    assert_eq!(children.reconcile(&manifest), only_patches("orders-tikv"));
    assert_eq!(
        children.reconcile(&manifest.with("tidb: {arguments: [-L=warn]}")),
        only_patches("orders-tidb")
    );

    assert_eq!(children.config("orders-tikv"), toml! { threads = 8 });
    assert!(children.script("orders-tidb").contains("-L=warn"));
}

#[test]
fn a_rolling_update_leaves_the_old_file_to_the_old_pods() {
    let mut children = rolling().created();
    let (before, old) = (children.clone(), children.config_map_of("orders-tikv").unwrap());

    let pass = children.reconcile(&tuned(&rolling(), 8));

    let new = children.config_map_of("orders-tikv").unwrap();
    assert_eq!(pass, Pass { restarted: vec![TiKv], writes: vec![format!("create ConfigMap/{new}")] });
    assert_eq!(children.0[&format!("ConfigMap/{old}")], before.0[&format!("ConfigMap/{old}")]);
    assert_eq!(
        children.template("orders-tikv").to_string(),
        before.template("orders-tikv").to_string().replace(&old, &new)
    );
    assert!(is_config_map_of("orders-tikv", &old) && is_config_map_of("orders-tikv", &new));
    assert_eq!(children.reconcile(&tuned(&rolling(), 8)), Pass::default());
}

#[test]
fn a_rolling_update_follows_the_script_too() {
    assert_eq!(
        rolling().created().reconcile(&rolling().with("tidb: {plugins: [audit-1]}")).restarted,
        [TiDb]
    );
}

#[test]
fn taking_an_edit_back_restores_the_very_template() {
    let mut children = rolling().created();
    let before = children.template("orders-tikv").clone();
    children.reconcile(&tuned(&rolling(), 8));

    assert_eq!(children.reconcile(&rolling()), Pass { restarted: vec![TiKv], writes: vec![] });
    assert_eq!(*children.template("orders-tikv"), before);
}

#[test]
fn a_pass_cut_short_after_the_config_map_makes_no_second_one() {
    let mut children = rolling().created();
    let set = children.0["StatefulSet/orders-tikv"].clone();
    children.reconcile(&tuned(&rolling(), 8));
    children.0.insert("StatefulSet/orders-tikv".into(), set);

    assert_eq!(children.reconcile(&tuned(&rolling(), 8)), Pass { restarted: vec![TiKv], writes: vec![] });
}

#[test]
fn switching_the_strategy_changes_nothing() {
    for [from, to] in [[plain(), rolling()], [rolling(), plain()]] {
        assert_eq!(from.created().reconcile(&to), Pass::default());
    }
}

#[test]
fn a_name_whose_contents_were_changed_in_place_is_not_taken_for_the_old_contents() {
    let mut children = rolling().created();
    let first = children.config_map_of("orders-tikv").unwrap();
    assert_eq!(children.reconcile(&tuned(&plain(), 8)), only_patches(&first));
    assert_eq!(children.reconcile(&tuned(&rolling(), 8)), Pass::default());

    assert_eq!(children.reconcile(&rolling()).restarted, [TiKv]);

    assert_ne!(children.config_map_of("orders-tikv").unwrap(), first);
    assert_eq!(children.config("orders-tikv"), toml::Table::new());
}

#[test]
fn a_recreated_set_keeps_the_hashed_name_after_a_switch_to_in_place() {
    let children = rolling().created();
    let (name, cluster) = (children.config_map_of("orders-tikv"), plain().cluster());
    let live = Live {
        set: None,
        config_maps: &children.views("ConfigMap", "tikv"),
        remembered_config_map: name.as_deref(),
    };

    let plan = Wanted::new(&cluster).unwrap().member(TiKv).unwrap().template(&live);

    assert_eq!((&plan.config_map, plan.config_writes), (&name, vec![]));
    assert_eq!(json!(plan.template), *children.template("orders-tikv"));
}

#[test]
fn damage_is_put_right_under_the_name_in_use() {
    let manifest = tuned(&rolling(), 8);
    let whole = manifest.created();
    let key = format!("ConfigMap/{}", whole.config_map_of("orders-tikv").unwrap());
    let damages = [
        Some(json!({"data": {"config-file": "threads = 9"}})),
        Some(json!({"data": {"config-file": "not toml"}})),
        Some(json!({"data": {"startup-script": "exit 1"}})),
        Some(json!({"data": {"pump-config": "gc = 7"}})),
        Some(json!({"data": null})),
        Some(json!({"metadata": {"ownerReferences": null}})),
        None,
    ];

    for damage in damages {
        let mut children = whole.clone();
        match damage.clone() {
            Some(patch) => children.edit(&key, patch),
            None => drop(children.0.remove(&key)),
        }

        assert_eq!(children.reconcile(&manifest).restarted, [], "{damage:?}");
        assert_eq!(children.0, whole.0, "{damage:?}");
    }
}

#[test]
fn tiproxy_is_always_updated_in_place() {
    let pass = rolling().created().reconcile(&rolling().with("tiproxy: {config: {log: {level: warn}}}"));

    assert_eq!(pass, only_patches("orders-tiproxy"));
}

#[test]
fn a_restores_overlay_is_kept_and_carried_along() {
    for manifest in [plain(), rolling()] {
        let mut children = manifest.created();
        let (key, overlay) = (
            format!("ConfigMap/{}", children.config_map_of("orders-tikv").unwrap()),
            "[gc]\nratio-threshold = -1.0\n",
        );
        children.edit(&key, json!({"data": {"config-file": overlay, "config-file-overlay": overlay}}));
        assert_eq!(children.reconcile(&manifest), Pass::default());

        let edited = manifest.with("tikv: {config: {gc: {batch-keys: 1, ratio-threshold: 1.1}}}");
        children.reconcile(&edited);
        assert_eq!(
            json!(children.config("orders-tikv")),
            json!({"gc": {"batch-keys": 1, "ratio-threshold": -1.0}})
        );
        assert_eq!(children.file("orders-tikv", "config-file-overlay"), Some(overlay));

        let name = children.config_map_of("orders-tikv").unwrap();
        children.edit(&format!("ConfigMap/{name}"), json!({"data": {"config-file-overlay": null}}));
        assert_eq!(children.reconcile(&edited), only_patches(&name));
        assert_eq!(children.config("orders-tikv"), toml! { [gc] batch-keys = 1 ratio-threshold = 1.1 });
    }
}

#[test]
fn only_generated_names_count_as_ours() {
    for name in ["a-pd", "a-pd-3731616", "a-pd-0f3c9ab", "a-pd-3731616-new"] {
        assert!(is_config_map_of("a-pd", name), "{name}");
    }
    for name in ["a-pd-", "a-pd-new", "a-pd-scripts", "a-pd-0123abcd", "a-pd0f3c9ab", "b-pd"] {
        assert!(!is_config_map_of("a-pd", name), "{name}");
    }
    assert_eq!(
        config_map_in_use("a-ticdc", ["x", "a-ticdc-rules", "a-ticdc-0f3c9ab"]),
        Some("a-ticdc-0f3c9ab")
    );
    assert_eq!(config_map_in_use("a-pd", ["a-pd-0123abcd"]), Some("a-pd-0123abcd"));
}

#[test]
fn a_users_config_map_with_a_like_name_is_never_written() {
    let manifest =
        plain().with("ticdc: {additionalVolumes: [{name: rules, configMap: {name: orders-ticdc-rules}}]}");

    let pass = manifest.created().reconcile(&manifest.with("ticdc: {config: 'capture-session-ttl = 5'}"));

    assert_eq!(pass.writes, ["create ConfigMap/orders-ticdc"]);
}

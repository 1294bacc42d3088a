//! First sight of children in upstream's shape: other scripts, other TOML, other names, no annotation of ours.

use json_patch::merge;
use serde_json::{Value, json};
use windlass_tidb_children::Component::{self, *};
use windlass_tidb_children::{LAST_APPLIED, Wanted};

use crate::support::{Children, Manifest, Pass, elaborate, plain, remote, yaml};

const THEIR_SCRIPT: &str = "echo another author; exec /server";

fn rolling() -> Manifest {
    plain().with("configUpdateStrategy: RollingUpdate")
}

fn containers(template: &mut Value) -> impl Iterator<Item = &mut Value> {
    let lists =
        template["spec"].as_object_mut().unwrap().iter_mut().filter(|(key, _)| key.ends_with("ontainers"));
    lists.flat_map(|(_, list)| list.as_array_mut().unwrap())
}

fn made_by_upstream(manifest: &Manifest) -> Children {
    let mut children = Children::default();
    for (key, object) in manifest.created().0 {
        let mut object = object.clone();
        if key.starts_with("ConfigMap/") {
            merge(&mut object, &json!({"metadata": {"annotations": null}}));
            for (key, text) in object["data"].as_object_mut().unwrap() {
                let indented = text.as_str().unwrap().replace('\n', "\n  ");
                *text = if key == "startup-script" { THEIR_SCRIPT.into() } else { indented.into() };
            }
        } else if key.starts_with("StatefulSet/") {
            for container in containers(&mut object["spec"]["template"]) {
                if container["command"][2].as_str().is_some_and(|script| script.starts_with("#!")) {
                    container["command"][2] = THEIR_SCRIPT.into();
                }
            }
            object["metadata"]["annotations"] = json!({LAST_APPLIED: object["spec"].to_string()});
            complete(&mut object["spec"]["template"]);
        }
        children.0.insert(key, object);
    }
    let hashed = children
        .0
        .keys()
        .filter_map(|key| key.strip_prefix("ConfigMap/"))
        .filter(|name| name.matches('-').count() == 2);
    let renamed = hashed.fold(json!(children.0).to_string(), |all, name| {
        all.replace(name, &format!("{}3731616", &name[..name.len() - 7]))
    });
    Children(serde_json::from_str(&renamed).unwrap())
}

/// Adds what the API server does.
fn complete(template: &mut Value) {
    let pod = &mut template["spec"];
    merge(
        pod,
        &json!({"schedulerName": "default-scheduler", "securityContext": {}, "serviceAccount": pod["serviceAccountName"]}),
    );
    for volume in pod["volumes"].as_array_mut().into_iter().flatten() {
        for source in ["configMap", "secret", "downwardAPI"] {
            volume.get_mut(source).into_iter().for_each(|source| source["defaultMode"] = 420.into());
        }
    }
    for container in containers(template) {
        merge(
            container,
            &yaml("{terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}"),
        );
        container.as_object_mut().unwrap().entry("imagePullPolicy").or_insert("IfNotPresent".into());
    }
}

fn edit_template(children: &mut Children, set: &str, edit: impl FnOnce(&mut Value)) {
    let set = children.0.get_mut(&format!("StatefulSet/{set}")).unwrap();
    edit(&mut set["spec"]["template"]);
    set["metadata"]["annotations"] = json!({LAST_APPLIED: set["spec"].to_string()});
}

#[test]
fn an_unchanged_cluster_gets_no_template_and_no_write() {
    for manifest in [plain(), rolling(), elaborate(), remote()] {
        let mut children = made_by_upstream(&manifest);
        let mut without_annotations = children.clone();
        for (_, set) in without_annotations.0.iter_mut().filter(|(key, _)| key.starts_with("StatefulSet/")) {
            set["metadata"]["annotations"] = json!({});
        }

        assert_eq!(children.reconcile(&manifest), Pass::default());
        assert_eq!(children.reconcile(&manifest), Pass::default());
        assert_eq!(without_annotations.reconcile(&manifest), Pass::default());
    }
}

#[test]
fn adopted_pods_sit_out_the_edits_that_do_not_concern_them() {
    let mut children = made_by_upstream(&rolling());
    children.reconcile(&rolling());

    let scaled = plain()
        .with("{tikv: {replicas: 9, maxFailoverCount: 0}, tiflash: {replicas: 2}, pump: {replicas: 2}}");
    assert_eq!(children.reconcile(&scaled), Pass::default());
    let tuned =
        scaled.with("{tikv: {config: {a: 1}}, tiflash: {config: {proxy: {a: 1}}}, pump: {config: {gc: 1}}}");
    assert_eq!(children.reconcile(&tuned).restarted, []);
    assert_eq!(children.reconcile(&tuned.with("pd: {limits: {cpu: 2}}")).restarted, [Pd]);

    for set in ["orders-pd", "orders-tikv", "orders-tiflash", "orders-pump"] {
        assert_eq!(children.script(set), THEIR_SCRIPT);
    }
}

#[test]
fn an_edit_that_upstream_had_not_applied_is_noticed() {
    let cases: [(&str, &[Component]); 14] = [
        ("tikv: {version: v8.5.4}", &[TiKv]),
        ("pump: {limits: {memory: 1Gi}}", &[Pump]),
        ("pd: {nodeSelector: {pool: db}}", &[Pd]),
        ("pd: {annotations: {a: b}}", &[Pd]),
        ("pd: {dnsPolicy: Default}", &[Pd]),
        ("tidb: {env: [{name: A, value: b}]}", &[TiDb]),
        ("tidb: {separateSlowLog: false}", &[TiDb]),
        ("tikv: {limits: {storage: 1Gi}}", &[TiKv]),
        ("tikv: {config: 'a = 1'}", &[TiKv]),
        ("tidb: {config: {log: {file: {max-backups: 4}}}}", &[TiDb]),
        ("ticdc: {additionalContainers: [{name: ticdc, command: [/bin/sh, -c, sleep 9]}]}", &[TiCdc]),
        ("helper: {image: 'busybox:1.37'}", &[TiFlash, TiDb]),
        ("timezone: Asia/Tokyo", &[Pd, TiFlash, TiKv, TiDb, TiCdc]),
        ("tlsCluster: {enabled: true}", &[Pd, TiProxy, TiFlash, TiKv, Pump, TiDb, TiCdc]),
    ];

    for (edit, expected) in cases {
        let mut children = made_by_upstream(&rolling());

        assert_eq!(children.reconcile(&rolling().with(edit)).restarted, expected, "{edit}");
        assert_eq!(children.reconcile(&rolling().with(edit)), Pass::default(), "{edit}");
    }
}

#[test]
fn a_removal_that_upstream_had_not_applied_is_noticed() {
    for setting in
        ["config: 'a = 1'", "env: [{name: A}]", "tolerations: [{operator: Exists}]", "labels: {a: b}"]
    {
        let mut children = made_by_upstream(&rolling().with(&format!("tikv: {{{setting}}}")));

        assert_eq!(children.reconcile(&rolling()).restarted, [TiKv], "{setting}");
    }
}

#[test]
fn a_script_is_not_trusted_when_the_pod_around_it_is_out_of_date() {
    let mut children = made_by_upstream(&plain());

    children.reconcile(&plain().with("tlsCluster: {enabled: true}"));

    assert!(children.script("orders-tikv").contains("pd=https://orders-pd:2379"));
}

#[test]
fn what_other_releases_rendered_is_let_be() {
    let manifest =
        rolling().with("tikv: {limits: {storage: 2Gi}, annotations: {prometheus.io/scrape: 'false'}}");
    let mut children = made_by_upstream(&manifest);
    edit_template(&mut children, "orders-tikv", |template| {
        template["metadata"]["annotations"] = json!({LAST_APPLIED: "{}", "prometheus.io/scrape": "true"});
        template["spec"]["dnsPolicy"] = Value::Null;
        template["spec"]["volumes"].as_array_mut().unwrap().reverse();
        template["spec"]["containers"][0]["env"] =
            yaml("[{name: TZ, value: UTC}, {name: CAPACITY, value: 2GB}]");
        template["spec"]["containers"][0]["securityContext"] = Value::Null;
    });
    edit_template(&mut children, "orders-pump", |template| {
        template["spec"]["containers"][0]["readinessProbe"] = Value::Null
    });
    let config =
        format!("tcp_port = 9000\n{}", children.file("orders-tiflash", "config_templ.toml").unwrap());
    children.edit("ConfigMap/orders-tiflash-3731616", json!({"data": {"config_templ.toml": config}}));
    children.edit("ConfigMap/orders-tidb-3731616", json!({"data": {"config-file": ""}}));

    assert_eq!(children.reconcile(&manifest).restarted, []);
    assert_eq!(children.reconcile(&manifest), Pass::default());
}

#[test]
fn a_key_of_a_map_that_upstream_dropped_restarts_nothing() {
    let mut children = made_by_upstream(&rolling());

    let pass = children.reconcile(&rolling().with("tikv: {config: {newer-than-upstream: true}}"));

    assert_eq!(pass, Pass { restarted: vec![], writes: vec!["patch ConfigMap/orders-tikv-3731616".into()] });
}

#[test]
fn a_dotted_key_of_a_map_stays_without_effect_and_is_reported() {
    let manifest = rolling()
        .with("{tidb: {config: {log.file.max-backups: 9}}, tiflash: {config: {proxy: {log.level: warn}}}}");
    let mut children = made_by_upstream(&rolling());

    assert_eq!(children.reconcile(&manifest), Pass::default());

    assert_eq!(manifest.fingerprints(), rolling().fingerprints());
    assert_eq!(
        Wanted::new(&manifest.cluster()).unwrap().unsupported(),
        ["spec.tiflash.config.proxy[log.level]", "spec.tidb.config[log.file.max-backups]"]
    );
}

#[test]
fn a_key_that_upstream_renames_in_a_map_is_no_edit() {
    let cases = [
        ("pd", "{auto-compaction-retention-v2: 2h}", r#"auto-compaction-retention = "2h""#),
        ("pd", "{tikv-interval: 1s}", r#"tick-interval = "1s""#),
        ("pd", "{schedule: {schedulers-v2: [{type: label}]}}", r#"schedule.schedulers = [{type = "label"}]"#),
        ("tidb", "{performance: {agg-push-down-join: true}}", "performance.distinct-agg-push-down = true"),
    ];

    for (component, map, text) in cases {
        let mut children = made_by_upstream(&rolling().with(&format!("{component}: {{config: '{text}'}}")));

        let pass = children.reconcile(&rolling().with(&format!("{component}: {{config: {map}}}")));

        assert_eq!(pass, Pass::default(), "{map}");
    }
}

#[test]
fn what_a_webhook_added_to_the_template_is_no_edit() {
    let mut children = made_by_upstream(&plain());
    children.edit(
        "StatefulSet/orders-pd",
        json!({"spec": {"template": {"spec": {"runtimeClassName": "sandbox"}}}}),
    );

    assert_eq!(children.reconcile(&plain()), Pass::default());
}

#[test]
fn the_annotation_inside_an_old_template_is_carried_along() {
    let mut children = made_by_upstream(&plain());
    edit_template(&mut children, "orders-pd", |template| {
        template["metadata"]["annotations"][LAST_APPLIED] = "{}".into()
    });
    children.reconcile(&plain());

    assert_eq!(children.reconcile(&plain().with("pd: {version: v8.5.4}")).restarted, [Pd]);

    assert_eq!(children.template("orders-pd")["metadata"]["annotations"][LAST_APPLIED], "{}");
}

#[test]
fn a_rollback_returns_to_upstreams_config_map_and_template() {
    let mut children = made_by_upstream(&rolling());
    children.reconcile(&rolling());
    let before = children.template("orders-tikv").clone();
    children.reconcile(&rolling().with("tikv: {config: {a: 1}}"));
    assert_ne!(children.script("orders-tikv"), THEIR_SCRIPT);

    assert_eq!(children.reconcile(&rolling()), Pass { restarted: vec![TiKv], writes: vec![] });

    assert_eq!(*children.template("orders-tikv"), before);
    assert_eq!(children.reconcile(&rolling()), Pass::default());
}

#[test]
fn a_roll_that_upstream_began_can_be_taken_back() {
    let edited = rolling().with("tikv: {config: 'a = 1'}");
    let mut children = made_by_upstream(&edited);
    let mut earlier = children.0["ConfigMap/orders-tikv-3731616"].clone();
    merge(&mut earlier, &json!({"metadata": {"name": "orders-tikv-6239643"}, "data": {"config-file": ""}}));
    children.0.insert("ConfigMap/orders-tikv-6239643".into(), earlier);
    children.reconcile(&edited);

    children.reconcile(&rolling());

    assert_eq!(children.config_map_of("orders-tikv").unwrap(), "orders-tikv-6239643");
}

#[test]
fn upstreams_script_is_not_returned_to_for_other_arguments() {
    let mut children = made_by_upstream(&rolling());
    children.reconcile(&rolling());
    let with_arguments = rolling().with("tidb: {arguments: [-L=warn]}");
    children.reconcile(&with_arguments.with("tidb: {config: {a: 1}}"));

    children.reconcile(&with_arguments);

    assert!(children.script("orders-tidb").contains("-L=warn"));
}

#[test]
fn upstreams_script_goes_when_a_setting_that_is_written_into_it_changes() {
    let v2 = plain().with("startScriptVersion: v2");
    let cases =
        [(&v2, "pump: null", "orders-tidb"), (&plain(), "pd: {startUpScriptVersion: v1}", "orders-pd")];

    for (manifest, edit, set) in cases {
        let mut children = made_by_upstream(manifest);
        children.reconcile(manifest);

        children.reconcile(&manifest.with(edit));

        assert_ne!(children.script(set), THEIR_SCRIPT, "{edit}");
    }
}

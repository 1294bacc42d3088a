//! From a `config` field to the TOML that a server reads.

use serde_json::{Value, json};
use toml::{Table, toml};
use windlass_tidb_children::{Component, Wanted};

use crate::support::{Manifest, elaborate, plain};

fn with_tikv_config(config: impl Into<Value>) -> Manifest {
    let mut manifest = plain();
    manifest.0["spec"]["tikv"]["config"] = config.into();
    manifest
}

fn rendered(config: impl Into<Value>) -> Table {
    with_tikv_config(config).created().config("orders-tikv")
}

#[test]
fn text_means_the_same_however_it_is_typed() {
    let clean = "[log]\nlevel = \"warn\"\nnote = \"\"\"\na\nb\"\"\"\n[server]\ngrpc-concurrency = 1000\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().into(),
        "# tuned\n\n\tserver.grpc-concurrency=1_000 # for now\nlog = { 'level' = 'warn', note = \"a\\nb\" }\n[empty]\n".into(),
    ];

    for variant in variants {
        let fingerprints = [&variant, clean].map(|text| with_tikv_config(text).fingerprint(Component::TiKv));
        assert_eq!(fingerprints[0], fingerprints[1], "{variant:?}");
    }
}

#[test]
fn integers_and_floats_stay_apart() {
    let expected = toml! { a = 1 b = 1.0 c = 1.5 d = 9007199254740993_i64 };

    assert_eq!(rendered("a = 1\nb = 1.0\nc = 1.5\nd = 9007199254740993"), expected);
    assert_eq!(
        rendered(json!({"a": 1, "b": 1.0, "c": 1.5, "d": 9007199254740993_i64, "unset": null})),
        expected
    );
    let [integer, float] =
        ["a = 1", "a = 1.0"].map(|text| with_tikv_config(text).fingerprint(Component::TiKv));
    assert_ne!(integer, float);
}

#[test]
fn a_ratio_in_a_map_is_a_float_even_if_it_has_lost_its_point() {
    assert_eq!(
        rendered(json!({"titan": {"discardable-ratio": 1}})),
        toml! { [titan] discardable-ratio = 1.0 }
    );
}

/// The parsers in PD and TiFlash predate dotted keys and the newer escapes.
#[test]
fn the_output_is_toml_of_the_oldest_kind() {
    let children =
        with_tikv_config("a.b.c = \"\\e\"\nlabels = { \"k8s.io/zone\" = \"x\", }\nrules = [{ id = 1 }]")
            .created();

    let text = children.file("orders-tikv", "config-file").unwrap();

    assert_eq!(text, "[a.b]\nc = \"\\u001B\"\n\n[labels]\n\"k8s.io/zone\" = \"x\"\n\n[[rules]]\nid = 1\n");
}

#[test]
fn a_bad_config_is_refused_with_its_place_and_without_its_values() {
    let deep = (0..17).fold(json!(1), |inner, _| json!({"a": inner}));
    let wide: serde_json::Map<_, _> = (0..300).map(|index| (index.to_string(), json!({"a": 1}))).collect();
    let cases = [
        (json!("a = 1\nkey = hunter2"), "is not valid TOML: line 2, column 7: "),
        (json!("a = 1\na = 2"), "is not valid TOML: line 2, column 1: duplicate key"),
        (json!(7), "must be TOML text or a map"),
        (json!({"a": [1, null]}), "a holds a null in a list"),
        (json!({"a": u64::MAX}), "a is too large for an integer"),
        (json!("#".repeat(300_000)), "is larger than 256 KiB"),
        (json!({"a": "x".repeat(300_000)}), "is larger than 256 KiB"),
        (json!({"k".repeat(1000): wide}), "is larger than 256 KiB"),
        (deep, "is nested more than 16 levels deep"),
        (json!(format!("a = {}", "[".repeat(100_000))), "is not valid TOML"),
        (json!(format!("{}a = 1", "a.".repeat(100_000))), "is not valid TOML"),
    ];

    for (config, expected) in cases {
        let refusal = with_tikv_config(config).refusal();
        assert!(
            refusal.starts_with(&format!("spec.tikv.config: {expected}")) && !refusal.contains("hunter2"),
            "{refusal}"
        );
    }
}

#[test]
fn a_dot_below_the_top_of_a_map_is_part_of_the_key() {
    assert_eq!(rendered(json!({"labels": {"k8s.io/zone": "a"}})), toml! { [labels] "k8s.io/zone" = "a" });
}

#[test]
fn an_invisible_space_is_pointed_out() {
    assert!(with_tikv_config("a = 1\nb =\u{a0}2").refusal().ends_with("(the line has the space U+00A0)"));
}

#[test]
fn certificate_paths_go_into_a_copy_and_win() {
    let cluster = elaborate().cluster();
    let before = json!(cluster);

    Wanted::new(&cluster).unwrap();

    assert_eq!(json!(cluster), before);
    assert_eq!(
        elaborate().created().config("ledger-tikv")["security"]["ca-path"].as_str(),
        Some("/var/lib/tikv-tls/ca.crt")
    );
}

#[test]
fn a_key_that_is_in_the_way_of_an_added_one_is_refused() {
    let manifest = with_tikv_config("security = true").with("tlsCluster: {enabled: true}");

    assert_eq!(
        manifest.refusal(),
        "spec.tikv.config: security must be a table, since security.ca-path is set in it"
    );
}

#[test]
fn without_a_config_the_user_provides_the_config_map() {
    let manifest = plain().with("{pd: {config: null}, tikv: {config: null}}");
    let manifest = manifest
        .patched(json!({"metadata": {"annotations": {"pingcap.com/tikv.orders-tikv.sha": "0123abcd"}}}));

    let children = manifest.created();

    assert_eq!(children.config_map_of("orders-pd").unwrap(), "orders-pd");
    assert_eq!(children.config_map_of("orders-tikv").unwrap(), "orders-tikv-0123abcd");
    assert_eq!(
        (children.file("orders-pd", "config-file"), children.file("orders-tikv", "config-file")),
        (None, None)
    );
}

#[test]
fn ticdc_gets_a_file_only_for_settings_that_have_no_flag() {
    let by_flags = plain().with("ticdc: {config: {timezone: Asia/Tokyo, gcTTL: 60}}").created();
    let by_file = plain().with("ticdc: {config: 'capture-session-ttl = 5'}").created();

    assert_eq!(by_flags.config_map_of("orders-ticdc"), None);
    assert!(by_flags.script("orders-ticdc").contains("--gc-ttl=60 "));
    assert_eq!(
        by_flags.container("orders-ticdc", "ticdc")["env"][3],
        json!({"name": "TZ", "value": "Asia/Tokyo"})
    );
    assert_eq!(by_file.config("orders-ticdc"), toml! { capture-session-ttl = 5 });
}

#[test]
fn tiflashs_defaults_follow_its_release() {
    let cases = [
        ("{version: v8.5.3}", "storage"),
        ("{version: nightly}", "storage"),
        ("{version: v6.5.0}", "http_port storage tcp_port"),
        ("{version: v6.5.0, tlsCluster: {enabled: true}}", "https_port storage"),
        ("{version: v5.3.0}", "http_port path tcp_port users"),
    ];

    for (spec, expected) in cases {
        let config: Table = plain()
            .with(spec)
            .created()
            .file("orders-tiflash", "config_templ.toml")
            .unwrap()
            .parse()
            .unwrap();
        let keys = ["http_port", "https_port", "path", "storage", "tcp_port", "users"];
        assert_eq!(
            keys.into_iter().filter(|key| config.contains_key(*key)).collect::<Vec<_>>().join(" "),
            expected,
            "{spec}"
        );
    }
}

#[test]
fn tiproxy_finds_each_certificate_that_its_config_names() {
    for layout in ["", "v1"] {
        for (cluster_tls, sql_tls) in [(false, true), (true, false), (true, true)] {
            let spec = format!(
                "{{tlsCluster: {{enabled: {cluster_tls}}}, tidb: {{tlsClient: {{enabled: {sql_tls}}}}},
                  tiproxy: {{certLayout: '{layout}'}}}}"
            );
            let children = plain().with(&spec).created();

            let mounts = children.container("orders-tiproxy", "tiproxy")["volumeMounts"].as_array().unwrap();
            let config = children.config("orders-tiproxy");
            let sections = config["security"].as_table().unwrap().values();
            for path in sections
                .flat_map(|section| section.as_table().unwrap().values())
                .filter_map(toml::Value::as_str)
            {
                let folder = path.rsplit_once('/').unwrap().0;
                assert!(mounts.iter().any(|mount| mount["mountPath"] == folder), "{path} with {spec}");
            }
        }
    }
}

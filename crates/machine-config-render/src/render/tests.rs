use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

/// Renders `(name, role, spec)`.
fn merge(configs: &[(&str, &str, Value)]) -> Result<Rendered, RenderError> {
    let parts = configs.iter().map(|(name, role, spec)| {
        (*name, Labels::from([(ROLE_LABEL.into(), (*role).into())]), spec.to_string())
    });
    let parts: Vec<_> = parts.collect();
    render(parts.iter().map(|(name, labels, spec)| Input { name, labels, spec }).collect())
}

fn refusal(configs: &[(&str, &str, Value)]) -> String {
    merge(configs).err().unwrap().to_string()
}

fn storage(storage: Value) -> Value {
    json!({"config": {"ignition": {"version": "3.4.0"}, "storage": storage}})
}

fn file(path: &str, text: &str) -> Value {
    storage(json!({"files": [{"path": path, "contents": {"source": format!("data:,{text}")}}]}))
}

fn resolved(configs: &[(&str, &str, Value)]) -> Resolved {
    Resolved::from_spec(&merge(configs).unwrap().spec).unwrap()
}

#[test]
fn worker_configs_come_first_and_then_names_decide_bytewise() {
    let configs = [
        ("00-infra", "infra", file("/a", "infra")),
        ("99-worker", "worker", file("/a", "99")),
        ("100-worker", "worker", file("/a", "100")),
    ];

    assert_eq!(merge(&configs).unwrap().sources, ["100-worker", "99-worker", "00-infra"]);
    assert_eq!(*resolved(&configs).files["/a"].contents, b"infra");
}

#[test]
fn os_fields_merge_each_by_its_own_rule() {
    let spec = merge(&[
        (
            "1",
            "worker",
            json!({"kernelType": "64k-pages", "osImageURL": "a@1", "extensions": ["wasm"], "fips": true}),
        ),
        (
            "2",
            "worker",
            json!({"kernelType": "realtime", "osImageURL": "b@2", "baseOSExtensionsContainerImage": "c"}),
        ),
        ("3", "worker", json!({"kernelType": "default", "osImageURL": "", "extensions": ["ipsec", "wasm"]})),
    ]);

    assert_eq!(
        json!(spec.unwrap().spec),
        json!({
            "config": {"ignition": {"version": "3.5.0"}},
            "kernelType": "realtime",
            "osImageURL": "b@2",
            "baseOSExtensionsContainerImage": "c",
            "extensions": ["wasm", "ipsec", "wasm"],
            "fips": true,
        })
    );
}

#[test]
fn kernel_arguments_keep_their_order_and_repeats() {
    let configs = [
        ("2", "worker", json!({"kernelArguments": ["hugepagesz=2M", "hugepages=4"]})),
        ("1", "worker", json!({"kernelArguments": ["hugepagesz=1G hugepages=4"]})),
    ];
    let swapped = [("1", "worker", configs[0].2.clone()), ("2", "worker", configs[1].2.clone())];

    assert_eq!(
        resolved(&configs).kernel_arguments,
        ["hugepagesz=1G", "hugepages=4", "hugepagesz=2M", "hugepages=4"]
    );
    assert_ne!(merge(&configs).unwrap().digest, merge(&swapped).unwrap().digest);
}

/// A new value here renames every rendered config in every cluster.
#[test]
fn digests_are_the_same_in_every_release() {
    let spec = json!({"kernelArguments": ["nosmt"], "config": {
        "ignition": {"version": "3.4.0"},
        "storage": {
            "files": [{"path": "/a", "user": {"name": "adm"}, "contents": {"source": "data:,a"}}],
            "directories": [{"path": "/b"}],
            "links": [{"path": "/c", "target": "a"}],
        },
        "systemd": {"units": [{"name": "a.service", "contents": "[A]", "dropins": [{"name": "a.conf", "contents": "[B]"}]}]},
        "passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["key"], "passwordHash": "$6$x"}]},
    }});

    assert_eq!(merge(&[("a", "worker", spec)]).unwrap().digest, "f44dd6075975a4783c79859fce3643d7");
}

#[test]
fn a_refusal_names_the_config_the_field_and_the_cause() {
    assert_eq!(
        refusal(&[("good", "worker", file("/a", "")), ("bad", "worker", file("etc/a", ""))]),
        r#"MachineConfig bad: spec.config.storage.files["etc/a"].path: must be absolute"#
    );
    assert!(
        refusal(&[("bad", "worker", json!({"fips": "yes"}))]).starts_with("MachineConfig bad cannot be read")
    );
}

#[test]
fn a_fault_that_only_the_merge_shows_names_the_configs_that_made_it() {
    let gzip_flag = storage(json!({"files": [{"path": "/a", "contents": {"compression": "gzip"}}]}));
    let clash = refusal(&[
        ("1", "worker", file("/a", "x")),
        ("2", "worker", file("/b", "")),
        ("3", "worker", gzip_flag),
    ]);
    assert!(
        clash.starts_with(r#"MachineConfig 1 merged with 3: spec.config.storage.files["/a"]"#),
        "{clash}"
    );

    assert_eq!(
        refusal(&[
            ("1", "worker", json!({"extensions": ["kernel-devel"]})),
            ("2", "worker", json!({"kernelType": "realtime"}))
        ]),
        r#"MachineConfig 1: spec.extensions["kernel-devel"]: is for the default kernel, but kernelType is realtime"#
    );
}

#[test]
fn a_merge_too_large_for_etcd_is_refused() {
    let message = refusal(&[
        ("1", "worker", file("/a", &"a".repeat(700_000))),
        ("2", "worker", file("/b", &"b".repeat(800_000))),
    ]);

    assert!(message.ends_with("the limit is 1500000; the largest MachineConfig is 2"), "{message}");
}

#[test]
fn a_config_without_labels_is_refused() {
    let error = render(vec![Input { name: "bare", labels: &Labels::new(), spec: "{}" }]).err();

    assert_eq!(error, Some(RenderError::Unlabelled("bare".into())));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn unchanged_inputs_give_identical_bytes_in_whatever_order_they_arrive(
        order in Just(Vec::from_iter(0..12)).prop_shuffle(),
    ) {
        let names: Vec<_> = (0..12).map(|n| format!("config-{n}")).collect();
        let output = |order: &[usize]| {
            let configs = order.iter().map(|&n| {
                let mut spec = file(&format!("/{}", n % 7), &n.to_string());
                spec["kernelArguments"] = json!([format!("n={n}")]);
                (names[n].as_str(), ["worker", "infra"][n % 2], spec)
            });
            let rendered = merge(&Vec::from_iter(configs)).unwrap();
            (serde_json::to_string(&rendered.spec).unwrap(), rendered.digest, rendered.sources)
        };
        prop_assert_eq!(output(&order), output(&Vec::from_iter(0..12)));
    }
}

//! What is refused, and what is accepted without effect.

use serde_json::json;
use windlass_tidb_children::Wanted;

use crate::support::{elaborate, plain, remote};

#[test]
fn a_refusal_names_the_field_and_the_cause() {
    let cases = [
        ("pd: {requests: null}", "spec.pd.requests.storage: is required"),
        ("pump: {requests: {storage: '0'}}", r#"spec.pump.requests.storage: "0" is not a size"#),
        ("tikv: {limits: {memory: 8GB}}", r#"spec.tikv.limits.memory: "8GB" is not a quantity"#),
        ("tikv: {replicas: -1}", "spec.tikv.replicas: must be from 0 to 1000"),
        ("tidb: {replicas: 1001}", "spec.tidb.replicas: must be from 0 to 1000"),
        ("tikv: {dataSubDir: a/../..}", "spec.tikv.dataSubDir: must be a relative path"),
        ("pd: {dataSubDir: /a}", "spec.pd.dataSubDir: must be a relative path"),
        (
            "tikv: {evictLeaderTimeout: 3 days}",
            r#"spec.tikv.evictLeaderTimeout: "3 days": expected a duration"#,
        ),
        ("tikv: {evictLeaderTimeout: 0s}", "spec.tikv.evictLeaderTimeout: must be longer than zero"),
        ("ticdc: {gracefulShutdownTimeout: -1s}", "spec.ticdc.gracefulShutdownTimeout: "),
        (
            "tiflash: {scalePolicy: {scaleInParallelism: 0}}",
            "spec.tiflash.scalePolicy.scaleInParallelism: must be at least 1",
        ),
        ("pd: {maxFailoverCount: -1}", "spec.pd.maxFailoverCount: cannot be negative"),
        (
            "tidb: {storageVolumes: [{name: a, storageSize: big}]}",
            "spec.tidb.storageVolumes[0].storageSize: ",
        ),
        ("tidb: {storageVolumes: [{name: A, storageSize: 1Gi}]}", "spec.tidb.storageVolumes[0].name: "),
        (
            "pd: {storageVolumes: [{name: a, storageSize: 1Gi}, {name: a, storageSize: 1Gi}]}",
            "spec.pd.storageVolumes: has two",
        ),
        ("tidb: {slowLogVolumeName: gone}", r#"spec.tidb.slowLogVolumeName: "gone" is mounted by neither"#),
        ("tikv: {separateRaftLog: true, raftLogVolumeName: gone}", "spec.tikv.raftLogVolumeName: "),
        ("tiflash: {storageClaims: []}", "spec.tiflash.storageClaims: needs at least one entry"),
        (
            "tiflash: {storageClaims: [{}]}",
            "spec.tiflash.storageClaims[0].resources.requests.storage: is required",
        ),
        (
            "tiflash: {config: {config: {logger: {log: /x.log}}}}",
            "spec.tiflash.config.config: logger.log must be a path on a volume",
        ),
        (
            "tiflash: {config: {config: {flash: {overlap_threshold: 2}}}}",
            "spec.tiflash.config.config: flash.overlap_threshold ",
        ),
        ("tiflash: {config: {proxy: '['}}", "spec.tiflash.config.proxy: is not valid TOML"),
        ("ticdc: {config: {gc-ttl: 1d}}", "spec.ticdc.config: gc-ttl must be a whole number"),
        ("ticdc: {tlsClientSecretNames: [../a]}", "spec.ticdc.tlsClientSecretNames[0]: "),
        (
            "tidb: {customizedStartupProbe: {image: a, binaryName: 'a; b'}}",
            "spec.tidb.customizedStartupProbe.binaryName: ",
        ),
        (r#"tidb: {arguments: ["a\0"]}"#, "spec.tidb.arguments: cannot hold a NUL"),
        ("tidb: {env: [{name: 'A=B'}]}", "spec.tidb.env[0].name: "),
        ("discovery: {env: [{name: A, value: a, valueFrom: {}}]}", "spec.discovery.env[0]: cannot have both"),
        ("pd: {additionalContainers: [{name: agent}]}", "spec.pd.additionalContainers[0].image: is required"),
        (
            "pd: {additionalContainers: [{name: raftlog}]}",
            "spec.pd.additionalContainers[0].image: is required",
        ),
        (
            "tikv: {additionalContainers: [{name: raftlog}]}",
            "spec.tikv.additionalContainers[0].image: is required",
        ),
        (
            "tidb: {service: {loadBalancerSourceRanges: [10.0.0.1]}}",
            "spec.tidb.service.loadBalancerSourceRanges[0]: ",
        ),
        (
            "pd: {service: {type: Nodeport}}",
            r#"spec.pd.service.type: "Nodeport" is none of ClusterIP, NodePort"#,
        ),
        (
            "configUpdateStrategy: Rolling",
            r#"spec.configUpdateStrategy: "Rolling" is none of InPlace, RollingUpdate"#,
        ),
        ("pvReclaimPolicy: Keep", "spec.pvReclaimPolicy: "),
        ("pdAddresses: ['pd:2379']", r#"spec.pdAddresses[0]: "pd:2379" is not a URL"#),
        ("pdAddresses: ['http://a b']", "spec.pdAddresses[0]: "),
        ("startScriptV2FeatureFlags: [Fast]", "spec.startScriptV2FeatureFlags[0]: "),
        ("clusterDomain: 'a;b'", "spec.clusterDomain: "),
        ("cluster: {name: a, namespace: $(id)}", "spec.cluster.namespace: "),
        ("acrossK8s: true", "spec.tiproxy: cannot run in a cluster with acrossK8s"),
        (
            "pdms: [{name: tso, replicas: 1}, {name: tso, replicas: 1}]",
            r#"spec.pdms: has two entries named "tso""#,
        ),
        ("{pd: {mode: ms}, pdms: [{name: tso, replicas: -1}]}", "spec.pdms[tso].replicas: "),
    ];

    for (spec, expected) in cases {
        let refusal = plain().with(spec).refusal();
        assert!(refusal.starts_with(expected), "{spec} gives {refusal}");
    }
}

#[test]
fn a_name_must_leave_room_for_those_made_from_it() {
    let named = |name: &str| plain().patched(json!({"metadata": {"name": name}})).refusal();

    assert_eq!(named(&"a".repeat(44)), "accepted");
    assert_eq!(
        named(&"a".repeat(45)),
        "metadata.name: can have at most 44 characters in a cluster with TiFlash"
    );
    assert!(
        [named("a.b"), named("1a")]
            .iter()
            .all(|refusal| refusal.starts_with("metadata.name: must start with a letter"))
    );
}

#[test]
fn delete_slots_must_be_a_list_of_ordinals() {
    let with_slots = |slots| {
        plain()
            .patched(json!({"metadata": {"annotations": {"tikv.tidb.pingcap.com/delete-slots": slots}}}))
            .refusal()
    };

    assert_eq!(["[ ]", "null", "[1, 3]"].map(with_slots), ["accepted"; 3]);
    assert_eq!(
        ["1", "[-1]", r#"["1"]"#].map(with_slots),
        ["metadata.annotations[tikv.tidb.pingcap.com/delete-slots]: must be a JSON list of ordinals"; 3]
    );
}

#[test]
fn a_field_without_effect_is_named_and_changes_no_child() {
    let cases = [
        ("pd: {image: 'old:1'}", "spec.pd.image"),
        ("tikv: {claims: [{name: gpu}]}", "spec.tikv.claims"),
        ("ticdc: {readinessProbe: {}}", "spec.ticdc.readinessProbe"),
        ("pump: {additionalVolumeMounts: [{name: a, mountPath: /a}]}", "spec.pump.additionalVolumeMounts"),
        ("pd: {service: {port: 80}}", "spec.pd.service.port"),
        ("tidb: {service: {mysqlNodePort: 30000}}", "spec.tidb.service.mysqlNodePort"),
        ("tidb: {service: {externalTrafficPolicy: Local}}", "spec.tidb.service.externalTrafficPolicy"),
        ("tidb: {service: {loadBalancerClass: a}}", "spec.tidb.service.loadBalancerClass"),
        ("tiproxy: {configUpdateStrategy: RollingUpdate}", "spec.tiproxy.configUpdateStrategy"),
        ("tikv: {podManagementPolicy: parallel}", "spec.tikv.podManagementPolicy"),
        ("discovery: {image: mine}", "spec.discovery.image"),
        ("services: [{name: tidb, type: NodePort}]", "spec.services"),
        ("pdms: [{name: tso, replicas: 1}]", "spec.pdms"),
        ("startScriptV2FeatureFlags: [NoWaitDNS]", "spec.startScriptV2FeatureFlags"),
    ];

    let unchanged = plain().created();
    for (spec, expected) in cases {
        assert_eq!(Wanted::new(&plain().with(spec).cluster()).unwrap().unsupported(), [expected]);
        assert_eq!(plain().with(spec).created().0, unchanged.0, "{spec}");
    }
    for manifest in [plain(), elaborate(), remote()] {
        assert_eq!(Wanted::new(&manifest.cluster()).unwrap().unsupported(), [""; 0]);
    }
}

//! A fingerprint changes when what is rendered does, and only then.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use windlass_tidb_children::Component::{self, *};
use windlass_tidb_children::Fingerprint;

use crate::support::{Children, Manifest, elaborate, plain};

const ALL: &[Component] = &[Pd, TiProxy, TiFlash, TiKv, Pump, TiDb, TiCdc];

/// Each with the components of the plain cluster that it concerns.
const EDITS: &[(&str, &[Component])] = &[
    ("{pd: {replicas: 5}, tikv: {replicas: 9}, tidb: {replicas: 0}}", &[]),
    (
        "tikv: {maxFailoverCount: 1, evictLeaderTimeout: 5m, scalePolicy: {scaleInParallelism: 2}, storeLabels: [rack]}",
        &[],
    ),
    ("tikv: {requests: {storage: 1Ti}, storageClassName: fast}", &[]),
    (
        "{configUpdateStrategy: RollingUpdate, statefulSetUpdateStrategy: OnDelete, podManagementPolicy: OrderedReady}",
        &[],
    ),
    (
        "{paused: true, enablePVReclaim: true, pvReclaimPolicy: Delete, suspendAction: {suspendStatefulSet: true}}",
        &[],
    ),
    (
        "{tidb: {service: {type: NodePort}, initializer: {createPassword: true}}, pd: {service: {portName: api}}}",
        &[],
    ),
    ("discovery: {limits: {cpu: 1}}", &[]),
    ("pd: {env: [{name: TZ, value: dropped}], mountClusterClientSecret: false}", &[]),
    ("pump: {additionalVolumes: [{name: unused, emptyDir: {}}], readinessProbe: {periodSeconds: 1}}", &[]),
    ("version: v8.5.4", &[Pd, TiFlash, TiKv, Pump, TiDb, TiCdc]),
    ("timezone: Asia/Tokyo", &[Pd, TiFlash, TiKv, TiDb, TiCdc]),
    ("helper: {image: 'busybox:1.37'}", &[TiFlash, TiDb]),
    ("tlsCluster: {enabled: true}", ALL),
    ("clusterDomain: east.example", ALL),
    ("labels: {team: ''}", ALL),
    ("hostNetwork: true", ALL),
    ("serviceAccount: database", ALL),
    ("topologySpreadConstraints: [{topologyKey: zone}]", ALL),
    ("podSecurityContext: {runAsUser: 0}", ALL),
    ("preferIPv6: true", &[TiFlash, TiKv]),
    ("enableDynamicConfiguration: true", &[TiKv]),
    ("startScriptVersion: v2", &[Pd, TiKv, Pump, TiDb, TiCdc]),
    ("pd: {readinessProbe: {initialDelaySeconds: 0}}", &[Pd]),
    ("pd: {startUpScriptVersion: v1}", &[Pd]),
    ("pd: {startTimeout: 60}", &[Pd]),
    ("pd: {automountServiceAccountToken: false}", &[Pd]),
    (
        "pd: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}}]}}}",
        &[Pd],
    ),
    ("tikv: {limits: {storage: 50Gi}}", &[TiKv]),
    ("tikv: {config: {threads: 2}}", &[TiKv]),
    ("tikv: {separateRaftLog: true}", &[TiKv]),
    ("tikv: {securityContext: {allowPrivilegeEscalation: false}}", &[TiKv]),
    ("tikv: {terminationGracePeriodSeconds: 0}", &[TiKv]),
    ("tidb: {tlsClient: {enabled: true}}", &[Pd, TiProxy, TiDb]),
    ("tidb: {arguments: ['']}", &[TiDb]),
    ("tidb: {binlogEnabled: false}", &[TiDb]),
    ("tidb: {storageVolumes: [{name: log, storageSize: 1Gi, mountPath: /log}]}", &[TiDb]),
    ("tiflash: {initializer: {limits: {cpu: 1}}}", &[TiFlash]),
    ("ticdc: {config: {log-level: warn}}", &[TiCdc]),
    ("tiproxy: {additionalContainers: [{name: agent, image: agent}]}", &[TiProxy]),
];

/// The template, script and files of a component, under a ConfigMap name that says nothing.
fn rendering(children: &Children, component: Component) -> Value {
    let set = format!("orders-{}", component.name());
    let name = children.config_map_of(&set).unwrap_or(set.clone());
    let data = children.0.get(&format!("ConfigMap/{name}")).map(|config_map| &config_map["data"]);
    json!([children.template(&set).to_string().replace(&format!("\"{name}\""), &format!("\"{set}\"")), data])
}

fn concerned(before: &Manifest, after: &Manifest) -> Vec<Component> {
    let pairs = before.fingerprints().into_iter().zip(after.fingerprints());
    ALL.iter()
        .zip(pairs)
        .filter(|(_, (before, after))| before != after)
        .map(|(component, _)| *component)
        .collect()
}

#[test]
fn an_edit_concerns_just_these_components() {
    for (edit, expected) in EDITS {
        assert_eq!(concerned(&plain(), &plain().with(edit)), *expected, "{edit}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn on_any_cluster_the_fingerprint_moves_exactly_with_what_is_rendered(
        earlier in subsequence(EDITS, 0..12),
        (edit, _) in select(EDITS),
    ) {
        let before = earlier.iter().fold(plain(), |manifest, (edit, _)| manifest.with(edit));
        let after = before.with(edit);
        let (mut old, new) = (before.created(), after.created());

        let changed: Vec<_> = ALL.iter().copied().filter(|it| rendering(&old, *it) != rendering(&new, *it)).collect();
        prop_assert_eq!(&concerned(&before, &after), &changed);

        let restarted = old.reconcile(&after).restarted;
        prop_assert!(restarted.iter().all(|component| changed.contains(component)));
        for component in ALL {
            prop_assert_eq!(rendering(&old, *component), rendering(&new, *component));
        }
        prop_assert_eq!(old.reconcile(&after), Default::default());
    }
}

#[test]
fn a_spec_that_upstream_has_stored_again_is_the_same_spec() {
    let typed = plain().with(
        "tikv:
           requests: {cpu: '0.5', memory: 1024Mi}
           config: {log: {level: warn}}
           env: [{name: EMPTY, value: ''}]
           additionalContainers: [{name: a, image: a, tty: false, ports: [{containerPort: 1}]}]
           additionalVolumes: [{name: a, emptyDir: {sizeLimit: 2048Mi}}]
           additionalVolumeMounts: [{name: a, mountPath: /a, readOnly: false}]",
    );
    let stored = typed.with(
        r#"
        imagePullPolicy: IfNotPresent
        pvReclaimPolicy: Retain
        enablePVReclaim: false
        tlsCluster: {}
        discovery: {}
        pd: {baseImage: pingcap/pd, config: '', maxFailoverCount: 3, spareVolReplaceReplicas: 1, startTimeout: 30, initWaitTime: 0}
        tidb: {baseImage: pingcap/tidb, config: "[log]\n  [log.file]\n    max-backups = 3\n"}
        tikv:
          requests: {cpu: 500m, memory: 1Gi}
          config: "[log]\n  level = \"warn\"\n"
          env: [{name: EMPTY}]
          additionalContainers: [{name: a, image: a, resources: {}, ports: [{containerPort: 1, protocol: TCP}]}]
          additionalVolumes: [{name: a, emptyDir: {sizeLimit: 2Gi}}]
          additionalVolumeMounts: [{name: a, mountPath: /a}]
        "#,
    );

    assert_eq!(concerned(&typed, &stored), []);
}

#[test]
fn an_edit_that_a_patch_overrules_restarts_nothing() {
    let pinned = plain().with("pd: {additionalContainers: [{name: pd, image: 'mirror/pd:v8.5.3'}]}");

    assert_eq!(pinned.created().reconcile(&pinned.with("pd: {version: v8.5.4}")), Default::default());
}

#[test]
fn the_usual_dns_policy_is_an_edit_where_it_is_not_the_default() {
    let on_host = plain().with("pd: {hostNetwork: true}");

    assert_eq!(concerned(&on_host, &on_host.with("dnsPolicy: ClusterFirst")), [Pd]);
    assert_eq!(concerned(&on_host, &on_host.with("pd: {dnsPolicy: ClusterFirstWithHostNet}")), []);
}

/// Running clusters hold these values, and one that moves restarts their pods. Do not update them: keep the
/// inputs as they were, or raise the format.
#[test]
fn the_stored_format_is_pinned() {
    let fingerprints = [plain(), elaborate()].map(|manifest| manifest.fingerprints()).concat();

    let pinned = [
        "1.06cf2dff71bc419a.a5ac9e7dbcebb8bb.5cd82bd28d983bd6",
        "1.f63b4cf4c3f7b68e.baa3ae6df60a0e96.205fb6e30a7e8110",
        "1.dc2f23cb5330bf10.0000000000000000.636d0ab2ab702300",
        "1.d05980abdc859fe9.59040056f182b5c6.5cd82bd28d983bd6",
        "1.ffa54e909af4e92c.0000000000000000.a4385d779698056b",
        "1.98be419773c2e37c.6e293f20ca915b33.636875c27421d06e",
        "1.a9cd0a7183977caa.0000000000000000.0000000000000000",
        "1.63360ff88a2375cf.c990ef57760ad393.397bd3a29298add5",
        "1.c2ae6700a66d5b40.a14162ca5ddd795c.73b51fafd66030b6",
        "1.7f1909804c9f8a14.b5eebc89b2d850a3.ef98f5be84dfa33c",
        "1.c78f07ae9379c223.e6cd80290621afd0.b1c43b99c722c7b4",
        "1.ebf7cf06521d12f9.0000000000000000.b14ba76d7fa8935c",
        "1.5f49185556330e76.83ef89077d6957ce.6a83903c9995e515",
        "1.fcb0148f423935e4.0000000000000000.b1ecfce702de4ef1",
        "1.436c8ff5d5479f51.17e492c744fbea16.a03b8c31253efc58",
        "1.de900bd98695d5b6.0000000000000000.fa04df6e707b5814",
    ];
    assert_eq!(fingerprints.iter().map(Fingerprint::to_string).collect::<Vec<_>>(), pinned);
    assert_eq!(pinned[0].parse(), Ok(plain().fingerprint(Pd)));
    for other in ["", "2.1.2.3", "1.1.2", "1.1.2.x", "1.1.2.3.4"] {
        assert!(other.parse::<Fingerprint>().is_err(), "{other}");
    }
}

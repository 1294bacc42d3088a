//! What is admitted, and which field a refusal names.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use proptest::prelude::*;
use serde_json::{Value, json};
use windlass_runtime::Selector;
use windlass_workloads::Settings;
use windlass_workloads::admission::rules::{self, Findings, selectors_compete, selectors_overlap};
use windlass_workloads::admission::{defaults, unknown_fields};

const CLONE_SET: &str = "CloneSet";
const STATEFUL_SET: &str = "StatefulSet";
const DAEMON_SET: &str = "DaemonSet";
const BROADCAST_JOB: &str = "BroadcastJob";
const CRON_JOB: &str = "AdvancedCronJob";
const BUDGET: &str = "PodUnavailableBudget";

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(&format!("{{{text}}}")).unwrap()
}

/// A valid object, with `edit` merged into its spec.
fn manifest(kind: &str, edit: &str) -> Value {
    let pod = "containers: [{name: web, image: 'web:1'}]";
    let job = format!("template: {{spec: {{restartPolicy: Never, {pod}}}}}");
    let mut spec = yaml(&match kind {
        BROADCAST_JOB => job,
        CRON_JOB => format!("schedule: '@daily', template: {{broadcastJobTemplate: {{spec: {{{job}}}}}}}"),
        BUDGET => "selector: {matchLabels: {app: web}}, maxUnavailable: 1".into(),
        _ => format!(
            "selector: {{matchLabels: {{app: web}}}}, template: {{metadata: {{labels: {{app: web}}}}, spec: {{{pod}}}}}"
        ),
    });
    json_patch::merge(&mut spec, &yaml(edit));
    json!({ "kind": kind, "metadata": { "name": "web" }, "spec": spec })
}

fn admit(mut object: Value, old: Option<&Value>, settings: &Settings) -> Findings {
    let kind = object["kind"].as_str().unwrap().to_owned();
    defaults::apply(&kind, &mut object, old, settings);
    rules::check(&kind, &object, old, settings)
}

fn create(kind: &str, edit: &str) -> Findings {
    admit(manifest(kind, edit), None, &Settings::default())
}

fn update(kind: &str, before: &str, after: &str, settings: &Settings) -> Findings {
    let mut old = manifest(kind, before);
    defaults::apply(kind, &mut old, None, settings);
    admit(manifest(kind, after), Some(&old), settings)
}

/// The fields that the findings name.
fn named(findings: &[String]) -> String {
    findings.iter().map(|finding| finding.split_once(": ").unwrap().0).collect::<Vec<_>>().join(" ")
}

/// Each line is an edit, `=>`, and the fields that are refused.
fn assert_verdicts(kind: &str, table: &str) {
    for (edit, fields) in table.trim().lines().map(|line| line.split_once("=>").unwrap()) {
        let faults = create(kind, edit).faults;
        assert_eq!(named(&faults), fields.trim(), "{edit}: {faults:?}");
    }
}

#[test]
fn a_clone_set_must_be_able_to_roll() {
    assert_verdicts(CLONE_SET, "
        updateStrategy: {type: OnDelete} =>
        updateStrategy: {type: Rolling} => spec.updateStrategy.type
        updateStrategy: {maxUnavailable: 0%} => spec.updateStrategy.maxUnavailable
        updateStrategy: {maxUnavailable: 0, maxSurge: 1%} =>
        updateStrategy: {maxUnavailable: 0}, replicas: 0 =>
        updateStrategy: {partition: '3'} => spec.updateStrategy.partition
        updateStrategy: {type: InPlaceOnly, maxSurge: 1} => spec.updateStrategy.maxSurge
        updateStrategy: {scatterStrategy: [{key: a, value: b}, {key: a, value: b}]} => spec.updateStrategy.scatterStrategy
        progressDeadlineSeconds: 5, minReadySeconds: 5 => spec.progressDeadlineSeconds
        scaleStrategy: {podsToDelete: [a, a]} => spec.scaleStrategy.podsToDelete
        replicas: -1 => spec.replicas
        selector: {matchLabels: null} => spec.selector
        selector: {matchLabels: {app: db}} => spec.template.metadata.labels
        selector: {matchExpressions: [{key: a, operator: In}]} => spec.selector.matchExpressions[0].values
    ");
}

#[test]
fn a_priority_is_of_one_sort_and_within_bounds() {
    let strategy =
        yaml("orderPriority: [{orderedKey: ''}], weightPriority: [{weight: 101, matchSelector: {}}]");

    let faults = rules::priority("p", Some(&serde_json::from_value(strategy).unwrap()));

    assert_eq!(
        named(&faults),
        "p p.orderPriority[0].orderedKey p.weightPriority[0].weight p.weightPriority[0].matchSelector"
    );
}

#[test]
fn a_mistake_in_a_template_is_named() {
    assert_verdicts(CLONE_SET, "
        template: {spec: {containers: []}} => spec.template.spec.containers
        template: {spec: {containers: [{name: Web}]}} => spec.template.spec.containers[0].name spec.template.spec.containers[0].image
        template: {spec: {initContainers: [{name: web, image: a}]}} => spec.template.spec.containers
        template: {spec: {containers: [{name: a, image: a, env: [{name: A, value: 1}]}]}} => spec.template.spec.containers[0].env[0].value
        template: {spec: {restartPolicy: Never}} => spec.template.spec.restartPolicy
        template: {spec: {activeDeadlineSeconds: 5}} => spec.template.spec.activeDeadlineSeconds
        template: {spec: {fromTheFuture: true}} =>
        template: {metadata: {labels: {tier: a b}}} => spec.template.metadata.labels[tier]
        template: 7 => spec.template
        volumeClaimTemplates: [{spec: {accessModes: []}}] => spec.volumeClaimTemplates[0].metadata.name
    ");
}

#[test]
fn a_mount_names_a_volume_or_a_claim_template() {
    let mounts =
        "template: {spec: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /d}]}]}}";

    let fault =
        r#"spec.template.spec.containers[0].volumeMounts: no volume or claim template is named "data""#;
    assert_eq!(create(CLONE_SET, mounts).faults, [fault]);
    assert_eq!(
        create(CLONE_SET, &format!("{mounts}, volumeClaimTemplates: [{{metadata: {{name: data}}}}]")),
        Findings::default()
    );
}

#[test]
fn a_container_is_held_to_its_limits_and_to_the_privileged_flag() {
    let container = [yaml(
        "name: a, image: a, securityContext: {privileged: true}, resources: {limits: {cpu: 1, memory: 1GB}, requests: {cpu: 2}}",
    )];
    let strict = Settings { allow_privileged: false, ..Settings::default() };

    let resources = "c[0].resources.limits[memory] c[0].resources.requests[cpu]";
    assert_eq!(named(&rules::containers("c", &container, &Settings::default())), resources);
    assert_eq!(
        named(&rules::containers("c", &container, &strict)),
        format!("{resources} c[0].securityContext.privileged")
    );
}

#[test]
fn a_stateful_set_leaves_its_order_only_if_it_is_parallel() {
    assert_verdicts(STATEFUL_SET, "
        updateStrategy: {rollingUpdate: {maxUnavailable: 2}} => spec.updateStrategy.rollingUpdate.maxUnavailable
        updateStrategy: {rollingUpdate: {unorderedUpdate: {}}} => spec.updateStrategy.rollingUpdate.unorderedUpdate
        updateStrategy: {rollingUpdate: {maxUnavailable: 20%, unorderedUpdate: {}}}, podManagementPolicy: Parallel =>
        scaleStrategy: {maxUnavailable: 0}, podManagementPolicy: Parallel => spec.scaleStrategy.maxUnavailable
        updateStrategy: {rollingUpdate: {minReadySeconds: 301}} => spec.updateStrategy.rollingUpdate.minReadySeconds
        updateStrategy: {rollingUpdate: {podUpdatePolicy: InPlaceIfPossible}} => spec.template.spec.readinessGates
        updateStrategy: {type: OnDelete, rollingUpdate: {paused: true}} => spec.updateStrategy.rollingUpdate
        reserveOrdinals: [0, 3-2000000000] =>
        reserveOrdinals: [-1, 7-3, '4'] => spec.reserveOrdinals[0] spec.reserveOrdinals[1] spec.reserveOrdinals[2]
        persistentVolumeClaimRetentionPolicy: {whenScaled: delete} => spec.persistentVolumeClaimRetentionPolicy.whenScaled
    ");
}

#[test]
fn a_daemon_set_either_surges_or_goes_unavailable() {
    assert_verdicts(DAEMON_SET, "
        updateStrategy: {rollingUpdate: {maxSurge: 10%}} =>
        updateStrategy: {rollingUpdate: {maxUnavailable: 0}} => spec.updateStrategy.rollingUpdate.maxUnavailable
        updateStrategy: {rollingUpdate: {maxUnavailable: 1, maxSurge: 1}} => spec.updateStrategy.rollingUpdate.maxSurge
        updateStrategy: {rollingUpdate: {rollingUpdateType: InPlaceIfPossible, maxSurge: 1}} => spec.updateStrategy.rollingUpdate.maxSurge
        updateStrategy: {rollingUpdate: {partition: 101%}} => spec.updateStrategy.rollingUpdate.partition
        lifecycle: {inPlaceUpdate: {markPodNotReady: true}} => spec.lifecycle.inPlaceUpdate
    ");
}

#[test]
fn a_broadcast_job_must_be_able_to_end() {
    assert_verdicts(BROADCAST_JOB, "
        completionPolicy: {ttlSecondsAfterFinished: 5} =>
        completionPolicy: {type: Never, ttlSecondsAfterFinished: 5} => spec.completionPolicy.ttlSecondsAfterFinished
        template: {spec: {restartPolicy: null}} => spec.template.spec.restartPolicy
        template: {metadata: {labels: {broadcastjob-name: a}}} => spec.template.metadata.labels
    ");
}

#[test]
fn a_cron_job_has_one_template_that_we_serve() {
    assert_verdicts(CRON_JOB, "
        paused: true =>
        template: {jobTemplate: {spec: {}}} => spec.template
        template: {broadcastJobTemplate: null} => spec.template
        template: {broadcastJobTemplate: null, jobTemplate: {spec: {}}} => spec.template.jobTemplate.spec.template.spec.containers
        template: {broadcastJobTemplate: null, imageListPullJobTemplate: {spec: {}}} => spec.template.imageListPullJobTemplate
    ");
}

#[test]
fn a_budget_has_one_target_and_one_limit() {
    assert_verdicts(
        BUDGET,
        "
        selector: null, targetRef: {apiVersion: apps/v1, kind: Deployment, name: web} =>
        selector: null, targetRef: {apiVersion: apps/v1, kind: Deployment} => spec.targetRef.name
        selector: null => spec
        minAvailable: 1 => spec
        maxUnavailable: 101% => spec.maxUnavailable
    ",
    );
    let mut misspelt = manifest(BUDGET, "");
    misspelt["metadata"]["annotations"] = yaml("kruise.io/pub-protect-operations: 'DELETE,Evict'");
    assert_eq!(
        named(&admit(misspelt, None, &Settings::default()).faults),
        "metadata.annotations[kruise.io/pub-protect-operations]"
    );
}

#[test]
fn some_fields_cannot_be_edited() {
    let narrower = "selector: {matchExpressions: [{key: app, operator: Exists}]}";
    for (kind, edit, refused) in [
        (CLONE_SET, narrower, "spec.selector"),
        (CLONE_SET, "selector: {matchExpressions: []}", ""),
        (DAEMON_SET, narrower, "spec.selector"),
        (BUDGET, narrower, "spec.selector"),
        (
            STATEFUL_SET,
            "serviceName: a, podManagementPolicy: Parallel",
            "spec.serviceName spec.podManagementPolicy",
        ),
        (STATEFUL_SET, "serviceName: '', replicas: 3", ""),
        (
            CRON_JOB,
            "template: {broadcastJobTemplate: {spec: {parallelism: 1}}}",
            "spec.template.broadcastJobTemplate",
        ),
        (
            CRON_JOB,
            "template: {broadcastJobTemplate: {metadata: {labels: {a: b}}, spec: {paused: false}}}, schedule: '@hourly'",
            "",
        ),
    ] {
        assert_eq!(named(&update(kind, "", edit, &Settings::default()).faults), refused, "{kind} {edit}");
    }
}

#[test]
fn in_place_only_lets_nothing_change_but_images_and_metadata() {
    let refused = |template: &str| {
        let edit = format!("updateStrategy: {{type: InPlaceOnly}}, template: {{{template}}}");
        named(&update(CLONE_SET, "", &edit, &Settings::default()).faults)
    };

    assert_eq!(refused("metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: 'web:2'}]}"), "");
    assert_eq!(refused("spec: {containers: [{name: web, image: 'web:2', args: [a]}]}"), "spec.template.spec");
}

#[test]
fn claims_that_follow_their_template_can_only_change_size() {
    let mut settings = Settings::default();
    settings.gates.resize_claims = true;
    let claim = |class: &str, size: &str| {
        let spec = format!("storageClassName: {class}, resources: {{requests: {{storage: {size}}}}}");
        format!(
            "volumeClaimUpdateStrategy: {{type: OnPodRollingUpdate}}, volumeClaimTemplates: [{{metadata: {{name: d}}, spec: {{{spec}}}}}]"
        )
    };
    let refused = |after: &str| named(&update(STATEFUL_SET, &claim("slow", "1Gi"), after, &settings).faults);

    assert_eq!(refused(&claim("slow", "2Gi")), "");
    assert_eq!(refused(&claim("fast", "1Gi")), "spec.volumeClaimTemplates");
}

#[test]
fn a_stored_object_is_refused_only_for_new_faults() {
    let broken = "template: {spec: {containers: [{name: Web, image: a}]}}";
    let stored = manifest(STATEFUL_SET, broken);
    let refused = |edit: &str| {
        admit(manifest(STATEFUL_SET, &format!("{broken}, {edit}")), Some(&stored), &Settings::default())
            .faults
    };

    assert_eq!(named(&refused("")), "");
    assert_eq!(named(&refused("replicas: 0")), "");
    assert_eq!(named(&refused("replicas: -1")), "spec.replicas");
}

#[test]
fn what_will_not_work_is_admitted_with_a_warning() {
    let mut object = manifest(
        CLONE_SET,
        "template: {spec: {containers: [{name: a, image: a, env: [{name: KRUISE_CONTAINER_PRIORITY}]}]}}",
    );
    object["metadata"]["annotations"] = yaml("apps.kruise.io/image-predownload-parallelism: '3'");
    let unserved = admit(object, None, &Settings::default());
    let endless = create(
        CRON_JOB,
        "template: {broadcastJobTemplate: {spec: {template: {spec: {restartPolicy: Always}}}}}",
    );

    assert_eq!([unserved.faults, endless.faults].concat(), [""; 0]);
    assert_eq!(unserved.warnings.iter().filter(|warning| warning.ends_with("is not yet served")).count(), 2);
    assert_eq!(
        named(&endless.warnings),
        "spec.template.broadcastJobTemplate.spec.template.spec.restartPolicy"
    );
}

#[test]
fn selectors_on_different_keys_overlap_but_do_not_compete() {
    let selector = |text: &str| serde_json::from_value::<LabelSelector>(yaml(text)).unwrap();
    let (web, blue) = (selector("matchLabels: {app: web}"), selector("matchLabels: {colour: blue}"));

    assert!(selectors_overlap(&web, &blue));
    assert!(!selectors_compete(&web, &blue));
    assert!(!selectors_overlap(&web, &selector("matchLabels: {app: db}")));
    assert!(!selectors_overlap(&web, &selector("matchExpressions: [{key: colour, operator: Exists}]")));
}

fn selectors_on_one_key() -> impl Strategy<Value = LabelSelector> {
    let values = prop::sample::subsequence(["a", "b", "c"].map(String::from).to_vec(), 1..=3);
    let requirement = (prop::sample::select(&["In", "NotIn", "Exists", "DoesNotExist"]), values).prop_map(
        |(operator, values)| LabelSelectorRequirement {
            key: "k".into(),
            operator: operator.into(),
            values: operator.ends_with("In").then_some(values),
        },
    );
    prop::collection::vec(requirement, 1..3)
        .prop_map(|all| LabelSelector { match_expressions: Some(all), match_labels: None })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn selectors_compete_exactly_if_some_pod_matches_both(one in selectors_on_one_key(), other in selectors_on_one_key()) {
        let labelled = ["a", "b", "c", "d"].map(|value| BTreeMap::from([("k".to_owned(), value.to_owned())]));
        let matches_both = |labels| [&one, &other].iter().all(|selector| Selector::try_from(*selector).unwrap().matches(labels));

        prop_assert_eq!(selectors_compete(&one, &other), labelled.iter().chain([&BTreeMap::new()]).any(matches_both));
    }
}

#[test]
fn a_field_that_upstream_dropped_comes_back_only_with_an_edit_that_recreates_the_pods() {
    let settings = Settings::default();
    let mut old = manifest(CLONE_SET, "");
    defaults::apply(CLONE_SET, &mut old, None, &settings);
    for (more, is_kept) in
        [("image: 'web:1'", false), ("image: 'web:2'", false), ("image: 'web:1', tty: true", true)]
    {
        let container = format!("{{name: web, {more}, imagePullSecrets: [{{name: key}}]}}");
        let mut new = manifest(CLONE_SET, &format!("template: {{spec: {{containers: [{container}]}}}}"));

        let warnings = unknown_fields::hold_back(CLONE_SET, &mut new, &old, &settings);

        assert_eq!(new["spec"]["template"]["spec"]["containers"][0]["imagePullSecrets"].is_array(), is_kept);
        assert_eq!(
            named(&warnings),
            if is_kept { "" } else { "spec.template.spec.containers.0.imagePullSecrets" }
        );
    }
}

const MOUNTS_DATA: &str = "template: {spec: {containers: [{name: web, image: web, volumeMounts: [{name: data, mountPath: /data}]}]}}";

#[test]
fn a_stateful_set_may_mount_what_a_webhook_adds() {
    let found = create(STATEFUL_SET, MOUNTS_DATA);

    assert_eq!(
        (found.faults.len(), &*named(&found.warnings)),
        (0, "spec.template.spec.containers[0].volumeMounts")
    );
}

#[test]
fn failure_07_a_stateful_set_keeps_a_claim_template_that_its_partition_needs() {
    let before = format!("{MOUNTS_DATA}, volumeClaimTemplates: [{{metadata: {{name: data}}}}]");
    for (partition, refused) in [(0, ""), (1, "spec.volumeClaimTemplates")] {
        let after = format!("updateStrategy: {{rollingUpdate: {{partition: {partition}}}}}");

        assert_eq!(named(&update(STATEFUL_SET, &before, &after, &Settings::default()).faults), refused);
    }
}

//! `k8s` settings, applied to a rendered istiod.

use serde_json::json;
use windlass_istio::render::settings;

use super::*;

const RENDERED: &str = "
    - kind: Deployment
      metadata: {name: istiod, labels: {app: istiod}}
      spec:
        selector: {matchLabels: {app: istiod}}
        strategy: {rollingUpdate: {maxSurge: 100%}}
        template:
          spec:
            tolerations: [{key: chart}]
            containers:
              - name: other
              - name: discovery
                resources: {requests: {cpu: 500m, memory: 2Gi}}
                env: [{name: A, value: a}, {name: B, valueFrom: {fieldRef: {}}}, {name: C, value: c}]
    - kind: Service
      metadata: {name: istiod}
      spec: {ports: [{name: xds, port: 15012, targetPort: 1}, {name: https, port: 443, protocol: TCP}]}
    - kind: HorizontalPodAutoscaler
      metadata: {name: istiod}
      spec: {maxReplicas: 5}";
const MAIN: &str = "/0/spec/template/spec/containers/1";

fn applied(k8s: &str, values: &str) -> (Value, Vec<String>) {
    let mesh = resolve(NEW, &format!("{{components: {{pilot: {{k8s: {{{k8s}}}}}}}, values: {{{values}}}}}"));
    let (mut objects, mut warnings) = (serde_saphyr::from_str(RENDERED).unwrap(), Vec::new());
    settings::apply(part(&mesh, Component::Pilot), &mut objects, &mut warnings).unwrap();
    (json!(objects), warnings)
}

#[test]
fn each_setting_is_merged_into_its_place() {
    let (env, resources) = (format!("{MAIN}/env"), format!("{MAIN}/resources"));
    for (k8s, place, expected) in [
        ("tolerations: [{key: own}]", "/0/spec/template/spec/tolerations", "[{key: own}]"),
        ("podAnnotations: {a: b}", "/0/spec/template/metadata/annotations", "{a: b}"),
        ("replicaCount: 3", "/0/spec/replicas", "3"),
        ("strategy: {type: Recreate}", "/0/spec/strategy", "{type: Recreate}"),
        ("resources: {requests: {cpu: 1}}", &resources, "requests: {cpu: 1, memory: 2Gi}"),
        // The order is that of a strategic merge patch.
        (
            "env: [{name: NEW, value: new}, {name: B, value: b}]",
            &env,
            "[{name: NEW, value: new}, {name: A, value: a}, {name: B, value: b}, {name: C, value: c}]",
        ),
        (
            "service: {type: NodePort, ports: [{name: quic, port: 443, protocol: udp}, {name: grpc, port: 15012}]}",
            "/1/spec",
            "{type: NodePort, ports: [{name: grpc, port: 15012, protocol: TCP}, {name: https, port: 443, protocol: TCP},
              {name: quic, port: 443, protocol: UDP}]}",
        ),
        // As upstream's operator stored them.
        (
            "securityContext: {runAsUser: '1337', supplementalGroups: ['5']}",
            "/0/spec/template/spec/securityContext",
            "{runAsUser: 1337, supplementalGroups: [5]}",
        ),
        ("tolerations: [{key: '', tolerationSeconds: 0}]", "/0/spec/template/spec/tolerations", "[{}]"),
        ("podAnnotations: {port: '80', empty: ''}", "/0/spec/template/metadata/annotations", "{port: '80', empty: ''}"),
        ("hpaSpec: {minReplicas: 2}", "/3/spec/minAvailable", "1"),
        ("serviceAnnotations: {a: b}", "/1/metadata/annotations", "{a: b}"),
        // The chart rendered no budget, as from Istio 1.24 on.
        ("podDisruptionBudget: {maxUnavailable: 2}", "/3/spec", "{maxUnavailable: 2, selector: {matchLabels: {app: istiod}}}"),
    ] {
        let (objects, warnings) = applied(k8s, "");
        assert_eq!((objects.pointer(place), warnings), (Some(&yaml(expected)), vec![]), "{k8s}");
    }
}

#[test]
fn metrics_in_the_old_form_are_converted() {
    let old = "hpaSpec: {metrics: [
        {type: Resource, resource: {name: cpu, targetAverageUtilization: 70}},
        {type: Pods, pods: {metricName: requests, targetAverageValue: 5}},
        {type: Object, object: {target: {kind: Service, name: a}, metricName: hits, targetValue: 1k}},
        {type: External, external: {metricName: queue, metricSelector: {}, targetValue: 9}}]}";
    let new = "[
        {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}},
        {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 5}}},
        {type: Object, object: {describedObject: {kind: Service, name: a}, metric: {name: hits}, target: {type: Value, value: 1k}}},
        {type: External, external: {metric: {name: queue, selector: {}}, target: {type: Value, value: 9}}}]";

    for given in [old, &format!("hpaSpec: {{metrics: {new}}}")] {
        assert_eq!(applied(given, "").0[2]["spec"], json!({"maxReplicas": 5, "metrics": yaml(new)}));
    }
}

#[test]
fn a_setting_without_effect_changes_nothing_and_says_why() {
    for (k8s, values, cause) in [
        ("replicaCount: 3", "pilot: {autoscaleEnabled: true}", "autoscaleEnabled is true"),
        ("volumes: [{name: a}]", "", "use an overlay"),
        (
            "podDisruptionBudget: {minAvailable: 2}",
            "global: {defaultPodDisruptionBudget: {enabled: false}}",
            "PodDisruptionBudget istiod",
        ),
    ] {
        let (objects, warnings) = applied(k8s, values);
        assert_eq!(objects, yaml(RENDERED));
        assert!(
            matches!(&warnings[..], [only] if only.contains("has no effect") && only.ends_with(cause)),
            "{warnings:?}"
        );
    }
    assert_eq!(applied("replicaCount: 0", ""), (yaml(RENDERED), vec![]));
}

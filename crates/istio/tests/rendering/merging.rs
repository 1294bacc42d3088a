//! Istio 1.23's rules for laying a spec over its profile, with the charts of any version.

use super::*;

fn workloads(mesh: &Mesh) -> Vec<String> {
    let with_workload = mesh.parts.iter().filter(|part| !part.name.is_empty());
    with_workload
        .map(|part| format!("{}/{}", part.namespace, part.name).replace("istio-system/", ""))
        .collect()
}

#[test]
fn components_are_switched_and_placed_alike_under_every_version() {
    let cases: [(&str, &[&str]); 8] = [
        ("null", &["istiod", "istio-ingressgateway"]),
        (
            "components: {ingressGateways: [{name: edge, enabled: true}]}",
            &["istiod", "edge", "istio-ingressgateway"],
        ),
        (
            "components: {cni: {}, ingressGateways: [{name: edge}, {name: istio-ingressgateway}]}",
            &["istiod", "istio-ingressgateway"],
        ),
        ("components: {ingressGateways: []}", &["istiod", "istio-ingressgateway"]),
        (
            "{components: {egressGateways: [{name: other}]}, values: {gateways: {istio-egressgateway: {enabled: true}}}}",
            &["istiod", "istio-ingressgateway", "istio-egressgateway"],
        ),
        ("{revision: blue, values: {gateways: {istio-ingressgateway: {enabled: false}}}}", &["istiod-blue"]),
        ("values: {global: {istioNamespace: mesh}}", &["mesh/istiod", "mesh/istio-ingressgateway"]),
        (
            "{namespace: first, values: {global: {istioNamespace: second}}, components: {pilot: {namespace: own}}}",
            &["own/istiod", "first/istio-ingressgateway"],
        ),
    ];
    for (spec, expected) in cases {
        for version in [OLD, NEW] {
            assert_eq!(workloads(&resolve(version, spec)), expected, "{spec}");
        }
    }
}

#[test]
fn some_lists_are_merged_by_key_the_rest_are_replaced_and_a_null_removes() {
    let spec = "
        meshConfig:
          extensionProviders: [{name: logs, envoyFileAccessLog: {path: /dev/stderr}}, {name: new, prometheus: {}}]
          discoverySelectors: [{matchLabels: {mesh: two}}]
          accessLogFile: null";
    let profile = yaml(
        "
        extensionProviders: [{name: first, prometheus: {}}, {name: logs, envoyFileAccessLog: {logFormat: {text: short}}}]
        discoverySelectors: [{matchLabels: {mesh: one}}]
        accessLogFile: /dev/stdout",
    );

    let mesh = resolve_with(NEW, spec, |setting| setting.profile["meshConfig"] = profile).unwrap();

    let expected = "
        extensionProviders:
          - {name: first, prometheus: {}}
          - {name: logs, envoyFileAccessLog: {logFormat: {text: short}, path: /dev/stderr}}
          - {name: new, prometheus: {}}
        discoverySelectors: [{matchLabels: {mesh: two}}]";
    assert_eq!(part(&mesh, Component::Pilot).values()["meshConfig"], yaml(expected));
}

#[test]
fn pilots_values_win_over_its_k8s_settings() {
    let spec = "
        components: {pilot: {k8s: {env: [{name: B, value: b}, {name: C, value: c}], resources: {requests: {cpu: 1, memory: 1Gi}}}}}
        values: {pilot: {env: {A: true, C: 200}, resources: {requests: {cpu: 2m}}, rollingMaxSurge: 10%, nodeSelector: {big: true}}}";

    let mesh = resolve(OLD, spec);

    let expected = "
        env: [{name: B, value: b}, {name: C, value: c}, {name: A, value: 'true'}, {name: C, value: '200'}]
        resources: {requests: {cpu: 2m, memory: 1Gi}}
        strategy: {rollingUpdate: {maxSurge: 10%}}
        nodeSelector: {big: 'true'}";
    assert_eq!(serde_json::json!(part(&mesh, Component::Pilot).k8s), yaml(expected));
}

#[test]
fn on_gke_later_charts_put_the_cni_agent_in_kube_system() {
    let on_gke = |version| {
        let mesh = resolve_with(version, "components: {cni: {enabled: true}}", |it| {
            it.kubernetes = "v1.33.1-gke.100"
        })
        .unwrap();
        let cni = part(&mesh, Component::Cni);
        (cni.namespace.clone(), cni.values()["global"]["platform"].clone())
    };

    assert_eq!(on_gke(NEW), ("kube-system".into(), "gke".into()));
    assert_eq!(on_gke(OLD), ("istio-system".into(), Value::Null));
}

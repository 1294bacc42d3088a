//! What is refused, and in which words.

use super::*;

fn forced(spec: &str) -> Result<Mesh, Problem> {
    resolve_with(NEW, spec, |setting| setting.force = true)
}

#[test]
fn a_fault_is_named_by_its_key_and_force_makes_it_a_warning() {
    let specs = [
        "profil: demo",
        "components: {pilots: {}}",
        "components: {base: {namespace: a}, pilot: {name: b}}",
        "components: {ingressGateways: [{name: istio-ingressgateway, k8s: {replicas: 2}}]}",
        "components: {pilot: {k8s: {tolerations: [{key: a, efect: NoSchedule}]}}}",
        "components: {pilot: {k8s: {env: [{name: A, value: 1}]}}}",
        "components: {pilot: {k8s: {hpaSpec: {maxReplica: 3}}}}",
        "values: {global: {proxy: {loglevel: debug}}}",
        "values: {pilot: {autoscaleEnabled: 'false'}}",
        "values: {gateways: {istio-ingressgateway: {ports: {port: 80}}}}",
        "values: {global: {proxy: {includeIPRanges: '10.0.0.0/8,10.1.2.3', excludeInboundPorts: '80,http'}}}",
        "values: {global: {pilotCertProvider: kubernetes}}",
        "values: {meshConfig: {defaultConfig: {holdApplicationUntilProxyStart: true}}}",
        "values: {pilot: {autoscale_min: 3}}",
        "meshConfig: {defaultConfig: {proxyMetadata: {ISTIO_META_DNS_CAPTURE: true}}}",
        "meshConfig: {outboundTrafficPolicy: {mode: REGISTRY}}",
        "meshConfig: {extensionProviders: [{name: a, zipkin: {host: b}}]}",
        "meshConfig: {connectTimeout: 5, proxyListenPort: 70000, trustDomain: 'a b'}",
        "{hub: 'https://registry.example', tag: 'a b'}",
    ];
    let messages = specs.map(|spec| {
        let message = resolve_with(NEW, spec, |_| {}).unwrap_err().message;
        assert_eq!(forced(spec).unwrap().warnings.join("; "), message);
        message
    });

    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn force_does_not_let_through_what_cannot_be_rendered_or_is_no_name() {
    let gateways: Vec<_> = (0..200).map(|index| format!("{{name: g{index}, enabled: true}}")).collect();
    let specs = [
        "text",
        "revision: 1.30.3",
        "namespace: --post-renderer=x",
        "values: [a]",
        "values: {revision: canary}",
        "components: {pilot: {enabled: 'yes'}}",
        "components: {ingressGateways: [{enabled: true}]}",
        "components: {egressGateways: [{name: istio-ingressgateway, enabled: true}]}",
        "components: {istiodRemote: {enabled: true}}",
        &format!("components: {{egressGateways: [{}]}}", gateways.join(", ")),
    ];

    insta::assert_snapshot!(specs.map(|spec| forced(spec).unwrap_err().message).join("\n"));
}

#[test]
fn what_is_valid_but_has_no_effect_draws_a_warning() {
    let spec = "
        tag: 1.30
        addonComponents: {kiali: {}}
        components:
          pilot: {tag: 1.23.6, k8s: {securityContext: {runAsUser: 0}, overlays: [{kind: A, name: a}, {kind: A, name: a}]}}
          istiodRemote: {k8s: {}}
          ingressGateways: [{name: idle}, {name: edge, hub: other, tag: other}, {name: edge, enabled: true}]
        values:
          global: {autoscalingv2API: true, nativeNftables: true, proxy: {image: null}}
          gateways: {istio-ingressgateway: {ports: [{name: http, port: 80}]}}";
    let warnings = |version| {
        let mesh = resolve_with(version, spec, |setting| {
            setting.chart_defaults = yaml("global: {proxy: {image: a}}")
        });
        mesh.unwrap().warnings.join("\n")
    };

    insta::assert_snapshot!([OLD, NEW].map(warnings).join("\n\n"));
}

#[test]
fn other_spellings_free_maps_and_keys_that_only_the_charts_know_pass() {
    let spec = "
        hub: localhost:5000/istio
        tag: 1.30.3@sha256:0123456789abcdef0123456789abcdef
        meshConfig: {trust_domain: example.org, defaultConfig: {proxyMetadata: {ANY: a}}}
        components: {pilot: {k8s: {resources: {limits: {cpu: 2, memory: 1Gi}}}}}
        values: {global: {future: {flag: 1}, proxy: {includeIPRanges: '*', excludeInboundPorts: 80}}, pilot: {env: {ANY: 1}}}
        unvalidatedValues: {anything: 1}";

    let mesh =
        resolve_with(NEW, spec, |setting| setting.chart_defaults = yaml("global: {future: {}}")).unwrap();

    assert_eq!(mesh.warnings, [""; 0]);
}

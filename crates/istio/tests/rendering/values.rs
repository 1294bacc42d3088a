//! What each chart is given.

use super::*;

const SPEC: &str = "
    hub: own.example/istio
    tag: 20260101
    revision: blue
    meshConfig: {trustDomain: spec.example, enableTracing: true}
    components:
      cni: {enabled: true, tag: cni}
      ztunnel: {enabled: true, hub: ztunnel.example}
      ingressGateways:
        - {name: istio-ingressgateway, enabled: false}
        - {name: edge, enabled: true, tag: edge, label: {tier: edge}, k8s: {service: {ports: [{name: tls, port: 8443}]}}}
    values:
      meshConfig: {trustDomain: values.example}
      ownerName: values
      ztunnel: {logLevel: debug}
    unvalidatedValues: {ownerName: unvalidated}";

fn shown(version: &str) -> String {
    let mesh = resolve(version, SPEC);
    let show = |component| {
        format!("# {component}\n{}", serde_saphyr::to_string(&part(&mesh, component).values()).unwrap())
    };
    [Component::Ztunnel, Component::IngressGateways].map(show).concat()
}

#[test]
fn the_values_for_the_operators_own_charts() {
    insta::assert_snapshot!(shown(OLD));
}

#[test]
fn the_values_for_later_charts() {
    insta::assert_snapshot!(shown(NEW));
}

#[test]
fn a_cni_that_is_installed_separately_stays_in_use_after_an_upgrade() {
    let mesh = resolve(NEW, "values: {istio_cni: {enabled: true, chained: false}}");

    assert_eq!(
        *part(&mesh, Component::Pilot).own_value("cni"),
        yaml("{enabled: true, chained: false, provider: multus}")
    );
}

//! The rules that a spec must keep. Those returned as an error hold under `--force` too: nothing could be
//! rendered, or a name would end up in a URL or a command line.

use std::{collections::BTreeSet, sync::LazyLock, time::Duration};

use k8s_openapi::api::{
    apps::v1 as apps, autoscaling::v2 as autoscaling, core::v1 as core, policy::v1 as policy,
};
use regex::bytes::Regex;
use semver::Version;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use windlass_api::istio::{ComponentSpec, IstioOperatorSpec, KubernetesSettings};
use windlass_runtime::{is_dns_label, is_dns_subdomain, parse_duration};

use super::{Findings, Part};
use crate::{
    Problem, Stage,
    component::{Component, is_operator_era},
    render::autoscaling::modernised,
    tree,
};

/// Each takes a run of helm.
const MAX_PARTS: usize = 200;

static HUB: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-zA-Z0-9][\w.-]*(:\d+)?(/[a-z0-9][a-z0-9._-]*)*"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w[\w.-]{0,127}(@\w+:[0-9a-f]{32,})?"));

fn pattern(whole: &str) -> Regex {
    Regex::new(&format!("(?-u)^(?:{whole})$")).expect("the pattern is fixed")
}

/// Notes each unknown key under `path`.
pub fn decode<T: DeserializeOwned>(value: &Value, path: &str, findings: &mut Findings) -> Result<T, String> {
    let mut note = |unknown: serde_ignored::Path| {
        findings.errors.push(format!("{path}{}: unknown key", windlass_runtime::field_path(&unknown)));
    };
    serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut note)).map_err(|error| {
        let place = error.path().to_string();
        let joint = if place.starts_with(['[', '.']) { "" } else { "." };
        format!("{path}{joint}{}: {}", place.trim_matches('.'), error.inner())
    })
}

fn refuse(message: String) -> Result<(), Problem> {
    Err(Stage::Validation.problem(message))
}

/// Checks the spec as the user wrote it.
pub fn check(spec: &IstioOperatorSpec, findings: &mut Findings) -> Result<(), Problem> {
    if !spec.revision.is_empty() && !is_dns_label(&spec.revision) {
        return refuse(format!("spec.revision: {:?} is not a DNS label, such as 1-30", spec.revision));
    }
    check_image("spec", &spec.hub, spec.tag.as_ref(), findings);
    for (component, entry) in super::entries(spec) {
        let field = super::field(component, entry);
        if component.is_gateway() && !is_dns_subdomain(&entry.name) {
            return refuse(format!(
                "{field}.name: a gateway needs a name of lower-case letters, digits and hyphens"
            ));
        }
        check_image(&field, &entry.hub, entry.tag.as_ref(), findings);
        let misplaced = misplaced_keys(component, entry);
        findings.errors.extend(misplaced.map(|key| format!("{field}.{key}: this component has no such key")));
        if let Some(k8s) = &entry.k8s {
            check_settings(&format!("{field}.k8s"), k8s, findings);
        }
    }
    let values = json!(spec.values);
    check_values(&values, findings);
    check_mesh("spec.meshConfig", &json!(spec.mesh_config), findings);
    check_mesh("spec.values.meshConfig", &values["meshConfig"], findings);
    Ok(())
}

fn misplaced_keys(component: Component, entry: &ComponentSpec) -> impl Iterator<Item = &'static str> {
    let (is_base, is_gateway) = (component == Component::Base, component.is_gateway());
    let keys = [
        ("name", !is_gateway && !entry.name.is_empty()),
        ("label", !is_gateway && !entry.label.is_empty()),
        ("namespace", is_base && !entry.namespace.is_empty()),
        ("hub", is_base && !entry.hub.is_empty()),
        ("tag", is_base && entry.tag.is_some()),
    ];
    keys.into_iter().filter_map(|(key, is_misplaced)| is_misplaced.then_some(key))
}

fn check_image(field: &str, hub: &str, tag: Option<&Value>, findings: &mut Findings) {
    if !hub.is_empty() && !HUB.is_match(hub.as_bytes()) {
        findings
            .errors
            .push(format!("{field}.hub: {hub:?} is not a registry and path, such as docker.io/istio"));
    }
    if let Some(tag) = tag.filter(|tag| *tag != "" && !TAG.is_match(tree::printed(tag).as_bytes())) {
        findings.errors.push(format!("{field}.tag: {tag} is not an image tag"));
    }
}

fn check_as<T: DeserializeOwned>(field: &str, key: &str, value: Value, findings: &mut Findings) {
    if let Err(error) = decode::<Option<T>>(&value, &format!("{field}.{key}"), findings) {
        findings.errors.push(error);
    }
}

fn check_settings(field: &str, k8s: &KubernetesSettings, findings: &mut Findings) {
    check_as::<core::Affinity>(field, "affinity", json!(k8s.affinity), findings);
    check_as::<Vec<core::Toleration>>(field, "tolerations", json!(k8s.tolerations), findings);
    check_as::<core::PodSecurityContext>(field, "securityContext", json!(k8s.security_context), findings);
    check_as::<Vec<core::EnvVar>>(field, "env", quoting_quantities(json!(k8s.env)), findings);
    check_as::<core::ResourceRequirements>(
        field,
        "resources",
        quoting_quantities(json!(k8s.resources)),
        findings,
    );
    check_as::<core::Probe>(field, "readinessProbe", json!(k8s.readiness_probe), findings);
    check_as::<apps::DeploymentStrategy>(field, "strategy", json!(k8s.strategy), findings);
    let scaling = quoting_quantities(json!(k8s.hpa_spec.as_ref().map(modernised)));
    check_as::<autoscaling::HorizontalPodAutoscalerSpec>(field, "hpaSpec", scaling, findings);
    check_as::<policy::PodDisruptionBudgetSpec>(
        field,
        "podDisruptionBudget",
        json!(k8s.pod_disruption_budget),
        findings,
    );
    check_as::<core::ServiceSpec>(field, "service", json!(k8s.service), findings);
}

/// Kubernetes takes a bare number as a quantity, and k8s-openapi does not.
fn quoting_quantities(mut value: Value) -> Value {
    fn quote(parent: &str, value: &mut Value) {
        for (key, field) in value.as_object_mut().into_iter().flatten() {
            if field.is_number()
                && matches!(parent, "limits" | "requests" | "target" | "resourceFieldRef")
                && key != "averageUtilization"
            {
                *field = field.to_string().into();
            }
            quote(key, field);
        }
        tree::items_mut(Some(value)).iter_mut().for_each(|item| quote(parent, item));
    }
    quote("", &mut value);
    value
}

fn check_values(values: &Value, findings: &mut Findings) {
    let global = &values["global"];
    let is_range: fn(&str) -> bool = |text| text.parse::<ipnet::IpNet>().is_ok();
    let is_port: fn(&str) -> bool = |text| text.parse::<u16>().is_ok();
    for (key, is_valid, what) in [
        ("includeIPRanges", is_range, "CIDR ranges"),
        ("excludeIPRanges", is_range, "CIDR ranges"),
        ("includeInboundPorts", is_port, "ports"),
        ("excludeInboundPorts", is_port, "ports"),
    ] {
        let list = global["proxy"].get(key).map(tree::printed).unwrap_or_default();
        let mut items = list.split(',').map(str::trim).filter(|item| !item.is_empty() && *item != "*");
        if let Some(bad) = items.find(|item| !is_valid(item)) {
            findings
                .errors
                .push(format!("spec.values.global.proxy.{key}: expected * or {what}, and found {bad:?}"));
        }
    }
    if global["pilotCertProvider"] == "kubernetes" {
        let cause = "Kubernetes has had no signer for it since 1.22";
        findings.errors.push(format!("spec.values.global.pilotCertProvider: {cause}"));
    }
    let tolerations = global["defaultTolerations"].clone();
    check_as::<Vec<core::Toleration>>("spec.values.global", "defaultTolerations", tolerations, findings);
}

/// What would stop istiod from loading its configuration.
fn check_mesh(field: &str, mesh: &Value, findings: &mut Findings) {
    let mut require = |holds: bool, key: &str, rule: &str| {
        findings.errors.extend((!holds).then(|| format!("{field}.{key}: expected {rule}")));
    };
    let at = |key: &str| key.split('.').fold(mesh, |parent, step| &parent[step]);
    for key in ["proxyListenPort", "defaultConfig.proxyAdminPort", "defaultConfig.statusPort"] {
        require(
            at(key).as_f64().is_none_or(|port| (1.0..=65535.0).contains(&port)),
            key,
            "a port from 1 to 65535",
        );
    }
    for (key, least) in [
        ("connectTimeout", Duration::from_millis(1)),
        ("defaultConfig.drainDuration", Duration::from_secs(1)),
    ] {
        let given = parse_duration(tree::text(at(key))).ok();
        require(given.is_none_or(|given| given >= least), key, &format!("at least {least:?}"));
    }
    let is_domain = |name: &Value| name.as_str().is_none_or(|name| is_dns_subdomain(&name.to_lowercase()));
    require(is_domain(at("trustDomain")), "trustDomain", "a domain name");
    require(
        tree::items(at("trustDomainAliases")).iter().all(is_domain),
        "trustDomainAliases",
        "domain names",
    );
    let sampling = "defaultConfig.tracing.sampling";
    require(at(sampling).as_f64().is_none_or(|share| (0.0..=100.0).contains(&share)), sampling, "0 to 100");
}

/// Checks what will be installed, the profile's share included.
pub fn check_parts(parts: &[Part], version: &Version) -> Result<(), Problem> {
    if parts.len() > MAX_PARTS {
        return refuse(format!(
            "spec.components: over the limit of {MAX_PARTS} enabled components and gateways"
        ));
    }
    let mut workloads = BTreeSet::new();
    for Part { component, name, namespace, field, .. } in parts {
        if !is_dns_label(namespace) {
            return refuse(format!("{field}: {namespace:?} is not a namespace's name"));
        }
        if !name.is_empty() && !workloads.insert((namespace, name)) {
            return refuse(format!("{field}: another component is also called {name} in {namespace}"));
        }
        if *component == Component::IstiodRemote && !is_operator_era(version) {
            return refuse(format!(
                "{field}: Istio {version} has no such chart; remove it and use the profile remote"
            ));
        }
    }
    Ok(())
}

/// The charts would name the objects for one revision, and the labels and the tag another.
pub fn check_revision(revision: &str, values: &Value) -> Result<(), Problem> {
    match values.get("revision").map(tree::printed).filter(|given| given != revision) {
        Some(given) => {
            refuse(format!("spec.values.revision: {given:?} differs from spec.revision; set only the latter"))
        }
        None => Ok(()),
    }
}

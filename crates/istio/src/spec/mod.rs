//! From a resource's spec to what each chart is asked for. The rules are those of Istio 1.23's operator for every
//! version of the charts, since live resources were written for them.

mod advice;
mod known;
mod merge;
mod tidy;
mod validate;
mod values;

use std::sync::Arc;

pub(crate) use merge::overlay;
use semver::Version;
use serde_json::{Map, Value};
use windlass_api::istio::{ComponentSpec, IstioOperatorSpec, KubernetesSettings};
use windlass_runtime::Verdict;

use crate::{Problem, Stage, component::Component, tree};

/// What a spec is read against.
pub struct Setting<'a> {
    pub version: &'a Version,
    /// The API server's version.
    pub kubernetes: &'a str,
    /// The profile's spec.
    pub profile: Value,
    /// Keys that these have are known, whatever the version.
    pub chart_defaults: Value,
    pub force: bool,
}

#[derive(Debug)]
pub struct Mesh {
    pub revision: String,
    pub namespace: String,
    /// Each after what it needs.
    pub parts: Vec<Part>,
    pub warnings: Vec<String>,
    /// How many of `values.pilot` were copied into `k8s` settings.
    pub lifted_values: u64,
}

/// An enabled component, or one gateway.
#[derive(Debug)]
pub struct Part {
    pub component: Component,
    /// Of its workload.
    pub name: String,
    pub namespace: String,
    /// Where it is in the resource, for messages.
    pub field: String,
    pub k8s: KubernetesSettings,
    /// The values that every chart gets.
    pub shared: Arc<Value>,
    /// What a gateway's entry puts in place of its own values.
    own: Map<String, Value>,
}

impl Part {
    /// All that its chart gets.
    pub fn values(&self) -> Value {
        values::for_part(self)
    }

    /// One of the component's own values.
    pub fn own_value(&self, key: &str) -> &Value {
        self.own.get(key).unwrap_or(&tree::at(&self.shared, self.component.values_root())[key])
    }
}

const LAST_WITH_OPERATOR: Version = Version::new(1, 23, 6);
/// The newest release whose keys are in `keys.txt`.
const LAST_KNOWN_MINOR: u64 = 30;

/// What validation finds.
#[derive(Default)]
struct Findings {
    errors: Vec<String>,
    warnings: Vec<String>,
}

/// Checks only the shape, which must be right before any field can be used.
pub fn read(spec: &Value) -> Result<IstioOperatorSpec, Problem> {
    let mut spec = spec.clone();
    tidy::tidy(&mut spec);
    decode(spec, &mut Findings::default())
}

/// What is wrong whatever the charts. With none at hand, only the keys of the releases that we know are known.
pub fn check(spec: &Value, version: Option<Version>) -> Verdict {
    let mut spec = spec.clone();
    let mut findings = Findings { errors: Vec::new(), warnings: tidy::tidy(&mut spec) };
    let outcome = decode(spec, &mut findings).and_then(|given| {
        let (version, mut of_values) = (&version.unwrap_or(LAST_WITH_OPERATOR), Findings::default());
        let setting = Setting {
            version,
            kubernetes: "",
            profile: Value::Null,
            chart_defaults: Value::Null,
            force: false,
        };
        known::check(&given, &setting, &mut of_values);
        let is_fault = |error: &String| error.contains(": unknown key") && version.minor <= LAST_KNOWN_MINOR;
        let (faults, doubts): (Vec<_>, Vec<_>) = of_values.errors.into_iter().partition(is_fault);
        findings.errors.extend(faults);
        findings.warnings.extend(doubts.into_iter().chain(of_values.warnings));
        validate::check(&given, &mut findings)
    });
    findings.errors.extend(outcome.err().map(|problem| problem.message));
    Verdict { faults: findings.errors, warnings: findings.warnings }
}

pub fn resolve(spec: &Value, setting: Setting) -> Result<Mesh, Problem> {
    let (mut spec, version) = (spec.clone(), setting.version);
    let mut findings = Findings { errors: Vec::new(), warnings: tidy::tidy(&mut spec) };
    let given = decode(spec.clone(), &mut findings)?;
    known::check(&given, &setting, &mut findings);
    validate::check(&given, &mut findings)?;

    let (merged, lifted_values) = merge::over_profile(&spec, &setting);
    let merged = decode(merged, &mut Findings::default())?;
    let shared = Arc::new(values::shared(&merged, version));
    let part = |(component, entry): (Component, &ComponentSpec)| Part {
        component,
        name: workload_name(component, entry, &merged.revision),
        namespace: values::namespace_of(Some(entry), &merged).into(),
        field: field(component, entry),
        k8s: entry.k8s.clone().unwrap_or_default(),
        shared: shared.clone(),
        own: values::of_gateway(component, entry, version),
    };
    let parts: Vec<_> = entries(&merged).filter(|(_, entry)| entry.enabled == Some(true)).map(part).collect();
    validate::check_revision(&merged.revision, &shared)?;
    validate::check_parts(&parts, version)?;

    let Findings { errors, warnings } = findings;
    if !errors.is_empty() && !setting.force {
        return Err(Stage::Validation.problem(errors.join("; ")));
    }
    let advice = [
        advice::on_spec(&given, &merged, version),
        advice::on_nulls(&spec["values"], &setting.chart_defaults, "spec.values"),
        parts.iter().filter_map(advice::on_ports).collect(),
    ];
    let (namespace, warnings) =
        (values::default_namespace(&merged).into(), [errors, warnings, advice.concat()].concat());
    Ok(Mesh { revision: merged.revision, namespace, parts, warnings, lifted_values })
}

fn decode(mut spec: Value, findings: &mut Findings) -> Result<IstioOperatorSpec, Problem> {
    tree::drop_nulls(&mut spec);
    let decoded: Result<Option<_>, _> = validate::decode(&spec, "spec", findings);
    decoded.map(Option::unwrap_or_default).map_err(|message| Stage::Validation.problem(message))
}

fn entries(spec: &IstioOperatorSpec) -> impl Iterator<Item = (Component, &ComponentSpec)> {
    let lists = spec.components.iter().flat_map(|all| {
        [
            (Component::Base, all.base.as_slice()),
            (Component::Pilot, all.pilot.as_slice()),
            (Component::IstiodRemote, all.istiod_remote.as_slice()),
            (Component::Cni, all.cni.as_slice()),
            (Component::Ztunnel, all.ztunnel.as_slice()),
            (Component::IngressGateways, &all.ingress_gateways[..]),
            (Component::EgressGateways, &all.egress_gateways[..]),
        ]
    });
    lists.flat_map(|(component, list)| list.iter().map(move |entry| (component, entry)))
}

fn field(component: Component, entry: &ComponentSpec) -> String {
    let index = if component.is_gateway() { format!("[{}]", entry.name) } else { String::new() };
    format!("spec.components.{}{index}", component.field())
}

fn workload_name(component: Component, entry: &ComponentSpec, revision: &str) -> String {
    match component {
        Component::Base | Component::IstiodRemote => String::new(),
        Component::Pilot if revision.is_empty() => "istiod".into(),
        Component::Pilot => format!("istiod-{revision}"),
        Component::Cni => "istio-cni-node".into(),
        Component::Ztunnel => "ztunnel".into(),
        Component::IngressGateways | Component::EgressGateways => entry.name.clone(),
    }
}

//! What PD or the outside service is asked, and the groups that its answer amounts to.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use windlass_api::tidb::{AutoResource, AutoScaling, ExternalAdvisor};
use windlass_runtime::{ApiError, Digest, Key, Labels, Object, Reader, outside, quantity};
use windlass_tidb_children::{Component, Invalid, common, given, require, validate};
use windlass_tidb_client::{self as client, AutoPlan, AutoStrategy, Connector, Pd};
use windlass_tidb_manager::reach;
use windlass_tidb_members::view::Cluster;

use super::{Scaler, group::EXTERNAL};

const DEFAULT_MIN_THRESHOLD: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Advised {
    pub group: String,
    /// Of its TidbCluster, if that is yet to be made.
    pub name: String,
    pub replicas: u32,
    pub server_labels: Labels,
    /// By default that of the base's members.
    pub size: Option<AutoResource>,
}

pub fn validate_base(scaler: &Scaler) -> Result<(), Invalid> {
    validate::dns_label("spec.cluster.name", &scaler.spec.cluster.name)?;
    given(&scaler.spec.cluster.namespace)
        .map_or(Ok(()), |it| validate::dns_label("spec.cluster.namespace", it))
}

pub fn validate(scaler: &Scaler) -> Result<(), Invalid> {
    validate_base(scaler)?;
    scaler.components().try_for_each(|(component, spec)| {
        validate_component(component, spec)
            .map_err(|invalid| invalid.under(|field| format!("spec.{}.{field}", component.name())))
    })
}

fn validate_component(component: Component, spec: &AutoScaling) -> Result<(), Invalid> {
    if let Some(ExternalAdvisor { endpoint, max_replicas }) = &spec.external {
        validate::count("external.maxReplicas", Some(*max_replicas))?;
        let is_host = !endpoint.host.is_empty()
            && endpoint.host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c));
        require(is_host, "external.endpoint.host", "must be a name or an address")?;
        require((1..=65535).contains(&endpoint.port), "external.endpoint.port", "must be from 1 to 65535")?;
        return require(
            !endpoint.path.contains(['?', '#', ' ']),
            "external.endpoint.path",
            "can have no query, fragment or space",
        );
    }
    let rule = spec
        .rules
        .get("cpu")
        .filter(|_| spec.rules.len() == 1)
        .ok_or_else(|| Invalid::new("rules", "must have the one key cpu"))?;
    require((0.0..=1.0).contains(&rule.max_threshold), "rules.cpu.max_threshold", "must be from 0 to 1")?;
    let least = rule.min_threshold.unwrap_or(DEFAULT_MIN_THRESHOLD);
    require(
        (0.0..=rule.max_threshold).contains(&least),
        "rules.cpu.min_threshold",
        "must be from 0 to max_threshold",
    )?;
    let is_known = |name: &String| {
        spec.resources.contains_key(name) || (spec.resources.is_empty() && *name == default_size(component))
    };
    if let Some(unknown) = rule.resource_types.iter().find(|name| !is_known(name)) {
        return Err(Invalid::new(
            "rules.cpu.resource_types",
            format_args!("{unknown:?} is not among the resources"),
        ));
    }
    spec.resources.iter().try_for_each(|(name, size)| {
        validate_size(component, size).map_err(|it| it.under(|field| format!("resources.{name}.{field}")))
    })
}

fn validate_size(component: Component, size: &AutoResource) -> Result<(), Invalid> {
    let needed = [("cpu", &size.cpu), ("memory", &size.memory), ("storage", &size.storage)];
    for (field, amount) in needed.into_iter().take(if component == Component::TiKv { 3 } else { 2 }) {
        require(millis(amount) > 0, field, "must be a quantity above zero")?;
    }
    validate::count("count", size.count)
}

fn millis(amount: &Option<Quantity>) -> u128 {
    amount.as_ref().and_then(|amount| quantity::millis(&amount.0)).unwrap_or_default()
}

fn default_size(component: Component) -> String {
    format!("default_{}", component.name())
}

pub type Sizes = BTreeMap<String, AutoResource>;

pub fn sizes(base: &Cluster, component: Component, spec: &AutoScaling) -> Result<Sizes, String> {
    if !spec.resources.is_empty() {
        return Ok(spec.resources.clone());
    }
    let request = |name: &str| common(&base.spec, component)?.requests.get(name).cloned();
    let size = AutoResource {
        cpu: request("cpu"),
        memory: request("memory"),
        storage: request("storage"),
        count: None,
    };
    validate_size(component, &size).map_err(|invalid| {
        format!("with no resources given, the cluster's spec.{}.requests.{invalid}", component.name())
    })?;
    Ok([(default_size(component), size)].into())
}

pub fn strategy(component: Component, spec: &AutoScaling, sizes: &Sizes) -> AutoStrategy {
    let rules = spec.rules.values().map(|rule| {
        let resource_types = if rule.resource_types.is_empty() {
            sizes.keys().cloned().collect()
        } else {
            rule.resource_types.clone()
        };
        let min_threshold = rule.min_threshold.unwrap_or(DEFAULT_MIN_THRESHOLD);
        client::AutoRule {
            component: component.name(),
            cpu_rule: client::CpuRule { max_threshold: rule.max_threshold, min_threshold, resource_types },
        }
    });
    let whole = |amount: u128| u64::try_from(amount).unwrap_or(u64::MAX);
    let resources = sizes.iter().map(|(name, size)| client::AutoResource {
        resource_type: name.clone(),
        cpu: whole(millis(&size.cpu)),
        memory: whole(millis(&size.memory) / 1000),
        storage: whole(millis(&size.storage) / 1000),
        count: size.count.map(i32::unsigned_abs),
    });
    AutoStrategy { rules: rules.collect(), resources: resources.collect() }
}

pub fn groups_in(
    plans: Vec<AutoPlan>,
    scaler: &Object<Scaler>,
    component: Component,
    sizes: &Sizes,
) -> Result<Vec<Advised>, String> {
    let own = plans.into_iter().filter(|plan| plan.component == component.name());
    own.map(|plan| {
        let group = plan
            .labels
            .get("group")
            .filter(|name| !name.is_empty())
            .ok_or("PD advises a group with no name")?
            .clone();
        let size = sizes
            .get(&plan.resource_type)
            .ok_or_else(|| format!("PD advises the unknown size {:?}", plan.resource_type))?;
        let digest = Digest::of_bytes(format!("{} {} {group}", scaler.key(), component.name()));
        let replicas = plan.count.min(size.count.map_or(u32::MAX, i32::unsigned_abs));
        Ok(Advised {
            name: format!("auto-{digest}"),
            group,
            replicas,
            server_labels: plan.labels,
            size: Some(size.clone()),
        })
    })
    .collect()
}

pub async fn from_pd(
    pd: &Pd,
    scaler: &Object<Scaler>,
    base: &Cluster,
    component: Component,
    spec: &AutoScaling,
) -> Result<Vec<Advised>, String> {
    let sizes = sizes(base, component, spec)?;
    let plans = outside(pd.autoscaling_plans(&strategy(component, spec, &sizes)))
        .await
        .map_err(|error| error.to_string())?;
    groups_in(plans, scaler, component, &sizes)
}

pub async fn from_service(
    connector: &Connector,
    reader: &Reader,
    scaler: &Object<Scaler>,
    component: Component,
    ExternalAdvisor { endpoint, max_replicas }: &ExternalAdvisor,
) -> Result<Result<Vec<Advised>, String>, ApiError> {
    let secret = endpoint
        .tls_secret
        .as_ref()
        .map(|it| Key::namespaced(given(&it.namespace).or(scaler.namespace()).unwrap_or_default(), &it.name));
    let origin =
        format!("{}://{}:{}", if secret.is_some() { "https" } else { "http" }, endpoint.host, endpoint.port);
    let http = match reach(connector, reader, secret).await? {
        Ok(http) => http,
        Err(fault) => return Ok(Err(fault)),
    };
    let base = scaler.base().key;
    let about = [base.namespace.as_deref().unwrap_or_default(), &base.name, component.name()];
    let replicas = outside(client::recommended_replicas(&http, &origin, &endpoint.path, about)).await;
    // PD puts only hot regions on such stores, so that they are quickly emptied again.
    let server_labels = (component == Component::TiKv)
        .then(|| ("specialUse".into(), "hotRegion".into()))
        .into_iter()
        .collect();
    let name = format!("{}-{}-{EXTERNAL}", base.name, component.name());
    let advised = |replicas: u32| {
        vec![Advised {
            group: EXTERNAL.into(),
            name,
            replicas: replicas.min(max_replicas.unsigned_abs()),
            server_labels,
            size: None,
        }]
    };
    Ok(replicas.map(advised).map_err(|error| error.to_string()))
}

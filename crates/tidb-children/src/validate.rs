//! The checks that do not come with resolving a component. What passes is safe to put in a name or an address.

use std::fmt::Display;
use std::net::IpAddr;

use windlass_api::tidb::{ComponentSpec, ScalePolicy, ServiceSpec, TidbClusterSpec};
use windlass_runtime::parse_duration;

use crate::component::{self, Declared};
use crate::invalid::require;
use crate::script::{Flag, PdAddress};
use windlass_runtime::{is_dns_label, quantity};

use crate::{Component, Family, Invalid, Names, Slots, given, is_on};

const MAX_REPLICAS: i32 = 1000;

/// Kubernetes labels each pod with its StatefulSet's name, a dash and a hash of ten characters, in at most 63.
const MAX_SET_NAME: usize = 52;

type Outcome = Result<(), Invalid>;

pub(crate) fn cluster(names: Names) -> Outcome {
    let spec = names.spec();
    name(names)?;
    names.family().components().iter().try_for_each(|component| delete_slots(names, *component))?;
    require(!names.is_dm() || names.replicas(Component::DmMaster).is_some(), "spec.master", "is required")?;
    if let Family::Dm(dm) = names.family() {
        // Each names a volume too.
        for (index, secret) in dm.tls_client_secret_names.iter().enumerate() {
            dns_label(format_args!("spec.tlsClientSecretNames[{index}]"), secret)?;
        }
        distinct("spec.tlsClientSecretNames", dm.tls_client_secret_names.iter())?;
    }
    policies(&spec.image_pull_policy, &spec.config_update_strategy)
        .map_err(|invalid| invalid.under(|field| format!("spec.{field}")))?;
    one_of("spec.pvReclaimPolicy", given(&spec.pv_reclaim_policy), &["Retain", "Delete", "Recycle"])?;
    domain("spec.clusterDomain", &spec.cluster_domain)?;
    if let Some(joined) = names.joined() {
        dns_label("spec.cluster.name", &joined.name)?;
        given(&joined.namespace)
            .map_or(Ok(()), |namespace| dns_label("spec.cluster.namespace", namespace))?;
        domain("spec.cluster.clusterDomain", &joined.cluster_domain)?;
    }
    for (index, url) in spec.pd_addresses.iter().enumerate() {
        let cause = format_args!("{url:?} is not a URL such as http://pd.example:2379");
        require(PdAddress::host_of(url).is_some(), format_args!("spec.pdAddresses[{index}]"), cause)?;
    }
    for (index, flag) in spec.start_script_v2_feature_flags.iter().enumerate() {
        one_of(format_args!("spec.startScriptV2FeatureFlags[{index}]"), Some(flag), &Flag::NAMES)?;
    }
    for (index, service) in spec.pdms.iter().enumerate() {
        one_of(format_args!("spec.pdms[{index}].name"), Some(&service.name), &["tso", "scheduling"])?;
    }
    distinct("spec.pdms", spec.pdms.iter().map(|service| &service.name))?;
    require(
        spec.tiproxy.is_none() || !names.is_across_k8s(),
        "spec.tiproxy",
        "cannot run in a cluster with acrossK8s",
    )?;
    match &spec.discovery {
        Some(discovery) => pod(&discovery.common, &["discovery"])
            .map_err(|invalid| invalid.under(|field| format!("spec.discovery.{field}"))),
        None => Ok(()),
    }
}

/// Errors name fields from the component down.
pub(crate) fn component(names: Names, declared: &Declared) -> Outcome {
    let (spec, component) = (names.spec(), declared.component);
    count("replicas", Some(declared.replicas))?;
    pod(declared.common, &built_in_containers(spec, component))?;
    for (index, volume) in declared.storage_volumes.iter().enumerate() {
        require(!volume.name.is_empty(), format_args!("storageVolumes[{index}].name"), "is required")?;
        dns_label(
            format_args!("storageVolumes[{index}].name"),
            &crate::storage::volume_name(declared, &volume.name),
        )?;
    }
    distinct("storageVolumes", declared.storage_volumes.iter().map(|volume| &volume.name))?;
    operations(spec, component).unwrap_or(Ok(()))
}

/// Those that `additionalContainers` can patch.
fn built_in_containers(spec: &TidbClusterSpec, component: Component) -> Vec<&'static str> {
    let mut names = vec![component.name()];
    match (component, &spec.tikv, &spec.tidb) {
        (Component::TiKv, Some(tikv), _) => {
            names.extend(is_on(tikv.separate_rocksdb_log).then_some("rocksdblog"));
            names.extend(is_on(tikv.separate_raft_log).then_some("raftlog"));
        }
        (Component::TiDb, _, Some(tidb)) => {
            names.extend(tidb.separate_slow_log.unwrap_or(true).then_some("slowlog"))
        }
        (Component::TiFlash, ..) => names.extend(["serverlog", "errorlog", "clusterlog"]),
        _ => {}
    }
    names
}

/// The fields that say how a component is scaled, replaced and reached.
fn operations(spec: &TidbClusterSpec, component: Component) -> Option<Outcome> {
    let failover = |most| not_negative("maxFailoverCount", most);
    let spare = |replicas| count("spareVolReplaceReplicas", replicas);
    Some(match component {
        Component::Tso | Component::Scheduling => {
            let own = component::microservice(spec, component)?;
            not_negative("startTimeout", own.start_timeout).and(service(own.service.as_deref()))
        }
        Component::Pd => {
            let pd = spec.pd.as_ref()?;
            failover(pd.max_failover_count)
                .and(spare(pd.spare_vol_replace_replicas))
                .and(not_negative("startTimeout", pd.start_timeout))
                .and(not_negative("initWaitTime", pd.init_wait_time))
                .and(service(pd.service.as_deref()))
        }
        Component::TiKv => {
            let tikv = spec.tikv.as_ref()?;
            failover(tikv.max_failover_count)
                .and(spare(tikv.spare_vol_replace_replicas))
                .and(scale_policy(&tikv.scale_policy))
                .and(duration("evictLeaderTimeout", &tikv.evict_leader_timeout, false))
                .and(duration("waitLeaderTransferBackTimeout", &tikv.wait_leader_transfer_back_timeout, true))
        }
        Component::TiDb => {
            let tidb = spec.tidb.as_ref()?;
            failover(tidb.max_failover_count)
                .and(scale_policy(&tidb.scale_policy))
                .and(service(tidb.service.as_ref().map(|service| &service.common)))
        }
        Component::TiFlash => {
            let tiflash = spec.tiflash.as_ref()?;
            failover(tiflash.max_failover_count).and(scale_policy(&tiflash.scale_policy))
        }
        Component::TiCdc => {
            duration("gracefulShutdownTimeout", &spec.ticdc.as_ref()?.graceful_shutdown_timeout, true)
        }
        _ => Ok(()),
    })
}

fn name(names: Names) -> Outcome {
    let name = names.cluster();
    let starts_with_letter = name.starts_with(|c: char| c.is_ascii_lowercase());
    require(
        starts_with_letter && !name.contains('.'),
        "metadata.name",
        "must start with a letter and have no dot, as it names Services",
    )?;
    let Some(longest) =
        Declared::all(names).map(|declared| declared.component).max_by_key(|it| it.name().len())
    else {
        return Ok(());
    };
    let most = MAX_SET_NAME - longest.name().len() - 1;
    require(
        name.len() <= most,
        "metadata.name",
        format_args!("can have at most {most} characters in a cluster with {longest}"),
    )
}

fn delete_slots(names: Names, component: Component) -> Outcome {
    let key = Names::slots_annotation(component);
    let is_list = names.annotation(&key).is_none_or(|text| Slots::parse(text).is_some());
    require(is_list, format_args!("metadata.annotations[{key}]"), "must be a JSON list of ordinals")
}

fn policies(image_pull: &Option<String>, config_update: &Option<String>) -> Outcome {
    one_of("imagePullPolicy", given(image_pull), &["Always", "IfNotPresent", "Never"])?;
    one_of("configUpdateStrategy", given(config_update), &["InPlace", "RollingUpdate"])
}

fn pod(own: &ComponentSpec, built_in: &[&str]) -> Outcome {
    policies(&own.image_pull_policy, &own.config_update_strategy)?;
    for (field, resources) in [("requests", &own.requests), ("limits", &own.limits)] {
        for (resource, amount) in resources {
            let cause = format_args!("{:?} is not a quantity such as 500m or 8Gi", amount.0);
            require(quantity::millis(&amount.0).is_some(), format_args!("{field}.{resource}"), cause)?;
        }
    }
    for (index, variable) in own.env.iter().enumerate() {
        let is_name =
            !variable.name.is_empty() && variable.name.chars().all(|c| matches!(c, ' '..='~') && c != '=');
        require(
            is_name,
            format_args!("env[{index}].name"),
            format_args!("{:?} cannot name a variable", variable.name),
        )?;
        let has_both = given(&variable.value).is_some() && variable.value_from.is_some();
        require(!has_both, format_args!("env[{index}]"), "cannot have both value and valueFrom")?;
    }
    for (index, container) in own.additional_containers.iter().enumerate() {
        let has_image = given(&container.image).is_some() || built_in.contains(&container.name.as_str());
        require(has_image, format_args!("additionalContainers[{index}].image"), "is required")?;
    }
    distinct("additionalContainers", own.additional_containers.iter().map(|container| &container.name))
}

pub fn service(service: Option<&ServiceSpec>) -> Outcome {
    let Some(service) = service else { return Ok(()) };
    one_of("service.type", given(&service.type_), &["ClusterIP", "NodePort", "LoadBalancer"])?;
    require(
        service.port.is_none_or(|port| (1..=65535).contains(&port)),
        "service.port",
        "must be from 1 to 65535",
    )?;
    for (index, range) in service.load_balancer_source_ranges.iter().enumerate() {
        let parts = range
            .trim()
            .split_once('/')
            .and_then(|(address, bits)| address.parse().ok().zip(bits.parse::<u8>().ok()));
        let is_range = matches!(parts, Some((IpAddr::V4(_), 0..=32) | (IpAddr::V6(_), 0..=128)));
        let field = format_args!("service.loadBalancerSourceRanges[{index}]");
        require(is_range, field, format_args!("{range:?} is not a range such as 10.0.0.0/24"))?;
    }
    Ok(())
}

fn scale_policy(policy: &Option<ScalePolicy>) -> Outcome {
    let Some(policy) = policy else { return Ok(()) };
    let fields = [
        ("scaleInParallelism", policy.scale_in_parallelism),
        ("scaleOutParallelism", policy.scale_out_parallelism),
    ];
    fields.into_iter().try_for_each(|(field, pods)| {
        require(pods.is_none_or(|pods| pods > 0), format_args!("scalePolicy.{field}"), "must be at least 1")
    })
}

pub fn count(field: &str, value: Option<i32>) -> Outcome {
    let is_within = value.is_none_or(|value| (0..=MAX_REPLICAS).contains(&value));
    require(is_within, field, format_args!("must be from 0 to {MAX_REPLICAS}"))
}

fn not_negative(field: &str, value: Option<i32>) -> Outcome {
    require(value.is_none_or(|value| value >= 0), field, "cannot be negative")
}

fn duration(field: &str, text: &Option<String>, may_be_zero: bool) -> Outcome {
    let Some(text) = given(text) else { return Ok(()) };
    let duration =
        parse_duration(text).map_err(|error| Invalid::new(field, format_args!("{text:?}: {error}")))?;
    require(may_be_zero || !duration.is_zero(), field, "must be longer than zero")
}

pub fn one_of(field: impl Display, value: Option<&str>, allowed: &[&str]) -> Outcome {
    match value.filter(|value| !allowed.contains(value)) {
        Some(value) => Err(Invalid::new(field, format_args!("{value:?} is none of {}", allowed.join(", ")))),
        None => Ok(()),
    }
}

fn distinct<'n>(field: &str, mut names: impl Iterator<Item = &'n String>) -> Outcome {
    let mut seen = std::collections::BTreeSet::new();
    names.try_for_each(|name| {
        require(seen.insert(name), field, format_args!("has two entries named {name:?}"))
    })
}

pub fn dns_label(field: impl Display, text: &str) -> Outcome {
    require(
        is_dns_label(text),
        field,
        format_args!("{text:?} must be at most 63 lower-case letters, digits and inner dashes"),
    )
}

fn domain(field: &str, text: &Option<String>) -> Outcome {
    let Some(text) = given(text) else { return Ok(()) };
    let is_domain = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase().split('.').all(is_dns_label);
    require(is_domain, field, format_args!("{text:?} is not a domain such as cluster.local"))
}

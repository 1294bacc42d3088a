//! What every pod is rendered from, with the component's fields laid over the cluster's.

use std::borrow::Cow;
use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, Container, EnvFromSource, EnvVar, LocalObjectReference, PodDNSConfig, PodSecurityContext,
    ResourceRequirements, SecurityContext, Toleration, Volume, VolumeMount,
};
use serde::Serialize;
use windlass_api::tidb::{ComponentSpec, TopologySpreadConstraint};
use windlass_runtime::Labels;

use super::{Helper, container_resources, privileged};
use crate::names::label;
use crate::{Component, Names, given, is_on};

pub(crate) const SYSCTL_INIT: &str = "tidb.pingcap.com/sysctl-init";

/// Serialised into the fingerprint: a field's name is part of a stored format, and a new field must be
/// empty, false or `None` unless the user has set it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Inputs<'a> {
    pub cluster: &'a str,
    pub component: &'static str,
    pub tls: bool,
    pub image: String,
    pub image_pull_policy: &'a str,
    pub image_pull_secrets: &'a [LocalObjectReference],
    pub resources: ResourceRequirements,
    pub labels: Labels,
    pub annotations: Labels,
    pub node_selector: Labels,
    pub affinity: Option<&'a Affinity>,
    pub tolerations: &'a [Toleration],
    pub spread: Vec<TopologySpreadConstraint>,
    pub scheduler_name: Option<&'a str>,
    pub priority_class_name: Option<&'a str>,
    pub host_network: bool,
    pub dns_config: Option<&'a PodDNSConfig>,
    pub dns_policy: &'a str,
    pub service_account: Option<Cow<'a, str>>,
    pub automount_service_account_token: Option<bool>,
    pub pod_security_context: Option<&'a PodSecurityContext>,
    pub security_context: Option<Cow<'a, SecurityContext>>,
    /// Set if an init container applies the sysctls.
    pub sysctl_image: Option<&'a str>,
    pub termination_grace_period_seconds: Option<i64>,
    /// The names of the built-in variables, in order. They belong to the release, not to the spec.
    #[serde(skip)]
    env_names: &'static [&'static str],
    /// The values of those built-in variables that come from the spec.
    pub settings: BTreeMap<&'static str, String>,
    pub env: Vec<&'a EnvVar>,
    pub env_from: &'a [EnvFromSource],
    pub init_containers: &'a [Container],
    pub additional_containers: &'a [Container],
    pub additional_volumes: &'a [Volume],
    pub additional_mounts: &'a [VolumeMount],
    pub storage_mounts: Vec<VolumeMount>,
}

impl<'a> Inputs<'a> {
    pub fn resolve(names: Names<'a>, component: &'static str, own: &'a ComponentSpec, image: String) -> Self {
        let spec = names.spec();
        // An empty string of the component's own hides the cluster's value.
        let own_or =
            |own: &'a Option<String>, cluster| if own.is_some() { given(own) } else { given(cluster) };
        let spread = own_unless_empty(&own.topology_spread_constraints, &spec.topology_spread_constraints);
        let host_network = is_on(own.host_network.or(spec.host_network));
        let default_dns_policy = if host_network { "ClusterFirstWithHostNet" } else { "ClusterFirst" };
        Self {
            cluster: names.cluster(),
            component,
            tls: names.has_tls(),
            image,
            image_pull_policy: given(&own.image_pull_policy)
                .or(given(&spec.image_pull_policy))
                .unwrap_or("IfNotPresent"),
            image_pull_secrets: own_unless_empty(&own.image_pull_secrets, &spec.image_pull_secrets),
            resources: container_resources(&own.requests, &own.limits),
            labels: merged(&[&spec.labels, &own.labels, &names.labels(names.instance(), component)]),
            annotations: merged(&[&spec.annotations, &own.annotations]),
            node_selector: merged(&[&spec.node_selector, &own.node_selector]),
            affinity: own.affinity.as_deref().or(spec.affinity.as_deref()),
            tolerations: own_unless_empty(&own.tolerations, &spec.tolerations),
            spread: spread.iter().map(effective).collect(),
            scheduler_name: own_or(&own.scheduler_name, &spec.scheduler_name),
            priority_class_name: own_or(&own.priority_class_name, &spec.priority_class_name),
            host_network,
            dns_config: own.dns_config.as_deref().or(spec.dns_config.as_deref()),
            dns_policy: given(&own.dns_policy).or(given(&spec.dns_policy)).unwrap_or(default_dns_policy),
            service_account: None,
            automount_service_account_token: own.automount_service_account_token,
            pod_security_context: own
                .pod_security_context
                .as_deref()
                .or(spec.pod_security_context.as_deref()),
            security_context: own.security_context.as_deref().map(Cow::Borrowed),
            sysctl_image: None,
            termination_grace_period_seconds: own.termination_grace_period_seconds,
            env_names: &[],
            settings: BTreeMap::new(),
            env: own.env.iter().collect(),
            env_from: &own.env_from,
            init_containers: &own.init_containers,
            additional_containers: &own.additional_containers,
            additional_volumes: &own.additional_volumes,
            additional_mounts: &own.additional_volume_mounts,
            storage_mounts: Vec::new(),
        }
    }

    /// Declares the built-in variables, which win over the user's.
    pub fn set_env<'v>(
        &mut self,
        names: &'static [&'static str],
        settings: impl IntoIterator<Item = (&'static str, &'v str)>,
    ) {
        self.env_names = names;
        self.settings = settings.into_iter().map(|(name, value)| (name, value.into())).collect();
        let mut env = std::mem::take(&mut self.env);
        env.retain(|variable| self.built_in_env().all(|name| name != variable.name));
        self.env = env;
    }

    pub fn built_in_env(&self) -> impl Iterator<Item = &'static str> {
        // On the node's network the host name is the node's.
        let pod_name = if self.is(Component::Pump) { "HOSTNAME" } else { "POD_NAME" };
        let is_member = Component::from_name(self.component).is_some_and(|it| it != Component::Dashboard);
        let is_needed = self.host_network && is_member && !self.env_names.contains(&pod_name);
        self.env_names.iter().copied().chain(is_needed.then_some(pod_name))
    }

    /// Honours the annotation that moves sysctls into an init container.
    pub fn allow_sysctl_init(&mut self, names: Names<'a>) {
        let sysctls =
            self.pod_security_context.and_then(|context| context.sysctls.as_deref()).unwrap_or_default();
        if !sysctls.is_empty() && self.annotations.get(SYSCTL_INIT).is_some_and(|value| value == "true") {
            self.sysctl_image = Some(Helper::image(names.spec()));
        }
    }

    pub fn sysctl_container(&self) -> &'static str {
        if self.is(Component::TiFlash) { "sysctl" } else { "init" }
    }

    /// Honours a store's `privileged`, which gives way to a whole security context.
    pub fn allow_privileged(&mut self, switch: Option<bool>) {
        self.security_context.get_or_insert_with(|| Cow::Owned(privileged(is_on(switch))));
    }

    pub fn is(&self, component: Component) -> bool {
        self.component == component.name()
    }
}

fn own_unless_empty<'a, T>(own: &'a [T], cluster: &'a [T]) -> &'a [T] {
    if own.is_empty() { cluster } else { own }
}

/// Later layers win.
fn merged(layers: &[&Labels]) -> Labels {
    layers.iter().copied().flatten().map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn effective(spread: &TopologySpreadConstraint) -> TopologySpreadConstraint {
    let mut spread = spread.clone();
    spread.max_skew = spread.max_skew.filter(|skew| *skew > 1);
    spread.match_labels.retain(|key, _| key == label::INSTANCE || key == label::COMPONENT);
    spread
}

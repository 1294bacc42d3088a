//! A resource as the controller reads it: with its defaults, and without what an adopted installation leaves out.

mod defaults;
mod ignored;
mod validate;

use std::collections::BTreeMap;

pub use defaults::with_defaults;
pub use validate::{Invalid, MAX_ETCD_MEMBERS};
use windlass_api::karmada::{
    ApiServer, CommonSettings, Components, ExternalEtcd, KarmadaSpec, LocalEtcd, SecretReference,
};
use windlass_runtime::{Key, Labels, Object, SignedDuration, parse_duration};

use crate::{
    component::Component,
    names::{Names, option},
    view::Resource,
};

const DEFAULT_DOMAIN: &str = "cluster.local";

/// Who made an installation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Windlass,
    Upstream,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub names: Names,
    pub origin: Origin,
    pub spec: KarmadaSpec,
    /// The fields that were taken out of `spec`.
    pub left_out: Vec<String>,
    annotations: Labels,
}

/// The settings of one component.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub common: &'a CommonSettings,
    pub extra_args: Option<&'a BTreeMap<String, String>>,
    pub feature_gates: Option<&'a BTreeMap<String, bool>>,
    pub controllers: &'a [String],
}

impl Instance {
    pub fn new(resource: &Object<Resource>, origin: Origin) -> Self {
        let (names, annotations) = (Names::of(resource.key()), resource.metadata.annotations.clone());
        let mut instance =
            Self { names, origin, spec: with_defaults(&resource.spec), left_out: vec![], annotations };
        if !instance.applies_all_fields() {
            instance.left_out = ignored::take_from(&mut instance.spec, &instance.names.namespace);
        }
        instance
    }

    pub fn applies_all_fields(&self) -> bool {
        self.origin == Origin::Windlass || self.has(option::APPLY_ALL_FIELDS)
    }

    pub fn option(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn has(&self, key: &str) -> bool {
        self.option(key) == Some("true")
    }

    pub fn is_suspended(&self) -> bool {
        self.spec.suspend == Some(true)
    }

    pub fn components(&self) -> &Components {
        self.spec.components.as_ref().expect("the defaults add it")
    }

    pub fn api_server(&self) -> &ApiServer {
        self.components().karmada_api_server.as_ref().expect("the defaults add it")
    }

    pub fn has_node_port(&self) -> bool {
        self.api_server().service_type == "NodePort"
    }

    pub fn local_etcd(&self) -> Option<&LocalEtcd> {
        self.components().etcd.as_ref()?.local.as_ref()
    }

    pub fn external_etcd(&self) -> Option<&ExternalEtcd> {
        self.components().etcd.as_ref()?.external.as_ref()
    }

    /// `None` if it is not to be installed.
    pub fn part(&self, component: Component) -> Option<Part<'_>> {
        let all = self.components();
        let part = |common, args, feature_gates, controllers| Part {
            common,
            extra_args: args,
            feature_gates,
            controllers,
        };
        let plain = match component {
            Component::Etcd => return self.local_etcd().map(|it| part(&it.common, None, None, &[])),
            Component::ApiServer => {
                let it = self.api_server();
                return Some(part(&it.common, Some(&it.extra_args), Some(&it.feature_gates), &[]));
            }
            Component::AggregatedApiServer => {
                let it = all.karmada_aggregated_api_server.as_ref()?;
                return Some(part(&it.common, Some(&it.extra_args), Some(&it.feature_gates), &[]));
            }
            Component::Scheduler => {
                let it = all.karmada_scheduler.as_ref()?;
                return Some(part(&it.common, Some(&it.extra_args), Some(&it.feature_gates), &[]));
            }
            Component::KubeControllerManager | Component::ControllerManager => {
                let it = match component.is_karmadas() {
                    true => all.karmada_controller_manager.as_ref()?,
                    false => all.kube_controller_manager.as_ref()?,
                };
                return Some(part(
                    &it.common,
                    Some(&it.extra_args),
                    Some(&it.feature_gates),
                    &it.controllers,
                ));
            }
            Component::Webhook => &all.karmada_webhook,
            Component::Descheduler => &all.karmada_descheduler,
            Component::MetricsAdapter => &all.karmada_metrics_adapter,
            Component::Search => &all.karmada_search,
        };
        plain.as_ref().map(|it| part(&it.common, Some(&it.extra_args), None, &[]))
    }

    pub fn tag(&self, component: Component) -> &str {
        self.part(component).map_or("", |part| &part.common.image_tag)
    }

    pub fn domain(&self) -> &str {
        let networking = self.spec.host_cluster.as_ref().and_then(|host| host.networking.as_ref());
        let domain = networking.and_then(|networking| networking.dns_domain.as_deref());
        domain
            .map(|domain| domain.trim_end_matches('.'))
            .filter(|domain| !domain.is_empty())
            .unwrap_or(DEFAULT_DOMAIN)
    }

    /// The full name of a Service on the host.
    pub fn address_of(&self, service: &str) -> String {
        format!("{service}.{}.svc.{}", self.names.namespace, self.domain())
    }

    /// The Secret with a remote host's kubeconfig.
    pub fn host_secret(&self) -> Option<Key> {
        self.secret(self.spec.host_cluster.as_ref()?.secret_ref.as_ref()?)
    }

    /// The URL that replaces the server in that kubeconfig.
    pub fn host_endpoint(&self) -> Option<String> {
        let endpoint =
            &self.spec.host_cluster.as_ref().filter(|_| self.host_secret().is_some())?.api_endpoint;
        (!endpoint.is_empty())
            .then(|| if endpoint.contains("://") { endpoint.clone() } else { format!("https://{endpoint}") })
    }

    pub fn authority_secret(&self) -> Option<Key> {
        self.secret(self.spec.custom_certificate.as_ref()?.api_server_ca_cert.as_ref()?)
    }

    pub fn external_etcd_secret(&self) -> Option<Key> {
        self.secret(&self.external_etcd()?.secret_ref)
    }

    fn secret(&self, SecretReference { namespace, name }: &SecretReference) -> Option<Key> {
        let namespace = if namespace.is_empty() { &self.names.namespace } else { namespace };
        (!name.is_empty()).then(|| Key::namespaced(namespace, name))
    }

    /// How long a leaf certificate lasts.
    pub fn lifetime(&self) -> SignedDuration {
        let exact = self
            .option(option::CERTIFICATE_LIFETIME)
            .and_then(|text| parse_duration(text).ok()?.try_into().ok());
        let days = self.spec.custom_certificate.as_ref().and_then(|custom| custom.leaf_cert_validity_days);
        exact.unwrap_or(SignedDuration::from_hours(24 * i64::from(days.unwrap_or(365))))
    }
}

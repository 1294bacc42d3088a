//! Services, and the patches that bring them in line.
//!
//! As upstream does, this compares with the spec that was last applied, not with the live one. What others have
//! allocated, injected or changed by hand therefore stays until the spec says something new.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};
use windlass_api::tidb;
use windlass_runtime::{Labels, Object, Patch, Write};

use crate::servers::is_exposed;
use crate::view::{self, Applied};
use crate::{Component, LAST_APPLIED, Names, given, is_on, label, unless_empty};

pub struct WantedService {
    pub name: String,
    pub labels: Labels,
    pub annotations: Labels,
    pub spec: ServiceSpec,
}

pub fn port(name: &str, number: i32) -> ServicePort {
    ServicePort {
        name: Some(name.into()),
        port: number,
        target_port: Some(IntOrString::Int(number)),
        protocol: Some("TCP".into()),
        ..Default::default()
    }
}

impl WantedService {
    pub fn new(names: Names, name: String, selector: Labels, ports: &[(&str, i32)]) -> Self {
        let spec = ServiceSpec {
            selector: Some(selector.clone()),
            ports: Some(ports.iter().map(|(name, number)| port(name, *number)).collect()),
            ip_family_policy: is_on(names.spec().prefer_ipv6).then(|| "PreferDualStack".into()),
            ..Default::default()
        };
        Self { name, labels: selector, annotations: Labels::new(), spec }
    }

    /// Members must find each other before they are ready.
    pub fn headless(names: Names, component: Component, ports: &[(&str, i32)]) -> Self {
        let mut service = Self::new(names, names.peer_service(component), names.selector(component), ports);
        service.spec.cluster_ip = Some("None".into());
        service.spec.publish_not_ready_addresses = Some(true);
        service
    }

    pub fn for_clients(
        names: Names,
        component: Component,
        ports: &[(&str, i32)],
        own: Option<&tidb::ServiceSpec>,
    ) -> Self {
        let mut service =
            Self::new(names, names.set(component), names.selector(component), ports).used_by("end-user");
        own.into_iter().for_each(|own| service.take_metadata_and_address(own));
        service
    }

    fn take_metadata_and_address(&mut self, own: &tidb::ServiceSpec) {
        self.labels = own.labels.clone().into_iter().chain(std::mem::take(&mut self.labels)).collect();
        self.annotations = own.annotations.clone();
        self.annotations.remove(LAST_APPLIED);
        self.spec.cluster_ip = given(&own.cluster_ip).map(Into::into);
    }

    /// Takes all of the user's settings but the port's number, which others rely on.
    pub fn styled(mut self, own: &tidb::ServiceSpec) -> Self {
        self.take_metadata_and_address(own);
        self.spec.type_ = given(&own.type_).map(Into::into);
        if let Some((first, name)) = self.spec.ports.iter_mut().flatten().next().zip(given(&own.port_name)) {
            first.name = Some(name.into());
        }
        self.balance(own);
        self
    }

    /// The API server refuses these fields on any other type.
    pub(crate) fn balance(&mut self, own: &tidb::ServiceSpec) {
        if given(&own.type_) == Some("LoadBalancer") {
            self.spec.load_balancer_ip = given(&own.load_balancer_ip).map(Into::into);
            self.spec.load_balancer_class = given(&own.load_balancer_class).map(Into::into);
            self.spec.load_balancer_source_ranges = unless_empty(own.load_balancer_source_ranges.clone());
        }
    }

    pub fn used_by(mut self, user: &str) -> Self {
        self.labels.insert(label::USED_BY.into(), user.into());
        self
    }

    pub fn write(&self, names: Names, live: Option<&Object<view::Service>>) -> Option<Write> {
        let Some(live) = live else { return Some(self.create(names)) };
        let mut patch = live.identity.adopt(Patch::new(live), names);
        for (field, wanted, live) in
            [("labels", &self.labels, &live.labels), ("annotations", &self.annotations, &live.annotations)]
        {
            for (key, value) in live.changes_to(wanted) {
                patch = patch.set(&["metadata", field, key], value);
            }
        }
        let spec = json!(self.spec);
        let mut chosen_ports = self.spec.ports.iter().flatten().filter(|port| port.node_port.is_some());
        let is_applied =
            live.applied.as_ref().is_some_and(|applied| applied.digest == Applied::digest_of(spec.clone()));
        if !is_applied || chosen_ports.any(|port| port.node_port != live.node_port_for(port)) {
            // The ports are replaced as a list, with the node ports that were seen.
            patch = patch
                .annotate(LAST_APPLIED, spec.to_string())
                .set(&["spec"], self.update(live))
                .if_unchanged();
        }
        (!patch.is_empty()).then(|| patch.into())
    }

    fn create(&self, names: Names) -> Write {
        let mut metadata = names.child(self.name.clone(), self.labels.clone());
        let last_applied = (LAST_APPLIED.into(), json!(self.spec).to_string());
        metadata.annotations = Some(self.annotations.clone().into_iter().chain([last_applied]).collect());
        Write::create(&Service { metadata, spec: Some(self.spec.clone()), status: None })
    }

    fn update(&self, live: &view::Service) -> Value {
        // The cluster IP cannot change.
        let mut spec = ServiceSpec { cluster_ip: None, ..self.spec.clone() };
        if is_exposed(spec.type_.get_or_insert_with(|| "ClusterIP".into())) {
            let chosen: Vec<_> = spec.ports.iter().flatten().filter_map(|port| port.node_port).collect();
            for port in spec.ports.iter_mut().flatten() {
                port.node_port =
                    port.node_port.or(live.node_port_for(port).filter(|kept| !chosen.contains(kept)));
            }
        }
        let mut update = json!(spec);
        for field in live.applied.iter().flat_map(|applied| &applied.options) {
            if update.get(field).is_none() {
                // The API server reads a missing IP family policy as the present one.
                update[field] = if *field == "ipFamilyPolicy" { "SingleStack".into() } else { Value::Null };
            }
        }
        for key in &live.other_selector_keys {
            if update["selector"].get(&**key).is_none() {
                update["selector"][&**key] = Value::Null;
            }
        }
        update
    }
}

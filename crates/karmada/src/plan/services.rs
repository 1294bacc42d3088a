//! Creates and repairs the Services on the host.

use k8s_openapi::api::core::v1::{self as core, ServicePort, ServiceSpec};
use serde_json::{Value, json};
use windlass_runtime::{Digest, Object, Patch, Write, canonical};

use super::{
    Pass,
    endpoint::Endpoint,
    receipt::{Comparison, Receipt, Standing, ours_in, sync_map},
};
use crate::{
    component::Component,
    observe::Host,
    render::{etcd::Founding, service::services},
    view::Service,
};

impl Pass<'_> {
    pub(super) fn services(&mut self, host: &Host, founding: Founding) {
        let (instance, mut writes) = (self.instance, Vec::new());
        let installed = Component::ALL.into_iter().filter(|component| instance.part(*component).is_some());
        for wanted in installed.flat_map(|component| services(instance, component, founding)) {
            match wanted.metadata.name.as_ref().and_then(|name| host.services.get(name)) {
                None => writes.push(self.create_service(wanted, host)),
                Some(live) if live.metadata.is_deleted() => {}
                Some(live) => writes.extend(self.repair_service(&wanted, live)),
            }
        }
        self.on_host(writes);
    }

    fn create_service(&self, mut wanted: core::Service, host: &Host) -> Write {
        let annotations = wanted.metadata.annotations.get_or_insert_default();
        let spec = wanted.spec.get_or_insert_default();
        let digest = Digest::of(&(meaning(spec), &annotations)).to_string();
        let keys = annotations.keys().cloned().collect();
        annotations.extend(Receipt { wanted: digest, annotations: keys, ..Receipt::default() }.annotation());
        let is_node_port = spec.type_.as_deref() == Some("NodePort");
        let plain = Write::create(&wanted);
        // With its old port back, every copy of the kubeconfig works again. That port may have been taken since.
        let published = Endpoint::published(&self.instance.names, host);
        let Some(old) = published.filter(|_| is_node_port && self.was_refused(plain.target()).is_none())
        else {
            return plain;
        };
        let ports = wanted.spec.iter_mut().flat_map(|spec| spec.ports.iter_mut().flatten());
        ports.for_each(|port| port.node_port = Some(old.port.into()));
        Write::create(&wanted)
    }

    fn repair_service(&mut self, wanted: &core::Service, live: &Object<Service>) -> Option<Write> {
        let spec = wanted.spec.as_ref()?;
        let annotations = wanted.metadata.annotations.clone().unwrap_or_default();
        let owned = Receipt::on(&live.metadata).unwrap_or_default().annotations;
        let [should, is] = [
            Digest::of(&(meaning(spec), &annotations)),
            Digest::of(&(meaning(&live.spec), ours_in(&live.metadata.annotations, &annotations, &owned))),
        ];
        let comparison = Comparison { is_same: should == is, wanted: should, live: is };
        let (standing, receipt) = comparison.judge(&live.metadata, self.instance);
        let mut patch = Patch::new(live);
        match standing {
            Standing::Current => {}
            Standing::Inherited => {
                self.report.note_until_opt_in(format!("{} differed from the spec at the takeover", live.id))
            }
            Standing::Outdated => {
                patch = sync_map(
                    patch,
                    &["metadata", "annotations"],
                    &live.metadata.annotations,
                    &annotations,
                    &owned,
                );
                patch = patch.change(
                    &["spec"],
                    &changeable(&live.spec, &live.spec),
                    &changeable(spec, &live.spec),
                );
            }
        }
        if spec.type_ == live.spec.type_
            && spec
                .load_balancer_class
                .as_ref()
                .is_some_and(|it| Some(it) != live.spec.load_balancer_class.as_ref())
        {
            self.report.note(format!(
                "the loadBalancerClass of {} cannot change; delete it to have it made anew",
                live.id
            ));
        }
        let labels = wanted.metadata.labels.clone().unwrap_or_default();
        patch = sync_map(patch, &["metadata", "labels"], &live.metadata.labels, &labels, &[]);
        patch = Receipt { annotations: annotations.into_keys().collect(), ..receipt }
            .store(patch, &live.metadata);
        (!patch.is_empty()).then(|| patch.if_unchanged().into())
    }
}

/// The fields that are ours, without those that the server allocates or defaults.
fn meaning(spec: &ServiceSpec) -> Value {
    let ports: Vec<_> =
        spec.ports.iter().flatten().map(|port| ServicePort { node_port: None, ..port.clone() }).collect();
    canonical(
        json!({"type": spec.type_, "selector": spec.selector, "ports": ports, "publishes": spec.publish_not_ready_addresses}),
    )
}

/// What of `spec` can be written over `live`, whose node ports it keeps.
fn changeable(spec: &ServiceSpec, live: &ServiceSpec) -> ServiceSpec {
    let with_node_port = |port: &ServicePort| {
        let allocated =
            live.ports.iter().flatten().find(|it| it.port == port.port).and_then(|it| it.node_port);
        ServicePort {
            node_port: allocated.filter(|_| spec.type_.as_deref() != Some("ClusterIP")),
            ..port.clone()
        }
    };
    ServiceSpec {
        type_: spec.type_.clone(),
        selector: spec.selector.clone(),
        ports: Some(spec.ports.iter().flatten().map(with_node_port).collect()),
        publish_not_ready_addresses: spec.publish_not_ready_addresses,
        load_balancer_class: if spec.type_ == live.type_ { live } else { spec }.load_balancer_class.clone(),
        ..ServiceSpec::default()
    }
}

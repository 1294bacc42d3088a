//! The Services on the host.

use k8s_openapi::{
    api::core::v1::{Service, ServicePort, ServiceSpec},
    apimachinery::pkg::util::intstr::IntOrString,
};

use super::{etcd::Founding, metadata};
use crate::{
    component::Component::{self, *},
    names::{API_PORT, managed},
    spec::Instance,
};

pub fn services(instance: &Instance, component: Component, founding: Founding) -> Vec<Service> {
    let names = &instance.names;
    let service = |name: &str, spec: ServiceSpec| {
        let labels = if component == MetricsAdapter { managed() } else { names.labels(component) };
        let type_ = spec.type_.clone().or(Some("ClusterIP".into()));
        let spec = Some(ServiceSpec { selector: Some(names.selector(component)), type_, ..spec });
        Service { metadata: metadata(Some(&names.namespace), name, labels), spec, status: None }
    };
    let name = names.workload(component);
    match component {
        Etcd => {
            let members = ServiceSpec {
                cluster_ip: Some("None".into()),
                // Members find each other by name, and none is ready until they have.
                publish_not_ready_addresses: (founding.members > 1).then_some(true),
                ..on(&[(Some("client"), 2379, 2379), (Some("server"), 2380, 2380)])
            };
            vec![service(&name, members), service(&names.etcd_client(), on(&[(Some("client"), 2379, 2379)]))]
        }
        ApiServer => {
            let api = instance.api_server();
            let spec = ServiceSpec {
                type_: Some(api.service_type.clone()),
                load_balancer_class: api
                    .load_balancer_class
                    .clone()
                    .filter(|_| api.service_type == "LoadBalancer"),
                ..on(&[(Some("client"), API_PORT, API_PORT)])
            };
            let mut service = service(&name, spec);
            service.metadata.annotations = Some(api.service_annotations.clone());
            vec![service]
        }
        Webhook => vec![service(&name, on(&[(None, 443, 8443)]))],
        AggregatedApiServer | MetricsAdapter | Search => vec![service(&name, on(&[(None, 443, 443)]))],
        KubeControllerManager | ControllerManager | Scheduler | Descheduler => vec![],
    }
}

fn on(ports: &[(Option<&str>, i32, i32)]) -> ServiceSpec {
    let port = |&(name, port, target): &(Option<&str>, _, _)| ServicePort {
        name: name.map(Into::into),
        port,
        target_port: Some(IntOrString::Int(target)),
        ..ServicePort::default()
    };
    ServiceSpec { ports: Some(ports.iter().map(port).collect()), ..ServiceSpec::default() }
}

//! TiDB's Services. The one for SQL clients exists only if the spec asks for it.

use k8s_openapi::api::core::v1::ServicePort;
use windlass_api::tidb::TidbServiceSpec;

use super::{PORT, STATUS_PORT};
use crate::service::{WantedService, port};
use crate::{Component, Names, given};

/// Whether a Service of that type has node ports.
pub(crate) fn is_exposed(kind: &str) -> bool {
    matches!(kind, "NodePort" | "LoadBalancer")
}

pub(super) fn services(names: Names, own: Option<&TidbServiceSpec>) -> Vec<WantedService> {
    let peer = WantedService::headless(names, Component::TiDb, &[("status", STATUS_PORT)]).used_by("peer");
    [Some(peer), own.map(|own| for_clients(names, own))].into_iter().flatten().collect()
}

fn for_clients(names: Names, own: &TidbServiceSpec) -> WantedService {
    let common = &own.common;
    let kind = given(&common.type_);
    let sql = port(common.port_name.as_deref().unwrap_or("mysql-client"), PORT);
    let mut ports =
        vec![ServicePort { port: common.port.unwrap_or(PORT), node_port: own.mysql_node_port, ..sql }];
    ports.extend_from_slice(&own.additional_ports);
    if own.expose_status.unwrap_or(true) {
        ports.push(ServicePort { node_port: own.status_node_port, ..port("status", STATUS_PORT) });
    }
    // The API server refuses the fields that do not fit the type.
    let is_exposed = kind.is_some_and(is_exposed);
    for port in &mut ports {
        port.node_port = port.node_port.filter(|number| is_exposed && *number != 0);
    }

    let mut service = WantedService::for_clients(names, Component::TiDb, &[], Some(common));
    let spec = &mut service.spec;
    spec.type_ = kind.map(Into::into);
    spec.ports = Some(ports);
    spec.external_traffic_policy = given(&own.external_traffic_policy).filter(|_| is_exposed).map(Into::into);
    service.balance(common);
    service
}

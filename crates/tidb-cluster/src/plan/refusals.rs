//! A spec may be valid by itself, and still not fit what is running.

use windlass_tidb_children::{Component, Names, Wanted};

use super::{roster::address_elsewhere, status};
use crate::observe::Observed;

pub(super) fn wanted(observed: &Observed) -> Result<Wanted<'_>, String> {
    let wanted = observed.cluster.wanted()?;
    for (&component, objects) in &observed.components {
        // We would create a second set beside such a one.
        if let Some(pod) = objects.pods.values().find(|pod| pod.advanced) {
            return Err(format!(
                "pod {} belongs to an Advanced StatefulSet, and those are not supported",
                pod.name()
            ));
        }
        let names = Names::of(&observed.cluster);
        for &ordinal in objects.claims.keys() {
            let stored = || {
                stored_address(observed, component, ordinal)
                    .filter(|address| names.ordinal_of(component, address).is_none())
            };
            if let Some(address) = address_elsewhere(observed, component, ordinal).or_else(stored) {
                let pod = names.pod(component, ordinal);
                return Err(format!(
                    "spec.clusterDomain: PD knows {pod} as {address}, which this spec would not call it"
                ));
            }
        }
    }
    Ok(wanted)
}

/// Under a wrong domain PD itself cannot be reached, so the status must tell.
fn stored_address(observed: &Observed, component: Component, ordinal: u32) -> Option<&str> {
    let (names, status) = (
        Names::of(&observed.cluster),
        observed.cluster.status.as_ref().filter(|_| observed.servers.pd.is_none())?,
    );
    let host = format!(
        "{}.{}.{}.svc",
        names.pod(component, ordinal),
        names.peer_service(component),
        names.namespace()
    );
    let stores = status::stores(status, component).into_iter().flat_map(|stores| stores.stores.values());
    let members = status.pd.members.values().map(|member| &*member.client_url);
    members.chain(stores.map(|store| &*store.ip)).find(|address| address.contains(&host))
}

//! A spec may be valid by itself, and still not fit what is running.

use windlass_tidb_children::{Component, Names, Wanted};

use super::{roster::address_elsewhere, status};
use crate::{ADVANCED_SETS, Settings, observe::Observed};

pub(super) fn wanted<'a>(observed: &'a Observed, settings: &Settings) -> Result<Wanted<'a>, String> {
    let wanted = observed.cluster.wanted()?;
    for (&component, objects) in &observed.components {
        // We would create a second set beside such a one.
        if let Some(pod) = objects.pods.values().find(|pod| pod.advanced && !settings.advanced_sets) {
            return Err(format!(
                "pod {} belongs to an Advanced StatefulSet, and the feature gate {ADVANCED_SETS} is off",
                pod.name()
            ));
        }
        let names = observed.cluster.names();
        let obstacle = match &objects.set {
            _ if names.slots(component).is_empty() => None,
            _ if !settings.advanced_sets => {
                Some(format!("removing chosen ordinals needs the feature gate {ADVANCED_SETS}"))
            }
            // One that was forgotten there would remove pods as soon as the gate is opened.
            Some(set) if !set.advanced => {
                Some(format!("remove it until StatefulSet {} has been converted", set.name()))
            }
            _ => None,
        };
        if let Some(obstacle) = obstacle {
            return Err(format!("metadata.annotations[{}]: {obstacle}", Names::slots_annotation(component)));
        }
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
        observed.cluster.names(),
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

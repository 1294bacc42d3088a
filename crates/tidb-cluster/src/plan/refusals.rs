//! A spec may be valid by itself, and still not fit what is running.

use windlass_tidb_children::{Names, Wanted};

use super::roster::address_elsewhere;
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
            if let Some(address) = address_elsewhere(observed, component, ordinal) {
                let pod = names.pod(component, ordinal);
                return Err(format!(
                    "spec.clusterDomain: PD knows {pod} as {address}, which this spec would not call it"
                ));
            }
        }
    }
    Ok(wanted)
}

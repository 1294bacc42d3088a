//! What our own kinds say in their status, where no wait is stored.

use k8s_openapi::api::coordination::v1::Lease;
use serde_json::Value;
use windlass_runtime::{Kind, ObjectRef, SignedDuration, Timestamp};

use super::Cause;
use crate::{
    cluster::Cluster,
    json::{Whole, condition, count, holds, is_unobserved, text, time},
    product::{MACHINE_CONFIG, Product},
    takeover::lock_holder,
};

/// For clocks that differ.
const SLACK: SignedDuration = SignedDuration::from_mins(1);

fn of_condition(reason: &str, condition: &Value) -> Cause {
    let reason = Some(text(&condition["reason"])).filter(|own| !own.is_empty()).unwrap_or(reason);
    Cause::new(reason, text(&condition["message"])).since(&condition["lastTransitionTime"])
}

/// An end that no waiting will change.
pub fn failure(id: &ObjectRef, object: &Value) -> Option<Cause> {
    let (name, advice) = match id.kind.name() {
        "MachineConfigPool" => {
            ("RenderDegraded", "Correct or delete what the message names; `windlass validate` checks it.")
        }
        "Backup" | "Restore" if holds(object, "Invalid") => {
            ("Invalid", "Delete it, and create it again with that mended.")
        }
        "Backup" | "Restore" => ("Failed", "It is not tried again. Remove the cause, and create a new one."),
        _ => return None,
    };
    holds(object, name).then(|| of_condition(name, condition(object, name)).advise(advice))
}

pub fn unobserved(id: &ObjectRef, object: &Value) -> Option<Cause> {
    let (product, _) = Product::serving(id.kind.api_version(), id.kind.name())?;
    let advice = format!(
        "If this lasts, check that the pods of the {} chart run, and read their logs.",
        product.chart()
    );
    is_unobserved(object)
        .then(|| Cause::new("NotObserved", "No controller has reported on the latest spec").advise(advice))
}

pub fn unready(id: &ObjectRef, object: &Value) -> Option<Cause> {
    Product::serving(id.kind.api_version(), id.kind.name())?;
    let ready = condition(object, "Ready");
    (ready["status"] == "False").then(|| of_condition("NotReady", ready))
}

/// Says so if the subject's controller does not seem to be acting.
pub async fn silent_controller(id: &ObjectRef, cluster: &Cluster) -> anyhow::Result<Option<String>> {
    let Some((product, _)) = Product::serving(id.kind.api_version(), id.kind.name()) else { return Ok(None) };
    let program = if product.program == MACHINE_CONFIG { "machine-config-node" } else { product.program };
    let name = format!("windlass-{program}");
    let Ok(leases) = cluster.watch::<Whole>(&Kind::of::<Lease>(), None).named(&name).list().await else {
        return Ok(None);
    };
    let is_held = |lease: &Value| {
        let lasts = SignedDuration::from_secs(count(&lease["leaseDurationSeconds"]).try_into().unwrap_or(0));
        let is_fresh = |renewed| Timestamp::now().duration_since(renewed) < lasts + SLACK;
        !text(&lease["holderIdentity"]).is_empty() && time(&lease["renewTime"]).is_some_and(is_fresh)
    };
    if !leases.iter().any(|lease| is_held(&lease.0["spec"])) {
        return Ok(Some(format!(
            "Nobody holds a Lease named {name}. If that controller is not running, this may be out of date."
        )));
    }
    let rival = lock_holder(cluster, product).await?.filter(|holder| holder != "windlass");
    Ok(rival.map(|holder| {
        format!("{holder} holds the lock of {}, and Windlass writes nothing meanwhile.", product.upstream)
    }))
}

//! Decides one pass. Without advice, nothing is scaled.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::tidb::{AutoGroupStatus, AutoScalerStatus, AutoScaling};
use windlass_runtime::{Event, Object, Patch, Plan, SignedDuration, Timestamp, Wait, Write};
use windlass_tidb_children::Component;

use super::{
    Observed,
    advice::{self, Advised},
    group::{self, Group, SCALED_AT},
};

pub const FINALIZER: &str = "windlass.dev/autoscaled-groups";
const SCALE_OUT_INTERVAL: i32 = 300;
pub const SCALE_IN_INTERVAL: i32 = 500;

pub fn plan(observed: &Observed, now: Timestamp) -> Plan {
    let Observed { scaler, base, groups, advice, .. } = observed;
    let mut plan = Plan::new();
    let mut finalizers = scaler.metadata.finalizers.clone().unwrap_or_default();
    let is_held = finalizers.iter().any(|it| it == FINALIZER);
    let set_finalizers = |all| Patch::new(scaler).set(&["metadata", "finalizers"], all).if_unchanged();
    if scaler.is_terminating() {
        groups.iter().for_each(|group| _ = plan.aside(remove(observed, group, now)));
        finalizers.retain(|it| it != FINALIZER);
        plan.write_together((is_held && groups.is_empty()).then(|| set_finalizers(finalizers)));
        return plan;
    }
    if let Err(invalid) = advice::validate(scaler) {
        plan.reject("FailedValidation", invalid.to_string())
            .wait(Wait::new("FailedValidation", invalid.to_string()));
        return plan;
    }
    if !is_held {
        finalizers.push(FINALIZER.into());
        plan.write(set_finalizers(finalizers));
    }
    plan.write_together(groups.iter().filter_map(|group| disown(observed, group)));
    if base.is_none() {
        plan.wait(
            Wait::new("ClusterMissing", format!("spec.cluster: {} does not exist", scaler.base()))
                .on(&scaler.base()),
        );
    }
    for ((component, advice), (_, spec)) in advice.iter().zip(scaler.components()) {
        match advice {
            Ok(advised) => follow(observed, *component, spec, advised, now, &mut plan),
            Err(cause) => {
                _ = plan.wait(Wait::new("NoAdvice", format!("{component} stays as it is: {cause}")))
            }
        }
    }
    let status =
        AutoScalerStatus { tidb: report(observed, Component::TiDb), tikv: report(observed, Component::TiKv) };
    plan.write_together(
        (status != scaler.status).then(|| Patch::new(scaler).change(&["status"], &scaler.status, &status)),
    );
    plan
}

/// Upstream makes the autoscaler the owner of its stores, which a deletion in the foreground would take unemptied.
fn disown(observed: &Observed, group: &Object<Group>) -> Option<Patch> {
    let others = Vec::from_iter(group.owners.iter().filter(|owner| owner.uid != *observed.scaler.id.uid));
    (group.has_stores() && others.len() < group.owners.len())
        .then(|| Patch::new(group).set(&["metadata", "ownerReferences"], others).if_unchanged())
}

fn groups_of(observed: &Observed, component: Component) -> impl Iterator<Item = &Object<Group>> {
    observed.groups.iter().map(|group| &**group).filter(move |group| group.component() == Some(component))
}

/// Upstream keeps the time in the status alone.
fn last_scaled(observed: &Observed, group: &Group) -> Option<Timestamp> {
    let status = &observed.scaler.status;
    let stored = if group.has_stores() { &status.tikv } else { &status.tidb }.get(group.group());
    stored.and_then(|it| Some(it.last_auto_scaling_timestamp.as_ref()?.0)).max(group.scaled_at)
}

fn report(observed: &Observed, component: Component) -> BTreeMap<String, AutoGroupStatus> {
    let entry = |group: &Object<Group>| {
        (
            group.group().into(),
            AutoGroupStatus { last_auto_scaling_timestamp: last_scaled(observed, group).map(Time) },
        )
    };
    groups_of(observed, component).map(entry).collect()
}

fn follow(
    observed: &Observed,
    component: Component,
    spec: &AutoScaling,
    advised: &[Advised],
    now: Timestamp,
    plan: &mut Plan,
) {
    for group in groups_of(observed, component).filter(|group| !group.terminating) {
        let wanted = advised.iter().find(|it| it.group == group.group()).map_or(0, |it| it.replicas);
        let interval = match wanted > group.replicas {
            true => spec.scale_out_interval_seconds.unwrap_or(SCALE_OUT_INTERVAL),
            false => spec.scale_in_interval_seconds.unwrap_or(SCALE_IN_INTERVAL),
        };
        let cool = last_scaled(observed, group).map(|last| last + SignedDuration::from_secs(interval.into()));
        match cool.filter(|cool| now < *cool && wanted != group.replicas) {
            Some(cool) => {
                let why = format!(
                    "{} goes from {} to {wanted} replicas at {cool} at the earliest",
                    group.name(),
                    group.replicas
                );
                plan.wait(Wait::new("CoolingDown", why)).recheck_at(cool)
            }
            None if wanted == 0 => plan.aside(remove(observed, group, now)),
            None => plan.aside(scale(group, wanted, now)),
        };
    }
    let is_new = |it: &&Advised| {
        it.replicas > 0 && groups_of(observed, component).all(|group| group.group() != it.group)
    };
    for (new, base) in advised.iter().filter(is_new).zip(observed.base.iter().cycle()) {
        let mut steps = Plan::new();
        match group::create(&observed.scaler, base, component, new, now) {
            Ok(write) => steps.write(write).event(Event::normal(
                "Scaled",
                format!("{} starts with {} replicas", new.name, new.replicas),
            )),
            Err(invalid) => steps.wait(Wait::new("CannotCopy", invalid.to_string())),
        };
        plan.aside(steps);
    }
}

fn scale(group: &Object<Group>, replicas: u32, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    if let Some(component) = group.component().filter(|_| replicas != group.replicas) {
        plan.write(
            Patch::new(group)
                .set(&["spec", component.name(), "replicas"], replicas)
                .annotate(SCALED_AT, format!("{now:.0}")),
        )
        .event(Event::normal(
            "Scaled",
            format!("{} goes from {} to {replicas} replicas", group.name(), group.replicas),
        ));
    }
    plan
}

fn remove(observed: &Observed, group: &Object<Group>, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    if group.has_stores() && !is_empty(observed, group) {
        plan = scale(group, 0, now);
        plan.wait(
            Wait::new("DrainingStores", format!("{} goes once PD has none of its stores left", group.name()))
                .on(&group.id),
        );
    } else if !group.terminating {
        plan.write(Write::delete_if_unchanged(group))
            .event(Event::normal("Scaled", format!("{} is deleted", group.name())));
    }
    plan
}

/// With the base and its PD gone, there is nowhere to move data to. The group's claims stay in any case.
fn is_empty(observed: &Observed, group: &Object<Group>) -> bool {
    let service = format!(".{}-tikv-peer.{}.svc", group.name(), group.namespace().unwrap_or_default());
    let is_buried = observed
        .live_stores
        .as_ref()
        .is_some_and(|all| all.iter().all(|address| !address.contains(&service)));
    match observed.base {
        None => !group.has_pd || (group.replicas == 0 && group.is_emptied),
        Some(_) => group.replicas == 0 && group.is_emptied && is_buried,
    }
}

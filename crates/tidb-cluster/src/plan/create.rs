//! Makes a component's StatefulSet, once what it depends on is up.

use k8s_openapi::api::apps::v1::StatefulSet;
use windlass_api::tidb::TidbClusterStatus;
use windlass_runtime::Write;
use windlass_tidb_children::{
    Component, FINGERPRINT, LAST_APPLIED, Live, Member as Blueprint, config_map_in_use,
};
use windlass_tidb_client::StoreState;

use super::{
    Plan,
    course::{Course, is_microservice},
    pass::Pass,
    roll,
    roster::{Group, is_store_of},
    status::{self, Phase},
    volumes,
};
use crate::keys;

pub(super) fn create(
    pass: &Pass,
    group: &Group,
    course: &Course,
    all: &[(Group, Course)],
    status: &mut TidbClusterStatus,
) -> Plan {
    let mut plan = Plan::new();
    let Some(blueprint) = group.blueprint.filter(|_| pass.manages()) else { return plan };
    // Pods that are already running have passed the gate.
    if let Some(missing) = prerequisite(pass, group.component, all).filter(|_| group.objects.pods.is_empty())
    {
        plan.wait(group.wait("WaitingToStart", format!("{} waits for {missing}", group.component)));
        return plan;
    }
    status::common_mut(status, group.component).phase = Some(Phase::Normal.name().into());
    let mut set = volumes::saved_set(pass, group, blueprint)
        .unwrap_or_else(|| fresh_set(pass, group, course, blueprint, &mut plan));
    let spec = set.spec.get_or_insert_default();
    let replicas = spec.replicas.unwrap_or_default().unsigned_abs();
    spec.update_strategy = Some(roll::resting_strategy(group, course, replicas).into());
    let last_applied = serde_json::json!(spec).to_string();
    set.metadata.annotations.get_or_insert_default().entry(LAST_APPLIED.into()).or_insert(last_applied);
    plan.write(Write::create(&set));
    plan
}

fn fresh_set(
    pass: &Pass,
    group: &Group,
    course: &Course,
    blueprint: &Blueprint,
    plan: &mut Plan,
) -> StatefulSet {
    let name = pass.names.set(group.component);
    let mounted = group.objects.pods.values().flat_map(|pod| &pod.config_maps).map(|name| &**name);
    let saved =
        pass.cluster.annotation(&format!("{}{}", keys::cluster::SAVED_CONFIG_MAP, group.component.name()));
    let remembered_config_map = saved.or_else(|| config_map_in_use(&name, mounted));
    let config = blueprint.template(&Live {
        set: None,
        config_maps: &group.objects.config_maps,
        remembered_config_map,
    });
    plan.write_together(config.config_writes);
    let mut set = blueprint.stateful_set(config.config_map.as_deref());
    set.spec.get_or_insert_default().replicas = Some(first_replicas(group, course) as i32);
    set.metadata
        .annotations
        .get_or_insert_default()
        .insert(FINGERPRINT.into(), blueprint.fingerprint().to_string());
    set
}

/// Members from before a suspension come back, so that any surplus leaves by the safe way. Claims that a
/// scale-in left are not used: a scale-out replaces them.
fn first_replicas(group: &Group, course: &Course) -> u32 {
    let claims = group.objects.claims.iter();
    let (left, kept): (Vec<_>, Vec<_>) = claims.partition(|(ordinal, claims)| {
        !group.objects.pods.contains_key(ordinal)
            && claims.iter().any(|claim| claim.marks.has(keys::claim::DEFER_DELETING))
    });
    let in_use = kept.into_iter().map(|(ordinal, _)| ordinal).chain(group.objects.pods.keys()).max();
    let needed = in_use.map_or(0, |highest| highest + 1);
    let first_left = left.into_iter().map(|(ordinal, _)| *ordinal).find(|ordinal| *ordinal >= needed);
    course.replicas.min(first_left.unwrap_or(u32::MAX)).max(needed)
}

/// What a component's first pods still lack.
fn prerequisite(pass: &Pass, component: Component, all: &[(Group, Course)]) -> Option<String> {
    let servers = pass.servers;
    let recovers = pass.spec.recovery_mode == Some(true);
    let pd = || {
        let has_quorum = servers.pd.as_ref().is_some_and(|pd| pd.has_healthy_majority());
        (pass.spec.pd.is_some() && !has_quorum).then(|| "a healthy majority of PD".to_owned())
    };
    let store = || {
        let mut stores = servers.stores.iter().flat_map(|stores| &stores.all);
        let is_up = stores.any(|store| store.state == StoreState::Up && is_store_of(Component::TiKv, store));
        (pass.spec.tikv.is_some() && !is_up).then(|| "a TiKV store that is Up".to_owned())
    };
    let serving = |wanted: fn(Component) -> bool| {
        let mut groups =
            all.iter().map(|(group, _)| group).filter(|group| wanted(group.component) && group.regular > 0);
        let idle = groups.find(|group| !group.members.iter().any(|member| member.is_healthy()));
        idle.map(|group| format!("a healthy {}", group.component))
    };
    let volumes = || {
        let are_ready = pass.cluster.annotation(keys::cluster::VOLUMES_READY).is_some();
        (recovers && !are_ready).then(|| format!("the annotation {}", keys::cluster::VOLUMES_READY))
    };
    let recovery = |lasts: bool| lasts.then(|| "the end of recovery mode".to_owned());
    match component {
        Component::TiKv => pd().or_else(|| serving(is_microservice)).or_else(volumes),
        Component::TiFlash => pd().or_else(volumes).or_else(|| recovery(recovers && servers.recovering)),
        Component::TiDb => store()
            .or_else(|| serving(|other| other == Component::Pump))
            .or_else(|| recovery(recovers))
            .or_else(|| {
                pass.observed.secrets.server_fault.as_ref().map(|fault| format!("its certificate: {fault}"))
            }),
        Component::TiCdc => pd().or_else(store),
        _ => None,
    }
}

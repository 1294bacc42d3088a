//! Makes a component's StatefulSet, once what it depends on is up.

use k8s_openapi::api::apps::v1::StatefulSet;
use windlass_tidb_children::{
    Component, FINGERPRINT, Live, Member as Blueprint, Ordinals, Slots, config_map_in_use, end_of,
};
use windlass_tidb_client::StoreState;

use super::{
    Plan,
    course::{Course, is_microservice},
    pass::Pass,
    roll,
    roster::{Group, is_store_of},
    set,
    status::{self, Phase},
    volumes,
};
use crate::{
    keys,
    observe::Objects,
    view::{Status, Strategy},
};

pub(super) fn create(
    pass: &Pass,
    group: &Group,
    course: &Course,
    all: &[(Group, Course)],
    status: &mut Status,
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
    let annotations = set.metadata.annotations.get_or_insert_default();
    let former =
        set.status.take().and_then(|status| status.update_revision).filter(|_| pass.settings.advanced_sets);
    let slots = annotations.get(Slots::ANNOTATION).and_then(|text| Slots::parse(text)).unwrap_or_default();
    let spec = set.spec.get_or_insert_default();
    let end = end_of(&slots.ordinals(spec.replicas.unwrap_or_default().unsigned_abs()));
    let strategy = match roll::resting_strategy(group, course, end) {
        // Its controller may take every pod for outdated at first.
        Strategy::All if former.is_some() => Strategy::Partition(end),
        resting => resting,
    };
    spec.update_strategy = Some(strategy.into());
    annotations.extend(former.map(|revision| (keys::set::FORMER_REVISION.into(), revision)));
    plan.write(set::create(set, pass.settings.advanced_sets));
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
    let ordinals = first_ordinals(pass, group, course);
    set.spec.get_or_insert_default().replicas = Some(ordinals.len() as i32);
    let annotations = set.metadata.annotations.get_or_insert_default();
    annotations.insert(FINGERPRINT.into(), blueprint.fingerprint().to_string());
    annotations.extend(Slots::between(&ordinals).text().map(|slots| (Slots::ANNOTATION.into(), slots)));
    set
}

/// Members from before a suspension come back, so that any surplus leaves by the safe way. Claims that a
/// scale-in left are not used: a scale-out replaces them.
fn first_ordinals(pass: &Pass, group: &Group, course: &Course) -> Ordinals {
    let Objects { pods, claims, .. } = group.objects;
    let is_left = |ordinal: &u32| {
        let mut claims = claims.get(ordinal).into_iter().flatten();
        !pods.contains_key(ordinal) && claims.any(|claim| claim.marks.has(keys::claim::DEFER_DELETING))
    };
    let mut ordinals =
        Ordinals::from_iter(claims.keys().filter(|it| !is_left(it)).chain(pods.keys()).copied());
    let end = end_of(&ordinals);
    match pass.settings.advanced_sets {
        true => ordinals.extend(course.ordinals.iter().filter(|it| !is_left(it))),
        false => ordinals
            .extend((0..end).chain(course.ordinals.range(end..).copied().take_while(|it| !is_left(it)))),
    }
    ordinals
}

/// What a component's first pods still lack.
fn prerequisite(pass: &Pass, component: Component, all: &[(Group, Course)]) -> Option<String> {
    let servers = pass.servers;
    let recovers = pass.spec.recovery_mode == Some(true);
    let pd = || {
        let has_quorum = servers.pd.as_ref().is_some_and(|pd| pd.has_healthy_majority());
        let coordinator = pass.names.coordinator();
        (pass.names.replicas(coordinator).is_some() && !has_quorum)
            .then(|| format!("a healthy majority of {coordinator}"))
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
        Component::DmWorker => pd(),
        _ => None,
    }
}

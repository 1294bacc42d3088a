//! Copies the servers' answers into the status. What was not answered stays as it was, with `synced` off.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use windlass_api::tidb::{
    DmWorkerMember, DmWorkerStatus, PdMember, PdStatus, PumpMember, Store, StoresStatus, TicdcCapture,
    TidbMember, TiproxyMember, UnjoinedMember,
};
use windlass_tidb_children::Component;
use windlass_tidb_client::StoreState;

use super::{common_mut, microservice_mut};
use crate::{
    observe::{Answer, Objects},
    plan::{pass::Pass, roster::is_store_of},
    view::{Set, Status},
};

pub fn refresh(pass: &Pass, component: Component, objects: &Objects, status: &mut Status) {
    let Some(set) = objects.set.as_deref() else { return };
    common_mut(status, component).stateful_set = Some(set.status.clone());
    let image = set.image.to_string();
    match component {
        Component::NgMonitoring | Component::Dashboard => {}
        Component::DmWorker => workers(pass, image, &mut status.workers),
        Component::Pd | Component::DmMaster => {
            status.pd.image = image;
            pd(pass, objects, &mut status.pd);
        }
        Component::Tso | Component::Scheduling => {
            let (service, answers) =
                (microservice_mut(status, component), pass.servers.services.get(&component));
            (service.image, service.synced) = (image, answers.is_some());
            if let Some(answers) = answers {
                service.members.clone_from(&answers.members);
                service.members.sort();
            }
        }
        Component::TiKv => {
            stores(pass, component, image, &mut status.tikv.storage);
            status.tikv.bootstrapped =
                pass.servers.stores.as_ref().map_or(status.tikv.bootstrapped, |all| all.bootstrapped);
        }
        Component::TiFlash => stores(pass, component, image, &mut status.tiflash.storage),
        Component::TiDb => {
            status.tidb.image = image;
            status.tidb.members = tidb(pass, objects, set, &status.tidb.members);
        }
        Component::TiProxy => {
            status.tiproxy.members = tiproxy(pass, set, &status.tiproxy.members);
            status.tiproxy.synced = true;
        }
        Component::TiCdc => {
            status.ticdc.captures = ticdc(pass, set);
            status.ticdc.synced = status.ticdc.captures.values().all(|capture| capture.ready);
        }
        Component::Pump => {
            let Some(pumps) = &pass.servers.pumps else { return };
            let member = |pump: &windlass_tidb_client::PumpNode| PumpMember {
                node_id: pump.node_id.clone(),
                host: pump.host.clone(),
                state: pump.state.clone(),
            };
            status.pump.members = pumps.iter().map(member).collect();
        }
    }
}

/// The stored time if the state is the same, and otherwise now.
fn since(pass: &Pass, unchanged: Option<&Option<Time>>) -> Option<Time> {
    unchanged.cloned().flatten().or_else(|| Some(pass.time()))
}

fn pd(pass: &Pass, objects: &Objects, status: &mut PdStatus) {
    let was_synced = std::mem::replace(&mut status.synced, pass.servers.pd.is_some());
    let Some(answers) = &pass.servers.pd else { return };
    let mut stored = std::mem::take(&mut status.members);
    stored.append(&mut status.peer_members);
    let mut joined = Vec::new();
    for member in answers.members.iter().filter(|member| !member.name.is_empty()) {
        let id = member.id.to_string();
        let same =
            stored.get(&member.name).filter(|stored| stored.health == member.healthy && stored.id == id);
        // After an outage of all, each gets its whole period to come back.
        let same = same.filter(|_| member.healthy || was_synced);
        let entry = PdMember {
            last_transition_time: since(pass, same.map(|stored| &stored.last_transition_time)),
            name: member.name.clone(),
            id,
            client_url: member.client_url.clone(),
            health: member.healthy,
        };
        if answers.leader == Some(member.id) {
            status.leader = Some(entry.clone());
        }
        let ordinal = pass.names.ordinal_of(pass.names.coordinator(), &member.client_url);
        let list = if ordinal.is_some() || pass.names.is_dm() {
            &mut status.members
        } else {
            &mut status.peer_members
        };
        list.insert(entry.name.clone(), entry);
        joined.extend(ordinal);
    }
    let unjoined =
        objects.pods.iter().filter(|(ordinal, _)| !joined.contains(ordinal)).map(|(ordinal, pod)| {
            let entry = UnjoinedMember {
                pod_name: pod.name().into(),
                pvc_uid_set: objects
                    .claims
                    .get(ordinal)
                    .into_iter()
                    .flatten()
                    .map(|claim| claim.id.uid.to_string())
                    .collect(),
                created_at: since(
                    pass,
                    status.unjoined_members.get(pod.name()).map(|stored| &stored.created_at),
                ),
                ..Default::default()
            };
            (pod.name().to_owned(), entry)
        });
    status.unjoined_members = unjoined.collect();
}

fn workers(pass: &Pass, image: String, status: &mut DmWorkerStatus) {
    let was_synced = status.synced;
    (status.image, status.synced) = (image, pass.servers.workers.is_some());
    let Some(workers) = &pass.servers.workers else { return };
    let members = workers.iter().map(|worker| {
        // After an outage of the masters, each gets its whole period to come back.
        let same = status
            .members
            .get(&worker.name)
            .filter(|stored| stored.stage == worker.stage && (was_synced || !worker.is_offline()));
        let member = DmWorkerMember {
            name: worker.name.clone(),
            addr: worker.addr.clone(),
            stage: worker.stage.clone(),
            last_transition_time: since(pass, same.map(|same| &same.last_transition_time)),
        };
        (worker.name.clone(), member)
    });
    status.members = members.collect();
}

/// A new leader calls every store Disconnected at first, so its word is counted from its own start.
fn has_new_leader(pass: &Pass) -> bool {
    let stored = pass.cluster.status.as_ref().and_then(|status| status.pd.leader.as_ref());
    stored
        .zip(pass.servers.pd.as_ref().and_then(|pd| pd.leader))
        .is_some_and(|(stored, leader)| stored.id != leader.to_string())
}

fn stores(pass: &Pass, component: Component, image: String, status: &mut StoresStatus) {
    let is_same_witness = status.synced && !has_new_leader(pass);
    (status.image, status.synced) = (image, pass.servers.stores.is_some());
    let Some(answers) = &pass.servers.stores else { return };
    let mut stored = std::mem::take(&mut status.stores);
    stored.append(&mut status.peer_stores);
    stored.append(&mut status.tombstone_stores);
    for store in answers.all.iter().filter(|store| is_store_of(component, store)) {
        let list =
            match (pass.names.ordinal_of(component, &store.address), store.state == StoreState::Tombstone) {
                (Some(_), false) => &mut status.stores,
                (Some(_), true) => &mut status.tombstone_stores,
                (None, false) => &mut status.peer_stores,
                (None, true) => continue,
            };
        let (id, state) = (store.id.to_string(), store.state.to_string());
        let host = store.address.rsplit_once(':').map_or(&*store.address, |(host, _)| host);
        let before = stored.get(&id);
        let same = before.filter(|before| {
            before.state == state && (is_same_witness || store.state != StoreState::Disconnected)
        });
        let entry = Store {
            id: id.clone(),
            pod_name: host.split('.').next().unwrap_or_default().into(),
            ip: host.into(),
            leader_count: store.leader_count.try_into().unwrap_or(i32::MAX),
            leader_count_before_upgrade: before
                .and_then(|before| before.leader_count_before_upgrade)
                .filter(|_| store.state != StoreState::Tombstone),
            last_transition_time: since(pass, same.map(|same| &same.last_transition_time)),
            state,
        };
        list.insert(id, entry);
    }
}

fn answers<'a>(
    pass: &'a Pass,
    component: Component,
    set: &Set,
) -> impl Iterator<Item = (u32, String, Option<&'a Answer>)> {
    set.ordinals().into_iter().map(move |ordinal| {
        (ordinal, pass.names.pod(component, ordinal), pass.servers.members.get(&(component, ordinal)))
    })
}

fn tidb(
    pass: &Pass,
    objects: &Objects,
    set: &Set,
    stored: &BTreeMap<String, TidbMember>,
) -> BTreeMap<String, TidbMember> {
    let members = answers(pass, Component::TiDb, set).map(|(ordinal, name, answer)| {
        let (health, before) = (answer.is_some_and(|answer| answer.healthy), stored.get(&name));
        let node =
            objects.pods.get(&ordinal).filter(|pod| pod.is_scheduled()).map(|pod| pod.node.to_string());
        let same = before.filter(|before| before.health == health);
        let member = TidbMember {
            name: name.clone(),
            health,
            node: node.or_else(|| Some(before?.node.clone())).unwrap_or_default(),
            last_transition_time: since(pass, same.map(|same| &same.last_transition_time)),
        };
        (name, member)
    });
    members.collect()
}

fn tiproxy(
    pass: &Pass,
    set: &Set,
    stored: &BTreeMap<String, TiproxyMember>,
) -> BTreeMap<String, TiproxyMember> {
    let members = answers(pass, Component::TiProxy, set).map(|(_, name, answer)| {
        let Answer { healthy, info, .. } = answer.cloned().unwrap_or_default();
        let same = stored.get(&name).filter(|before| before.health == healthy);
        let last_transition_time = since(pass, same.map(|same| &same.last_transition_time));
        (name.clone(), TiproxyMember { name, health: healthy, info, last_transition_time })
    });
    members.collect()
}

fn ticdc(pass: &Pass, set: &Set) -> BTreeMap<String, TicdcCapture> {
    let captures = answers(pass, Component::TiCdc, set).map(|(_, name, answer)| {
        let capture = answer.and_then(|answer| answer.capture.clone());
        let ready = capture.is_some();
        let crate::observe::Capture { id, version, is_owner } = capture.unwrap_or_default();
        (name.clone(), TicdcCapture { pod_name: name, id, version, is_owner, ready })
    });
    captures.collect()
}

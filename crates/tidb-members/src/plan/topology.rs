//! Tells servers where they run, so that PD can spread copies and TiDB can read nearby.

use windlass_runtime::{Labels, Patch};
use windlass_tidb_children::{Component, version_of};

use super::{
    Plan,
    pass::Pass,
    roster::{Group, Member},
};
use crate::{Action, keys::pod::SERVER_LABELS, view::Node};

const ZONES: [&str; 3] = ["zone", "topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"];

pub(super) fn label_servers(pass: &Pass, group: &Group) -> Plan {
    let mut plan = Plan::new();
    let Some(stores) = &pass.servers.stores else { return plan };
    let locations = &stores.replication.location_labels;
    for (member, node) in group
        .members
        .iter()
        .filter(|member| member.is_healthy())
        .filter_map(|member| Some((member, member.node?)))
    {
        let mut steps = Plan::new();
        match (group.component, member.server.store) {
            (component, Some(store)) => {
                let own = pass
                    .spec
                    .tikv
                    .iter()
                    .filter(|_| component == Component::TiKv)
                    .flat_map(|spec| &spec.store_labels);
                let labels = labels_of(node, locations.iter().chain(own));
                // PD ignores the case of keys.
                let is_set = |key: &str, value| {
                    store.labels.iter().any(|(name, set)| name.eq_ignore_ascii_case(key) && set == value)
                };
                if !labels.iter().all(|(key, value)| is_set(key, value)) {
                    steps.call(pass.ask_pd(component, Action::LabelStore(store.id, labels)));
                }
            }
            (Component::TiDb, _) => label_server(pass, group, member, (6, 3), locations, &mut steps),
            (Component::TiProxy, _) => label_server(pass, group, member, (1, 1), locations, &mut steps),
            _ => {}
        }
        plan.aside(steps);
    }
    plan
}

/// These servers forget their labels when they restart, and cannot be asked for them.
fn label_server(
    pass: &Pass,
    group: &Group,
    member: &Member,
    since: (u64, u64),
    locations: &[String],
    plan: &mut Plan,
) {
    let (Some(pod), Some(node)) = (member.pod, member.node) else { return };
    let mut labels = labels_of(node, locations.iter());
    let Some(zone) = ZONES.iter().find_map(|key| labels.get(*key)).cloned() else { return };
    labels.insert("zone".into(), zone);
    let pairs: Vec<_> = labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let note = format!("{} {}", pod.started.unwrap_or_default(), pairs.join(","));
    let takes_labels = version_of(&pod.image).is_some_and(|version| (version.major, version.minor) >= since);
    if takes_labels && pod.marks.get(SERVER_LABELS) != Some(&note) {
        plan.call(pass.ask_member(group.component, member.ordinal, Action::LabelServer(labels)))
            .write(Patch::new(pod).annotate(SERVER_LABELS, note));
    }
}

fn labels_of<'k>(node: &Node, keys: impl Iterator<Item = &'k String>) -> Labels {
    let value = |key: &str| {
        let well_known: &[&str] = match key {
            "region" => &["topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"],
            "zone" => &ZONES[1..],
            "host" => &["kubernetes.io/hostname"],
            _ => &[],
        };
        [key]
            .iter()
            .chain(well_known)
            .find_map(|name| node.labels.get(*name))
            .filter(|value| !value.is_empty())
    };
    keys.filter_map(|key| Some((key.clone(), value(key)?.clone()))).collect()
}

/// Switches on the placement rules that TiFlash needs, and drops the entries of TiDB servers that were scaled in.
pub(super) fn tend_pd(pass: &Pass) -> Plan {
    let mut plan = Plan::new();
    let lacks_rules = pass
        .servers
        .stores
        .as_ref()
        .is_some_and(|stores| !stores.replication.placement_rules && stores.bootstrapped);
    if pass.manages() && pass.spec.tiflash.is_some() && lacks_rules {
        plan.call(pass.ask_pd(Component::TiFlash, Action::EnablePlacementRules));
    }
    let Some(tidb) = pass.observed.components.get(&Component::TiDb) else { return plan };
    for address in &pass.servers.stale_tidbs {
        let is_gone = |ordinal| {
            tidb.set.as_ref().is_some_and(|set| !set.has(ordinal)) && !tidb.pods.contains_key(&ordinal)
        };
        if pass.names.ordinal_of(Component::TiDb, address).is_some_and(is_gone) {
            plan.call(pass.ask_pd(Component::TiDb, Action::ForgetTidb(address.clone())));
        }
    }
    plan
}

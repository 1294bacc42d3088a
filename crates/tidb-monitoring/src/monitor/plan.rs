//! Decides one pass over a monitor. What a pod mounts is written before its StatefulSet.

use k8s_openapi::{
    ByteString,
    api::core::v1::{ConfigMap, Secret},
};
use windlass_runtime::{Key, Patch, Timestamp, Wait, Write};
use windlass_tidb_children::{Invalid, is_on};
use windlass_tidb_members::{plan::Edit, view::Strategy};

use super::{
    ANNOUNCE_EVERY, Announce, Blueprint, access, adoption,
    containers::{DASHBOARDS, GRAFANA_PORT, PROMETHEUS_PORT},
    observe::{Observed, Scene},
    pod, scrape, services, validate,
};
use crate::{
    child::keep,
    workload::{self, Workload, invalid},
};

type Plan = windlass_runtime::Plan<Announce>;

/// Holds a monitor until its cluster-wide role is gone, which no owner reference can see to.
const FINALIZER: &str = "tidb.pingcap.com/monitor-protection";

pub fn plan(observed: &Observed, advanced_sets: bool, now: Timestamp, next_poll: Timestamp) -> Plan {
    let (mut plan, monitor) = (Plan::new(), &observed.monitor);
    let (is_terminating, is_wide) =
        (monitor.metadata.deletion_timestamp.is_some(), is_on(monitor.spec.cluster_scoped));
    let mut finalizers = monitor.metadata.finalizers.clone().unwrap_or_default();
    let is_held = finalizers.iter().any(|it| it == FINALIZER);
    let set_finalizers = |all| Patch::new(monitor).set(&["metadata", "finalizers"], all).if_unchanged();
    if is_terminating {
        finalizers.retain(|it| it != FINALIZER);
        plan.write_together(cluster_wide_deletions(observed))
            .write_together(is_held.then(|| set_finalizers(finalizers)));
        return plan;
    }
    let outcome = observed.scene.as_ref().map_err(Wait::clone).and_then(|scene| {
        if is_wide && !is_held {
            finalizers.push(FINALIZER.into());
            plan.write(set_finalizers(finalizers));
        }
        tend(observed, scene, advanced_sets, now, &mut plan)
    });
    workload::conclude(&mut plan, outcome, validate::without_effect(monitor), next_poll);
    plan
}

fn cluster_wide_deletions(observed: &Observed) -> impl Iterator<Item = Write> {
    observed
        .cluster_binding
        .as_deref()
        .map(Write::delete)
        .into_iter()
        .chain(observed.cluster_role.as_deref().map(Write::delete))
}

fn tend(
    observed: &Observed,
    scene: &Scene,
    advanced_sets: bool,
    now: Timestamp,
    plan: &mut Plan,
) -> Result<(), Wait> {
    let (blueprint, monitor) = (&scene.blueprint, &observed.monitor);
    if let Some(set) = scene.shards.first().and_then(|first| first.set.as_ref()) {
        let patch =
            Patch::new(monitor).change(&["status", "statefulSet"], &monitor.status.stateful_set, &set.status);
        plan.write_together(Some(patch).filter(|patch| !patch.is_empty()));
    }
    keep_files(scene, plan).map_err(invalid)?;
    keep_access(observed, scene, plan);

    let mut outside = Plan::new();
    outside.write_together(services::writes(scene));
    plan.aside(outside);
    let (claims, mut wait) = (pod::claims(blueprint), None);
    for (shard, workload) in (0..).zip(&scene.shards) {
        let obstacle = workload.obstacle(&monitor.id, &claims);
        let mut steps = Plan::new();
        steps.write_together(workload.keep_reclaim_policy(&monitor.spec.pv_reclaim_policy));
        steps.write_together(
            obstacle.is_none().then(|| keep_set(blueprint, shard, workload, advanced_sets)).flatten(),
        );
        plan.aside(steps);
        wait = wait.or(obstacle).or_else(|| workload.trouble(&claims));
    }
    announcements(observed, blueprint, now).for_each(|call| _ = plan.call(call));
    wait.map_or(Ok(()), Err)
}

fn keep_files(scene: &Scene, plan: &mut Plan) -> Result<(), Invalid> {
    let blueprint = &scene.blueprint;
    let config = scene.own_config.clone().map_or_else(|| scrape::config(blueprint, &scene.assets), Ok)?;
    let secret =
        |name, data| Secret { metadata: blueprint.child(name), data: Some(data), ..Default::default() };
    let config_map = |part, application: &str, key: &str, text| {
        let mut metadata = blueprint.child(blueprint.name(part, 0));
        metadata.labels.get_or_insert_default().insert("app.kubernetes.io/app".into(), application.into());
        ConfigMap { metadata, data: Some([(key.into(), text)].into()), ..Default::default() }
    };
    // The config names files of this Secret.
    plan.write_together(keep(
        &secret(blueprint.assets_secret(), scene.assets.clone()),
        scene.assets_secret.as_ref(),
    ))
    .write_together(keep(
        &config_map("monitor", "prometheus", "prometheus.yml", config),
        scene.config_maps[0].as_deref(),
    ));
    if let Some(grafana) = &blueprint.spec().grafana {
        let login = [("username", &grafana.username), ("password", &grafana.password)];
        let login =
            login.map(|(key, value)| (key.into(), ByteString(value.clone().unwrap_or_default().into())));
        let providers = format!(
            "apiVersion: 1\nproviders:\n- name: '0'\n  orgId: 1\n  type: file\n  allowUiUpdates: true\n  options:\n    path: {DASHBOARDS}\n"
        );
        plan.write_together(keep(
            &secret(blueprint.name("monitor", 0), login.into()),
            scene.grafana_secret.as_ref(),
        ))
        .write_together(keep(
            &config_map("monitor-grafana", "grafana", "dashboards.yaml", providers),
            scene.config_maps[1].as_deref(),
        ));
    }
    Ok(())
}

/// In order, as a binding is refused until its role exists.
fn keep_access(observed: &Observed, scene: &Scene, plan: &mut Plan) {
    let blueprint = &scene.blueprint;
    plan.write_together(keep(&access::account(blueprint), scene.account.as_deref()));
    if is_on(blueprint.spec().cluster_scoped) {
        let (role, binding) = access::cluster_wide(blueprint);
        plan.write_together(keep(&role, observed.cluster_role.as_deref()))
            .write_together(keep(&binding, observed.cluster_binding.as_deref()));
    } else {
        let (role, binding) = access::in_namespace(blueprint);
        plan.write_together(keep(&role, scene.role.as_deref()))
            .write_together(keep(&binding, scene.binding.as_deref()))
            .write_together(cluster_wide_deletions(observed));
    }
}

fn keep_set(blueprint: &Blueprint, shard: u32, workload: &Workload, advanced_sets: bool) -> Option<Write> {
    let fingerprint = pod::fingerprint(blueprint, shard);
    let Some(set) = workload.set.as_deref() else {
        return Some(workload::create(
            pod::stateful_set(blueprint, shard),
            Strategy::All,
            fingerprint,
            advanced_sets,
        ));
    };
    let (whole, is_current) = (workload.whole.as_ref(), workload.has(fingerprint));
    let is_edited = !is_current
        && (set.fingerprint.is_some() || !adoption::is_as_upstream_would(whole?, blueprint, shard));
    let template = if is_edited {
        Some(whole.map(|_| pod::template(blueprint, shard, pod::Extras::Honoured))?)
    } else {
        None
    };
    let ordinals = (0..pod::replicas(blueprint).unsigned_abs()).collect();
    let edit =
        Edit { ordinals, template: template.as_ref(), fingerprint: Some(fingerprint), ..Edit::new(set) };
    edit.patch(blueprint.owner.names(), whole).map(Into::into)
}

fn announcements(
    observed: &Observed,
    blueprint: &Blueprint,
    now: Timestamp,
) -> impl Iterator<Item = Announce> {
    let grafana = blueprint.spec().grafana.as_ref().map(|_| ("grafana", GRAFANA_PORT));
    blueprint.clusters.iter().filter_map(move |source| {
        let is_due =
            |pd: &String| observed.announced.get(pd).is_none_or(|last| *last + ANNOUNCE_EVERY <= now);
        Some(Announce {
            monitor: observed.monitor.key().clone(),
            pd: source.pd_url.clone().filter(is_due)?,
            client_secret: source
                .served
                .tls
                .then(|| Key::namespaced(&source.served.namespace, &source.client_secret)),
            servers: [("prometheus", PROMETHEUS_PORT)].into_iter().chain(grafana).collect(),
        })
    })
}

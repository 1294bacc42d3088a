//! A shard's StatefulSet.

use k8s_openapi::{
    api::{
        apps::v1::{StatefulSet, StatefulSetSpec},
        core::v1::{
            PersistentVolumeClaim, PersistentVolumeClaimSpec, PodSpec, PodTemplateSpec, Volume,
            VolumeResourceRequirements,
        },
    },
    apimachinery::pkg::{
        api::resource::Quantity,
        apis::meta::v1::{LabelSelector, ObjectMeta},
    },
};
use windlass_runtime::Digest;
use windlass_tidb_children::{
    Fingerprint, given, is_on,
    pod::{
        TOKEN_FOLDER, config_map_volume, merge_containers, read_only, scratch_volume, secret_volume,
        token_volume,
    },
    unless_empty,
};

use super::{
    Blueprint, adoption,
    containers::{Containers, DATA},
};

/// What becomes of the fields that upstream accepts and ignores. They do not count as an edit at a takeover.
#[derive(Clone, Copy, PartialEq)]
pub enum Extras {
    Honoured,
    Ignored,
}

/// Of the template's meaning, so that other words for the same start restart nothing. A test pins its value.
pub fn fingerprint(blueprint: &Blueprint, shard: u32) -> Fingerprint {
    Fingerprint::of_pod(Digest::of(&adoption::meaning(template(blueprint, shard, Extras::Honoured))))
}

pub fn replicas(blueprint: &Blueprint) -> i32 {
    blueprint.spec().replicas.unwrap_or(1)
}

pub fn stateful_set(blueprint: &Blueprint, shard: u32) -> StatefulSet {
    let (name, labels) = (blueprint.name("monitor", shard), blueprint.labels(shard));
    let spec = StatefulSetSpec {
        replicas: Some(replicas(blueprint)),
        selector: LabelSelector { match_labels: Some(labels.clone()), ..Default::default() },
        service_name: Some(name.clone()),
        // In order, a pod that never becomes ready is not replaced when its template is mended.
        pod_management_policy: Some("Parallel".into()),
        template: template(blueprint, shard, Extras::Honoured),
        volume_claim_templates: unless_empty(claims(blueprint)),
        ..Default::default()
    };
    let metadata = ObjectMeta {
        annotations: unless_empty(blueprint.spec().annotations.clone()),
        ..blueprint.owner.names().child(name, labels)
    };
    StatefulSet { metadata, spec: Some(spec), status: None }
}

pub fn claims(blueprint: &Blueprint) -> Vec<PersistentVolumeClaim> {
    let spec = blueprint.spec();
    let claim = |size: &str| PersistentVolumeClaim {
        metadata: ObjectMeta { name: Some(DATA.into()), ..Default::default() },
        spec: Some(PersistentVolumeClaimSpec {
            access_modes: Some(vec!["ReadWriteOnce".into()]),
            resources: Some(VolumeResourceRequirements {
                requests: Some([("storage".into(), Quantity(size.into()))].into()),
                limits: None,
            }),
            storage_class_name: spec.storage_class_name.clone(),
            ..Default::default()
        }),
        status: None,
    };
    Vec::from_iter(given(&spec.storage).filter(|_| is_on(spec.persistent)).map(claim))
}

pub fn template(blueprint: &Blueprint, shard: u32, extras: Extras) -> PodTemplateSpec {
    let (spec, make) = (blueprint.spec(), Containers { blueprint, shard, extras });
    let mut init_containers = Vec::from_iter([make.initializer()].into_iter().chain(make.dm_initializer()));
    let built_in = [make.prometheus(), make.rule_editor()]
        .into_iter()
        .chain(make.thanos())
        .chain(make.config_reloader());
    let mut containers =
        merge_containers(built_in.chain(make.grafana()).collect(), &spec.additional_containers);
    let mut volumes = volumes(blueprint);
    if spec.automount_service_account_token == Some(false) {
        let token = token_volume();
        for container in init_containers.iter_mut().chain(&mut containers) {
            container.volume_mounts.get_or_insert_default().push(read_only(&token.name, TOKEN_FOLDER));
        }
        volumes.push(token);
    }
    let pod = PodSpec {
        init_containers: Some(init_containers),
        containers,
        volumes: Some(volumes),
        service_account_name: Some(blueprint.name("monitor", 0)),
        image_pull_secrets: unless_empty(spec.image_pull_secrets.clone()),
        security_context: spec.pod_security_context.as_deref().cloned(),
        tolerations: unless_empty(spec.tolerations.clone()),
        node_selector: unless_empty(spec.node_selector.clone()),
        ..Default::default()
    };
    let labels = Some(spec.labels.clone().into_iter().chain(blueprint.labels(shard)).collect());
    let metadata =
        ObjectMeta { labels, annotations: unless_empty(spec.annotations.clone()), ..Default::default() };
    PodTemplateSpec { metadata: Some(metadata), spec: Some(pod) }
}

fn volumes(blueprint: &Blueprint) -> Vec<Volume> {
    let spec = blueprint.spec();
    let mut volumes = Vec::from_iter((!is_on(spec.persistent)).then(|| scratch_volume(DATA)));
    volumes.push(config_map_volume("prometheus-config", &blueprint.name("monitor", 0), &[]));
    if spec.grafana.is_some() {
        let providers =
            config_map_volume("dashboards-provisioning", &blueprint.name("monitor-grafana", 0), &[]);
        volumes.extend([scratch_volume("datasource"), providers, scratch_volume("grafana-dashboard")]);
    }
    volumes.extend(["prometheus-rules", "prometheus-config-out"].map(scratch_volume));
    volumes.extend_from_slice(&spec.additional_volumes);
    volumes.push(secret_volume("tls-assets", &blueprint.assets_secret()));
    volumes.extend(blueprint.own_rules().map(|name| config_map_volume("external-rules", name, &[])));
    volumes
}

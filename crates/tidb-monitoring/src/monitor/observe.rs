//! Reads a monitor's children, and all that its spec names.

use std::{collections::HashMap, sync::Arc};

use k8s_openapi::{
    ByteString,
    api::{
        core::v1 as core,
        networking::v1::Ingress,
        rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding},
    },
};
use windlass_api::tidb::ClusterRef;
use windlass_runtime::{
    ApiError, Cache, ConfigData, Key, Object, ObjectRef, Queue, Runtime, Secret, Timestamp, Wait,
};
use windlass_tidb_children::{Invalid, given, is_on, view as rendered};

use super::{
    Blueprint, Monitor, access, pod,
    remote_write::{self, Origin},
    scrape, validate,
};
use crate::{
    child::{Child, Kind},
    source::{Source, key_of},
    surroundings::{Files, Found, Surroundings, missing, wake_beside},
    workload::{Workload, invalid},
};

const OWN_CONFIG_KEY: &str = "prometheus-config";

pub type Live<K> = Option<Arc<Object<Child<K>>>>;

pub struct Observed {
    pub monitor: Arc<Object<Monitor>>,
    /// These have no owner, and outlive a spec that is no longer valid.
    pub cluster_role: Live<ClusterRole>,
    pub cluster_binding: Live<ClusterRoleBinding>,
    pub scene: Result<Scene, Wait>,
    pub announced: HashMap<String, Timestamp>,
}

pub struct Scene {
    pub blueprint: Blueprint,
    /// What the Secret of assets is to hold.
    pub assets: Files,
    pub own_config: Option<String>,
    pub shards: Vec<Workload>,
    pub services: Vec<Arc<Object<rendered::Service>>>,
    pub assets_secret: Option<Object<Child<core::Secret>>>,
    pub grafana_secret: Option<Object<Child<core::Secret>>>,
    /// Prometheus's, then Grafana's.
    pub config_maps: [Live<core::ConfigMap>; 2],
    pub ingresses: [Live<Ingress>; 2],
    pub account: Live<core::ServiceAccount>,
    pub role: Live<Role>,
    pub binding: Live<RoleBinding>,
}

type ClusterWide = (Cache<Child<ClusterRole>>, Cache<Child<ClusterRoleBinding>>);

pub struct Caches {
    pub around: Surroundings,
    config_maps: Cache<Child<core::ConfigMap>>,
    accounts: Cache<Child<core::ServiceAccount>>,
    roles: Cache<Child<Role>>,
    bindings: Cache<Child<RoleBinding>>,
    ingresses: Cache<Child<Ingress>>,
    /// `None` for a controller that is confined to a namespace.
    cluster_wide: Option<ClusterWide>,
}

impl Caches {
    pub fn open(runtime: &Runtime, around: &Surroundings, is_cluster_wide: bool) -> Self {
        fn children<K: Kind>(runtime: &Runtime, around: &Surroundings) -> Cache<Child<K>> {
            runtime.watch().labels(&around.children).start()
        }
        Self {
            config_maps: children(runtime, around),
            accounts: children(runtime, around),
            roles: children(runtime, around),
            bindings: children(runtime, around),
            ingresses: children(runtime, around),
            cluster_wide: is_cluster_wide.then(|| (children(runtime, around), children(runtime, around))),
            around: around.clone(),
        }
    }

    pub fn wake(&self, monitors: &Cache<Monitor>, queue: &Queue) {
        self.around.wake(monitors, queue);
        wake_beside(&self.config_maps, monitors, queue);
        wake_beside(&self.accounts, monitors, queue);
        wake_beside(&self.roles, monitors, queue);
        wake_beside(&self.bindings, monitors, queue);
        wake_beside(&self.ingresses, monitors, queue);
        if let Some((roles, bindings)) = &self.cluster_wide {
            roles.wake_all(monitors, queue);
            bindings.wake_all(monitors, queue);
        }
    }

    pub async fn observe(
        &self,
        monitor: Arc<Object<Monitor>>,
        announced: HashMap<String, Timestamp>,
    ) -> Result<Observed, ApiError> {
        let (wide, name) = (self.cluster_wide.as_ref(), access::cluster_wide_name(&monitor));
        let scene = match self.blueprint(&monitor) {
            Ok(blueprint) => self.scene(blueprint).await?,
            Err(wait) => Err(wait),
        };
        Ok(Observed {
            // Monitor c of namespace a-b has the same name as monitor b-c of namespace a.
            cluster_role: wide
                .and_then(|(roles, _)| roles.get(&*name))
                .filter(|it| *it.0.instance == *monitor.name()),
            cluster_binding: wide
                .and_then(|(_, bindings)| bindings.get(&*name))
                .filter(|it| *it.0.instance == *monitor.name()),
            monitor,
            scene,
            announced,
        })
    }

    fn blueprint(&self, monitor: &Arc<Object<Monitor>>) -> Result<Blueprint, Wait> {
        validate::validate(monitor).map_err(invalid)?;
        if is_on(monitor.spec.cluster_scoped) && self.cluster_wide.is_none() {
            return Err(invalid(Invalid::new(
                "spec.clusterScoped",
                "the controller runs with --cluster-scoped=false",
            )));
        }
        let find = |all: &[ClusterRef], one: fn(&Surroundings, Key) -> Result<Source, Wait>| {
            all.iter()
                .map(|it| one(&self.around, key_of(it, monitor.namespace().unwrap_or_default())))
                .collect::<Result<Vec<_>, _>>()
        };
        let dm = monitor.spec.dm.as_ref().map_or(&[][..], |dm| &dm.clusters);
        Ok(Blueprint::new(
            monitor.clone(),
            find(&monitor.spec.clusters, Surroundings::cluster)?,
            find(dm, Surroundings::dm_cluster)?,
        ))
    }

    async fn scene(&self, blueprint: Blueprint) -> Found<Scene> {
        let (assets, own_config) = match (self.assets(&blueprint).await?, self.own_config(&blueprint).await?)
        {
            (Ok(assets), Ok(config)) => (assets, config),
            (Err(wait), _) | (_, Err(wait)) => return Ok(Err(wait)),
        };
        let mut shards = Vec::new();
        for shard in 0..blueprint.shards() {
            let key = blueprint.key(&blueprint.name("monitor", shard));
            shards.push(self.around.workload(&key, |it| it.has(pod::fingerprint(&blueprint, shard))).await?);
        }
        let (reader, key) = (&self.around.reader, |part| blueprint.key(&blueprint.name(part, 0)));
        Ok(Ok(Scene {
            assets,
            own_config,
            shards,
            services: self.around.services.in_namespace(blueprint.owner.names().namespace()),
            assets_secret: reader.get(blueprint.key(&blueprint.assets_secret())).await?,
            grafana_secret: if blueprint.spec().grafana.is_some() {
                reader.get(key("monitor")).await?
            } else {
                None
            },
            config_maps: ["monitor", "monitor-grafana"].map(|part| self.config_maps.get(key(part))),
            ingresses: ["prometheus", "grafana"].map(|part| self.ingresses.get(key(part))),
            account: self.accounts.get(key("monitor")),
            role: self.roles.get(key("monitor")),
            binding: self.bindings.get(key("monitor")),
            blueprint,
        }))
    }

    async fn assets(&self, blueprint: &Blueprint) -> Found<Files> {
        let mut files = Files::new();
        for source in
            blueprint.clusters.iter().chain(&blueprint.dm_clusters).filter(|source| source.served.tls)
        {
            let key = Key::namespaced(&source.served.namespace, &source.client_secret);
            match self.around.certificate(key, &scrape::asset_prefix(source)).await? {
                Ok(certificate) => files.extend(certificate),
                Err(wait) => return Ok(Err(wait)),
            }
        }
        for (file, origin) in remote_write::assets(blueprint.spec()) {
            let reader = &self.around.reader;
            let (from, id, bytes) = match origin {
                Origin::Spec(text) => {
                    files.insert(file, ByteString(text.into()));
                    continue;
                }
                Origin::Secret(from) => {
                    let id = ObjectRef::named::<core::Secret>(blueprint.key(&from.name));
                    let bytes =
                        reader.get::<Secret>(&id.key).await?.and_then(|it| it.get(&from.key).map(Vec::from));
                    (from, id, bytes)
                }
                Origin::ConfigMap(from) => {
                    let id = ObjectRef::named::<core::ConfigMap>(blueprint.key(&from.name));
                    let bytes = reader
                        .get::<ConfigData>(&id.key)
                        .await?
                        .and_then(|it| it.get(&from.key).map(Vec::from));
                    (from, id, bytes)
                }
            };
            match bytes {
                None if !is_on(from.optional) => return Ok(Err(lacks(&id, &from.key))),
                bytes => files.extend(bytes.map(|bytes| (file, ByteString(bytes)))),
            }
        }
        Ok(Ok(files))
    }

    async fn own_config(&self, blueprint: &Blueprint) -> Found<Option<String>> {
        let named =
            blueprint.spec().prometheus.config.as_ref().and_then(|config| config.config_map_ref.as_ref());
        let Some(named) = named.filter(|it| !it.name.is_empty()) else { return Ok(Ok(None)) };
        let key = Key::namespaced(
            given(&named.namespace).unwrap_or(blueprint.owner.names().namespace()),
            &named.name,
        );
        let id = ObjectRef::named::<core::ConfigMap>(key.clone());
        Ok(match self.around.reader.get::<ConfigData>(key).await? {
            None => Err(missing("ConfigMapMissing", &id)),
            Some(map) => map
                .get(OWN_CONFIG_KEY)
                .map(|text| Some(text.into()))
                .ok_or_else(|| lacks(&id, OWN_CONFIG_KEY)),
        })
    }
}

fn lacks(id: &ObjectRef, key: &str) -> Wait {
    Wait::new("KeyMissing", format!("{id} does not exist, or has no key {key}")).on(id)
}

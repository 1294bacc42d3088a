//! Shows the planner what the controller's caches would.

use std::sync::Arc;

use k8s_openapi::{
    api::{
        admissionregistration::v1::{MutatingWebhookConfiguration, ValidatingWebhookConfiguration},
        core::v1::{Namespace, Service},
        rbac::v1::{ClusterRole, ClusterRoleBinding},
    },
    kube_aggregator::pkg::apis::apiregistration::v1::APIService,
};
use serde_json::Value;
use windlass_karmada::{
    Settings,
    component::Component,
    names::Names,
    observe::{Api, Host, Live, Named, Observed, is_managed, origin, rival},
    spec::Instance,
    tarball::Source,
    view::{Crd, Registered, Registration, Resource, StatefulSet, Workload},
};
use windlass_runtime::{Key, Kind, Object, View, certificates::Algorithm};

use super::{Cluster, World};

impl World {
    /// `None` once the resource is gone.
    pub(super) fn observe(&self) -> Option<Observed> {
        let resource: Live<Resource> = view(self.local.objects.get(&self.resource_id())?);
        let presumed = Instance::new(&resource, origin(&resource, None));
        let host = if self.is_host_cut_off { Err("no answer".into()) } else { Ok(self.children(&presumed)) };
        let (instance, names) =
            (Instance::new(&resource, origin(&resource, host.as_ref().ok())), presumed.names);
        let is_api_up = host.as_ref().is_ok_and(|host| {
            host.has_ready(Component::ApiServer) && names.kubeconfigs().any(|it| host.secret(&it).is_some())
        });
        let namespace = self.local.get(&format!("Namespace/{}", self.namespace));
        Some(Observed {
            rival: rival(&resource, &Vec::from_iter(self.local.all("Karmada").map(view))),
            is_namespace_deleted: namespace["metadata"]["deletionTimestamp"].is_string(),
            local_copy: self.remote.as_ref().and(managed(&self.local, names.key(&names.admin_config()))),
            custom_authority: instance.authority_secret().map(|key| self.named(key)),
            external_etcd: instance.external_etcd_secret().map(|key| self.named(key)),
            api: if is_api_up && !self.is_api_cut_off {
                Ok(self.contents())
            } else {
                Err("no answer".into())
            },
            source: Source::of(&instance, &settings()),
            tarball: self.tarball.clone(),
            keys: self.keys.clone(),
            seed: self.effects << 8,
            refusals: self.refusals.clone(),
            resource,
            instance,
            host,
        })
    }

    fn children(&self, instance: &Instance) -> Host {
        let (cluster, names) = (self.host(), &instance.names);
        let mut host = Host {
            secrets: all_managed(cluster, names, names.secrets()).collect(),
            nodes: cluster.all("Node").map(view).collect(),
            lacks_namespace: !cluster.has(&format!("Namespace/{}", self.namespace)),
            ..Host::default()
        };
        for component in Component::ALL {
            let key = names.key(&names.workload(component));
            let kind = if component == Component::Etcd { "StatefulSet" } else { "Deployment" };
            let workload = cluster.objects.get(&format!("{kind}/{key}"));
            let workload =
                workload.filter(|it| it["metadata"]["labels"]["app.kubernetes.io/name"].is_string());
            let workload = workload.map(|it| match component {
                Component::Etcd => {
                    Arc::new(view::<StatefulSet>(it).with_view(view::<Workload>(it).view.clone()))
                }
                _ => view(it),
            });
            let workload = workload
                .filter(|it| instance.part(component).is_some() || is_managed(instance, component, it));
            host.workloads.extend(workload.map(|workload| (component, workload)));
            let budget = cluster.objects.get(&format!("PodDisruptionBudget/{key}"));
            host.budgets.extend(budget.map(|budget| (component, view(budget))));
            host.services.extend(all_managed(cluster, names, names.services_of(component)));
        }
        host
    }

    fn named(&self, key: Key) -> Named {
        self.host().objects.get(&format!("Secret/{key}")).map(view).ok_or(format!("there is no Secret {key}"))
    }

    fn contents(&self) -> Api {
        let api = &self.api;
        let crds = api.all("CustomResourceDefinition").map(view::<Crd>).map(|crd| (crd.name().into(), crd));
        let mut roles = registered::<ClusterRole>(api);
        roles.retain(|role| role.labels.contains_key("karmada.io/system"));
        let registrations = [
            registered::<Namespace>(api),
            registered::<Service>(api),
            registered::<APIService>(api),
            registered::<MutatingWebhookConfiguration>(api),
            registered::<ValidatingWebhookConfiguration>(api),
            registered::<ClusterRoleBinding>(api),
            roles,
        ];
        Api { crds: crds.collect(), registrations: registrations.concat() }
    }
}

/// Nothing is ever downloaded: the world hands over its tarball.
pub fn settings() -> Settings {
    Settings {
        allow_secrets_from: vec![],
        crd_tarballs: None,
        karmada_releases_url: "http://127.0.0.1/releases".parse().unwrap(),
        key_algorithm: Algorithm::EcdsaP256,
        cluster_proxy: None,
    }
}

fn view<V: View>(object: &Value) -> Live<V> {
    Arc::new(Object::from_json(object).unwrap())
}

fn managed<V: View>(cluster: &Cluster, key: Key) -> Option<Live<V>> {
    let object = cluster.get(&format!("{}/{key}", Kind::of::<V::Of>().name()));
    (object["metadata"]["labels"]["app.kubernetes.io/managed-by"] == "karmada-operator").then(|| view(object))
}

fn all_managed<V: View>(
    cluster: &Cluster,
    names: &Names,
    all: impl Iterator<Item = String>,
) -> impl Iterator<Item = (String, Live<V>)> {
    all.filter_map(|name| managed(cluster, names.key(&name)).map(|live| (name, live)))
}

fn registered<K>(api: &Cluster) -> Vec<Object<Registration>>
where
    Registered<K>: View,
{
    let kind = Kind::of::<<Registered<K> as View>::Of>();
    api.all(kind.name()).map(view::<Registered<K>>).map(|live| live.with_view(live.0.clone())).collect()
}

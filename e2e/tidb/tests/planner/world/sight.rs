//! What the controller observes of the world.

use windlass_tidb_children::{Component, DiscoveryObjects};
use windlass_tidb_client::{MemberHealth, Replication};

use super::{CLUSTER, World, servers::pod_of};
use windlass_tidb_members::{
    observe::{Answer, Objects, Observed, PdAnswers, Servers, ServiceAnswers, StoreAnswers, split_ordinal},
    view::{Claim, Node, Pod, Restore, Volume},
};

const CLAIM: &str = "PersistentVolumeClaim";

impl World {
    pub fn observe(&self) -> Observed {
        let objects = &self.objects;
        let mut observed = Observed::unborn(objects.view(CLUSTER).unwrap());
        for component in Component::ALL {
            let set = format!("db-{}", component.name());
            if observed.components.contains_key(&component) || !objects.get(("StatefulSet", &set)).is_null() {
                observed.components.insert(component, self.children(&set));
            }
        }
        observed.discovery = DiscoveryObjects {
            deployment: objects.view(("Deployment", "db-discovery")),
            service: objects.view(("Service", "db-discovery")),
            service_account: objects.view(("ServiceAccount", "db-discovery")),
            role: objects.view(("Role", "db-discovery")),
            role_binding: objects.view(("RoleBinding", "db-discovery")),
        };
        observed.nodes =
            Some(self.views::<Node>("Node", "").into_iter().map(|node| (node.name().into(), node)).collect());
        observed.volumes = self
            .views::<Volume>("PersistentVolume", "")
            .into_iter()
            .map(|volume| (volume.name().into(), volume))
            .collect();
        observed.other_budgets = self.views("PodDisruptionBudget", "users");
        observed.rigid_classes = ["rigid".into()].into();
        let is_ours = |restore: &Restore| restore.target.as_ref() == Some(observed.cluster.key());
        let restoring = self.views::<Restore>("Restore", "").iter().any(|restore| is_ours(restore));
        observed.restoring = self.sees_restores.then_some(restoring);
        observed.secrets.has_password = !objects.get(("Secret", "db-init")).is_null();
        observed.servers = self.answers();
        observed.random = "0123456789abcdef".repeat(4);
        observed
    }

    fn views<V: windlass_runtime::View>(
        &self,
        kind: &str,
        part: &str,
    ) -> Vec<std::sync::Arc<windlass_runtime::Object<V>>> {
        self.objects
            .all(kind)
            .filter(|(name, _)| name.contains(part))
            .filter_map(|(name, _)| self.objects.view((kind, name)))
            .collect()
    }

    fn children(&self, set: &str) -> Objects {
        let ordinal = |name: &str| split_ordinal(name).unwrap().1;
        let mut children = Objects {
            set: self.objects.view(("StatefulSet", set)),
            whole_set: serde::Deserialize::deserialize(self.objects.get(("StatefulSet", set))).unwrap(),
            pods: self.views::<Pod>("Pod", set).into_iter().map(|pod| (ordinal(pod.name()), pod)).collect(),
            services: self.views("Service", set),
            config_maps: self.views("ConfigMap", set),
            budget: self.objects.view(("PodDisruptionBudget", set)),
            ..Objects::default()
        };
        for claim in self.views::<Claim>(CLAIM, set) {
            children.claims.entry(ordinal(claim.name())).or_default().push(claim);
        }
        children.vacated =
            children.claims.keys().copied().filter(|ordinal| !children.pods.contains_key(ordinal)).collect();
        let is_stranded =
            |ordinal: &u32| children.pods[ordinal].claims > children.claims.get(ordinal).map_or(0, Vec::len);
        children.stranded = children.pods.keys().copied().filter(is_stranded).collect();
        children
    }

    fn answers(&self) -> Servers {
        let world = &self.servers;
        let mut servers = Servers::default();
        for pod in world.running.iter().filter(|pod| pod.contains("-tidb-")) {
            let answer = Answer { healthy: true, ..Answer::default() };
            servers.members.insert((Component::TiDb, split_ordinal(pod).unwrap().1), answer);
        }
        if world.leader.is_none() || !world.has_quorum() {
            return Servers { silence: "no leader".into(), ..servers };
        }
        for store in world
            .live_stores()
            .filter(|store| world.evicted.contains(&store.id) && world.running.contains(pod_of(store)))
        {
            let answer = Answer { healthy: true, load: Some(store.leader_count), ..Answer::default() };
            servers.members.insert((Component::TiKv, split_ordinal(pod_of(store)).unwrap().1), answer);
        }
        let members = world.members.iter().map(|(&id, pod)| MemberHealth {
            name: pod.clone(),
            id,
            client_url: format!("http://{pod}.db-pd-peer.ns.svc:2379"),
            healthy: world.running.contains(pod),
        });
        servers.pd = Some(PdAnswers {
            url: "pd".into(),
            cluster_id: 7,
            leader: world.leader,
            members: members.collect(),
        });
        servers.doubts_services = world.fails_to_list_services;
        if self.objects.get(CLUSTER)["spec"]["pd"]["mode"] == "ms" && !world.fails_to_list_services {
            let pods = world.running.iter().filter(|pod| pod.contains("-tso-"));
            let members: Vec<_> = pods.map(|pod| format!("http://{pod}.db-tso-peer.ns.svc:2379")).collect();
            servers
                .services
                .insert(Component::Tso, ServiceAnswers { primary: members.first().cloned(), members });
        }
        servers.stores = Some(StoreAnswers {
            bootstrapped: !world.stores.is_empty(),
            all: world.stores.values().cloned().collect(),
            evicted: Some(world.evicted.clone()),
            replication: Replication {
                max_replicas: 3,
                location_labels: world.locations.clone(),
                placement_rules: true,
            },
        });
        servers
    }
}

//! Undoes what a test did, the way a user would: by deleting objects and letting the controllers follow.

use kube::{Api, ResourceExt};
use windlass_api::machine_config::{MachineConfig, ROLE_LABEL};

use super::{
    FLEET_NAMESPACE, ISTIO_CHARTS, ISTIO_NAMESPACE, KARMADA_NAMESPACE, MESH_NAMESPACE, NAMESPACE,
    SHOP_NAMESPACE, TIDB_NAMESPACE, Turn, WORKLOADS_NAMESPACE,
};

pub const SOLO_LABEL: &str = "node-role.kubernetes.io/solo";

impl Turn {
    pub(super) async fn restore(&self) {
        self.remove_workloads();
        let kinds = "machineconfigurations,kubeletconfigs,containerruntimeconfigs,pinnedimagesets";
        self.kubectl(&format!("delete {kinds},imagetagmirrorsets,images --all"));
        self.kubectl("annotate nodes --all windlass.dev/reboot- windlass.dev/rollout-");
        for pool in ["master", "worker"] {
            let defaults = r#"{"spec":{"paused":null,"maxUnavailable":null}}"#;
            self.kubectl(&format!("patch machineconfigpool {pool} --type=merge --patch={defaults}"));
        }
        let configs = Api::<MachineConfig>::all(self.client.clone());
        for config in configs.list(&Default::default()).await.unwrap() {
            let name = config.name_any();
            if config.labels().contains_key(ROLE_LABEL) && !["00-master", "00-worker"].contains(&&*name) {
                self.kubectl(&format!("delete machineconfig {name} --ignore-not-found"));
            }
        }
        self.kubectl(&format!("label nodes --all {SOLO_LABEL}-"));
        self.settled().await;
        self.kubectl("delete machineconfigpool solo --ignore-not-found");
        self.kubectl(&format!("rollout status deployments,daemonsets --namespace={NAMESPACE} --timeout=5m"));
    }

    /// Removes all that an uninstalled release leaves behind.
    pub(super) fn erase(&self) {
        self.remove_workloads();
        self.kubectl("delete customresourcedefinitions --all");
        for node in self.cluster.nodes() {
            node.sh("rm -rf /etc/machine-config-daemon").unwrap();
            let annotations = self.kubectl(&format!("annotate node {} --list", node.name));
            let names = annotations.lines().filter_map(|line| Some(line.split_once('=')?.0));
            let ours = names
                .filter(|name| name.starts_with("machineconfiguration.") || name.starts_with("windlass."));
            let removals: String = ours.map(|name| format!(" {name}-")).collect();
            if !removals.is_empty() {
                self.kubectl(&format!("annotate node {}{removals}", node.name));
            }
        }
    }

    /// Removes the TiDB and backup controllers, their clusters and their volumes, if a test left them.
    pub(super) fn remove_tidb(&self) {
        if self.kubectl(&format!("get namespace {TIDB_NAMESPACE} --ignore-not-found")).is_empty() {
            return;
        }
        for node in self.workers() {
            self.kubectl(&format!(r#"patch node {} --patch={{"spec":{{"taints":null}}}}"#, node.name));
        }
        self.uninstall_release("tidb-cluster", TIDB_NAMESPACE);
        self.uninstall_release("tidb", TIDB_NAMESPACE);
        self.remove_backups();
        self.kubectl(&format!("delete namespace {TIDB_NAMESPACE}"));
        self.kubectl("delete persistentvolumes --all");
    }

    /// Their bucket ended with the test, so they are let go uncleaned.
    fn remove_backups(&self) {
        self.uninstall_release("backup", TIDB_NAMESPACE);
        self.drop_finalizers("backups.pingcap.com", TIDB_NAMESPACE);
    }

    /// Removes the karmada controller and its control planes, if a test left them.
    pub(super) fn remove_karmada(&self) {
        let namespaces = format!("namespaces {KARMADA_NAMESPACE} {FLEET_NAMESPACE} --ignore-not-found");
        if self.kubectl(&format!("get {namespaces}")).is_empty() {
            return;
        }
        self.uninstall_release("karmada", KARMADA_NAMESPACE);
        self.drop_finalizers("karmadas.operator.karmada.io", FLEET_NAMESPACE);
        // An API server that loses its etcd first would use up its grace period.
        let everything = "deployments,statefulsets,replicasets,pods --all --grace-period=1";
        self.kubectl(&format!("delete {everything} --namespace={FLEET_NAMESPACE}"));
        self.kubectl(&format!("delete {namespaces}"));
    }

    /// Removes the workloads controller, its CRDs and its workloads, if a test left them.
    pub(super) fn remove_shop(&self) {
        let namespaces = format!("namespaces {WORKLOADS_NAMESPACE} {SHOP_NAMESPACE} --ignore-not-found");
        if self.kubectl(&format!("get {namespaces}")).is_empty() {
            return;
        }
        self.uninstall_workloads();
        let crds = self.kubectl("get customresourcedefinitions --output=name");
        for crd in crds.lines().filter(|crd| crd.ends_with(".kruise.io")) {
            self.kubectl(&format!("delete {crd}"));
        }
        self.kubectl(&format!("delete {namespaces}"));
    }

    /// Removes the istio controller, its charts, its mesh and their CRDs, if a test left them.
    pub(super) fn remove_istio(&self) {
        let namespaces = format!("namespaces {ISTIO_NAMESPACE} {MESH_NAMESPACE} --ignore-not-found");
        if self.kubectl(&format!("get {namespaces}")).is_empty() {
            return;
        }
        self.uninstall_release("windlass-istio", ISTIO_NAMESPACE);
        self.drop_finalizers("istiooperators.install.istio.io", MESH_NAMESPACE);
        let webhooks = "mutatingwebhookconfigurations,validatingwebhookconfigurations";
        let kinds = format!("{webhooks},clusterrolebindings,clusterroles,customresourcedefinitions");
        self.kubectl(&format!("delete {kinds} --selector=operator.istio.io/component"));
        self.kubectl("delete customresourcedefinition istiooperators.install.istio.io --ignore-not-found");
        for node in self.cluster.nodes() {
            node.sh(&format!("rm -rf {ISTIO_CHARTS}")).unwrap();
        }
        self.kubectl(&format!("delete {namespaces}"));
    }

    fn drop_finalizers(&self, crd: &str, namespace: &str) {
        if self.kubectl(&format!("get customresourcedefinition {crd} --ignore-not-found")).is_empty() {
            return;
        }
        let objects = self.kubectl(&format!("get {crd} --namespace={namespace} --output=name"));
        if !objects.is_empty() {
            let release = r#"--type=merge --patch={"metadata":{"finalizers":null}}"#;
            self.kubectl(&format!("patch --namespace={namespace} {objects} {release}"));
        }
    }

    fn remove_workloads(&self) {
        self.kubectl("delete poddisruptionbudgets,deployments,pods --all --namespace=default");
    }
}

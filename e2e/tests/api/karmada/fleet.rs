//! A sandbox with one Karmada resource, `fleet`, and the words that the stories are told in.

use std::{collections::BTreeMap, ops::Deref, sync::Arc};

use futures::StreamExt;
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use windlass_e2e::{
    Admin, Controller, Fault, Kind, Seen, eventually,
    karmada::{
        KarmadaSandbox, PROGRAM,
        objects::{MANAGED, files, is_settled},
    },
    objects::wait,
    tidb::objects::{is_ready, merged, name},
};

pub const NONE: [&str; 0] = [];
pub const PREFIX: &str = "fleet-karmada";
pub const PKI: &str = "fleet-karmada-cert";
pub const ADMIN_CONFIG: &str = "fleet-karmada-admin-config";
pub const ETCD: &str = "fleet-karmada-etcd";
pub const API_SERVER: &str = "fleet-karmada-apiserver";
pub const SCHEDULER: &str = "fleet-karmada-scheduler";
pub const WEBHOOK: &str = "fleet-karmada-webhook";
pub const SEARCH: &str = "fleet-karmada-search";
pub const BINDINGS: &str = "resourcebindings.work.karmada.io";
pub const POLICIES: &str = "propagationpolicies.policy.karmada.io";

/// Each component's key under `spec.components`, and its Deployment. The last two are optional.
pub const DEPLOYMENTS: [(&str, &str); 9] = [
    ("karmadaAPIServer", API_SERVER),
    ("karmadaAggregatedAPIServer", "fleet-karmada-aggregated-apiserver"),
    ("kubeControllerManager", "fleet-karmada-kube-controller-manager"),
    ("karmadaWebhook", WEBHOOK),
    ("karmadaControllerManager", "fleet-karmada-controller-manager"),
    ("karmadaScheduler", SCHEDULER),
    ("karmadaMetricsAdapter", "fleet-karmada-metrics-adapter"),
    ("karmadaDescheduler", "fleet-karmada-descheduler"),
    ("karmadaSearch", SEARCH),
];

pub struct Fleet {
    sandbox: KarmadaSandbox,
}

/// Every version of the resource since this was made.
pub struct History {
    versions: Arc<Mutex<Vec<Value>>>,
    _task: JoinSet<()>,
}

impl Fleet {
    pub async fn new(spec: Value) -> Self {
        let fleet = Self::in_sandbox(KarmadaSandbox::new().await);
        fleet.add("fleet", spec).await;
        fleet
    }

    /// The resource is still to be [added](Self::add).
    pub fn in_sandbox(sandbox: KarmadaSandbox) -> Self {
        Self { sandbox }
    }

    pub async fn running(spec: Value) -> (Self, Controller) {
        let fleet = Self::new(spec).await;
        let controller = fleet.start("").await;
        fleet.settled().await;
        (fleet, controller)
    }

    pub async fn add(&self, name: &str, spec: Value) {
        self.create(Kind::Karmada, json!({"metadata": {"name": name}, "spec": spec})).await;
    }

    pub async fn edit(&self, spec: Value) {
        self.patch(Kind::Karmada, "fleet", json!({"spec": spec})).await;
    }

    pub async fn resource(&self) -> Value {
        self.get(Kind::Karmada, "fleet").await
    }

    pub async fn settled(&self) -> Value {
        self.until(Kind::Karmada, "fleet", is_settled).await
    }

    /// Returns the resource once it waits for this reason, with `text` in the message.
    pub async fn waits(&self, reason: &str, text: &str) -> Value {
        self.until(Kind::Karmada, "fleet", |resource| is_waiting(resource, reason, text)).await
    }

    pub async fn remove(&self, name: &str) {
        self.delete(Kind::Karmada, name).await;
        self.until(Kind::Karmada, name, Value::is_null).await;
    }

    pub async fn inner_api(&self) -> Admin {
        self.api_of(&self.host, PREFIX).await
    }

    pub async fn files(&self, secret: &str) -> BTreeMap<String, String> {
        files(&self.get(Kind::Secret, secret).await)
    }

    /// All that must outlast a renewal: every key, and the CAs' certificates.
    pub async fn keys(&self) -> BTreeMap<String, String> {
        let mut pki = self.files(PKI).await;
        pki.retain(|file, _| file.ends_with(".key") || file.ends_with("ca.crt"));
        assert!(pki.contains_key("ca.key") && pki.contains_key("karmada.key"));
        pki
    }

    /// The value of a field of the administrator's kubeconfig.
    pub async fn kubeconfig(&self, section: &str, field: &str) -> String {
        let config: Value =
            serde_saphyr::from_str(&self.files(ADMIN_CONFIG).await["karmada.config"]).unwrap();
        config[format!("{section}s")][0][section][field].as_str().unwrap().into()
    }

    /// Has the controller make some whole passes, by an annotation that means nothing to it.
    pub async fn several_passes(&self, controller: &Controller) {
        for _ in 0..3 {
            let passes = controller.passes().await;
            self.annotate(Kind::Karmada, "fleet", json!({"poke": fastrand::u64(..).to_string()})).await;
            controller.idle_after(passes).await;
        }
    }

    /// Waits until several passes in a row have written nothing.
    pub async fn silence(&self, controller: &Controller) {
        eventually("the controller to stop writing", async || {
            let before = controller.proxy.writes_and_events();
            self.several_passes(controller).await;
            (controller.proxy.writes_and_events() == before).then_some(())
        })
        .await;
    }

    pub async fn history(&self) -> History {
        let versions = Arc::new(Mutex::new(Vec::new()));
        let (record, events) = (versions.clone(), watcher::watch_object(self.api(Kind::Karmada), "fleet"));
        let task = events.default_backoff().for_each(move |version| {
            record.lock().extend(version.ok().map(|version| json!(version)));
            std::future::ready(())
        });
        let history = History { versions, _task: JoinSet::from_iter([task]) };
        history.catch_up(self).await;
        history
    }
}

impl History {
    async fn catch_up(&self, fleet: &Fleet) {
        eventually("the resource's latest version", async || {
            let latest = fleet.resource().await;
            self.versions.lock().contains(&latest).then_some(())
        })
        .await;
    }

    pub async fn assert_always_ready(&self, fleet: &Fleet) {
        self.catch_up(fleet).await;
        let versions = self.versions.lock();
        let lapse = versions.iter().find(|version| !is_ready(version));
        assert_eq!(lapse.map(|version| &version["status"]["conditions"][0]), None);
    }
}

impl Deref for Fleet {
    type Target = KarmadaSandbox;

    fn deref(&self) -> &KarmadaSandbox {
        &self.sandbox
    }
}

/// A spec with these components. The schema demands that etcd is among them.
pub fn components(components: Value) -> Value {
    json!({"components": merged(json!({"etcd": {}}), components)})
}

pub fn tarball_at(url: &str) -> Value {
    json!({"crdTarball": {"httpSource": {"url": url}}})
}

pub fn on_host_of(namespace: &str, secret: &str) -> Value {
    let host = json!({"hostCluster": {"secretRef": {"namespace": namespace, "name": secret}}});
    merged(host, components(json!({"karmadaAPIServer": {"serviceType": "NodePort"}})))
}

pub fn is_waiting(resource: &Value, reason: &str, text: &str) -> bool {
    let wait = wait(resource, PROGRAM);
    wait["reason"] == reason && wait["message"].as_str().is_some_and(|message| message.contains(text))
}

/// The UID of each managed object in a namespace, by its kind and name.
pub async fn children(host: &Admin) -> BTreeMap<String, Value> {
    let mut all = BTreeMap::new();
    for kind in [Kind::Deployment, Kind::StatefulSet, Kind::Service, Kind::Secret] {
        let objects = host.list(kind, MANAGED).await;
        all.extend(
            objects.iter().map(|it| (format!("{kind:?} {}", name(it)), it["metadata"]["uid"].clone())),
        );
    }
    all
}

/// Deletes an object, and returns the one that takes its place.
pub async fn returns(admin: &Admin, kind: Kind, name: &str) -> Value {
    let uid = admin.get(kind, name).await["metadata"]["uid"].take();
    admin.delete(kind, name).await;
    admin.until(kind, name, |new| new.is_object() && new["metadata"]["uid"] != uid).await
}

/// A rule under which requests with this method, and `part` in their path, meet `fault`.
pub fn on(method: &'static str, part: &'static str, fault: Fault) -> impl FnMut(&Seen) -> Fault + Send {
    move |seen| if seen.method == method && seen.path.contains(part) { fault } else { Fault::None }
}

pub fn writes_to(controller: &Controller, part: &str) -> Vec<String> {
    controller.proxy.changes_where(|seen| seen.path.contains(part))
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// The Deployments of a spec that names no optional component, sorted.
pub fn standard_deployments() -> Vec<&'static str> {
    sorted(DEPLOYMENTS[..7].iter().map(|(_, name)| *name))
}

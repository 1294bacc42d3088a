//! One TidbCluster or DMCluster under the installed controller: editing it, and waiting until it is what its spec says.

use std::collections::BTreeMap;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch};
use kube::{Api, ResourceExt};
use serde_json::Value;
use windlass_tidb_stand_in::{Kind, View};

use super::servers::Servers;
use super::volumes;
use crate::harness::{TIDB_NAMESPACE, Turn, eventually, is_ready};

const NAME: &str = "db";
const VALUES: &str =
    "pollPeriod=2s,failover.periods.pd=10s,failover.periods.tikv=5s,failover.periods.tidb=10s";

pub struct Database<'a> {
    pub turn: &'a Turn,
    servers: Servers,
    api: Api<DynamicObject>,
}

impl<'a> Database<'a> {
    /// Installs the controller and applies `manifest`, in which `IMAGES` stands for the images' prefix.
    pub fn create(turn: &'a Turn, manifest: &str) -> Self {
        turn.install_tidb(VALUES);
        Self::apply(turn, "TidbCluster", manifest)
    }

    /// As [`create`](Self::create), where the controller of `kind` is installed.
    pub fn apply(turn: &'a Turn, kind: &str, manifest: &str) -> Self {
        let servers = Servers::prepare(turn.cluster);
        volumes::provide(turn, servers.referee.clone());
        turn.apply(&manifest.replace("IMAGES", &servers.images));
        let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("pingcap.com", "v1alpha1", kind));
        Self { turn, servers, api: Api::namespaced_with(turn.client.clone(), TIDB_NAMESPACE, &kind) }
    }

    #[track_caller]
    pub fn kubectl(&self, args: &str) -> String {
        self.turn.kubectl(&format!("--namespace={TIDB_NAMESPACE} {args}"))
    }

    pub fn report(&self, questions: &[&str]) {
        self.turn.report(TIDB_NAMESPACE, questions);
    }

    /// What the names of the servers' images start with.
    pub fn images(&self) -> &str {
        &self.servers.images
    }

    pub async fn edit(&self, spec: Value) {
        self.api
            .patch(NAME, &Default::default(), &Patch::Merge(BTreeMap::from([("spec", spec)])))
            .await
            .unwrap();
    }

    pub async fn status(&self) -> Value {
        self.api.get(NAME).await.unwrap().data["status"].take()
    }

    /// The servers' pods, by name.
    pub async fn pods(&self) -> BTreeMap<String, Pod> {
        let servers = "app.kubernetes.io/managed-by=tidb-operator,\
                       app.kubernetes.io/component notin (discovery,dm-discovery,monitor,initializer)";
        let pods = Api::<Pod>::namespaced(self.turn.client.clone(), TIDB_NAMESPACE);
        let pods = pods.list(&ListParams::default().labels(servers)).await.unwrap();
        pods.into_iter().map(|pod| (pod.name_any(), pod)).collect()
    }

    pub async fn claims(&self) -> Vec<String> {
        let claims = Api::<PersistentVolumeClaim>::namespaced(self.turn.client.clone(), TIDB_NAMESPACE);
        claims.list(&Default::default()).await.unwrap().iter().map(ResourceExt::name_any).collect()
    }

    /// What the stand-in knows, if it is what runs.
    pub fn truth(&self) -> Option<View> {
        Some(self.servers.referee.as_ref()?.with(|cluster, now| cluster.view(now)))
    }

    /// Tells the stand-in that the test itself has ended this pod's server, or is about to.
    pub fn report_crash(&self, pod: &str) {
        if let Some(referee) = &self.servers.referee {
            referee.with(|cluster, now| cluster.crash(pod, now));
        }
    }

    /// A right that only an Event or an explanation needs would fail no other check.
    #[track_caller]
    pub fn assert_no_right_was_missed(&self) {
        let logs = self
            .kubectl("logs --selector=app.kubernetes.io/part-of=windlass --prefix --ignore-errors --tail=-1");
        assert!(logs.contains("acquired the lock"), "these are not the leaders' logs: {logs}");
        assert_eq!(logs.lines().find(|line| line.contains("is forbidden: User")), None);
    }

    #[track_caller]
    fn assert_safe(&self) {
        if let Some(referee) = &self.servers.referee {
            let acts: Vec<_> =
                referee.with(|cluster, _| cluster.unsafe_acts().iter().map(ToString::to_string).collect());
            assert!(acts.is_empty(), "unsafe acts: {acts:#?}");
        }
    }

    /// As [`eventually`], but an unsafe act fails the test at once.
    pub async fn until<T>(&self, what: &str, mut check: impl AsyncFnMut() -> Result<T>) -> T {
        let start = Instant::now();
        let outcome = eventually(what, async || {
            let outcome = check().await;
            self.assert_safe();
            outcome
        });
        let value = outcome.await;
        eprintln!("{:4} s for {what}", start.elapsed().as_secs());
        value
    }

    /// Waits until the pods, the status and the servers all agree with the spec, and nothing is under way.
    pub async fn settled(&self, what: &str) {
        self.until(what, async || {
            let (cluster, pods) = (self.api.get(NAME).await?.data, self.pods().await);
            let conditions = &cluster["status"]["conditions"];
            ensure!(conditions[0]["type"] == "Ready" && conditions[0]["status"] == "True", "{conditions}");
            let truth = self.truth();
            for kind in Kind::ALL.into_iter().chain(Kind::DM) {
                check_component(kind, &cluster, &pods, truth.as_ref()).context(kind.name())?;
            }
            truth.map_or(Ok(()), |truth| check_at_rest(&truth))
        })
        .await;
    }
}

fn check_component(
    kind: Kind,
    cluster: &Value,
    pods: &BTreeMap<String, Pod>,
    truth: Option<&View>,
) -> Result<()> {
    let (name, field) = (kind.name(), kind.name().trim_start_matches("dm-"));
    let microservice =
        cluster["spec"]["pdms"].as_array().and_then(|all| all.iter().find(|it| it["name"] == name));
    let (spec, status) = match microservice {
        Some(spec) => (spec, &cluster["status"]["pdms"][name]),
        None => (&cluster["spec"][field], &cluster["status"][field]),
    };
    let Some(replicas) = spec["replicas"].as_u64().map(|replicas| replicas as usize) else { return Ok(()) };
    let version = spec["version"].as_str().or(cluster["spec"]["version"].as_str()).context("no version")?;

    ensure!(status["phase"] == "Normal", "its phase is {}", status["phase"]);
    let listed = ["members", "stores", "captures"].map(|field| count(&status[field]));
    ensure!(listed.contains(&replicas), "its status is {status}");
    ensure!(
        count(&status["failureMembers"]) + count(&status["failureStores"]) == 0,
        "it has failures: {status}"
    );
    let pods: Vec<_> =
        pods.values().filter(|pod| pod.labels()["app.kubernetes.io/component"] == name).collect();
    ensure!(pods.len() == replicas, "it has {} pods", pods.len());
    for pod in pods {
        let revision = &pod.labels()["controller-revision-hash"];
        let current = version_of(pod) == version && status["statefulSet"]["updateRevision"] == *revision;
        ensure!(current && is_ready(pod), "{} is outdated or not ready", pod.name_any());
    }
    if let Some(View { servers, .. }) = truth {
        let running = servers.iter().filter(|server| server.kind == kind && server.running);
        let versions: Vec<_> = running.map(|server| &server.version).collect();
        ensure!(versions == vec![version; replicas], "its servers run {versions:?}");
    }
    Ok(())
}

/// Nothing is left behind in PD: no member or store without a server, and no eviction.
fn check_at_rest(truth: &View) -> Result<()> {
    ensure!(truth.members.iter().all(|member| member.running), "{:?}", truth.members);
    ensure!(truth.workers.values().all(|stage| *stage != "offline"), "{:?}", truth.workers);
    ensure!(!truth.ddl_paused, "TiDB's upgrade was not finished");
    for store in &truth.stores {
        let in_use = store.state == "Up" && (store.leaders > 0 || store.kind == Kind::TiFlash);
        ensure!(!store.evicting && (in_use || store.state == "Tombstone"), "{store:?}");
    }
    Ok(())
}

/// The entries of a map or a list, which may be absent.
pub fn count(value: &Value) -> usize {
    value.as_object().map(|map| map.len()).or(value.as_array().map(Vec::len)).unwrap_or(0)
}

pub fn version_of(pod: &Pod) -> &str {
    let component = &pod.labels()["app.kubernetes.io/component"];
    let main =
        pod.spec.iter().flat_map(|spec| &spec.containers).find(|container| container.name == *component);
    main.and_then(|container| container.image.as_ref()?.rsplit(':').next()).unwrap()
}

pub fn node_of(pod: &Pod) -> &str {
    pod.spec.as_ref().and_then(|spec| spec.node_name.as_deref()).unwrap_or_default()
}

/// What is worth knowing after a failure, and the next turn would remove.
impl Drop for Database<'_> {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        self.report(&[
            "get tidbclusters --output=jsonpath={.items[*].metadata.annotations}{.items[*].status}",
            "get dmclusters,tidbmonitors --output=jsonpath={.items[*].metadata.annotations}{.items[*].status}",
            "get pods,statefulsets,persistentvolumeclaims,poddisruptionbudgets --output=wide",
            "logs --selector=app.kubernetes.io/managed-by=tidb-operator --tail=5 --prefix --ignore-errors",
            "logs --selector=app.kubernetes.io/part-of=windlass --tail=40 --prefix --ignore-errors",
        ]);
        eprintln!("--- the stand-in\n{:?}", self.truth());
    }
}

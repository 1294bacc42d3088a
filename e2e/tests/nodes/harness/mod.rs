//! One cluster, on which the tests take turns.
//!
//! A turn begins by undoing whatever the last one left, so a test needs no clean-up and may panic anywhere.
//! Undoing covers API objects and power. A test that changes a node by hand must put it back.

mod history;
mod release;
mod restore;

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::{Node as NodeObject, Pod};
use kube::config::Kubeconfig;
use kube::core::{Selector, SelectorExt};
use kube::{Api, Client, ResourceExt};
use tokio::sync::{Mutex, MutexGuard};
use windlass_api::machine_config::{MachineConfig, MachineConfigPool};
use windlass_cluster::process::Run;
use windlass_cluster::{Cluster, Node};
use windlass_e2e::cli::Said;

pub use self::history::History;
pub use self::release::{
    FLEET_NAMESPACE, ISTIO_CHARTS, ISTIO_NAMESPACE, KARMADA_NAMESPACE, MESH_NAMESPACE, NAMESPACE,
    SHOP_NAMESPACE, TIDB_NAMESPACE, WORKLOADS_NAMESPACE, setting,
};

/// Far above what anything takes, so that a busy machine fails no test.
const PATIENCE: Duration = Duration::from_secs(300);

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let name = setting("WINDLASS_CLUSTER");
    Cluster::find(&name).unwrap().expect("the cluster is not up")
});

/// Holds whether this run's charts are installed.
static INSTALLED: Mutex<bool> = Mutex::const_new(false);

pub struct Turn {
    pub cluster: &'static Cluster,
    /// An administrator's.
    pub client: Client,
    installed: MutexGuard<'static, bool>,
}

impl Turn {
    /// The machine config chart is installed, every node is settled on its stock pool's empty config,
    /// and the namespace `default` runs nothing.
    pub async fn take() -> Self {
        let mut turn = Self::wait_in_line().await;
        if !*turn.installed {
            turn.uninstall();
            turn.install();
        }
        turn.restore().await;
        turn
    }

    /// The cluster is as if it had never seen Windlass.
    pub async fn take_bare() -> Self {
        let mut turn = Self::wait_in_line().await;
        if *turn.installed {
            turn.restore().await;
        }
        turn.uninstall();
        turn.erase();
        turn
    }

    async fn wait_in_line() -> Self {
        let installed = INSTALLED.lock().await;
        for node in CLUSTER.nodes() {
            node.power_on().unwrap();
        }
        let client = Client::try_from(Kubeconfig::read_from(CLUSTER.kubeconfig()).unwrap()).unwrap();
        let turn = Self { cluster: &CLUSTER, client, installed };
        turn.remove_istio();
        turn.remove_shop();
        turn.remove_tidb();
        turn.remove_karmada();
        turn
    }

    /// The worker pool's nodes.
    pub fn workers(&self) -> [Node<'static>; 2] {
        let [_, first, second] = self.cluster.nodes();
        [first, second]
    }

    /// Each node's [`boot`](Node::boot).
    pub fn boots(&self) -> [String; 3] {
        self.cluster.nodes().map(|node| node.boot().unwrap())
    }

    /// Runs kubectl with `args`, split at spaces, and returns what it printed.
    #[track_caller]
    pub fn kubectl(&self, args: &str) -> String {
        self.cluster.kubectl().args(args.split_whitespace()).read().unwrap()
    }

    #[track_caller]
    pub fn apply(&self, yaml: &str) {
        self.cluster.kubectl().args(["apply", "--filename=-"]).feed(yaml).unwrap();
    }

    pub async fn windlass(&self, args: &str, input: &str) -> Said {
        windlass_e2e::cli::windlass(&self.cluster.kubeconfig(), args, input).await
    }

    /// Plans `manifest` and applies it. Once `settle` has ended, the pods whose names have `prefix` and that
    /// have gone must be those that were planned to restart, which are returned.
    pub async fn restarts_as_planned(
        &self,
        namespace: &str,
        prefix: &str,
        manifest: &str,
        flags: &str,
        settle: impl Future<Output = ()>,
    ) -> Vec<String> {
        let pods = Api::<Pod>::namespaced(self.client.clone(), namespace);
        let staying = async || {
            let mut all = pods.list(&Default::default()).await.unwrap().items;
            all.retain(|pod| pod.metadata.deletion_timestamp.is_none() && pod.name_any().starts_with(prefix));
            BTreeSet::from_iter(all.iter().map(|pod| (pod.name_any(), pod.uid())))
        };
        let before = staying().await;
        let planned = self.windlass(&format!("plan -f - -o json {flags}"), manifest).await;
        let restarts = planned.sorted("restart");
        assert_eq!(planned.disruption().len(), restarts.len(), "{planned:#?}");

        self.apply(manifest);

        let gone = async || Vec::from_iter(before.difference(&staying().await).map(|pod| pod.0.clone()));
        eventually("the planned pods to go", async || {
            let gone = gone().await;
            ensure!(restarts.iter().all(|pod| gone.contains(pod)), "of {restarts:?}, {gone:?} have");
            Ok(())
        })
        .await;
        settle.await;
        assert_eq!(gone().await, restarts);
        restarts
    }

    /// Waits until `windlass why` gives this chain, and returns its advice.
    pub async fn why(&self, object: &str, chain: &[&str]) -> String {
        eventually(&format!("the cause for {object}"), async || {
            let said = self.windlass(&format!("why {object} -o json"), "").await;
            ensure!(said.chain() == chain, "{}", said.out);
            Ok(said.json()["advice"].to_string())
        })
        .await
    }

    /// Prints what kubectl answers to each of `questions`, or why it does not.
    pub fn report(&self, namespace: &str, questions: &[&str]) {
        for question in questions {
            let mut kubectl = self.cluster.kubectl();
            let answer = kubectl
                .args(question.split(' '))
                .args(["--request-timeout=10s", "--namespace", namespace])
                .read();
            eprintln!("--- kubectl {question}\n{}", answer.unwrap_or_else(|error| error.to_string()));
        }
    }

    /// Moves the first worker to a pool `solo`, so that a config of that role changes just one node.
    pub async fn solo(&self) -> Node<'static> {
        let [node, _] = self.workers();
        self.apply(include_str!("solo.yaml"));
        self.kubectl(&format!("label node {} {}=", node.name, restore::SOLO_LABEL));
        self.settled().await;
        node
    }

    /// Waits until the pool is degraded with `words` in its message, and returns that.
    pub async fn degraded(&self, pool: &str, words: &str) -> String {
        eventually(&format!("pool {pool} to say {words:?}"), async || {
            let conditions = self.pool(pool).await?.status.unwrap_or_default().conditions;
            let degraded = conditions.iter().find(|it| it.type_ == "NodeDegraded" && it.status == "True");
            let message = degraded.map(|it| it.message.clone()).unwrap_or_default();
            ensure!(message.contains(words), "its conditions are {conditions:?}");
            Ok(message)
        })
        .await
    }

    /// Waits until kubectl prints `expected` for `args`.
    pub async fn until(&self, args: &str, expected: &str) {
        eventually(&format!("kubectl {args} to print {expected:?}"), async || {
            let printed = self.cluster.kubectl().args(args.split_whitespace()).read()?;
            ensure!(printed == expected, "it prints {printed:?}");
            Ok(())
        })
        .await;
    }

    pub async fn node(&self, name: &str) -> Result<NodeObject> {
        Ok(Api::all(self.client.clone()).get(name).await?)
    }

    pub async fn pool(&self, name: &str) -> Result<MachineConfigPool> {
        Ok(Api::all(self.client.clone()).get(name).await?)
    }

    /// Makes a `change`, and returns the pool's target once that has moved.
    pub async fn retarget(&self, pool: &str, change: impl FnOnce()) -> String {
        let before = self.pool(pool).await.unwrap();
        change();
        eventually(&format!("pool {pool} to get a new target"), async || {
            let now = self.pool(pool).await?;
            ensure!(target(&now) != target(&before), "its status is {:?}", now.status);
            Ok(target(&now).to_owned())
        })
        .await
    }

    /// Applies `yaml`, which must change the pool's target, and waits until the rollout is over.
    pub async fn roll_out(&self, pool: &str, yaml: &str) {
        self.retarget(pool, || self.apply(yaml)).await;
        self.settled().await;
    }

    /// Waits until each pool's target is made of the configs that it selects now, and every node is at rest there.
    pub async fn settled(&self) {
        eventually("the pools to settle", async || {
            let configs = Api::<MachineConfig>::all(self.client.clone()).list(&Default::default()).await?;
            let pools = Api::<MachineConfigPool>::all(self.client.clone()).list(&Default::default()).await?;
            for pool in &pools {
                let selector =
                    Selector::try_from(pool.spec.machine_config_selector.clone().unwrap_or_default())?;
                let selected = configs.iter().filter(|config| selector.matches(config.labels()));
                let sources = &pool.spec.configuration.as_ref().context("a pool has no target")?.source;
                let sources: BTreeSet<_> = sources.iter().map(|source| source.name.clone()).collect();
                ensure!(sources == selected.map(ResourceExt::name_any).collect(), "{sources:?} are stale");
                let reached = pool.status.as_ref().and_then(|status| status.configuration.as_ref());
                ensure!(reached.is_some_and(|it| it.name == target(pool)), "{:?}", pool.status);
            }
            for node in Api::<NodeObject>::all(self.client.clone()).list(&Default::default()).await? {
                let pool = pools
                    .iter()
                    .find(|pool| pool.name_any() == pool_of(&node))
                    .context("a pool is missing")?;
                let arrived = in_service(&node) && annotation(&node, "currentConfig") == target(pool);
                ensure!(arrived, "{} has {:#?}", node.name_any(), node.annotations());
            }
            Ok(())
        })
        .await;
    }
}

/// Repeats `check` until it succeeds. When patience runs out, the test fails with its last error.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Result<T>) -> T {
    let start = Instant::now();
    loop {
        match check().await {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}: {error:#}"),
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}

/// The node's annotation `machineconfiguration.openshift.io/<name>`, or "".
pub fn annotation<'a>(node: &'a NodeObject, name: &str) -> &'a str {
    node.annotations().get(&format!("machineconfiguration.openshift.io/{name}")).map_or("", String::as_str)
}

pub fn cordoned(node: &NodeObject) -> bool {
    node.spec.as_ref().and_then(|spec| spec.unschedulable) == Some(true)
}

/// Ready, taking pods, and with no change to make. Spelled out here, so as not to trust the code under test.
pub fn in_service(node: &NodeObject) -> bool {
    let mut conditions = node.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
        && !cordoned(node)
        && annotation(node, "state") == "Done"
        && annotation(node, "currentConfig") == annotation(node, "desiredConfig")
}

/// Ready, and not on its way out.
pub fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    pod.metadata.deletion_timestamp.is_none()
        && conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
}

pub fn pool_of(node: &NodeObject) -> &'static str {
    match node.labels() {
        labels if labels.contains_key("node-role.kubernetes.io/control-plane") => "master",
        labels if labels.contains_key(restore::SOLO_LABEL) => "solo",
        _ => "worker",
    }
}

fn target(pool: &MachineConfigPool) -> &str {
    pool.spec.configuration.as_ref().map_or("", |configuration| &configuration.name)
}

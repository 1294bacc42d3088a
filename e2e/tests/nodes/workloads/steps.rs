//! The steps of the story. The CloneSet `web` lasts through all of them.

use anyhow::ensure;
use serde_json::{Value, json};
use windlass_cluster::process::Run;
use windlass_e2e::Kind;
use windlass_e2e::workloads::History;
use windlass_e2e::workloads::objects::{cloneset, image, is_rolled_out, merged, name, named, workload};

use super::shop::{FIRST, SECOND, STABLE, Shop, container, template};
use crate::harness::{SHOP_NAMESPACE, eventually};

const REPLICAS: usize = 3;
const TEMPLATE: &str = "/spec/template/spec";

/// What an update in place must keep.
fn identities(pods: &[Value]) -> Vec<[&str; 2]> {
    let identity = |pod| {
        ["/metadata/uid", "/status/podIP"].map(|field| Value::pointer(pod, field).unwrap().as_str().unwrap())
    };
    pods.iter().map(identity).collect()
}

fn container_ids<'a>(pods: &'a [Value], container: &str) -> Vec<&'a str> {
    let status = |pod: &'a Value| named(&pod["status"]["containerStatuses"], container);
    pods.iter().map(|pod| status(pod)["containerID"].as_str().unwrap()).collect()
}

pub async fn a_cloneset_starts_with_its_sidecar(shop: &Shop<'_>) {
    let spec = merged(
        template("web")["spec"].take(),
        json!({"selector": {"matchLabels": {"app": "web"}}, "containers": [container("agent")]}),
    );
    let agent = json!({"apiVersion": "apps.kruise.io/v1alpha1", "kind": "SidecarSet", "metadata": {"name": "agent"}, "spec": spec});
    // The API server learns of a ready webhook, and then of its new selector, a moment after we do.
    let create = |object: &Value, flags: &[&str]| {
        let mut kubectl = shop.turn.cluster.kubectl();
        kubectl
            .args(["create", "--filename=-", "--output=json", "--namespace", SHOP_NAMESPACE])
            .args(flags)
            .feed(object.to_string())
    };
    eventually("the SidecarSet to be admitted", async || create(&agent, &[])).await;
    let trial =
        merged(template("web"), json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}}));
    eventually("its sidecar to be injected", async || {
        let admitted = serde_json::from_str(&create(&trial, &["--dry-run=server"])?)?;
        ensure!(image(&admitted, "agent") == FIRST, "the pod is {admitted}");
        Ok(())
    })
    .await;

    let strategy = json!({"type": "InPlaceIfPossible", "maxUnavailable": 1});
    let web = cloneset("web", REPLICAS, json!({"template": template("web"), "updateStrategy": strategy}));
    shop.create(Kind::CloneSet, web).await;

    let pods = shop.serving("web", REPLICAS, "agent", 0).await;
    assert_eq!(shop.starts(&pods[0], "agent"), "1");
}

/// The second change is failure 1: <https://github.com/openkruise/kruise/issues/2297>
pub async fn a_new_image_keeps_the_pods_and_their_volumes(shop: &Shop<'_>) {
    let (before, history) = (shop.pods("web").await, History::begin(shop, "app=web").await);

    for (restarts, image) in [(1, SECOND), (2, STABLE)] {
        shop.set_image("cloneset/web", TEMPLATE, image);
        shop.serving("web", REPLICAS, "main", restarts).await;
        shop.until(Kind::CloneSet, "web", is_rolled_out).await;
    }

    let after = shop.pods("web").await;
    assert_eq!(identities(&after), identities(&before));
    assert_eq!(container_ids(&after, "agent"), container_ids(&before, "agent"));
    for pod in &after {
        assert_eq!(shop.starts(pod, "main"), "1 2 2");
    }
    assert_eq!(history.record().await.fewest_serving, REPLICAS - 1);
}

pub async fn a_sidecar_is_upgraded_alone(shop: &Shop<'_>) {
    let before = shop.pods("web").await;

    shop.set_image("sidecarset/agent", "/spec", SECOND);
    let after = shop.serving("web", REPLICAS, "agent", 1).await;
    shop.until(Kind::SidecarSet, "agent", |set| set["status"]["updatedReadyPods"] == REPLICAS).await;

    assert_eq!(container_ids(&after, "main"), container_ids(&before, "main"));
    assert_eq!(shop.starts(&after[0], "agent"), "1 2");
}

pub async fn a_budget_refuses_an_eviction(shop: &Shop<'_>) {
    let target = json!({"apiVersion": "apps.kruise.io/v1alpha1", "kind": "CloneSet", "name": "web"});
    let budget =
        json!({"metadata": {"name": "web"}, "spec": {"targetRef": target, "minAvailable": REPLICAS}});
    shop.create(Kind::UnavailableBudget, budget).await;
    let victim = shop.pods("web").await.remove(0);
    // Through kubectl, as our client would try again and again after a 429.
    let evict = |query: &str| {
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name(&victim)}});
        let path = format!("/api/v1/namespaces/{SHOP_NAMESPACE}/pods/{}/eviction{query}", name(&victim));
        shop.turn
            .cluster
            .kubectl()
            .args(["create", "--filename=-", "--raw", &path])
            .feed(eviction.to_string())
    };
    eventually("the budget to take effect", async || {
        ensure!(evict("?dryRun=All").is_err(), "an eviction would be allowed");
        Ok(())
    })
    .await;

    let refusal = format!("{:#}", evict("").unwrap_err());
    assert!(refusal.contains("TooManyRequests") && refusal.contains("PodUnavailableBudget web"), "{refusal}");

    shop.patch(Kind::UnavailableBudget, "web", json!({"spec": {"minAvailable": REPLICAS - 1}})).await;
    eventually("the eviction to be allowed", async || evict("")).await;
    shop.until(Kind::Pod, name(&victim), Value::is_null).await;
    shop.until(Kind::CloneSet, "web", is_rolled_out).await;
}

pub async fn a_broadcast_job_runs_once_on_each_node(shop: &Shop<'_>) {
    let mut template = template("sweep");
    template["spec"]["restartPolicy"] = json!("Never");
    template["spec"]["containers"][0]["command"] = json!(["true"]);
    let history = History::begin(shop, "app=sweep").await;

    shop.create(Kind::BroadcastJob, json!({"metadata": {"name": "sweep"}, "spec": {"template": template}}))
        .await;
    let job = shop.until(Kind::BroadcastJob, "sweep", |job| job["status"]["phase"] == "completed").await;

    let pods = shop.pods("sweep").await;
    let mut nodes = Vec::from_iter(pods.iter().map(|pod| pod["spec"]["nodeName"].as_str().unwrap()));
    nodes.sort();
    assert_eq!(nodes, shop.turn.cluster.nodes().map(|node| node.name));
    assert_eq!(job["status"]["succeeded"], 3);
    assert_eq!(history.record().await.created.len(), 3);
}

pub async fn a_statefulset_and_a_daemonset_update_in_place(shop: &Shop<'_>) {
    let gated = merged(
        template("db"),
        json!({"spec": {"readinessGates": [{"conditionType": "InPlaceUpdateReady"}]}}),
    );
    let strategy = json!({"rollingUpdate": {"podUpdatePolicy": "InPlaceIfPossible"}});
    let db = workload(
        "db",
        json!({"replicas": 2, "serviceName": "db", "template": gated, "updateStrategy": strategy}),
    );
    shop.create(Kind::AdvancedStatefulSet, db).await;
    let strategy = json!({"rollingUpdate": {"rollingUpdateType": "InPlaceIfPossible"}});
    let logs = workload("logs", json!({"template": template("logs"), "updateStrategy": strategy}));
    shop.create(Kind::AdvancedDaemonSet, logs).await;

    let update = async |resource: &str, app: &str, count: usize| {
        let before = shop.serving(app, count, "main", 0).await;
        let history = History::begin(shop, &format!("app={app}")).await;

        shop.set_image(&format!("{resource}.apps.kruise.io/{app}"), TEMPLATE, SECOND);
        let after = shop.serving(app, count, "main", 1).await;

        assert_eq!(identities(&after), identities(&before));
        assert_eq!(shop.starts(&after[0], "main"), "1 2");
        assert_eq!(history.record().await.fewest_serving, count - 1);
    };
    tokio::join!(update("statefulsets", "db", 2), update("daemonsets", "logs", 3));
}

pub async fn uninstalling_leaves_the_pods_and_no_webhook(shop: &Shop<'_>) {
    let before = shop.pods("web").await;

    shop.turn.uninstall_workloads();

    assert_eq!(
        shop.kubectl("get mutatingwebhookconfigurations,validatingwebhookconfigurations --output=name"),
        ""
    );
    assert_eq!(container_ids(&shop.pods("web").await, "main"), container_ids(&before, "main"));
    shop.kubectl(&format!("run late --labels=app=web --image={FIRST} --dry-run=server"));
}

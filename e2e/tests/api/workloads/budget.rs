//! PodUnavailableBudgets: finding the workload, and what the webhook lets through.

use futures::future::join_all;
use kube::api::{Api, ApiResource, DeleteParams, DynamicObject, GroupVersionKind, PostParams};
use serde_json::{Value, json};
use windlass_e2e::{
    Kind::{AdvancedDaemonSet, CloneSet, Crd, Deployment, Job, Pod, ReplicaSet, UnavailableBudget},
    eventually,
    workloads::{WorkloadsSandbox, objects::*},
};

const TIE: &str = "kruise.io/related-pub";

fn by_label(app: &str) -> Value {
    json!({"metadata": {"name": app}, "spec": {"selector": {"matchLabels": {"app": app}}, "maxUnavailable": 1}})
}

fn by_target(workload: &Value) -> Value {
    let target =
        json!({"apiVersion": workload["apiVersion"], "kind": workload["kind"], "name": name(workload)});
    json!({"metadata": {"name": name(workload)}, "spec": {"targetRef": target, "maxUnavailable": 1}})
}

fn owned_by(owner: &Value, object: Value) -> Value {
    let [api_version, kind, uid] = [&owner["apiVersion"], &owner["kind"], &owner["metadata"]["uid"]];
    let reference =
        json!({"apiVersion": api_version, "kind": kind, "name": name(owner), "uid": uid, "controller": true});
    merged(object, json!({"metadata": {"ownerReferences": [reference]}}))
}

async fn add_pod(sandbox: &WorkloadsSandbox, app: &str, name: &str, owner: &Value) {
    sandbox
        .create(Pod, owned_by(owner, merged(template(app, IMAGE), json!({"metadata": {"name": name}}))))
        .await;
}

/// Waits for the total, the available pods and the allowance.
async fn counts(sandbox: &WorkloadsSandbox, budget: &str, expected: [u64; 3]) {
    let numbers = |budget: &Value| {
        ["totalReplicas", "currentAvailable", "unavailableAllowed"].map(|it| budget["status"][it].as_u64())
    };
    sandbox.until(UnavailableBudget, budget, |budget| numbers(budget) == expected.map(Some)).await;
}

async fn all_tied(sandbox: &WorkloadsSandbox, app: &str, budget: Value) {
    let is_tied = |pod: &Value| pod["metadata"]["annotations"][TIE] == budget;
    sandbox
        .pods_until(app, &format!("the pods to name the budget {budget}"), |pods| pods.iter().all(is_tied))
        .await;
}

fn code<T>(answer: kube::Result<T>) -> u16 {
    match answer {
        Ok(_) => 200,
        Err(kube::Error::Api(status)) => status.code,
        Err(error) => panic!("no answer: {error}"),
    }
}

async fn evict(sandbox: &WorkloadsSandbox, pod: &str, options: Value) -> u16 {
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}, "deleteOptions": options});
    code(
        sandbox
            .api(Pod)
            .create_subresource::<_, Value>("eviction", pod, &PostParams::default(), &eviction)
            .await,
    )
}

#[tokio::test]
async fn failure_11_a_budget_follows_a_deployment_that_comes_after_it() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=podunavailablebudget").await;
    sandbox.create(UnavailableBudget, by_label("web")).await;
    counts(&sandbox, "web", [0, 0, 0]).await;

    let deployment = sandbox.create(Deployment, workload("web", json!({"replicas": 2}))).await;
    for name in ["old", "new"] {
        let replica_set =
            sandbox.create(ReplicaSet, owned_by(&deployment, workload(name, json!({"replicas": 1})))).await;
        add_pod(&sandbox, "web", name, &replica_set).await;
    }
    counts(&sandbox, "web", [2, 2, 1]).await;
    all_tied(&sandbox, "web", json!("web")).await;

    sandbox.edit(Deployment, "web", json!({"replicas": 3})).await;
    counts(&sandbox, "web", [3, 2, 0]).await;

    sandbox
        .create(UnavailableBudget, merged(by_target(&deployment), json!({"metadata": {"name": "successor"}})))
        .await;
    counts(&sandbox, "successor", [3, 2, 0]).await;
    sandbox.delete(UnavailableBudget, "web").await;
    all_tied(&sandbox, "web", json!("successor")).await;
}

#[tokio::test]
async fn a_custom_kind_is_read_through_its_scale_subresource() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=podunavailablebudget").await;
    let group = sandbox.named("example.test");
    let version = json!({
        "name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        "subresources": {"scale": {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}},
    });
    let spec = json!({"group": group, "scope": "Namespaced", "names": {"kind": "Herd", "plural": "herds"}, "versions": [version]});
    let crd =
        sandbox.create(Crd, json!({"metadata": {"name": format!("herds.{group}")}, "spec": spec})).await;
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(&group, "v1", "Herd"));
    let namespace = sandbox.api(Pod).namespace().unwrap().to_owned();
    let herds = Api::<DynamicObject>::namespaced_with(sandbox.api(Pod).into_client(), &namespace, &resource);
    let herd = DynamicObject::new("goats", &resource).data(json!({"spec": {"size": 5}}));
    let herd = json!(
        eventually("herds to be served", async || herds.create(&PostParams::default(), &herd).await.ok())
            .await
    );
    add_pod(&sandbox, "goats", "billy", &herd).await;

    sandbox.create(UnavailableBudget, by_target(&herd)).await;

    counts(&sandbox, "goats", [5, 1, 0]).await;
    sandbox.delete(Crd, name(&crd)).await;
}

#[tokio::test]
async fn a_daemon_set_is_expected_on_each_of_its_nodes() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=podunavailablebudget,daemonset").await;
    let labels = sandbox.selector();
    let (key, value) = labels.split_once('=').expect("one label");
    let own_nodes = json!({"template": {"spec": {"nodeSelector": {key: value}}}});
    sandbox.create(AdvancedDaemonSet, workload("agent", own_nodes)).await;

    sandbox.create(UnavailableBudget, by_label("agent")).await;

    counts(&sandbox, "agent", [3, 3, 1]).await;
}

#[tokio::test]
async fn an_owner_without_replicas_closes_the_budget_with_a_reason() {
    let sandbox = WorkloadsSandbox::new().await;
    let _controller = sandbox.start("--controllers=podunavailablebudget").await;
    let pod = merged(template("import", IMAGE), json!({"spec": {"restartPolicy": "Never"}}));
    sandbox.create(Job, json!({"metadata": {"name": "import"}, "spec": {"template": pod}})).await;

    sandbox.create(UnavailableBudget, by_label("import")).await;

    counts(&sandbox, "import", [0, 1, 0]).await;
    let message = sandbox.event("import", "CalculateExpectedPodCountFailed").await;
    assert!(message.contains("Job import: its kind has no scale subresource"), "{message}");
}

#[tokio::test]
async fn of_many_evictions_at_once_one_passes_and_dry_runs_cost_nothing() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    sandbox.create(UnavailableBudget, by_label("web")).await;
    sandbox.create(CloneSet, cloneset("web", 5, json!({}))).await;
    let pods = names(&sandbox.rolled_out(CloneSet, "web").await);
    counts(&sandbox, "web", [5, 5, 1]).await;
    sandbox.site.make_unpullable(NEXT_IMAGE);
    sandbox
        .edit(
            CloneSet,
            "web",
            json!({"template": template("web", NEXT_IMAGE), "updateStrategy": {"paused": true}}),
        )
        .await;

    let before = sandbox.get(UnavailableBudget, "web").await;
    assert_eq!(evict(&sandbox, &pods[0], json!({"dryRun": ["All"]})).await, 200);
    assert_eq!(code(sandbox.api(Pod).delete(&pods[1], &DeleteParams::default().dry_run()).await), 200);
    assert_eq!(sandbox.get(UnavailableBudget, "web").await, before);

    let answers = join_all(pods.iter().map(|pod| evict(&sandbox, pod, json!({})))).await;
    let refused =
        Vec::from_iter(pods.iter().zip(&answers).filter(|(_, code)| **code == 429).map(|(pod, _)| pod));
    assert!(refused.len() == 4 && answers.contains(&200), "{answers:?}");
    assert_eq!(code(sandbox.api(Pod).delete(refused[0], &DeleteParams::default()).await), 403);
    assert!(sandbox.event(refused[0], "PubPreventPodDeletion").await.contains("4 pods must stay available"));

    let rival = json!({"apiVersion": before["apiVersion"], "kind": before["kind"], "metadata": {"name": "rival"}, "spec": before["spec"]});
    let refusal = sandbox
        .api(UnavailableBudget)
        .create(&PostParams::default(), &serde_json::from_value(rival).unwrap())
        .await;
    assert!(refusal.unwrap_err().to_string().contains("PodUnavailableBudget web covers the same pods"));
}

#[tokio::test]
async fn failure_12_a_surging_cloneset_and_other_deleters_together_keep_the_budget() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = sandbox.start_with_webhooks("").await;
    let strategy = json!({"updateStrategy": {"maxSurge": 1, "maxUnavailable": "100%"}});
    let set = sandbox.create(CloneSet, cloneset("web", 6, strategy)).await;
    sandbox.create(UnavailableBudget, by_target(&set)).await;
    let old = names(&sandbox.rolled_out(CloneSet, "web").await);
    counts(&sandbox, "web", [6, 6, 1]).await;
    all_tied(&sandbox, "web", json!("web")).await;
    let history = sandbox.history("web").await;

    sandbox.edit(CloneSet, "web", json!({"scaleStrategy": {"podsToDelete": old}})).await;
    let hound = async |pod: &String| {
        let is_gone = async || code(sandbox.api(Pod).delete(pod, &DeleteParams::default()).await) != 403;
        eventually(&format!("pod {pod} to be let go"), async || is_gone().await.then_some(())).await;
    };
    join_all(old.iter().step_by(2).map(hound)).await;
    let is_new = |pod: &Value| is_serving(pod) && !old.iter().any(|old| old == name(pod));
    sandbox.pods_until("web", "six new pods", |pods| pods.len() == 6 && pods.iter().all(is_new)).await;

    let record = history.record().await;
    assert!(record.fewest_serving >= 5, "{record:?}");
}

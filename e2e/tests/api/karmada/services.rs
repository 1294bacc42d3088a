//! What goes with a workload: its Service, its budget and its APIService.
//!
//! The gateway takes only the address that a Service really has, and the controller checks the certificate against it.

use serde_json::{Value, json};
use windlass_e2e::{Kind, objects::condition};

use super::fleet::*;

fn service_type(kind: &str) -> Value {
    components(json!({"karmadaAPIServer": {"serviceType": kind}}))
}

#[tokio::test]
async fn the_kubeconfigs_and_the_certificate_follow_the_service_through_all_three_types() {
    let fleet = Fleet::new(service_type("LoadBalancer")).await;
    fleet.edit(components(json!({"karmadaAPIServer": {"loadBalancerClass": "example.com/internal"}}))).await;
    let controller = fleet.start("").await;
    let server = async || {
        fleet.settled().await;
        fleet.silence(&controller).await;
        fleet.kubeconfig("cluster", "server").await
    };

    fleet.waits("EndpointPending", "LoadBalancer").await;
    fleet.host.give_address(API_SERVER, "127.0.0.9").await;
    assert_eq!(server().await, "https://127.0.0.9:5443");
    assert_eq!(
        fleet.get(Kind::Service, API_SERVER).await["spec"]["loadBalancerClass"],
        "example.com/internal"
    );
    let keys = fleet.keys().await;

    fleet.host.add_node("a", "127.0.0.2", json!({})).await;
    fleet.host.add_node("b", "127.0.0.3", json!({"node-role.kubernetes.io/control-plane": ""})).await;
    fleet.several_passes(&controller).await;
    fleet.edit(service_type("NodePort")).await;
    let on_node = server().await;
    let port = fleet.get(Kind::Service, API_SERVER).await["spec"]["ports"][0]["nodePort"].take();
    assert_eq!(on_node, format!("https://127.0.0.3:{port}"));
    assert_eq!(returns(&fleet, Kind::Service, API_SERVER).await["spec"]["ports"][0]["nodePort"], port);

    fleet.edit(service_type("ClusterIP")).await;
    assert_eq!(server().await, format!("https://{API_SERVER}.{}.svc.cluster.local:5443", fleet.name));
    assert_eq!(fleet.get(Kind::Service, API_SERVER).await["spec"]["type"], "ClusterIP");
    assert_eq!(fleet.keys().await, keys);
}

#[tokio::test]
async fn a_budget_follows_the_spec_and_a_users_own_of_that_name_is_left_alone() {
    let budget = |config: Value| json!({"podDisruptionBudgetConfig": config});
    let one = budget(json!({"minAvailable": 1}));
    let fleet = Fleet::new(components(json!({"karmadaScheduler": one, "karmadaAPIServer": one}))).await;
    // One is in the way of the spec's, with the labels that a copy of it would have. The other has no rival.
    for (name, labels) in
        [(API_SERVER, json!({"app.kubernetes.io/name": "karmada-apiserver"})), (WEBHOOK, json!({}))]
    {
        let object = json!({"metadata": {"name": name, "labels": labels}, "spec": {"maxUnavailable": 7}});
        fleet.create(Kind::Budget, object).await;
    }
    let users = fleet.list(Kind::Budget, "").await;
    let controller = fleet.start("").await;

    let resource = fleet.settled().await;
    let (ours, scheduler) =
        (fleet.get(Kind::Budget, SCHEDULER).await, fleet.get(Kind::Deployment, SCHEDULER).await);
    assert_eq!(ours["spec"]["minAvailable"], 1);
    assert_eq!(ours["spec"]["selector"]["matchLabels"], scheduler["spec"]["template"]["metadata"]["labels"]);
    assert_eq!(ours["metadata"]["ownerReferences"][0]["uid"], scheduler["metadata"]["uid"]);
    assert!(condition(&resource, "SpecApplied")["message"].as_str().unwrap().contains(API_SERVER));
    returns(&fleet, Kind::Budget, SCHEDULER).await;

    fleet
        .edit(components(
            json!({"karmadaScheduler": budget(json!({"minAvailable": null, "maxUnavailable": "50%"}))}),
        ))
        .await;
    fleet
        .until(Kind::Budget, SCHEDULER, |it| {
            it["spec"]["maxUnavailable"] == "50%" && it["spec"]["minAvailable"].is_null()
        })
        .await;

    fleet.edit(components(json!({"karmadaWebhook": one}))).await;
    let names_it = |it: &Value| {
        it["status"].to_string().contains(&format!("PodDisruptionBudget {}/{WEBHOOK}", fleet.name))
    };
    fleet.until(Kind::Karmada, "fleet", names_it).await;
    fleet.settled().await;
    fleet.silence(&controller).await;

    let none = budget(Value::Null);
    fleet
        .edit(components(json!({"karmadaScheduler": none, "karmadaAPIServer": none, "karmadaWebhook": none})))
        .await;
    fleet.until(Kind::Budget, SCHEDULER, Value::is_null).await;
    fleet.remove("fleet").await;
    assert_eq!(fleet.list(Kind::Budget, "").await, users);
}

#[tokio::test]
async fn search_that_is_dropped_from_the_spec_is_deregistered_and_then_removed() {
    const SEARCH_API: &str = "v1alpha1.search.karmada.io";
    let (fleet, controller) =
        Fleet::running(components(json!({"karmadaSearch": {}, "karmadaDescheduler": {}}))).await;
    let api = fleet.inner_api().await;
    assert_eq!(condition(&api.get(Kind::ApiService, SEARCH_API).await, "Available")["status"], "True");

    fleet.edit(json!({"components": {"karmadaSearch": null}})).await;

    fleet.until(Kind::Karmada, "fleet", |it| condition(it, "SearchReady").is_null()).await;
    fleet.settled().await;
    let deletions = controller.proxy.changes_where(|seen| seen.method == "DELETE");
    let place = |part: &str| deletions.iter().position(|it| it.contains(part)).unwrap();
    assert!(place(SEARCH_API) < place("/deployments/"), "{deletions:#?}");
    for (admin, kind, name) in [
        (&api, Kind::ApiService, SEARCH_API),
        (&api, Kind::Service, SEARCH),
        (&*fleet.host, Kind::Service, SEARCH),
    ] {
        assert_eq!(admin.get(kind, name).await, Value::Null);
    }
    assert_eq!(fleet.list(Kind::Deployment, "").await.len(), 8);
    assert_eq!(fleet.host.take_restarted(), NONE);
}

//! When the controller must do nothing: at rest, suspended, in a dry run. And what must not hold it up.

use serde_json::{Value, json};
use windlass_e2e::{
    Fault, Kind, eventually,
    karmada::KarmadaSandbox,
    objects::condition,
    tidb::objects::{is_ready, merged, name},
};

use super::fleet::*;

#[tokio::test]
async fn a_settled_instance_is_silent_and_stays_ready_also_under_a_new_controller() {
    let budget = json!({"podDisruptionBudgetConfig": {"maxUnavailable": "50%"}});
    let claim =
        json!({"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1024Mi"}}}});
    let everything = json!({
        "etcd": {"local": {"replicas": 3, "volumeData": {"volumeClaim": claim}}},
        "karmadaAPIServer": {"resources": {"requests": {"cpu": "0.5"}}, "sidecarContainers": [{"name": "kms", "image": "kms"}]},
        "karmadaDescheduler": {"extraArgs": {"v": "4"}, "labels": {"team": "a"}, "annotations": {"note": "b"}},
        "karmadaSearch": budget,
    });
    let (fleet, mut first) = Fleet::running(components(everything)).await;
    let history = fleet.history().await;
    fleet.silence(&first).await;
    first.stop().await;

    let second = fleet.start("").await;
    eventually("a second download", async || (fleet.releases.asked().len() == 2).then_some(())).await;
    fleet.several_passes(&second).await;

    assert_eq!(second.proxy.writes_and_events(), NONE);
    assert_eq!(fleet.host.take_restarted(), NONE);
    history.assert_always_ready(&fleet).await;
}

#[tokio::test]
async fn a_suspended_instance_is_reported_on_and_not_changed_but_can_be_deleted() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    let api = fleet.inner_api().await;
    fleet
        .edit(merged(json!({"suspend": true}), components(json!({"karmadaWebhook": {"replicas": 2}}))))
        .await;
    fleet.until(Kind::Karmada, "fleet", |it| condition(it, "Suspended")["status"] == "True").await;
    let to_children =
        || controller.proxy.changes_where(|seen| seen.write.is_some() && !seen.path.contains("/karmadas/"));
    let before = to_children();

    api.delete(Kind::ClusterRole, "karmada-view").await;
    fleet.delete(Kind::Deployment, SCHEDULER).await;
    let resource =
        fleet.until(Kind::Karmada, "fleet", |it| condition(it, "SchedulerReady")["status"] == "False").await;
    fleet.several_passes(&controller).await;
    assert!(!is_ready(&resource));
    assert_eq!(to_children(), before);

    fleet.edit(json!({"suspend": false})).await;
    assert_eq!(*condition(&fleet.settled().await, "Suspended"), Value::Null);
    assert_eq!(fleet.get(Kind::Deployment, WEBHOOK).await["spec"]["replicas"], 2);
    assert!(api.get(Kind::ClusterRole, "karmada-view").await.is_object());

    fleet.edit(json!({"suspend": true})).await;
    fleet.remove("fleet").await;
    assert!(children(&fleet).await.is_empty());
}

#[tokio::test]
async fn a_dry_run_logs_what_it_would_do_and_changes_neither_the_host_nor_the_new_api() {
    let (fleet, mut real) = Fleet::running(json!({})).await;
    real.stop().await;
    fleet.delete(Kind::Deployment, SCHEDULER).await;
    fleet.inner_api().await.delete(Kind::ClusterRole, "karmada-view").await;
    fleet.add("new", json!({})).await;

    let dry = fleet.start("--dry-run").await;

    for target in [SCHEDULER, "karmada-view", "/new"] {
        let is_intent = |line: &str| line.split_once("would ").is_some_and(|(_, what)| what.contains(target));
        eventually(target, async || dry.log().lines().any(is_intent).then_some(())).await;
    }
    fleet.several_passes(&dry).await;
    assert_eq!(dry.proxy.changes_where(|_| true), NONE);
}

#[tokio::test]
async fn fifty_stuck_instances_hold_up_no_new_one_though_there_is_one_worker() {
    let fleet = Fleet::in_sandbox(KarmadaSandbox::new().await);
    let hanging_host = fleet.proxy().await;
    hanging_host.inject(|_| Fault::Hold);
    KarmadaSandbox::store_kubeconfig(&fleet, "host", json!({"server": hanging_host.url}), json!({})).await;
    let [on_etcd, on_tarball, on_host] = [("etcd", 17), ("tarball", 13), ("host", 20)]
        .map(|(cause, count)| Vec::from_iter((0..count).map(|index| format!("{cause}{index}"))));
    for name in &on_etcd {
        fleet.host.hold(&format!("{name}-karmada-etcd"));
        fleet.add(name, json!({})).await;
    }
    for name in &on_tarball {
        // Each that got further would take a real API server.
        fleet.host.hold(&format!("{name}-karmada-apiserver"));
        fleet.add(name, tarball_at(&fleet.releases.url_of(&format!("hangs-{name}")))).await;
    }
    fleet.host.release("tarball0-karmada-apiserver");
    for name in &on_host {
        fleet.add(name, on_host_of(&fleet.name, "host")).await;
    }
    let _controller = fleet.start("--workers=1").await;
    for name in &on_etcd {
        fleet.until(Kind::Karmada, name, |it| is_waiting(it, "ComponentNotReady", "-etcd")).await;
    }
    fleet
        .until(Kind::Karmada, "tarball0", |it| {
            is_waiting(it, "CRDsPending", "hangs") || is_waiting(it, "TarballUnavailable", "hangs")
        })
        .await;
    hanging_host.held(on_host.len()).await;
    let hangs = |name| fleet.releases.asked().contains(&format!("hangs-{name}"));
    eventually("every download to begin", async || on_tarball.iter().all(hangs).then_some(())).await;

    // A pass that kept the worker while it waited would make this take many minutes.
    fleet.add("fleet", json!({})).await;
    fleet.settled().await;

    let all = fleet.list(Kind::Karmada, "").await;
    assert_eq!(
        (all.len(), Vec::from_iter(all.iter().filter(|it| is_ready(it)).map(name))),
        (51, vec!["fleet"])
    );
}

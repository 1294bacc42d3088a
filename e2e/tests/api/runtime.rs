//! What the runtime does for any controller, shown with the probe.

use serde_json::{Value, json};
use windlass_e2e::{
    Fault, Kind, Sandbox, Seen, eventually,
    objects::{annotation, wait},
};

/// Creates a ConfigMap for the probe, and returns its name.
pub async fn ask(sandbox: &Sandbox, suffix: &str, data: Value) -> String {
    let name = sandbox.named(suffix);
    sandbox.create(Kind::ConfigMap, json!({"metadata": {"name": name}, "data": data})).await;
    name
}

pub async fn answered(sandbox: &Sandbox, name: &str, question: &str) {
    sandbox.until(Kind::ConfigMap, name, |map| annotation(map, "answer") == question).await;
}

#[tokio::test]
async fn an_object_that_cannot_be_read_or_causes_a_panic_harms_only_itself() {
    let sandbox = Sandbox::new().await;
    let unreadable = ask(&sandbox, "a", json!({"mode": "from-a-newer-release", "question": "a"})).await;
    let panicky = ask(&sandbox, "b", json!({"mode": "panic", "question": "b"})).await;
    let good = ask(&sandbox, "c", json!({"question": "c"})).await;
    let probe = sandbox.start("probe", "--workers=1").await;

    answered(&sandbox, &good, "c").await;
    assert!(
        sandbox
            .event(&unreadable, "Undecodable")
            .await
            .contains("data.mode: unknown variant `from-a-newer-release`")
    );
    assert_eq!(sandbox.event(&panicky, "ReconcileFailed").await, "the controller panicked: asked to");
    assert!(probe.metric("controller_runtime_reconcile_panics_total").await >= 1.0);

    for (name, question, reason) in [(unreadable, "a", "Undecodable"), (panicky, "b", "ReconcileFailed")] {
        sandbox.until(Kind::ConfigMap, &name, |map| wait(map, "probe")["reason"] == reason).await;
        sandbox.patch(Kind::ConfigMap, &name, json!({"data": {"mode": null}})).await;
        answered(&sandbox, &name, question).await;
        assert_eq!(wait(&sandbox.get(Kind::ConfigMap, &name).await, "probe"), Value::Null);
    }
}

#[tokio::test]
async fn a_child_is_created_once_though_the_cache_is_stale_and_the_reply_is_lost() {
    let sandbox = Sandbox::new().await;
    let name = ask(&sandbox, "a", json!({"mode": "with-child", "question": "done?"})).await;
    let proxy = sandbox.proxy().await;
    proxy.freeze_watches("configmaps");
    proxy.inject(|seen| if seen.write.is_some() { Fault::LoseReply } else { Fault::None });
    let probe = sandbox.start_behind(proxy, "probe", "--resync-period=20ms");

    answered(&sandbox, &name, "done?").await;
    probe.idle_after(20.0).await;

    let maps = format!("/api/v1/namespaces/{}/configmaps", sandbox.name);
    assert_eq!(probe.proxy.writes(), [format!("POST {maps}"), format!("PATCH {maps}/{name}")]);
}

#[tokio::test]
async fn a_deletion_that_only_a_relist_reveals_is_acted_on() {
    let sandbox = Sandbox::new().await;
    let child = ask(&sandbox, "a", json!({"mode": "with-child"})).await + "-child";
    let probe = sandbox.start("probe", "").await;
    let first = sandbox.until(Kind::ConfigMap, &child, Value::is_object).await;
    probe.idle().await;

    probe.proxy.freeze_watches("configmaps");
    sandbox.delete(Kind::ConfigMap, &child).await;
    probe.proxy.expire_watches();

    sandbox
        .until(Kind::ConfigMap, &child, |map| {
            map.is_object() && map["metadata"]["uid"] != first["metadata"]["uid"]
        })
        .await;
}

#[tokio::test]
async fn a_stale_plan_neither_deletes_nor_patches_a_successor_of_the_same_name() {
    for (data, victim) in [(json!({"mode": "without-child"}), "a-child"), (json!({"question": "old"}), "a")] {
        let sandbox = Sandbox::new().await;
        ask(&sandbox, "a-child", json!({})).await;
        ask(&sandbox, "a", data).await;
        let proxy = sandbox.proxy().await;
        proxy.inject(|seen| if seen.write.is_some() { Fault::Hold } else { Fault::None });
        let mut probe = sandbox.start_behind(proxy, "probe", "");
        probe.proxy.held(1).await;
        probe.signal(rustix::process::Signal::KILL);
        probe.exited().await;
        sandbox.delete(Kind::ConfigMap, &sandbox.named(victim)).await;
        let name = ask(&sandbox, victim, json!({})).await;
        let successor = sandbox.get(Kind::ConfigMap, &name).await;

        probe.proxy.heal().await;

        assert_eq!(sandbox.get(Kind::ConfigMap, &name).await, successor);
    }
}

#[tokio::test]
async fn a_throttled_write_is_sent_again_and_counts_as_no_error() {
    let sandbox = Sandbox::new().await;
    let probe = sandbox.start("probe", "").await;
    probe
        .proxy
        .inject(|seen| if matches!(seen.write, Some(1 | 2)) { Fault::Refuse(429) } else { Fault::None });

    answered(&sandbox, &ask(&sandbox, "a", json!({"question": "busy?"})).await, "busy?").await;

    assert_eq!(probe.proxy.writes().len(), 3);
    assert_eq!(probe.metric("controller_runtime_reconcile_errors_total").await, 0.0);
}

#[tokio::test]
async fn a_rate_limit_holds_back_writes_but_not_the_lease() {
    let sandbox = Sandbox::new().await;
    let name = ask(&sandbox, "a", json!({"question": "now?"})).await;
    // The first list uses up the burst.
    let probe = sandbox
        .start("probe", "--kube-api-qps=0.0001 --kube-api-burst=1 --leader-elect-retry-period=50ms")
        .await;
    probe.logged(&format!("patch ConfigMap {}/{name}", sandbox.name)).await;
    let renewals = || probe.proxy.changes_where(Seen::is_lease).len();

    let before = renewals();
    eventually("more renewals", async || (renewals() >= before + 5).then_some(())).await;

    assert_eq!(probe.proxy.writes(), [""; 0]);
}

#[tokio::test]
async fn a_failed_step_stops_the_plan_and_is_retried_and_reported_once() {
    let (sandbox, folder) = (Sandbox::new().await, tempfile::tempdir().unwrap());
    let file = folder.path().join("missing/file");
    let name = ask(&sandbox, "a", json!({"question": "touched?", "touch": file})).await;
    let probe = sandbox.start("probe", "").await;

    eventually("retries", async || (probe.metric("workqueue_retries_total").await >= 3.0).then_some(()))
        .await;
    assert!(sandbox.event(&name, "ReconcileFailed").await.contains("No such file"));
    assert_eq!((probe.proxy.writes().len(), probe.proxy.writes_and_events().len()), (0, 1));

    std::fs::create_dir(folder.path().join("missing")).unwrap();
    answered(&sandbox, &name, "touched?").await;
    assert!(file.exists());
}

#[tokio::test]
async fn a_wait_is_stored_once_outlives_a_restart_and_is_cleared() {
    let sandbox = Sandbox::new().await;
    let name = ask(&sandbox, "a", json!({"mode": "wait"})).await;
    let mut probe = sandbox.start("probe", "").await;
    let stored =
        wait(&sandbox.until(Kind::ConfigMap, &name, |map| wait(map, "probe").is_object()).await, "probe");
    assert_eq!((&stored["reason"], &stored["on"]["name"]), (&json!("Asked"), &json!(name)));
    assert!(stored["since"].is_string());

    probe.stop().await;
    let probe = sandbox.start("probe", "--resync-period=20ms").await;
    probe.idle_after(5.0).await;
    assert_eq!(probe.proxy.writes_and_events(), [""; 0]);

    sandbox.patch(Kind::ConfigMap, &name, json!({"data": {"mode": null}})).await;
    sandbox.until(Kind::ConfigMap, &name, |map| wait(map, "probe").is_null()).await;
}

#[tokio::test]
async fn a_dry_run_takes_no_lock_and_logs_each_effect_instead_of_having_it() {
    let (sandbox, folder) = (Sandbox::new().await, tempfile::tempdir().unwrap());
    let file = folder.path().join("file");
    let name = ask(&sandbox, "a", json!({"question": "really?", "touch": file, "mode": "with-child"})).await;
    let probe = sandbox.start("probe", "--dry-run --upstream-lock=lease").await;

    probe.logged(&format!("would create ConfigMap {}/{name}-child", sandbox.name)).await;
    probe.logged(&format!("would touch {}", file.display())).await;
    probe.logged(&format!(r#"would patch ConfigMap {}/{name}: answer="really?""#, sandbox.name)).await;
    probe.idle().await;

    assert_eq!(probe.proxy.changes_where(|_| true), [""; 0]);
    assert!(!file.exists());
}

#[tokio::test]
async fn only_selected_objects_in_the_listed_namespaces_are_served() {
    let (sandbox, second, outside) = (Sandbox::new().await, Sandbox::new().await, Sandbox::new().await);
    let mut names = Vec::new();
    for home in [&sandbox, &second, &outside] {
        let name = ask(home, "ours", json!({"question": "q"})).await;
        home.patch(Kind::ConfigMap, &name, json!({"metadata": {"labels": {"shard": "1"}}})).await;
        names.push(name);
    }
    ask(&sandbox, "another-shards", json!({"question": "q"})).await;
    let probe = sandbox.start("probe", &format!("--namespace={} --selector=shard=1", second.name)).await;

    answered(&sandbox, &names[0], "q").await;
    answered(&second, &names[1], "q").await;
    probe.idle().await;
    assert_eq!(probe.proxy.writes().len(), 2);
}

#[tokio::test]
async fn more_objects_than_a_page_are_all_served() {
    let sandbox = Sandbox::new().await;
    for n in 0..120 {
        ask(&sandbox, &format!("{n:03}"), json!({})).await;
    }
    let last = ask(&sandbox, "zzz", json!({"question": "last"})).await;
    let probe = sandbox.start("probe", "").await;

    answered(&sandbox, &last, "last").await;
    probe.idle_after(120.0).await;
}

//! The render controller.

use std::io::Write;

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use windlass_api::machine_config::ROLE_LABEL;
use windlass_cluster::{Programs, process::Run};
use windlass_e2e::objects::{annotation, condition, config, node, pool, target};
use windlass_e2e::{Controller, Fault, Kind, Sandbox, eventually};
use windlass_machine_config_protocol::EMPTY_CONFIG;
use windlass_machine_config_protocol::annotation::{CURRENT_CONFIG, DESIRED_CONFIG};

const RENDER: &str = "machine-config-render";
const AT_ONCE: &str = "--leader-elect=false --settle-window=0s";
const PRUNING_AT_ONCE: &str = "--leader-elect=false --settle-window=0s --prune-after=0s";
const UNUSED_SINCE: &str = "windlass.dev/unused-since";

/// Makes a pool and one config, both called `name`. The config writes `data:,first`.
async fn add_pool(sandbox: &Sandbox, name: &str) {
    sandbox.create(Kind::MachineConfig, config(name, name, "/etc/a", "data:,first")).await;
    sandbox.create(Kind::Pool, pool(name, 1)).await;
}

/// A sandbox with a pool of its own name, the controller, and the pool's first target.
async fn rendered_pool(flags: &str) -> (Sandbox, Controller, String) {
    let sandbox = Sandbox::new().await;
    add_pool(&sandbox, &sandbox.name).await;
    let render = sandbox.start(RENDER, flags).await;
    let first = next_target(&sandbox, &sandbox.name, "").await;
    (sandbox, render, first)
}

/// Waits until the pool is healthy on a target other than `old`.
async fn next_target(sandbox: &Sandbox, pool: &str, old: &str) -> String {
    let moved = |pool: &Value| target(pool) != old && condition(pool, "RenderDegraded")["status"] == "False";
    target(&sandbox.until(Kind::Pool, pool, moved).await).into()
}

fn spec_with(source: &str) -> Value {
    json!({"spec": config("", "", "/etc/a", source)["spec"]})
}

fn source_of(config: &Value) -> &Value {
    &config["spec"]["config"]["storage"]["files"][0]["contents"]["source"]
}

async fn rendered_configs(sandbox: &Sandbox) -> Vec<Value> {
    let mut configs = sandbox.list(Kind::MachineConfig, "").await;
    configs.retain(|config| config["metadata"]["ownerReferences"][0]["name"] == sandbox.name);
    configs
}

fn gzip_bomb() -> Value {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    member.write_all(&vec![0; 1 << 20]).unwrap();
    let half_a_gibibyte = BASE64_STANDARD.encode(member.finish().unwrap().repeat(512));
    let mut bomb = spec_with(&format!("data:;base64,{half_a_gibibyte}"));
    bomb["spec"]["config"]["storage"]["files"][0]["contents"]["compression"] = "gzip".into();
    bomb
}

#[tokio::test]
async fn a_bad_config_degrades_only_its_own_pool_until_it_is_removed() {
    let (sandbox, _render, first) = rendered_pool(AT_ONCE).await;
    let (ours, other, bad) = (&sandbox.name, &sandbox.named("other"), &sandbox.named("bad"));
    add_pool(&sandbox, other).await;
    let mut others_target = next_target(&sandbox, other, "").await;

    let not_ignition =
        json!({"spec": {"config": {"ignition": {"version": "3.4.0"}, "storage": {"files": "none"}}}});
    let unclean = json!({"spec": config("", "", "/etc/../root/a", "data:,")["spec"]});
    for (round, (mut object, cause)) in [
        (not_ignition, "spec.config.storage.files: must be a list"),
        (gzip_bomb(), r#"["/etc/a"].contents.source: decodes to more than the limit of 16 MiB"#),
        (unclean, r#"["/etc/../root/a"].path: must be in normal form"#),
    ]
    .into_iter()
    .enumerate()
    {
        object["metadata"] = json!({"name": bad, "labels": {ROLE_LABEL: ours}});
        sandbox.create(Kind::MachineConfig, object).await;

        let degraded =
            sandbox.until(Kind::Pool, ours, |pool| condition(pool, "Degraded")["status"] == "True").await;
        let message = condition(&degraded, "RenderDegraded")["message"].as_str().unwrap();
        assert!(message.contains(bad) && message.contains(cause), "{message}");
        assert_eq!(target(&degraded), first);

        sandbox.patch(Kind::MachineConfig, other, spec_with(&format!("data:,{round}"))).await;
        others_target = next_target(&sandbox, other, &others_target).await;

        sandbox.delete(Kind::MachineConfig, bad).await;
        assert_eq!(next_target(&sandbox, ours, "").await, first);
    }
    assert!(sandbox.event(ours, "RenderDegraded").await.contains(bad));
    assert_eq!(rendered_configs(&sandbox).await.len(), 1);
}

/// Create, point the pool, report, mark the old config, delete it.
const WRITES_OF_A_CHANGE: usize = 5;

/// A pool whose config has changed, and has drawn a warning, while no controller ran.
async fn changed_pool() -> (Sandbox, String) {
    let (sandbox, render, first) = rendered_pool(AT_ONCE).await;
    drop(render);
    let mut change = spec_with("data:,second");
    change["spec"]["config"]["networkd"] = json!({});
    sandbox.patch(Kind::MachineConfig, &sandbox.name, change).await;
    (sandbox, first)
}

async fn assert_change_completes(sandbox: &Sandbox, first: &str) {
    sandbox.until(Kind::MachineConfig, first, Value::is_null).await;
    let pool = sandbox.get(Kind::Pool, &sandbox.name).await;
    let [config] = &rendered_configs(sandbox).await[..] else { panic!("not exactly one rendered config") };
    assert_eq!(
        (&config["metadata"]["name"], source_of(config)),
        (&json!(target(&pool)), &json!("data:,second"))
    );
    assert!(condition(&pool, "RenderDegraded")["message"].as_str().unwrap().contains("networkd"));
}

#[tokio::test]
async fn a_kill_after_any_write_leads_to_the_same_result() {
    for last in 1..=WRITES_OF_A_CHANGE {
        let (sandbox, first) = changed_pool().await;
        let proxy = sandbox.proxy().await;
        proxy.cut_after_write(last);
        let doomed = sandbox.start_behind(proxy, RENDER, PRUNING_AT_ONCE);
        doomed.proxy.held(1).await;
        drop(doomed);

        let successor = sandbox.start(RENDER, PRUNING_AT_ONCE).await;

        assert_change_completes(&sandbox, &first).await;
        successor.idle().await;
        assert_eq!(
            last + successor.proxy.writes().len(),
            WRITES_OF_A_CHANGE,
            "{:?}",
            successor.proxy.writes()
        );
    }
}

#[tokio::test]
async fn no_write_is_repeated_when_every_reply_is_lost_and_the_cache_of_configs_is_stale() {
    let (sandbox, first) = changed_pool().await;
    let proxy = sandbox.proxy().await;
    proxy.inject(|seen| if seen.write.is_some() { Fault::LoseReply } else { Fault::None });
    proxy.freeze_watches("machineconfigs");

    let render = sandbox.start_behind(proxy, RENDER, PRUNING_AT_ONCE);

    assert_change_completes(&sandbox, &first).await;
    render.idle().await;
    assert_eq!(render.proxy.writes().len(), WRITES_OF_A_CHANGE, "{:?}", render.proxy.writes());
}

#[tokio::test]
async fn a_stale_view_of_the_pool_overwrites_no_other_condition() {
    let (sandbox, render, _) = rendered_pool(AT_ONCE).await;
    render.proxy.freeze_watches("machineconfigpools");
    let updating = json!({"type": "Updating", "status": "True"});
    sandbox.patch_status(Kind::Pool, &sandbox.name, json!({"conditions": [updating]})).await;

    sandbox.patch(Kind::MachineConfig, &sandbox.name, spec_with("nonsense")).await;

    let degraded = |pool: &Value| condition(pool, "RenderDegraded")["status"] == "True";
    let pool = sandbox.until(Kind::Pool, &sandbox.name, degraded).await;
    assert_eq!(*condition(&pool, "Updating"), updating);
}

#[tokio::test]
async fn an_edited_or_deleted_target_is_put_back() {
    let (sandbox, _render, name) = rendered_pool(AT_ONCE).await;
    let original = sandbox.get(Kind::MachineConfig, &name).await;
    let mut edit = spec_with("data:,edited");
    edit["spec"]["kernelArguments"] = json!(["init=/bin/sh"]);
    edit["spec"]["config"]["systemd"] = json!({"units": [{"name": "a.service", "mask": true}]});

    sandbox.patch(Kind::MachineConfig, &name, edit).await;
    let put_back = |config: &Value| config["spec"] == original["spec"];
    sandbox
        .until(Kind::MachineConfig, &name, |config| put_back(config) && config["metadata"]["generation"] == 3)
        .await;

    sandbox.delete(Kind::MachineConfig, &name).await;
    let is_new = |config: &Value| config["metadata"]["uid"] != original["metadata"]["uid"];
    sandbox.until(Kind::MachineConfig, &name, |config| put_back(config) && is_new(config)).await;

    assert!(sandbox.event(&sandbox.name, "RenderedConfigRestored").await.contains(&name));
    assert_eq!(target(&sandbox.get(Kind::Pool, &sandbox.name).await), name);
}

#[tokio::test]
async fn a_relabelled_config_leaves_one_pool_and_joins_another() {
    let (sandbox, _render, without) = rendered_pool(AT_ONCE).await;
    let (ours, other, extra) = (&sandbox.name, &sandbox.named("other"), &sandbox.named("extra"));
    add_pool(&sandbox, other).await;
    let others_first = next_target(&sandbox, other, "").await;
    sandbox.create(Kind::MachineConfig, config(extra, ours, "/etc/b", "data:,b")).await;
    let with = next_target(&sandbox, ours, &without).await;

    sandbox.patch(Kind::MachineConfig, extra, json!({"metadata": {"labels": {ROLE_LABEL: other}}})).await;

    assert_eq!(next_target(&sandbox, ours, &with).await, without);
    assert_eq!(next_target(&sandbox, other, &others_first).await, with.replace(ours, other));
}

#[tokio::test]
async fn configs_applied_together_make_one_rendered_config() {
    let (sandbox, _render, first) = rendered_pool("--leader-elect=false --settle-window=3s").await;

    for n in 0..5 {
        let name = sandbox.named(n);
        sandbox
            .create(Kind::MachineConfig, config(&name, &sandbox.name, &format!("/etc/{n}"), "data:,"))
            .await;
    }

    let second = next_target(&sandbox, &sandbox.name, &first).await;
    let files = &sandbox.get(Kind::MachineConfig, &second).await["spec"]["config"]["storage"]["files"];
    assert_eq!(files.as_array().unwrap().len(), 6);
}

#[tokio::test]
async fn a_config_is_pruned_only_once_no_node_and_no_status_names_it() {
    let (sandbox, render, first) = rendered_pool(PRUNING_AT_ONCE).await;
    let name = &sandbox.name;
    sandbox.patch_status(Kind::Pool, name, json!({"configuration": {"name": first}})).await;
    sandbox.create(Kind::Node, node(name, name, &first)).await;
    sandbox.patch(Kind::MachineConfig, name, spec_with("data:,second")).await;
    let second = next_target(&sandbox, name, &first).await;
    render.idle().await;

    let passes = render.passes().await;
    sandbox.annotate(Kind::Node, name, json!({DESIRED_CONFIG: second})).await;
    sandbox.patch_status(Kind::Pool, name, json!({"configuration": {"name": second}})).await;
    render.idle_after(passes).await;
    assert!(!sandbox.get(Kind::MachineConfig, &first).await.is_null());

    sandbox.annotate(Kind::Node, name, json!({CURRENT_CONFIG: second})).await;
    sandbox.until(Kind::MachineConfig, &first, Value::is_null).await;
    assert!(sandbox.event(name, "RenderedConfigPruned").await.contains(&first));
}

#[tokio::test]
async fn a_stale_view_of_the_nodes_prunes_nothing_that_one_names() {
    let (sandbox, render, first) = rendered_pool(PRUNING_AT_ONCE).await;
    render.proxy.freeze_watches("nodes");
    sandbox.create(Kind::Node, node(&sandbox.name, &sandbox.name, &first)).await;

    sandbox.patch(Kind::MachineConfig, &sandbox.name, spec_with("data:,second")).await;

    // The cache has it marked as unused, and the fresh list then has the mark removed.
    render.logged(&format!("{first}: {UNUSED_SINCE} removed")).await;
    render.proxy.heal().await;
    sandbox.until(Kind::MachineConfig, &first, |config| annotation(config, UNUSED_SINCE).is_empty()).await;
    assert_eq!(render.proxy.changes_where(|seen| seen.method == "DELETE"), [""; 0]);
}

#[tokio::test]
async fn takeover_keeps_an_equal_target_that_upstream_named() {
    let sandbox = Sandbox::new().await;
    let (name, theirs) =
        (&sandbox.name, format!("rendered-{}-{}", sandbox.name, "0123456789abcdef".repeat(2)));
    add_pool(&sandbox, name).await;
    let pool = sandbox.patch(Kind::Pool, name, json!({"spec": {"configuration": {"name": theirs}}})).await;
    let mut rendered = spec_with("data:text/plain;base64,Zmlyc3Q=");
    rendered["spec"]["kernelType"] = "default".into();
    rendered["spec"]["kernelArguments"] = Value::Null;
    let owner = json!({"apiVersion": pool["apiVersion"], "kind": pool["kind"], "name": name, "uid": pool["metadata"]["uid"]});
    rendered["metadata"] = json!({"name": theirs, "ownerReferences": [owner]});
    let before = sandbox.create(Kind::MachineConfig, rendered).await;

    let _render = sandbox.start(RENDER, PRUNING_AT_ONCE).await;

    assert_eq!(next_target(&sandbox, name, "").await, theirs);
    assert_eq!(sandbox.get(Kind::MachineConfig, &theirs).await, before);
    assert_eq!(rendered_configs(&sandbox).await.len(), 1);
}

#[tokio::test]
async fn a_settled_pool_causes_no_write_even_after_a_restart() {
    let (sandbox, first) = changed_pool().await;
    let degraded = sandbox.named("degraded");
    sandbox.create(Kind::Pool, pool(&degraded, 1)).await;
    let render = sandbox.start(RENDER, AT_ONCE).await;
    sandbox.event(&degraded, "RenderDegraded").await;
    sandbox.until(Kind::MachineConfig, &first, |config| !annotation(config, UNUSED_SINCE).is_empty()).await;
    render.idle().await;
    drop(render);

    let render = sandbox.start(RENDER, AT_ONCE).await;

    render.idle_after(1.0).await;
    assert_eq!(render.proxy.writes_and_events(), [""; 0]);
}

#[tokio::test]
async fn nodes_and_counts_rolling_past_cause_no_pass() {
    const NODES: usize = 30;
    let (sandbox, render, first) = rendered_pool(PRUNING_AT_ONCE).await;
    let name = &sandbox.name;
    for n in 0..NODES {
        sandbox.create(Kind::Node, node(&sandbox.named(n), name, &first)).await;
    }
    sandbox.patch(Kind::MachineConfig, name, spec_with("data:,second")).await;
    let second = next_target(&sandbox, name, &first).await;
    render.idle().await;
    let before = render.passes().await;

    for n in 0..NODES {
        sandbox
            .annotate(Kind::Node, &sandbox.named(n), json!({DESIRED_CONFIG: second, CURRENT_CONFIG: second}))
            .await;
        sandbox.patch_status(Kind::Pool, name, json!({"updatedMachineCount": n + 1})).await;
    }

    // Pruning shows that the last node has been seen, and accounts for the few passes there are.
    sandbox.until(Kind::MachineConfig, &first, Value::is_null).await;
    render.idle().await;
    let passes = render.passes().await - before;
    assert!(passes < NODES as f64 / 2.0, "{passes} passes");
}

#[tokio::test]
async fn the_selector_limits_the_pools_but_not_their_configs() {
    let sandbox = Sandbox::new().await;
    let (ours, theirs) = (&sandbox.named("ours"), &sandbox.named("theirs"));
    add_pool(&sandbox, ours).await;
    add_pool(&sandbox, theirs).await;
    sandbox.patch(Kind::Pool, ours, json!({"metadata": {"labels": {"shard": "a"}}})).await;
    sandbox
        .patch(Kind::MachineConfig, ours, json!({"spec": {"osImageURL": "registry.example/os@sha256:0"}}))
        .await;

    let render = sandbox.start(RENDER, &format!("{AT_ONCE} --selector=shard=a")).await;

    next_target(&sandbox, ours, "").await;
    render.idle().await;
    assert_eq!(target(&sandbox.get(Kind::Pool, theirs).await), "");
    assert_eq!(render.metric(&format!("os_image_url_override{{pool=\"{ours}\"}}")).await, 1.0);
}

#[tokio::test]
async fn the_empty_config_exists_while_a_node_names_it() {
    let (sandbox, _render, _) = rendered_pool(AT_ONCE).await;

    sandbox.create(Kind::Node, node(&sandbox.name, &sandbox.name, EMPTY_CONFIG)).await;

    let empty = sandbox.until(Kind::MachineConfig, EMPTY_CONFIG, Value::is_object).await;
    assert_eq!(empty["spec"], json!({"config": {"ignition": {"version": "3.5.0"}}}));
    sandbox.delete(Kind::MachineConfig, EMPTY_CONFIG).await;
    let is_back =
        |config: &Value| config.is_object() && config["metadata"]["uid"] != empty["metadata"]["uid"];
    sandbox.until(Kind::MachineConfig, EMPTY_CONFIG, is_back).await;
}

#[tokio::test]
async fn the_server_refuses_a_disruption_policy_that_makes_no_sense() {
    const CRD: &str = include_str!("../../../charts/crds/operator.openshift.io_machineconfigurations.yaml");
    let (sandbox, programs) = (Sandbox::new().await, Programs::fetch().unwrap());
    let kubectl = |args: &str, input: &str| {
        programs.command("kubectl").env("KUBECONFIG", &sandbox.kubeconfig).args(args.split(' ')).feed(input)
    };
    kubectl("apply --server-side -f -", CRD).unwrap();
    let submit = |name: &str, actions: Value| {
        let object = json!({
            "apiVersion": "operator.openshift.io/v1",
            "kind": "MachineConfiguration",
            "metadata": {"name": sandbox.name},
            "spec": {"nodeDisruptionPolicy": {"units": [{"name": name, "actions": actions}]}},
        });
        kubectl("create --dry-run=server --validate=false -f -", &object.to_string())
    };
    let restart = json!({"type": "Restart", "restart": {"serviceName": r"a\x2db@1.service"}});
    eventually("a good policy to pass", async || {
        submit("a.service", json!([{"type": "Drain"}, restart])).ok()
    })
    .await;

    for (name, actions, cause) in [
        ("a.service", json!([{"type": "None"}, restart]), "cannot be combined"),
        ("a.service", json!([{"type": "Reload"}]), "set reload when type is Reload"),
        ("a.service", json!([{"type": "Special"}]), "Unsupported value"),
        ("a.conf", json!([]), "must end in a unit type"),
        ("a b.service", json!([]), "may hold only"),
    ] {
        let error = format!("{:#}", submit(name, actions).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

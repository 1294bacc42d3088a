//! The `windlass` command on machine config, and what it does for any kind. The other controllers' forecasts are
//! tested beside those controllers.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use windlass_e2e::{
    Controller, Kind, Sandbox,
    cli::{self, Said},
    objects::{self, is_rolled_out, target},
    workloads::objects::workload,
};

const NONE: [&str; 0] = [];

/// A settled pool of nodes `a` to `e`, two at a time, whose order is the reverse of their names.
struct Fleet {
    sandbox: Sandbox,
    nodes: Vec<String>,
    controllers: Vec<Controller>,
}

impl std::ops::Deref for Fleet {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Fleet {
    async fn new() -> Self {
        let sandbox = Sandbox::new().await;
        let mut controllers = Vec::new();
        for (program, flags) in [("render", "--settle-window=0s"), ("node", ""), ("drain", "")] {
            controllers.push(sandbox.start(&format!("machine-config-{program}"), flags).await);
        }
        let (pool, base) = (&sandbox.name, sandbox.named("base"));
        sandbox
            .create(Kind::MachineConfig, objects::config(&base, pool, "/etc/motd", "data:,one%0Atwo%0A"))
            .await;
        sandbox.create(Kind::Pool, objects::pool(pool, 2)).await;
        let rendered = sandbox.until(Kind::Pool, pool, |pool| !target(pool).is_empty()).await;
        let nodes = Vec::from_iter(["e", "d", "c", "b", "a"].map(|suffix| sandbox.named(suffix)));
        for (zone, name) in nodes.iter().enumerate() {
            let mut node = objects::node(name, pool, target(&rendered));
            node["metadata"]["labels"]["topology.kubernetes.io/zone"] = json!(zone.to_string());
            sandbox.create(Kind::Node, node).await;
        }
        sandbox.until(Kind::Pool, pool, |pool| is_rolled_out(pool, 5)).await;
        Self { sandbox, nodes, controllers }
    }

    fn config(&self, suffix: &str, path: &str, source: &str) -> Value {
        self.manifest(Kind::MachineConfig, objects::config(&self.named(suffix), &self.name, path, source))
    }

    async fn plan(&self, flags: &str, manifest: &Value) -> Said {
        self.windlass(&format!("plan -f - {flags}"), &manifest.to_string()).await
    }
}

#[tokio::test]
async fn nodes_go_in_the_rounds_that_were_planned_and_status_follows_them() {
    let fleet = Fleet::new().await;
    let config = fleet.config("more", "/etc/more", "data:,more");

    let planned = fleet.plan("-o json", &config).await;

    assert_eq!((planned.code, planned.names("reboot")), (1, fleet.nodes.clone()));
    let effects = planned.json()["forecasts"][0]["effects"].take();
    let rounds =
        Vec::from_iter(effects.as_array().unwrap().iter().filter_map(|effect| effect["round"].as_u64()));
    assert_eq!(rounds, [1, 1, 2, 2, 3]);

    let proxy = fleet.proxy().await;
    let kubeconfig = fleet.kubeconfig_for(&proxy);
    let mut watch = cli::command(kubeconfig.path(), "status --watch").spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let mut shows = async |text: String| {
        let find = async { while !lines.next_line().await.unwrap().unwrap().contains(&text) {} };
        tokio::time::timeout(std::time::Duration::from_secs(60), find).await.expect(&text);
    };
    shows(format!("MachineConfigPool {}: Ready 5/5", fleet.name)).await;
    fleet.create(Kind::MachineConfig, config).await;
    let mut moved = Vec::new();
    for round in fleet.nodes.chunks(2) {
        shows(format!("Node {}: Working", round.iter().max().unwrap())).await;
        moved.extend(round.iter().cloned());
        for node in round {
            let is_pointed =
                |node: &Value| objects::annotation(node, DESIRED) != objects::annotation(node, CURRENT);
            fleet.until(Kind::Node, node, is_pointed).await;
        }
        let pointed = fleet.list(Kind::Node, &fleet.selector()).await;
        let to = target(&fleet.get(Kind::Pool, &fleet.name).await).to_owned();
        assert_eq!(
            pointed.iter().filter(|node| objects::annotation(node, DESIRED) == to).count(),
            moved.len()
        );
        for node in round {
            fleet.annotate(Kind::Node, node, json!({CURRENT: to})).await;
        }
    }
    shows(format!("MachineConfigPool {}: Ready 5/5", fleet.name)).await;
}

const DESIRED: &str = windlass_machine_config_protocol::annotation::DESIRED_CONFIG;
const CURRENT: &str = windlass_machine_config_protocol::annotation::CURRENT_CONFIG;

#[tokio::test]
async fn exit_codes_tell_no_change_a_change_a_harm_and_a_refusal_apart() {
    let fleet = Fleet::new().await;
    let same = fleet.config("base", "/etc/motd", "data:,one%0Atwo%0A");
    let reboots = fleet.config("base", "/etc/motd", "data:;base64,b25lCnRocmVlCg==");
    let gentle = fleet.config("kubelet", "/etc/kubernetes/kubelet.conf.d/10.conf", "data:,x");
    let refused = fleet.config("remote", "/etc/remote", "https://example.test/file");
    let mut misspelt = same.clone();
    misspelt["spec"]["kernelArgs"] = json!(["quiet"]);

    for (manifest, flags, code, text) in [
        (&same, "", 0, "No change."),
        (&reboots, "", 1, "5 nodes reboot."),
        (&reboots, "", 1, "files[/etc/motd]\n  contents: |\n    one\n-   two\n+   three\n"),
        (&reboots, "--fail-on data-loss", 0, "5 nodes reboot."),
        (&reboots, "--fail-on reboot,data-loss", 3, "Failed on: reboot."),
        (&gentle, "--fail-on reboot,restart", 0, "5 nodes change with no drain (restart kubelet.service)"),
        (&refused, "--fail-on reboot", 2, "contents.source"),
        (&misspelt, "", 2, "spec.kernelArgs: unknown field"),
    ] {
        let said = fleet.plan(flags, manifest).await;
        assert!(
            said.code == code && said.out.contains(text),
            "expected {code} and {text}: {}\n{said:?}",
            said.out
        );
        assert!(
            said.out.lines().all(|line| line.chars().count() <= 80 && !line.contains('\x1b')),
            "{}",
            said.out
        );
    }
}

#[tokio::test]
async fn a_paused_pool_reboots_nothing_until_the_plan_that_unpauses_it() {
    let fleet = Fleet::new().await;
    fleet.patch(Kind::Pool, &fleet.name, json!({"spec": {"paused": true}})).await;
    let config = fleet.config("more", "/etc/more", "data:,more");

    assert_eq!(fleet.plan("-o json", &config).await.disruption(), NONE);
    fleet.create(Kind::MachineConfig, config).await;
    fleet.why(&format!("mcp/{}", fleet.name), &[&format!("MachineConfigPool {}: Paused", fleet.name)]).await;

    let planned = fleet.plan_and_edit(Kind::Pool, &fleet.name, json!({"paused": false}), "").await;
    let nodes = fleet.simulate_nodes().await;
    fleet
        .until(Kind::Pool, &fleet.name, |pool| is_rolled_out(pool, 5) && pool["spec"]["paused"] == false)
        .await;
    assert_eq!((planned.names("reboot").len(), nodes.drains()), (5, 5));
}

#[tokio::test]
async fn a_node_that_is_on_its_way_to_a_reboot_keeps_it_in_the_plan_of_a_harmless_change() {
    let fleet = Fleet::new().await;
    fleet.create(Kind::MachineConfig, fleet.config("more", "/etc/more", "data:,more")).await;
    fleet.until(Kind::Pool, &fleet.name, |pool| pool["status"]["unavailableMachineCount"] == 2).await;

    let planned =
        fleet.plan("-o json", &fleet.config("mirror", "/etc/containerd/certs.d/a", "data:,a")).await;

    assert_eq!(planned.names("reboot"), fleet.nodes);
}

#[tokio::test]
async fn why_finds_the_cordoned_nodes_that_hold_a_pool_and_a_plan_counts_the_nodes_behind_them() {
    let fleet = Fleet::new().await;
    for node in &fleet.nodes[3..] {
        fleet.patch(Kind::Node, node, json!({"spec": {"unschedulable": true}})).await;
    }
    let config = fleet.config("more", "/etc/more", "data:,more");

    let planned = fleet.plan("-o json --fail-on reboot", &config).await;
    fleet.create(Kind::MachineConfig, config).await;

    assert_eq!((planned.code, planned.names("reboot").len()), (3, 5));
    assert_eq!(planned.json()["forecasts"][0]["waiting"]["reason"], "NodeCordoned");
    let pool =
        fleet.until(Kind::Pool, &fleet.name, |pool| pool["status"]["unavailableMachineCount"] == 2).await;
    let culprit = objects::wait(&pool, "machine-config-node")["on"]["name"].take();
    let culprit = culprit.as_str().unwrap_or(&fleet.nodes[4]);
    let chain = [
        format!("Node {}: Queued", fleet.nodes[0]),
        format!("MachineConfigPool {}: NodeCordoned", fleet.name),
        format!("Node {culprit}: Cordoned"),
    ];
    let found = fleet.why(&format!("node/{}", fleet.nodes[0]), &chain.each_ref().map(String::as_str)).await;
    assert!(found["advice"].as_str().unwrap().contains(&format!("kubectl uncordon {culprit}")));
    assert!(found["chain"][1]["since"].is_string());
}

#[tokio::test]
async fn a_field_that_left_the_file_is_removed_as_kubectl_would_and_a_secrets_values_never_show() {
    let sandbox = Sandbox::new().await;
    let secret = |data: Value| {
        sandbox.manifest(Kind::Secret, json!({"metadata": {"name": "keys"}, "stringData": data}))
    };
    let mut applied = sandbox
        .manifest(Kind::Secret, json!({"metadata": {"name": "keys"}, "data": {"old": "aHVudGVyMA=="}}));
    applied["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": applied.to_string()});
    sandbox.create(Kind::Secret, applied).await;
    sandbox
        .patch(Kind::Secret, "keys", json!({"stringData": {"root": "hunter1", "theirs": "hunter3"}}))
        .await;
    let mut wanted = secret(json!({"root": "hunter2"}));
    wanted["data"] = json!({});
    let mut invalid = wanted.clone();
    invalid["data"] = json!({"root": ["hunter4"]});

    let said = sandbox.windlass("plan -f -", &wanted.to_string()).await;
    let refused = sandbox.windlass("plan -f - -o yaml", &invalid.to_string()).await;
    let mistyped =
        sandbox.windlass("plan -f - --server-side", &secret(json!({"root": ["hunter5"]})).to_string()).await;

    let diff =
        "  data:\n-   old: (hidden)\n-   root: (hidden)\n+   root: (hidden, changed)\n    theirs: (hidden)\n";
    assert!(said.out.contains(diff), "{}", said.out);
    assert_eq!((refused.code, mistyped.code), (2, 2));
    assert!(
        [&said, &refused, &mistyped]
            .iter()
            .all(|it| !format!("{it:?}").contains("hunter") && !it.out.contains("aHVud"))
    );
}

#[tokio::test]
async fn a_secret_in_a_config_is_hidden_however_it_begins_and_marked_only_if_it_changes() {
    let sandbox = Sandbox::new().await;
    let config = |text: &str| {
        sandbox.manifest(Kind::ConfigMap, json!({"metadata": {"name": "app"}, "data": {"app.conf": text}}))
    };
    sandbox.create(Kind::ConfigMap, config("token=hunter1\npassword=hunter2\n")).await;
    let wanted = config("token=hunter1\npassword=/hunter3\nEnvironment=PWD=hunter4\nfrom=oci://a:5000/b@c\n");

    let out = sandbox.windlass("plan -f -", &wanted.to_string()).await.out;

    for line in ["token=(hidden)\n", "password=(hidden, changed)\n", "=PWD=(hidden)\n", "oci://a:5000/b@c\n"]
    {
        assert!(out.contains(line), "{out}");
    }
    assert!(!out.contains("hunter"), "{out}");
}

#[tokio::test]
async fn a_secret_is_hidden_after_a_flag_below_a_key_in_a_list_and_in_a_refusal() {
    let sandbox = Sandbox::new().await;
    let text = "run --verbose --token hunter1\npassword: |\n  hunter2\ntokens:\n- hunter3\nport: 80\nSECRET_KEY_BASE=hunter4";
    let config = json!({"metadata": {"name": "app"}, "data": {"app.conf": text}});
    let pod = |name: &str| {
        let env = json!([{"name": "DB_PASSWORD", "value": "hunter5"}]);
        let main =
            json!({"name": name, "image": "app", "args": ["--password", "hunter6", "shown"], "env": env});
        json!({"spec": {"containers": [main], "restartPolicy": "Never"}})
    };
    let job = |name: &str| json!({"metadata": {"name": "once"}, "spec": {"template": pod(name)}});
    let plan = async |kind, object| {
        sandbox.windlass("plan -f -", &sandbox.manifest(kind, object).to_string()).await.out
    };

    let created = plan(Kind::ConfigMap, config).await + &plan(Kind::Job, job("main")).await;
    sandbox.create(Kind::Job, job("main")).await;
    let refused = plan(Kind::Job, job("other")).await;

    assert!(["--verbose", "port: 80", "shown"].iter().all(|it| created.contains(it)), "{created}");
    assert!(refused.contains("spec.template: field is immutable"), "{refused}");
    assert!(!created.contains("hunter") && !refused.contains("hunter"), "{created}{refused}");
}

#[tokio::test]
async fn what_others_added_to_a_list_is_no_change_and_variables_that_look_secret_are_hidden() {
    let sandbox = Sandbox::new().await;
    let with = |env: Value| {
        let containers = json!([{"name": "main", "image": "app", "env": env}]);
        sandbox.manifest(
            Kind::Deployment,
            workload("web", json!({"template": {"spec": {"containers": containers}}})),
        )
    };
    let (own, injected) = (json!({"name": "OWN", "value": "1"}), json!({"name": "INJECTED", "value": "2"}));
    let (file, mut live) = (with(json!([own])), with(json!([own, injected])));
    live["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": file.to_string()});
    sandbox.create(Kind::Deployment, live).await;
    let variable = |name| json!({"name": name, "value": "hunter2"});
    let mut secretive = with(json!(["AZURE_STORAGE_KEY", "clientSecret", "DB_PASSWORD"].map(variable)));
    secretive["spec"]["template"]["spec"]["containers"][0]["args"] =
        json!(["--password=hunter2", "mysql://root:hunter2@db"]);

    assert_eq!(sandbox.windlass("plan -f -", &file.to_string()).await.out, "No change.\n");
    let said = sandbox.windlass("plan -f -", &secretive.to_string()).await;
    assert!(said.out.matches("(hidden)").count() == 5 && !said.out.contains("hunter2"), "{}", said.out);
    secretive["spec"]["replicas"] = json!("many");
    let refused = sandbox.windlass("plan -f -", &secretive.to_string()).await;
    assert!(
        refused.code == 2 && refused.out.contains("replicas") && !refused.out.contains("hunter2"),
        "{}",
        refused.out
    );
}

#[tokio::test]
async fn one_who_may_only_read_gets_an_approximate_plan_and_one_who_may_not_gets_one_line() {
    let sandbox = Sandbox::new().await;
    let map = sandbox
        .manifest(Kind::ConfigMap, json!({"metadata": {"name": "settings"}, "data": {"a": "b"}}))
        .to_string();
    let run = async |args: String, input: &str| cli::windlass(&sandbox.kubeconfig, &args, input).await;

    let approximate = sandbox.windlass_reading("*", "plan -f -", &map).await;
    assert!(approximate.code == 1 && approximate.out.contains("This is approximate"), "{approximate:?}");

    let applied =
        |data: Value| sandbox.manifest(Kind::ConfigMap, json!({"metadata": {"name": "owned"}, "data": data}));
    let both = kube::api::Patch::Apply(applied(json!({"kept": "1", "dropped": "2"})));
    sandbox.api(Kind::ConfigMap).patch("owned", &kube::api::PatchParams::apply("flux"), &both).await.unwrap();
    let flags = "plan -f - --server-side --field-manager flux";
    let said = sandbox.windlass_reading("*", flags, &applied(json!({"kept": "1"})).to_string()).await;
    assert!(said.code == 1 && said.out.contains("-   dropped: \"2\"\n    kept"), "{said:?}");

    let cluster =
        r#"{"apiVersion": "pingcap.com/v1alpha1", "kind": "TidbCluster", "metadata": {"name": "db"}}"#;
    for (args, input, text) in [
        ("plan -f - --as nobody", &*map, "ConfigMap default/settings: not allowed for \"nobody\""),
        ("why mcp/worker --as nobody", "", "cannot read MachineConfigPool worker"),
        ("status --as nobody", "", "you may list none"),
        ("takeover check --as nobody", "", "cannot list machineconfigpools"),
        ("status -n absent", "", "there is no namespace absent"),
        ("why mcp/absent", "", "there is no MachineConfigPool absent"),
        ("why gadget/a", "", "no kind \"gadget\""),
        ("plan -f -", cluster, "<stdin>:1: the cluster has no CRD for TidbCluster"),
    ] {
        let said = run(args.into(), input).await;
        assert!(
            said.code == 2 && said.err.lines().count() == 1 && said.err.contains(text),
            "{args}: {said:?}"
        );
    }
}

#[tokio::test]
async fn a_takeover_check_passes_a_settled_pool_and_names_the_reboots_that_another_would_get() {
    let mut fleet = Fleet::new().await;
    fleet.controllers.clear();
    let foreseen = async || {
        let said = fleet.windlass("takeover check -o json --controller-arg istio=--download=false", "").await;
        (said.names("reboot"), said)
    };
    assert_eq!(foreseen().await.0, NONE);

    fleet.create(Kind::MachineConfig, fleet.config("more", "/etc/more", "data:,more")).await;

    let (reboots, said) = foreseen().await;
    assert_eq!((said.code, reboots), (1, fleet.nodes.clone()));
}

#[tokio::test]
async fn plan_and_why_know_of_first_hold_windows_and_reboots() {
    let fleet = Fleet::new().await;
    let [held, closed, _, _, first] = &fleet.nodes[..] else { unreachable!() };
    let day = (windlass_runtime::Timestamp::now() + windlass_runtime::SignedDuration::from_hours(48))
        .strftime("%a");
    for (node, key, value) in [
        (held, "rollout", "hold".to_owned()),
        (closed, "maintenance-window", format!("{day} 10:00-11:00 Europe/Berlin")),
        (first, "rollout", "first".to_owned()),
    ] {
        fleet.annotate(Kind::Node, node, json!({format!("windlass.dev/{key}"): value})).await;
    }
    for node in &fleet.nodes {
        fleet.annotate(Kind::Node, node, json!({"windlass.dev/host-reboot": "NotRequired"})).await;
    }
    let request =
        json!({"metadata": {"annotations": {"windlass.dev/reboot": windlass_runtime::Timestamp::now()}}});

    let planned = fleet.plan_and_patch(Kind::Pool, &fleet.name, request, "").await;

    let order = [first, &fleet.nodes[2], &fleet.nodes[3]];
    assert_eq!(planned.names("reboot")[..3], order.map(String::clone), "{}", planned.out);
    for node in order {
        let turn = |node: &Value| objects::annotation(node, "windlass.dev/desired-reboot").to_owned();
        let turn = turn(&fleet.until(Kind::Node, node, |node| !turn(node).is_empty()).await);
        fleet.annotate(Kind::Node, node, json!({"windlass.dev/current-reboot": turn})).await;
    }
    for (node, reason) in [(held, "NodeHeld"), (closed, "OutsideWindow")] {
        fleet.why(&format!("node/{node}"), &[&format!("Node {node}: {reason}")]).await;
        assert_eq!(
            objects::annotation(&fleet.get(Kind::Node, node).await, "windlass.dev/desired-reboot"),
            ""
        );
    }
}

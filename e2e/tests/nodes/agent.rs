//! The agent on a real host: systemd, the kubelet, reboots and the admission policy.

use anyhow::ensure;
use k8s_openapi::api::core::v1::Node as NodeObject;
use kube::ResourceExt;
use serde_json::{Value, json};
use windlass_cluster::Node;
use windlass_cluster::process::Run;

use crate::harness::{NAMESPACE, Turn, annotation, cordoned, eventually};

const AGENT: &str = "windlass-machine-config-agent";
const WAIT: &str = "windlass.dev/waiting-machine-config-agent";

fn machine_config(role: &str, mut spec: Value) -> String {
    spec["config"]["ignition"] = json!({"version": "3.5.0"});
    json!({
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "MachineConfig",
        "metadata": {"name": "50-test", "labels": {"machineconfiguration.openshift.io/role": role}},
        "spec": spec,
    })
    .to_string()
}

fn file(path: &str, text: &str) -> Value {
    json!({"path": path, "contents": {"source": format!("data:,{text}")}})
}

fn disruption_policy(policy: Value) -> String {
    let (api_version, spec) = ("operator.openshift.io/v1", json!({"nodeDisruptionPolicy": policy}));
    json!({"apiVersion": api_version, "kind": "MachineConfiguration", "metadata": {"name": "cluster"}, "spec": spec}).to_string()
}

async fn delete_config(turn: &Turn, pool: &str) {
    turn.retarget(pool, || _ = turn.kubectl("delete machineconfig 50-test")).await;
    turn.settled().await;
}

#[track_caller]
fn assert_no_watchdog(node: &Node) {
    assert_eq!(node.sh("find /opt /etc/systemd -name 'windlass*'").unwrap(), "");
}

#[tokio::test]
async fn a_config_that_breaks_the_kubelet_is_reverted_on_the_first_node_and_the_pool_stops_there() {
    const DROP_IN: &str = "/etc/kubernetes/kubelet.conf.d/99-broken.conf";
    let turn = Turn::take().await;
    let (history, boots) = (turn.record::<NodeObject>().await, turn.boots());
    // The second file makes it a reboot, after which no pod can start.
    let files = [file(DROP_IN, "kind:Nonsense"), file("/etc/needs-a-reboot", "")];

    let config = machine_config("worker", json!({"config": {"storage": {"files": files}}}));
    let bad = turn.retarget("worker", || turn.apply(&config)).await;
    let message = turn.degraded("worker", &format!("{bad} was reverted")).await;

    assert!(message.contains("the agent did not come back after the reboot"), "{message}");
    let victim = turn.workers().into_iter().find(|node| message.contains(&node.name)).unwrap();
    victim
        .sh(&format!("test ! -e {DROP_IN}; test ! -e /etc/needs-a-reboot; systemctl is-active kubelet"))
        .unwrap();
    assert!(cordoned(&turn.node(&victim.name).await.unwrap()));

    delete_config(&turn, "worker").await;

    let aimed_at_bad = |node: &NodeObject| annotation(node, "desiredConfig") == bad;
    assert!(!history.ever(|node| node.name_any() != victim.name && aimed_at_bad(node)).await);
    assert_eq!(boots.iter().zip(turn.boots()).filter(|(before, after)| *before != after).count(), 1);
    assert_no_watchdog(&victim);
}

#[tokio::test]
async fn an_agent_that_outlives_its_kubelet_does_not_confirm_the_change() {
    let turn = Turn::take().await;
    let node = turn.solo().await;
    let boot = node.boot().unwrap();
    let drop_in = json!({"name": "99-broken.conf", "contents": "[Service]\nExecStart=\nExecStart=/bin/sleep infinity\n"});

    let units = json!([{"name": "kubelet.service", "dropins": [drop_in]}]);
    turn.apply(&machine_config("solo", json!({"config": {"systemd": {"units": units}}})));

    turn.degraded("solo", "the watchdog saw no confirmation in 60 s (the kubelet's health check fails").await;
    assert!(!node.sh("systemctl show --property=ExecStart kubelet").unwrap().contains("sleep"));
    delete_config(&turn, "solo").await;
    assert_eq!(node.boot().unwrap(), boot);
}

/// Failures 8 and 10, against the boot loader stand-in.
#[tokio::test]
async fn kernel_arguments_arrive_in_order_though_the_power_fails_halfway() {
    const PAGES: &str = "hugepagesz=1G hugepages=4 hugepagesz=2M hugepages=4";
    let turn = Turn::take().await;
    let node = turn.solo().await;
    node.write("/usr/local/sbin/update-grub", include_str!("../../boot-loader/update-grub")).unwrap();
    let unit = include_str!("../../boot-loader/boot-loader-stand-in.service");
    node.write("/etc/systemd/system/boot-loader-stand-in.service", unit).unwrap();
    node.sh("chmod +x /usr/local/sbin/update-grub; update-grub; systemctl enable boot-loader-stand-in")
        .unwrap();
    node.sh("mkdir /run/boot-loader-hold").unwrap();

    let files = [file("/etc/halfway", "written")];
    turn.apply(&machine_config(
        "solo",
        json!({"kernelArguments": [PAGES], "config": {"storage": {"files": files}}}),
    ));
    eventually("the update to be half done", async || {
        node.sh("cat /run/boot-loader-hold/reached /etc/halfway")
    })
    .await;
    node.cut_power().unwrap();
    node.power_on().unwrap();
    turn.settled().await;

    assert_eq!(node.read("/proc/cmdline").unwrap(), format!("ro console=tty0 {PAGES}\n"));
    assert_eq!(node.read("/etc/halfway").unwrap(), "written");
    assert_no_watchdog(&node);

    delete_config(&turn, "solo").await;

    assert_eq!(node.read("/proc/cmdline").unwrap(), "ro console=tty0\n");
    node.sh("test ! -e /etc/halfway; systemctl disable boot-loader-stand-in; rm /usr/local/sbin/update-grub")
        .unwrap();
}

/// Also failure 12.
#[tokio::test]
async fn under_a_policy_units_and_logins_change_with_no_drain_and_no_reboot() {
    const HASH: &str = "$6$salt$notARealHash";
    let turn = Turn::take().await;
    let node = turn.solo().await;
    let service = "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n";
    node.write("/etc/systemd/system/own.service", service).unwrap();
    node.sh("id core || useradd --create-home core; systemctl daemon-reload; systemctl enable --now own")
        .unwrap();
    let restart = |name: &str| {
        let actions =
            json!([{"type": "DaemonReload"}, {"type": "Restart", "restart": {"serviceName": name}}]);
        json!({"name": name, "actions": actions})
    };
    turn.apply(&disruption_policy(json!({"units": [restart("own.service"), restart("added.service")]})));
    let (history, boot) = (turn.record::<NodeObject>().await, node.boot().unwrap());
    let accounts = "cat /etc/passwd; test ! -e /etc/shadow || cat /etc/shadow";
    let states = "for unit in own added; do systemctl show --value -p LoadState -p ActiveState -p UnitFileState $unit; done | xargs";

    let units = json!([{"name": "own.service", "mask": true}, {"name": "added.service", "enabled": true, "contents": service}]);
    let users =
        json!([{"name": "core", "sshAuthorizedKeys": ["ssh-ed25519 AAAA test"], "passwordHash": HASH}]);
    let config =
        machine_config("solo", json!({"config": {"systemd": {"units": units}, "passwd": {"users": users}}}));
    let planned = turn.windlass("plan -f - -o json --fail-on reboot,restart", &config).await;
    assert_eq!((planned.code, planned.disruption()), (0, vec![format!("reconfigure {}", node.name)]));
    assert!(!planned.out.contains(HASH));
    turn.roll_out("solo", &config).await;

    assert_eq!(node.sh(states).unwrap(), "masked inactive masked loaded active enabled\n");
    assert!(node.read("/home/core/.ssh/authorized_keys").unwrap().contains("\nssh-ed25519 AAAA test\n"));
    assert_eq!(node.sh("stat -c '%U %a' /home/core/.ssh /home/core/.ssh/*").unwrap(), "core 700\ncore 600\n");
    assert!(node.sh(accounts).unwrap().contains(&format!("core:{HASH}:")));

    delete_config(&turn, "solo").await;

    assert_eq!(node.sh(states).unwrap(), "loaded active enabled not-found inactive\n");
    assert!(node.sh(accounts).unwrap().contains("core:*:"));
    assert_eq!(node.sh("find /etc/systemd /home/core -name 'added*' -o -name .ssh").unwrap(), "");
    assert!(!history.ever(cordoned).await);
    assert_eq!(node.boot().unwrap(), boot);
    node.sh("systemctl disable --now own; rm /etc/systemd/system/own.service; userdel --remove core")
        .unwrap();
}

#[tokio::test]
async fn drift_is_reported_and_clears_when_the_file_is_put_back() {
    const PATH: &str = "/etc/containerd/certs.d/example.com/hosts.toml";
    let turn = Turn::take().await;
    let node = turn.solo().await;
    turn.roll_out(
        "solo",
        &machine_config("solo", json!({"config": {"storage": {"files": [file(PATH, "")]}}})),
    )
    .await;

    node.write(PATH, "# edited by hand").unwrap();

    turn.degraded("solo", &format!("content mismatch for {PATH}")).await;
    let metrics = turn.kubectl(&format!(
        "get --raw /api/v1/namespaces/{NAMESPACE}/pods/{}:18797/proxy/metrics",
        agent_pod(&turn, &node)
    ));
    let drift = metrics.lines().find_map(|line| line.strip_prefix("mcd_config_drift "));
    assert!(drift.is_some_and(|time| time != "0"), "{metrics}");
    assert_eq!(node.read(PATH).unwrap(), "# edited by hand");

    node.write(PATH, "").unwrap();
    turn.settled().await;
}

fn agent_pod(turn: &Turn, node: &Node) -> String {
    let selectors = format!(
        "--selector=app.kubernetes.io/name=machine-config-agent --field-selector=spec.nodeName={}",
        node.name
    );
    turn.kubectl(&format!(
        "get pods --namespace={NAMESPACE} {selectors} --output=jsonpath={{.items[0].metadata.name}}"
    ))
}

#[tokio::test]
async fn an_agent_may_change_only_its_own_annotations_on_its_own_node() {
    let turn = Turn::take().await;
    let [own, other] = turn.workers().map(|node| node.name.clone());
    let token =
        |binding: &str| turn.kubectl(&format!("create token {AGENT} --namespace={NAMESPACE} {binding}"));
    let bound = token(&format!(
        "--bound-object-kind=Pod --bound-object-name={}",
        agent_pod(&turn, &turn.workers()[0])
    ));
    // Without a kubeconfig, because an administrator's client certificate would outrank the token.
    let server = turn.kubectl("config view --minify --output=jsonpath={.clusters[0].cluster.server}");
    let attempt = |token: &str, args: String| {
        let mut kubectl = turn.cluster.kubectl();
        kubectl.args([
            "--kubeconfig=/dev/null",
            "--insecure-skip-tls-verify",
            "--server",
            &server,
            "--token",
            token.trim(),
        ]);
        kubectl.args(args.split(' ')).arg("--dry-run=server").read().map_err(|error| format!("{error:#}"))
    };
    let annotate = |node: &str, name: &str| {
        format!("annotate --overwrite node {node} machineconfiguration.openshift.io/{name}=x")
    };

    attempt(&bound, annotate(&own, "reason")).unwrap();

    let refused = [
        (&bound, annotate(&other, "reason"), "only the Node that it runs on"),
        (&token(""), annotate(&own, "reason"), "only the Node that it runs on"),
        (&bound, annotate(&own, "desiredConfig"), "only its own annotations"),
        (&bound, annotate(&own, "lastAppliedDrain"), "only its own annotations"),
        (
            &bound,
            format!("label node {own} node-role.kubernetes.io/control-plane="),
            "only its own annotations",
        ),
        (
            &bound,
            format!(r#"patch node {own} --patch={{"spec":{{"unschedulable":true}}}}"#),
            "only its own annotations",
        ),
    ];
    for (token, args, message) in refused {
        let error = attempt(token, args).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[tokio::test]
async fn a_node_where_upstreams_daemon_runs_is_left_alone() {
    const PATH: &str = "/etc/containerd/certs.d/example.com/hosts.toml";
    let turn = Turn::take().await;
    let node = turn.solo().await;
    // A stand-in that has the daemon's name and nothing else of it.
    node.write(
        "/run/systemd/system/upstream.service",
        "[Service]\nType=exec\nExecStart=/opt/machine-config-daemon 300\n",
    )
    .unwrap();
    node.sh("cp /bin/sleep /opt/machine-config-daemon; systemctl daemon-reload; systemctl start upstream")
        .unwrap();

    let config = machine_config("solo", json!({"config": {"storage": {"files": [file(PATH, "")]}}}));
    let target = turn.retarget("solo", || turn.apply(&config)).await;

    eventually("the agent to say why it does nothing", async || {
        let object = turn.node(&node.name).await?;
        let says_so =
            object.annotations().get(WAIT).is_some_and(|wait| wait.contains("UpstreamDaemonRunning"));
        ensure!(says_so && annotation(&object, "desiredConfig") == target, "{:?}", object.annotations());
        ensure!(turn.kubectl(&format!("events --for=node/{}", node.name)).contains("UpstreamDaemonRunning"));
        Ok(())
    })
    .await;
    node.sh(&format!("test ! -e {PATH}")).unwrap();

    node.sh("systemctl stop upstream; rm /opt/machine-config-daemon /run/systemd/system/upstream.service")
        .unwrap();
    turn.settled().await;
    node.sh(&format!("test -e {PATH}")).unwrap();
}

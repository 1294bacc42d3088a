//! The generate controller.

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use windlass_e2e::{
    Kind, Sandbox,
    objects::{self, SANDBOX_LABEL, annotation, condition},
};

use crate::own_server::OwnServer;

const GENERATE: &str = "machine-config-generate";
const GENERATED_BY: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

fn kubelet_config(sandbox: &Sandbox, name: &str, max_pods: u32) -> Value {
    let selector = json!({"matchLabels": {SANDBOX_LABEL: sandbox.name}});
    json!({"metadata": {"name": name}, "spec": {"machineConfigPoolSelector": selector, "kubeletConfig": {"maxPods": max_pods}}})
}

fn last_word(object: &Value) -> &str {
    let last = object["status"]["conditions"].as_array().and_then(|all| all.last());
    last.and_then(|it| it["message"].as_str()).unwrap_or_default()
}

async fn built_in_pool(sandbox: &Sandbox) {
    let mut pool = objects::pool("worker", 1);
    pool["metadata"]["labels"] = json!({"machineconfiguration.openshift.io/mco-built-in": ""});
    sandbox.create(Kind::Pool, pool).await;
}

fn controller_config(mut spec: Value) -> Value {
    for field in ["baseOSContainerImage", "cloudProviderConfig", "clusterDNSIP", "ipFamilies", "releaseImage"]
    {
        spec[field] = "".into();
    }
    json!({"metadata": {"name": "machine-config-controller"}, "spec": spec})
}

/// Returns how many writes the first controller made.
async fn two_configs_come_and_go(server: &OwnServer, kill_after: usize) -> usize {
    let story = async {
        for (name, config) in
            [("one", "99-worker-generated-kubelet"), ("two", "99-worker-generated-kubelet-1")]
        {
            server.create(Kind::KubeletConfig, kubelet_config(server, name, 50)).await;
            let object = server.until(Kind::KubeletConfig, name, |it| last_word(it) == "Success").await;
            assert_eq!(object["metadata"]["finalizers"], json!([config]));
            assert_eq!(
                server.get(Kind::MachineConfig, config).await["metadata"]["ownerReferences"][0]["name"],
                name
            );
        }
        server.until(Kind::KubeletConfig, "one", |it| last_word(it).ends_with("two takes its place")).await;
        for (name, left) in [("one", 1), ("two", 0)] {
            server.delete(Kind::KubeletConfig, name).await;
            server.until(Kind::KubeletConfig, name, Value::is_null).await;
            assert_eq!(server.list(Kind::MachineConfig, "").await.len(), left);
        }
    };
    server.survive(GENERATE, |proxy| proxy.cut_after_write(kill_after), story).await.1
}

#[tokio::test]
async fn suffixes_and_finalizers_survive_a_kill_after_every_write() {
    let server = OwnServer::start().await;
    built_in_pool(&server).await;

    let writes = two_configs_come_and_go(&server, usize::MAX).await;

    assert!(writes >= 10, "{writes}");
    for kill_after in 1..=writes {
        two_configs_come_and_go(&server, kill_after).await;
    }
}

/// Failure 6.
#[tokio::test]
async fn output_is_the_same_after_a_restart_and_an_edit_or_a_bad_spec_does_not_move_it() {
    let server = OwnServer::start().await;
    built_in_pool(&server).await;
    server.create(Kind::KubeletConfig, kubelet_config(&server, "dense", 50)).await;
    let mirrors = json!({"imageDigestMirrors": [{"source": "a.test", "mirrors": ["n.test", "m.test"]}]});
    server.create(Kind::DigestMirrors, json!({"metadata": {"name": "mirrors"}, "spec": mirrors})).await;
    server
        .create(
            Kind::ControllerConfig,
            controller_config(json!({"proxy": {"httpProxy": "http://proxy.test"}})),
        )
        .await;
    let names =
        ["99-worker-generated-kubelet", "99-worker-generated-registries", "01-worker-proxy-and-trust"];
    let specs = async || {
        let spec =
            async |name| server.until(Kind::MachineConfig, name, Value::is_object).await["spec"].to_string();
        futures::future::join_all(names.map(spec)).await
    };
    let mut first = server.start(GENERATE, "").await;
    let before = specs().await;
    let is_complete = |it: &Value| condition(it, "TemplateControllerCompleted")["status"] == "True";
    server.until(Kind::ControllerConfig, "machine-config-controller", is_complete).await;
    server.until(Kind::KubeletConfig, "dense", |it| last_word(it) == "Success").await;
    assert!(first.stop().await.success());

    let second = server.start(GENERATE, "--resync-period=50ms").await;
    second.idle_after(20.0).await;
    assert_eq!(second.proxy.writes_and_events(), [""; 0]);

    for name in names {
        server.delete(Kind::MachineConfig, name).await;
    }
    assert_eq!(specs().await, before);
    for name in names {
        server.patch(Kind::MachineConfig, name, json!({"spec": {"kernelArguments": ["by-hand"]}})).await;
        server.until(Kind::MachineConfig, name, |it| it["spec"]["kernelArguments"].is_null()).await;
    }
    server
        .patch(
            Kind::KubeletConfig,
            "dense",
            json!({"spec": {"kubeletConfig": {"maxPods": 9, "clusterDomain": "a"}}}),
        )
        .await;
    let refused =
        server.until(Kind::KubeletConfig, "dense", |it| last_word(it).contains("clusterDomain")).await;
    assert_eq!(condition(&refused, "Failure")["status"], "False");
    server.why("kubeletconfig/dense", &["KubeletConfig dense: InvalidSpec"]).await;
    assert_eq!(specs().await, before);

    server.delete(Kind::DigestMirrors, "mirrors").await;
    server.until(Kind::MachineConfig, names[1], Value::is_null).await;
}

#[tokio::test]
async fn a_config_that_upstream_generated_stays_until_its_object_changes() {
    const CONFIG: &str = "99-worker-generated-kubelet-3";
    let server = OwnServer::start().await;
    built_in_pool(&server).await;
    let mut object = kubelet_config(&server, "dense", 50);
    object["metadata"]["annotations"] = json!({"machineconfiguration.openshift.io/mc-name-suffix": "3"});
    object["metadata"]["finalizers"] = json!([CONFIG]);
    let uid = server.create(Kind::KubeletConfig, object).await["metadata"]["uid"].take();
    let success = json!([{"type": "Success", "status": "True", "message": "Success"}]);
    server
        .patch_status(Kind::KubeletConfig, "dense", json!({"observedGeneration": 1, "conditions": success}))
        .await;
    let mut config = objects::config(CONFIG, "worker", "/etc/kubernetes/kubelet.conf", "data:,whole");
    config["metadata"]["annotations"] = json!({GENERATED_BY: "1a6905d9"});
    let mut owner = json!({"kind": "KubeletConfig", "name": "dense", "uid": uid, "controller": true});
    owner["apiVersion"] = Kind::KubeletConfig.resource().api_version.into();
    config["metadata"]["ownerReferences"] = json!([owner]);
    let upstreams = server.create(Kind::MachineConfig, config).await;

    let controller = server.start(GENERATE, "").await;

    server.until(Kind::MachineConfig, CONFIG, |it| !annotation(it, "windlass.dev/adopted").is_empty()).await;
    controller.idle().await;
    assert_eq!(server.get(Kind::MachineConfig, CONFIG).await["spec"], upstreams["spec"]);

    server.patch(Kind::KubeletConfig, "dense", json!({"spec": {"kubeletConfig": {"maxPods": 60}}})).await;

    let ours = server.until(Kind::MachineConfig, CONFIG, |it| it["spec"] != upstreams["spec"]).await;
    let files = ours["spec"]["config"]["storage"]["files"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(files.iter().map(|it| &it["path"])),
        ["/etc/kubernetes/kubelet.conf.d/50-windlass-settings.conf"]
    );
}

#[tokio::test]
async fn under_its_charts_rights_it_picks_up_the_machine_api_when_that_arrives() {
    let server = OwnServer::start().await;
    let stub = json!({"ignition": {"security": {"tls": {"certificateAuthorities": [{"source": "data:,"}]}}}});
    server
        .create(
            Kind::Secret,
            json!({"metadata": {"name": "user-data"}, "stringData": {"userData": stub.to_string()}}),
        )
        .await;
    let values =
        format!("machineApi.enabled=true,machineApi.namespace={0},operatorNamespace={0}", server.name);
    let (controller, _kubeconfig) = server.deploy(GENERATE, &values).await;
    controller.ready().await;
    assert_eq!(server.list(Kind::Secret, "").await.len(), 1);

    let status = json!({"apiServerInternalURI": "https://api-int.test:6443"});
    let infrastructure = json!({"metadata": {"name": "cluster"}, "status": status});
    server.introduce("config.openshift.io/v1", "Infrastructure", "Cluster", infrastructure).await;
    server
        .introduce(
            "machine.openshift.io/v1beta1",
            "MachineSet",
            "Namespaced",
            json!({"metadata": {"name": "a"}}),
        )
        .await;

    let leaf = server.until(Kind::Secret, "machine-config-server-tls", Value::is_object).await;
    assert_eq!(annotation(&leaf, "auth.openshift.io/certificate-hostnames"), "api-int.test");
    let bundle =
        server.get(Kind::ConfigMap, "machine-config-server-ca").await["data"]["ca-bundle.crt"].take();
    let ByteString(stub) =
        serde_json::from_value(server.get(Kind::Secret, "user-data").await["data"]["userData"].take())
            .unwrap();
    let encoded = json!(ByteString(bundle.as_str().unwrap().into()));
    assert!(String::from_utf8(stub).unwrap().contains(encoded.as_str().unwrap()));
}

#[tokio::test]
async fn plan_foresees_what_the_first_object_of_a_kind_does_to_nodes() {
    let server = OwnServer::start().await;
    built_in_pool(&server).await;
    server.create(Kind::Node, objects::node("a", "worker", "rendered-empty")).await;
    let proxy = controller_config(json!({"proxy": {"httpProxy": "http://proxy.test"}}));
    let spec = json!({"registrySources": {"blockedRegistries": ["a.test"]}});
    let image = json!({"apiVersion": "config.openshift.io/v1", "kind": "Image", "metadata": {"name": "cluster"}, "spec": spec});

    for (manifest, effect) in
        [(server.manifest(Kind::ControllerConfig, proxy), "reboot a"), (image, "reconfigure a")]
    {
        let planned = server.windlass("plan -f - -o json", &manifest.to_string()).await;

        assert_eq!(planned.disruption(), [effect], "{}", planned.out);
    }
}

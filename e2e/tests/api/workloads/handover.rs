//! Taking over upstream's webhooks and giving them back. A socket that can be made to listen stands in for its server.

use std::process::Output;

use kube::{
    Api,
    api::{ApiResource, DynamicObject, GroupVersionKind},
};
use serde_json::{Value, json};
use tokio::{net::TcpSocket, process::Command};
use windlass_e2e::{
    Kind, binary, eventually,
    workloads::{PROGRAM, WorkloadsSandbox, free_port, objects::*},
};

use super::webhooks::{CLONE_SETS, STATEFUL_SETS_CRD, in_effect, pod, trial};

const THEIRS: [(Kind, &str); 2] = [
    (Kind::MutatingWebhooks, "kruise-mutating-webhook-configuration"),
    (Kind::ValidatingWebhooks, "kruise-validating-webhook-configuration"),
];
const LEASE: &str = "kruise-manager";

/// Installs upstream's registration, at a port that refuses connections until the socket listens.
async fn stopped_upstream(sandbox: &WorkloadsSandbox, lease_holder: &str) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let at = |path| json!({"url": format!("https://{}/{path}", socket.local_addr().unwrap())});
    let rule =
        json!({"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]});
    let entry = json!({
        "name": "pod.kb.io",
        "clientConfig": at("pod"),
        "rules": [rule],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    });
    for (kind, name) in THEIRS {
        let metadata = json!({"name": name, "annotations": {"template": json!([entry]).to_string()}});
        sandbox.create(kind, json!({"metadata": metadata, "webhooks": [entry]})).await;
    }
    let webhook = json!({"clientConfig": at("convert"), "conversionReviewVersions": ["v1"]});
    sandbox
        .edit(
            Kind::Crd,
            STATEFUL_SETS_CRD,
            json!({"conversion": {"strategy": "Webhook", "webhook": webhook}}),
        )
        .await;
    let lease = json!({"holderIdentity": lease_holder, "leaseDurationSeconds": 3600});
    sandbox.create(Kind::Lease, json!({"metadata": {"name": LEASE}, "spec": lease})).await;
    socket
}

/// All of upstream's that a takeover changes.
async fn registration(sandbox: &WorkloadsSandbox) -> Vec<Value> {
    let mut all = vec![sandbox.get(Kind::Crd, STATEFUL_SETS_CRD).await["spec"].take()];
    for (kind, name) in THEIRS {
        let mut theirs = sandbox.get(kind, name).await;
        all.extend([theirs["webhooks"].take(), theirs["metadata"]["annotations"]["template"].take()]);
    }
    all
}

async fn run(sandbox: &WorkloadsSandbox, words: &str) -> Output {
    let mut command = Command::new(binary(PROGRAM));
    command
        .args(words.split(' '))
        .arg("--kubeconfig")
        .arg(&sandbox.kubeconfig)
        .kill_on_drop(true)
        .output()
        .await
        .unwrap()
}

async fn succeeds(sandbox: &WorkloadsSandbox, words: &str) {
    let output = run(sandbox, words).await;
    assert!(output.status.success(), "{output:?}");
}

async fn pods_are_admitted(sandbox: &WorkloadsSandbox) {
    eventually("a pod to be admitted", async || trial(sandbox, Kind::Pod, pod("plain", "plain")).await.ok())
        .await;
}

#[tokio::test]
async fn what_is_taken_on_request_is_given_back_as_it_was_once_upstream_answers() {
    let sandbox = WorkloadsSandbox::private().await;
    let upstream = stopped_upstream(&sandbox, "upstream").await;
    let before = registration(&sandbox).await;
    let controller = sandbox.start_with_webhooks("--leader-elect-retry-period=100ms").await;
    controller.logged("standing beside").await;
    assert_eq!(
        (sandbox.get(Kind::MutatingWebhooks, CLONE_SETS).await, registration(&sandbox).await),
        (Value::Null, before.clone())
    );

    succeeds(&sandbox, "take-over").await;
    pods_are_admitted(&sandbox).await;
    in_effect(&sandbox).await;
    let taken = registration(&sandbox).await;
    assert_eq!(taken[1..], [Value::Null, json!("[]"), Value::Null, json!("[]")]);
    assert_eq!(taken[0]["versions"][0]["served"], false);
    succeeds(&sandbox, "install").await;
    assert_eq!(registration(&sandbox).await, taken);
    sandbox.edit(Kind::Lease, LEASE, json!({"holderIdentity": ""})).await;
    let leads = async |wanted| {
        eventually("the lead to change", async || {
            (controller.metric("kruise_manager_is_leader").await == wanted).then_some(())
        })
        .await
    };
    leads(1.0).await;

    let restart_upstream = async {
        controller.logged("waiting for kruise-manager's webhooks").await;
        assert_eq!(registration(&sandbox).await, taken);
        upstream.listen(1024).unwrap()
    };
    let (_listener, ()) = tokio::join!(restart_upstream, succeeds(&sandbox, "give-back"));

    assert_eq!(
        (sandbox.get(Kind::MutatingWebhooks, CLONE_SETS).await, registration(&sandbox).await),
        (Value::Null, before)
    );
    leads(0.0).await;
}

#[tokio::test]
async fn unserved_kinds_in_use_stop_a_takeover_unless_it_is_forced_and_then_not_again() {
    let sandbox = WorkloadsSandbox::private().await;
    let _upstream = stopped_upstream(&sandbox, "").await;
    let version = json!({"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
    let names = json!({"kind": "WorkloadSpread", "plural": "workloadspreads"});
    let spec =
        json!({"group": "apps.kruise.io", "names": names, "scope": "Namespaced", "versions": [version]});
    sandbox
        .create(Kind::Crd, json!({"metadata": {"name": "workloadspreads.apps.kruise.io"}, "spec": spec}))
        .await;
    let resource =
        ApiResource::from_gvk(&GroupVersionKind::gvk("apps.kruise.io", "v1alpha1", "WorkloadSpread"));
    let spreads = Api::namespaced_with(sandbox.client.clone(), &sandbox.name, &resource);
    eventually("a WorkloadSpread", async || {
        spreads.create(&Default::default(), &DynamicObject::new("zones", &resource)).await.ok()
    })
    .await;
    sandbox.create(Kind::AdvancedDaemonSet, workload("agent", json!({}))).await;
    let mut controller = sandbox.start_with_webhooks("--controllers=cloneset").await;

    let refused = run(&sandbox, "take-over").await;
    let (said, namespace) = (String::from_utf8_lossy(&refused.stderr), &sandbox.name);
    assert!(!refused.status.success());
    assert!(
        said.contains(&format!("WorkloadSpread ({namespace}/zones); DaemonSet ({namespace}/agent)")),
        "{said}"
    );
    assert_eq!(sandbox.get(Kind::Lease, LEASE).await["spec"]["holderIdentity"], "");

    succeeds(&sandbox, "take-over --force").await;
    controller.stop().await;
    sandbox.annotate(THEIRS[0].0, THEIRS[0].1, json!({"windlass.dev/handover": null})).await;
    let restarted = sandbox.start_with_webhooks("--controllers=cloneset").await;
    restarted.logged("took over").await;

    sandbox.delete(Kind::Crd, "workloadspreads.apps.kruise.io").await;
    sandbox.until(Kind::Crd, "workloadspreads.apps.kruise.io", Value::is_null).await;
}

#[tokio::test]
async fn two_installs_take_over_unasked_from_a_stopped_upstream_and_tidy_up_when_it_is_removed() {
    let sandbox = WorkloadsSandbox::private().await;
    let _upstream = stopped_upstream(&sandbox, "").await;
    sandbox.create(Kind::CloneSet, cloneset("web", 1, json!({}))).await;
    sandbox.create(Kind::AdvancedStatefulSet, workload("db", json!({"replicas": 0}))).await;

    let mut installs = Vec::new();
    for controller in ["cloneset", "statefulset"] {
        let flags = format!(
            "--controllers={controller} --leader-elect-resource-name={controller} --webhook-secret={controller}"
        );
        installs
            .push(sandbox.launch(sandbox.proxy().await, sandbox.command_with_webhooks(free_port(), &flags)));
    }
    sandbox.serving("web", 1).await;
    sandbox.until(Kind::Crd, STATEFUL_SETS_CRD, |crd| items(&crd["spec"]["versions"]).len() == 3).await;

    for (kind, name) in THEIRS {
        sandbox.delete(kind, name).await;
    }
    sandbox.until(Kind::Crd, STATEFUL_SETS_CRD, |crd| items(&crd["spec"]["versions"]).len() == 2).await;
}

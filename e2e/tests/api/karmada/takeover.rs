//! Taking over from karmada-operator: its objects, its Lease and its command line.

use std::process::Command;

use serde_json::{Value, json};
use windlass_e2e::{
    Admin, Fault, Kind, Running, binary,
    karmada::{PROGRAM, objects::MANAGED},
    objects::condition,
    tidb::objects::{merged, name},
};

use super::fleet::*;
use crate::election::held_by;

async fn strip_our_records(admin: &Admin, kind: Kind, labels: &str) {
    for object in admin.list(kind, labels).await {
        let keys = object["metadata"]["annotations"].as_object().into_iter().flat_map(|all| all.keys());
        let ours = keys.filter(|key| key.starts_with("windlass.dev/")).map(|key| (key, Value::Null));
        admin.annotate(kind, name(&object), ours.collect()).await;
    }
}

fn holds(condition: &str) -> Value {
    let since = "2026-01-01T00:00:00Z";
    json!({"type": condition, "status": "True", "reason": "Completed", "message": "", "lastTransitionTime": since})
}

/// Objects in upstream's shape: what the controller renders under a PKI that is not its own, without its records, with
/// the flags in another order and with upstream's status.
async fn as_upstream_leaves_it(spec: Value) -> Fleet {
    let fleet = Fleet::new(spec).await;
    // So that the certificates get upstream's names.
    fleet.patch_status(Kind::Karmada, "fleet", json!({"conditions": [holds("Adopted")]})).await;
    let proxy = fleet.proxy().await;
    proxy.inject(on("POST", "/secrets", Fault::HoldReply));
    let founder = fleet.start_behind(proxy, "--leader-elect=false").await;
    founder.proxy.held(1).await;
    drop(founder);
    strip_our_records(&fleet, Kind::Secret, MANAGED).await;
    let mut installer = fleet.start("").await;
    fleet.settled().await;
    installer.stop().await;

    for kind in [Kind::Deployment, Kind::StatefulSet] {
        for mut workload in fleet.list(kind, MANAGED).await {
            let command = &mut workload["spec"]["template"]["spec"]["containers"][0]["command"];
            command.as_array_mut().unwrap()[1..].reverse();
            fleet.patch(kind, name(&workload), json!({"spec": workload["spec"]})).await;
        }
        strip_our_records(&fleet, kind, MANAGED).await;
        for workload in fleet.list(kind, MANAGED).await {
            fleet
                .until(kind, name(&workload), |it| {
                    it["status"]["observedGeneration"] == it["metadata"]["generation"]
                })
                .await;
        }
    }
    strip_our_records(&fleet, Kind::Service, MANAGED).await;
    strip_our_records(&fleet.inner_api().await, Kind::Crd, "").await;
    let status = json!({
        "conditions": [holds("Ready")],
        "observedGeneration": null,
        "karmadaVersion": null,
        "kubernetesVersion": null,
    });
    fleet.patch_status(Kind::Karmada, "fleet", status).await;
    assert_eq!(fleet.host.take_restarted().len(), fleet.host.take_started().len());
    fleet
}

#[tokio::test]
async fn a_takeover_changes_no_pod_template_and_no_key_and_ignored_fields_wait_for_an_opt_in() {
    let ignored = json!({"karmadaScheduler": {"featureGates": {"Failover": true}}, "karmadaSearch": {}});
    let fleet =
        as_upstream_leaves_it(merged(components(ignored), json!({"featureGates": {"Other": false}}))).await;
    let (secrets, objects, history) =
        (fleet.list(Kind::Secret, "").await, children(&fleet).await, fleet.history().await);
    let api = fleet.inner_api().await;
    let crd = api.get(Kind::Crd, BINDINGS).await["metadata"]["generation"].take();
    let check = fleet.windlass(&format!("takeover check -o json -n {}", fleet.name), "").await;
    assert_eq!((check.code, check.disruption().len()), (1, 0));
    assert!(check.json()["forecasts"][0]["warnings"].to_string().contains("karmadaScheduler.featureGates"));

    let controller = fleet.start("").await;

    fleet.until(Kind::Karmada, "fleet", |it| condition(it, "CRDsCurrent")["status"] == "True").await;
    fleet.silence(&controller).await;
    let resource = fleet.settled().await;
    assert_eq!(fleet.host.take_restarted(), NONE);
    assert_eq!((fleet.list(Kind::Secret, "").await, children(&fleet).await), (secrets.clone(), objects));
    assert_eq!(api.get(Kind::Crd, BINDINGS).await["metadata"]["generation"], crd);
    assert_eq!(condition(&resource, "Adopted")["status"], "True");
    assert!(
        condition(&resource, "SpecApplied")["message"]
            .as_str()
            .unwrap()
            .contains("karmadaScheduler.featureGates")
    );
    history.assert_always_ready(&fleet).await;

    fleet.annotate(Kind::Karmada, "fleet", json!({"windlass.dev/apply-all-fields": "true"})).await;
    fleet
        .until(Kind::Deployment, SCHEDULER, |it| {
            it["spec"].to_string().contains("--feature-gates=Failover=true,Other=false")
        })
        .await;
    fleet.until(Kind::Karmada, "fleet", |it| condition(it, "SpecApplied")["status"] == "True").await;
    fleet.silence(&controller).await;
    assert_eq!(fleet.host.take_restarted(), [SCHEDULER]);
    assert_eq!(fleet.list(Kind::Secret, "").await, secrets);
}

#[tokio::test]
async fn under_upstreams_command_line_we_idle_while_upstream_holds_its_lease() {
    const FLAGS: &str = "--controllers=* --concurrent-karmada-syncs=5 --resync-period=0 --kube-api-qps=50 --kube-api-burst=100 \
        --metrics-bind-address=127.0.0.1:0 --health-probe-bind-address=0 --v=4 --logging-format=text --leader-elect=true \
        --leader-elect-lease-duration=15s --leader-elect-renew-deadline=10s --leader-elect-retry-period=2s \
        --leader-elect-resource-lock=leases";
    for (lease, flag) in
        [("karmada-operator", None), ("renamed", Some("--leader-elect-resource-name=renamed"))]
    {
        let fleet = Fleet::new(json!({})).await;
        fleet.host.hold(ETCD);
        fleet
            .create(
                Kind::Lease,
                merged(held_by(Kind::Lease, "upstream-1"), json!({"metadata": {"name": lease}})),
            )
            .await;
        let mut command = Command::new(binary(PROGRAM));
        command.args(FLAGS.split_whitespace()).args(flag);
        command.args(["--leader-elect-resource-namespace", &fleet.name, "--namespace", &fleet.name]);

        let controller = fleet.launch(fleet.proxy().await, command).await;

        controller.logged("upstream-1").await;
        assert_eq!((controller.passes().await, controller.proxy.writes_and_events()), (0.0, vec![]));
        fleet.patch(Kind::Lease, lease, held_by(Kind::Lease, "")).await;
        fleet.waits("ComponentNotReady", ETCD).await;
        assert_ne!(fleet.get(Kind::Lease, lease).await["spec"]["holderIdentity"], "");
    }
}

#[tokio::test]
async fn version_is_a_subcommand_and_any_other_word_is_refused() {
    let run = async |word| {
        let mut process =
            Running::start(Command::new(binary(PROGRAM)).args([word, "--kubeconfig=/dev/null"]));
        (process.exited().await.code(), process.log())
    };

    assert_eq!(run("version").await, (Some(0), format!("windlass-karmada {}\n", env!("CARGO_PKG_VERSION"))));
    let (code, complaint) = run("stray").await;
    assert!(code == Some(2) && complaint.contains("stray"), "{complaint}");
}

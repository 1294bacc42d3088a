//! A config's way across the nodes.

use anyhow::ensure;
use k8s_openapi::api::core::v1::{Node, Pod};
use kube::ResourceExt;

use crate::harness::{NAMESPACE, Turn, annotation, cordoned, eventually, in_service, is_ready, pool_of};

const GREETING: &str = include_str!("../../../examples/greeting.yaml");

/// Every node drains, so each controller's leader is evicted in the middle of its own work.
#[tokio::test]
async fn a_file_and_a_unit_roll_through_drain_and_reboot_within_both_budgets() {
    let turn = Turn::take().await;
    turn.apply(include_str!("../../../examples/service.yaml"));
    turn.kubectl("rollout status deployment/hello --timeout=5m");
    let boots = turn.boots();
    let controllers = format!("get pods --namespace={NAMESPACE} --output=name");
    let first_pods = turn.kubectl(&controllers);
    let (nodes, pods) = (turn.record::<Node>().await, turn.record::<Pod>().await);
    let every_pod = "get pods --all-namespaces --output=jsonpath={.items[*].metadata.name}";
    let (pods_before, planned) =
        (turn.kubectl(every_pod), turn.windlass("plan -f - -o json", GREETING).await);

    turn.roll_out("worker", GREETING).await;

    let pods_after = turn.kubectl(every_pod);
    let mut evicted = Vec::from_iter(pods_before.split(' ').filter(|pod| !pods_after.contains(pod)));
    evicted.sort();
    assert_eq!(planned.sorted("evict"), evicted);
    assert_eq!(planned.sorted("reboot"), turn.cluster.nodes().map(|node| node.name));
    let mut workers_in_order = Vec::new();
    for moment in nodes.moments().await {
        let out = moment.iter().filter(|node| pool_of(node) == "worker" && cordoned(node));
        workers_in_order.extend(out.map(|node| node.name_any()));
    }
    workers_in_order.dedup();
    assert_eq!(planned.names("reboot")[1..], workers_in_order);
    for (node, (boot, pool)) in
        turn.cluster.nodes().iter().zip(boots.iter().zip(["master", "worker", "worker"]))
    {
        assert_ne!(&node.boot().unwrap(), boot, "{} did not reboot", node.name);
        assert!(nodes.ever(|object| object.name_any() == node.name && cordoned(object)).await);
        assert_eq!(node.read("/etc/greeting").unwrap(), format!("Hello from the {pool} pool\n"));
        assert_eq!(node.read("/run/greeting").unwrap(), format!("Hello from the {pool} pool\n"));
    }
    let workers_out = nodes.counts(|node| pool_of(node) == "worker" && !in_service(node)).await;
    assert_eq!(workers_out.into_iter().max(), Some(1));
    assert_eq!(pods.counts(serves_hello).await.into_iter().min(), Some(2));

    let last_pods = turn.kubectl(&controllers);
    let survivors: Vec<_> = first_pods.lines().filter(|pod| last_pods.contains(pod)).collect();
    assert!(survivors.len() == 3 && survivors.iter().all(|pod| pod.contains("agent")), "{survivors:?}");
}

fn serves_hello(pod: &Pod) -> bool {
    pod.name_any().starts_with("hello-") && is_ready(pod)
}

#[tokio::test]
async fn a_blocked_drain_names_the_pod_and_its_budget_and_waits() {
    let turn = Turn::take().await;
    let node = turn.solo().await;
    turn.apply(&include_str!("ledger.yaml").replace("NODE", &node.name));
    turn.kubectl("wait --for=condition=Ready pod/ledger --timeout=5m");
    let boot = node.boot().unwrap();
    let planned = turn.windlass("plan -f - -o json", SOLO_FILE).await;
    assert_eq!(planned.names("reboot"), [&*node.name]);
    assert!(planned.json()["forecasts"][0]["caveats"].to_string().contains("keep-the-books"));

    turn.retarget("solo", || turn.apply(SOLO_FILE)).await;

    let held = format!("Node {}: DisruptionBudget", node.name);
    let chain = [
        "MachineConfigPool solo: NodeUpdating",
        &held,
        "PodDisruptionBudget keep-the-books: NoDisruptionAllowed",
    ];
    assert!(turn.why("mcp/solo", &chain).await.contains("relax PodDisruptionBudget default/keep-the-books"));
    eventually("kubectl describe to name the blocker", async || {
        let description = turn.kubectl(&format!("describe node {}", node.name));
        let names_both = |line: &str| line.contains("default/ledger") && line.contains("keep-the-books");
        ensure!(description.lines().any(names_both), "{description}");
        Ok(())
    })
    .await;
    let object = turn.node(&node.name).await.unwrap();
    assert!(cordoned(&object));
    assert_ne!(annotation(&object, "lastAppliedDrain"), annotation(&object, "desiredDrain"));
    assert_eq!(
        turn.kubectl("get pod ledger --output=jsonpath={.status.phase}{.metadata.deletionTimestamp}"),
        "Running"
    );
    node.sh("test ! -e /etc/solo").unwrap();
    assert_eq!(node.boot().unwrap(), boot);

    turn.kubectl("delete poddisruptionbudget keep-the-books");
    turn.settled().await;

    assert_eq!(node.read("/etc/solo").unwrap(), "alone");
    assert_eq!(turn.kubectl("get pods --output=name"), "");
}

#[tokio::test]
async fn why_reads_from_a_real_kubelet_that_an_image_or_a_secret_is_missing() {
    let turn = Turn::take().await;
    turn.apply(include_str!("stuck.yaml"));

    let advice = turn.why("pod/no-image", &["Pod no-image: ErrImageNeverPull"]).await;
    assert!(advice.contains("localhost/absent:1"), "{advice}");
    turn.why("pod/no-variable", &["Pod no-variable: CreateContainerConfigError", "Secret absent: NotFound"])
        .await;
    turn.why("pod/no-volume", &["Pod no-volume: NotReady", "Secret absent: NotFound"]).await;

    turn.kubectl("delete pods no-image no-variable no-volume --force");
}

const SOLO_FILE: &str = "
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-solo
  labels: {machineconfiguration.openshift.io/role: solo}
spec:
  config:
    ignition: {version: 3.5.0}
    storage:
      files: [{path: /etc/solo, contents: {source: 'data:,alone'}}]
";

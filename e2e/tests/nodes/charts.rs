//! Installing, upgrading and uninstalling.

use k8s_openapi::api::core::v1::{Node, Pod};
use kube::ResourceExt;

use crate::harness::{NAMESPACE, Turn, annotation, cordoned};

const POOLS_CRD: &str = "customresourcedefinition/machineconfigpools.machineconfiguration.openshift.io";

#[tokio::test]
async fn installing_on_a_running_cluster_drains_and_reboots_nothing() {
    let mut turn = Turn::take_bare().await;
    turn.apply(include_str!("../../../examples/service.yaml"));
    turn.kubectl("rollout status deployment/hello --timeout=5m");
    let boots = turn.boots();
    let (nodes, pods) = (turn.record::<Node>().await, turn.record::<Pod>().await);

    turn.install();
    turn.settled().await;

    assert_eq!(turn.boots(), boots);
    assert!(
        !nodes.ever(|node| cordoned(node) || annotation(node, "desiredDrain").starts_with("drain")).await
    );
    assert!(
        !pods
            .ever(|pod| pod.namespace().unwrap() == "default" && pod.metadata.deletion_timestamp.is_some())
            .await
    );
    let members = "--output=jsonpath={range.items[*]}{.metadata.name}={.status.machineCount},{end}";
    assert_eq!(turn.kubectl(&format!("get machineconfigpools {members}")), "master=1,worker=2,");
}

#[tokio::test]
async fn upgrading_updates_a_crd_but_never_downgrades_it() {
    let mut turn = Turn::take().await;
    let configs_crd = POOLS_CRD.replace("machineconfigpools", "machineconfigs");
    // Both lose a field. One then claims to come from an older release, and the other from a newer.
    let spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
    for (crd, field, version) in [(POOLS_CRD, "pinnedImageSets", "0.0.1"), (&configs_crd, "fips", "999.0.0")]
    {
        turn.kubectl(&format!(
            r#"patch {crd} --type=json --patch=[{{"op":"remove","path":"{spec}/{field}"}}]"#
        ));
        turn.kubectl(&format!("annotate --overwrite {crd} windlass.dev/version={version}"));
    }

    turn.install();

    let has = |turn: &Turn, crd: &str, field: &str| {
        let path = format!("{}.{field}", spec.replace("/0/", "[0].").replace('/', "."));
        !turn.kubectl(&format!("get {crd} --output=jsonpath={{{path}}}")).is_empty()
    };
    let (older_was_updated, newer_was_replaced) =
        (has(&turn, POOLS_CRD, "pinnedImageSets"), has(&turn, &configs_crd, "fips"));
    turn.kubectl(&format!("annotate {configs_crd} windlass.dev/version-"));
    turn.install();
    assert!(older_was_updated);
    assert!(!newer_was_replaced);
    assert!(has(&turn, &configs_crd, "fips"), "without the newer stamp, the same upgrade replaces it");
}

#[tokio::test]
async fn uninstalling_leaves_the_crds_and_the_users_objects() {
    let mut turn = Turn::take().await;
    turn.solo().await;
    let users = "get customresourcedefinitions,machineconfigpools,machineconfigs \
        --output=custom-columns=NAME:.metadata.name,UID:.metadata.uid";
    let before = turn.kubectl(users);
    assert!(before.contains("solo") && before.contains("00-worker"));
    let boots = turn.boots();

    turn.uninstall();

    assert_eq!(turn.kubectl(users), before);
    assert_eq!(turn.boots(), boots);
    assert_eq!(
        turn.kubectl(&format!("get pods,jobs,poddisruptionbudgets --namespace={NAMESPACE} --output=name")),
        ""
    );
    let rights = turn
        .kubectl("get clusterroles,clusterrolebindings,roles,rolebindings --all-namespaces --output=name");
    assert_eq!(rights.lines().find(|name| name.contains("windlass")), None);
}

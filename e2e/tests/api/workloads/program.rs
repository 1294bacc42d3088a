//! The command line: choosing controllers, and standing where upstream's manager stood.

use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use parking_lot::Mutex;
use serde_json::json;
use windlass_e2e::{
    Fault, Kind,
    workloads::{WorkloadsSandbox, objects::*},
};

use super::NONE;

const UPSTREAM_LEASE: &str = "kruise-manager";

#[tokio::test]
async fn the_cloneset_controller_alone_makes_pods_ready_and_asks_for_no_other_kind() {
    let sandbox = WorkloadsSandbox::new().await;
    let (proxy, paths) = (sandbox.proxy().await, Arc::<Mutex<Vec<String>>>::default());
    let asked = paths.clone();
    proxy.inject(move |seen| {
        asked.lock().push(seen.path.clone());
        Fault::None
    });
    let _controller = sandbox.start_behind(proxy, "--controllers=cloneset");

    sandbox.create(Kind::CloneSet, cloneset("web", 2, json!({}))).await;
    sandbox.rolled_out(Kind::CloneSet, "web").await;

    let is_of_another = |path: &&String| path.contains(".kruise.io/") && !path.contains("/clonesets");
    assert_eq!(Vec::from_iter(paths.lock().iter().filter(is_of_another)), NONE);
}

#[tokio::test]
async fn with_upstreams_flags_it_waits_for_upstreams_lease_and_then_holds_it() {
    const FLAGS: &str = "--enable-leader-election --leader-election-id=kruise-manager --logtostderr=true \
        --rest-config-qps=300 --rest-config-burst=500 --cloneset-workers=5 --sync-period=0 --enable-pprof=false \
        --feature-gates=CloneSetShortHash=true,ImagePullJobGate=true --leader-elect-retry-period=100ms";
    let sandbox = WorkloadsSandbox::new().await;
    let held = json!({"holderIdentity": "upstream", "leaseDurationSeconds": 3600, "renewTime": MicroTime(Timestamp::now())});
    sandbox.create(Kind::Lease, json!({"metadata": {"name": UPSTREAM_LEASE}, "spec": held})).await;
    sandbox.create(Kind::CloneSet, cloneset("web", 1, json!({}))).await;

    let controller = sandbox.start(FLAGS).await;
    controller.logged(UPSTREAM_LEASE).await;
    controller.ready().await;
    assert_eq!(controller.proxy.writes(), NONE);

    sandbox.edit(Kind::Lease, UPSTREAM_LEASE, json!({"holderIdentity": ""})).await;
    let pods = sandbox.rolled_out(Kind::CloneSet, "web").await;

    assert_ne!(sandbox.get(Kind::Lease, UPSTREAM_LEASE).await["spec"]["holderIdentity"], "");
    let labels = &pods[0]["metadata"]["labels"];
    assert_eq!(labels["controller-revision-hash"], labels["pod-template-hash"]);
}

//! What a running control plane must do, and what happens to it.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::{Value, json};
use windlass_cluster::process::Run;

use super::fleet::{Fleet, app};

/// Goes through the API server, etcd, the webhook and each extension server, with the admin kubeconfig.
pub async fn serves_karmadas_kinds(fleet: &Fleet<'_>, name: &str) {
    let admin = fleet.admin().await;
    let objects = include_str!("propagation.yaml").replace("NAME", name);
    // A Service takes a moment to lead to a pod that has just turned ready.
    fleet.until("to take a policy", async || admin.command("apply --filename=-").feed(&objects)).await;

    let read = |what: &str| {
        let object = admin.kubectl(&format!("get {what} {name} --output=json")).unwrap();
        serde_json::from_str::<Value>(&object).unwrap()
    };
    let policy = read("propagationpolicy");
    assert_eq!(policy["spec"]["resourceSelectors"][0]["name"], name);
    assert!(
        policy["metadata"]["labels"]["propagationpolicy.karmada.io/permanent-id"].is_string(),
        "{policy}"
    );
    let converted = read("resourcebindings.v1alpha1.work.karmada.io");
    assert_eq!(converted["apiVersion"], "work.karmada.io/v1alpha1");
    assert_eq!(converted["spec"]["resource"]["name"], name);

    let mut paths = vec!["cluster.karmada.io/v1alpha1/clusters", "metrics.k8s.io/v1beta1"];
    if !fleet.condition("SearchReady").await.is_null() {
        paths.push("search.karmada.io/v1alpha1/resourceregistries");
    }
    let ask = |path| admin.kubectl(&format!("get --raw=/apis/{path}")).map(drop);
    fleet.until("to serve the aggregated APIs", async || paths.iter().try_for_each(ask)).await;
}

/// They have no readiness probe, so their pods do not show it.
pub async fn the_managers_reach_the_api(fleet: &Fleet<'_>) {
    let admin = fleet.admin().await;
    let leases = "get leases karmada-controller-manager karmada-scheduler --namespace=karmada-system";
    fleet.until("to have its managers' Leases", async || admin.kubectl(leases)).await;
}

/// A member is ready only as part of a quorum, which it can join only if its peers accept its certificate.
pub async fn etcd_has_three_members_that_talk_tls(fleet: &Fleet<'_>) {
    let pods = fleet.list::<Pod>().await;
    assert_eq!(pods.iter().filter(|pod| app(*pod) == "etcd").count(), 3);
    fleet.etcd_presents_its_certificate(2380).await;
}

pub async fn a_flag_restarts_only_its_component(fleet: &Fleet<'_>) {
    let flag = json!({"spec": {"components": {"karmadaScheduler": {"extraArgs": {"v": "5"}}}}});

    let restarted = fleet.change_as_planned(flag, fleet.settled("to take a flag")).await;

    assert!(matches!(&restarted[..], [pod] if pod.starts_with(&fleet.child("scheduler"))), "{restarted:?}");
}

pub async fn a_deleted_deployment_returns(fleet: &Fleet<'_>) {
    let (deployments, name) = (fleet.all::<Deployment>(), fleet.child("webhook"));
    let before = deployments.get(&name).await.unwrap();

    fleet.site.kubectl(&format!("delete deployment {name} --cascade=foreground --wait=false"));

    let returned = fleet.until("to get its webhook back", async || {
        let now = deployments.get_opt(&name).await?.context("it is gone")?;
        ensure!(now.uid() != before.uid(), "it is still the old one");
        fleet.check_settled().await?;
        Ok(now)
    });
    assert_eq!(returned.await.spec, before.spec);
    serves_karmadas_kinds(fleet, "after-repair").await;
}

pub async fn deletion_removes_only_that_instance(doomed: &Fleet<'_>, other: &Fleet<'_>) {
    let site = doomed.site;
    let everything = || -> BTreeSet<String> {
        let columns = "NAME:.metadata.name,KIND:.kind,UID:.metadata.uid";
        let kinds = "karmadas,deployments,statefulsets,pods,services,secrets";
        let table = site.kubectl(&format!("get {kinds} --no-headers --output=custom-columns={columns}"));
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    };
    let (own, others): (BTreeSet<_>, BTreeSet<_>) =
        everything().into_iter().partition(|row| row.starts_with(doomed.name));
    assert!(!own.is_empty());

    site.kubectl(&format!("delete karmada {} --timeout=5m", doomed.name));

    doomed
        .until("to lose its pods", async || {
            let pods: Vec<_> = doomed.list::<Pod>().await.iter().map(Pod::name_any).collect();
            ensure!(pods.is_empty(), "{pods:?} are left");
            Ok(())
        })
        .await;
    assert_eq!(everything(), others);
    serves_karmadas_kinds(other, "after-deletion").await;
}

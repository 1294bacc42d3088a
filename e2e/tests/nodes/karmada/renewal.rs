//! Renewing certificates: because their time has come, and because the lifetime was shortened.

use std::collections::BTreeMap;

use anyhow::{bail, ensure};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::json;
use windlass_api::karmada::Karmada;

use super::door::Admin;
use super::fleet::{Fleet, LIFETIME, app, is_rolled_out};
use super::visitor::Visitor;
use crate::harness::History;

/// A control plane before a renewal.
struct Before<'a> {
    fleet: &'a Fleet<'a>,
    pki: BTreeMap<String, String>,
    pods: Vec<Pod>,
    resources: History<Karmada>,
}

impl<'a> Before<'a> {
    async fn note(fleet: &'a Fleet<'a>) -> Self {
        Self {
            fleet,
            pki: fleet.files("cert").await,
            pods: fleet.list().await,
            resources: fleet.site.turn.record().await,
        }
    }

    /// Waits for the restarts, and checks that only the leaves changed and that etcd took its own while running.
    async fn renewed(&self) {
        let fleet = self.fleet;
        fleet
            .until("to restart all but etcd", async || {
                let old = |pod: &Pod| self.pods.iter().any(|old| old.uid() == pod.uid());
                let pods = fleet.list::<Pod>().await;
                if let Some(pod) = pods.iter().find(|pod| app(*pod) != "etcd" && old(pod)) {
                    bail!("{} still runs", pod.name_any());
                }
                fleet.check_settled().await
            })
            .await;

        let pki = fleet.files("cert").await;
        assert!(pki.keys().eq(self.pki.keys()));
        let changed: Vec<_> = pki.keys().filter(|file| pki[*file] != self.pki[*file]).cloned().collect();
        let leaves = ["apiserver", "etcd-client", "etcd-server", "front-proxy-client", "karmada"];
        assert_eq!(changed, leaves.map(|leaf| format!("{leaf}.crt")));

        fleet.etcd_presents_its_certificate(2379).await;
        assert_eq!(etcd_containers(&fleet.list().await), etcd_containers(&self.pods));
        for resource in
            self.resources.moments().await.concat().iter().filter(|it| it.name_any() == fleet.name)
        {
            let ready = &resource.status.as_ref().unwrap().conditions[0];
            assert_eq!((&*ready.type_, &*ready.status), ("Ready", "True"), "{ready:?}");
        }
    }
}

fn etcd_containers(pods: &[Pod]) -> Vec<String> {
    let etcd = pods.iter().filter(|pod| app(*pod) == "etcd");
    let containers = etcd.flat_map(|pod| pod.status.clone().unwrap().container_statuses.unwrap());
    containers.map(|container| container.container_id.unwrap()).collect()
}

/// A control plane whose certificates expire while the test runs, and a client that depends on it meanwhile.
pub struct ShortLife<'a> {
    before: Before<'a>,
    first_admin: Admin,
    visitor: Visitor,
}

impl<'a> ShortLife<'a> {
    pub async fn begin(fleet: &'a Fleet<'a>) -> Self {
        let (before, first_admin) = (Before::note(fleet).await, fleet.admin().await);
        let visitor = Visitor::start(fleet, &first_admin).await;
        Self { before, first_admin, visitor }
    }

    pub async fn outlive_the_first_certificates(self) {
        let fleet = self.before.fleet;
        self.before.renewed().await;

        // The administrator's is issued last, so the others have expired too.
        let first_admin = kube::Client::try_from(self.first_admin.kubeconfig).unwrap();
        fleet
            .until("to refuse the first admin kubeconfig", async || {
                let answer = first_admin.list_core_api_versions().await;
                ensure!(matches!(&answer, Err(kube::Error::Api(status)) if status.code == 401), "{answer:?}");
                Ok(())
            })
            .await;

        let (visits, failures) = self.visitor.stop(fleet).await;
        assert!(failures.is_empty(), "of {visits} visits, these failed: {failures:#?}");
        eprintln!("all {visits} visits succeeded");
        assert_eq!(fleet.condition("CertificatesValid").await["status"], "True");
    }
}

/// With hours to live, no component is let ahead of a slow predecessor.
pub async fn a_shorter_lifetime_restarts_the_components_in_order(fleet: &Fleet<'_>) {
    let (before, history) = (Before::note(fleet).await, fleet.site.turn.record::<Deployment>().await);

    let shorter = json!({"metadata": {"annotations": {LIFETIME: "12h"}}});
    let restarted = fleet.change_as_planned(shorter, before.renewed()).await;

    let replicas = fleet.list::<Deployment>().await.into_iter().filter_map(|it| it.spec?.replicas);
    assert_eq!(restarted.len(), replicas.sum::<i32>() as usize, "{restarted:?}");
    assert_restarted_in_order(fleet, &history).await;
}

async fn assert_restarted_in_order(fleet: &Fleet<'_>, history: &History<Deployment>) {
    let template = |deployment: &Deployment| deployment.spec.clone().unwrap().template;
    let last: BTreeMap<_, _> =
        fleet.list::<Deployment>().await.iter().map(|it| (it.name_any(), template(it))).collect();
    let is_renewed = |deployment: &Deployment| last[&deployment.name_any()] == template(deployment);

    let mut begun = Vec::new();
    for moment in history.moments().await {
        let own = || moment.iter().map(|it| &**it).filter(|it| last.contains_key(&it.name_any()));
        for deployment in own().filter(|it| is_renewed(it)) {
            if begun.contains(&deployment.name_any()) {
                continue;
            }
            begun.push(deployment.name_any());
            let mut earlier = own().filter(|it| stage(it) < stage(deployment));
            let unfinished = earlier.find(|it| !(is_renewed(it) && is_rolled_out(it))).map(app);
            assert_eq!(unfinished, None, "{} did not wait", app(deployment));
        }
    }
    assert_eq!(begun.len(), last.len());
}

fn stage(deployment: &Deployment) -> u8 {
    match app(deployment) {
        "karmada-apiserver" => 0,
        "kube-controller-manager" | "karmada-aggregated-apiserver" | "karmada-webhook" => 1,
        _ => 2,
    }
}

//! What `windlass plan` says of a control plane, against what then happens. No pod runs here, so it names workloads.

use serde_json::json;
use windlass_e2e::Kind;

use super::fleet::*;

#[tokio::test]
async fn the_workloads_that_were_planned_to_restart_do_for_a_flag_a_new_name_and_a_new_address() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    fleet.host.add_node("a", "127.0.0.2", json!({})).await;

    for (edit, count) in [
        (json!({"karmadaScheduler": {"extraArgs": {"v": "5"}}, "karmadaWebhook": {"replicas": 2}}), 1),
        (json!({"karmadaAPIServer": {"certSANs": ["karmada.example.test"]}}), 7),
        (json!({"karmadaAPIServer": {"serviceType": "NodePort"}}), 7),
    ] {
        let planned = fleet.plan_and_edit(Kind::Karmada, "fleet", components(edit), "").await;
        fleet.settled().await;
        fleet.silence(&controller).await;

        let mut restarted = fleet.host.take_restarted();
        restarted.sort();
        assert_eq!((restarted.len(), &restarted), (count, &planned.sorted("restart")));
    }
}

#[tokio::test]
async fn a_secret_that_spoils_a_certificate_is_planned_to_restart_what_mounts_it() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    let foreign = fleet.files(PKI).await["etcd-server.crt"].clone();

    let planned =
        fleet.plan_and_patch(Kind::Secret, PKI, json!({"stringData": {"apiserver.crt": foreign}}), "").await;
    fleet.until(Kind::Deployment, SCHEDULER, |it| it["metadata"]["generation"] != 1).await;
    fleet.settled().await;
    fleet.silence(&controller).await;

    let mut restarted = fleet.host.take_restarted();
    restarted.sort();
    assert_eq!((restarted.len(), &restarted), (7, &planned.sorted("restart")));
}

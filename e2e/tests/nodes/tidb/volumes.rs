//! A stand-in for a provisioner of local volumes. Each is a folder on the node that its first pod was given.

use std::pin::pin;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use kube::api::{Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, ResourceExt};
use serde_json::json;
use windlass_tidb_stand_in::Referee;

use crate::harness::{TIDB_NAMESPACE, Turn};

const CLASS: &str = "
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: folders}
provisioner: windlass.dev/folders
volumeBindingMode: WaitForFirstConsumer
";

/// Serves the class `folders` until the test ends, and tells `referee` of each claim that is deleted.
pub fn provide(turn: &Turn, referee: Option<Referee>) {
    turn.apply(CLASS);
    let client = turn.client.clone();
    tokio::spawn(async move {
        let claims = Api::<PersistentVolumeClaim>::namespaced(client.clone(), TIDB_NAMESPACE);
        let mut claims = pin!(watcher(claims, Default::default()).default_backoff().touched_objects());
        while let Some(claim) = claims.next().await {
            // The watcher mends its own errors.
            let Ok(claim) = claim else { continue };
            if claim.metadata.deletion_timestamp.is_none() {
                provision(client.clone(), claim).await;
            } else if let Some(referee) = &referee {
                report_deletion(referee, &claim.name_any());
            }
        }
    });
}

async fn provision(client: Client, claim: PersistentVolumeClaim) {
    let Some(node) = claim.annotations().get("volume.kubernetes.io/selected-node") else { return };
    let Some(spec) = claim.spec.as_ref().filter(|spec| spec.volume_name.is_none()) else { return };
    let name = format!("pvc-{}", claim.uid().unwrap());
    let on_node = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [node]});
    let volume = Patch::Apply(json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": name, "annotations": {"pv.kubernetes.io/provisioned-by": "windlass.dev/folders"}},
        "spec": {
            "storageClassName": spec.storage_class_name,
            "accessModes": spec.access_modes,
            "capacity": spec.resources.as_ref().unwrap().requests,
            "claimRef": {"namespace": TIDB_NAMESPACE, "name": claim.name_any(), "uid": claim.uid()},
            "hostPath": {"path": format!("/var/lib/volumes/{name}"), "type": "DirectoryOrCreate"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
        },
    }));
    let volumes = Api::<PersistentVolume>::all(client);
    volumes.patch(&name, &PatchParams::apply("folders").force(), &volume).await.unwrap();
}

/// A claim is named `<template>-<pod>`. Its successor gets a volume only after this, so the disk is the old one.
fn report_deletion(referee: &Referee, claim: &str) {
    referee.with(|cluster, now| {
        for server in cluster.view(now).servers {
            if server.host.split('.').next().is_some_and(|pod| claim.ends_with(pod)) {
                cluster.delete_disk(&server.disk, now);
            }
        }
    });
}

//! A stand-in for a volume provisioner. Its volumes follow their pods to any node, and grow while in use.

use std::collections::HashMap;

use k8s_openapi::{api::core::v1::PersistentVolumeClaim, apimachinery::pkg::api::resource::Quantity};
use kube::{ResourceExt, api::Patch};
use serde_json::json;

use super::{
    Address,
    site::{Ground, Scene, went_through},
};
use crate::{Kind, objects::SANDBOX_LABEL};

#[derive(Default)]
pub(super) struct Provisioner {
    /// By the UID of the claim, which is also the name of the disk in the servers' model.
    volumes: HashMap<String, Volume>,
}

struct Volume {
    cluster: Option<Address>,
    /// As last reported on the claim.
    size: Option<Quantity>,
}

fn volume_name(claim_uid: &str) -> String {
    format!("pvc-{claim_uid}")
}

impl Provisioner {
    pub async fn pass(&mut self, ground: &Ground, scene: &Scene) {
        let is_gone = |uid: &String, _: &mut Volume| {
            scene.claims.iter().all(|claim| claim.metadata.uid.as_ref() != Some(uid))
        };
        for (uid, volume) in self.volumes.extract_if(is_gone).collect::<Vec<_>>() {
            release(ground, &uid, &volume).await;
        }
        for claim in scene.claims.iter().filter(|claim| claim.metadata.deletion_timestamp.is_none()) {
            let uid = claim.uid().unwrap_or_default();
            if !self.volumes.contains_key(&uid) {
                self.volumes.insert(uid.clone(), provide(ground, claim, &uid).await);
            }
            let volume = self.volumes.get_mut(&uid).expect("it was just provided");
            if volume.size.as_ref() != requested(claim) && report(ground, claim, &uid).await {
                volume.size = requested(claim).cloned();
            }
        }
    }
}

fn requested(claim: &PersistentVolumeClaim) -> Option<&Quantity> {
    claim.spec.as_ref()?.resources.as_ref()?.requests.as_ref()?.get("storage")
}

async fn provide(ground: &Ground, claim: &PersistentVolumeClaim, uid: &str) -> Volume {
    let (admin, name) = (&ground.admin, volume_name(uid));
    let spec = json!({
        "capacity": {"storage": requested(claim)},
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": claim.spec.as_ref().map(|spec| &spec.storage_class_name),
        "persistentVolumeReclaimPolicy": "Delete",
        "claimRef": {"kind": "PersistentVolumeClaim", "namespace": admin.namespace, "name": claim.name_any(), "uid": uid},
        "csi": {"driver": "stand-in.windlass.dev", "volumeHandle": uid},
    });
    let metadata = json!({"name": name, "labels": {SANDBOX_LABEL: ground.sandbox}});
    admin.create(Kind::Volume, json!({"metadata": metadata, "spec": spec})).await;
    let binding = Patch::Merge(json!({"metadata": {"uid": uid}, "spec": {"volumeName": name}}));
    went_through(admin.api(Kind::Claim).patch(&claim.name_any(), &Default::default(), &binding).await);
    let cluster =
        claim.labels().get("app.kubernetes.io/instance").map(|name| Address::new(&admin.namespace, name));
    Volume { cluster, size: None }
}

async fn report(ground: &Ground, claim: &PersistentVolumeClaim, uid: &str) -> bool {
    let status = json!({"phase": "Bound", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": requested(claim)}});
    let patch = Patch::Merge(json!({"metadata": {"uid": uid}, "status": status}));
    went_through(
        ground.admin.api(Kind::Claim).patch_status(&claim.name_any(), &Default::default(), &patch).await,
    )
}

/// The server loses its data even if the volume is retained, since no new claim would be bound to it.
async fn release(ground: &Ground, uid: &str, volume: &Volume) {
    if let Some(cluster) = &volume.cluster {
        ground.servers.with(cluster, |model, now| model.delete_disk(uid, now));
    }
    let name = volume_name(uid);
    let released = ground.admin.patch_status(Kind::Volume, &name, json!({"phase": "Released"})).await;
    if released["spec"]["persistentVolumeReclaimPolicy"] == "Delete" {
        ground.admin.delete(Kind::Volume, &name).await;
    }
}

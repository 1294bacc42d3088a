//! A control plane for one test at a time, since webhook configurations and conversion are cluster-wide.
//!
//! One takes seconds of CPU to start, so tests that overlap in time take turns on the same.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use kube::ResourceExt;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::{Mutex as Turns, OwnedMutexGuard};
use windlass_cluster::ControlPlane;

use super::{PROGRAM, objects::name};
use crate::{Admin, Kind, install_crds, tidb::went_through};

const KINDS: [Kind; 7] = [
    Kind::AdvancedCronJob,
    Kind::AdvancedDaemonSet,
    Kind::AdvancedStatefulSet,
    Kind::BroadcastJob,
    Kind::CloneSet,
    Kind::SidecarSet,
    Kind::UnavailableBudget,
];

/// The plane stops when no test has a turn or waits for one.
pub(super) struct Turn {
    pub kubeconfig: PathBuf,
    _plane: OwnedMutexGuard<Option<ControlPlane>>,
}

impl Turn {
    /// The plane has our CRDs, but no object of their kinds and no webhook.
    pub async fn take() -> anyhow::Result<Self> {
        static PLANE: Mutex<Weak<Turns<Option<ControlPlane>>>> = Mutex::new(Weak::new());
        let turns = {
            let mut shared = PLANE.lock();
            let turns = shared.upgrade().unwrap_or_default();
            *shared = Arc::downgrade(&turns);
            turns
        };
        let mut slot = turns.lock_owned().await;
        let plane = match slot.take() {
            Some(used) => wipe(&Admin::connect(used.kubeconfig(), "default").await?).await.map(|()| used)?,
            None => {
                let new = ControlPlane::for_workloads()?;
                install_crds(PROGRAM, new.kubeconfig()).map(|()| new)?
            }
        };
        Ok(Self { kubeconfig: slot.insert(plane).kubeconfig().into(), _plane: slot })
    }
}

async fn wipe(admin: &Admin) -> anyhow::Result<()> {
    for kind in [Kind::MutatingWebhooks, Kind::ValidatingWebhooks] {
        admin.api(kind).delete_collection(&Default::default(), &Default::default()).await?;
    }
    let no_conversion = json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}});
    for crd in admin.list(Kind::Crd, "").await {
        admin.patch(Kind::Crd, name(&crd), no_conversion.clone()).await;
    }
    for kind in KINDS {
        for object in admin.everywhere(kind).list(&Default::default()).await? {
            let api = admin.in_namespace(&object.namespace().unwrap_or_default()).api(kind);
            went_through(api.delete(&object.name_any(), &Default::default()).await);
        }
    }
    Ok(())
}

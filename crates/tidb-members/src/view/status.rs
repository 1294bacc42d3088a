//! The status of either kind of cluster, in the one shape that the planner edits.

use std::ops::{Deref, DerefMut};

use serde_json::{Value, json};
use windlass_api::tidb::{DmClusterStatus, DmMasterStatus, DmWorkerStatus, PdStatus, TidbClusterStatus};

/// DM's masters are in the place of PD.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    cluster: TidbClusterStatus,
    pub workers: Box<DmWorkerStatus>,
}

impl Deref for Status {
    type Target = TidbClusterStatus;

    fn deref(&self) -> &TidbClusterStatus {
        &self.cluster
    }
}

impl DerefMut for Status {
    fn deref_mut(&mut self) -> &mut TidbClusterStatus {
        &mut self.cluster
    }
}

impl From<TidbClusterStatus> for Status {
    fn from(cluster: TidbClusterStatus) -> Self {
        Self { cluster, workers: Box::default() }
    }
}

impl From<DmClusterStatus> for Status {
    fn from(DmClusterStatus { conditions, master, worker }: DmClusterStatus) -> Self {
        let DmMasterStatus { common, synced, image, leader, members, failure_members, unjoined_members } =
            master;
        let pd = PdStatus {
            common,
            synced,
            image,
            leader,
            members,
            failure_members,
            unjoined_members,
            ..Default::default()
        };
        Self { cluster: TidbClusterStatus { conditions, pd, ..Default::default() }, workers: worker.into() }
    }
}

impl Status {
    /// As the object holds it.
    pub(crate) fn stored_form(&self, is_dm: bool) -> Value {
        if !is_dm {
            return json!(self.cluster);
        }
        let PdStatus { common, synced, image, leader, members, failure_members, unjoined_members, .. } =
            self.pd.clone();
        let master =
            DmMasterStatus { common, synced, image, leader, members, failure_members, unjoined_members };
        json!(DmClusterStatus {
            conditions: self.conditions.clone(),
            master,
            worker: (*self.workers).clone()
        })
    }
}

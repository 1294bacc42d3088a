//! What a plan may ask of a cluster's servers. Each call may be repeated without harm.

use std::fmt;

use windlass_runtime::{Key, Labels};
use windlass_tidb_children::Component;
use windlass_tidb_client::{
    Dm, Microservice, Pd, Pump, Result, TiCdc, TiDb, TiKv, TiProxy, Url, set_root_password,
};

use crate::access::Access;

const SQL_PORT: u16 = 4000;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub cluster: Key,
    /// On whose behalf it is made.
    pub component: Component,
    /// The server that is asked.
    pub url: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    TransferLeader(String),
    DeleteMember(u64),
    DeleteStore(u64),
    RestoreStore(u64),
    LabelStore(u64, Labels),
    EvictLeaders(u64),
    StopEvicting(u64),
    EnablePlacementRules,
    ForgetTidb(String),
    TransferPrimary(String),
    /// A failure is logged, and stops nothing.
    FlushLogBackup,
    LabelServer(Labels),
    PauseDdl,
    ResumeDdl,
    /// The password is read from its Secret when the call is made, so that no plan holds it.
    SetRootPassword,
    Resign,
    DrainCapture(String),
    ClosePump(String),
    /// A DM-master that has resigned stays out of elections until it is asked this.
    StandForElection,
    ForgetWorker(String),
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "ask {} to ", self.url)?;
        match &self.action {
            Action::TransferLeader(name) | Action::TransferPrimary(name) => write!(f, "let {name} lead"),
            Action::DeleteMember(id) => write!(f, "remove member {id}"),
            Action::DeleteStore(id) => write!(f, "remove store {id}"),
            Action::RestoreStore(id) => write!(f, "keep store {id}"),
            Action::LabelStore(id, labels) => write!(f, "label store {id} {labels:?}"),
            Action::EvictLeaders(id) => write!(f, "keep leaders off store {id}"),
            Action::StopEvicting(id) => write!(f, "let leaders return to store {id}"),
            Action::EnablePlacementRules => f.write_str("switch on placement rules"),
            Action::ForgetTidb(address) | Action::ForgetWorker(address) => write!(f, "forget {address}"),
            Action::FlushLogBackup => f.write_str("flush its log backup"),
            Action::LabelServer(labels) => write!(f, "take the labels {labels:?}"),
            Action::PauseDdl => f.write_str("pause schema changes"),
            Action::ResumeDdl => f.write_str("resume schema changes"),
            Action::SetRootPassword => f.write_str("set root's password"),
            Action::Resign => f.write_str("resign"),
            Action::StandForElection => f.write_str("stand for election"),
            Action::DrainCapture(id) => write!(f, "move the tables of capture {id}"),
            Action::ClosePump(id) => write!(f, "close {id}"),
        }
    }
}

impl Call {
    pub(crate) async fn make(&self, access: &Access, root_password: &[u8]) -> Result<()> {
        let (http, url) = (&access.cluster, &*self.url);
        let pd = || Pd::new(http, url);
        let (dm, is_master) = (|| Dm::new(http, url), self.component == Component::DmMaster);
        match &self.action {
            Action::DeleteMember(id) if is_master => dm().delete_master(*id).await,
            Action::Resign if is_master => dm().stand_down().await,
            Action::StandForElection => dm().stand_for_election().await,
            Action::ForgetWorker(name) => dm().delete_worker(name).await,
            Action::TransferLeader(name) => pd().transfer_leader(name).await,
            Action::DeleteMember(id) => pd().delete_member(*id).await,
            Action::DeleteStore(id) => pd().delete_store(*id).await,
            Action::RestoreStore(id) => pd().restore_store(*id).await,
            Action::LabelStore(id, labels) => pd().label_store(*id, labels).await,
            Action::EvictLeaders(id) => pd().evict_leaders(*id).await,
            Action::StopEvicting(id) => pd().stop_evicting(*id).await,
            Action::EnablePlacementRules => pd().enable_placement_rules().await,
            Action::ForgetTidb(address) => pd().forget_tidb(address).await,
            Action::TransferPrimary(name) => {
                Microservice::new(http, url).transfer_primary(self.component.name(), name).await
            }
            Action::FlushLogBackup => {
                let outcome = TiKv::new(http, url).flush_log_backup().await;
                outcome.unwrap_or_else(|error| tracing::warn!("the log backup was not flushed: {error}"));
                Ok(())
            }
            Action::LabelServer(labels) if self.component == Component::TiProxy => {
                let (http, url) = access.proxy_api(url);
                TiProxy::new(http, &url).set_labels(labels).await
            }
            Action::LabelServer(labels) => TiDb::new(http, url).set_labels(labels).await,
            Action::PauseDdl => TiDb::new(http, url).start_upgrade().await,
            Action::ResumeDdl => TiDb::new(http, url).finish_upgrade().await,
            Action::SetRootPassword => {
                let url = Url::parse(url).ok();
                set_root_password(
                    http,
                    url.as_ref().and_then(Url::host_str).unwrap_or_default(),
                    SQL_PORT,
                    root_password,
                )
                .await
            }
            Action::Resign => TiCdc::new(http, url).resign().await,
            Action::DrainCapture(id) => TiCdc::new(http, url).drain(id).await.map(drop),
            Action::ClosePump(id) => Pump::new(http, url).close(id).await,
        }
    }
}

//! Clients for the servers of a TiDB cluster.
//!
//! A [`Connector`] says how servers are reached, an [`Http`] adds the TLS identity, and a handle such as [`Pd`] speaks to one
//! server. A handle keeps its connection while it lives and no longer, so make one for each round of questions: a thousand
//! clusters at rest then hold no sockets. Every call has a time limit and a limit on the reply's size, and every call that changes
//! something may be repeated.
//!
//! ```no_run
//! # async fn leader() -> windlass_tidb_client::Result<()> {
//! use windlass_tidb_client::{Connector, Pd};
//!
//! let pd = Pd::new(&Connector::new(None).plain(), "http://orders-pd.shop:2379");
//! println!("{:?} leads", pd.members().await?.leader);
//! # Ok(()) }
//! ```

mod advisor;
mod connect;
mod dm;
mod error;
mod grpc;
mod microservice;
mod pd;
mod pump;
mod server;
mod sql;
mod stores;
mod ticdc;
mod tidb;
mod tiproxy;
mod tls;

#[cfg(test)]
mod tests;

pub use advisor::recommended_replicas;
pub use connect::{Connector, Http, parse_proxy};
pub use dm::{Dm, DmMembers, DmWorker};
pub use error::{Cause, Error, Result};
pub use microservice::Microservice;
pub use pd::{
    AutoPlan, AutoResource, AutoRule, AutoStrategy, CpuRule, LogPause, LogTask, Member, MemberHealth,
    Members, Pd, PumpNode, Replication, Store, StoreState,
};
pub use pump::Pump;
pub use sql::{password_hash, set_root_password};
pub use stores::{TiFlash, TiKv};
pub use ticdc::{CaptureStatus, TiCdc};
pub use tidb::TiDb;
pub use tiproxy::{ProxyHealth, TiProxy};
pub use tls::{Identity, InvalidIdentity};
pub use url::Url;

/// The labels of a store or a server.
pub type Labels = std::collections::BTreeMap<String, String>;

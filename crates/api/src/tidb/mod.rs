//! `pingcap.com/v1alpha1`: TiDB clusters, their backups and their companions.
//!
//! In a spec, a setting that was left out is `None` or empty: the types fill in no defaults.
//!
//! ```
//! use windlass_api::tidb::{PdSpec, TidbCluster, TidbClusterSpec};
//!
//! let pd = PdSpec { replicas: 3, ..Default::default() };
//! let cluster = TidbCluster::new("orders", TidbClusterSpec { pd: Some(pd.into()), ..Default::default() });
//!
//! assert_eq!(serde_json::to_string(&cluster.spec).unwrap(), r#"{"pd":{"replicas":3}}"#);
//! ```

mod autoscaler;
mod backup;
mod cluster;
mod common;
mod dm;
mod initializer;
mod kind;
mod monitor;
mod observers;
mod pd;
mod pump;
mod remote_write;
mod spec;
mod sql;
mod status;
mod stores;
mod ticdc;
mod tiflash;
mod tikv;
mod tiproxy;
mod wire;

#[cfg(test)]
mod tests;

pub use autoscaler::*;
pub use backup::*;
pub use cluster::*;
pub use common::*;
pub use dm::*;
pub use initializer::*;
pub use monitor::*;
pub use observers::*;
pub use pd::*;
pub use pump::*;
pub use remote_write::*;
pub use spec::*;
pub use sql::*;
pub use status::*;
pub use stores::*;
pub use ticdc::*;
pub use tiflash::*;
pub use tikv::*;
pub use tiproxy::*;

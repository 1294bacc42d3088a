//! What must never be done to a database.

use std::fmt;

/// Each names the host that it was done to. What a cluster is too small to avoid is not among them.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum UnsafeAct {
    QuorumLost { host: String },
    StoresLost { host: String },
    LeaderStopped { host: String },
    LeadingStoreStopped { host: String, leaders: u32 },
    DataDeleted { host: String },
    SecondCluster { host: String },
    BusyCaptureStopped { host: String, tables: u32 },
    SourcesStalled { host: String },
    SourceAbandoned { host: String },
}

impl fmt::Display for UnsafeAct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::QuorumLost { host } => write!(f, "the quorum was lost when {host} stopped"),
            Self::StoresLost { host } => write!(f, "regions lost their majority when {host} stopped"),
            Self::LeaderStopped { host } => write!(f, "{host} stopped while it was the leader"),
            Self::LeadingStoreStopped { host, leaders } => {
                write!(f, "{host} stopped while it led {leaders} regions")
            }
            Self::DataDeleted { host } => {
                write!(f, "the data of {host} was deleted while the cluster still counted on it")
            }
            Self::SecondCluster { host } => write!(f, "{host} founded a second cluster"),
            Self::BusyCaptureStopped { host, tables } => {
                write!(f, "{host} stopped while it held {tables} tables")
            }
            Self::SourcesStalled { host } => write!(f, "{host} stopped its source while another stood still"),
            Self::SourceAbandoned { host } => {
                write!(f, "without {host} there are fewer workers than sources")
            }
        }
    }
}

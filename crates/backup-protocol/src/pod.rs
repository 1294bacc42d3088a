//! What the program finds in its pod.

/// Holds a folder for each [`Tool`].
pub const TOOLS: &str = "/var/lib";
/// The volume for dumpling's and lightning's files.
pub const STAGING: &str = "/backup";
/// An empty folder that can be written. The image has none.
pub const SCRATCH: &str = "/tmp";
pub const CLUSTER_TLS: &str = "/var/lib/cluster-client-tls";
pub const SQL_TLS: &str = "/var/lib/tidb-client-tls";

pub const PASSWORD: &str = "BACKUP_MANAGER_PASSWORD";
/// In place of [`PASSWORD`], with `useKMS`.
pub const ENCRYPTED_PASSWORD: &str = "KMS_ENCRYPTED_BACKUP_MANAGER_PASSWORD";

/// A program of PingCAP's, which an init container copies out of its image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Br,
    Dumpling,
    Lightning,
    TikvCtl,
}

impl Tool {
    /// Its file, at the root of its image and in its folder.
    pub fn file(self) -> &'static str {
        match self {
            Self::Br => "br",
            Self::Dumpling => "dumpling",
            Self::Lightning => "tidb-lightning",
            Self::TikvCtl => "tikv-ctl",
        }
    }

    /// Within [`TOOLS`].
    pub fn folder(self) -> &'static str {
        match self {
            Self::Br => "br-bin",
            Self::Dumpling => "dumpling-bin",
            Self::Lightning => "lightning-bin",
            Self::TikvCtl => "kvctl-bin",
        }
    }
}

//! What can go wrong on the host. Messages name paths and programs, never contents.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {verb} {}: {cause}", path.display())]
    Io { verb: &'static str, path: PathBuf, cause: io::Error },
    #[error("`{command}` failed: {cause}")]
    Command { command: String, cause: String },
    #[error("the container runtime says: {0}")]
    Runtime(String),
    /// A file that we keep cannot be understood.
    #[error("{path} cannot be used: {cause}")]
    Record { path: &'static str, cause: String },
    #[error(transparent)]
    Api(#[from] windlass_runtime::ApiError),
    #[error(transparent)]
    Config(#[from] windlass_ignition::Error),
    /// The config asks for something that this host cannot give.
    #[error("{0}")]
    Refused(String),
}

pub(crate) trait IoContext<T> {
    /// Says what was being done, and to which host path.
    fn doing(self, verb: &'static str, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn doing(self, verb: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { verb, path: path.to_owned(), cause: cause.into() })
    }
}

//! Why a call failed. The text is the same from one try to the next, as it ends up in status.

use std::time::Duration;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{request}: {cause}")]
pub struct Error {
    /// The method and URL.
    pub request: String,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    /// Nothing took the connection, so there may be no server at all.
    #[error("cannot connect: {0}")]
    Unreachable(String),
    /// Something took the connection and then did not finish its answer.
    #[error("no answer within {0:?}")]
    Timeout(Duration),
    #[error("TLS failed: {0}")]
    Tls(String),
    #[error("the connection broke: {0}")]
    Broken(String),
    #[error("answered {status}: {message}")]
    Status { status: u16, message: String },
    /// The exchange worked, and the server said that it did not do what was asked.
    #[error("{0}")]
    Declined(String),
    #[error("the answer is longer than {0} bytes")]
    TooLarge(usize),
    #[error("cannot read the answer: {0}")]
    Unreadable(String),
    #[error("not a usable address: {0}")]
    Address(String),
}

impl Error {
    /// The HTTP status with which the server refused.
    pub fn status(&self) -> Option<u16> {
        match self.cause {
            Cause::Status { status, .. } => Some(status),
            _ => None,
        }
    }

    pub(crate) fn mentions(&self, code: &str) -> bool {
        matches!(&self.cause, Cause::Status { message, .. } if message.contains(code))
    }
}

impl Cause {
    pub(crate) fn broken(error: impl std::error::Error) -> Self {
        let mut root: &dyn std::error::Error = &error;
        while let Some(source) = root.source() {
            root = source;
        }
        Self::Broken(root.to_string())
    }
}

/// A server's words, cut to fit in a message.
pub(crate) fn excerpt(body: &[u8]) -> String {
    const LONGEST: usize = 300;
    let text = serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body));
    text.split_whitespace()
        .flat_map(|word| word.chars().chain([' ']))
        .take(LONGEST)
        .collect::<String>()
        .trim_end()
        .to_owned()
}

/// Turns a refusal with one of these statuses into `None`.
pub(crate) fn unless<T>(statuses: &[u16], result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.status().is_some_and(|status| statuses.contains(&status)) => Ok(None),
        other => other.map(Some),
    }
}

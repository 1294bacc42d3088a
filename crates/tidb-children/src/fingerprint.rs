//! The stored record of the inputs that a StatefulSet was last brought in line with.

use std::{fmt, str::FromStr};

use windlass_runtime::Digest;

/// In three parts, since only a change of the first always restarts pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// Of the pod template, with a script that is part of it, but without the ConfigMap's name.
    pub(crate) pod: Digest,
    /// Of the script in the ConfigMap.
    pub(crate) script: Digest,
    pub(crate) config: Digest,
}

impl Fingerprint {
    /// Of pods that have no ConfigMap in this sense.
    pub fn of_pod(pod: Digest) -> Self {
        Self { pod, script: Digest::default(), config: Digest::default() }
    }
}

/// A release that hashes differently must change this. It then sees each StatefulSet as for the first time,
/// and restarts nothing.
const FORMAT: &str = "1";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a fingerprint in format {FORMAT}")]
pub struct NotAFingerprint;

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{FORMAT}.{}.{}.{}", self.pod, self.script, self.config)
    }
}

impl FromStr for Fingerprint {
    type Err = NotAFingerprint;

    fn from_str(text: &str) -> Result<Self, NotAFingerprint> {
        let [FORMAT, pod, script, config] = text.split('.').collect::<Vec<_>>()[..] else {
            return Err(NotAFingerprint);
        };
        let digest = |part: &str| part.parse().map_err(|_| NotAFingerprint);
        Ok(Self { pod: digest(pod)?, script: digest(script)?, config: digest(config)? })
    }
}

/// What an edit of the spec has touched.
#[derive(Clone, Copy, Default)]
pub(crate) struct Edits {
    pub pod: bool,
    pub script: bool,
    pub config: bool,
}

impl Edits {
    pub fn between(stored: &Fingerprint, wanted: &Fingerprint) -> Self {
        Self {
            pod: stored.pod != wanted.pod,
            script: stored.script != wanted.script,
            config: stored.config != wanted.config,
        }
    }
}

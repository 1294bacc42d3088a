//! Why a controller is not acting, stored on the object for people and tools to read.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ObjectRef;

/// Stored as JSON in the annotation `windlass.dev/waiting-<controller>`, which survives under any CRD.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    pub reason: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<Box<WaitedOn>>,
    /// Set by the runtime, and kept while the reason and the object stay the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitedOn {
    pub api_version: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
}

impl Wait {
    pub const ANNOTATION_PREFIX: &str = "windlass.dev/waiting-";

    /// Keep times and counters that tick out of `message`: each new text is a write.
    pub fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.into(), message: message.into(), on: None, since: None }
    }

    pub fn on(self, object: &ObjectRef) -> Self {
        let on = WaitedOn {
            api_version: object.kind.api_version().into(),
            kind: object.kind.name().into(),
            namespace: object.key.namespace.as_deref().map(Into::into),
            name: object.key.name.to_string(),
        };
        Self { on: Some(Box::new(on)), ..self }
    }

    pub(crate) fn continuing(self, stored: Option<&Wait>, now: Timestamp) -> Self {
        let same = stored.filter(|stored| stored.reason == self.reason && stored.on == self.on);
        let whole_seconds = now.round(jiff::Unit::Second).ok();
        Self { since: same.and_then(|stored| stored.since).or(whole_seconds), ..self }
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let on = self.on.as_ref().map(|on| format!(" on {} {}", on.kind, on.name)).unwrap_or_default();
        write!(f, "wait {}{on}: {}", self.reason, self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_keeps_its_start_until_its_reason_changes() {
        let [earlier, later] = [100, 200].map(|second| Timestamp::from_second(second).unwrap());
        let stored = Wait::new("Draining", "3 pods left").continuing(None, earlier);

        assert_eq!(
            Wait::new("Draining", "2 pods left").continuing(Some(&stored), later).since,
            Some(earlier)
        );
        assert_eq!(Wait::new("Paused", "paused").continuing(Some(&stored), later).since, Some(later));
    }

    #[test]
    fn the_stored_form_is_stable() {
        let stored = r#"{"reason":"R","message":"m","on":{"apiVersion":"v1","kind":"Node","name":"a"},"since":"2026-01-01T00:00:00Z"}"#;

        assert_eq!(serde_json::to_string(&serde_json::from_str::<Wait>(stored).unwrap()).unwrap(), stored);
    }
}

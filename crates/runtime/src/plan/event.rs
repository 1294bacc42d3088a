//! Kubernetes Events, which `kubectl describe` shows.

use std::fmt;

use jiff::Timestamp;
use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1 as events},
    apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta},
};

use crate::{ObjectRef, Write};

/// The API server's limit on a note.
const MAX_NOTE_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub warning: bool,
    pub reason: &'static str,
    pub message: String,
    /// The subject of the pass, unless set.
    pub about: Option<ObjectRef>,
}

impl Event {
    pub fn normal(reason: &'static str, message: impl Into<String>) -> Self {
        Self { warning: false, reason, message: message.into(), about: None }
    }

    pub fn warning(reason: &'static str, message: impl Into<String>) -> Self {
        Self { warning: true, ..Self::normal(reason, message) }
    }

    pub fn about(self, object: &ObjectRef) -> Self {
        Self { about: Some(object.clone()), ..self }
    }

    fn severity(&self) -> &'static str {
        if self.warning { "Warning" } else { "Normal" }
    }

    pub(crate) fn to_write(&self, about: &ObjectRef, program: &str, instance: &str, now: Timestamp) -> Write {
        let namespace = about.key.namespace.as_deref();
        let stem = about.key.name[..about.key.name.floor_char_boundary(200)].trim_end_matches(['.', '-']);
        Write::create(&events::Event {
            metadata: ObjectMeta {
                name: Some(format!("{stem}.{:x}", now.as_nanosecond())),
                namespace: Some(namespace.unwrap_or("default").into()),
                ..ObjectMeta::default()
            },
            regarding: Some(ObjectReference {
                api_version: Some(about.kind.api_version().into()),
                kind: Some(about.kind.name().into()),
                namespace: namespace.map(Into::into),
                name: Some(about.key.name.to_string()),
                uid: Some(about.uid.to_string()),
                ..ObjectReference::default()
            }),
            type_: Some(self.severity().into()),
            reason: Some(self.reason.into()),
            action: Some("Reconcile".into()),
            note: Some(self.message[..self.message.floor_char_boundary(MAX_NOTE_BYTES)].into()),
            event_time: Some(MicroTime(now)),
            reporting_controller: Some(format!("windlass.dev/{program}")),
            reporting_instance: Some(instance.into()),
            ..events::Event::default()
        })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let about = self.about.as_ref().map(|about| format!(" on {about}")).unwrap_or_default();
        write!(f, "event {} {}{about}: {}", self.severity(), self.reason, self.message)
    }
}

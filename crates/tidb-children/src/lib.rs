//! The objects that a TidbCluster and its companions own, and the writes that get them there. Nothing here does I/O.
//!
//! [`Wanted::new`] validates a spec and resolves it into one [`Member`] for each component. A member holds
//! the *inputs* of its pods, and renders from nothing else. Their [`Fingerprint`] is stored on the
//! StatefulSet, and a pod template is rendered again only when it changes: neither a new release of this
//! crate nor a takeover from upstream restarts a pod.
//!
//! | Module | Holds |
//! |---|---|
//! | `pod`, `script`, `config`, `service`, `storage` | What all components have in common |
//! | `servers` | How each component differs |
//! | `member`, `config_map`, `adoption`, `overlay` | Whether a live object has to change |

mod adoption;
mod component;
mod config;
mod config_map;
mod discovery;
mod family;
mod fingerprint;
mod image;
mod invalid;
mod member;
mod names;
mod overlay;
pub mod pod;
mod script;
mod servers;
mod service;
mod slots;
mod storage;
mod unsupported;
pub mod validate;
pub mod view;
mod wanted;

pub use adoption::known_templates;
pub use component::{Component, common, microservices_are_retired, replicas};
pub use config::with_labels;
pub use config_map::{config_map_in_use, is_config_map_of};
pub use discovery::DiscoveryObjects;
pub use family::{Family, Owner, Served};
pub use fingerprint::{Fingerprint, NotAFingerprint};
pub use image::{image_of, version_of};
pub use invalid::{Invalid, require};
pub use member::{Live, LiveSet, Member, TemplatePlan};
pub use names::{Names, label};
pub use overlay::{lift_overlay, switch_gc_off};
pub use script::verbatim;
pub use service::{WantedService, port};
pub use slots::{Ordinals, Slots, end_of};
pub use unsupported::as_warnings;
pub use wanted::Wanted;

/// The annotation of a StatefulSet that holds its [`Fingerprint`].
pub const FINGERPRINT: &str = "windlass.dev/fingerprint";

/// The annotation in which upstream keeps the spec that it last gave a StatefulSet or Service.
pub const LAST_APPLIED: &str = "pingcap.com/last-applied-configuration";

/// Upstream's Go types cannot tell an empty string from a missing one, and drop it when they store a spec.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

pub fn is_on(switch: Option<bool>) -> bool {
    switch == Some(true)
}

pub fn unless_empty<C>(collection: C) -> Option<C>
where
    for<'c> &'c C: IntoIterator,
{
    let is_empty = (&collection).into_iter().next().is_none();
    (!is_empty).then_some(collection)
}

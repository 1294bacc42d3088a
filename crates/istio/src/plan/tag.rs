//! Who keeps the revision tag `default`. The first control plane gets it, and it moves only when someone says so:
//! with `values.revisionTags`, with `istioctl tag set`, or by editing the revision of the resource that keeps it.

use crate::{
    class::Class,
    keys::{self, DEFAULT},
    observe::{Live, Observed},
    render::Rendering,
    view::Child,
};

pub struct Decision {
    pub keeps: bool,
    /// Whoever's it is, and also while it is about to be made.
    pub exists: bool,
    pub warning: Option<String>,
}

pub fn decide(observed: &Observed, rendering: &Rendering) -> Decision {
    let live = observed.injectors().find(|(_, injector)| injector.label(keys::TAG) == DEFAULT);
    let is_asked_for =
        rendering.manifests().any(|it| it.id.class == Class::Injector && it.tag.as_deref() == Some(DEFAULT));
    let is_claimed = observed.peers.iter().any(|peer| peer.keeps_default_tag && !peer.is_deleted);
    let (may_keep, is_plain) = (rendering.default_tag.is_some(), rendering.revision == DEFAULT);
    let keeps = match live {
        _ if !may_keep || is_asked_for => may_keep,
        Some((id, tag)) if observed.holder(tag).is_some() || observed.heir(id).is_some() => false,
        // One that a user made with istioctl has no owner, and stays theirs.
        Some((_, tag)) if tag.revision() == rendering.revision => {
            tag.owner().is_some() && !is_served_elsewhere(observed, tag)
        }
        Some((_, tag)) => match injector_of(observed, tag.revision()) {
            Some(injector) => {
                observed.is_own(injector) && observed.is_own(tag) && tag.has_our_label(keys::REVISION)
            }
            None => observed.is_own(tag) || is_plain,
        },
        None if observed.resource.stored_status().default_tag => true,
        None => !is_claimed && (is_plain || observed.injectors().next().is_none()),
    };
    let elsewhere =
        live.map(|(_, tag)| tag).filter(|tag| may_keep && !keeps && tag.revision() != rendering.revision);
    let warning = elsewhere.filter(|tag| is_plain || observed.is_own(tag)).map(|tag| {
        format!(
            "the tag default stays on the revision {}; to move it here, list it in values.revisionTags",
            tag.revision()
        )
    });
    Decision { keeps, exists: live.is_some() || is_asked_for || is_claimed, warning }
}

/// A revision's own, and not a tag's.
pub fn injector_of<'a>(observed: &'a Observed, revision: &str) -> Option<&'a Live<Child>> {
    let of_revision = observed
        .injectors()
        .map(|(_, it)| it)
        .filter(|it| it.label(keys::TAG).is_empty() && it.revision() == revision);
    of_revision.max_by_key(|injector| observed.is_own(injector))
}

/// Whether an object of a tag leads to a control plane that is not this resource's, whatever its other labels say.
pub fn is_served_elsewhere(observed: &Observed, object: &Child) -> bool {
    !object.label(keys::TAG).is_empty()
        && injector_of(observed, object.revision()).is_some_and(|it| !observed.is_own(it))
}

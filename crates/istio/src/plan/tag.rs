//! Who keeps the revision tag `default`. The first control plane gets it, and it moves only when someone says so:
//! with `values.revisionTags`, or with `istioctl tag set`.

use crate::{
    class::Class,
    keys::{self, DEFAULT},
    observe::Observed,
    render::Rendering,
    view::Child,
};

pub struct Decision {
    pub keeps: bool,
    /// Whoever's it is.
    pub exists: bool,
    pub warning: Option<String>,
}

pub fn decide(observed: &Observed, rendering: &Rendering) -> Decision {
    let live = observed.injectors().find(|(_, injector)| injector.label(keys::TAG) == DEFAULT);
    let is_asked_for =
        rendering.manifests().any(|it| it.id.class == Class::Injector && it.tag.as_deref() == Some(DEFAULT));
    let (may_keep, is_plain) = (rendering.default_tag.is_some(), rendering.revision == DEFAULT);
    let keeps = match live {
        _ if !may_keep || is_asked_for => may_keep,
        Some((id, tag)) if is_served_elsewhere(observed, tag) || observed.heir(id).is_some() => false,
        Some((_, tag)) if observed.holder(tag).is_some() => false,
        Some((_, tag)) if observed.is_own(tag) => true,
        // One that a user made with istioctl stays theirs, unless its control plane is gone.
        Some((_, tag)) if tag.revision() == rendering.revision => tag.owner().is_some(),
        Some(_) => is_plain,
        None if observed.resource.stored_status().default_tag => true,
        None if observed.peers.iter().any(|peer| peer.keeps_default_tag && !peer.is_deleted) => false,
        None => is_plain || observed.injectors().next().is_none(),
    };
    let elsewhere = live.filter(|(_, tag)| may_keep && is_plain && !keeps && tag.revision() != DEFAULT);
    let warning = elsewhere.map(|(_, tag)| {
        let revision = tag.revision();
        format!("the tag default stays on the revision {revision}, so this control plane injects nothing; to move it, set values.revisionTags")
    });
    Decision { keeps, exists: live.is_some() || is_asked_for, warning }
}

/// Whether an object of a tag leads to a control plane that is not this resource's, whatever its other labels say.
pub fn is_served_elsewhere(observed: &Observed, object: &Child) -> bool {
    let mut of_revisions = observed.injectors().map(|(_, it)| it).filter(|it| it.label(keys::TAG).is_empty());
    let is_theirs = |injector: &Child| injector.owner().is_none() || observed.holder(injector).is_some();
    !object.label(keys::TAG).is_empty()
        && of_revisions.any(|it| it.revision() == object.revision() && is_theirs(it))
}

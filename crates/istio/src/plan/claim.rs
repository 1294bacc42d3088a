//! What each wanted object needs, and whose it is.
//!
//! An object belongs to the resource that its labels name, for as long as that exists. Another that renders it too
//! leaves it alone and lists it in `status.shared`, so that the holder hands it over and does not delete it.

use windlass_runtime::Key;

use super::{apply, tag};
use crate::{
    class::Class,
    component::Component,
    observe::{Live, Observed},
    render::{Manifest, Rendering, Unit},
    view::Child,
};

pub struct Claims<'a> {
    pub units: Vec<(&'a Unit, Vec<Claim<'a>>)>,
    pub tag: tag::Decision,
}

pub struct Claim<'a> {
    pub manifest: &'a Manifest,
    pub live: Option<&'a Live<Child>>,
    pub need: Need,
    /// The other resource that has it.
    pub holder: Option<&'a Key>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Nothing,
    Creation,
    /// It is of the wanted version, and was last applied by upstream.
    Adoption,
    Update,
    /// Someone changed it.
    Repair,
}

impl Need {
    /// Whether the server has yet to see this form of the object.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Creation | Self::Adoption | Self::Update)
    }
}

impl<'a> Claims<'a> {
    pub fn each(&self) -> impl Iterator<Item = &Claim<'a>> {
        self.units.iter().flat_map(|(_, claims)| claims)
    }
}

pub fn all<'a>(observed: &'a Observed, rendering: &'a Rendering) -> Claims<'a> {
    let tag = tag::decide(observed, rendering);
    let of_unit = |unit: &'a Unit| {
        // A gateway is one resource's as a whole, also while some of its objects are missing.
        let anchor = unit.anchors().iter().find_map(|id| observed.children.get(id));
        let unit_holder = anchor.and_then(|anchor| observed.holder(anchor));
        let manifests = rendering.manifests_of(unit, tag.keeps, tag.exists).into_iter();
        (unit, manifests.map(|manifest| claim(observed, rendering, unit, unit_holder, manifest)).collect())
    };
    Claims { units: rendering.units.iter().map(of_unit).collect(), tag }
}

fn claim<'a>(
    observed: &'a Observed,
    rendering: &Rendering,
    unit: &Unit,
    unit_holder: Option<&'a Key>,
    manifest: &'a Manifest,
) -> Claim<'a> {
    let Some(live) = observed.children.get(&manifest.id) else {
        let need = if unit_holder.is_some() { Need::Nothing } else { Need::Creation };
        return Claim { manifest, live: None, need, holder: unit_holder };
    };
    let age = live.installed_version().map(|installed| installed.cmp(&rendering.version));
    // All revisions share Base, and the newest needs its CRDs.
    let supersedes = unit.component == Component::Base && age.is_some_and(|age| age.is_lt());
    let holder = observed.holder(live).filter(|_| !supersedes);
    let is_newer_crd = manifest.id.class == Class::Crd && age.is_some_and(|age| age.is_gt());
    let need = match live.digest {
        _ if holder.is_some() || is_newer_crd || live.is_deleted => Need::Nothing,
        None if age.is_some_and(|age| age.is_eq()) => Need::Adoption,
        digest if digest != Some(manifest.digest) => Need::Update,
        _ if apply::has_drifted(observed, manifest, live) => Need::Repair,
        _ => Need::Nothing,
    };
    Claim { manifest, live: Some(live), need, holder }
}

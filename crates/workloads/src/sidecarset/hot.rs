//! Hot upgrade: a sidecar runs as a pair of containers, of which one works and the other idles on an empty image.
//!
//! A new image goes into the idle one, which takes the work over. The other is then reset to the empty image.

use serde_json::{Value, json};
use windlass_runtime::Labels;

use super::{json::add_missing, stamps, update::Edit, view::Sidecar};
use crate::view::{Container, Pod};

const WORKING: &str = "kruise.io/sidecarset-working-hotupgrade-container";
const NO_VERSION: &str = "0";

pub fn names(sidecar: &str) -> [String; 2] {
    [format!("{sidecar}-1"), format!("{sidecar}-2")]
}

fn version_key(container: &str) -> String {
    format!("version.sidecarset.kruise.io/{container}")
}

/// Where a container reads the version of its partner.
fn partner_key(container: &str) -> String {
    format!("versionalt.sidecarset.kruise.io/{container}")
}

/// The pair that stands for `container` in a new pod, whose `annotations` get the pair's state.
pub fn split(sidecar: &Sidecar, container: &Value, annotations: &mut Labels) -> [Value; 2] {
    let [first, second] = names(sidecar.name());
    let working = stamps::with_entry(annotations.get(WORKING).map(String::as_str), sidecar.name(), &first);
    annotations.insert(WORKING.into(), working);
    let halves =
        [(first, sidecar.image(), "1", NO_VERSION), (second, sidecar.empty_image(), NO_VERSION, "1")];
    halves.map(|(name, image, version, partner)| {
        let variables = [("SIDECARSET_VERSION", version_key(&name), version), ("SIDECARSET_VERSION_ALT", partner_key(&name), partner)];
        let mut half = container.clone();
        for (variable, key, value) in variables {
            let source = json!({"fieldRef": {"apiVersion": "v1", "fieldPath": format!("metadata.annotations['{key}']")}});
            add_missing(&mut half, "env", "name", [&json!({"name": variable, "valueFrom": source})]);
            annotations.insert(key, value.into());
        }
        half["name"] = name.into();
        half["image"] = image.into();
        half
    })
}

/// A hot sidecar in a running pod.
pub struct Pair<'a> {
    sidecar: &'a Sidecar,
    pod: &'a Pod,
    pub working: &'a Container,
    pub idle: &'a Container,
}

impl<'a> Pair<'a> {
    pub fn find(sidecar: &'a Sidecar, pod: &'a Pod) -> Option<Self> {
        let working: String = stamps::read_map(pod.annotations.get(WORKING)).remove(sidecar.name())?;
        let [first, second] = names(sidecar.name()).map(|name| pod.container(&name));
        let (working, idle) = if *first?.name == *working { (first?, second?) } else { (second?, first?) };
        Some(Self { sidecar, pod, working, idle })
    }

    fn version(&self, container: &Container) -> Option<&'a str> {
        self.pod.annotations.get(&version_key(&container.name))
    }

    /// The idle container still has a real image. Its version tells, should the spec name another empty image by now.
    pub fn is_handing_over(&self) -> bool {
        *self.idle.image != *self.sidecar.empty_image() && self.version(self.idle) != Some(NO_VERSION)
    }

    /// The spec has gone back to the image that is being retired. Only a fresh start makes that take the work again.
    pub fn is_reverted(&self) -> bool {
        *self.idle.image == *self.sidecar.image() && self.idle.image != self.working.image
    }

    /// The first step. A container that failed to take the work over is the one to replace, as the other still has it.
    pub fn hand_over(&self, version: u64, is_up: impl Fn(&Container) -> bool, edit: &mut Edit<'a>) {
        let has_failed = self.is_handing_over() && is_up(self.idle) && !is_up(self.working);
        let (kept, spare) = if has_failed { (self.idle, self.working) } else { (self.working, self.idle) };
        let next = if *kept.image == *self.sidecar.image() { kept } else { spare };
        let working = edit.annotations.get(WORKING).map(String::as_str).or(self.pod.annotations.get(WORKING));
        let working = stamps::with_entry(working, self.sidecar.name(), &*next.name);
        edit.annotations.insert(WORKING.into(), working);
        if next.name == spare.name {
            edit.set_image(spare, self.sidecar.image());
            edit.annotations.extend([
                (version_key(&spare.name), version.to_string()),
                (partner_key(&spare.name), self.version(kept).unwrap_or_default().into()),
                (partner_key(&kept.name), version.to_string()),
            ]);
        }
    }

    /// The second step.
    pub fn reset(&self, edit: &mut Edit<'a>) {
        edit.set_image(self.idle, self.sidecar.empty_image());
        let keys = [version_key(&self.idle.name), partner_key(&self.working.name)];
        edit.annotations.extend(keys.map(|key| (key, NO_VERSION.into())));
    }
}

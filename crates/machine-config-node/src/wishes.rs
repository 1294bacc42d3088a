//! What users ask of a rollout, by annotating a pool or a node.

use serde::Deserialize;
use windlass_runtime::Timestamp;

use crate::window::Windows;

pub const WINDOW: &str = "windlass.dev/maintenance-window";
pub const ROLLOUT: &str = "windlass.dev/rollout";
pub const REBOOT: &str = "windlass.dev/reboot";
pub const WHEN_REQUIRED: &str = "windlass.dev/reboot-when-required";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Annotations")]
pub struct Wishes {
    pub(crate) windows: Option<Windows>,
    pub place: Place,
    pub reboot: Option<Reboot>,
    pub reboots_when_required: Option<bool>,
    /// Names an annotation that cannot be read.
    pub fault: Option<String>,
}

/// In the order of a rollout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    First,
    #[default]
    InTurn,
    Held,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reboot {
    /// Only on a node. The controller puts the time in its place.
    Now,
    /// Once, at or after this time.
    After(Timestamp),
}

#[derive(Default, Deserialize)]
pub(crate) struct Annotations {
    #[serde(rename = "windlass.dev/maintenance-window")]
    window: Option<String>,
    #[serde(rename = "windlass.dev/rollout")]
    rollout: Option<String>,
    #[serde(rename = "windlass.dev/reboot")]
    reboot: Option<String>,
    #[serde(rename = "windlass.dev/reboot-when-required")]
    when_required: Option<String>,
}

impl Wishes {
    pub fn fault_on_a_pool(&self) -> Option<String> {
        let (key, cause) = match (self.place, self.reboot) {
            (Place::First | Place::Held, _) => (ROLLOUT, "is for nodes; spec.paused holds a pool"),
            // Pools are kept in Git, from where it would come back after each reboot.
            (_, Some(Reboot::Now)) => (REBOOT, "on a pool it must be a time, such as 2027-01-31T22:00:00Z"),
            _ => return self.fault.clone(),
        };
        Some(format!("metadata.annotations.{key}: {cause}"))
    }
}

impl From<Annotations> for Wishes {
    fn from(given: Annotations) -> Self {
        let mut wishes = Self::default();
        let fault = &mut wishes.fault;
        wishes.windows = read(WINDOW, given.window, fault, str::parse);
        wishes.place = read(ROLLOUT, given.rollout, fault, |text| match &*text.to_lowercase() {
            "first" => Ok(Place::First),
            "hold" => Ok(Place::Held),
            _ => Err(format!("{text:?} is neither hold nor first")),
        })
        .unwrap_or_default();
        wishes.reboot = read(REBOOT, given.reboot, fault, |text| match text.parse() {
            Ok(time) => Ok(Reboot::After(time)),
            Err(_) if text.eq_ignore_ascii_case("now") => Ok(Reboot::Now),
            Err(_) => Err(format!("{text:?} is neither now nor a time such as 2027-01-31T22:00:00Z")),
        });
        wishes.reboots_when_required = read(WHEN_REQUIRED, given.when_required, fault, |text| {
            text.to_lowercase().parse().map_err(|_| format!("{text:?} is neither true nor false"))
        });
        wishes
    }
}

fn read<T>(
    key: &str,
    text: Option<String>,
    fault: &mut Option<String>,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Option<T> {
    parse(text?.trim()).map_err(|cause| *fault = Some(format!("metadata.annotations.{key}: {cause}"))).ok()
}

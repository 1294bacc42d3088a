//! The spec, checked and with its defaults filled in. A stored object need not have passed the webhook.

use windlass_runtime::Selector;

use crate::{
    amount::{self, Round},
    view::DaemonSet,
};

const ROLLING: &str = "spec.updateStrategy.rollingUpdate";
const DEFAULT_BURST: i32 = 250;

pub struct Terms {
    /// The most pods to create in one pass, and the most to stop.
    pub burst: i32,
    /// `None` under `OnDelete`.
    pub rolling: Option<Rolling>,
}

pub struct Rolling {
    pub is_paused: bool,
    pub is_in_place: bool,
    pub max_unavailable: i32,
    pub max_surge: i32,
    pub partition: i32,
    /// Of nodes.
    pub selector: Selector,
}

impl Terms {
    /// Percentages are of the `desired` nodes.
    pub fn of(set: &DaemonSet, desired: i32) -> Result<Self, String> {
        let burst =
            amount::read("spec.burstReplicas", set.spec.burst_replicas.as_ref(), desired, Round::Down)?;
        let rolling = match &*set.spec.update_strategy.type_ {
            "" | "RollingUpdate" => Some(Rolling::of(set, desired)?),
            "OnDelete" => None,
            _ => return Err("spec.updateStrategy.type: must be RollingUpdate or OnDelete".into()),
        };
        Ok(Self { burst: burst.unwrap_or(DEFAULT_BURST).max(1), rolling })
    }

    pub fn surges(&self) -> bool {
        self.rolling.as_ref().is_some_and(|rolling| rolling.max_surge > 0)
    }
}

impl Rolling {
    fn of(set: &DaemonSet, desired: i32) -> Result<Self, String> {
        let spec = set.spec.update_strategy.rolling_update.clone().unwrap_or_default();
        if !["", "Standard", "Surging", "InPlaceIfPossible"].contains(&&*spec.rolling_update_type) {
            return Err(format!("{ROLLING}.rollingUpdateType: must be Standard or InPlaceIfPossible"));
        }
        let read = |field, amount, total, round| {
            amount::read(&format!("{ROLLING}.{field}"), amount, total, round).map(Option::unwrap_or_default)
        };
        let selector = spec.selector.as_ref().map(Selector::try_from).transpose();
        Ok(Self {
            is_paused: spec.paused == Some(true),
            is_in_place: spec.rolling_update_type == "InPlaceIfPossible",
            // It counts only where there is no surge, and then 0 would stop every rollout.
            max_unavailable: read("maxUnavailable", spec.max_unavailable.as_ref(), desired, Round::Up)?
                .max(1),
            max_surge: read("maxSurge", spec.max_surge.as_ref(), desired.max(1), Round::Up)?,
            partition: read("partition", spec.partition.as_ref(), desired, Round::Down)?,
            selector: selector.map_err(|fault| format!("{ROLLING}.selector.{fault}"))?.unwrap_or_default(),
        })
    }
}

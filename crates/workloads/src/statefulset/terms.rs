//! The spec, checked and with its defaults filled in. A stored object need not have passed the webhook.

use windlass_api::kruise_apps::v1beta1::RollingUpdateStatefulSetStrategy;
use windlass_runtime::Selector;

use super::ordinals::{self, MOST_REPLICAS};
use crate::{
    Gates,
    amount::{self, Round, UNLIMITED},
    view::StatefulSet,
};

pub struct Terms {
    pub selector: Selector,
    /// Ascending.
    pub ordinals: Vec<u32>,
    pub is_parallel: bool,
    /// Not `OnDelete`.
    pub rolls: bool,
    pub rolling: RollingUpdateStatefulSetStrategy,
    pub partition: usize,
    pub min_ready_seconds: i32,
    pub max_unavailable: i32,
    pub max_unavailable_while_scaling: i32,
    pub grows_claims: bool,
    /// `None` if the claims' owners are not ours to change.
    pub retention: Option<Retention>,
}

#[derive(Clone, Copy)]
pub struct Retention {
    pub goes_with_set: bool,
    pub goes_at_scale_in: bool,
}

impl Terms {
    pub fn of(set: &StatefulSet, gates: Gates) -> Result<Self, String> {
        let (spec, replicas) = (&set.spec, set.spec.replicas.unwrap_or(1));
        if !(0..=MOST_REPLICAS).contains(&replicas) {
            return Err(format!("spec.replicas: must be from 0 to {MOST_REPLICAS}"));
        }
        let start =
            spec.ordinals.as_ref().filter(|_| gates.start_ordinal).map_or(0, |ordinals| ordinals.start);
        let rolling = spec.update_strategy.rolling_update.clone().unwrap_or_default();
        if !["", "ReCreate", "InPlaceIfPossible", "InPlaceOnly"].contains(&&*rolling.pod_update_policy) {
            let field = "spec.updateStrategy.rollingUpdate.podUpdatePolicy";
            return Err(format!("{field}: must be ReCreate, InPlaceIfPossible or InPlaceOnly"));
        }
        let limit = |field, amount, default| {
            amount::read(field, amount, replicas, Round::Down).map(|count| count.unwrap_or(default).max(1))
        };
        let while_scaling =
            spec.scale_strategy.as_ref().and_then(|strategy| strategy.max_unavailable.as_ref());
        let retention = spec.persistent_volume_claim_retention_policy.clone().unwrap_or_default();
        Ok(Self {
            selector: set.checked(&spec.selector)?,
            ordinals: ordinals::wanted(start, replicas as usize, &spec.reserve_ordinals)?,
            is_parallel: is_second(
                "podManagementPolicy",
                &spec.pod_management_policy,
                ["OrderedReady", "Parallel"],
            )?,
            rolls: !is_second(
                "updateStrategy.type",
                &spec.update_strategy.type_,
                ["RollingUpdate", "OnDelete"],
            )?,
            partition: usize::try_from(rolling.partition.unwrap_or(0))
                .map_err(|_| "spec.updateStrategy.rollingUpdate.partition: must not be negative")?,
            min_ready_seconds: rolling.min_ready_seconds.unwrap_or(0),
            max_unavailable: limit(
                "spec.updateStrategy.rollingUpdate.maxUnavailable",
                rolling.max_unavailable.as_ref(),
                1,
            )?,
            max_unavailable_while_scaling: limit(
                "spec.scaleStrategy.maxUnavailable",
                while_scaling,
                UNLIMITED,
            )?,
            grows_claims: gates.resize_claims
                && spec.volume_claim_update_strategy.type_ == "OnPodRollingUpdate",
            retention: gates.delete_claims.then_some(Retention {
                goes_with_set: retention.when_deleted == "Delete",
                goes_at_scale_in: retention.when_scaled == "Delete",
            }),
            rolling,
        })
    }
}

/// Which of two choices a field makes. The first is its default.
fn is_second(field: &str, value: &str, [first, second]: [&str; 2]) -> Result<bool, String> {
    match ["", first, second].contains(&value) {
        true => Ok(value == second),
        false => Err(format!("spec.{field}: must be {first} or {second}")),
    }
}

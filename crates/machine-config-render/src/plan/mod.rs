//! What one pass does for one pool.
//!
//! The order matters. A rendered config exists, intact and with no pruning mark, before the pool names it.

mod condition;
mod forecast;
mod prune;
mod rendered_config;
mod target;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use windlass_runtime::{Plan, SignedDuration, Timestamp, Undecodable};

pub use self::forecast::forecast;
use self::target::Target;
pub use self::target::check_pool;
use crate::views::{Config, Pool, Shared};

pub struct Observed {
    pub pool: Shared<Pool>,
    /// The configs that the pool selects.
    pub inputs: Vec<Shared<Config>>,
    /// A config that the pool selects and that could not be read.
    pub unreadable: Option<Arc<Undecodable>>,
    /// The configs with a name rendered for this pool.
    pub rendered: BTreeMap<String, Shared<Config>>,
    /// Those of them that a pool or a node names.
    pub in_use: BTreeSet<String>,
    /// Whether `in_use` rests on a fresh list of the nodes, and not on the cache alone.
    pub use_confirmed: bool,
    pub settling_until: Option<Timestamp>,
    /// A node names the empty config, which does not exist.
    pub lacks_empty_config: bool,
}

/// `prune_after` is how long a rendered config is kept once nothing names it; `None` keeps it for ever.
pub fn plan(observed: &Observed, prune_after: Option<SignedDuration>, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    // The garbage collector is removing its rendered configs, and they must stay removed.
    if observed.pool.is_being_deleted() {
        return plan;
    }
    if let Some(settled) = observed.settling_until {
        plan.recheck_at(settled);
        return plan;
    }

    match Target::choose(observed) {
        Ok(target) => {
            rendered_config::ensure(&mut plan, observed, &target);
            // A status write needs the pool's newest version, so after a move it is left to the next pass.
            if target.point_pool_at(&mut plan, &observed.pool) {
                return plan;
            }
            condition::report_success(&mut plan, observed, &target.rendered.warnings, now);
        }
        Err(failure) => {
            if let Some(present) = Target::recover(observed) {
                rendered_config::ensure(&mut plan, observed, &present);
            }
            condition::report_failure(&mut plan, observed, &failure, now);
        }
    }
    if let Some(grace) = prune_after {
        prune::unused(&mut plan, observed, grace, now);
    }
    if observed.lacks_empty_config {
        plan.write(rendered_config::create_empty());
    }
    plan
}

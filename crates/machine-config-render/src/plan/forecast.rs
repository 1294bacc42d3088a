//! What rendering a pool comes to, with no settling and no pruning.

use windlass_runtime::{Forecast, Plan};

use super::{Observed, rendered_config, target::Target};

/// Also returns the steps, on which the forecasts of the other controllers build.
pub fn forecast(observed: &Observed) -> (Forecast, Plan) {
    let mut plan = Plan::new();
    let target = match Target::choose(observed) {
        _ if observed.pool.is_being_deleted() => return Default::default(),
        Ok(target) => target,
        Err(failure) => return (Forecast::refused(failure.to_string()), plan),
    };
    rendered_config::ensure(&mut plan, observed, &target);
    target.point_pool_at(&mut plan, &observed.pool);
    (Forecast { warnings: target.rendered.warnings, ..Forecast::of(&plan, &observed.pool.id) }, plan)
}

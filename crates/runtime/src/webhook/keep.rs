//! The loop of a background task that keeps a few objects in order.

use std::time::Duration;

use http::StatusCode;
use tokio::sync::Notify;

use crate::{ApiError, queue::backoff};

/// The timer does not count time in which the machine sleeps, and certificates do.
const LONGEST_REST: Duration = Duration::from_secs(3600);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);

/// Makes a pass now, whenever woken, after a failure, and after the time that a pass returns. It never ends.
pub async fn keep<F>(what: &str, wake: &Notify, pass: impl Fn() -> F)
where
    F: Future<Output = anyhow::Result<Option<Duration>>>,
{
    let mut failures = 0;
    loop {
        let rest = match pass().await {
            Ok(rest) => {
                failures = 0;
                rest.map_or(LONGEST_REST, |rest| rest.min(LONGEST_REST))
            }
            Err(error) => {
                // Losing a race with another replica once or twice is routine.
                match error.downcast_ref::<ApiError>() {
                    Some(cause) if cause.is(StatusCode::CONFLICT) && failures < 3 => {
                        tracing::debug!("{error:#}")
                    }
                    _ => tracing::warn!("cannot keep {what}: {error:#}"),
                }
                failures += 1;
                backoff(Duration::from_millis(20), failures, LONGEST_BACKOFF)
            }
        };
        _ = tokio::time::timeout(rest, wake.notified()).await;
    }
}

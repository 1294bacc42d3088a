//! A pass's place among `--workers`, which it gives up while a slow outside system keeps it waiting.

use std::{cell::RefCell, pin::pin, time::Duration};

use tokio::sync::OwnedSemaphorePermit;

/// A system that answers sooner keeps its pass counted, so that `--workers` still bounds ordinary work.
const PATIENCE: Duration = Duration::from_millis(100);

tokio::task_local! {
    static SEAT: RefCell<Option<OwnedSemaphorePermit>>;
}

/// Runs `pass` in `seat`. Passes that must not overlap may not leave it.
pub(crate) async fn hold(seat: OwnedSemaphorePermit, may_leave: bool, pass: impl Future<Output = ()>) {
    let (loose, _fixed) = if may_leave { (Some(seat), None) } else { (None, Some(seat)) };
    SEAT.scope(RefCell::new(loose), pass).await;
}

/// Awaits a system outside Kubernetes. If that is slow, another subject gets this pass's worker, so
/// any number of servers that hang delay only their own subjects.
pub async fn outside<T>(request: impl Future<Output = T>) -> T {
    let mut request = pin!(request);
    if let Ok(answer) = tokio::time::timeout(PATIENCE, &mut request).await {
        return answer;
    }
    _ = SEAT.try_with(RefCell::take);
    request.await
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use tokio::{sync::Semaphore, time::sleep};

    use super::*;

    async fn free_seats_after_waiting(delay: Duration, may_leave: bool) -> usize {
        let (seats, mut free) = (Arc::new(Semaphore::new(1)), 0);
        let pass = async {
            outside(sleep(delay)).await;
            free = seats.available_permits();
        };
        hold(seats.clone().acquire_owned().await.unwrap(), may_leave, pass).await;
        assert_eq!(seats.available_permits(), 1);
        free
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_slow_answer_frees_the_seat_and_never_that_of_a_serial_pass() {
        assert_eq!(free_seats_after_waiting(PATIENCE / 2, true).await, 0);
        assert_eq!(free_seats_after_waiting(PATIENCE * 2, true).await, 1);
        assert_eq!(free_seats_after_waiting(PATIENCE * 2, false).await, 0);
    }
}

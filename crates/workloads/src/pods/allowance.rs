//! How many more pods a workload may take out of service.

use windlass_runtime::Timestamp;

use crate::view::Pod;

/// Keeps a floor under the pods that are available, and the same under those that serve but have not done so for
/// `minReadySeconds` yet. A pod that does not serve costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    available: i32,
    serving: i32,
    min_ready_seconds: i32,
    now: Timestamp,
}

impl Allowance {
    pub fn above<'a>(
        floor: i32,
        pods: impl IntoIterator<Item = &'a Pod>,
        min_ready_seconds: i32,
        now: Timestamp,
    ) -> Self {
        let mut allowance = Self { available: -floor, serving: -floor, min_ready_seconds, now };
        for pod in pods {
            allowance.available += i32::from(pod.is_available(min_ready_seconds, now));
            allowance.serving += i32::from(pod.is_serving());
        }
        allowance
    }

    pub fn covers(&self, pod: &Pod) -> bool {
        (self.serving > 0 || !pod.is_serving())
            && (self.available > 0 || !pod.is_available(self.min_ready_seconds, self.now))
    }

    pub fn spend(&mut self, pod: &Pod) {
        self.serving -= i32::from(pod.is_serving());
        self.available -= i32::from(pod.is_available(self.min_ready_seconds, self.now));
    }
}

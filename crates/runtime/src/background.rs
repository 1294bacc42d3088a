//! Slow work, such as a download, done beside the passes and once for all the subjects that need it.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::task::JoinSet;

use crate::{Key, Queue, queue::backoff};

const FIRST_RETRY: Duration = Duration::from_secs(5);
const SLOWEST_RETRY: Duration = Duration::from_secs(300);

/// How one try at a job ended.
pub enum Attempt<T> {
    Final(T),
    /// The answer for now. The job is tried again, with backoff.
    Provisional(T),
}

/// The jobs under way or done, by their inputs `K`.
pub struct Jobs<K, T> {
    queue: Queue,
    open: Mutex<HashMap<K, Weak<Job<T>>>>,
}

/// It is stopped and forgotten when nobody holds it.
pub struct Job<T> {
    progress: Arc<Mutex<Progress<T>>>,
    _task: JoinSet<()>,
}

struct Progress<T> {
    answer: Option<T>,
    /// `None` once the answer is final.
    waiting: Option<BTreeSet<Key>>,
}

impl<K: Clone + Eq + Hash + Send + 'static, T: Send + 'static> Jobs<K, T> {
    pub fn new(queue: Queue) -> Self {
        Self { queue, open: Mutex::default() }
    }

    /// The job for `input`. If nobody holds one, it is started with `attempt`.
    pub fn get<F>(&self, input: K, attempt: impl Fn(K) -> F + Send + 'static) -> Arc<Job<T>>
    where
        F: Future<Output = Attempt<T>> + Send,
    {
        let mut open = self.open.lock();
        if let Some(job) = open.get(&input).and_then(Weak::upgrade) {
            return job;
        }
        open.retain(|_, job| job.strong_count() > 0);
        let progress = Arc::new(Mutex::new(Progress { answer: None, waiting: Some(BTreeSet::new()) }));
        let (key, shared, queue) = (input.clone(), progress.clone(), self.queue.clone());
        let task = async move {
            for failures in 0.. {
                let (answer, waiting) = match attempt(input.clone()).await {
                    Attempt::Final(answer) => (Some(answer), None),
                    Attempt::Provisional(answer) => (Some(answer), Some(BTreeSet::new())),
                };
                let is_final = waiting.is_none();
                let before = std::mem::replace(&mut *shared.lock(), Progress { answer, waiting });
                before.waiting.iter().flatten().for_each(|subject| queue.add(subject));
                if is_final {
                    return;
                }
                tokio::time::sleep(backoff(FIRST_RETRY, failures, SLOWEST_RETRY)).await;
            }
        };
        let job = Arc::new(Job { progress, _task: JoinSet::from_iter([task]) });
        open.insert(key, Arc::downgrade(&job));
        job
    }
}

impl<T: Clone> Job<T> {
    /// `None` until the first try has ended. `subject` gets another pass when there is a new answer.
    pub fn answer_for(&self, subject: &Key) -> Option<T> {
        let mut progress = self.progress.lock();
        if let Some(waiting) = &mut progress.waiting {
            waiting.insert(subject.clone());
        }
        progress.answer.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;
    use crate::{queue::Next, telemetry::metrics};

    #[tokio::test(start_paused = true)]
    async fn a_job_is_shared_and_wakes_its_subjects_after_each_try_until_one_is_final() {
        let (queue, subject) = (Queue::new(metrics::get().queue("jobs")), Key::from("mesh"));
        let (jobs, tries) = (Jobs::new(queue.clone()), Arc::new(AtomicU32::new(0)));
        let counted = tries.clone();
        let job = jobs.get("input", move |_| {
            let tried = counted.fetch_add(1, Ordering::SeqCst) + 1;
            async move { if tried < 2 { Attempt::Provisional(tried) } else { Attempt::Final(tried) } }
        });
        assert!(Arc::ptr_eq(&job, &jobs.get("input", async |_| Attempt::Final(0))));

        for answer in [None, Some(1)] {
            assert_eq!(job.answer_for(&subject), answer);
            queue.done(queue.take().await, Next::Rest);
        }
        tokio::time::sleep(SLOWEST_RETRY * 2).await;

        assert_eq!((job.answer_for(&subject), tries.load(Ordering::SeqCst)), (Some(2), 2));
    }
}

//! Turns what a tool logs into status, which is written no more often than every few seconds.

use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::watch;
use windlass_api::tidb::{BrOperation, JobStatus, Progress};
use windlass_backup_protocol::{Tso, in_seconds};

use super::{Line, Run};
use crate::{
    error::{Error, Result},
    pod::Pod,
    stages::Staged,
    subject::{Kind, Subject},
};

const PERIOD: Duration = Duration::from_secs(5);
const MOST_STEPS: usize = 32;
const MOST_OPERATIONS: usize = 10;

/// What has been learnt from a log so far.
pub trait News<K>: Clone + Default {
    /// Whether the line told anything.
    fn hear(&mut self, line: &Line, now: Timestamp) -> bool;
    fn write(&self, resource: &mut K);
}

impl Run {
    /// Returns all the news. After a success the caller writes the last of it, with its final stage.
    pub async fn follow<K: Kind, N: News<K>>(&self, pod: &Pod, subject: &Subject<K>) -> Result<N> {
        let (heard, mut unwritten) = watch::channel(N::default());
        let hear = |text: &str| {
            Line::parse(text).map(|line| heard.send_if_modified(|news| news.hear(&line, Timestamp::now())));
        };
        let report = async {
            loop {
                _ = unwritten.changed().await;
                let news = unwritten.borrow_and_update().clone();
                if let Err(error) = subject.update(|resource| news.write(resource)).await {
                    tracing::warn!("cannot report progress: {error}");
                }
                tokio::time::sleep(PERIOD).await;
            }
        };
        let result =
            tokio::select! { biased; result = self.run(pod, hear) => result, never = report => never };
        let news = heard.borrow().clone();
        if let Err(Error::Failed(_) | Error::Unfinished(_)) = result {
            subject.update(|resource| news.write(resource)).await?;
        }
        result.map(|()| news)
    }
}

#[derive(Clone, Default)]
pub struct BrNews {
    steps: Vec<Progress>,
    operations: Vec<BrOperation>,
    /// Where a point-in-time restore ended.
    pub restored_to: Option<Tso>,
}

impl BrNews {
    /// br logs its progress on a timer, and so seldom the end.
    pub fn finished(mut self) -> Self {
        self.steps.iter_mut().for_each(|step| step.progress = 100.0);
        self
    }

    fn hear_step(&mut self, line: &Line, now: Timestamp) -> Option<()> {
        let percent = line.field("progress")?.strip_suffix('%')?.parse().ok();
        let progress = percent.filter(|percent| (0.0..=100.0).contains(percent))?;
        let step = Progress {
            step: line.field("step")?.into(),
            progress,
            last_transition_time: Some(in_seconds(now)),
        };
        let is_known = self.steps.iter().any(|known| known.step == step.step && known.progress == progress);
        (!is_known).then(|| set_step(&mut self.steps, step))
    }

    fn hear_operation(&mut self, line: &Line, now: Timestamp) -> Option<()> {
        let operation = BrOperation {
            operation_id: line.field("operation_id").filter(|id| !id.is_empty())?.into(),
            command: line.field("command").unwrap_or_default().into(),
            started_at: line.field("operation_started_at").and_then(time).map(in_seconds),
            observed_at: Some(in_seconds(now)),
        };
        add_operation(&mut self.operations, &operation);
        Some(())
    }
}

impl<K: Staged> News<K> for BrNews {
    fn hear(&mut self, line: &Line, now: Timestamp) -> bool {
        self.restored_to = line.field("restore-to").and_then(Tso::stored).or(self.restored_to);
        match &*line.message {
            "progress" => self.hear_step(line, now).is_some(),
            "BR operation started" => self.hear_operation(line, now).is_some(),
            _ => false,
        }
    }

    fn write(&self, resource: &mut K) {
        let JobStatus { progresses, br_operations, .. } = resource.stages();
        self.steps.iter().for_each(|step| set_step(progresses, step.clone()));
        self.operations.iter().rev().for_each(|operation| add_operation(br_operations, operation));
    }
}

fn time(text: &str) -> Option<Timestamp> {
    text.parse().or_else(|_| Timestamp::strptime("%Y/%m/%d %H:%M:%S%.f %:z", text)).ok()
}

fn set_step(steps: &mut Vec<Progress>, step: Progress) {
    match steps.iter().position(|known| known.step == step.step) {
        Some(at) => steps[at] = step,
        None if steps.len() < MOST_STEPS => steps.push(step),
        None => {}
    }
}

/// The newest comes first.
fn add_operation(operations: &mut Vec<BrOperation>, operation: &BrOperation) {
    if operations.iter().all(|known| known.operation_id != operation.operation_id) {
        operations.insert(0, operation.clone());
        operations.truncate(MOST_OPERATIONS);
    }
}

//! Reports the stages of a Backup or Restore that runs once.

use jiff::Timestamp;
use windlass_api::tidb::{Backup, JobStatus, Restore};
use windlass_backup_protocol::{Phase, Report, Stages};

use crate::{
    error::{Cause, Error, Result},
    pod::Pod,
    subject::{Kind, Subject},
};

/// Keeps a status readable. The whole text is in the Job's log.
const LONGEST_MESSAGE: usize = 2000;

pub trait Staged: Kind {
    fn stages(&mut self) -> &mut JobStatus;
}

impl Staged for Backup {
    fn stages(&mut self) -> &mut JobStatus {
        &mut self.status.get_or_insert_default().job
    }
}

impl Staged for Restore {
    fn stages(&mut self) -> &mut JobStatus {
        self.status.get_or_insert_default()
    }
}

impl<K: Staged> Subject<K> {
    /// Stores a stage together with `details`. It fails if the resource has been given another ending meanwhile.
    pub async fn advance(&self, report: Report, details: impl Fn(&mut K)) -> Result<K> {
        let change = |resource: &mut K| {
            if resource.stages().outcome().is_none() {
                details(resource);
                resource.stages().record(&report, Timestamp::now());
            }
        };
        let mut stored = self.update(change).await?;
        if !stored.stages().is_in(report.phase) {
            return Err(self.unreported(&format!("it has become {} meanwhile", stored.stages().phase)));
        }
        tracing::info!("stage {}", report.phase);
        Ok(stored)
    }

    /// Stores why the work ended early, if it did, and hands its result back.
    pub async fn conclude(&self, pod: &Pod, failed: Phase, result: Result<()>) -> Result<()> {
        match &result {
            Err(Error::Failed(cause)) => _ = self.advance(cause.report(failed, pod), |_| {}).await?,
            Err(Error::Unfinished(cause)) => {
                _ = self.advance(cause.report(Phase::Running, pod), |_| {}).await?
            }
            _ => {}
        }
        result
    }
}

impl Cause {
    pub fn report(&self, phase: Phase, pod: &Pod) -> Report {
        let mut message = pod.secrets.mask(&self.message);
        if message.len() > LONGEST_MESSAGE {
            message.replace_range(message.floor_char_boundary(LONGEST_MESSAGE).., "…");
        }
        phase.because(&self.reason.word(), message)
    }
}

pub fn record_size(backup: &mut Backup, bytes: u64) {
    let status = backup.status.get_or_insert_default();
    status.backup_size = bytes.try_into().unwrap_or(i64::MAX);
    status.backup_size_readable = readable(bytes);
}

/// In powers of 1000, as upstream has it.
fn readable(bytes: u64) -> String {
    let power = bytes.max(1).ilog(1000);
    let (amount, unit) =
        (bytes as f64 / 1000f64.powi(power as i32), ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);
    format!("{amount:.0$} {1}", usize::from(power > 0 && amount < 9.95), unit[power as usize])
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_read_in_powers_of_a_thousand() {
        let sizes = [0, 999, 1000, 9_960, 82_854_982, u64::MAX].map(super::readable);

        assert_eq!(sizes, ["0 B", "999 B", "1.0 kB", "10 kB", "83 MB", "18 EB"]);
    }
}

//! The series to alert on, for each schedule.

use std::{
    fmt,
    sync::atomic::{AtomicI64, Ordering::Relaxed},
};

use windlass_backup_protocol::{Mode, Tso};
use windlass_runtime::{
    Key, Runtime, Timestamp,
    prometheus_client::{
        encoding::{EncodeMetric, MetricEncoder},
        metrics::{MetricType, TypedMetric, family::Family, gauge::Gauge},
    },
};

use super::{
    retention,
    view::{Observed, checkpoint},
};

type Series = [(&'static str, String); 2];

#[derive(Default)]
pub struct Metrics {
    pub(super) last_success: Family<Series, Gauge>,
    pub(super) size: Family<Series, Gauge>,
    pub(super) checkpoint: Family<Series, Gauge>,
    pub(super) lag: Family<Series, SecondsSince>,
}

/// Worked out at each scrape, since a log that has stalled brings no pass.
#[derive(Debug, Default)]
pub struct SecondsSince(AtomicI64);

impl TypedMetric for SecondsSince {
    const TYPE: MetricType = MetricType::Gauge;
}

impl EncodeMetric for SecondsSince {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        encoder.encode_gauge(&(Timestamp::now().as_second() - self.0.load(Relaxed)).max(0))
    }

    fn metric_type(&self) -> MetricType {
        Self::TYPE
    }
}

fn series(key: &Key) -> Series {
    [("namespace", key.namespace.as_deref().unwrap_or_default().into()), ("schedule", key.name.to_string())]
}

impl Metrics {
    pub fn new(runtime: &Runtime) -> Self {
        let name = |end| format!("windlass_backup_schedule_{end}");
        Self {
            last_success: runtime
                .metric(&name("last_success_timestamp_seconds"), "When the newest good snapshot ended, or 0"),
            size: runtime
                .metric(&name("last_success_size_bytes"), "The size of the newest good snapshot, or 0"),
            checkpoint: runtime
                .metric(&name("log_checkpoint_timestamp_seconds"), "How far the log reaches, or 0"),
            lag: runtime.metric(&name("log_checkpoint_lag_seconds"), "How far the log is behind"),
        }
    }

    pub fn record(&self, observed: &Observed) {
        let schedule = &observed.family.schedule;
        let series = series(schedule.key());
        let newest = retention::newest_first(observed).first().map(|snapshot| snapshot.backup);
        self.last_success
            .get_or_create(&series)
            .set(newest.map_or(0, |it| it.completed.unwrap_or(it.created).as_second()));
        self.size.get_or_create(&series).set(newest.map_or(0, |backup| backup.size as i64));

        if schedule.spec.log_backup_template.is_none() && observed.own_log().is_none() {
            return self.forget_log(&series);
        }
        // A log that is asked for and has never started lags too.
        let log = observed.log.as_ref().filter(|log| log.mode == Mode::Log);
        let reach = log.and_then(|log| checkpoint(log)).map(Tso::time);
        let since = reach.or(log.map(|log| log.created)).unwrap_or(schedule.created());
        self.checkpoint.get_or_create(&series).set(reach.map_or(0, Timestamp::as_second));
        self.lag.get_or_create(&series).0.store(since.as_second(), Relaxed);
    }

    pub fn forget(&self, schedule: &Key) {
        let series = series(schedule);
        self.last_success.remove(&series);
        self.size.remove(&series);
        self.forget_log(&series);
    }

    fn forget_log(&self, series: &Series) {
        self.checkpoint.remove(series);
        self.lag.remove(series);
    }
}

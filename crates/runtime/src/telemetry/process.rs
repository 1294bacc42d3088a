//! The standard `process_*` metrics, read when they are scraped.

use std::fmt;

use procfs::WithCurrentSystemInfo;
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric},
    metrics::{counter::ConstCounter, gauge::ConstGauge},
};

#[derive(Debug)]
pub(super) struct Process;

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let Ok(process) = procfs::process::Process::myself() else { return Ok(()) };
        let (Ok(stat), Ok(boot), Ok(files)) = (process.stat(), procfs::boot_time_secs(), process.fd_count())
        else {
            return Ok(());
        };
        let seconds = |ticks: u64| ticks as f64 / procfs::ticks_per_second() as f64;
        let mut put = |name, help, metric: &dyn EncodeMetric| {
            metric.encode(encoder.encode_descriptor(name, help, None, metric.metric_type())?)
        };
        let started = boot as f64 + seconds(stat.starttime);
        put("process_cpu_seconds", "CPU time used.", &ConstCounter::new(seconds(stat.utime + stat.stime)))?;
        put(
            "process_resident_memory_bytes",
            "Memory in RAM.",
            &ConstGauge::new(stat.rss_bytes().get() as f64),
        )?;
        put("process_virtual_memory_bytes", "Address space in use.", &ConstGauge::new(stat.vsize as f64))?;
        put("process_open_fds", "Open files and sockets.", &ConstGauge::new(files as f64))?;
        put("process_start_time_seconds", "When it started, in Unix time.", &ConstGauge::new(started))
    }
}

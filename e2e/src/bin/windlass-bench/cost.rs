//! What an operator costs: its processes' memory and CPU, and its writes to the API server.

use std::collections::BTreeMap;

use anyhow::Context;
use windlass_e2e::{Admin, Running};

/// Summed over processes, each over its whole life.
pub struct Usage {
    pub peak_mib: f64,
    /// Now.
    pub resident_mib: f64,
    pub cpu_seconds: f64,
}

impl Usage {
    pub fn of(processes: &[Running]) -> anyhow::Result<Self> {
        let mut usage = Self { peak_mib: 0.0, resident_mib: 0.0, cpu_seconds: 0.0 };
        for process in processes {
            let process = procfs::process::Process::new(process.id().try_into()?)?;
            let (stat, status) = (process.stat()?, process.status()?);
            let (peak, resident) = status.vmhwm.zip(status.vmrss).context("the process has ended")?;
            usage.peak_mib += peak as f64 / 1024.0;
            usage.resident_mib += resident as f64 / 1024.0;
            usage.cpu_seconds += (stat.utime + stat.stime) as f64 / procfs::ticks_per_second() as f64;
        }
        Ok(usage)
    }
}

pub async fn server_metrics(admin: &Admin) -> anyhow::Result<String> {
    Ok(admin.client.request_text(http::Request::get("/metrics").body(Vec::new())?).await?)
}

/// The API server's own count of the writes it has been asked for, by resource.
pub async fn writes(admin: &Admin) -> anyhow::Result<BTreeMap<String, u64>> {
    let metrics = server_metrics(admin).await?;
    let mut writes = BTreeMap::new();
    for line in metrics.lines().filter(|line| line.starts_with("apiserver_request_total{")) {
        let label = |name: &str| line.split_once(&format!(",{name}=\""))?.1.split('"').next();
        if let (Some("POST" | "PUT" | "PATCH" | "APPLY" | "DELETE"), Some(resource)) =
            (label("verb"), label("resource"))
        {
            *writes.entry(resource.to_owned()).or_default() +=
                line.rsplit(' ').next().unwrap_or_default().parse::<u64>()?;
        }
    }
    Ok(writes)
}

pub async fn writes_since(
    admin: &Admin,
    before: &BTreeMap<String, u64>,
) -> anyhow::Result<BTreeMap<String, u64>> {
    let mut writes = writes(admin).await?;
    writes.iter_mut().for_each(|(resource, count)| *count -= before.get(resource).unwrap_or(&0));
    writes.retain(|_, count| *count > 0);
    Ok(writes)
}

//! Upstream's daemon metrics, for the dashboards and alerts that expect them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;
use kube::ResourceExt;
use windlass_runtime::Runtime;
use windlass_runtime::prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};

use super::observe::{Observed, Situation, Target};
use crate::change::Stage;
use crate::host::Host;

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    state: Latest,
    update: Latest,
    missing: Latest,
    drift: Gauge,
    failed_reboots: Counter,
    /// Of the change under way, as far as they have been counted.
    repeated_reboots: AtomicU32,
    pub kubelet_failures: Gauge,
}

/// At most one series, whose value is the time at which it got its labels.
struct Latest(Family<Labels, Gauge>);

impl Latest {
    fn show(&self, labels: Option<Labels>, now: Timestamp) {
        if labels.as_ref().is_none_or(|labels| self.0.get(labels).is_none()) {
            self.0.clear();
            labels.inspect(|labels| _ = self.0.get_or_create(labels).set(now.as_second()));
        }
    }
}

impl Metrics {
    pub fn new(runtime: &Runtime, host: &Host) -> Self {
        let release = host.read_text("/etc/os-release").unwrap_or_default();
        let field = |key| {
            let value = release.lines().find_map(|line| line.strip_prefix(key));
            value.unwrap_or_default().trim_matches(['"', '\'']).to_owned()
        };
        let os: Family<Labels, Gauge> =
            runtime.metric("mcd_host_os_and_version", "The host's operating system");
        os.get_or_create(&vec![("os", field("ID=")), ("version", field("VERSION_ID="))]).set(1);
        Self {
            state: Latest(runtime.metric("mcd_state", "When the node entered its state")),
            update: Latest(runtime.metric("mcd_update_state", "When the last update ended, and its error")),
            missing: Latest(runtime.metric("mcd_missing_mc", "Since when the target config cannot be found")),
            drift: runtime.metric("mcd_config_drift", "When drift was found, or 0"),
            failed_reboots: runtime.metric("mcd_reboots_failed", "Reboot requests that had to be repeated"),
            repeated_reboots: AtomicU32::new(0),
            kubelet_failures: runtime
                .metric("mcd_kubelet_state", "Kubelet health checks that have failed in a row"),
        }
    }

    pub fn show(&self, Observed { node, situation, .. }: &Observed, now: Timestamp) {
        self.state.show(
            Some(vec![
                ("state", node.progress().state.as_str().into()),
                ("reason", node.progress().reason.clone()),
            ]),
            now,
        );
        let (mut drifted, mut missing, mut repeated) = (false, None, 0);
        match situation {
            Situation::AtRest(rest) => {
                drifted = rest.drift.is_some();
                missing =
                    matches!(rest.target, Some(Target::Missing)).then(|| vec![("mc", node.desired().into())]);
                self.update.show(
                    Some(vec![("config", rest.current.source.name_any()), ("err", String::new())]),
                    now,
                );
            }
            Situation::Changing(changing) => match &changing.journal.stage {
                Stage::Activating { reboots } | Stage::Reactivating { reboots, .. } => {
                    repeated = reboots.requested.saturating_sub(1);
                }
                Stage::Reverted { failure } => {
                    let config = changing.journal.intent.to.name_any();
                    self.update.show(Some(vec![("config", config), ("err", failure.cause.clone())]), now);
                }
                _ => {}
            },
            Situation::UpstreamDaemon | Situation::Unreadable(_) => {}
        }
        self.missing.show(missing, now);
        self.failed_reboots
            .inc_by(repeated.saturating_sub(self.repeated_reboots.swap(repeated, Relaxed)).into());
        if drifted != (self.drift.get() != 0) {
            self.drift.set(if drifted { now.as_second() } else { 0 });
        }
    }
}

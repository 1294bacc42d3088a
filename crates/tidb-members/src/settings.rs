//! The flags that decisions depend on.

use std::time::Duration;

use clap::Parser;
use windlass_runtime::{parse_duration, parse_period};
use windlass_tidb_children::Component;

#[derive(Clone, Debug, Parser)]
#[command(about = None, long_about = None)]
pub struct Settings {
    /// How often the servers of a settled cluster are asked how they are
    #[arg(long, alias = "resync-duration", default_value = "30s", value_parser = parse_period, value_name = "TIME")]
    pub poll_period: Duration,

    /// The feature gate `AdvancedStatefulSet`.
    #[arg(skip)]
    pub advanced_sets: bool,
    /// Each program has the flags of its own kind.
    #[arg(skip)]
    pub tidb: TidbSettings,
    #[arg(skip)]
    pub dm: DmSettings,

    /// Add a replica for each member that stays down
    #[arg(long, default_value_t = true, help_heading = "Failover")]
    pub auto_failover: bool,

    /// Keep PodDisruptionBudgets, and move leaders off cordoned nodes
    #[arg(long, default_value_t = true, help_heading = "Drains")]
    pub disruption_budgets: bool,
    /// How long a drain waits for a member's leaders to move
    #[arg(long, default_value = "10m", value_parser = parse_duration, value_name = "TIME", help_heading = "Drains")]
    pub drain_handover_timeout: Duration,
    /// How long a drain waits for the other members to be healthy; 0 is for ever
    #[arg(long, default_value = "2h", value_parser = parse_duration, value_name = "TIME", help_heading = "Drains")]
    pub drain_hold_limit: Duration,
    /// How long a pod that may be evicted, and is not, keeps others waiting
    #[arg(long, default_value = "5m", value_parser = parse_period, value_name = "TIME", help_heading = "Drains")]
    pub drain_turn: Duration,
}

#[derive(Clone, Debug, Parser)]
#[command(about = None, long_about = None)]
pub struct TidbSettings {
    /// The image of each cluster's discovery service, and of initializers' Jobs
    #[arg(long, default_value = concat!("localhost/windlass-tidb-cluster:", env!("CARGO_PKG_VERSION")), value_name = "IMAGE")]
    pub tidb_discovery_image: String,
    /// The feature gate `VolumeReplacing`.
    #[arg(skip)]
    pub replaces_volumes: bool,
    /// How long a PD member may be unhealthy
    #[arg(long, default_value = "5m", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub pd_failover_period: Duration,
    /// How long PD may call a TiKV store Down
    #[arg(long, default_value = "5m", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub tikv_failover_period: Duration,
    /// How long a TiDB server may be unhealthy
    #[arg(long, default_value = "5m", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub tidb_failover_period: Duration,
    /// How long PD may call a TiFlash store Down
    #[arg(long, default_value = "5m", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub tiflash_failover_period: Duration,
    /// Note in a failure record when the member's node is at fault
    #[arg(long, help_heading = "Failover")]
    pub detect_node_failure: bool,
    /// After this long, a failed member's node counts as at fault; 0 is never
    #[arg(long, default_value = "24h", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub pod_hard_recovery_period: Duration,
}

#[derive(Clone, Debug, Parser)]
#[command(about = None, long_about = None)]
pub struct DmSettings {
    /// The image of each cluster's discovery service
    #[arg(long, default_value = concat!("localhost/windlass-dm-cluster:", env!("CARGO_PKG_VERSION")), value_name = "IMAGE")]
    pub tidb_discovery_image: String,
    /// How long a DM master may be unhealthy
    #[arg(long, default_value = "5m", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub dm_master_failover_period: Duration,
    /// How long a DM worker may be offline
    #[arg(long, default_value = "5m", value_parser = parse_duration, value_name = "TIME", help_heading = "Failover")]
    pub dm_worker_failover_period: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

impl Default for TidbSettings {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

impl Default for DmSettings {
    fn default() -> Self {
        Self::parse_from([""])
    }
}

impl Settings {
    /// `None` for a component that has no failover.
    pub(crate) fn failover_period(&self, component: Component) -> Option<Duration> {
        match component {
            Component::Pd => Some(self.tidb.pd_failover_period),
            Component::TiKv => Some(self.tidb.tikv_failover_period),
            Component::TiDb => Some(self.tidb.tidb_failover_period),
            Component::TiFlash => Some(self.tidb.tiflash_failover_period),
            Component::DmMaster => Some(self.dm.dm_master_failover_period),
            Component::DmWorker => Some(self.dm.dm_worker_failover_period),
            _ => None,
        }
    }
}

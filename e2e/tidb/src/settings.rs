//! How fast things happen in a cluster.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Leaders, regions and tables move once in this time.
    pub tick: Duration,
    /// How long PD takes to replace a leader that it lost, or to carry out a transfer.
    pub election: Duration,
    /// The time between a store's heartbeats, and before its first.
    pub heartbeat: Duration,
    /// The silence after which a store is `Disconnected`.
    pub disconnect_after: Duration,
    /// The silence after which a store is `Down`, and its regions are rebuilt elsewhere.
    pub down_after: Duration,
    pub regions: u32,
    pub leaders_per_tick: u32,
    pub regions_per_tick: u32,
    /// The tables that TiCDC replicates. One moves in each tick.
    pub tables: u32,
    /// The databases that DM replicates, each by one worker.
    pub sources: usize,
}

impl Default for Settings {
    /// PD's own limits on silence, in a cluster that otherwise settles within a second.
    fn default() -> Self {
        Self {
            tick: Duration::from_millis(100),
            election: Duration::from_millis(200),
            heartbeat: Duration::from_millis(100),
            disconnect_after: Duration::from_secs(20),
            down_after: Duration::from_secs(30 * 60),
            regions: 60,
            leaders_per_tick: 5,
            regions_per_tick: 15,
            tables: 6,
            sources: 2,
        }
    }
}

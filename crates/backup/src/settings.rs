//! The flags that decisions depend on.

use std::time::Duration;

use clap::Parser;
use jiff::tz::TimeZone;
use windlass_runtime::parse_period;

#[derive(Clone, Debug, Parser)]
#[command(about = None, long_about = None)]
pub struct Settings {
    /// The image of the Jobs: this program's own
    #[arg(long, default_value = concat!("localhost/windlass-backup:", env!("CARGO_PKG_VERSION")), value_name = "IMAGE")]
    pub job_image: String,
    /// The image that holds br, unless a resource has a toolImage. Without a tag it gets TiKV's
    #[arg(long, default_value = "pingcap/br", value_name = "IMAGE")]
    pub br_image: String,
    /// The image that holds dumpling, unless a Backup has a toolImage
    #[arg(long, default_value = "pingcap/dumpling:v8.5.3", value_name = "IMAGE")]
    pub dumpling_image: String,
    /// The image that holds lightning, unless a Restore has a toolImage
    #[arg(long, default_value = "pingcap/tidb-lightning:v8.5.3", value_name = "IMAGE")]
    pub lightning_image: String,
    /// How often the state and the checkpoint of each log backup are read from PD
    #[arg(long, default_value = "1m", value_parser = parse_period, value_name = "TIME")]
    pub log_poll_period: Duration,
    /// The zone of cron expressions, and of times that have no offset
    #[arg(long, env = "TZ", default_value = "UTC", value_parser = parse_zone, value_name = "NAME")]
    pub time_zone: TimeZone,
}

impl Default for Settings {
    fn default() -> Self {
        Self::parse_from([crate::NAME, "--time-zone=UTC"])
    }
}

fn parse_zone(name: &str) -> Result<TimeZone, jiff::Error> {
    if name.is_empty() { Ok(TimeZone::UTC) } else { TimeZone::get(name) }
}

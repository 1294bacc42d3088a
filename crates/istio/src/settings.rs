//! The administrator's choices.

use std::{path::PathBuf, time::Duration};

use semver::Version;
use url::Url;
use windlass_runtime::{http_url, parse_period};

use crate::charts::parse_version;

#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    #[command(flatten)]
    pub render: RenderSettings,
    /// Serve only the resources of this revision. By default, all
    #[arg(long, env = "REVISION", default_value = "", hide_default_value = true, value_name = "NAME")]
    pub revision: String,
    /// How long a workload may be unready before its component shows ERROR
    #[arg(long, env = "WAIT_FOR_RESOURCES_TIMEOUT", default_value = "5m", value_parser = parse_period, value_name = "TIME")]
    pub ready_timeout: Duration,
}

#[derive(Clone, Debug, clap::Args)]
pub struct RenderSettings {
    /// A folder that holds VERSION/manifests, as in Istio's release archives
    #[arg(long, value_name = "FOLDER")]
    pub charts_dir: Option<PathBuf>,
    /// The version of a new installation that asks for none. By default, the newest in --charts-dir
    #[arg(long, value_parser = parse_version, value_name = "VERSION")]
    pub default_version: Option<Version>,
    /// The images' registry and path when a resource gives no hub. By default, the release's own
    #[arg(long, value_name = "PREFIX")]
    pub default_hub: Option<String>,
    /// Download a version that is not in --charts-dir
    #[arg(long, default_value_t = true)]
    pub download: bool,
    /// Where VERSION/istio-VERSION-linux-amd64.tar.gz and its .sha256 are downloaded from
    #[arg(long, default_value = "https://github.com/istio/istio/releases/download", value_parser = public_url, value_name = "URL")]
    pub releases_url: Url,
    /// The SHA-256 that an archive must have, in place of the published one, as VERSION=HEX
    #[arg(long, value_delimiter = ',', value_parser = parse_checksum, value_name = "SUMS")]
    pub release_checksums: Vec<(Version, String)>,
    /// Where downloaded charts are kept. By default ~/.cache/windlass/istio
    #[arg(long, value_name = "FOLDER")]
    pub cache_dir: Option<PathBuf>,
    /// The helm program
    #[arg(long, default_value = "helm", value_name = "FILE")]
    pub helm: PathBuf,
    /// How long helm may take over one chart
    #[arg(long, default_value = "1m", value_parser = parse_period, value_name = "TIME")]
    pub render_timeout: Duration,
    /// Go on with a warning when validation fails or injectors overlap
    #[arg(long)]
    pub force: bool,
}

/// Flags are shown by the debug listener, and this one in the status too.
fn public_url(text: &str) -> Result<Url, String> {
    let url = http_url(text)?;
    let is_plain = url.username().is_empty() && url.password().is_none() && url.query().is_none();
    if is_plain { Ok(url) } else { Err("it must have no user, password or query".into()) }
}

fn parse_checksum(text: &str) -> Result<(Version, String), String> {
    let (version, sum) = text.split_once('=').ok_or("expected VERSION=HEX")?;
    match hex::decode(sum.trim()) {
        Ok(bytes) if bytes.len() == 32 => Ok((parse_version(version)?, hex::encode(bytes))),
        _ => Err("a SHA-256 has 64 hexadecimal digits".into()),
    }
}

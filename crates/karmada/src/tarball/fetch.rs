//! Gets a tarball from a folder, from upstream's cache or from its URL.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};
use tokio::task::spawn_blocking;
use windlass_runtime::{Attempt, Download};

use super::{Bundle, Source, Tarball, bundle::MAX_PACKED};

/// Where upstream keeps its downloads, and so where its users put a tarball by hand.
const UPSTREAM_CACHE: &str = "/var/lib/karmada/cache";
const TIMEOUT: Duration = Duration::from_secs(60);
const TOO_LARGE: &str = "it is over the limit of 16 MiB";

/// With the policy `Always`, the resource's UID and generation, so that each edit downloads anew.
pub type Occasion = Option<(Arc<str>, i64)>;

/// A failure is tried again.
pub async fn attempt((source, occasion): (Source, Occasion)) -> Attempt<Tarball> {
    match obtain(&source, occasion.is_none()).await {
        Ok(bundle) => Attempt::Final(Tarball::Ready(Arc::new(bundle))),
        Err(error) => Attempt::Provisional(Tarball::Failed(format!("{error:#}"))),
    }
}

async fn obtain(source: &Source, may_reuse: bool) -> anyhow::Result<Bundle> {
    let mut context = format!("cannot use the tarball {source}");
    if let Some(file) = &source.file {
        match from_file(file.clone())
            .await
            .with_context(|| format!("cannot use the tarball {}", file.display()))?
        {
            Some(bundle) => return Ok(bundle),
            None => context = format!("there is no {}, and {context}", file.display()),
        }
    }
    let cached =
        Path::new(UPSTREAM_CACHE).join(hex::encode(Sha256::digest(source.url.as_str()))).join("crds.tar.gz");
    // Upstream leaves a download there even if it was cut short.
    if may_reuse && let Ok(Some(bundle)) = from_file(cached).await {
        return Ok(bundle);
    }
    let download = async {
        let (url, proxy, mut packed) = (&source.url, source.proxy.as_ref(), Vec::new());
        Download { url, proxy, limit_mib: MAX_PACKED >> 20, timeout: TIMEOUT }.write_to(&mut packed).await?;
        spawn_blocking(move || unpack(&packed)).await?
    };
    download.await.context(context)
}

async fn from_file(path: PathBuf) -> anyhow::Result<Option<Bundle>> {
    let read = move || {
        let mut packed = Vec::new();
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?.take(MAX_PACKED + 1).read_to_end(&mut packed)?,
        };
        ensure!(packed.len() as u64 <= MAX_PACKED, TOO_LARGE);
        unpack(&packed).map(Some)
    };
    spawn_blocking(read).await?
}

/// Drops the cause, which may quote what a server sent.
fn unpack(packed: &[u8]) -> anyhow::Result<Bundle> {
    Bundle::unpack(packed).map_err(|error| anyhow::anyhow!("{error}"))
}

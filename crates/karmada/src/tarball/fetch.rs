//! Gets tarballs in the background, once for all the instances that need the same one.

use std::{
    collections::{BTreeSet, HashMap},
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::task::{JoinSet, spawn_blocking};
use windlass_runtime::{Key, Queue};

use super::{Bundle, Source, Tarball, bundle::MAX_PACKED};

/// Where upstream keeps its downloads, and so where its users put a tarball by hand.
const UPSTREAM_CACHE: &str = "/var/lib/karmada/cache";
const TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_secs(5);
const SLOWEST_RETRY: Duration = Duration::from_secs(300);
const TOO_LARGE: &str = "it is over the limit of 16 MiB";

/// With the policy `Always`, the resource's UID and generation, so that each edit downloads anew.
type Occasion = Option<(Arc<str>, i64)>;

pub struct Downloads {
    queue: Queue,
    open: Mutex<HashMap<(Source, Occasion), Weak<Download>>>,
}

/// It is tried until it succeeds, and forgotten when nobody holds it.
pub struct Download {
    progress: Arc<Mutex<Progress>>,
    _task: JoinSet<()>,
}

struct Progress {
    tarball: Tarball,
    waiting: BTreeSet<Key>,
}

impl Downloads {
    pub fn new(queue: Queue) -> Self {
        Self { queue, open: Mutex::default() }
    }

    pub fn get(&self, source: Source, occasion: Occasion) -> Arc<Download> {
        let (mut open, key) = (self.open.lock(), (source, occasion));
        if let Some(download) = open.get(&key).and_then(Weak::upgrade) {
            return download;
        }
        open.retain(|_, download| download.strong_count() > 0);
        let progress = Arc::new(Mutex::new(Progress { tarball: Tarball::Pending, waiting: BTreeSet::new() }));
        let task = keep_trying(key.0.clone(), key.1.is_none(), progress.clone(), self.queue.clone());
        let download = Arc::new(Download { progress, _task: JoinSet::from_iter([task]) });
        open.insert(key, Arc::downgrade(&download));
        download
    }
}

impl Download {
    /// `subject` gets another pass when the answer changes.
    pub fn state_for(&self, subject: &Key) -> Tarball {
        let mut progress = self.progress.lock();
        if !matches!(progress.tarball, Tarball::Ready(_)) {
            progress.waiting.insert(subject.clone());
        }
        progress.tarball.clone()
    }
}

async fn keep_trying(source: Source, may_reuse: bool, progress: Arc<Mutex<Progress>>, queue: Queue) {
    let mut pause = FIRST_RETRY;
    loop {
        let tarball = match obtain(&source, may_reuse).await {
            Ok(bundle) => Tarball::Ready(Arc::new(bundle)),
            Err(error) => Tarball::Failed(format!("{error:#}")),
        };
        let is_done = matches!(tarball, Tarball::Ready(_));
        let before = std::mem::replace(&mut *progress.lock(), Progress { tarball, waiting: BTreeSet::new() });
        before.waiting.iter().for_each(|subject| queue.add(subject));
        if is_done {
            return;
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(SLOWEST_RETRY);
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
        // The outer errors repeat the whole URL.
        let packed = download(source).await.map_err(|error| anyhow::anyhow!("{}", error.root_cause()))?;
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

async fn download(source: &Source) -> anyhow::Result<Vec<u8>> {
    let mut client = reqwest::Client::builder().timeout(TIMEOUT);
    if let Some(proxy) = &source.proxy {
        client = client.proxy(reqwest::Proxy::all(proxy.clone())?);
    }
    let mut response =
        client.build()?.get(source.url.clone()).send().await.map_err(reqwest::Error::without_url)?;
    ensure!(response.status() == 200, "the server answered {}", response.status());
    ensure!(response.content_length().is_none_or(|length| length <= MAX_PACKED), TOO_LARGE);
    let mut packed = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        packed.extend(chunk);
        ensure!(packed.len() as u64 <= MAX_PACKED, TOO_LARGE);
    }
    Ok(packed)
}

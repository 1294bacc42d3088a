//! Deletes a prefix or one archive, a page at a time, and then looks whether it is gone.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use object_store::{ObjectStore, ObjectStoreExt, path::Path};
use windlass_api::tidb::CleanOption;
use windlass_backup_protocol::{Place, Provider};

use super::{Pace, Storage, blocking, fault, file, folder, path};
use crate::error::{Reason, Result};

/// The most that S3 deletes in one request.
const BATCH: usize = 1000;
const LARGEST_PAGE: usize = 100_000;

impl Storage<'_> {
    pub async fn remove_prefix(&self, prefix: &Place, options: &CleanOption) -> Result<()> {
        if prefix.provider == Provider::Local {
            let (mount, top) = (self.mount(), file(prefix));
            return self.pod.unless_stopped(blocking(move || folder::remove_folder(&mount, &top))).await;
        }
        self.removing(options, async |store| sweep(store, prefix, options).await).await
    }

    /// With the half of it that upstream's Job may have left.
    pub async fn remove_archive(&self, archive: &Place, options: &CleanOption) -> Result<()> {
        if archive.provider == Provider::Local {
            return folder::remove_file(&self.mount(), &file(archive));
        }
        // Asking for one object does not tell a missing bucket from a missing object.
        self.is_in_use(archive).await?;
        let remove = async |store: &dyn ObjectStore| {
            for place in [archive.clone(), format!("{archive}.tmp").parse()?] {
                delete(store, vec![path(&place)?]).await.map_err(fault(&place))?;
                if exists(store, &path(&place)?).await.map_err(fault(&place))? {
                    return Err(remains(archive, place.key()));
                }
            }
            Ok(())
        };
        self.removing(options, remove).await
    }

    async fn removing(
        &self,
        options: &CleanOption,
        remove: impl AsyncFn(&dyn ObjectStore) -> Result<()>,
    ) -> Result<()> {
        let insist = async {
            let store = self.clients.store(Pace::Patient, !options.disable_batch_concurrency).await?;
            let may_pass = [Reason::StorageUnavailable, Reason::StorageError];
            for tries in 1..positive(options.retry_count, 5) {
                match remove(&*store).await {
                    Err(error) if may_pass.iter().any(|reason| error.is(*reason)) => {
                        tracing::warn!("trying again: {}", self.pod.secrets.mask(&error.to_string()));
                    }
                    result => return result,
                }
                if options.backoff_enabled {
                    tokio::time::sleep(Duration::from_millis(100) * 2u32.pow(tries.min(9) as u32)).await;
                }
            }
            remove(&*store).await
        };
        self.pod.unless_stopped(insist).await
    }
}

async fn sweep(store: &dyn ObjectStore, prefix: &Place, options: &CleanOption) -> Result<()> {
    let (batch, concurrency) = match prefix.provider == Provider::Gcs || options.disable_batch_concurrency {
        true => (1, positive(options.routine_concurrency, 100)),
        false => (BATCH, positive(options.batch_concurrency, 10)),
    };
    let top = path(prefix)?;
    // A folder's marker `a/b/` is listed as `a/b`, which is the name of an object that is not ours.
    let list = || store.list(Some(&top)).try_filter(|object| std::future::ready(object.location != top));
    let page_size = positive(options.page_size, 10_000).min(LARGEST_PAGE);
    let mut pages = list().map_ok(|object| object.location).try_chunks(page_size);
    while let Some(page) = pages.try_next().await.map_err(|partial| fault(prefix)(partial.1))? {
        let requests = stream::iter(page.chunks(batch)).map(|paths| delete(store, paths.to_vec()));
        requests.buffer_unordered(concurrency).try_collect::<()>().await.map_err(fault(prefix))?;
    }
    let mut left = list();
    while let Some(object) = left.try_next().await.map_err(fault(prefix))? {
        // Markers further down cannot be named either. They hold nothing.
        if object.size > 0 || exists(store, &object.location).await.map_err(fault(prefix))? {
            return Err(remains(prefix, object.location.as_ref()));
        }
    }
    Ok(())
}

async fn delete(store: &dyn ObjectStore, paths: Vec<Path>) -> object_store::Result<()> {
    let mut results = store.delete_stream(stream::iter(paths).map(Ok).boxed());
    while let Some(result) = results.next().await {
        found(result)?;
    }
    Ok(())
}

async fn exists(store: &dyn ObjectStore, path: &Path) -> object_store::Result<bool> {
    found(store.head(path).await)
}

fn found<T>(result: object_store::Result<T>) -> object_store::Result<bool> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(false),
        other => other.map(|_| true),
    }
}

fn remains(place: &Place, key: &str) -> crate::error::Error {
    Reason::StorageError.because(format!("{place}: {key} is still there after it was deleted"))
}

fn positive(given: Option<impl TryInto<usize>>, default: usize) -> usize {
    given.and_then(|number| number.try_into().ok()).filter(|number| *number > 0).unwrap_or(default)
}

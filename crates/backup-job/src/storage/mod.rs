//! A bucket or a mounted folder: finding, listing and reading what is in it.

mod clean;
mod client;
mod fault;
mod folder;
mod upload;

use std::{
    io::{BufReader, Read},
    path::PathBuf,
    sync::Arc,
};

pub use client::aws_credentials;
use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use object_store::{GetOptions, ObjectStore, ObjectStoreExt, path::Path};
use tokio::{io::AsyncWriteExt, sync::OnceCell};
use tokio_util::io::SyncIoBridge;
use windlass_api::tidb::StorageProvider;
use windlass_backup_protocol::{Place, Provider};

use self::{
    client::{Clients, Pace},
    fault::fault,
};
use crate::{
    error::{Reason, Result},
    pod::Pod,
};

/// Objects are read in ranges, each with its own retries, so that a download of hours survives a broken connection.
const RANGE: u64 = 8 << 20;
const PIPE: usize = 256 << 10;

pub struct Storage<'a> {
    pod: &'a Pod,
    clients: Clients<'a>,
    brisk: OnceCell<Arc<dyn ObjectStore>>,
    patient: OnceCell<Arc<dyn ObjectStore>>,
}

pub struct Object {
    pub place: Place,
    pub size: u64,
    pub written: Timestamp,
    version: Option<String>,
}

impl<'a> Storage<'a> {
    /// For the bucket or the volume of `place`. Nothing is sent yet.
    pub fn new(pod: &'a Pod, spec: &'a StorageProvider, place: &Place) -> Self {
        pod.secrets.add_signature_of(spec);
        let clients = Clients::new(pod, spec, place.bucket());
        Self { pod, clients, brisk: OnceCell::new(), patient: OnceCell::new() }
    }

    async fn store(&self, pace: Pace) -> Result<&Arc<dyn ObjectStore>> {
        let cell = if pace == Pace::Brisk { &self.brisk } else { &self.patient };
        cell.get_or_try_init(|| self.clients.store(pace, true)).await
    }

    /// Whether anything lies under the prefix. It gives up soon, and so is the check of the storage itself.
    pub async fn is_in_use(&self, prefix: &Place) -> Result<bool> {
        if prefix.provider == Provider::Local {
            return folder::is_in_use(&self.mount(), &file(prefix));
        }
        let look = async {
            let path = path(prefix)?;
            let mut objects = self.store(Pace::Brisk).await?.list(Some(&path));
            // A console's "new folder" is an object with the prefix's own name.
            while let Some(object) = objects.try_next().await.map_err(fault(prefix))? {
                if object.location != path {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        self.pod.unless_stopped(look).await
    }

    /// Fails with [`Reason::BackupNotFound`] if there is none.
    pub async fn find(&self, place: &Place) -> Result<Object> {
        self.find_at(Pace::Patient, place).await
    }

    /// The check of a storage from which one object is read. Credentials that cannot list are enough.
    pub async fn find_promptly(&self, place: &Place) -> Result<Object> {
        let found = self.find_at(Pace::Brisk, place).await;
        // The answer about one object has no body to tell a missing bucket by.
        if found.as_ref().is_err_and(|error| error.is(Reason::BackupNotFound)) {
            self.is_in_use(place).await?;
        }
        found
    }

    async fn find_at(&self, pace: Pace, place: &Place) -> Result<Object> {
        let look = async {
            match self.store(pace).await?.head(&path(place)?).await {
                Ok(found) => Ok(Object {
                    place: place.clone(),
                    size: found.size,
                    written: Timestamp::from_second(found.last_modified.timestamp()).unwrap_or_default(),
                    version: found.e_tag,
                }),
                Err(object_store::Error::NotFound { .. }) => {
                    Err(Reason::BackupNotFound.because(format!("{place} does not exist")))
                }
                Err(error) => Err(fault(place)(error)),
            }
        };
        self.pod.unless_stopped(look).await
    }

    /// Visits each object's name below the prefix, and its size.
    pub async fn each_under(&self, prefix: &Place, mut visit: impl FnMut(&str, u64)) -> Result<()> {
        let list = async {
            if prefix.provider == Provider::Local {
                return folder::each_under(&file(prefix), visit).await;
            }
            let mut objects = self.store(Pace::Patient).await?.list(Some(&path(prefix)?));
            while let Some(object) = objects.try_next().await.map_err(fault(prefix))? {
                let below = object.location.as_ref().strip_prefix(prefix.key()).unwrap_or_default();
                visit(below.trim_start_matches('/'), object.size);
            }
            Ok(())
        };
        self.pod.unless_stopped(list).await
    }

    /// Streams the object through `parse`, on a thread of its own. A failure of the storage is not blamed on the content.
    pub async fn read<T: Send + 'static>(
        &self,
        object: &Object,
        parse: impl FnOnce(&mut dyn Read) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (mut pipe, far_end) = tokio::io::duplex(PIPE);
        let parsed = blocking(move || parse(&mut BufReader::with_capacity(PIPE, SyncIoBridge::new(far_end))));
        let download = async move {
            let (store, path) = (self.store(Pace::Patient).await?, &path(&object.place)?);
            let fetch = |start: u64| async move {
                let range = Some((start..object.size.min(start + RANGE)).into());
                let options = GetOptions { range, if_match: object.version.clone(), ..Default::default() };
                store.get_opts(path, options).await?.bytes().await
            };
            let mut ranges =
                futures::stream::iter((0..object.size).step_by(RANGE as usize)).map(fetch).buffered(2);
            while let Some(bytes) = ranges.try_next().await.map_err(fault(&object.place))? {
                // The parser has stopped, and tells why.
                if pipe.write_all(&bytes).await.is_err() {
                    break;
                }
            }
            Ok(())
        };
        let (downloaded, parsed) = tokio::join!(self.pod.unless_stopped(download), parsed);
        downloaded.and(parsed)
    }

    fn mount(&self) -> PathBuf {
        Place::root_of(self.clients.spec).map(|root| file(&root)).unwrap_or_default()
    }
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// `Path::from` would escape some characters, and so name another object than br does.
fn path(place: &Place) -> Result<Path> {
    Path::parse(place.key())
        .map_err(|_| Reason::InvalidSpec.because(format!("{:?} holds a control character", place.key())))
}

fn file(place: &Place) -> PathBuf {
    format!("/{}", place.key()).into()
}

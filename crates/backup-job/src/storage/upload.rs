//! Uploads a stream in parts. The object appears only once all of it has been written.

use std::{io::Write, time::Duration};

use object_store::{
    Attribute, Attributes, MultipartUpload, PutMultipartOptions,
    multipart::{MultipartStore, PartId},
    path::Path,
};
use tokio::io::{AsyncReadExt, DuplexStream};
use tokio_util::io::SyncIoBridge;
use windlass_api::tidb::StorageProvider;
use windlass_backup_protocol::{Place, Provider};

use super::{PIPE, Pace, Storage, blocking, fault, file, folder, path};
use crate::error::{Reason, Result};

const SMALLEST_PART: u64 = 8 << 20;
/// S3 takes 10,000. The rest is room for headers, and for data that gzip makes larger.
const MOST_PARTS: u64 = 9000;
const ABORT_TIMEOUT: Duration = Duration::from_secs(5);

impl Storage<'_> {
    /// Stores what `produce` writes, which is about `at_most` bytes or fewer, and returns its length.
    pub async fn upload(
        &self,
        place: &Place,
        at_most: u64,
        produce: impl FnOnce(&mut dyn Write) -> Result<()> + Send + 'static,
    ) -> Result<u64> {
        let mut upload = self.pod.unless_stopped(self.begin(place)).await?;
        let (pipe, far_end) = tokio::io::duplex(PIPE);
        let produced = blocking(move || produce(&mut SyncIoBridge::new(far_end)));
        let part_size = SMALLEST_PART.max(at_most / MOST_PARTS);
        let (sent, produced) =
            tokio::join!(self.pod.unless_stopped(upload.send(pipe, part_size, place)), produced);
        let result = match sent.and_then(|length| produced.map(|()| length)) {
            Ok(length) => upload.complete().await.map(|()| length).map_err(fault(place)),
            Err(error) => Err(error),
        };
        if result.is_err() && !matches!(tokio::time::timeout(ABORT_TIMEOUT, upload.abort()).await, Ok(Ok(())))
        {
            tracing::warn!("the parts of the unfinished upload to {place} could not be removed");
        }
        if result.is_ok() && place.provider == Provider::Local {
            let written = file(place);
            blocking(move || folder::sync(&written)).await?;
        }
        result
    }

    /// Whether what is uploaded goes where it takes hours to get back.
    pub fn is_offline(&self) -> bool {
        let class = self.class().to_uppercase();
        match self.clients.spec {
            StorageProvider { s3: None, gcs: Some(_), .. } => false,
            _ => ["GLACIER", "DEEP_ARCHIVE", "ARCHIVE"].contains(&&*class),
        }
    }

    fn class(&self) -> &str {
        match self.clients.spec {
            StorageProvider { s3: Some(s3), .. } => &s3.storage_class,
            StorageProvider { gcs: Some(gcs), .. } => &gcs.storage_class,
            StorageProvider { azblob: Some(blob), .. } => &blob.access_tier,
            _ => "",
        }
    }

    async fn begin(&self, place: &Place) -> Result<Upload> {
        let class = Some(self.class().to_owned()).filter(|class| !class.is_empty());
        let attributes = Attributes::from_iter(class.map(|class| (Attribute::StorageClass, class)));
        let (path, options) = (path(place)?, PutMultipartOptions::from(attributes));
        let begun = match self.clients.with_and_without_acl().await? {
            None => {
                self.store(Pace::Patient).await?.put_multipart_opts(&path, options).await.map(Upload::Plain)
            }
            Some([with, store]) => {
                let id = with.create_multipart_opts(&path, options).await;
                id.map(|id| Upload::WithAcl { store, path, id, parts: Vec::new() })
            }
        };
        begun.map_err(fault(place))
    }
}

enum Upload {
    Plain(Box<dyn MultipartUpload>),
    /// object_store has no ACLs, only headers for every request of a client, and a part must carry none.
    WithAcl {
        store: Box<dyn MultipartStore>,
        path: Path,
        id: String,
        parts: Vec<PartId>,
    },
}

impl Upload {
    /// One part is sent while the next is made.
    async fn send(&mut self, mut pipe: DuplexStream, part_size: u64, place: &Place) -> Result<u64> {
        let mut next = async || {
            let mut part = Vec::with_capacity(part_size as usize);
            let read = (&mut pipe).take(part_size).read_to_end(&mut part).await;
            read.map(|_| part).map_err(|error| Reason::VolumeError.because(error))
        };
        let (mut part, mut length) = (next().await?, 0);
        while !part.is_empty() {
            length += part.len() as u64;
            let put = async { self.put(part).await.map_err(fault(place)) };
            ((), part) = tokio::try_join!(put, next())?;
        }
        Ok(length)
    }

    async fn put(&mut self, part: Vec<u8>) -> object_store::Result<()> {
        match self {
            Self::Plain(upload) => upload.put_part(part.into()).await?,
            Self::WithAcl { store, path, id, parts } => {
                parts.push(store.put_part(path, id, parts.len(), part.into()).await?);
            }
        }
        Ok(())
    }

    async fn complete(&mut self) -> object_store::Result<()> {
        match self {
            Self::Plain(upload) => upload.complete().await.map(drop),
            Self::WithAcl { store, path, id, parts } => {
                store.complete_multipart(path, id, parts.clone()).await.map(drop)
            }
        }
    }

    async fn abort(&mut self) -> object_store::Result<()> {
        match self {
            Self::Plain(upload) => upload.abort().await,
            Self::WithAcl { store, path, id, .. } => store.abort_multipart(path, id).await,
        }
    }
}

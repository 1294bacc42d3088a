//! One prefix of an S3 bucket, or one local folder.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use futures::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};

use crate::brpb::{S3, StorageBackend};

#[derive(Clone)]
pub struct Storage(Arc<dyn ObjectStore>);

impl Storage {
    /// A whole bucket.
    pub fn s3(endpoint: &str, bucket: &str, access_key: &str, secret_key: &str) -> Result<Self> {
        let s3 = S3 {
            endpoint: endpoint.into(),
            bucket: bucket.into(),
            access_key: access_key.into(),
            secret_access_key: secret_key.into(),
            ..Default::default()
        };
        Self::open(&StorageBackend { s3: Some(s3), local: None })
    }

    pub fn open(backend: &StorageBackend) -> Result<Self> {
        let s3 = match backend {
            StorageBackend { s3: Some(s3), .. } => s3,
            StorageBackend { local: Some(local), .. } => {
                std::fs::create_dir_all(&local.path)?;
                return Ok(Self(Arc::new(LocalFileSystem::new_with_prefix(&local.path)?)));
            }
            _ => bail!("the stand-in plays only S3 and local storage"),
        };
        // The defaults are Amazon's endpoint and a cloud's metadata service, and a test must reach neither.
        ensure!(
            !s3.endpoint.is_empty() && !s3.access_key.is_empty(),
            "the stand-in needs an endpoint and keys"
        );
        crate::choose_crypto_provider();
        let bucket = AmazonS3Builder::new()
            .with_client_options(ClientOptions::new().with_allow_http(true).with_no_system_certificates(true))
            .with_retry(RetryConfig { max_retries: 3, ..Default::default() })
            .with_endpoint(&s3.endpoint)
            .with_region(if s3.region.is_empty() { "us-east-1" } else { &s3.region })
            .with_bucket_name(&s3.bucket)
            .with_access_key_id(&s3.access_key)
            .with_secret_access_key(&s3.secret_access_key)
            .build()?;
        Ok(Self(Arc::new(PrefixStore::new(bucket, Path::parse(&s3.prefix)?))))
    }

    /// Sorted.
    pub async fn keys(&self) -> Result<Vec<String>> {
        let mut keys: Vec<_> =
            self.0.list(None).map_ok(|object| object.location.to_string()).try_collect().await?;
        keys.sort();
        Ok(keys)
    }

    pub async fn read(&self, key: &str) -> Result<Vec<u8>> {
        Ok(self.0.get(&Path::parse(key)?).await?.bytes().await?.into())
    }

    /// `None` if there is no such object.
    pub async fn find(&self, key: &str) -> Result<Option<Vec<u8>>> {
        match self.read(key).await {
            Err(error) if matches!(error.downcast_ref(), Some(object_store::Error::NotFound { .. })) => {
                Ok(None)
            }
            found => found.map(Some),
        }
    }

    pub async fn write(&self, key: &str, content: impl Into<Vec<u8>>) -> Result<()> {
        self.0.put(&Path::parse(key)?, content.into().into()).await?;
        Ok(())
    }

    pub async fn delete(&self, key: &str) -> Result<()> {
        Ok(self.0.delete(&Path::parse(key)?).await?)
    }
}

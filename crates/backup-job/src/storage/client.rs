//! Makes the clients of each provider, with the credentials and the addressing that br uses for the same spec.

use std::{str::FromStr, sync::Arc, time::Duration};

use http::{HeaderMap, HeaderName};
use object_store::{
    BackoffConfig, ClientOptions, ObjectStore, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey, AwsCredentialProvider, resolve_bucket_region},
    azure::{AzureConfigKey, MicrosoftAzure, MicrosoftAzureBuilder},
    gcp::{GoogleCloudStorage, GoogleCloudStorageBuilder},
    local::LocalFileSystem,
    multipart::MultipartStore,
};
use windlass_api::tidb::{AzblobStorage, S3Storage, StorageProvider};

use crate::{
    error::{Error, Reason, Result, chain},
    pod::Pod,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Before the work begins, when a prompt answer is worth most.
    Brisk,
    /// When work would be lost.
    Patient,
}

impl Pace {
    fn options(self) -> ClientOptions {
        let timeout = Duration::from_secs(if self == Self::Brisk { 15 } else { 300 });
        ClientOptions::new()
            .with_allow_http(true)
            .with_connect_timeout(Duration::from_secs(5))
            .with_timeout(timeout)
    }

    fn retry(self) -> RetryConfig {
        let (max_retries, longest_pause, timeout) =
            if self == Self::Brisk { (5, 2, 15) } else { (15, 15, 600) };
        let max_backoff = Duration::from_secs(longest_pause);
        let backoff = BackoffConfig { init_backoff: max_backoff / 10, max_backoff, base: 2.0 };
        RetryConfig { backoff, max_retries, retry_timeout: Duration::from_secs(timeout) }
    }
}

pub struct Clients<'a> {
    pod: &'a Pod,
    pub spec: &'a StorageProvider,
    bucket: String,
}

impl<'a> Clients<'a> {
    pub fn new(pod: &'a Pod, spec: &'a StorageProvider, bucket: &str) -> Self {
        Self { pod, spec, bucket: bucket.into() }
    }

    pub async fn store(&self, pace: Pace, deletes_in_bulk: bool) -> Result<Arc<dyn ObjectStore>> {
        Ok(match self.spec {
            StorageProvider { s3: Some(s3), .. } => {
                Arc::new(self.s3(s3, pace, pace.options(), deletes_in_bulk).await?)
            }
            StorageProvider { gcs: Some(_), .. } => Arc::new(self.gcs(pace, pace.options())?),
            StorageProvider { azblob: Some(blob), .. } => Arc::new(self.azure(blob, pace)?),
            _ => Arc::new(LocalFileSystem::new()),
        })
    }

    /// If the spec names an ACL: a client that sends it, to begin an upload, and one that does not, for the parts.
    pub async fn with_and_without_acl(&self) -> Result<Option<[Box<dyn MultipartStore>; 2]>> {
        let pace = Pace::Patient;
        let sending = |header, acl: &str| {
            let acl =
                acl.parse().map_err(|_| Reason::InvalidSpec.because(format!("{acl:?} is not an ACL")))?;
            Ok::<_, Error>(
                pace.options()
                    .with_default_headers(HeaderMap::from_iter([(HeaderName::from_static(header), acl)])),
            )
        };
        Ok(match self.spec {
            StorageProvider { s3: Some(s3), .. } if !s3.acl.is_empty() => Some([
                Box::new(self.s3(s3, pace, sending("x-amz-acl", &s3.acl)?, true).await?),
                Box::new(self.s3(s3, pace, pace.options(), true).await?),
            ]),
            StorageProvider { s3: None, gcs: Some(gcs), .. } if !gcs.object_acl.is_empty() => Some([
                Box::new(self.gcs(pace, sending("x-goog-acl", &hyphenated(&gcs.object_acl))?)?),
                Box::new(self.gcs(pace, pace.options())?),
            ]),
            _ => None,
        })
    }

    async fn s3(
        &self,
        s3: &S3Storage,
        pace: Pace,
        options: ClientOptions,
        deletes_in_bulk: bool,
    ) -> Result<AmazonS3> {
        let mut builder = aws(self.pod, AmazonS3Builder::new().with_client_options(options));
        if !s3.endpoint.is_empty() {
            builder = builder.with_config(AmazonS3ConfigKey::S3Endpoint, endpoint(s3, &self.bucket)?);
            builder = builder.with_virtual_hosted_style_request(!is_path_style(s3));
        } else if s3.force_path_style == Some(false) {
            builder = builder.with_virtual_hosted_style_request(true);
        }
        let is_amazon = [AmazonS3ConfigKey::S3Endpoint, AmazonS3ConfigKey::Endpoint]
            .iter()
            .all(|key| builder.get_config_value(key).is_none());
        if !s3.region.is_empty() {
            builder = builder.with_region(&s3.region);
        } else if is_amazon {
            // As br does. If the bucket cannot be asked, the first request tells why.
            if let Ok(region) = resolve_bucket_region(&self.bucket, &Pace::Brisk.options()).await {
                builder = builder.with_region(region);
            }
        }
        if !s3.sse.is_empty() {
            builder = builder.with_config("server_side_encryption".parse().map_err(misconfigured)?, &s3.sse);
        }
        let builder = builder.with_bucket_name(&self.bucket).with_retry(pace.retry());
        builder.with_disable_bulk_delete(!deletes_in_bulk).build().map_err(misconfigured)
    }

    fn gcs(&self, pace: Pace, options: ClientOptions) -> Result<GoogleCloudStorage> {
        let builder = GoogleCloudStorageBuilder::new().with_client_options(options);
        let builder = settings(self.pod, "GOOGLE_")
            .fold(builder, |builder, (key, value)| builder.with_config(key, value));
        builder.with_bucket_name(&self.bucket).with_retry(pace.retry()).build().map_err(misconfigured)
    }

    fn azure(&self, blob: &AzblobStorage, pace: Pace) -> Result<MicrosoftAzure> {
        let builder = MicrosoftAzureBuilder::new().with_client_options(pace.options());
        let mut builder = settings(self.pod, "AZURE_")
            .fold(builder, |builder, (key, value)| builder.with_config(key, value));
        let named = Some(&*blob.storage_account).filter(|account| !account.is_empty());
        let signature = Some(blob.sas_token.trim()).filter(|token| !token.is_empty());
        let under_brs_names = [
            (AzureConfigKey::AccountName, named.or(self.pod.variable("AZURE_STORAGE_ACCOUNT"))),
            (AzureConfigKey::AccessKey, self.pod.variable("AZURE_STORAGE_KEY")),
            (AzureConfigKey::SasKey, signature),
        ];
        for (key, value) in under_brs_names.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            builder = builder.with_config(key, value);
        }
        if signature.is_some() {
            builder = builder.with_credential_type("sas_token");
        }
        builder.with_container_name(&self.bucket).with_retry(pace.retry()).build().map_err(misconfigured)
    }
}

/// The keys in the environment, or else the pod's or the node's own identity.
pub fn aws_credentials(pod: &Pod) -> Result<AwsCredentialProvider> {
    let builder =
        AmazonS3Builder::new().with_client_options(Pace::Brisk.options()).with_retry(Pace::Brisk.retry());
    Ok(aws(pod, builder).with_bucket_name("unused").build().map_err(misconfigured)?.credentials().clone())
}

fn aws(pod: &Pod, builder: AmazonS3Builder) -> AmazonS3Builder {
    settings(pod, "AWS_").fold(builder, |builder, (key, value)| builder.with_config(key, value))
}

/// The variables that a builder's `from_env` would read.
fn settings<'a, K: FromStr>(pod: &'a Pod, prefix: &'a str) -> impl Iterator<Item = (K, &'a String)> {
    let ours = pod.variables().filter(move |(name, _)| name.starts_with(prefix));
    ours.filter_map(|(name, value)| Some((name.to_lowercase().parse().ok()?, value)))
}

fn is_path_style(s3: &S3Storage) -> bool {
    s3.force_path_style.unwrap_or(!["alibaba", "netease", "tencent"].contains(&&*s3.provider))
}

/// A server that is known by its address has no name to put a bucket's in front of.
fn endpoint(s3: &S3Storage, bucket: &str) -> Result<String> {
    let invalid = |why: &dyn std::fmt::Display| Reason::InvalidSpec.because(format!("s3.endpoint: {why}"));
    // Upstream's dumps take a bare host.
    let scheme = match &*s3.provider {
        _ if s3.endpoint.contains("://") => "",
        "ceph" => "http://",
        _ => "https://",
    };
    let mut url = url::Url::parse(&format!("{scheme}{}", s3.endpoint)).map_err(|why| invalid(&why))?;
    match url.domain() {
        _ if is_path_style(s3) => {}
        Some(domain) => url.set_host(Some(&format!("{bucket}.{domain}"))).map_err(|why| invalid(&why))?,
        None => return Ok(format!("{}/{bucket}", url.as_str().trim_end_matches('/'))),
    }
    Ok(url.as_str().trim_end_matches('/').into())
}

/// The spec has the names of Google's JSON API, such as `bucketOwnerRead`. Uploads go through its XML API.
fn hyphenated(name: &str) -> String {
    let letters = name.chars().flat_map(|letter| [letter.is_ascii_uppercase().then_some('-'), Some(letter)]);
    letters.flatten().collect::<String>().to_lowercase()
}

fn misconfigured(error: object_store::Error) -> Error {
    Reason::StorageMisconfigured.because(chain(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bucket_moves_into_the_host_for_the_providers_that_need_it() {
        let cases = [
            ("minio", None, "http://store.example:9000/", "http://store.example:9000"),
            ("alibaba", None, "https://oss.example", "https://b.oss.example"),
            ("alibaba", Some(true), "https://oss.example", "https://oss.example"),
            ("minio", None, "store.example:9000", "https://store.example:9000"),
            ("ceph", None, "rgw.example", "http://rgw.example"),
            ("ceph", Some(false), "https://rgw.example", "https://b.rgw.example"),
            ("ceph", Some(false), "http://192.0.2.1", "http://192.0.2.1/b"),
        ];

        for (provider, force_path_style, given, expected) in cases {
            let s3 = S3Storage {
                provider: provider.into(),
                force_path_style,
                endpoint: given.into(),
                ..Default::default()
            };
            assert_eq!(endpoint(&s3, "b").unwrap(), expected);
        }
    }
}

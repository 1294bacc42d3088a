//! Where backups are kept.

use k8s_openapi::api::core::v1::{Volume, VolumeMount};
use serde::{Deserialize, Serialize};

/// One kind of storage. If several are given, the first in this order is used: `s3`, `gcs`, `azblob`, `local`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StorageProvider {
    /// Amazon S3, or a server that speaks its protocol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub s3: Option<Box<S3Storage>>,
    /// Google Cloud Storage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gcs: Option<Box<GcsStorage>>,
    /// Azure Blob Storage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub azblob: Option<Box<AzblobStorage>>,
    /// A volume, which every TiKV must mount at the same path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local: Option<Box<LocalStorage>>,
}

/// A place in an S3 bucket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct S3Storage {
    /// Who runs the service, such as aws, ceph, minio or alibaba.
    pub provider: String,
    /// The bucket's region.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub region: String,
    /// The URL of a service other than Amazon's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub endpoint: String,
    /// The bucket.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub bucket: String,
    /// The folder within the bucket.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// For a restore without br: the archive, as `bucket/key`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// A Secret with `access_key` and `secret_key`. Without one, the pod's own credentials are used.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub secret_name: String,
    /// The storage class of new objects.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub storage_class: String,
    /// The canned ACL of new objects.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub acl: String,
    /// The kind of server-side encryption.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sse: String,
    /// Whether the bucket is named in the path and not in the host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub force_path_style: Option<bool>,
    /// Flags for rclone, which Windlass does not use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

/// A place in a Google Cloud Storage bucket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct GcsStorage {
    /// The project that owns the bucket.
    pub project_id: String,
    /// The bucket's location.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub location: String,
    /// The bucket.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub bucket: String,
    /// The folder within the bucket.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// For a restore without br: the archive, as `bucket/key`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// A Secret with a service account's key under `credentials`. Without one, the pod's own credentials are used.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub secret_name: String,
    /// The storage class of new objects.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub storage_class: String,
    /// The predefined ACL of new objects.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub object_acl: String,
    /// The predefined ACL of a new bucket. Windlass creates none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub bucket_acl: String,
}

/// A place in an Azure Blob Storage container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AzblobStorage {
    /// The account, unless the Secret names it under `AZURE_STORAGE_ACCOUNT`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub storage_account: String,
    /// The container.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub container: String,
    /// The folder within the container.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// For a restore without br: the archive, as `container/key`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// A Secret with `AZURE_STORAGE_KEY`, or with `AZURE_CLIENT_ID`, `AZURE_CLIENT_SECRET` and `AZURE_TENANT_ID`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub secret_name: String,
    /// A shared access signature, in place of the Secret's credentials.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sas_token: String,
    /// The access tier of new blobs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub access_tier: String,
}

/// A folder on a volume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct LocalStorage {
    /// The volume.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyObject"))]
    pub volume: Volume,
    /// Where the Job mounts it.
    #[cfg_attr(feature = "schema", schemars(with = "crate::schema::AnyObject"))]
    pub volume_mount: VolumeMount,
    /// The folder below the mount.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
}

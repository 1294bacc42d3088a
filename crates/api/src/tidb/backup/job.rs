//! What the kinds that run a Job have in common.

use k8s_openapi::{
    api::core::v1::{
        Affinity, EnvVar, LocalObjectReference, PodSecurityContext, ResourceRequirements, Toleration, Volume,
        VolumeMount,
    },
    apimachinery::pkg::apis::meta::v1::Time,
};
use serde::{Deserialize, Serialize};

use super::StorageProvider;
use crate::tidb::wire::{is_default, null_as_default};

/// The cluster and the storage that a Job works on, and the shape of its pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobSettings {
    /// The cluster, and br's settings. Without it, a Backup uses dumpling and a Restore lightning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub br: Option<Box<BrConfig>>,
    /// Where the data is.
    #[serde(flatten)]
    pub storage: StorageProvider,
    /// The image that holds br, dumpling or lightning. With br, one without a tag gets TiKV's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool_image: String,
    /// The containers' requests and limits.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<Box<ResourceRequirements>>,
    /// More environment variables. They replace built-in ones of the same name.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<EnvVar>,
    /// The pod's tolerations.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// The pod's affinity.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Box<Affinity>>,
    /// Credentials for the image registry.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::LocalObjectReference>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    /// The SQL password in the Secret is encrypted with AWS KMS.
    #[serde(rename = "useKMS", default, skip_serializing_if = "is_default")]
    pub use_kms: bool,
    /// The pod's ServiceAccount, in place of `tidb-backup-manager`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub service_account: String,
    /// With false, the token is mounted through a projected volume instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub automount_service_account_token: Option<bool>,
    /// The pod's security context.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_security_context: Option<Box<PodSecurityContext>>,
    /// The pod's PriorityClass.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub priority_class_name: String,
    /// More volumes for the pod.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_volumes: Vec<Volume>,
    /// More mounts for the main container.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<crate::schema::AnyObject>"))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub additional_volume_mounts: Vec<VolumeMount>,
}

/// What a Backup and a Restore have in common beyond their Job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TransferSettings {
    /// How much br takes: full, db or table.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub backup_type: String,
    /// Patterns of the tables to take.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub table_filter: Vec<String>,
    /// With a SQL connection: how long TiKV keeps old versions while the Job runs. 72h if left out.
    #[serde(rename = "tikvGCLifeTime", default, skip_serializing_if = "Option::is_none")]
    pub tikv_gc_life_time: Option<String>,
    /// The volume for dumpling or lightning.
    #[serde(flatten)]
    pub staging: StagingVolume,
}

/// The volume on which dumpling and lightning keep their files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StagingVolume {
    /// The size of the volume for a dump's files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub storage_size: String,
    /// The StorageClass of that volume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage_class_name: Option<String>,
    /// The VolumeAttributesClass of that volume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_attributes_class_name: Option<String>,
}

/// The cluster that br works on, and its flags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BrConfig {
    /// The TidbCluster.
    pub cluster: String,
    /// Its namespace, if that is another.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cluster_namespace: String,
    /// The database, for the types db and table.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub db: String,
    /// The table, for the type table.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub table: String,
    /// How much br logs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log_level: String,
    /// Where br serves its status.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub status_addr: String,
    /// How many threads each TiKV gives to the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<i32>,
    /// The most that each TiKV transfers, in MiB a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate_limit: Option<i64>,
    /// Backs up the data as it was this long ago.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub time_ago: String,
    /// Whether br verifies checksums afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checksum: Option<bool>,
    /// Whether br checks the servers' versions first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_requirements: Option<bool>,
    /// Whether br passes the storage's credentials on to TiKV.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub send_cred_to_tikv: Option<bool>,
    /// Restores into a cluster that is in use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_line: Option<bool>,
    /// More arguments, passed on as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

/// A SQL connection to TiDB.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct TidbAccess {
    /// The server.
    pub host: String,
    /// Its port. 4000 if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port: Option<i32>,
    /// The account. root if left out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub user: String,
    /// A Secret with the account's password under `password`.
    pub secret_name: String,
    /// A Secret with a client certificate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tls_client_secret_name: Option<String>,
}

/// A stage that has been reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobCondition {
    /// The stage.
    #[serde(rename = "type")]
    pub type_: String,
    /// True or False.
    pub status: String,
    /// The cause, as one word.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The cause, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// When it was reached.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
    /// The log command that it is about.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
}

/// How far a Backup or a Restore has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct JobStatus {
    /// The type of the condition last written.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub phase: String,
    /// The stages reached. Earlier ones stay true.
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<JobCondition>,
    /// When the work began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_started: Option<Time>,
    /// When it ended.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_completed: Option<Time>,
    /// The time between the two.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub time_taken: String,
    /// The TSO of the data. For a log backup, where it starts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub commit_ts: String,
    /// br's steps.
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub progresses: Vec<Progress>,
    /// The runs of br that named themselves in their log.
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub br_operations: Vec<BrOperation>,
}

/// One of br's steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// Its name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub step: String,
    /// How much of it is done, in percent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: f64,
    /// When that was reported.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_transition_time: Option<Time>,
}

/// One run of br.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BrOperation {
    /// The ID under which the cluster knows it.
    #[serde(rename = "operationID", default, skip_serializing_if = "String::is_empty")]
    pub operation_id: String,
    /// What it did.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// When it began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Time>,
    /// When it was noticed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::schema::Time>"))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_at: Option<Time>,
}

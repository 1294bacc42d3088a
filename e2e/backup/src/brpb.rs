//! The messages that br stores, with the real field numbers. Only the fields that the stand-in fills are here.

use prost::Message;

#[derive(Message)]
pub struct BackupMeta {
    #[prost(message, repeated, tag = "4")]
    pub files: Vec<File>,
    #[prost(uint64, tag = "5")]
    pub start_version: u64,
    #[prost(uint64, tag = "6")]
    pub end_version: u64,
    #[prost(message, repeated, tag = "7")]
    pub schemas: Vec<Schema>,
}

#[derive(Message)]
pub struct Schema {
    #[prost(uint64, tag = "3")]
    pub crc64xor: u64,
}

#[derive(Message)]
pub struct File {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes, tag = "2")]
    pub sha256: Vec<u8>,
    #[prost(uint64, tag = "7")]
    pub crc64xor: u64,
    #[prost(uint64, tag = "9")]
    pub total_bytes: u64,
    #[prost(uint64, tag = "11")]
    pub size: u64,
}

#[derive(Clone, Message)]
pub struct StorageBackend {
    #[prost(message, tag = "2")]
    pub local: Option<Local>,
    #[prost(message, tag = "3")]
    pub s3: Option<S3>,
}

#[derive(Clone, Message)]
pub struct Local {
    #[prost(string, tag = "1")]
    pub path: String,
}

#[derive(Clone, Message)]
pub struct S3 {
    #[prost(string, tag = "1")]
    pub endpoint: String,
    #[prost(string, tag = "2")]
    pub region: String,
    #[prost(string, tag = "3")]
    pub bucket: String,
    #[prost(string, tag = "4")]
    pub prefix: String,
    #[prost(string, tag = "8")]
    pub access_key: String,
    #[prost(string, tag = "9")]
    pub secret_access_key: String,
}

#[derive(Message)]
pub struct StreamBackupTaskInfo {
    #[prost(message, required, tag = "1")]
    pub storage: StorageBackend,
    #[prost(uint64, tag = "2")]
    pub start_ts: u64,
    #[prost(string, tag = "4")]
    pub name: String,
}

#[derive(Message)]
pub struct StreamBackupError {
    #[prost(string, tag = "2")]
    pub error_code: String,
    #[prost(string, tag = "3")]
    pub error_message: String,
    #[prost(uint64, tag = "4")]
    pub store_id: u64,
}

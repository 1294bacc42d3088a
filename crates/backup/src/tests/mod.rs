//! The three planners, played pass by pass against objects in memory.

mod compaction;
mod deletion;
mod jobs;
mod log;
mod restore;
mod scene;
mod snapshot;
mod validation;

const S3: &str = "s3: {provider: minio, bucket: vault, prefix: a/b, secretName: keys}";
const BR: &str = "br: {cluster: db}";
const DUMP: &str = "from: {host: db-tidb, secretName: sql}\nstorageSize: 1Gi";

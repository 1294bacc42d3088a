//! The planner, played pass by pass against objects in memory.

mod children;
mod compaction;
mod histories;
mod log;
mod metrics;
mod retention;
mod timetable;
mod world;

const LOG: &str = "logBackupTemplate: {backupMode: log, br: {cluster: db}, s3: {provider: aws, bucket: vault, prefix: logs}}";
const COMPACT: &str = "compactInterval: 1h\n\
                       compactBackupTemplate: {br: {cluster: db}, s3: {provider: aws, bucket: vault, prefix: logs}}";

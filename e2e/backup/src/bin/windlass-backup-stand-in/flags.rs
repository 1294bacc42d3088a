//! The commands that the stand-in plays, and the flags that the real tools' source defines for each.
//!
//! `name=` takes a value and `name` is a switch. `name/n` also has a short form. Newer releases define a few more.

const BR: &str = "log-level/L= log-file= log-format= redact-log redact-info-log status-addr= slow-log-file= \
    send-credentials-to-tikv/c storage/s= pd/u= ca= cert= key= checksum-concurrency= ratelimit= ratelimit-unit= checksum \
    remove-tiflash concurrency= check-requirements switch-mode-interval= grpc-keepalive-time= grpc-keepalive-timeout= \
    enable-opentracing no-credentials skip-check-path crypter.method= crypter.key= crypter.key-file= \
    metadata-download-batch-size=";
const STORAGE: &str = "s3.endpoint= s3.region= s3.storage-class= s3.sse= s3.sse-kms-key-id= s3.acl= s3.provider= \
    s3.role-arn= s3.external-id=";
const BACKUP: &str = "timeago= lastbackupts= backupts= gcttl= compression= compression-level= remove-schedulers \
    ignore-stats use-backupmeta-v2 use-checkpoint keyspace-name= replica-read-label= table-concurrency=";
const RESTORE: &str = "no-schema with-tidb-placement-mode= online merge-region-size-bytes= merge-region-key-count= \
    pd-concurrency= batch-flush-interval= ddl-batch-size= with-sys-table use-checkpoint keyspace-name= wait-tiflash-ready";
const FILTER: &str = "filter/f= case-sensitive";
const DB: &str = "db=";
const TABLE: &str = "db= table/t=";
const POINT: &str = "filter/f= case-sensitive start-ts= restored-ts= full-backup-storage=";

const DUMPLING: &str = "database/B= tables-list/T= host/h= user/u= port/P= password/p= allow-cleartext-passwords \
    threads/t= filesize/F= statement-size/s= output/o= loglevel= logfile/L= logfmt= consistency= snapshot= no-views/W \
    status-addr= rows/r= where= escape-backslash filetype= no-header no-schemas/m no-data/d csv-null-value= sql/S= \
    filter/f= case-sensitive dump-empty-database tidb-mem-quota-query= ca= cert= key= csv-separator= csv-delimiter= \
    output-filename-template= complete-insert params= read-timeout= transactional-consistency compress/c=";
const LIGHTNING: &str = "config/c= L= log-file= tidb-host= tidb-port= tidb-user= tidb-password= tidb-status= pd-urls= d= \
    backend= sorted-kv-dir= enable-checkpoint no-schema checksum= analyze= check-requirements ca= cert= key= \
    redact-info-log status-addr= server-mode f=";
const COMPACTION: &str = "name/n= from= until= concurrency/N= storage-base64/s= compression= compression-level= \
    force-regenerate minimal-compaction-size=";

/// The flags that may follow `command`. `None` if it is neither a command nor the start of one.
pub fn after(command: &[&str]) -> Option<Vec<&'static str>> {
    let own: &[&str] = match command {
        ["br"] | ["br", "log" | "operator" | "abort"] => &[],
        ["br", "backup"] => &[BACKUP],
        ["br", "backup", "full"] => &[BACKUP, FILTER],
        ["br", "backup", "db"] => &[BACKUP, DB],
        ["br", "backup", "table"] => &[BACKUP, TABLE],
        ["br", "restore", kind @ ..] | ["br", "abort", "restore", kind @ ..] => match kind {
            [] => &[RESTORE],
            ["full"] => &[RESTORE, FILTER],
            ["db"] => &[RESTORE, DB],
            ["table"] => &[RESTORE, TABLE],
            ["point"] => &[RESTORE, POINT],
            _ => return None,
        },
        ["br", "log", "start"] => &[FILTER, "task-name= start-ts= end-ts= gc-ttl="],
        ["br", "log", "pause"] => &["task-name= gc-ttl= message="],
        ["br", "log", "resume" | "stop"] => &["task-name="],
        ["br", "log", "truncate"] => &["until= dry-run yes/y clean-up-compactions"],
        ["br", "operator", "base64ify"] => &["load-creds"],
        ["dumpling"] => &[DUMPLING, STORAGE],
        ["tidb-lightning"] => &[LIGHTNING],
        ["tikv-ctl"] => &["log-level= log-format="],
        ["tikv-ctl", "compact-log-backup"] => &[COMPACTION],
        _ => return None,
    };
    let inherited: &[&str] = if command[0] == "br" { &[BR, STORAGE] } else { &[] };
    Some(own.iter().chain(inherited).flat_map(|flags| flags.split_whitespace()).collect())
}

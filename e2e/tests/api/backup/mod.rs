//! `windlass-backup` with the real Job controller, its own program in the Jobs, a real S3 server, and stand-in tools.
//!
//! "Known failure" marks a test of something that has gone wrong for users of tidb-operator.

mod cleaning;
mod dumps;
mod log;
mod restores;
mod schedules;
mod snapshots;
mod storage;
mod takeover;

use serde_json::{Value, json};
use windlass_cluster::ObjectStorage;
use windlass_e2e::{
    Controller, Kind,
    backup::{BackupSandbox, PASSWORD},
    eventually,
};

/// The fields of `over` replace those of `base`.
fn merged(mut base: Value, over: Value) -> Value {
    base.as_object_mut().unwrap().extend(over.as_object().unwrap().clone());
    base
}

/// A spec for br on the sandbox's cluster, with its data under `prefix`.
fn spec(sandbox: &BackupSandbox, prefix: &str, more: Value) -> Value {
    merged(json!({"br": {"cluster": "db"}, "s3": sandbox.s3(prefix)}), more)
}

/// The same for a Backup, whose retries come after a second.
fn backup_spec(sandbox: &BackupSandbox, prefix: &str, more: Value) -> Value {
    spec(sandbox, prefix, merged(json!({"backoffRetryPolicy": {"minRetryDuration": "1s"}}), more))
}

async fn create(sandbox: &BackupSandbox, kind: Kind, name: &str, spec: Value) -> Value {
    sandbox.create(kind, json!({"metadata": {"name": name}, "spec": spec})).await
}

/// Its name is also its prefix.
async fn create_backup(sandbox: &BackupSandbox, name: &str, more: Value) -> Value {
    create(sandbox, Kind::Backup, name, backup_spec(sandbox, name, more)).await
}

async fn back_up(sandbox: &BackupSandbox, name: &str, more: Value) -> Value {
    create_backup(sandbox, name, more).await;
    ends_as(sandbox, Kind::Backup, name, "Complete").await
}

/// Empties the database, and restores it from `prefix`.
async fn restore(sandbox: &BackupSandbox, prefix: &str) -> Value {
    sandbox.database.drop_tables();
    create(sandbox, Kind::Restore, "drill", spec(sandbox, prefix, json!({}))).await;
    ends_as(sandbox, Kind::Restore, "drill", "Complete").await
}

async fn edit(sandbox: &BackupSandbox, kind: Kind, name: &str, spec: Value) {
    sandbox.patch(kind, name, json!({"spec": spec})).await;
}

async fn reaches(sandbox: &BackupSandbox, kind: Kind, name: &str, phase: &str) -> Value {
    sandbox.until(kind, name, |object| object["status"]["phase"] == phase).await
}

/// Fails at once if it comes to another end.
async fn ends_as(sandbox: &BackupSandbox, kind: Kind, name: &str, phase: &str) -> Value {
    let has_ended = |object: &Value| {
        ["Complete", "Failed", "Invalid"].iter().any(|end| object["status"]["phase"] == *end)
    };
    let object = sandbox.until(kind, name, has_ended).await;
    assert_eq!(object["status"]["phase"], phase, "{:#}", object["status"]);
    object
}

async fn waits_for(sandbox: &BackupSandbox, kind: Kind, name: &str, reason: &str) -> Value {
    let says_so = |object: &Value| {
        let mut notes = object["metadata"]["annotations"].as_object().into_iter().flatten();
        notes.any(|(key, wait)| {
            key.starts_with("windlass.dev/waiting-")
                && serde_json::from_str::<Value>(text(wait)).unwrap()["reason"] == reason
        })
    };
    sandbox.until(kind, name, says_so).await
}

async fn delete_and_wait(sandbox: &BackupSandbox, name: &str) {
    sandbox.delete(Kind::Backup, name).await;
    sandbox.until(Kind::Backup, name, Value::is_null).await;
}

/// Deletes the newest pod with its grace period, as a drain does.
async fn evict_pod(sandbox: &BackupSandbox) {
    let pod = sandbox.kubelet.started().pop().unwrap().metadata.name.unwrap();
    sandbox.api(Kind::Pod).delete(&pod, &Default::default()).await.unwrap();
}

async fn job_ends(sandbox: &BackupSandbox, name: &str) {
    let has_ended = |job: &Value| ["Complete", "Failed"].iter().any(|end| !condition(job, end).is_null());
    sandbox.until(Kind::Job, name, has_ended).await;
}

/// Waits until `count` tools have hung halfway.
async fn hung(sandbox: &BackupSandbox, count: usize) {
    eventually("a tool to hang", async || (sandbox.database.hangs() >= count).then_some(())).await;
}

/// `Null` if there is none.
fn condition<'a>(object: &'a Value, type_: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

async fn keys(sandbox: &BackupSandbox) -> Vec<String> {
    sandbox.bucket.keys().await.unwrap()
}

/// All that people other than the Secrets' readers can see, but for the tools' command lines.
async fn public_record(sandbox: &BackupSandbox, controller: &Controller) -> String {
    let mut record =
        controller.log() + &sandbox.kubelet.logs() + &json!(sandbox.kubelet.started()).to_string();
    for kind in [Kind::Backup, Kind::Restore, Kind::CompactBackup, Kind::Job, Kind::Event] {
        record += &json!(sandbox.list(kind, "").await).to_string();
    }
    record
}

async fn assert_no_secret_shows(sandbox: &BackupSandbox, controller: &Controller) {
    assert_has_no_secret(&public_record(sandbox, controller).await);
    assert_has_no_secret(&sandbox.database.calls().concat().join("\n"));
}

fn assert_has_no_secret(record: &str) {
    // The rest of the password would be escaped.
    let start_of_password = PASSWORD.split(' ').next().unwrap();
    for secret in [ObjectStorage::ACCESS_KEY, ObjectStorage::SECRET_KEY, start_of_password] {
        assert_eq!(record.lines().find(|line| line.contains(secret)), None, "{secret} shows");
    }
}

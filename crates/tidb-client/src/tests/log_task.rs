use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Canned, http};
use crate::{LogPause, LogTask, Pd, Result};

/// A protobuf field of at most 127 bytes, spelled apart from the messages under test.
fn field(number: u8, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&[number << 3 | 2, bytes.as_ref().len() as u8], bytes.as_ref()].concat()
}

/// Starts at TSO 300.
fn info(backend: u8, fields: &[(u8, &str)]) -> Vec<u8> {
    let fields: Vec<_> = fields.iter().flat_map(|(number, text)| field(*number, text)).collect();
    [field(1, field(backend, fields)), vec![2 << 3, 0xac, 0x02], field(4, "log")].concat()
}

fn store_error() -> Vec<u8> {
    [vec![1 << 3, 9], field(2, "KV:LogBackup:Io"), field(3, "access denied"), vec![4 << 3, 7]].concat()
}

async fn task(entries: &[(&str, &[u8])]) -> Result<Option<LogTask>> {
    let route = |(key, value): &(&str, &[u8])| {
        let key = BASE64_STANDARD.encode(format!("/tidb/br-stream/{key}"));
        // The gateway leaves out an empty value.
        let entry = match value {
            [] => json!({"key": key}),
            value => json!({"key": key, "value": BASE64_STANDARD.encode(value)}),
        };
        (format!(r#"POST /v3/kv/range {{"key":"{key}""#), json!({"kvs": [entry]}).to_string())
    };
    let routes: Vec<_> =
        entries.iter().map(route).chain([("POST /v3/kv/range".into(), "{}".into())]).collect();
    let routes: Vec<_> = routes.iter().map(|(start, body)| (&**start, 200, &**body)).collect();
    Pd::new(&http(), &Canned::new(&routes).await.url).log_task("log").await
}

#[tokio::test]
async fn a_task_has_its_start_its_storage_and_the_global_checkpoint() {
    let cases = [
        (info(3, &[(1, "http://s3"), (3, "b"), (4, "a/p"), (9, "secret")]), Some("s3://b/a/p")),
        (info(4, &[(2, "b"), (3, "p")]), Some("gcs://b/p")),
        (info(7, &[(2, "b"), (3, "p")]), Some("azure://b/p")),
        (info(2, &[(1, "/mnt/p")]), Some("local:///mnt/p")),
        (info(6, &[(1, "hdfs:///p")]), None),
    ];
    for (info, storage) in cases {
        let found =
            task(&[("info/log", &info), ("checkpoint/log/central_global", &[0, 0, 0, 0, 0, 0, 2, 1])]).await;

        let storage = storage.map(Into::into);
        assert_eq!(
            found.unwrap(),
            Some(LogTask { start_ts: 300, storage, checkpoint: Some(513), pause: None })
        );
    }
}

#[tokio::test]
async fn a_task_that_cannot_be_read_is_not_taken_for_one_that_is_gone() {
    assert_eq!(task(&[("info/log-2", &info(2, &[]))]).await.unwrap(), None);
    assert!(task(&[("info/log", b"\xff")]).await.unwrap_err().to_string().contains("log task log"));
}

#[tokio::test]
async fn a_pause_is_told_from_an_error_in_the_records_of_every_release() {
    let record = |severity: &str, type_: &str, payload: Value| {
        json!({"severity": severity, "operation_pid": 1, "payload_type": type_, "payload": payload})
            .to_string()
    };
    let (text, protobuf) =
        ("text/plain;charset=UTF-8", "application/x-protobuf;messageType=brpb.StreamBackupError");
    let encoded = |bytes: &[u8]| json!(BASE64_STANDARD.encode(bytes));
    let denied = || LogPause::Error("store 7: KV:LogBackup:Io access denied".into());
    let cases = [
        (String::new(), false, LogPause::Manual),
        (String::new(), true, denied()),
        (record("MANUAL", "", Value::Null), true, LogPause::Manual),
        (record("REGULAR_OPERATION", text, encoded(b"for the night")), false, LogPause::Manual),
        (
            record("ERROR", text, encoded(b"it lags too far")),
            false,
            LogPause::Error("it lags too far".into()),
        ),
        (record("ERROR", protobuf, encoded(&store_error())), false, denied()),
    ];
    let (info, error) = (info(2, &[]), store_error());
    for (record, has_last_error, expected) in cases {
        let mut entries = vec![("info/log", &*info), ("pause/log", record.as_bytes())];
        entries.extend(has_last_error.then_some(("last-error/log/", &*error)));

        assert_eq!(task(&entries).await.unwrap().unwrap().pause, Some(expected), "{record}");
    }
}

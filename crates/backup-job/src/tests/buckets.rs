//! What is sent to each provider, and what is made of answers that a healthy server does not give.

use axum::http::{HeaderMap, Uri};
use windlass_backup_protocol::Place;

use super::{
    cleaning::{CLEAN, mark_deleted},
    *,
};
use crate::storage::Storage;

type Requests = Arc<Mutex<Vec<(String, HeaderMap)>>>;

/// Answers each request, given as `METHOD URI`, with a status and a body.
async fn server(
    answer: impl Fn(&str) -> (u16, String) + Clone + Send + Sync + 'static,
) -> (String, Requests) {
    let requests = Requests::default();
    let seen = requests.clone();
    let router = Router::new().fallback(async move |method: Method, uri: Uri, headers: HeaderMap| {
        let request = format!("{method} {uri}");
        let (status, body) = answer(&request);
        seen.lock().unwrap().push((request, headers));
        (StatusCode::from_u16(status).unwrap(), [("etag", "1")], body)
    });
    (serve(router).await, requests)
}

fn error(code: &str) -> String {
    format!(
        "<Error><Code>{code}</Code><Message>No.\nRequestId: 1</Message><AWSAccessKeyId>the-key-id</AWSAccessKeyId></Error>"
    )
}

fn s3(endpoint: &str, more: &str) -> World {
    World::new(
        "Backup",
        &format!(
            "{{br: {{cluster: db}}, s3: {{provider: '', bucket: b, prefix: p, endpoint: '{endpoint}'}}, {more}}}"
        ),
    )
}

#[tokio::test]
async fn each_trouble_with_the_storage_has_its_own_reason_and_nothing_runs() {
    let cases = [
        (403, "SignatureDoesNotMatch", "StorageAccessDenied: s3://b/p: the credentials were refused"),
        (400, "ExpiredToken", "StorageAccessDenied: s3://b/p: the credentials were refused"),
        (404, "NoSuchBucket", "BucketNotFound: s3://b/p: the bucket does not exist"),
        (
            400,
            "AuthorizationHeaderMalformed",
            "StorageMisconfigured: s3://b/p: the bucket is in another region",
        ),
        (503, "SlowDown", "StorageUnavailable: s3://b/p: the storage is failing"),
        (400, "Novel", "StorageError: s3://b/p"),
    ];
    for (status, code, expected) in cases {
        let world = s3(&server(move |_| (status, error(code))).await.0, "");

        world.run(BACKUP).await.unwrap_err();

        assert_eq!(world.cause("Failed"), format!("{expected}: {code}: No."));
        assert_eq!(world.status()["backupPath"], Value::Null);
    }
}

#[tokio::test]
async fn an_outage_fails_a_first_attempt_but_not_a_rerun_whose_backup_may_be_whole() {
    // Bound and not listening, so that connections are refused.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let [first, rerun] = [(); 2].map(|()| s3(&format!("http://{}", socket.local_addr().unwrap()), ""));
    rerun.edit(|backup| backup["status"] = json!({"backupPath": "s3://b/p"}));

    let results = tokio::join!(first.run(BACKUP), rerun.run(BACKUP));

    assert!(matches!(results, (Err(Error::Failed(_)), Err(Error::Unfinished(_)))));
    for cause in [first.cause("Failed"), rerun.cause("Running")] {
        assert!(cause.starts_with("StorageUnavailable: s3://b/p: the storage cannot be reached"), "{cause}");
        assert!(cause.contains("Connection refused"), "{cause}");
    }
}

#[tokio::test]
async fn azure_is_asked_with_a_signature_before_a_key_and_neither_is_reported() {
    for (signature, authorization) in [("", Some("SharedKey acct:")), ("?sv=1&sig=c2ln%2B", None)] {
        let (endpoint, requests) = server(|request| (403, format!("{request} c2VjcmV0 is refused"))).await;
        let mut world = World::new(
            "Backup",
            &format!("{{br: {{cluster: db}}, azblob: {{container: c, sasToken: '{signature}'}}}}"),
        );
        let more = [
            ("AZURE_STORAGE_ENDPOINT", &*endpoint),
            ("AZURE_STORAGE_ACCOUNT", "acct\n"),
            ("AZURE_STORAGE_KEY", "c2VjcmV0\n"),
        ];
        world.variables.extend(more.map(|(name, value)| (name.into(), value.into())));

        world.run(BACKUP).await.unwrap_err();

        let ((request, headers), cause) = (requests.lock().unwrap().remove(0), world.cause("Failed"));
        assert_eq!(headers.get("authorization").map(|value| &value.to_str().unwrap()[..15]), authorization);
        assert_eq!(request.contains("sig=c2ln%2B"), authorization.is_none());
        assert!(
            cause.starts_with("StorageAccessDenied")
                && !cause.contains("c2ln")
                && !cause.contains("c2VjcmV0"),
            "{cause}"
        );
    }
}

#[tokio::test]
async fn the_gcs_key_is_checked_and_reaches_the_tool_as_a_private_file_that_goes_afterwards() {
    let (endpoint, requests) = server(|_| (200, "<ListBucketResult></ListBucketResult>".into())).await;
    let mut world = World::new("Backup", "{br: {cluster: db}, gcs: {projectId: i, bucket: b, prefix: p}}");
    let key = json!({
        "type": "service_account", "private_key": "", "private_key_id": "", "client_email": "",
        "disable_oauth": true,
    });
    world.variables.insert("GCS_SERVICE_ACCOUNT_JSON_KEY".into(), format!("\u{feff}{key:#}\n"));
    world.tool(Tool::Br, r#"cp -p "$GOOGLE_APPLICATION_CREDENTIALS" key; false"#);

    world.variables.insert("GOOGLE_BASE_URL".into(), endpoint);
    world.run(BACKUP).await.unwrap_err();
    assert!(world.cause("Failed").starts_with("StorageMisconfigured") && !world.has_run(Tool::Br));

    // Given this way, a key may turn signing off, and so needs no private part.
    world.variables.insert("GOOGLE_SERVICE_ACCOUNT_KEY".into(), key.to_string());
    world.edit(|backup| backup["status"] = Value::Null);
    world.run(BACKUP).await.unwrap_err();

    assert_eq!(requests.lock().unwrap().len(), 1);
    assert_eq!(
        (world.text("tmp/key"), world.files("tmp")),
        (format!("{key:#}"), vec!["br".into(), "key".into()])
    );
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(world.path("tmp/key")).unwrap()) & 0o777,
        0o600
    );
}

#[tokio::test]
async fn an_upload_begins_with_its_acl_class_and_encryption_and_is_aborted_when_a_part_is_refused() {
    let begun = "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>";
    let (endpoint, requests) =
        server(
            |request| {
                if request.starts_with("PUT") { (403, error("AccessDenied")) } else { (200, begun.into()) }
            },
        )
        .await;
    let spec = json!({"s3": {
        "provider": "", "bucket": "b", "endpoint": endpoint, "acl": "private", "storageClass": "IA", "sse": "AES256",
    }});
    let (world, spec, place) = (
        World::new("Backup", "{}"),
        serde_json::from_value(spec).unwrap(),
        "s3://b/x".parse::<Place>().unwrap(),
    );

    let produce = |output: &mut dyn std::io::Write| output.write_all(b"data").map_err(|_| Error::Stopped);
    Storage::new(&world.pod(), &spec, &place).upload(&place, 0, produce).await.unwrap_err();

    let requests = requests.lock().unwrap();
    let lines = Vec::from_iter(requests.iter().map(|(line, _)| line));
    assert_eq!(lines, ["POST /b/x?uploads=", "PUT /b/x?partNumber=1&uploadId=u", "DELETE /b/x?uploadId=u"]);
    let sent =
        ["x-amz-acl", "x-amz-storage-class", "x-amz-server-side-encryption"].map(|name| &requests[0].1[name]);
    assert_eq!(sent, ["private", "IA", "AES256"]);
    assert!(
        requests[0].1["authorization"].to_str().unwrap().contains("x-amz-acl")
            && !requests[1].1.contains_key("x-amz-acl")
    );
}

#[tokio::test]
async fn a_bucket_that_keeps_what_is_deleted_is_not_clean_and_a_folders_marker_is_not_taken_for_an_object() {
    let listing = ["p/", "p/x"].map(|key| {
        format!("<Contents><Key>{key}</Key><Size>1</Size><LastModified>2030-01-01T00:00:00Z</LastModified></Contents>")
    });
    let (endpoint, requests) =
        server(move |_| (200, format!("<ListBucketResult>{}</ListBucketResult>", listing.concat()))).await;
    let world = s3(&endpoint, "cleanOption: {retryCount: 2, disableBatchConcurrency: true}");
    mark_deleted(&world, "s3://b/p", "");

    world.run(CLEAN).await.unwrap_err();

    assert_eq!(world.cause("CleanFailed"), "StorageError: s3://b/p: p/x is still there after it was deleted");
    let requests = requests.lock().unwrap();
    let (lists, others): (Vec<_>, Vec<_>) =
        requests.iter().map(|(line, _)| line).partition(|line| line.starts_with("GET"));
    assert_eq!(others, ["DELETE /b/p/x"; 2]);
    assert!(lists.iter().all(|line| line.ends_with("prefix=p%2F")), "{lists:?}");
}

//! The part of a dump that needs a SQL server is tested with the controller, in `e2e`.

use axum::http::HeaderMap;
use tar::EntryType;
use windlass_backup_protocol::{
    Place,
    pod::{ENCRYPTED_PASSWORD, PASSWORD},
};

use super::{
    archives::{METADATA, gzip, tar},
    *,
};
use crate::{dump::Workspace, error::Reason, storage::Storage};

const IMPORT: &str = "import --restoreName=it";
const LIGHTNING: &str = r#"for flag; do case $flag in --config=*) cp "${flag#*=}" config;; --d=*) cp -R "${flag#*=}" loaded;; esac; done
    env > environment"#;

fn dump() -> Vec<u8> {
    gzip(&tar(&[("d/metadata", EntryType::Regular, METADATA), ("d/t.sql", EntryType::Regular, "rows")]))
}

fn restore() -> World {
    let world = World::new("Restore", "to: {host: db.invalid, secretName: s}");
    world.write("store/a/b", dump());
    world.tool(Tool::Lightning, LIGHTNING);
    world
}

fn password_in_config(world: &World) -> String {
    toml::from_str::<Value>(&world.text("tmp/config")).unwrap()["tidb"]["password"].as_str().unwrap().into()
}

#[tokio::test]
async fn lightning_gets_the_files_and_the_password_in_a_file_that_goes_afterwards() {
    let (mut world, password) = (restore(), "pw'\"\\ #é\u{7f}\n[x]");
    world.variables.insert(PASSWORD.into(), password.into());

    world.run(IMPORT).await.unwrap();

    assert_eq!([&world.status()["phase"], &world.status()["commitTs"]], ["Complete", "4242"]);
    assert_eq!(password_in_config(&world), password);
    assert!(!(world.text("tmp/tidb-lightning") + &world.text("tmp/environment")).contains("pw'"));
    assert_eq!(
        world.files("tmp"),
        ["config", "environment", "loaded/metadata", "loaded/t.sql", "tidb-lightning"]
    );
    assert_eq!(world.files("staging"), [".windlass-lock"]);
}

#[tokio::test]
async fn lightning_does_not_start_on_half_an_archive() {
    let world = restore();
    world.write("store/a/b", &dump()[..dump().len() - 1]);

    world.run(IMPORT).await.unwrap_err();

    assert!(world.cause("Failed").starts_with("BackupDamaged") && !world.has_run(Tool::Lightning));
    assert_eq!(world.files("staging"), [".windlass-lock"]);
}

#[tokio::test]
async fn a_tool_that_exits_with_zero_when_it_is_interrupted_has_not_succeeded() {
    let world = restore();
    world.tool(Tool::Lightning, "trap 'exit 0' TERM; touch halfway; while :; do sleep 0.05; done");

    world.run_until_halfway(IMPORT).await;

    assert_eq!(world.status()["phase"], "Running");

    world.tool(Tool::Lightning, "echo tidb lightning canceled");
    world.run(IMPORT).await.unwrap_err();
    assert!(world.cause("Failed").ends_with("the import is unfinished: tidb lightning canceled"));
}

#[tokio::test]
async fn the_password_is_decrypted_by_kms_whose_refusal_is_reported() {
    let kms = Router::new().fallback(async |headers: HeaderMap, body: String| {
        let signature = headers["authorization"].to_str().unwrap();
        assert!(
            signature.contains("Credential=the-key-id/") && signature.contains("/eu-west-1/kms/aws4_request")
        );
        assert_eq!(headers["x-amz-target"], "TrentService.Decrypt");
        match &*body {
            r#"{"CiphertextBlob":"c2VhbGVk"}"# => (StatusCode::OK, r#"{"Plaintext":"b3BlbmVk"}"#),
            _ => (StatusCode::BAD_REQUEST, r#"{"__type":"InvalidCiphertextException"}"#),
        }
    });
    let endpoint = serve(kms).await;
    let with = |ciphertext| {
        let mut world = restore();
        let more = [
            ("AWS_ENDPOINT_URL_KMS", &*endpoint),
            ("AWS_REGION", "eu-west-1"),
            (ENCRYPTED_PASSWORD, ciphertext),
        ];
        world.variables.extend(more.map(|(name, value)| (name.into(), value.into())));
        world
    };
    let (good, bad) = (with("c2Vh\nbGVk\n"), with("b3RoZXI="));

    good.run(IMPORT).await.unwrap();
    bad.run(IMPORT).await.unwrap_err();

    assert_eq!(password_in_config(&good), "opened");
    assert!(bad.cause("Failed").ends_with("KMS answered 400 Bad Request: InvalidCiphertextException"));
}

#[tokio::test]
async fn a_rerun_reports_the_archive_that_was_stored_before_the_kill() {
    let world = World::new("Backup", "from: {host: db.invalid, secretName: s}");
    world.write("store/a/b/x.tgz", dump());
    world.edit(|backup| {
        backup["status"] = json!({"backupPath": format!("local://{}/a/b/x.tgz", world.variables["STORE"])})
    });

    world.run("export --backupName=it --bucket=b --storageType=s3").await.unwrap();

    assert_eq!(
        (&world.status()["commitTs"], &world.status()["backupSize"]),
        (&json!("4242"), &json!(dump().len()))
    );
}

#[tokio::test]
async fn an_upload_of_several_parts_appears_whole_or_not_at_all_under_any_name() {
    let world = World::new("Backup", "{}");
    let (pod, spec) = (world.pod(), serde_json::from_value(world.resource()["spec"].clone()).unwrap());
    let place = Place::of(&spec).unwrap().join("x %41?#é/x.tgz").unwrap();
    let storage = Storage::new(&pod, &spec, &place);
    let data = [[1; 1 << 10], [2; 1 << 10], [3; 1 << 10]].concat().repeat(3 << 10);
    let producing = |ending: Result<()>| {
        let data = data.clone();
        move |output: &mut dyn std::io::Write| output.write_all(&data).map(|()| ending).unwrap()
    };

    storage.upload(&place, 0, producing(Err(Reason::VolumeError.because("unreadable")))).await.unwrap_err();
    assert!(world.files("store").is_empty());

    assert_eq!(storage.upload(&place, 0, producing(Ok(()))).await, Ok(9 << 20));
    assert!(files_under(&world.path("store")) == [("a/b/x %41?#é/x.tgz".into(), data)].into());
}

#[tokio::test]
async fn a_job_sweeps_up_after_dead_ones_and_leaves_the_living_and_upstreams_files() {
    let world = World::new("Backup", "{}");
    let living = Workspace::claim(&world.path("staging")).await.unwrap();
    let file = living.folder("dump").unwrap().join("t.sql");
    fs::write(&file, "rows").unwrap();
    world.write("staging/windlass-job-dead/dump/t.sql", "");
    world.write("staging/bucket/backup-x/t.sql", "");

    drop(Workspace::claim(&world.path("staging")).await.unwrap());
    assert!(file.exists());

    drop(living);
    assert_eq!(world.files("staging"), [".windlass-lock", "bucket/backup-x/t.sql"]);
}

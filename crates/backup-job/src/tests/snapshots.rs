use aes::cipher::{KeyIvInit, StreamCipher};

use super::*;

const COPY: &str = r#"mkdir -p "$STORE/a/b"; cp -R ../made/. "$STORE/a/b""#;
const HANG: &str = r#"mkdir -p "$STORE/a/b"; touch "$STORE/a/b/partial.sst" halfway; exec sleep 600"#;

fn world(spec: &str) -> World {
    let world = World::new("Backup", spec);
    snapshot(&world, "made", 77);
    world.tool(Tool::Br, COPY);
    world
}

fn plain() -> World {
    world("br: {cluster: db}")
}

async fn killed_halfway(world: &World) {
    world.tool(Tool::Br, HANG);
    world.run_until_halfway(BACKUP).await;
    assert_eq!(world.cause("Running"), ": ");
    fs::remove_file(world.path("tmp/br")).unwrap();
    world.tool(Tool::Br, COPY);
}

#[tokio::test]
async fn a_snapshot_reports_its_stages_time_size_and_progress_and_keeps_unknown_fields() {
    let world = world("{br: {cluster: db}, commitTs: '2023-11-14 23:13:20', novel: 1}");
    world.edit(|backup| backup["status"] = json!({"novel": 2}));
    let log = r#"echo '[t] [INFO] [a.go:1] [progress] [step="Full Backup"] [progress=12.50%]'
        echo '[t] [INFO] [a.go:1] ["BR operation started"] [operation_id=7] [operation_started_at=2030-01-31T10:00:00.5Z]'"#;
    world.tool(Tool::Br, &format!("{log}\n{COPY}"));

    world.run(BACKUP).await.unwrap();

    let (status, history) = (world.status(), world.api.lock().unwrap().history.clone());
    let mut phases = Vec::from_iter(history.iter().filter_map(|backup| backup["status"]["phase"].as_str()));
    phases.dedup();
    assert_eq!(phases, ["Prepare", "Running", "Complete"]);
    assert_eq!(history[1]["status"]["backupPath"], format!("local://{}/a/b", world.variables["STORE"]));
    let size = 1500 + fs::metadata(world.path("made/backupmeta")).unwrap().len();
    assert_eq!((&status["commitTs"], &status["backupSize"]), (&json!("77"), &json!(size)));
    assert_eq!(
        (&status["progresses"][0]["step"], &status["progresses"][0]["progress"]),
        (&json!("Full Backup"), &json!(100.0))
    );
    assert_eq!(status["brOperations"][0]["startedAt"], "2030-01-31T10:00:00Z");
    assert_eq!([&world.resource()["spec"]["novel"], &status["novel"]], [1, 2]);
    assert!(world.text("tmp/br").ends_with("--backupts=445644800000000000\n"));
}

#[tokio::test]
async fn a_flood_of_progress_makes_few_writes_and_the_last_of_it_is_kept_on_failure() {
    let world = plain();
    world.tool(Tool::Br, r#"for n in $(seq 1000 3999); do echo "[t] [INFO] [a:1] [progress] [step=s] [progress=0.$n%]"; done; exit 1"#);

    world.run(BACKUP).await.unwrap_err();

    assert_eq!(world.status()["progresses"][0]["progress"], 0.3999);
    assert!(world.api.lock().unwrap().history.len() < 30);
}

#[tokio::test]
async fn the_tools_own_error_is_reported_without_secrets_even_after_an_endless_line() {
    let world = plain();
    world.tool(
        Tool::Br,
        r#"head -c 3000000 /dev/zero; echo; echo "Error: key $AWS_SECRET_ACCESS_KEY is wrong" >&2; exit 3"#,
    );

    world.run(BACKUP).await.unwrap_err();

    assert_eq!(
        world.cause("Failed"),
        "BackupDataToRemoteFailed: br failed (exit status: 3): key [redacted] is wrong"
    );
}

#[tokio::test]
async fn a_backup_is_not_complete_just_because_br_says_so() {
    let cases = [
        ("rm \"$STORE\"/a/b/backupmeta", "BackupNotFound: local:///store/a/b/backupmeta does not exist"),
        (
            "rm \"$STORE\"/a/b/1/x.sst",
            "BackupDamaged: the backup in local:///store/a/b lacks 1 of its 2 files",
        ),
        (
            "truncate -s 9 \"$STORE\"/a/b/?/*.sst",
            "BackupDamaged: the backup in local:///store/a/b lacks 2 of its 2 files",
        ),
        (
            "truncate -s 99 \"$STORE\"/a/b/backupmeta",
            "BackupDamaged: local:///store/a/b/backupmeta is damaged",
        ),
        (
            "truncate -s 0 \"$STORE\"/a/b/backupmeta",
            "BackupDamaged: the backup in local:///store/a/b has a backupmeta without",
        ),
    ];
    for (harm, expected) in cases {
        let world = plain();
        world.tool(Tool::Br, &format!("{COPY}; {harm}"));

        world.run(BACKUP).await.unwrap_err();

        assert!(world.cause("Failed").starts_with(expected), "{}", world.cause("Failed"));
    }
}

#[tokio::test]
async fn an_encrypted_backup_of_version_two_is_followed_through_its_index() {
    let key = [7; 16];
    let world = world(&format!(
        "br: {{cluster: db, options: [--crypter.method=aes128-ctr, --crypter.key={}]}}",
        hex::encode(key)
    ));
    let encrypted = |iv: [u8; 16], mut data: Vec<u8>| {
        ctr::Ctr128BE::<aes::Aes128>::new(&key.into(), &iv.into()).apply_keystream(&mut data);
        data
    };
    let index = encrypted([1; 16], message(&[], &[(2, file_entry("1/x.sst", 1000))]));
    let pointer =
        message(&[], &[(1, message(&[], &[(1, "backupmeta.datafile.1".into()), (12, vec![1; 16])]))]);
    let root = [vec![2; 16], encrypted([2; 16], message(&[(6, 88), (12, 1)], &[(13, pointer)]))].concat();
    world.write("made/backupmeta.datafile.1", &index);
    world.write("made/backupmeta", &root);

    world.run(BACKUP).await.unwrap();

    assert_eq!(world.status()["commitTs"], "88");
    assert_eq!(world.status()["backupSize"], 1000 + index.len() + root.len());
}

#[tokio::test]
async fn a_backupmeta_of_several_ranges_is_read_to_its_end() {
    let world = plain();
    world.write("made/backupmeta", message(&[(6, 99), (25, 1234)], &[(10, vec![0; 20 << 20])]));

    world.run(BACKUP).await.unwrap();

    assert_eq!((&world.status()["commitTs"], &world.status()["backupSize"]), (&json!("99"), &json!(1234)));
}

#[tokio::test]
async fn a_rerun_wipes_half_a_backup_only_if_br_cannot_resume_it() {
    for (left, is_kept) in
        [("backup.lock", false), ("checkpoint.meta", true), ("checkpoints/backup/checkpoint.meta", true)]
    {
        let world = plain();
        killed_halfway(&world).await;
        world.write(&format!("store/a/b/{left}"), "");

        world.run(BACKUP).await.unwrap();

        assert_eq!(world.path("store/a/b/partial.sst").exists(), is_kept, "{left}");
        assert_eq!(world.status()["phase"], "Complete");
    }
}

#[tokio::test]
async fn a_rerun_compares_the_checksums_that_br_may_not_have_got_to() {
    for (of_second_table, phase) in [(0b100, "Complete"), (0b101, "Failed")] {
        let world = plain();
        killed_halfway(&world).await;
        let file = message(&[(7, 0b110)], &[(1, "partial.sst".into())]);
        let tables = [0b010, of_second_table].map(|checksum| (3, message(&[(3, checksum)], &[])));
        let pointer = message(&[], &[(1, file_entry("backupmeta.schema.1", 0))]);
        world.write("store/a/b/backupmeta.schema.1", message(&[], &tables));
        world.write("store/a/b/backupmeta", message(&[(6, 55)], &[(4, file), (14, pointer)]));

        _ = world.run(BACKUP).await;

        assert!(world.status()["phase"] == phase && world.files("store").len() == 3, "{}", world.status());
    }
}

#[tokio::test]
async fn a_rerun_reports_the_backup_that_was_finished_before_the_kill() {
    let world = plain();
    killed_halfway(&world).await;
    snapshot(&world, "store/a/b", 55);

    world.run(BACKUP).await.unwrap();

    assert_eq!(world.status()["commitTs"], "55");
    assert!(!world.has_run(Tool::Br));
}

#[tokio::test]
async fn a_rerun_neither_claims_nor_wipes_what_was_there_before_the_first_attempt() {
    let world = plain();
    snapshot(&world, "store/a/b", 11);
    killed_halfway(&world).await;
    world.tool(Tool::Br, "echo 'Error: backup meta file exists'; exit 1");

    world.run(BACKUP).await.unwrap_err();

    assert!(world.cause("Failed").ends_with("backup meta file exists"));
    assert_eq!(world.files("store/a/b"), ["1/x.sst", "2/y.sst", "backupmeta", "partial.sst"]);
}

#[tokio::test]
async fn a_rerun_after_upstreams_job_does_not_claim_an_older_backup() {
    let world = plain();
    killed_halfway(&world).await;
    snapshot(&world, "store/a/b", 11);
    fs::File::open(world.path("store/a/b/backupmeta")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();

    world.run(BACKUP).await.unwrap_err();

    assert!(world.cause("Failed").starts_with("SharedPrefix"));
    assert_eq!(world.resource()["metadata"]["annotations"]["windlass.dev/prefix-was-in-use"], "true");
}

#[tokio::test]
async fn a_tool_that_is_killed_leaves_the_backup_to_be_retried() {
    let world = plain();
    world.tool(Tool::Br, "kill -9 $$");

    world.run(BACKUP).await.unwrap_err();

    assert!(world.cause("Running").starts_with("ToolKilled: br was ended by signal: 9"));
}

#[tokio::test]
async fn conflicts_and_outages_are_sat_out_but_nothing_runs_if_the_path_cannot_be_stored() {
    let world = plain();
    world.api.lock().unwrap().refusals = [409, 503, 403].into();
    assert_eq!(world.run(BACKUP).await.unwrap_err().to_string(), "Backup default/it: refused with 403");
    assert!(!world.has_run(Tool::Br));

    world.api.lock().unwrap().refusals = [409, 429, 500].into();
    world.run(BACKUP).await.unwrap();
    assert_eq!(world.status()["phase"], "Complete");
}

#[tokio::test]
async fn a_backup_that_has_ended_or_is_being_deleted_is_left_alone() {
    let edits: [fn(&mut Value); 2] = [
        |backup| backup["status"] = json!({"conditions": [{"type": "Failed", "status": "True"}]}),
        |backup| backup["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z"),
    ];
    for edit in edits {
        let world = plain();
        world.edit(edit);

        world.run(BACKUP).await.unwrap();

        assert!(!world.has_run(Tool::Br) && world.api.lock().unwrap().history.len() == 1);
    }
}

#[tokio::test]
async fn a_resource_that_was_made_again_is_not_written_to() {
    let world = plain();
    let subject = crate::subject::Subject::<windlass_api::tidb::Backup>::new(world.client(), "default", "it");
    subject.read().await.unwrap();
    world.edit(|backup| backup["metadata"]["uid"] = json!("2"));

    let refusal =
        subject.advance(windlass_backup_protocol::Phase::Complete.report(), |_| {}).await.unwrap_err();

    assert_eq!(refusal.to_string(), "Backup default/it: it was deleted and made again");
}

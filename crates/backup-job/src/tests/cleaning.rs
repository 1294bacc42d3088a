use std::os::unix::fs::symlink;

use super::*;

pub const CLEAN: &str = "clean --backupName=it";

fn deleted(spec: &str, path: &str, commit_ts: &str) -> World {
    let world = World::new("Backup", spec);
    mark_deleted(&world, &format!("local://{}/{path}", world.variables["STORE"]), commit_ts);
    world
}

pub fn mark_deleted(world: &World, path: &str, commit_ts: &str) {
    world.edit(|backup| {
        backup["metadata"]["deletionTimestamp"] = json!("2030-01-01T00:00:00Z");
        backup["spec"]["cleanPolicy"] = json!("Delete");
        backup["status"] = json!({"backupPath": path, "commitTs": commit_ts});
    });
}

#[tokio::test]
async fn cleaning_takes_the_prefix_and_neither_its_neighbours_nor_what_its_links_lead_to() {
    let world = deleted("br: {cluster: db}", "a/b", "77");
    snapshot(&world, "store/a/b", 77);
    world.write("store/a/bc/kept", "");
    symlink(world.path("store/a/bc"), world.path("store/a/b/link")).unwrap();

    for _ in ["with data", "with nothing there"] {
        world.run(CLEAN).await.unwrap();

        assert_eq!((&*world.cause("Clean"), world.files("store")), (": ", vec!["a/bc/kept".into()]));
    }
}

#[tokio::test]
async fn a_policy_that_was_changed_since_the_job_was_made_keeps_the_data() {
    let world = deleted("br: {cluster: db}", "a/b", "77");
    snapshot(&world, "store/a/b", 77);
    let before = world.files("store");
    world.edit(|backup| backup["spec"]["cleanPolicy"] = json!("Retain"));

    world.run(CLEAN).await.unwrap_err();

    assert_eq!(world.files("store"), before);
}

#[tokio::test]
async fn what_a_failed_backup_left_is_cleaned() {
    for missing in ["backupmeta", "1/x.sst"] {
        let world = deleted("br: {cluster: db}", "a/b", "");
        snapshot(&world, "store/a/b", 77);
        fs::remove_file(world.path("store/a/b").join(missing)).unwrap();

        world.run(CLEAN).await.unwrap();

        assert!(world.files("store").is_empty());
    }
}

#[tokio::test]
async fn another_backup_in_or_under_the_prefix_is_never_cleaned() {
    let cases: [(_, fn(&World)); 6] = [
        ("", |world| snapshot(world, "store/a/b", 77)),
        ("76", |world| snapshot(world, "store/a/b", 77)),
        ("77", |world| snapshot(world, "store/a/b/later", 77)),
        ("", |world| world.write("store/a/b/backup-x.tgz", "a dump")),
        ("", |world| world.write("store/a/b/backupmeta", [0xff; 40])),
        ("", |world| {
            world.write("store/a/b/backupmeta", message(&[(5, 9)], &[]));
            world.write("store/a/b/v1/x.log", "a log");
        }),
    ];
    for (commit_ts, fill) in cases {
        let world = deleted("br: {cluster: db}", "a/b", commit_ts);
        fill(&world);
        let before = world.files("store");

        world.run(CLEAN).await.unwrap_err();

        assert!(world.cause("CleanFailed").starts_with("SharedPrefix"), "{before:?}");
        assert_eq!(world.files("store"), before);
    }
}

#[tokio::test]
async fn a_log_is_cleaned_by_the_backup_that_started_it() {
    let world = deleted("{br: {cluster: db}, backupMode: log}", "a/b", "9");
    world.write("store/a/b/backupmeta", message(&[(5, 9)], &[]));
    world.write("store/a/b/v1/backupmeta/1.meta", "an index");

    world.run(CLEAN).await.unwrap();

    assert!(world.files("store").is_empty());
}

#[tokio::test]
async fn a_prefix_that_leads_through_a_link_is_refused() {
    let world = deleted("br: {cluster: db}", "a/b", "");
    world.write("elsewhere/b/kept", "");
    symlink(world.path("elsewhere"), world.path("store/a")).unwrap();

    world.run(CLEAN).await.unwrap_err();

    assert_eq!(world.cause("CleanFailed"), "SymbolicLink: /store/a is a symbolic link");
    assert_eq!(world.files("elsewhere"), ["b/kept"]);
}

#[tokio::test]
async fn a_dump_takes_its_own_archive_and_its_leftovers_only() {
    let world = deleted("{}", "a/b/x.tgz", "");
    for name in ["x.tgz", "x.tgz#1", "x.tgz.tmp", "x.tgz.copy", "y.tgz"] {
        world.write(&format!("store/a/b/{name}"), ".");
    }

    world.run(CLEAN).await.unwrap();

    assert_eq!(world.files("store/a/b"), ["x.tgz.copy", "y.tgz"]);
}

#[tokio::test]
async fn a_backup_that_is_not_being_deleted_keeps_its_data() {
    let world = deleted("br: {cluster: db}", "a/b", "77");
    world.edit(|backup| backup["metadata"]["deletionTimestamp"] = Value::Null);
    snapshot(&world, "store/a/b", 77);

    assert!(matches!(world.run(CLEAN).await, Err(Error::Unreported(_))));
    assert_eq!(world.files("store").len(), 3);
}

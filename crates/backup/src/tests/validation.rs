use super::{BR, DUMP, S3, scene::Scene};

const LOCAL: &str = "local: {volume: {name: v}, volumeMount: {name: v, mountPath: /nfs}}";

#[test]
fn an_invalid_spec_names_its_field_and_runs_nothing() {
    let cases: [(&str, &[&str], &str); 20] = [
        ("Backup", &["br: {cluster: ''}", S3], "spec.br.cluster is needed"),
        ("Backup", &[BR], "spec: one of s3, gcs, azblob and local is needed"),
        ("Backup", &[BR, "s3: {provider: aws}"], "spec: s3.bucket is needed"),
        (
            "Backup",
            &[BR, "s3: {provider: aws, bucket: b, endpoint: 'minio:9000'}"],
            "spec.s3.endpoint: needs a scheme",
        ),
        (
            "Backup",
            &[BR, "s3: {provider: aws, bucket: b, prefix: ../c}"],
            "spec: \"b/../c\" has the segment `..`",
        ),
        ("Backup", &[BR, "gcs: {projectId: '', bucket: b}"], "spec.gcs.projectId is needed"),
        ("Backup", &[BR, &LOCAL.replacen("v}", "w}", 1)], "spec.local.volumeMount.name: differs"),
        (
            "Backup",
            &[BR, &LOCAL.replace("/nfs", "'/a:b'")],
            "spec.local.volumeMount.mountPath: cannot hold a colon",
        ),
        ("Backup", &[BR, S3, "backupType: table"], "spec.br.db is needed for the type table"),
        ("Backup", &[BR, S3, "backupType: db\ntableFilter: [a.*]"], "spec.tableFilter: br takes it only"),
        ("Backup", &[BR, S3, "backupType: raw"], "spec.backupType: \"raw\""),
        ("Backup", &[BR, S3, "backupMode: logs"], "spec.backupMode: \"logs\""),
        ("Backup", &[BR, S3, "backupMode: log\ncommitTs: noon"], "spec.commitTs: \"noon\" is not a TSO"),
        (
            "Backup",
            &[BR, S3, "backoffRetryPolicy: {retryTimeout: 1d}"],
            "spec.backoffRetryPolicy.retryTimeout: \"1d\"",
        ),
        ("Backup", &[BR, S3, "env: [{name: A, value: 1}]"], "spec.env[0].value: invalid type"),
        ("Backup", &[S3], "spec.from is needed without spec.br"),
        ("Backup", &[S3, &DUMP.replace("1Gi", "1GB")], "spec.storageSize: \"1GB\""),
        ("Restore", &[S3, &DUMP.replace("from", "to")], "spec: s3.path is needed"),
        (
            "Restore",
            &[BR, S3, "restoreMode: pitr"],
            "spec.pitrFullBackupStorageProvider: give either it or logRestoreStartTs",
        ),
        ("Restore", &[BR, S3, "restoreMode: volume-snapshot"], "spec.restoreMode: volume-snapshot needs"),
    ];
    for (kind, spec, fault) in cases {
        let mut scene = Scene::of(kind, spec);
        let stage = scene.settle().stage();

        assert!(stage.starts_with(&format!("Invalid InvalidSpec {fault}")), "{spec:?}: {stage}");
        assert!(scene.launched.is_empty() && scene.events[0].contains(fault));
    }
}

#[test]
fn what_a_clusters_version_rules_out_is_invalid() {
    for (version, more, fault) in
        [("v6.0.0", "backupMode: log", "needs TiKV 6.1"), ("v4.0.7", "", "spec.from is needed before")]
    {
        let mut scene = Scene::backup(&[BR, S3, more]);
        scene.cluster.as_mut().unwrap()["spec"]["version"] = version.into();

        assert!(scene.settle().stage().contains(fault), "{}", scene.stage());
    }
}

#[test]
fn a_name_too_long_for_any_of_its_jobs_is_invalid() {
    let cases = [
        ("Backup", "", 56),
        ("Backup", "backupMode: log", 43),
        ("Restore", "", 55),
        ("Restore", "prune: afterFailed", 49),
    ];
    for (kind, more, longest) in cases {
        let phase = |length| {
            let name = format!("metadata: {{name: {}}}", "x".repeat(length));
            Scene::of(kind, &[BR, S3, more]).edit(&name).phase().to_owned()
        };

        assert_eq!([phase(longest), phase(longest + 1)], ["Scheduled", "Invalid"], "{kind} {more}");
    }
}

#[test]
fn fields_without_effect_are_named() {
    let mut scene =
        Scene::backup(&[BR, LOCAL, "s3: {provider: aws, bucket: b, options: [--ignore-checksum]}"]);

    assert_eq!(scene.settle().stage(), "Scheduled  Without effect: spec.local, spec.s3.options");
}
